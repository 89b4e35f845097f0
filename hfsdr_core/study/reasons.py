"""Why each measurement was left out."""

import numpy as np
from scipy.special import chdtrc

from hfsdr_core.additive.fit import information_weights
from hfsdr_core.arrays import Floats
from hfsdr_core.model.record import Candidate, Reason
from hfsdr_core.selection.hybrid import group_correlations
from hfsdr_core.selection.sample import Sample, counted_rows
from hfsdr_core.study.cross_validation import CrossValidation
from hfsdr_core.tables.cohort import Cohort

_MOST_ROWS = 5_000
_ALIKE, _RELATED = 0.8, 0.3  # correlations
_BY_CHANCE = 0.05
_GOES_WITH_OUTCOME = 6  # a chi-square, beyond its degrees of freedom


def reasons(
    cv: CrossValidation, candidate: Candidate, information: Floats
) -> dict[int, tuple[Reason, str]]:
    """Return a reason and the nearest kept measurement, by the places of the measurements.

    `information` is each one's mutual information with the outcome.
    """
    fold, measurements = cv.final, cv.cohort.measurements
    kept, features = fold.kept(candidate).tolist(), fold.encoded
    rows = slice(None, None, 1 + len(fold.outcomes) // _MOST_ROWS)
    sample = Sample.of(*counted_rows(features.training[rows], fold.outcomes[rows]), features.groups)
    likeness = np.zeros((len(measurements), len(measurements)))
    likeness[np.ix_(sample.origins, sample.origins)] = group_correlations(sample)
    varies = np.fmax.reduce(features.training) > np.fmin.reduce(features.training)
    patients = information_weights(fold.outcomes).sum()

    protected = getattr(fold.selectors[candidate.route, candidate.selector], "protected_", ())
    found = {at: (Reason.GROUP, "") for at in protected if at in kept}
    for at in sorted(set(range(len(measurements))) - set(kept)):
        nearest = kept[int(likeness[at, kept].argmax())]
        if not varies[features.groups == at].any():
            reason = Reason.CONSTANT
        elif likeness[at, nearest] >= _ALIKE:
            dearer = cv.prices.of([at]) > cv.prices.of([nearest])
            reason = Reason.DEARER if dearer else Reason.ALIKE
        else:
            related = 2 * patients * information[at] > _GOES_WITH_OUTCOME
            related = related or _is_linked(cv.cohort, at)
            reason = Reason.COVERED if related else Reason.UNRELATED
        found[at] = reason, measurements[nearest].name if likeness[at, nearest] >= _RELATED else ""
    return found


def _is_linked(cohort: Cohort, at: int) -> bool:
    """Test one measurement as a reader would: on its own, in all the patients who have it.

    A number is tested by its ranks, and a category both whole and one level at a time.
    """
    rows = np.flatnonzero(~np.isnan(cohort.values[:, at]))
    levels = len(cohort.measurements[at].levels)
    rows = rows if levels else rows[:: 1 + len(rows) // _MOST_ROWS]
    readings, outcomes = cohort.values[rows, at], cohort.outcomes[rows]
    if not all(outcomes.class_weights):
        return False
    weights, rate = information_weights(outcomes), outcomes.prevalence
    residuals, variance = weights * (outcomes.events - rate), rate * (1 - rate)
    _, places, counts = np.unique(readings, return_inverse=True, return_counts=True)
    if not levels:
        ranks = (np.cumsum(counts) - counts / 2)[places]
        ranks -= np.average(ranks, weights=weights)
        spread = variance * (weights @ ranks**2)
        return bool(spread and chdtrc(1, (residuals @ ranks) ** 2 / spread) < _BY_CHANCE)
    sizes = np.bincount(places, weights).clip(1e-9)
    parts = np.bincount(places, residuals) ** 2 / (variance * sizes)
    alone = parts / (1 - sizes / sizes.sum()).clip(1e-9)
    chances = chdtrc(max(len(sizes) - 1, 1), parts.sum()), len(sizes) * chdtrc(1, alone.max())
    return bool(min(chances) < _BY_CHANCE)
