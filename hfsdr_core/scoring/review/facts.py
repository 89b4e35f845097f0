"""What the review knows of patients: the model's inputs, and what else a form or list supplies."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.model.card import Input
from hfsdr_core.model.equations.guidelines import Rule, guidelines
from hfsdr_core.model.equations.inputs import INPUTS
from hfsdr_core.model.equations.published import nominal_input
from hfsdr_core.model.model import Model
from hfsdr_core.schema.bands import read_band
from hfsdr_core.schema.columns import Level, Measurement
from hfsdr_core.schema.spec import State
from hfsdr_core.scoring.faults import Fault
from hfsdr_core.scoring.per_model import once_per_model
from hfsdr_core.scoring.review.reasons import Reason, Review

PRESSURES = {"sbp": "systolic", "dbp": "diastolic"}  # each fact's quantity
# No rule reads these, but they say what treatment is left to offer.
_OF_TREATMENT = ("ldl", "statin", "bp_treated")
NON_HDL_OVER_LDL = 0.8  # mmol/L, as between the guidelines' targets for the two
_ROUNDING = 1e-9  # 7.1 less 1.3 must not fall short of 5.8


@dataclass(frozen=True, eq=False)
class Facts:
    """What is known of some patients beside their model's inputs."""

    # By the names and in the units of `INPUTS`: 1 is yes, 0 is no, and NaN is not known.
    values: Mapping[str, Floats] = field(default_factory=dict)
    # Whom each reason holds for, such as `DEAD`, `LEFT`, `doubtful(..)` or `outdated(..)`.
    reasons: Mapping[Reason, Flags] = field(default_factory=dict)

    @property
    def withheld(self) -> Flags | bool:
        """Flag the patients who get no risk."""
        final = Review.GONE, Review.KNOWN_DISEASE
        found = [flags for each, flags in self.reasons.items() if each.review in final]
        return np.logical_or.reduce(found) if found else False


NO_FACTS = Facts()


class Known(dict[str, Floats]):
    """Each fact's column. One that nobody has is blank, and some are worked out from others."""

    def __init__(self, columns: Mapping[str, Floats], rows: int) -> None:
        super().__init__(columns)
        self.blank = np.full(rows, np.nan)
        self.crossed = self["dbp"] > self["sbp"] if "dbp" in self else np.zeros(rows, bool)
        if self.crossed.any():  # They were most likely swapped.
            upper, lower = self["sbp"], self["dbp"]
            self["sbp"] = np.where(self.crossed, lower, upper)
            self["dbp"] = np.where(self.crossed, upper, lower)
        if self.has("type_1_diabetes"):
            self["diabetes"] = np.where(self["type_1_diabetes"] == 1, 1.0, self["diabetes"])

    def __missing__(self, name: str) -> Floats:
        if name not in _WORKED_OUT:
            return self.blank
        self[name] = _WORKED_OUT[name][1](self)
        return self[name]

    def has(self, name: str) -> bool:
        """Tell whether any of the patients may have this fact."""
        return any(each in self for each in measured_for(name))


def _hypertension(known: Known) -> Floats:
    flags = (known["sbp"] >= 140) | (known["dbp"] >= 90)
    return (flags | (known["bp_treated"] == 1) | (known["secondary_hypertension"] == 1)) * 1.0


def _other_factors(known: Known) -> Floats:
    """Count smoking, hypertension, obesity and dyslipidaemia, as NCEP ATP III draws its lines."""
    lipids = (known["total_cholesterol"] >= 6.2) | (known["ldl_level"] >= 4.13)
    lipids |= known["statin"] == 1
    return known["hypertension"] + (known["smoker"] == 1) + (known["bmi"] >= 30) + lipids


def _ldl_level(known: Known) -> Floats:
    estimated = known["non_hdl"] - NON_HDL_OVER_LDL
    return (
        np.where(np.isnan(known["ldl"]), estimated, known["ldl"]) if "ldl" in known else estimated
    )


def _kidney_damage(known: Known) -> Floats:
    return ((known["kidney_disease"] == 1) | (known["egfr"] < 60) | (known["uacr"] >= 30)) * 1.0


# Each fact that is no measurement: those that it is made from, and how.
_WORKED_OUT: dict[str, tuple[tuple[str, ...], Callable[[Known], Floats]]] = {
    "non_hdl": (
        ("total_cholesterol", "hdl"),
        lambda known: known["total_cholesterol"] - known["hdl"] + _ROUNDING,
    ),
    "ldl_level": (("non_hdl", "ldl"), _ldl_level),
    "diabetes_years": (("age_at_diabetes",), lambda known: known["age"] - known["age_at_diabetes"]),
    "hypertension": (("sbp", "dbp", "bp_treated"), _hypertension),
    "other_factors": (("smoker", "hypertension", "ldl_level", "statin", "bmi"), _other_factors),
    "kidney_damage": (("egfr", "uacr", "kidney_disease"), _kidney_damage),
}


def measured_for(name: str) -> list[str]:
    """Return the measurements that a fact is, or is made from."""
    if name not in _WORKED_OUT:
        return [name]
    return [each for source in _WORKED_OUT[name][0] for each in measured_for(source)]


@once_per_model
def rules_of(model: Model) -> tuple[Rule, ...]:
    """Return the rules that hold beside this model's risks, the gravest first."""
    names = [*model.equation.follows, "every-equation"] if model.equation else []
    if model.equation and "hba1c" in model.equation.inputs:
        names.append("with-hba1c")
    rules = (rule for name in (*names, "every-model") for rule in guidelines()[name].rules)
    return tuple(sorted(rules, key=lambda rule: -rule.grade.rank))


@once_per_model
def read_by_rules(model: Model) -> set[str]:
    """Return the names of the measurements that can change a review."""
    return {each for rule in rules_of(model) for name in rule.reads for each in measured_for(name)}


def asked_for(model: Model) -> tuple[Input, ...]:
    """Return all that is asked of a patient: the model's inputs, and then `asked_beside`."""
    return (*model.card.inputs, *asked_beside(model))


@once_per_model
def asked_beside(model: Model) -> tuple[Input, ...]:
    """Return the measurements that the review takes and the model does not. All are optional."""
    read = read_by_rules(model)
    if model.equation:
        wanted = read.union(_OF_TREATMENT) - model.equation.inputs.keys()
    else:
        taken = {each.quantity for each in model.measurements}
        wanted = {name for name in read if PRESSURES[name] not in taken}
        wanted -= {each.name.casefold() for each in model.measurements}
    return tuple(nominal_input(each, True) for name, each in INPUTS.items() if name in wanted)


def completed(
    model: Model, values: Floats, states: Integers, facts: Facts
) -> tuple[Floats, Integers]:
    """Return an equation's inputs with each blank that a fact fills. A yes also replaces a no."""
    if not (model.equation and facts.values.keys() & model.equation.inputs.keys()):
        return values, states
    values, states = values.copy(order="K"), states.copy(order="K")
    for place, measurement in enumerate(model.measurements):
        if (given := facts.values.get(measurement.name)) is not None:
            taken = (states[:, place] == State.MISSING.value) & ~np.isnan(given)
            taken |= (given == 1) & bool(measurement.levels)
            values[taken, place], states[taken, place] = given[taken], State.FINE
    return values, states


def known_of(model: Model, values: Floats, faults: Integers, facts: Facts) -> Known:
    """Return all that can be believed of each patient. A slip is not known."""
    columns = dict(facts.values)
    for place, name in _fact_places(model):
        column, found = values[:, place], faults[:, place]
        if np.isnan(column[:1]).all() and np.isnan(column).all():
            continue
        if found.max() > Fault.BLANK.value:
            mistakes = (found == Fault.IMPOSSIBLE.value) | (found == Fault.OTHER_UNIT.value)
            column = np.where(mistakes, np.nan, column)
        if name in PRESSURES and (levels := model.measurements[place].levels):
            column = _least_in_band(levels, column)
        # Of several pressures the highest counts.
        is_another = name in PRESSURES and name in columns
        columns[name] = np.fmax(columns[name], column) if is_another else column
    return Known(columns, len(values))


@once_per_model
def _fact_places(model: Model) -> list[tuple[int, str]]:
    if model.equation:
        return list(enumerate(model.equation.inputs))
    return [
        (place, name)
        for place, each in enumerate(model.measurements)
        if (name := pressure_of(each)) and each.unit in ("mmHg", None)
    ]


def pressure_of(measurement: Measurement) -> str | None:
    """Return the name of the pressure that a measurement is, if it is one."""
    return next((name for name, key in PRESSURES.items() if key == measurement.quantity), None)


def _least_in_band(levels: Sequence[Level], column: Floats) -> Floats:
    """Return the least pressure that each patient's category stands for, as `180+` does for 180."""
    lows = [band.low if (band := read_band(each.shown)) else np.nan for each in levels]
    return np.array([*lows, np.nan])[np.nan_to_num(column, nan=-1).astype(int)]
