"""Risk within a time, from the command line."""

import numpy as np
import pandas as pd
import pytest
from lifelines import AalenJohansenFitter

from app import cli
from hfsdr_core.model.file import load_model
from hfsdr_core.schema.outcome import Outcome, Timing
from hfsdr_core.schema.outcome_words import named_outcome
from tests.followed import followed_patients, with_dates, with_time

RATES = {"deaths": 0.08, "losses": 0.1, "site_losses": 3}
QUICK = ("--classifiers", "lr", "--set", "routes=all")
PATIENTS = followed_patients(6000, **RATES)


def saved(folder, frame, name="table.csv"):
    frame.to_csv(folder / name, index=False)
    return folder / name


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("within")
    table = saved(folder, with_time(PATIENTS))
    options = ["--target", "event", "--within", "5y", "--outcome", "a stroke", *QUICK]
    assert cli.run(["train", str(table), *options, "--out", str(folder / "m.hfsdr")]) == 0
    return folder / "m.hfsdr"


def test_risks_are_true_despite_losses_and_deaths(hfsdr, model, tmp_path):
    new = followed_patients(3000, seed=5, **RATES)
    table = saved(tmp_path, new[["age", "sbp", "site"]])
    assert hfsdr("score", model, table, "--out", tmp_path / "out.csv").code == 0
    risks = pd.read_csv(tmp_path / "out.csv")["risk"]
    for _, rows in new.groupby("site"):
        assert risks[rows.index].mean() == pytest.approx(rows.truth.mean(), rel=0.1)
    assert np.corrcoef(risks, new.truth)[0, 1] > 0.95
    assert (
        "a stroke within 5 years" in hfsdr("predict", model, "age=70", "sbp=150", "site=north").out
    )


@pytest.mark.filterwarnings("ignore:Tied event times")
def test_train_prints_the_follow_up(hfsdr, tmp_path):
    frame = PATIENTS[:700]
    dates = ("--start", "Visit date", "--last-seen", "Last contact", "--competing", "Date of death")
    table, out = saved(tmp_path, with_dates(frame)), ("--out", tmp_path / "m.hfsdr", "--json")
    result = hfsdr(
        "train", table, "--target", "Event date", "--within", "60m", *dates, *QUICK, *out
    )
    early = frame.status[frame.follow_up_days <= 1826].value_counts()
    fitter = AalenJohansenFitter(calculate_variance=False, seed=0)
    risk = (
        fitter.fit(frame.follow_up_days, frame.status, 1).cumulative_density_[:1826.5].iloc[-1, 0]
    )
    assert result.json["rows_used"] == 700
    assert result.json["follow_up"] == {
        "within_days": 1826,
        "events": early[1],
        "competing": early[2],
        "censored": early[0],
        "followed": 700 - early.sum(),
        "observed_risk": pytest.approx(risk, abs=0.001),
    }


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ((), "--within"),
        (("--within", "soon"), "not a length of time"),
        (("--within", "20y"), "Within 8 years:  --within 8y"),
        (("--within", "5y", "--outcome", "stroke within 9 years"), "within 5 years"),
        (("--within", "ever", "--outcome", "10-year stroke"), "at any time"),
        (("--within", "5y", "--competing", "event=1"), "both the event"),
        (("--within", "5y", "--competing", "site"), "--competing COL=V"),
        (("--within", "5y", "--time", "folow_up"), "no column"),
    ],
)
def test_train_stops_and_says_why(hfsdr, tmp_path, options, words):
    table, out = saved(tmp_path, with_time(PATIENTS[:500])), tmp_path / "m.hfsdr"
    result = hfsdr("train", table, "--target", "event", *options, "--out", out)
    assert (result.code, out.exists()) == (2, False)
    assert words in result.err


def test_validation_and_recalibration_keep_to_the_horizon(hfsdr, model, tmp_path):
    # Where fewer die of other causes, more live to have the event.
    other = followed_patients(4000, seed=9, deaths=0.005, losses=0.25)
    table, new = saved(tmp_path, with_time(other)), tmp_path / "new.hfsdr"
    result = hfsdr("validate", model, table, "--recalibrate", new, "--json").json
    assert result["follow_up"]["within_days"] == 1826 and result["follow_up"]["competing"]
    assert result["estimate"]["calibration_intercept"]["low"] > 0
    card = load_model(new).card
    assert card.outcome.within_days == 1826
    assert card.evidence.predicted == pytest.approx(other.truth.mean(), rel=0.1)

    sooner = hfsdr("validate", model, table, "--within", "2y")
    assert "judged here on events within 2 years" in sooner.err
    untimed = saved(tmp_path, with_time(other).drop(columns="follow_up_days"), "untimed.csv")
    assert "--time" in (refused := hfsdr("validate", model, untimed)).err and refused.code == 2
    for answer in (("--within", "ever"), ("--time", "none")):
        assert "gives no follow-up" in hfsdr("validate", model, untimed, *answer).err


@pytest.mark.parametrize(
    ("days", "typed", "shown"),
    [
        (1826, "", "cvd = 1 within 5 years"),
        (1826, "stroke within five years", "stroke within five years"),
        (1826, "stroke within 9 years", "stroke within 5 years"),
        (
            1826,
            "10-year stroke in those over 65 years",
            "stroke in those over 65 years within 5 years",
        ),
        (30, "death within 30 days of surgery", "death within 30 days of surgery"),
        (365, "type 2 MI or a D-dimer rise", "type 2 MI or a D-dimer rise within 1 year"),
        (None, "death (30d)", "death at any time during follow-up"),
    ],
)
def test_typed_words_cannot_change_the_horizon(days, typed, shown):
    assert named_outcome(Outcome("cvd", ("1",), ("0",), days, Timing("time")), typed) == shown
