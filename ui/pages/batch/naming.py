"""The choice of the columns that name each patient, on screen and on the recall list."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from hfsdr_core.scoring.lists.naming import MOST_NAMING
from ui.widgets import dialogs
from ui.widgets.ticks import TickList


class NamingDialog(dialogs.Message):
    def __init__(self, parent: QWidget, names: Sequence[str], chosen: Sequence[int]) -> None:
        super().__init__(
            parent,
            "Columns of the recall list",
            f"Tick up to {MOST_NAMING}. They are kept for the next list with these headers.",
        )
        self.list = TickList("Columns of the recall list", names, chosen)
        self.list.setMinimumHeight(240)
        self.body.addWidget(self.list)
        self.add_button("Cancel", accepts=False)
        self._accept = self.add_button("Use these columns", accepts=True, kind="primary")
        self.list.itemChanged.connect(self._allow)
        self.list.setFocus()

    @property
    def chosen(self) -> tuple[int, ...]:
        return self.list.chosen

    def _allow(self) -> None:
        self._accept.setEnabled(len(self.chosen) <= MOST_NAMING)
