"""A raw export to a model in one command, and its study on later exports."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

from app import cli
from benchmarks.made_up_export import made_up_export, write_files
from hfsdr_core.model.file import load_model
from hfsdr_core.study.saved.file import load_study
from resources.bundled import MADE_UP_EXPORT, SAMPLE

QUICK = "--classifiers", "lr", "--selector", "none"
RELEASED = Path(__file__).parents[1] / "released" / "2"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    patients, results = write_files(made_up_export(2500, 15_000), folder)
    command = [
        *("train", patients, "--join", results, "--join-within", "1y", "--target", "Event date"),
        *("--within", "5y", "--competing", "Date of death", "--exclude", "Sodium", *QUICK),
        *("--where", "Age>=41", "--where", "Patient no!=500123", "--name", "Clinic"),
        *("--out", folder / "first.hfsdr", "--save-study", folder / "clinic.hfsdr-study"),
    ]
    assert cli.run([str(part) for part in command]) == 0
    return folder


@pytest.fixture
def rerun(hfsdr, trained, tmp_path):
    """Inspect the study on a new export, whose patients `change` edits."""

    def run(change, *options):
        patients, _ = write_files(made_up_export(500, 3000, seed=1), tmp_path)
        change(pd.read_csv(patients)).to_csv(patients, index=False)
        return hfsdr(
            "inspect", trained / "clinic.hfsdr-study", "--table", patients, "--json", *options
        )

    return run


def used(result):
    return {column["name"] for column in result.json["columns"] if column["used"]}


def test_the_model_finds_the_true_risks_of_a_fresh_raw_export(hfsdr, trained, tmp_path):
    fresh = made_up_export(400, 2400, seed=2)
    patients, results = write_files(fresh, tmp_path)
    out = tmp_path / "scored.csv"
    result = hfsdr("score", trained / "first.hfsdr", patients, "--join", results, "--out", out)
    assert result.code == 0, result.err
    risks = pd.read_csv(out)["risk"]
    scored = risks.notna()
    assert scored.mean() > 0.9
    assert np.corrcoef(logit(risks[scored]), logit(fresh.risks[scored]))[0, 1] > 0.9


def test_a_study_gives_the_same_model_and_names_no_patient(hfsdr, trained, tmp_path):
    study = trained / "clinic.hfsdr-study"
    assert hfsdr("train", study, "--out", tmp_path / "again.hfsdr").code == 0
    first, again = load_model(trained / "first.hfsdr"), load_model(tmp_path / "again.hfsdr")
    assert (again.version, again.name) == (first.version, "Clinic")
    assert again.card.study.flow == first.card.study.flow
    text, table = study.read_text(), pd.read_csv(trained / "patients.csv", dtype=str)
    assert not set(re.findall(r"[\w.-]+", text)) & {*table["Patient no"], *table["Date of birth"]}


def test_a_model_for_another_time_does_not_take_the_last_ones_name(hfsdr, trained, tmp_path):
    options = "--within", "3y", "--out", tmp_path / "m.hfsdr"
    assert hfsdr("train", trained / "clinic.hfsdr-study", *options).code == 0
    assert load_model(tmp_path / "m.hfsdr").name == "Model of patients.csv"


def test_a_new_export_is_set_beside_the_old(hfsdr, trained, tmp_path):
    patients, _ = write_files(made_up_export(900, 5000, seed=3), tmp_path)
    study, out = trained / "clinic.hfsdr-study", tmp_path / "new.hfsdr"
    result = hfsdr("train", study, "--table", patients, "--out", out, "--json")
    assert "Changed" not in result.err
    assert result.json["earlier"]["patients"] > 2000 > 900 > result.json["patients"]
    assert load_model(out).card.study.flow.joins[0].unmatched < 50  # from the new results


def test_a_renamed_column_is_asked_about_and_keeps_its_choices(rerun):
    def rename(table):
        return table.rename(columns={"Event date": "MACE on", "Smoking": "smoking"})

    asked = rerun(rename)
    assert asked.code == 2 and "“Event date” is no longer there" in asked.err
    assert "“MACE on”" in asked.err and "--column" in asked.err
    result = rerun(rename, "--column", "Event date=MACE on")
    assert "smoking" in used(result) and not {"Sodium", "MACE on"} & used(result)


def test_a_new_column_is_left_out_until_it_is_allowed(rerun):
    def add(table):
        return table.assign(Pulse=np.arange(len(table)) * 7 % 40 + 55).drop(columns="Smoking")

    result = rerun(add)
    assert "“Pulse” is a new column" in result.err and "“Smoking” is no longer" in result.err
    assert "Pulse" not in used(result)
    assert "Pulse" in used(rerun(add, "--allow", "Pulse"))


def test_a_stated_unit_is_questioned_when_the_values_move(hfsdr, tmp_path):
    random, study = np.random.default_rng(0), tmp_path / "s.hfsdr-study"
    table = pd.DataFrame({"glucose": random.normal(100, 15, 200).round(), "cvd": [0, 1] * 100})
    table.to_csv(tmp_path / "t.csv", index=False)
    options = "--target", "cvd", "--unit", "glucose=mg/dL", "--out", tmp_path / "m.hfsdr"
    assert hfsdr("train", tmp_path / "t.csv", *options, *QUICK, "--save-study", study).code == 0
    table.assign(glucose=(table.glucose / 18).round(1)).to_csv(tmp_path / "t.csv", index=False)
    asked = hfsdr("inspect", study)
    assert asked.code == 2 and "its unit may have changed" in asked.err
    assert hfsdr("inspect", study, "--unit", "glucose=mmol/L").code == 0


def test_a_study_moves_with_its_files_and_says_when_it_lost_them(hfsdr, trained, tmp_path):
    study = tmp_path / "clinic.hfsdr-study"
    study.write_bytes((trained / study.name).read_bytes())
    lost = hfsdr("inspect", study)
    assert lost.code == 2 and "no longer at" in lost.err and "--table" in lost.err
    assert "Creatinine" in used(
        hfsdr("inspect", study, "--table", trained / "patients.csv", "--json")
    )


def test_the_exported_cohort_is_what_the_study_was_given(hfsdr, trained, tmp_path):
    study = trained / "clinic.hfsdr-study"
    assert hfsdr("inspect", study, "--export", tmp_path / "cohort.csv").code == 0
    cohort = pd.read_csv(tmp_path / "cohort.csv", index_col="Patient no")
    record = load_model(trained / "first.hfsdr").card.study
    assert (len(cohort), cohort.hfsdr_event.sum()) == (record.flow.rows_used, record.events)
    raw = pd.read_csv(trained / "patients.csv", index_col="Patient no").loc[cohort.index]
    assert (cohort["Smoking"] == raw["Smoking"]).all() and 500123 not in cohort.index
    assert "never overwritten" in hfsdr("inspect", study, "--export", trained / "results.csv").err


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: "[" * 100_000, "cut short"),
        (lambda text: "{}", "not an HFSDR study"),
        (lambda text: text.replace('"format_version": 2', '"format_version": 9'), "later HFSDR"),
        (lambda text: text.replace('"conditions"', '"condtions"'), "unknown field “condtions”"),
        (lambda text: text.replace('">="', '"~"'), "damaged"),
        (lambda text: text.replace('"5y"', '"soon"'), "not a length of time"),
        (lambda text: text.replace('"within_days": 365', '"within_days": -365'), "a period"),
        (lambda text: text.replace('"tau": 0.95', '"tau": 7'), "cannot be 7"),
    ],
)
def test_a_damaged_study_is_refused(hfsdr, trained, tmp_path, damage, words):
    study = tmp_path / "damaged.hfsdr-study"
    study.write_text(damage((trained / "clinic.hfsdr-study").read_text()))
    result = hfsdr("train", study, "--out", tmp_path / "m.hfsdr")
    assert result.code == 2 and words in result.err


def test_a_kill_while_saving_leaves_the_earlier_study_whole(trained, tmp_path):
    study = tmp_path / "clinic.hfsdr-study"
    study.write_bytes(before := (trained / study.name).read_bytes())
    script = (
        "import os, sys, pathlib; from hfsdr_core.study.saved.file import load_study, save_study\n"
        "path = pathlib.Path(sys.argv[1]); study = load_study(path)\n"
        "def die(self, text, **_): self.write_bytes(text[:99].encode()); os._exit(9)\n"
        "pathlib.Path.write_text = die; save_study(study, path)"
    )
    assert subprocess.run([sys.executable, "-c", script, study]).returncode == 9
    assert study.read_bytes() == before and load_study(study).plan.within == "5y"


def test_the_released_study_opens_with_every_choice(hfsdr):
    path = RELEASED / "clinic.hfsdr-study"
    written, study = json.loads(path.read_text(encoding="utf-8")), load_study(path)
    assert written["format_version"] == 1
    assert (study.plan.within, study.plan.joins[0].within_days, study.settings.seed) == (
        "5y",
        365,
        7,
    )
    result = hfsdr("inspect", path, "--table", MADE_UP_EXPORT, "--json")
    assert {"Age", "Total cholesterol"} <= used(result) and "Sodium" not in used(result)
    assert result.json["rows_used"] == study.model.patients


def test_a_score_that_was_an_input_in_format_1_stays_one(tmp_path):
    text = (RELEASED / "clinic.hfsdr-study").read_text(encoding="utf-8")
    study = tmp_path / "old.hfsdr-study"
    study.write_text(text.replace("Total cholesterol", "QRISK3"), encoding="utf-8")
    assert load_study(study).plan.choice("QRISK3").use == "offer"


def test_framingham_gives_the_known_ten_year_figures(hfsdr, data_dir, tmp_path):
    result = hfsdr(
        *("train", data_dir / "framingham_visits.csv", "--target", "CVD", "--within", "10y"),
        *("--visit", "first", "--where", "PREVCHD=0", "--where", "PREVSTRK=0"),
        *("--competing", "DEATH", *QUICK, "--out", tmp_path / "m.hfsdr", "--json"),
    ).json
    assert result["patients"] == 4215
    assert result["follow_up"]["observed_risk"] == pytest.approx(0.09, abs=0.01)
    assert result["estimate"]["auc"]["value"] == pytest.approx(0.76, abs=0.025)


@pytest.mark.parametrize("recurrences", [False, True])
def test_a_history_never_protects_because_only_first_events_are_recorded(
    hfsdr, tmp_path, recurrences
):
    rows = pd.Series(range(900))
    history, ill_at_start = rows < 200, rows < 130
    later = (rows % 5 == 0) & ~ill_at_start & (recurrences | ~history)
    table = pd.DataFrame(
        {"age": 40 + rows * 7 % 41, "angina": history.map({True: "y", False: "n"})}
    )
    table["stroke"] = 1 * (ill_at_start | later)
    table["follow_up_days"] = (30 + rows).where(later, 2000 + rows).mask(ill_at_start, 0)
    table.to_csv(tmp_path / "t.csv", index=False)
    result = hfsdr(
        *("train", tmp_path / "t.csv", "--target", "stroke", "--within", "5y", *QUICK),
        *("--out", tmp_path / "m.hfsdr", "--json"),
    ).json
    assert result["patients"] == (770 if recurrences else 700)


def test_a_redcap_export_is_scored_as_it_was_trained_on(hfsdr, tmp_path):
    table = pd.read_csv(SAMPLE).assign(record_id=range(1, 304))
    vitals = table[["record_id", "cholesterol"]].assign(redcap_repeat_instrument="labs")
    rows = pd.concat([table.drop(columns="cholesterol"), vitals]).sort_values(
        "record_id", kind="stable"
    )
    rows.set_index("record_id").to_csv(tmp_path / "redcap.csv")
    model = tmp_path / "m.hfsdr"
    assert (
        hfsdr("train", tmp_path / "redcap.csv", "--target", "disease", *QUICK, "--out", model).code
        == 0
    )
    for source, out in ((tmp_path / "redcap.csv", "merged.csv"), (SAMPLE, "flat.csv")):
        assert hfsdr("score", model, source, "--out", tmp_path / out).code == 0
    merged, flat = (pd.read_csv(tmp_path / name)["risk"] for name in ("merged.csv", "flat.csv"))
    pd.testing.assert_series_equal(merged, flat)
