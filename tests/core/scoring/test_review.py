"""The review, against limits that are written out here afresh, over a wide grid of patients."""

from pathlib import Path

import numpy as np
import pytest

from hfsdr_core.model.equations.catalogue import equations
from hfsdr_core.model.equations.published import published_model
from hfsdr_core.model.file import load_model
from hfsdr_core.schema.spec import State
from hfsdr_core.scoring.lists.worded_columns import equation_columns, short_reasons
from hfsdr_core.scoring.review.facts import Facts, asked_beside
from hfsdr_core.scoring.review.reasons import DEAD, LEFT, Review, doubtful, outdated
from hfsdr_core.scoring.scores import score_values

ROWS, BLANK = 3000, np.nan
REGIONS = {"score2": ":low", "who-lab": ":Kenya", "who-nonlab": ":Kenya"}
MODELS = [f"eq:{name}{REGIONS.get(name, '')}" for name in equations()]
RECALIBRATED = str(Path(__file__).parents[2] / "released" / "2" / "equation.hfsdr")
# Each reading's values from best to worst. PREVENT itself turns up again under 110 mmHg.
WORSENING = {
    "sbp": (112, 124, 139, 140, 159, 160, 179, 180, 200, 201, 260),
    "dbp": (70, 79, 89, 90, 100, 109, 110),
    "total_cholesterol": (3.6, 4.5, 5.5, 6.5, 8, 8.1, 8.3, 12),
    "hdl": (2.4, 1.6, 1.2, 0.8, 0.52, 0.4),
    "ldl": (1.9, 3, 4.8, 4.9, 5, 8),
    "egfr": (100, 60, 59, 45, 44, 29, 15, 10),
    "uacr": (5, 29, 30, 300, 301, 3000),
    "hba1c": (36, 48, 54, 100, 145),
    "bmi": (25, 30, 39, 45),
    **dict.fromkeys(("smoker", "diabetes", "known_cvd", "kidney_disease"), (0, 1)),
    **dict.fromkeys(("familial_hypercholesterolaemia", "secondary_hypertension"), (0, 1)),
    **dict.fromkeys(("type_1_diabetes", "microvascular_disease"), (0, 1)),
}
# As published, these risks fall a little as the reading worsens, mostly in women near 70. A band
# must agree with its risk, so there the review may follow the equation across its threshold.
TURNING = {("PREVENT", "total_cholesterol"), ("PREVENT", "bmi"), ("Pooled Cohort Equations", "hdl")}
OFTEN_UNKNOWN = ("dbp", "ldl", "uacr", "kidney_disease", "known_cvd")


def grid():
    """Return patients who are mostly well, so that each rule is often the only one to hold."""
    random = np.random.default_rng(0)
    patients = {
        name: np.where(random.random(ROWS) < 0.13, random.choice(steps, ROWS), steps[0]) * 1.0
        for name, steps in WORSENING.items()
    }
    for name in OFTEN_UNKNOWN:
        patients[name][random.random(ROWS) < 0.4] = BLANK
    patients["age"] = random.integers(28, 88, ROWS) * 1.0
    patients["age_at_diabetes"] = patients["age"] - random.integers(0, 14, ROWS)
    for name, share in {"sex": 0.5, "race": 0.3, "bp_treated": 0.2, "statin": 0.1}.items():
        patients[name] = (random.random(ROWS) < share) * 1.0
    return patients


def scored(model, patients, reasons=None):
    values = np.column_stack([patients[each.name] for each in model.measurements])
    beside = {each.measurement.name for each in asked_beside(model)}
    facts = Facts({name: patients[name] for name in beside}, reasons or {})
    return score_values(model, values, np.where(np.isnan(values), State.MISSING, 0), facts=facts)


def high_by_guideline(family, p):
    """Flag those whom the family's guidelines call high risk, or treat, whatever their score."""
    age, total, diabetes = p["age"], p["total_cholesterol"], p["diabetes"] == 1
    ldl = np.where(np.isnan(p["ldl"]), total - p["hdl"] - 0.8, p["ldl"])
    american = (ldl >= 4.9) | (diabetes & (age >= 40) & (age <= 75))
    return (p["sbp"] >= 160) | (p["dbp"] >= 100) | {
        "SCORE2": (total > 8) | (ldl > 4.9) | (p["egfr"] < 60) | (p["uacr"] > 300)
        | (p["familial_hypercholesterolaemia"] == 1)
        | (diabetes & ((age - p["age_at_diabetes"] >= 10) | (p["smoker"] == 1) | (age >= 70))),
        "PREVENT": american | ((p["egfr"] < 60) & (age >= 40) & (age <= 75) & (ldl >= 1.8)),
        "Pooled Cohort Equations": american,
        "Framingham 2008": (p["ldl"] >= 5) | (total - p["hdl"] >= 5.8) | (diabetes & (age >= 40))
        | ((age >= 50) & ((p["egfr"] < 60) | (p["uacr"] > 27))),
        "WHO 2019": (total >= 8) | (p["kidney_disease"] == 1) | (diabetes & (age >= 40)),
    }[family]  # fmt: skip


@pytest.mark.parametrize("address", [*MODELS, RECALIBRATED])
def test_nobody_who_meets_a_rule_is_ever_low(address):
    model, p = load_model(Path(address)), grid()
    scores = scored(model, p)
    levels, ill = scores.reviews.levels, p["known_cvd"] == 1
    urgent = (p["sbp"] >= 180) | (p["dbp"] >= 110)
    assert ((levels == Review.URGENT) == urgent).all()
    assert ((levels == Review.KNOWN_DISEASE) == (ill & ~urgent)).all()
    assert np.isnan(scores.risks[ill]).all()
    high = high_by_guideline(model.equation.family, p)
    assert (levels[high] <= Review.HIGH).all() and (levels == Review.NONE).sum() > 100
    assert (levels[scores.predictions == 0] == Review.NONE).all()
    reasons = np.array(short_reasons(scores).to_pylist())
    assert (reasons[levels != Review.NONE] != "").all()
    if model.is_published:
        bands = np.array(equation_columns(scores)[0].to_pylist())
        calming = np.char.startswith(bands, "low") | np.char.startswith(bands, "under")
        assert not calming[(levels != Review.NONE) | (p["diabetes"] == 1)].any()


@pytest.mark.parametrize("address", [*MODELS, RECALIBRATED])
def test_no_reading_that_gets_worse_makes_the_review_milder(address):
    model, patients = load_model(Path(address)), grid()
    patients = {name: column[:400] for name, column in patients.items()}
    for name, steps in WORSENING.items():
        laid = {key: np.tile(column, len(steps)) for key, column in patients.items()}
        laid[name] = np.repeat(np.array(steps, float), 400)
        scores = scored(model, laid)
        levels, risks = (
            each.reshape(len(steps), -1) for each in (scores.reviews.levels, scores.risks)
        )
        # Out of scope and check are both "no verdict", and neither is the graver.
        milder = np.diff(np.where(levels == Review.CHECK, Review.OUT_OF_SCOPE, levels), axis=0) > 0
        if (model.equation.family, name) in TURNING:
            milder &= ~(np.diff(risks, axis=0) < 0)
        assert not milder.any(), name


@pytest.mark.parametrize("address", MODELS)
def test_a_blank_is_never_called_low_if_a_usual_answer_would_not_be(address):
    model, patients = published_model(address), grid()
    for name, worst in {"diabetes": 1, "sbp": 175, "total_cholesterol": 7.8, "egfr": 50}.items():
        if name in model.equation.required:
            unmeasured = dict.fromkeys(("hba1c", "age_at_diabetes"), np.full(ROWS, BLANK))
            blank, filled = (
                scored(model, patients | unmeasured | {name: np.full(ROWS, value * 1.0)})
                for value in (BLANK, worst)
            )
            assert not (
                filled.reviews.levels[blank.reviews.levels == Review.NONE] <= Review.HIGH
            ).any()
            assert not (filled.high > blank.high + 1e-3).any(), name


def test_what_records_supply_is_taken_into_the_review():
    model = published_model("eq:score2:low")
    well = {name: np.full(6, steps[0] * 1.0) for name, steps in WORSENING.items()}
    well |= {"age": np.full(6, 50.0), "age_at_diabetes": np.full(6, BLANK), "sex": np.zeros(6)}
    values = np.column_stack([well.get(m.name, np.zeros(6)) for m in model.measurements])
    row = np.eye(6, dtype=bool)
    facts = Facts(
        {"known_cvd": np.where(row[0] | row[2], 1, BLANK)},
        {DEAD: row[0], LEFT: row[1], doubtful("Diabetes"): row[3], outdated("HDL"): row[4]},
    )
    scores = score_values(model, values, np.where(np.isnan(values), State.MISSING, 0), facts=facts)
    words = [Review(each).word for each in scores.reviews.levels]
    assert words == ["gone", "gone", "known_disease", "check", "check", "none"]
    assert np.isnan(scores.risks[:3]).all() and list(scores.predictions) == [-1] * 5 + [0]
    shorts = short_reasons(scores).to_pylist()
    assert (shorts[0], shorts[4], shorts[5]) == (
        "Has died.",
        "HDL is out of date. Measure it again.",
        "",
    )
