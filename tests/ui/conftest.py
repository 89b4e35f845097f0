"""The real window, with its blocking dialogs answered by the test."""

import gc
import os
import sys
import threading
from dataclasses import dataclass, field

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, Qt
from PySide6.QtWidgets import QApplication

from hfsdr_core.errors import InputError
from hfsdr_core.model.file import load_model
from hfsdr_core.model.library import Library
from tests.clinic import clinic_file
from tests.ui.keyboard import press
from ui.application import create_application
from ui.pages.results.confirm_inputs import ConfirmInputsDialog
from ui.widgets import dialogs
from ui.window import MainWindow


@dataclass
class Answers:
    """What the user would answer, and what they were shown."""

    open_file: object = None
    save_file: object = None
    confirm: bool = True
    ask_text: object = None
    run: object = None  # a function of the dialog; without one, dialogs are declined
    confirms_inputs: bool = True  # otherwise that dialog goes to `run` like any other
    errors: list = field(default_factory=list)
    questions: list = field(default_factory=list)


@pytest.fixture(scope="session")
def qapp():
    return create_application(os.environ.get("QT_QPA_PLATFORM", "offscreen"))


@pytest.fixture
def answers(monkeypatch):
    given = Answers()

    def confirm(parent, question, detail, *buttons):
        given.questions.append(question)
        return given.confirm

    def run(dialog):
        if accepted := given.confirms_inputs and isinstance(dialog, ConfirmInputsDialog):
            dialog.tick_all.click()
        accepted = accepted or bool(given.run and given.run(dialog))
        dialog.deleteLater()
        return accepted

    patches = {
        "open_file": lambda *_, **__: given.open_file,
        "ask_text": lambda *_, **__: given.ask_text,
        "show_error": lambda parent, error: given.errors.append(error),
        "confirm": confirm,
        "run": run,
    }
    for name, patch in patches.items():
        monkeypatch.setattr(dialogs, name, patch)
    # Only the system's own dialog, so that the checks on the chosen name still run.
    monkeypatch.setattr(
        dialogs.QFileDialog, "getSaveFileName", lambda *_: (str(given.save_file or ""), "")
    )
    return given


@pytest.fixture
def window(qtbot, answers, monkeypatch, tmp_path):
    monkeypatch.setenv("HFSDR_HOME", str(tmp_path / "home"))
    threads = set(threading.enumerate())
    gc.disable()  # as in the product: a widget must not be collected on the worker
    shown = MainWindow()
    shown.resize(1280, 720)
    shown.show()
    shown.activateWindow()
    yield shown
    shown.workspace.jobs.close()
    shown.hide()
    shown.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(0)
    gc.enable()
    for thread in set(threading.enumerate()) - threads:
        thread.join(2)
        assert not thread.is_alive(), f"{thread.name} outlived the window"


@pytest.fixture
def settle(qtbot, window):
    """Wait until no job is left, nor any that a finished one went on to start."""

    def wait(seconds=120):
        for _ in range(2):
            qtbot.waitUntil(lambda: not window.workspace.jobs.busy, timeout=seconds * 1000)
            qtbot.wait(1)

    return wait


@pytest.fixture
def open_form(window, qtbot):
    def show(path=None):
        path = Library().import_file(path or clinic_file())
        window.workspace.use_model(load_model(path), path)
        page = window.open_page("patient")
        qtbot.waitUntil(lambda: QApplication.focusWidget() is page.form.name.line)
        qtbot.waitUntil(page.form.isVisible)
        assert page.form.fields
        return page

    return show


@pytest.fixture
def enter(qtbot):
    """Type a new patient by keyboard alone, into whatever has the focus."""

    def type_in(page, answers, name=""):
        qtbot.keyClick(
            QApplication.focusWidget(), Qt.Key.Key_N, Qt.KeyboardModifier.ControlModifier
        )
        press(qtbot, name)
        for each in page.form.fields.values():
            if each.editor.hasFocus():
                press(qtbot, answers.get(each.question.needed.measurement.name, ""))

    return type_in


@pytest.fixture
def next_run(window, qtbot):
    """Closes the window and starts another, as the program does."""
    started = []

    def start():
        window.close()
        later = MainWindow()
        started.append(later)
        later.show()
        later.load_in_background()
        qtbot.waitUntil(lambda: not later.workspace.jobs.busy, timeout=30_000)
        return later

    yield start
    for later in started:
        later.close()
        later.deleteLater()


@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_runtest_call(item):
    """As in the product, an uncaught InputError is a dialog. pytest-qt fails on any other."""
    fail = sys.excepthook

    def hook(kind, error, trace):
        if isinstance(error, InputError) and "answers" in item.funcargs:
            dialogs.show_error(None, error)
        else:
            fail(kind, error, trace)

    sys.excepthook = hook
    try:
        return (yield)
    finally:
        sys.excepthook = fail
