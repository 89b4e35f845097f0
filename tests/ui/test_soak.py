"""Round after round through the real window. HFSDR_SOAK_ROUNDS=200 makes it the long run."""

import gc
import os
import random
import sys
import threading
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pandas as pd
from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt

from hfsdr_core.model.card import Purpose
from hfsdr_core.model.equations.published import published_model
from hfsdr_core.model.model import Model
from hfsdr_core.scoring.patient.result import Answer
from hfsdr_core.study.cross_validation import CrossValidation
from hfsdr_core.study.settings import Settings
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.records.records import Records
from resources.bundled import SAMPLE
from tests.practice import as_fhir_bundle, as_omop, made_up
from tests.ui.test_records_path import drop
from ui.responsiveness import has_waiting_work

ROUNDS = int(os.environ.get("HFSDR_SOAK_ROUNDS", "6"))
STATUS = Path("/proc/self/status")


def census(window):
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    large = CrossValidation, Table, Model, Records
    held = (type(each) for each in gc.get_objects() if type(each) in large)
    widgets = map(type, window.findChildren(QObject))
    return Counter(kind.__name__ for kind in (*held, *widgets, *map(type, threading.enumerate())))


def process():
    """Resident MiB and native threads, where the system says."""
    lines = (
        dict(line.split(":") for line in STATUS.read_text().splitlines()) if STATUS.exists() else {}
    )
    return int(lines.get("VmRSS", "0").split()[0]) / 1024, int(lines.get("Threads", "0"))


def see_patients(window, qtbot, settle, table):
    """In clinic mode: a patient on two models side by side, their printout, and a list."""
    workspace, equation = window.workspace, Path("eq:framingham-bmi")
    own = {workspace.model_path: workspace.model}
    workspace.set_clinic_mode(own | {equation: published_model(str(equation))})
    workspace.keep_beside(workspace.approved)
    page = window.open_page("patient")
    typed = {"age": "4 May 1970", "sex": "f", "systolic": "150/90", "bmi": "27"}
    typed |= {"smoker": "yes"} | dict.fromkeys(("known_cvd", "diabetes", "bp_treated"), "no")
    page.form.set_patient("Bed 4", {key: Answer(text) for key, text in typed.items()})
    assert page.form.fields and page.results
    for tab in (1, 2, 0):
        page.why.tabs.setCurrentIndex(tab)
    for tick in page.why.what_if.ticks.values():
        tick.setChecked(True)
    for paper in (1, 0):
        page.paper.page.setCurrentIndex(paper)
        page.paper.language.set_value("de")
        page.save_pdf()
        settle()
    workspace.open_path(table)
    settle()
    window.open_page("batch").score()
    settle()
    workspace.keep_beside({})
    workspace.set_clinic_mode({})
    assert window.open_page("patient").form.fields


def see_records(window, qtbot, settle, export):
    """A practice's export: its outcome and groups on the Data page, and then its work list."""
    data = window.open_page("data")
    drop(window, [export])
    settle()
    settle()
    card = data.files.question
    for field, day in ((card.start, "2015-01-01"), (card.until, "2021-12-31")):
        field.setText(day)
        qtbot.keyClick(field, Qt.Key.Key_Return)
        settle()
    data.files.groups.button.click()
    assert "diabetes" in window.workspace.data.table.names
    window.workspace.use_model(published_model("eq:score2:low"), Path("eq:score2:low"))
    batch = window.open_page("batch")
    batch.open_path(export)
    settle()
    batch.score()
    settle()
    assert batch.results


def test_train_cancel_open_and_switch(window, qtbot, settle, answers, tmp_path):
    workspace, chance = window.workspace, random.Random(0)
    tables = [SAMPLE, tmp_path / "fewer.csv"]
    pd.read_csv(SAMPLE).iloc[:200, 2:].to_csv(tables[1], index=False)
    data, train = window.open_page("data"), window.open_page("train")
    train.settings = replace(Settings(), classifiers=("lr", "xgb"), repeats=1, size=4)
    exports = [write(made_up(60), tmp_path) for write in (as_omop, as_fhir_bundle)]
    saved, measured, answers.save_file = {}, [], tmp_path / "risk.pdf"

    for number in range(ROUNDS):
        table = tables[number % 2]
        if workspace.data:
            train.start()  # Opening another table must make this one's result stale.
            qtbot.wait(chance.randrange(30))
        if number % 2:
            see_records(window, qtbot, settle, exports[number // 2 % 2])
        data.open_table(table, "disease")
        settle()
        assert workspace.draft is None

        window.open_page("train").start()
        qtbot.wait(chance.randrange(60))
        train.job.cancel()
        settle()
        window.open_page("train").start()
        settle()
        assert workspace.draft.card.sources[0].name == table.name
        results = window.open_page("results")
        for tab in (number % results.tabs.count(), 0):
            results.tabs.setCurrentIndex(tab)
            qtbot.wait(1)

        if table not in saved:
            worded = workspace.draft.changed(purpose=Purpose(table.stem, "heart disease now"))
            saved[table] = workspace.library.add(worded)
        workspace.open_model(saved[table])
        settle()
        assert window.current == "patient"
        assert workspace.model.version == workspace.draft.version
        see_patients(window, qtbot, settle, table)
        for page in ("batch", "models", "compare", "data"):
            window.open_page(page)
            settle()
        for step in data.steps.buttons:
            data.steps.open(step)
            qtbot.wait(1)
        if number in (ROUNDS // 4 * 2 + 1, ROUNDS // 2 * 2 - 1):
            results.tabs.rebuild()  # Which tabs are built differs from round to round.
            qtbot.waitUntil(lambda: not has_waiting_work(), timeout=60_000)  # as do their pieces
            measured.append((census(window), *process()))
        print(f"Round {number}: {process()[0]:.0f} MiB, {sys.getallocatedblocks()} Python blocks")

    (middle, memory, threads), (end, end_memory, end_threads) = measured
    print(f"{memory:.0f} to {end_memory:.0f} MiB, {threads} to {end_threads} threads")
    assert answers.errors == []
    assert end - middle == Counter()
    assert end_threads <= threads
    assert end_memory < memory + 25
