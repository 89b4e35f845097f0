"""What a category's levels mean, where that is plain: yes or no, male or female."""

from dataclasses import replace
from functools import lru_cache

from hfsdr_core.schema.columns import Level, Measurement
from hfsdr_core.schema.spelling import FEMALE, MALE, NO, YES, category_key, synonyms
from hfsdr_core.schema.vocabulary import QUANTITIES

_PLAIN = (YES[0], NO[0], MALE[0], FEMALE[0])
# What yes and no mean under a header that names one sex.
_SEXES = {"male": {"yes": "male", "no": "female"}, "female": {"yes": "female", "no": "male"}}


def is_yes_no_code(measurement: Measurement) -> bool:
    """Return whether its levels are a bare 0 and 1 that stand for no and yes."""
    quantity = QUANTITIES.get(measurement.quantity or "")
    if quantity and (quantity.units or quantity.has_kinds):
        return False
    return [level.shown for level in measurement.levels] == ["0", "1"]


@lru_cache(maxsize=2048)
def level_meanings(measurement: Measurement) -> tuple[str, ...]:
    """Return a word for each level that is the same in every table: "yes" for Y, ja or 1."""
    keys = [category_key(level.shown) for level in measurement.levels]
    if is_yes_no_code(measurement):
        keys = [NO[0], YES[0]]
    plain = synonyms(keys)
    sexes = _SEXES.get(measurement.quantity or "", {})
    return tuple(sexes.get(word, word) for word in (plain.get(key, key) for key in keys))


def is_yes_no(measurement: Measurement) -> bool:
    """Return whether its two levels mean no and yes, however they are written."""
    return sorted(level_meanings(measurement)) == [NO[0], YES[0]]


def level_words(measurement: Measurement) -> tuple[str, ...]:
    """Return a different name for each level, as a nurse would say it."""
    levels, meanings = measurement.levels, level_meanings(measurement)
    if is_yes_no_code(measurement) and not measurement.quantity:
        return "no (0)", "yes (1)"  # the header is not known, so the codes stay in sight
    words = [
        meaning if meaning in _PLAIN else level.shown
        for level, meaning in zip(levels, meanings, strict=True)
    ]
    if len(set(words)) < len(words):
        return tuple(f"{level.shown} ({level.value})" for level in levels)
    return tuple(words)


def plain_name(measurement: Measurement) -> str:
    """Return the name that goes with `level_words`: a column called male asks for the sex."""
    asks_sex = measurement.quantity in _SEXES and MALE[0] in level_meanings(measurement)
    return QUANTITIES["sex"].label if asks_sex else measurement.shown


def with_worded_levels(measurement: Measurement) -> Measurement:
    """Return a known quantity that is coded 0 and 1 with words for its codes, such as female."""
    if not (measurement.quantity and is_yes_no_code(measurement)):
        return measurement
    pairs = zip(measurement.levels, level_words(measurement), strict=True)
    return replace(measurement, levels=tuple(Level(level.value, word) for level, word in pairs))
