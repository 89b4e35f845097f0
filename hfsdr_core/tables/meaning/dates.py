"""Whether a column holds dates, their order of day and month, and the question if that is open."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from hfsdr_core.arrays import Flags, Floats
from hfsdr_core.formats.text_arrays import matches
from hfsdr_core.language import marked, tr
from hfsdr_core.questions import Question, Severity, Topic, Unanswered
from hfsdr_core.schema.dates import DateOrder, Dates, read_dates
from hfsdr_core.schema.spec import Origin
from hfsdr_core.schema.terms import says
from hfsdr_core.tables.answers import column_answer
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.reading.column import Column

DATE_ORDER_OPTION = "--date-order"
DAY_OR_MONTH = Topic(
    "day-or-month",
    Severity.STOP,
    marked(
        "The dates of {column:quoted}, such as {cell:quoted}, do not show whether the day or the "
        "month comes first."
    ),
    marked("Say which: dmy, mdy or ymd."),
    DATE_ORDER_OPTION,
)
ORDER_WORDS = {
    DateOrder.DAY_FIRST: marked("Day first"),
    DateOrder.MONTH_FIRST: marked("Month first"),
    DateOrder.YEAR_FIRST: marked("Year first"),
}
_SAMPLE = 500
_MOST = 0.7  # of the cells that say anything; the rest may be remarks
_MANY_DATES = 12  # more different dates than this are no strays in a column of words
# Every date has this, so most columns are spared the slow look.
_MAY_BE_A_DATE = r"\d{4}|\d[^\d]+\d\d?[^\d]+\d|\d[^\d]{3,}\d\d"


@dataclass(frozen=True, eq=False)
class ColumnDates:
    """What each row of a column of dates says."""

    column: Column
    of_texts: Dates

    @property
    def days(self) -> Floats:
        """Return the days since 1970, or NaN where there is no date."""
        return self.of_texts.days[self.column.codes]

    @property
    def times(self) -> Floats:
        """Return the time of day as a share of the day, or NaN where none is given."""
        return self.of_texts.times[self.column.codes]

    @property
    def dated(self) -> Flags:
        """Flag the rows that have a date, even one whose day and month are in doubt."""
        return (~np.isnan(self.of_texts.days) | self.of_texts.doubted)[self.column.codes]

    @property
    def unreadable(self) -> Flags:
        """Flag the rows that are filled in, and yet not read."""
        return self.of_texts.unreadable[self.column.codes]

    @property
    def placeholders(self) -> Flags:
        """Flag the rows that hold something which stands for no date, such as 1970-01-01."""
        return np.isnan(self.days) & ~self.unreadable & self.column.is_filled

    @property
    def question(self) -> Question | None:
        """Return what stops training while the order of day and month is in doubt."""
        cell = self.of_texts.two_way
        return _day_or_month(self.column.name, cell) if cell else None


def holds_dates(column: Column, *, numbers: bool = False) -> bool:
    """Tell whether most of a column's cells, blanks and placeholders aside, are dates.

    Set `numbers` if its header or its role says so: a year or a spreadsheet's day is then a date.
    """
    if column.all_plain and not numbers:
        return False
    places = np.flatnonzero(~column.blank)
    places = places[:: len(places) // _SAMPLE + 1]
    texts, rows = column.texts.take(places), column.counts[places]
    if not matches(texts, _MAY_BE_A_DATE).any():
        return False
    dates = read_dates(texts, numbers=numbers, rows=0 * rows)  # here even 1970-01-01 is one
    dated = ~np.isnan(dates.days) | dates.doubted
    said = dated | dates.unreadable
    # One word, such as "no", may stand in most rows of a column of the dates of events.
    varied = dated.sum() > max(_MANY_DATES, _MOST * said.sum())
    return bool(varied or rows[dated].sum() > _MOST * rows[said].sum())


def column_dates(column: Column, plan: Plan, beside: Iterable[Column] = ()) -> ColumnDates:
    """Read a column that is known to hold dates."""
    order, origin = date_order(column, plan, beside)
    # Where its own cells show the order, all of them know better than the first.
    order = None if origin is Origin.CELLS else order
    return ColumnDates(column, column.dates(order, births=says("birth", column.name)))


def date_order(
    column: Column, plan: Plan, beside: Iterable[Column]
) -> tuple[DateOrder | None, Origin]:
    """Return the order of day and month that the plan gives, the cells show, or others agree on."""
    if order := plan.choice(column.name).date_order:
        return order, Origin.ANALYST
    if not (own := column.date_format).two_way:
        return own.order, Origin.CELLS
    orders = {
        plan.choice(other.name).date_order
        or (other.date_format.order if holds_dates(other) else None)
        for other in beside
        if other.name != column.name
    } - {None}
    order = orders.pop() if len(orders) == 1 else None
    # A column whose own cells contradict the others is still in doubt.
    fits = order and not (column.dates(order).unreadable & own.doubted).any()
    return order if fits else None, Origin.TABLE


def _day_or_month(name: str, cell: str) -> Question:
    answers = [
        column_answer(tr(words), [DATE_ORDER_OPTION, f"{name}={order}"], name, date_order=order)
        for order, words in ORDER_WORDS.items()
    ]
    return DAY_OR_MONTH.ask(name, answers, cell=cell)


def days_of(column: Column, beside: Iterable[Column], plan: Plan) -> Floats:
    """Return each row's date in days. Stop and ask if its day and month could be swapped."""
    dates = column_dates(column, plan, beside)
    if dates.question:
        raise Unanswered(dates.question)
    return dates.days
