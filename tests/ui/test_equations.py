"""The published equations through the window, from the first launch to a recalibrated model."""

from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel

from hfsdr_core.model.equations.catalogue import equations
from hfsdr_core.model.equations.formula import read_rows
from hfsdr_core.model.equations.published import published_model
from hfsdr_core.scoring.patient.result import Answer
from hfsdr_core.tables.plan import Visit
from tests.ui.keyboard import field, press


def words_on(widget):
    return " ".join(each.text() for each in widget.findChildren(QLabel) if each.isVisible())


@pytest.mark.parametrize(
    ("typed", "address", "unit", "patient", "band"),
    [
        ("Germ", "eq:score2:moderate", "mg/dL", "n 58 f 145/85 220 45 y n", "high (ESC 2021)"),
        (
            "Keny",
            "eq:who-lab:eastern_sub_saharan_africa",
            "mmol/L",
            "n 62 m 150/85 5 n n",
            "WHO 2019",
        ),
        ("uk", "eq:score2:low", "mmol/L", "n 58 f 145/85 5.7 1.2 n n", "moderate (ESC 2021)"),
        ("England", "eq:score2:low", "mmol/L", "n 42 f 188/122 5 1.4 n n", "Urgent"),
        ("united s", "eq:prevent-ascvd-10y", "mg/dL", "n 50 f 160/90 200 45 90 n y y n", "ACC/AHA"),
    ],
)
def test_a_first_launch_asks_only_for_the_country(
    window, answers, settle, qtbot, typed, address, unit, patient, band
):
    def choose(dialog):
        assert not dialog.open_button.isEnabled()
        dialog.show()
        dialog.activateWindow()
        qtbot.waitUntil(dialog.country.hasFocus)
        qtbot.keyClicks(dialog.country, typed)
        qtbot.keyClick(dialog.country, Qt.Key.Key_Return)
        window.activateWindow()
        return dialog.result()

    answers.run, welcome = choose, window.open_page("welcome")
    welcome.risk_button.click()
    settle()
    assert (window.current, window.workspace.model_path) == ("patient", Path(address))
    page = window.open_page("patient")
    qtbot.waitUntil(lambda: QApplication.focusWidget() is page.form.name.line)
    assert field(page, "total_cholesterol").unit.value == unit
    press(qtbot, "", *patient.split())
    assert page.result.status.word == "ok"
    assert all(words in words_on(page.card) for words in (band, "10 years"))
    assert ("QRISK3" in words_on(page.card)) == (typed in ("uk", "England"))

    answers.run = lambda _: pytest.fail("The country was asked for twice.")
    window.open_page("welcome").risk_button.click()
    settle()
    assert window.current == "patient"


def test_the_equation_in_use_outlasts_a_restart(window, next_run):
    window.workspace.use_model(published_model("eq:score2:low"), Path("eq:score2:low"))
    assert next_run().workspace.model.equation.address == "eq:score2:low"


def test_the_form_meets_every_worked_example(window, qtbot):
    def answer(row, name, unit):
        text = row.get(name, "")
        if name in ("total_cholesterol", "hdl") and unit == "mg/dL":
            return Answer(f"{float(text) / 0.02586:.6f}", unit)
        return Answer(text)

    for name, equation in equations().items():
        window.workspace.use_model(published_model(equation.address), Path(equation.address))
        page = window.open_page("patient")
        for row in (row for row in read_rows("examples") if row["equation"] == name):
            for unit in ("mmol/L", "mg/dL"):
                page.open_patient("", [answer(row, each, unit) for each in equation.inputs])
                assert abs(page.result.risk - float(row["risk"])) <= float(row["tolerance"])


def test_framinghams_bmi_equation_is_recalibrated_to_first_visits(
    window, answers, settle, data_dir
):
    def validate(dialog):
        dialog.choose_table()
        settle()
        dialog.setup.visit.set_value(Visit.FIRST)
        dialog.setup.visit.activated.emit(1)
        settle()
        target = dialog.setup.outcome_card.target
        target.setCurrentText("CVD")
        target.activated.emit(target.currentIndex())
        dialog.validate_button.click()
        settle()
        evidence = dialog.report.validation.evidence
        assert evidence.rows == 4215 and evidence.auc.value == pytest.approx(0.76, abs=0.005)
        dialog.recalibrate_button.click()
        settle()
        return True

    page = window.open_page("models")
    settle()
    page.table.select_row([each.path for each in page.entries].index(Path("eq:framingham-bmi")))
    answers.open_file, answers.ask_text = data_dir / "framingham_visits.csv", "Ours"
    answers.run = validate
    page.validate()
    settle()
    ours = page.selected.model
    assert (ours.name, ours.equation.name, answers.errors) == ("Ours", "framingham-bmi", [])
    assert ours.card.prevalence == pytest.approx(0.088, abs=0.002)
