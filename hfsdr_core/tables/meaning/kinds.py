"""Guessing a column's kind from its header and its cells."""

from weakref import WeakKeyDictionary

import numpy as np

from hfsdr_core.arrays import Floats
from hfsdr_core.formats.text_arrays import holds_any, matches
from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.durations import time_unit_in
from hfsdr_core.schema.spelling import LIMIT
from hfsdr_core.schema.terms import means, says, without, words
from hfsdr_core.schema.vocabulary import find_unit, recognise
from hfsdr_core.tables.meaning.dates import holds_dates
from hfsdr_core.tables.meaning.missing_codes import missing_codes
from hfsdr_core.tables.meaning.numeric_dates import are_numeric_dates
from hfsdr_core.tables.reading.column import Column

MOST_LEVELS = 100
_MOST_GRADES = 5  # whole numbers with more values than this are a scale, not a set of codes
_FEW, _FEW_NAMES = 12, 20
_SAMPLE = 2000

# A time of day, or a month with two digits that may be its day or its year.
_PART_OF_A_DATE = (
    r"(?i)^\s*(\d\d?:\d\d[\d:.,]* ?([ap]m)?"
    rf"|({'|'.join(words(f'month_{n}')[0][:3] for n in range(1, 13))})[- /]?\d\d)\s*$"
)
_ANY_MONTH = r"^\s*\pL\S{2,3}[- /]\d\d(\d\d)?\s*$"  # in a language that is not known: lut-96
_TWO_PARTS = r"^\s*\d+[.,]\d{1,3}\s*$"  # a centre or a household, and a number within it
_MARKED_NUMBER = r"^[ (\[~]*\d+([.,]\d+)?[ )\]?-]*$"  # such as (7.4) or 7.4-, which is not read
_CODE = r"^\s*[\pL#]*[-\w/.]*\d[-\w/.]*\s*$|^\S+@\S+$"
_NAME = r"^\s*\p{Lu}[\pL'’.-]*(,? \pL[\pL'’.-]*)?,? \p{Lu}[\pL'’.-]*\s*$"
_TWO_PRESSURES = r"^\s*\d{2,3} ?/ ?\d{2,3}\s*(mmHg)?\s*$"


_GUESSED: WeakKeyDictionary[Column, Kind] = WeakKeyDictionary()


def guess_kind(column: Column) -> Kind:
    """Return what a column seems to hold. It is worked out once, as many steps ask."""
    if column not in _GUESSED:
        _GUESSED[column] = _guess(column)
    return _GUESSED[column]


def _guess(column: Column) -> Kind:
    if not column.filled:
        return Kind.NUMBER
    many = column.different > min(_FEW, max(column.filled / 2, 2))
    spelled = not column.all_plain and holds_any(column.texts, "012")
    if spelled and (holds_dates(column) or _share(column, _PART_OF_A_DATE) > 0.7):
        return Kind.DATE
    if (
        not column.all_plain
        and _is_headed_as_date(column.name)
        and _share(column, _ANY_MONTH) > 0.7
    ):
        return Kind.DATE
    if many and says("identifier", column.name) and not _measures(column):
        return Kind.IDENTIFIER
    if _is_numeric(column):
        return _numeric_kind(column, many)
    sparse = column.different > 30 and column.filled < 10 * column.different
    scattered = column.different > max(column.filled / 2, 5)
    people = column.different > _FEW_NAMES and _share(column, _NAME) > 0.9
    if not (sparse or scattered or people or column.different > MOST_LEVELS):
        return Kind.CATEGORY
    if holds_two_pressures(column):
        return Kind.TEXT
    return Kind.IDENTIFIER if _share(column, f"{_CODE}|{_NAME}") > 0.9 else Kind.TEXT


def _is_headed_as_date(header: str) -> bool:
    return says("date", header) or says("run_in_date", header)


def _measures(column: Column) -> bool:
    """Tell whether fractions are readings, as under `LV ID`, and not numbers such as 1.10."""
    if not (column.all_plain and (column.numbers % 1 > 0).mean() > 0.5):
        return False
    never_twice = column.counts[~column.blank].max() == 1 and _share(column, _TWO_PARTS) == 1
    return not (never_twice or means("patient", column.name) or means("record_number", column.name))


def usable_kind(column: Column) -> Kind:
    """Return how to read a column that the analyst wants as an input, though it looks like none."""
    return Kind.NUMBER if _is_numeric(column) else Kind.CATEGORY


def is_headed_as(header: str, *quantities: str) -> bool:
    """Tell whether a header names one of these quantities, such as "age"."""
    return any(quantity.key in quantities for quantity, _ in recognise(header))


def holds_two_pressures(column: Column) -> bool:
    return _share(column, _TWO_PRESSURES) > 0.7


def counts_vessels(column: Column) -> bool:
    """Tell whether the values bear out `ca` as UCI's count of vessels: not calcium, nor cancer."""
    values = column.numbers[column.numbers > 0]
    return bool((values % 1 == 0).all() and np.isin(values, (2, 3)).any() and 5 not in values)


def typed_unit(column: Column) -> str:
    """Return the commonest unit in the cells, if most of the column's numbers have one."""
    units = column.typed_units
    if units and 2 * units.total() > column.counts[~np.isnan(column.numbers)].sum():
        return max(sorted(units), key=units.__getitem__)
    return ""


def _is_numeric(column: Column) -> bool:
    if column.all_plain:
        return True
    numbers = ~np.isnan(column.numbers)
    # 2a and 3rd are not numbers with units.
    quantities, usual = [quantity for quantity, _ in recognise(column.name)], typed_unit(column)
    odd = sum(
        rows
        for unit, rows in column.typed_units.items()
        if unit != usual and not any(find_unit(quantity, unit) for quantity in quantities)
    )
    rows = column.counts[numbers].sum() - odd
    if rows and column.different <= _FEW and _share(column, LIMIT) > 0.3:
        readings = np.count_nonzero(numbers & ~matches(column.texts, LIMIT))
        if readings <= 3:
            return False  # bands, such as <50 and >50
    if rows >= 0.9 * column.filled:
        return True
    # Many rows may say "not done", but in few different words.
    others = column.texts.filter(~numbers & ~column.blank)
    wordings = len(others) - matches(others, _MARKED_NUMBER).sum()
    enough = 2 if (column.numbers % 1 > 0).any() else _FEW
    enough = min(enough, _MOST_GRADES) if any(q.units for q in quantities) else enough
    return bool(numbers.sum() > max(enough, 2 * wordings) and rows > 4 * odd)


def _numeric_kind(column: Column, many: bool) -> Kind:
    values, rows = column.frequencies
    known = [quantity for quantity, _ in recognise(column.name)]
    readings = ~np.isin(values, missing_codes(column))
    named = says("date", column.name)
    dates = not known and are_numeric_dates(values[readings], rows[readings], named)
    if (values != np.round(values)).any():
        return Kind.DATE if dates else Kind.NUMBER
    # Numbers that are names, as of centres, have no order. Too many of them are no input at all.
    coded = not dates and says("coded", column.name)
    coded = coded and not says("count", without(column.name, "coded"))
    if coded and not known:
        few = len(values) <= MOST_LEVELS and (len(values) <= 30 or column.filled > 5 * len(values))
        return Kind.CATEGORY if few else Kind.IDENTIFIER
    lengths = (
        time_unit_in(column.name) or says("follow_up", column.name) or says("length", column.name)
    )
    # Patients numbered from 40001 look like a spreadsheet's days, and are told by their order.
    spelled_out = dates and (named or values[-1] < 1e4 or 1e5 < values[-1] < 1e8)
    if many and not (known or lengths or spelled_out) and _is_numbering(column, values):
        return Kind.IDENTIFIER
    if dates:
        return Kind.DATE
    values = values[readings]
    if not len(values) or (not values.any() and known and all(q.zero_is_missing for q in known)):
        return Kind.NUMBER
    small = values[0] >= -1 and values[-1] <= 9
    if any(quantity.key == "vessels" for quantity in known) and counts_vessels(column):
        return Kind.NUMBER
    graded = len(values) <= (2 if says("count", column.name) else _MOST_GRADES)
    answers = graded or any(not quantity.units for quantity in known)
    return Kind.CATEGORY if (small and answers) or (coded and not many) else Kind.NUMBER


def _is_numbering(column: Column, values: Floats) -> bool:
    """Tell whether whole numbers under an unknown header number the rows or the patients."""
    if values[-1] > 99 and _share(column, r"^\s*0\d+\s*$") > 0.2:
        return True
    if values[0] < 0 or column.filled < 0.9 * len(column.codes):
        return False
    dense = values[-1] - values[0] < 1.5 * len(values)
    long = values[0] >= 1e6 and np.mean(values % 10 == 0) < 0.5
    if long:
        return True
    in_order = column.readings
    steps = np.diff(in_order[~np.isnan(in_order)])
    if len(values) >= 0.98 * column.filled:
        # A table may be sorted by a measurement, but a measurement's highest values thin out.
        rising, gaps = len(values) >= 50 and np.mean(steps > 0) > 0.98, np.diff(values)
        even = np.median(gaps[-len(gaps) // 12 :]) < 4 * np.median(gaps) if rising else False
        # So many readings in so narrow a range would often coincide.
        never_twice = len(values) == column.filled and len(values) ** 2 > 20 * np.ptp(values)
        return bool(dense or even or never_twice)
    if len(values) < max(20, column.filled / 30) or not (dense or values[0] >= 1000):
        return False
    # A patient's visits lie together. So do a score's values in a table sorted by it, but then
    # neighbouring values are about equally common.
    together = np.count_nonzero(steps) < 1.02 * len(values)
    excess = np.unique(in_order[~np.isnan(in_order)], return_counts=True)[1].astype(float)
    excess -= excess.mean()
    return bool(together and excess[1:] @ excess[:-1] <= 0.4 * (excess @ excess))


def _share(column: Column, pattern: str) -> float:
    """Return the share of the filled cells that match, judged by a sample of the different ones."""
    places = np.flatnonzero(~column.blank)
    places = places[:: len(places) // _SAMPLE + 1]
    counts = column.counts[places]
    return counts[matches(column.texts.take(places), pattern)].sum() / max(counts.sum(), 1)
