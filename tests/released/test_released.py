"""What a release stored must open in every later one. The files here are never made again.

Each folder is a format version. Its expected.json has each model's risks for every 29th patient of
the table that it names, or else of the bundled sample.
"""

import json
import shutil
import zipfile
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
import pytest

from hfsdr_core.model import wording
from hfsdr_core.model.file import FORMAT_VERSION, load_model, save_model
from hfsdr_core.model.predictor import STEP_KINDS
from hfsdr_core.model.provenance import Published, Trained
from hfsdr_core.selection.notes import CRITERION_LABELS
from hfsdr_core.study.saved.file import load_study
from resources.bundled import SAMPLE
from tests.practice import as_tables, made_up
from ui.preferences import Preferences

HERE = Path(__file__).parent
MODELS = sorted(HERE.glob("*/*.hfsdr"))
STAGES_IN_FORMAT_1 = {
    "columns": "Columns, with categories spelt out",
    "offered": "Measurements offered",
    "pca": "After PCA",
    "filter": "After the filter",
    "selection": "After selection",
    "rfe": "After RFE",
}


def manifest_of(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("manifest.json"))


def holds(now, stored):
    """Whether everything stored is still there. Fields may have been added."""
    if isinstance(stored, dict):
        return all(key in now and holds(now[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(now) == len(stored) and all(map(holds, now, stored))
    return now == stored


def in_format_1(card):
    """Put a card's facts and codes back into the fields and sentences of format 1."""
    now, evidence = msgspec.to_builtins(card), msgspec.to_builtins(card.evidence)
    evidence["method"] = card.evidence.design.words
    evidence["patients"] = (
        None if evidence["patients"] == evidence["rows"] else evidence["patients"]
    )
    for plain, grouping in zip(evidence["subgroups"], card.evidence.subgroups, strict=True):
        for stored, group in zip(plain["groups"], grouping.groups, strict=True):
            stored |= {"label": group.label, "rows": group.patients, "events": group.cases}
    described = evidence["characteristics"]["columns"], card.evidence.characteristics.columns
    for plain, column in zip(*described, strict=True):
        for stored, level in zip(plain["levels"], column.levels, strict=True):
            stored["label"] = level.label
    cautions = [each for each in wording.cautions(card) if each != wording.retraining_warning(card)]
    study = msgspec.to_builtins(card.study) | {"cautions": cautions}
    study["flow"]["columns_left_out"] = [
        (name, why.words) for name, why in card.study.flow.columns_left_out
    ]
    for plain, route in zip(study["routes"], card.study.routes, strict=True):
        plain["notes"] = [str(note) for note in route.notes]
        plain["front_axes"] = [CRITERION_LABELS[code] for code in route.front_axes]
        for stage in plain["stages"]:
            stage["name"] = STAGES_IN_FORMAT_1[stage["kind"]]
    latest, *earlier = msgspec.to_builtins(card.sources)
    later = card.recalibration
    origin = later and {
        "name": later.original_name,
        "version": later.original_version,
        "source": earlier[0],
    }
    return now | {"evidence": evidence, "study": study, "source": latest, "origin": origin}


def test_each_kind_of_step_and_of_provenance_has_a_model_in_the_current_layout():
    models = [load_model(path) for path in HERE.glob(f"{FORMAT_VERSION}/*.hfsdr")]
    assert {kind for each in models for kind in each.predictor.kinds} == set(STEP_KINDS)
    cards = [each.card for each in models]
    assert {type(each.development) for each in cards if each.recalibration} == {Trained, Published}


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_model_opens_whole_and_gives_its_risks(path, hfsdr, tmp_path):
    expected = json.loads(path.with_name("expected.json").read_text())[path.name]
    model = load_model(path)
    assert model.version == expected["version"]
    as_stored = in_format_1 if path.parent.name == "1" else msgspec.to_builtins
    assert holds(as_stored(model.card), manifest_of(path)["card"])
    save_model(model, tmp_path / "again.hfsdr", allow_rows=True)
    again = load_model(tmp_path / "again.hfsdr")
    assert (again.card, again.version) == (model.card, model.version)
    table = HERE.parents[1] / expected.get("table", SAMPLE)
    assert hfsdr("score", path, table, "--out", tmp_path / "scored.csv").code == 0
    risks = pd.read_csv(tmp_path / "scored.csv")["risk"][::29][:11]
    assert risks.tolist() == pytest.approx(expected["risks"], abs=2e-6)


def test_an_interval_opens_as_it_was_stored_and_an_older_model_has_none():
    patient = np.array([[70, 1, 160, 1.0]])
    low, high = load_model(HERE / "3" / "interacting.hfsdr").interval(patient)
    assert (low[0], high[0]) == pytest.approx((0.856326, 0.895112), abs=2e-6)
    older = load_model(HERE / "2" / "additive.hfsdr")
    assert np.isnan(older.interval(np.ones((1, len(older.measurements))))).all()


@pytest.mark.parametrize(("name", "outdated"), [("trees", True), ("linear", False)])
def test_trees_that_learnt_from_blanks_ask_to_be_trained_again(name, outdated):
    card = load_model(HERE / "1" / f"{name}.hfsdr").card
    assert ("Train it again" in wording.model_warning(card)) == outdated


def test_a_study_of_format_2_opens_whole_and_replays_on_its_export(hfsdr, tmp_path):
    path = HERE / "3" / "practice.hfsdr-study"
    assert "#sealed:" in path.read_text(encoding="utf-8")
    plan = load_study(path).plan
    assert (plan.target, plan.start, plan.until) == ("cvd", "2015-01-01", "2021-12-31")
    assert list(plan.grouping.own["cvd"]) == ["mi", "I63"] and len(plan.joins) == 3
    practice = made_up()
    patients, *_ = as_tables(practice, tmp_path / "export")
    # Its one condition is sealed, and no computer that runs this has the key.
    result = hfsdr("inspect", path, "--table", patients, "--where", "patient_id!=7002", "--json")
    at_risk = practice["truth"].query("not known_cvd and patient_id != 7002")
    assert result.json["rows_used"] == len(at_risk)


def test_settings_open_whole(tmp_path, monkeypatch):
    shutil.copy(HERE / "1" / "settings.ini", tmp_path)
    monkeypatch.setenv("HFSDR_HOME", str(tmp_path))
    stored, folder = Preferences(), Path("/clinic/März, 2027")
    assert (stored.text("theme"), stored.path("folder")) == ("dark", folder)
    assert stored.path("model") == Path("/clinic/models/Chest-pain.hfsdr")
    assert stored.recent_files() == [folder / "b.xlsx", Path("/clinic/a.csv")]
