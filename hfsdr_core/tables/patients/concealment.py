"""Which of the values that an analyst has typed could single out a patient.

A model leaves such values out, and a study file seals them.
"""

import hashlib
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from hfsdr_core.arrays import Flags, Integers
from hfsdr_core.evaluation.disclosure import SMALLEST_GROUP
from hfsdr_core.language import marked
from hfsdr_core.progress import Progress
from hfsdr_core.questions import Question, Severity, Step, Topic, Unanswered
from hfsdr_core.schema.coding.groups import Term
from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.dates import date_text
from hfsdr_core.schema.spelling import category_key, parse_number
from hfsdr_core.schema.terms import says
from hfsdr_core.tables.labels import code_for
from hfsdr_core.tables.meaning.dates import column_dates
from hfsdr_core.tables.meaning.kinds import guess_kind
from hfsdr_core.tables.meaning.measurement import may_be_stored
from hfsdr_core.tables.patients.identity import PatientIndex
from hfsdr_core.tables.patients.patient_key import guess_patient_key
from hfsdr_core.tables.plan import Condition, Operator, Plan, Use
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.steps_taken import SEALED

SEALED_CONDITION = Topic(
    "sealed-condition",
    Severity.STOP,
    marked(
        "The condition on {column:quoted} names patients, so the study file keeps it locked. It "
        "opens only on the computer that saved the study, or with the table that it was made from."
    ),
    marked("Put that table back in its place, or enter the condition again."),
    "--where",
    Step.PATIENTS,
)
SEALED_VALUES = Topic(
    "sealed-values",
    Severity.STOP,
    marked(
        "The choices for {column:quoted} name rare values, so the study file keeps them locked. "
        "They open only on the computer that saved the study, or with the table that it was made "
        "from."
    ),
    marked("Put that table back in its place, or make those choices again."),
    accept=marked("Go on without those values"),
)
SEALED_PHRASES = Topic(
    "sealed-phrases",
    Severity.STOP,
    marked(
        "The study's corrections to groups quote patients' records, so its file keeps them locked. "
        "They open only on the computer that saved the study, or with the table that it was made "
        "from."
    ),
    marked("Put that table back in its place, or make those corrections again."),
    accept=marked("Go on without those corrections"),
)

_DIGEST = re.compile(r"#[0-9a-f]{16}")  # as format 1 had such a value
_MONTH_END = re.compile(r"\d{4}-\d\d-(01|28|29|30|31)")
_MOST_WORDS = 2000  # past the commonest, a word is taken for rare without being counted
_DIGITS_OF_A_CUT_OFF = 3  # such as 126 mg/dL. More were copied from somebody's record.


def patients_of(columns: Sequence[Column], plan: Plan) -> Integers:
    """Return each row's patient, since a value in many rows may still be one patient's."""
    key = guess_patient_key(columns, plan, Progress())
    return PatientIndex(key).people if key else np.arange(len(columns[0].codes))


def personal_values(
    values: Iterable[str], column: Column, patients: Integers, plan: Plan
) -> set[str]:
    """Return those of a column's values that are a patient's number or date, or that few have."""
    values = set(filter(None, values))
    if _identifies(column, plan) or guess_kind(column) is Kind.DATE:
        return values
    commonest = np.argsort(-column.counts, kind="stable")[:_MOST_WORDS]
    keys = np.array([category_key(column.text(at)) for at in commonest], object)

    def is_personal(value: str) -> bool:
        code = code_for(value, column)
        cells = column.numbers == parse_number(code)
        cells[commonest] |= keys == category_key(code)
        holders = _count(patients, cells[column.codes])
        # A reading that nobody has is nobody's, but a word may be from an earlier export.
        return bool(holders or not column.all_plain) and not may_be_stored(code, holders)

    return set(filter(is_personal, values))


def singles_out(condition: Condition, column: Column, patients: Integers, plan: Plan) -> bool:
    """Return whether any of a condition's values could be one patient's own."""
    if condition.operator in (Operator.IS, Operator.IS_NOT) or _identifies(column, plan):
        return bool(personal_values(condition.values, column, patients, plan))
    text = "".join(condition.values)
    if says("birth", column.name) and guess_kind(column) is Kind.DATE:
        return not _MONTH_END.fullmatch(text)
    # A cut-off is the analyst's own, unless it was plainly read off a patient.
    bound, readings = parse_number(text), column.numbers[column.codes]
    if math.isnan(bound) or not personal_values([text], column, patients, plan):
        return False
    in_tail = min(_count(patients, readings <= bound), _count(patients, readings >= bound))
    digits = re.sub(r"\D", "", text).strip("0")
    return len(digits) > (_DIGITS_OF_A_CUT_OFF if in_tail >= SMALLEST_GROUP else 2)


def with_values(plan: Plan, change: Callable[[str, str], str]) -> Plan:
    """Return the plan with `change(column, value)` for each cell's value outside its conditions."""

    def each(column: str | None, values: tuple[str, ...] | None) -> tuple[str, ...] | None:
        return values and tuple(change(column or "", value) for value in values)

    for name, choice in plan.choices.items():
        renamed = {change(name, old): change(name, new) for old, new in _pairs(choice.renamed)}
        words = {change(name, code): word for code, word in _pairs(choice.words)}
        plan = plan.choosing(name, renamed=choice.renamed and renamed, words=choice.words and words)
    corrections = {
        key if Term.is_code_key(key) else change("", key): groups
        for key, groups in plan.grouping.corrections.items()
    }
    return replace(
        plan,
        grouping=replace(plan.grouping, corrections=corrections),
        positive=each(plan.target, plan.positive),
        negative=each(plan.target, plan.negative),
        competing_values=each(plan.competing or plan.target, plan.competing_values),
    )


def named_values(plan: Plan) -> dict[str, set[str]]:
    """Return the values that the plan names outside its conditions, by their columns."""
    named: dict[str, set[str]] = {}

    def note(column: str, value: str) -> str:
        named.setdefault(column, set()).add(value)
        return value

    with_values(plan, note)
    return named


def is_sealed(values: Iterable[str]) -> bool:
    return any(value.startswith(SEALED) for value in values)


def sealed_choices(plan: Plan) -> Iterator[Question]:
    """Ask about each column whose choices could not be unsealed, as the model would differ."""
    for column, values in named_values(plan).items():
        if is_sealed(values):
            yield SEALED_VALUES.ask(column) if column else SEALED_PHRASES.ask()


def revealed(condition: Condition, table: Table, plan: Plan) -> Condition:
    """Return the condition with the column's own value for each digest from a study of format 1."""
    if is_sealed(condition.values):
        raise Unanswered(SEALED_CONDITION.ask(condition.column))
    if not has_digests(condition):
        return condition
    column = table.column(condition.column)
    cells = column.texts.to_pylist()
    if guess_kind(column) is Kind.DATE:
        days = np.unique(column_dates(column, plan, table.columns).days)
        cells += map(date_text, days[~np.isnan(days)])
    known = {_digest(cell): cell.strip() for cell in cells}
    return replace(condition, values=tuple(known.get(value, value) for value in condition.values))


def has_digests(condition: Condition) -> bool:
    return any(map(_DIGEST.fullmatch, condition.values))


def _digest(value: str) -> str:
    return "#" + hashlib.sha256(category_key(value).encode(errors="replace")).hexdigest()[:16]


def _identifies(column: Column, plan: Plan) -> bool:
    choice = plan.choice(column.name)
    return Kind.IDENTIFIER in (choice.kind, guess_kind(column)) or choice.use is Use.PATIENT


def _count(patients: Integers, rows: Flags) -> int:
    return len(np.unique(patients[rows]))


def _pairs(words: Mapping[str, str] | None) -> Iterable[tuple[str, str]]:
    return (words or {}).items()
