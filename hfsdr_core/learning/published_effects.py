"""The effects of the published equations, for those of a table's measurements that they cover."""

import tomllib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import msgspec
import numpy as np

from hfsdr_core.arrays import Floats
from hfsdr_core.schema.columns import Measurement
from hfsdr_core.schema.levels import level_meanings
from hfsdr_core.schema.terms import means
from hfsdr_core.schema.units import to_model_unit, units_of
from resources.bundled import FOLDER

_FAR = 10_000.0  # beyond any reading, so that a slope never levels off
_IN_ANY_TABLE = {"age", "sex"}  # these alone are no sign that a table is about the heart
_ALIASES = {"male": "sex", "female": "sex"}


@dataclass(frozen=True)
class PublishedEffect:
    """What one equation says of one quantity, in log-odds."""

    quantity: str
    equation: str  # its name after "eq:"
    unless: tuple[str, ...] = ()  # the quantities that it stands in for
    unit: str = ""
    slope: float = 0.0
    points: tuple[tuple[float, float], ...] = ()
    yes: float = 0.0


@dataclass(frozen=True, eq=False)
class Borrowed:
    """A published effect, at some of a measurement's readings or at each of its levels."""

    source: PublishedEffect
    values: Floats
    log_odds: Floats


@cache
def published_effects() -> dict[str, PublishedEffect]:
    """Return every effect by its quantity."""
    written = tomllib.loads((FOLDER / "published_effects.toml").read_text(encoding="utf-8"))
    effects = msgspec.convert(written["effects"], list[PublishedEffect])
    return {each.quantity: each for each in effects}


@lru_cache(maxsize=4)
def borrowable(measurements: Sequence[Measurement]) -> dict[int, Borrowed]:
    """Return the effect of each measurement that has one, by its place.

    Several readings of one quantity share its effect.
    """
    found = {at: own for at, each in enumerate(measurements) if (own := _effect_of(each))}
    counts = Counter(each.source.quantity for each in found.values())
    if counts.keys() <= _IN_ANY_TABLE:
        return {}
    return {
        at: Borrowed(each.source, each.values, each.log_odds / counts[each.source.quantity])
        for at, each in found.items()
        if not any(other in counts for other in each.source.unless)
    }


def _effect_of(measurement: Measurement) -> Borrowed | None:
    """Return nothing where the unit is not known, or what a category's levels mean."""
    quantity = measurement.quantity or ""
    if (effect := published_effects().get(_ALIASES.get(quantity, quantity))) is None:
        return None
    if not measurement.levels:
        if effect.unit not in units_of(measurement):
            return None
        points = effect.points or ((0, 0), (_FAR, _FAR * effect.slope))
        readings, log_odds = np.array(points, dtype=float).T
        return Borrowed(effect, to_model_unit(measurement, readings, effect.unit), log_odds)
    has_it = np.array([_is_yes(effect.quantity, each) for each in level_meanings(measurement)])
    if not effect.yes or has_it.all() or not has_it.any():
        return None
    return Borrowed(effect, np.arange(len(has_it), dtype=float), effect.yes * has_it)


def _is_yes(quantity: str, meaning: str) -> bool:
    if quantity == "sex":
        return meaning == "male"
    return meaning == "yes" or (quantity == "smoking" and means("smokes_now", meaning))
