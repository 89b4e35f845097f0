"""A step of the plan that cannot be carried out, and the readings that may come to that."""

from hfsdr_core.arrays import Floats
from hfsdr_core.errors import InputError
from hfsdr_core.questions import Finding, Weight
from hfsdr_core.tables.meaning.dates import column_dates
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column


class Refusal(InputError):
    """An error that also knows the option which settles it, and the column that it concerns."""

    def __init__(self, cause: str, remedy: str, option: str = "", column: str | None = None):
        super().__init__(cause, remedy)
        self.option, self.column = option, column

    @classmethod
    def of(cls, stop: Finding) -> "Refusal":
        """Return the error that a finding which stops training amounts to."""
        return cls(stop.cause, stop.remedy, stop.option, stop.column)


def as_finding(error: InputError) -> Finding:
    """Return the finding that stops training until this error is mended."""
    column, option = (error.column, error.option) if isinstance(error, Refusal) else (None, "")
    return Finding(column, error.cause, Weight.STOP, error.remedy, option)


def days_of(column: Column, table: Table, plan: Plan) -> Floats:
    """Return each row's date in days. Refuse a column whose day and month could be swapped."""
    dates = column_dates(column, plan, table.columns)
    if question := dates.question:
        raise Refusal.of(question)
    return dates.days
