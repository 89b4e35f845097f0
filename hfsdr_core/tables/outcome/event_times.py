"""Other outcomes in a table: yes/no columns that have a time to their event beside them."""

from collections.abc import Sequence

import numpy as np

from hfsdr_core.arrays import Flags, Floats
from hfsdr_core.language import quoted
from hfsdr_core.progress import Progress
from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.headers import names_a_duration, names_the_future, names_the_past
from hfsdr_core.schema.spelling import NO, YES, category_key
from hfsdr_core.schema.vocabulary import recognise
from hfsdr_core.tables.meaning.column_audit import ColumnReport, Role
from hfsdr_core.tables.outcome.time_columns import time_of
from hfsdr_core.tables.reading.column import Column

_MOST_TIMES, _FEWEST_EVENTS = 40, 10
_SHARED_END = 0.15  # of the rows


def timed_events(reports: Sequence[ColumnReport], progress: Progress) -> dict[str, str]:
    """Return, by name, the columns that are an event or its time, each with how that shows."""
    times = [report.column for report in reports if _could_be_time(report)]
    times = sorted(times, key=lambda column: not _is_named_as_time(column))[:_MOST_TIMES]
    ended = _ended_early(times)
    # A strong risk factor, or a site that loses its patients, cuts the outcome's own time short.
    outcome = {report.name for report in reports if report.role is Role.OUTCOME}
    unclaimed = [column for column in times if column.name not in outcome]
    # Without a telling header, a time is one that many patients' follow-up ends at.
    likely = [c for c in unclaimed if _is_named_as_time(c) or c.frequencies[1][-1] > 0.1 * c.filled]
    found = {}
    for report in reports if likely or ended else ():
        progress.check()
        if names_the_past(report.name) or (answers := _yes_or_no(report)) is None:
            continue
        column = report.column
        own = time_of(report.name, answers[column.codes], likely)
        own = own or _ended_by(answers[column.sample_codes], ended)
        if own is not None:
            found[report.name] = f"it has its own time to event, {quoted(own.name)}"
            found.setdefault(own.name, f"it is the time to {quoted(report.name)}")
    if found.keys() & {column.name for column in ended}:
        for column in ended:
            found.setdefault(column.name, "it ends when the table's other times of follow-up do")
    return found


def _could_be_time(report: ColumnReport) -> bool:
    """Tell whether a column is headed as a length of time, or spreads as one does from near 0."""
    column = report.column
    values = column.frequencies[0] if report.kind is Kind.NUMBER else np.empty(0)
    if len(values) < 4 or recognise(column.name) or names_the_past(column.name):
        return False
    if _is_named_as_time(column):
        return True
    from_zero = len(values) > 20 and 0 <= values[0] < 0.1 * values[-1]
    return bool(from_zero and np.mean(column.sample > 0) > 0.7)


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
    samples = {column: column.sample for column in times if column.different > 20}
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
    """Return the time that ends early in those with this event, and hardly ever in the others."""
    ill, well = events == 1, events == 0
    if min(ill.sum(), well.sum()) < _FEWEST_EVENTS:
        return None
    fits = {
        column: early[ill].mean()
        for column, early in ended.items()
        if early[well].mean() < 0.05 and early[ill].mean() > 0.5
    }
    return max(fits, key=fits.__getitem__, default=None)
