"""An untidy patient gets the same risk, or the same refusal, by every way into a model."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import hfsdr as notebook
from hfsdr_core.model.file import save_model
from hfsdr_core.model.pipeline import as_pipeline
from hfsdr_core.progress import Progress
from hfsdr_core.schema.ranges import impossible_cells
from hfsdr_core.scoring.patient.result import Answer, score_patient
from hfsdr_core.study.run import run_study
from hfsdr_core.study.settings import Settings
from hfsdr_core.tables.audit import audit_table
from hfsdr_core.tables.plan import Condition, Join, Operator, Plan
from hfsdr_core.tables.reader import read_table
from hfsdr_core.validation.patients import propose_matches, read_inputs
from tests.clinic import read_rows, write_rows

# Each input's mean and spread, and another unit with its factor. The last has no known meaning.
NUMBERS = {
    "age": (58, 9, "years", 1),
    "systolic": (135, 15, "mmHg", 1),
    "bmi": (28, 4, "kg/m2", 1),
    "cholesterol": (220, 35, "mmol/L", 0.02586),
    "marker": (40, 5, "", 1),
}
SPELLINGS = [
    lambda value, *_: f"{value:.3f}".replace(".", ","),
    lambda value, *_: f"{value:.3f}",
    lambda value, *_: f" {value:.1f} ".replace(".", ","),
    lambda value, *_: f"<{value:.0f}",
    lambda value, *_: f"{value:.0f}-{value + 4:.0f}",
    lambda value, *_: f"{value:.0f}".translate(str.maketrans("0123456789", "٠١٢٣٤٥٦٧٨٩")),
    lambda value, unit, factor: f"{value * factor:.2f} {unit}",
    lambda value, unit, factor: f"{value * factor:.3f}{unit}".replace(".", ","),
    lambda value, *_: f"{value:.0f}/{value / 2:.0f}",
    lambda value, *_: f"{value:.0f} furlongs",
    lambda value, *_: f"{value * 100:.0f}",
    *(lambda *_, text=text: text for text in ("", "n/a", "-9", "0", "999", "high", "1.2.3")),
]
ANSWERS = ["Yes", "N", " ja", "non", "TRUE", "", "?", "-9", "sometimes"]
SOUND = 400


def sound_patient(random, number):
    scores = random.normal(size=len(NUMBERS)).clip(-2.5, 2.5)
    smokes = random.random() < 0.3
    ill = random.random() < 1 / (1 + np.exp(-0.6 * scores.sum() - smokes))
    readings = {
        name: f"{mean + spread * score:.1f}"
        for (name, (mean, spread, *_)), score in zip(NUMBERS.items(), scores, strict=True)
    }
    return {"id": f"P{number}", **readings, "smoker": "yes" if smokes else "no", "ill": int(ill)}


def untidy_patients(random):
    """Yield a patient for each way to spell each input, and last a run of noughts."""
    for name, (_, _, unit, factor) in NUMBERS.items():
        for spell in SPELLINGS:
            patient = sound_patient(random, 0)
            yield patient | {name: spell(float(patient[name]), unit, factor)}
    for answer in ANSWERS:
        yield sound_patient(random, 0) | {"smoker": answer}
    for _ in range(15):
        yield sound_patient(random, 0) | {"marker": "0"}


class Clinic:
    """A model, and a table of untidy patients among sound ones, as the form reads them."""

    def __init__(self, folder, seed):
        random, self.folder = np.random.default_rng(seed), folder
        sound = [sound_patient(random, number) for number in range(SOUND)]
        sound[0]["cholesterol"] = "999"  # so that the model knows this clinic's code
        self.plan = Plan("ill", positive=("1",))
        cohort = audit_table(read_table(write_rows(folder / "own.csv", sound)), self.plan).cohort()
        settings = Settings(routes=("all",), classifiers=("lr",), folds=3, repeats=1)
        self.model = run_study(cohort, settings).recommended
        save_model(self.model, folder / "model")
        self.names = [each.name for each in self.model.measurements]
        untidy = [each | {"id": f"U{at}"} for at, each in enumerate(untidy_patients(random))]
        self.untidy, self.rows = untidy, untidy + sound
        self.path = write_rows(folder / "untidy.csv", self.rows)
        results = [
            score_patient(self.model, [Answer(row[name]) for name in self.names]) for row in untidy
        ]
        self.risks = np.array([result.risk for result in results])
        values = np.array([result.values for result in results])
        self.values = np.where(impossible_cells(self.model.measurements, values), np.nan, values)

    def check_risks(self, risks):
        found = np.array(risks, float)[: len(self.risks)]
        differ = ~np.isclose(found, self.risks, atol=1e-5, equal_nan=True)
        assert [self.untidy[row] for row in np.flatnonzero(differ)] == []

    def check_values(self, values):
        """Where a patient is refused, the ways that cannot refuse must have a blank."""
        differ = ~np.isclose(values[: len(self.values)], self.values, equal_nan=True)
        assert [(self.names[at], self.untidy[row]) for row, at in np.argwhere(differ)] == []


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    return Clinic(tmp_path_factory.mktemp("ways"), seed=1)


def test_the_form_reads_most_and_refuses_some(clinic):
    assert 10 < np.isnan(clinic.risks).sum() < len(clinic.risks) / 3
    place = clinic.names.index("bmi")
    row = len(SPELLINGS) * list(NUMBERS).index("bmi")
    assert clinic.values[row, place] == float(clinic.untidy[row]["bmi"].replace(",", "."))


def test_predict(clinic, hfsdr):
    for row in range(0, len(clinic.untidy), 5):
        pairs = (f"{name}={clinic.untidy[row][name]}" for name in clinic.names)
        risk = hfsdr("predict", clinic.folder / "model", *pairs, "--json").json["risk"]
        assert (np.nan if risk is None else risk) == pytest.approx(clinic.risks[row], nan_ok=True)


@pytest.mark.parametrize("joined", [False, True])
def test_a_list(clinic, hfsdr, tmp_path, joined):
    table, options = clinic.path, []
    if joined:
        table, results = parted(clinic, tmp_path)
        options = ["--join", results]
    done = hfsdr("score", clinic.folder / "model", table, *options, "--out", tmp_path / "out.csv")
    assert done.code == 0, done.err
    clinic.check_risks([row["risk"] or "nan" for row in read_rows(tmp_path / "out.csv")])


def test_a_data_frame(clinic):
    clinic.check_risks(notebook.score(clinic.model, pd.DataFrame(clinic.rows)).risk)


def test_the_pipeline(clinic):
    pipeline, frame = as_pipeline(clinic.model), pd.DataFrame(clinic.untidy)
    refused = np.isnan(clinic.risks)
    risks = np.full(len(frame), np.nan)
    risks[~refused] = pipeline.predict_proba(frame[~refused])[:, 1]
    clinic.check_risks(risks)
    for row in np.flatnonzero(refused):
        with pytest.raises(ValueError, match="Row 0"):
            pipeline.predict_proba(frame[row : row + 1])


def test_validation(clinic):
    table, rows = read_table(clinic.path), np.arange(len(clinic.rows))
    matches = propose_matches(clinic.model, table)
    clinic.check_values(read_inputs(clinic.model, table, matches, rows, Progress())[0])


@pytest.mark.parametrize("joined", [False, True])
def test_training(clinic, tmp_path, joined):
    path, plan = clinic.path, clinic.plan
    if joined:
        path, results = parted(clinic, tmp_path)
        plan = replace(plan, joins=(Join(str(results)),))
    cohort = audit_table(read_table(path), plan).cohort()
    names = [each.name for each in cohort.measurements]
    clinic.check_values(cohort.values[:, [names.index(name) for name in clinic.names]])


@pytest.mark.parametrize("name", NUMBERS)
def test_a_condition(clinic, name):
    bound = NUMBERS[name][0]
    plan = replace(clinic.plan, conditions=(Condition(name, Operator.ABOVE, (str(bound),)),))
    kept = audit_table(read_table(clinic.path), plan).table.column("id").texts.to_pylist()
    above = np.flatnonzero(clinic.values[:, clinic.names.index(name)] > bound)
    assert [each for each in kept if each[0] == "U"] == [f"U{row}" for row in above]


def parted(clinic, folder):
    """Write the patients, and their results in a file of their own and in another order."""
    results = ("cholesterol", "marker")
    own = [{name: row[name] for name in row if name not in results} for row in clinic.rows]
    other = [{name: row[name] for name in ("id", *results)} for row in reversed(clinic.rows)]
    return write_rows(folder / "patients.csv", own), write_rows(folder / "results.csv", other)
