"""Asking which of some columns are known on the day of the prediction."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from hfsdr_core.language import shortened, tr
from ui.widgets import dialogs
from ui.widgets.controls import button
from ui.widgets.layout import scrolling, sheet
from ui.widgets.text import Label, without_shortcut

_WIDTH, _ROW, _TALLEST_LIST = 760, 30, 360


class KnownColumnsDialog(dialogs.Message):
    """Lists columns, each with a remark and a box to tick if it is known in time."""

    def __init__(self, parent: QWidget, heading: str, remarks: Mapping[str, str]) -> None:
        text = tr(
            "Tick those that you would have before you when you want a patient's risk. Anything "
            "that is recorded later, as at discharge, makes a model look better than it is."
        )
        super().__init__(parent, heading, text, "warning")
        self.boxes: dict[str, QCheckBox] = {}
        grid = QGridLayout()
        grid.setContentsMargins(0, 4, 8, 4)
        grid.setHorizontalSpacing(18)
        grid.setColumnStretch(1, 1)
        for place, (name, remark) in enumerate(remarks.items()):
            box = self.boxes[name] = QCheckBox(without_shortcut(shortened(name, 40)))
            box.setAccessibleDescription(remark)
            grid.addWidget(box, place, 0)
            grid.addWidget(Label(remark, "muted"), place, 1)
        grid.setRowStretch(len(remarks), 1)
        scroller = scrolling(sheet(grid))
        scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroller.setFixedHeight(min(_ROW * len(remarks) + _ROW // 2, _TALLEST_LIST))
        self.setMinimumWidth(_WIDTH)
        self.body.addWidget(scroller)
        self.tick_all = button(tr("Tick all"), self._tick_all, "quiet")
        self.buttons.insertWidget(0, self.tick_all)
        self.add_button(tr("Cancel"), accepts=False)
        self.ok = self.add_button(tr("Use the ticked ones"), accepts=True, kind="primary")

    @property
    def known(self) -> list[str]:
        return [name for name, box in self.boxes.items() if box.isChecked()]

    @property
    def late(self) -> list[str]:
        return [name for name, box in self.boxes.items() if not box.isChecked()]

    def _tick_all(self) -> None:
        for box in self.boxes.values():
            box.setChecked(True)
