"""The steps of the Data page, each a button that sums up what was decided there."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QPushButton, QSizePolicy, QWidget

from ui.responsiveness import in_turn
from ui.widgets.layout import STRETCH, column, row
from ui.widgets.text import Label, restyle


class StepButton(QPushButton):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.setProperty("kind", "step")
        self.setCheckable(True)
        self.setAutoDefault(True)
        self.setAccessibleName(title)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.count, self.summary = Label(wrap=False), Label(role="small", wrap=False)
        self._lines = column(
            Label(title, "strong", wrap=False), self.count, self.summary, STRETCH, spacing=1
        )
        self._lines.setContentsMargins(12, 7, 8, 7)
        self.setLayout(self._lines)

    def sum_up(self, count: str, text: str, *, open_question: bool = False) -> None:
        """Show who is left after this step, what was decided, and whether it has a question."""
        self.count.setText(count)
        self.summary.setText(text)
        self.setAccessibleDescription(f"{count}. {text}")
        restyle(self, asking=open_question)

    def minimumSizeHint(self) -> QSize:
        return self._lines.minimumSize()


class Steps(QWidget):
    """A row of steps over the panel of the current one."""

    opened = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.buttons: dict[str, StepButton] = {}
        self._panels: dict[str, Any] = {}
        self._builders: dict[str, Callable[[], QWidget]] = {}
        self.current = ""
        self._group = QButtonGroup(self)
        self._bar = row(spacing=8)
        self._below = column(spacing=0)
        self.setLayout(column(self._bar, (self._below, 1), spacing=12))

    def add(self, name: str, title: str, build: Callable[[], QWidget], share: int) -> None:
        """Add a step, which takes `share` of the row's width. Its panel is built in turn."""
        step = self.buttons[name] = StepButton(title)
        step.clicked.connect(partial(self.open, name))
        self._group.addButton(step)
        self._bar.addWidget(step, share)
        self._builders[name] = build
        in_turn(self, partial(self.panel, name))

    def panel(self, name: str) -> Any:
        """Return a step's panel, which is built now if its turn has not yet come."""
        if name not in self._panels:
            self._panels[name] = self._builders.pop(name)()
            self._below.addWidget(self._panels[name])
            self._panels[name].hide()
        return self._panels[name]

    def open(self, name: str) -> None:
        """Show one step's panel. A hidden one asks for no room, so each is as tall as it needs."""
        if self.current and self.current != name:
            self.panel(self.current).hide()
        self.current = name
        self.buttons[name].setChecked(True)
        self.opened.emit()
        self.panel(name).show()
