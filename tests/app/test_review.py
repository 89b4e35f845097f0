"""The review and what-if through the commands: the patients who were once wrongly reassured."""

import csv
import subprocess
from pathlib import Path
from shutil import which

import pytest

from tests.clinic import clinic_file

SCORE2, PREVENT = "eq:score2:England", "eq:prevent-ascvd-10y"
WOMAN = {
    "age": 44, "sex": "female", "sbp": 124, "total_cholesterol": 5, "hdl": 1.4, "smoker": "no",
    "diabetes": "no", "egfr": 90, "bp_treated": "no", "statin": "no", "race": "white",
}  # fmt: skip


@pytest.fixture
def predict(hfsdr):
    def run(address, changes, *options):
        pairs = (f"{name}={text}" for name, text in (WOMAN | changes).items())
        return hfsdr("predict", address, *pairs, *options, "--json")

    return run


@pytest.fixture
def score(hfsdr, tmp_path):
    def run(model, text, *options):
        table, out = tmp_path / "list.csv", tmp_path / "scored.csv"
        table.write_text(text, "utf-8")
        ended = hfsdr("score", model, table, "--out", out, *options)
        assert ended.code == 0, ended.err
        return list(csv.DictReader(out.read_text("utf-8-sig").splitlines()))

    return run


@pytest.mark.parametrize(
    ("address", "changes", "review", "prediction", "said"),
    [
        (SCORE2, {}, "none", 0, ""),
        (SCORE2, {"sbp": "150/112"}, "urgent", 1, "180/110"),
        (SCORE2, {"total_cholesterol": 9.2}, "high", 1, "ESC/EAS 2025"),
        (SCORE2, {"egfr": 48}, "high", 1, "eGFR"),
        (SCORE2, {"ldl": 200}, "high", 1, "LDL"),
        (SCORE2, {"uacr": 60}, "high", None, "albumin"),
        (SCORE2, {"known_cvd": "yes"}, "known_disease", None, "Already has"),
        (SCORE2, {"age": 74, "diabetes": "yes", "smoker": "yes"}, "high", 1, "Has diabetes"),
        (SCORE2, {"diabetes": ""}, "check", None, "Diabetes"),
        (SCORE2, {"age": 35}, "out_of_scope", None, "40 years and over"),
        (SCORE2, {"dbp": "high"}, "check", None, "cannot be read"),
        (PREVENT, {"total_cholesterol": 9.2}, "high", None, "estimated"),
        (PREVENT, {"diabetes": "yes"}, "high", 1, "ACC/AHA 2026"),
        (PREVENT, {"diabetes": "yes", "age": 33}, "check", None, "doctor must judge"),
        ("eq:pce", {"diabetes": "yes"}, "high", 1, "ACC/AHA 2019"),
        ("eq:framingham", {"diabetes": "yes"}, "high", 1, "CCS 2021"),
    ],
)
def test_one_patient_and_a_list_get_the_same_review(
    predict, score, address, changes, review, prediction, said
):
    one, patient = predict(address, changes).json, WOMAN | changes
    assert (one["review"], one["prediction"]) == (review, prediction)
    assert said in " ".join(one["reasons"]) and one["risk_low"] is None
    assert ("low" in (one["band"] or "")) == (review == "none")
    assert one["alternative"] is None or review == "out_of_scope"
    (row,) = score(address, f"{','.join(patient)}\n{','.join(map(str, patient.values()))}\n")
    assert (row["review"], row["risk_band"]) == (review, one["band"] or "")


def test_a_list_gives_the_review_what_the_model_does_not_take(score):
    rows = score(
        "eq:framingham-bmi",
        "Alter,Geschlecht,Blutdruck,BMI,Raucher,Diabetes,bp_treated,LDL-Cholesterin,eGFR,ACR,x\n"
        "52,w,120/80,24,nein,nein,nein,110,90,1,0\n"
        "52,w,170/114,24,nein,nein,nein,110,90,1,0\n"
        "52,w,120/80,24,nein,nein,nein,215,90,1,0\n"
        "52,w,120/80,24,nein,nein,nein,110,50,1,0\n"
        "52,w,120/80,24,nein,nein,nein,110,90,12,0\n"
        "52,w,120/80,24,nein,nein,nein,110,90,1,1\n",
        *("--column", "familial_hypercholesterolaemia=x", "--map", "sex=w:female"),
    )
    assert [row["review"] for row in rows] == ["none", "urgent", "high", "high", "check", "high"]
    assert "LDL" in rows[2]["notes"] and "no unit" in rows[4]["notes"]


def test_a_model_without_a_pressure_still_notices_one(hfsdr, score, tmp_path):
    lines = (
        f"{30 + at % 50},{'yes' if at % 3 else 'no'},{at % 50 + at % 7 * 5 > 40:d}"
        for at in range(300)
    )
    table, model = tmp_path / "past.csv", tmp_path / "ours.hfsdr"
    table.write_text("\n".join(["age,on aspirin,disease", *lines]))
    hfsdr(
        "train",
        table,
        "--target",
        "disease",
        "--selector",
        "none",
        "--classifiers",
        "lr",
        "--out",
        model,
    )
    one = hfsdr("predict", model, "age=32", "on aspirin=no", "sbp=150/115", "--json").json
    assert (one["review"], one["prediction"], one["contributions"]["on aspirin"]) == (
        "urgent",
        0,
        0,
    )
    assert one["risk_low"] < one["risk"] < one["risk_high"]
    rows = score(model, "age,on aspirin,Systolic BP\n32,no,182\n32,no,120\n78,no,120\n")
    assert [row["review"] for row in rows] == ["urgent", "none", "high"]


def test_no_treatment_or_blank_has_a_share_of_the_risk(predict):
    one = predict(
        PREVENT, {"age": 66, "statin": "yes", "bp_treated": "yes", "hdl": "", "sbp": 150}
    ).json
    shares = one["contributions"]
    assert shares["statin"] == shares["bp_treated"] == shares["hdl"] == 0 < shares["sbp"]


def test_a_blank_for_diabetes_leaves_room_for_all_that_a_yes_brings(predict):
    yes = {"diabetes": "yes", "hba1c": 90, "age_at_diabetes": 32, "egfr": 55}
    blank = predict(SCORE2, {"diabetes": "", "egfr": ""}).json
    assert blank["high"] > predict(SCORE2, yes).json["risk"] > 3 * blank["low"]


@pytest.mark.parametrize(
    ("changes", "asked", "ratio"),
    [
        ({}, ["smoker=no"], 0.6),
        ({}, ["statin=high"], 0.78**2),
        ({"ldl": ""}, ["statin=moderate"], 0.78 ** (0.3 * 2.8)),
        ({}, ["sbp=140"], 0.64),
        ({}, ["sbp=110"], 0.8**3),
        ({}, ["sbp=170"], 1),
        ({}, ["smoker=no", "statin=high", "sbp=140"], 0.6 * 0.78**2 * 0.64),
        ({"statin": "yes", "smoker": "no"}, ["statin=high", "smoker=no"], 1),
    ],
)
def test_what_if_follows_the_trials(predict, changes, asked, ratio):
    patient = {"age": 64, "smoker": "yes", "sbp": 160, "ldl": 4} | changes
    one = predict(PREVENT, patient, *(f"--if={each}" for each in asked)).json
    assert one["treated_risk"] == pytest.approx(1 - (1 - one["risk"]) ** ratio)
    assert one["treated_low"] <= one["treated_risk"] <= one["treated_high"] <= one["risk"]


def test_what_if_is_refused_where_the_trials_say_nothing(predict, hfsdr):
    failure = predict("eq:prevent-hf-10y", {"bmi": 27}, "--if", "statin=high").json
    assert failure["treated_risk"] == failure["risk"]
    assert (
        hfsdr("predict", clinic_file(), "age=20000", "--if", "smoker=no", "--json").json[
            "treated_risk"
        ]
        is None
    )
    for wrong in ("smoker=yes", "statin=low", "sbp=12", "sbp=", "ldl=2", "statin"):
        assert predict(PREVENT, {}, "--if", wrong).code == 2


@pytest.mark.skipif(not which("pdftoppm"), reason="needs Poppler")
def test_the_handouts_differ_in_grey_and_leave_the_citations_to_the_notes(predict, tmp_path):
    def written(changes, option="--handout"):
        path = Path(tmp_path, "page.pdf")
        assert predict(SCORE2, changes, option, path, "--if", "smoker=no").code == 0
        text = " ".join(subprocess.check_output(["pdftotext", path, "-"], text=True).split())
        top = ["pdftoppm", "-gray", "-r", "20", "-y", "16", "-H", "20", path]
        return text, sum(each < 128 for each in subprocess.check_output(top)[20:])

    patients = {}, {"smoker": "yes", "age": 62}, {"known_cvd": "yes"}, {"sbp": 190}
    texts, darks = zip(*map(written, patients), strict=True)
    assert darks[0] < darks[1] < darks[2] < darks[3] / 2
    assert all(
        "My next visit" in each and "Page 1 of 1" in each and "ESC" not in each for each in texts
    )
    assert "would be spared" in texts[1] and "See a doctor today" in texts[3]
    assert "LIFE-CVD2" in written(patients[1], "--notes")[0]
