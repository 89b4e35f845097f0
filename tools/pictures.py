"""Takes the manual's pictures from the real window, on made-up and bundled data.

python -m tools.pictures            # all of them
python -m tools.pictures nurse      # or some of: practice, export, paper, nurse
"""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from PySide6.QtCore import QEventLoop, QPoint, QRect, QSize, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QTabBar

from hfsdr_core.catalogues import ENGLISH, LANGUAGES
from hfsdr_core.language import formatted, tr, translated
from resources.bundled import DOCS, MADE_UP_EXPORT, SAMPLE, SAMPLE_TARGET
from tests.practice import as_tables, made_up
from tests.practice_list import EQUATION, HEADERS, practice_list
from ui.application import ensure_application
from ui.first_risk import use_equation
from ui.preferences import Preferences
from ui.window import MainWindow

_COLOURS = 128  # a third of the size of a full-colour picture, and as sharp


class Sitting:
    """One run of the window, worked by the words that are on show."""

    def __init__(self) -> None:
        self.window = MainWindow()
        self.window.resize(1280, 720)
        self.window.show()
        self.window.activateWindow()

    def wait(self) -> None:
        for _ in range(3):
            _pause(60)
            while self.window.workspace.jobs.busy:
                _pause(20)

    def press(self, words: str) -> None:
        """Press the button, or open the tab, whose name starts with these words."""
        for each in self._on_show(QAbstractButton):
            if (each.accessibleName() or each.text()).startswith(words):
                each.click()
                return self.wait()
        for bar in self._on_show(QTabBar):
            if words in (titles := [bar.tabText(at) for at in range(bar.count())]):
                bar.setCurrentIndex(titles.index(words))
                return self.wait()
        raise LookupError(words)

    def choose(self, entry: str) -> None:
        box = next(each for each in self._on_show(QComboBox) if each.findText(entry) >= 0)
        box.setCurrentText(entry)
        box.activated.emit(box.currentIndex())
        self.wait()

    def enter(self, *texts: str) -> None:
        for text in texts:
            QTest.keyClicks(QApplication.focusWidget(), text)
            QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return)
        self.wait()

    def take(self, name: str, height: int = 720) -> None:
        """Save the top of the page that is showing. With the rail, its words would be too small."""
        _pause(500)  # Some parts are drawn only once the typing has stopped.
        self.wait()
        path = DOCS / "images" / f"{name}.png"
        page = self.window.open_page(self.window.current)
        size = QSize(page.width(), min(height, page.height()))
        self.window.grab(QRect(page.mapTo(self.window, QPoint()), size)).save(str(path))
        Image.open(path).convert("RGB").quantize(_COLOURS, kmeans=1).save(path, optimize=True)

    def _on_show(self, kind: type) -> list:
        return [each for each in self.window.findChildren(kind) if each.isVisible()]


def _pause(milliseconds: int) -> None:
    """Let events run. `QTest.qWait` would hold the interpreter, and starve the workers."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


@contextmanager
def sitting(language: str = ENGLISH) -> Iterator[tuple[Sitting, Path]]:
    """Yield a new user's window, and a folder for their files."""
    with TemporaryDirectory() as folder:
        os.environ["HFSDR_HOME"] = folder
        Preferences().remember("language", language)
        run = Sitting()
        yield run, Path(folder)
        run.window.workspace.jobs.close()
        run.window.hide()


def export() -> None:
    with sitting() as (run, _):
        run.window.workspace.open_path(MADE_UP_EXPORT)
        run.wait()
        run.press("Join the sheet")
        run.press("2  Patients")
        run.press("Leave out those already ill")
        run.press("3  Outcome")
        run.choose("Event date")
        run.choose("5 years")
        run.take("outcome")
        run.press("Continue to Train")
        run.window.open_page("train").train_button.click()
        run.wait()
        run.take("results", 560)


def practice() -> None:
    with sitting() as (run, folder):
        run.window.workspace.open_together(as_tables(made_up(3000), folder / "practice"))
        run.wait()
        run.enter("2015-01-01")
        run.window.open_page("data").files.question.until.setFocus()
        run.enter("2021-12-31")
        run.choose("Heart attack or stroke")
        run.choose("5 years")
        run.take("practice", 470)


def paper() -> None:
    with sitting() as (run, _):
        run.window.open_page("data").open_table(SAMPLE, SAMPLE_TARGET)
        run.wait()
        train = run.window.open_page("train")
        run.press("As published")
        train.train_button.click()
        run.wait()
        run.press("Tests and method")
        run.press("Choosing components")
        run.take("paper")


def nurse() -> None:
    for language in LANGUAGES:
        with sitting(language) as (run, folder):
            use_equation(run.window.workspace, "eq:score2:low")
            run.wait()
            no, male, yes = (translated(word)[0] for word in ("no", "male", "yes"))
            readings = formatted(6.2, "g"), formatted(1.1, "g")
            run.enter("", no, "58", male, "188/112", *readings, yes, no)
            run.take(f"patient-{language}")
            use_equation(run.window.workspace, EQUATION)
            run.wait()
            listed = practice_list(folder / "list.csv", language if language in HEADERS else "en")
            run.window.open_page("batch").open_path(listed)
            run.wait()
            run.press(tr("Score"))
            run.press(tr("High risk, not treated"))
            run.take(f"batch-{language}", 440)


if __name__ == "__main__":
    application = ensure_application()
    gc.disable()  # as in the product: a widget must not be collected on a worker
    scenes = {each.__name__: each for each in (export, practice, paper, nurse)}
    for name in sys.argv[1:] or scenes:
        scenes[name]()
