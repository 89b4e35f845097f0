"""How long each job takes through the window, its longest stall, and how soon Cancel ends it.

Usage: xvfb-run -a python benchmarks/window.py [TABLE TARGET | form]
A stall is a gap between the ticks of a 5 ms timer on the GUI thread. Beside it stands the most
processor time that this thread took in one gap, which waiting for a core does not lengthen.
"""

import gc
import os
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from made_up import write_table, write_wide_table
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QTabWidget, QWidget
from timing import data_folder

from app.main import lighten_imports
from ui.application import create_application
from ui.responsiveness import Housekeeper, has_waiting_work, make_qt_classes
from ui.widgets import dialogs
from ui.window import MainWindow

_CANCELS = 3
_LONGEST_CANCELLED = 3.0  # seconds into a job
_MOST_TYPED = 160
_PATIENT = {"age": "4 May 1970", "sex": "f", "systolic": "152/94", "cholesterol": "240 mg/dl"}
_PATIENT |= {"hdl": "1,2", "egfr": "70", "bmi": "27", "glucose": "100", "heart_rate": "70"}


class Watch:
    def __init__(self, window: MainWindow) -> None:
        self.jobs = window.workspace.jobs
        self.last, self.stall = time.perf_counter(), 0.0
        self.worked, self.work = time.thread_time(), 0.0
        self.timer = QTimer(window, interval=5, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self._tick)
        self.timer.start()

    def _tick(self) -> None:
        now = time.perf_counter()
        self.last, self.stall = now, max(self.stall, now - self.last)
        worked = time.thread_time()
        self.worked, self.work = worked, max(self.work, worked - self.worked)

    def wait(self, seconds: float) -> None:
        loop = QEventLoop()
        QTimer.singleShot(round(1000 * seconds), loop.quit)
        loop.exec()

    def run(self, action: Callable[[], object]) -> tuple[float, str]:
        """Return the seconds until the worker is idle again, and the longest stall on the way."""
        self.wait(0.05)
        started, self.stall, self.work = time.perf_counter(), 0.0, 0.0
        action()
        self.wait(0.01)
        while self.jobs.busy:
            self.wait(0.005)
        seconds = time.perf_counter() - started
        self.wait(0.12)
        while has_waiting_work():
            self.wait(0.03)
        return seconds, f"{1000 * self.stall:.0f} ({1000 * self.work:.0f})"

    def report(self, subject: str, job: str, action: Callable[[], object]) -> None:
        seconds, stall = self.run(action)
        print(f"| {subject} | {job} | {seconds:.2f} | {stall} | |", flush=True)

    def type_patient(self, form: QWidget) -> None:
        """Answer each field as Enter leads to it, with a turn for every key."""
        text, answered = "A patient", set()
        while len(answered) < _MOST_TYPED:
            for key in (*text, Qt.Key.Key_Return):
                QTest.keyClick(QApplication.focusWidget(), key)
                self.wait(0.012)
            focus = QApplication.focusWidget()
            name = next((key for key, field in form.fields.items() if field.editor is focus), None)
            if name is None or name in answered:
                break
            answered.add(name)
            is_question = "|no|yes" in name
            text = "n" if is_question else "1" if "marker" in name else _PATIENT.get(name, "")
        self.wait(0.2)

    def slowest_cancel(self, action: Callable[[], object], seconds: float) -> tuple[float, str]:
        """Of cancels at moments spread over a job that takes so many seconds."""
        slowest, stages = (0.0, ""), [""]
        for moment in range(_CANCELS):
            action()
            self.wait(0.01)
            if job := self.jobs.running:
                job.updated.connect(lambda update: stages.append(update.stage))
                self.wait(min(seconds, _LONGEST_CANCELLED) * (moment + 0.3) / _CANCELS)
                started = time.perf_counter()
                job.cancel()
                while job.active:
                    self.wait(0.002)
                slowest = max(slowest, (time.perf_counter() - started, stages[-1]))
            self.run(lambda: None)
        return slowest


def measure(window: MainWindow, watch: Watch, table: Path, target: str, folder: Path) -> None:
    """Take a table from the Data page to its saved scores."""
    workspace, step = window.workspace, partial(watch.report, table.name)

    def job(name: str, page: str, action: Callable[..., object]) -> None:
        """Show a page, time its job, and cancel that at several moments."""
        step(f"Show {page.title()}", partial(workspace.go_to, page))
        start = partial(workspace.go_to, page, action)
        seconds, stall = watch.run(start)
        wait, stage = watch.slowest_cancel(start, seconds)
        slowest = f"{1000 * wait:.0f} ({stage})" if stage else ""
        print(f"| {table.name} | {name} | {seconds:.2f} | {stall} | {slowest} |", flush=True)

    job("Open", "data", lambda page: page.open_table(table, target))
    steps = window.open_page("data").steps
    for each in steps.buttons:
        step(f"Data: {each}", partial(steps.open, each))
    if workspace.data.table.rows < 10_000:
        job("Compare", "compare", lambda page: page.start())
    job("Train", "train", lambda page: page.start())
    if workspace.draft is None:
        watch.run(partial(workspace.go_to, "train", lambda page: page.start()))
    step("Show Results", partial(workspace.go_to, "results"))
    results = window.open_page("results")
    look_at_tabs(watch, table.name, "Results", results.tabs)
    dialogs.save_file = lambda *_: folder / "report.pdf"
    dialogs.run = lambda dialog: dialog.tick_all.click() or True  # every input is known in time
    step("Save the report", results.report_button.click)
    watch.run(partial(workspace.open_model, workspace.library.add(_worded(workspace.draft))))
    step("Show Models", partial(workspace.go_to, "models"))
    step("Open for scoring", partial(workspace.go_to, "batch", lambda page: page.open_path(table)))
    job("Score", "batch", lambda page: page.score())
    watch.run(partial(workspace.go_to, "batch", lambda page: page.score()))
    dialogs.save_file = lambda *_: folder / "scored.csv"
    step("Save the scores", window.open_page("batch").save)


def look_at_tabs(watch: Watch, subject: str, name: str, tabs: QTabWidget) -> None:
    for tab in (*range(1, tabs.count()), 0):
        watch.report(subject, f"{name}: {tabs.tabText(tab)}", partial(tabs.setCurrentIndex, tab))


def measure_validation(window: MainWindow, watch: Watch, table: Path) -> None:
    """Validate an equation on the Framingham table."""
    from hfsdr_core.model.file import load_model
    from ui.evidence.validation import ValidationDialog

    step, model = partial(watch.report, "Validation"), load_model(Path("eq:framingham-bmi"))
    watch.run(partial(window.workspace.go_to, "data", lambda p: p.open_table(table, "TenYearCHD")))
    step("Show the dialog", lambda: ValidationDialog(window.workspace, model, window).show())
    dialog = window.findChild(ValidationDialog)
    step("Match the table", dialog.use_open_table)
    step("Validate", dialog.validate_button.click)
    look_at_tabs(watch, "Validation", "Tab", dialog.report.tabs)
    dialog.reject()
    window.activateWindow()


def measure_form(window: MainWindow, watch: Watch, folder: Path) -> None:
    """Enter a patient on an equation, on a model of ten inputs and on one of 300."""
    from hfsdr_core.model.file import load_model

    workspace, paths = window.workspace, {"PREVENT": Path("eq:prevent-ascvd-10y")}
    tables = {
        "10 inputs": (write_table(folder / "long.csv", 3000), "xgb"),
        "300 inputs": (write_wide_table(folder / "wide.csv", 1500, 300), "lr"),
    }
    for name, (table, classifier) in tables.items():
        paths[name] = workspace.library.add(_trained(table, classifier))
    gc.freeze()  # The window's own training would have imported its code in that way.
    models = {path: load_model(path) for path in paths.values()}
    dialogs.save_file = lambda *_: folder / "risk.pdf"

    step = watch.report

    def use(path: Path) -> None:
        workspace.use_model(models[path], path)
        workspace.go_to("patient")

    for name, path in paths.items():
        step(name, "Show the form", partial(use, path))
        page = window.open_page("patient")
        step(name, "New patient", page.new_patient)
        step(name, "Type a patient", partial(watch.type_patient, page.form))
        assert page.result
        look_at_tabs(watch, name, "Tab", page.why.tabs)
        step(name, "Save the PDF", page.save_pdf)
    batch = window.open_page("batch")
    step("300 inputs", "Match a list", partial(batch.open_path, tables["300 inputs"][0]))
    step("300 inputs", "Next inputs", batch.check.matching.later_button.click)
    step("300 inputs", "Score the list", batch.score)
    use(paths["PREVENT"])
    step("Four models", "Show Models", partial(workspace.go_to, "models"))
    workspace.go_to("patient")
    others = [paths["10 inputs"], Path("eq:framingham"), Path("eq:pce")]
    beside = {path: load_model(path) for path in others}
    step("Four models", "Show the form", partial(workspace.keep_beside, beside))
    page.new_patient()
    step("Four models", "Type a patient", partial(watch.type_patient, page.form))
    step("Four models", "Start clinic mode", partial(workspace.set_clinic_mode, beside))


def _trained(table: Path, classifier: str) -> object:
    from hfsdr_core.study.run import run_study
    from hfsdr_core.study.settings import Settings
    from hfsdr_core.tables.audit import audit_table
    from hfsdr_core.tables.plan import Plan
    from hfsdr_core.tables.reader import read_table

    cohort = audit_table(read_table(table), Plan("event")).cohort()
    settings = Settings(routes=("all",), classifiers=(classifier,), repeats=1)
    return _worded(run_study(cohort, settings).recommended)


def _worded(model: object) -> object:
    return model.changed(purpose=replace(model.card.purpose, outcome="the event"))


def main(folder: Path) -> None:
    os.environ["HFSDR_HOME"] = str(folder)
    lighten_imports()
    application = create_application()
    Housekeeper(application)
    dialogs.confirm = lambda *_: True
    window = MainWindow()
    window.resize(1280, 720)
    window.show()
    window.activateWindow()
    watch = Watch(window)
    ready = QEventLoop()
    QTimer.singleShot(0, partial(make_qt_classes, window, ready.quit))
    ready.exec()
    print(
        "| Table | Job | Seconds | Longest stall (work), ms | Slowest cancel, ms |\n"
        + "|---" * 5
        + "|"
    )
    watch.report("Launch", "Import the pages", window.load_in_background)
    tables = (
        [(Path(sys.argv[1]), sys.argv[2])]
        if sys.argv[2:]
        else []
        if sys.argv[1:]
        else [
            (data_folder() / "framingham.csv", "TenYearCHD"),
            (data_folder() / "cardio_train.csv", "cardio"),
            (write_table(folder / "million.csv", 1_000_000), "event"),
        ]
    )
    for table, target in tables:
        measure(window, watch, table, target, folder)
    if not sys.argv[1:]:
        measure_validation(window, watch, data_folder() / "framingham.csv")
    if not sys.argv[2:]:
        measure_form(window, watch, folder)
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
