"""Lists as clinics export them, through `score`, `predict` and `validate`."""

from datetime import date

import pandas as pd
import pytest

from hfsdr_core.model.file import save_model
from hfsdr_core.model.pipeline import as_pipeline
from hfsdr_core.schema.columns import Kind, Level, Measurement
from hfsdr_core.scoring.matching.likely_level import likely_level
from tests.clinic import read_rows, write_rows
from tests.raw_export import export_model, raw_and_tidy

RAW, TIDY = raw_and_tidy(40, seed=1)
SOURCES = ("Height (cm)", "Weight (kg)", "Creatinine (µmol/L)")
BOTH = [tidy | {name: raw[name] for name in SOURCES} for raw, tidy in zip(RAW, TIDY, strict=True)]
WORDS = {"never": "Never smoked", "former": "Ex-smoker", "current": "Current smoker"}


@pytest.fixture
def model(tmp_path):
    save_model(export_model(), tmp_path / "m.hfsdr")
    return tmp_path / "m.hfsdr"


@pytest.fixture
def score(hfsdr, model, tmp_path):
    def run(rows, *options, using=model):
        out = tmp_path / "out.csv"
        out.unlink(missing_ok=True)
        done = hfsdr("score", using, write_rows(tmp_path / "in.csv", rows), "--out", out, *options)
        done.rows = read_rows(out) if out.exists() else None
        done.risks = done.rows and [row["risk"] for row in done.rows]
        return done

    return run


def renamed(rows, **names):
    names = {old: new for new, old in names.items()}
    return [{names.get(name, name): cell for name, cell in row.items()} for row in rows]


def without(rows, *names):
    return [{name: cell for name, cell in row.items() if name not in names} for row in rows]


def test_raw_and_derived_columns_give_one_risk_everywhere(score, hfsdr, model, tmp_path):
    assert {"Age", "eGFR", "Diagnoses: E11"} <= {each.name for each in export_model().measurements}
    risks = score(BOTH).risks
    assert all(risks) and score(RAW).risks == risks
    piped = as_pipeline(export_model()).predict_proba(pd.DataFrame(RAW))[:, 1]
    assert piped == pytest.approx(list(map(float, risks)), abs=1e-6)
    born = "-".join(reversed(RAW[0]["DOB"].split("/")))
    pairs = [f"{name}={cell}" for name, cell in (RAW[0] | {"DOB": born}).items()]
    assert hfsdr("predict", model, *pairs, "--json").json["risk"] == pytest.approx(
        float(risks[0]), abs=1e-6
    )
    raw, tidy = raw_and_tidy(120, seed=2)
    both = [
        {**each, **{name: row[name] for name in SOURCES}}
        for row, each in zip(raw, tidy, strict=True)
    ]
    first, second = (
        hfsdr("validate", model, write_rows(tmp_path / "v.csv", rows), "--json").json
        for rows in (raw, both)
    )
    assert first["estimate"] == second["estimate"]


def test_another_clinics_headers_and_units_are_understood(score):
    other = renamed(RAW, Born="DOB", Appointment="Visit date", RR="BP", Gender="Sex")
    for row in other:
        row["height"] = row.pop("Height (cm)") / 100
        row["Wt, lb"] = row.pop("Weight (kg)") / 0.45359237
    done = score(other, "--unit", "Height (cm)=m")
    assert done.risks == score(RAW).risks and "Age from “Born” and “Appointment”" in done.err


def test_an_age_is_that_of_today_unless_the_visit_is_dated(score):
    born = [
        row | {"DOB": f"{date.today().year - tidy['Age']}-01-01"}
        for row, tidy in zip(RAW, TIDY, strict=True)
    ]
    undated = renamed(born, First_diagnosis_date="Visit date")
    assert score(undated).risks == score(RAW).risks


def test_dates_that_read_two_ways_are_asked_about(score):
    rows = [RAW[0] | {"DOB": "03/11/1960", "Visit date": "2020-06-15"}]
    assert "--date-order" in score(rows).err
    plain = [rows[0] | {"DOB": "1960-11-03"}]
    assert score(rows, "--date-order", "dmy").risks == score(plain).risks


def test_unknown_words_stop_a_list_until_they_are_mapped(score):
    worded = [row | {"Smoking": WORDS[row["Smoking"]]} for row in RAW]
    stopped = score(worded)
    assert stopped.code == 2 and stopped.rows is None
    assert "--map" in stopped.err and "Ex-smoker:former" in stopped.err
    pairs = ",".join(f"{theirs.lower()}:{ours}" for ours, theirs in WORDS.items())
    assert score(worded, "--map", f"smoking={pairs}").risks == score(RAW).risks
    assert "no value of" in score(worded, "--map", "smoking=Ex-smoker:quit").err
    assert not any(score(worded, "--map", "smoking=").risks)


@pytest.mark.parametrize(("rows", "strange", "code"), [(20, 2, 0), (20, 3, 2), (19, 9, 0)])
def test_the_stop_is_for_over_a_tenth_of_twenty_rows(score, rows, strange, code):
    listed = [row | {"Smoking": "pipe"} for row in RAW[:strange]] + RAW[strange:rows]
    assert score(listed).code == code


def test_a_bad_source_is_named_and_costs_only_its_row(score):
    faults = [{"BP": "84/138"}, {"DOB": "31/02/1950"}, {"Diagnoses": "diabetes"}]
    done = score([row | fault for row, fault in zip(RAW, faults, strict=False)] + RAW[3:])
    for row, fault in zip(done.rows, faults, strict=False):
        assert row["status"] == "not_scored" and f"check {next(iter(fault))}" in row["notes"]
    assert all(done.risks[3:])


def test_a_list_of_diagnoses_that_nobody_has_is_asked_about(score):
    rows = [row | {"Diagnoses": ""} for row in RAW]
    assert "--unit Diagnoses=same" in score(rows).err
    assert all(score(rows, "--unit", "Diagnoses=same").risks)


def test_an_equation_takes_raw_columns_and_asks_for_a_unit_in_doubt(score):
    lipids = {
        "Cholesterol": 5.5,
        "HDL": 1.2,
        "Smoker": "N",
        "DM": "N",
        "Statin": "N",
        "BP meds": "Y",
    }
    raw, tidy = (
        [row | lipids for row in without(rows, "Smoking", "Diagnoses")] for rows in (RAW, TIDY)
    )
    equation = "eq:prevent-cvd-10y"
    risks = score(tidy, using=equation).risks
    assert any(risks) and score(raw, using=equation).risks == risks
    heavy = [row | {"weight": 120} for row in without(raw, "Weight (kg)")]
    assert "--unit weight=lb" in score(heavy, using="eq:prevent-hf-10y").err
    ill = score([row | {"prevchd": "0", "prevstrk": "1"} for row in raw], using=equation)
    assert not any(ill.risks)


def test_results_are_joined_as_they_stood_at_the_visit(score, tmp_path):
    name = "Creatinine (µmol/L)"
    labs = [
        {"Patient no": row["Patient no"], "Lab date": day, name: value}
        for row in RAW
        for day, value in (("2017-06-01", row[name]), ("2024-01-01", 600))
    ]
    path = write_rows(tmp_path / "labs.csv", labs)
    assert score(without(RAW, name), "--join", path).risks == score(RAW).risks
    assert "can also be worked out" in score(without(RAW, name)).err


@pytest.mark.parametrize(
    ("word", "levels", "likely"),
    [
        ("Ex-smoker", ("Unknown", "formerly smoked", "never smoked", "smokes"), "formerly smoked"),
        ("Current smoker", ("Unknown", "formerly smoked", "never smoked", "smokes"), "smokes"),
        ("Non-smoker", ("current", "former", "never"), "never"),
        ("Ex-smoker", ("0", "1"), "0"),
        ("Self employd", ("Private", "Self-employed"), "Self-employed"),
        ("atypical angina", ("typical angina", "silent"), None),
        ("type 2", ("type 1", "other"), None),
        ("Current or former < 1y", ("0", "1"), "1"),
        ("Former >= 1y", ("0", "1"), "0"),
        ("Nichtraucherin", ("0", "1"), "0"),
        ("Ancien fumeur", ("actuel", "ex", "jamais"), "ex"),
        ("Current non-smoker", ("0", "1"), "0"),
        *(
            (doubtful, ("0", "1"), None)
            for doubtful in ("Current or former", "Quit < 6 months", "Not ready to quit", "Vapes")
        ),
        ("ever smoked", ("never smoked", "smokes"), None),
        ("hypotension", ("hypertension", "normal"), None),
    ],
)
def test_the_likely_meaning_of_a_word(word, levels, likely):
    level = likely_level(word, Measurement("x", Kind.CATEGORY, levels=tuple(map(Level, levels))))
    assert (level and level.value) == likely


@pytest.mark.parametrize(("header", "man"), [("sexo", "H"), ("sex", "H"), ("Sexo", "V")])
def test_m_is_a_woman_where_the_men_are_hombre_or_varon(hfsdr, tmp_path, header, man):
    risks = []
    for name, sexes in (header, [man, "M"]), ("sex", ["male", "female"]):
        patient = {"age": 55, "sbp": 140, "bmi": 27, "smoker": 0, "diabetes": 0, "bp_treated": 0}
        table = write_rows(tmp_path / "list.csv", [patient | {name: sex} for sex in sexes])
        assert hfsdr("score", "eq:framingham-bmi", table, "--out", tmp_path / "out.csv").code == 0
        risks.append([float(row["risk"]) for row in read_rows(tmp_path / "out.csv")])
    assert risks[0] == risks[1]
