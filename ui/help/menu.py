"""The Help menu. Its windows are imported when asked for, to keep the start quick.

Like the manual that they show, they are in English.
"""

import sys
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtWidgets import QDialog, QMenu, QWidget

from hfsdr_core.catalogues import ENGLISH
from hfsdr_core.language import speaking, tr
from ui.pages.catalogue import PAGES
from ui.widgets import dialogs
from ui.widgets.controls import add_entry


class HelpMenu(QMenu):
    def __init__(self, bar: QWidget, page: Callable[[], str]) -> None:
        super().__init__(tr("&Help"), bar)
        self._window, self._page = bar.window(), page
        self.guide: QDialog | None = None
        add_entry(self, tr("&Guide"), self._show_guide, "F1")
        add_entry(self, tr("&Check this installation…"), self._self_test)
        add_entry(self, tr("&About HFSDR"), self._about)

    @speaking(ENGLISH)
    def _show_guide(self) -> None:
        from ui.help.guide import Guide

        # It stays open beside the page that it explains.
        self.guide = self.guide or Guide(self._window)
        self.guide.show()
        if (entry := PAGES.get(self._page())) and entry.guide:
            self.guide.follow(QUrl(entry.guide))
        self.guide.activateWindow()

    @speaking(ENGLISH)
    def _self_test(self) -> None:
        from ui.help.self_test import SelfTestDialog

        dialogs.run(SelfTestDialog(self._window, [*_command_line(), "self-test"]))

    @speaking(ENGLISH)
    def _about(self) -> None:
        from ui.help.about import About

        dialogs.run(About(self._window))


def _command_line() -> list[str]:
    if getattr(sys, "frozen", False):
        return [str(Path(sys.executable).with_stem("hfsdr"))]
    return [sys.executable, "-P", "-m", "app.main"]
