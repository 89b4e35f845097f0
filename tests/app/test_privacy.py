"""A study or model file gives no patient's number or rare value back, and the study still runs."""

import hashlib
import json
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from app import cli
from hfsdr_core.evaluation.overlap import overlap_with, sketch_of
from hfsdr_core.model.file import load_model
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.study.fitting import describe_input
from hfsdr_core.study.saved.contents import study_of
from hfsdr_core.study.saved.file import load_study, save_study
from hfsdr_core.study.saved.sealing import unsealed
from hfsdr_core.tables.audit import audit_table
from hfsdr_core.tables.patients.concealment import is_sealed
from hfsdr_core.tables.plan import Condition, Operator, Plan
from hfsdr_core.tables.reader import read_table
from tests.practice import DATES, as_omop, made_up

NUMBERS = 100_003 + 1777 * np.arange(400) + np.arange(400) ** 2 % 1000
FIRST, OPTED_OUT = str(NUMBERS[20]), str(NUMBERS[77])
OWN = FIRST, OPTED_OUT, "Harbourmaster", "Lighthouse", "48213", "1941-03-17", "aneurysm"


def export(seed=0):
    random = np.random.default_rng(seed)
    age = random.integers(40, 80, 400)
    ill = random.random(400) < 1 / (1 + np.exp((62 - age) / 8))
    table = pd.DataFrame(
        {
            "Patient no": NUMBERS,
            "age": age,
            "born": pd.Timestamp("2021-03-17") - pd.to_timedelta(age * 365 + NUMBERS % 300, "D"),
            "job": random.choice(["Farmer", "Clerk", "Driver"], 400),
            "marker": random.normal(300, 50, 400).round(),
            "event": np.where(ill, "stroke", "none"),
        }
    )
    table.loc[[30, 31], "job"] = "Harbourmaster", "Lighthouse keeper"
    table.loc[32, ["marker", "event"]] = 48_213, "aneurysm"
    return pd.concat([table, *[table.loc[[30]].assign(marker=n) for n in range(290, 296)]])


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private")
    export().to_csv(folder / "t.csv", index=False)
    command = [
        *("train", folder / "t.csv", "--target", "event", "--positive", "stroke,aneurysm"),
        *("--where", f"Patient no>={FIRST}", "--where", f"Patient no!={OPTED_OUT}"),
        *("--where", "marker<=48213", "--where", "born>1941-03-17", "--where", "age>=41"),
        *("--recode", "job=Harbourmaster:Clerk,Lighthouse keeper:Clerk,Farmer:Outdoors"),
        *("--classifiers", "lr", "--selector", "none", "--set", "repeats=1"),
        *("--out", folder / "m.hfsdr", "--save-study", folder / "s.hfsdr-study"),
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HFSDR_HOME", str(folder / "home"))
        assert cli.run(list(map(str, command))) == 0
    return folder


@pytest.fixture
def passed_on(saved, tmp_path):
    """The study in another folder, beside a later export of the same patients."""
    (tmp_path / "s.hfsdr-study").write_bytes((saved / "s.hfsdr-study").read_bytes())
    export().assign(marker=export(1).marker.to_numpy()).to_csv(tmp_path / "t.csv", index=False)
    return tmp_path / "s.hfsdr-study"


def rows_of(folder):
    return load_model(folder / "m.hfsdr").card.study.flow.rows_used


def test_neither_file_holds_a_patients_own_value_or_its_digest(saved):
    study = (saved / "s.hfsdr-study").read_text()
    model = zipfile.ZipFile(saved / "m.hfsdr").read("manifest.json").decode()
    for value in OWN:
        digest = hashlib.sha256(value.casefold().encode()).hexdigest()[:16]
        for text in (study, model):
            assert digest not in text
            assert f'"{value}' not in text and f" {value}" not in text
    assert all('"41"' in text and '"Farmer"' in text for text in (study, model))


def test_the_study_runs_on_another_computer_that_has_its_table(hfsdr, saved):
    result = hfsdr("inspect", saved / "s.hfsdr-study", "--json")
    assert result.json["rows_used"] == rows_of(saved)


def test_a_study_of_a_folder_runs_on_another_computer_too(tmp_path, monkeypatch):
    folder, study = as_omop(made_up(60), tmp_path), tmp_path / "s.hfsdr-study"
    table = read_table(folder)
    opted_out = Condition("patient", Operator.IS_NOT, (table.column("patient").text(3),))
    audit = audit_table(table, Plan(start=DATES[1], conditions=(opted_out,)))
    save_study(study_of(audit), study)
    assert is_sealed(load_study(study).plan.conditions[0].values)
    monkeypatch.setenv("HFSDR_HOME", str(tmp_path / "elsewhere"))
    assert unsealed(load_study(study).plan, [folder]).conditions == (opted_out,)


def test_the_study_runs_on_a_later_export_on_its_own_computer(hfsdr, saved, passed_on, monkeypatch):
    monkeypatch.setenv("HFSDR_HOME", str(saved / "home"))
    assert hfsdr("inspect", passed_on, "--json").json["rows_used"] == rows_of(saved)


def test_with_neither_key_it_stops_until_the_choices_are_made_again(hfsdr, passed_on):
    def train(*options):
        return hfsdr("train", passed_on, "--out", passed_on.with_name("m.hfsdr"), *options)

    stopped = train()
    assert stopped.code == 2 and "keeps it locked" in stopped.err and "--where" in stopped.err
    again = (f"Patient no>={FIRST}", "Patient no!=1", "marker<=9e9", "born>1920-01-01")
    options = [f"--where={each}" for each in again] + ["--positive=stroke,aneurysm"]
    assert "“job” name rare values" in train(*options).err
    assert train(*options, "--accept=sealed-values=job").code == 0


def test_a_digest_of_format_1_still_finds_its_patient_and_is_not_saved_again(hfsdr, tmp_path):
    export().to_csv(tmp_path / "t.csv", index=False)
    digest = "#" + hashlib.sha256(OPTED_OUT.encode()).hexdigest()[:16]
    old = {
        "format": "hfsdr-study",
        "format_version": 1,
        "table": {
            "path": "t.csv",
            "sha256": hashlib.sha256((tmp_path / "t.csv").read_bytes()).hexdigest(),
        },
        "plan": {
            "target": "event",
            "positive": ["stroke", "aneurysm"],
            "conditions": [{"column": "Patient no", "operator": "!=", "values": [digest]}],
        },
        "settings": {"classifiers": ["lr"], "selector": "none", "repeats": 1},
    }
    (study := tmp_path / "old.hfsdr-study").write_text(json.dumps(old))
    new = tmp_path / "new.hfsdr-study"
    first = hfsdr("train", study, "--out", tmp_path / "m.hfsdr", "--save-study", new, "--json")
    assert first.json["patients"] == 399 and digest[1:] not in new.read_text()
    assert hfsdr("inspect", new, "--json").json["rows_used"] == rows_of(tmp_path)


def test_an_outlying_reading_does_not_show_in_an_inputs_range():
    marker, usual = Measurement("marker", Kind.NUMBER, possible=(0, 1e6)), np.linspace(200, 400, 30)
    one, other = (describe_input(marker, np.append(usual, top)) for top in (48_213, 43_900))
    assert one == other and one.trained[1] >= 48_213
    unbounded = replace(marker, possible=None)  # so the reading may be a typing error
    assert describe_input(unbounded, np.append(usual, 48_213)) == describe_input(unbounded, usual)


def test_trying_every_number_against_a_sketch_finds_nobody():
    random = np.random.default_rng(0)
    members, strangers = np.split(random.integers(2**64, size=1300, dtype=np.uint64), [300])
    sketch = sketch_of(("number",), members, 0)
    fit = [overlap_with(sketch, np.array([each])).share > 0 for each in strangers]
    assert np.mean(fit) == pytest.approx(0.5, abs=0.06)
    assert overlap_with(sketch, members).is_substantial
