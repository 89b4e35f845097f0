import pytest
from PySide6.QtPrintSupport import QPrinter
from PySide6.QtWidgets import QPushButton

from hfsdr_core.scoring.lists.work_lists import WorkList
from tests.clinic import (
    PATIENT,
    STATUSES,
    clinic_file,
    clinic_model,
    patients,
    read_rows,
    write_rows,
)


@pytest.fixture
def page(window):
    window.workspace.use_model(clinic_model(), clinic_file())
    return window.open_page("batch")


@pytest.fixture
def drop(page, settle, tmp_path):
    def rows_as_a_file(rows):
        assert page.accept_file(write_rows(tmp_path / "list.csv", rows))
        settle()

    return rows_as_a_file


@pytest.fixture
def press(page, settle):
    def click(text):
        (found,) = (b for b in page.findChildren(QPushButton) if b.isVisible() and text in b.text())
        assert found.isEnabled()
        found.click()
        settle()

    return click


def shown(page, title, which=WorkList.ALL):
    page.results.show_list(which)
    rows = page.results.table.rows
    at = [column.title for column in rows.columns].index(title)
    return [rows.text(row, at) for row in range(rows.rowCount())]


def test_it_counts_lists_and_saves_what_the_command_does(
    page, drop, press, answers, hfsdr, tmp_path
):
    rows = [{"id": f"00{at}"} | PATIENT | case[1] for at, case in enumerate(STATUSES)]
    drop(rows)
    press("Score")
    assert shown(page, "id", WorkList.URGENT) == ["001", "004"]
    assert shown(page, "Risk").count("") == 4
    notes = dict(zip(shown(page, "id"), shown(page, "Notes"), strict=True))
    assert all(case[2] in notes[row["id"]] for row, case in zip(rows, STATUSES, strict=True))
    answers.save_file = tmp_path / "window.csv"
    press("Save results")
    hfsdr("score", clinic_file(), tmp_path / "list.csv", "--out", tmp_path / "command.csv")
    assert answers.save_file.read_bytes() == (tmp_path / "command.csv").read_bytes()


def test_a_missing_column_is_matched_by_hand_and_its_unit_still_checked(page, drop, press, settle):
    rows = patients(30)
    drop(rows)
    press("Score")
    expected = shown(page, "Risk")
    for row in rows:
        row["Lipids"] = f"{int(row.pop('cholesterol')) / 38.67:.7f}"
    drop(rows)
    (question,) = page.check.matching.questions.notices
    assert not page.score_button.isEnabled() and "cholesterol" in question.text()
    page.check.matching.line("cholesterol").column.setCurrentText("Lipids")
    settle()
    assert not page.score_button.isEnabled()
    press("Convert from mmol/L")
    press("Score")
    assert shown(page, "Risk") == expected


def test_a_wrong_unit_is_offered_for_conversion_on_opening(page, drop, press):
    drop([PATIENT | {"age": "55"}])
    assert not page.score_button.isEnabled()
    press("Convert from years")
    press("Score")
    assert shown(page, "Notes") == [""]


def test_a_refused_save_keeps_the_results_and_the_input(page, drop, press, answers, tmp_path):
    drop(patients(5))
    press("Score")
    answers.save_file = tmp_path / "list.csv"
    press("Save results")
    assert "never overwritten" in str(answers.errors[0]) and page.overview
    assert read_rows(answers.save_file) == patients(5)


def test_cancel_leaves_no_results_and_another_model_asks_first(page, drop, press, settle, window):
    drop(patients(20))
    page.score_button.click()
    page.progress.cancel_button.click()
    settle()
    assert page.overview is None
    press("Score")
    window.workspace.use_model(clinic_model(signal=0), clinic_file(signal=0))
    assert page.overview and "no longer in use" in page.other_model.text()
    press("Discard them")
    assert page.overview is None and "no better than chance" in page.warning.text()
    assert page.file.model is clinic_model(signal=0)


def test_a_name_without_a_font_is_told_of_before_printing(page, drop, press, answers, tmp_path):
    drop([{"name": name} | PATIENT for name in ("Núñez", "\U00012000")])  # cuneiform
    press("Score")
    answers.confirm = False
    press("Print")
    assert answers.questions == ["Print anyway?"]
    answers.confirm = True

    def to_file(dialog):
        dialog.printer().setOutputFormat(QPrinter.OutputFormat.PdfFormat)
        dialog.printer().setOutputFileName(str(tmp_path / "printed.pdf"))
        return True

    answers.run = to_file
    press("Print")
    assert (tmp_path / "printed.pdf").read_bytes().startswith(b"%PDF")


def test_the_template_is_one_click_away_and_an_empty_one_is_explained(
    page, press, answers, tmp_path
):
    answers.save_file = answers.open_file = tmp_path / "template.xlsx"
    press("template")
    press("Open a list")
    assert "no rows" in str(answers.errors[0]) and page.is_empty


def test_a_blank_template_never_replaces_the_list(page, press, answers, settle, tmp_path):
    answers.save_file = write_rows(tmp_path / "list.csv", patients(5))
    page.open_path(answers.save_file)
    settle()
    press("Blank template")
    assert "never overwritten" in str(answers.errors[0])
    assert read_rows(answers.save_file) == patients(5)


def test_a_list_dropped_on_the_patient_page_comes_here(page, window, settle, tmp_path):
    assert window.open_page("patient").accept_file(write_rows(tmp_path / "a.csv", [PATIENT]))
    settle()
    assert window.current == "batch" and page.check.ready
