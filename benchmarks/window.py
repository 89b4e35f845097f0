"""How long each job takes through the window, its longest stall, and how soon Cancel ends it.

Usage: xvfb-run -a python benchmarks/window.py [TABLE TARGET]
A stall is a gap between the ticks of a 5 ms timer on the GUI thread.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from made_up import write_table
from PySide6.QtCore import QEventLoop, Qt, QTimer
from timing import data_folder

from app.main import SkipImportsOnSight
from ui.application import create_application
from ui.responsiveness import Housekeeper
from ui.widgets import dialogs
from ui.window import MainWindow

_CANCELS = 5


class Watch:
    def __init__(self, window: MainWindow) -> None:
        self.jobs = window.workspace.jobs
        self.last, self.stall = time.perf_counter(), 0.0
        self.timer = QTimer(window, interval=5, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self._tick)
        self.timer.start()

    def _tick(self) -> None:
        now = time.perf_counter()
        self.last, self.stall = now, max(self.stall, now - self.last)

    def wait(self, seconds: float) -> None:
        loop = QEventLoop()
        QTimer.singleShot(round(1000 * seconds), loop.quit)
        loop.exec()

    def run(self, action: Callable[[], object]) -> tuple[float, float]:
        """Seconds until the worker is idle again, and the longest stall on the way."""
        self.wait(0.05)
        started, self.stall = time.perf_counter(), 0.0
        action()
        self.wait(0.01)
        while self.jobs.busy:
            self.wait(0.005)
        seconds = time.perf_counter() - started
        self.wait(0.1)
        return seconds, self.stall

    def slowest_cancel(self, action: Callable[[], object], seconds: float) -> tuple[float, str]:
        """Of cancels at moments spread over a job that takes so many seconds."""
        slowest, stages = (0.0, ""), [""]
        for moment in range(_CANCELS):
            action()
            self.wait(0.01)
            if job := self.jobs.running:
                job.updated.connect(lambda update: stages.append(update.stage))
                self.wait(seconds * (moment + 0.3) / _CANCELS)
                started = time.perf_counter()
                job.cancel()
                while job.active:
                    self.wait(0.002)
                slowest = max(slowest, (time.perf_counter() - started, stages[-1]))
            self.run(lambda: None)
        return slowest


def measure(window: MainWindow, watch: Watch, table: Path, target: str, folder: Path) -> None:
    workspace = window.workspace

    def job(name: str, page: str, action: Callable[..., object], cancel: bool = True) -> None:
        watch.run(partial(workspace.go_to, page))
        start = partial(workspace.go_to, page, action)
        seconds, stall = watch.run(start)
        wait, stage = watch.slowest_cancel(start, seconds) if cancel else (0.0, "")
        slowest = f"{1000 * wait:.0f} ({stage})" if stage else ""
        print(
            f"| {table.name} | {name} | {seconds:.2f} | {1000 * stall:.0f} | {slowest} |",
            flush=True,
        )

    def look_at_results(page: object) -> None:
        for tab in range(page.tabs.count()):
            QTimer.singleShot(300 * tab, partial(page.tabs.setCurrentIndex, tab))
        watch.wait(0.3 * page.tabs.count())
        page.tabs.setCurrentIndex(0)

    job("Open", "data", lambda page: page.open_table(table, target))
    job("Compare", "compare", lambda page: page.start())
    job("Train", "train", lambda page: page.start())
    if workspace.draft is None:
        watch.run(partial(workspace.go_to, "train", lambda page: page.start()))
    job("Every tab of Results", "results", look_at_results, cancel=False)
    watch.run(partial(workspace.open_model, workspace.library.add(workspace.draft)))
    job("Open for scoring", "batch", lambda page: page.open_path(table), cancel=False)
    job("Score", "batch", lambda page: page.score())
    watch.run(partial(workspace.go_to, "batch", lambda page: page.score()))
    dialogs.save_file = lambda *_: folder / "scored.csv"
    job("Save the scores", "batch", lambda page: page.save())


def main(folder: Path) -> None:
    sys.meta_path.insert(0, SkipImportsOnSight())
    os.environ["HFSDR_HOME"] = str(folder)
    application = create_application()
    Housekeeper(application)
    dialogs.confirm = lambda *_: True
    window = MainWindow()
    window.resize(1280, 720)
    window.show()
    watch = Watch(window)
    watch.run(window.load_in_background)
    print("| Table | Job | Seconds | Longest stall, ms | Slowest cancel, ms |\n" + "|---" * 5 + "|")
    tables = (
        [(Path(sys.argv[1]), sys.argv[2])]
        if sys.argv[1:]
        else [
            (data_folder() / "framingham.csv", "TenYearCHD"),
            (data_folder() / "cardio_train.csv", "cardio"),
            (write_table(folder / "million.csv", 1_000_000), "event"),
        ]
    )
    for table, target in tables:
        measure(window, watch, table, target, folder)
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
