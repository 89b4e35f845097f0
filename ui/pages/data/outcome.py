"""The step that settles the outcome."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from hfsdr_core.language import tr, trn
from hfsdr_core.questions import Severity, Step
from hfsdr_core.tables.audit import Audit
from hfsdr_core.tables.outcome.account import account_of
from hfsdr_core.tables.outcome.blank_outcome import empty_outcomes
from hfsdr_core.tables.outcome.from_records import outcome_choices
from ui.widgets.cards import Notice
from ui.widgets.layout import STRETCH, column
from ui.widgets.outcome import OutcomeCard


class OutcomePanel(QWidget):
    changed = Signal(object)  # a dict of the plan's fields

    def __init__(self) -> None:
        super().__init__()
        self.card = OutcomeCard()
        self.card.changed.connect(self._change)
        self.blank_is_no = QCheckBox()
        self.blank_is_no.clicked.connect(self._choose_blank)
        self.card.body.addWidget(self.blank_is_no)
        self.account = Notice()
        self.account.setAccessibleName(tr("What is counted"))
        self.card.body.addWidget(self.account)
        self.setLayout(column(self.card, STRETCH))

    def show_audit(self, audit: Audit) -> None:
        names, plan = audit.table.names, audit.plan
        self.card.show_outcome(names, plan, audit.outcome, audit.inverted, _targets(audit))
        empty = empty_outcomes(audit.prepared.whole, audit.plan)
        self.blank_is_no.setVisible(bool(empty))
        self.blank_is_no.setText(
            trn(
                "A blank means no disease ({count} row)",
                "A blank means no disease ({count} rows)",
                empty,
            )
        )
        self.blank_is_no.setChecked(audit.plan.blank_is_no)
        cautions = [
            finding
            for finding in audit.findings
            if finding.severity is Severity.CAUTION and finding.topic.step is Step.OUTCOME
        ]
        paragraphs = (account_of(audit.findings), cautions)
        texts = (" ".join(line.cause for line in lines) for lines in paragraphs if lines)
        self.account.set("\n".join(texts), "info")

    def _change(self, fields: dict[str, object]) -> None:
        self.changed.emit({"blank_is_no": False, **fields} if "target" in fields else fields)

    def _choose_blank(self, ticked: bool) -> None:
        self.changed.emit({"blank_is_no": ticked, "positive": None, "negative": None})


def _targets(audit: Audit) -> dict[str, str]:
    """Return the groups of any dated records, and each column that is not made from those."""
    before = {name for name, history in audit.prepared.histories.items() if history.dated}
    groups = outcome_choices(audit.plan.grouping) if before else {}
    for made in (each.derivation for each in audit.table.columns if each.derivation):
        before |= {made.makes} if made.sources[0].name in before else set()
    is_group = audit.flow.outcome_group
    columns = [name for name in audit.table.names if name not in before and name != is_group]
    offered = {label: name for label, name in groups.items() if name not in columns}
    return offered | {name: name for name in columns}
