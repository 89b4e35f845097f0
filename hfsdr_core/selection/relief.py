"""ReliefF: a measurement matters if it differs more between neighbours of unlike class."""

import numpy as np
from scipy.spatial import KDTree

from hfsdr_core.arrays import Floats
from hfsdr_core.progress import Progress
from hfsdr_core.selection.base import Ranker
from hfsdr_core.selection.sample import Sample, to_unit_range

NEIGHBOURS = 10
_QUERIED_AT_ONCE = 256


class ReliefSelector(Ranker):
    """Ten nearest hits and misses of every row, by Manhattan distance on columns scaled to 0-1."""

    def _seconds(self, rows: int, measurements: int, columns: int) -> float:
        return relief_seconds(rows, columns)

    def _most_rows(self, columns: int) -> int:
        return relief_rows(columns)

    def _score(self, sample: Sample, progress: Progress) -> Floats:
        return relief_weights(sample, progress)


def relief_rows(columns: int) -> int:
    """The search for neighbours grows with the square of the rows."""
    return int(np.clip(np.sqrt(6e8 / columns), 500, 10_000))


def relief_seconds(rows: int, columns: int) -> float:
    # The tree spares most comparisons until there are too many columns for it.
    compared = rows * min(columns / 60, 1.0) ** 1.2
    return 1e-3 + rows * (1e-5 + 0.8e-9 * compared * columns)


def relief_weights(sample: Sample, progress: Progress) -> Floats:
    # Unlike levels differ in two one-hot columns, which should count as one difference.
    points = to_unit_range(sample.values) / np.minimum(sample.widths, 2)[sample.groups]
    classes = [np.ascontiguousarray(points[sample.events == event]) for event in (False, True)]
    weights = np.zeros(points.shape[1])
    for among in classes:
        tree = KDTree(among, leafsize=32, balanced_tree=False)
        for rows in classes:
            hits = rows is among
            # A row's nearest hit is itself, which adds nothing to the differences.
            wanted = min(NEIGHBOURS + hits, len(among))
            share = (-1 if hits else 1) / max(wanted - hits, 1)
            for part in progress.slices(len(rows), _QUERIED_AT_ONCE):
                some = rows[part]
                nearest = tree.query(some, wanted, p=1)[1].reshape(len(some), wanted)
                weights += share * np.abs(among[nearest] - some[:, None]).sum(axis=(0, 1))
    return sample.total(weights) / sample.rows
