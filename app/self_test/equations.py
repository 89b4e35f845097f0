"""Each published equation, against the worked examples of its paper and official calculators."""

from app.self_test.trial import Trial, expect, expect_near
from hfsdr_core.model.equations.formula import read_rows
from hfsdr_core.model.equations.published import published_models
from hfsdr_core.scoring.patient.result import Answer, score_patient


def check_equations(trial: Trial) -> str:
    models, examples = published_models(), read_rows("examples")
    for model in models:
        assert model.equation
        own = [row for row in examples if row["equation"] == model.equation.name]
        expect(own, f"{model.name} has no worked example")
        for row in own:
            answers = [Answer(row.get(each.name, "")) for each in model.measurements]
            risk = score_patient(model, answers).risk
            expect_near(
                f"a risk by {model.name}", risk, float(row["risk"]), float(row["tolerance"])
            )
    return f"{len(models)} equations, {len(examples)} worked examples"
