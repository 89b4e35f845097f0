"""Conditions that the analyst is likely to want, to be offered and never applied unasked."""

import numpy as np

from hfsdr_core.schema.spelling import NO, YES
from hfsdr_core.schema.terms import means
from hfsdr_core.tables.plan import Condition, Operator, Plan
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column


def free_of_disease(table: Table, plan: Plan) -> tuple[Condition, ...]:
    """Return the conditions that leave out those who had cardiovascular disease at the start."""
    taken = {*plan.outcome_columns, *(condition.column for condition in plan.conditions)}
    return tuple(
        Condition(column.name, Operator.IS_NOT, (yes,))
        for column in table.columns
        if column.name not in taken and means("earlier_disease", column.name)
        if (yes := _yes_of(column))
    )


def value_counts(column: Column) -> dict[str, int]:
    """Return each value in its commonest spelling, with its rows. A blank is the empty text."""
    rows = np.bincount(column.identities, column.counts)
    return {
        column.text(place).strip() if identity else "": int(rows[identity])
        for identity, place in column.spellings().items()
    }


def _yes_of(column: Column) -> str | None:
    """Return how a yes/no column spells yes."""
    if column.different != 2:
        return None
    values = sorted(filter(None, value_counts(column)), key=lambda v: v.lower() in (*YES, "1"))
    return values[1] if values[0].lower() in (*NO, "0") else None
