"""Layouts with the product's spacing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFormLayout,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from ui.responsiveness import in_turn

STRETCH = None
_NARROW = 880

Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
Box = TypeVar("Box", bound=QBoxLayout)


class Abreast(QWidget):
    """Items side by side, or one above another where the window is narrow."""

    def __init__(self, *items: Item) -> None:
        super().__init__()
        self._line = row(*items, spacing=14)
        self.setLayout(self._line)
        self.setMinimumWidth(1)  # or it would never be made narrow

    def resizeEvent(self, event: QResizeEvent) -> None:
        ways = QBoxLayout.Direction
        self._line.setDirection(ways.TopToBottom if self.width() < _NARROW else ways.LeftToRight)


def row(*items: Item, spacing: int = 10) -> QHBoxLayout:
    """Lay items side by side: widgets, layouts, `STRETCH`, or (item, its share of spare room)."""
    return _filled(QHBoxLayout(), items, spacing)


def column(*items: Item, spacing: int = 10) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, spacing)


def form() -> QFormLayout:
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setHorizontalSpacing(16)
    layout.setVerticalSpacing(10)
    layout.setLabelAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return layout


def holder(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def sheet(layout: QLayout) -> QWidget:
    """Return a holder to put in a scroll area. The style sheet lets what is behind show through."""
    widget = holder(layout)
    widget.setObjectName("sheet")
    return widget


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setWidget(content)
    return area


def later(build: Callable[[], QWidget]) -> QWidget:
    """Return a place for a widget that is built once the rest is on show."""
    room = column()
    place = holder(room)
    in_turn(place, lambda: room.addWidget(build()))
    return place


@contextmanager
def laid_out_once(*widgets: QWidget) -> Iterator[None]:
    """Lay these out, inner ones first, after many changes. Qt would do so for each label shown."""
    layouts = [layout for each in widgets if (layout := each.layout()) and layout.isEnabled()]
    for layout in layouts:
        layout.setEnabled(False)
    try:
        yield
    finally:
        for layout in layouts:
            layout.setEnabled(True)
        for layout in layouts:
            layout.activate()


def clear(layout: QLayout) -> None:
    """Remove and delete everything in a layout."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)
            inner.deleteLater()


def _filled(layout: Box, items: tuple[Item, ...], spacing: int) -> Box:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for item in items:
        part, share = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, share)
        else:
            layout.addWidget(part, share)
    return layout
