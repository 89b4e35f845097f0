"""A condition may name patients. A study file holds digests in place of such values."""

import hashlib
import re
from collections import Counter
from dataclasses import replace

import numpy as np

from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.dates import date_text
from hfsdr_core.schema.spelling import category_key, find_name
from hfsdr_core.tables.meaning.dates import column_dates
from hfsdr_core.tables.meaning.kinds import guess_kind
from hfsdr_core.tables.meaning.measurement import may_be_stored
from hfsdr_core.tables.plan import Condition, Operator, Plan
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column

_DIGEST = re.compile(r"#[0-9a-f]{16}")
_MOST_WORDS = 2000


def singles_out(condition: Condition, column: Column) -> bool:
    """Return whether a condition's values could be a patient's number, name or date of birth."""
    if condition.operator not in (Operator.IS, Operator.IS_NOT) or not any(condition.values):
        return False
    if guess_kind(column) in (Kind.IDENTIFIER, Kind.TEXT, Kind.DATE):
        return True
    rows = Counter[str]()
    for text, count in zip(column.texts[:_MOST_WORDS].to_pylist(), column.counts, strict=False):
        rows[category_key(text)] += count
    # A number is a reading, and a value that no row has is no patient's.
    words = (key for key in map(category_key, condition.values) if rows[key] and key)
    return not column.all_plain and not all(may_be_stored(key, rows[key]) for key in words)


def concealed(plan: Plan, table: Table) -> Plan:
    """Return the plan with a digest for each value that could single out a patient."""

    def conceal(condition: Condition) -> Condition:
        place = find_name(condition.column, table.names)
        if place is not None and not singles_out(condition, table.columns[place]):
            return condition
        if place is None and condition.operator not in (Operator.IS, Operator.IS_NOT):
            return condition
        return replace(condition, values=tuple(map(_digest, condition.values)))

    return replace(plan, conditions=tuple(map(conceal, plan.conditions)))


def revealed(condition: Condition, table: Table, plan: Plan) -> Condition:
    """Return the condition with the column's own value for each digest that it has."""
    if not any(map(_DIGEST.fullmatch, condition.values)):
        return condition
    column = table.column(condition.column)
    cells = column.texts.to_pylist()
    if guess_kind(column) is Kind.DATE:
        days = np.unique(column_dates(column, plan, table.columns).days)
        cells += map(date_text, days[~np.isnan(days)])
    known = {_digest(cell): cell.strip() for cell in cells}
    return replace(condition, values=tuple(known.get(value, value) for value in condition.values))


def _digest(value: str) -> str:
    if not value or _DIGEST.fullmatch(value):
        return value
    return "#" + hashlib.sha256(category_key(value).encode(errors="replace")).hexdigest()[:16]
