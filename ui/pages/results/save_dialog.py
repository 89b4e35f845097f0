"""What a model means and whom it is for, asked before it is saved."""

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from hfsdr_core.evaluation.summary import threshold_text
from hfsdr_core.language import listed
from hfsdr_core.model.card import Purpose
from hfsdr_core.model.model import Model
from hfsdr_core.schema.outcome_words import (
    contradictions,
    named_outcome,
    when_words,
    without_period,
)
from ui.widgets import dialogs
from ui.widgets.controls import Choice
from ui.widgets.layout import form, row
from ui.widgets.text import Label

_LONGEST, _LONGEST_NAME = 300, 80
_NOW, _WITHIN = " now", " within "


class SaveDialog(dialogs.Message):
    def __init__(
        self, parent: QWidget, model: Model, heading: str = "Save the model", is_saved: bool = False
    ) -> None:
        card, purpose = model.card, model.card.purpose
        super().__init__(
            parent,
            heading,
            f"It gives the risk of {named_outcome(card.outcome)}, and flags a risk of "
            f"{threshold_text(card.threshold)} or more. Say what the outcome means: these words "
            "are shown beside every patient's risk.",
        )
        self.setMinimumWidth(660)
        disease, within, span = purpose.outcome.removesuffix(_NOW).partition(_WITHIN)
        self._outcome, fixed = card.outcome, when_words(card.outcome)
        disease = without_period(purpose.outcome) if fixed else disease
        self.name = self._field("Name", purpose.name, "Chest pain clinic model")
        self.name.setMaxLength(_LONGEST_NAME)
        self.disease = self._field("Outcome", disease, "coronary heart disease")
        self.when = Choice("When", {"is present now": _NOW, "occurs within": _WITHIN})
        self.when.setPlaceholderText("Choose…")
        self.when.set_value(within or (_NOW if purpose.outcome else None))
        if fixed:  # by the table, and so not the analyst's to word
            self.when.set_options({f"occurs {fixed}": ""})
            self.when.set_value("")
            self.when.setEnabled(False)
        self.when.currentIndexChanged.connect(self._check)
        self.span = self._field("Within how long", span, "10 years")
        self.population = self._field(
            "For which patients", purpose.population, "adults referred with chest pain"
        )
        self.use = self._field("Intended use", purpose.intended_use, "to decide whom to refer")
        self.setting = self._field("Setting", purpose.setting, "one clinic, 2020 to 2025")
        self.consent = QCheckBox("I accept that this model's file holds patients' records")
        self.consent.toggled.connect(self._check)
        self._needs_consent = model.predictor.holds_rows and not is_saved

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
        self.missing = Label(role="muted")
        self.buttons.insertWidget(0, self.missing, 100)
        self.add_button("Cancel", accepts=False)
        self.ok = self.add_button("Save", accepts=True, kind="primary")
        self.name.setFocus()
        self.name.selectAll()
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
        given = {
            "a name": _typed(self.name),
            "the outcome": _typed(self.disease),
            "when": _typed(self.span) if timed else self.when.value is not None,
            "words that give no other time": not contradictions(
                self._outcome, _typed(self.disease)
            ),
            "which patients": _typed(self.population),
            "your acceptance": self.consent.isChecked() or not self._needs_consent,
        }
        missing = [what for what, answer in given.items() if not answer]
        self.missing.setText(f"Still needed: {listed(missing)}." if missing else "")
        self.ok.setEnabled(not missing)


def _typed(field: QLineEdit) -> str:
    return " ".join(field.text().split())
