"""The published equations through the commands, as a clinic's script would call them."""

import csv

import pytest

from hfsdr_core.model.equations.catalogue import equations
from hfsdr_core.model.equations.formula import read_rows
from hfsdr_core.model.equations.inputs import INPUTS

LIPIDS = ("total_cholesterol", "hdl")
MAN = {
    "age": 55, "sex": "male", "sbp": 140, "total_cholesterol": 5.5, "hdl": 1.2, "egfr": 85,
    "smoker": "no", "diabetes": "no", "bp_treated": "no", "statin": "no",
}  # fmt: skip


def examples(name, unit):
    """Return an equation's worked examples as (inputs, risk), with cholesterol in `unit`."""
    found = []
    for row in read_rows("examples"):
        if row["equation"] == name:
            given = {key: text for key, text in row.items() if key in (*INPUTS, "region")}
            if unit == "mg/dL":
                given |= {key: f"{float(row[key]) / 0.02586:.6f}" for key in LIPIDS if row[key]}
            found.append((given, pytest.approx(float(row["risk"]), abs=float(row["tolerance"]))))
    return found


@pytest.fixture
def predict(hfsdr):
    def run(address, patient, *options):
        pairs = (f"{name}={text}" for name, text in patient.items() if text != "")
        return hfsdr("predict", address, *pairs, *options, "--json").json

    return run


@pytest.fixture
def score(hfsdr, tmp_path):
    def run(address, patients, *options):
        table, out = tmp_path / "patients.csv", tmp_path / "risks.csv"
        with table.open("w", newline="") as file:
            writer = csv.DictWriter(file, list({name: 0 for each in patients for name in each}))
            writer.writeheader()
            writer.writerows(patients)
        ended = hfsdr("score", address, table, "--out", out, *options)
        assert ended.code == 0, ended.err
        return list(csv.DictReader(out.read_text("utf-8-sig").splitlines()))

    return run


@pytest.mark.parametrize("unit", ["mmol/L", "mg/dL"])
@pytest.mark.parametrize("name", equations())
def test_predict_and_score_meet_the_worked_examples(predict, score, name, unit):
    patients, risks = zip(*examples(name, unit), strict=True)
    units = [word for lipid in LIPIDS for word in ("--unit", f"{lipid}={unit}")]
    alone = [predict(f"eq:{name}", each, *units) for each in patients]
    listed = score(f"eq:{name}", patients, *units)
    assert [each["risk"] for each in alone] == list(risks)
    assert [float(row["risk"]) for row in listed] == list(risks)
    for one, row in zip(alone, listed, strict=True):
        assert one["status"] == row["status"] == "ok"
        assert (one["band"] or "") == row["risk_band"]
        assert one["baseline"] + sum(one["contributions"].values()) == pytest.approx(one["risk"])


def test_a_list_says_of_each_patient_what_predict_does(predict, score):
    changes = [
        {},
        {"age": 45},
        {"age": 35},
        {"known_cvd": "yes"},
        {"hdl": ""},
        {"sex": ""},
        {"sbp": 1400},
        {"diabetes": "yes", "hba1c": 60, "age_at_diabetes": 50},
        {"diabetes": "yes"},
        {"diabetes": "yes", "age": 75},
    ]
    patients = [MAN | each for each in changes]
    rows = score("eq:score2:Poland", patients)
    assert [row["status"][0] for row in rows] == list("oonninnoio")
    for patient, row in zip(patients, rows, strict=True):
        one = predict("eq:score2:high", patient)
        assert row["risk"] == ("" if one["risk"] is None else f"{one['risk']:.6f}")
        assert row["prediction"] == ("" if one["prediction"] is None else str(one["prediction"]))
        assert row["risk_band"] == (one["band"] or "")
        assert ("Assumed no" in row["notes"]) == ("Assumed no" in one["notes"]) == bool(row["risk"])
    assert "40 years and over" in rows[2]["notes"] and "eq:prevent" in rows[2]["notes"]
    assert "known atherosclerotic disease" in rows[3]["notes"]
    assert "Sex" in rows[5]["notes"] and "range" not in rows[6]["notes"]
    assert rows[7]["risk_equation"].startswith("SCORE2-Diabetes") and "2023" in rows[7]["risk_band"]
    assert rows[9]["risk_equation"].startswith("SCORE2-OP") and "very high" in rows[9]["risk_band"]


def test_an_equation_without_a_guideline_gives_no_verdict(predict):
    result = predict("eq:prevent-cvd-30y", MAN)
    assert 0 < result["risk"] < 1 and "30 years" in result["outcome"]
    assert result["prediction"] is result["band"] is result["threshold"] is None


def test_a_blank_gives_a_range_but_an_optional_test_does_not(predict):
    whole, blank = (predict("eq:prevent-ascvd-10y", MAN | each) for each in ({}, {"egfr": ""}))
    assert whole["status"] == "ok" and whole["low"] == whole["high"]
    assert blank["status"] == "imputed" and blank["low"] < whole["risk"] < blank["high"]


@pytest.mark.parametrize(
    ("creatinine", "age", "sex", "egfr"),
    [
        (1.2, 55, "male", 71),
        (1.5, 43, "female", 44),
        (1.5, 43, "male", 59),
        (1.5, 55, "female", 41),
        (1.25565611, 77, "male", 59),
    ],
)
def test_creatinine_gives_the_worked_examples_egfr(predict, score, creatinine, age, sex, egfr):
    address, patient = "eq:prevent-cvd-10y", MAN | {"age": age, "sex": sex}
    high, low = (predict(address, patient | {"egfr": egfr + off})["risk"] for off in (-0.5, 0.5))
    del patient["egfr"]
    (row,) = score(address, [patient | {"creatinine (umol/L)": round(creatinine * 88.4, 4)}])
    assert low < predict(address, patient | {"creatinine": creatinine})["risk"] < high
    assert low < float(row["risk"]) < high


@pytest.mark.parametrize(
    ("address", "column", "said"),
    [
        ("eq:prevent-cvd-10y", {"ACR": 2.1}, "--unit uacr=mg/mmol"),
        ("eq:prevent-cvd-10y", {"UACR": 9}, "--unit uacr=mg/mmol"),
        ("eq:score2", {}, "eq:score2:COUNTRY"),
    ],
)
def test_a_list_that_could_be_misread_is_stopped(score, address, column, said):
    with pytest.raises(AssertionError, match=said):
        score(address, [MAN | column])


def test_a_diagnosis_on_a_list_counts_as_known_disease(score):
    rows = score("eq:score2:low", [MAN | {"CHD": chd, "Stroke": "N"} for chd in "YN"])
    assert [row["status"] for row in rows] == ["not_scored", "ok"]


def test_two_regions_for_one_patient_are_refused(hfsdr):
    assert hfsdr("predict", "eq:score2:low", "region=high", "age=50").code == 2


@pytest.mark.parametrize("slip", [{"hba1c": 10}, {"total_cholesterol": 200}, {"hdl": 6}])
def test_a_value_in_another_unit_gives_no_risk(predict, slip):
    assert predict("eq:prevent-cvd-10y", MAN | slip)["risk"] is None
