"""A measurement's units: which there are, converting between them, and which one values fit."""

from functools import lru_cache
from typing import TypeVar

import numpy as np

from hfsdr_core.arrays import Floats
from hfsdr_core.errors import InputError
from hfsdr_core.language import tr
from hfsdr_core.schema.columns import Measurement
from hfsdr_core.schema.quantities import Quantity, Unit
from hfsdr_core.schema.vocabulary import QUANTITIES, find_unit, unit_key

Amount = TypeVar("Amount", float, Floats)

# One or two patients can weigh in kilograms what is usual in pounds; most of a list cannot.
_ENOUGH_FOR_A_MEDIAN = 3


def units_of(measurement: Measurement) -> tuple[str, ...]:
    """Return the units that it can be given in, with the one to offer first: age in years."""
    if measurement.unit is None:
        return ()
    known = _known(measurement)
    if known is None:
        return (measurement.unit,)
    first = "years" if measurement.quantity == "age" else measurement.unit
    return (first, *(unit.name for unit in known[0].units if unit.name != first))


def match_unit(measurement: Measurement, text: str) -> str | None:
    """Return the one of `units_of` that `text` spells, if any."""
    if known := _known(measurement):
        unit = find_unit(known[0], text)
        return unit.name if unit else None
    own = measurement.unit
    return own if own and unit_key(text) == unit_key(own) else None


def unit_named(measurement: Measurement, text: str) -> str:
    """Return the one of `units_of` that the user typed, and refuse any other."""
    if unit := match_unit(measurement, text):
        return unit
    units = units_of(measurement)
    raise InputError(
        tr(
            "{name:quoted} cannot be converted from {unit:quoted}.",
            name=measurement.name,
            unit=text,
        ),
        tr("Its units are {units}.", units=list(units))
        if units
        else tr("The model knows no unit for it: give it as the training table did."),
    )


def to_model_unit(measurement: Measurement, values: Amount, unit: str | None) -> Amount:
    """Convert values from `unit`, one of `units_of`, to the measurement's own."""
    return _convert(measurement, values, unit, measurement.unit)


def from_model_unit(measurement: Measurement, values: Amount, unit: str | None) -> Amount:
    return _convert(measurement, values, measurement.unit, unit)


def possible_range(quantity: Quantity, unit: Unit) -> tuple[float, float] | None:
    if quantity.possible is None:
        return None
    low, high = ((limit - unit.offset) / unit.factor for limit in quantity.possible)
    return float(f"{low:.3g}"), float(f"{high:.3g}")


def fitting_units(quantity: Quantity, values: Floats) -> tuple[Unit, ...]:
    """Return each unit in which these readings could be those of a clinic's adults."""
    if quantity.possible and quantity.possible[0] > 0:
        values = values[values > 0]
    middle = middle_of(values)
    return tuple(unit for unit in quantity.units if unit.usual[0] <= middle <= unit.usual[1])


def likely_unit(measurement: Measurement, values: Floats) -> str | None:
    """Return the other unit that new values are evidently in, or None if the model's will do."""
    known = _known(measurement)
    if known is None or measurement.possible is None:
        return None
    quantity, own = known
    values = values[values > 0]
    fitting = fitting_units(quantity, values)
    if own in fitting or len(fitting) > 1 or not len(values):
        return None
    middle, (low, high) = middle_of(values), measurement.possible
    # Any age in years is a possible number of days, but not for a model of adults.
    absurd = not low <= middle <= high or (quantity.key == "age" and middle < own.usual[0] / 2)
    if fitting:
        return fitting[0].name if absurd or len(values) >= _ENOUGH_FOR_A_MEDIAN else None
    # One patient's reading need not be usual; it is enough that it is near the usual.
    for unit in quantity.units if absurd else ():
        if unit is not own and unit.usual[0] / 1.5 <= middle <= unit.usual[1] * 1.5:
            return unit.name
    return None


def middle_of(values: Floats) -> float:
    """Return a median that occurs, so that a column in two units gives none between them."""
    values = values[~np.isnan(values)]
    middle = len(values) // 2
    return float(np.partition(values, middle)[middle]) if len(values) else np.nan


@lru_cache(maxsize=2048)
def _known(measurement: Measurement) -> tuple[Quantity, Unit] | None:
    quantity = QUANTITIES.get(measurement.quantity or "")
    unit = find_unit(quantity, measurement.unit) if quantity and measurement.unit else None
    return (quantity, unit) if quantity and unit else None


def _convert(measurement: Measurement, values: Amount, old: str | None, new: str | None) -> Amount:
    if old is None or new is None or old == new:
        return values
    units = {unit.name: unit for unit in QUANTITIES[measurement.quantity or ""].units}
    source, target = units[old], units[new]
    return (values * source.factor + source.offset - target.offset) / target.factor
