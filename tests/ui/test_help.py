import re
import sys
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import Qt, QUrl

from ui.help.about import components
from ui.help.guide import Guide, guide_pages
from ui.help.self_test import SelfTestDialog


def test_f1_opens_the_guide_and_its_links_stay_inside_it(window, qtbot):
    qtbot.waitUntil(window.isActiveWindow)
    qtbot.keyClick(window, Qt.Key.Key_F1)
    guide = window.findChild(Guide)
    assert guide.isVisible() and guide.contents.count() == len(guide_pages()) > 1
    guide.browser.anchorClicked.emit(QUrl("installing.md#building-the-installers"))
    assert guide.browser.toPlainText().startswith("Installing")
    assert guide.browser.verticalScrollBar().value() > 0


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
