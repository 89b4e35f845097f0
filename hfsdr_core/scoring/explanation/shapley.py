"""Why one patient has their risk: Shapley shares, and the curve along one measurement.

Both call the model as a black box on the original measurements, so they hold for every route
and classifier.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from math import comb

import numpy as np

from hfsdr_core.arrays import Flags, Floats
from hfsdr_core.model.card import QUANTILE_RANKS, Input
from hfsdr_core.model.model import Model
from hfsdr_core.scoring.blanks import plausible_values

_BACKGROUND_ROWS = 48
# What one explanation may spend. It is counted in the model's work and never
# by a clock, so that a patient gets the same shares on every computer.
_WORK, _CELLS = 4_000_000, 1_000_000
_CURVE_POINTS = 61

_Risks = Callable[[Floats], Floats]


@dataclass(frozen=True, eq=False)
class Explanation:
    """Each input's share of one patient's risk."""

    baseline: float  # the mean risk of the background
    shares: Floats  # (inputs,); with the baseline they add up to the patient's risk
    exact: bool  # False where they are estimated from sampled orders of the measurements


@dataclass(frozen=True, eq=False)
class Curve:
    """The risk at each of several values of one input."""

    values: Floats  # of the measurement, in the model's unit; level indices for a category
    risks: Floats


def background(model: Model, rows: int = _BACKGROUND_ROWS) -> Floats:
    """Return made-up patients, with each input spread as in training and shuffled on its own."""
    shuffler = np.random.default_rng(0)
    ranks = (np.arange(rows) + 0.5) / rows
    return np.column_stack(
        [shuffler.permutation(_at_ranks(needed, ranks)) for needed in model.card.inputs]
    )


def explain(model: Model, patient: Floats) -> Explanation:
    """Return Shapley shares of the risk for (inputs,) values, exact where that is quick enough."""
    if model.equation is None:
        return _shapley(model.risks, patient, partial(background, model), model.predictor.work)
    factors = model.equation.risk_factors(patient)

    def risks(values: Floats) -> Floats:
        whole = np.tile(patient, (len(values), 1))
        whole[:, factors] = values
        return model.risks(whole)

    found = _shapley(
        risks, patient[factors], lambda n: background(model, n)[:, factors], model.predictor.work
    )
    shares = np.zeros(len(patient))
    shares[factors] = found.shares
    return replace(found, shares=shares)


def _shapley(
    risks: _Risks, patient: Floats, others_of: Callable[[int], Floats], work: int
) -> Explanation:
    inputs = len(patient)
    budget = min(_WORK // work, _CELLS // inputs)
    if 2**inputs * _BACKGROUND_ROWS <= budget:
        return _exact(risks, patient, others_of(_BACKGROUND_ROWS))
    pairs = max(budget // (2 * (inputs + 1)), 2)
    others = others_of(min(pairs, _BACKGROUND_ROWS))
    return _sampled(risks, patient, np.tile(others, (pairs // len(others), 1)))


def curve(model: Model, patient: Floats, column: int) -> Curve:
    """Return the risk as one measurement moves over its usual values and the rest stay put."""
    needed = model.card.inputs[column]
    trials = plausible_values(needed)
    if not needed.measurement.levels:
        own = patient[column]
        trials = np.linspace(np.fmin(trials[0], own), np.fmax(trials[-1], own), _CURVE_POINTS)
    kept = np.arange(len(patient)) != column
    return Curve(trials, _blended_risks(model.risks, patient, trials[:, None], kept))


def _at_ranks(needed: Input, ranks: Floats) -> Floats:
    if needed.measurement.levels:
        reached = np.cumsum(needed.shares)
        return np.searchsorted(reached / reached[-1], ranks).astype(float)
    return np.interp(ranks, QUANTILE_RANKS, needed.quantiles)


def _blended_risks(risks: _Risks, patient: Floats, others: Floats, own: Flags) -> Floats:
    """Return the risks with this patient's values where `own`, and another's elsewhere."""
    blended = np.where(own, patient, others)
    return risks(blended.reshape(-1, len(patient))).reshape(blended.shape[:-1])


def _exact(risks: _Risks, patient: Floats, others: Floats) -> Explanation:
    inputs = len(patient)
    own = (np.arange(2**inputs)[:, None] >> np.arange(inputs) & 1).astype(bool)
    worth = _blended_risks(risks, patient, others, own[:, None]).mean(axis=1, dtype=float)
    # The weight of adding an input to a set of each size; the full set has none left to add.
    weight = np.array([1 / (inputs * comb(inputs - 1, size)) for size in range(inputs)] + [0.0])
    sizes = own.sum(axis=1, keepdims=True)
    shares = worth @ np.where(own, weight[sizes - 1], -weight[sizes])
    return Explanation(float(worth[0]), shares, exact=True)


def _sampled(risks: _Risks, patient: Floats, others: Floats) -> Explanation:
    """Walk from each other patient to this one, an input at a time, in an order and its reverse."""
    inputs = len(patient)
    turns = np.random.default_rng(0).random(others.shape).argsort(axis=1)
    turns = np.concatenate([turns, inputs - 1 - turns])
    own = turns[:, None] < np.arange(inputs + 1)[:, None]
    walks = _blended_risks(risks, patient, np.tile(others, (2, 1))[:, None], own).astype(float)
    shares = np.take_along_axis(np.diff(walks, axis=1), turns, axis=1).mean(axis=0)
    return Explanation(float(walks[:, 0].mean()), shares, exact=False)
