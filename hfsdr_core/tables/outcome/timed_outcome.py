"""The outcome with its time: whether a table needs a horizon, and whether it can bear it."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.evaluation.follow_up import Ending, FollowUp
from hfsdr_core.language import listed, quoted
from hfsdr_core.questions import Question, Severity, Unanswered, question_of, uncoded
from hfsdr_core.schema.durations import DAYS_IN, duration_text, duration_words, whole_days
from hfsdr_core.schema.outcome import Outcome, Timing
from hfsdr_core.schema.outcome_words import timing_words
from hfsdr_core.schema.spelling import category_key, counted
from hfsdr_core.tables.outcome.deaths import OPTION as COMPETING_OPTION
from hfsdr_core.tables.outcome.deaths import Deaths, find_deaths, values_of
from hfsdr_core.tables.outcome.follow_up import Followed, dated_events, read_follow_up
from hfsdr_core.tables.outcome.time_columns import holds_dates, names_death
from hfsdr_core.tables.outcome.timing import find_timing
from hfsdr_core.tables.outcome.values import OutcomeMap, map_outcome, outcome_events, stored_outcome
from hfsdr_core.tables.patients.repeats import Patients
from hfsdr_core.tables.plan import EVER, Plan
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.refusal import uncoded_stop

_LOST = re.compile(
    "lost( to follow[ -]?up)?|ltfu|withdr[ae]wn?( consent)?|drop(ped)? ?out|moved( away)?|emigrated"
)
_SAME_LENGTH, _NEARLY_ALL = 0.98, 0.97


@dataclass(frozen=True, eq=False)
class TimedOutcome(OutcomeMap):
    """An outcome with what is known of its time. Its `events` are those at any time."""

    column: str = ""
    positive: tuple[str, ...] | None = None  # known even while the time is still in question
    timing: Timing | None = None  # as far as it is settled; None if no follow-up is recorded
    followed: Followed | None = None
    death_values: tuple[str, ...] = ()  # all those of the column of deaths, to choose from

    @property
    def columns(self) -> set[str]:
        """Return the columns that tell what became of the patients, and so are never inputs."""
        timing = self.timing or Timing()
        later = {self.column, *timing.later_columns}
        clock = timing.time and self.followed and self.followed.entry is None
        return {name for name in (*later, timing.start if clock else None) if name}

    def stored(self, table: Table, patients: Patients) -> Outcome:
        """Return the settled outcome as a model may keep it, without words that few share."""
        assert self.outcome
        outcome = stored_outcome(table.column(self.column), self.outcome, patients)
        if (timing := outcome.timing) and timing.competing:
            deaths = Outcome(timing.competing, timing.competing_values, ())
            values = stored_outcome(table.column(timing.competing), deaths, patients).positive
            outcome = replace(outcome, timing=replace(timing, competing_values=values))
        return outcome

    @property
    def asks_of_deaths(self) -> bool:
        """Tell whether training waits for a word on deaths from other causes."""
        stops = (finding for finding in self.findings if finding.severity is Severity.STOP)
        return any(stop.option.startswith(COMPETING_OPTION) for stop in stops)

    @cached_property
    def follow_up(self) -> FollowUp | None:
        """Return the follow-up of every row that can be used."""
        followed = self.followed
        return followed.follow_up[~np.isnan(followed.events)] if followed else None


def read_outcome(table: Table, plan: Plan, mapped: OutcomeMap | None = None) -> TimedOutcome:
    """Read the plan's target with its time. `mapped` is its values, if they are settled."""
    target = table.column(plan.target or "")
    dated = target.different > 2 and holds_dates(target)
    if dated:
        mapped = OutcomeMap({}, Outcome(target.name, (), ()), None)
    mapped = mapped or _map_status(table, target, plan)
    timing = None
    if dated or mapped.events is not None:
        timing = find_timing(table, plan, target, mapped.events)
    positive = mapped.outcome.positive if mapped.outcome else None
    untimed = TimedOutcome(**vars(mapped), column=target.name, positive=positive, timing=timing)
    reading = _OutcomeReader(untimed, table, plan)
    try:
        reading.settle()
    except Unanswered as refusal:
        reading.update(question_of(refusal), outcome=None)
    return reading.result


def sound_horizon_words(follow_up: FollowUp) -> str:
    """Return the longest horizon that enough patients reach, rounded down to a usual length."""
    days = follow_up.longest_horizon
    for unit, least in (("years", 3), ("months", 6)):
        if (amount := int((days + 1) / DAYS_IN[unit] - 1e-9)) >= least:
            return duration_words(whole_days(amount, unit))
    return duration_words(days)


def too_long(follow_up: FollowUp, horizon: int, column: str | None) -> Unanswered | None:
    """Return the refusal of a horizon that too few of these rows reach."""
    if follow_up.reaches(horizon):
        return None
    reached, longest = int(np.count_nonzero(follow_up.days >= horizon)), follow_up.longest_horizon
    cause = (
        f"Too few patients were followed for {duration_words(horizon)} to estimate the risk by "
        f"then: {reached:,} of {len(follow_up):,}."
    )
    if not longest:
        return uncoded_stop(cause, "Collect more patients, or check the times.", column=column)
    words = sound_horizon_words(follow_up)
    exact = "" if words == duration_words(longest) else f", or {longest:,} days to be exact"
    remedy = f"The longest sound horizon is {words}{exact}."
    return uncoded_stop(cause, remedy, f"--within {duration_text(longest)}", column)


def _map_status(table: Table, target: Column, plan: Plan) -> OutcomeMap:
    """Map the target's values, of which some may be named as death from another cause."""
    values = plan.competing_values
    if not (values and plan.competing and table.column(plan.competing).name == target.name):
        return map_outcome(target, plan)
    if plan.positive is None and plan.negative is not None:
        plan = replace(plan, negative=(*plan.negative, *values))
    elif plan.positive is None:
        dead = map_outcome(target, Plan(positive=values))
        living = np.flatnonzero(dead.events == 0) if dead.outcome else np.arange(table.rows)
        if plain := map_outcome(target.take(living), plan).outcome:
            plan = replace(plan, positive=plain.positive)
    return map_outcome(target, plan)


class _OutcomeReader:
    """Settles an outcome step by step, so that a question leaves in place all that came before."""

    def __init__(self, result: TimedOutcome, table: Table, plan: Plan) -> None:
        self.result, self._table, self._plan = result, table, plan

    def update(self, *findings: Question, **fields: object) -> None:
        ranked = sorted(
            (*self.result.findings, *findings), key=lambda f: f.severity is not Severity.STOP
        )
        self.result = replace(self.result, findings=tuple(ranked), **fields)  # type: ignore[arg-type]

    def settle(self) -> None:
        outcome, timing, plan = self.result.outcome, self.result.timing, self._plan
        if outcome is None:
            return
        if timing is None:
            if plan.horizon_days:
                raise self._no_time()
            return
        if timing.event_date == outcome.column:
            events, findings = dated_events(self._table, plan, timing)
            cause = (
                f"In {quoted(outcome.column)}, a date is the event "
                f"({counted(int(np.nansum(events)), 'row')}), and a blank is none."
            )
            self.update(uncoded(outcome.column, cause), *findings, events=events)
        if plan.within == EVER:
            self._at_any_time(outcome, timing)
            return
        outcome = self._with_the_lost(outcome)
        if plan.within is None and not timing.unit and timing.time and self._same_length(timing):
            return
        self._check_complete(timing)
        assert self.result.events is not None
        if plan.competing:
            column = self._table.column(plan.competing)
            self.update(timing=replace(timing, competing=column.name))
            self.update(death_values=tuple(values_of(column).values))
        deaths = find_deaths(self._table, plan, outcome, self.result.events, timing)
        timing = (
            deaths.timing(timing) if deaths else replace(timing, competing=plan.competing and "")
        )
        followed = read_follow_up(self._table, plan, timing, self.result.events, deaths)
        self.update(*followed.findings, timing=timing, followed=followed, events=followed.events)
        self.update(*self._notes(timing, deaths))
        self.update(outcome=replace(outcome, within_days=self._horizon(timing), timing=timing))

    def _horizon(self, timing: Timing) -> int:
        """Return the horizon that is chosen, or the time for which everyone was followed."""
        follow_up, followed = self.result.follow_up, self.result.followed
        assert follow_up is not None and followed
        column, horizon = timing.time or timing.last_seen, self._plan.horizon_days
        spared = follow_up.days[follow_up.endings == Ending.CENSORED]
        if horizon is None:
            longest = int(follow_up.days.max(initial=0))
            if not longest or not _are_equal(spared, longest):
                raise self._unequal(column, follow_up)
            horizon = int(np.median(spared))
        if (limit := follow_up.reached_as(horizon)) < horizon and follow_up.reaches(limit):
            days, endings = followed.follow_up.days, followed.follow_up.endings
            days = np.where((days == limit) & (endings == Ending.CENSORED), horizon, days)
            self.update(followed=replace(followed, follow_up=FollowUp(days, endings)))
        elif stop := too_long(follow_up, horizon, column):
            raise stop
        return horizon

    def _at_any_time(self, outcome: Outcome, timing: Timing) -> None:
        """Keep the plain yes/no outcome, in which a row with a negative time still has no place."""
        if self._plan.competing:  # of no account here, but still no input
            self.update(timing=replace(timing, competing=self._plan.competing))
        assert self.result.events is not None
        if timing.time:
            time = self._table.column(timing.time)
            if (negative := (time.readings < 0) & ~np.isnan(self.result.events)).any():
                cause = (
                    f"Left out {counted(int(negative.sum()), 'row')} where the time is negative."
                )
                events = np.where(negative, np.nan, self.result.events)
                self.update(uncoded(time.name, cause, Severity.CAUTION), events=events)
        cause = (
            "The outcome is an event at any time during follow-up. Its risks are for no stated "
            "time, and hold only for patients who are followed as long as these were."
        )
        self.update(uncoded(outcome.column, cause, Severity.CAUTION, option="--within"))
        self.update(outcome=replace(outcome, timing=timing))

    def _with_the_lost(self, outcome: Outcome) -> Outcome:
        """Count a status such as "lost" or "died" as no event, now that its time is known."""
        named = {*map(category_key, self._plan.competing_values or ())}
        lost = tuple(
            value
            for value in self.result.values
            if value not in (*outcome.positive, *outcome.negative)
            if _LOST.fullmatch(key := category_key(value)) or names_death(value) or key in named
        )
        if lost:
            outcome = replace(outcome, negative=(*outcome.negative, *lost))
            self.update(events=outcome_events(self._table.column(outcome.column), outcome))
        return outcome

    def _same_length(self, timing: Timing) -> bool:
        time = self._table.column(timing.time or "")
        lengths = time.readings
        return _are_equal(lengths[self.result.events == 0], float(np.nanmax(lengths, initial=0)))

    def _check_complete(self, timing: Timing) -> None:
        """Ask for whatever is still needed to work out each row's follow-up."""
        name = quoted(self.result.column)
        if timing.time and not timing.unit:
            time = self._table.column(timing.time)
            cause = (
                f"{quoted(time.name)} gives each patient's follow-up, up to "
                f"{np.nanmax(time.numbers, initial=0):g}, but does not say in what unit."
            )
            option = f"--unit '{time.name}=days'"
            raise self._ask(time.name, cause, "Say whether days, weeks, months or years", option)
        if timing.time:
            return
        if not timing.event_date and not timing.last_seen:
            cause = f"Several columns could be the follow-up of {name}."
            raise self._ask(None, cause, "Say which it is", "--time")
        if not timing.start:
            cause = f"The follow-up of {name} is in dates, but it is not plain on which it starts."
            raise self._ask(None, cause, "Name the date of the visit", "--start")
        if not timing.last_seen:
            cause = (
                f"It is not plain until when patients without the event in {name} were followed."
            )
            raise self._ask(None, cause, "Name the date of last contact", "--last-seen")
        if not timing.event_date and not (self._plan.last_seen or self._plan.time):
            cause = (
                f"Patients were followed until {quoted(timing.last_seen)}, but no column gives "
                f"the date of the event in {name}."
            )
            remedy = "If follow-up ended at the event, name that column as the last contact"
            raise self._ask(None, cause, remedy, "--last-seen")

    def _ask(self, column: str | None, cause: str, remedy: str, option: str) -> Unanswered:
        if self._plan.within is None:
            remedy += ", and choose the time within which the risk is wanted"
            option += " with --within, or --within ever for no set time"
        return uncoded_stop(cause, f"{remedy}.", option, column or self.result.column)

    def _no_time(self) -> Unanswered:
        cause = (
            f"A risk within {duration_words(self._plan.horizon_days or 0)} needs each patient's "
            "follow-up, and no column plainly gives it."
        )
        remedy = "Name that column. If all were followed for that long, no horizon is needed."
        return uncoded_stop(cause, remedy, "--time, or --within ever", self.result.column)

    def _unequal(self, column: str | None, follow_up: FollowUp) -> Unanswered:
        cause = (
            f"By {quoted(column or '')}, patients were followed for different lengths of time, so "
            "a risk needs a horizon."
        )
        remedy = "Choose the time within which the risk is wanted"
        if follow_up.longest_horizon:
            remedy += f", up to {sound_horizon_words(follow_up)}"
        option = "--within, such as 1y, 6m or 30d, or ever for no set time"
        return uncoded_stop(cause, f"{remedy}.", option, column)

    def _notes(self, timing: Timing, deaths: Deaths | None) -> list[Question]:
        notes = [uncoded(timing.time or timing.last_seen, timing_words(timing))]
        if deaths:
            self.update(
                death_values=() if deaths.died is None else tuple(values_of(deaths.column).values)
            )
            which = listed(map(quoted, deaths.values)) or "A date"
            cause = (
                f"{which} in {quoted(deaths.column.name)} is taken as death from another cause: "
                "a patient who dies first can no longer have the event."
            )
            asked = "Is that right? If not, name another column, or none." * deaths.guessed
            severity = Severity.CAUTION if deaths.guessed else Severity.NOTE
            notes.append(
                uncoded(
                    deaths.column.name, cause, severity, asked, COMPETING_OPTION * deaths.guessed
                )
            )
        return notes


def _are_equal(lengths: Floats | Integers, longest: float) -> bool:
    """Tell whether nearly all of these patients were followed for the longest time."""
    return bool(len(lengths) and np.mean(lengths >= _SAME_LENGTH * longest) >= _NEARLY_ALL)
