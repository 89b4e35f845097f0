"""From a raw export to a model through the window, and the study that is kept on the way."""

import shutil

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from benchmarks.made_up_export import made_up_export, write_files
from hfsdr_core.report.account import row_flow
from hfsdr_core.study.settings import Settings
from hfsdr_core.tables.patients.conditions import parse_condition
from hfsdr_core.tables.plan import Plan, Use, Visit
from resources.bundled import MADE_UP_EXPORT, SAMPLE
from ui.widgets.table import TableCard

QUICK = Settings(routes=("all",), classifiers=("lr",), seed=3)


@pytest.fixture
def page(window):
    return window.open_page("data")


@pytest.fixture
def choose(settle):
    def choose(choice, value):
        choice.set_value(value)
        assert choice.value == value
        choice.activated.emit(choice.currentIndex())
        settle()

    return choose


@pytest.fixture
def press(settle):
    def press(button):
        assert button.isVisible() and button.isEnabled()
        button.click()
        settle()

    return press


@pytest.fixture
def opened(window, page, settle):
    def opened(path):
        window.workspace.open_path(path)
        settle()
        return window.workspace.data

    return opened


@pytest.fixture
def clinic(tmp_path, page, opened, choose):
    """The sample as a clinic's own file, with an outcome, a condition and a column kept out."""
    path = shutil.copy(SAMPLE, tmp_path / "clinic.csv")
    opened(path)
    page.session.change(
        Plan("disease", conditions=(parse_condition("age>=40"),)).choosing("thallium", use=Use.OUT)
    )
    choose(page.outcome.target, "disease")
    return path


def test_the_guides_walk_through_the_made_up_export(window, page, opened, press, choose, answers):
    opened(MADE_UP_EXPORT)
    press(page.files.sheets["Laboratory"])
    card = page.files.cards[0]
    choose(card.within, 365)
    assert "at most 1 year old" in card.account.text()
    answers.run = lambda dialog: answers.questions.append(
        dialog.findChild(TableCard).table.rows.rowCount()
    )
    press(card.unmatched)
    export = made_up_export(2000, 12_000)  # as the bundled one was made
    people, tested = export.patients, export.results["Patient no"]
    assert answers.questions == [(~people["Patient no"].isin(tested)).sum()]
    press(page.steps.buttons["patients"])
    press(page.patients.proposal)
    left = (people["Previous CVD"] == "no").sum()
    assert page.patients.rows[0].left.text() == f"{left:,} patients"
    press(page.steps.buttons["outcome"])
    choose(page.outcome.target, "Event date")
    choose(page.outcome.follow_up.horizon.usual, "5y")
    window.open_page("train")._show_settings(QUICK)
    press(window.open_page("train").train_button)
    card = window.workspace.draft.card
    assert (card.study.patients.used, card.outcome.within_days) == (left, 1826)
    assert card.evidence.auc.value > 0.68
    steps = {words: rows for words, rows, _ in row_flow(card)}
    assert steps["left out for not meeting the condition “Previous CVD is not yes”"] == 2000 - left


def test_a_condition_that_leaves_nobody_is_explained_and_can_be_mended(
    window, page, clinic, press, choose, qtbot, settle
):
    press(page.steps.buttons["patients"])
    choose(page.patients.add, "sex")
    page.patients.rows[1].toggle("female")
    settle()
    typed = page.patients.rows[0].typed
    for text, words in (("400", "leaves nobody"), ("50", "Ready to train")):
        typed.selectAll()
        qtbot.keyClicks(typed, text)
        qtbot.keyClick(typed, Qt.Key.Key_Return)
        settle()
        assert words in page.questions.text() and len(page.patients.rows) == 2
    assert window.workspace.data.flow.rows_used == len(
        pd.read_csv(clinic).query("age >= 50 and sex == 'female'")
    )
    press(page.patients.visits[Visit.FIRST])
    assert "which rows are one patient's" in page.questions.text()


def test_a_key_that_does_not_match_is_explained_and_can_be_mended(
    window, page, opened, choose, answers, press, tmp_path
):
    patients, results = write_files(made_up_export(60, 400), tmp_path)
    table = pd.read_csv(results).rename(columns={"Patient no": "<b>Ref"})
    table.assign(**{"Patient no": range(len(table))}).to_csv(results, index=False)
    opened(patients)
    press(page.steps.buttons["files"])
    answers.open_file = results
    press(page.files.join_file)
    assert "No patient of “Patient no” was found" in page.questions.text()
    choose(page.files.cards[0].key, "<b>Ref")
    assert "Creatinine" in window.workspace.data.table.names
    assert all(
        label.textFormat() == Qt.TextFormat.PlainText
        for label in page.findChildren(QLabel)
        if "<b>" in label.text()
    )
    press(page.files.cards[0].remove)
    assert "Creatinine" not in window.workspace.data.table.names


def test_several_columns_are_changed_at_once(window, page, clinic, press, choose):
    press(page.steps.buttons["columns"])
    page.columns.select("age", "sex", "cholesterol")
    choose(page.columns.editor.use, Use.FORCE)
    assert window.workspace.data.ready.forced == ("age", "sex", "cholesterol")
    press(page.columns.editor.in_time)
    assert not {"age", "sex", "cholesterol"} & {
        each.name for each in window.workspace.data.ready.measurements
    }


def test_a_blank_outcome_can_be_said_to_mean_no(window, page, opened, choose, press, tmp_path):
    table = pd.read_csv(SAMPLE)
    table.assign(disease=table.disease.map({"yes": "x"})).to_csv(tmp_path / "t.csv", index=False)
    opened(tmp_path / "t.csv")
    choose(page.outcome.target, "disease")
    press(page.questions.open.notices[0].buttons[0])
    assert window.workspace.data.ready.outcomes.class_sizes == (139, 164)


def test_reopening_a_table_brings_back_its_choices_and_its_model(
    window, page, clinic, opened, press, settle, tmp_path
):
    workspace = window.workspace
    window.open_page("train")._show_settings(QUICK)
    press(window.open_page("train").train_button)
    window.open_page("results").choose(workspace.draft.card.study.chosen.candidate, 0.3)
    settle()
    plan, version = workspace.data.prepared.asked, workspace.draft.version
    opened(shutil.copy(MADE_UP_EXPORT, tmp_path / "another.xlsx"))
    window.open_page("train").use_preset("paper")
    # Nothing was closed or saved, as after a crash, and the file has a new name.
    assert opened(clinic.rename(tmp_path / "moved.csv")).prepared.asked == plan
    press(page.continue_button)
    assert (window.current, workspace.draft.version) == ("results", version)
    assert (workspace.draft.card.threshold, workspace.study.settings) == (0.3, QUICK)
    window.open_page("data").start_afresh()
    settle()
    assert not opened(tmp_path / "moved.csv").plan.conditions


def test_a_new_export_asks_only_about_what_changed(
    window, page, clinic, press, settle, answers, tmp_path
):
    window.open_page("train")._show_settings(QUICK)
    press(window.open_page("train").train_button)
    table = pd.read_csv(clinic)[:250].rename(columns={"age": "years"})
    table.assign(ward=["a", "b"] * 125).to_csv(tmp_path / "new.csv", index=False)

    def answer(dialog):
        asked = {each.question.column: each for each in dialog.questions.notices}
        assert set(asked) == {"age", "years", "ward"} and not dialog.go_on.isEnabled()
        next(each for each in asked["age"].buttons if "years" in each.text()).click()
        assert [each.question.column for each in dialog.questions.notices] == ["ward"]
        return dialog.go_on.isEnabled()

    answers.open_file, answers.run = tmp_path / "new.csv", answer
    window.open_page("data").run_on_new_export()
    settle()
    audit = window.workspace.data
    assert audit.flow.rows_used == (table.years >= 40).sum()
    assert {name for name, _ in audit.flow.columns_left_out} == {"thallium", "ward"}
    press(page.continue_button)
    cards = {
        card.accessibleName(): card for card in window.open_page("results").findChildren(TableCard)
    }
    rows = cards["Beside the earlier model"].table.rows
    assert (rows.text(0, 1), rows.text(0, 2)) == ("clinic.csv", "new.csv")


def test_a_study_whose_table_has_moved_asks_for_it(
    window, page, clinic, opened, settle, answers, tmp_path
):
    plan, answers.save_file = window.workspace.data.prepared.asked, tmp_path / "saved"
    page.save_study()
    page.export_cohort()
    settle()
    assert len(pd.read_csv(tmp_path / "saved.csv")) == window.workspace.data.flow.rows_used
    opened(SAMPLE)
    answers.open_file, answers.run = clinic.rename(tmp_path / "elsewhere.csv"), lambda _: True
    audit = opened(tmp_path / "saved.hfsdr-study")
    assert (audit.table.path.name, audit.prepared.asked) == ("elsewhere.csv", plan)


def test_a_damaged_kept_study_does_not_bar_the_table(clinic, opened, tmp_path, answers):
    (kept,) = (tmp_path / "home" / "studies").iterdir()
    kept.write_text(kept.read_text()[:200])
    assert not opened(clinic).plan.conditions and not answers.errors
