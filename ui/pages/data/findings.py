"""The audit's findings, the weightiest first."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QScrollArea

from hfsdr_core.questions import Severity
from hfsdr_core.tables.audit import Audit
from ui.widgets.cards import Card, Notice
from ui.widgets.controls import button
from ui.widgets.layout import STRETCH, clear, column, holder
from ui.widgets.text import Label

_LEVELS = {Severity.STOP: "danger", Severity.CAUTION: "warning"}
_MOST_NOTICES, _MOST_NOTES = 12, 100


class FindingsPanel(QScrollArea):
    column_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName("Findings")
        self._notices = column(spacing=8)
        self._notes = Card()
        self.notes = Label()
        self.notes.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._notes.body.addWidget(self.notes)
        sheet = holder(column(self._notices, self._notes, STRETCH, spacing=8))
        sheet.setObjectName("sheet")
        self.setWidget(sheet)

    def show_audit(self, audit: Audit) -> None:
        clear(self._notices)
        weighty = [finding for finding in audit.findings if finding.severity is not Severity.NOTE]
        for finding in weighty[:_MOST_NOTICES]:
            notice = Notice(finding.message, _LEVELS[finding.severity])
            if finding.column not in (None, audit.plan.target):
                show = button("Review", partial(self.column_chosen.emit, finding.column), "quiet")
                show.setAccessibleName(f"Review {finding.column}")
                notice.add_action(show)
            self._notices.addWidget(notice)
        rest = audit.findings[min(len(weighty), _MOST_NOTICES) :]
        lines = [f"•  {finding.message}" for finding in rest[:_MOST_NOTES]]
        if len(rest) > _MOST_NOTES:
            lines.append(f"{len(rest) - _MOST_NOTES:,} more are shown beside their columns.")
        self.notes.setText("\n".join(lines) or "Nothing else to report.")
