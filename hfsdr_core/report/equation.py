"""The facts and tables of the report on a published equation, or on one recalibrated."""

from hfsdr_core.language import any_of
from hfsdr_core.learning.steps import Calibration
from hfsdr_core.model.equations.eligibility import exclusion_words, scope_words
from hfsdr_core.model.equations.equation import Equation
from hfsdr_core.model.equations.rules import Bands
from hfsdr_core.model.model import Model
from hfsdr_core.model.wording import cautions
from hfsdr_core.report.tables import Row
from hfsdr_core.schema.outcome_words import table_definition


def facts(model: Model) -> dict[str, str]:
    """Return what the equation is, whom it is for, and how it was recalibrated if it was."""
    equation, card, last = model.equation, model.card, model.predictor.steps[-1]
    assert equation and isinstance(last, Calibration)
    found = {
        "Equation": f"{equation.full_title} ({equation.address})",
        "Publication": equation.citation,
        "Published for": f"The first {any_of(equation.events)} within {equation.years} years",
        "Patients it is for": scope_words(equation).replace("people", "People", 1),
        "Not for people with": exclusion_words(equation),
    }
    if later := card.recalibration:
        intercept, slope = last.line
        found |= {
            "Recalibrated to": f"{later.source.name} (SHA-256 {later.source.sha256})",
            "Outcome in that table": table_definition(card.outcome),
            "Recalibration": f"The log-odds are {slope:.5f} times those of the published risk, "
            f"{'minus' if intercept < 0 else 'plus'} {abs(intercept):.5f}. No guideline's bands "
            "apply to these risks.",
            "Cautions": " ".join(cautions(card)),
        }
    return {label: text for label, text in found.items() if text}


def inputs(model: Model) -> list[Row]:
    equation = model.equation
    assert equation
    rows = []
    for name, each in equation.inputs.items():
        measurement, limits = each.measurement, equation.limits.get(name)
        values = ", ".join(level.value for level in measurement.levels) or measurement.unit or ""
        users = [formula.name for formula in equation.formulas if name in formula.needs]
        needed = f"For {any_of(users)}" if users else "If known"
        needed = "Always" if name in equation.required else needed
        rows.append(Row((measurement.shown, name, limits.words if limits else values, needed)))
    return rows


def bands(equation: Equation) -> list[Row]:
    return [
        Row((each.guideline, each.whom or "Everyone", _listed(each))) for each in equation.bands
    ]


def _listed(bands: Bands) -> str:
    extents = [bands.extent(place, place) for place in range(len(bands.limits) + 1)]
    named = [f"{name}: {extent}" for name, extent in zip(bands.names, extents, strict=False)]
    return "; ".join(named or extents)
