"""What a column means and how it is written, and the one rule that reads a cell by that."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from functools import lru_cache

from hfsdr_core.schema.bands import Band, band_holding, read_band
from hfsdr_core.schema.columns import Kind, Level, Measurement
from hfsdr_core.schema.date_order import DateOrder
from hfsdr_core.schema.levels import is_yes_no_code, level_meanings
from hfsdr_core.schema.spelling import (
    EITHER_MARK,
    FEMALE,
    MALE,
    NO,
    YES,
    category_key,
    code_of,
    means_missing,
    parse_number,
    split_number,
    synonyms,
    tidy,
)
from hfsdr_core.schema.units import match_unit, to_model_unit

PRESSURES = ("systolic", "diastolic")
_BOTH_PRESSURES = re.compile(r"([0-9]{2,3}) ?[/\\] ?([0-9]{1,3})?(?: ?mm ?hg)?", re.IGNORECASE)
# A patient may lie well past those whom a model has seen, but not this many times as far.
_BEYOND_BELIEF = 10


class State(IntEnum):
    """Whether a cell could be read, and if not, why."""

    FINE = 0
    MISSING = 1  # blank, or a code for "not measured"
    UNREADABLE = 2  # no number, or no date
    UNKNOWN = 3  # none of the categories


class Role(StrEnum):
    """The part that a column plays in the study."""

    INPUT = "input"
    FORCED = "forced"
    OUTCOME = "outcome"
    LEFT_OUT = "left out"


class Origin(StrEnum):
    """Where one part of a column's meaning came from."""

    ANALYST = "analyst"
    FILE = "file"  # a statistics package's labels, or a row of units
    HEADER = "header"
    CELLS = "cells"
    TABLE = "table"  # its other columns
    FORMULA = "formula"  # that of a derived column
    USUAL = "usual"  # what is done unless the analyst says otherwise


@dataclass(frozen=True)
class ColumnSpec:
    """One column's meaning. A typed answer is a column of one cell, which shows no format."""

    measurement: Measurement  # its kind, quantity, unit, missing codes, and the words for codes
    decimal: str = ""  # the marks that are known to be decimal
    unit: str | None = None  # of numbers that name none, if it is not the measurement's own
    date_order: DateOrder | None = None
    trained: tuple[float, float] | None = None  # the range that a model has seen
    role: Role = Role.INPUT
    # By the name of each part: role, kind, quantity, unit, decimal, date_order, missing, words.
    origins: Mapping[str, Origin] = field(default_factory=dict, compare=False)

    def read(self, text: str) -> tuple[float, State]:
        """Return a number in the measurement's own unit, or a level's index, and the cell's state.

        The value is NaN unless the state is FINE. A cell may name its own unit: `5.2 mmol/L`.
        """
        if self.measurement.kind is Kind.CATEGORY:
            return self._read_category(text)
        if not text:  # as most of a long form is, at every key that is pressed
            return math.nan, State.MISSING
        if found := split_number(text, "") or _middle_of_band(text):
            return self._read_number(*found)
        if ways := split_number(text, EITHER_MARK):
            return self._read_two_way(text, *ways)
        if self.measurement.quantity in PRESSURES and (pair := both_pressures(text)):
            return self._read_pressure(*pair)
        return math.nan, State.MISSING if means_missing(text) else State.UNREADABLE

    def _read_number(self, value: float, typed_unit: str) -> tuple[float, State]:
        measurement, unit = self.measurement, self.unit
        if typed_unit and (unit := match_unit(measurement, typed_unit)) is None:
            return math.nan, State.UNREADABLE
        # 99 may be a code in the model's unit, and yet a reading in another.
        if value in measurement.missing_codes and (value <= 0 or unit in (None, measurement.unit)):
            return math.nan, State.MISSING
        return to_model_unit(measurement, value, unit), State.FINE

    def _read_two_way(self, text: str, small: float, unit: str) -> tuple[float, State]:
        """Read 40,125. Its mark is decimal if it is known to be, or if thousands cannot be true."""
        as_decimal = self._read_number(small, unit)
        if self.decimal and split_number(text, self.decimal) == (small, unit):
            return as_decimal
        as_thousands = self._read_number(round(1000 * small), unit)
        highest = self.measurement.possible[1] if self.measurement.possible else math.inf
        if self.trained:
            highest = min(highest, _BEYOND_BELIEF * max(map(abs, self.trained)))
        if abs(as_thousands[0]) > highest:
            return as_decimal
        return as_thousands if self.decimal else (math.nan, State.UNREADABLE)

    def _read_pressure(self, upper: str, lower: str) -> tuple[float, State]:
        if lower and int(lower) >= int(upper):
            return math.nan, State.UNREADABLE
        own = upper if self.measurement.quantity == PRESSURES[0] else lower
        return self._read_number(float(own), "mmHg") if own else (math.nan, State.MISSING)

    def _read_category(self, text: str) -> tuple[float, State]:
        measurement = self.measurement
        level = _level_places(measurement).get(category_key(text))
        if level is None:
            if means_missing(text) or parse_number(text) in measurement.missing_codes:
                return math.nan, State.MISSING
            level = band_holding(
                code_of(tidy(text), self.decimal), _level_bands(measurement.levels)
            )
        return (math.nan, State.UNKNOWN) if level is None else (float(level), State.FINE)


def both_pressures(text: str) -> tuple[str, str] | None:
    """Return the two sides of 140/90. The second is empty while it has yet to be typed."""
    found = _BOTH_PRESSURES.fullmatch(tidy(text))
    return (found[1], found[2] or "") if found else None


def _middle_of_band(text: str) -> tuple[float, str] | None:
    band = read_band(text)
    return (band.middle, band.unit) if band and not math.isnan(band.middle) else None


@lru_cache(maxsize=256)
def _level_bands(levels: tuple[Level, ...]) -> tuple[Band | None, ...]:
    return tuple(read_band(level.value) for level in levels)


@lru_cache(maxsize=2048)
def _level_places(measurement: Measurement) -> dict[str, int]:
    """Map each way to name a level to its place.

    A level's own spelling outranks its label, and both outrank a synonym.
    """
    levels = measurement.levels
    labels = [category_key(level.label) for level in levels]
    places = {label: i for i, label in enumerate(labels) if label and labels.count(label) == 1}
    places |= {category_key(level.value): i for i, level in enumerate(levels)}
    if is_yes_no_code(measurement):
        places |= {NO[0]: 0, YES[0]: 1}
    if sorted(sexes := level_meanings(measurement)) == [FEMALE[0], MALE[0]]:
        places |= {sex: i for i, sex in enumerate(sexes)}
    meanings = synonyms(places)
    meant = {meanings[key]: place for key, place in places.items() if key in meanings}
    return {word: meant[sense] for word, sense in meanings.items() if sense in meant} | places
