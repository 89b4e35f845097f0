"""The Help menu. Its windows are imported when asked for, to keep the start quick.

They are in English, but for the nurse's page of the guide.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu, QWidget

from hfsdr_core.catalogues import ENGLISH
from hfsdr_core.language import language, speaking, tr
from ui.widgets import dialogs
from ui.widgets.controls import add_entry

if TYPE_CHECKING:
    from ui.help.guide import Guide


class HelpMenu(QMenu):
    def __init__(self, bar: QWidget, page: Callable[[], str]) -> None:
        super().__init__(tr("&Help"), bar)
        self._window, self._page = bar.window(), page
        self._language = language()
        self.guide: Guide | None = None
        add_entry(self, tr("&Guide"), self._show_guide, "F1")
        add_entry(self, tr("&Check this installation…"), self._self_test)
        add_entry(self, tr("&About HFSDR"), self._about)

    def _show_guide(self) -> None:
        from ui.help.guide import Guide

        # It stays open beside the page that it explains.
        with speaking(self._language):
            self.guide = self.guide or Guide(self._window)
        self.guide.show()
        self.guide.explain(self._page())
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
