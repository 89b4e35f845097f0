"""How a model did on other patients, beside how it did before."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from hfsdr_core.evaluation import summary
from hfsdr_core.language import tr
from hfsdr_core.questions import Severity
from hfsdr_core.validation.validate import Validation
from ui.evidence.tabs import EvidenceTabs
from ui.widgets.cards import Card, Notice
from ui.widgets.layout import STRETCH, column, holder
from ui.widgets.question import QuestionList
from ui.widgets.table import TableCard, ViewColumn
from ui.widgets.text import Label

_MOST_NOTICES = 4
_MOST_NOTES = 50


class ValidationResult(QWidget):
    answered = Signal(object, object)  # an Answer, and its Question

    def __init__(self, validation: Validation) -> None:
        super().__init__()
        self.validation = validation
        evidence = validation.evidence
        own = {"Summary": self._summary, "Inputs": self._inputs}
        self.tabs = EvidenceTabs(own, with_threshold=False)
        self.tabs.set_evidence(evidence, evidence.threshold)
        self.warning = Notice(summary.chance_warning(evidence), "danger")
        self.setLayout(column(self.warning, self.tabs, STRETCH, spacing=14))

    def _summary(self) -> QWidget:
        evidence = self.validation.evidence
        findings = sorted(self.validation.findings, key=lambda each: (each.rank, not each.answers))
        weighty = [each for each in findings[:_MOST_NOTICES] if each.severity is not Severity.NOTE]
        words = Card("In brief")
        for sentence in summary.plain_summary(evidence, evidence.threshold):
            if sentence != self.warning.text():
                words.body.addWidget(Label(sentence))
        own = self.validation.model.card.own_evidence
        here = summary.figures(evidence, evidence.threshold)
        columns = [
            ViewColumn("Measure", [each.name for each in here]),
            ViewColumn("Here", [each.value for each in here]),
            ViewColumn("95% interval here", [each.interval for each in here]),
        ]
        if own:
            before = summary.figures(own, evidence.threshold)
            columns.append(ViewColumn("Before", [each.value for each in before]))
            columns.append(ViewColumn("95% interval before", [each.interval for each in before]))
        measures = TableCard("Here and before" if own else "Measures", fit_rows=len(here))
        measures.table.set_columns(columns)
        notes = Card("How the table was read")
        rest = findings[len(weighty) :][:_MOST_NOTES]
        notes.body.addWidget(Label("\n".join(f"•  {each.message}" for each in rest), "muted"))
        cautions = QuestionList(_MOST_NOTICES)
        cautions.show_questions(weighty)
        cautions.answered.connect(self.answered)
        return holder(column(cautions, words, measures, notes, STRETCH, spacing=14))

    def _inputs(self) -> QWidget:
        shifts, trained = self.validation.shifts, self.validation.model.equation is None
        card = TableCard(
            "Which inputs have shifted" if trained else "The inputs among these patients",
            tr("Figures are the median (interquartile range), or the percentage in one category."),
            fit_rows=14,
        )
        card.table.set_columns(
            [
                ViewColumn("Input", [each.label for each in shifts]),
                *[ViewColumn("Change", [each.change.capitalize() for each in shifts])] * trained,
                *[ViewColumn("In training", [each.before for each in shifts])] * trained,
                ViewColumn("Here", [each.after for each in shifts]),
                ViewColumn("Missing here", [each.missing for each in shifts], summary.percent),
            ]
        )
        return holder(column(card, STRETCH))
