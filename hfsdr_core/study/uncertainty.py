"""The uncertainty of an additive or linear model's risks.

It is that of the additive model of every measurement that was offered, so that choosing inputs or
a stiffer classifier makes no interval narrower. The inverse of that model's penalised information
is projected on the inputs, and the squared gap between the two models' log-odds is added.
"""

from collections.abc import Sequence

import numpy as np

from hfsdr_core.additive.basis import KNOTS
from hfsdr_core.additive.fit import AdditiveFit, information_weights
from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.evaluation.disclosure import SMALLEST_GROUP
from hfsdr_core.evaluation.intervals import Z
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.logistic import sigmoid
from hfsdr_core.model.card import Input
from hfsdr_core.model.predictor import Predictor
from hfsdr_core.model.record import Candidate
from hfsdr_core.model.uncertainty import Uncertainty
from hfsdr_core.progress import Progress
from hfsdr_core.study.cross_validation import CrossValidation

_MOST_ROWS = 10_000  # a sample gives the shape of the information as well as all would
_MOST_FACTORS = 12
_MOST_LOADINGS = 50_000  # a wide model has fewer factors, so that its file stays small
_STEP = 2.0**-9  # in log-odds: so coarse that the covariance cannot be turned back into patients


def estimate_uncertainty(
    cv: CrossValidation,
    candidate: Candidate,
    predictor: Predictor,
    inputs: Sequence[Input],
    progress: Progress,
) -> Uncertainty | None:
    """Return the uncertainty of a candidate's final model, if its log-odds are a sum of terms."""
    if predictor.formula() is None:
        return None
    fold, needed = cv.final, cv.needed(candidate)
    fit, columns = fold.full_model(candidate, progress)
    sources = np.append(fold.encoded.groups[columns], -1)[fit.term_columns]

    def terms_of(values: Floats) -> Floats:
        return fit.basis.terms(fold.unfilled.apply(values)[:, columns]).astype(float)

    rows = slice(None, None, 1 + len(fold.rows) // _MOST_ROWS)
    values = cv.cohort.values[fold.rows[rows]]
    for at in set(sources[1:].tolist()):
        is_number = not cv.cohort.measurements[at].levels
        values[:, at] = _without_rare_readings(values[:, at], fold.outcomes[rows], is_number)
    terms = terms_of(values)
    log_odds = fit.coefficients @ terms
    weights = information_weights(fold.outcomes)
    risks = sigmoid(log_odds)
    weights = weights[rows] * (weights.sum() / weights[rows].sum()) * risks * (1 - risks)

    kept = np.isin(sources, [-1, *needed])
    gaps = log_odds - predictor.log_odds(values[:, needed])
    if interactions := predictor.interactions:
        # They are a gain on the full model and no gap from it, but each is estimated too.
        gaps = log_odds - fit.projected(fit.term_columns[kept][1:]) @ terms
    covariance, coefficients, rest = _projected(fit, terms, weights, gaps, kept)
    rest += len(interactions) / weights.sum()

    points = [
        _points(each, fit, np.flatnonzero(fold.encoded.groups[columns] == at))
        for each, at in zip(inputs, needed, strict=True)
    ]
    grid = np.full((max(map(len, points)), values.shape[1]), np.nan)
    for at, own in zip(needed, points, strict=True):
        grid[: len(own), at] = own
    count = int(np.clip(_MOST_LOADINGS // sum(map(len, points)), 2, _MOST_FACTORS))
    factors = _factors(covariance, np.square(terms[kept]).mean(axis=1), count)
    residual, at_points = covariance - factors @ factors.T, terms_of(grid)[kept]
    tables = []
    for each, at, own in zip(inputs, needed, points, strict=True):
        its = np.flatnonzero(sources[kept] == at)
        design = at_points[its, : len(own)].T
        errors = np.sqrt(((design @ residual[np.ix_(its, its)]) * design).sum(axis=1).clip(0))
        table = np.column_stack([own, errors, design @ factors[its]])
        is_number = not each.measurement.levels
        tables.append(_extended(table, design @ coefficients[its]) if is_number else table)
    whole = np.vstack(tables)
    return Uncertainty(
        sizes=np.array([len(table) for table in tables]),
        points=whole[:, 0].copy(),
        loadings=_coarse(whole[:, 2:]),
        errors=_coarse(whole[:, 1]),
        base=_coarse(factors[0]),
        rest=np.array(rest),
    )


def _without_rare_readings(readings: Floats, outcomes: Outcomes, is_number: bool) -> Floats:
    """Replace the readings that too few patients have, as the information would describe them.

    Such a level is then as uncertain as one that was never seen.
    """
    known = ~np.isnan(readings)
    distinct, places = np.unique(readings[known], return_inverse=True)
    patients = outcomes[known].count_patients_by(places, len(distinct))
    if patients.sum() < 2 * SMALLEST_GROUP:
        return np.full(len(readings), np.nan)
    if is_number and len(distinct) > KNOTS:
        low = distinct[np.cumsum(patients) >= SMALLEST_GROUP][0]
        high = distinct[np.cumsum(patients[::-1])[::-1] >= SMALLEST_GROUP][-1]
        return readings.clip(low, high)
    rare = np.isin(readings, distinct[patients < SMALLEST_GROUP])
    return np.where(rare, distinct[patients.argmax()], readings)


def _projected(
    fit: AdditiveFit, terms: Floats, weights: Floats, gaps: Floats, kept: np.ndarray
) -> tuple[Floats, Floats, float]:
    """Return the kept terms' covariance and coefficients, and the variance that is left over.

    `gaps` are the full model's log-odds less those of the model that is judged.
    """
    weighted = terms * weights
    information = weighted @ terms.T
    covariance = fit.covariance(information)
    metric = information + np.diag(fit.stiffness)
    targets = np.column_stack([metric[kept], weighted[kept] @ gaps])
    solved = np.linalg.solve(metric[np.ix_(kept, kept)], targets)
    projection, gap = solved[:, :-1], solved[:, -1]
    dropped = np.eye(len(kept))[:, ~kept]
    dropped[kept] -= projection[:, ~kept]
    unsure = np.sum(dropped.T @ information @ dropped * covariance[np.ix_(~kept, ~kept)])
    rest = (unsure + weights @ np.square(gaps - gap @ terms[kept])) / weights.sum()
    spread = projection @ covariance @ projection.T + np.outer(gap, gap)
    return spread, projection @ fit.coefficients, float(rest)


def _factors(covariance: Floats, squares: Floats, count: int) -> Floats:
    """Return (terms, count) factors: all of the intercept's error, then the others' main axes."""
    first, sizes = covariance[0] / np.sqrt(covariance[0, 0]), np.sqrt(squares.clip(1e-12))
    others = covariance - np.outer(first, first)
    variances, axes = np.linalg.eigh(others * np.outer(sizes, sizes))
    main = np.flatnonzero(variances > 1e-9)[1 - count :]
    return np.column_stack(
        [first, others @ (sizes[:, None] * axes[:, main]) / np.sqrt(variances[main])]
    )


def _points(needed: Input, fit: AdditiveFit, columns: Integers) -> Floats:
    """Return an input's levels, or the readings between which its terms are straight."""
    if needed.measurement.levels:
        return np.arange(len(needed.measurement.levels), dtype=float)
    if len(knots := fit.basis.knots[fit.basis.numbers == columns[0]]):
        return knots[0]
    low, high = needed.trained or (0, 1)
    return np.array([low, max(high, low + 1e-6)])


def _extended(table: Floats, heights: Floats) -> Floats:
    """Add a row far beyond each end, where the curve may be level or may go on as it went."""
    step = table[-1] - table[0]
    low, high = table[0] - step, table[-1] + step
    low[1], high[1] = np.hypot(2 * table[[0, -1], 1], np.ptp(heights) / Z)
    return np.vstack([low, table, high])


def _coarse(errors: Floats) -> Floats:
    return (np.round(errors / _STEP) * _STEP).astype(np.float32)
