"""The patients of a table whom a published equation is for, and an account of the rest."""

from dataclasses import replace

import numpy as np

from hfsdr_core.arrays import Flags, Floats
from hfsdr_core.errors import InputError
from hfsdr_core.model.equations.eligibility import screen
from hfsdr_core.model.equations.equation import Equation
from hfsdr_core.model.equations.inputs import REGION
from hfsdr_core.model.equations.rules import any_of
from hfsdr_core.questions import Question, Severity, uncoded
from hfsdr_core.schema.spelling import counted
from hfsdr_core.tables.patients.repeats import Patients

_MANY = 0.05


def keep_eligible(
    equation: Equation, patients: Patients, values: Floats
) -> tuple[Patients, Floats]:
    """Return the eligible patients and their values, with findings on those who were left out."""
    screening = screen(equation, values)
    kept = screening.eligible
    reasons = " ".join(
        f"{obstacle.sentence.removesuffix('.')}: {counted(count, 'row')}."
        for obstacle in screening.obstacles
        if (count := int(screening.stopped_by(obstacle).sum()))
    )
    if not kept.any():
        remedy = "Check the columns and their units, or choose another equation."
        if REGION in equation.inputs and np.isnan(equation.columns(values)[REGION]).all():
            remedy = f"Name a region or a country, as in {equation.address}:France."
        raise InputError(f"{equation.title} is for none of these patients. {reasons}", remedy)
    findings = []
    if left_out := int((~kept).sum()):
        severity = Severity.CAUTION if left_out > _MANY * len(kept) else Severity.NOTE
        cause = f"Left out {counted(left_out, 'row')} as ineligible. {reasons}"
        findings.append(uncoded(None, cause, severity))
    assumed = int(np.bitwise_or.reduce(screening.assumed[kept]))
    unstated = [
        each.condition for bit, each in enumerate(equation.exclusions) if assumed >> bit & 1
    ]
    if unstated:
        cause = f"Where the table does not say, it assumed no {any_of(dict.fromkeys(unstated))}."
        findings.append(uncoded(None, cause))
    return _among(patients, kept, findings), values[kept]


def _among(patients: Patients, kept: Flags, findings: list[Question]) -> Patients:
    numbers = patients.numbers
    return replace(
        patients,
        rows=patients.rows[kept],
        numbers=None if numbers is None else np.unique(numbers[kept], return_inverse=True)[1],
        findings=(*patients.findings, *findings),
    )
