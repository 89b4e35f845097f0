"""The same table, saved in each way, gives the same model and the same risks."""

import csv
from pathlib import Path

import numpy as np
import pytest
import xlsxwriter

from hfsdr_core.model.file import load_model
from hfsdr_core.tables.audit import audit_table
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.reader import read_table
from resources.bundled import SAMPLE, SAMPLE_TARGET

FILES = Path(__file__).parent / "files"  # the sample, in formats that the product does not write
TEXTS = ("german.csv", "unicode.txt", "spaces.dat", "floats.csv", "weka.arff")


@pytest.fixture(scope="module")
def copies(tmp_path_factory):
    folder = tmp_path_factory.mktemp("copies")
    header, *rows = csv.reader(SAMPLE.read_text().splitlines())

    def lines(separator, spell, end="\n"):
        return "".join(separator.join(map(spell, row)) + end for row in rows)

    texts = {
        "german.csv": "Herzklinik München\r\n\r\n{}\r\n{}".format(
            ";".join(header), lines(";", lambda cell: cell.replace(".", ","), "\r\n")
        ).encode("cp1252"),
        "unicode.txt": ("\t".join(header) + "\n" + lines("\t", str)).encode("utf-16"),
        "spaces.dat": (
            " ".join(header) + "\r" + lines(" ", lambda cell: f'"{cell or "NA"}"', "\r")
        ).encode(),
        "floats.csv": (
            ",".join(header) + "\n" + lines(",", lambda c: f"{c}.0" if c.isdigit() else c or "-9")
        ).encode("utf-8-sig"),
        "weka.arff": "@relation heart\n{}@data\n{}".format(
            "".join(f"@attribute {name} string\n" for name in header),
            lines(",", lambda cell: f"'{cell}'" if cell else "?"),
        ).encode(),
    }
    for name, content in texts.items():
        (folder / name).write_bytes(content)
    with xlsxwriter.Workbook(folder / "excel.xlsx", {"strings_to_numbers": True}) as book:
        sheet = book.add_worksheet()
        for place, row in enumerate([header, *rows]):
            sheet.write_row(place + 2, 1, row)
    return {path.name: path for path in [*folder.iterdir(), *FILES.iterdir()]}


@pytest.mark.parametrize("name", [*TEXTS, "excel.xlsx", "sample.xls", "sample.ods"])
def test_every_copy_gives_the_same_model(copies, name, hfsdr, tmp_path):
    cohorts, models, risks = [], [], []
    for path in (SAMPLE, copies[name]):
        cohorts.append(audit_table(read_table(path), Plan(SAMPLE_TARGET)).cohort())
        model, scored = tmp_path / "model.hfsdr", tmp_path / "scored.csv"
        quick = ("--selector", "none", "--classifiers", "lr")
        assert hfsdr("train", path, "--target", SAMPLE_TARGET, "--out", model, *quick).code == 0
        assert hfsdr("score", model, path, "--out", scored).code == 0
        models.append(load_model(model).version)
        risk = read_table(scored).column("risk")
        risks.append(risk.numbers[risk.codes])
    np.testing.assert_equal(cohorts[0].values, cohorts[1].values)
    assert cohorts[0].source.fingerprint == cohorts[1].source.fingerprint
    assert models[0] == models[1]
    np.testing.assert_equal(*risks)
    assert np.isfinite(risks[0]).sum() == 303
