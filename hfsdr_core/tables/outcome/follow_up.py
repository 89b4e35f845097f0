"""Reading each row's follow-up, in days from the prediction.

A row whose follow-up cannot be told has no outcome: it never counts as healthy.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hfsdr_core.arrays import Flags, Floats
from hfsdr_core.evaluation.follow_up import Ending, FollowUp
from hfsdr_core.language import marked
from hfsdr_core.questions import Question, Severity, Step, Topic, Unanswered, stop_at_first
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.durations import DAYS_IN, LONGEST_DAYS, time_unit
from hfsdr_core.schema.outcome import Timing
from hfsdr_core.schema.spelling import number_text, split_number
from hfsdr_core.schema.terms import means, says
from hfsdr_core.tables.meaning.cell_findings import format_findings
from hfsdr_core.tables.meaning.dates import column_dates, days_of
from hfsdr_core.tables.meaning.missing_codes import missing_codes
from hfsdr_core.tables.outcome.clues import time_of
from hfsdr_core.tables.outcome.deaths import Deaths
from hfsdr_core.tables.outcome.follow_up_columns import for_no_set_time, outcome_stop
from hfsdr_core.tables.patients.start_date import day_of, is_dated, names_joining
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.steps_taken import ISO_DATE


def _caution(code: str, cause: str, remedy: str = "", option: str = "") -> Topic:
    return Topic(code, Severity.CAUTION, cause, remedy, option, Step.OUTCOME)


EARLIER_EVENT = _caution(
    "earlier-event", marked("Rows left out, as the event came before the prediction: {count}.")
)
EVENT_AT_START = _caution(
    "event-at-start",
    marked(
        "Rows left out, as an event at time 0 suggests that the patient was already ill: {count}."
    ),
)
ENDED_EARLIER = _caution(
    "ended-earlier", marked("Rows left out, as follow-up ends before the prediction: {count}.")
)
JOINED_LATER = _caution(
    "joined-later", marked("Rows left out, as {column:quoted} is after the prediction: {count}.")
)
OVER_A_CENTURY = _caution(
    "over-a-century", marked("Rows left out, as follow-up would last over 100 years: {count}.")
)
AFTER_DEATH = _caution(
    "event-after-death", marked("Rows left out, as the event follows the death: {count}.")
)
UNTIMED = _caution("untimed", marked("Rows left out, as {column:quoted} gives no time: {count}."))
NOT_AT_RISK = _caution(
    "not-at-risk",
    marked(
        "Most patients whose {column:quoted} is {value:quoted} were already ill, and no later "
        "event is recorded for any of them. The rest of their rows are left out too: {count}."
    ),
)
LATE_EVENTS = _caution(
    "late-events",
    marked(
        "Many events came long after {column:quoted}. If events are still recorded after "
        "that date, follow-up is really longer for everyone, and the risks will be too "
        "high."
    ),
    marked("If so, name the date up to which events are known."),
    "--last-seen COL",
)
MOSTLY_UNTIMED = outcome_stop(
    "mostly-untimed",
    marked(
        "{column:quoted} gives no time for {ill:.0%} of the rows with the event and {well:.0%} of "
        "those without, so the risk within a time cannot be worked out."
    ),
    marked("Fill it in, choose another column, or give the day on which the records end."),
    "--until DATE",
)
FILLED_WITH_ONE = Topic(
    "filled-with-one",
    Severity.STOP,
    marked("{count} rows of {column:quoted} have {cell:quoted}, which cannot be when it happened."),
    marked("If it means that the time is not known, leave those patients out."),
    step=Step.OUTCOME,
    accept=marked("It means that this did not happen"),
)
# If more of one class lack a time, those who are left no longer show how common the event is.
_MOST_UNTIMED = 0.25
_FILLER_SHARE = 0.1  # so many rows with one cell are no mistakes, nor patients who share a day
_SPIKE = 5
_FEWEST_EXPECTED = 3  # events, for none at all to be unlikely by chance
_LONG_AFTER = 90  # days


@dataclass(frozen=True, eq=False)
class Followed:
    """The follow-up of every row of a table."""

    events: Floats  # 1 for an event at any time, 0 for none, NaN if the row cannot be used
    follow_up: FollowUp  # of no meaning where `events` is NaN
    entry: Floats | None  # the dates of prediction, in days since 1970


class FollowUpReader:
    """The rows that can still be used, and what has been said of the others."""

    def __init__(self, table: Table, plan: Plan, timing: Timing, events: Floats) -> None:
        self._table, self._plan, self._timing = table, plan, timing
        self.events = events.copy()
        self.findings: list[Question] = []

    def read_own_times(self, name: str) -> None:
        """Settle an outcome whose own column says when it came, and is blank if it did not."""
        column = self._table.column(name)
        self.events[:] = 0
        self.events[self._happened(column)] = 1
        days = self._days(column)
        self._leave_out((days < 0) & (self.events == 1), EARLIER_EVENT, name)
        self.events[(days > self._until) & (self.events == 1)] = 0

    def leave_out_negative_times(self) -> None:
        """Leave out what no outcome can use, even one for no set time."""
        if name := self._timing.time:
            self._leave_out(self._table.column(name).readings < 0, ENDED_EARLIER, name)

    def read(self, deaths: Deaths | None) -> Followed:
        """Return the days to the event, else to death, else to the last contact."""
        timing, ill = self._timing, self.events == 1
        end, event = timing.time or timing.last_seen, timing.event_date or timing.event_time
        if timing.start and (not timing.time or self._entry is None):
            self._require(self._begins, timing.start)
        self._leave_out_unregistered()
        days = self._days(self._table.column(end)) if end else np.full(len(ill), np.nan)
        died, death_days = self._deaths(deaths)
        if timing.time or says("left", end or ""):
            # A patient whose follow-up ended long before their death was lost first.
            died = died & ~(death_days > days + max(DAYS_IN[timing.unit or "days"], 31))
        ends = np.where(
            died & ~np.isnan(death_days) & (np.isnan(days) | (not timing.time)), death_days, days
        )
        ends = np.where(np.isnan(ends) & ~died & ~ill, self._until, ends)
        if event:
            event_days = self._days(self._table.column(event))
            if timing.time and event != self._plan.target:
                event_days = np.fmin(event_days, days)
            elif not timing.time:
                self._leave_out(ill & (event_days > death_days), AFTER_DEATH, event)
                if (ill & (event_days > ends + _LONG_AFTER)).sum() > 0.1 * ill.sum():
                    self.findings.append(LATE_EVENTS.ask(end))
            ends = np.where(ill, event_days, ends)
            self._require(np.where(ill, ends, 0), event)
        self._require(ends, end or self._plan.target or "")
        over = ends > self._until
        ill, died, ends = ill & ~over, died & ~over, np.where(over, self._until, ends)
        self.events[over & (self.events == 1)] = 0
        self._leave_out_impossible(ends, ill, event or end, end)
        endings = np.where(ill, Ending.EVENT, np.where(died, Ending.COMPETING, Ending.CENSORED))
        whole_days = np.where(np.isnan(self.events), 0, ends).astype(np.int32)
        return Followed(self.events, FollowUp(whole_days, endings.astype(np.int8)), self._entry)

    @cached_property
    def _entry(self) -> Floats | None:
        if not (self._timing.start and is_dated(start := self._table.column(self._timing.start))):
            return None
        if self._timing.time:  # The dates only help to weigh the rows, and are no reason to stop.
            return column_dates(start, self._plan, self._table.columns).days
        return days_of(start, self._table.columns, self._plan)

    @cached_property
    def _begins(self) -> Floats:
        """Return each row's start as a date, or else on the clock of its time."""
        timing = self._timing
        if timing.start and timing.unit and self._entry is None:
            return self._lengths(self._table.column(timing.start), timing.unit)
        return np.zeros(len(self.events)) if self._entry is None else self._entry

    @cached_property
    def _until(self) -> Floats:
        """Return the days to the end of the records, or NaN if that is not given."""
        if self._plan.until and self._entry is not None:
            return day_of(self._plan.until) - self._entry
        return np.full(len(self.events), np.nan)

    def _days(self, column: Column) -> Floats:
        """Return the days from each row's prediction to its date or its time in this column."""
        if is_dated(column):
            dates = days_of(column, self._table.columns, self._plan)
            return dates - (np.nan if self._entry is None else self._entry)
        timing = self._timing
        unit = (timing.event_unit if column.name == timing.event_time else None) or timing.unit
        return self._lengths(column, unit or "days") - (self._begins if self._entry is None else 0)

    def _happened(self, column: Column) -> Flags:
        """Flag the rows where a column says when. Leave out any that say neither that nor no."""
        days = self._days(column)
        if is_dated(column):
            dates = column_dates(column, self._plan, self._table.columns)
            timed, odd = ~np.isnan(dates.days), dates.unreadable
        else:
            timed, odd = ~np.isnan(days), column.is_filled & np.isnan(days)
        noes = [at for at in np.unique(column.codes[odd]) if means("well", column.text(at))]
        odd = odd & ~np.isin(column.codes, noes)
        # The last day of a study may stand for all those to whom nothing happened.
        shared = np.bincount(column.codes[timed], minlength=len(column.texts) + 1)
        heaped = (shared > _SPIKE * np.sort(shared)[-2])[column.codes] & is_dated(column)
        counts = np.bincount(column.codes[odd | heaped | (days <= 0)], minlength=1)
        if (count := int(counts.max())) > max(_FILLER_SHARE * len(odd), _SPIKE):
            if not FILLED_WITH_ONE.is_accepted(self._plan.accepted, column.name):
                cell = column.text(int(counts.argmax()))
                raise Unanswered(FILLED_WITH_ONE.ask(column.name, count=count, cell=cell))
            real = column.codes != counts.argmax()
            timed, odd = timed & real, odd & real
        self._leave_out(odd & (self.events == 0), UNTIMED, column.name)
        return timed

    def _deaths(self, deaths: Deaths | None) -> tuple[Flags, Floats]:
        """Return who died, and after how many days, where a column says."""
        unknown = np.full(len(self.events), np.nan)
        if deaths is None:
            return np.zeros(len(unknown), bool), unknown
        column = deaths.column
        if is_dated(column):
            died = self._happened(column)
            return died, np.where(died, self._days(column), np.nan)
        own = self._timing.time and time_of(column.name, 1.0 * deaths.died, self._table.columns)
        return deaths.died, self._days(own) if own else unknown

    def _lengths(self, column: Column, unit: str) -> Floats:
        """Return a column in whole days. A unit that is typed in a cell goes before `unit`."""
        plain = Measurement(column.name, Kind.NUMBER)
        stop_at_first(format_findings(column, plain, self._plan.choice(column.name)))
        scales = np.full(len(column.texts), DAYS_IN[unit])
        for place in np.flatnonzero(~np.isnan(column.numbers)) if column.typed_units else ():
            found = split_number(column.text(int(place)), column.decimal or ".,")
            if found and found[1]:
                scales[place] = DAYS_IN.get(time_unit(found[1]) or "", np.nan)
        # Many patients share the last day of a study, so only nines are a code for "not known".
        codes = [code for code in missing_codes(column) if not number_text(code).strip("9.")]
        numbers = np.where(np.isin(column.numbers, codes), np.nan, column.numbers)
        return np.floor(numbers * scales + 1e-6)[column.codes]

    def _require(self, values: Floats, name: str) -> None:
        """Leave out the rows that lack a value, unless so many do that the rest would mislead."""
        lacking = np.isnan(values)
        sides = self.events == 1, self.events == 0
        ill, well = (float(lacking[side].mean()) if side.any() else 0.0 for side in sides)
        if abs(ill - well) > _MOST_UNTIMED or min(ill, well) > 1 - _MOST_UNTIMED:
            raise Unanswered(MOSTLY_UNTIMED.ask(name, [for_no_set_time()], ill=ill, well=well))
        self._leave_out(lacking, UNTIMED, name)

    def _leave_out(self, rows: Flags, topic: Topic, column: str | None, **facts: str) -> None:
        if count := int(np.count_nonzero(rows & ~np.isnan(self.events))):
            self.findings.append(topic.ask(column, count=count, **facts))  # type: ignore[arg-type]
            self.events[rows] = np.nan

    def _leave_out_unregistered(self) -> None:
        """Leave out those who were not yet patients on a day that is everyone's start."""
        for column in self._table.columns if ISO_DATE.fullmatch(self._timing.start or "") else ():
            if (names_joining(column.name) or says("birth", column.name)) and is_dated(column):
                self._leave_out(self._days(column) > 0, JOINED_LATER, column.name)

    def _leave_out_impossible(
        self, days: Floats, ill: Flags, event: str | None, end: str | None
    ) -> None:
        self._leave_out(ill & (days < 0), EARLIER_EVENT, event)
        self._leave_out(days < 0, ENDED_EARLIER, end)
        self._leave_out(days > LONGEST_DAYS, OVER_A_CENTURY, end)
        # Studies write a time of 0 for those who were ill from the start.
        on_day = np.bincount(days[ill & ~np.isnan(self.events)].astype(int), minlength=2)
        if on_day[0] >= _SPIKE * max(on_day[1:].max(), 1):
            self._leave_out(ill & (days == 0), EVENT_AT_START, event)
        if (already_ill := ill & (days <= 0) & np.isnan(self.events)).any():
            for column in (column for column in self._table.columns if column.different == 2):
                self._leave_out_not_at_risk(column, already_ill)

    def _leave_out_not_at_risk(self, column: Column, already_ill: Flags) -> None:
        """Leave out the rest of a group that was mostly ill already, if none has a later event.

        Where only a first event is recorded, their history would otherwise seem to protect them.
        """
        levels = np.where(column.is_filled, column.identities[column.codes], -1)
        for level in np.unique(levels[already_ill & column.is_filled]):
            group, usable = levels == level, ~np.isnan(self.events)
            rest, others = self.events[group & usable], self.events[~group & usable]
            expected = len(rest) * others.sum() / max(len(others), 1)
            mostly_ill = np.count_nonzero(group & already_ill) >= len(rest)
            # A column that only restates the outcome puts every event among the others.
            if mostly_ill and not rest.any() and not others.all() and expected >= _FEWEST_EXPECTED:
                value = column.text(column.codes[group.argmax()])
                self._leave_out(group, NOT_AT_RISK, column.name, value=value)
