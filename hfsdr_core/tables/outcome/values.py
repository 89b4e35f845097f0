"""Which values of the outcome column mean disease."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from hfsdr_core.arrays import Floats
from hfsdr_core.evaluation.disclosure import SMALLEST_GROUP
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.language import listed, quoted
from hfsdr_core.questions import Question, Severity, uncoded
from hfsdr_core.schema.columns import Kind, Level, Measurement
from hfsdr_core.schema.headers import names_good_news
from hfsdr_core.schema.outcome import Outcome
from hfsdr_core.schema.spec import ColumnSpec
from hfsdr_core.schema.spelling import NO, YES, category_key, code_of, counted, tidy
from hfsdr_core.tables.meaning.measurement import may_be_stored
from hfsdr_core.tables.meaning.missing_codes import missing_codes
from hfsdr_core.tables.patients.repeats import Patients
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.reading.cells import read_cells
from hfsdr_core.tables.reading.column import Column

MOST_OUTCOME_VALUES = 20
# Unless the analyst names them, these are rows without an outcome rather than healthy patients.
_UNDECIDED = re.compile(
    r"un(k|kn|known|clear|certain|sure|determined|confirmed|adjudicated|verified|available)"
    r"|(not|never) (yet )?(known|done|sure|asked|stated|reported|assessed|applicable|evaluable"
    r"|adjudicated|documented|traced|reached|contacted|followed( up)?)|no (data|answer|info\w*"
    r"|follow ?up|contact|response|record)|do(n't| not) know|dk|nk|n/k|nd|n\.d|ni|nr|pending|tbd"
    r"|inconclusive|indeterminate|equivocal|los[st]( to (follow ?up|fu))?|ltfu|refused|declined"
    r"|withdr[ae]wn?( consent)?|drop(ped)? ?out|moved( away)?|emigrated|#.*|\?+"
    r"|unbekannt|unklar|k\.a|keine angabe|inconnue?|ne sait pas|desconocido|no sabe|desconhecido"
    r"|ignorado|sconosciuto|onbekend|okänd|ukjent|nieznany|неизвестно|нет данных"
    r"|不详|未知|不明|失访|-9+|(77+|88+|99+)"
)
_USUAL_TARGETS = ("target", "outcome", "disease", "class", "label", "event", "diagnosis", "num")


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
        if column.name.casefold() in _USUAL_TARGETS and 2 <= column.different <= 5:
            return column.name
    return None


def map_outcome(column: Column, plan: Plan) -> OutcomeMap:
    name = quoted(column.name)
    if not 2 <= column.different <= MOST_OUTCOME_VALUES:
        cause = (
            f"The outcome {name} has {counted(column.different, 'different value')}, so it does "
            "not divide the patients into those with and without disease."
        )
        remedy = "Choose a column that does, in a table with patients of both kinds."
        return OutcomeMap({}, None, None, (uncoded(column.name, cause, Severity.STOP, remedy),))
    values = _values(column)
    decided = _decided(column, values)

    def unsettled(cause: str, remedy: str = "Say which of them mean disease.") -> OutcomeMap:
        # The checks for leaks need only two groups, not to know which is ill.
        first = min(decided, key=lambda value: (value != "0", -values[value]), default="")
        trial = Outcome(column.name, tuple(v for v in decided if v != first), (first,))
        shown = listed((f"{quoted(v)} ({rows:,})" for v, rows in values.items()), 10)
        cause = f"{cause} Its values are {shown}."
        stop = uncoded(column.name, cause, Severity.STOP, remedy, "--positive or --negative")
        return OutcomeMap(values, None, outcome_events(column, trial), (stop,))

    positive: tuple[str, ...]
    proposed = plan.positive is None and plan.negative is None
    if proposed:
        plain = _plain_positive(column.name, decided)
        if plain is None:
            return unsettled(f"It is not plain which values of the outcome {name} mean disease.")
        positive, negative = (plain,), tuple(value for value in decided if value != plain)
    else:
        (positive, lost), (negative, lost_too) = (
            _find(stated or (), values) for stated in (plan.positive, plan.negative)
        )
        # A grade that no patient has is harmless. A mistyped word would make its patients healthy.
        typos = [text for text in (*lost, *lost_too) if not _is_code(text)]
        if (lost or lost_too) and (not positive + negative or (typos and len(decided) > 2)):
            return unsettled(
                f"The outcome {name} has no value {quoted((typos or lost or lost_too)[0])}."
            )
        rest = tuple(value for value in decided if value not in positive + negative)
        positive = rest if plan.positive is None else positive
        negative = _surely_healthy(rest, positive, values) if plan.negative is None else negative
    if not positive or not negative or set(positive) & set(negative):
        return unsettled(
            f"The values of the outcome {name} are not divided into disease and no disease.",
            "Mark at least one as disease, and leave at least one as no disease.",
        )
    outcome = Outcome(column.name, positive, negative)
    sides = (
        f"{listed(map(quoted, side), 10)} ({counted(sum(values[v] for v in side), 'row')})"
        for side in (positive, negative)
    )
    note = uncoded(column.name, "In {}, disease is {}; no disease is {}.".format(name, *sides))
    return OutcomeMap(values, outcome, outcome_events(column, outcome), (note,), proposed)


def _values(column: Column) -> dict[str, int]:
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
    codes = set(missing_codes(column))
    if len(values) > 2 and all(code_of(value) <= 4 for value in values if value != "9"):
        codes.add(9)
    if {"0", "1"} <= set(values):
        codes.add(-1)
    return [
        value
        for value in values
        if not _UNDECIDED.fullmatch(category_key(value))
        and not (len(values) > 2 and code_of(value) in codes)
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


def stored_outcome(column: Column, outcome: Outcome, patients: Patients) -> Outcome:
    """Return the outcome without the words that too few of the patients share."""
    if not (values := (*outcome.negative, *outcome.positive)):
        return outcome
    places = read_cells(column, ColumnSpec(_as_levels(values))).values
    places = places[column.codes[patients.rows]]
    who = Outcomes(places >= len(outcome.negative), patients.numbers)
    kept = {
        value
        for place, value in enumerate(values)
        if may_be_stored(value, who.count_patients(places == place))
    }
    positive, negative = (
        tuple(value for value in side if value in kept)
        for side in (outcome.positive, outcome.negative)
    )
    return replace(outcome, positive=positive, negative=negative)


def _plain_positive(name: str, values: list[str]) -> str | None:
    if len(values) != 2 or names_good_news(name):
        return None
    if values == ["0", "1"]:
        return "1"
    yes, no = (_find([word], values)[0] for word in ("yes", "no"))
    return yes[0] if yes and no else None


def _find(stated: Iterable[str], values: Iterable[str]) -> tuple[tuple[str, ...], list[str]]:
    """Return the column's own spelling of each stated value, and those that it does not have."""
    levels = _as_levels(values)
    places = {text: ColumnSpec(levels).read(text)[0] for text in stated}
    found = sorted({int(place) for place in places.values() if not math.isnan(place)})
    lost = [text for text, place in places.items() if math.isnan(place)]
    return tuple(levels.levels[place].value for place in found), lost


def _as_levels(values: Iterable[str]) -> Measurement:
    return Measurement("", Kind.CATEGORY, levels=tuple(map(Level, values)))
