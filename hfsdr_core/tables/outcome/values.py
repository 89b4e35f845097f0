"""Which values of the outcome column mean disease."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from hfsdr_core.arrays import Floats
from hfsdr_core.evaluation.disclosure import SMALLEST_GROUP
from hfsdr_core.language import marked, marked_plural, tr, trn
from hfsdr_core.questions import Answer, Question, Severity, Step, Topic
from hfsdr_core.schema.columns import Kind, Level, Measurement
from hfsdr_core.schema.outcome import Outcome
from hfsdr_core.schema.spec import ColumnSpec
from hfsdr_core.schema.spelling import NO, YES, category_key, code_of, tidy
from hfsdr_core.schema.terms import means, says
from hfsdr_core.tables.answers import plan_answer
from hfsdr_core.tables.meaning.measurement import may_be_stored
from hfsdr_core.tables.meaning.missing_codes import are_spelled_as_codes, missing_codes
from hfsdr_core.tables.outcome.account import EVENT_VALUES
from hfsdr_core.tables.patients.repeats import Patients
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.cells import read_cells
from hfsdr_core.tables.reading.column import Column

MOST_OUTCOME_VALUES = 20
NO_TWO_GROUPS = Topic(
    "outcome-not-two-groups",
    Severity.STOP,
    marked_plural(
        "The outcome {column:quoted} has {count} different value, so it does not divide the "
        "patients into those with and without disease.",
        "The outcome {column:quoted} has {count} different values, so it does not divide the "
        "patients into those with and without disease.",
    ),
    marked("Choose a column that does, in a table with patients of both kinds."),
    step=Step.OUTCOME,
)
WHICH_VALUES = Topic(
    "which-values",
    Severity.STOP,
    marked("It is not clear which values of {column:quoted} mean disease, and which do not."),
    marked("Its values are {values:quoted}."),
    "--positive V,.. or --negative V,..",
    Step.OUTCOME,
)
NO_SUCH_VALUE = replace(
    WHICH_VALUES,
    code="no-such-value",
    cause=marked("The outcome {column:quoted} has no value {value:quoted}."),
)
_MOST_ANSWERS = 4


@dataclass(frozen=True, eq=False)
class OutcomeMap:
    """The outcome column as far as it is settled."""

    values: dict[str, int]  # each value, in order, with its rows
    outcome: Outcome | None  # None until the analyst says
    events: Floats | None  # (rows,) 1, 0 or NaN; a trial split while `outcome` is None
    findings: tuple[Question, ...] = ()
    proposed: bool = False  # by the audit, not stated by the analyst


def outcome_events(column: Column, outcome: Outcome) -> Floats:
    """Return for each row 1, 0, or NaN if its cell is blank or none of the outcome's values."""
    levels = _as_levels((*outcome.negative, *outcome.positive))
    places = read_cells(column, ColumnSpec(levels)).values
    return np.where(np.isnan(places), np.nan, places >= len(outcome.negative))[column.codes]


def likely_target(columns: Iterable[Column]) -> str | None:
    """Return a column whose header plainly calls it the outcome, to offer first."""
    for column in columns:
        if means("usual_target", column.name) and 2 <= column.different <= 5:
            return column.name
    return None


def map_outcome(column: Column, plan: Plan) -> OutcomeMap:
    """Divide a column's values into disease and no disease, as is stated or plain; or else ask."""
    if not 2 <= column.different <= MOST_OUTCOME_VALUES:
        return OutcomeMap({}, None, None, (NO_TWO_GROUPS.ask(column.name, count=column.different),))
    values = values_of(column)
    decided = _decided(column, values)

    def unsettled(topic: Topic, value: str = "") -> OutcomeMap:
        # The checks for leaks need only two groups, not to know which is ill.
        first = min(decided, key=lambda value: (value != "0", -values[value]), default="")
        trial = Outcome(column.name, tuple(v for v in decided if v != first), (first,))
        answers = [as_disease(each, values[each]) for each in decided]
        answers = answers if 1 < len(answers) <= _MOST_ANSWERS else []
        if len(decided) > 2 and (first == "0" or means("well", first)):
            words = tr("All but {value:quoted} are disease", value=first)
            answers.append(
                plan_answer(words, ("--negative", first), positive=None, negative=(first,))
            )
        stop = topic.ask(column.name, answers, values=list(values), value=value)
        return OutcomeMap(values, None, outcome_events(column, trial), (stop,))

    positive: tuple[str, ...]
    proposed = plan.positive is None and plan.negative is None
    if proposed:
        plain = _plain_positive(column, decided)
        if plain is None:
            return unsettled(WHICH_VALUES)
        positive, negative = (plain,), tuple(value for value in decided if value != plain)
    else:
        (positive, lost), (negative, lost_too) = (
            _find(stated or (), values) for stated in (plan.positive, plan.negative)
        )
        # A grade that no patient has is harmless. A mistyped word would make its patients healthy.
        typos = [text for text in (*lost, *lost_too) if not _is_code(text)]
        if (lost or lost_too) and (not positive + negative or (typos and len(decided) > 2)):
            return unsettled(NO_SUCH_VALUE, (typos or lost or lost_too)[0])
        rest = tuple(value for value in decided if value not in positive + negative)
        positive = rest if plan.positive is None else positive
        negative = _surely_healthy(rest, positive, values) if plan.negative is None else negative
    if not positive or not negative or set(positive) & set(negative):
        return unsettled(WHICH_VALUES)
    outcome = Outcome(column.name, positive, negative)
    note = EVENT_VALUES.ask(column.name, positive=positive, negative=negative)
    return OutcomeMap(values, outcome, outcome_events(column, outcome), (note,), proposed)


def events_in(table: Table, plan: Plan) -> Floats:
    """Return 1, 0 or NaN for each row, where any date is an event. Nothing is asked."""
    if plan.target not in table.names:
        return np.full(table.rows, np.nan)
    events = map_outcome(target := table.column(plan.target), plan).events
    return np.where(target.is_filled, 1.0, np.nan) if events is None else events


def as_disease(value: str, rows: int) -> Answer:
    """Return the answer that makes this value, which so many rows have, the disease."""
    words = trn(
        "{value:quoted} is disease ({count} row)",
        "{value:quoted} is disease ({count} rows)",
        rows,
        value=value,
    )
    return plan_answer(words, ("--positive", value), positive=(value,), negative=None)


def plain_yes(column: Column) -> tuple[str, ...]:
    """Return how a column of yes and no, or of 1 and 0, spells the two; nothing for any other."""
    values = _decided(column, values_of(column))
    if values == ["0", "1"]:
        return "1", "0"
    sides = (*_find(["yes"], values)[0], *_find(["no"], values)[0]) if len(values) == 2 else ()
    return sides if len(sides) == 2 else ()


def values_of(column: Column) -> dict[str, int]:
    """Return the values of a status in order, with their rows; none if it has too many."""
    if column.different > MOST_OUTCOME_VALUES:
        return {}
    rows, spellings = Counter[str](), dict[str, str]()
    for place in column.commonest_first:
        if not column.blank[place]:
            key = column.key(place)
            rows[key] += int(column.counts[place])
            spellings.setdefault(key, key if _is_code(key) else tidy(column.text(place)))
    order = sorted(rows, key=lambda key: (float(key) if _is_code(key) else math.inf, key))
    return {spellings[key]: rows[key] for key in order}


def _is_code(key: str) -> bool:
    return not math.isnan(code_of(key))


def _decided(column: Column, values: dict[str, int]) -> list[str]:
    """Return the values that are an outcome: no "unknown", code for it, or word among numbers."""
    words = [value for value in values if not _is_code(value)]
    stray = sum(values[word] for word in words) <= 0.05 * sum(values.values())
    stray = stray and len(values) - len(words) >= 2
    numbers = np.array([code_of(value) for value in values])
    # A single digit may be an outcome's own code, unless it stands beside two others.
    codes = set(numbers[are_spelled_as_codes(numbers) & ((numbers <= -9) | (numbers > 9))])
    if len(values) > 2:
        beside = {9: (numbers[numbers != 9] <= 4).all(), -1: {0, 1} <= set(numbers)}
        codes.update(missing_codes(column), filter(beside.get, beside))
    return [
        value
        for value in values
        if not (means("unknown", value) or means("lost", value) or value.startswith(("#", "?")))
        and code_of(value) not in codes
        and not (stray and value in words)
    ]


def _surely_healthy(
    rest: tuple[str, ...], positive: tuple[str, ...], values: dict[str, int]
) -> tuple[str, ...]:
    """Of the values not called disease, return those that may be taken for health unasked.

    Beside a plain yes and no, another word is no answer; nor is a remark that a few rows have.
    """
    words = [value for value in rest if not _is_code(value)]
    if any(category_key(v) in YES for v in positive) and any(category_key(v) in NO for v in rest):
        return tuple(v for v in rest if category_key(v).split()[0].strip(",;:") in (*NO, "0"))
    common = tuple(v for v in rest if v not in words or values[v] >= SMALLEST_GROUP)
    return common or rest


def storable(
    column: Column, values: tuple[str, ...], patients: Patients, beside: tuple[str, ...] = ()
) -> tuple[str, ...]:
    """Return those values that enough patients share for a model to keep them.

    The column's other values, `beside` them, show which spellings are synonyms.
    """
    if not values:
        return values
    places = read_cells(column, ColumnSpec(_as_levels((*values, *beside)))).values
    places = places[column.codes[patients.rows]]
    who = patients.rows if patients.numbers is None else patients.numbers
    holders = (int(np.count_nonzero(np.bincount(who[places == at]))) for at in range(len(values)))
    return tuple(compress(values, map(may_be_stored, values, holders)))


def _plain_positive(column: Column, values: list[str]) -> str | None:
    """Return the yes of yes and no, unless the header makes it good news; or the like."""
    for ill, well in (("death", "alive"), ("present", "absent")) if len(values) == 2 else ():
        named = [value for value in values if means(ill, value)]
        if len(named) == 1 and any(means(well, value) for value in values):
            return named[0] if ill == "death" or not says("good_news", column.name) else None
    headers = (column.name, column.labels.title)
    either_way = ("good_news", "censored", "vital_status")
    doubt = any(says(term, header) for term in either_way for header in headers)
    return None if doubt else next(iter(plain_yes(column)), None)


def _find(stated: Iterable[str], values: Iterable[str]) -> tuple[tuple[str, ...], list[str]]:
    """Return the column's own spelling of each stated value, and those that it does not have."""
    levels = _as_levels(values)
    places = {text: ColumnSpec(levels).read(text)[0] for text in stated}
    found = sorted({int(place) for place in places.values() if not math.isnan(place)})
    lost = [text for text, place in places.items() if math.isnan(place)]
    return tuple(levels.levels[place].value for place in found), lost


def _as_levels(values: Iterable[str]) -> Measurement:
    return Measurement("", Kind.CATEGORY, levels=tuple(map(Level, values)))
