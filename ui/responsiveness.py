"""Keeping the GUI thread quick and safe beside a busy worker."""

import gc
import sys
from importlib import import_module

from PySide6.QtCore import QObject, QTimer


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
        self._rounds = 0
        timer = QTimer(self, interval=500)
        timer.timeout.connect(self._collect)
        timer.start()

    def _collect(self) -> None:
        self._rounds += 1
        gc.collect(2 if self._rounds % 20 == 0 else 0)


def import_for_later(module: str) -> None:
    """Import a module, and spare the collector from ever walking what that creates."""
    known = module in sys.modules
    import_module(module)
    if not known and not gc.isenabled():
        gc.freeze()
