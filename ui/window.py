"""The main window. It only composes the rail, the menus and the pages."""

from functools import partial
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QMimeData, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from hfsdr_core.catalogues import ENGLISH
from hfsdr_core.language import formatted, set_language, speaking, tr
from hfsdr_core.progress import Progress
from ui.language import adopt_language, language_for
from ui.menus import MenuBar
from ui.pages.catalogue import CLINIC_PAGES, PAGES, TRANSLATED_PAGES, module_of
from ui.questions import may_discard_draft, offer_model
from ui.rail import Rail
from ui.responsiveness import import_for_later, in_turn
from ui.widgets.layout import holder, row
from ui.widgets.page import Page
from ui.widgets.toast import Toast
from ui.workspace import PageAction, Workspace

_NARROW = 1100  # below this width the rail shows only its icons


class MainWindow(QMainWindow):
    first_painted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.workspace = Workspace(self)
        set_language(self.workspace.language)
        self.current = ""
        self._pages: dict[str, Page] = {}
        # Pages whose modules the worker has yet to import, with what they were asked to do.
        self._loading: dict[str, list[PageAction]] = {}
        self._painted = False

        self.rail = Rail(self.workspace)
        self._stack = QStackedWidget()
        self._blank = QWidget()
        self._stack.addWidget(self._blank)
        self._parts = row(self.rail, (self._stack, 1), spacing=0)
        self.setCentralWidget(holder(self._parts))
        self._stack.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._stack.setFocus()
        self._toast = Toast(self._stack)
        self.setMenuBar(MenuBar(self, self.workspace))
        self.workspace.page_requested.connect(self._go_to)
        self.workspace.announced.connect(self._toast.say)
        self.workspace.namesake_opened.connect(partial(offer_model, self.workspace, self))
        self.workspace.clinic_changed.connect(self._follow_clinic_mode)
        # Queued, as the change replaces the menu or the page that asks for it.
        queued = Qt.ConnectionType.QueuedConnection
        self.workspace.language_requested.connect(self._change_language, queued)

        self._set_title()
        self.setAcceptDrops(True)
        self.setMinimumSize(880, 420)  # a 1366x768 screen at 150%, less its bars
        if not self.restoreGeometry(self.workspace.preferences.blob("geometry")):
            self.resize(QSize(1280, 800).boundedTo(self.screen().availableSize() - QSize(0, 40)))
        if not self._has_models_to_restore:
            self.open_page("welcome")

    @property
    def _has_models_to_restore(self) -> bool:
        return self.workspace.in_clinic_mode or bool(self.workspace.preferences.path("model"))

    def load_in_background(self) -> None:
        """Restore the model in use and import the pages, which would stall the GUI thread."""
        remembered = self._has_models_to_restore
        if remembered:
            self.workspace.restore_models()
        first = "patient" if remembered else "data"
        for name in dict.fromkeys([first, *PAGES]):
            if name not in self._pages:
                self._loading[name] = []
                job = self.workspace.jobs.start(tr("Starting"), partial(_import_page, name))
                job.ended.connect(partial(self._loaded, name))
        if remembered:
            self.workspace.go_to("patient")
        self.workspace.data_changed.connect(self._prepare_training)

    def open_page(self, name: str) -> Page:
        """Show a page at once, building it if this is its first visit."""
        self._turn_to(name)
        page = self._page(name)
        self._raise(page)
        return page

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._painted:
            self._painted = True
            QTimer.singleShot(0, self, self.first_painted.emit)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.rail.set_narrow(self.width() < _NARROW)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_files(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := _dropped_files(event.mimeData()):
            # A question asked during the drop would freeze the program that it came from.
            QTimer.singleShot(0, self, partial(self._open_dropped, paths))

    def closeEvent(self, event: QCloseEvent) -> None:
        pages_agree = all(page.may_close() for page in self._pages.values())
        if not (pages_agree and may_discard_draft(self.workspace, self, ask_again=True)):
            event.ignore()
            return
        self.workspace.preferences.remember("geometry", self.saveGeometry())
        self.workspace.jobs.close()

    def _set_title(self) -> None:
        with speaking(self.workspace.language):
            in_clinic = tr("HFSDR (clinic mode)")
        self.setWindowTitle(in_clinic if self.workspace.in_clinic_mode else "HFSDR")

    def _language_of(self, name: str) -> str:
        return self.workspace.language if name in TRANSLATED_PAGES else ENGLISH

    def _turn_to(self, name: str) -> None:
        """Mark the page, and write whatever the user now causes in its language."""
        self.current = name
        self.rail.mark(name)
        set_language(self._language_of(name))

    def _change_language(self, chosen: str) -> None:
        """Build everything that is translated anew, unless the user would rather keep a list."""
        workspace = self.workspace
        pages = {name: self._pages[name] for name in TRANSLATED_PAGES if name in self._pages}
        is_another = language_for(chosen) != workspace.language
        if is_another and not all(page.may_close() for page in pages.values()):
            return
        workspace.preferences.remember("language", chosen)
        if not is_another:
            return
        workspace.language = adopt_language(workspace.preferences)
        for name, page in pages.items():
            self._stack.removeWidget(self._pages.pop(name))
            page.deleteLater()
        earlier, self.rail = self.rail, Rail(workspace)
        self.rail.set_narrow(self.width() < _NARROW)
        self._parts.replaceWidget(earlier, self.rail)
        earlier.deleteLater()
        self.setMenuBar(MenuBar(self, workspace))
        self._set_title()
        self._go_to(self.current or "patient", None)

    def _follow_clinic_mode(self) -> None:
        self._set_title()
        if self.workspace.in_clinic_mode and self.current not in CLINIC_PAGES:
            self.workspace.go_to("patient")

    def _raise(self, page: QWidget) -> None:
        # Qt would hand the focus to the new page's first button, for a stray key to press.
        if page is not self._stack.currentWidget() and self._stack.isAncestorOf(self.focusWidget()):
            self._stack.setFocus()
        with speaking(self._language_of(self.current)):
            self._stack.setCurrentWidget(page)
        self._toast.raise_()

    def _page(self, name: str) -> Page:
        if name not in self._pages:
            build = getattr(import_module(module_of(name)), f"{name.title()}Page")
            with speaking(self._language_of(name)):
                self._pages[name] = build(self.workspace)
            self._stack.addWidget(self._pages[name])
        return self._pages[name]

    def _go_to(self, name: str, action: PageAction | None) -> None:
        if self.workspace.in_clinic_mode and name not in CLINIC_PAGES:
            return
        if name in self._loading:
            self._turn_to(name)
            self._raise(self._blank)
            self._loading[name] += [action] if action else []
            return
        self.open_page(name)
        if action:
            self._act(name, action)

    def _act(self, name: str, action: PageAction) -> None:
        with speaking(self._language_of(name)):
            action(self._page(name))

    def _loaded(self, name: str) -> None:
        actions = self._loading.pop(name)
        if name == self.current:
            self.open_page(name)
        else:  # Building a page and showing it would together be a stall.
            in_turn(self, partial(self._page, name))
        for action in actions:
            self._act(name, action)

    def _prepare_training(self) -> None:
        self.workspace.data_changed.disconnect(self._prepare_training)
        warm = partial(self.workspace.jobs.start, "Starting", _import_training)
        # Not at once: the import would compete with drawing the table that was just opened.
        QTimer.singleShot(200, self, warm)

    def _open_dropped(self, paths: list[Path]) -> None:
        page = self._pages.get(self.current)
        if paths[1:] or paths[0].is_dir():
            self.workspace.open_together(paths, to_score=self.current in ("batch", "patient"))
        elif not (page and page.accept_file(paths[0])):
            self.workspace.open_path(paths[0])


def _import_page(name: str, _: Progress) -> None:
    import_for_later(module_of(name))
    formatted(0.0)  # The first local number loads the language's customs, which is slow too.


def _import_training(_: Progress) -> None:
    import_for_later("hfsdr_core.study.run")


def _dropped_files(content: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()]
