"""One measurement's results for many patients, looked up as they stood on a given day."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.errors import InputError
from hfsdr_core.formats import limits
from hfsdr_core.tables.reading.column import Column

# A patient and a day make one number that sorts by both. Days run from -_SPAN / 2.
_SPAN = 1 << 18


def stamps_of(patients: Integers, days: Floats) -> Integers:
    """Return a number that sorts by patient and then by day, or -1 where either is unknown."""
    stamps = patients * float(_SPAN) + _SPAN // 2 + days  # exact, being far below 2 ** 53
    stamps[(patients < 0) | np.isnan(days)] = -1
    return stamps.astype(np.int64)


@dataclass(frozen=True, eq=False)
class Series:
    """The filled cells of one measurement, in the order of their stamps."""

    column: Column
    stamps: Integers
    adds_up: bool = False  # the cells are items of a list, such as diagnoses

    def as_of(self, stamps: Integers, within_days: float | None) -> Column:
        """Return for each stamp the patient's latest result up to that day, or all their items."""
        earliest = stamps - stamps % _SPAN
        if within_days is not None:
            earliest = np.maximum(earliest, stamps - int(min(within_days, _SPAN)))
        first = np.searchsorted(self.stamps, earliest)
        end = np.where(stamps < 0, first, np.searchsorted(self.stamps, stamps, side="right"))
        if self.adds_up:
            return self._lists(first, end - first)
        if not len(self.stamps):
            return self.column.with_cells(pa.repeat("", len(stamps)))
        return self.column.take(np.where(end > first, end - 1, -1))

    def where(self, kept: np.ndarray) -> "Series":
        """Return the series with only the results that are marked."""
        rows = np.flatnonzero(kept)
        return replace(self, column=self.column.take(rows), stamps=self.stamps[rows])

    def _lists(self, first: Integers, counts: Integers) -> Column:
        if counts.sum() > limits.MOST_JOINED_ITEMS:
            raise InputError(
                f"Joining “{self.column.name}” is past the limit of "
                f"{limits.MOST_JOINED_ITEMS:,} diagnoses or drugs over all rows.",
                "Take only those of a shorter period.",
            )
        rows = np.repeat(np.arange(len(counts)), counts)
        places = np.arange(len(rows)) + np.repeat(first - np.cumsum(counts) + counts, counts)
        # Each item once, and in an order that the order of the rows does not change.
        order, size = pc.sort_indices(self.column.texts).to_numpy(), max(len(self.column.texts), 1)
        pairs = np.unique(rows * size + np.argsort(order)[self.column.codes[places]])
        offsets = np.searchsorted(pairs, np.arange(len(counts) + 1) * size).astype(np.int32)
        items = pa.ListArray.from_arrays(offsets, self.column.texts.take(order[pairs % size]))
        return self.column.with_cells(pc.binary_join(items, "; "))
