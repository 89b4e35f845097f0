"""One patient's answers: whose they are, how they are typed, and which models share them."""

import subprocess
import threading
from dataclasses import replace
from pathlib import Path
from shutil import which

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QLabel

from hfsdr_core.model.equations.countries import find_country
from hfsdr_core.model.equations.published import published_model
from hfsdr_core.scoring.patient.result import Answer
from hfsdr_core.study.run import run_study
from hfsdr_core.study.settings import Settings
from tests.clinic import clinic_file, clinic_model, practice_model
from tests.ui.keyboard import TYPED, field, is_blank, on_show, press
from ui.reports.pages import HEIGHT, height_of
from ui.reports.patient import Consultation, handout, notes_copy


@pytest.fixture
def open_equation(window, qtbot):
    def show(address):
        window.workspace.use_model(published_model(address), Path(address))
        page = window.open_page("patient")
        qtbot.waitUntil(page.form.name.line.hasFocus)
        return page

    return show


def rename(page, qtbot, name):
    page.form.focus_name()
    page.form.name.line.selectAll()
    qtbot.keyClicks(page.form.name.line, name)


def keep_practice_beside(window):
    path = window.workspace.library.add(practice_model())
    window.workspace.keep_beside({path: practice_model()})
    return path


@pytest.mark.parametrize("is_new", [True, False])
def test_another_name_gets_no_risk_until_the_nurse_says_whose_it_is(
    open_form, enter, qtbot, is_new
):
    page = open_form()
    enter(page, TYPED, "Bed 4")
    assert page.card.patient.text() == "Bed 4"
    rename(page, qtbot, "Bed 5")
    assert page.result is None and not page.pdf_button.isEnabled()
    assert "Is this a new patient?" in on_show(page) and "those of Bed 4" in on_show(page)
    press(qtbot, "")
    if not is_new:
        qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
    press(qtbot, "")
    assert page.card.patient.text() == "Bed 5" and field(page, "age").line.hasFocus()
    assert is_blank(page) == (page.result is None) == is_new


def test_a_name_for_answers_that_had_none_is_questioned_too(open_form, enter, qtbot):
    page = open_form()
    enter(page, TYPED)
    rename(page, qtbot, "Bed 4")
    assert page.result is None and "somebody who was not named" in on_show(page)
    page.form.name.line.clear()
    assert page.result


def test_it_takes_values_as_they_are_said(open_form, qtbot):
    page = open_form()
    press(qtbot, "", "4 May 1970", "140/90", "5,1 mmol", "13st 4lb")
    page.form.switches["bmi"].click()
    press(qtbot, "5'10\"", "Y")
    expected = [140, 90, 5.1 / 0.02586, 186 * 0.45359237, 26.69, 1]
    assert page.result.values[1:] == pytest.approx(expected)
    assert field(page, "systolic").line.text() == "140"
    assert "born 4 May 1970" in field(page, "age").message.text()


def test_answers_carry_over_and_models_stand_side_by_side(open_form, enter, window, qtbot):
    page = open_form()
    enter(page, TYPED | {"smoker": "y"}, "Bed 4")
    alone, path = page.result.risk, keep_practice_beside(window)
    for name, text in (("male", "F"), ("ward", "2")):
        qtbot.keyClicks(field(page, name).editor, text)
    assert field(page, "male").choice.currentText() == "female"
    first, second = page.results
    assert first.risk == alone and second.values == pytest.approx([55, 0, 135, 220 * 0.02586, 1, 1])
    window.workspace.use_model(practice_model(), path)
    assert [each.risk for each in page.results] == [second.risk, alone]
    qtbot.waitUntil(lambda: "Smoker: yes" in page.why.bars.accessibleDescription())


def test_units_and_the_models_on_the_form_outlast_a_restart(open_form, window, next_run):
    field(open_form(), "cholesterol").unit.set_value("mmol/L")
    keep_practice_beside(window)
    page = next_run().open_page("patient")
    assert field(page, "cholesterol").unit.value == "mmol/L" and len(page.column.cards) == 2


def test_a_row_of_a_list_opens_with_its_faults_in_sight(open_form, enter):
    page = open_form()
    enter(page, TYPED, "Bed 4")
    texts = ["20000", "135", "85", "", "80", "26.5", "<b>ex"]
    page.open_patient("Bed 5", [Answer(text) for text in texts])
    assert page.result is None and page.card.patient.text() == "Bed 5"
    assert "“<b>ex” is none of" in field(page, "smoker").message.text()
    assert field(page, "age").unit.value == "days" and not field(page, "cholesterol").line.text()


def test_no_warning_is_out_of_sight_while_its_risk_is_in_it(open_form, enter, window, qtbot):
    window.resize(911, 440)  # 1366x768 at 150%, less the screen's bars
    page = open_form(clinic_file(signal=0))
    keep_practice_beside(window)
    enter(page, TYPED | {"cholesterol": "600", "weight": "13.4", "bmi": "", "age": "34"})
    qtbot.wait(30)
    view, bar, seen = page.column.viewport(), page.column.verticalScrollBar(), set()
    assert window.height() == 440 and not page.scroll_area.verticalScrollBar().maximum()
    for position in range(0, bar.maximum(), 9):
        bar.setValue(position)
        for card in page.column.cards:
            if not card.figure.visibleRegion().isEmpty():
                seen.add(card)
                for notice in filter(lambda each: each.text(), (card.useless, card.cautions)):
                    top = notice.label.mapTo(view, QPoint()).y()
                    assert 0 <= top <= top + notice.label.height() - 1 <= view.height()
    assert len(seen) == 2 and all(card.cautions.text() for card in seen)


def test_the_hundred_figures_carry_the_warnings_too(open_form, enter):
    page = open_form(clinic_file(signal=0))
    enter(page, TYPED)
    page.why.tabs.setCurrentIndex(1)
    assert page.why.what_if.arrays[0].counts == (round(100 * page.result.risk),) * 2
    assert "no better than chance" in on_show(page.why)


def test_the_scale_suits_the_model(open_form, enter, window):
    page, model = open_form(), clinic_model()
    *steps, last = model.predictor.steps
    rare = replace(last, line=last.line - [6, 0])
    model = replace(model, predictor=replace(model.predictor, steps=(*steps, rare)))
    window.workspace.use_model(model.changed(threshold=0.01), window.workspace.model_path)
    enter(page, TYPED)
    assert page.result.risk < page.card.scale.end <= 0.1


def test_a_long_form_comes_a_part_at_a_time(window, make_cohort, qtbot):
    settings = Settings(routes=("all",), classifiers=("lr",), folds=3, repeats=1)
    model = run_study(make_cohort(columns=40), settings).recommended
    model = model.changed(purpose=clinic_model().card.purpose)
    window.workspace.use_model(model, window.workspace.library.add(model))
    page = window.open_page("patient")
    qtbot.waitUntil(page.form.name.line.hasFocus)
    typed = [at / 50 for at in range(40)]
    press(qtbot, "", *map(str, typed))
    assert list(page.result.values) == typed and len(page.form.fields) < 15
    assert height_of(handout(Consultation(page.results)).html) <= HEIGHT


@pytest.mark.skipif(not which("pdftotext"), reason="needs pdftotext")
def test_the_page_to_take_home_is_one_full_page_and_users_text_stays_text(
    open_form, enter, window, answers, settle, tmp_path
):
    page = open_form()
    keep_practice_beside(window)
    enter(page, TYPED | {"male": "m", "ward": "1"}, "<h1>Bed & 4")
    answers.save_file = tmp_path / "risk.pdf"
    page.save_pdf()
    settle()
    text = subprocess.check_output(["pdftotext", answers.save_file, "-"], text=True)
    for words in ("<h1>Bed & 4", "Clinic <b>model</b>", "Page 1 of 1"):
        assert words in " ".join(text.split())
    assert "a &lt;u&gt;stroke" in notes_copy(Consultation(page.results)).html
    assert f"About {100 * page.result.risk:.0f} of 100" in text and "typical person" in text
    assert height_of(handout(Consultation(page.results)).html) > 0.85 * HEIGHT
    formats = {label.textFormat() for label in window.findChildren(QLabel) if "<" in label.text()}
    assert formats == {Qt.TextFormat.PlainText}


def test_an_equation_works_out_egfr_and_gives_each_horizon(open_equation, qtbot, hfsdr):
    page = open_equation("eq:prevent-ascvd-10y")
    assert "Enter the patient's" in on_show(page.card) and "Works out" not in on_show(page)
    page.form.switches["egfr"].click()
    page.form.focus_name()
    press(qtbot, "", "n", "52", "F", "152/94", "240 mg/dl", "1,2", "88 umol", "y", "n", "n", "n")
    given = "age=52 sex=female sbp=152 total_cholesterol=6.2064 hdl=1.2 smoker=1 diabetes=0"
    # CKD-EPI 2021 for a woman of 52 with a creatinine of 88 µmol/L.
    egfr = 142 * (88 / 88.4 / 0.7) ** -1.2 * 0.9938**52 * 1.012
    ten, thirty = (
        hfsdr(
            "predict",
            f"eq:prevent-ascvd-{years}y",
            *given.split(),
            f"egfr={egfr}",
            "bp_treated=0",
            "statin=0",
            "--json",
        ).json["risk"]
        for years in (10, 30)
    )
    assert page.result.risk == pytest.approx(ten, abs=1e-5)
    html = notes_copy(Consultation(page.results)).html
    for text in (on_show(page.card), html):
        assert f"Within 30 years: {thirty:.0%}" in text and "ACC/AHA" in text
    assert "HbA1c" not in html and height_of(html) <= HEIGHT


def test_an_equation_that_excludes_the_patient_offers_one_that_does_not(
    open_equation, window, qtbot
):
    window.workspace.preferences.remember("country", find_country("Spain").code)
    page = open_equation("eq:prevent-ascvd-10y")
    press(qtbot, "", "n", "84", "m", "150/80", "5", "1.1", "70", "n", "n", "y", "n")
    qtbot.waitUntil(page.card.alternative.isVisible)
    assert not page.result.is_scored and "30 to 79 years" in page.card.banner.text()
    page.card.alternative.click()
    scored = [each.model.equation.address for each in page.results if each.is_scored]
    assert scored == ["eq:score2:low"] and page.pdf_button.isEnabled()


def test_a_printout_does_not_wait_for_a_running_study(
    open_form, enter, window, answers, settle, qtbot, monkeypatch, tmp_path
):
    release = threading.Event()
    monkeypatch.setattr("ui.pages.train.page._train", lambda *_: release.wait(60))
    window.workspace.open_sample()
    train = window.open_page("train")
    qtbot.waitUntil(lambda: train.running, timeout=30_000)
    try:
        page = open_form()
        enter(page, TYPED)
        answers.save_file = tmp_path / "risk.pdf"
        page.save_pdf()
        qtbot.waitUntil(answers.save_file.exists, timeout=20_000)
        assert train.running
    finally:
        train.job.cancel()
        release.set()
    settle()
