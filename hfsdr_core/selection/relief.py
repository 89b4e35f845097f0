"""ReliefF: a measurement matters if it differs more between neighbours of unlike class."""

from collections.abc import Callable

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.progress import Progress
from hfsdr_core.selection.base import Ranker
from hfsdr_core.selection.sample import Sample, to_unit_range

NEIGHBOURS = 10
_MOST_VISITS = 50  # of a row's own patient, that are passed over among its neighbours
_QUERIED_AT_ONCE = 256
_MOST_COLUMNS_FOR_TREE = 50  # with more, a tree visits nearly every row anyway


class ReliefSelector(Ranker):
    """Ranks by each row's ten nearest hits and misses, by Manhattan distance on a 0-1 scale."""

    def _most_rows(self, columns: int) -> int:
        return relief_rows(columns)

    def _score(self, sample: Sample, progress: Progress) -> Floats:
        return sample.once(relief_weights, progress)


def relief_rows(columns: int) -> int:
    """Return the most rows to use: the search for neighbours grows with their square."""
    return int(np.clip(np.sqrt(6e8 / columns), 500, 10_000))


def relief_weights(sample: Sample, progress: Progress) -> Floats:
    """Return each group's mean difference to a row's nearest misses, less that to its hits.

    A patient's own visits are not neighbours: whatever stays the same between them would look
    relevant.
    """
    # Unlike levels differ in two one-hot columns, which should count as one difference.
    points = to_unit_range(sample.values) / np.minimum(sample.widths, 2)[sample.groups]
    points, outcomes = np.ascontiguousarray(points), sample.outcomes  # distances go row by row
    patients, counts = outcomes.patient_numbers, outcomes.row_weights
    classes = [np.flatnonzero(outcomes.events == event) for event in (False, True)]
    visits = min(np.bincount(patients).max(), _MOST_VISITS)
    weights = np.zeros(points.shape[1])
    for among in classes:
        neighbours_of = _neighbour_search(points[among])
        for rows in classes:
            hits = rows is among
            wanted = min(NEIGHBOURS + visits * (hits or visits > 1), len(among))
            for part in progress.slices(len(rows), _QUERIED_AT_ONCE):
                some = rows[part]
                nearest = among[neighbours_of(points[some], wanted)]
                others = patients[nearest] != patients[some, None]
                shares = counts[nearest] * (others & (others.cumsum(axis=1) <= NEIGHBOURS))
                shares *= (counts[some] / np.maximum(shares.sum(axis=1), 1e-12))[:, None]
                gaps = np.abs(points[nearest] - points[some, None])
                weights += (-1 if hits else 1) * np.tensordot(shares, gaps)
    return sample.total(weights) / sample.total_weight


def _neighbour_search(points: Floats) -> Callable[[Floats, int], Integers]:
    """Return a function that gives some rows' nearest `points`, the nearest first."""
    if points.shape[1] > _MOST_COLUMNS_FOR_TREE:
        return lambda rows, count: cdist(rows, points, "cityblock").argsort()[:, :count]
    tree = KDTree(points, leafsize=32, balanced_tree=False)
    return lambda rows, count: tree.query(rows, count, p=1)[1].reshape(len(rows), -1)
