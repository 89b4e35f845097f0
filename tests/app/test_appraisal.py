"""Other scores, sites, effects and shared patients, through the command line."""

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from hfsdr_core.evaluation.group_summary import demographic
from hfsdr_core.model.file import load_model
from tests.hospitals import hospitals

QUICK = ("--target", "disease", "--classifiers", "additive", "--set", "folds=3")


@pytest.fixture
def train(hfsdr, tmp_path):
    def run(*options, table=None):
        (hospitals() if table is None else table).to_csv(tmp_path / "own.csv", index=False)
        return hfsdr("train", tmp_path / "own.csv", *QUICK, "--out", tmp_path / "m.hfsdr", *options)

    return run


def test_a_named_score_and_a_fitting_equation_are_compared_and_are_no_inputs(
    train, hfsdr, tmp_path
):
    found, table = train("--against", "ours (%)", "--json").json, hospitals()
    score, equation = found["against"]
    assert "ours (%)" not in found["model"]["inputs"]
    assert (score["name"], score["rows"], equation["name"]) == (
        "ours (%)",
        900,
        "eq:framingham-bmi",
    )
    assert score["auc"]["value"] == pytest.approx(roc_auc_score(table.disease, table["ours (%)"]))
    lead = found["estimate"]["auc"]["value"] - score["auc"]["value"]
    assert score["difference"]["value"] == pytest.approx(lead)
    assert "no horizon stated" in equation["remarks"][-1]
    hfsdr("score", "eq:framingham-bmi", tmp_path / "own.csv", "--out", tmp_path / "scored.csv")
    scored = pd.read_csv(tmp_path / "scored.csv").dropna(subset="risk")
    assert equation["auc"]["value"] == pytest.approx(roc_auc_score(scored.disease, scored.risk))
    rival = load_model(tmp_path / "m.hfsdr").card.appraisal.rivals[0]
    assert rival.theirs.predicted == pytest.approx(table["ours (%)"].mean() / 100)


def test_a_score_that_is_compared_with_is_never_an_input(train):
    table = hospitals().drop(columns="bmi")
    named = train("--json", table=table.rename(columns={"ours (%)": "Risikoscore"})).json
    assert [each["name"] for each in named["against"]] == ["Risikoscore"]
    assert "Risikoscore" not in named["model"]["inputs"]
    assert any("“Body mass index”" in each for each in named["not_compared"])
    unnamed = " ".join(train(table=table.rename(columns={"ours (%)": "x7"})).out.split())
    assert "its input “x7” does alone" in unnamed and "Compared with" not in unnamed


@pytest.mark.parametrize(("times", "advice"), [(1, "Consider keeping"), (0.3, "miscalibrated")])
def test_only_a_sound_score_is_advised_in_place_of_the_model(train, times, advice):
    table = hospitals().query("site != 'East'").drop(columns="bmi")
    table["ours (%)"] *= times
    doubt = train("--against", "ours (%)", "--json", table=table).json["cautions"][0]
    assert advice in doubt and ("keeping" in doubt) == (times == 1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--against", "eq:pce"), "holesterol"),
        (("--against", "eq:nothing"), "nothing"),
        (("--against", "seen"), "neither numbers"),
        (("--against", "absent"), "no column"),
        (("--against", "disease"), "two different roles"),
        (("--check-by", "patient_id"), "2 to 40"),
    ],
)
def test_what_cannot_be_compared_or_checked_is_refused(train, options, cause):
    refused = train(*options)
    assert refused.code == 2
    assert cause in refused.err


def test_each_site_is_judged_by_a_study_that_never_saw_it(train, hfsdr, tmp_path):
    table = hospitals(1500).drop(columns="ours (%)")
    found = train("--check-by", "site", "--json", table=table).json
    sites = {each["group"]: each for each in found["checked_by"]}
    assert {
        name: each["rows"] for name, each in sites.items()
    } == table.site.value_counts().to_dict()
    assert sites["East"]["auc"]["high"] < 0.65 < sites["North"]["auc"]["low"]
    assert "site" not in found["model"]["inputs"]

    train("--exclude", "site", table=table[table.site != "North"])
    table[table.site == "North"].to_csv(tmp_path / "north.csv", index=False)
    there = hfsdr("validate", tmp_path / "m.hfsdr", tmp_path / "north.csv", "--json").json
    assert sites["North"]["auc"] == pytest.approx(there["estimate"]["auc"])


def test_an_equation_that_cannot_read_one_sex_is_not_compared_on_the_other(train):
    table = hospitals()
    table["sex"] = table.pop("WOMEN").map({0: "M", 1: "V"})
    named = "--against", "eq:framingham-bmi", "--json"
    unasked = train("--json", table=table).json["against"]
    assert not [each for each in unasked if each["name"].startswith("eq:")]
    assert "--recode" in train(*named, table=table).err
    mended = train(*named, "--recode", "sex=M:male,V:female", table=table).json["against"]
    assert mended[0]["rows"] == train(*named).json["against"][0]["rows"]


def test_a_date_leaves_out_the_latest_fifth(train):
    (latest,) = train("--check-by", "seen", "--json").json["checked_by"]
    assert latest["rows"] == pytest.approx(180, abs=2)
    assert latest["group"].startswith("Latest patients, from") and "2021" in latest["group"]


def test_a_column_defines_subgroups_without_being_an_input(train, tmp_path):
    train("--subgroups", "language", "--exclude", "WOMEN")
    card = load_model(tmp_path / "m.hfsdr").card
    assert "language" in {each.column for each in card.evidence.subgroups} - {
        *card.study.measurements
    }
    assert [each.column for each in demographic(card.evidence)] == ["WOMEN", "age"]


def test_next_years_export_stops_until_this_years_patients_are_left_out(train, hfsdr, tmp_path):
    train("--exclude", "ours (%)")
    model, later = tmp_path / "m.hfsdr", hospitals(500, seed=1, first_number=900)
    pd.concat([hospitals(), later]).to_csv(tmp_path / "next.csv", index=False, sep=";")
    later.to_csv(tmp_path / "new.csv", index=False)
    stopped = hfsdr("validate", model, tmp_path / "next.csv")
    assert stopped.code == 2
    assert "--except" in stopped.err and "own.csv" in stopped.err

    options = "--except", tmp_path / "own.csv", "--record", tmp_path / "kept.hfsdr", "--json"
    rest = hfsdr("validate", model, tmp_path / "next.csv", *options).json
    alone = hfsdr("validate", model, tmp_path / "new.csv", "--json").json
    assert (rest["rows"], rest["estimate"]["auc"]) == (500, alone["estimate"]["auc"])
    assert (rest["independence"], alone["independence"]) == ("left-out", "none-recognised")
    (kept,) = load_model(tmp_path / "kept.hfsdr").card.validations
    assert (kept.source.name, kept.evidence.rows) == ("next.csv", 500)


def test_later_patients_of_the_models_own_file_are_a_validation(train, hfsdr, tmp_path):
    train("--where", "seen<2020-06-01")
    options = tmp_path / "m.hfsdr", tmp_path / "own.csv", "--json", "--where"
    assert not hfsdr("validate", *options, "seen>=2020-06-01").json["same_table"]
    assert "learnt from" in hfsdr("validate", *options, "seen>=2019-01-01").err


def test_independence_that_is_not_known_is_not_asserted(hfsdr, tmp_path):
    hospitals().to_csv(tmp_path / "own.csv", index=False)
    said = hfsdr(
        "validate", "eq:framingham-bmi", tmp_path / "own.csv", *QUICK[:2], "--within", "ever"
    )
    assert "It is not known whether" in said.out
