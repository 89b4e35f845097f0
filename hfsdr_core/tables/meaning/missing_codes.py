"""Numbers that a table uses for "not measured": -9, 777, 222.22, a cholesterol of 0.

A column's shape alone never changes its values. A number is a code if its quantity cannot have it,
or if it is spelled as codes are and lies beyond a gap. Any other that looks odd is asked about.
"""

from weakref import WeakKeyDictionary

import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.schema.quantities import Quantity
from hfsdr_core.schema.terms import says
from hfsdr_core.tables.reading.column import Column

_NINES = [10.0**digits - 1 for digits in range(2, 10)]
_REPEATED_DIGITS = [
    float(f"{str(digit) * whole}.{str(digit) * fraction}")
    for digit in range(1, 10)
    for whole in range(1, 10)
    for fraction in range(4)
    if whole + fraction >= (4 if digit < 5 else 3)
]
_LONG = np.unique([77, 88, *_REPEATED_DIGITS, *(n - less for n in _NINES for less in range(4))])
_SPELLED_AS_CODES = np.unique([*_LONG, *-_LONG, *range(-9, 0)])
_USUAL = (-9999.0, -999.0, -99.0, -9.0, 777.0, 888.0, 999.0, 999.9, 9999.0, 99999.0)
_MEASURED = 15  # a column with this many different values is a measurement, not a set of steps
# A far value is this many times further beyond the 95th centile than that is beyond the median.
_REACH, _SMALLEST_FACTOR = 5, 3
_HEAP = 5  # times as common as any value beside it
_FOUND = WeakKeyDictionary[Column, tuple[float, ...]]()


def missing_codes(column: Column) -> tuple[float, ...]:
    """Return the numbers in a column that are spelled as codes are, and lie beyond a gap."""
    if column not in _FOUND:
        values, rows = column.frequencies
        codes = _beyond_the_readings(values, rows) if len(values) else []
        if codes and says("percentage", column.name):
            codes = [code for code in codes if not 0 < code <= 100]
        readings = ~np.isin(values, codes)
        digits = _survey_digits(values[readings], rows[readings])
        if digits and not says("count", column.name):  # seven days a week, nine children
            codes += digits
        _FOUND[column] = tuple(sorted(map(float, codes)))
    return _FOUND[column]


def foreseen_codes(column: Column, codes: tuple[float, ...]) -> tuple[float, ...]:
    """Add the usual codes that could be no reading here, since tomorrow's list may hold them."""
    values = np.setdiff1d(column.frequencies[0], codes, assume_unique=True)
    if not len(values):
        return codes
    far = (c for c in _USUAL if c < 0 <= values[0] or abs(c) > 10 * np.abs(values).max())
    return tuple(sorted({*codes, *far}))


def known_codes(
    column: Column, quantity: Quantity, possible: tuple[float, float]
) -> tuple[float, ...]:
    """Return a known quantity's codes: also those impossible values that many rows share.

    A rare 0 or 1000 is more likely a mistake than a code, and stays an impossible value.
    """
    values, rows = column.frequencies
    low, high = possible
    impossible = (values < low) | (values > high)
    # Readings in another unit are impossible too, but no one of them stands out.
    shared = impossible & (rows >= max(2, 0.01 * rows.sum(), 0.3 * rows[impossible].sum()))
    usual = (-9.0, 0.0) if quantity.zero_is_missing else (-9.0,)
    found = (*missing_codes(column), *[0.0] * (low > 0 and has_far_noughts(values, rows)))
    return tuple(sorted({*found, *values[shared].tolist(), *(c for c in usual if c < low)}))


def has_far_noughts(values: Floats, rows: Integers) -> bool:
    """Tell whether ascending readings keep well clear of their noughts, as a living body's do."""
    if len(values) < _MEASURED or values[0] != 0 or 2 * rows[0] > rows.sum():
        return False
    lowest, lower, middle = quantiles(values[1:], rows[1:], 0.01, 0.16, 0.5)
    return bool(middle > 4 * (middle - lower) and lowest > 0.3 * middle)


def heaps(values: Floats, rows: Integers) -> list[float]:
    """Return the odd values that many rows share: those that lie far, or are spelled as codes."""
    if len(values) < _MEASURED:
        return []
    odd = (are_spelled_as_codes(values) & (np.abs(values) > 100)) | far_values(values, rows)
    odd[-1] |= values[-1] > 2 * values[-2] > 0
    return [
        float(values[at])
        for at in np.flatnonzero(odd)
        if rows[at] >= _HEAP * max((*rows[max(at - 3, 0) : at], *rows[at + 1 : at + 4]))
    ]


def far_values(values: Floats, rows: Integers) -> Flags:
    """Flag those of these ascending values, but for 0, that lie far from the rest: a pulse of 1000.

    They are judged by ratios, so that the long tail of a CRP or a troponin is not far.
    """
    judged = values != 0
    if judged.sum() <= _REACH or rows[judged].sum() < 2 * _MEASURED:
        return np.zeros(len(values), bool)
    weights = rows * judged
    weights[np.flatnonzero(judged)[[0, -1]]] = 1  # A heap at either end must not move the centiles.
    low, middle, high = quantiles(values, weights, 0.05, 0.5, 0.95)
    if low <= 0:
        return np.abs(values) > 2 * _REACH * max(high - low, -low)
    with np.errstate(over="ignore"):
        above, below = np.maximum(
            np.divide([high, middle], [middle, low]) ** _REACH, _SMALLEST_FACTOR
        )
    # A bell's own tail may come near zero, and readings that are often near it may cross it.
    lowest = min(low / below, middle - _SMALLEST_FACTOR * (middle - low))
    lowest = lowest if low > middle / _SMALLEST_FACTOR else -high * above
    return judged & ((values < lowest) | (values > high * above))


def quantiles(values: Floats, rows: Integers, *shares: float) -> Floats:
    """Return quantiles of ascending values that `rows` rows have each."""
    total = np.cumsum(rows)
    return values[np.searchsorted(total, np.multiply(shares, total[-1]))]


def are_spelled_as_codes(values: Floats) -> Flags:
    """Flag the numbers such as -9, 88, 999 and 222.22."""
    places = np.searchsorted(_SPELLED_AS_CODES[:-1], values)
    return _SPELLED_AS_CODES[places] == values


def _beyond_the_readings(values: Floats, rows: Integers) -> list[float]:
    """Find the numbers that are spelled as codes and lie past either end of the readings."""
    spelled = are_spelled_as_codes(values)
    if not spelled.any():
        return []
    readings, counts = values[~spelled], rows[~spelled]
    if not len(readings):
        return [value for value in values if value <= -9]
    readings = readings[~far_values(readings, counts)]
    middle = quantiles(values[~spelled], counts, 0.5)[0]
    below = spelled & (values < min(readings[0], 0))
    above = spelled & (values > max(readings[-1], 0))
    codes = _past_the_end(readings, middle, values[above], rows[above])
    if readings[0] >= 0 and below.any():
        # A scale from -2 to 5 runs through zero. A count up to 14 has no use for a -1.
        lowest, joined = -values[below][0], readings[0] == 0 and -1 in values
        if not joined or lowest > below.sum() or readings[-1] >= 6 * lowest:
            return codes + list(values[below])
    mirrored = _past_the_end(-readings[::-1], -middle, -values[below][::-1], rows[below][::-1])
    return codes + [-value for value in mirrored]


def _past_the_end(readings: Floats, middle: float, beyond: Floats, rows: Integers) -> list[float]:
    """Return those of the ascending values `beyond` that come after the first wide gap."""
    for place, value in enumerate(beyond):
        top = readings[-1]
        gap, span = value - top, top - readings[0]
        # In a long tail, such as CRP's, the next reading may well be several times the last.
        tail = top / middle if middle > 0 and value not in _NINES[1:] else 1
        far = gap > 2 * span and value > top * max(tail, 2)
        if far or (rows[place:].sum() >= 3 and _stands_apart(value, readings)):
            return list(beyond[place:])
        readings = np.append(readings, value)
    return []


def _stands_apart(value: float, readings: Floats) -> bool:
    """Tell whether a value lies above ascending readings by much more than their last steps."""
    gap, steps = value - readings[-1], np.diff(readings[-5:])
    return len(steps) > 1 and gap > max(0.2 * np.ptp(readings), 3 * steps.max())


def _survey_digits(values: Floats, rows: Integers) -> list[float]:
    """Find 7, 8 and 9 beside a short run of answers such as 1, 2 and 3."""
    answers, digits = values[values < 7], values[values >= 7]
    if len(answers) < 2 or (np.diff(answers) != 1).any() or answers[0] not in (0, 1):
        return []
    if not len(digits) or (len(answers) > 2 and digits[-1] == 7):  # a week has as many days
        return []
    if not np.isin(digits, (7, 8, 9)).all() or digits[0] - answers[-1] < 3:
        return []
    last, coded = rows[len(answers) - 1], rows[len(answers) :].sum()
    # A count thins out towards its highest values; a list of answers just stops.
    stops = len(answers) == 2 or last >= 0.03 * rows.sum() or coded > max(last, 2)
    return list(digits) if stops and (coded > 1 or digits[0] == 9) else []
