"""The one list of columns that may come too late, and the analyst's word on codes and ranges."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from hfsdr_core.study.saved.kept import kept_study
from ui.widgets import dialogs

LATE = ["DURATION OF STAY", "<b>stent", "ventilated"]


@pytest.fixture
def page(window, settle, tmp_path):
    random = np.random.default_rng(0)
    age = random.integers(35, 80, 400)
    ill = random.random(400) < (age - 25) / 80
    table = {"age": age, "drinks": np.where(np.arange(400) % 40, random.integers(15, size=400), 77)}
    table[LATE[0]] = random.integers(1, 20, 400)
    table |= {name: 1 * (random.random(400) < np.where(ill, 0.7, 0)) for name in LATE[1:]}
    pd.DataFrame(table | {"ill": 1 * ill}).to_csv(tmp_path / "ward.csv", index=False)
    page = window.open_page("data")
    page.open_table(tmp_path / "ward.csv", "ill")
    settle()
    return page


def inputs(window):
    return {each.name: each for each in window.workspace.data.ready.measurements}


def test_one_list_asks_about_every_suspect_and_is_then_answered(page, window, settle, monkeypatch):
    (notice,) = page.questions.open.notices
    assert notice.isVisible()
    assert "3 columns" in notice.text()

    def tick_one(dialog):
        assert list(dialog.boxes) == LATE
        dialog.boxes["ventilated"].click()
        return True

    monkeypatch.setattr(dialogs, "run", tick_one)
    notice.findChildren(QPushButton)[-1].click()
    settle()
    assert list(inputs(window)) == ["age", "drinks", "ventilated"]
    assert not page.questions.open.isVisible()
    assert all(finding.severity == "note" for finding in window.workspace.data.findings)


def test_inputs_are_confirmed_once_and_a_late_one_is_trained_away(
    window, settle, answers, tmp_path
):
    random = np.random.default_rng(1)
    age, home = random.integers(35, 80, 300), random.random(300) < 0.5
    ill = random.random(300) < (age - 25) / 100 + 0.3 * ~home
    path = tmp_path / "trial.csv"
    pd.DataFrame({"age": age, "DPLACE": 1 * home, "ill": 1 * ill}).to_csv(path, index=False)
    window.open_page("data").open_table(path, "ill")
    settle()
    window.open_page("train").start()
    settle()
    results, asked = window.open_page("results"), []

    def only_age(dialog):
        if hasattr(dialog, "boxes"):
            asked.append(list(dialog.boxes))
            assert not dialog.ok.isEnabled()
            dialog.boxes["age"].click()
            assert dialog.ok.text() == "Leave out 1 input and train again"
        return hasattr(dialog, "boxes")

    answers.confirms_inputs, answers.save_file = False, tmp_path / "report.pdf"
    results.report_button.click()  # and cancelled
    answers.run = only_age
    results.report_button.click()
    settle()
    assert not answers.save_file.exists()
    assert [each.name for each in window.workspace.draft.measurements] == ["age"]
    results.save_button.click()
    assert asked == [["age", "DPLACE"]]
    assert ("known-on-the-day", "age") in kept_study(path).plan.accepted


def test_a_code_can_be_made_a_reading_and_a_range_given(page, window, settle, qtbot):
    page.steps.open("columns")
    page.columns.select("drinks")
    editor = page.columns.editor

    def enter(edit, text):
        edit.selectAll()
        qtbot.keyClick(edit, Qt.Key.Key_Delete)
        qtbot.keyClicks(edit, text)
        qtbot.keyClick(edit, Qt.Key.Key_Return)
        settle()

    assert editor.codes.text() == "77"
    enter(editor.codes, "")
    enter(editor.possible, "lots")
    assert "is not a range" in editor.remarks.text()
    enter(editor.possible, "0 to 100")
    assert inputs(window)["drinks"].possible == (0, 100)
    assert np.nanmax(window.workspace.data.ready.values[:, 1]) == 77
