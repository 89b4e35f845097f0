"""What a release stored must open in every later one. The files here are never made again.

Each folder is a format version. Its models were trained on the bundled sample, and
expected.json has their risks for every 29th patient of it.
"""

import json
import shutil
import zipfile
from pathlib import Path

import msgspec
import pandas as pd
import pytest

from hfsdr_core.learning.scorers import SCORERS
from hfsdr_core.model.file import FORMAT_VERSION, load_model
from resources.bundled import SAMPLE
from ui.preferences import Preferences

HERE = Path(__file__).parent
MODELS = sorted(HERE.glob("*/*.hfsdr"))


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


def test_each_stored_kind_has_a_model_of_the_current_format():
    current = HERE.glob(f"{FORMAT_VERSION}/*.hfsdr")
    assert {manifest_of(path)["scorer"] for path in current} == set(SCORERS)


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_model_opens_whole_and_gives_its_risks(path, hfsdr, tmp_path):
    expected = json.loads(path.with_name("expected.json").read_text())[path.name]
    model = load_model(path)
    assert model.version == expected["version"]
    assert holds(msgspec.to_builtins(model.card), manifest_of(path)["card"])
    assert hfsdr("score", path, SAMPLE, "--out", tmp_path / "scored.csv").code == 0
    risks = pd.read_csv(tmp_path / "scored.csv")["risk"][::29]
    assert risks.tolist() == pytest.approx(expected["risks"], abs=2e-6)


def test_settings_open_whole(tmp_path, monkeypatch):
    shutil.copy(HERE / "1" / "settings.ini", tmp_path)
    monkeypatch.setenv("HFSDR_HOME", str(tmp_path))
    stored, folder = Preferences(), Path("/clinic/März, 2027")
    assert (stored.text("theme"), stored.path("folder")) == ("dark", folder)
    assert stored.path("model") == Path("/clinic/models/Chest-pain.hfsdr")
    assert stored.recent_files() == [folder / "b.xlsx", Path("/clinic/a.csv")]
