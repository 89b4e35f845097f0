"""Sending pages to a printer."""

from PySide6.QtPrintSupport import QPrintDialog, QPrinter
from PySide6.QtWidgets import QWidget

from hfsdr_core.language import tr
from ui.reports.pages import Printout, font_warning, paint_pages
from ui.widgets import dialogs
from ui.workspace import Workspace


def print_out(workspace: Workspace, printout: Printout, parent: QWidget) -> bool:
    """Ask which printer, then print on the worker. Return whether one was chosen."""
    warning = font_warning(printout)
    if warning and not dialogs.confirm(parent, tr("Print anyway?"), warning, tr("Print")):
        return False
    printer = QPrinter(QPrinter.PrinterMode.HighResolution)
    printer.setDocName(printout.title)
    dialog = QPrintDialog(printer, parent)
    dialog.setOption(QPrintDialog.PrintDialogOption.PrintPageRange, False)
    if chosen := dialogs.run(dialog):
        workspace.jobs.start(
            tr("Printing"),
            lambda progress: paint_pages(printout, printer, progress),
            lambda _: workspace.announce(tr("Sent to the printer")),
        )
    return chosen
