"""Which columns give an outcome its time: those that are stated, or the only ones that can."""

from dataclasses import replace

import numpy as np

from hfsdr_core.arrays import Flags, Floats
from hfsdr_core.language import marked, tr
from hfsdr_core.questions import Answer, Question, Severity, Step, Topic, Unanswered
from hfsdr_core.schema.durations import DAYS_IN, LONGEST_DAYS, time_unit, time_unit_in
from hfsdr_core.schema.outcome import Timing
from hfsdr_core.schema.terms import says, without
from hfsdr_core.tables.answers import column_answer, plan_answer
from hfsdr_core.tables.meaning.dates import column_dates
from hfsdr_core.tables.meaning.kinds import typed_unit
from hfsdr_core.tables.outcome.clues import NEARLY_ALL, clock_starts, follow_up_times, is_time_to
from hfsdr_core.tables.patients.start_date import (
    WHICH_START,
    as_the_start,
    find_start,
    is_dated,
    likely_start,
    names_joining,
    names_last_contact,
)
from hfsdr_core.tables.plan import EVER, Plan, Use
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.roles import fill_role, only_candidate


def outcome_stop(code: str, cause: str, remedy: str = "", option: str = "") -> Topic:
    """Return the topic of a stop that is settled in the Outcome step."""
    return Topic(code, Severity.STOP, cause, remedy, option, Step.OUTCOME)


WHICH_TIME = outcome_stop("which-time", marked("{columns:quoted} could each be the follow-up."))
WHICH_LAST_CONTACT = outcome_stop(
    "which-last-contact",
    marked("{columns:quoted} could each be the date of last contact."),
    marked("Choose the last date on which you would have known of an event."),
)
PERHAPS_LEFT = outcome_stop(
    "perhaps-last-contact",
    marked(
        "{columns:quoted} may say when a patient left. Those who left would otherwise count as "
        "well until the records end, and the risks would be too low."
    ),
)
NO_UNIT = outcome_stop(
    "time-unit", marked("{column:quoted} gives a time of up to {longest:g}, but not its unit.")
)
NO_START = outcome_stop(
    "no-start",
    marked("It is not clear when the follow-up of {column:quoted} starts."),
    marked("Name the column that says so, or give one date for everyone."),
    "--start COL|DATE",
)
NO_LAST_CONTACT = outcome_stop(
    "no-last-contact",
    marked("It is not clear for how long patients without {column:quoted} were followed."),
    marked("Name the date of last contact, or give the day on which the records end."),
    "--last-seen COL, --until DATE or --time COL",
)
NO_EVENT_DATE = outcome_stop(
    "no-event-date",
    marked("No column gives the date of the event in {column:quoted}."),
    marked("If follow-up ended at the event, name the column that says when it ended."),
    "--last-seen COL",
)
_UNITS = {
    "days": marked("Days"),
    "weeks": marked("Weeks"),
    "months": marked("Months"),
    "years": marked("Years"),
}
_SAME_EPISODE = 90  # days


def find_timing(
    table: Table, plan: Plan, own: Timing | None, events: Floats
) -> tuple[Timing | None, Question | None]:
    """Return the columns of follow-up as far as they are settled, and the first open question.

    `own` has the outcome's column, if that says when the event came. The timing is None if the
    table records no follow-up.
    """
    finder = _Finder(table, plan, own or Timing(), events)
    try:
        return finder.timing if finder.settle() else None, None
    except Unanswered as stop:
        answers = (*stop.question.answers, *([] if plan.within else [for_no_set_time()]))
        return finder.timing, replace(stop.question, answers=answers)


def for_no_set_time() -> Answer:
    """Return the answer that does without follow-up."""
    return plan_answer(tr("Ever: no set time"), ("--within", EVER), within=EVER)


def unit_of(time: Column, plan: Plan) -> str | None:
    """Return the unit that is chosen, written in the cells or header, or the only one possible."""
    if (chosen := plan.choice(time.name).unit) is not None:
        return time_unit(chosen)
    written = time_unit(typed_unit(time)) or time_unit(time.stated_unit) or time_unit_in(time.name)
    numbers = time.sample[~np.isnan(time.sample)]
    only_days = np.count_nonzero(numbers * DAYS_IN["weeks"] > LONGEST_DAYS) > 0.1 * len(numbers)
    return written or ("years" if says("an_age", time.name) else "days" if only_days else None)


class _Finder:
    """Fills one role after another, so that a question leaves in place all that came before."""

    def __init__(self, table: Table, plan: Plan, own: Timing, events: Floats) -> None:
        self._table, self._plan, self._events, self.timing = table, plan, events, own
        self._target = table.column(plan.target or "").name
        # To offer a column as an input is to say that it is known beforehand.
        self._others = [
            column
            for column in table.columns
            if column.name != self._target
            and plan.choice(column.name).use not in (Use.OFFER, Use.FORCE, Use.OTHER_TABLE)
        ]

    def settle(self) -> bool:
        """Return whether the table records follow-up."""
        plan = self._plan
        if plan.time == "" and not plan.last_seen and self.timing == Timing():
            return False
        if not plan.time and (plan.last_seen is not None or self.timing.event_date):
            return self._by_dates(plan.last_seen)
        times = [] if plan.time else follow_up_times(self._target, self._events, self._others)
        until_event = [c for c in self._others if self._is_time_to_event(c)]
        times = [column for column in times if column not in until_event] or times
        time = fill_role(self._table, plan.time, times, WHICH_TIME, _as_the_time)
        if time is None or is_dated(time):
            return self._by_dates(_name(time))
        alike = (c for c in until_event if says("an_age", c.name) == says("an_age", time.name))
        self._by_length(time, next((c for c in alike if c is not time), None))
        return True

    def _by_length(self, time: Column, until_event: Column | None) -> None:
        plan, start = self._plan, None
        self._fill(time=time.name, unit=unit_of(time, plan))
        if until_event and not self.timing.event_time:
            self._fill(event_time=until_event.name)
        aged = says("an_age", time.name)
        if not (aged and plan.start is None):
            # The dates only help to weigh the rows, unless the event or the end has one too.
            needed = plan.start is not None or plan.until or self._event_date()
            start = (
                find_start(self._table, plan, self._others)
                if needed
                else likely_start(self._others)
            )
        if start is None and plan.start is None:
            others = (column for column in self._others if column is not until_event)
            clocks = clock_starts(time, self._events, others)
            start = only_candidate(clocks, WHICH_START, as_the_start)
        self._fill(start=_name(start))
        dated = start is not None and is_dated(start)
        if start and dated and not self.timing.event_time:
            event = self._event_date()
            if event and self._share_after(event, start, _SAME_EPISODE) > 0.5:
                self._fill(event_time=event.name)
        if not self.timing.unit:
            raise self._no_unit(time)
        if (plan.until and not dated) or (aged and (dated or not start)):
            raise self._no_start()
        self._fill_event_unit()

    def _by_dates(self, stated: str | None) -> bool:
        plan, own = self._plan, self.timing != Timing()
        hinted = [c for c in self._others if names_last_contact(c.name) and is_dated(c)]
        event = None if own else self._event_date(but=stated)
        if not (own or stated or hinted or event):
            return False
        self._fill(event_date=self.timing.event_date or _name(event))
        start = find_start(self._table, plan, self._others)
        if start and not stated:  # A last visit before this one is no follow-up.
            hinted = [c for c in hinted if self._share_after(c, start, 0) > 1 - NEARLY_ALL]
        later = start and event and self._share_after(event, start, _SAME_EPISODE) > 0.5
        if not (own or stated or (start and hinted) or later):
            return False
        self._fill(start=_name(start))
        ends = [c for c in hinted if not without(c.name, "last_contact", "about_an_end")]
        ends = ends or [c for c in self._others if says("left", c.name) and is_dated(c)]
        end = fill_role(self._table, stated, ends, WHICH_LAST_CONTACT, _as_the_last_contact)
        self._fill(last_seen=_name(end))
        if not (start and is_dated(start)) and (end or plan.until or self.timing.event_date):
            raise self._no_start()
        spare = self._spare_dates()
        if not (end or plan.until):
            raise Unanswered(NO_LAST_CONTACT.ask(self._target, map(_as_the_last_contact, spare)))
        if start and plan.start is None and says("entry", start.name):
            # A first visit may lie years before the measurements, whatever their date is called.
            since = [c for c in spare if self._may_date_the_inputs(c, start)]
            only_candidate([start, *since], WHICH_START, as_the_start)
        if start and not end and stated is None:
            self._ask_if_any_left([c for c in spare if self._share_after(c, start, 0) > 0])
        if not (own or event or stated or (end and says("event", end.name))):
            raise Unanswered(NO_EVENT_DATE.ask(self._target, map(_as_the_last_contact, ends)))
        self._fill_event_unit()
        return True

    def _may_date_the_inputs(self, column: Column, start: Column) -> bool:
        known = ("last", "last_contact", "left", "later", "happening", "next", "export_date")
        if column.different == 1 or any(says(term, column.name) for term in known):
            return False
        everyones = column.is_filled.mean() >= NEARLY_ALL
        return bool(everyones and self._share_after(column, start, _SAME_EPISODE) > 0.5)

    def _ask_if_any_left(self, later: list[Column]) -> None:
        """Ask about dates after the prediction that are not understood, and that may end it."""
        known = ("export_date", "next", "cardiovascular")
        later = [c for c in later if c.filled and not any(says(term, c.name) for term in known)]
        if later := [column for column in later if not names_joining(column.name)]:
            words, option = tr("All were followed until the records end"), ("--last-seen", "")
            nobody = plan_answer(words, option, time=None, last_seen="")
            answers = [*map(_as_the_last_contact, later), nobody]
            raise Unanswered(PERHAPS_LEFT.ask(None, answers, columns=[c.name for c in later]))

    def _fill(self, **roles: str | None) -> None:
        self.timing = replace(self.timing, **roles)  # type: ignore[arg-type]

    def _fill_event_unit(self) -> None:
        if (name := self.timing.event_time) and not is_dated(time := self._table.column(name)):
            self._fill(event_unit=unit_of(time, self._plan) or self.timing.unit)
            if not self.timing.event_unit:
                raise self._no_unit(time)

    def _is_time_to_event(self, column: Column) -> bool:
        named = is_time_to(self._target, column) and not is_dated(column)
        return named and self._is_just_for_events((column.numbers > 0)[column.codes])

    def _event_date(self, but: str | None = None) -> Column | None:
        """Return the column of dates that is filled in for just the rows with the event."""
        for column in self._others:
            if column.name != but and column.different > 2 and is_dated(column):
                dates = column_dates(column, self._plan)
                if self._is_just_for_events(column.is_filled & ~dates.placeholders):
                    return column
        return None

    def _is_just_for_events(self, filled: Flags) -> bool:
        ill, well = self._events == 1, self._events == 0
        return bool((filled & ill).sum() >= 0.8 * ((filled & well).sum() + ill.sum()))

    def _share_after(self, later: Column, start: Column, days: int) -> float:
        ends, begins = (column_dates(each, self._plan).days for each in (later, start))
        gaps = (ends - begins)[~np.isnan(ends - begins)]
        return float(np.mean(gaps > days)) if len(gaps) else 1.0

    def _spare_dates(self) -> list[Column]:
        """Return the columns of dates that have no other meaning."""
        taken = (self.timing.start, self._plan.competing, *self.timing.later_columns)
        dates = (c for c in self._others if c.name not in taken and is_dated(c))
        return [c for c in dates if not (says("birth", c.name) or says("death", c.name))]

    def _no_start(self) -> Unanswered:
        return Unanswered(NO_START.ask(self._target, map(as_the_start, self._spare_dates())))

    def _no_unit(self, time: Column) -> Unanswered:
        longest, name = float(np.nanmax(time.numbers, initial=0)), time.name
        typical = float(np.nanmedian(time.sample)) if longest else 0.0
        answers = [
            column_answer(tr(words), ("--unit", f"{name}={unit}"), name, unit=unit)
            for unit, words in _UNITS.items()
            if typical * DAYS_IN[unit] <= LONGEST_DAYS
        ]
        return Unanswered(NO_UNIT.ask(name, answers, longest=longest))


def _name(column: Column | None) -> str | None:
    return column.name if column else None


def _as_the_time(column: Column) -> Answer:
    words = tr("For {name:quoted}", name=column.name)
    return plan_answer(words, ("--time", column.name), time=column.name, last_seen=None)


def _as_the_last_contact(column: Column) -> Answer:
    words = tr("Until {name:quoted}", name=column.name)
    return plan_answer(words, ("--last-seen", column.name), time=None, last_seen=column.name)
