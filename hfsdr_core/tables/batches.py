"""What every file format is read into: batches of text cells, and how the file was written."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np
import pyarrow as pa

from hfsdr_core.arrays import Flags
from hfsdr_core.tables.layout import Layout


@dataclass(frozen=True)
class Dialect:
    """What an output must keep for the same spreadsheet to open it."""

    separator: str = ","
    decimal: str = "."
    byte_order_mark: bool = False  # without one, Excel garbles accents in UTF-8


class Fault(StrEnum):
    """Why a row cannot be taken for a patient's."""

    TOO_LONG = "has more cells than the other rows, so its values may be in the wrong columns"
    TOO_SHORT = "has fewer cells than the other rows, so its values may be in the wrong columns"
    HEADER = "repeats the header"
    TOTAL = "holds totals"


@dataclass(frozen=True, eq=False)
class Batch:
    columns: tuple[pa.StringArray, ...]  # as typed, and never null
    fraction: float  # of the file that has been read
    faults: dict[int, Fault] = field(default_factory=dict)  # by row of this batch

    @property
    def rows(self) -> int:
        return len(self.columns[0])

    @property
    def faulty(self) -> Flags:
        flags = np.zeros(self.rows, bool)
        flags[list(self.faults)] = True
        return flags

    def without(self, rows: Flags) -> "Batch":
        if not rows.any():
            return self
        places = np.cumsum(~rows) - 1
        faults = {int(places[row]): fault for row, fault in self.faults.items() if not rows[row]}
        return Batch(tuple(column.filter(~rows) for column in self.columns), self.fraction, faults)


@dataclass(frozen=True, eq=False)
class Contents:
    """A file as its format's reader finds it."""

    layout: Layout
    batches: Iterator[Batch]
    dialect: Dialect = field(default_factory=Dialect)
    notes: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    sheet: str | None = None


def batch_of(rows: Sequence[list[str]], layout: Layout, separator: str, fraction: float) -> Batch:
    """Rows of any length as a batch. Cells beyond the last column are kept, joined to it."""
    width = len(layout.header)
    faults, even = {}, []
    for place, row in enumerate(rows):
        if len(row) > width:
            if len(row) > layout.lengths[1] or any(cell.strip() for cell in row[width:]):
                faults[place] = Fault.TOO_LONG
                row = [*row[: width - 1], separator.join(row[width - 1 :])]
        elif len(row) < width:
            if len(row) < layout.lengths[0]:
                faults[place] = Fault.TOO_SHORT
            row = row + [""] * (width - len(row))
        even.append(row)
    columns = tuple(pa.array([row[i] for row in even], pa.string()) for i in range(width))
    return Batch(columns, fraction, faults)
