"""The one reader: any supported file as a stream of batches of text, in flat memory."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hfsdr_core.arrays import Flags
from hfsdr_core.errors import InputError
from hfsdr_core.files import system_reason
from hfsdr_core.formats import limits
from hfsdr_core.formats.archive import is_archive
from hfsdr_core.formats.arff import is_arff, read_arff
from hfsdr_core.formats.batches import NO_LABELS, Batch, Contents, Dialect, Labels, RowDefect
from hfsdr_core.formats.delimited import BLOCK, read_delimited
from hfsdr_core.formats.encodings import ENCODINGS
from hfsdr_core.formats.labelled import labelled_kind, read_labelled
from hfsdr_core.formats.text_arrays import first_bytes, holds_any, matches, text_bytes
from hfsdr_core.formats.text_file import open_text
from hfsdr_core.language import tr, translated
from hfsdr_core.progress import Progress
from hfsdr_core.schema.spelling import EITHER_MARK, parse_number, tidy
from hfsdr_core.schema.terms import meaning
from hfsdr_core.tables.reading.checkboxes import Form, blanked, forms_with_boxes
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.reading.layout import find_layout, unique_names
from hfsdr_core.tables.reading.numbers import (
    decimal_marks,
    mark_in,
    plain_numbers,
    two_way_number,
)

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_FORMATS = re.compile(r"\s*(<(\?xml|!doctype|html|table)|%PDF|\{\\rtf|\[?\s*\{\s*\")", re.I)
_COUNT = re.compile(r"\bn ?=.*|\d[\d.,]*", re.IGNORECASE)  # as in "Total patients: 400"
_FOOTERS = ("total_row", "count_of_rows", "total_row_or_name")
_FOOT_ROWS = 8

Stamp = tuple[int, int]  # a file's size, and when it was last written


class TableStream:
    """An open table. Iterate over it once for its batches."""

    def __init__(self, path: Path, contents: Contents, stamp: Stamp, keep_empty: bool) -> None:
        self.path, self.stamp = path, stamp
        self.layout = contents.layout
        self.header = contents.layout.header
        self.names = unique_names(self.header)
        self.encoding = contents.encoding
        self.notes = (*contents.notes, *contents.layout.notes)
        self.sheets, self.sheet = contents.sheets, contents.sheet
        self.standard = contents.standard
        self._written, self._stores_numbers = contents.dialect, contents.stores_numbers
        self._firsts: dict[int, Column] = {}
        self._batches = self._checked(contents.batches, keep_empty)
        first = next(self._batches, None)
        if first is None:
            raise InputError(
                tr("{file} has a header but no rows under it.", file=path.name),
                tr("Choose a table with one patient a row."),
            )
        self.first = first  # to judge the columns by, before the work begins

    def __iter__(self) -> Iterator[Batch]:
        return chain([self.first], self._batches)

    def check_unchanged(self, since: Stamp | None = None) -> None:
        """Refuse a file that has been written to, as its rows may then be lost or doubled."""
        if not self.path.exists() or _stamp(self.path) != (since or self.stamp):
            raise InputError(
                tr("{file} has changed since it was opened.", file=self.path.name),
                tr("Let the program that is writing it finish, and open it again."),
            )

    @cached_property
    def dialect(self) -> Dialect:
        comma = not self._stores_numbers and self._usual_mark == ","
        return replace(self._written, decimal="," if comma else ".")

    def labels(self, column: int) -> Labels:
        """Return what the file says of the column, if it is a statistics package's."""
        return self.layout.labels.get(self.header[column], NO_LABELS)

    def decimal(self, column: int) -> str:
        """Return the column's decimal marks, or "" if it can be read two ways."""
        return self.number_format(pc.unique(self.first.columns[column]))[0]

    def column(self, place: int, batch: Batch | None = None) -> Column:
        """Return one column of a batch, by default the first, in the format of the whole file.

        A checkbox is blank where its form was never filled in.
        """
        column = self._as_typed(place, batch)
        if form := self._forms.get(place):
            return blanked(column, form.unfilled(partial(self._as_typed, batch=batch)))
        return column

    @cached_property
    def _forms(self) -> dict[int, Form]:
        forms = forms_with_boxes(self.names, self._as_typed)
        return {box: form for form in forms for box in form.boxes}

    def _as_typed(self, place: int, batch: Batch | None = None) -> Column:
        if place not in self._firsts:
            self._firsts[place] = self.first_column(place)
        first = self._firsts[place]
        if batch is None or batch is self.first:
            return first
        return replace(first.with_cells(batch.columns[place]), first=first)

    def first_column(self, place: int) -> Column:
        """Return a column of the first batch, whose format the later batches share."""
        encoded = pc.dictionary_encode(self.first.columns[place])
        units = self.layout.units
        return Column(
            self.names[place],
            encoded.dictionary,
            encoded.indices.to_numpy(),
            self.decimal(place),
            stated_unit=units[place] if place < len(units) else "",
            labels=self.labels(place),
        )

    def number_format(self, texts: pa.Array) -> tuple[str, str | None]:
        """Return these cells' decimal marks and, if they show none, a cell such as 1,234."""
        if shown := decimal_marks(texts):
            return shown, None
        two_way = two_way_number(texts)
        return self._table_mark(texts, two_way), two_way

    def _table_mark(self, texts: pa.Array, two_way: str | None) -> str:
        if self._stores_numbers:
            # A sheet's numbers have no format, so they say nothing of those typed as text.
            return "" if two_way and "," in mark_in(two_way) + self._usual_mark else "."
        if self._usual_mark:
            return self._usual_mark
        if two_way is None:
            return "."
        # Beside 947, 1.024 may well be over a thousand.
        hundreds = matches(texts, r"^\s*[1-9]\d\d\s*$").any()
        return "" if mark_in(two_way) == "," or self._written.separator == ";" or hundreds else "."

    @cached_property
    def _usual_mark(self) -> str:
        shown = "".join(decimal_marks(column[:1000]) for column in self.first.columns[:200])
        points, commas = shown.count("."), shown.count(",")
        return "" if points == commas else "." if points > commas else ","

    def _checked(self, batches: Iterator[Batch], keep_empty: bool) -> Iterator[Batch]:
        """Yield the batches, each once the next is read, as the foot of a table needs tidying."""
        held = None
        for batch in batches:
            self.check_unchanged()
            self._check_lengths(batch)
            empty = empty_rows(batch)
            if empty.all():
                continue
            if keep_empty:
                # A line of spaces is no row; one with a separator for each column is.
                empty &= batch.defective
            batch = batch.without(empty)
            batch.defects.update(dict.fromkeys(self._header_rows(batch), RowDefect.HEADER))
            if held is not None:
                yield held
            held = batch
        self.check_unchanged()
        if held is not None:
            held = held.without(np.logical_and.accumulate(empty_rows(held)[::-1])[::-1])
            held.defects.update(dict.fromkeys(_total_rows(held), RowDefect.TOTAL))
            yield held

    def _check_lengths(self, batch: Batch) -> None:
        for column in batch.columns:
            large = len(text_bytes(column)) > limits.LONGEST_CELL
            if large and pc.max(pc.binary_length(column)).as_py() > limits.LONGEST_CELL:
                raise limits.cell_too_long(self.path)

    def _header_rows(self, batch: Batch) -> list[int]:
        named = [place for place, name in enumerate(self.header) if not name.strip().isdigit()]
        named = [place for place in named if self.header[place].strip()]
        if len(named) < 2:
            return []
        header = [self.header[place].strip() for place in named]
        names = pa.array(sorted({*header, *self.header} - {""}))
        initials = "".join({name[0] for name in names.to_pylist()})
        if not holds_any(batch.columns[named[0]], initials):
            return []
        rows = pc.indices_nonzero(pc.is_in(batch.columns[named[0]], names))
        rows = rows.filter(pc.is_in(batch.columns[named[-1]].take(rows), names))
        repeats = []
        for row in rows.to_pylist():
            words = [batch.columns[place][row].as_py().strip() for place in named]
            if words == header:
                repeats.append(row)
            elif sorted(words) == sorted(header):
                raise InputError(
                    tr(
                        "Part of the way down {file} the header comes again with its columns in "
                        "another order, as if two tables had been joined.",
                        file=self.path.name,
                    ),
                    tr("Put the columns of both parts in the same order."),
                )
        return repeats


@contextmanager
def open_table(
    path: Path,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    wanted: Sequence[str] = (),
    joined: Sequence[str] = (),
    keep_empty: bool = False,
    progress: Progress | None = None,
) -> Iterator[TableStream]:
    """Open a table, whose format is known by its content: exports called .xls are often text.

    Without a `sheet`, a workbook opens on the first table that has any of the `wanted` columns
    and is not among those to be `joined` to it.
    `keep_empty` keeps rows of empty cells above the last filled one, so that results line up.
    A folder or zip of health records opens like a workbook, on the sheet of its patients.
    """
    with ExitStack() as stack:
        try:
            stamp = _stamp(path)
            if is_archive(path):
                from hfsdr_core.tables.reading.exports.export import read_export

                contents = read_export(stack, path, sheet, progress or Progress())
            else:
                contents = _contents(stack, path, sheet, encoding, wanted, joined)
            stream = TableStream(path, contents, stamp, keep_empty)
        except OSError as error:
            raise _unopened(path, error) from error
        yield stream


def _contents(
    stack: ExitStack,
    path: Path,
    sheet: str | None,
    encoding: str | None,
    wanted: Sequence[str],
    joined: Sequence[str],
) -> Contents:
    if path.exists() and not path.is_file():
        cause = tr("{file} is not an ordinary file.", file=str(path))
        raise InputError(cause, tr("Choose the file that holds the table."))
    with path.open("rb") as raw:
        start = raw.read(100)
    if start.startswith(_WORKBOOK_STARTS):
        from hfsdr_core.formats.sheets.workbook import read_workbook

        return read_workbook(path, sheet, wanted, joined, find_layout)
    if kind := labelled_kind(start):
        return read_labelled(path, kind, encoding)
    file = stack.enter_context(open_text(path, encoding))
    head = file.read(BLOCK)
    if _OTHER_FORMATS.match(head[:200]):
        raise InputError(
            tr("{file} is a web page, a document or JSON rather than a table.", file=path.name),
            tr("Open it in a spreadsheet and save it as xlsx or CSV."),
        )
    contents = read_arff(file, head) if is_arff(head) else read_delimited(file, head, find_layout)
    if encoding or file.encoding.startswith("utf"):
        return contents
    note = tr(
        "The text is read as {name} ({encoding}). If letters look wrong, choose another encoding.",
        name=translated(ENCODINGS[file.encoding]),
        encoding=file.encoding,
    )
    return replace(contents, notes=(note,))


def _stamp(path: Path) -> Stamp:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def _unopened(path: Path, error: OSError) -> InputError:
    if isinstance(error, FileNotFoundError):
        return InputError(
            tr("There is no file {file}.", file=path), tr("Check its name and folder.")
        )
    return InputError(
        tr("{file} could not be read: {reason}.", file=path, reason=system_reason(error)),
        tr("Close it in any other program, and check that you may read it."),
    )


def empty_rows(batch: Batch) -> Flags:
    """Flag the rows that have nothing but spaces."""
    empty = first_bytes(batch.columns[0]) <= ord(" ")
    for column in batch.columns:
        if not empty.any():
            break
        cells = column if empty.all() else column.filter(empty)
        empty[empty] = pc.binary_length(pc.ascii_trim_whitespace(cells)).to_numpy() == 0
    return empty


def _total_rows(batch: Batch) -> list[int]:
    """Return the last rows that begin with a word such as Total, which no row above has there."""
    rows, names = [], 0
    for row in range(batch.rows - 1, max(batch.rows - 1 - _FOOT_ROWS, 0), -1):
        filled = (column for column in batch.columns if column[row].as_py().strip())
        column = next(filled, batch.columns[0])
        label = column[row].as_py()
        word = _COUNT.sub("", tidy(label[:100])).strip()
        term = meaning(word, _FOOTERS) if word[:1].isalpha() else None
        if term == "total_row_or_name" and word != label.strip().rstrip(":"):
            term = None  # SD12 is a patient's number
        if term and pc.equal(column, label).true_count == 1:
            rows.append(row)
            names += term == "total_row_or_name"
    # In a column of words, an "average" far from the foot is a patient's, and so is a lone Max.
    if rows and rows[0] >= batch.rows - 3 and not names == len(rows) == 1:
        return rows
    return [batch.rows - 1] if _ends_in_sums(batch) else []


def _ends_in_sums(batch: Batch) -> bool:
    """Tell whether the last row, though it has no label, adds up the rows above it."""
    sums = 0
    for column in batch.columns if batch.rows >= 10 else ():
        last = parse_number(column[-1].as_py())
        if math.isnan(last):
            continue
        above = plain_numbers(column[:-1], EITHER_MARK)
        if not math.isclose(last, np.nansum(above), rel_tol=1e-3):
            return False
        sums += int(np.count_nonzero(above > 0) > 2)
        if sums == 2:
            return True
    return False
