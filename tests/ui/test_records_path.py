"""A practice's own records in the window: from dropping its files to a model and its report."""

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication

from hfsdr_core.report.definitions import definitions
from tests.practice import as_omop, as_tables, made_up

PRACTICE = made_up()
TRUTH = PRACTICE["truth"]


def drop(window, paths):
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    buttons = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    window.dropEvent(QDropEvent(QPointF(400, 300), Qt.DropAction.CopyAction, content, *buttons))


@pytest.fixture
def clicks():
    return []


@pytest.fixture
def click(qtbot, settle, clicks):
    def press(widget, entry=None):
        """Click a control, and then the entry of its list."""
        assert widget.isVisible() and widget.isEnabled()
        clicks.append(widget)
        qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)
        if entry:
            view = widget.view()
            view.setCurrentIndex(view.model().index(widget.findText(entry), 0))
            clicks.append(entry)
            qtbot.keyClick(view, Qt.Key.Key_Return)  # Qt ignores a click so soon after the last.
        settle()

    return press


@pytest.fixture
def asked(window, qtbot, settle, click):
    """Drop some files, type the two dates, and choose the outcome."""

    def ask(paths):
        drop(window, paths)
        settle()
        settle()
        page = window.open_page("data")
        card = page.files.question
        for field, day in ((card.start, "2015-01-01"), (card.until, "2021-12-31")):
            click(field)
            qtbot.keyClicks(field, day)
            qtbot.keyClick(field, Qt.Key.Key_Return)
        click(card.target, "Heart attack or stroke")
        click(card.within, "5 years")
        return page

    return ask


def test_four_files_give_a_model_in_a_dozen_clicks(window, asked, click, clicks, tmp_path):
    page = asked(reversed(as_tables(PRACTICE, tmp_path)))
    assert window.workspace.data.patients == (~TRUTH.known_cvd).sum()
    click(page.continue_button)
    click(window.open_page("train").train_button)
    assert window.current == "results" and len(clicks) + 1 <= 12  # The drop is one.
    defined = dict(definitions(window.workspace.draft.card))
    assert "2015-01-01" in defined["Cohort"] and "diagnoses.csv" in defined["Outcome"]
    assert "I21" in defined["Heart attack or stroke"] and "E11" in defined["Diabetes"]


def test_groups_are_seen_changed_and_made_from_a_folders_own_codes(
    window, asked, click, answers, qtbot, tmp_path
):
    page = asked([as_omop(PRACTICE, tmp_path)])
    diagnoses = PRACTICE["diagnoses"]

    def lines(dialog):
        items = map(dialog.terms.topLevelItem, range(dialog.terms.topLevelItemCount()))
        return {item.text(0): item for item in items}

    def edit(dialog):
        dialog.groups.setCurrentRow(dialog.grouping.names.index("mi_or_stroke"))
        assert set(lines(dialog)) == {"I21.4", "I63.9"}
        lines(dialog)["I63.9"].setCheckState(0, Qt.CheckState.Unchecked)
        answers.ask_text = "Lungs"
        dialog.new.click()
        qtbot.keyClicks(dialog.search, "j45")
        (found,) = lines(dialog).values()
        assert int(found.text(2)) == (diagnoses.icd10_code == "J45.0").sum()
        dialog.tick_all.click()
        return True

    answers.run = edit
    click(page.files.groups.button)
    table = window.workspace.data.table
    events = diagnoses[(diagnoses.icd10_code == "I21.4") & (diagnoses.date > "2015-01-01")]
    assert (
        table.column("mi_or_stroke").filled
        == (~TRUTH.known_cvd[TRUTH.patient_id.isin(events.patient_id)]).sum()
    )
    assert set(table.column("Lungs").texts.to_pylist()) == {"yes", "no"}
    assert QApplication.activeModalWidget() is None and not answers.errors
