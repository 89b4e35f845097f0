"""Choosing several things by ticking them."""

from collections.abc import Collection, Iterable, Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QAbstractButton,
    QCheckBox,
    QGridLayout,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from hfsdr_core.language import shortened
from ui.widgets.layout import clear
from ui.widgets.text import without_shortcut


def ticked(boxes: Mapping[str, QAbstractButton]) -> tuple[str, ...]:
    """Return the values whose boxes are ticked."""
    return tuple(value for value, box in boxes.items() if box.isChecked())


def tick(boxes: Mapping[str, QAbstractButton], values: Collection[str]) -> None:
    """Tick the boxes of these values, and no others."""
    for value, box in boxes.items():
        box.setChecked(value in values)


class TickList(QListWidget):
    """A scrolling list with a box on each line. `chosen` are the places that start ticked."""

    def __init__(self, accessible_name: str, texts: Iterable[str], chosen: Collection[int]) -> None:
        super().__init__()
        self.setAccessibleName(accessible_name)
        for at, text in enumerate(texts):
            item = QListWidgetItem(text, self)
            item.setCheckState(Qt.CheckState.Checked if at in chosen else Qt.CheckState.Unchecked)
        self.setCurrentRow(0)

    @property
    def chosen(self) -> tuple[int, ...]:
        """Return the places of the ticked lines."""
        places = range(self.count())
        return tuple(at for at in places if self.item(at).checkState() is Qt.CheckState.Checked)


class Ticks(QWidget):
    """Check boxes for some of a column's values."""

    changed = Signal(object)  # the ticked values, as a tuple

    def __init__(self, meaning: str) -> None:
        """Make the boxes. `meaning` follows each value in its box's accessible name."""
        super().__init__()
        self.boxes: dict[str, QCheckBox] = {}
        self._meaning = meaning
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)

    def show_values(self, values: tuple[str, ...], chosen: Collection[str]) -> None:
        if values != tuple(self.boxes):
            clear(self._grid)
            self.boxes = {v: QCheckBox(without_shortcut(shortened(v, 16))) for v in values}
            across = 5 if all(len(value) <= 2 for value in values) else 2
            for place, (value, box) in enumerate(self.boxes.items()):
                box.setAccessibleName(f"{value} {self._meaning}")
                box.clicked.connect(self._report)
                self._grid.addWidget(box, *divmod(place, across))
        tick(self.boxes, chosen)

    def _report(self) -> None:
        self.changed.emit(ticked(self.boxes))
