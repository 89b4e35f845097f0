"""An export's CSV files, whose names and headers a standard lays down."""

import re
from collections.abc import Iterator, Sequence
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from hfsdr_core.errors import InputError
from hfsdr_core.formats import limits
from hfsdr_core.formats.archive import CSV_FILES, Archive, Member
from hfsdr_core.formats.encodings import guess_encoding
from hfsdr_core.language import tr
from hfsdr_core.progress import Progress

Cells = dict[str, pa.Array]  # some rows of a table, by header in lower case

_BLOCK = 1 << 22
_NULLS = ["", "NULL", "null", "NA", "\\N"]  # as databases and R write an empty cell


class CsvTables:
    """The tables of an archive by name. A large one may come in parts: `measurement_001.csv`."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._parts: dict[str, list[Member]] = {}
        for member in archive.ending_in(*CSV_FILES):
            name = re.sub(r"([._ -]+(part)?[._-]?\d+)+$", "", member.name.rpartition(".")[0])
            self._parts.setdefault(name, []).append(member)

    def header(self, table: str) -> list[str]:
        """Return a table's headers in lower case, or none if there is no such table."""
        parts = self._parts.get(table)
        return self._start(parts[0])[0] if parts else []

    def has_rows(self, table: str) -> bool:
        return any(self._start(member)[2] for member in self._parts.get(table, ()))

    def size(self, table: str) -> int:
        return sum(member.length for member in self._parts.get(table, ()))

    def check_single(self, table: str) -> None:
        """Refuse two exports in one archive, as their patients' numbers could clash."""
        if len(folders := {str(member.path.parent) for member in self._parts[table]}) > 1:
            cause = tr(
                "{file} holds more than one export, in {folders:quoted}.",
                file=self._archive.path.name,
                folders=sorted(folders),
            )
            raise InputError(cause, tr("Open one of those folders."))

    def batches(
        self, table: str, needed: Sequence[str], optional: Sequence[str], progress: Progress
    ) -> Iterator[tuple[Cells, int]]:
        """Yield a table's rows, with its bytes that are read by then. An absent column is blank."""
        done = 0
        for member in self._parts.get(table, ()):
            header, separator, has_rows = self._start(member)
            if has_rows:
                self._check_header(member, header, needed)
                for cells, read in self._read(member, header, separator, [*needed, *optional]):
                    progress.check()
                    yield cells, done + read
            done += member.length

    def whole(
        self, table: str, needed: Sequence[str], optional: Sequence[str], progress: Progress
    ) -> Cells:
        """Return all the rows of a table that has about one for each patient."""
        parts, rows = [], 0
        for cells, _ in self.batches(table, needed, optional, progress):
            parts.append(cells)
            if (rows := rows + len(cells[needed[0]])) > limits.MOST_ROWS:
                raise limits.too_many_patients(self._archive.path)
        return stacked(parts, [*needed, *optional])

    def _read(
        self, member: Member, header: list[str], separator: str, wanted: list[str]
    ) -> Iterator[tuple[Cells, int]]:
        with self._archive.reading(member) as file:
            encoding = guess_encoding(file) or "utf-8"  # type: ignore[arg-type]
            file.seek(0)
            try:
                reader = arrow_csv.open_csv(
                    file,
                    arrow_csv.ReadOptions(
                        use_threads=False,
                        block_size=_BLOCK,
                        skip_rows=1,
                        column_names=header,
                        encoding=encoding,
                    ),
                    # OMOP's vocabulary is separated by tabs, and its quotation marks are text.
                    arrow_csv.ParseOptions(
                        delimiter=separator,
                        quote_char=False if separator == "\t" else '"',
                        newlines_in_values=True,
                    ),
                    arrow_csv.ConvertOptions(
                        column_types=dict.fromkeys(wanted, pa.string()),
                        include_columns=wanted,
                        include_missing_columns=True,
                        null_values=_NULLS,
                        strings_can_be_null=True,
                    ),
                )
                for blocks, batch in enumerate(reader, 1):
                    cells = (column.fill_null("") for column in batch.columns)
                    if separator == "\t":
                        cells = (pc.ascii_trim(column, '"') for column in cells)
                    yield dict(zip(wanted, cells, strict=True)), min(blocks * _BLOCK, member.length)
            except (pa.ArrowInvalid, UnicodeError) as error:
                raise self._archive.damaged(member) from error

    def _start(self, member: Member) -> tuple[list[str], str, bool]:
        """Return a file's headers, its separator, and whether any row follows."""
        with self._archive.reading(member) as file:
            start = file.read(20_000).replace(b"\0", b"").decode("ascii", "ignore")
        line, *rest = start.splitlines() or [""]
        separator = max(",\t;|", key=line.count)
        header = [name.strip(' "').lower() for name in line.split(separator)]
        return header, separator, any(map(str.strip, rest))

    def _check_header(self, member: Member, header: list[str], needed: Sequence[str]) -> None:
        if lacking := [name for name in needed if name not in header]:
            cause = tr(
                "In {archive}, {file:quoted} lacks {columns:quoted}, which its standard requires.",
                archive=self._archive.path.name,
                file=member.path.name,
                columns=lacking,
            )
            raise InputError(cause, tr("Export it again, with all its columns."))


def stacked(parts: Sequence[Cells], headers: Sequence[str]) -> Cells:
    """Return some batches of rows as one."""
    nothing = pa.array([], pa.string())
    return {name: pa.concat_arrays([nothing, *(each[name] for each in parts)]) for name in headers}


def first_filled(*columns: pa.Array) -> pa.Array:
    """Return, for each row, the first of these cells that is not empty."""
    return reduce(lambda first, other: pc.if_else(pc.equal(first, ""), other, first), columns)


def looked_up(keys: pa.Array, known: pa.Array, values: pa.Array) -> pa.Array:
    """Return the value beside each key among those `known`, or an empty cell."""
    return values.take(pc.index_in(keys, known)).fill_null("")
