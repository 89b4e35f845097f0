"""Dates that are written as plain numbers: 2019, 202301, 31012023, a spreadsheet's 44941."""

from datetime import date

import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.tables.meaning.missing_codes import quantiles

_FIRST_YEAR = 1900
# Where the median of a column that is headed as a date may lie: years; days since 1900, 1960 or
# 1970; packed digits; seconds or milliseconds since 1970, 1960 or, in SPSS, 1582.
_UNDER_A_DATE_HEADER = (1880, 2100), (7000, 60_000), (188_001, 210_012), (1e6, 5e12)
# Under any header: a spreadsheet's days from 1995 to 2040, and the seconds of about those years.
_COUNTED_FROM_AN_EPOCH = (34_700, 51_136), (8e8, 2.3e9), (1.3e10, 1.45e10), (8e11, 2.3e12)
_NEARLY_ALL = 0.98


def are_numeric_dates(values: Floats, rows: Integers, named: bool) -> bool:
    """Tell whether ascending values are dates. `named` says that the header calls them so."""
    if len(values) < 2 or values[-1] < _FIRST_YEAR - 20:
        return False
    low, middle, high = quantiles(values, rows, 1 - _NEARLY_ALL, 0.5, _NEARLY_ALL)
    if named and any(first <= middle <= last for first, last in _UNDER_A_DATE_HEADER):
        return True
    if _is_year(np.array([low, high])).all():
        return True
    if len(values) > 12 and any(a <= low and high <= b for a, b in _COUNTED_FROM_AN_EPOCH):
        return True
    if (values % 1).any():
        return False
    return any(rows[fits].sum() >= _NEARLY_ALL * rows.sum() for fits in _packed_spellings(values))


def _packed_spellings(values: Floats) -> list[Flags]:
    """Flag, for each way to run a date's parts together, the values that are so spelled."""
    days = np.where(values > 1e13, values // 1e6, np.where(values > 1e11, values // 1e4, values))
    year, first, second = days // 1e4, days // 100 % 100, days % 100
    last_year, leading, following = values % 1e4, values // 1e6, values // 1e4 % 100
    spellings = [
        _is_year(values // 100) & _within(values % 100, 53),  # a month or a week
        _is_year(values // 10) & _within(values % 10, 4),  # a quarter
        _is_year(year) & _within(first, 12) & _within(second, 31),
        _is_year(last_year) & _within(values // 1e4, 12),
        _is_year(last_year) & _within(leading, 31) & _within(following, 12),
        _is_year(last_year) & _within(leading, 12) & _within(following, 31),
    ]
    if len(values) > 30:  # with a year of two digits, a few numbers could fit by chance
        spellings.append(_within(year, 99) & _within(first, 12) & _within(second, 31))
    return spellings


def _is_year(values: Floats) -> Flags:
    return (values >= _FIRST_YEAR) & (values < date.today().year + 2)


def _within(values: Floats, most: int) -> Flags:
    return (values >= 1) & (values <= most)
