"""What can be wrong with one of a patient's values, and the words for it."""

from collections.abc import Sequence
from enum import IntEnum, auto

import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.language import formatted, listed, marked, tr, translated
from hfsdr_core.model.card import Input
from hfsdr_core.model.equations.eligibility import Screening, screen
from hfsdr_core.model.equations.equation import Equation
from hfsdr_core.model.model import Model
from hfsdr_core.model.plausibility import AGE_MARGIN, in_another_unit, is_age, of_another_age
from hfsdr_core.schema.columns import Measurement
from hfsdr_core.schema.ranges import impossible_cells, outside_range
from hfsdr_core.schema.spec import State
from hfsdr_core.schema.units import from_model_unit, to_model_unit, units_of
from hfsdr_core.scoring.per_model import once_per_model

# Beyond the training range by this share of the middle 95% (about half a standard deviation), or
# by this factor, a value is far outside.
_FAR_SHARE, _FAR_FACTOR = 1 / 8, 1.5
# Slips in the training table widen its range, so a value this many times beyond the middle 95% is
# far outside too, if it is usual in another unit.
_BELIEVABLE_FACTOR = 2
_OVERSHOOT = 1.5  # times as far from the median, on a log scale


class Fault(IntEnum):
    """What is amiss with one value. Those between BLANK and UNUSUAL leave a patient no risk."""

    NONE = State.FINE
    BLANK = State.MISSING
    UNREADABLE = State.UNREADABLE
    UNKNOWN = State.UNKNOWN
    IMPOSSIBLE = auto()
    CROSSED = auto()  # diastolic above systolic
    OTHER_UNIT = auto()  # such as an age of 54 among ages in days
    OTHER_AGE = auto()  # more than AGE_MARGIN outside the model's patients
    INELIGIBLE = auto()  # a published equation is not for a patient with this value
    UNUSUAL = auto()
    FAR_OUTSIDE = auto()  # a risk is given, but never called below the threshold


_SENTENCES = {
    Fault.BLANK: marked("{name} is blank."),
    Fault.UNREADABLE: marked("{name} cannot be read as one number."),
    Fault.UNKNOWN: marked("{name} is none of the model's categories ({range})."),
    Fault.IMPOSSIBLE: marked("{name} must be from {range}."),
    Fault.CROSSED: marked("{name} cannot be above the systolic pressure."),
    Fault.OTHER_UNIT: marked("{name} does not look like a value in {unit}."),
    Fault.OTHER_AGE: marked(
        "{name} is more than {years} years outside the model's patients ({range})."
    ),
    Fault.UNUSUAL: marked("{name} is outside what the model was trained on ({range})."),
    Fault.FAR_OUTSIDE: marked(
        "{name} is far outside what the model was trained on (mostly {range})."
    ),
}
# An equation has no patients of its own to be compared with.
_OF_ADULTS = {
    Fault.OTHER_AGE: marked(
        "{name} is more than {years} years outside the usual values ({range})."
    ),
    Fault.UNUSUAL: marked("{name} is outside the usual values ({range})."),
    Fault.FAR_OUTSIDE: marked("{name} is far outside the usual values ({range})."),
}


def blocking(faults: Integers) -> Flags:
    """Return which of these faults leave a patient without a risk."""
    return (faults > Fault.BLANK.value) & (faults < Fault.UNUSUAL.value)


def find_faults(model: Model, values: Floats, states: Integers) -> Integers:
    """Return a `Fault` for each of (rows, inputs) values, given the `State` of their reading."""
    faults, inputs = states.astype(np.int8), model.card.inputs
    impossible = impossible_cells(model.measurements, values)
    lows, highs, unseen = _ordinary_values(model)
    suspect = impossible | (values < lows) | (values > highs)
    for place, level in unseen:
        suspect[:, place] |= values[:, place] == level
    for place in np.flatnonzero(suspect.any(axis=0)).tolist():
        needed, rows = inputs[place], np.flatnonzero(suspect[:, place])
        odd = values[rows, place]
        low, high = needed.trained or (np.inf, np.inf)
        tests = {
            Fault.IMPOSSIBLE: outside_range(needed.measurement, odd),
            Fault.CROSSED: impossible[rows, place],
            Fault.OTHER_UNIT: in_another_unit(needed, odd),
            Fault.OTHER_AGE: of_another_age(needed, odd),
            Fault.FAR_OUTSIDE: _unlike_any_patient(needed, odd),
            Fault.UNUSUAL: (odd < low) | (odd > high),
        }
        faults[rows, place] = np.select(list(tests.values()), list(tests), Fault.NONE)
    return faults


def screen_faults(equation: Equation, values: Floats, faults: Integers) -> Screening:
    """Return an equation's screening of these patients, and bring `faults` into line with it.

    A blank that the equation does not need is no fault, and a value that it excludes is one.
    """
    mistakes = blocking(faults) & (faults != Fault.OTHER_AGE.value)
    screening = screen(equation, values, mistakes.any(axis=1))
    places = {name: place for place, name in enumerate(equation.inputs)}
    for name in equation.optional:
        column = faults[:, places[name]]
        blank, needed = column == Fault.BLANK.value, screening.needed(name)
        column -= (blank if needed is False else blank & np.logical_not(needed)).view(np.int8)
    if not screening.eligible.all():
        for obstacle in screening.obstacles:
            column = faults[:, places[obstacle.input]]
            column[screening.stopped_by(obstacle) & (column != Fault.BLANK.value)] = (
                Fault.INELIGIBLE
            )
    return screening


def better_unit(needed: Input, number: float, unit: str | None) -> str | None:
    """Return another unit that suits `number` better than `unit` does, if there is one.

    That is one in which it is usual or, failing that, one which explains a value far outside the
    model's patients: a glucose of 22 is high in mmol/L, but all but unheard of in mg/dL.
    """
    measurement = needed.measurement
    value = to_model_unit(measurement, number, unit)
    # Nobody means months by an age of 90.
    if _is_usual(needed, value) or (is_age(needed) and unit == "years" and number <= 120):
        return None
    others = {each: to_model_unit(measurement, number, each) for each in units_of(measurement)}
    suited = [each for each, other in others.items() if _is_usual(needed, other)]
    if not suited and _unlike_any_patient(needed, np.array([value]))[0]:
        side = np.sign(needed.quantiles[0] - value)
        low, high = measurement.possible or (-np.inf, np.inf)
        possible = (each for each, other in others.items() if low <= other <= high)
        suited = [each for each in possible if np.sign(others[each] - value) == side]
        middle = needed.usual
        if min([middle, value, *others.values()]) > 0:
            # Not a unit that only throws it further out on the other side.
            furthest = _OVERSHOOT * abs(np.log(value / middle))
            suited = [each for each in suited if abs(np.log(others[each] / middle)) < furthest]
    return next(iter(suited), None)


def fault_sentence(needed: Input, fault: Fault, name: str, unit: str | None = None) -> str:
    """Return a sentence on a fault of the value called `name`, with any figures in `unit`."""
    measurement = needed.measurement
    unit = unit or measurement.unit
    sentence, span = _SENTENCES.get(fault, ""), ""
    match fault:
        case Fault.UNKNOWN:
            span = listed(translated(level.shown) for level in measurement.levels)
        case Fault.IMPOSSIBLE:
            span = _span(measurement, measurement.possible or (), unit)
        case Fault.CROSSED if measurement.quantity == "systolic":
            sentence = marked("{name} cannot be below the diastolic pressure.")
        case Fault.OTHER_AGE | Fault.FAR_OUTSIDE | Fault.UNUSUAL if needed.trained:
            is_mostly = fault is Fault.FAR_OUTSIDE and not needed.nominal
            ends = (needed.quantiles[0], needed.quantiles[-1]) if is_mostly else needed.trained
            in_years = fault is Fault.OTHER_AGE and is_age(needed)
            span = _span(measurement, ends, "years" if in_years else unit)
            sentence = _OF_ADULTS[fault] if needed.nominal else sentence
        case Fault.UNUSUAL:
            sentence = marked("{name} is a category that no training patient had.")
    return sentence and tr(sentence, name=name, unit=unit, range=span, years=AGE_MARGIN)


def rounded_text(value: float) -> str:
    """Write a value to three significant figures, but never fewer than its whole part has."""
    return formatted(value, ".0f" if 100 <= abs(value) < 1e15 else ".3g")


def _span(measurement: Measurement, ends: Sequence[float], unit: str | None) -> str:
    converted = [from_model_unit(measurement, end, unit) for end in ends]
    if measurement.quantity == "age" and unit == "years" and converted and converted[1] > 5:
        # Whole years that are inside it, so that 66 is never said to be outside 30 to 66.
        converted = [np.ceil(round(converted[0], 6)), np.floor(round(converted[1], 6))]
    if not converted:
        return ""
    low, high = map(rounded_text, converted)
    return tr("{low} to {high} {unit}", low=low, high=high, unit=translated(unit or "")).rstrip()


@once_per_model
def _ordinary_values(model: Model) -> tuple[Floats, Floats, list[tuple[int, int]]]:
    """Return limits that spare most values a closer look, and each (input, level) never seen."""
    inputs = model.card.inputs
    lows, highs = np.array([needed.trained or (-np.inf, np.inf) for needed in inputs], float).T
    for place, needed in enumerate(inputs):
        low, high = _believable_limits(needed)
        lows[place], highs[place] = max(lows[place], low), min(highs[place], high)
    unseen = [
        (place, level)
        for place, needed in enumerate(inputs)
        for level, share in enumerate(needed.shares)
        if not share
    ]
    return lows, highs, unseen


def _believable_limits(needed: Input) -> tuple[float, float]:
    if not needed.trained or is_age(needed) or len(units_of(needed.measurement)) < 2:
        return -np.inf, np.inf
    return needed.quantiles[0] / _BELIEVABLE_FACTOR, needed.quantiles[-1] * _BELIEVABLE_FACTOR


def _is_usual(needed: Input, values: Floats | float) -> Flags:
    return np.logical_and(values >= needed.quantiles[0], values <= needed.quantiles[-1])


def _unlike_any_patient(needed: Input, values: Floats) -> Flags:
    if not needed.trained:
        return np.zeros(len(values), dtype=bool)
    low, high = needed.trained
    margin = _FAR_SHARE * (needed.quantiles[-1] - needed.quantiles[0] or high - low)
    if is_age(needed):  # An adult's age has its own rule; a child's changes more in five years.
        margin = np.inf
    far = (values < low - margin) | (values > high + margin)
    if low >= 0:
        far |= (values < low / _FAR_FACTOR) | (values > high * _FAR_FACTOR)
    least, most = _believable_limits(needed)
    for unit in units_of(needed.measurement):
        explained = _is_usual(needed, to_model_unit(needed.measurement, values, unit))
        far |= explained & ((values < least) | (values > most))
    return far
