"""The audit's findings, the weightiest first."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QScrollArea

from hfsdr_core.language import tr, trn
from hfsdr_core.questions import Severity
from hfsdr_core.tables.audit import Audit
from ui.pages.data.questions import AuditQuestions, open_questions
from ui.widgets.cards import Card
from ui.widgets.controls import button
from ui.widgets.layout import STRETCH, column, row, sheet
from ui.widgets.text import Label

_MOST_NOTICES, _MOST_NOTES = 12, 100


class FindingsPanel(QScrollArea):
    changed = Signal(object)  # a dict of the plan's fields

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName(tr("Findings"))
        self.questions = AuditQuestions(_MOST_NOTICES)
        self.questions.changed.connect(self.changed)
        self._notes = Card()
        self.notes = Label()
        self.notes.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._notes.body.addWidget(self.notes)
        self.ask_again = button("", self._forget_acceptances, "quiet")
        parts = self.questions, self._notes, row(self.ask_again, STRETCH), STRETCH
        self.setWidget(sheet(column(*parts, spacing=8)))

    def show_audit(self, audit: Audit) -> None:
        weighty = [finding for finding in audit.findings if finding.severity is not Severity.NOTE]
        self.questions.audit = audit
        on_top = len(open_questions(audit)[:1])
        self.questions.show_questions(weighty[on_top:_MOST_NOTICES])
        rest = audit.findings[min(len(weighty), _MOST_NOTICES) :]
        lines = [f"•  {finding.message}" for finding in rest[:_MOST_NOTES]]
        if (more := len(rest) - _MOST_NOTES) > 0:
            lines.append(
                trn(
                    "{count} more is shown beside its column.",
                    "{count} more are shown beside their columns.",
                    more,
                )
            )
        self.notes.setText("\n".join(lines) or tr("Nothing else to report."))
        accepted = len(audit.prepared.asked.accepted)
        self.ask_again.setText(
            trn(
                "Ask again what I said was right",
                "Ask again the {count} things that I said were right",
                accepted,
            )
        )
        self.ask_again.setVisible(accepted > 0)

    def _forget_acceptances(self) -> None:
        self.changed.emit({"accepted": ()})
