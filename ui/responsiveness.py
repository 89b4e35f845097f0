"""Keeping the GUI thread quick and safe beside a busy worker."""

import gc
import sys
import time
from collections import deque
from collections.abc import Callable
from importlib import import_module

from PySide6.QtCore import QObject, QTimer
from shiboken6 import isValid

from hfsdr_core.language import in_this_language

_TURN_MILLISECONDS = 20  # long enough to paint what the last piece made
_SLICE_SECONDS = 0.015
_MANY_MODULES = 50
_QT_MODULES = ("QtCore", "QtGui", "QtWidgets", "QtSvg", "QtPrintSupport")

_waiting: deque[tuple[QObject, Callable[[], object]]] = deque()


class Housekeeper(QObject):
    """Collects garbage on the GUI thread alone.

    Python would collect on whichever thread is allocating, and a widget that is destroyed on
    the worker crashes the program.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        # Painting takes the interpreter's lock many times, and waits this long for each.
        sys.setswitchinterval(0.0005)
        gc.disable()
        self._rounds, self._modules = 0, 0
        timer = QTimer(self, interval=500)
        timer.timeout.connect(self._collect)
        timer.start()

    def _collect(self) -> None:
        self._rounds += 1
        if len(sys.modules) > self._modules + _MANY_MODULES:
            # A job has imported a library. Walking all that it made would be a stall every time.
            self._modules = len(sys.modules)
            gc.collect(0)
            gc.freeze()
        gc.collect(2 if self._rounds % 20 == 0 else 0)


def in_turn(owner: QObject, work: Callable[[], object]) -> None:
    """Do `work` soon, if `owner` still exists, with a turn of the event loop before each piece."""
    _waiting.append((owner, in_this_language(work)))
    if len(_waiting) == 1:
        # The wait starts once the caller is done, or the first piece would follow it at once.
        QTimer.singleShot(0, _wait_for_turn)


def has_waiting_work() -> bool:
    """Tell whether anything that was given to `in_turn` is yet to be done."""
    return bool(_waiting)


def _wait_for_turn() -> None:
    # Timers that are due together run without a break. A new one waits for keys and painting.
    QTimer.singleShot(_TURN_MILLISECONDS, lambda: QTimer.singleShot(0, _take_turn))


def _take_turn() -> None:
    owner, work = _waiting[0]
    try:
        if isValid(owner):
            work()
    finally:
        _waiting.popleft()
        while _waiting and not isValid(_waiting[0][0]):
            _waiting.popleft()
        if _waiting:
            _wait_for_turn()


def make_qt_classes(owner: QObject, then: Callable[[], object]) -> None:
    """Make all of PySide's classes on this thread, a slice at a turn, and call `then`.

    PySide makes each at its first use, and crashes if two threads do so at once. So this comes
    before the worker imports any page.
    """
    modules = (import_module(f"PySide6.{name}") for name in _QT_MODULES)
    unmade = ((module, name) for module in modules for name in dir(module))

    def make_some() -> None:
        end = time.perf_counter() + _SLICE_SECONDS
        for module, name in unmade:
            getattr(module, name)
            if time.perf_counter() > end:
                QTimer.singleShot(0, owner, make_some)
                return
        then()

    make_some()


def import_for_later(module: str) -> None:
    """Import a module, and spare the collector from ever walking what that creates."""
    known = module in sys.modules
    import_module(module)
    if not known and not gc.isenabled():
        gc.freeze()
