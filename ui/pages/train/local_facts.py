"""What only the analyst knows: what tests cost, and whether the patients were picked by outcome."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from hfsdr_core.evaluation.summary import percent
from hfsdr_core.language import tr, trn
from hfsdr_core.model.wording import case_control_note
from hfsdr_core.schema.costs import really_given
from hfsdr_core.schema.spelling import number_text, parse_number
from hfsdr_core.study.settings import HIGHEST_PREVALENCE, Settings
from hfsdr_core.tables.cohort import Cohort
from ui.widgets import dialogs
from ui.widgets.cards import Card, OptionalLabel
from ui.widgets.controls import button
from ui.widgets.costs_dialog import CostsDialog
from ui.widgets.layout import STRETCH, column, row
from ui.widgets.text import Label


class LocalFacts(QWidget):
    changed = Signal(dict)  # fields of the settings

    def __init__(self) -> None:
        super().__init__()
        self._cohort: Cohort | None = None
        self._settings = Settings()
        self.costs_words, self.prevalence_words = Label("", "muted"), Label("", "muted")
        self.costs_button = button("Give costs…", self.ask_costs)
        self.prevalence_button = button("Give the true prevalence…", self.ask_prevalence)
        costs, self._sample = Card("Costs of the tests"), Card(tr("How the patients were sampled"))
        for card, words, action in (
            (costs, self.costs_words, self.costs_button),
            (self._sample, self.prevalence_words, self.prevalence_button),
        ):
            card.body.addLayout(column(words, STRETCH, row(action, STRETCH), spacing=8))
        self.setLayout(row((costs, 1), (self._sample, 1), spacing=14))

    def show_for(self, cohort: Cohort, settings: Settings) -> None:
        self._cohort, self._settings = cohort, settings
        rule = tr("If two measurements tell the same, the cheaper one is kept.")
        stated = tr("Unless you give costs, a question counts as cheaper than a test.")
        if costs := len(settings.costs):
            stated = trn("You have given {count} cost.", "You have given {count} costs.", costs)
        self.costs_words.setText(f"{rule} {stated}")
        outcomes = cohort.outcomes
        note = case_control_note(
            cohort.outcome, outcomes.prevalence, outcomes.reported.count_patients()
        )
        words = note or tr(
            "In this table {share} have the outcome, and the risks will reflect that. If cases and "
            "controls were sampled separately, give the true prevalence.",
            share=percent(outcomes.prevalence),
        )
        if settings.prevalence:
            words = (
                f"Risks will be corrected from this table's {percent(outcomes.prevalence)} to a "
                f"true prevalence of {percent(settings.prevalence)}."
            )
        self.prevalence_words.setText(words)
        self._sample.setVisible(outcomes.censoring is None or bool(settings.prevalence))

    def ask_costs(self) -> None:
        assert self._cohort
        given = really_given(self._cohort.measurements, self._cohort.derivations)
        dialog = CostsDialog(self, given, dict(self._settings.costs))
        if dialogs.run(dialog):
            self.changed.emit({"costs": dialog.costs()})

    def ask_prevalence(self) -> None:
        dialog = PrevalenceDialog(self, self._settings.prevalence)
        if dialogs.run(dialog):
            self.changed.emit({"prevalence": dialog.prevalence()})


class PrevalenceDialog(dialogs.Message):
    def __init__(self, parent: QWidget, prevalence: float) -> None:
        super().__init__(
            parent,
            "How common is the outcome really?",
            tr(
                "Of 100 patients for whom the model will be used, how many have it? Leave this "
                "blank if the table already reflects that."
            ),
        )
        self.field = QLineEdit(number_text(round(100 * prevalence, 8)) if prevalence else "")
        self.field.setAccessibleName("True prevalence, in percent")
        self.problem = OptionalLabel(role="danger")
        self.body.addLayout(row(self.field, Label("in 100"), STRETCH, spacing=8))
        self.body.addWidget(self.problem)
        self.add_button("Cancel", accepts=False)
        self.ok = self.add_button("Use this prevalence", accepts=True, kind="primary")
        self.field.textChanged.connect(self._check)
        self.field.setFocus()

    def prevalence(self) -> float:
        """Return the typed percentage as a share, or 0 for a blank."""
        text = self.field.text().strip().removesuffix("%").strip()
        return parse_number(text) / 100 if text else 0.0

    def _check(self) -> None:
        sound = not self.field.text().strip() or 0 < self.prevalence() <= HIGHEST_PREVALENCE
        self.problem.setText("" if sound else "Give a number above 0, and up to 99.")
        self.ok.setEnabled(sound)
