"""Deaths from other causes, after which a patient can no longer have the event."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from hfsdr_core.arrays import Flags, Floats
from hfsdr_core.language import marked, tr
from hfsdr_core.questions import Answer, Question, Severity, Step, Topic, Unanswered
from hfsdr_core.schema.outcome import Outcome, Timing
from hfsdr_core.schema.spelling import category_key
from hfsdr_core.schema.terms import meaning, means, says, without
from hfsdr_core.tables.answers import plan_answer
from hfsdr_core.tables.meaning.dates import column_dates
from hfsdr_core.tables.outcome.follow_up_columns import outcome_stop
from hfsdr_core.tables.outcome.values import map_outcome, plain_yes, values_of
from hfsdr_core.tables.patients.start_date import is_dated
from hfsdr_core.tables.plan import Plan, Use
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.roles import distinct

WHICH_DEATHS = outcome_stop(
    "which-deaths",
    marked("It is not clear whether the patients' own deaths are recorded in {columns:quoted}."),
    marked("A patient who dies first of another cause can no longer have the event."),
)
WHICH_VALUE_IS_DEATH = outcome_stop(
    "which-value-is-death",
    marked(
        "It is not clear which values of {column:quoted} mean death from another cause. Its "
        "values are {values:quoted}."
    ),
    option="--competing COL=V,..",
)
DEATH_BY_CUSTOM = Topic(
    "death-by-custom",
    Severity.CAUTION,
    marked(
        "Beside 0 and 1, {values:quoted} in {column:quoted} is taken as death from another cause."
    ),
    step=Step.OUTCOME,
)
EVENT_AND_DEATH = replace(
    WHICH_VALUE_IS_DEATH,
    code="event-and-death",
    cause=marked("In {column:quoted}, one value cannot be both the event and another death."),
)
DEATH_STOPS = (WHICH_DEATHS, WHICH_VALUE_IS_DEATH, EVENT_AND_DEATH)
_OF_A_DEATH = ("cause_of_death", "vital_status", "death", "alive")


@dataclass(frozen=True, eq=False)
class Deaths:
    """The column that records deaths, and who died by it."""

    column: Column
    died: Flags
    values: tuple[str, ...] = ()  # those that mean death; none if any date or cause does
    doubt: Question | None = None


def names_death(text: str) -> bool:
    """Tell whether a header or a status speaks of the patient's own death."""
    return says("death", text) and not says("anothers_death", text)


def find_deaths(
    table: Table, plan: Plan, outcome: Outcome, events: Floats, timing: Timing
) -> Deaths | None:
    """Return the deaths that are stated, or the only ones that the table records; or else ask."""
    target = table.column(outcome.column)
    if plan.competing is not None:
        return _stated(table.column(plan.competing), plan, outcome) if plan.competing else None
    if words := tuple(filter(names_death, outcome.negative)):
        return _among(target, words)
    others = tuple(value for value in outcome.negative if not _means_alive(value))
    if others and len(outcome.negative) > 1:
        if outcome.positive != ("1",) or "0" not in outcome.negative:
            raise _which_value(target, others)
        doubt = DEATH_BY_CUSTOM.ask(target.name, [_no_deaths()], values=others)
        return Deaths(target, _among(target, others).died, others, doubt)
    taken = (target.name, timing.start, *timing.later_columns)
    beforehand = (Use.OFFER, Use.FORCE, Use.OTHER_TABLE)
    free = [c for c in table.columns if c.name not in taken]
    found, unread = {}, []
    for column in (c for c in free if plan.choice(c.name).use not in beforehand):
        if deaths := _read(column, plan, named=names_death(column.name) or _is_understood(column)):
            # A column of the event's own deaths says nothing of those who were spared it.
            if (deaths.died & (events == 0)).any():
                found[column] = deaths
        elif _holds_initials(column) or (
            _is_understood(column) and 2 <= column.different <= 4 and not _is_a_time(column)
        ):
            unread.append(column)
    sure = [c for c in found if _is_understood(c) or not names_death(c.name)]
    if unread and not sure and not names_death(target.name):
        raise _which_value(unread[0], values_of(unread[0]))

    def is_part(whole: Column, part: Column) -> bool:
        ours, theirs = (found[each].died[events == 0] for each in (whole, part))
        return bool((theirs & ~ours).sum() <= 0.1 * theirs.sum())

    def fullness(column: Column) -> float:  # Dates tell more, though a few may be lacking.
        return found[column].died[events == 0].sum() * (1.1 if is_dated(column) else 1)

    different = distinct(sorted(sure or found, key=fullness, reverse=True), is_part)
    if len(different) > 1 or (different and not sure):
        answers = [*(_as_the_deaths(column.name) for column in different), _no_deaths()]
        raise Unanswered(WHICH_DEATHS.ask(None, answers, columns=[c.name for c in different]))
    return found[different[0]] if different else None


def _stated(column: Column, plan: Plan, outcome: Outcome) -> Deaths | None:
    own, values = column.name == outcome.column, plan.competing_values
    if values:
        deaths = _among(column, values)
        if own and set(deaths.values) & set(outcome.positive):
            raise _which_value(column, outcome.negative, EVENT_AND_DEATH)
        if deaths.values:
            return deaths
    elif not own and (plain := _read(column, plan, named=True)):
        return plain
    if not own and column.different <= 1 and all(map(_means_alive, values_of(column))):
        return None
    raise _which_value(column, outcome.negative if own else values_of(column))


def _is_understood(column: Column) -> bool:
    """Tell whether a header speaks of the patient's life or death, and of nothing else."""
    name = column.name
    named = any(says(term, name) for term in _OF_A_DEATH)
    return named and not without(name, *_OF_A_DEATH, "about_a_death")


def _holds_initials(column: Column) -> bool:
    """Tell whether a status may be A for alive and D for dead, though D may be discharged too."""
    if not (2 <= column.different <= 4 and says("record_status", column.name)):
        return False
    if without(column.name, "record_status", "person", "about_a_death", "follow_up", "filler"):
        return False
    sides = ("alive_initial", "dead_initial")
    return {meaning(value, sides) for value in values_of(column)} >= set(sides)


def _is_a_time(column: Column) -> bool:
    return says("span", column.name) and not says("last_contact", column.name)


def _read(column: Column, plan: Plan, named: bool) -> Deaths | None:
    """Return the deaths in dates, causes, ticks, yes and no, or words such as "dead"."""
    name = column.name
    if not column.filled or (not named and (column.all_plain or says("beforehand", name))):
        return None
    if named and is_dated(column):
        dated = column_dates(column, plan).dated
        return None if says("alive", name) else Deaths(column, dated)
    if named and (says("cause_of_death", name) or column.different == 1):
        living = [_means_alive(text) or means("no_date", text) for text in column.texts.to_pylist()]
        died = column.is_filled & ~np.array(living)[column.codes]
        return None if died.all() or says("alive", name) else Deaths(column, died)
    values = values_of(column)
    if (words := tuple(filter(names_death, values))) and not says("anothers_death", name):
        return _among(column, words)
    # Under "vital status", 1 is as often alive as dead.
    if named and not says("vital_status", name) and (sides := plain_yes(column)):
        return _among(column, sides[says("alive", name) :][:1])
    return None


def _among(column: Column, values: tuple[str, ...]) -> Deaths:
    if column.different == 1:
        same = {*map(category_key, values)} & {*map(category_key, values_of(column))}
        return Deaths(column, column.is_filled & bool(same), values if same else ())
    mapped = map_outcome(column, Plan(positive=values))
    if mapped.outcome is None or mapped.events is None:
        return Deaths(column, np.zeros(len(column.codes), bool))
    return Deaths(column, mapped.events == 1, mapped.outcome.positive)


def _means_alive(value: str) -> bool:
    return category_key(value) == "0" or means("well", value) or means("lost", value)


def _which_value(
    column: Column, values: Iterable[str], topic: Topic = WHICH_VALUE_IS_DEATH
) -> Unanswered:
    answers = [*(_as_the_deaths(column.name, value) for value in values), _no_deaths()]
    return Unanswered(topic.ask(column.name, answers, values=[*values_of(column)]))


def _as_the_deaths(name: str, value: str | None = None) -> Answer:
    if value is None:
        words = tr("Deaths are in {name:quoted}", name=name)
        return plan_answer(words, ("--competing", name), competing=name, competing_values=None)
    words, option = tr("{value:quoted} is a death", value=value), ("--competing", f"{name}={value}")
    return plan_answer(words, option, competing=name, competing_values=(value,))


def _no_deaths() -> Answer:
    option = ("--competing", "none")
    return plan_answer(tr("No deaths are recorded"), option, competing="", competing_values=None)
