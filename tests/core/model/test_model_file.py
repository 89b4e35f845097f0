import hashlib
import io
import json
import random
import signal
import subprocess
import sys
import zipfile
from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
import pytest

from hfsdr_core.errors import InputError
from hfsdr_core.learning.classifiers import CLASSIFIERS
from hfsdr_core.learning.steps import Calibration
from hfsdr_core.model import file
from hfsdr_core.model.export import export_pipeline
from hfsdr_core.model.file import load_model, save_model
from hfsdr_core.model.provenance import Trained
from hfsdr_core.model.record import Candidate
from hfsdr_core.progress import Cancelled, Progress
from hfsdr_core.study.run import run_study
from hfsdr_core.study.settings import Settings
from resources.bundled import SAMPLE

TREES = "steps/2/trees.json"


@pytest.fixture(scope="module")
def study(make_cohort):
    return run_study(make_cohort(200), Settings(classifiers=("lr",), repeats=1, size=3))


@pytest.fixture(scope="module")
def trees(study, tmp_path_factory):
    path = tmp_path_factory.mktemp("trees") / "model.hfsdr"
    save_model(study.model(Candidate("all", "none", None, "gb")), path)
    return path


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write(path, members, reseal=False):
    """With `reseal`, the checksums are made to fit, as a careful editor would."""
    if reseal:
        manifest = json.loads(members["manifest.json"])
        for name in manifest["checksums"]:
            manifest["checksums"][name] = hashlib.sha256(members[name]).hexdigest()
        text = json.dumps(manifest).encode()
        members = members | {
            "manifest.json": text,
            "manifest.sha256": hashlib.sha256(text).hexdigest(),
        }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def opened_or_refused(path):
    try:
        return load_model(path)
    except InputError as error:
        assert error.remedy
        return None


@pytest.mark.parametrize("route", ["components", "measurements"])
@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_a_saved_model_is_the_same_model(study, route, classifier, tmp_path):
    model, path = study.model(Candidate(route, "hybrid", 3, classifier)), tmp_path / "m.hfsdr"
    values = study._cv.cohort.values[:, : len(model.measurements)]
    if CLASSIFIERS[classifier].holds_rows:
        with pytest.raises(InputError, match="consent"):
            save_model(model, path)
    save_model(model, path, allow_rows=CLASSIFIERS[classifier].holds_rows)
    again = load_model(path)
    assert (again.card, again.version) == (model.card, model.version)
    assert again.risks(values) == pytest.approx(model.risks(values), abs=1e-12)
    assert again.risks(values[:1]) == pytest.approx(model.risks(values)[:1], abs=1e-12)
    extreme = again.risks(np.array([[1e300], [-1e300], [np.nan]]) * np.ones(values.shape[1]))
    assert ((extreme > 0) & (extreme < 1)).all()


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_only_the_two_that_say_so_hold_a_patients_row(study, classifier):
    model, rows = study.model(Candidate("all", "none", None, classifier)), study._cv.final
    stored = np.concatenate(
        [np.ravel(each) for step in model.predictor.steps for each in step.arrays().values()]
    )
    filled = rows.encoding.filled(rows.encoded.training)
    found = any(
        np.isin(each, stored).all(axis=1).any() for each in (filled, rows.scaling.apply(filled))
    )
    assert found == model.predictor.holds_rows == CLASSIFIERS[classifier].holds_rows


def test_the_manifest_quotes_no_reading(study, trees):
    numbers = []
    json.loads(members_of(trees)["manifest.json"], parse_float=lambda x: numbers.append(float(x)))
    assert len(numbers) > 100
    assert not np.isin(study._cv.cohort.values, numbers).any()


def test_a_name_that_is_not_unicode_does_not_stop_a_save(study, tmp_path):
    source = replace(study.recommended.card.sources[0], name="caf\udce9 é.csv")
    provenance = Trained(source, study.recommended.card.study)
    save_model(study.recommended.changed(provenance=provenance), tmp_path / "model.hfsdr")
    assert load_model(tmp_path / "model.hfsdr").card.sources[0].name == "caf? é.csv"


def test_a_newer_format_says_so(trees, tmp_path):
    newer = members_of(trees) | {"manifest.json": b'{"format_version": 4}'}
    with pytest.raises(InputError, match=r"newer HFSDR.*Upgrade"):
        load_model(write(tmp_path / "m.hfsdr", newer))


def test_a_file_that_unpacks_too_far_is_refused_unread(trees, tmp_path, monkeypatch):
    monkeypatch.setattr(file, "MOST_UNPACKED_BYTES", 2**20)
    with pytest.raises(InputError, match="limit"):
        load_model(write(tmp_path / "m.hfsdr", members_of(trees) | {"x": bytes(2**20)}))


def test_a_pickle_inside_is_not_run(trees, tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").touch, ()

    np.save(stream := io.BytesIO(), np.array([Trap()]))
    members = members_of(trees) | {"steps/1/centre.npy": stream.getvalue()}
    assert opened_or_refused(write(tmp_path / "m.hfsdr", members, reseal=True)) is None
    assert not (tmp_path / "sprung").exists()


def test_damage_to_the_archive_is_refused_or_harmless(study, trees, tmp_path):
    chance, whole, sound = random.Random(0), trees.read_bytes(), load_model(trees)
    values, refused = study._cv.cohort.values, 0
    for _ in range(300):
        at = chance.choice([chance.randrange(len(whole)), len(whole) - 1 - chance.randrange(900)])
        noise = chance.randbytes(chance.choice([0, 1, 1, 8]))
        (tmp_path / "m").write_bytes(
            whole[:at] + noise + whole[at + chance.choice([1, 8, 10**6]) :]
        )
        if model := opened_or_refused(tmp_path / "m"):
            assert model.card == sound.card
            assert np.array_equal(model.risks(values), sound.risks(values))
        refused += model is None
    assert refused > 200


def test_any_edit_of_a_member_is_refused(trees, tmp_path):
    chance, members = random.Random(0), members_of(trees)
    for name in [*members, *["manifest.json", TREES] * 20]:
        content = bytearray(members[name])
        content[chance.randrange(len(content))] ^= 1
        assert opened_or_refused(write(tmp_path / "m", members | {name: bytes(content)})) is None


def test_edited_trees_with_fitting_checksums_cannot_crash_or_change_the_probes(trees, tmp_path):
    def places(node):
        for key in node if isinstance(node, dict) else range(len(node)):
            yield node, key
            if isinstance(node[key], dict | list):
                yield from places(node[key] if key != "trees" else node[key][:1])

    members, sound, refused = members_of(trees), load_model(trees), 0
    probes = np.load(io.BytesIO(members["probes.npy"]))
    chance, count = random.Random(0), len(list(places(json.loads(members[TREES]))))
    for number in range(count):
        document = json.loads(members[TREES])
        node, key = list(places(document))[number]
        wild = chance.choice([-1, 0, 1, 2, 7, -5, 2**31 - 1, 10**12])
        node[key] = {str: str(wild), list: [wild]}.get(type(node[key]), wild)
        edited = members | {TREES: json.dumps(document).encode()}
        if model := opened_or_refused(write(tmp_path / "m", edited, reseal=True)):
            assert model.risks(probes) == pytest.approx(sound.risks(probes), abs=1e-6)
        refused += model is None
    assert refused > count / 2


def test_a_save_that_would_not_open_leaves_the_old_file(study, trees, tmp_path):
    path = tmp_path / "m.hfsdr"
    path.write_bytes(trees.read_bytes())
    with pytest.raises(InputError):
        save_model(study.recommended.changed(threshold=2.0), path)
    assert path.read_bytes() == trees.read_bytes()


@pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX limits and signals")
@pytest.mark.parametrize("killed", [False, True])
def test_a_full_disk_or_a_kill_while_saving_leaves_the_old_file(trees, tmp_path, killed):
    path = tmp_path / "m.hfsdr"
    path.write_bytes(b"the old model")
    script = f"""
import resource, signal, sys
sys.modules["sklearn"] = None
from pathlib import Path
from hfsdr_core.model.file import load_model, save_model
model = load_model(Path({str(trees)!r}))
signal.signal(signal.SIGXFSZ, signal.SIG_DFL if {killed} else signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))
save_model(model, Path({str(path)!r}))
"""
    done = subprocess.run([sys.executable, "-B", "-c", script], capture_output=True, text=True)
    assert done.returncode == -signal.SIGXFSZ if killed else "could not be written" in done.stderr
    assert path.read_bytes() == b"the old model"


def test_working_out_many_risks_can_be_cancelled(study):
    model, progress = study.recommended, Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        model.risks(np.zeros((5, len(model.measurements))), progress)


def test_recalibration_moves_the_log_odds(study):
    model = study.recommended
    values = study._cv.cohort.values[:, : len(model.measurements)]
    moved = replace(model, predictor=model.predictor.recalibrated(Calibration(np.array([-1, 0.5]))))
    odds = model.risks(values) / (1 - model.risks(values))
    assert moved.risks(values) == pytest.approx(1 / (1 + np.e / np.sqrt(odds)))
    assert moved.version != model.version


def test_the_export_for_python_gives_the_commands_risks(sample_model, hfsdr, tmp_path):
    export_pipeline(load_model(sample_model), tmp_path / "model.joblib")
    assert hfsdr("score", sample_model, SAMPLE, "--out", tmp_path / "out.csv").code == 0
    pipeline, table = joblib.load(tmp_path / "model.joblib"), pd.read_csv(SAMPLE)
    scored = pd.read_csv(tmp_path / "out.csv")
    assert pipeline.predict_proba(table)[:, 1] == pytest.approx(scored["risk"], abs=1e-6)
    assert (pipeline.predict(table) == scored["prediction"])[scored["status"] == "ok"].all()
    with pytest.raises(ValueError, match="chest_pain"):
        pipeline.predict(table.assign(chest_pain="burning"))
