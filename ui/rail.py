"""The left rail: the way to every page, and the name of the model in use."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from ui.pages.catalogue import PAGES
from ui.widgets.cards import Symbol
from ui.widgets.controls import button
from ui.widgets.layout import STRETCH, column, row
from ui.widgets.text import Label, set_tooltip
from ui.workspace import Workspace

_WIDTH = 188


class Rail(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.setFixedWidth(_WIDTH)
        self.setAccessibleName("Pages")
        self.buttons: dict[str, QPushButton] = {}
        self._model = _inset(Label(role="strong", wrap=False))

        brand = row(Symbol("hfsdr", 30), Label("HFSDR", "heading", wrap=False), STRETCH)
        brand.setContentsMargins(6, 0, 0, 0)
        layout = column(brand, spacing=2)
        group = ""
        for name, entry in PAGES.items():
            if entry.group and entry.group != group:
                group = entry.group
                layout.addSpacing(20)
                layout.addWidget(_inset(Label(group, "small")))
                layout.addSpacing(4)
            if entry.group:
                layout.addWidget(self._add_button(name))
        layout.addStretch()
        layout.addWidget(_inset(Label("Model in use", "small")))
        layout.addWidget(self._model)
        layout.setContentsMargins(12, 18, 12, 18)
        self.setLayout(layout)
        workspace.model_changed.connect(self._show_model)
        self._show_model()

    def mark(self, current: str) -> None:
        for name, each in self.buttons.items():
            each.setChecked(name == current)

    def _add_button(self, name: str) -> QWidget:
        entry = PAGES[name]
        added = button(entry.title, lambda: self._workspace.go_to(name), "rail", icon=name)
        added.setCheckable(True)
        added.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        set_tooltip(added, f"{entry.summary} ({entry.shortcut})")
        self.buttons[name] = added
        return added

    def _show_model(self) -> None:
        name = self._workspace.model.name if self._workspace.model else "None"
        self._model.ensurePolished()
        metrics = self._model.fontMetrics()
        self._model.setText(metrics.elidedText(name, Qt.TextElideMode.ElideRight, _WIDTH - 38))
        set_tooltip(self._model, name)


def _inset(label: Label) -> Label:
    label.setIndent(11)
    return label
