"""What every file format is read into: batches of text cells, and how the file was written."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np
import pyarrow as pa

from hfsdr_core.arrays import Flags
from hfsdr_core.language import marked, tr

Rows = Sequence[list[str]]
Widths = Mapping[tuple[int, int], int]  # how many columns the merged cell at (row, column) spans

HEAD_ROWS = 200  # of a file, from which its layout is found


@dataclass(frozen=True)
class Labels:
    """What a statistics package's file says of a column."""

    title: str = ""  # words for its name
    words: Mapping[str, str] = field(default_factory=dict)  # for every one of its codes, or none


NO_LABELS = Labels()


@dataclass(frozen=True)
class Layout:
    """Where the table starts among a file's rows, and what its columns are called."""

    header: tuple[str, ...]  # as written; empty where a column has no name
    first_row: int  # the place of the first record among the rows
    lengths: tuple[int, int]  # the fewest and most cells that a sound row has
    units: tuple[str, ...] = ()  # from a row of units under the header
    has_header: bool = True  # if not, any names in `header` were supplied from outside the file
    notes: tuple[str, ...] = ()
    labels: Mapping[str, Labels] = field(default_factory=dict)  # by the column's name


# Telling a header takes a knowledge of the subject, so each format's reader is handed this.
FindLayout = Callable[[Rows, Widths], Layout]


@dataclass(frozen=True)
class Dialect:
    """How a text table is punctuated. An output keeps it, so that the same spreadsheet opens it."""

    separator: str = ","
    decimal: str = "."
    byte_order_mark: bool = False  # even if the output turns out to be plain ASCII


class RowDefect(StrEnum):
    """Why a row cannot be taken for a record."""

    TOO_LONG = marked(
        "{row} has more cells than the other rows, so its values may be in the wrong columns."
    )
    TOO_SHORT = marked(
        "{row} has fewer cells than the other rows, so its values may be in the wrong columns."
    )
    HEADER = marked("{row} repeats the header.")
    TOTAL = marked("{row} holds totals.")

    def said_of(self, row: str) -> str:
        """Return a sentence on the defect, whose subject is such as "This row"."""
        return tr(self.value, row=row)


@dataclass(frozen=True, eq=False)
class Batch:
    """Consecutive rows of a table, held as one array of text for each column."""

    columns: tuple[pa.StringArray, ...]  # as typed, and never null
    fraction: float  # of the file that has been read
    defects: dict[int, RowDefect] = field(default_factory=dict)  # by row of this batch

    @property
    def rows(self) -> int:
        return len(self.columns[0])

    @property
    def defective(self) -> Flags:
        """Return, for each row, whether it has a defect."""
        flags = np.zeros(self.rows, bool)
        flags[list(self.defects)] = True
        return flags

    def without(self, rows: Flags) -> "Batch":
        """Return the batch less the flagged rows."""
        if not rows.any():
            return self
        places = np.cumsum(~rows) - 1
        defects = {
            int(places[row]): defect for row, defect in self.defects.items() if not rows[row]
        }
        return Batch(tuple(column.filter(~rows) for column in self.columns), self.fraction, defects)


@dataclass(frozen=True, eq=False)
class Contents:
    """An open file as its format's reader finds it, with its rows still to be read."""

    layout: Layout
    batches: Iterator[Batch]
    dialect: Dialect = field(default_factory=Dialect)
    notes: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    encoding: str | None = None  # of a text file
    stores_numbers: bool = False  # as numbers, so that their decimal mark is ours
    standard: str = ""  # such as FHIR R4, if its other sheets are the patients' records


def batch_of(rows: Rows, layout: Layout, separator: str, fraction: float) -> Batch:
    """Return rows of any length as a batch. Cells past the last column are joined to it."""
    width = len(layout.header)
    defects, even = {}, []
    for place, row in enumerate(rows):
        if len(row) > width:
            if len(row) > layout.lengths[1] or any(cell.strip() for cell in row[width:]):
                defects[place] = RowDefect.TOO_LONG
                row = [*row[: width - 1], separator.join(row[width - 1 :])]
        elif len(row) < width:
            if len(row) < layout.lengths[0]:
                defects[place] = RowDefect.TOO_SHORT
            row = row + [""] * (width - len(row))
        even.append(row)
    columns = tuple(pa.array([row[i] for row in even], pa.string()) for i in range(width))
    return Batch(columns, fraction, defects)
