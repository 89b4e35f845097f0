"""The scaffold of every page: a header, a scrolling body and an empty state."""

from pathlib import Path

from PySide6.QtCore import Qt, SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from hfsdr_core.language import language, speaking, tr
from ui.jobs import Job
from ui.widgets import dialogs
from ui.widgets.cards import OptionalLabel, Symbol
from ui.widgets.layout import STRETCH, clear, column, holder, row, scrolling, sheet
from ui.widgets.text import Label
from ui.workspace import Workspace

_MARGIN = 28


class Page(QWidget):
    def __init__(self, workspace: Workspace, title: str, subtitle: str = "") -> None:
        super().__init__()
        self.workspace = workspace
        self.setAccessibleName(title)
        self.job: Job | None = None  # work that closing the window would lose
        self.language = language()  # which it keeps, whoever causes it to change
        self._stale = False
        self._subtitle = OptionalLabel(subtitle, "muted")
        self._header = row((column(OptionalLabel(title, "title"), self._subtitle, spacing=2), 1))
        self._header.setContentsMargins(_MARGIN, 20, _MARGIN, 14)

        self.body = column(spacing=14)
        self.body.setContentsMargins(_MARGIN, 2, _MARGIN, 22)
        self.scroll_area = scrolling(sheet(self.body))
        self.scroll_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)

        self._empty_layout = column(spacing=8)
        self._empty = holder(self._empty_layout)
        self._empty.hide()
        self.setLayout(column(self._header, (self.scroll_area, 1), (self._empty, 1), spacing=0))

    @property
    def is_empty(self) -> bool:
        return not self._empty.isHidden()

    def add_action(self, widget: QWidget) -> None:
        self._header.addWidget(widget)

    def set_subtitle(self, text: str) -> None:
        self._subtitle.setText(text)

    def show_empty(self, title: str, text: str, *buttons: QWidget, icon: str = "data") -> None:
        """In place of the body, say why there is nothing to show and what to do next."""
        heading, explanation = Label(title, "heading"), Label(text, "muted")
        for label in (heading, explanation):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            label.setFixedWidth(440)
        for kept in buttons:
            kept.setParent(None)
        clear(self._empty_layout)
        self._empty_layout.addStretch(2)
        for line in ([Symbol(icon, 56, framed=True)], [heading], [explanation], buttons):
            self._empty_layout.addLayout(row(STRETCH, *line, STRETCH))
            self._empty_layout.addSpacing(0 if heading in line else 10)
        self._empty_layout.addStretch(3)
        self.scroll_area.hide()
        self._empty.show()

    def show_content(self) -> None:
        self._empty.hide()
        self.scroll_area.show()

    def refresh_on(self, *signals: SignalInstance) -> None:
        """Have `refresh` called at the first show and after each signal, but never unseen."""
        for signal in signals:
            signal.connect(self._outdate)
        self._outdate()

    def refresh(self) -> None:
        """Bring the page into line with the workspace."""

    def accept_file(self, path: Path) -> bool:
        """Take a file that was dropped on this page, or leave it to the workspace."""
        return False

    def may_close(self) -> bool:
        if not (self.job and self.job.active) or self.job.cancelled:
            return True
        with speaking(self.language):
            question = tr("{task:quoted} is not finished. Close anyway?", task=self.job.title)
            return dialogs.confirm(
                self, question, tr("Nothing of it will be kept."), tr("Stop and close")
            )

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._outdate()
        super().showEvent(event)

    def _outdate(self) -> None:
        self._stale = not self.isVisible()
        if not self._stale:
            with speaking(self.language):
                self.refresh()
