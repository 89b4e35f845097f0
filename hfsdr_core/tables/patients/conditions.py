"""Which rows meet a condition."""

import math
import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hfsdr_core.arrays import Flags, Floats
from hfsdr_core.formats.text_arrays import lowered
from hfsdr_core.language import marked, tr
from hfsdr_core.questions import Question, Severity, Step, Topic, Unanswered
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.dates import read_date
from hfsdr_core.schema.ranges import outside_range
from hfsdr_core.schema.spec import ColumnSpec, State
from hfsdr_core.schema.spelling import EITHER_MARK, category_key, parse_number, synonyms
from hfsdr_core.schema.units import match_unit, to_model_unit
from hfsdr_core.tables.labels import code_for
from hfsdr_core.tables.meaning.cell_findings import decimal_question
from hfsdr_core.tables.meaning.dates import days_of
from hfsdr_core.tables.meaning.specs import spec_of
from hfsdr_core.tables.plan import Condition, Operator, Plan
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.cells import read_cells
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.steps_taken import ISO_DATE, condition_words

OPTION = "--where"

NOT_UNDERSTOOD = Topic(
    "condition-not-understood",
    Severity.STOP,
    marked("The condition {text:quoted} is not understood."),
    marked("Write a column, one of = != < <= > >=, and a value, such as age>=40."),
    step=Step.PATIENTS,
)
ABSENT_VALUE = Topic(
    "condition-value-absent",
    Severity.CAUTION,
    marked("No row has {values:quoted} in {column:quoted}."),
    marked("Check the condition."),
    OPTION,
    Step.PATIENTS,
)
NOT_COMPARABLE = Topic(
    "condition-not-comparable",
    Severity.STOP,
    marked("{column:quoted} holds nothing that can be compared with {text:quoted}."),
    marked("Compare numbers with a number in their unit, and dates with one such as 2020-01-31."),
    OPTION,
    Step.PATIENTS,
)
WHICH_UNIT = Topic(
    "condition-unit",
    Severity.STOP,
    marked("The cells of {column:quoted} are in {units}, and {text} could be in more than one."),
    marked("Write the unit after the number in the condition."),
    OPTION,
    Step.PATIENTS,
)
LEAVES_NOBODY = Topic(
    "condition-leaves-nobody",
    Severity.STOP,
    marked("The condition “{condition}” leaves nobody. {held}"),
    marked("Change or remove the condition."),
    OPTION,
    Step.PATIENTS,
)

_COMPARISONS = {
    Operator.BELOW: np.less,
    Operator.AT_MOST: np.less_equal,
    Operator.ABOVE: np.greater,
    Operator.AT_LEAST: np.greater_equal,
}
_SIGN = re.compile(r"!=|<=|>=|==|[=<>]")
_MOST_WORDS = 2000  # past this many different cells, only case and outer spaces are ignored


def parse_condition(text: str, names: tuple[str, ...] = ()) -> Condition:
    """Read `Site=North,City` or `age>=40`. `names` are headers, which may hold signs too."""
    splits = [(text[: at.start()].strip(), at[0], text[at.end() :]) for at in _SIGN.finditer(text)]
    if not splits or not splits[-1][0]:
        raise Unanswered(NOT_UNDERSTOOD.ask(text=text))
    name, sign, rest = next((each for each in splits if each[0] in names), splits[0])
    operator = Operator(sign.replace("==", "="))
    values = [rest] if operator in _COMPARISONS else rest.split(",")
    return Condition(name, operator, tuple(value.strip() for value in values))


def rows_meeting(condition: Condition, table: Table, plan: Plan) -> tuple[Flags, list[Question]]:
    """Return whether each row meets the condition. A blank is neither below nor above anything."""
    column = table.column(condition.column)
    if compare := _COMPARISONS.get(condition.operator):
        readings, bound = _readings_and_bound(condition, column, table, plan)
        return compare(readings, bound), []
    found = {
        value: _rows_equal(code_for(value, column), column, table, plan)
        for value in condition.values
    }
    equal = np.any([np.zeros(table.rows, bool), *found.values()], axis=0)
    absent = [value for value, rows in found.items() if value and not rows.any()]
    findings = [ABSENT_VALUE.ask(column.name, values=absent)] if absent else []
    return (equal if condition.operator is Operator.IS else ~equal), findings


def leaves_nobody(condition: Condition, column: Column) -> Unanswered:
    """Return the refusal of a condition that none of this column's rows meets."""
    filled = column.commonest_first[~column.blank[column.commonest_first]]
    commonest = filled[:6]
    if not len(filled):
        held = tr("In the rows before it, {column:quoted} is empty.", column=column.name)
    elif column.all_plain and len(filled) > len(commonest):
        held = tr(
            "In the rows before it, {column:quoted} runs from {low:g} to {high:g}.",
            column=column.name,
            low=np.nanmin(column.numbers),
            high=np.nanmax(column.numbers),
        )
    else:
        held = tr(
            "In the rows before it, {column:quoted} holds values such as {values:quoted}.",
            column=column.name,
            values=[column.text(at) for at in commonest],
        )
    return Unanswered(
        LEAVES_NOBODY.ask(column.name, condition=condition_words(condition), held=held)
    )


def _readings_and_bound(
    condition: Condition, column: Column, table: Table, plan: Plan
) -> tuple[Floats, float]:
    text = condition.values[0] if len(condition.values) == 1 else ""
    if ISO_DATE.fullmatch(text):
        readings, bound = days_of(column, table.columns, plan), read_date(text).days[0]
    else:
        spec = spec_of(column, plan, kind=Kind.NUMBER)
        cells = read_cells(column, spec)
        if column.two_way and not spec.decimal and (cells.states == State.UNREADABLE).any():
            raise Unanswered(decimal_question(column))
        readings, bound = cells.usable[column.codes], _bound(text, column, spec.measurement)
    if np.isnan(readings - bound).all():
        raise Unanswered(NOT_COMPARABLE.ask(column.name, text=text))
    # Converting a unit must not carry a reading that equals the bound across it.
    return np.where(np.isclose(readings, bound, rtol=1e-14, atol=0), bound, readings), bound


def _bound(text: str, column: Column, measurement: Measurement) -> float:
    """Return a bound in the column's unit. A bare one is in that of the cells' units that fits."""
    plain = replace(measurement, missing_codes=())
    own = ColumnSpec(plain, EITHER_MARK).read(text)[0]
    units = {match_unit(plain, typed) for typed in column.typed_units} | {plain.unit}
    if len(units - {None}) < 2 or math.isnan(parse_number(text)):
        return own
    ways = {unit: to_model_unit(plain, own, unit) for unit in sorted(filter(None, units))}
    fitting = [way for way in ways.values() if not outside_range(plain, np.array(way))]
    if len(fitting) > 1:
        raise Unanswered(WHICH_UNIT.ask(column.name, units=list(ways), text=text))
    return fitting[0] if fitting else own


def _rows_equal(value: str, column: Column, table: Table, plan: Plan) -> Flags:
    if ISO_DATE.fullmatch(value):
        return days_of(column, table.columns, plan) == read_date(value).days[0]
    if not value:
        equal = column.blank
    elif len(column.texts) <= _MOST_WORDS:
        wanted, keys = category_key(value), list(map(category_key, column.texts.to_pylist()))
        same = synonyms({wanted, *keys})
        equal = np.array([same.get(key, key) == same.get(wanted, wanted) for key in keys])
    else:
        words = lowered(column.texts)
        equal = pc.equal(words, pa.scalar(value.lower())).to_numpy(zero_copy_only=False)
        # Long numbers lose digits as floats.
        if abs(number := parse_number(value)) < 1e15:
            equal = equal | (column.numbers == number)
    if value and column.typed_units and not math.isnan(parse_number(value)):
        spec = spec_of(column, plan, kind=Kind.NUMBER)
        bound = _bound(value, column, spec.measurement)
        equal = equal | np.isclose(read_cells(column, spec).values, bound, rtol=1e-14, atol=0)
    return equal[column.codes]
