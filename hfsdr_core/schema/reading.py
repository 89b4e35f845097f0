"""What one cell means for a measurement. Training, batch, form and validation share this rule."""

import math
from enum import IntEnum
from functools import lru_cache

from hfsdr_core.schema.columns import Kind, Level, Measurement
from hfsdr_core.schema.spelling import (
    EITHER_MARK,
    category_key,
    is_blank,
    parse_number,
    split_number,
    synonyms,
)
from hfsdr_core.schema.units import match_unit, to_model_unit


class State(IntEnum):
    FINE = 0
    MISSING = 1  # blank, or a code for "not measured"
    UNREADABLE = 2  # no number
    UNKNOWN = 3  # none of the categories


def read_cell(
    text: str, measurement: Measurement, decimal: str = EITHER_MARK, unit: str | None = None
) -> tuple[float, State]:
    """The value in the measurement's own unit, or its level's index; NaN unless the state is FINE.

    A number is taken to be in `unit`, unless the cell names its own: `5.2 mmol/L`.
    """
    if measurement.kind is Kind.CATEGORY:
        level = _level_places(measurement.levels).get(category_key(text))
        if level is not None:
            return float(level), State.FINE
        missing = is_blank(text) or parse_number(text) in measurement.missing_codes
        return math.nan, State.MISSING if missing else State.UNKNOWN
    found = split_number(text, decimal)
    if found is None:
        return math.nan, State.MISSING if is_blank(text) else State.UNREADABLE
    value, typed_unit = found
    if typed_unit and (unit := match_unit(measurement, typed_unit)) is None:
        return math.nan, State.UNREADABLE
    # 99 may be a code in the model's unit, and yet a reading in another.
    if value in measurement.missing_codes and (value <= 0 or unit in (None, measurement.unit)):
        return math.nan, State.MISSING
    return to_model_unit(measurement, value, unit), State.FINE


@lru_cache(maxsize=256)
def _level_places(levels: tuple[Level, ...]) -> dict[str, int]:
    """Each way to name a level. Its own spelling outranks its label, and both a synonym."""
    labels = [category_key(level.label) for level in levels]
    places = {label: i for i, label in enumerate(labels) if label and labels.count(label) == 1}
    places |= {category_key(level.value): i for i, level in enumerate(levels)}
    meanings = synonyms(places)
    meant = {meanings[key]: place for key, place in places.items() if key in meanings}
    return {word: meant[sense] for word, sense in meanings.items() if sense in meant} | places
