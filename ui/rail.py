"""The left rail: the way to every page, and the name of the model in use."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QMenu, QPushButton, QWidget

from hfsdr_core.language import speaking, tr
from ui.pages.catalogue import CLINIC_PAGES, PAGES
from ui.widgets.cards import Symbol
from ui.widgets.controls import add_entry, button
from ui.widgets.layout import STRETCH, column, row
from ui.widgets.text import Label, restyle, set_tooltip, without_shortcut
from ui.workspace import Workspace

if TYPE_CHECKING:
    from hfsdr_core.model.model import Model

_WIDTH, _NARROW_WIDTH = 188, 66


class Rail(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._narrow = False
        with speaking(workspace.language):
            self._build()
        for signal in (workspace.model_changed, workspace.beside_changed, workspace.clinic_changed):
            signal.connect(self._refresh)
        self._refresh()

    def _build(self) -> None:
        self.setAccessibleName(tr("Pages"))
        self.buttons: dict[str, QPushButton] = {}
        self._groups: dict[str, Label] = {}
        self._brand = Label("HFSDR", "heading", wrap=False)
        self._caption = _inset(Label(tr("Model in use"), "small"))
        self._model = _inset(Label(role="strong", wrap=False))
        self.switch = button(tr("Change model"), kind="rail", icon="down")
        self.switch.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.switch.clicked.connect(self._show_menu)
        set_tooltip(self.switch, tr("Change to another of the clinic's models"))
        self.model_menu = QMenu(self.switch)

        brand = row(Symbol("hfsdr", 30), self._brand, STRETCH)
        brand.setContentsMargins(6, 0, 0, 4)
        layout = column(brand, spacing=2)
        for name, entry in PAGES.items():
            if entry.group and entry.group not in self._groups:
                heading = self._groups[entry.group] = _inset(Label(role="small"))
                heading.setContentsMargins(0, 16, 0, 4)
                layout.addWidget(heading)
            if entry.group:
                layout.addWidget(self._add_button(name))
        layout.addStretch()
        for widget in (self._caption, self._model, self.switch):
            layout.addWidget(widget)
        layout.setContentsMargins(12, 18, 12, 18)
        self.setLayout(layout)

    def mark(self, current: str) -> None:
        for name, each in self.buttons.items():
            each.setChecked(name == current)

    def set_narrow(self, narrow: bool) -> None:
        """Show only the icons, to leave a small screen to the page."""
        if narrow != self._narrow:
            self._narrow = narrow
            self._refresh()

    def _add_button(self, name: str) -> QWidget:
        entry = PAGES[name]
        added = button(tr(entry.title), lambda: self._workspace.go_to(name), "rail", icon=name)
        added.setCheckable(True)
        added.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        set_tooltip(added, f"{tr(entry.title)}. {tr(entry.summary)} ({entry.shortcut})")
        self.buttons[name] = added
        return added

    def _refresh(self) -> None:
        with speaking(self._workspace.language):
            self._show_pages()
            self._show_model()

    def _show_pages(self) -> None:
        workspace, wide = self._workspace, not self._narrow
        self.setFixedWidth(_WIDTH if wide else _NARROW_WIDTH)
        for name, each in self.buttons.items():
            each.setVisible(name in CLINIC_PAGES or not workspace.in_clinic_mode)
        for each in (*self.buttons.values(), self.switch):
            each.setText(f"  {each.accessibleName()}" * wide)
            restyle(each, narrow=not wide)
        for group, heading in self._groups.items():
            is_used = group == PAGES[CLINIC_PAGES[0]].group
            heading.setText((tr("Clinic mode") if workspace.in_clinic_mode else tr(group)) * wide)
            heading.setVisible(is_used or (wide and not workspace.in_clinic_mode))
            heading.setMaximumHeight(100 if wide else 12)
        for label in (self._brand, self._caption, self._model):
            label.setVisible(wide)

    def _show_model(self) -> None:
        workspace = self._workspace
        name = _name_of(workspace.model) if workspace.model else tr("None")
        self._model.ensurePolished()
        metrics = self._model.fontMetrics()
        self._model.setText(metrics.elidedText(name, Qt.TextElideMode.ElideRight, _WIDTH - 38))
        set_tooltip(self._model, name)
        self.model_menu.clear()
        for path, model in (workspace.approved or workspace.beside).items():
            if path != workspace.model_path:
                use = partial(workspace.use_model, model, path)
                # After the menu has closed, as the change makes its entries anew.
                later = partial(QTimer.singleShot, 0, self, use)
                add_entry(self.model_menu, without_shortcut(_name_of(model)), later)
        self.switch.setVisible(not self.model_menu.isEmpty())

    def _show_menu(self) -> None:
        self.model_menu.popup(self.switch.mapToGlobal(self.switch.rect().topRight()))


def _name_of(model: "Model") -> str:
    # Not imported with the rail, as the window is painted before the core is loaded.
    from hfsdr_core.scoring.patient.wording import model_name

    return model_name(model)


def _inset(label: Label) -> Label:
    label.setIndent(11)
    return label
