"""Dates in their usual spellings, read as whole days since 1 January 1970.

A column has one order of day and month. Where its cells do not show which, those that could be
read two ways are left unread, and the caller asks.
"""

import re
from dataclasses import dataclass
from datetime import date
from functools import cache, cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.schema.date_order import DateOrder as DateOrder
from hfsdr_core.schema.spelling import BLANKS, header_words, tidy
from hfsdr_core.schema.terms import words


@dataclass(frozen=True, eq=False)
class Dates:
    """What each of a column's texts says."""

    days: Floats  # NaN where there is no date
    unreadable: Flags  # filled in, and yet not read
    order: DateOrder | None  # as told or shown; None if in doubt, or no cell needs one
    doubted: Flags  # unread only because the order is in doubt
    two_way: str | None  # the first of those, such as 03/04/2020
    clocks: pa.Array  # each text in lower case, from which `times` are read when wanted

    @cached_property
    def times(self) -> Floats:
        """Return the time of day as a share of the day, or NaN where none is written."""
        found = pc.extract_regex(self.clocks, _CLOCK)
        hour, minute, second = (
            pc.cast(pc.utf8_lpad(part, 1, "0"), pa.float64()).to_numpy(zero_copy_only=False)
            for part in found.flatten()[:3]
        )
        half = found.field("half")
        am, pm = (pc.equal(half, letter).to_numpy(zero_copy_only=False) for letter in "ap")
        hour = np.where(am | pm, hour % 12 + 12 * pm, hour)
        times = (3600 * hour + 60 * minute + second) / 86_400
        serial = pc.match_substring_regex(self.clocks, r"^\d{5}[.,]\d+$")
        shares = pc.replace_substring_regex(self.clocks.filter(serial), r"^\d+.", "0.")
        times[serial.to_numpy(zero_copy_only=False)] = pc.cast(shares, pa.float64()).to_numpy()
        return np.where(np.isnan(self.days) | (times >= 1), np.nan, times)


_CLOCK = (
    r"(?:,? +(?:(?:at|um|à|às|a las|-) )?|[t:_])(?P<hour>\d\d?)[:h](?P<minute>\d\d)"
    r"(?::(?P<second>\d\d)(?:[.,]\d+)?)? ?(?:(?P<half>[ap])\.? ?m\.?|uhr|h)?"
    r" ?(?:z|utc|gmt|[a-z]{1,3}t)? ?(?:[+-][\d:]+)?(?: \([^)]*\))?"
)
_BARE_CLOCK = re.sub(r"\(\?P<\w+>", "(?:", _CLOCK)  # twice as quick to take away
_LETTER = r"[^\x00-@\[-`{-~]"  # far quicker to compile than the class of all letters
_YEAR, _ANY_YEAR = r"(?P<year>\d{4})", r"'?(?P<year>\d{4}|\d\d)(?: ?г\.?)?"
_MONTH, _NAME = r"(?P<month>\d\d?)", rf"(?P<month>{_LETTER}{{3,12}})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º)?"
_MARK, _GAP, _WEEKDAY = (
    r" ?[-/. ] ?",
    r"(?: de | of |[-/., ]{0,3})",
    rf"(?:{_LETTER}+(?:-feira)?\.?,? (?:den )?)?",
)
# A date without its day is taken at the middle of the month.
_SPELLINGS = (
    rf"{_WEEKDAY}{_YEAR}{_MARK}{_MONTH}{_MARK}{_DAY}\.?",
    rf"{_YEAR}[年년] ?{_MONTH}[月월] ?{_DAY}[日일]",
    rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?:\.0|t?\d{{4}}(?:\d\d)?(?:z|[+-]\d{{4}})?)?",
    rf"{_WEEKDAY}{_DAY}{_GAP}{_NAME}{_GAP}{_ANY_YEAR}",
    rf"{_WEEKDAY}{_NAME}{_GAP}{_DAY}[-/., ]+{_ANY_YEAR}",
    rf"{_YEAR}{_GAP}{_NAME}{_GAP}{_DAY}",
    rf"{_YEAR}[-/]{_MONTH}",
    rf"{_MONTH}[-/]{_YEAR}",
    rf"{_NAME}{_GAP}{_YEAR}",
)
_THREE_NUMBERS = _WEEKDAY + r"(?P<a>\d\d?)[-/.] ?(?P<b>\d\d?)[-/.] ?(?P<c>\d{4}|\d\d)\.?"
# What programs write for "no date": noughts, an empty mask, a word, or a year that never comes.
_NEVER = r"(0001|1582|1753|2[4-9]\d\d|[3-9]\d{3})"
_NO_DATE = (
    rf"^([-0/.:_ ]*|(nan\W?)+|{_NEVER}\D.*\D.*|.*\D.*\D{_NEVER}|9999\d{{4}}"
    r"|1899\D12\D3[01]|(3[01]\D12|12\D3[01])\D1899|1900\D?01\D?0[01]|0?[01]\D0?[01]\D1900)$"
)
# Records are shifted by up to two centuries to hide who is in them, and ages over 89 by three.
_FIRST_YEAR, _LAST_YEAR = 1790, 2399
_EPOCH = date(1970, 1, 1).toordinal()
_SPREADSHEET_EPOCH = date(1899, 12, 30).toordinal() - _EPOCH
_SERIALS = (3654, 73050)  # a spreadsheet's day numbers from 1910 to 2099
# The day 0 of various programs, and the far ends that databases use. These can also be true dates.
_STOCK_DAYS = (
    "1800-01-01 1840-12-31 1901-01-01 1904-01-01 1960-01-01 1969-12-31 1970-01-01 "
    "2099-01-01 2099-09-09 2099-12-31 2100-01-01 2100-12-31 2199-12-31 2200-01-01"
)
_PLACEHOLDERS = np.array(_STOCK_DAYS.split(), "datetime64[D]").astype(float)
_NEAR_DAYS = 3 * 365  # a true date has others of its column this near
_HEAP = 5  # and is not this many times as common as the commonest of them
# Up to this share of the cells that show an order may be typing errors.
_MOST_MISTYPED = 0.05


def read_dates(
    texts: pa.Array,
    order: DateOrder | None = None,
    *,
    numbers: bool = False,
    latest: float | None = None,
    rows: Integers | None = None,
    births: bool = False,
) -> Dates:
    """Read a column's different texts, which so many `rows` have each.

    Set `numbers` if the column is known to hold dates: 44941 is then a spreadsheet's day, 202301 a
    month and 1956 a year. A year of two digits is the last that puts the date on or before the day
    `latest`, which by default is today for `births`, and else a year from now.

    A day such as 1970-01-01 is no date if it stands apart from the others, or far more rows have
    it. One date of birth may well stand apart.
    """
    latest = today() + (0 if births else 366) if latest is None else latest
    lowered = pc.utf8_lower(pc.utf8_trim_whitespace(texts))
    bare = pc.replace_substring_regex(lowered, f"{_BARE_CLOCK}(?:$| )", " ")
    encoded = pc.dictionary_encode(pc.ascii_trim_whitespace(bare))
    cells, places = encoded.dictionary, encoded.indices.to_numpy()
    days, order, doubted = _read_three_numbers(cells, order, latest)
    blank = pc.or_(
        pc.is_in(cells, pa.array(sorted({*BLANKS, *words("no_date")}))),
        pc.match_substring_regex(cells, _NO_DATE),
    ).to_numpy(zero_copy_only=False)
    for spelling in _SPELLINGS:
        rest = np.flatnonzero(np.isnan(days) & ~blank)
        if not len(rest):
            break
        found, parts = _extract(cells.take(rest), spelling)
        days[rest[found]] = _days(parts["year"], parts["month"], parts.get("day", 15), latest)
    if numbers:
        found, parts = _extract(cells, r"(?P<number>\d{4,6})(?:[.,]\d*)?")
        days[found] = _read_numbers(parts["number"])
    days[blank] = np.nan
    unreadable, doubted = np.isnan(days) & ~blank, doubted & ~blank
    days[_are_placeholders(days, np.bincount(places, rows, len(days)), births)] = np.nan
    two_way = cells[int(doubted.argmax())].as_py() if doubted.any() else None
    return Dates(days[places], unreadable[places], order, doubted[places], two_way, lowered)


def read_date(
    text: str, order: DateOrder | None = None, *, numbers: bool = False, latest: float | None = None
) -> Dates:
    """Read one typed cell by the rule of `read_dates`. Its day is the result's `days[0]`."""
    cell = pa.array([tidy(text)])  # with no rows, as a date that is typed is meant
    return read_dates(cell, order, numbers=numbers, latest=latest, rows=np.zeros(1, int))


def today() -> float:
    """Return today's date as days since 1970."""
    return float(date.today().toordinal() - _EPOCH)


def date_text(days: float) -> str:
    """Return a day in the ISO spelling, such as 2023-01-15."""
    return date.fromordinal(int(days) + _EPOCH).isoformat()


def _are_placeholders(days: Floats, rows: Integers, births: bool) -> Flags:
    suspect = np.isin(days, _PLACEHOLDERS)
    found = np.zeros(len(days), bool)
    for day in np.unique(days[suspect]):
        near = ~suspect & (np.abs(days - day) <= _NEAR_DAYS)
        heaped = rows[days == day].sum() > _HEAP * rows[near].max(initial=0)
        if heaped and (near.any() or not births):
            found |= days == day
    return found


def _read_three_numbers(
    cells: pa.Array, order: DateOrder | None, latest: float
) -> tuple[Floats, DateOrder | None, Flags]:
    """Read cells such as 03/04/2020. Return their days, their order, and those in doubt."""
    days, doubted = np.full(len(cells), np.nan), np.zeros(len(cells), bool)
    found, parts = _extract(cells, _THREE_NUMBERS)
    if not len(found):
        return days, order, doubted
    a, b, c = parts.values()
    readings = {
        DateOrder.DAY_FIRST: _days(c, b, a, latest),
        DateOrder.MONTH_FIRST: _days(c, a, b, latest),
        DateOrder.YEAR_FIRST: _days(a, b, c, latest),
    }
    # Most cells of dd/mm/yy are also yy/mm/dd, but a month's days spread wider than the years do.
    if order is None and np.ptp(c) <= max(np.ptp(a), np.ptp(b)):
        del readings[DateOrder.YEAR_FIRST]
    orders = [order] if order else _likely_orders(readings)
    first = readings[orders[0]]
    agreed = np.all([(readings[each] == first) for each in orders], axis=0)
    days[found[agreed]] = first[agreed]
    doubted[found] = ~agreed & np.any([~np.isnan(readings[each]) for each in orders], axis=0)
    return days, orders[0] if len(orders) == 1 else None, doubted


def _likely_orders(readings: dict[DateOrder, Floats]) -> list[DateOrder]:
    """Return the order that reads most cells, and every other that the cells do not rule out."""
    reads = {order: ~np.isnan(days) for order, days in readings.items()}
    best = max(reads.values(), key=np.count_nonzero)
    return [
        order
        for order, read in reads.items()
        if np.count_nonzero(read & ~best) >= _MOST_MISTYPED * np.count_nonzero(best & ~read)
    ]


def _read_numbers(numbers: Floats) -> Floats:
    """Read numbers as years, as months such as 202301, or else as a spreadsheet's days."""
    years = _days(np.where((numbers >= 1880) & (numbers <= 2100), numbers, np.nan), 7, 1)
    months = _days(numbers // 100, numbers % 100, 15)
    serial = (numbers >= _SERIALS[0]) & (numbers <= _SERIALS[1]) & (numbers != 9999)
    serials = np.where(serial, numbers + _SPREADSHEET_EPOCH, np.nan)
    return np.where(numbers > 99_999, months, np.where(np.isnan(years), serials, years))


def _extract(cells: pa.Array, spelling: str) -> tuple[np.ndarray, dict[str, Floats]]:
    """Return the places of the cells that are so spelled, and the number in each named part."""
    found = pc.extract_regex(cells, f"^{spelling}$")
    places = np.flatnonzero(found.is_valid().to_numpy(zero_copy_only=False))
    parts = {}
    for field, part in zip(found.type, found.take(places).flatten(), strict=True):
        encoded = pc.dictionary_encode(part)
        values = [_number(word) for word in encoded.dictionary.to_pylist()]
        parts[field.name] = np.array(values, float)[encoded.indices.to_numpy()]
    return places, parts


def _number(word: str) -> float:
    """Return the number that digits spell, or that of the one month whose name starts so."""
    return float(word) if word.isdigit() else _month_named(header_words(word))


@cache
def _month_named(start: str) -> float:
    months = [n for n in range(1, 13) if any(w.startswith(start) for w in words(f"month_{n}"))]
    return months[0] if len(months) == 1 else np.nan


def _days(
    year: Floats, month: Floats | int, day: Floats | int, latest: float | None = None
) -> Floats:
    """Return the days since 1970, or NaN where the calendar has no such date."""
    if latest is not None and (year < 100).any():
        last = date.fromordinal(int(latest) + _EPOCH)
        ceiling = last.year - (100 * month + day > 100 * last.month + last.day)
        year = np.where(year < 100, ceiling - (ceiling - year) % 100, year)
    known = (year >= _FIRST_YEAR) & (year <= _LAST_YEAR) & (month >= 1) & (month <= 12)
    months = np.where(known, 12 * (year - 1970) + month - 1, 0).astype(int).astype("datetime64[M]")
    first, following = (each.astype("datetime64[D]").astype(float) for each in (months, months + 1))
    return np.where(known & (day >= 1) & (day <= following - first), first + day - 1, np.nan)
