"""Values that lie far from the rest of their column, whatever its header: a pulse of 1000."""

import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers

_FEWEST_READINGS, _FEWEST_DIFFERENT = 30, 6
# A wild value is this many times further from the 95th centile than that is from the median.
_REACH = 5
_SMALLEST_FACTOR = 3


def quantiles(values: Floats, rows: Integers, *shares: float) -> Floats:
    """Return quantiles of ascending values that `rows` rows have each."""
    total = np.cumsum(rows)
    return values[np.searchsorted(total, np.multiply(shares, total[-1]))]


def wild_values(values: Floats, rows: Integers) -> Flags:
    """Flag those of these ascending values that neither the column's bulk nor its tail leads to.

    Positive readings are judged by ratios, so that the long tail of a CRP or a troponin is not
    wild. Zero is left to the tests for codes: many measurements are rightly 0 in most patients.
    """
    wild = np.zeros(len(values), bool)
    judged = values != 0
    if rows[judged].sum() < _FEWEST_READINGS or judged.sum() < _FEWEST_DIFFERENT:
        return wild
    low, middle, high = quantiles(values[judged], rows[judged], 0.05, 0.5, 0.95)
    if low > 0:
        with np.errstate(over="ignore"):
            above, below = np.maximum(
                np.array([high / middle, middle / low]) ** _REACH, _SMALLEST_FACTOR
            )
        # Readings that come near zero may also cross it.
        ends = (high * above, high * above / 2), (low / below, 2 * low / below)
        ends = ends if low > middle / 3 else (ends[0], (-high, -high / 2))
    else:
        reach = 2 * _REACH * max(high - low, -low)
        ends = (high + reach, high + reach / 2), (low - reach, low - reach / 2)
    for sign, (limit, near) in zip((1, -1), ends, strict=True):
        past = judged & (sign * values > sign * limit)
        leading_up = judged & ~past & (sign * values > sign * near)
        if rows[leading_up].sum() < rows[past].sum():
            wild |= past
    return wild
