"""The one choice in how a file is read: a workbook's sheet, or a text file's encoding."""

from collections.abc import Sequence

from PySide6.QtCore import Signal

from hfsdr_core.formats.encodings import ENCODINGS
from hfsdr_core.language import tr, translated
from ui.widgets.controls import Choice


class ReadingChoice(Choice):
    """Shows how the file was read, and asks for it to be read again in another way."""

    chosen = Signal(object, object)  # the sheet and the encoding, one of them None

    def __init__(self) -> None:
        super().__init__(tr("Sheet"))
        self._current: tuple[str | None, str | None] = (None, None)
        self.setMinimumWidth(210)
        self.activated.connect(self._choose)

    def show_file(self, sheets: Sequence[str], sheet: str | None, encoding: str | None) -> None:
        """Offer the encodings for a text file, and the sheets for a workbook."""
        self._current = sheet, encoding
        if encoding:
            names = {encoding: encoding} | ENCODINGS
            self.set_options(
                {
                    tr("Text: {encoding}", encoding=translated(name)): (None, code)
                    for code, name in names.items()
                }
            )
        else:
            self.set_options({tr("Sheet: {name}", name=name): (name, None) for name in sheets})
        self.setAccessibleName(tr("Encoding") if encoding else tr("Sheet"))
        self.setToolTip(tr("If letters look wrong, choose another encoding.") if encoding else "")
        self.set_value(self._current)

    @property
    def has_alternatives(self) -> bool:
        return self.count() > 1

    def _choose(self) -> None:
        if self.value != self._current:
            self.chosen.emit(*self.value)
