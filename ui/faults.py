"""Where an error ends up when nothing else has caught it."""

import logging
import platform
import traceback
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QPlainTextEdit, QWidget

from hfsdr_core import __version__
from hfsdr_core.errors import InputError
from hfsdr_core.language import tr
from ui.widgets import dialogs
from ui.widgets.controls import button


def describe(error: BaseException) -> str:
    """Name the kind of error and where it arose, but not its message, which may quote a cell."""
    lines = [f"HFSDR {__version__} on {platform.platform()}"]
    seen: list[BaseException] = []
    link: BaseException | None = error
    while link is not None and link not in seen:
        lines.append(f"{'caused by ' if seen else ''}{type(link).__qualname__}")
        lines += [
            f"  {frame.f_globals.get('__name__')}, line {line}, in {frame.f_code.co_name}"
            for frame, line in traceback.walk_tb(link.__traceback__)
        ]
        seen.append(link)
        link = link.__cause__ or link.__context__
    return "\n".join(lines)


class FaultReporter(QObject):
    """Reports uncaught errors. Its `hook` takes the place of `sys.excepthook`, on any thread."""

    _raised = Signal(object)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._showing = False
        # Queued, because a dialog cannot open in the middle of painting, nor on the worker.
        self._raised.connect(self._report, Qt.ConnectionType.QueuedConnection)

    def hook(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        self._raised.emit(error)

    def _report(self, error: BaseException) -> None:
        parent = QApplication.activeModalWidget() or self._window
        if isinstance(error, MemoryError):
            error = InputError(
                tr("The computer ran out of memory."),
                tr("Close other programs, or use fewer rows or columns."),
            )
        if isinstance(error, InputError):
            dialogs.show_error(parent, error)
            return
        details = describe(error)
        logging.getLogger("hfsdr").error(details)
        if not self._showing:  # A fault that repeats gets one dialog.
            self._showing = True
            dialogs.run(_fault_dialog(parent, details))
            self._showing = False


def _fault_dialog(parent: QWidget, details: str) -> dialogs.Message:
    message = dialogs.Message(
        parent,
        tr("Something went wrong in HFSDR"),
        tr(
            "The last step did not finish. Your files are as they were. If it happens again, send "
            "these details to whoever supports HFSDR for you. They hold no patient's data."
        ),
        "danger",
    )
    box = QPlainTextEdit(details, readOnly=True, tabChangesFocus=True)
    box.setAccessibleName(tr("Details"))
    message.body.addWidget(box)
    message.resize(640, 380)
    copy = button(tr("Copy details"), lambda: QGuiApplication.clipboard().setText(details))
    message.buttons.addWidget(copy)
    message.add_button(tr("Close"), accepts=True, kind="primary")
    return message
