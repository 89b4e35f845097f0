"""The patients of a table whom a published equation is for, and an account of the rest."""

from dataclasses import replace

import numpy as np

from hfsdr_core.arrays import Floats
from hfsdr_core.language import any_of, marked, marked_plural, trn
from hfsdr_core.model.equations.eligibility import screen
from hfsdr_core.model.equations.equation import Equation
from hfsdr_core.model.equations.inputs import REGION
from hfsdr_core.questions import Severity, Topic, Unanswered
from hfsdr_core.scoring.matching.missing_columns import NO_REGION
from hfsdr_core.tables.patients.repeats import Patients

FOR_NOBODY = Topic(
    "equation-for-nobody",
    Severity.STOP,
    marked("{title} is for none of these patients. {reasons}"),
    marked("Check the columns and their units, or choose another equation."),
)
INELIGIBLE = Topic(
    "ineligible",
    Severity.NOTE,
    marked_plural(
        "Left out {count} row as ineligible. {reasons}",
        "Left out {count} rows as ineligible. {reasons}",
    ),
)
ASSUMED = Topic(
    "equation-assumed",
    Severity.NOTE,
    marked("Where the table does not say, it assumed no {conditions}."),
)


def keep_eligible(
    equation: Equation, patients: Patients, values: Floats
) -> tuple[Patients, Floats]:
    """Return the eligible patients and their values, with findings on those who were left out."""
    screening = screen(equation, values)
    kept = screening.eligible
    reasons = " ".join(
        trn(
            "{reason}: {count} row.",
            "{reason}: {count} rows.",
            count,
            reason=each.sentence.removesuffix("."),
        )
        for each in screening.obstacles
        if (count := int(screening.stopped_by(each).sum()))
    )
    if not kept.any():
        if REGION in equation.inputs and np.isnan(equation.columns(values)[REGION]).all():
            raise Unanswered(NO_REGION.ask(title=equation.title, address=equation.address))
        raise Unanswered(FOR_NOBODY.ask(title=equation.title, reasons=reasons))
    findings = []
    if left_out := int((~kept).sum()):
        severity = Severity.of_losing(left_out, len(kept))
        findings.append(INELIGIBLE.ask(None, (), severity, count=left_out, reasons=reasons))
    assumed = int(np.bitwise_or.reduce(screening.assumed[kept]))
    unstated = [
        each.condition for bit, each in enumerate(equation.exclusions) if assumed >> bit & 1
    ]
    if unstated:
        findings.append(ASSUMED.ask(conditions=any_of(dict.fromkeys(unstated))))
    return replace(patients.among(kept), findings=(*patients.findings, *findings)), values[kept]
