"""What a model means and whom it is for, asked before it is saved."""

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from hfsdr_core.model.card import Purpose
from hfsdr_core.model.model import Model
from hfsdr_core.schema.spelling import listed, quoted
from ui.widgets import dialogs
from ui.widgets.controls import Choice
from ui.widgets.layout import form, row
from ui.widgets.text import Label

_LONGEST = 300
_NOW, _WITHIN = " now", " within "


class SaveDialog(dialogs.Message):
    def __init__(self, parent: QWidget, model: Model) -> None:
        card, purpose = model.card, model.card.purpose
        super().__init__(
            parent,
            "Save the model",
            f"It gives the risk that {quoted(card.outcome.column)} is "
            f"{listed(card.outcome.positive)}. Say what that means: these words are shown beside "
            "every patient's risk.",
        )
        self.setMinimumWidth(660)
        disease, within, span = purpose.outcome.removesuffix(_NOW).partition(_WITHIN)
        self.name = self._field("Name", purpose.name, "Chest pain clinic model")
        self.disease = self._field("Outcome", disease, "coronary heart disease")
        self.when = Choice("When", {"is present now": _NOW, "occurs within": _WITHIN})
        self.when.setPlaceholderText("Choose…")
        self.when.set_value(within or (_NOW if purpose.outcome else None))
        self.when.currentIndexChanged.connect(self._check)
        self.span = self._field("Within how long", span, "10 years")
        self.population = self._field(
            "For which patients", purpose.population, "adults referred with chest pain"
        )
        self.use = self._field("Intended use", purpose.intended_use, "to decide whom to refer")
        self.setting = self._field("Setting", purpose.setting, "one clinic, 2020 to 2025")
        self.consent = QCheckBox("I accept that this model's file holds patients' records")
        self.consent.toggled.connect(self._check)
        self._needs_consent = model.predictor.holds_rows

        lines = form()
        lines.addRow("Name", self.name)
        lines.addRow("Outcome", self.disease)
        lines.addRow("When", row((self.when, 1), (self.span, 1)))
        lines.addRow("For which patients", self.population)
        lines.addRow(Label("Optional, for the report:", "muted"))
        lines.addRow("Intended use", self.use)
        lines.addRow("Data came from", self.setting)
        if self._needs_consent:
            lines.addRow(self.consent)
        self.body.addSpacing(6)
        self.body.addLayout(lines)
        self.add_button("Cancel", accepts=False)
        self.ok = self.add_button("Save", accepts=True, kind="primary")
        self.name.setFocus()
        self._check()

    def purpose(self) -> Purpose:
        span = _typed(self.span) if self.when.value == _WITHIN else ""
        outcome = f"{_typed(self.disease)}{self.when.value}{span}"
        rest = map(_typed, (self.population, self.use, self.setting))
        return Purpose(_typed(self.name), outcome, *rest)

    def _field(self, label: str, text: str, example: str) -> QLineEdit:
        field = QLineEdit(text, maxLength=_LONGEST, placeholderText=f"such as: {example}")
        field.setAccessibleName(label)
        field.textChanged.connect(self._check)
        return field

    def _check(self) -> None:
        timed = self.when.value == _WITHIN
        self.span.setVisible(timed)
        needed = [self.name, self.disease, self.population, *[self.span] * timed]
        agreed = self.consent.isChecked() or not self._needs_consent
        self.ok.setEnabled(all(map(_typed, needed)) and bool(self.when.value) and agreed)


def _typed(field: QLineEdit) -> str:
    return " ".join(field.text().split())
