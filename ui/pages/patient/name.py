"""The patient's name, and the question that keeps one patient's answers from the next."""

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from hfsdr_core.language import marked, tr
from ui.pages.patient.fields import ANSWER_WIDTH, GAP, TICK_WIDTH, is_enter
from ui.widgets.cards import Notice
from ui.widgets.controls import button
from ui.widgets.layout import STRETCH, column, holder, row
from ui.widgets.text import Label, breakable


class NameField(QWidget):
    changed = Signal()
    entered = Signal()
    replaced = Signal()  # the user says that this is another patient

    def __init__(self) -> None:
        super().__init__()
        # Whose the form's answers are. None while they are nobody's, and any name will do.
        self._owner: str | None = None
        self.line = QLineEdit(maxLength=80, placeholderText=tr("Optional, and never stored"))
        self.line.setAccessibleName(tr("Patient's name or number, optional"))
        self.line.setFixedWidth(ANSWER_WIDTH + GAP + TICK_WIDTH)
        self.line.textChanged.connect(self._show_question)
        self.line.installEventFilter(self)
        self.new_button = button(tr("New patient"), self.replaced.emit, "primary")
        self.same_button = button(tr("Same patient"), self._keep)
        self._notice = Notice(level="warning")
        self.question = holder(
            column(self._notice, row(STRETCH, self.new_button, self.same_button), spacing=6)
        )
        name = row((Label(tr("Name or number"), "strong"), 1), self.line, spacing=GAP)
        self.setLayout(column(name, self.question, spacing=8))
        self.question.hide()

    @property
    def text(self) -> str:
        return " ".join(self.line.text().split())

    @property
    def in_doubt(self) -> bool:
        """Tell whether the answers on the form were given for somebody of another name."""
        return self._owner is not None and self._owner != self.text

    def claim(self) -> None:
        """Take the form's answers to be those of the patient who is named now."""
        if not self.in_doubt:
            self._owner = self.text

    def release(self) -> None:
        """Note that the form holds nobody's answers."""
        self._owner = None
        self.question.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if is_enter(event):
            if self.in_doubt:
                self.new_button.setFocus()
            else:
                self.entered.emit()
        return is_enter(event)

    def _keep(self) -> None:
        self._owner = self.text
        self.line.setFocus()
        self._show_question()
        self.entered.emit()

    def _show_question(self) -> None:
        if self._owner:
            asked = marked("Is this a new patient? The answers below are those of {name}.")
        else:
            asked = marked(
                "Is this a new patient? The answers below are those of somebody who was not named."
            )
        self._notice.set(tr(asked, name=breakable(self._owner or "")) * self.in_doubt)
        self.question.setVisible(self.in_doubt)
        self.changed.emit()
