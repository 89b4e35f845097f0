"""The Batch page as a nurse works through it."""

import re
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from hfsdr_core.folders import data_folder
from hfsdr_core.model.equations.published import published_model
from hfsdr_core.progress import Progress
from hfsdr_core.scoring.lists.work_lists import WorkList
from hfsdr_core.scoring.patient.result import score_patient
from tests.clinic import read_rows, write_rows
from tests.practice_list import EQUATION, practice_list, truths
from tests.ui import test_batch_page
from ui.help.menu import HelpMenu
from ui.reports import pages
from ui.reports.batch import list_printout

press, shown = test_batch_page.press, test_batch_page.shown
CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def page(window):
    window.workspace.use_model(published_model(EQUATION), Path(EQUATION))
    return window.open_page("batch")


@pytest.fixture
def score(page, press, settle):
    def open_and_score(path):
        page.open_path(path)
        settle()
        press("Score")

    return open_and_score


def numbers(page, which):
    return list(map(int, shown(page, "Clinic Number", which)))


def printed(page, which):
    return list_printout(page.file.stream, page.overview, which, page.naming)


def test_two_presses_reach_the_most_pressing_patient(page, answers, qtbot, settle, tmp_path):
    answers.open_file = practice_list(tmp_path / "list.csv", "en")
    qtbot.waitUntil(lambda: QApplication.focusWidget() is not None)
    for keys in ((Qt.Key.Key_O, CONTROL), (Qt.Key.Key_Return,)):
        qtbot.keyClick(QApplication.focusWidget(), *keys)
        settle()
    assert page.results.showing is WorkList.URGENT and page.results.table.hasFocus()
    assert page.results.table.current_row == 0
    qtbot.keyClick(page.results.table, Qt.Key.Key_F1)
    heading = page.window().findChild(HelpMenu).guide.contents.currentItem().text()
    assert heading != "User guide"


def test_each_count_is_a_filter_and_is_what_is_printed(page, score, tmp_path):
    score(practice_list(tmp_path / "list.csv", "en"))
    here = {row["id"]: row for row in truths() if row["fate"] == "here"}
    for which, tile in page.results.tiles.items():
        tile.click()
        assert page.results.table.rows.rowCount() == page.overview.counts[which]
    assert {*numbers(page, WorkList.ALL)} == {row["id"] for row in truths()}
    urgent = {number for number, row in here.items() if row["sbp"] == 185}
    assert {*numbers(page, WorkList.URGENT)} == urgent
    assert {*numbers(page, WorkList.ILL)} == {n for n in here if here[n]["known_cvd"]} - urgent
    assert not any(
        here[n]["statin"] and here[n]["bp_treated"] for n in numbers(page, WorkList.UNTREATED)
    )
    assert all(here[n]["statin"] or here[n]["bp_treated"] for n in numbers(page, WorkList.TREATED))
    assert all(not here[n]["sbp"] and here[n]["age"] < 80 for n in numbers(page, WorkList.TESTS))
    changes = ["change" in each for each in shown(page, "Reason", WorkList.TESTS)]
    assert changes[0] and not changes[-1] and changes == sorted(changes, reverse=True)
    for which in WorkList:
        on_paper = list(map(int, re.findall(r"<b>(\d+) · Madeup", printed(page, which).html)))
        assert on_paper == [number for number in numbers(page, which) if number in here]


def test_no_row_is_split_between_pages(page, score, tmp_path):
    score(practice_list(tmp_path / "list.csv", "en"))
    laid_out = pages._paginate(printed(page, WorkList.ALL), Progress())
    pieces = [piece for each in laid_out for piece in each]
    assert len(laid_out) > 1 and all(document.pageCount() == 1 for document, _ in pieces)
    assert sum(document.toPlainText().count("Madeup") for document, _ in pieces) == 52


def test_a_correction_is_remembered_unless_it_names_its_patient(
    page, score, press, answers, tmp_path
):
    score(path := practice_list(tmp_path / "list.csv", "en"))
    calm, ill = numbers(page, WorkList.NONE)[:3], numbers(page, WorkList.ILL)
    lines = practice_list(path, "en", calm).read_text().splitlines()
    named = calm[2] - 5000
    lines[named + 1] = lines[named + 1].replace("?Angina", f"?Angina Madeup{named}")
    path.write_text("\n".join(lines))
    score(path)
    assert {*calm} <= {*numbers(page, WorkList.CHECK)}

    def they_have_it(dialog):
        for place in (0, 1):
            assert "Angina" in dialog.shown[place].shown
            dialog.table.select_row(place)
            dialog.groups.item(0).setCheckState(Qt.CheckState.Checked)
        return True

    answers.run = they_have_it
    press("Phrases")
    assert {*numbers(page, WorkList.ILL)} == {*ill, *calm}
    score(path)
    assert {*numbers(page, WorkList.ILL)} == {*ill, *calm[:2]}
    kept = "".join(each.read_text() for each in (data_folder() / "lists").iterdir()).lower()
    assert "angina" not in kept and "madeup" not in kept


def test_how_old_a_reading_may_be_is_kept_for_the_next_list(page, score, press, settle, tmp_path):
    score(path := practice_list(tmp_path / "list.csv", "es"))
    assert page.overview.counts[WorkList.TESTS]
    press("Back")
    page.check.reading_age.setCurrentText("Readings count for 10 years")
    settle()
    press("Score")
    score(path)
    assert not page.overview.counts[WorkList.TESTS]


def test_of_two_visit_dates_one_is_chosen_once(page, score, press, settle, hfsdr, tmp_path):
    dates = {"DOB": "1950-03-20", "Visit date": "2015-06-20", "Appointment date": "2022-06-20"}
    row = {name: cell for name, cell in truths()[1].items() if name != "age"} | {"known_cvd": 0}
    path = write_rows(tmp_path / "list.csv", [row | dates])
    assert "--start" in hfsdr("score", EQUATION, path, "--out", tmp_path / "out.csv").err
    hfsdr("score", EQUATION, path, "--out", tmp_path / "out.csv", "--start", "Visit date")
    page.open_path(path)
    settle()
    assert not page.score_button.isEnabled()
    press("“Visit date”")
    press("Score")
    score(path)
    risk = float(read_rows(tmp_path / "out.csv")[0]["risk"])
    assert page.overview.listing.risks[0] == pytest.approx(risk, abs=1e-6)


def test_the_form_is_no_calmer_than_the_list(page, score, window, settle, tmp_path):
    well = {"age": 42, "sex": "female", "sbp": 120, "total_cholesterol": 5, "hdl": 1.4, "egfr": 90}
    well |= dict.fromkeys(("smoker", "diabetes", "statin", "bp_treated", "known_cvd"), "no")
    well |= {"SBP 2": 120, "DBP 1": 80, "DBP 2": 80, "Notes": "", "Date of MI": ""}
    worries = {"SBP 2": 190}, {"DBP 2": 115}, {"Notes": "On dialysis"}, {"Date of MI": "2020-01-15"}
    score(write_rows(tmp_path / "list.csv", [well, *(well | each for each in worries)]))
    listing = page.overview.listing
    answers = (page.file.for_form(page.file.matches, listing, row, ())[1] for row in range(5))
    reviews = [score_patient(page.file.model, each).review.word for each in answers]
    assert sorted(reviews) == ["check", "known_disease", "none", "urgent", "urgent"]
