"""A nurse's list, as it comes, on the first day and the next."""

from datetime import date

import pytest
from PySide6.QtCore import Qt

from hfsdr_core.folders import data_folder
from hfsdr_core.model.file import save_model
from hfsdr_core.scoring.lists.work_lists import WorkList
from tests.clinic import write_rows
from tests.raw_export import export_model, raw_and_tidy
from tests.ui import test_batch_page
from ui.reports.batch import list_printout

drop, press = test_batch_page.drop, test_batch_page.press
WORDS = {"never": "Never smoked", "former": "Ex-smoker", "current": "Current smoker"}


def day(seed):
    rows = []
    for at, (raw, tidy) in enumerate(zip(*raw_and_tidy(24, seed), strict=True)):
        rows.append(
            {
                "Surname": f"Madeup{at}",
                "GP": "Doctor A",
                "Date of Birth": f"{date.today().year - tidy['Age']}-01-01",
                "Gender": raw["Sex"],
                "Smoking Status": WORDS[raw["Smoking"]],
                **{name: raw[name] for name in ("BP", "Height (cm)", "Weight (kg)", "Diagnoses")},
                "Kidney test (umol/L)": raw["Creatinine (µmol/L)"],
            }
        )
    rows[0]["BP"] = "1400/90"
    return rows


@pytest.fixture
def page(window, tmp_path):
    save_model(export_model(), tmp_path / "m.hfsdr")
    window.workspace.use_model(export_model(), tmp_path / "m.hfsdr")
    return window.open_page("batch")


@pytest.fixture
def scored(page, drop, press, settle):
    drop(day(1))
    assert not page.score_button.isEnabled()
    matching = page.check.matching
    matching.line("eGFR").column.setCurrentText("Work it out from other columns")
    matching.line("Creatinine (µmol/L)").column.setCurrentText("Kidney test (umol/L)")
    settle()
    (question,) = matching.questions.notices
    assert "“Ex-smoker” means former" in question.text()
    assert not page.score_button.isEnabled()
    press("Yes, that is right")
    assert page.check.verdict.text().startswith("23 of 24 rows will be scored")
    press("Score")
    return page


def test_tomorrows_list_is_one_drop_and_one_press(scored, drop, press, answers):
    def tick_gp(dialog):
        dialog.list.item(1).setCheckState(Qt.CheckState.Checked)
        return True

    answers.run = tick_gp
    press("Columns")
    drop(day(2))
    assert "as last time" in scored.check.verdict.text()
    assert not scored.check.matching.questions.notices
    press("Score")
    html = list_printout(scored.file.stream, scored.overview, WorkList.CHECK, scored.naming).html
    assert "Madeup0 · Doctor A" in html
    (kept,) = (data_folder() / "lists").iterdir()
    assert "Madeup" not in kept.read_text()
    kept.write_text(kept.read_text()[:50])
    drop(day(2))
    assert not scored.score_button.isEnabled() and not answers.errors


def test_a_row_opens_in_the_form_with_the_same_risk(scored, window, qtbot, press):
    scored.results.show_list(WorkList.ALL)
    scored.results.table.select_row(scored.results.rows.tolist().index(5))
    press("Open in the form")
    form = window.open_page("patient")
    qtbot.waitUntil(lambda: bool(form.results))
    assert form.form.name.line.text().startswith("Madeup5")
    assert form.results[0].risk == pytest.approx(scored.overview.listing.risks[5])


def test_unsaved_results_are_not_lost_without_a_question(scored, drop, press, answers, tmp_path):
    answers.confirm = False
    assert not scored.may_close()
    scored.open_path(write_rows(tmp_path / "next.csv", day(2)))
    assert len(answers.questions) == 2 and scored.overview
    answers.save_file = tmp_path / "scored.csv"
    press("Save results")
    assert scored.may_close() and len(answers.questions) == 2
