"""A whole table in memory, for training and validation."""

import hashlib
from collections import Counter
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hfsdr_core.arrays import Integers
from hfsdr_core.errors import InputError
from hfsdr_core.formats import limits
from hfsdr_core.formats.archive import sha256_of
from hfsdr_core.formats.batches import Batch, Dialect, RowDefect
from hfsdr_core.language import listed, marked, tr, trn
from hfsdr_core.progress import Progress
from hfsdr_core.schema.spelling import find_name
from hfsdr_core.tables.meaning.missing_codes import has_far_noughts, missing_codes
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.reading.stream import TableStream, open_table
from hfsdr_core.tables.source import Source

_SMALLER = marked("Train on a random sample of the patients, or with fewer columns.")


@dataclass(frozen=True, eq=False)
class Table:
    """Every cell as text, as typed. Rows that are no patient's are left out and noted."""

    path: Path
    columns: tuple[Column, ...]
    dialect: Dialect
    sha256: str
    notes: tuple[str, ...] = ()  # what the reader did that the analyst should know
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    uci: bool = False
    encoding: str | None = None  # of a text file
    blocks: tuple[tuple[str, ...], ...] = ()  # the names, in groups that empty columns part
    standard: str = ""  # such as FHIR R4, if its other sheets are the patients' records
    prepared_from: "Table | None" = None  # the table as it was read, if this was made from it
    # The tables that have been opened to be joined to this one, by path and sheet.
    companions: dict[tuple[Path, str | None], object] = field(default_factory=dict)

    @property
    def as_read(self) -> "Table":
        """Return the table before any rows were chosen or columns added."""
        return self.prepared_from or self

    @property
    def title(self) -> str:
        """Return the file's name for a sentence, with the sheet if there are several."""
        if self.sheet and len(self.sheets) > 1:
            return tr("{file} (sheet {sheet:quoted})", file=self.path.name, sheet=self.sheet)
        return self.path.name

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @property
    def rows(self) -> int:
        return len(self.columns[0].codes)

    @cached_property
    def source(self) -> Source:
        return Source(self.path.name, self.sha256, _fingerprint(self.columns))

    def take(self, rows: Integers) -> "Table":
        """Return the table of these rows."""
        return replace(self, columns=tuple(column.take(rows) for column in self.columns))

    def cell(self, row: int, place: int) -> str:
        column = self.columns[place]
        return column.text(column.codes[row])

    def column(self, name: str) -> Column:
        """Return the column of that name, in any case and spacing."""
        place = find_name(name, self.names)
        if place is not None:
            return self.columns[place]
        near = get_close_matches(name, self.names, 1)
        raise InputError(
            tr("{file} has no column {name:quoted}.", file=self.path.name, name=name),
            (tr("Did you mean {name:quoted}?", name=near[0]) + " " if near else "")
            + tr("Its columns are {columns}.", columns=listed(self.names, 30)),
        )


def read_table(
    path: Path,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    wanted: Sequence[str] = (),
    joined: Sequence[str] = (),
    progress: Progress | None = None,
) -> Table:
    """Read a whole table. Of several sheets, one with any of the `wanted` columns is preferred.

    The sheets that are to be `joined` to it are passed over.
    """
    progress = progress or Progress()
    reading = progress.part(0, 0.6)
    with open_table(
        path, sheet=sheet, encoding=encoding, wanted=wanted, joined=joined, progress=reading
    ) as stream:
        if not stream.standard and path.stat().st_size > limits.MOST_FILE_BYTES:
            raise limits.past_limit(
                path, limits.MOST_FILE_BYTES, limits.TOO_MANY_BYTES, tr(_SMALLER)
            )
        notes: list[str] = []
        chunks, rows = [list[pa.Array]() for _ in stream.names], 0
        for batch in sound_batches(stream, reading, notes):
            _check_size(stream, batch, rows := rows + batch.rows)
            for column, cells in zip(chunks, batch.columns, strict=True):
                column.append(cells)
    return table_of(stream, chunks, notes, sha256_of(path), progress.part(0.6, 1))


def table_of(
    stream: TableStream,
    chunks: list[list[pa.Array]],
    notes: Sequence[str],
    sha256: str,
    progress: Progress,
) -> Table:
    """Return the table of the cells that were read for each column, which are then let go."""
    path = stream.path
    columns: list[Column] = []
    blocks: list[list[str]] = [[]]
    for place, written in enumerate(stream.header):
        progress.report(tr("Reading the table"), place / len(chunks))
        column = _column(stream, place, chunks[place])
        chunks[place] = []
        if written.strip() or column.filled:
            columns.append(column)
            blocks[-1].append(column.name)
        else:
            blocks.append([])
    if not columns or not len(columns[0].codes):
        raise InputError(
            " ".join([tr("{file} has no row that can be read.", file=path.name), *notes]),
            tr("Give each row one cell for each name in the header."),
        )
    stream.check_unchanged()
    notes = [*stream.notes, *notes]
    return Table(
        path=path,
        columns=tuple(columns),
        dialect=stream.dialect,
        sha256=sha256,
        notes=tuple(notes),
        sheets=stream.sheets,
        sheet=stream.sheet,
        uci=not stream.layout.has_header and any(stream.header),
        encoding=stream.encoding,
        standard=stream.standard,
        blocks=tuple(tuple(block) for block in blocks if block),
    )


def sound_batches(
    stream: TableStream, progress: Progress, notes: list[str]
) -> Generator[Batch, None, None]:
    """Yield the rows but for defective ones, and in the end add a note on each kind of defect."""
    defects, firsts = Counter[RowDefect](), dict[RowDefect, int]()
    rows = 0
    for batch in stream:
        progress.report(tr("Reading the table"), batch.fraction)
        for row, defect in sorted(batch.defects.items()):
            defects[defect] += 1
            firsts.setdefault(defect, rows + row + 1)
        rows += batch.rows
        yield batch.without(batch.defective)
    uneven = defects[RowDefect.TOO_LONG] + defects[RowDefect.TOO_SHORT]
    if uneven > max(0.2 * rows, 5):
        raise InputError(
            tr(
                "In {file}, {uneven} of {rows} rows do not have one cell for each of the {columns} "
                "columns, starting at row {first} under the header.",
                file=stream.path.name,
                uneven=uneven,
                rows=rows,
                columns=len(stream.names),
                first=min(firsts.values()),
            ),
            tr("Look for a separator inside a value, such as a decimal comma, and save it again."),
        )
    for defect, count in defects.items():
        subject = trn(
            "Left out {count} row: row {first} under the header",
            "Left out {count} rows: row {first} under the header, the first of them,",
            count,
            first=firsts[defect],
        )
        notes.append(defect.said_of(subject))


def _check_size(stream: TableStream, batch: Batch, rows: int) -> None:
    # Going by the part read so far, a table far past a limit is refused without reading it all.
    least = max(rows, rows / batch.fraction / 2 if rows > 100_000 else 0)
    if least > limits.MOST_ROWS:
        raise limits.past_limit(
            stream.path,
            limits.MOST_ROWS,
            marked("{file} is past the limit of {limit} rows."),
            tr(_SMALLER),
        )
    if least * len(batch.columns) > limits.MOST_CELLS:
        raise limits.past_limit(stream.path, limits.MOST_CELLS, limits.TOO_MANY_CELLS, tr(_SMALLER))


def _column(stream: TableStream, place: int, chunks: list[pa.Array]) -> Column:
    encoded = pc.dictionary_encode(pa.concat_arrays(chunks))
    texts = encoded.dictionary
    units = stream.layout.units
    return Column(
        stream.names[place],
        texts,
        encoded.indices.to_numpy(),
        *stream.number_format(texts),
        units[place] if place < len(units) else "",
        stream.labels(place),
    )


def _fingerprint(columns: tuple[Column, ...]) -> str:
    """Hash the table by totals that no format, spelling or order of rows and columns changes."""
    totals = []
    for column in columns:
        # Such noughts may be blanks in another copy, and stored fingerprints leave them out.
        noughts = [0.0] * has_far_noughts(*column.frequencies)
        real = ~column.blank & ~np.isin(column.numbers, [*missing_codes(column), *noughts])
        total = np.nansum(column.numbers[real] * column.counts[real])
        if real.any():
            different = np.count_nonzero(np.bincount(column.identities[real]))
            totals.append(f"{column.counts[real].sum()} {different} {total:.9g}")
    return hashlib.sha256("\n".join(sorted(totals)).encode()).hexdigest()
