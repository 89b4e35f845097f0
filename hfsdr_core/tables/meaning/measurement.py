"""From a column of numbers or categories to its Measurement: label, unit, range and levels."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.evaluation.disclosure import SMALLEST_GROUP
from hfsdr_core.schema.columns import Kind, Level, Measurement
from hfsdr_core.schema.diagnoses import item_meaning
from hfsdr_core.schema.quantities import Quantity, Unit
from hfsdr_core.schema.spelling import (
    FEMALE,
    MALE,
    NO,
    YES,
    category_key,
    code_of,
    header_words,
    tidy,
)
from hfsdr_core.schema.terms import words
from hfsdr_core.schema.uci import UCI_LABELS
from hfsdr_core.schema.units import fitting_units, possible_range
from hfsdr_core.schema.vocabulary import QUANTITIES, find_unit, label_for, recognise
from hfsdr_core.tables.meaning.kinds import MOST_LEVELS, counts_vessels, typed_unit
from hfsdr_core.tables.meaning.missing_codes import foreseen_codes, known_codes, missing_codes
from hfsdr_core.tables.plan import ColumnChoice
from hfsdr_core.tables.reading.column import Column

_NEAR = 1.5
_STOCK_ANSWERS = (
    *(*YES, *NO, *MALE, *FEMALE),
    *(word for labels in UCI_LABELS.values() for word in labels.values()),
    *words("stock_answer"),
)
_STOCK_WORDS = frozenset(header_words(" ".join(_STOCK_ANSWERS)).split())
_GRADES = ("normal", "above normal", "well above normal")


def as_number(column: Column, choice: ColumnChoice) -> Measurement:
    """Return what a column of numbers measures, with the codes and range that the analyst gave."""
    codes = missing_codes(column) if choice.missing is None else choice.missing
    number = _named_number(column, choice, codes)
    if choice.missing is None:
        codes = number.missing_codes
        codes = codes if number.possible else foreseen_codes(column, codes)
    return replace(number, missing_codes=codes, possible=choice.possible or number.possible)


def _named_number(column: Column, choice: ColumnChoice, codes: tuple[float, ...]) -> Measurement:
    """Describe a column of numbers under a known header.

    A unit is assumed only where the values fit it, and only a unit brings a label and range.
    """
    typed = typed_unit(column) or column.stated_unit
    plain = Measurement(
        column.name,
        Kind.NUMBER,
        choice.label or "",
        unit=(typed if choice.unit is None else choice.unit) or None,
        missing_codes=codes,
    )
    known = [(quantity, unit) for quantity, unit in recognise(column.name) if quantity.units]
    values = column.sample[~np.isin(column.sample, plain.missing_codes)]
    for quantity, in_header in known:
        if choice.unit is not None:
            unit = find_unit(quantity, choice.unit)
        elif (quantity.key == "vessels" and not counts_vessels(column)) or (
            typed and not find_unit(quantity, typed)
        ):
            continue
        elif typed and len(column.typed_units) > 1:  # Each cell says its own, so no range can.
            unit = in_header or find_unit(quantity, typed)
        else:
            unit = _assumed_unit(values, quantity, in_header or find_unit(quantity, typed))
        if unit and (possible := possible_range(quantity, unit)):
            if _runs_past(values, possible[0], 1 / _NEAR):
                possible = (possible[0] / 5, possible[1])  # these patients are infants
            return replace(
                plain,
                label=label_for(quantity, column.name) if choice.label is None else choice.label,
                quantity=quantity.key,
                unit=unit.name,
                possible=possible,
                missing_codes=known_codes(column, quantity, possible),
            )
    if known and known[0][0].zero_is_missing and not (column.numbers > 0).any():
        plain = replace(plain, missing_codes=(*plain.missing_codes, 0.0))
    # Without a unit, the values must still bear the name out: CA and HR can mean many things.
    either = (quantity.key for quantity, _ in known if fitting_units(quantity, values))
    return replace(plain, quantity=next(either, None))


def _assumed_unit(values: Floats, quantity: Quantity, stated: Unit | None) -> Unit | None:
    units = fitting_units(quantity, values)
    fitting = units[0] if len(units) == 1 else None
    if stated is None:
        # Children's ages in months have an adult's median, but carry on past 120.
        limits = possible_range(quantity, fitting) if fitting else None
        return None if limits and _runs_past(values, limits[1], _NEAR) else fitting
    if stated in units:
        return stated
    low, high = possible_range(quantity, stated) or (-np.inf, np.inf)
    values = values[values > 0]
    return stated if 2 * np.sum((values >= low) & (values <= high)) > len(values) else fitting


def _runs_past(values: Floats, limit: float, factor: float) -> bool:
    """Tell whether readings carry on past a limit. Errors are rare, and other units lie far."""
    if limit <= 0:
        return False
    steps = np.log(values[values > 0] / limit) / np.log(factor)
    beyond = steps[steps > 0]
    near = beyond[beyond <= 1]
    return len(np.unique(near)) >= 3 and len(near) > max(0.02 * len(steps), len(beyond) / 2)


def as_category(column: Column, choice: ColumnChoice, patients: Integers, uci: bool) -> Measurement:
    """Return a column's categories. `patients` counts the patients who have each of its texts.

    Words that fewer than five patients share are no level: they teach a model nothing, and its
    file must not carry them. Short codes and the stock answers of forms are nobody's own words.
    """
    codes = missing_codes(column) if choice.missing is None else choice.missing
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for place in np.argsort(-patients, kind="stable")[: 5 * MOST_LEVELS]:
        if patients[place] and not column.blank[place] and column.numbers[place] not in codes:
            spellings[column.key(place)][tidy(column.text(place))] += int(patients[place])
    numbers = {key: value for key in spellings if not math.isnan(value := code_of(key))}
    strays = sum(seen.total() for key, seen in spellings.items() if key not in numbers)
    coded = strays <= 0.05 * patients[~column.blank].sum()

    def is_level(key: str) -> bool:
        if coded and key not in numbers and key.replace(" ", "").isalpha():
            return False
        return may_be_stored(key, spellings[key].total())

    keys = sorted(filter(is_level, spellings), key=lambda key: -spellings[key].total())
    keys = sorted(keys[:MOST_LEVELS], key=lambda key: (numbers.get(key, math.inf), key))
    labels = UCI_LABELS.get(column.name, {}) if uci and choice.words is None else choice.words or {}
    labels = {category_key(code): word for code, word in labels.items()}
    values = [
        key
        if key in numbers
        else min(spellings[key], key=lambda text: (-spellings[key][text], text))
        for key in keys
    ]
    quantity, label = _category_meaning(column.name, len(keys))
    if column.derivation and column.derivation.item:
        quantity, label = item_meaning(column.derivation.item)
    if numbers and min(numbers.values()) >= 0 and choice.missing is None:
        codes = tuple(sorted({-9.0, *codes}))
    return Measurement(
        column.name,
        Kind.CATEGORY,
        label if choice.label is None else choice.label,
        quantity,
        levels=tuple(Level(value, labels.get(category_key(value), "")) for value in values),
        missing_codes=codes,
    )


def may_be_stored(text: str, patients: int) -> bool:
    """Tell whether a model's file may carry a value that so many patients have."""
    key = category_key(text)
    impersonal = abs(code_of(key)) < 100 or _STOCK_WORDS.issuperset(header_words(key).split())
    return impersonal or patients >= SMALLEST_GROUP


def _category_meaning(name: str, levels: int) -> tuple[str | None, str]:
    known = sorted((quantity for quantity, _ in recognise(name)), key=lambda q: bool(q.units))
    if not known or (known[0].units and (levels <= 2 or len(name) <= 2)):
        return None, ""
    label = label_for(known[0], name)
    return known[0].key, f"{label} (grade)" if known[0].units else label


def suggest_words(measurement: Measurement, taller: str | None = None) -> Mapping[str, str]:
    """Return words that a category's codes often stand for. They count only once confirmed.

    `taller` is the code whose patients are the taller, where the table has heights.
    """
    codes = tuple(level.value for level in measurement.levels)
    quantity = QUANTITIES.get(measurement.quantity or "")
    if measurement.quantity == "sex":
        if codes not in (("0", "1"), ("1", "2")):
            return {}
        return {code: "male" if code == (taller or "1") else "female" for code in codes}
    if codes == ("0", "1"):
        return {"0": "no", "1": "yes"}
    if quantity and quantity.zero_is_missing and codes == ("1", "2", "3"):
        return dict(zip(codes, _GRADES, strict=True))
    return {}
