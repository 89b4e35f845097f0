"""What the columns of a table of results are: its date, and its tests, whether wide or long."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hfsdr_core.language import listed, quoted
from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.headers import names_a_duration
from hfsdr_core.schema.spelling import header_words
from hfsdr_core.schema.vocabulary import recognise
from hfsdr_core.tables.meaning.kinds import guess_kind, is_headed_as
from hfsdr_core.tables.plan import Join
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.refusal import uncoded_stop

DATE_OPTION = "--join-date"

_TEST = (
    r"\b(tests?|analyte|analysis|analyse|parameter|component|item|measure(ment)?|variable|assay"
    r"|observation|investigation|loinc|code|name|label|description|prueba|examen|untersuchung)\b"
)
_VALUE = r"\b(value|valuenum|val|results?|reading|wert|messwert|ergebnis|valor|valeur|resulta\w+)\b"
_UNIT = r"\b(units?|uom|valueuom|einheit|unidad|unite|unita)\b"
_ITEMS = r"\b(diagnos\w*|dx|icd\w*|problems?|conditions?|drugs?|medic\w+|meds?|atc|prescri\w+|rx)\b"
_OF_BIRTH = r"\b(birth\w*|dob|born|geburt\w*|nacimiento|naissance)\b"
_OF_AN_END = r"\b(end|stop|until|expir\w+|export\w*|extract\w*|print\w*|modified|updated)\b"
_OF_CONTACT = r"\b(last|follow ?up|censor\w*)\b"
_OF_AN_OUTCOME = rf"\b(event|death|died|deceased|outcome)\b|{_OF_CONTACT}"
_OF_A_SAMPLE = r"\b(sampl\w+|collect\w*|specimen|taken|drawn|start\w*|measured|observed)\b"


@dataclass(frozen=True, eq=False)
class Shape:
    """The roles of a table's columns, other than its patient number."""

    date: Column | None  # when each row was measured
    values: tuple[Column, ...]  # in a long table, only one
    test: Column | None  # in a long table, what each row measured
    units: dict[str, Column]  # by the name of the column of values
    late: tuple[str, ...] = ()  # the values that were recorded along with an outcome


def find_shape(other: Table, key: Column, join: Join, *, repeats: bool, undated: bool) -> Shape:
    """Work out the roles. `repeats` says whether any patient has several rows."""
    rest = [column for column in other.columns if column is not key]
    dates = [column for column in rest if guess_kind(column) is Kind.DATE]
    rest = [column for column in rest if column not in dates]
    units = [column for column in rest if _says(_UNIT, column) and not holds_numbers(column)]
    measured = [column for column in rest if holds_numbers(column)]
    date = None
    if join.date:
        date = other.column(join.date)
    elif join.date is None and not undated and rest:
        date = _date_of_results(other, dates, repeats and bool(measured))
    if long := _test_and_value(rest, measured, units) or _by_values(
        key, date, rest, measured, units
    ):
        test, value = long
        return Shape(date, (value,), test, {value.name: units[0]} if units else {})
    pairs = zip(other.columns, other.columns[1:], strict=False)
    beside = {value.name: unit for value, unit in pairs if value in measured and unit in units}
    left = (key, date, *beside.values())
    values = tuple(column for column in other.columns if column not in left)
    late = () if date else _recorded_later(rest, dates, has_outcome=undated)
    return Shape(date, values, None, beside, late)


def holds_numbers(column: Column) -> bool:
    """Return whether most of a column's filled cells are numbers."""
    return 2 * int(column.counts[~np.isnan(column.numbers)].sum()) > column.filled


def holds_items(column: Column) -> bool:
    """Return whether each cell is a diagnosis or a drug, so that a patient's rows add up."""
    return _says(_ITEMS, column) and column.different > 2 and guess_kind(column) is not Kind.DATE


def counts_time(column: Column) -> bool:
    """Return whether a column places each row in time by a number, such as the day of a study."""
    is_timed = names_a_duration(column.name) and not recognise(column.name)
    return is_timed and holds_numbers(column)


def is_last_contact(column: Column) -> bool:
    """Return whether, of several dates in this column, a patient's latest is the one to keep."""
    return _says(_OF_CONTACT, column)


def _date_of_results(other: Table, dates: Sequence[Column], serial: bool) -> Column | None:
    """Return the date of each row's results. A birth or an outcome is a value like any other."""
    dates = [date for date in dates if not _says(f"{_OF_BIRTH}|{_OF_AN_END}", date)]
    plain = [date for date in dates if not _says(_OF_AN_OUTCOME, date)]
    dates = plain or (dates if serial else [])
    dates = [date for date in dates if _says(_OF_A_SAMPLE, date)] or dates
    if len(dates) > 1:
        raise uncoded_stop(
            f"{other.title} has several dates: {listed(quoted(date.name) for date in dates)}.",
            "Say which is the date of its results.",
            DATE_OPTION,
        )
    return dates[0] if dates else None


def _test_and_value(
    rest: Sequence[Column], measured: Sequence[Column], units: Sequence[Column]
) -> tuple[Column, Column] | None:
    """Return the columns of a long table that name a test and hold its result."""
    values = [column for column in measured if _says(_VALUE, column)]
    if not values and len(measured) == 1:
        values = list(measured)
    values = [column for column in values if not recognise(column.name)]
    if not values:
        return None
    value = max(values, key=lambda column: column.filled)
    few = [
        c for c in rest if c is not value and c not in units and 2 * len(c.texts) <= len(c.codes)
    ]
    tests = [column for column in rest if column is not value and _names_tests(column)]
    if not tests and _says(_VALUE, value):
        tests = [column for column in few if _says(_TEST, column)]
        tests.sort(key=holds_numbers)  # a name before a code
    return (tests[0], value) if tests else None


def _by_values(
    key: Column,
    date: Column | None,
    rest: Sequence[Column],
    measured: Sequence[Column],
    units: Sequence[Column],
) -> tuple[Column, Column] | None:
    """Find a long table under unknown headers: one number, whose meaning another column gives."""
    if len(measured) != 1 or recognise(measured[0].name) or 2 * key.different > key.filled:
        return None
    value, rows = measured[0], np.flatnonzero(~np.isnan(measured[0].readings))
    ranks = np.argsort(np.argsort(value.numbers))[value.codes[rows]].astype(float)
    occasions = key.codes[rows].astype(np.int64)
    if date:
        occasions = occasions * len(date.texts) + date.codes[rows]
    for test in (c for c in rest if c is not value and c not in units and not holds_items(c)):
        if not 2 <= len(test.texts) <= len(rows) / 5:
            continue
        codes = test.codes[rows]
        means = np.bincount(codes, ranks) / np.maximum(np.bincount(codes), 1)
        told_apart = len(np.unique(occasions * len(test.texts) + codes))
        if told_apart > 1.5 * len(np.unique(occasions)) or means[codes].var() > ranks.var() / 2:
            return test, value
    return None


def _recorded_later(
    values: Sequence[Column], dates: Sequence[Column], *, has_outcome: bool
) -> tuple[str, ...]:
    """Name the values of a table of follow-up, or those that come only with a death or event."""
    ends = [date for date in dates if _says(_OF_AN_OUTCOME, date)]
    follows_up = has_outcome and any(not _says(_OF_BIRTH, date) for date in dates)

    def comes_with(value: Column, end: Column) -> bool:
        alone = value.is_filled & ~end.is_filled
        return not is_last_contact(end) and int(alone.sum()) <= 0.05 * value.filled

    return tuple(
        value.name
        for value in values
        if not is_headed_as(value.name, "sex")
        if follows_up or any(comes_with(value, end) for end in ends)
    )


def _names_tests(column: Column) -> bool:
    commonest = column.commonest_first[:30]
    known = (recognise(column.text(at)) for at in commonest if len(column.text(at)) > 2)
    return any(quantity.units for found in known for quantity, _ in found)


def _says(pattern: str, column: Column) -> bool:
    return bool(re.search(pattern, header_words(column.name)))
