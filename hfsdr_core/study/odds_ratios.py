"""An additive model's odds ratios, with intervals that own up to shrinkage and to selection.

The ratio is the model's own. Its interval is that of an unshrunk refit of the same inputs, at the
level which keeps 95% coverage among the inputs that were selected (Benjamini and Yekutieli,
2005), and stretched to take in the model's ratio. With interactions, both are a typical patient's.
"""

from itertools import combinations
from statistics import NormalDist

import numpy as np

from hfsdr_core.arrays import Floats
from hfsdr_core.evaluation.intervals import Measure
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.logistic import fit_logistic, sigmoid
from hfsdr_core.model.appraisal import Effect
from hfsdr_core.model.model import Model
from hfsdr_core.scoring.explanation.effects import contrasts, contribution, is_additive

_MOST_INPUTS = 60
_MOST_CELLS = 1_000_000
_SLIGHT_PENALTY = 0.05  # keeps the refit finite where a rare level has one outcome only
_WIDEST = 12.0  # in log-odds


def odds_ratios(
    model: Model, values: Floats, outcomes: Outcomes, offered: int
) -> tuple[Effect, ...]:
    """Return the effects of a model that was fitted to these (rows, inputs), if it is additive."""
    inputs = model.card.inputs
    if len(inputs) > _MOST_INPUTS or not (model.predictor.interactions or is_additive(model)):
        return ()
    # With so many rows the intervals are narrow anyway, and a sample only widens them.
    most = _MOST_CELLS // len(inputs)
    rows = outcomes.sample_rows(most, np.random.default_rng(0), fewest=most // 4)
    values, outcomes = values[rows], outcomes[rows]
    pairs = [np.array(contrasts(each)).reshape(-1, 2) for each in inputs]
    bases = [_basis(model, at, values[:, at], pairs[at].ravel()) for at in range(len(inputs))]
    design = np.hstack([*(basis[: len(rows)] for basis in bases), _products(model, values)])
    weights, covariance = _refit(design, outcomes)
    z = NormalDist().inv_cdf(1 - 0.025 * len(inputs) / offered)
    effects, start = [], 0
    for at, basis in enumerate(bases):
        own = slice(start, start := start + basis.shape[1])
        changes = basis[len(rows) + 1 :: 2] - basis[len(rows) :: 2]
        for (reference, compared), change in zip(pairs[at].tolist(), changes, strict=True):
            shrunk = np.diff(contribution(model, at, np.array([reference, compared])))[0]
            centre = change @ weights[own]
            margin = z * np.sqrt(change @ covariance[own, own] @ change)
            ends = [shrunk, min(centre - margin, shrunk), max(centre + margin, shrunk)]
            ratio = Measure(*np.exp(np.clip(ends, -_WIDEST, _WIDEST)).tolist())
            effects.append(Effect(inputs[at].measurement.name, reference, compared, ratio))
    return tuple(effects)


def _basis(model: Model, column: int, readings: Floats, contrasted: Floats) -> Floats:
    """Return the refit's columns for one input: at the readings, and then at these values."""
    needed, values = model.card.inputs[column], np.concatenate([readings, contrasted])
    blank = np.isnan(values)
    if needed.measurement.levels:
        columns = [values == level for level in contrasted[1::2]]
    else:
        # The model's own curve, and a line beside it, so that its bend is uncertain too.
        different, places = np.unique(values, return_inverse=True)
        line = np.nan_to_num(values.clip(*needed.trained or (None, None)), nan=needed.usual)
        columns = [contribution(model, column, different)[places], line]
        if np.ptp(columns[0]) == 0 or np.ptp(line) == 0:
            columns = [line]
        columns = [(each - each.mean()) / (each.std() or 1) for each in columns]
    return np.column_stack([*columns, blank]).astype(float)


def _products(model: Model, values: Floats) -> Floats:
    """Return a column for each interaction, which is 0 if only one of its inputs is not typical."""
    interactions = [each.sources for each in model.predictor.interactions]
    # A product of three also holds, about the typical patient, a product of each two.
    sets = {*interactions, *(pair for each in interactions for pair in combinations(each, 2))}
    parts = {}
    for at in {at for each in sets for at in each}:
        different, places = np.unique(values[:, at], return_inverse=True)
        parts[at] = contribution(model, at, different)[places]
    products = [np.prod([parts[at] for at in each], axis=0) for each in sorted(sets)]
    return np.reshape(products, (-1, len(values))).T


def _refit(design: Floats, outcomes: Outcomes) -> tuple[Floats, Floats]:
    """Return the weights and their covariance, which allows for visits and for rows' weights."""
    fit = fit_logistic(design, outcomes.events, _SLIGHT_PENALTY, row_weights=outcomes.weights)
    covariance = np.linalg.inv(fit.information)
    if outcomes.patients is not None or outcomes.weights is not None:
        residuals = outcomes.events - sigmoid(fit.intercept + design @ fit.weights)
        pulls = np.vstack([np.ones(len(design)), design.T]) * residuals * outcomes.row_weights
        by_patient = np.array([outcomes.sum_by_patient(each) for each in pulls])
        spread = by_patient @ by_patient.T + _SLIGHT_PENALTY * np.eye(len(pulls))
        covariance = covariance @ spread @ covariance
    return fit.weights, covariance[1:, 1:]
