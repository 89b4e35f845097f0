"""One row for each patient: the first visit, or the last."""

import numpy as np

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.language import marked
from hfsdr_core.questions import Question, Severity, Step, Topic
from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.terms import means
from hfsdr_core.tables.meaning.dates import days_of
from hfsdr_core.tables.meaning.kinds import guess_kind, is_headed_as
from hfsdr_core.tables.plan import Plan, Visit
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column

FIRST_VISITS = Topic(
    "first-visits", Severity.NOTE, marked("Kept each patient's first visit, by {order:quoted}.")
)
LAST_VISITS = Topic(
    "last-visits", Severity.NOTE, marked("Kept each patient's last visit, by {order:quoted}.")
)
UNORDERED_VISITS = Topic(
    "unordered-visits",
    Severity.CAUTION,
    marked("No column shows the order of visits, so the order of the rows is taken for it."),
    marked("If the rows are not in order of time, name the date of prediction."),
    "--start COL",
    step=Step.PATIENTS,
)


def choose_visits(
    table: Table, patients: Integers, start: Column | None, plan: Plan
) -> tuple[Integers, Question]:
    """Return the row of each patient's first or last visit, and what told the visits' order."""
    name, times = _visit_times(table, patients, start, plan)
    last = plan.visit is Visit.LAST
    topic = UNORDERED_VISITS if not name else LAST_VISITS if last else FIRST_VISITS
    return one_row_each(patients, times, last=last), topic.ask(order=name)


def one_row_each(patients: Integers, times: Floats, *, last: bool = False) -> Integers:
    """Return each patient's earliest or latest row, in the table's order.

    A row without a time is taken only if the patient has no other, and ties go by position.
    """
    sign = -1 if last else 1
    order = np.lexsort((sign * np.arange(len(times)), sign * times, patients))
    return np.sort(order[np.diff(patients[order], prepend=patients.min(initial=0) - 1) != 0])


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
