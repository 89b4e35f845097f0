"""The choice of the columns that name each patient, on screen and on paper."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from hfsdr_core.language import tr
from hfsdr_core.scoring.lists.naming import MOST_NAMING
from ui.widgets import dialogs
from ui.widgets.ticks import TickList


class NamingDialog(dialogs.Message):
    def __init__(self, parent: QWidget, names: Sequence[str], chosen: Sequence[int]) -> None:
        title = tr("Columns that say who each patient is")
        advice = tr("Tick up to {count}. They are kept for the next list.", count=MOST_NAMING)
        super().__init__(parent, title, advice)
        self.list = TickList(title, names, chosen)
        self.list.setMinimumHeight(240)
        self.body.addWidget(self.list)
        self.add_button(tr("Cancel"), accepts=False)
        self._accept = self.add_button(tr("Use these columns"), accepts=True, kind="primary")
        self.list.itemChanged.connect(self._allow)
        self.list.setFocus()

    @property
    def chosen(self) -> tuple[int, ...]:
        return self.list.chosen

    def _allow(self) -> None:
        self._accept.setEnabled(len(self.chosen) <= MOST_NAMING)
