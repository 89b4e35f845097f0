"""`hfsdr validate`, on simulated clinics whose truth is known and on the UCI hospitals."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn import metrics

from app import cli
from hfsdr_core.logistic import logit, sigmoid
from hfsdr_core.model.file import load_model
from hfsdr_core.model.wording import cautions
from resources.bundled import SAMPLE


def clinic(seed, rows=1500, shift=0.0, stretch=1.0, older=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "age": rng.integers(35, 70, rows) + older,
            "cholesterol": rng.normal(230, 35, rows).round(),
            "grade": rng.integers(1, 4, rows),
            "marker": rng.normal(50, 5, rows).round(2),
        }
    )
    log_odds = (table - [52, 230, 2, 50]) @ [0.07, 0.02, 0.7, 0.12] - 0.5
    return table.assign(ill=(rng.random(rows) < sigmoid(shift + stretch * log_odds)).astype(int))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    clinic(0).to_csv(folder / "own.csv", index=False)
    train = ["train", folder / "own.csv", "--target", "ill", "--out", folder / "own.hfsdr"]
    assert cli.run([*map(str, train), "--selector", "none", "--classifiers", "lr"]) == 0
    return folder / "own.hfsdr"


@pytest.fixture
def validate(hfsdr, model, tmp_path):
    def validate(table, *options, model=model):
        table.to_csv(tmp_path / "other.csv", index=False)
        return hfsdr("validate", model, tmp_path / "other.csv", "--json", *options)

    return validate


def risks_of(path, table):
    values = table[["age", "cholesterol", "grade", "marker"]].to_numpy(float) - [0, 0, 1, 0]
    return load_model(path).risks(values)


def changes(result):
    return {shift["column"]: shift["change"] for shift in result.json["shifts"]}


def test_a_row_of_units_is_heeded_as_in_scoring(validate):
    table = clinic(1, rows=300)
    metric = table.assign(cholesterol=(table.cholesterol / 38.67).round(4)).astype(object)
    units = pd.DataFrame([["(years)", "(mmol/L)", "", "", ""]], columns=table.columns)
    result = validate(pd.concat([units, metric]))
    assert changes(result)["cholesterol"] == "similar"
    assert "seems to be in" not in result.err


def test_figures_are_those_of_the_models_own_risks(validate, model):
    table = clinic(1, shift=-1, stretch=0.6, older=9)
    result, risks = validate(table), risks_of(model, table)
    estimate = result.json["estimate"]
    slope = sm.Logit(table.ill.to_numpy(), sm.add_constant(logit(risks))).fit(disp=0).params[1]
    flagged = risks >= load_model(model).card.threshold
    assert result.json["rows"] == 1500
    assert estimate["auc"]["value"] == pytest.approx(metrics.roc_auc_score(table.ill, risks))
    assert estimate["recall"]["value"] == pytest.approx(metrics.recall_score(table.ill, flagged))
    assert estimate["calibration_slope"]["value"] == pytest.approx(slope, abs=1e-4)
    assert estimate["calibration_intercept"]["high"] < -0.5
    assert changes(result) == {"age": "shifted"} | dict.fromkeys(table.columns[1:4], "similar")
    assert not result.json["same_table"]


@pytest.mark.parametrize(
    ("rewrite", "options"),
    [
        (lambda t: t.assign(ill=t.ill.map({1: "Yes", 0: "no "})), ()),
        (lambda t: t.assign(ill=t.ill == 1), ()),
        (
            lambda t: t.assign(ill=t.ill.astype(float)).rename(columns=str.upper).iloc[::-1, ::-1],
            (),
        ),
        (lambda t: t.assign(ill=t.ill + 1), ("--positive", "2")),
        (lambda t: t.rename(columns={"ill": "event"}), ("--target", "event")),
        (lambda t: t.rename(columns={"marker": "m"}), ("--column", "marker=m")),
        (lambda t: t.rename(columns={"cholesterol": "totChol"}), ()),
        (lambda t: t.assign(cholesterol=t.cholesterol / 38.67), ()),
        (lambda t: t.assign(age=t.age * 365.25), ("--unit", "age=days")),
        (lambda t: pd.concat([t, t.head(40).assign(ill=None, marker=51)]), ()),
        (lambda t: pd.concat([t, t.head(700)]), ()),
    ],
)
def test_the_same_patients_written_another_way_give_the_same_figures(validate, rewrite, options):
    table = clinic(2)
    plain, other = (
        each.json["estimate"] for each in (validate(table), validate(rewrite(table), *options))
    )
    for name in ("auc", "brier", "recall", "calibration_intercept"):
        assert other[name] == pytest.approx(plain[name], abs=1e-4)


def test_a_converted_column_is_reported(validate):
    table = clinic(2)
    assert "mmol/L" in validate(table.assign(cholesterol=table.cholesterol / 38.67)).err


@pytest.mark.parametrize(
    "spoil",
    [
        lambda t: t.drop(columns="grade"),
        lambda t: t.assign(grade="?"),
        lambda t: t.assign(grade=-9),
        lambda t: t.assign(grade=t.grade - 1),
    ],
    ids=["absent", "blank", "coded as missing", "coded differently"],
)
def test_a_column_that_cannot_be_used_is_imputed_and_named(validate, model, spoil):
    table = clinic(3)
    result = validate(spoil(table))
    expected = metrics.roc_auc_score(table.ill, risks_of(model, table.assign(grade=np.nan)))
    assert result.json["estimate"]["auc"]["value"] == pytest.approx(expected)
    assert changes(result)["grade"] == "not measured"
    assert "grade (all)" in result.err.lower()


def test_visits_of_one_patient_count_once(validate):
    table = clinic(4, rows=400).assign(patient_id=lambda t: [f"P{at:04}" for at in t.index])
    visits = pd.concat([table.assign(marker=table.marker + visit / 100) for visit in range(3)])
    once, thrice = (validate(each).json for each in (table, visits))
    assert thrice["rows"] == 1200
    assert thrice["estimate"]["auc"] == pytest.approx(once["estimate"]["auc"], abs=2e-3)


def test_recalibration_mends_the_risks_and_leaves_the_old_model(validate, model, tmp_path):
    new, before = tmp_path / "new.hfsdr", model.read_bytes()
    here, later = (clinic(seed, rows=4000, shift=-1, stretch=0.6) for seed in (5, 6))
    result = validate(here, "--recalibrate", new)
    assert result.json["estimate"] == validate(here).json["estimate"]
    assert model.read_bytes() == before

    card = load_model(new).card
    assert (card.recalibration.original_version, card.sources[1].name) == (
        load_model(model).version,
        "own.csv",
    )
    assert (card.sources[0].name, card.threshold) == ("other.csv", round(here.ill.mean(), 3))
    # Cross-validated figures are a little worse than those on the rows that it was fitted to.
    fitted = metrics.brier_score_loss(here.ill, risks_of(new, here))
    assert fitted < card.evidence.brier.value < fitted + 0.002
    assert "same table" in validate(here, model=new).err

    old, mended = (validate(later, model=each).json["estimate"] for each in (model, new))
    assert mended["auc"] == pytest.approx(old["auc"])
    assert mended["calibration_slope"]["value"] == pytest.approx(1, abs=0.15)
    assert mended["calibration_intercept"]["value"] == pytest.approx(0, abs=0.15)


@pytest.mark.parametrize("added", [{}, {"ward": "A"}])
def test_the_training_table_is_recognised_however_it_is_saved(hfsdr, sample_model, tmp_path, added):
    copy = tmp_path / "copy.csv"
    table = pd.read_csv(SAMPLE, dtype=str, keep_default_na=False).assign(**added)
    table.sample(frac=1, random_state=0).to_csv(copy, sep=";", index=False)
    result = hfsdr("validate", sample_model, copy)
    assert (result.code, result.out) == (2, "") and "same table" in result.err


@pytest.mark.parametrize(
    ("spoil", "options", "words"),
    [
        (lambda t: t.drop(columns="ill"), (), "--target"),
        (lambda t: t.assign(ill=t.ill + 1), (), "--positive"),
        (lambda t: t.assign(ill=t.ill * t.grade), (), "--positive"),
        (lambda t: t.assign(ill=1), (), "both kinds"),
        (lambda t: t[["ill"]].assign(other=t.age), (), "none of the model's inputs"),
        (lambda t: t.assign(marker=t.marker * 100), (), "another unit"),
        (lambda t: t, ("--target", "grade", "--positive", "3"), "one of the model's inputs"),
        (lambda t: t.assign(ill=1 - t.ill), (), "backwards"),
        (lambda t: t[(t.ill == 0) | (t.ill.cumsum() < 4)], (), "at least 5"),
    ],
)
def test_bad_input_is_refused_with_its_cause(validate, tmp_path, spoil, options, words):
    result = validate(spoil(clinic(7)), "--recalibrate", tmp_path / "new.hfsdr", *options)
    assert (result.code, result.out) == (2, "")
    assert words in result.err
    assert not (tmp_path / "new.hfsdr").exists()


def test_neither_input_is_overwritten(validate, model, tmp_path):
    for path in model, tmp_path / "other.csv":
        assert "never overwritten" in validate(clinic(7), "--recalibrate", path).err


@pytest.mark.parametrize(
    ("name", "rows", "events", "least"),
    [
        ("processed.hungarian", 294, 106, 0.8),
        ("reprocessed.hungarian", 294, 106, 0.8),
        ("processed.va", 200, 149, 0.6),
        ("processed.switzerland", 123, 115, 0.6),
    ],
)
def test_cleveland_in_the_other_hospitals(
    hfsdr, sample_model, data_dir, tmp_path, name, rows, events, least
):
    table, new = data_dir / f"{name}.data", tmp_path / "new.hfsdr"
    result = hfsdr("validate", sample_model, table, "--target=num", "--json", "--recalibrate", new)
    estimate = result.json["estimate"]
    assert (result.json["rows"], estimate["events"]) == (rows, events)
    assert estimate["auc"]["value"] > least
    assert "missing" in changes(result)["major_vessels"]
    assert "coded differently" not in result.err
    card = load_model(new).card
    assert card.evidence.predicted == pytest.approx(events / rows, abs=0.02)
    assert "lacked" in cautions(card)[-1]


def test_a_condition_of_training_that_the_patients_do_not_meet_is_named(hfsdr, validate, tmp_path):
    def table(seed):
        return clinic(seed, rows=300).assign(earlier=np.resize(["no", "no", "yes"], 300))

    table(0).to_csv(tmp_path / "own.csv", index=False)
    own, where = tmp_path / "own.hfsdr", ("--where", "earlier!=yes")
    quick = ("--selector", "none", "--classifiers", "lr")
    hfsdr("train", tmp_path / "own.csv", "--target", "ill", "--out", own, *where, *quick)
    caution = "only from patients for whom “earlier is not yes”"
    assert caution in str(validate(table(1), model=own).json)
    assert caution in str(validate(table(1).drop(columns="earlier"), model=own).json)
    assert caution not in str(validate(table(1), *where, model=own).json)
