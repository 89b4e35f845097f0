"""The measurements that published equations take, and their spread among typical adults.

No equation's own cohort is behind the spreads. They are round figures, which stand in for a blank,
give the range that it leaves open, and are the baseline of an explanation.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from hfsdr_core.arrays import Floats
from hfsdr_core.language import marked
from hfsdr_core.schema.columns import Kind, Level, Measurement
from hfsdr_core.schema.units import possible_range
from hfsdr_core.schema.vocabulary import QUANTITIES

# Each input's values for some patients, by its name. A blank is NaN, and a category an index.
Columns = Mapping[str, Floats]

REGION = "region"
# Without these it is not known whether an equation applies, or which part of it.
ESSENTIAL = ("age", "sex", REGION)
# The first of each pair cannot exceed the second.
ORDERED = (("hdl", "total_cholesterol"), ("age_at_diabetes", "age"))
# Of every other input, more is worse.
WORSE_WHEN_LOW = ("hdl", "egfr", "age_at_diabetes")


@dataclass(frozen=True)
class EquationInput:
    measurement: Measurement
    spread: tuple[float, ...] = ()  # of a number: its 2.5th, 50th and 97.5th percentiles
    usual: tuple[float, float] | None = None  # beyond this, a risk is an extrapolation
    shares: tuple[float, ...] = ()  # of a category's levels

    @property
    def stand_in(self) -> float:
        """Return the median, or the commonest category."""
        return self.spread[1] if self.spread else self.shares.index(max(self.shares))


def _number(
    name: str,
    key: str,
    unit: str,
    spread: tuple[float, ...],
    usual: tuple[float, float],
    possible: tuple[float, float] | None = None,
) -> EquationInput:
    quantity = QUANTITIES[key]
    possible = possible or possible_range(quantity, {u.name: u for u in quantity.units}[unit])
    measurement = Measurement(name, Kind.NUMBER, quantity.label, key, unit, possible)
    return EquationInput(measurement, spread, usual)


def category(
    name: str, label: str, levels: Mapping[str, str], shares: tuple[float, ...], key: str | None
) -> EquationInput:
    """Return a category, given each level's words by its value."""
    named = tuple(Level(*level) for level in levels.items())
    return EquationInput(Measurement(name, Kind.CATEGORY, label, key, levels=named), shares=shares)


def _yes_no(name: str, label: str, share: float = 0.05, key: str | None = None) -> EquationInput:
    return category(name, label, {"0": marked("No"), "1": marked("Yes")}, (1 - share, share), key)


_RACES = {
    "white": marked("White"),
    "black": marked("Black or African American"),
    "other": marked("Other"),
}
_INPUTS = (
    _number("age", "age", "years", (35, 55, 78), (30, 90)),
    category(
        "sex",
        marked("Sex"),
        {"female": marked("Female"), "male": marked("Male")},
        (0.5, 0.5),
        "sex",
    ),
    category("race", marked("Race"), _RACES, (0.6, 0.2, 0.2), "race"),
    _number("sbp", "systolic", "mmHg", (100, 128, 175), (90, 200)),
    _number("dbp", "diastolic", "mmHg", (60, 80, 103), (45, 130)),
    _number("total_cholesterol", "cholesterol", "mmol/L", (3.4, 5.3, 7.8), (2.5, 9)),
    _number("hdl", "hdl", "mmol/L", (0.8, 1.35, 2.3), (0.5, 2.6)),
    _number("ldl", "ldl", "mmol/L", (1.5, 3.2, 5.4), (0.5, 9)),
    _number("bmi", "bmi", "kg/m²", (19, 27, 39.5), (15, 50)),
    _number("egfr", "egfr", "mL/min/1.73 m²", (50, 90, 118), (15, 140)),
    # The spread is that of people with diabetes, as only they must give it. A reading under
    # 18 mmol/mol (3.8%) is a percentage whose unit was left out.
    _number("hba1c", "hba1c", "mmol/mol", (33, 53, 95), (20, 140), possible=(18, 250)),
    _number("age_at_diabetes", "age_at_diabetes", "years", (30, 50, 68), (18, 90)),
    _number("uacr", "uacr", "mg/g", (2, 8, 250), (0, 25_000)),
    _yes_no("smoker", marked("Current smoker"), 0.2, "smoking"),
    _yes_no("diabetes", marked("Diabetes"), 0.1, "diabetes"),
    _yes_no("bp_treated", marked("On blood pressure medicine"), 0.25, "pressure_treatment"),
    _yes_no("statin", marked("On a statin"), 0.15, "statin"),
    _yes_no("known_cvd", marked("Known cardiovascular disease"), key="known_cvd"),
    _yes_no("kidney_disease", marked("Chronic kidney disease"), key="kidney_disease"),
    _yes_no("familial_hypercholesterolaemia", marked("Familial hypercholesterolaemia")),
    _yes_no("secondary_hypertension", marked("Secondary hypertension")),
    _yes_no("type_1_diabetes", marked("Type 1 diabetes"), key="type_1_diabetes"),
    _yes_no("microvascular_disease", marked("Microvascular disease at three sites")),
)
INPUTS = {each.measurement.name: each for each in _INPUTS}
