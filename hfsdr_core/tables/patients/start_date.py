"""The date of prediction: a column of the table, or one day for everyone."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pyarrow as pa

from hfsdr_core.errors import InputError
from hfsdr_core.language import marked, tr
from hfsdr_core.questions import Answer, Severity, Step, Topic
from hfsdr_core.schema.dates import read_date
from hfsdr_core.schema.terms import means, says, without
from hfsdr_core.tables.answers import plan_answer
from hfsdr_core.tables.meaning.dates import holds_dates
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.roles import distinct, fill_role
from hfsdr_core.tables.steps_taken import ISO_DATE

WHICH_START = Topic(
    "which-start",
    Severity.STOP,
    marked("{columns:quoted} could each be the date of prediction."),
    marked("Choose the day on which the measurements were taken, and from which the risk runs."),
    step=Step.OUTCOME,
)
LONGEST_LENGTH = 20_000  # days; a larger number is more likely a spreadsheet's date
_EIGHT_DIGITS = 10**7  # as in 20150131, which few other numbers could be read as


def find_start(table: Table, plan: Plan, among: Iterable[Column]) -> Column | None:
    """Return the column with the date of prediction. If several could be that, stop and ask."""
    return fill_role(table, plan.start, start_candidates(among), WHICH_START, as_the_start)


def likely_start(columns: Iterable[Column]) -> Column | None:
    """Return the date of prediction if only one column can be that, where nothing can be asked."""
    found = distinct(start_candidates(columns))
    return found[0] if len(found) == 1 else None


def start_candidates(columns: Iterable[Column]) -> Iterable[Column]:
    """Yield the dates whose whole header speaks of a visit, or of entry to the study."""
    for column in columns:
        # The cells come first, as they rule out most columns at no cost.
        named = is_dated(column) and not without(column.name, "about_a_date", "entry", "visit")
        if named and not names_last_contact(column.name):
            yield column


def names_joining(name: str) -> bool:
    """Tell whether a header is that of the day on which a patient came onto the list."""
    return means("joined", name) or (
        says("entry", name) and not without(name, "about_a_date", "entry")
    )


def names_last_contact(name: str) -> bool:
    """Tell whether a header speaks of the end of follow-up, and not of its start."""
    return says("last_contact", name) and not says("entry", name)


def as_the_start(column: Column) -> Answer:
    """Return the answer that makes this column the date of prediction."""
    words = tr("From {name:quoted}", name=column.name)
    return plan_answer(words, ("--start", column.name), start=column.name)


def is_dated(column: Column) -> bool:
    """Tell whether a column that may have a role in follow-up holds dates, and not lengths."""
    if not column.all_plain:
        return holds_dates(column)
    named = says("date", column.name) and not means("years", column.name)
    least = LONGEST_LENGTH if says("last_contact", column.name) else _EIGHT_DIGITS
    large = 2 * np.count_nonzero(column.numbers > least) > len(column.numbers)
    return bool(named or large) and holds_dates(column, numbers=True)


def with_start_date(table: Table, plan: Plan) -> Table:
    """Return the table with a column for a date of prediction that is the same for everyone.

    The column is named by that date, so every later step finds it as it would any other.
    """
    if not (plan.start and ISO_DATE.fullmatch(plan.start)) or plan.start in table.names:
        return table
    day_of(plan.start)
    column = Column(plan.start, pa.array([plan.start]), np.zeros(table.rows, np.int32), "")
    return replace(table, columns=(*table.columns, column))


def day_of(text: str) -> float:
    """Return a typed date in days since 1970."""
    if not ISO_DATE.fullmatch(text) or np.isnan(day := read_date(text).days[0]):
        cause = tr("{text:quoted} is not a date.", text=text)
        raise InputError(cause, tr("Write the year, month and day, as in 2015-01-31."))
    return float(day)
