"""The menu bar and its shortcuts."""

from functools import partial

from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMainWindow, QMenu, QMenuBar

from hfsdr_core.language import speaking, tr
from ui import theme
from ui.application import create_application
from ui.help.menu import HelpMenu
from ui.pages.catalogue import CLINIC_PAGES, PAGES
from ui.questions import choose_model, choose_table
from ui.widgets.controls import add_entry
from ui.widgets.language_choice import choose_language
from ui.widgets.text import without_shortcut
from ui.workspace import Workspace


class MenuBar(QMenuBar):
    """The menus, in the window's language whichever page is shown."""

    def __init__(self, window: QMainWindow, workspace: Workspace) -> None:
        super().__init__(window)
        self._workspace = workspace
        speak = speaking(workspace.language)
        with speaking(workspace.language):
            self._for_analysts = [
                *_fill_file(self.addMenu(tr("&File")), window, workspace),
                *_fill_view(view := self.addMenu(tr("&View")), workspace),
            ]
            add_entry(view, tr("&Language…"), speak(partial(choose_language, workspace, window)))
            view.addSeparator()
            self._switch = add_entry(
                view, "", speak(partial(_switch_clinic_mode, workspace, window))
            )
            self.addMenu(HelpMenu(self, partial(_page_of, window)))
        workspace.clinic_changed.connect(self._follow_clinic_mode)
        self._follow_clinic_mode()

    def _follow_clinic_mode(self) -> None:
        is_on = self._workspace.in_clinic_mode
        with speaking(self._workspace.language):
            self._switch.setText(tr("Leave &clinic mode…") if is_on else tr("&Clinic mode…"))
        for entry in self._for_analysts:
            entry.setVisible(not is_on)  # which turns its shortcut off too


def _page_of(window: QMainWindow) -> str:
    return getattr(window, "current", "")


def _switch_clinic_mode(workspace: Workspace, window: QMainWindow) -> None:
    # Not imported with the menu, as the window is painted before the core is loaded.
    from ui.model_choice import enter_clinic_mode, leave_clinic_mode

    (leave_clinic_mode if workspace.in_clinic_mode else enter_clinic_mode)(workspace, window)


def _fill_file(menu: QMenu, window: QMainWindow, workspace: Workspace) -> list[QAction]:
    """Fill the File menu, and return the entries that clinic mode hides."""
    titles = tr("Open a &table…"), tr("Open a &list…")

    def open_file() -> None:
        if _page_of(window) == "batch" and workspace.model:
            workspace.go_to("batch", lambda page: page.choose_file())
        else:
            choose_table(workspace, window)

    opener = add_entry(menu, titles[0], open_file, "Ctrl+O")
    menu.aboutToShow.connect(lambda: opener.setText(titles[_page_of(window) == "batch"]))
    add_entry(menu, tr("Open a &model…"), partial(choose_model, workspace, window), "Ctrl+Shift+O")
    recent = menu.addMenu(tr("Open &recent"))
    recent.aboutToShow.connect(partial(_fill_recent, recent, workspace))
    add_entry(menu, tr("Try the &sample"), workspace.open_sample)
    add_entry(menu, tr("&Practise on a made-up export"), workspace.open_made_up_export)
    hidden = menu.actions()[1:]  # there, a table that is opened is today's list
    menu.addSeparator()
    add_entry(menu, tr("&Quit"), window.close, "Ctrl+Q")
    return hidden


def _fill_recent(menu: QMenu, workspace: Workspace) -> None:
    menu.clear()
    paths = workspace.preferences.recent_files()
    for path in paths:
        add_entry(menu, without_shortcut(str(path)), partial(workspace.open_path, path))
    menu.addSeparator()
    forget = partial(workspace.preferences.remember, "recent", None)
    with speaking(workspace.language):
        add_entry(menu, tr("&Clear this list"), forget).setEnabled(bool(paths))


def _fill_view(menu: QMenu, workspace: Workspace) -> list[QAction]:
    """Fill the View menu, and return the entries that clinic mode hides."""
    pages = {
        name: add_entry(menu, tr(page.title), partial(workspace.go_to, name), page.shortcut)
        for name, page in PAGES.items()
    }
    menu.addSeparator()
    appearance = menu.addMenu(tr("&Appearance"))
    group = QActionGroup(appearance)

    def choose(mode: str) -> None:
        workspace.preferences.remember("theme", mode)
        theme.apply_theme(create_application(), mode)

    for mode, label in theme.MODES.items():
        entry = group.addAction(add_entry(appearance, tr(label), partial(choose, mode)))
        entry.setCheckable(True)
        entry.setChecked(mode == workspace.preferences.text("theme", "system"))
    return [entry for name, entry in pages.items() if name not in CLINIC_PAGES]
