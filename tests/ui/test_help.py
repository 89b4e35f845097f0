import re
import sys
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt, QUrl
from PySide6.QtGui import QTextCursor

from ui.help.about import components
from ui.help.guide import Guide
from ui.help.self_test import SelfTestDialog
from ui.pages.catalogue import PAGES


def press_f1(window, qtbot, page):
    window.open_page(page)
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    qtbot.keyClick(window, Qt.Key.Key_F1)
    return next(each for each in window.findChildren(Guide) if each.isVisible())


def headings_in_sight(guide):
    browser = guide.browser
    block = browser.cursorForPosition(QPoint(30, 5)).block()
    while block.isValid() and browser.cursorRect(QTextCursor(block)).top() < browser.height():
        if block.blockFormat().headingLevel():
            yield block.text()
        block = block.next()


def test_f1_opens_the_part_for_the_page_and_links_stay_inside_the_guide(window, qtbot):
    for page, heading in (
        ("results", "Judge the model"),
        ("models", "Check it on other patients"),
        ("patient", "If the result is urgent"),
    ):
        guide = press_f1(window, qtbot, page)
        assert heading in headings_in_sight(guide)
    for page in PAGES:
        guide.explain(page)
    guide.browser.anchorClicked.emit(QUrl("installing.md#building-the-installers"))
    assert guide.contents.currentItem().text() == "Installing"
    assert "Building the installers" in headings_in_sight(guide)


def test_the_nurses_page_is_in_the_windows_language_with_its_pictures(window, qtbot):
    window.workspace.language_requested.emit("de")
    qtbot.waitUntil(lambda: window.workspace.language == "de")
    guide = press_f1(window, qtbot, "batch")
    assert "Eine Patientenliste" in headings_in_sight(guide)
    pictures = re.findall(r'<img src="([^"]+)"', guide.browser.toHtml())
    assert len(pictures) == 2
    assert not any(guide.browser.loadResource(0, each).isNull() for each in pictures)
    guide.browser.anchorClicked.emit(QUrl("../nurse.md"))
    assert guide.browser.toPlainText().startswith("The nurse's page")


def test_about_has_the_versions_and_the_licence_texts():
    parts = {part.title: part for part in components()}
    assert "Redistribution and use" in parts[f"numpy {np.__version__}"].text()
    qt = next(iter(parts.values())).text()
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in qt and "GNU GENERAL PUBLIC LICENSE" in qt
    assert "Regenstrief Institute" in parts["LOINC"].text()


def test_every_package_in_the_installers_has_a_licence_text():
    pins = (Path(__file__).parents[2] / "packaging" / "requirements.txt").read_text()
    shipped = set(re.findall(r"^(\S+)==", pins, re.MULTILINE))
    parts = {part.title.split()[0].lower().replace("_", "-"): part for part in components()}
    texts = {name: part.text() for name, part in parts.items() if name in shipped | {"qt"}}
    assert len(texts) > 25 and [name for name, text in texts.items() if len(text) < 500] == []
    assert "FreeType Project" in texts["qt"] and "quick-xml" in texts["python-calamine"]


@pytest.mark.parametrize(("status", "level"), [(0, "good"), (1, "danger")])
def test_the_self_test_dialog_reports_how_the_check_ended(window, qtbot, status, level):
    dialog = SelfTestDialog(window, [sys.executable, "-c", f"print('a line'); exit({status})"])
    qtbot.waitUntil(lambda: dialog.verdict.property("level") == level, timeout=20_000)
    assert dialog.output.toPlainText() == "a line"
