"""Why one patient has their risk: Shapley shares, and the curve along one measurement.

Both call the model as a black box on the original measurements, so they hold for every route
and classifier. The shares lead from a typical person's risk to the patient's.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import comb

import numpy as np

from hfsdr_core.arrays import Flags, Floats
from hfsdr_core.model.card import QUANTILE_RANKS, Input
from hfsdr_core.model.model import Model
from hfsdr_core.scoring.blanks import plausible_values
from hfsdr_core.scoring.typical import typical_person

_BACKGROUND_ROWS = 48
# What one explanation may spend. It is counted in the model's work and never
# by a clock, so that a patient gets the same shares on every computer.
_WORK, _CELLS = 4_000_000, 1_000_000
_MOST_COALITIONS = 2**14
_CURVE_POINTS = 61

_Risks = Callable[[Flags], Floats]


@dataclass(frozen=True, eq=False)
class Explanation:
    """Each input's share of one patient's risk."""

    baseline: float  # the risk of the typical person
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
    typical = typical_person(model, patient)
    counts = model.equation.risk_factors(patient) if model.equation else True
    differing = np.flatnonzero((typical != patient) & ~np.isnan(patient) & counts)

    def risks(own: Flags) -> Floats:
        """Return the typical person's risks with the patient's values where they are `own`."""
        blended = np.tile(typical, (*own.shape[:-1], 1))
        blended[..., differing] = np.where(own, patient[differing], typical[differing])
        return model.risks(blended.reshape(-1, len(patient))).reshape(own.shape[:-1])

    players, shares = len(differing), np.zeros(len(patient))
    budget = min(_WORK // model.predictor.work, _CELLS // len(patient))
    exact = 2**players <= min(budget, _MOST_COALITIONS)
    if players and exact:
        shares[differing] = _exact(risks, players)
    elif players:
        walks = min(budget, _MOST_COALITIONS) // (2 * (players + 1))
        shares[differing] = _sampled(risks, players, max(walks, 2))
    return Explanation(float(model.risks(typical[None])[0]), shares, exact)


def curve(model: Model, patient: Floats, column: int) -> Curve:
    """Return the risk as one measurement moves over its usual values and the rest stay put."""
    needed = model.card.inputs[column]
    trials = plausible_values(needed)
    if not needed.measurement.levels:
        own = patient[column]
        trials = np.linspace(np.fmin(trials[0], own), np.fmax(trials[-1], own), _CURVE_POINTS)
    varied = np.tile(patient, (len(trials), 1))
    varied[:, column] = trials
    return Curve(trials, model.risks(varied))


def _at_ranks(needed: Input, ranks: Floats) -> Floats:
    if needed.measurement.levels:
        reached = np.cumsum(needed.shares)
        return np.searchsorted(reached / reached[-1], ranks).astype(float)
    return np.interp(ranks, QUANTILE_RANKS, needed.quantiles)


def _exact(risks: _Risks, players: int) -> Floats:
    own = (np.arange(2**players)[:, None] >> np.arange(players) & 1).astype(bool)
    # The weight of adding an input to a set of each size; the full set has none left to add.
    weight = np.array([1 / (players * comb(players - 1, size)) for size in range(players)] + [0.0])
    sizes = own.sum(axis=1, keepdims=True)
    return risks(own) @ np.where(own, weight[sizes - 1], -weight[sizes])


def _sampled(risks: _Risks, players: int, pairs: int) -> Floats:
    """Walk from the typical person to the patient, an input at a time, in orders and reversed."""
    turns = np.random.default_rng(0).random((pairs, players)).argsort(axis=1)
    turns = np.concatenate([turns, players - 1 - turns])
    walks = risks(turns[:, None] < np.arange(players + 1)[:, None])
    return np.take_along_axis(np.diff(walks, axis=1), turns, axis=1).mean(axis=0)
