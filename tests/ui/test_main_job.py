"""Open, train, read the results and save, through the real window."""

import shutil
import threading
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from hfsdr_core.errors import InputError
from hfsdr_core.model.file import load_model
from hfsdr_core.model.record import Candidate
from hfsdr_core.study import run
from hfsdr_core.study.settings import PRESETS, described
from resources.bundled import SAMPLE
from ui.evidence.threshold import ThresholdPanel
from ui.pages.results.candidates import CandidatesPanel
from ui.pages.results.costs import CostsPanel
from ui.plots.card import PlotCard
from ui.questions import choose_table
from ui.widgets import dialogs
from ui.widgets.cards import Tabs


@pytest.fixture
def train(window, settle):
    window.open_page("data").open_table(SAMPLE, "disease")
    settle()
    return window.open_page("train")


@pytest.fixture
def results(train, window, settle):
    train.expert.set_open()
    train.form.fields["classifiers"].write(("lr", "nb", "knn"))
    train.start()
    settle()
    return window.open_page("results")


@pytest.fixture
def held(monkeypatch):
    """Keeps a study in its search until it is cancelled or let go."""
    entered, release, search = threading.Event(), threading.Event(), run.find_winner

    def waiting(cv, progress):
        entered.set()
        while not release.wait(0.005):
            progress.check()
        return search(cv, progress)

    monkeypatch.setattr(run, "find_winner", waiting)
    return entered, release


def click(qtbot, button):
    assert button.isVisible() and button.isEnabled()
    qtbot.mouseClick(button, Qt.MouseButton.LeftButton)


def describe(dialog):
    dialog.name.setText("<b>Clinic</b>")
    dialog.disease.setText("narrowed arteries")
    dialog.population.setText("adults with chest pain")
    assert not dialog.ok.isEnabled()
    dialog.when.setCurrentIndex(1)
    assert not dialog.ok.isEnabled()
    dialog.span.setText("10 years")
    return dialog.ok.isEnabled()


def tab(results, title, kind):
    titles = [results.tabs.tabText(at) for at in range(results.tabs.count())]
    results.tabs.setCurrentIndex(titles.index(title))
    return next(each for each in results.tabs.findChildren(kind) if each.isVisible())


def test_open_train_cancel_train_save(window, qtbot, settle, answers, held, sample_model):
    (entered, release), workspace = held, window.workspace
    answers.open_file = SAMPLE
    choose_table(workspace, window)
    settle()
    click(qtbot, window.open_page("data").continue_button)
    assert window.current == "train"
    train, endings = window.open_page("train"), []

    click(qtbot, train.train_button)
    train.job.ended.connect(lambda: endings.append("ended"))
    qtbot.waitUntil(entered.is_set, timeout=60_000)
    assert not train.train_button.isEnabled()
    click(qtbot, train.progress.cancel_button)
    settle()
    assert (endings, workspace.draft, window.current) == (["ended"], None, "train")

    release.set()
    click(qtbot, train.train_button)
    settle()
    assert window.current == "results"
    results, answers.run = window.open_page("results"), describe
    click(qtbot, results.save_button)
    settle()
    saved = load_model(workspace.model_path)
    assert saved.card.purpose.outcome == "narrowed arteries within 10 years"
    assert saved.version == load_model(sample_model).version  # the command's model
    assert "<b>Clinic</b>" in results.saved.text()
    assert window.close()
    assert (answers.questions, answers.errors) == ([], [])


def test_closing_in_the_middle_of_a_study_is_safe(train, window, qtbot, answers, held):
    train.start()
    qtbot.waitUntil(held[0].is_set, timeout=60_000)
    answers.confirm = False
    assert not window.close() and train.running
    answers.confirm = True
    assert window.close()
    qtbot.wait(20)
    assert window.workspace.draft is None


def test_another_table_cancels_the_study(train, window, qtbot, settle, held):
    train.start()
    qtbot.waitUntil(held[0].is_set, timeout=60_000)
    window.workspace.set_data(window.workspace.data)
    held[1].set()
    settle()
    assert window.workspace.study is None


def test_an_unsaved_model_is_not_lost_without_a_question(results, train, window, answers):
    draft, answers.confirm = window.workspace.draft, False
    train.start()
    assert not train.running
    assert not window.close()
    assert (len(answers.questions), window.workspace.draft) == (2, draft)


def test_a_failed_save_loses_nothing(results, window, answers, settle, monkeypatch):
    def refuse(*_, **__):
        raise InputError("The disk is full.", "Free some space.")

    monkeypatch.setattr(window.workspace.library, "add", refuse)
    answers.run = describe
    results.save()
    settle()
    assert [error.cause for error in answers.errors] == ["The disk is full."]
    assert (window.workspace.draft.name, window.workspace.draft_saved) == ("<b>Clinic</b>", False)


def test_the_form_has_every_setting_and_follows_the_presets(train, settle):
    train.expert.set_open()
    assert list(train.form.fields) == [name for name, _ in described()]
    for name, preset in PRESETS.items():
        train.presets[name].click()
        assert train.form.settings() == preset.settings
    train.form.fields["relevance_weight"].write(0.3)
    settle()
    assert not any(choice.isChecked() for choice in train.presets.values())
    assert "add up to 1.3" in train.plan_notice.text()
    with pytest.raises(InputError, match="add up"):
        train.start()


def test_every_plot_draws_and_exports(results, answers, tmp_path):
    exported = set()

    def export_visible():
        for card in results.findChildren(PlotCard):
            if card.isVisible():
                answers.save_file = tmp_path / f"{len(exported)}.svg"
                card.export(dialogs.SVG, "svg")
                assert "<path" in answers.save_file.read_text(encoding="utf-8")
                exported.add(card.title.text())

    for at in range(results.tabs.count()):
        results.tabs.setCurrentIndex(at)
        export_visible()
    inner = tab(results, "Tests and method", Tabs)
    for at in range(inner.count()):
        inner.setCurrentIndex(at)
        export_visible()
    assert exported >= {"Explained variance", "Loadings", "Correlations", "Mutual information"}
    assert exported >= {"What more tests add", "The classifiers side by side"}


def test_choices_by_hand_are_kept_together_and_saved(results, window, qtbot, answers, settle):
    def price(dialog):
        dialog.fields["thallium"].setText("dear")
        assert not dialog.ok.isEnabled()
        dialog.fields["thallium"].setText("250,5")
        return dialog.ok.isEnabled()

    answers.run = price
    tab(results, "Tests and method", CostsPanel).ask_costs()
    window.open_page("train").start()
    settle()
    tab(results, "Threshold", ThresholdPanel).threshold_chosen.emit(0.2)
    settle()
    picker = tab(results, "Tests and method", CostsPanel).picker
    picker.table.select_row(0)
    click(qtbot, picker.use_button)
    settle()
    answers.run = describe
    results.save()
    settle()
    card = load_model(window.workspace.model_path).card
    assert (card.threshold, card.study.costs) == (0.2, {"thallium": 250.5})
    assert card.evidence.threshold == 0.2
    assert (len(card.inputs), card.study.chosen_by_hand) == (1, True)


def test_no_export_replaces_the_table_that_was_trained_on(window, settle, answers, tmp_path):
    answers.save_file = table = Path(shutil.copy(SAMPLE, tmp_path / "clinic.csv"))
    window.open_page("data").open_table(table, "disease")
    settle()
    window.open_page("train").leaderboard.table.export()
    assert "never overwritten" in answers.errors[0].cause
    assert table.read_bytes() == SAMPLE.read_bytes()


def test_results_follow_what_becomes_of_the_saved_model(
    results, window, answers, settle, sample_model
):
    workspace, answers.run = window.workspace, describe
    results.save()
    settle()
    path = workspace.model_path
    workspace.use_model(load_model(sample_model), sample_model)
    assert "not in use" in results.saved.text() and not results.patient_button.isVisible()
    path.unlink()
    workspace.library_changed.emit()
    assert not results.saved.isVisible() and results.save_button.isEnabled()


def test_a_new_threshold_is_not_overtaken_by_saving(results, window, settle):
    panel = tab(results, "Threshold", ThresholdPanel)
    panel.slider.setValue(3)
    panel.use_button.setFocus()
    panel.use_button.click()
    assert not results.save_button.isEnabled()
    settle()
    assert results.save_button.isEnabled()
    assert results.isAncestorOf(window.focusWidget())


def test_an_unsaved_model_is_offered_to_whoever_wants_a_risk(results, window):
    buttons = window.open_page("patient").findChildren(QPushButton)
    next(each for each in buttons if each.text() == "Go to Results").click()
    assert window.current == "results"


def test_bare_codes_are_pointed_out_before_training(train, window, settle, tmp_path):
    assert not train.codes_notice.isVisible()
    coded = SAMPLE.read_text("utf-8").replace("female", "0").replace("male", "1")
    (tmp_path / "coded.csv").write_text(coded, "utf-8")
    window.open_page("data").open_table(tmp_path / "coded.csv", "disease")
    settle()
    assert "Sex are codes" in window.open_page("train").codes_notice.text()


def test_nothing_is_cut_off_at_double_scale(results, train, window, qtbot, settle, answers):
    def check(page):
        settle()
        qtbot.waitUntil(lambda: not page.scroll_area.horizontalScrollBar().maximum(), timeout=2000)

    window.resize(960, 540)
    answers.run = describe
    results.save()
    for at in range(results.tabs.count()):
        results.tabs.setCurrentIndex(at)
        check(results)
    for name in ("train", "compare", "patient", "models"):
        check(window.open_page(name))


def test_saving_neighbours_takes_consent(results, window, answers, settle):
    board = [each.candidate for each in window.workspace.draft.card.study.leaderboard]
    inner = tab(results, "Tests and method", Tabs)
    inner.setCurrentIndex(1)
    picker = inner.findChild(CandidatesPanel).picker
    picker.table.select_row(board.index(Candidate("all", "none", None, "knn")))
    picker.use_button.click()
    settle()

    def consent(dialog):
        assert not describe(dialog)
        dialog.consent.setChecked(True)
        return dialog.ok.isEnabled()

    answers.run = consent
    results.save()
    settle()
    assert load_model(window.workspace.model_path).predictor.holds_rows
