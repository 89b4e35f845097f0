"""A list's dates: each row's date of prediction, and the readings that are too old to count."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from hfsdr_core.arrays import Flags, Floats
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.date_order import DateOrder
from hfsdr_core.schema.dates import today
from hfsdr_core.schema.spelling import header_words
from hfsdr_core.schema.terms import means, says, without
from hfsdr_core.schema.vocabulary import QUANTITIES, recognise
from hfsdr_core.scoring.matching.working_out import ColumnAt
from hfsdr_core.tables.meaning.dates import date_order
from hfsdr_core.tables.patients.start_date import is_dated
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.reading.stream import TableStream
from hfsdr_core.tables.records.readings import AGELESS

_LIPIDS = ("cholesterol", "hdl", "ldl", "triglycerides")
# These are measured at one time, so the date of one stands for any that has none of its own.
_TOGETHER = (("systolic", "diastolic"), _LIPIDS, ("weight", "bmi"), ("creatinine", "egfr"))


class Calendar:
    """Reads a list's dates. `start` is the column of the date of prediction, if it has one."""

    def __init__(self, stream: TableStream, start: int | None, order: DateOrder | None) -> None:
        self._stream, self.start, self._stated = stream, start, order
        self._order = cache(self._order_of)

    def days(self, at: int, column_at: ColumnAt) -> Floats:
        """Return the day in each different text. One that can be read two ways is the earlier."""
        column = column_at(at)
        dates = column.dates(self._order(at))
        if not dates.two_way:
            return dates.days
        ways = DateOrder.DAY_FIRST, DateOrder.MONTH_FIRST
        return np.fmin(*(column.dates(order).days for order in ways))

    def of_prediction(self, column_at: ColumnAt) -> Floats | float:
        """Return each row's date of prediction, which is today where it has none."""
        if self.start is None:
            return today()
        days = np.nan_to_num(self.days(self.start, column_at), nan=today())
        return days.take(column_at(self.start).codes)

    def _order_of(self, at: int) -> DateOrder | None:
        stream = self._stream
        beside = (stream.column(i) for i, name in enumerate(stream.names) if says("date", name))
        return self._stated or date_order(stream.column(at), Plan(), beside)[0]


@dataclass(frozen=True, eq=False)
class Lapse:
    """The rows whose reading in one column does not count."""

    old: Flags
    late: Flags  # dated after the prediction


def reading_dates(
    stream: TableStream, readings: Mapping[int, Measurement], start: int | None
) -> dict[int, int]:
    """Return the column that dates each of these columns of readings, where there is one."""
    ageing = {at: each for at, each in readings.items() if _ages(each)}
    subjects = {
        at: _subject(name)
        for at, name in enumerate(stream.names)
        if at != start and at not in readings and not says("birth", name)
        if says("date", name) or says("when_taken", name)
    }
    found = {}
    for at, reading in ageing.items():
        ranks = {
            date: rank
            for date, subject in subjects.items()
            if (rank := _closeness(subject, stream.names[at], reading.quantity or ""))
        }
        dated = (date for date in sorted(ranks, key=ranks.__getitem__, reverse=True))
        if (date := next((d for d in dated if is_dated(stream.column(d))), None)) is not None:
            found[at] = date
    bare = [at for at, subject in subjects.items() if not subject and is_dated(stream.column(at))]
    # Where each is headed only "Date", they all stand on the same side of their readings.
    step = max((-1, 1), key=lambda step: sum(at + step in ageing for at in bare))
    return {at + step: at for at in bare if at + step in ageing} | found


def current_readings(
    dates: Mapping[int, int], within_days: float, calendar: Calendar, column_at: ColumnAt
) -> tuple[ColumnAt, dict[int, Lapse]]:
    """Return the columns with a blank for each reading that does not count, and which those are."""
    now = calendar.of_prediction(column_at) if dates else 0
    ages = {
        at: now - calendar.days(at, column_at).take(column_at(at).codes) for at in {*dates.values()}
    }
    blanked: dict[int, Column] = {}
    lapses = {}
    for at, date in dates.items():
        column = column_at(at)
        filled = column.is_filled
        lapse = Lapse((ages[date] > within_days) & filled, (ages[date] < 0) & filled)
        if (lapsed := lapse.old | lapse.late).any():
            blanked[at] = column.take(np.where(lapsed, -1, np.arange(len(lapsed))))
            lapses[at] = lapse
    return lambda at: blanked.get(at) or column_at(at), lapses


def _ages(reading: Measurement) -> bool:
    """Tell whether it is a reading that goes out of date, as a diagnosis does not."""
    is_reading = reading.kind is Kind.NUMBER or reading.quantity == "smoking"
    return is_reading and reading.quantity not in (*AGELESS, "age")


def _subject(header: str) -> str:
    """Return what a header is the date of: `Labordatum` gives `labor`, and `Date (2)` nothing."""
    words = re.sub(r"(?<=\w)datum\b", "", header_words(re.sub(r" \(\d+\)$", "", header)))
    return words if _quantities(words) else without(words, "when_taken")


def _quantities(subject: str) -> Sequence[str]:
    if means("both_pressures", subject):
        return _TOGETHER[0]
    return _LIPIDS if means("lipids", subject) else [each.key for each, _ in recognise(subject)]


def _closeness(subject: str, header: str, quantity: str) -> int:
    """Rank a date: the reading's own, then that of one measured with it, then the laboratory's."""
    if not subject:
        return 0
    named = _quantities(subject)
    if quantity in named or subject == without(header, "when_taken"):
        return 3
    if any(quantity in family and set(family) & set(named) for family in _TOGETHER):
        return 2
    is_test = quantity in QUANTITIES and QUANTITIES[quantity].taken == "test"
    return int(is_test and means("blood_tests", subject))
