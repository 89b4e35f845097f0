"""One pass over a joined table, which turns its rows into `Records`."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.progress import Progress
from hfsdr_core.schema.dates import today
from hfsdr_core.schema.terms import says
from hfsdr_core.tables.patients.identity import PatientIndex
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.records.histories import History, Sureness
from hfsdr_core.tables.records.lab_tests import Form, possible_in
from hfsdr_core.tables.records.mentions import Subject
from hfsdr_core.tables.records.records import Facts, Records
from hfsdr_core.tables.records.shape import Field, Shape
from hfsdr_core.tables.records.source import Chunk, Source
from hfsdr_core.tables.records.statuses import Standing, standing_of
from hfsdr_core.tables.records.times import DAY, EARLIEST, Clock, Moments, Remembered

ISSUE_LASTS = 183 * DAY  # a drug counts as current for six months after it was issued
_LONGEST_SUPPLY = 36_500  # days; a longer one could overflow a time
_NOBODY, _BLANK = -1, -2
_MOST_DIGITS = 18  # that a 64-bit number can always hold


@dataclass(eq=False)
class Scanned:
    """What a table holds for some patients."""

    records: dict[Field, Records]
    found: Flags  # by patient: whether the table has any row of theirs
    rows: int = 0
    strangers: int = 0  # rows of other patients
    unplaced: int = 0  # rows without a patient's number, or readings without a date
    standings: Counter[Standing] = field(default_factory=Counter)  # of these patients' rows
    unknown_statuses: dict[str, list[str]] = field(default_factory=dict)  # by header
    histories: dict[Field, History] = field(default_factory=dict)  # made when first wanted


def scan(
    source: Source,
    shape: Shape,
    patients: PatientIndex,
    moments: Moments,
    plan: Plan,
    trusted: frozenset[str],
    progress: Progress,
) -> Scanned:
    """Read a table for these moments, unless that has just been done.

    In the `trusted` columns of statuses, one that is not understood is taken as valid.
    """
    reader = _Reader(source, shape, patients, moments, plan, trusted)
    purpose = (
        shape,
        patients.key.texts,
        moments.digest,
        trusted,
        [each.order for each in reader.clocks],
    )
    if source.last_read[0] != purpose:
        source.last_read = None, None
        for chunk in source.chunks(reader.names, progress):
            reader.take(chunk, progress)
        source.last_read = purpose, reader.result()
    scanned: Scanned = source.last_read[1]
    return scanned


class _Reader:
    def __init__(
        self,
        source: Source,
        shape: Shape,
        patients: PatientIndex,
        moments: Moments,
        plan: Plan,
        trusted: frozenset[str],
    ) -> None:
        head = self._head = source.head
        self._shape, self._patients, self._moments = shape, patients, moments
        self._date, self._end = (
            Clock(head.column(name), head, plan) if name else None
            for name in (shape.date, shape.end)
        )
        own = dict.fromkeys(each.date for each in shape.fields if each.date)
        self._own_dates = {name: Clock(head.column(name), head, plan) for name in own}
        self.clocks = [each for each in (self._date, self._end, *self._own_dates.values()) if each]
        self._by_text, self._by_number = Remembered(self._find), Remembered(self._find, "int64")
        drugs = any(each.subject is Subject.DRUGS for each in shape.fields)
        self._statuses = {
            name: Remembered(partial(_standings, name, drugs)) for name in shape.statuses
        }
        # Where no status is known to be a valid one, those that are not understood must be.
        self._trusted = trusted | {
            name
            for name, read in self._statuses.items()
            if {Standing.VALID, Standing.ONGOING}.isdisjoint(read(head.column(name).texts))
        }
        records = {each: Records(head.column(each.name), moments) for each in shape.fields}
        self._scanned = Scanned(records, np.zeros(len(moments.latest), bool))
        self._ranges: dict[Field, list[tuple[float, float]]] = {each: [] for each in shape.fields}

    @property
    def names(self) -> list[str]:
        shape = self._shape
        names = [shape.key, *shape.statuses, *(name for each in self.clocks for name in each.names)]
        names += filter(None, [shape.supply])
        for each in shape.fields:
            names += filter(None, (each.value, each.other_value, *each.about.values()))
        return list(dict.fromkeys(names))

    def result(self) -> Scanned:
        for name, read in self._statuses.items():
            if unknown := read.texts.filter(read.values == Standing.UNKNOWN).to_pylist():
                self._scanned.unknown_statuses[name] = sorted(unknown)
        return self._scanned

    def take(self, chunk: Chunk, progress: Progress) -> None:
        scanned, patients = self._scanned, self._who(chunk[self._shape.key])
        scanned.rows += len(patients)
        scanned.strangers += int(np.count_nonzero(patients == _NOBODY))
        scanned.unplaced += int(np.count_nonzero(patients == _BLANK))
        if not (ours := patients >= 0).all():
            chunk, patients = _among(chunk, ours), patients[ours]
        scanned.found[patients] = True
        standings = self._standings(chunk, len(patients))
        times = self._date.read(chunk) if self._date else np.zeros(len(patients))
        readings = [each for each in self._shape.fields if each.subject is None]
        dates: dict[str | None, Floats] = {None: times}
        dates.update((name, own.read(chunk)) for name, own in self._own_dates.items())
        if len(readings) == len(self._shape.fields):
            scanned.unplaced += int(np.isnan(list(dates.values())).all(axis=0).sum())
        valid, latest = standings < Standing.UNKNOWN, self._moments.latest[patients]
        rows = {name: np.flatnonzero(valid & (own <= latest)) for name, own in dates.items()}
        for each in self._shape.fields:
            progress.check()
            if each in readings:
                self._take_readings(each, chunk, rows[each.date], patients, dates[each.date])
            else:
                self._take_mentions(each, chunk, standings, patients, times)

    def _take_readings(
        self, own: Field, chunk: Chunk, rows: Integers, patients: Integers, times: Floats
    ) -> None:
        records, cells = self._scanned.records[own], chunk[own.value or ""]
        if own.other_value:
            cells = pc.if_else(pc.equal(cells, ""), chunk[own.other_value], cells)
        values = records.column.with_cells(cells)
        if values.blank.any():
            rows = rows[~values.blank[values.codes[rows]]]
        if own.specimen and not own.is_long:
            specimens = self._head.column(own.specimen).with_cells(chunk[own.specimen])
            others = [says("other_specimen", text) for text in specimens.texts.to_pylist()]
            rows = rows[~np.array(others, bool)[specimens.codes[rows]]]
        codes, entries = values.codes[rows], self._entries(own, chunk, rows)
        ranges, numbers = self._ranges[own], values.numbers[codes]
        named = (
            each if own.is_long else each._replace(words=own.name)
            for each in records.entries.all[len(ranges) :]
        )
        ranges += map(possible_in, named)
        low, high = np.reshape(ranges, (-1, 2)).T.copy()
        forms = np.isnan(numbers) * np.int8(Form.WORDS)
        forms[(numbers < low[entries]) | (numbers > high[entries])] = Form.IMPOSSIBLE
        facts = Facts(
            patients[rows],
            records.entries.in_form(entries, forms),
            times[rows].astype(np.int64),
            values=codes,
            copies=np.ones(len(rows), np.int32),
        )
        records.add(facts, values.texts)

    def _take_mentions(
        self, own: Field, chunk: Chunk, standings: Integers, patients: Integers, times: Floats
    ) -> None:
        until = times + ISSUE_LASTS
        ends = self._end.read(chunk) + DAY - 1 if self._end else np.full(len(times), np.nan)
        goes_on = np.isnan(ends) & (standings < Standing.ENDED)
        if name := self._shape.supply:
            days = self._head.column(name).with_cells(chunk[name]).readings
            until = np.fmax(until, times + np.clip(days, 0, _LONGEST_SUPPLY) * DAY - 1)
            goes_on &= ~(days > 0)
        if self._end:  # a drug without an end goes on, unless its status or supply says otherwise
            until = np.fmax(until, np.where(goes_on, np.inf, ends))
        until[(standings == Standing.ONGOING) & np.isnan(ends)] = np.inf
        yesterday = np.minimum(np.nan_to_num(until), (today() if self._date else 0) * DAY - 1)
        until = np.where(
            standings == Standing.STOPPED, np.where(np.isnan(ends), yesterday, ends), until
        )
        sureness = np.where(np.isnan(times), Sureness.UNDATED, Sureness.SURE)
        sureness[standings == Standing.UNKNOWN] = Sureness.UNSURE
        counts, records = standings < Standing.SUSPECTED, self._scanned.records[own]
        if own.value:
            counts &= ~records.column.with_cells(chunk[own.value]).is_filled
        rows = np.flatnonzero(counts)
        entries = records.entries.in_form(self._entries(own, chunk, rows), sureness[rows])
        since = np.nan_to_num(times[rows], nan=EARLIEST).astype(np.int64)
        lasts = np.nan_to_num(until[rows], nan=-EARLIEST, posinf=-EARLIEST).astype(np.int64)
        records.add(Facts(patients[rows], entries, since, last=since, until=lasts))

    def _entries(self, own: Field, chunk: Chunk, rows: Integers) -> Integers:
        columns = {}
        for role, name in own.about.items():
            column = self._head.column(name).with_cells(chunk[name])
            columns[role] = replace(column, codes=column.codes[rows])
        blank = Column("", pa.array([""]), np.zeros(len(rows), np.int32), "")
        return self._scanned.records[own].entries.number(**columns or {"words": blank})

    def _standings(self, chunk: Chunk, rows: int) -> Integers:
        standings = np.zeros(rows, np.int32)
        for name, read in self._statuses.items():
            own = read(chunk[name])
            if name in self._trusted:
                own = np.where(own == Standing.UNKNOWN, Standing.VALID, own)
            standings = np.maximum(standings, own)
        if self._statuses:
            counts = np.bincount(standings).tolist()
            self._scanned.standings.update(dict(zip(Standing, counts, strict=False)))
        return standings

    def _who(self, cells: pa.StringArray) -> Integers:
        """Return each row's patient. Numbers are looked up several times as fast as texts."""
        longest = pc.max(pc.binary_length(cells)).as_py() or 0
        if longest <= _MOST_DIGITS and pc.all(pc.ascii_is_decimal(cells)).as_py():
            return self._by_number(pc.cast(cells, pa.int64()))
        return self._by_text(cells)

    def _find(self, cells: pa.Array) -> Integers:
        texts = pc.cast(cells, pa.string())
        column = Column(self._shape.key, texts, np.arange(len(texts)), "")
        return np.where(column.blank, _BLANK, self._patients.find(column)).astype(np.intp)


def _standings(header: str, of_drugs: bool, texts: pa.StringArray) -> Integers:
    return np.array([standing_of(header, text, of_drugs) for text in texts.to_pylist()], np.int32)


def _among(chunk: Chunk, rows: Flags) -> Chunk:
    mask = pa.array(rows)
    return {name: cells.filter(mask) for name, cells in chunk.items()}
