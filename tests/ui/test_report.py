"""The model report, and the setting of pages that it shares with the other printouts."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from hfsdr_core.evaluation.intervals import Measure
from hfsdr_core.model.card import Purpose
from hfsdr_core.model.file import load_model, save_model
from hfsdr_core.model.provenance import Recalibrated
from hfsdr_core.report.checklist import not_applicable, to_supply
from ui.reports.model_report import model_report
from ui.reports.pages import Printout, save_pdf
from ui.reports.printing import print_out
from ui.reports.saving import save_report

TRIPOD = re.findall(
    r"\w+",
    "1 2 3a 3b 3c 4 5a 5b 6a 6b 6c 7 8a 8b 8c 9a 9b 9c 10 11 12a 12b 12c 12d 12e 12f 12g 13 14 15 "
    "16 17 18a 18b 18c 18d 18e 18f 19 20a 20b 20c 21 22 23a 23b 24 25 26 27a 27b 27c",
)


def pages_of(path):
    """Each page's words, as a PDF reader finds them."""
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not installed")
    text = subprocess.check_output(["pdftotext", "-raw", "-enc", "UTF-8", path, "-"]).decode()
    return [" ".join(page.split()) for page in text.split("\f")[:-1]]


def test_the_command_needs_only_the_model_and_no_display(sample_model, tmp_path):
    bare = {k: v for k, v in os.environ.items() if "DISPLAY" not in k and k != "QT_QPA_PLATFORM"}
    command = [sys.executable, "-c", "from app.main import main; main()", "report", sample_model]
    subprocess.run([*command, "--out", tmp_path / "r.pdf"], env=bare, check=True)
    curves = len(load_model(sample_model).measurements)
    assert (tmp_path / "r.pdf").read_bytes().count(b"/Subtype /Image") == 6 + curves
    pages, evidence = pages_of(tmp_path / "r.pdf"), load_model(sample_model).card.evidence
    text = " ".join(pages)
    assert pages[0].count("Not stated") == 4
    assert f"{evidence.auc.value:.3f} {evidence.auc.low:.3f} to {evidence.auc.high:.3f}" in text
    for words in ("Flow of rows", "Riley", "Missing data", "Subgroups", "Limits", "SHA-256"):
        assert words in text
    assert "no better than chance" not in text
    assert pages[-1].endswith(f"Page {len(pages)} of {len(pages)}")


def items_in(texts):
    found = set()
    for span in ", ".join(texts).split(", "):
        first, _, last = span.partition(" to ")
        found |= set(TRIPOD[TRIPOD.index(first) : TRIPOD.index(last or first) + 1])
    return found


@pytest.mark.parametrize("name", ["additive", "appraised", "recalibrated", "within-5-years"])
def test_every_item_of_tripod_is_answered_or_listed(qapp, name):
    model = load_model(Path(__file__).parents[1] / "released" / "2" / f"{name}.hfsdr")
    card, html = model.card, model_report(model, {}).html
    answered = items_in(re.findall(r"TRIPOD\+AI ([^<]+)</span>", html))
    listed = items_in(items for items, _ in (*to_supply(card), *not_applicable(card)))
    assert answered | listed == set(TRIPOD)
    assert not answered & items_in(items for items, _ in not_applicable(card))


def test_table_1_is_saved_from_the_command_line(hfsdr, sample_model, tmp_path):
    assert hfsdr("report", sample_model, "--table-1", "--out", tmp_path / "t.csv").code == 0
    header, age, *rest = (tmp_path / "t.csv").read_text("utf-8-sig").splitlines()
    assert "Outcome (n = 139)" in header and age.startswith("Age (years),56 (48 to 61),")
    assert any(" = asymptomatic,144 (48%)" in line for line in rest)


def test_the_window_saves_the_analysts_words_as_text(
    window, answers, settle, sample_model, tmp_path
):
    model = load_model(sample_model)
    card, typed = model.card, "<b>A & B</b> </section> {{ 1 + 1 }}"
    model = model.changed(
        purpose=Purpose(typed, "angina", "adults", "triage", "one ward"),
        own_evidence=replace(card.evidence, auc=Measure(0.52, 0.46, 0.58)),
        threshold=card.evidence.table.for_sensitivity(0.95),
        provenance=Recalibrated(card.sources[0], "Older", "12345678", card.development),
    )
    answers.save_file = tmp_path / "r.pdf"
    save_report(window.workspace, model, window)
    settle()
    first, *rest = pages_of(tmp_path / "r.pdf")
    assert first.count(typed) == 2  # the title and the footer
    assert "no better than chance" in first
    assert "Older, version 12345678" in first
    assert "Not stated" not in first
    assert "The analyst chose it" in " ".join(rest)


@pytest.mark.parametrize("out", ["model.pdf", "missing/r.pdf", "r.csv"])
def test_a_bad_destination_is_refused(hfsdr, sample_model, tmp_path, out):
    path = tmp_path / "model.pdf"
    save_model(load_model(sample_model), path)
    assert hfsdr("report", path, "--out", tmp_path / out).code == 2
    assert [each.name for each in tmp_path.iterdir()] == ["model.pdf"]
    load_model(path)


def test_short_sections_stay_whole_and_long_tables_run_on(qapp, tmp_path):
    short = "".join(
        f"<section><p>start{at}</p>{'<p>line</p>' * (3 + at)}<p>end{at}</p></section>"
        for at in range(12)
    )
    rows = "".join(f"<tr><td>row{at}.</td></tr>" for at in range(150))
    table = f'<table class="data"><thead><tr><th>Heading</th></tr></thead>{rows}</table>'
    html = f"{short}<section>{table}</section><section><p>after</p></section>"
    save_pdf(Printout("Title", "Footer", html), tmp_path / "p.pdf")
    pages = pages_of(tmp_path / "p.pdf")
    for page in pages:
        assert re.findall(r"start(\d+)", page) == re.findall(r"end(\d+)", page)
        assert ("row" in page) == ("Heading" in page)
    assert re.findall(r"row(\d+)\.", " ".join(pages)) == [str(at) for at in range(150)]
    assert "row149. after" in pages[-1]


def test_a_printer_gets_the_same_pages(window, answers, settle, tmp_path):
    answers.run = lambda dialog: dialog.printer().setOutputFileName(str(tmp_path / "p.pdf")) or True
    print_out(window.workspace, Printout("Title", "Footer", "<p>Words</p>"), window)
    settle()
    assert pages_of(tmp_path / "p.pdf") == ["Words Footer Page 1 of 1"]
