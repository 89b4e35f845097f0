"""What in a table's structure shows that a column comes after the date of prediction."""

from collections.abc import Iterator, Sequence

import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.language import marked
from hfsdr_core.progress import Progress
from hfsdr_core.questions import Question, Severity, Topic
from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.headers import names_a_duration, names_the_future
from hfsdr_core.schema.spelling import NO, YES, category_key
from hfsdr_core.schema.terms import says, without
from hfsdr_core.schema.vocabulary import recognise
from hfsdr_core.tables.meaning.class_counts import count_classes
from hfsdr_core.tables.meaning.column_audit import ColumnReport, Role
from hfsdr_core.tables.meaning.dates import column_dates
from hfsdr_core.tables.outcome.clues import time_of
from hfsdr_core.tables.outcome.leaks import (
    BEYOND_CHANCE,
    FEWEST,
    lowest_are_ill,
    trend,
)
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.reading.column import Column

DATED_LATER = Topic(
    "dated-later",
    Severity.NOTE,
    marked(
        "The date of {column:quoted}, in {date:quoted}, is after the date of prediction in "
        "{share:.0%} of the rows that have one."
    ),
)
HAS_OWN_TIME = Topic(
    "has-own-time",
    Severity.NOTE,
    marked("{event:quoted} is an event during follow-up: {time:quoted} is the time to it."),
)
ENDS_WITH_FOLLOW_UP = Topic(
    "ends-with-follow-up",
    Severity.NOTE,
    marked("{column:quoted} ends when the table's other times of follow-up do."),
)
TIME_TO_OUTCOME = Topic(
    "time-to-outcome",
    Severity.NOTE,
    marked(
        "{column:quoted} looks like the time to the outcome: it starts near 0, and only patients "
        "with the outcome have its lowest values."
    ),
)
LATER_AGE = Topic(
    "later-age",
    Severity.NOTE,
    marked("{column:quoted} looks like the age at the end of a follow-up from {age:quoted}."),
)

_MOST_MISTAKES = 0.05  # so many of the rows may break a rule by mistake
_SHARED_END = 0.15  # two measurements are never equal in so many of the rows
_MANY_VALUES = 20  # with fewer, a column may be a grade or a count
_LONGEST_FOLLOW_UP = 40  # years
_MOST_TIMES, _MOST_ROWS = 40, 20_000  # to stay quick


def dated_later(
    reports: Sequence[ColumnReport], start: str | None, plan: Plan, rows: Integers
) -> Iterator[Question]:
    """Find the columns whose own date, such as `LDL date` beside `LDL`, is after `start`."""
    columns = {report.name: report.column for report in reports}
    dates = [each.column for each in reports if each.kind is Kind.DATE and each.name != start]
    if start is None or start not in columns or not dates:
        return
    inputs = [(_subject(each.name), each.name) for each in reports if each.measurement]
    for date in dates:
        subject = _subject(date.name)
        names = [name for own, name in inputs if subject and own == subject]
        if len(names) != 1:  # Of two readings, nothing says whose date it is.
            continue
        first, own = (
            column_dates(each, plan, columns.values()).days[rows] for each in (columns[start], date)
        )
        gaps = (own - first)[~np.isnan(own - first)]
        if len(gaps) and (share := np.mean(gaps > 0)) > _MOST_MISTAKES:
            yield DATED_LATER.ask(names[0], date=date.name, share=share)


def timed_events(reports: Sequence[ColumnReport], progress: Progress) -> Iterator[Question]:
    """Find the yes/no columns that have a time to their own event, and all such times."""
    times = [report.column for report in reports if _could_be_time(report)]
    times = sorted(times, key=lambda column: not _is_named_as_time(column))[:_MOST_TIMES]
    ended = _ended_early(times)
    # A strong risk factor, or a site that loses its patients, cuts the outcome's own time short.
    outcome = {report.name for report in reports if report.role is Role.OUTCOME}
    likely = [
        column
        for column in times
        if column.name not in outcome
        # Without a telling header, a time is one that many patients' follow-up ends at.
        and (_is_named_as_time(column) or column.frequencies[1][-1] > _SHARED_END * column.filled)
    ]
    claimed = set()
    for report in reports if likely or ended else ():
        progress.check()
        if says("beforehand", report.name) or (answers := _yes_or_no(report)) is None:
            continue
        own = time_of(report.name, answers[report.column.codes], likely)
        if own := own or _ended_by(answers[report.column.sample_codes], ended):
            claimed.add(own)
            for name in (report.name, own.name):
                yield HAS_OWN_TIME.ask(name, event=report.name, time=own.name)
    if claimed & ended.keys():
        yield from (ENDS_WITH_FOLLOW_UP.ask(column.name) for column in ended)
    for report in reports:
        is_time = report.column in times and _starts_at_zero(report.column)
        if is_time and report.seen and lowest_are_ill(report.seen):
            yield TIME_TO_OUTCOME.ask(report.name)


def later_ages(reports: Sequence[ColumnReport], rows: Integers, ill: Flags) -> Iterator[Question]:
    """Find the columns that give the length of follow-up when an age is taken from them."""
    step = len(rows) // _MOST_ROWS + 1
    ages, like_ages = [], {}
    for each in (each for each in reports if each.kind is Kind.NUMBER and each.used):
        assert each.measurement and each.values is not None
        if each.measurement.quantity in (None, "age"):
            like_ages[each.name] = each.values[each.column.codes[rows[::step]]]
            ages += [each.name] * (each.measurement.quantity == "age")
    for age in ages:
        for name, numbers in like_ages.items():
            if _is_later_age(numbers, like_ages[age], ill[::step]):
                yield LATER_AGE.ask(name, age=age)


def _subject(name: str) -> tuple[str, ...]:
    """Return what a header is about, which is the same for `LDL (mmol/L)` and `Date of LDL`."""
    words = without(name, "bare_date", "filler")
    known = recognise(name) or recognise(words)
    # Many diseases are one quantity, but each has its own date.
    return tuple(quantity.key for quantity, _ in known if quantity.units) or tuple(words.split())


def _is_later_age(numbers: Floats, ages: Floats, events: Flags) -> bool:
    """Tell whether numbers are some years beyond the age, and fewer in those with the outcome."""
    known = ~np.isnan(numbers - ages)
    numbers, ages, events = numbers[known], ages[known], events[known]
    gaps = numbers - ages
    # An age in whole years may be up to a year below the same age with its fraction.
    if not len(gaps) or np.mean((gaps <= -1) | (gaps > _LONGEST_FOLLOW_UP)) > _MOST_MISTAKES:
        return False
    if gaps.std() >= numbers.std() or np.median(gaps) <= 0:
        return False
    # Among patients of one age, so that a number which just rises with age does not pass.
    gaps = gaps - np.polyval(np.polyfit(ages, gaps, 1), ages) if ages.std() else gaps
    return trend(count_classes(gaps, np.arange(len(gaps)), events).counts) < -BEYOND_CHANCE


def _could_be_time(report: ColumnReport) -> bool:
    """Tell whether a column is headed as a length of time, or spreads as one does from near 0."""
    column = report.column
    if report.kind is not Kind.NUMBER or recognise(column.name) or says("beforehand", column.name):
        return False
    return _starts_at_zero(column) or _is_named_as_time(column)


def _starts_at_zero(column: Column) -> bool:
    values = column.frequencies[0]
    return bool(len(values) > _MANY_VALUES and 0 <= values[0] < 0.1 * values[-1])


def _is_named_as_time(column: Column) -> bool:
    return names_a_duration(column.name) or names_the_future(column.name)


def _yes_or_no(report: ColumnReport) -> Floats | None:
    """Return 1, 0 or NaN for each text of a yes/no column; None for any other column."""
    if report.measurement is None or report.values is None or len(report.measurement.levels) != 2:
        return None
    first, second = (category_key(level.value) for level in report.measurement.levels)
    return 1 - report.values if first in YES and second in NO else report.values


def _ended_early(times: Sequence[Column]) -> dict[Column, Flags]:
    """Find times that share one end of follow-up, and for each, the sampled rows that end sooner.

    Patients free of two events have the same time for both, which two measurements never do.
    """
    samples = {column: column.sample for column in times if column.different > _MANY_VALUES}
    family = [
        column
        for column, sample in samples.items()
        if any(
            np.mean((sample == other) & (sample > 0)) > _SHARED_END
            for other in samples.values()
            if other is not sample
        )
    ]
    if not family:
        return {}
    end = np.fmax.reduce([samples[column] for column in family])
    return {column: samples[column] < end for column in family}


def _ended_by(events: Floats, ended: dict[Column, Flags]) -> Column | None:
    """Return the time that ends early in most with this event, and hardly ever in the others."""
    ill, well = events == 1, events == 0
    if min(ill.sum(), well.sum()) < FEWEST:
        return None
    fits = {
        column: early[ill].mean()
        for column, early in ended.items()
        if early[well].mean() < _MOST_MISTAKES and early[ill].mean() > 0.5
    }
    return max(fits, key=fits.__getitem__, default=None)
