"""How alike two rows are, column by column, beside how alike any two would be."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.tables.meaning.missing_codes import missing_codes
from hfsdr_core.tables.reading.column import Column

OF_A_BODY = ("age", "height", "weight", "bmi")  # which change little from one visit to the next
ALIKE = 0.5  # of the distance between strangers
_FEW_STEPS = 5  # numbers with no more values than this are compared as categories


@dataclass(frozen=True, eq=False)
class Ranks:
    """Where each cell stands in its column, as the shares of rows below it and up to it."""

    below: Floats  # (rows, columns); NaN for a blank
    up_to: Floats
    ordered: Flags  # (columns,) False for a category

    @property
    def middle(self) -> Floats:
        """Return each cell's mid-rank, from 0 to 1."""
        return (self.below + self.up_to) / 2

    def take(self, columns: Integers) -> "Ranks":
        """Return the ranks of these columns."""
        return Ranks(self.below[:, columns], self.up_to[:, columns], self.ordered[columns])

    def distances(self, first: Integers, second: Integers) -> Floats:
        """Return (pairs, columns) distances: between ranks, or 1 between unequal categories."""
        apart = np.abs(self.below[first] - self.below[second])
        return np.where(self.ordered, apart, np.sign(apart))

    def chances(self, first: Integers, second: Integers) -> Floats:
        """Return, for each pair and column, the share of all rows that lie as close together."""
        low, other = self.below[first], self.below[second]
        between = np.maximum(self.up_to[first], self.up_to[second]) - np.minimum(low, other)
        return np.where(self.ordered | (low == other) | np.isnan(between), between, 1)


def rank_cells(columns: Sequence[Column], rows: Integers) -> Ranks:
    """Rank the cells of these rows. Numbers keep their order, and categories get any."""
    below, up_to = np.empty((2, len(rows), len(columns)), np.float32)
    ordered = np.zeros(len(columns), bool)
    for place, column in enumerate(columns):
        values, counts = column.frequencies
        ordered[place] = len(values) > _FEW_STEPS and 2 * counts.sum() > column.filled
        codes = column.codes[rows]
        if ordered[place]:
            numbers = column.numbers[codes]
            numbers[np.isin(numbers, missing_codes(column))] = np.nan
            steps = np.where(np.isnan(numbers), 0, np.searchsorted(values, numbers) + 1)
        else:
            steps = column.identities[codes]
        shares = np.bincount(steps).astype(float)
        shares[0] = 0
        shares /= max(shares.sum(), 1)
        totals = np.cumsum(shares)
        totals[0] = np.nan
        below[:, place], up_to[:, place] = (totals - shares)[steps], totals[steps]
    return Ranks(below, up_to, ordered)


def mean_of_known(values: Floats, fewest: int = 1) -> Floats:
    """Return each column's mean without its NaNs, or NaN if it has too few other values."""
    known = np.count_nonzero(~np.isnan(values), axis=0)
    return np.where(known >= fewest, np.nansum(values, axis=0) / np.maximum(known, 1), np.nan)
