"""The outcome with its time: whether a table needs a horizon, and whether it can bear it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.evaluation.follow_up import Ending, FollowUp
from hfsdr_core.language import marked, tr
from hfsdr_core.questions import Answer, Question, Severity, Step, Topic, Unanswered
from hfsdr_core.schema.durations import DAYS_IN, duration_text, duration_words, whole_days
from hfsdr_core.schema.outcome import Outcome, Timing
from hfsdr_core.schema.spelling import category_key
from hfsdr_core.schema.terms import means, says
from hfsdr_core.tables.answers import plan_answer
from hfsdr_core.tables.outcome.account import EVENT_TIMES, follow_up_lines
from hfsdr_core.tables.outcome.deaths import find_deaths, names_death
from hfsdr_core.tables.outcome.follow_up import Followed, FollowUpReader
from hfsdr_core.tables.outcome.follow_up_columns import (
    NO_UNIT,
    find_timing,
    for_no_set_time,
    outcome_stop,
)
from hfsdr_core.tables.outcome.values import (
    MOST_OUTCOME_VALUES,
    OutcomeMap,
    map_outcome,
    outcome_events,
    storable,
    values_of,
)
from hfsdr_core.tables.patients.repeats import Patients
from hfsdr_core.tables.patients.start_date import is_dated
from hfsdr_core.tables.plan import EVER, Plan
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.steps_taken import ISO_DATE

NO_FOLLOW_UP = outcome_stop(
    "no-follow-up",
    marked(
        "A risk within {horizon} needs each patient's follow-up, and no column clearly gives it."
    ),
    marked("Name that column. If all were followed for that long, no horizon is needed."),
    "--time COL",
)
NO_HORIZON = outcome_stop(
    "no-horizon",
    marked("Patients were followed for different lengths of time."),
    marked("Choose the horizon: how far ahead the model should predict."),
    "--within TIME",
)
TOO_LONG = outcome_stop(
    "horizon-too-long",
    marked(
        "Too few patients were followed for {horizon} to estimate the risk by then: {reached} of "
        "{rows}."
    ),
    marked("Choose a shorter time, or check the column of follow-up."),
)
AT_ANY_TIME = Topic(
    "at-any-time",
    Severity.CAUTION,
    marked(
        "The outcome is an event at any time during follow-up. Its risks are for no stated time, "
        "and hold only for patients who are followed as long as these were."
    ),
    option="--within TIME",
    step=Step.OUTCOME,
)
_USUAL_HORIZONS = (30, 365, 1826, 3652)
_SAME_LENGTH, _NEARLY_ALL = 0.98, 0.97
_MOST_TRIALS = 6  # answers that are tried, to show what each would give


@dataclass(frozen=True, eq=False)
class TimedOutcome(OutcomeMap):
    """An outcome with what is known of its time. Its `events` are those at any time."""

    column: str = ""
    positive: tuple[str, ...] | None = None  # known even while the time is still in question
    timing: Timing | None = None  # as far as it is settled; None if no follow-up is recorded
    followed: Followed | None = None
    death_values: tuple[str, ...] = ()  # all those of the column of deaths, to choose from
    untimed: int = 0  # rows that have a value and no usable time, of which the findings tell

    @property
    def columns(self) -> set[str]:
        """Return the columns that tell what became of the patients, and so are never inputs."""
        timing = self.timing or Timing()
        later = {self.column, *timing.later_columns}
        # A time on the follow-up's own clock is no input, unless it is the patient's age.
        clock = timing.time and self.followed and self.followed.entry is None
        clock = clock and not says("an_age", timing.start or "")
        for_all = ISO_DATE.fullmatch(timing.start or "")
        return {name for name in (*later, timing.start if clock or for_all else None) if name}

    def stored(self, table: Table, patients: Patients) -> Outcome:
        """Return the settled outcome as a model may keep it, without words that few share."""
        assert self.outcome
        outcome, column = self.outcome, table.column(self.column)
        if (timing := outcome.timing) and timing.competing:
            deaths = storable(table.column(timing.competing), timing.competing_values, patients)
            timing = replace(timing, competing_values=deaths)
        positive = storable(column, outcome.positive, patients, outcome.negative)
        negative = storable(column, outcome.negative, patients, outcome.positive)
        return replace(outcome, positive=positive, negative=negative, timing=timing)

    @cached_property
    def follow_up(self) -> FollowUp | None:
        """Return the follow-up of every row that can be used."""
        followed = self.followed
        return followed.follow_up[~np.isnan(followed.events)] if followed else None


def read_outcome(table: Table, plan: Plan, mapped: OutcomeMap | None = None) -> TimedOutcome:
    """Read the plan's target with its time. `mapped` is its values, if they are settled.

    If a question stops that, each of its answers says what it would give.
    """
    timed = _OutcomeReader(table, plan, mapped).read()
    stop = next(iter(timed.findings), None)
    if not (stop and stop.severity is Severity.STOP and 1 < len(stop.answers) <= _MOST_TRIALS):
        return timed
    answers = (
        _giving(each, _OutcomeReader(table, each.change(plan), mapped).read())
        for each in stop.answers
    )
    return replace(timed, findings=(replace(stop, answers=tuple(answers)), *timed.findings[1:]))


def within(days: int) -> Answer:
    """Return the answer that chooses this horizon."""
    words, text = tr("Within {horizon}", horizon=duration_words(days)), duration_text(days)
    return plan_answer(words, ("--within", text), within=text)


def sound_horizons(follow_up: FollowUp) -> list[Answer]:
    """Return the longest horizon that enough rows reach, after the usual length just below it."""
    longest = days = follow_up.longest_horizon
    for unit, least in (("months", 6), ("years", 3)):
        if (amount := int((longest + 1) / DAYS_IN[unit] - 1e-9)) >= least:
            days = min(whole_days(amount, unit), longest)
    return [within(each) for each in dict.fromkeys((days, longest)) if each]


def too_long(follow_up: FollowUp, horizon: int, column: str | None) -> Question | None:
    """Return the stop for a horizon that too few of these rows reach."""
    if follow_up.reaches(horizon):
        return None
    reached, words = int(np.count_nonzero(follow_up.days >= horizon)), duration_words(horizon)
    answers = sound_horizons(follow_up)
    return TOO_LONG.ask(column, answers, horizon=words, reached=reached, rows=len(follow_up))


def _giving(answer: Answer, trial: TimedOutcome) -> Answer:
    """Add the risk that an answer gives or, without a horizon, how long patients are followed."""
    if not (follow_up := trial.follow_up):
        return answer
    if trial.outcome and (horizon := trial.outcome.within_days):
        risk = follow_up.incidence().take(horizon, mode="clip")
        words = tr("{answer}: a risk of {risk:.1%}", answer=answer.words, risk=risk)
    else:
        years = np.median(follow_up.days) / DAYS_IN["years"]
        words = tr("{answer}: followed for {years:.2g} years", answer=answer.words, years=years)
    return replace(answer, words=words)


def _own_timing(target: Column) -> Timing | None:
    """Return the timing of an outcome that is the date of the event, or the time until it."""
    if target.different > 2 and is_dated(target):
        return Timing(event_date=target.name)
    many = len(target.frequencies[0]) > MOST_OUTCOME_VALUES
    timed = many and says("any_length", target.name) and says("until", target.name)
    return Timing(event_time=target.name) if timed else None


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

    def __init__(self, table: Table, plan: Plan, mapped: OutcomeMap | None) -> None:
        target = table.column(plan.target or "")
        self._table, self._plan = table, replace(plan, target=target.name)
        self._own = _own_timing(target)
        if self._own:
            note, outcome = EVENT_TIMES.ask(target.name), Outcome(target.name, (), ())
            mapped = OutcomeMap({}, outcome, 1.0 * target.is_filled, (note,))
        mapped = mapped or _map_status(table, target, plan)
        positive = mapped.outcome.positive if mapped.outcome else None
        self.result = TimedOutcome(**vars(mapped), column=target.name, positive=positive)

    def read(self) -> TimedOutcome:
        before = self.result.events
        try:
            self._settle()
        except Unanswered as stop:
            self._update(stop.question, outcome=None)
        if before is not None and self.result.events is not None:
            self._update(untimed=int((np.isnan(self.result.events) & ~np.isnan(before)).sum()))
        return self.result

    def _update(self, *findings: Question, **fields: object) -> None:
        ranked = sorted((*self.result.findings, *findings), key=lambda finding: finding.rank)
        self.result = replace(self.result, findings=tuple(ranked), **fields)  # type: ignore[arg-type]

    def _settle(self) -> None:
        table, plan = self._table, self._plan
        outcome, events = self.result.outcome, self.result.events
        if events is None:
            return
        timing, question = find_timing(table, plan, self._own, events)
        timing = timing and replace(timing, until=plan.until, competing=plan.competing)
        self._update(timing=timing)
        if outcome is None or (timing is None and not plan.horizon_days):
            return
        if timing is None:
            horizon = duration_words(plan.horizon_days or 0)
            raise Unanswered(NO_FOLLOW_UP.ask(outcome.column, [for_no_set_time()], horizon=horizon))
        if plan.within != EVER:
            outcome = self._with_the_lost(outcome)
            if question:
                if question.topic is NO_UNIT and not plan.within and self._is_equal(timing):
                    return
                raise Unanswered(question)
        assert self.result.events is not None
        reader = FollowUpReader(table, plan, timing, self.result.events)
        if self._own:
            reader.read_own_times(outcome.column)
        if plan.within == EVER:
            reader.leave_out_negative_times()
            findings = (*reader.findings, AT_ANY_TIME.ask(outcome.column))
            self._update(*findings, events=reader.events, outcome=replace(outcome, timing=timing))
            return
        if plan.competing:
            self._update(death_values=tuple(values_of(table.column(plan.competing))))
        deaths = find_deaths(table, plan, outcome, reader.events, timing)
        timing = replace(timing, competing=plan.competing and "")
        if deaths:
            timing = replace(timing, competing=deaths.column.name, competing_values=deaths.values)
            values = tuple(values_of(deaths.column)) if deaths.values else ()
            self._update(*filter(None, [deaths.doubt]), timing=timing, death_values=values)
        followed = reader.read(deaths)
        fatal = any(map(names_death, (outcome.column, *outcome.positive)))
        lines = follow_up_lines(timing, outcome.column, fatal)
        self._update(
            *reader.findings, *lines, timing=timing, followed=followed, events=followed.events
        )
        self._update(outcome=replace(outcome, within_days=self._horizon(timing), timing=timing))

    def _horizon(self, timing: Timing) -> int:
        """Return the horizon that is chosen, or the time for which everyone was followed."""
        follow_up, followed = self.result.follow_up, self.result.followed
        assert follow_up is not None and followed
        column, horizon = timing.time or timing.last_seen, self._plan.horizon_days
        spared = follow_up.days[follow_up.endings == Ending.CENSORED]
        if horizon is None:
            longest = int(follow_up.days.max(initial=0))
            if not longest or not _are_equal(spared, longest):
                usual = [days for days in _USUAL_HORIZONS if follow_up.reaches(days)][-2:]
                answers = list(map(within, usual)) or sound_horizons(follow_up)
                raise Unanswered(NO_HORIZON.ask(column, [*answers, for_no_set_time()]))
            horizon = int(np.median(spared))
        if (limit := follow_up.reached_as(horizon)) < horizon and follow_up.reaches(limit):
            days, endings = followed.follow_up.days, followed.follow_up.endings
            days = np.where((days == limit) & (endings == Ending.CENSORED), horizon, days)
            self._update(followed=replace(followed, follow_up=FollowUp(days, endings)))
        elif stop := too_long(follow_up, horizon, column):
            raise Unanswered(stop)
        return horizon

    def _with_the_lost(self, outcome: Outcome) -> Outcome:
        """Count a status such as "lost" or "died" as no event, now that its time is known."""
        named = {*map(category_key, self._plan.competing_values or ())}
        lost = tuple(
            value
            for value in self.result.values
            if value not in (*outcome.positive, *outcome.negative)
            if means("lost", value) or names_death(value) or category_key(value) in named
        )
        if lost:
            outcome = replace(outcome, negative=(*outcome.negative, *lost))
            self._update(events=outcome_events(self._table.column(outcome.column), outcome))
        return outcome

    def _is_equal(self, timing: Timing) -> bool:
        """Tell whether all were followed equally long, so that the unit does not matter."""
        lengths = self._table.column(timing.time or self.result.column).readings
        return _are_equal(lengths[self.result.events == 0], float(np.nanmax(lengths, initial=0)))


def _are_equal(lengths: Floats | Integers, longest: float) -> bool:
    """Tell whether nearly all of these patients were followed for the longest time."""
    return bool(len(lengths) and np.mean(lengths >= _SAME_LENGTH * longest) >= _NEARLY_ALL)
