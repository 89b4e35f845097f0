import re

import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication

from hfsdr_core.learning.classifiers import CLASSIFIERS
from hfsdr_core.model.card import Purpose
from hfsdr_core.model.file import load_model, save_model
from hfsdr_core.model.library import Library
from hfsdr_core.scoring.patient.result import Answer
from tests.clinic import STATUSES, clinic_file, patients, read_rows, write_rows
from tests.ui.keyboard import TYPED, field, is_blank, on_show, press
from ui.pages.patient.fields import SpelledChoice
from ui.reports.patient import Consultation, handout, notes_copy


def test_without_a_model_it_says_how_to_get_one(window):
    page = window.open_page("patient")
    assert page.is_empty and "No model is in use" in on_show(page)


def test_it_starts_blank_and_new_patient_leaves_nothing(open_form, enter, qtbot):
    page = open_form()
    blank = on_show(page)
    assert is_blank(page) and page.result is None
    enter(page, TYPED, "Bed 4")
    field(page, "weight").not_measured.click()
    assert page.result and page.form.name.text == "Bed 4"
    page.new_button.click()
    for line in (page.form.name.line, field(page, "age").line):
        line.undo()
    assert is_blank(page) and page.result is None
    assert not page.form.name.text and not field(page, "weight").not_measured.isChecked()
    assert (
        sorted(on_show(page).split()) == sorted(blank.split()) and not page.copy_button.isEnabled()
    )


@pytest.mark.parametrize(
    ("classifier", "route"),
    [
        *((name, "all") for name in CLASSIFIERS),
        *((name, route) for name in ("lr", "xgb") for route in ("components", "measurements")),
    ],
)
def test_form_predict_and_batch_agree(open_form, enter, hfsdr, tmp_path, classifier, route):
    path, patient = clinic_file(classifier, route), patients(1, seed=5)[0]
    page = open_form(path)
    enter(page, patient | {"age": f"{int(patient['age']) / 365.25:.9f}".replace(".", ",")})
    answer = hfsdr("predict", path, *(f"{k}={v}" for k, v in patient.items()), "--json").json
    table = write_rows(tmp_path / "in.csv", [*patients(9), patient])
    hfsdr("score", path, table, "--out", tmp_path / "out.csv")
    written = read_rows(tmp_path / "out.csv")[-1]
    assert page.result.risk == pytest.approx(answer["risk"], abs=1e-8)
    assert float(written["risk"]) == pytest.approx(answer["risk"], abs=6e-7)
    assert page.result.prediction == answer["prediction"] == int(written["prediction"])
    assert answer["baseline"] + sum(answer["contributions"].values()) == pytest.approx(
        answer["risk"]
    )


@pytest.mark.parametrize(("status", "changes", "words"), STATUSES)
def test_each_status(open_form, enter, status, changes, words):
    page = open_form()
    enter(page, TYPED | {"systolic": "170"} | changes)
    if status != "not_scored":
        assert page.result.status.word == status and words in on_show(page.card)
        assert page.card.figure.text() == f"{page.result.risk:.0%}" or page.result.risk > 0.99
        assert "of 100 similar patients" in on_show(page.card)
        return
    assert not any(each.is_scored for each in page.results)
    assert not re.search(r"\d", page.card.figure.text())
    if words == "than half":
        assert "at least 1 more measurement" in on_show(page.card)
    else:
        assert words in field(page, list(changes)[-1]).message.text()


def test_an_open_verdict_shows_a_range_and_no_single_figure(open_form, enter):
    page = open_form()
    enter(page, TYPED)
    field(page, "systolic").not_measured.click()
    assert re.fullmatch(r"[\d.]+% to [\d.]+%", page.card.figure.text())
    assert "No verdict" in page.card.banner.text() and "measure Systolic" in on_show(page.card)
    assert "shares" not in notes_copy(Consultation(page.results)).images


def test_one_key_takes_away_the_result_and_its_explanation(open_form, enter, qtbot):
    page = open_form()
    enter(page, TYPED)
    qtbot.waitUntil(page.why.bars.isVisible)
    qtbot.keyClicks(field(page, "systolic").line, "0")
    assert page.result is None and not page.why.bars.isVisible()
    assert not page.pdf_button.isEnabled()
    qtbot.waitUntil(lambda: "must be from" in field(page, "systolic").message.text())


def test_the_curve_follows_any_measurement_and_is_called_an_association(open_form, enter, qtbot):
    page = open_form()
    enter(page, TYPED)
    page.why.tabs.setCurrentIndex(2)
    qtbot.waitUntil(lambda: page.why.plot.getAxis("bottom").labelText == "Age (years)")
    page.why.measurement.set_value(6)
    assert len(page.why.plot.figure[1][2].risks) == 2
    assert "not the effect of treatment" in on_show(page.why)


def test_another_unit_is_suggested_and_converts(open_form, enter):
    page = open_form()
    enter(page, TYPED | {"weight": "176,37", "cholesterol": "5,7"})
    assert "Is it in mmol/L?" in field(page, "cholesterol").message.text() and not page.result
    assert "Is it in lb?" in field(page, "weight").message.text()
    field(page, "cholesterol").unit.set_value("mmol/L")
    field(page, "weight").unit.set_value("lb")
    assert page.result.values[3:5] == pytest.approx([5.7 * 38.67, 80], abs=0.01)


def test_a_typed_unit_moves_to_its_place(open_form, enter):
    page = open_form()
    enter(page, TYPED | {"cholesterol": "5,7 mmol/l"})
    assert field(page, "cholesterol").answer == Answer("5,7", "mmol/L")
    assert page.result.values[3] == pytest.approx(5.7 / 0.02586)


def test_a_chosen_unit_stays_for_the_next_patient_but_a_typed_one_does_not(open_form, enter):
    page = open_form()
    field(page, "cholesterol").unit.set_value("mmol/L")
    enter(page, TYPED | {"weight": "180 lb"})
    enter(page, TYPED)
    assert field(page, "cholesterol").answer.unit == "mmol/L"
    assert field(page, "weight").answer == Answer("80", "kg")


def test_a_blank_has_no_share_of_the_risk(open_form, enter, qtbot):
    page = open_form()
    enter(page, TYPED | {"systolic": "170", "cholesterol": ""})
    page.why.setMinimumHeight(400)
    qtbot.waitUntil(lambda: "Systolic" in page.why.bars.accessibleDescription())
    assert "cholesterol" not in page.why.bars.accessibleDescription()


def test_awkward_headers_give_labels_that_are_distinct_and_in_sight(open_form, hfsdr, tmp_path):
    headers = {"x" * 90: "weight", "systolic": "systolic", "sbp": "diastolic", "disease": "disease"}
    rows = [{new: each[old] for new, old in headers.items()} for each in patients(120)]
    table, model = write_rows(tmp_path / "in.csv", rows), tmp_path / "long.hfsdr"
    hfsdr("train", table, "--target", "disease", "--selector", "none", "--out", model)
    save_model(load_model(model).changed(purpose=Purpose("Long", "heart disease")), model)
    form = open_form(model).form
    assert all(each.width() < form.width() for each in form.fields.values())
    assert len({each.label.text() for each in form.fields.values()}) == len(form.fields)


@pytest.mark.parametrize(
    ("keys", "chosen"),
    [("female", "female"), ("mf", "female"), ("M", "male"), ("femsle", None), ("m\b", None)],
)
def test_a_category_typed_slowly_is_that_one_or_none(qtbot, keys, chosen):
    choice = SpelledChoice("Sex", {"female": "female", "male": "male"})
    qtbot.addWidget(choice)
    usual = QApplication.keyboardInputInterval()
    QApplication.setKeyboardInputInterval(0)
    for key in keys:
        qtbot.keyClick(choice, key)
        qtbot.wait(2)
    QApplication.setKeyboardInputInterval(usual)
    assert choice.value == chosen


def test_a_word_that_is_not_listed_chooses_nothing(qtbot):
    choice = SpelledChoice("Pain", {each: each for each in ("asymptomatic", "non-anginal")})
    qtbot.addWidget(choice)
    qtbot.keyClicks(choice, "angina")
    assert choice.value is None


def test_height_and_weight_give_the_index_and_a_wrong_one_blocks(open_form, enter, qtbot):
    page = open_form()
    enter(page, TYPED)
    page.form.switches["bmi"].click()
    press(qtbot, "200")
    assert page.result.values[5] == 20 and "Works out at 20" in field(page, "bmi").message.text()
    qtbot.keyClicks(field(page, "height").line, "0")
    assert page.result is None and "Check Height" in on_show(page.card)


def test_copy_and_pdf_hold_the_result_and_nothing_is_stored(
    open_form, enter, answers, settle, tmp_path
):
    page = open_form()
    enter(page, TYPED, "<i>Bed 4</i>")
    page.copy_button.click()
    answers.save_file = tmp_path / "risk.pdf"
    page.pdf_button.click()
    settle()
    note, html = (
        QGuiApplication.clipboard().text(),
        notes_copy(Consultation(page.results, "<i>")).html,
    )
    for words in (page.card.figure.text(), "55 years", page.result.model.version, "diagnosis"):
        assert words in note and words in html
    assert "<i>Bed 4</i>" in note and "<i>" not in html and "<b>model" not in html
    assert len(re.findall(rb"/Type /Page\b", answers.save_file.read_bytes())) == 1
    kept = [path.read_bytes() for path in (tmp_path / "home").rglob("*") if path.is_file()]
    assert kept and not any(b"Bed 4" in content for content in kept)


def test_answers_outlast_a_new_name_and_another_model(open_form, enter, window):
    page, workspace = open_form(), window.workspace
    enter(page, TYPED)
    workspace.use_model(Library().rename(workspace.model_path, "Renamed"), workspace.model_path)
    assert page.result.model.name == "Renamed"
    values = page.result.values
    open_form(clinic_file(signal=0))
    assert list(page.result.values) == list(values) and "no better than chance" in on_show(page)
    assert "no better than chance" in handout(Consultation(page.results)).html
