import subprocess
import sys

import pandas as pd
import pytest

from hfsdr_core.model.file import load_model
from resources.bundled import SAMPLE

QUICK = "--classifiers", "lr"
ADDITIVE = "--selector", "hybrid", "--classifiers", "additive", "--set", "folds=2"


@pytest.fixture
def train(hfsdr, tmp_path):
    def run(*options, table=SAMPLE, target="disease", out=tmp_path / "m.hfsdr"):
        return hfsdr("train", table, "--target", target, "--out", out, *options)

    return run


def test_the_json_has_the_fixed_keys(train, tmp_path):
    found = train("--json", "--exclude", "thallium", "--include", "cholesterol").json
    assert (found["rows_used"], found["duplicates_removed"]) == (303, 0)
    assert "cholesterol" in found["model"]["inputs"]
    assert "thallium" not in found["model"]["inputs"]
    assert found["model"]["threshold"] == round(139 / 303, 3)
    for name in ("auc", "accuracy", "precision", "recall", "specificity", "f1", "brier"):
        measure = found["estimate"][name]
        assert 0 < measure["low"] < measure["value"] < measure["high"] < 1
    assert 0.83 < found["estimate"]["auc"]["value"] < 0.92
    assert {each["route"] for each in found["leaderboard"]} == {"components", "measurements", "all"}
    saved = load_model(tmp_path / "m.hfsdr")
    assert [each.name for each in saved.measurements] == found["model"]["inputs"]


@pytest.mark.parametrize(("selector", "route"), [("hybrid", "measurements"), ("none", "all")])
def test_a_selector_runs_one_route(train, selector, route):
    found = train("--json", "--selector", selector, "--classifiers", "LR, nb").json
    assert {each["route"] for each in found["leaderboard"]} == {route}
    assert {each["classifier"] for each in found["leaderboard"]} == {"lr", "nb"}


def test_inputs_that_are_not_confirmed_are_listed_without_a_stop(train):
    done = train("--selector", "none", *QUICK, "--accept", "known-on-the-day=age")
    reminder = " ".join(done.err.split()).partition("known on the day of the prediction:")[2]
    assert done.code == 0
    assert "“cholesterol”" in reminder and "“age”" not in reminder


def test_a_useless_model_is_saved_and_called_useless(train, tmp_path):
    table = pd.read_csv(SAMPLE)
    table["disease"] = table["disease"].sample(frac=1, random_state=0).to_numpy()
    table.to_csv(tmp_path / "shuffled.csv", index=False)
    result = train(*QUICK, table=tmp_path / "shuffled.csv")
    assert result.code == 0
    assert "no better than chance" in result.out
    assert load_model(tmp_path / "m.hfsdr").card.evidence.no_better_than_chance


def test_a_new_process_gives_the_same_risks(train, hfsdr, tmp_path):
    assert train("--classifiers", "xgb", "--selector", "none").code == 0
    scoring = ["score", tmp_path / "m.hfsdr", SAMPLE, "--out"]
    assert hfsdr(*scoring, tmp_path / "here.csv").code == 0
    subprocess.run([sys.executable, "-m", "app.main", *scoring, tmp_path / "there.csv"], check=True)
    assert (tmp_path / "here.csv").read_bytes() == (tmp_path / "there.csv").read_bytes()


def test_a_model_that_holds_patients_needs_consent(train, tmp_path):
    options = "--classifiers", "knn", "--selector", "none"
    assert (train(*options).code, list(tmp_path.iterdir())) == (2, [])
    assert train(*options, "--allow-patient-rows").code == 0


@pytest.mark.parametrize(
    ("edit", "options", "cause"),
    [
        (lambda table: table.iloc[:0, :0], (), "empty"),
        (lambda table: table.drop(columns="disease"), (), "no column"),
        (lambda table: table.assign(disease="yes"), (), "1 different value"),
        (lambda table: table.head(15), (), "10"),
        (lambda table: table, ("--selector", "magic"), "Choose from"),
        (lambda table: table, ("--seed", "-1"), "Seed cannot be"),
    ],
)
def test_bad_input_is_explained_and_touches_nothing(train, tmp_path, edit, options, cause):
    edit(pd.read_csv(SAMPLE)).to_csv(tmp_path / "bad.csv", index=False)
    (tmp_path / "m.hfsdr").write_text("the old model")
    result = train(*options, table=tmp_path / "bad.csv")
    assert (result.code, result.out, len(result.err.splitlines())) == (2, "", 1)
    assert cause in result.err
    assert (tmp_path / "m.hfsdr").read_text() == "the old model"


def test_a_bad_destination_is_refused_before_the_work(train, tmp_path):
    table = tmp_path / "table.csv"
    table.write_bytes(SAMPLE.read_bytes())
    for out, cause in ((table, "never overwritten"), (tmp_path / "no" / "m", "does not exist")):
        result = train(table=table, out=out)
        assert (result.code, len(result.err.splitlines())) == (2, 1)
        assert cause in result.err
    assert table.read_bytes() == SAMPLE.read_bytes()


def test_the_demo_prints_where_there_is_no_display(hfsdr, monkeypatch):
    monkeypatch.setattr("app.commands.demo.has_display", lambda: False)
    result = hfsdr("demo")
    assert result.code == 0
    assert "303 patients" in result.out
    assert "Detrano" in result.out


def test_the_main_papers_table(train, data_dir):
    table = {"table": data_dir / "cardio_train.csv", "target": "cardio"}
    default, paper = (
        train("--json", **table).json,
        train("--json", "--preset", "paper", **table).json,
    )
    yardstick = train("--json", "--selector", "none", "--classifiers", "xgb", **table).json
    assert len(default["model"]["inputs"]) <= 6
    assert yardstick["estimate"]["auc"]["value"] - default["estimate"]["auc"]["value"] < 0.007
    assert (default["duplicates_removed"], paper["duplicates_removed"]) == (0, 24)
    assert paper["estimate"]["accuracy"]["value"] == pytest.approx(0.73, abs=0.01)


def test_costs_are_counted_and_each_omission_has_its_reason(train):
    usual = train("--json", *ADDITIVE).json
    dear = train("--json", *ADDITIVE, "--cost", "Thallium=1000", "--cost", "age=0").json
    assert dear["model"]["cost"] != usual["model"]["cost"]
    offered = set(pd.read_csv(SAMPLE)) - {"disease"}
    assert set(dear["selection"]) | set(dear["model"]["inputs"]) == offered


@pytest.mark.parametrize(
    "option",
    ["--cost=nothing=3", "--cost=age", "--cost=age=-1", "--prevalence=5", "--prevalence=0"],
)
def test_a_bad_cost_or_prevalence_is_refused(train, tmp_path, option):
    assert train(option).code == 2
    assert not (tmp_path / "m.hfsdr").exists()


def test_an_even_split_is_pointed_out_until_the_prevalence_is_given(train, tmp_path):
    table = tmp_path / "matched.csv"
    pd.read_csv(SAMPLE).groupby("disease").head(130).to_csv(table, index=False)
    assert "--prevalence" in train(*ADDITIVE, table=table).out
    corrected = train("--json", *ADDITIVE, "--prevalence", "4%", table=table).json
    assert corrected["model"]["threshold"] == 0.04
    assert "--prevalence" not in " ".join(corrected["cautions"])
