"""A step of the plan that cannot be carried out, and the readings that may come to that."""

from hfsdr_core.arrays import Floats
from hfsdr_core.questions import Severity, Unanswered, uncoded
from hfsdr_core.tables.meaning.dates import column_dates
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column


def uncoded_stop(
    cause: str, remedy: str, option: str = "", column: str | None = None
) -> Unanswered:
    """Return a stop that has yet to be given a topic of its own."""
    return Unanswered(uncoded(column, cause, Severity.STOP, remedy, option))


def days_of(column: Column, table: Table, plan: Plan) -> Floats:
    """Return each row's date in days. Refuse a column whose day and month could be swapped."""
    dates = column_dates(column, plan, table.columns)
    if question := dates.question:
        raise Unanswered(question)
    return dates.days
