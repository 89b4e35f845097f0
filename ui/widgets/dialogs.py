"""Every question that blocks the window. Call them as `dialogs.name`, so that tests can answer."""

import re
from pathlib import Path

from PySide6.QtCore import QDir, QSize, QStandardPaths, Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QLineEdit, QPushButton, QWidget

from hfsdr_core.errors import InputError
from hfsdr_core.files import check_destination
from hfsdr_core.language import marked, tr, translated
from ui.preferences import Preferences
from ui.widgets.cards import OptionalLabel, Symbol
from ui.widgets.controls import button
from ui.widgets.layout import STRETCH, column, row
from ui.widgets.text import Label

Filters = tuple[str, ...]  # each a kind of file in English, and its patterns in brackets

_TABLES = "*.csv *.tsv *.txt *.dat *.data *.xlsx *.xlsm *.xls *.ods *.arff"
_TABLES += " *.sav *.zsav *.por *.dta *.sas7bdat *.xpt *.zip *.json *.ndjson"
_ANY = marked("All files") + " (*)"
TABLES = (marked("Tables") + f" ({_TABLES})", _ANY)
STUDIES = ("HFSDR study (*.hfsdr-study)",)
TABLES_OR_STUDIES = (marked("Tables and studies") + f" (*.hfsdr-study {_TABLES})", _ANY)
MODELS = (marked("HFSDR model") + " (*.hfsdr)",)
CSV = (marked("CSV table") + " (*.csv)",)
XLSX = (marked("Excel workbook") + " (*.xlsx)",)
PDF = (marked("PDF document") + " (*.pdf)",)
PNG = (marked("PNG image") + " (*.png)",)
SVG = (marked("SVG drawing") + " (*.svg)",)

_WIDTH = 520
_inputs: set[Path] = set()


class Message(QDialog):
    """A heading, some text, anything added to `body`, and buttons."""

    def __init__(self, parent: QWidget | None, heading: str, text: str, level: str = "info"):
        super().__init__(parent)
        self.setWindowTitle("HFSDR")
        symbol = Symbol(level, 26)
        symbol.ink = "accent_text" if level == "info" else level
        labels = Label(heading, "heading"), OptionalLabel(text)
        for label in labels:
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.body = column(*labels, spacing=8)
        self.buttons = row(STRETCH, spacing=8)
        message = row(column(symbol, STRETCH), (self.body, 1), spacing=14)
        layout = column((message, 1), self.buttons, spacing=20)
        layout.setContentsMargins(22, 22, 22, 18)
        self.setLayout(layout)

    def sizeHint(self) -> QSize:
        """Fit the height to the text, as Qt would choose it for a far narrower column."""
        width = max(_WIDTH, self.minimumSizeHint().width())
        return QSize(width, self.heightForWidth(width))

    def add_button(self, text: str, accepts: bool, kind: str = "plain") -> QPushButton:
        """Add a button. The primary one is what Enter presses."""
        added = button(text, self.accept if accepts else self.reject, kind)
        self.buttons.addWidget(added)
        if kind == "primary":
            added.setDefault(True)
            added.setFocus()
        return added


def run(dialog: QDialog) -> bool:
    """Show a dialog and say whether it was accepted. It can be read until events next run."""
    accepted = dialog.exec() == QDialog.DialogCode.Accepted
    dialog.deleteLater()
    return accepted


def confirm(
    parent: QWidget | None,
    question: str,
    detail: str,
    action: str = "",
    refusal: str = "",
) -> bool:
    """Ask before something is lost. Enter and Escape both decline."""
    message = Message(parent, question, detail, "warning")
    message.add_button(action or tr("Continue"), accepts=True)
    message.add_button(refusal or tr("Cancel"), accepts=False, kind="primary")
    return run(message)


def show_error(parent: QWidget | None, error: InputError) -> None:
    message = Message(parent, error.cause, error.remedy, "danger")
    message.add_button(tr("OK"), accepts=True, kind="primary")
    run(message)


def ask_text(parent: QWidget | None, title: str, prompt: str, text: str = "") -> str | None:
    message = Message(parent, title, prompt)
    field = QLineEdit(text)
    field.setAccessibleName(prompt)
    field.selectAll()
    message.body.addWidget(field)
    message.add_button(tr("Cancel"), accepts=False)
    message.add_button(tr("OK"), accepts=True, kind="primary")
    field.setFocus()
    return field.text().strip() if run(message) else None


def open_file(parent: QWidget | None, title: str, filters: Filters) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(_folder()), _offered(filters))
    return _remembered(Path(name)) if name else None


def open_folder(parent: QWidget | None, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, str(_folder()))
    return _remembered(Path(name)) if name else None


def protect(path: Path) -> None:
    """Keep anything that is saved from any page from replacing this input."""
    _inputs.add(path)


def save_file(
    parent: QWidget | None, title: str, suggested_name: str, filters: Filters
) -> Path | None:
    """Ask for a path that ends in one of the filters' suffixes, and before replacing a file."""
    start = _folder() / re.sub(r'[\\/:*?"<>|\x00-\x1f]', "-", suggested_name)
    name, chosen = QFileDialog.getSaveFileName(parent, title, str(start), _offered(filters))
    if not name:
        return None
    path = Path(name)
    if path.suffix.lower() not in _suffixes(" ".join(filters)):
        path = path.with_name(path.name + _suffixes(chosen or filters[0])[0])
        # The file dialog asked about the name without its suffix.
        question = tr("Replace {file}?", file=path.name)
        if path.exists() and not confirm(parent, question, tr("It already exists."), tr("Replace")):
            return None
    try:
        check_destination(path, _inputs)
    except InputError as error:
        show_error(parent, error)
        return None
    return _remembered(path)


def _offered(filters: Filters) -> str:
    parts = (each.partition(" (") for each in filters)
    return ";;".join(translated(kind) + bracket + rest for kind, bracket, rest in parts)


def _suffixes(filters: str) -> list[str]:
    return re.findall(r"\*(\.[\w-]+)", filters)


def _folder() -> Path:
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    last = Preferences().path("folder") or Path(documents)
    return last if last.is_dir() else Path(QDir.homePath())


def _remembered(path: Path) -> Path:
    Preferences().remember("folder", path.parent)
    return path
