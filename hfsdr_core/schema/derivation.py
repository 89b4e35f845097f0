"""An input that is made from other columns, as a model stores it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from hfsdr_core.language import marked
from hfsdr_core.schema.coding.groups import Grouping
from hfsdr_core.schema.columns import Kind, Level, Measurement
from hfsdr_core.schema.levels import level_meanings
from hfsdr_core.schema.units import units_of
from hfsdr_core.schema.vocabulary import QUANTITIES


class Formula(StrEnum):
    """How an input is made. Each comment lists the sources, in their order."""

    AGE = "age"  # the date of birth, and the date of prediction if the table has one
    SYSTOLIC = "systolic"  # a pressure written 138/84
    DIASTOLIC = "diastolic"  # the same
    BMI = "bmi"  # height, weight
    EGFR = "egfr"  # creatinine, age, sex; by CKD-EPI 2021
    ITEM = "item"  # a list of diagnoses or drugs
    GROUP = "group"  # any number of such lists, and of columns of yes and no; yes if any says so
    RECODED = "recoded"  # the category itself, as the table spells it
    MEASURED = "measured"  # any column; yes where it is filled in
    EITHER = "either"  # a measurement, and the same as it is worked out; the first that is known
    ANY = "any"  # several columns of yes and no; yes where any says so


# The unit of each formula that makes a number. Its value is also the key of that quantity.
UNITS = {
    formula: QUANTITIES[formula].units[0].name
    for formula in (Formula.AGE, Formula.SYSTOLIC, Formula.DIASTOLIC, Formula.BMI, Formula.EGFR)
}
BIRTH = Measurement(marked("Date of birth"), Kind.DATE)
VISIT = Measurement(marked("Visit date"), Kind.DATE)
PRESSURE = Measurement(marked("Blood pressure"), Kind.TEXT)
SEXES = ("sex", "male", "female")  # the quantities that say a patient's sex
_SEX = Measurement("sex", Kind.CATEGORY, "Sex", "sex", levels=(Level("female"), Level("male")))
# The quantities that each of these formulas takes, in order.
TAKES = {Formula.BMI: ("height", "weight"), Formula.EGFR: ("creatinine", "age", "sex")}


@dataclass(frozen=True)
class Derivation:
    """How the input called `makes` is made from `sources`, which may be derived in their turn."""

    formula: Formula
    makes: str
    sources: tuple[Measurement, ...]
    item: str = ""  # ITEM: the code or word that is looked for, such as i10 or ramipril
    renamed: tuple[tuple[str, str], ...] = ()  # RECODED: (theirs, ours); "" stands for a blank
    system: str = ""  # ITEM: that of a code, if it is known
    # GROUP, whose name is the `item`: what each source lists, and what the user has defined.
    subjects: tuple[str, ...] = ()
    grouping: Grouping = field(default_factory=Grouping)

    @property
    def answers(self) -> tuple[Measurement, ...]:
        """Return the sources that a patient gives, which the date of prediction is not."""
        return self.sources[:1] if self.formula is Formula.AGE else self.sources

    def with_visit(self) -> "Derivation":
        """Return this age's derivation with a date of prediction among its sources."""
        return replace(self, sources=(*self.sources, VISIT)[:2])


def derivation_of(
    measurement: Measurement, stored: Sequence[Derivation] = (), inputs: Sequence[Measurement] = ()
) -> Derivation | None:
    """Return how a model's input can be worked out: as in training, or else as is usual.

    So any model takes a date of birth for its age. A usual formula takes those of the model's
    `inputs` that suit it as its sources, so that one answer serves both.
    """
    for derivation in stored:
        if derivation.makes == measurement.name and derivation.formula is not Formula.RECODED:
            own = {each.name: each for each in inputs if derivation.formula in TAKES}
            sources = tuple(own.get(each.name, each) for each in derivation.sources)
            return replace(derivation, sources=sources)
    formula = next((each for each in UNITS if each == measurement.quantity), None)
    if formula is None or UNITS[formula] not in units_of(measurement):
        return None
    if formula in TAKES:
        sources = tuple(
            next((each for each in inputs if can_stand_for(each, key)), None) or _usual(key)
            for key in TAKES[formula]
        )
    else:
        sources = (BIRTH, VISIT) if formula is Formula.AGE else (PRESSURE,)
    return Derivation(formula, measurement.name, sources)


def recoding_of(name: str, stored: Sequence[Derivation]) -> tuple[tuple[str, str], ...]:
    """Return the (theirs, ours) words by which a column was recoded for training, if any."""
    return tuple(pair for each in stored if each.makes == name for pair in each.renamed)


def can_stand_for(measurement: Measurement, quantity: str) -> bool:
    """Return whether a formula can take it as this quantity: its unit, or its sexes, are known."""
    if quantity == "sex":
        sexes = measurement.quantity in SEXES
        return sexes and {"male", "female"} <= set(level_meanings(measurement))
    unit = QUANTITIES[quantity].units[0].name
    return measurement.quantity == quantity and unit in units_of(measurement)


def _usual(key: str) -> Measurement:
    if key == "sex":
        return _SEX
    quantity = QUANTITIES[key]
    return Measurement(
        key, Kind.NUMBER, quantity.label, key, quantity.units[0].name, quantity.possible
    )


def needed_by(names: Iterable[str], derivations: Sequence[Derivation]) -> tuple[Derivation, ...]:
    """Return the derivations that make these inputs or their sources, in their given order."""
    wanted = set(names)
    # A derivation comes after those that make its sources, so one pass backwards finds them all.
    for derivation in reversed(derivations):
        if derivation.makes in wanted:
            wanted.update(source.name for source in derivation.sources)
    return tuple(derivation for derivation in derivations if derivation.makes in wanted)


def raw_columns(name: str, derivations: Sequence[Derivation]) -> frozenset[str]:
    """Return the columns that a patient must really give for this input.

    All the items of one list cost one answer, and so do both pressures.
    """
    needed = needed_by([name], derivations)
    made = {each.makes for each in needed if each.formula is not Formula.RECODED}
    return frozenset({name, *(source.name for each in needed for source in each.answers)} - made)
