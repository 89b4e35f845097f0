"""Lengths of time: their units, and how they are typed and shown. They are kept in whole days."""

import math
import re

from hfsdr_core.errors import InputError
from hfsdr_core.language import marked_plural, quoted, trn
from hfsdr_core.schema.spelling import parse_number, tidy
from hfsdr_core.schema.terms import header_words, meaning

DAYS_IN = {"years": 365.25, "months": 365.25 / 12, "weeks": 7.0, "days": 1.0, "hours": 1 / 24}
_LETTERS = {unit[0]: unit for unit in DAYS_IN}
_LENGTHS = {
    "days": marked_plural("{count} day", "{count} days"),
    "months": marked_plural("{count} month", "{count} months"),
    "years": marked_plural("{count} year", "{count} years"),
}
_LONGEST_YEARS = 100
LONGEST_DAYS = _LONGEST_YEARS * DAYS_IN["years"]


def time_unit(text: str) -> str | None:
    """Return the key of `DAYS_IN` that a word or its first letter stands for, if any."""
    return meaning(text, DAYS_IN) or _LETTERS.get(header_words(text))


def time_unit_in(header: str) -> str | None:
    """Return the one unit of time that a header names: `follow_up_days`, `Dauer (Tage)`, `fu_y`."""
    # In "5 year follow-up (days)" the first unit is part of the name.
    words = re.sub(r"\b\d+ \w+(?= )", "", header_words(header)).split()
    run_together = [re.sub(r"^(fu|fup|surv|time|followup|os|t)(?=\w{3})", "", w) for w in words]
    units = {time_unit(word) for word in (*words, *run_together) if len(word) > 1} - {None}
    if not units and len(words) > 1 and words[-1] in ("d", "w", "y"):  # m could be minutes
        return _LETTERS[words[-1]]
    return units.pop() if len(units) == 1 else None


def whole_days(amount: float, unit: str) -> int:
    """Return the days completed in so many of a unit, so that five years are 1,826."""
    return math.floor(amount * DAYS_IN[unit] + 1e-6)


def parse_duration(text: str) -> int:
    """Return the days in a length of time such as 10y, 6m, 30d or 2.5 years."""
    found = re.fullmatch(r"([\d.,]+) ?-?(\D+)", tidy(text))
    amount, unit = (parse_number(found[1], ""), time_unit(found[2])) if found else (math.nan, None)
    if unit is None or not 1 <= amount * DAYS_IN[unit] <= LONGEST_DAYS:
        raise InputError(
            f"{quoted(text)} is not a length of time from a day to {_LONGEST_YEARS} years.",
            "Write a number and its unit, such as 10y, 6m or 30d.",
        )
    return whole_days(amount, unit)


def round_duration(days: int) -> tuple[int, str]:
    """Return a length of time in the longest unit of which it is a whole number."""
    # 30 and 91 days are said as days, and 1,095 days are three years as much as 1,096 are.
    for unit in ("years", "months") if days > 120 else ():
        amount = round(days / DAYS_IN[unit])
        if amount and abs(amount * DAYS_IN[unit] - days) < 1:
            return amount, unit
    return days, "days"


def duration_words(days: int) -> str:
    """Return a length of time for a sentence, such as "5 years" or "30 days"."""
    amount, unit = round_duration(days)
    return trn(*_LENGTHS[unit], amount)


def duration_text(days: int) -> str:
    """Return a length of time as `parse_duration` reads it back, such as 5y or 30d."""
    amount, unit = round_duration(days)
    return f"{amount}{unit[0]}" if whole_days(amount, unit) == days else f"{days}d"
