"""What can be wrong with one of a patient's values, and the words for it."""

from enum import IntEnum

import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.model.card import Input
from hfsdr_core.model.model import Model
from hfsdr_core.schema.ranges import impossible_cells, outside_range, why_impossible
from hfsdr_core.schema.reading import State
from hfsdr_core.schema.spelling import listed
from hfsdr_core.schema.units import from_model_unit, to_model_unit, units_of

# A value this many times beyond the training range is no mere rarity, if another unit explains it.
_FAR = 4


class Fault(IntEnum):
    NONE = State.FINE
    BLANK = State.MISSING
    UNREADABLE = State.UNREADABLE
    UNKNOWN = State.UNKNOWN
    IMPOSSIBLE = 4
    CROSSED = 5  # diastolic above systolic
    OTHER_UNIT = 6  # such as an age of 54 among ages in days
    UNUSUAL = 7


def blocking(faults: Integers) -> Flags:
    """The faults that leave a patient without a risk."""
    return (faults > Fault.BLANK.value) & (faults < Fault.UNUSUAL.value)


def find_faults(model: Model, values: Floats, states: Integers) -> Integers:
    """A `Fault` for each of (rows, inputs) values, given the `State` that each was read with."""
    faults = states.astype(np.int8)
    impossible = impossible_cells(model.measurements, values)
    for place, needed in enumerate(model.card.inputs):
        column = values[:, place]
        rows = np.flatnonzero(impossible[:, place] | _untrained(needed, column))
        if len(rows):
            odd = column[rows]
            faults[rows, place] = np.select(
                [
                    outside_range(needed.measurement, odd),
                    impossible[rows, place],
                    _in_another_unit(needed, odd),
                ],
                [Fault.IMPOSSIBLE, Fault.CROSSED, Fault.OTHER_UNIT],
                Fault.UNUSUAL,
            )
    return faults


def far_outside(needed: Input, values: Floats) -> Flags:
    """Values that are a multiple, or a fraction, of anything in training."""
    low, high = needed.trained or (0, 0)
    return ((values > _FAR * high) & (high > 0)) | ((values < low / _FAR) & (low > 0))


def better_unit(needed: Input, number: float, unit: str | None) -> str | None:
    """Another unit in which `number` is a usual value, if it is not one in `unit`."""

    def usual(candidate: str | None) -> bool:
        value = to_model_unit(needed.measurement, number, candidate)
        return needed.quantiles[0] <= value <= needed.quantiles[-1]

    return None if usual(unit) else next(filter(usual, units_of(needed.measurement)), None)


def fault_words(needed: Input, fault: Fault, unit: str | None = None) -> str:
    """A clause to follow the measurement's name, with any figures in `unit`."""
    measurement = needed.measurement
    unit = unit or measurement.unit
    match fault:
        case Fault.BLANK:
            return "is blank"
        case Fault.UNREADABLE:
            return "cannot be read as one number"
        case Fault.UNKNOWN:
            known = listed(level.shown for level in measurement.levels)
            return f"is none of the model's categories ({known})"
        case Fault.IMPOSSIBLE:
            return why_impossible(measurement, np.inf, unit)
        case Fault.CROSSED:
            return why_impossible(measurement, (measurement.possible or (0,))[0])
        case Fault.OTHER_UNIT:
            return f"does not look like a value in {unit}"
        case Fault.UNUSUAL if needed.trained:
            low, high = (
                rounded_text(from_model_unit(measurement, end, unit)) for end in needed.trained
            )
            span = f"{low} to {high} {unit or ''}".rstrip()
            return f"is outside what the model was trained on ({span})"
        case Fault.UNUSUAL:
            return "is a category that no training patient had"
    return ""


def rounded_text(value: float) -> str:
    """Three significant figures, but never fewer than the whole number has."""
    return f"{value:.0f}" if 100 <= abs(value) < 1e15 else f"{value:.3g}"


def _untrained(needed: Input, values: Floats) -> Flags:
    if needed.trained:
        return (values < needed.trained[0]) | (values > needed.trained[1])
    return np.isin(values, [level for level, share in enumerate(needed.shares) if not share])


def _in_another_unit(needed: Input, values: Floats) -> Flags:
    explained = np.zeros(len(values), dtype=bool)
    for unit in units_of(needed.measurement):
        explained |= ~far_outside(needed, to_model_unit(needed.measurement, values, unit))
    return explained & far_outside(needed, values)
