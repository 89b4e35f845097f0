import csv

import pytest
import xlsxwriter
from PySide6.QtCore import Qt

from hfsdr_core.tables.plan import Use
from resources.bundled import SAMPLE, SAMPLE_TARGET


def choose(choice, value):
    choice.set_value(value)
    choice.activated.emit(choice.currentIndex())


def inputs(window):
    return {
        measurement.name: measurement for measurement in window.workspace.data.ready.measurements
    }


@pytest.fixture
def page(window, settle):
    page = window.open_page("data")
    page.open_table(SAMPLE, SAMPLE_TARGET)
    settle()
    return page


@pytest.fixture
def coded(tmp_path):
    """The sample with sex as 0 and 1, an inverted outcome, and a column that gives it away."""
    rows = list(csv.DictReader(SAMPLE.read_text().splitlines()))
    for row in rows:
        ill = row.pop(SAMPLE_TARGET) == "yes"
        row |= {"sex": int(row["sex"] == "male"), "<b>angiogram": int(ill), "target": int(not ill)}
    path = tmp_path / "coded.csv"
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def test_an_opened_table_is_described_and_previewed(page):
    assert page.continue_button.isEnabled()
    assert "13 inputs" in page.questions.text()
    assert "Riley" in page.questions.text()
    assert page.outcome.boxes["yes"].isChecked()
    page.steps.open("columns")
    assert page.columns.table.rows.text(4, 1) == "In mg/dL"
    page.steps.open("preview")
    assert (page.preview.rows.rowCount(), page.preview.rows.text(0, 2)) == (303, "typical angina")


def test_a_bad_file_is_explained_and_the_table_stays(page, window, settle, answers, tmp_path):
    before = window.workspace.data
    (tmp_path / "empty.csv").touch()
    page.open_table(tmp_path / "empty.csv")
    settle()
    assert "is empty" in answers.errors[0].cause
    assert window.workspace.data is before
    assert page.outcome.isVisible()


def test_cancelling_the_first_table_returns_to_the_empty_page(window, settle):
    page = window.open_page("data")
    page.open_table(SAMPLE)
    page.progress.cancel_button.click()
    settle()
    assert (window.workspace.data, page.is_empty) == (None, True)


def test_a_worded_outcome_is_mapped_by_ticking(page, window, settle):
    choose(page.outcome.target, "thallium")
    settle()
    assert not page.continue_button.isEnabled()
    assert not any(box.isChecked() for box in page.outcome.boxes.values())
    page.outcome.boxes["fixed defect"].click()
    page.outcome.boxes["reversible defect"].click()
    settle()
    assert window.workspace.data.ready.outcome.negative == ("normal",)


def test_an_inverted_outcome_and_a_leak_wait_for_the_analyst(page, window, settle, coded):
    page.open_table(coded)
    settle()
    assert "looks inverted" in page.questions.text()
    assert not page.continue_button.isEnabled()
    page.outcome.boxes["0"].click()
    settle()
    assert window.workspace.data.ready.events.sum() == 139
    assert "<b>angiogram" not in inputs(window)
    page.steps.open("columns")
    page.columns.select("<b>angiogram")
    assert "tells almost perfectly who has the outcome" in page.columns.editor.remarks.text()
    page.columns.editor.in_time.click()
    settle()
    assert "<b>angiogram" in inputs(window)


def test_suggested_words_count_only_once_confirmed(page, window, settle, coded):
    page.open_table(coded)
    settle()
    page.outcome.boxes["0"].click()
    settle()
    page.steps.open("columns")
    page.columns.select("sex")
    assert page.columns.editor.words["1"].text() == "male"
    assert [level.shown for level in inputs(window)["sex"].levels] == ["0", "1"]
    page.columns.editor.confirm.click()
    settle()
    assert [level.shown for level in inputs(window)["sex"].levels] == ["female", "male"]


def test_quick_changes_to_several_columns_all_count(page, window, settle, qtbot):
    editor = page.columns.editor
    page.steps.open("columns")
    page.columns.select("age")
    choose(editor.use, Use.FORCE)
    page.columns.select("thallium")
    editor.in_time.click()
    page.columns.select("cholesterol")
    editor.label.selectAll()
    qtbot.keyClicks(editor.label, "Serum cholesterol")
    qtbot.keyClick(editor.label, Qt.Key.Key_Return)
    choose(editor.unit, "")
    settle()
    assert window.workspace.data.ready.forced == ("age",)
    assert "thallium" not in inputs(window)
    cholesterol = inputs(window)["cholesterol"]
    assert (cholesterol.label, cholesterol.unit) == ("Serum cholesterol", None)
    assert page.columns.table.current_row == 4


def test_a_change_is_undone_if_an_unsaved_model_is_to_be_kept(page, window, settle, answers):
    before = window.workspace.data
    page.steps.open("columns")
    window.workspace.draft, answers.confirm = object(), False
    page.columns.editor.in_time.click()
    settle()
    window.workspace.draft = None
    assert window.workspace.data is before
    assert page.columns.editor.in_time.isChecked()


def test_another_sheet_can_be_chosen(page, window, settle, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        for name, header in (("2023", "age"), ("2024", "bmi")):
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, [header, "sbp"])
            sheet.write_row(1, 0, [40, 120])
    page.open_table(tmp_path / "book.xlsx")
    settle()
    choose(page.files.reading, ("2024", None))
    settle()
    assert window.workspace.data.table.names == ("bmi", "sbp")


def test_the_encoding_is_shown_and_can_be_changed(page, window, settle, tmp_path):
    (tmp_path / "export.csv").write_text("Größe;sbp\n170;120\n", encoding="cp1252")
    page.open_table(tmp_path / "export.csv")
    settle()
    page.steps.open("files")
    assert page.files.reading.isVisible() and "Western" in page.files.reading.currentText()
    choose(page.files.reading, (None, "cp1251"))
    settle()
    assert window.workspace.data.table.names == ("GrцЯe", "sbp")
    assert "Cyrillic" in page.files.reading.currentText()
