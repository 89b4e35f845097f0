"""The real window: it trains on the sample, opens a model and shows every page."""

import re
import sys
import time

from PySide6.QtCore import QEventLoop, QTimer, QTranslator
from PySide6.QtGui import QFontInfo, QGuiApplication, QImage

from app.self_test.trial import Trial, expect
from hfsdr_core.catalogues import ENGLISH, LANGUAGES
from hfsdr_core.language import speaking, tr
from hfsdr_core.local_forms import country_name
from ui.faults import describe
from ui.help.about import components
from ui.help.guide import Guide
from ui.language import load_qt_words
from ui.pages.catalogue import PAGES
from ui.theme import FONT_FAMILY
from ui.window import MainWindow

_PATIENCE_SECONDS = 300


def check_window(trial: Trial) -> str:
    model_path = trial.model_path
    faults: list[str] = []
    usual_hook, sys.excepthook = sys.excepthook, lambda _, error, __: faults.append(describe(error))
    window = MainWindow()
    workspace = window.workspace
    try:
        window.show()
        workspace.open_sample()
        _settle(window)
        workspace.open_model(model_path)
        _settle(window)
        expect(not faults, "\n".join(faults))
        expect(workspace.draft, "training in the window gave no model")
        expect(workspace.model, "the window did not open the saved model")
        for name in PAGES:
            page = window.open_page(name)
            _settle(window)
            page.grab()
        expect(not faults, "\n".join(faults))
        expect(QFontInfo(window.font()).family() == FONT_FAMILY, "the font did not load")
        expect(not window.windowIcon().pixmap(32).isNull(), "the icon did not load")
        _check_languages()
        _check_guide(window)
        expect("LESSER GENERAL PUBLIC" in components()[0].text(), "Qt's licence is missing")
    finally:
        workspace.jobs.close()
        window.hide()
        sys.excepthook = usual_hook
    return f"{len(PAGES)} pages on {QGuiApplication.platformName()}"


def _check_guide(window: MainWindow) -> None:
    for code in LANGUAGES:
        with speaking(code):
            guide = Guide(window)
        guide.explain("patient")
        pictures = re.findall(r'<img src="([^"]+)"', guide.browser.toHtml())
        shown = (guide.browser.loadResource(0, each) for each in pictures)
        expect(pictures and not any(map(QImage.isNull, shown)), "the guide lacks its pictures")


def _check_languages() -> None:
    others = LANGUAGES.keys() - {ENGLISH}
    expect(others, "the catalogues of translations are missing")
    for code in others:
        with speaking(code):
            expect(tr("Cancel") != "Cancel", f"the catalogue {code} did not load")
            expect(country_name("DEU", code), f"the countries' names in {code} did not load")
    expect(load_qt_words(QTranslator(), "de"), "Qt's own translations did not load")


def _settle(window: MainWindow) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    loop = QEventLoop()
    while True:
        QTimer.singleShot(30, loop.quit)
        loop.exec()
        if not window.workspace.jobs.busy:
            return
        expect(time.monotonic() < deadline, "a job in the window did not end")
