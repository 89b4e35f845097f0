"""Cells that give a span in place of one number: `50-55`, `<40`, `80+`."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from hfsdr_core.schema.spelling import tidy
from hfsdr_core.schema.terms import words

_END = r"((?:0|[1-9][0-9]{0,3})(?:[.,][0-9]{1,2})?)"
_UNIT = r" ?((?:[^\W\d_]|%)[^ ]{0,14})?"
_TO, _WORDS = "|".join(words("up_to")), "|".join((*words("under"), *words("over")))
_CLOSED = re.compile(rf"{_END} ?%? ?(?:[-‐‒–—~]|{_TO}) ?{_END}{_UNIT}")
_OPEN = re.compile(rf"(<=?|>=?|≤|≥|{_WORDS}) ?{_END}{_UNIT}|([1-9][0-9]+) ?\+{_UNIT}")
# An open band reaches this many times beyond its limit: 1 and 999 are codes, not ages.
_REACH = 4


@dataclass(frozen=True)
class Band:
    """The numbers from `low` to `high`, both included."""

    low: float
    high: float
    unit: str = ""
    closed: bool = True  # whether the cell states both ends

    @property
    def middle(self) -> float:
        """Return the midpoint if the band is narrow enough to stand for one reading, else NaN."""
        narrow = self.high - self.low <= 10 or self.high <= 1.25 * self.low
        return (self.low + self.high) / 2 if self.closed and narrow else math.nan


def read_band(text: str) -> Band | None:
    """Return the band that a cell spells, if it spells one."""
    text = tidy(text[:60]).lower()
    if found := _CLOSED.fullmatch(text):
        low, high = (float(end.replace(",", ".")) for end in found.group(1, 2))
        return Band(low, high, found[3] or "") if low < high else None
    if not (found := _OPEN.fullmatch(text)):
        return None
    sign, limit = found[1] or "≥", float((found[2] or found[4]).replace(",", "."))
    below = sign[0] in "<≤" or sign in words("under")
    if sign[-1] not in "=≤≥":
        limit = math.nextafter(limit, -math.inf if below else math.inf)
    ends = (limit / _REACH, limit) if below else (limit, limit * _REACH)
    return Band(*ends, closed=False)


def band_holding(number: float, bands: Sequence[Band | None]) -> int | None:
    """Return the place of the only band that holds the number, if just one does."""
    if not math.isfinite(number):
        return None
    # Someone aged 59.5 is in 50-59.
    for value in (number, math.floor(number)):
        places = [at for at, band in enumerate(bands) if band and band.low <= value <= band.high]
        if places:
            return places[0] if len(places) == 1 else None
    return None
