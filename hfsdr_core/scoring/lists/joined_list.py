"""A list of patients with the columns of other sheets or files, joined as they were in training."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate

import numpy as np
import pyarrow as pa

from hfsdr_core.formats import limits
from hfsdr_core.formats.batches import Batch, Contents, Dialect
from hfsdr_core.progress import Progress
from hfsdr_core.schema.dates import date_text, today
from hfsdr_core.scoring.matching.cell_clues import CellClues
from hfsdr_core.tables.derived.reader import column_of
from hfsdr_core.tables.patients.redcap import merge_records
from hfsdr_core.tables.plan import Join, Plan
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.reading.stream import TableStream
from hfsdr_core.tables.records.joins import join_table, read_other, record_for
from hfsdr_core.tables.steps_taken import JoinRecord

_TODAY = "today"


class JoinedStream(TableStream):
    """A list whose rows go on with joined columns. Unlike any other it is held whole."""

    def __init__(
        self,
        stream: TableStream,
        joins: Sequence[Join],
        records: Sequence[JoinRecord],
        progress: Progress,
    ) -> None:
        self._own, batches = stream, _whole(stream, progress.part(0, 0.3))
        self._joined, notes = _joined_columns(
            stream, batches, joins, records, progress.part(0.3, 1)
        )
        units = (*stream.layout.units, *[""] * len(stream.names))[: len(stream.names)]
        own = stream.header if any(stream.header) else stream.names
        layout = replace(
            stream.layout,
            header=(*own, *(column.name for column in self._joined)),
            units=(*units, *(column.stated_unit for column in self._joined)),
            notes=(),
        )
        contents = Contents(
            layout,
            self._widened(batches),
            notes=(*stream.notes, *notes),
            sheets=stream.sheets,
            sheet=stream.sheet,
            encoding=stream.encoding,
        )
        super().__init__(stream.path, contents, stream.stamp, keep_empty=True)

    @cached_property
    def dialect(self) -> Dialect:
        return self._own.dialect

    def first_column(self, place: int) -> Column:
        added = place - len(self._own.names)
        glossary = self._joined[added].glossary if added >= 0 else None
        return replace(super().first_column(place), glossary=glossary)

    def decimal(self, column: int) -> str:
        added = column - len(self._own.names)
        return self._own.decimal(column) if added < 0 else self._joined[added].decimal

    def _widened(self, batches: list[Batch]) -> Iterator[Batch]:
        for batch, end in zip(batches, accumulate(each.rows for each in batches), strict=True):
            added = (each.texts.take(each.codes[end - batch.rows : end]) for each in self._joined)
            yield replace(batch, columns=(*batch.columns, *added))


def merged_records(stream: TableStream, outcome: str, progress: Progress) -> TableStream:
    """Return a REDCap export with one row for each record, as it was merged for training."""
    whole = _joined_up(_whole(stream, progress))
    whole = whole.without(whole.defective)
    columns = tuple(stream.column(at, whole) for at in range(len(stream.names)))
    plan = Plan(outcome if outcome in stream.names else None)
    records = merge_records(Table(stream.path, columns, stream.dialect, ""), plan)
    cells = tuple(each.texts.take(each.codes) for each in records.table.columns)
    contents = Contents(
        replace(stream.layout, header=records.table.names, units=(), notes=()),
        iter([Batch(cells, 1)]),
        stream.dialect,
        notes=(*stream.notes, records.finding.cause),
        sheets=stream.sheets,
        sheet=stream.sheet,
        encoding=stream.encoding,
    )
    return TableStream(stream.path, contents, stream.stamp, keep_empty=False)


def _joined_up(batches: list[Batch]) -> Batch:
    cells = zip(*(batch.columns for batch in batches), strict=True)
    starts = accumulate((batch.rows for batch in batches), initial=0)
    defects = {
        start + row: defect
        for start, batch in zip(starts, batches, strict=False)
        for row, defect in batch.defects.items()
    }
    return Batch(tuple(map(pa.concat_arrays, cells)), 1, defects)


def _whole(stream: TableStream, progress: Progress) -> list[Batch]:
    batches, rows = [], 0
    most = min(limits.MOST_ROWS, limits.MOST_CELLS // len(stream.names))
    for batch in stream:
        progress.report("Reading the list", batch.fraction)
        batches.append(batch)
        if (rows := rows + batch.rows) > most:
            raise limits.too_large(stream.path, most, "rows for a join", "Score it in parts.")
    return batches


def _joined_columns(
    stream: TableStream,
    batches: list[Batch],
    joins: Sequence[Join],
    records: Sequence[JoinRecord],
    progress: Progress,
) -> tuple[list[Column], list[str]]:
    """Return the results known at each row's visit, or else today, and notes on them."""
    whole = _joined_up(batches)
    columns = [stream.column(at, whole) for at in range(len(stream.names))]
    visit = CellClues(stream.names, columns.__getitem__).visit
    now = replace(column_of([date_text(today())] * whole.rows), name=_TODAY)
    with stream.path.open("rb") as file:
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    table = Table(
        stream.path,
        (*columns, now),
        stream.dialect,
        sha256,
        sheets=stream.sheets,
        sheet=stream.sheet,
    )
    joined: list[Column] = []
    notes = []
    for place, join in enumerate(joins):
        record = record_for(read_other(table, join, Progress()).head, records, place)
        start = _TODAY if visit is None else stream.names[visit]
        if record and record.start in stream.names:
            start = record.start
        made = join_table(
            table,
            join,
            Plan(),
            patient=None,
            start=start,
            trained=record,
            today=True,
            progress=progress.part(place / len(joins), (place + 1) / len(joins)),
        )
        table = replace(table, columns=(*table.columns, *made.columns))
        joined += made.columns
        notes += [finding.cause for finding in made.among(np.arange(whole.rows), table).findings]
    return joined, notes
