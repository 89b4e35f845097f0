"""The audit's findings, the weightiest first."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea

from hfsdr_core.questions import Severity
from hfsdr_core.tables.audit import Audit
from ui.pages.data.questions import AuditQuestions
from ui.widgets.cards import Card
from ui.widgets.layout import STRETCH, column, holder
from ui.widgets.text import Label

_MOST_NOTICES, _MOST_NOTES = 12, 100


class FindingsPanel(QScrollArea):
    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName("Findings")
        self.questions = AuditQuestions(_MOST_NOTICES)
        self._notes = Card()
        self.notes = Label()
        self.notes.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._notes.body.addWidget(self.notes)
        sheet = holder(column(self.questions, self._notes, STRETCH, spacing=8))
        sheet.setObjectName("sheet")
        self.setWidget(sheet)

    def show_audit(self, audit: Audit) -> None:
        weighty = [finding for finding in audit.findings if finding.severity is not Severity.NOTE]
        self.questions.audit = audit
        self.questions.show_questions(weighty[:_MOST_NOTICES])
        rest = audit.findings[min(len(weighty), _MOST_NOTICES) :]
        lines = [f"•  {finding.message}" for finding in rest[:_MOST_NOTES]]
        if len(rest) > _MOST_NOTES:
            lines.append(f"{len(rest) - _MOST_NOTES:,} more are shown beside their columns.")
        self.notes.setText("\n".join(lines) or "Nothing else to report.")
