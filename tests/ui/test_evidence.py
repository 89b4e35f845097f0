"""The evidence panels on the Results page, and validation from the Models page."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from hfsdr_core.evaluation.assessment import assess
from hfsdr_core.evaluation.design import Design, Scheme
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.evaluation.predictions import Predictions
from hfsdr_core.model.file import load_model
from hfsdr_core.study.run import run_study
from hfsdr_core.study.settings import Settings
from hfsdr_core.tables.audit import audit_table
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.reader import read_table
from resources.bundled import SAMPLE, SAMPLE_TARGET
from tests.clinic import clinic_model, patients
from ui.evidence.performance import PerformancePanel
from ui.evidence.subgroups import SubgroupsPanel
from ui.evidence.tabs import EvidenceTabs
from ui.evidence.threshold import ThresholdPanel
from ui.evidence.validation import ValidationDialog


@pytest.fixture
def model(sample_model):
    return load_model(sample_model)


@pytest.fixture
def open_tab(window):
    cohort = audit_table(read_table(SAMPLE), Plan(SAMPLE_TARGET)).cohort()
    study = run_study(cohort, Settings(routes=("all",), classifiers=("lr",)))
    window.workspace.set_study(study, study.recommended)
    page = window.open_page("results")

    def open_tab(title, kind):
        titles = [page.tabs.tabText(at) for at in range(page.tabs.count())]
        page.tabs.setCurrentIndex(titles.index(title))
        return next(panel for panel in page.findChildren(kind) if panel.isVisible())

    return open_tab


def cells(table):
    return {
        column.title: [column.text(row) for row in range(len(column.values))]
        for column in table.rows.columns
    }


def test_a_threshold_chosen_by_sensitivity_reaches_the_model(qtbot, window, settle, open_tab):
    model = window.workspace.draft
    chooser = open_tab("Threshold", ThresholdPanel)
    assert chooser.choice == model.card.threshold
    assert not chooser.use_button.isEnabled()
    chooser.sensitivity.selectAll()
    qtbot.keyClicks(chooser.sensitivity, "95")
    qtbot.keyClick(chooser.sensitivity, Qt.Key.Key_Return)
    found, missed, *others = (int(cell.value.text()) for cell in chooser.cells)
    assert found + missed + sum(others) == 1000
    assert 0.949 <= found / (found + missed) < 0.98

    asked = chooser.choice
    qtbot.keyClick(chooser.slider, Qt.Key.Key_Left)
    chosen = chooser.choice
    assert chosen < asked < window.workspace.draft.card.threshold
    chooser.use_button.click()
    settle()
    assert window.workspace.draft.card.threshold == chosen
    shown = cells(open_tab("Performance", PerformancePanel).measures.table)
    recall = model.card.evidence.at(chosen).recall.value
    assert shown["Value"][shown["Measure"].index("Sensitivity (recall)")] == f"{recall:.1%}"


def test_subgroups_start_with_sex_and_can_be_of_any_column(open_tab):
    panel = open_tab("Sites and groups", SubgroupsPanel)
    shown = cells(panel.groups.table)
    assert (shown["Group"], shown["Patients"]) == (["female", "male"], ["97", "206"])
    assert panel.grouping.itemText(1) == "Age"
    assert panel.grouping.count() == 13
    panel.grouping.setCurrentText("Thallium scan")
    shown = cells(panel.groups.table)
    # The two patients without a scan are pooled, or subtraction would show their outcomes.
    assert (
        shown["AUC"][shown["Group"].index("fixed defect, or not measured")] == "Too small to judge"
    )


@pytest.mark.parametrize("risk", [0.001, 0.9])
def test_every_panel_draws_a_model_that_gives_everyone_one_risk(window, model, risk):
    events = np.arange(12) < 2
    flat = Predictions(Outcomes(events), np.full((1, 12), risk))
    tabs = EvidenceTabs()
    tabs.setParent(window)
    tabs.set_evidence(
        assess(flat, Design(Scheme.VALIDATION), 0.2, model.measurements[:1], np.zeros((12, 1))), 0.2
    )
    tabs.show()
    for at in range(tabs.count()):
        tabs.setCurrentIndex(at)
        tabs.grab()
    words = tabs.findChild(ThresholdPanel).predictive.text()
    assert ("Nobody is flagged" if risk < 0.2 else "Everyone is flagged") in words


@pytest.fixture
def other_clinic(tmp_path):
    """Fewer ill patients, other words for the outcome, and a column that is not there."""
    table = pd.read_csv(SAMPLE, dtype=str, keep_default_na=False)
    table = table[(table.disease == "no") | (table.index % 3 == 0)].drop(columns="thallium")
    table["disease"] = table.disease.map({"yes": "B", "no": "A"})
    table.to_csv(tmp_path / "other.csv", index=False)
    return tmp_path / "other.csv"


def test_validate_and_recalibrate_from_the_models_page(
    window, answers, settle, sample_model, other_clinic
):
    library = window.workspace.library
    original = library.import_file(sample_model)
    page = window.open_page("models")
    settle()

    def use(dialog):
        dialog.show()
        answers.open_file, answers.ask_text = other_clinic, "Ours"
        dialog.choose_table()
        settle()
        assert not dialog.validate_button.isEnabled()
        assert "not clear" in dialog.setup.questions.notices[0].text()
        dialog.setup.outcome_card.boxes["B"].click()
        dialog.validate_button.click()
        settle()
        validation = dialog.report.validation
        assert validation.evidence.events == pd.read_csv(other_clinic).disease.eq("B").sum()
        assert validation.evidence.calibration_intercept.high < 0
        for at in range(dialog.report.tabs.count()):
            dialog.report.tabs.setCurrentIndex(at)
        answers.save_file = other_clinic
        dialog.findChild(PerformancePanel).measures.table.export()
        assert "never overwritten" in answers.errors.pop().cause
        dialog.recalibrate_button.click()
        settle()

    answers.run = use
    page.validate()
    settle()
    (new,) = (load_model(path) for path in library.paths() if path != original)
    assert (new.name, new.card.recalibration.original_version) == (
        "Ours",
        load_model(sample_model).version,
    )
    assert original.read_bytes() == sample_model.read_bytes()
    assert not answers.errors


def test_a_bad_table_or_a_closed_dialog_leaves_no_result(window, answers, settle, model, tmp_path):
    dialog = ValidationDialog(window.workspace, model, window)
    dialog.show()
    dialog.open_table(tmp_path / "nowhere.csv")
    settle()
    assert dialog.setup is None
    assert "nowhere.csv" in answers.errors[0].cause
    dialog.open_table(SAMPLE)
    settle()
    dialog.validate_button.click()
    dialog.reject()
    settle()
    assert dialog.report is None


def test_an_answer_to_a_validations_question_validates_again(window, settle, answers, tmp_path):
    table = pd.DataFrame(patients(100, seed=3)).drop(columns="id")
    table = table.assign(smoker=table.smoker.map({"yes": "S", "no": "K"}))
    table.to_csv(tmp_path / "other.csv", index=False)
    dialog = ValidationDialog(window.workspace, clinic_model(), window)
    dialog.show()
    dialog.open_table(tmp_path / "other.csv")
    settle()

    def unread():
        return next(e.missing for e in dialog.report.validation.shifts if e.column == "smoker")

    dialog.validate_button.click()
    settle()
    assert unread() == 1
    next(e for e in dialog.report.findChildren(QPushButton) if "“K” means no" in e.text()).click()
    settle()
    assert 0 < unread() < 0.5

    def choose(meanings):
        meanings.choices["S"].set_value("yes")
        return True

    dialog.back_button.click()
    answers.run = choose
    dialog.setup.matching.line("smoker").meanings.click()
    dialog.validate_button.click()
    settle()
    assert unread() == 0
