"""A list's dates: each row's date of prediction, and the readings that are too old to count."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np

from hfsdr_core.arrays import Flags, Floats
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.date_order import DateOrder
from hfsdr_core.schema.dates import today
from hfsdr_core.schema.terms import says
from hfsdr_core.scoring.matching.working_out import ColumnAt
from hfsdr_core.tables.meaning.dates import date_order
from hfsdr_core.tables.meaning.reading_dates import dates_beside, dates_named
from hfsdr_core.tables.patients.start_date import is_dated
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.reading.stream import TableStream
from hfsdr_core.tables.records.readings import AGELESS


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
    ageing = {at: each.quantity or "" for at, each in readings.items() if _ages(each)}
    dates = [
        at
        for at, name in enumerate(stream.names)
        if at != start and at not in readings and not says("birth", name)
        if (says("date", name) or says("when_taken", name)) and is_dated(stream.column(at))
    ]
    return dates_beside(stream.names, ageing, dates) | dates_named(stream.names, ageing, dates)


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
