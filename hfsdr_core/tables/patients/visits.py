"""One row for each patient: the first visit, or the last."""

import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.language import marked
from hfsdr_core.questions import Question, Severity, Step, Topic
from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.terms import means
from hfsdr_core.tables.meaning.dates import days_of
from hfsdr_core.tables.meaning.kinds import guess_kind, is_headed_as
from hfsdr_core.tables.plan import Plan, Visit
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column

VISITS_IN_ORDER = Topic(
    "visits-in-order", Severity.NOTE, marked("The order of visits is that of {order:quoted}.")
)
UNORDERED_VISITS = Topic(
    "unordered-visits",
    Severity.CAUTION,
    marked("No column shows the order of visits, so the rows are assumed to be in order of time."),
    marked("If the rows are not in order of time, name the date of prediction."),
    "--start COL",
    step=Step.PATIENTS,
)


def choose_visits(
    table: Table, patients: Integers, start: Column | None, plan: Plan
) -> tuple[Integers, Question]:
    """Return the row of each patient's first or last visit, and what told the visits' order."""
    name, times = _visit_times(table, patients, start, plan)
    rows = one_row_each(patients, times, last=plan.visit is Visit.LAST)
    return rows, (VISITS_IN_ORDER if name else UNORDERED_VISITS).ask(order=name)


def one_row_each(patients: Integers, times: Floats, *, last: bool = False) -> Integers:
    """Return each patient's earliest or latest row, in the table's order.

    A row without a time is taken only if the patient has no other, and ties go by position.
    """
    sign = -1 if last else 1
    order = np.lexsort((sign * np.arange(len(times)), sign * times, patients))
    return np.sort(order[np.diff(patients[order], prepend=patients.min(initial=0) - 1) != 0])


def best_rows(patients: Integers, usable: Flags, preference: Floats) -> Integers:
    """Return for each patient from 0 their usable row of the lowest preference, or else -1."""
    candidates = np.flatnonzero(usable)
    best = candidates[one_row_each(patients[candidates], preference[candidates])]
    rows = np.full(patients.max() + 1, -1)
    rows[patients[best]] = best
    return rows


def deciding_rows(patients: Integers, events: Floats, order: Floats) -> Integers:
    """Return each patient's first row with the event, or else their last that has an outcome."""
    preference = np.where(events == 1, order - 2 * (order.max() + 1), -order)
    return best_rows(patients, ~np.isnan(events), preference)


def _visit_times(
    table: Table, patients: Integers, start: Column | None, plan: Plan
) -> tuple[str | None, Floats]:
    """Return the column that best tells a patient's visits apart in time, and its values."""
    if start is not None and start.different > 1:
        dated = guess_kind(start) is Kind.DATE
        return start.name, days_of(start, table.columns, plan) if dated else start.readings
    others = [column for column in table.columns if column.name not in plan.outcome_columns]
    dates = (column for column in others if guess_kind(column) is Kind.DATE)
    counters = (c for c in others if means("visit_number", c.name))
    ages = (c for c in others if is_headed_as(c.name, "age"))
    for columns in (dates, counters, ages):
        for column in (column for column in columns if _tells_apart(column, patients)):
            times = days_of(column, table.columns, plan) if columns is dates else column.readings
            if np.isnan(times).mean() < 0.5:
                return column.name, times
    return None, np.zeros(table.rows)


def _tells_apart(column: Column, patients: Integers) -> bool:
    """Return whether most of a patient's further rows have a value of their own."""
    people = len(np.unique(patients))
    pairs = len(np.unique(patients.astype(np.int64) * len(column.texts) + column.codes))
    return 2 * (pairs - people) > len(patients) - people
