"""Values that are possible, but so unlike a model's patients that it must give no risk."""

import numpy as np

from hfsdr_core.arrays import Flags, Floats
from hfsdr_core.model.card import Input
from hfsdr_core.schema.ranges import outside_range
from hfsdr_core.schema.units import to_model_unit, units_of

# A value this many times beyond the training range is no mere rarity, if another unit explains it.
_FAR = 4
AGE_MARGIN = 5  # years beyond the model's patients that still get a risk


def far_outside(needed: Input, values: Floats) -> Flags:
    """Flag the values that are a multiple, or a fraction, of anything in training."""
    low, high = needed.trained or (0, 0)
    return ((values > _FAR * high) & (high > 0)) | ((values < low / _FAR) & (low > 0))


def in_another_unit(needed: Input, values: Floats) -> Flags:
    """Flag the values far outside those of training that would not be so in another unit."""
    explained = np.zeros(len(values), dtype=bool)
    for unit in units_of(needed.measurement):
        other = to_model_unit(needed.measurement, values, unit)
        explained |= ~(far_outside(needed, other) | outside_range(needed.measurement, other))
    return explained & far_outside(needed, values)


def is_age(needed: Input) -> bool:
    return needed.measurement.quantity == "age" and "years" in units_of(needed.measurement)


def of_another_age(needed: Input, values: Floats) -> Flags:
    """Flag the ages that are more than `AGE_MARGIN` outside those of the model's patients."""
    if not (needed.trained and is_age(needed)):
        return np.zeros(len(values), dtype=bool)
    margin = to_model_unit(needed.measurement, float(AGE_MARGIN), "years")
    return (values < needed.trained[0] - margin) | (values > needed.trained[1] + margin)
