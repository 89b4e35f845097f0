"""When records were made and when predictions are, as seconds since 1970."""

import hashlib
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.formats.text_arrays import matches
from hfsdr_core.questions import Unanswered
from hfsdr_core.schema.dates import read_dates
from hfsdr_core.schema.terms import means, says, without
from hfsdr_core.tables.meaning.dates import column_dates, date_order
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column

DAY = 86_400
# A patient and a time make one number that sorts by both. Times run from -_SPAN / 2.
_SPAN = 1 << 36
EARLIEST = -_SPAN // 2
_DATE_AND_CLOCK = r"^\d[\d./-]{8}\d[T ]\d\d?:\d\d"
_CLOCK_ALONE = r"^\s*\d\d?[:h]\d\d"
_PACKED_CLOCK = r"^([01]\d|2[0-3])[0-5]\d([0-5]\d)?$"
_MOST_REMEMBERED = 5_000_000


def stamps_of(patients: Integers, times: Integers) -> Integers:
    """Return numbers that sort by patient and then by time."""
    return patients.astype(np.int64) * _SPAN + (times - EARLIEST)


class Remembered:
    """A function of cells, which is run once for each different cell, in whichever chunks."""

    def __init__(self, read: Callable[[pa.Array], np.ndarray], kind: str = "string") -> None:
        self._read = read
        self.texts = pa.array([], kind)
        self.values: np.ndarray = np.zeros(0, np.int32)

    def __call__(self, cells: pa.Array) -> np.ndarray:
        if len(self.texts) > _MOST_REMEMBERED:
            self.texts, self.values = self.texts[:0], self.values[:0]
        found = pc.index_in(cells, self.texts)
        places = found.fill_null(-1).to_numpy().astype(np.intp)
        if found.null_count:
            new = places < 0
            encoded = pc.dictionary_encode(cells.filter(new))
            places[new] = len(self.texts) + encoded.indices.to_numpy()
            self.values = np.concatenate([self.values, self._read(encoded.dictionary)])
            self.texts = pa.concat_arrays([self.texts, encoded.dictionary])
        return self.values[places]


class Clock:
    """Reads a column of dates chunk by chunk, with the time of day if it has one."""

    def __init__(self, column: Column, table: Table, plan: Plan) -> None:
        self.name, self.beside = column.name, clock_beside(column, table)
        self._parts = _month_and_day(table) if means("years", column.name) else ()
        self.order = date_order(column, plan, table.columns)[0]
        self._column, self._plan = column, Plan().choosing(column.name, date_order=self.order)
        # A column has few different days and few different times of day, but many pairs of them.
        self._splits = matches(column.texts[:1000], _DATE_AND_CLOCK).mean() > 0.5
        self._dates, self._clocks = Remembered(self._read_dates), Remembered(_read_clocks)

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name, *self._parts, *filter(None, [self.beside]))

    def read(self, chunk: dict[str, pa.StringArray]) -> Floats:
        """Return each row's time, which is midnight if it has only a date, and NaN if none."""
        cells = chunk[self.name]
        for part in self._parts:
            whole = pc.binary_join_element_wise(cells, chunk[part], "-")
            cells = pc.if_else(pc.equal(chunk[part], ""), cells, whole)
        clocks = chunk[self.beside] if self.beside else None
        if self._splits:
            split = matches(cells, _DATE_AND_CLOCK)
            raw = cells.view(pa.binary())
            day, clock = pc.binary_slice(raw, 0, 10), pc.binary_slice(raw, 11, 40)
            other = "" if clocks is None else clocks
            clocks = pc.if_else(split, clock.view(pa.string()), other)
            cells = pc.if_else(split, day.view(pa.string()), cells)
        times = self._dates(cells).astype(float, copy=False)  # even if there are no rows
        if clocks is None:
            return times
        return times + np.where(times % DAY == 0, self._clocks(clocks), 0)

    def _read_dates(self, texts: pa.StringArray) -> Floats:
        column = replace(self._column, texts=texts, codes=np.arange(len(texts)))
        dates = column_dates(column, self._plan)
        if dates.question:
            raise Unanswered(dates.question)
        return np.round(DAY * (dates.days + np.nan_to_num(dates.times)))


def _month_and_day(table: Table) -> tuple[str, ...]:
    """Name the columns that hold the rest of a date whose year stands alone."""
    month, day = (
        [name for name in table.names if means(term, name)][:1] for term in ("months", "days")
    )
    return (*month, *day) if month else ()


class Moments:
    """Each row's patient, and the moment at which their risk is predicted.

    A patient's moments cut their time into intervals. All the records of one interval are known at
    the same rows, so few of them need be kept.
    """

    def __init__(self, patients: Integers, times: Floats) -> None:
        self.known = (patients >= 0) & ~np.isnan(times)
        self.patients = np.where(self.known, patients, -1)
        self.times: Integers = np.nan_to_num(times).astype(np.int64)
        self.stamps = stamps_of(self.patients, self.times)
        self.order = np.argsort(self.stamps, kind="stable")
        self._cuts = np.unique(self.stamps[self.known])
        whose, count = self._cuts // _SPAN, int(patients.max(initial=0)) + 1
        self._visits = np.bincount(whose, minlength=count)
        self._first = np.cumsum(self._visits) - self._visits
        self.latest: Integers = np.full(count, EARLIEST - 1)  # by patient
        self.latest[whose] = self._cuts % _SPAN + EARLIEST
        self.intervals = len(self._cuts) + count

    @classmethod
    def on(cls, patients: Integers, start: Column, table: Table, plan: Plan) -> "Moments":
        """Return the moments in a column. A date with no time of day lasts to its end."""
        clock = Clock(start, table, plan)
        columns = map(table.column, clock.names)
        times = clock.read({each.name: each.texts.take(each.codes) for each in columns})
        return cls(patients, np.where(times % DAY == 0, times + DAY - 1, times))

    @property
    def digest(self) -> bytes:
        return hashlib.sha256(self.stamps.tobytes()).digest()

    def interval_of(self, patients: Integers, times: Integers) -> Integers:
        """Return a number that records share if no moment of their patient lies between them."""
        cut = self._first[patients] + (times > self.latest[patients])
        if self._visits.max(initial=0) > 1:
            several = np.flatnonzero(self._visits[patients] > 1)
            cut[several] = np.searchsorted(self._cuts, stamps_of(patients[several], times[several]))
        return cut + patients

    def known_by(self, stamps: Integers) -> tuple[Integers, Integers]:
        """Return, for each row, where its patient's sorted stamps begin and where they pass it."""
        begins, ends = np.zeros((2, len(self.order)), np.int64)
        own = self.stamps[self.order]  # looking up sorted stamps is several times as fast
        begins[self.order] = np.searchsorted(stamps, own - own % _SPAN)
        ends[self.order] = np.searchsorted(stamps, own, side="right")
        return begins, ends

    def are_within(self, times: Integers, days: float, rows: Integers | slice) -> np.ndarray:
        """Flag the times that are at most so many days before these rows' own."""
        return self.times[rows] // DAY - times // DAY <= days


def _read_clocks(texts: pa.StringArray) -> Floats:
    padded = _padded(texts)
    spelled = pc.replace_substring_regex(padded, r"^(\d\d)(\d\d)(\d\d)$", r"\1:\2:\3")
    spelled = pc.replace_substring_regex(spelled, r"^(\d\d)(\d\d)$", r"\1:\2")
    clocks = pc.if_else(matches(padded, _PACKED_CLOCK), spelled, texts)
    dated = pc.binary_join_element_wise("2000-01-02", clocks, " ")
    return np.round(DAY * np.nan_to_num(read_dates(dated).times))


def _padded(texts: pa.StringArray) -> pa.StringArray:
    """Give times such as 815 and 81500 the leading zeros that a spreadsheet drops."""
    bare = pc.replace_substring_regex(texts, r"^\s*(\d+)(\.0)?\s*$", r"\1")
    bare = pc.replace_substring_regex(bare, r"^(\d{5})$", r"0\1")
    return pc.if_else(pc.ascii_is_decimal(bare), pc.ascii_lpad(bare, 4, "0"), bare)


def _holds_packed_clocks(column: Column) -> bool:
    """Tell whether cells are times such as 0815. Many lengths of time would end in 60 to 99."""
    clocks = matches(_padded(column.texts), _PACKED_CLOCK)
    nearly_all = column.counts[clocks].sum() >= 0.95 * column.filled
    return bool(nearly_all and (column.numbers[clocks] >= 100).any())


def clock_beside(date: Column, table: Table) -> str | None:
    """Return the column with the time of day of a date: `Sample time` beside `Sample date`."""
    subject = without(date.name, "date", "filler")
    found = [
        column.name
        for column in table.columns
        if says("clock", column.name) and column.name != date.name
        if without(column.name, "clock", "filler") in ("", subject)
        if matches(column.texts[:100], _CLOCK_ALONE).any() or _holds_packed_clocks(column)
    ]
    return found[0] if len(found) == 1 else None
