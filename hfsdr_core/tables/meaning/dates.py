"""A table's column as dates, with the question to ask if its day and month could be swapped."""

from collections.abc import Iterable
from dataclasses import dataclass

from hfsdr_core.arrays import Flags, Floats
from hfsdr_core.language import quoted
from hfsdr_core.questions import Question, Severity, uncoded
from hfsdr_core.schema.dates import DateOrder, read_dates
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.reading.column import Column

DATE_ORDER_OPTION = "--date-order"
_SAMPLE = 500


@dataclass(frozen=True, eq=False)
class ColumnDates:
    days: Floats  # (rows,) since 1970; NaN where there is no date
    unreadable: Flags  # (rows,) filled in, and yet not read
    question: Question | None  # stops training, while the order of day and month is in doubt


def column_dates(
    column: Column, plan: Plan, beside: Iterable[Column] = (), *, latest: float | None = None
) -> ColumnDates:
    """Read a column that is known to hold dates.

    If neither the plan nor its cells give the order of day and month, it takes that on which the
    columns `beside` it in the same table agree. `latest` is as for `read_dates`.
    """
    order = plan.choice(column.name).date_order
    dates = read_dates(column.texts, order, numbers=True, latest=latest)
    if dates.two_way and (order := _shared_order(column, beside, plan)):
        shared = read_dates(column.texts, order, numbers=True, latest=latest)
        # A column whose own cells contradict the others is still in doubt.
        dates = dates if shared.unreadable.any() else shared
    question = None
    if dates.two_way:
        question = uncoded(
            column.name,
            f"The dates of {quoted(column.name)}, such as {quoted(dates.two_way)}, do not show "
            "whether the day or the month comes first.",
            Severity.STOP,
            "Say which: dmy, mdy or ymd.",
            DATE_ORDER_OPTION,
        )
    return ColumnDates(dates.days[column.codes], dates.unreadable[column.codes], question)


def date_order(column: Column, plan: Plan, beside: Iterable[Column]) -> DateOrder | None:
    """Return the order that the plan gives or, if the first cells are in doubt, that of others."""
    order = plan.choice(column.name).date_order
    if order is None and read_dates(column.texts[:_SAMPLE]).two_way:
        return _shared_order(column, beside, plan)
    return order


def _shared_order(column: Column, beside: Iterable[Column], plan: Plan) -> DateOrder | None:
    orders = {
        plan.choice(other.name).date_order or read_dates(other.texts[:_SAMPLE]).order
        for other in beside
        if other.name != column.name
    } - {None}
    return orders.pop() if len(orders) == 1 else None
