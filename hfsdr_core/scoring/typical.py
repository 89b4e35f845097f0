"""The typical person whom a patient's risk is set beside, and explained from.

They share with the patient whatever must not be shown as a cause: age and sex, which nobody can
change; each blank, which says nothing; and each treatment, which only marks those who needed it.
"""

import numpy as np

from hfsdr_core.arrays import Flags, Floats
from hfsdr_core.model.equations.inputs import REGION
from hfsdr_core.model.model import Model
from hfsdr_core.schema.columns import Measurement
from hfsdr_core.schema.derivation import Formula
from hfsdr_core.schema.levels import level_meanings
from hfsdr_core.schema.spelling import NO
from hfsdr_core.schema.terms import says
from hfsdr_core.scoring.per_model import once_per_model

_TRAITS = {
    "age": "age",
    **dict.fromkeys(("sex", "male", "female"), "sex"),
    "race": "origin",
    **dict.fromkeys(("statin", "pressure_treatment"), "treatment"),
}


def typical_person(model: Model, patient: Floats) -> Floats:
    """Return the patient with the usual value of everything that is not shared."""
    shared = np.array([bool(each) for each in _traits(model)]) | np.isnan(patient)
    return np.where(shared, patient, _usual(model))


def shared_traits(model: Model, patient: Floats) -> set[str]:
    """Return those of "age", "sex" and "treatment" that the patient has stated."""
    return {
        trait
        for trait, each, value in zip(_traits(model), model.measurements, patient, strict=True)
        if trait and not np.isnan(value)
        if not (each.levels and level_meanings(each)[int(value)] == NO[0] and trait == "treatment")
    }


def takes_treatment(model: Model) -> bool:
    return bool(treatments(model))


def treatments(model: Model) -> list[int]:
    """Return the places of the inputs that are treatments."""
    return [at for at, trait in enumerate(_traits(model)) if trait == "treatment"]


def may_be_followed(model: Model, patient: Floats) -> Flags:
    """Flag the inputs along which this patient's risk may be drawn."""
    causes = np.array([each not in ("treatment", "testing") for each in _traits(model)])
    return causes & model.equation.risk_factors(patient) if model.equation else causes


@once_per_model
def _usual(model: Model) -> Floats:
    if equation := model.equation:  # Typical adults have had none of its optional tests.
        inputs = equation.inputs.items()
        return np.array([each.stand_in if n in equation.required else np.nan for n, each in inputs])
    return np.array([each.usual for each in model.card.inputs], float)


@once_per_model
def _traits(model: Model) -> list[str]:
    """Return what each input says that the typical person shares, or nothing."""
    if model.equation:
        named = {REGION: "origin"}
    else:
        tests = (each for each in model.card.derivations if each.formula is Formula.MEASURED)
        named = {each.name: "treatment" for each in model.measurements if _is_treatment(each)}
        named |= {each.makes: "testing" for each in tests}
    return [
        _TRAITS.get(each.quantity or "", named.get(each.name, "")) for each in model.measurements
    ]


def _is_treatment(measurement: Measurement) -> bool:
    if measurement.quantity:
        return False
    words = f"{measurement.name} {measurement.label}"
    if any(says(term, words) for term in ("treatment", "drugs", "medicine")):
        return True
    # The lists of drugs are slow to load, and most models' inputs are known without them.
    from hfsdr_core.schema.coding.built_in import built_in_groups
    from hfsdr_core.schema.coding.phrases import read_phrase

    return any(built_in_groups()[name].is_drug for name in read_phrase(words).groups)
