"""The one-import API gives what the commands give, for files and for data frames."""

import numpy as np
import pandas as pd
import pytest

import hfsdr as notebook
from tests.hospitals import hospitals

QUICK = {"classifiers": ["additive"], "set": {"folds": 3}, "exclude": ["ours (%)", "site"]}


@pytest.fixture(scope="module")
def model():
    return notebook.train(hospitals(), "disease", positive=1, **QUICK)


def test_a_frame_a_file_and_the_command_give_one_model(model, hfsdr, tmp_path):
    hospitals().to_csv(tmp_path / "own.csv", index=False)
    options = "--classifiers", "additive", "--set", "folds=3", "--exclude", "ours (%),site"
    hfsdr("train", tmp_path / "own.csv", "--target", "disease", *options, "--out", tmp_path / "m")
    notebook.save(notebook.train(str(tmp_path / "own.csv"), "disease", **QUICK), tmp_path / "n")
    assert {notebook.load(tmp_path / name).version for name in "mn"} == {model.version}


def test_an_index_of_patient_numbers_keeps_their_visits_together():
    visits = pd.concat([hospitals(200), hospitals(200).assign(sbp=lambda f: f.sbp + 3)])
    card = notebook.train(visits.set_index("patient_id"), "disease", **QUICK).card
    assert (card.evidence.rows, card.evidence.patients) == (400, 200)


def test_a_scored_frame_keeps_its_index_and_agrees_with_the_command(model, hfsdr, tmp_path):
    patients = hospitals(40, seed=1).astype({"sbp": object}).set_axis(list("ab") * 20)
    patients.iloc[:3, patients.columns.get_loc("sbp")] = [1400, None, "high"]
    patients.iloc[-1] = np.nan
    scored = notebook.score(model, patients)
    assert scored.index.equals(patients.index)
    assert scored.status.tolist()[:4] == ["not_scored", "imputed", "not_scored", "ok"]

    notebook.save(model, tmp_path / "m.hfsdr")
    patients[:-1].to_csv(tmp_path / "list.csv", index=False)
    hfsdr("score", tmp_path / "m.hfsdr", tmp_path / "list.csv", "--out", tmp_path / "out.csv")
    theirs = pd.read_csv(tmp_path / "out.csv").fillna({"notes": ""})
    for ours in scored[:-1], notebook.score(model, tmp_path / "list.csv"):
        assert ours.risk.tolist() == pytest.approx(theirs.risk.tolist(), abs=1e-6, nan_ok=True)
        assert ours.notes.tolist() == theirs.notes.tolist()


def test_the_commands_checks_and_options_apply(model):
    in_months = hospitals(40).assign(age=lambda frame: 12 * frame.age)
    with pytest.raises(notebook.InputError, match="months"):
        notebook.score(model, in_months)
    converted = notebook.score(model, in_months, unit={"age": "months"})
    assert converted.risk.tolist() == pytest.approx(
        notebook.score(model, hospitals(40)).risk.tolist()
    )
    with pytest.raises(notebook.InputError, match="colour"):
        notebook.train(hospitals(), "disease", colour="red")
    banded = notebook.score(notebook.load("eq:framingham-bmi"), hospitals(5))
    assert banded.risk_equation.str.contains("Framingham").all()


@pytest.mark.parametrize("indexed", [False, True])
def test_a_joined_frame_files_each_risk_under_its_own_patient(model, tmp_path, indexed):
    whole = hospitals(60, seed=2).sample(frac=1, random_state=0)
    whole[["patient_id", "sbp"]].sort_values("sbp").to_csv(tmp_path / "sbp.csv", index=False)
    whole = whole.set_index("patient_id") if indexed else whole
    joined = notebook.score(model, whole.drop(columns="sbp"), join=tmp_path / "sbp.csv")
    assert joined.index.equals(whole.index)
    assert joined.risk.tolist() == pytest.approx(notebook.score(model, whole).risk.tolist())


@pytest.mark.parametrize(
    ("keywords", "said"),
    [
        ({"exclud": "site"}, "mean exclude"),
        ({"preset": "best"}, "cannot be “best”"),
        ({"join": hospitals(5)}, "path of a file"),
    ],
)
def test_a_wrong_keyword_is_named(keywords, said):
    with pytest.raises(notebook.InputError, match=said):
        notebook.train(hospitals(), "disease", **keywords)
