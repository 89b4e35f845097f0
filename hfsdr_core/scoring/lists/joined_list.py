"""A list of patients with the columns of other sheets or files, joined as they were in training."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hfsdr_core.formats import limits
from hfsdr_core.formats.batches import Batch, Contents, Dialect
from hfsdr_core.language import marked, tr
from hfsdr_core.progress import Progress
from hfsdr_core.questions import still_open
from hfsdr_core.schema.date_order import DateOrder
from hfsdr_core.schema.dates import date_text, today
from hfsdr_core.schema.terms import says
from hfsdr_core.scoring.matching.cell_clues import CellClues
from hfsdr_core.tables.patients.redcap import merge_records
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.reading.stream import TableStream
from hfsdr_core.tables.records.joins import join_table, read_other, record_for
from hfsdr_core.tables.steps_taken import ISO_DATE, JoinRecord

Companions = dict[tuple[Path, str | None], object]  # as a `Table` keeps them
START = "date_of_prediction"  # the column that is added where one date is given for everyone


class JoinedStream(TableStream):
    """A list whose rows go on with joined columns. Unlike any other it is then held whole."""

    def __init__(
        self,
        stream: TableStream,
        plan: Plan,
        start: int | None,
        records: Sequence[JoinRecord],
        date_order: DateOrder | None,
        opened: Companions | None,
        progress: Progress,
    ) -> None:
        self._own, self.start = stream, start
        self._day = plan.start if start is None else None
        self._joined: list[Column] = []
        batches: Iterable[Batch] = stream
        notes: list[str] = []
        if plan.joins:
            batches = _whole(stream, progress.part(0.1, 0.2))
            table = _as_table(stream, batches, {} if opened is None else opened)
            name = self._day or (None if start is None else stream.names[start])
            joining = _Joining(table, replace(plan, start=name), records, date_order)
            self._joined, notes = joining.run(progress.part(0.2, 1))
        units = (*stream.layout.units, *[""] * len(stream.names))[: len(stream.names)]
        own = stream.header if any(stream.header) else stream.names
        layout = replace(
            stream.layout,
            header=(*own, *(column.name for column in self._joined), *[START] * bool(self._day)),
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
            standard=stream.standard,
        )
        self.start = len(layout.header) - 1 if self._day else start
        super().__init__(stream.path, contents, stream.stamp, keep_empty=True)

    @cached_property
    def dialect(self) -> Dialect:
        return self._own.dialect

    def first_column(self, place: int) -> Column:
        added = self._added(place)
        return replace(super().first_column(place), glossary=added.glossary if added else None)

    def decimal(self, column: int) -> str:
        if column < len(self._own.names):
            return self._own.decimal(column)
        return added.decimal if (added := self._added(column)) else ""

    def _added(self, place: int) -> Column | None:
        at = place - len(self._own.names)
        return self._joined[at] if 0 <= at < len(self._joined) else None

    def _widened(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        end = 0
        for batch in batches:
            end += batch.rows
            added = [each.texts.take(each.codes[end - batch.rows : end]) for each in self._joined]
            added += [pa.repeat(self._day, batch.rows)] if self._day else []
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
        progress.report(tr("Reading the list"), batch.fraction)
        batches.append(batch)
        if (rows := rows + batch.rows) > most:
            cause = marked("{file} is past the limit of {limit} rows for a join.")
            raise limits.past_limit(stream.path, most, cause, tr("Score it in parts."))
    return batches


def _as_table(stream: TableStream, batches: list[Batch], opened: Companions) -> Table:
    whole = _joined_up(batches)
    return Table(
        stream.path,
        tuple(stream.column(at, whole) for at in range(len(stream.names))),
        stream.dialect,
        sha256="",
        sheets=stream.sheets,
        sheet=stream.sheet,
        standard=stream.standard,
        companions=opened,
    )


@dataclass(frozen=True)
class _Joining:
    table: Table
    plan: Plan
    records: Sequence[JoinRecord]
    date_order: DateOrder | None

    def run(self, progress: Progress) -> tuple[list[Column], list[str]]:
        """Return what was known at each row's date of prediction, and notes on it."""
        table, joins, notes = self.table, self.plan.joins, []
        numbers = [name for name in table.names if says("patient", name)]
        for place, (join, part) in enumerate(
            zip(joins, progress.parts([1] * len(joins)), strict=True)
        ):
            other = read_other(self.table, join, part).head
            record, plan = record_for(other, self.records, place), self.plan
            for name in (*table.names, *other.names) if self.date_order else ():
                plan = plan.choosing(name, date_order=self.date_order)
            start = self._start(record)
            dated = replace(
                table, columns=(*(c for c in table.columns if c.name != start.name), start)
            )
            made = join_table(
                dated,
                join,
                plan,
                patient=numbers[0] if len(numbers) == 1 else None,
                start=start.name,
                trained=record,
                today=True,
                progress=part,
            )
            table = replace(table, columns=(*table.columns, *made.columns))
            findings = made.among(np.arange(table.rows), table).findings
            notes += [each.cause for each in still_open(findings, plan.accepted)]
        return list(table.columns[len(self.table.columns) :]), notes

    def _start(self, record: JoinRecord | None) -> Column:
        """Return each row's date: the one that is stated, or else its visit, or else today."""
        table, name, now = self.table, self.plan.start, date_text(today())
        if name is None and record and record.start in table.names:
            name = record.start
        if name is None:
            visit = CellClues(table.names, table.columns.__getitem__).visit
            name = tr("today") if visit is None else table.names[visit]
        if name not in table.names:
            day = name if ISO_DATE.fullmatch(name) else now
            return Column(name, pa.array([day]), np.zeros(table.rows, np.int32), "")
        column = table.column(name)
        return replace(column, texts=pc.if_else(column.blank, now, column.texts))
