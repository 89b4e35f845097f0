"""A published equation on a clinic's own patients, in whom its risks are twice too high."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

from hfsdr_core.errors import InputError
from hfsdr_core.model.equations.published import published_model
from hfsdr_core.model.file import load_model
from hfsdr_core.model.pipeline import as_pipeline
from hfsdr_core.tables.reader import read_table
from hfsdr_core.validation.applicable_equations import equation_risks, fitting_equations

MAN = ["age=60", "sex=M", "sbp=150", "bmi=30", "smoker=1", "diabetes=0", "bp_treated=0"]


def framingham_bmi(table):
    """The paper's equation, written out apart from the product's tables."""
    male, treated = table.sex == "M", table.BPMeds == 1
    on_pressure = np.select([male & treated, male, treated], [1.92672, 1.85508, 2.88267], 2.81291)
    total = (
        np.where(male, 3.11296, 2.72107) * np.log(table.age)
        + np.where(male, 0.79277, 0.51125) * np.log(table.BMI)
        + on_pressure * np.log(table.sysBP)
        + np.where(male, 0.70953, 0.61868) * table.smoker
        + np.where(male, 0.5316, 0.77763) * table.diabetes
    )
    return 1 - np.where(male, 0.88431, 0.94833) ** np.exp(total - np.where(male, 23.9388, 26.0145))


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    chance, rows = np.random.default_rng(0), 2500
    table = pd.DataFrame(
        {
            "patient_id": np.arange(rows),
            "visit_date": "2010-03-15",
            "age": chance.integers(25, 82, rows),
            "sex": chance.choice(["M", "F"], rows),
            "sysBP": chance.lognormal(4.9, 0.12, rows).round(),
            "BMI": chance.lognormal(3.3, 0.15, rows).round(1),
        }
    )
    for name, share in {"smoker": 0.3, "diabetes": 0.1, "BPMeds": 0.2, "prior_cvd": 0.1}.items():
        table[name] = (chance.random(rows) < share).astype(int)
    table["total_cholesterol"] = table["hdl"] = np.nan
    table.loc[:99, ["total_cholesterol", "hdl"]] = 5.2, 1.3  # too few for the lipid equation
    table["event"] = (chance.random(rows) < expit(logit(framingham_bmi(table)) - 0.9)).astype(int)
    later = table.head(900).assign(visit_date="2014-03-15", age=table.age + 4, event=1)
    path = tmp_path_factory.mktemp("clinic") / "visits.csv"
    pd.concat([later, table]).to_csv(path, index=False)
    return path, table[table.age.between(30, 74) & (table.prior_cvd == 0)]


def test_it_is_judged_on_eligible_patients_and_recalibrated_to_them(hfsdr, clinic, tmp_path):
    (path, eligible), new = clinic, tmp_path / "ours.hfsdr"
    options = "--target", "event", "--visit", "first", "--recalibrate", new, "--json"
    ended = hfsdr("validate", "eq:framingham-bmi", path, *options)
    result = ended.json
    assert (result["rows"], result["ineligible"]) == (len(eligible), 2500 - len(eligible))
    expected = roc_auc_score(eligible.event, framingham_bmi(eligible))
    assert result["estimate"]["auc"]["value"] == pytest.approx(expected, abs=1e-4)
    assert "30 to 74 years" in ended.err and "known cardiovascular disease" in ended.err

    before, after = (hfsdr("predict", m, *MAN, "--json").json for m in ("eq:framingham-bmi", new))
    assert after["risk"] == pytest.approx(expit(logit(before["risk"]) - 0.9), abs=0.04)
    assert after["band"] is None and after["prediction"] == 1
    assert "event" in after["outcome"] and "10 years" in after["outcome"]
    assert hfsdr("predict", new, "age=80", *MAN[1:], "--json").json["risk"] is None
    assert load_model(new).card.recalibration.source.name == path.name
    assert "same table" in hfsdr("validate", new, path, "--visit", "first").err

    pipeline = pickle.loads(pickle.dumps(as_pipeline(load_model(new))))
    man = pd.DataFrame([dict(pair.split("=") for pair in MAN)])
    assert pipeline.predict_proba(man)[0, 1] == pytest.approx(after["risk"])
    with pytest.raises(ValueError, match="30 to 74"):
        pipeline.predict_proba(man.assign(age=80))


@pytest.mark.parametrize(
    ("address", "options", "said"),
    [
        ("eq:framingham-bmi", (), "--target"),
        ("eq:who-nonlab", ("--target", "event"), "eq:who-nonlab:"),
        ("eq:framingham-bmi", ("--target", "event", "--where", "age>76"), "none of these"),
    ],
)
def test_a_validation_that_cannot_be_made_says_why(hfsdr, clinic, address, options, said):
    ended = hfsdr("validate", address, clinic[0], *options)
    assert ended.code == 2 and said in ended.err


def test_the_equations_that_a_table_can_serve(clinic):
    path, eligible = clinic
    table = read_table(path)
    (model,), omissions = fitting_equations(table)
    why = {each.equation: (each.obstacle, each.inputs) for each in omissions}
    assert why["SCORE2"] == ("mostly-blank", ("Total cholesterol", "HDL cholesterol"))
    assert why["WHO 2019 without a laboratory"] == ("no-country", ()) and len(why) == 4
    assert model.equation.name == "framingham-bmi"
    in_kenya = [each.equation.address for each in fitting_equations(table, "KEN")[0]]
    assert in_kenya == ["eq:who-nonlab:eastern_sub_saharan_africa", "eq:framingham-bmi"]
    risks = equation_risks(model, table)[900:]
    assert np.flatnonzero(~np.isnan(risks)).tolist() == eligible.index.tolist()
    assert risks[eligible.index] == pytest.approx(framingham_bmi(eligible).to_numpy())
    with pytest.raises(InputError, match="egfr"):
        equation_risks(published_model("eq:prevent-cvd-10y"), table)


def test_an_export_with_smoking_words_and_diagnoses_gives_the_same_figures(hfsdr, clinic, tmp_path):
    table = pd.read_csv(clinic[0])
    others = np.where(table.index % 3, "Never", "ex-smoker")
    export = table.drop(columns=["smoker", "diabetes"]).assign(
        Smoking=np.where(table.smoker, "Current", others),
        Diagnoses=np.where(
            table.diabetes, "E11.9; M54", np.where(table.index % 4, "J45", "J45; M54")
        ),
    )
    export.to_csv(tmp_path / "export.csv", index=False)
    plain, raw = (
        hfsdr("validate", "eq:framingham-bmi", path, "--target", "event", "--json").json
        for path in (clinic[0], tmp_path / "export.csv")
    )
    assert raw["estimate"]["auc"] == plain["estimate"]["auc"]
