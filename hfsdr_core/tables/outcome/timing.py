"""Which columns give an outcome its time: those that the analyst names, or else the plain ones."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from hfsdr_core.arrays import Flags, Floats
from hfsdr_core.schema.durations import DAYS_IN, LONGEST_DAYS, time_unit, time_unit_in
from hfsdr_core.schema.outcome import Timing
from hfsdr_core.tables.meaning.dates import column_dates
from hfsdr_core.tables.meaning.kinds import typed_unit
from hfsdr_core.tables.outcome import time_columns
from hfsdr_core.tables.plan import Plan, Use
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column

_NEARLY_ALL = 0.95
_SAME_EPISODE = 90  # days


def find_timing(table: Table, plan: Plan, target: Column, events: Floats | None) -> Timing | None:
    """Return the outcome's columns of time, bar deaths, or None if no follow-up is recorded.

    `events` is 1, 0 or NaN for each row, or None if the target holds dates. A column that is
    neither named nor plain is left None; an empty name in the plan says that there is none.
    """
    # To offer a column as an input is to say that it is known beforehand.
    others = [
        column
        for column in table.columns
        if column.name != target.name
        and plan.choice(column.name).use not in (Use.OFFER, Use.FORCE, Use.OTHER_TABLE)
    ]

    def named(name: str | None, guess: Callable[[], Column | None]) -> Column | None:
        return guess() if name is None else table.column(name) if name else None

    start = named(plan.start, lambda: time_columns.likely_start(others))
    others = [column for column in others if column is not start]
    if events is not None and plan.time == "" and not plan.last_seen:
        return None
    if events is not None and (plan.time or not plan.last_seen):
        until_event = _event_time(target, events, others)
        times = [] if plan.time else time_columns.follow_up_times(target.name, events, others)
        times = [column for column in times if column is not until_event] or times
        time = named(plan.time, lambda: times[0] if len(times) == 1 else None)
        if time and not time_columns.holds_dates(time):
            if plan.start is None:
                start = start or _visit_time(
                    time, events, [c for c in others if c is not until_event]
                )
            timing = Timing(time.name, _unit_of(time, plan), _name(start))
            if until_event and until_event is not time:
                unit = _unit_of(until_event, plan) or timing.unit
                return replace(timing, event_time=until_event.name, event_unit=unit)
            dated = start and time_columns.holds_dates(start) and _event_date(events, others)
            if start and dated and _comes_later(dated, start, plan):
                return replace(timing, event_time=dated.name)
            return timing
        if time:
            plan = replace(plan, last_seen=time.name)
        elif times:
            return Timing(start=_name(start))
    last_seen = named(plan.last_seen, lambda: time_columns.likely_last_seen(others))
    if events is None:
        return Timing(start=_name(start), event_date=target.name, last_seen=_name(last_seen))
    if not (start or plan.last_seen):
        return None
    if start and last_seen and not plan.last_seen and _comes_first(last_seen, start, plan):
        last_seen = None  # the visit before this one, or this one itself
    event_date = _event_date(events, [column for column in others if column is not last_seen])
    if last_seen is None and not (start and event_date and _comes_later(event_date, start, plan)):
        return None
    return Timing(start=_name(start), event_date=_name(event_date), last_seen=_name(last_seen))


def _comes_later(later: Column, start: Column, plan: Plan) -> bool:
    """Tell whether most dates are long after the visit, and so were found by following up."""
    gaps = column_dates(later, plan).days - column_dates(start, plan).days
    return bool(np.count_nonzero(gaps > _SAME_EPISODE) > 0.5 * np.count_nonzero(~np.isnan(gaps)))


def _comes_first(contact: Column, start: Column, plan: Plan) -> bool:
    """Tell whether nearly every one of these dates is on or before the visit."""
    gaps = column_dates(contact, plan).days - column_dates(start, plan).days
    return bool(np.count_nonzero(gaps <= 0) > _NEARLY_ALL * np.count_nonzero(~np.isnan(gaps)))


def _unit_of(time: Column, plan: Plan) -> str | None:
    """Return the unit that is chosen, written in the cells or header, or the only one possible."""
    if (chosen := plan.choice(time.name).unit) is not None:
        return time_unit(chosen)
    written = time_unit(typed_unit(time)) or time_unit(time.stated_unit) or time_unit_in(time.name)
    numbers = time.sample[~np.isnan(time.sample)]
    too_long_for_weeks = (
        np.mean(numbers * DAYS_IN["weeks"] > LONGEST_DAYS) > 0.1 if len(numbers) else False
    )
    return written or ("days" if too_long_for_weeks else None)


def _visit_time(time: Column, events: Floats, others: Sequence[Column]) -> Column | None:
    """Return the column that puts each visit on the follow-up's own clock, as in a cohort study."""
    # Beside a time that names its event, a bare "time" is the visit's. Else it must start at 0.
    zeros = 0.02 if time_columns.is_visit_time(time) else 0.0
    ends = time.readings[events == 0]
    found = [
        column
        for column in others
        if column is not time
        and time_columns.is_visit_time(column)
        and np.mean(column.sample == 0) >= zeros
        and time_unit_in(column.name) in (None, time_unit_in(time.name))
        # Another event's follow-up would often end on the same day.
        and np.mean(column.readings[events == 0] < ends) >= _NEARLY_ALL
    ]
    return found[0] if len(found) == 1 else None


def _event_date(events: Floats, others: Sequence[Column]) -> Column | None:
    """Return the column of dates that is filled in for just the rows with the event."""
    dated = (c for c in others if _is_just_for(events, c.is_filled))
    return next(filter(time_columns.holds_dates, dated), None)


def _event_time(target: Column, events: Floats, others: Sequence[Column]) -> Column | None:
    """Return the time to the event, if it is blank or 0 for those who had none."""
    named = (column for column in others if time_columns.is_time_to(target.name, column))
    own = (column for column in named if _is_just_for(events, (column.numbers > 0)[column.codes]))
    return next((column for column in own if not time_columns.holds_dates(column)), None)


def _is_just_for(events: Floats, filled: Flags) -> bool:
    both = np.count_nonzero(filled & (events == 1))
    either = np.count_nonzero(filled & (events == 0)) + np.count_nonzero(events == 1)
    return bool(both >= 0.8 * either)


def _name(column: Column | None) -> str | None:
    return column.name if column else None
