"""What the measurements' meanings say of the columns that an encoding makes."""

from collections.abc import Sequence

import numpy as np

from hfsdr_core.additive.prior import Prior
from hfsdr_core.learning.encoding import NUMBER, Encoding
from hfsdr_core.learning.published_effects import borrowable
from hfsdr_core.schema.columns import Measurement
from hfsdr_core.schema.vocabulary import QUANTITIES

_ROMAN = {"I": 1, "II": 2, "III": 3, "IV": 4, "V": 5}
_HIGHEST_GRADE = 10  # larger codes are names, as those of centres are


def prior_of(measurements: Sequence[Measurement], encoding: Encoding, *, borrow: bool) -> Prior:
    """Return the order of graded levels and, with `borrow`, the published effects."""
    borrowed = borrowable(tuple(measurements)) if borrow else {}
    scales = [_grades(each) for each in measurements]
    effects, grades = {}, {}
    marks = zip(encoding.source.tolist(), encoding.level.tolist(), strict=True)
    for column, (at, level) in enumerate(marks):
        if scales[at]:
            grades[column] = float(scales[at][level])
        if (effect := borrowed.get(at)) and level == NUMBER:
            effects[column] = effect.values, effect.log_odds
        elif effect:
            # Two levels have one column, which marks the second.
            without = effect.log_odds[0] if len(effect.values) == 2 else 0.0
            effects[column] = np.array([0.0, 1.0]), np.array([without, effect.log_odds[level]])
    return Prior(effects, grades)


def _grades(measurement: Measurement) -> list[int]:
    """Return each level's grade, if there are three or more and all are bare small numbers."""
    quantity = QUANTITIES.get(measurement.quantity or "")
    if quantity and not quantity.units:  # its codes name kinds, as those of chest pain do
        return []
    words = [level.shown for level in measurement.levels]
    grades = [int(each) if each.isdecimal() else _ROMAN.get(each, -1) for each in words]
    graded = len(set(grades)) == len(grades) > 2 and min(grades) >= 0
    return grades if graded and max(grades) <= _HIGHEST_GRADE else []
