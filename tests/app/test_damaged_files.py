"""Damaged records and studies end in a result or a refusal, and rare texts reach no saved file."""

import random
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from resources.bundled import MADE_UP_EXPORT
from tests.damage import damaged
from tests.practice import DATES, as_fhir_bulk, as_omop, as_tables, made_up

RELEASED_STUDY = Path(__file__).parents[1] / "released" / "2" / "clinic.hfsdr-study"


def as_folder(practice, folder):
    return as_tables(practice, folder / "tables")[0].parent


@pytest.mark.parametrize("write", [as_folder, as_fhir_bulk, as_omop])
def test_a_damaged_export_is_scored_or_refused(hfsdr, tmp_path, write):
    folder, codes = write(made_up(20), tmp_path), set()
    for seed in range(6):
        chance = random.Random(seed)
        file = chance.choice(sorted(folder.iterdir()))
        good = file.read_bytes()
        file.write_bytes(damaged(good, chance))
        out = "--out", tmp_path / f"{seed}.csv"
        codes.add(hfsdr("score", "eq:framingham", folder, *DATES[:2], *out).code)
        file.write_bytes(good)
    assert {0} <= codes <= {0, 2}


def test_a_damaged_study_is_run_or_refused(hfsdr, tmp_path):
    study = tmp_path / "damaged.hfsdr-study"
    for seed in range(6):
        study.write_bytes(damaged(RELEASED_STUDY.read_bytes(), random.Random(seed)))
        assert hfsdr("inspect", study, "--table", MADE_UP_EXPORT).code in (0, 2)


def test_what_one_patient_has_reaches_no_model_or_study(hfsdr, tmp_path):
    practice = made_up()
    truth = practice["truth"]
    urate = truth[["patient_id"]].assign(date=pd.Timestamp(2014, 1, 1), test_name="Urate")
    urate = urate.assign(value=truth.sbp % 37 + 300)
    urate.loc[0, "test_name"] = "Urate MARKER"
    results = pd.concat([practice["measurements"], urate])
    practice["measurements"] = results.assign(test_code=results.test_name.str[:3] + "9")
    practice["diagnoses"].iloc[0, 2] = "MARKER stroke"
    practice["diagnoses"].iloc[1, 2] = "12.03.1987 fall"
    saved = tmp_path / "m.hfsdr", tmp_path / "s.hfsdr-study"
    options = "--target", "mi_or_stroke", "--within", "5y", "--include", "Urate"
    options += "--set", "folds=3", "--classifiers", "additive", "--regroup", "MARKER stroke=stroke"
    options += "--regroup", "12.03.1987 fall=diabetes"
    folder = as_folder(practice, tmp_path)
    done = hfsdr("train", folder, *DATES, *options, "--out", saved[0], "--save-study", saved[1])
    assert done.code == 0, done.err
    with zipfile.ZipFile(saved[0]) as model:
        written = b"".join(map(model.read, model.namelist())) + saved[1].read_bytes()
    assert b"Urate" in written and b"marker" not in written.lower() and b"12.03.1987" not in written
