"""Other scores, sites, effects, the points chart and shared patients, through the window."""

import re

import pandas as pd
import pytest
from PySide6.QtWidgets import QLabel, QPushButton

from hfsdr_core.model.file import load_model
from hfsdr_core.tables.plan import Use
from tests.hospitals import hospitals
from tests.ui.test_main_job import tab
from tests.ui.test_report import pages_of
from ui.evidence.patients import PatientsPanel
from ui.pages.results.effects import EffectsPanel
from ui.pages.results.rivals import RivalsPanel
from ui.widgets.cards import Notice

HOSTILE = "<b>East</b>"


@pytest.fixture
def results(window, settle, tmp_path, request):
    hospitals(getattr(request, "param", 1200)).replace("East", HOSTILE).to_csv(
        tmp_path / "own.csv", index=False
    )
    data = window.open_page("data")
    data.open_table(tmp_path / "own.csv", "disease")
    settle()
    for name, use in ("ours (%)", Use.SCORE), ("site", Use.CHECK), ("language", Use.GROUP):
        data.columns.editor.changed.emit((name,), {"use": use})
        settle()
    train = window.open_page("train")
    train.expert.set_open()
    train.form.fields["classifiers"].write(("additive",))
    train.form.fields["folds"].write(3)
    train.start()
    settle()
    return window.open_page("results")


def test_results_and_the_report_answer_each_question(results, settle, answers, tmp_path):
    assert results.tabs.count() <= 8
    first = tab(results, "Summary", Notice)
    assert "than the column “Ours (%)”" in first.text()
    assert "Framingham" in tab(results, "Other scores", RivalsPanel)._card.appraisal.rivals[1].label
    assert f"At “{HOSTILE}”, it ranks less well" in tab(results, "Sites and groups", Notice).text()
    answers.save_file = tmp_path / "table 1.csv"
    tab(results, "Patients", PatientsPanel).table_1.table.export()
    exported, table = pd.read_csv(answers.save_file, index_col=0), hospitals(1200)
    assert list(exported)[:2] == ["All (n = 1,200)", f"Outcome (n = {table.disease.sum()})"]
    low, median, high = table.age[table.disease == 1].quantile([0.25, 0.5, 0.75])
    assert exported.loc["Age (years)"].iloc[1] == f"{median:g} ({low:g} to {high:g})"
    effects = tab(results, "What it says", EffectsPanel)
    settle()
    assert len(effects.curves) == len(results.draft.measurements)
    assert any("are 95% intervals" in each.text() for each in effects.findChildren(QLabel))
    for at in range(results.tabs.count() - 1):
        results.tabs.setCurrentIndex(at)
        shown = " ".join(each.text() for each in results.findChildren(QLabel) if each.isVisible())
        assert not re.search(r"\b(MI|FR|DR|FQ|nats)\b", shown)

    answers.save_file = tmp_path / "chart.pdf"
    effects.chart_button.click()
    settle()
    (chart,) = pages_of(tmp_path / "chart.pdf")
    assert "never more than" in chart
    answers.save_file = tmp_path / "report.pdf"
    results.report_button.click()
    settle()
    front, *rest, last = pages_of(tmp_path / "report.pdf")
    text = " ".join(rest)
    assert "POINTS CHART" in last
    assert "than the column “Ours (%)”" in front and "not fitted on" not in front
    for words in ("Beside other scores", HOSTILE, "Odds ratios", "Language", "8b, 8c", "9b, 9c"):
        assert words in text
    assert "What was borrowed" in text and "From SCORE2: Age" in text
    assert "Swarm size" not in text
    assert not re.search(r"TRIPOD\+AI (\w+, )*(27|18e|18f)", f"{front} {text}")


@pytest.mark.parametrize("results", [150], indirect=True)
def test_an_unbeaten_equation_can_be_recalibrated_instead(results, window, settle, answers):
    def recalibrate(dialog):
        dialog.show()
        settle()
        dialog.validate_button.click()
        settle()
        answers.ask_text = "Ours"
        dialog.recalibrate_button.click()
        settle()

    answers.run = recalibrate
    tab(results, "Summary", Notice).findChild(QPushButton).click()
    settle()
    (path,) = window.workspace.library.paths()
    assert load_model(path).equation.name == "framingham-bmi"


def test_shared_patients_are_left_out_and_the_validation_is_kept_and_reported(
    results, window, settle, answers, tmp_path
):
    path = window.workspace.library.add(results.draft)
    later = hospitals(400, seed=1, first_number=5000)
    pd.concat([hospitals(1200), later]).to_csv(tmp_path / "next.csv", index=False)
    page = window.open_page("models")
    settle()

    def use(dialog):
        dialog.show()
        dialog.open_table(tmp_path / "next.csv")
        settle()
        answers.open_file, answers.save_file = tmp_path / "own.csv", tmp_path / "report.pdf"
        dialog.validate_button.click()
        settle()
        (question,) = dialog.setup.questions.notices
        assert "among those whom the model learnt from" in question.text()
        question.findChild(QPushButton).click()
        settle()
        for button in (dialog.keep_button, dialog.report_button):
            button.click()
            settle()

    answers.run = use
    page.validate()
    assert [each.evidence.rows for each in load_model(path).card.validations] == [400]
    assert "Validated on 400 patients in next.csv" in pages_of(tmp_path / "report.pdf")[0]
