"""Which columns could be a length of follow-up, by their headers and their numbers."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from hfsdr_core.arrays import Floats
from hfsdr_core.schema.durations import time_unit_in
from hfsdr_core.schema.terms import header_words, means, pattern_of, says, without
from hfsdr_core.schema.vocabulary import recognise
from hfsdr_core.tables.meaning.kinds import is_headed_as
from hfsdr_core.tables.patients.start_date import LONGEST_LENGTH
from hfsdr_core.tables.reading.column import Column

NEARLY_ALL = 0.95
_FEWEST_TIMES = 4
_MOST_ROWS = 50_000


def follow_up_times(name: str, events: Floats, columns: Sequence[Column]) -> list[Column]:
    """Return the columns that could be the follow-up of the outcome `name`.

    Its own time goes before any other, and a length before the end of an interval or an age.
    """
    if own := time_of(name, events, columns):
        return [own]
    lengths = [c for c in columns if not says("an_age", c.name) and _is_follow_up(c, events)]
    # A time that only the dead have is no follow-up of the rest.
    lengths = [
        c for c in lengths if not says("death", c.name) or c.is_filled.mean() > NEARLY_ALL
    ] or lengths
    ends = (column for column in columns if _names_an_end(column.name) and _holds_lengths(column))
    return lengths or [end for end in ends if clock_starts(end, events, columns)]


def clock_starts(time: Column, events: Floats, columns: Iterable[Column]) -> list[Column]:
    """Return the columns that could say when, on the clock of `time`, each row's own begins."""
    aged = says("an_age", time.name)
    # Beside a time that names its event, a bare "time" is the visit's. Else it must start at 0.
    zeros = 0.02 if _is_visit_time(time) else 0.0

    def is_named(column: Column) -> bool:
        if says("an_age", column.name) != aged:
            return False
        at_entry = aged and not without(column.name, "an_age", "about_a_date", "entry", "visit")
        if at_entry or means("interval_start", column.name):
            return True
        if aged:
            return is_headed_as(column.name, "age")
        same_unit = time_unit_in(column.name) in (None, time_unit_in(time.name))
        return same_unit and _is_visit_time(column) and np.mean(column.sample == 0) >= zeros

    def comes_before(column: Column) -> bool:
        # Another event's follow-up would often end on the same day, as a whole age does.
        begins, ends = _by_outcome(column, events)[1], _by_outcome(time, events)[1]
        known = ~np.isnan(begins + ends)
        earlier = (begins <= ends if aged else begins < ends)[known]
        return bool(known.any() and earlier.mean() >= NEARLY_ALL)

    return [c for c in columns if c is not time and is_named(c) and comes_before(c)]


def time_of(name: str, events: Floats, columns: Iterable[Column]) -> Column | None:
    """Return the column that holds the time to the event in the yes/no column `name`, if any.

    `events` is 1, 0 or NaN for each row. Its time is named after it, or else ends at one limit,
    which many patients without the event reach and none with it.
    """
    best, found = (0.0, 0.0), None
    for column in columns:
        if column.name == name or says("beforehand", column.name) or not _holds_lengths(column):
            continue
        ill, well = _by_outcome(column, events)
        # Years of smoking are 0 or blank in those who do not smoke; a follow-up is not.
        if not len(ill) or not len(well) or np.mean(ill > 0) < 0.3 or np.mean(well > 0) < 0.7:
            continue
        named = says("any_length", column.name) and _abbreviates(_subject(column.name), name)
        limit = np.nanmax(well)
        reach = np.mean(well == limit)
        capped = reach * len(ill) >= 8 and reach >= 0.2 and np.mean(ill >= limit) <= 0.02 * reach
        capped = capped and column.different > 20 and not recognise(column.name)
        fit = (float(named) + float(capped), reach - np.mean(ill >= limit))
        if fit[0] and fit > best and np.nanmedian(ill) <= 1.5 * np.nanmedian(well):
            best, found = fit, column
    return found


def is_time_to(name: str, column: Column) -> bool:
    """Tell whether a column is headed as the time to the event `name`, and holds such times."""
    timed = says("any_length", column.name) or says("an_age", column.name)
    if not timed or says("beforehand", column.name):
        return False
    subject = _subject(without(column.name, "an_age"))
    death = says("death", name) and says("death", subject)
    return (
        not subject or death or _abbreviates(subject, name)
    ) and column.different >= _FEWEST_TIMES


def _is_follow_up(column: Column, events: Floats) -> bool:
    name = column.name
    if says("beforehand", name) or not (says("follow_up", name) or says("any_length", name)):
        return False
    if len(column.frequencies[0]) < _FEWEST_TIMES:
        return False
    ill, well = (side[~np.isnan(side)] for side in _by_outcome(column, events))
    well = well if (events == 0).any() else ill  # An outcome may be a time, with a code for none.
    if not len(well) or not 0 < np.median(well) < LONGEST_LENGTH:
        return False
    if says("follow_up", name):
        # A blood pressure at follow-up is no length of time, nor is an ejection fraction by TTE.
        timed = says("any_length", header_words(name).replace("tte", ""))
        return timed or not _subject(without(name, "follow_up"))
    if _subject(name):
        return False
    # Alone, "years" may be an age and "duration" that of a disease, unless the event cuts it short.
    return says("plainly_a_time", name) or bool(len(ill) and np.median(ill) < 0.8 * np.median(well))


def _names_an_end(name: str) -> bool:
    ending = ("last_contact", "censored", "event", "follow_up")
    aged = says("an_age", name) and any(says(term, name) for term in ending)
    return means("interval_stop", name) or (aged and not says("beforehand", name))


def _is_visit_time(column: Column) -> bool:
    timed = says("time", column.name) or time_unit_in(column.name)
    # On a clock that starts at the first visit, nothing is a month of the year or an age.
    bare = timed and not _subject(without(column.name, "visit_clock"))
    return bool(bare) and column.all_plain and column.different > 12


def _holds_lengths(column: Column) -> bool:
    """Tell whether the cells are numbers, of several sizes and mostly above 0, and no dates."""
    if column.different < _FEWEST_TIMES:
        return False
    values = column.sample[~np.isnan(column.sample)]
    return bool(2 * len(values) > len(column.sample) and 0 < np.median(values) < LONGEST_LENGTH)


def _by_outcome(column: Column, events: Floats) -> tuple[Floats, Floats]:
    """Return the numbers of the rows with the event and of those without, thinned if many."""
    step = len(events) // _MOST_ROWS + 1
    numbers, events = column.numbers[column.codes[::step]], events[::step]
    return numbers[events == 1], numbers[events == 0]


def _subject(name: str) -> str:
    """Return what a header says besides words of time: "cvd" for TIMECVD and for "days to CVD"."""
    affix = pattern_of("{run_into_a_name}")
    words = re.sub(rf"\b{affix}(to)?|{affix}\b", " ", header_words(name))
    return without(words, "about_a_length").replace(" ", "")


def _abbreviates(short: str, name: str) -> bool:
    """Tell whether `short` is a part of the name, or the name with letters left out."""
    name = header_words(name).replace(" ", "")
    letters = iter(name)
    return len(short) > 1 and (
        short in name or (short[0] == name[:1] and all(c in letters for c in short))
    )
