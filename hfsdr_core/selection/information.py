"""How much each measurement tells about the outcome, from counts in bins."""

from dataclasses import dataclass

import numpy as np

from hfsdr_core.arrays import Floats, Integers, takes_many_values
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.selection.sample import counted_rows

_FEW_VALUES = 10  # a column with no more than these is not binned


@dataclass(frozen=True, eq=False)
class Information:
    """One figure per measurement, in nats."""

    gain: Floats  # the mutual information of the counts as they stand
    chance: Floats  # the gain expected of noise with as many bins (Miller and Madow)
    uncertainty: Floats  # twice the gain over the two entropies: 0 to 1, without a unit

    @property
    def beyond_chance(self) -> Floats:
        return self.gain - self.chance


def mutual_information(features: Floats, y: Outcomes, groups: Integers | None = None) -> Floats:
    """Return each measurement's mutual information with the outcome, in nats, less chance's.

    `features` is (rows, columns), and `groups` gives the measurement of each column.
    """
    return np.maximum(measure_information(features, y, groups).beyond_chance, 0.0)


def measure_information(
    features: Floats, y: Outcomes, groups: Integers | None = None
) -> Information:
    """Bin each measurement, and return what its bins tell about the outcome."""
    features, outcomes = counted_rows(features, y)
    rows = outcomes.row_weights.sum()
    groups = np.arange(features.shape[1]) if groups is None else np.asarray(groups)
    tables = [_counts(features.T[groups == group], outcomes) for group in range(groups.max() + 1)]
    shares = np.zeros((len(tables), max(map(len, tables)), 2))
    for share, table in zip(shares, tables, strict=True):
        share[: len(table)] = table / rows
    of_bins = shares.sum(axis=2)
    apart = _entropy(of_bins) + _entropy(shares.sum(axis=1))
    gain = np.maximum(apart - _entropy(shares.reshape(len(tables), -1)), 0.0)
    return Information(
        gain=gain,
        chance=(np.count_nonzero(of_bins, axis=1) - 1) / (2 * rows),
        uncertainty=2 * gain / np.maximum(apart, 1e-12),
    )


def bin_numbers(column: Floats) -> Integers:
    """Return each value's bin. Bins are about equally full, and up to 16 as the rows allow."""
    ordered = np.sort(column)
    rows = len(ordered)
    bins = min(max(round(rows ** (1 / 3)), 3), 16)
    steps = ordered[1:] != ordered[:-1]
    if np.count_nonzero(steps) < max(bins, _FEW_VALUES):
        return _edges_below(column, ordered[:-1][steps])
    edges = ordered[np.arange(1, bins) * rows // bins]
    # A value that fills a whole bin gets one to itself, lest it swallow its neighbours.
    crowded = edges[1:][edges[1:] == edges[:-1]]
    if len(crowded):
        edges = np.union1d(edges, np.nextafter(crowded, -np.inf))
    return _edges_below(column, edges)


def _edges_below(column: Floats, edges: Floats) -> Integers:
    # With so few edges, counting is five times as fast as a binary search.
    return (column > edges[:, None]).sum(axis=0, dtype=np.uint8).astype(np.intp)


def _counts(columns: Floats, outcomes: Outcomes) -> Floats:
    """Count (bins, 2) rows without and with the event, in each joint bin of the columns."""
    joint: Integers = np.zeros(len(outcomes), dtype=np.intp)
    if len(columns) > 1 and (marks := columns > columns.min(axis=1)[:, None]).sum(axis=0).max() < 2:
        # The columns of a category: each row is marked in at most one.
        joint, columns = (
            marks.argmax(axis=0) + marks.any(axis=0),
            columns[takes_many_values(columns)],
        )
    for index, column in enumerate(columns, int(joint.any())):
        bins = bin_numbers(column)
        if index:
            bins = bins + joint * (bins.max() + 1)
            # Number the occupied bins afresh, or each column would multiply them.
            bins = (np.cumsum(np.bincount(bins) > 0) - 1)[bins]
        joint = bins
    cells = 2 * joint + outcomes.events
    sums = np.bincount(cells, outcomes.row_weights, 2 * joint.max() + 2)
    return sums.astype(float).reshape(-1, 2)


def _entropy(shares: Floats) -> Floats:
    return -(shares * np.log(np.where(shares > 0, shares, 1.0))).sum(axis=1)
