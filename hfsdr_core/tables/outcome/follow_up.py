"""Reading each row's follow-up from a length of time or from dates.

A row whose follow-up cannot be told has no outcome: it never counts as healthy.
"""

from dataclasses import dataclass

import numpy as np

from hfsdr_core.arrays import Flags, Floats
from hfsdr_core.evaluation.follow_up import Ending, FollowUp
from hfsdr_core.language import quoted
from hfsdr_core.questions import Question, Severity, Unanswered, uncoded
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.durations import DAYS_IN, LONGEST_DAYS, time_unit
from hfsdr_core.schema.outcome import Timing
from hfsdr_core.schema.spelling import NO, counted, split_number
from hfsdr_core.tables.meaning.cell_findings import format_findings
from hfsdr_core.tables.meaning.dates import column_dates
from hfsdr_core.tables.meaning.missing_codes import missing_codes
from hfsdr_core.tables.outcome.deaths import Deaths
from hfsdr_core.tables.outcome.time_columns import holds_dates, time_of
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.refusal import days_of, uncoded_stop

# If more of one class lack a time, those who are left no longer show how common the event is.
_MOST_UNTIMED = 0.25
_SPIKE = 5
_FEWEST_EXPECTED = 3  # events, for none at all to be unlikely by chance
_LONG_AFTER = 90  # days
_DENIALS = (*NO, "alive", "living", "no event")
_NINES = (99, 999, 9999, 99999, 999999, 99.9, 999.9)


@dataclass(frozen=True, eq=False)
class Followed:
    """Every row of a table, with its follow-up."""

    events: Floats  # 1 for an event at any time, 0 for none, NaN if the row cannot be used
    follow_up: FollowUp  # of no meaning where `events` is NaN
    entry: Floats | None  # the dates of prediction, in days since 1970
    findings: tuple[Question, ...]


def read_follow_up(
    table: Table, plan: Plan, timing: Timing, events: Floats, deaths: Deaths | None
) -> Followed:
    """Return the follow-up of rows whose `events` are 1, 0 or NaN. `timing` must be complete."""
    reading = _FollowUpReader(table, plan, events)
    if timing.time:
        days, died = reading.from_time(timing, deaths)
    else:
        days, died = reading.from_dates(timing, deaths)
    column, ill = timing.time or timing.event_date or timing.last_seen, events == 1
    early = (
        "the event came before the date of prediction" if timing.start else "the time is negative"
    )
    reading.leave_out(ill & (days < 0), column, early)
    reading.leave_out(
        days < 0,
        timing.time or timing.last_seen,
        "follow-up ends before the date of prediction" if timing.start else early,
    )
    reading.leave_out(days > LONGEST_DAYS, column, "follow-up would last over 100 years")
    # Studies write a time of 0 for those who were ill from the start.
    on_day = np.bincount(days[ill & ~np.isnan(reading.events)].astype(int), minlength=2)
    if on_day[0] >= _SPIKE * max(on_day[1:].max(), 1):
        why = "the event is at time 0, and so seems to have come before the prediction"
        reading.leave_out(ill & (days == 0), column, why)
    reading.leave_out_not_at_risk(ill & (days <= 0) & np.isnan(reading.events))
    endings = np.where(ill, Ending.EVENT, np.where(died, Ending.COMPETING, Ending.CENSORED))
    usable = ~np.isnan(reading.events)
    follow_up = FollowUp(np.where(usable, days, 0).astype(np.int32), endings.astype(np.int8))
    return Followed(reading.events, follow_up, reading.entry, tuple(reading.findings))


def dated_events(table: Table, plan: Plan, timing: Timing) -> tuple[Floats, tuple[Question, ...]]:
    """Return 1 where the outcome's column has a date, 0 where it is blank or says no, else NaN."""
    column = table.column(timing.event_date or "")
    days = days_of(column, table, plan)
    reading = _FollowUpReader(table, plan, (~np.isnan(days)).astype(float))
    reading.leave_out_undated(column, days)
    if timing.start and holds_dates(table.column(timing.start)):
        early = days < reading.dates(timing.start)
        reading.leave_out(early, column.name, "the event came before the date of prediction")
    return reading.events, tuple(reading.findings)


class _FollowUpReader:
    """The rows that can still be used, and what has been said of the others."""

    def __init__(self, table: Table, plan: Plan, events: Floats) -> None:
        self._table, self._plan = table, plan
        self.events = events.copy()
        self.entry: Floats | None = None
        self.findings: list[Question] = []

    def leave_out(self, rows: Flags, column: str | None, why: str) -> None:
        if count := int(np.count_nonzero(rows & ~np.isnan(self.events))):
            cause = f"Left out {counted(count, 'row')} where {why}."
            self.findings.append(uncoded(column, cause, Severity.CAUTION))
            self.events[rows] = np.nan

    def leave_out_not_at_risk(self, already_ill: Flags) -> None:
        """Leave out the rest of a group that was mostly ill already, if none has a later event.

        Where only a first event is recorded, their history would otherwise seem to protect them.
        """
        for column in self._table.columns if already_ill.any() else ():
            if column.different != 2:
                continue
            levels = np.where(column.is_filled, column.identities[column.codes], -1)
            for level in np.unique(levels[already_ill & column.is_filled]):
                group, usable = levels == level, ~np.isnan(self.events)
                rest, others = self.events[group & usable], self.events[~group & usable]
                expected = len(rest) * others.sum() / max(len(others), 1)
                mostly_ill = np.count_nonzero(group & already_ill) >= len(rest)
                # A column that only restates the outcome puts every event among the others.
                spared = not rest.any() and not others.all()
                if mostly_ill and spared and expected >= _FEWEST_EXPECTED:
                    value = quoted(column.text(column.codes[group.argmax()]))
                    why = (
                        f"{quoted(column.name)} is {value}: most such patients were already ill, "
                        "and no later event is recorded for any of them"
                    )
                    self.leave_out(group, column.name, why)

    def dates(self, name: str) -> Floats:
        return days_of(self._table.column(name), self._table, self._plan)

    def leave_out_undated(self, column: Column, days: Floats) -> None:
        """Leave out the rows without the event in which a cell holds neither a date nor a no."""
        undated = np.isnan(days) & (self.events == 0)
        if (undated & column.is_filled).any():
            undated &= column_dates(column, self._plan, self._table.columns).unreadable
            noes = [at for at in np.unique(column.codes[undated]) if column.key(at) in _DENIALS]
            why = f"{quoted(column.name)} is filled in, but not with a date"
            self.leave_out(undated & ~np.isin(column.codes, noes), column.name, why)

    def from_dates(self, timing: Timing, deaths: Deaths | None) -> tuple[Floats, Flags]:
        """Return the days to the event, else to death, else to the last contact; and who died."""
        assert timing.start and timing.last_seen
        ill, ends = self.events == 1, self.dates(timing.last_seen)
        self.entry = self.dates(timing.start)
        self._require(self.entry, timing.start, "date")
        died, death_dates = np.zeros(len(ill), bool), np.nan * ends
        if deaths and deaths.died is None:
            death_dates = self._death_dates(deaths.column)
            died = ~np.isnan(death_dates)
            ends = np.where(died, death_dates, ends)
        elif deaths and deaths.died is not None:
            died = deaths.died
        if timing.event_date:
            event_dates = self.dates(timing.event_date)
            self._require(event_dates, timing.event_date, "date", among=ill)
            self.leave_out(event_dates > death_dates, timing.event_date, "the event follows death")
            self._note_late_events(ill & (event_dates > ends + _LONG_AFTER), timing.last_seen)
            ends = np.where(ill, event_dates, ends)
        self._require(ends, timing.last_seen, "date")
        return ends - self.entry, died

    def from_time(self, timing: Timing, deaths: Deaths | None) -> tuple[Floats, Flags]:
        """Return the days of follow-up, and who died at their end."""
        assert timing.time and timing.unit
        ends = self._lengths(self._table.column(timing.time), timing.unit)
        self._require(ends, timing.time, "length of time")
        start = self._table.column(timing.start) if timing.start else None
        begins: Floats = np.zeros(len(ends))
        if start and holds_dates(start):
            # The dates only help to weigh the rows, so they are no reason to stop.
            self.entry = column_dates(start, self._plan, self._table.columns).days
        elif start:
            begins = self._lengths(start, timing.unit)
            self._require(begins, start.name, "length of time")
        if timing.event_time:
            ends = np.where(self.events == 1, np.fmin(ends, self._until_event(timing)), ends)
        if deaths is None:
            return ends - begins, np.zeros(len(ends), bool)
        died, death_days = deaths.died, np.full(len(ends), np.nan)
        if died is None:
            dates = self._death_dates(deaths.column)
            died = ~np.isnan(dates)
            death_days = death_days if self.entry is None else dates - self.entry
        elif (own := time_of(deaths.column.name, 1.0 * died, self._table.columns)) is not None:
            death_days = self._lengths(own, timing.unit)
        # A patient whose follow-up ended long before their death was lost first.
        later = death_days > ends + max(DAYS_IN[timing.unit], 31)
        return ends - begins, died & ~later

    def _until_event(self, timing: Timing) -> Floats:
        assert timing.event_time
        if timing.event_unit:
            return self._lengths(self._table.column(timing.event_time), timing.event_unit)
        return self.dates(timing.event_time) - self.dates(timing.start or "")

    def _note_late_events(self, late: Flags, last_seen: str) -> None:
        if (count := int(late.sum())) > 0.1 * np.count_nonzero(self.events == 1):
            cause = (
                f"{counted(count, 'event')} came long after {quoted(last_seen)}. If events are "
                "heard of after that date, the other patients were followed for longer too, and "
                "the risks will be too high."
            )
            remedy = "If so, name the date up to which events are known."
            self.findings.append(uncoded(last_seen, cause, Severity.CAUTION, remedy, "--last-seen"))

    def _death_dates(self, column: Column) -> Floats:
        dates = self.dates(column.name)
        self.leave_out_undated(column, dates)
        return dates

    def _lengths(self, column: Column, unit: str) -> Floats:
        """Return a column in whole days. A unit that is typed in a cell goes before `unit`."""
        plain = Measurement(column.name, Kind.NUMBER)
        for finding in format_findings(column, plain, self._plan.choice(column.name)):
            if finding.severity is Severity.STOP:
                raise Unanswered(finding)
        scales = np.full(len(column.texts), DAYS_IN[unit])
        for place in np.flatnonzero(~np.isnan(column.numbers)) if column.typed_units else ():
            found = split_number(column.text(int(place)), column.decimal or ".,")
            if found and found[1]:
                scales[place] = DAYS_IN.get(time_unit(found[1]) or "", np.nan)
        # Many patients share the last day of a study, and that is no code for "not known".
        codes = [code for code in missing_codes(column) if code in _NINES]
        numbers = np.where(np.isin(column.numbers, codes), np.nan, column.numbers)
        return np.floor(numbers * scales + 1e-6)[column.codes]

    def _require(self, values: Floats, name: str, what: str, among: Flags | None = None) -> None:
        """Leave out the rows that lack a value, unless so many do that the rest would mislead."""
        lacking = np.isnan(values) if among is None else np.isnan(values) & among
        ill, well = self.events == 1, self.events == 0
        shares = [lacking[side].mean() if side.any() else 0.0 for side in (ill, well)]
        if abs(shares[0] - shares[1]) > _MOST_UNTIMED or min(shares) > 1 - _MOST_UNTIMED:
            cause = (
                f"{quoted(name)} has no {what} for {shares[0]:.0%} of the rows with the event and "
                f"{shares[1]:.0%} of those without, so the risk within a time cannot be worked out."
            )
            remedy = "Fill it in for every patient, choose another column, or set no horizon."
            raise uncoded_stop(cause, remedy, "--within ever", name)
        self.leave_out(lacking, name, f"{quoted(name)} has no {what}")
