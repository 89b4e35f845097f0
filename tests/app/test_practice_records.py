"""A practice's own records, as four tables and in each standard, through every command."""

import numpy as np
import pandas as pd
import pytest

from hfsdr_core.model.file import load_model
from tests.practice import DATES, STANDARDS, START, as_tables, made_up

PRACTICE = made_up()
TRUTH = PRACTICE["truth"]
EQUATION = "eq:pce"
QUICK = "--set", "folds=3", "--classifiers", "additive"


def with_joins(paths):
    return paths[0], *(word for path in paths[1:] for word in ("--join", path))


def risks(hfsdr, tmp_path, model, *table):
    done = hfsdr("score", model, *table, "--out", tmp_path / "scored.csv")
    assert done.code == 0, done.err
    scored = pd.read_csv(tmp_path / "scored.csv")
    return scored.sort_values(scored.columns[0]).risk.to_numpy()


@pytest.mark.parametrize("write", [None, *STANDARDS])
def test_the_cohort_and_the_risks_are_those_of_a_table_prepared_by_hand(hfsdr, tmp_path, write):
    table = [write(PRACTICE, tmp_path) if write else as_tables(PRACTICE, tmp_path / "a")[0].parent]
    outcome = "--target", "mi_or_stroke", "--within", "5y", "--export", tmp_path / "cohort.csv"
    assert hfsdr("inspect", *table, *DATES, *outcome).code == 0
    cohort = pd.read_csv(tmp_path / "cohort.csv")
    cohort, at_risk = cohort.sort_values(cohort.columns[0]), TRUTH[~TRUTH.known_cvd]
    assert cohort.iloc[:, 0].tolist() == at_risk.patient_id.tolist()
    assert (
        cohort.hfsdr_event.tolist() == (at_risk.event - START <= pd.Timedelta(days=1826)).tolist()
    )
    for group in ("diabetes", "statin", "bp_treated"):
        assert (cohort[group] == "yes").tolist() == at_risk[group].tolist()

    TRUTH.drop(columns="event").to_csv(tmp_path / "by-hand.csv", index=False)
    expected = risks(hfsdr, tmp_path, "eq:framingham", tmp_path / "by-hand.csv")
    found = risks(hfsdr, tmp_path, "eq:framingham", *table, *DATES[:2])
    np.testing.assert_array_equal(found, expected)
    assert np.isnan(found).tolist() == TRUTH.known_cvd.tolist()


def test_a_study_replays_and_its_model_scores_and_validates_any_later_export(hfsdr, tmp_path):
    model, study = tmp_path / "m.hfsdr", tmp_path / "s.hfsdr-study"
    own = (
        "--group",
        "cvd=mi,stroke",
        "--group",
        "lungs=J40-J47,asthma",
        "--include",
        "lungs,diabetes",
    )
    table = with_joins(as_tables(PRACTICE, tmp_path / "2021"))
    outcome = "--target", "cvd", "--within", "5y", "--join-within", "3y"
    saved = "--out", model, "--save-study", study, "--json"
    trained = hfsdr("train", *table, *DATES, *own, *outcome, *QUICK, *saved)
    assert trained.json["patients"] == (~TRUTH.known_cvd).sum()
    assert load_model(model).card.study.flow.outcome_group == "cvd"

    later = made_up(seed=1)
    patients, *_ = as_tables(later, tmp_path / "2022")
    again = hfsdr("train", study, "--table", patients, "--out", tmp_path / "new.hfsdr", "--json")
    assert again.json["patients"] == (~later["truth"].known_cvd).sum()
    assert (
        hfsdr("validate", model, patients, *DATES, "--json").json["rows"] == again.json["patients"]
    )
    # The files beside the patients are joined unasked, and another standard changes nothing.
    expected = risks(hfsdr, tmp_path, model, patients, *DATES[:2])
    found = risks(hfsdr, tmp_path, model, STANDARDS[3](later, tmp_path), *DATES[:2])
    assert not np.isnan(expected).all()
    np.testing.assert_array_equal(found, expected)

    other = patients.rename(patients.with_name("another clinic.csv"))
    refused = hfsdr("score", model, other, "--out", tmp_path / "scored.csv")
    assert refused.code == 2 and "--join" in refused.err


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--target", "icd10_code: I21", *DATES), "--target mi_or_stroke"),
        (("--target", "mi"), "--start"),
        (("--target", "mi", *DATES[:2], "--within", "5y"), "--until"),
        (("--target", "cvd", "--group", "cvd=I99", *DATES), "no joined table has dated records"),
        (("--target", "mi", "--group", "x=Z99", "--within", "5y", *DATES), "is in the group “x”"),
        (("--target", "sex", "--group", "sex=I21", *DATES), "both a column and a group"),
    ],
)
def test_an_outcome_that_would_be_wrong_is_refused(hfsdr, tmp_path, options, words):
    table = with_joins(as_tables(PRACTICE, tmp_path))
    done = hfsdr("train", *table, *options, "--out", tmp_path / "m.hfsdr")
    assert done.code == 2 and words in done.err


def test_an_output_never_replaces_a_file_of_the_export(hfsdr, tmp_path):
    folder = STANDARDS[2](PRACTICE, tmp_path)
    before = (folder / "PERSON.csv").read_bytes()
    assert hfsdr("score", EQUATION, folder, "--out", folder / "PERSON.csv").code == 2
    assert (folder / "PERSON.csv").read_bytes() == before
