"""A table that is joined: its first rows, which show what it is, and then all of them in chunks."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

import pyarrow as pa

from hfsdr_core.formats.archive import sha256_of
from hfsdr_core.formats.batches import Batch
from hfsdr_core.language import in_this_language, tr
from hfsdr_core.progress import Progress
from hfsdr_core.tables.reader import Table, sound_batches, table_of
from hfsdr_core.tables.reading.stream import open_table

Chunk = dict[str, pa.StringArray]  # some rows, by header

# Enough to tell a table's roles and formats by, and to make the fixed cost of a chunk small.
_CELLS_AT_ONCE = 2_500_000


class Source:
    """A table that may be far too long to hold."""

    def __init__(self, path: Path, sheet: str | None, progress: Progress) -> None:
        self.notes: list[str] = []  # on the rows that are no records, once all have been read
        self.last_read: tuple[object, Any] = None, None  # what it was read for, and what that gave
        with open_table(path, sheet=sheet, progress=progress) as stream:
            batches = sound_batches(stream, progress.quiet(), self.notes)
            # A workbook is held whole as soon as it is opened.
            is_held = stream.sheets and not stream.standard
            first = list(batches) if is_held else _enough(batches)
            self.is_whole = next(batches, None) is None
        self._stamp, self._sha256 = stream.stamp, ""
        cells = [list(column) for column in zip(*(each.columns for each in first), strict=True)]
        self.head: Table = table_of(stream, cells, self.notes, "", progress.quiet())

    def sha256(self, progress: Progress) -> str:
        self._sha256 = self._sha256 or sha256_of(self.head.path, progress)
        return self._sha256

    def chunks(self, names: Sequence[str], progress: Progress) -> Iterator[Chunk]:
        """Yield these columns of all the rows. Another thread reads on while a chunk is used."""
        head = self.head
        if self.is_whole:
            columns = (head.column(name) for name in names)
            yield {column.name: column.texts.take(column.codes) for column in columns}
            return
        self.notes.clear()
        stage = tr("Reading {table}", table=head.title)
        with (
            open_table(
                head.path, sheet=head.sheet, encoding=head.encoding, progress=progress
            ) as stream,
            closing(sound_batches(stream, progress.named(stage), self.notes)) as batches,
            ThreadPoolExecutor(1, "hfsdr-records") as reader,
        ):
            stream.check_unchanged(since=self._stamp)

            @in_this_language  # of its errors and notes
            def next_chunk() -> Chunk | None:
                if not (parts := _enough(batches)):
                    return None
                places = {name: stream.names.index(name) for name in names}
                return {
                    name: pa.concat_arrays([each.columns[place] for each in parts])
                    for name, place in places.items()
                }

            coming = reader.submit(next_chunk)
            while chunk := coming.result():
                coming = reader.submit(next_chunk)
                yield chunk


def _enough(batches: Iterator[Batch]) -> list[Batch]:
    parts, cells = [], 0
    while cells < _CELLS_AT_ONCE and (batch := next(batches, None)):
        parts.append(batch)
        cells += batch.rows * len(batch.columns)
    return parts
