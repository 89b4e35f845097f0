"""Which rows meet a condition."""

import math
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hfsdr_core.arrays import Flags, Floats
from hfsdr_core.formats.text_arrays import lowered
from hfsdr_core.language import listed, quoted
from hfsdr_core.questions import Question, Severity, Unanswered, uncoded
from hfsdr_core.schema.dates import read_date
from hfsdr_core.schema.spelling import category_key, parse_number, synonyms
from hfsdr_core.tables.meaning.labels import code_for
from hfsdr_core.tables.meaning.missing_codes import missing_codes
from hfsdr_core.tables.plan import Condition, Operator, Plan
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.refusal import days_of, uncoded_stop
from hfsdr_core.tables.steps_taken import ISO_DATE, condition_words

OPTION = "--where"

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
        raise uncoded_stop(
            f"The condition {quoted(text)} is not understood.",
            "Write a column, one of = != < <= > >=, and a value, such as age>=40.",
        )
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
    findings = []
    if absent := [quoted(value) for value, rows in found.items() if value and not rows.any()]:
        cause = f"No row has {listed(absent)} in {quoted(column.name)}."
        findings.append(
            uncoded(column.name, cause, Severity.CAUTION, "Check the condition.", OPTION)
        )
    return (equal if condition.operator is Operator.IS else ~equal), findings


def leaves_nobody(condition: Condition, column: Column) -> Unanswered:
    """Return the refusal of a condition that none of this column's rows meets."""
    filled = np.flatnonzero(~column.blank)
    commonest = filled[np.argsort(-column.counts[filled], kind="stable")[:6]]
    if not len(filled):
        held = "is empty"
    elif column.all_plain and len(filled) > len(commonest):
        held = f"runs from {np.nanmin(column.numbers):g} to {np.nanmax(column.numbers):g}"
    else:
        held = f"holds values such as {listed(quoted(column.text(at)) for at in commonest)}"
    return uncoded_stop(
        f"The condition “{condition_words(condition)}” leaves nobody: among the rows before it, "
        f"{quoted(column.name)} {held}.",
        "Change or remove the condition.",
        OPTION,
    )


def _readings_and_bound(
    condition: Condition, column: Column, table: Table, plan: Plan
) -> tuple[Floats, float]:
    text = condition.values[0] if len(condition.values) == 1 else ""
    if ISO_DATE.fullmatch(text):
        readings, bound, kind = days_of(column, table, plan), read_date(text).days[0], "dates"
    else:
        known = np.where(np.isin(column.numbers, missing_codes(column)), np.nan, column.numbers)
        readings, bound, kind = known[column.codes], parse_number(text), "numbers"
    if math.isnan(bound):
        raise uncoded_stop(
            f"In the condition “{condition_words(condition)}”, {quoted(text)} is neither a number "
            "nor a date.",
            "Write a number such as 40, or a date such as 2020-01-31.",
            OPTION,
        )
    if np.isnan(readings).all():
        raise uncoded_stop(
            f"{quoted(column.name)} holds no {kind} to compare with {text}.",
            "Compare numbers with a number, and dates with a date such as 2020-01-31.",
            OPTION,
        )
    return readings, bound


def _rows_equal(value: str, column: Column, table: Table, plan: Plan) -> Flags:
    if ISO_DATE.fullmatch(value):
        return days_of(column, table, plan) == read_date(value).days[0]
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
    return equal[column.codes]
