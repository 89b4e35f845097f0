"""The audit's findings, and the choice of what to do with repeated rows."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QScrollArea

from hfsdr_core.schema.spelling import counted
from hfsdr_core.tables.audit import Audit
from hfsdr_core.tables.findings import Weight
from hfsdr_core.tables.plan import Repeats
from ui.widgets.cards import Card, Notice
from ui.widgets.controls import Choice, button
from ui.widgets.layout import STRETCH, clear, column, holder, row
from ui.widgets.text import Label

_LEVELS = {Weight.STOP: "danger", Weight.CAUTION: "warning"}
_MOST_NOTICES, _MOST_NOTES = 12, 100


class FindingsPanel(QScrollArea):
    changed = Signal(object)  # a dict of the plan's fields
    column_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName("Findings")
        self.repeats = Choice(
            "Repeated rows",
            {
                "Remove evident copies": Repeats.AUTO,
                "Keep them all": Repeats.KEEP,
                "Remove every repeat": Repeats.REMOVE,
            },
        )
        self.repeats.activated.connect(self._choose_repeats)
        self.flow = Label(role="muted")
        self._notices = column(spacing=8)
        self._notes = Card()
        self.notes = Label()
        self.notes.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._notes.body.addWidget(self.notes)
        top = row((self.flow, 1), Label("Repeated rows", wrap=False), self.repeats)
        sheet = holder(column(top, self._notices, self._notes, STRETCH, spacing=8))
        sheet.setObjectName("sheet")
        self.setWidget(sheet)

    def show_audit(self, audit: Audit) -> None:
        flow = audit.flow
        self.repeats.set_value(audit.plan.repeats)
        self.flow.setText(f"{flow.rows_used:,} of {counted(flow.rows_read, 'row')} will be used.")
        clear(self._notices)
        weighty = [finding for finding in audit.findings if finding.weight is not Weight.NOTE]
        for finding in weighty[:_MOST_NOTICES]:
            notice = Notice(finding.message, _LEVELS[finding.weight])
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

    def _choose_repeats(self) -> None:
        self.changed.emit({"repeats": self.repeats.value})
