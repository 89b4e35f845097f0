"""Faults that come from the computer and not from a table: its locale, disk and libraries."""

import codecs
import os
import shutil
import subprocess
import sys

import pytest

from hfsdr_core.formats import delimited
from hfsdr_core.formats.writer import write_table
from hfsdr_core.learning import tree_engine
from hfsdr_core.scoring.lists.batch import BatchScorer
from hfsdr_core.tables.reading import stream
from resources.bundled import SAMPLE

TREES = "--target", "disease", "--classifiers", "xgb", "--selector", "none", "--set", "repeats=1"


@pytest.mark.skipif(not shutil.which("localedef"), reason="needs the GNU C library's locales")
def test_boosting_learns_the_same_on_a_desktop_with_a_decimal_comma(tmp_path):
    made = subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE"])
    if made.returncode:
        pytest.skip("the package locales is not installed")
    code = """
import locale, numpy
from hfsdr_core.learning.tree_engine import BinnedRows, Ensemble
from hfsdr_core.progress import Progress
from ui.application import ensure_application
def learned():
    rows = numpy.arange(40.0)[:, None]
    table, options = BinnedRows(rows, 256, label=rows[:, 0] > 20), {"eta": 0.46, "subsample": 0.8}
    return Ensemble.grown(table, options, 3, Progress()).margins(rows).tolist()
before = learned()
ensure_application()
assert locale.setlocale(locale.LC_TIME) == "de_DE" and locale.localeconv()["decimal_point"] == "."
assert learned() == before and len(set(before)) > 1
"""
    german = os.environ | {"LOCPATH": str(tmp_path), "LC_ALL": "de_DE"}
    ended = subprocess.run([sys.executable, "-c", code], env=german, capture_output=True)
    assert ended.returncode == 0, ended.stderr


def test_a_model_does_not_replace_a_workbook(hfsdr, tmp_path):
    with write_table(book := tmp_path / "patients.xlsx", ["age"]) as write:
        write([["50"]])
    before = book.read_bytes()
    result = hfsdr("train", SAMPLE, *TREES, "--out", book)
    assert result.code == 2 and "is a workbook" in result.err
    assert book.read_bytes() == before


@pytest.mark.parametrize("change", ["rewritten", "extended", "removed"])
def test_a_table_that_changes_while_it_is_scored_is_refused(
    hfsdr, sample_model, tmp_path, monkeypatch, change
):
    header, *rows = SAMPLE.read_text().splitlines(keepends=True)
    table, out = tmp_path / "today.csv", tmp_path / "risks.csv"
    table.write_text(header + "".join(rows * 5))
    os.utime(table, (0, 0))
    for module in (stream, delimited):
        monkeypatch.setattr(module, "BLOCK", 20_000)
    save = BatchScorer.save

    def change_and_save(*arguments, **options):
        if change == "removed":
            table.unlink()
        else:
            table.write_text(header + "".join(rows[::-1] * (5 if change == "rewritten" else 6)))
        return save(*arguments, **options)

    monkeypatch.setattr(BatchScorer, "save", change_and_save)
    result = hfsdr("score", sample_model, table, "--out", out)
    assert result.code == 2 and "has changed" in result.err and not out.exists()


@pytest.mark.parametrize("accent_in", [None, 0, 1, 4])
def test_a_csv_has_a_byte_order_mark_wherever_its_first_accent_comes(tmp_path, accent_in):
    batches = [["Zoë" if place == accent_in else "Zoe"] * 30_000 for place in range(5)]
    with write_table(path := tmp_path / "out.csv", ["name"], stream.Dialect()) as write:
        for names in batches:
            write([names])
    text = "name\n" + "".join(f"{name}\n" for names in batches for name in names)
    assert path.read_bytes() == codecs.BOM_UTF8 * (accent_in is not None) + text.encode()


def test_a_missing_library_is_not_blamed_on_the_model(hfsdr, tmp_path, monkeypatch):
    model = tmp_path / "trees.hfsdr"
    assert hfsdr("train", SAMPLE, *TREES, "--out", model).code == 0
    monkeypatch.setitem(tree_engine._LIBRARIES, sys.platform, "absent")
    tree_engine.xgboost_library.cache_clear()
    result = hfsdr("score", model, SAMPLE, "--out", tmp_path / "risks.csv")
    assert result.code == 2 and "XGBoost's library" in result.err and "damaged" not in result.err
    result = hfsdr("train", SAMPLE, "--target", "disease", "--classifiers", "lr", "--out", model)
    assert result.code == 2 and "XGBoost's library" in result.err
