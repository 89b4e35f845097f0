"""What stands between the table and a model, on top of the Data page."""

from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from hfsdr_core.evaluation.sample_size import judge_size
from hfsdr_core.questions import Question, Severity
from hfsdr_core.schema.dates import DateOrder
from hfsdr_core.schema.spelling import counted
from hfsdr_core.tables.audit import Audit
from hfsdr_core.tables.meaning.dates import DATE_ORDER_OPTION
from hfsdr_core.tables.outcome import blank_outcome
from hfsdr_core.tables.plan import Join
from ui.pages.data.suspects import SuspectsNotice
from ui.widgets.cards import Notice
from ui.widgets.controls import button
from ui.widgets.layout import clear, column, row

_ORDERS = {
    "Day first": DateOrder.DAY_FIRST,
    "Month first": DateOrder.MONTH_FIRST,
    "Year first": DateOrder.YEAR_FIRST,
}


class Questions(QWidget):
    """The next thing to settle, with its answers. Widgets that ask more go in `body`."""

    changed = Signal(object)  # a dict of the plan's fields
    column_changed = Signal(object, object)  # the columns' names, and fields of their Choice
    review = Signal(str, object)  # a step, and the column to show there or None

    def __init__(self) -> None:
        super().__init__()
        self.status = Notice()
        self._answers = row(spacing=6)
        self.answers = QWidget()
        self.answers.setLayout(self._answers)
        self.status.add_action(self.answers)
        self.suspects = SuspectsNotice()
        self.suspects.changed.connect(self.changed)
        self.body = column(self.status, self.suspects, spacing=8)
        self.setLayout(self.body)

    def show_audit(self, audit: Audit, step: str) -> None:
        """Show the first open question, or that all is ready. `step` is the one on show."""
        clear(self._answers)
        stops = open_questions(audit)
        # One question at a time: which columns come too late depends on the outcome.
        self.suspects.show_audit(audit)
        self.suspects.setVisible(bool(self.suspects.text()) and audit.ready is not None)
        if not stops:
            self.status.set(*_readiness(audit))
            if audit.outcome is None and step != "outcome":
                self._offer("Choose it", self.review, "outcome", None)
            return
        first = stops[0]
        more = f" ({counted(len(stops) - 1, 'more question')} after this.)" * (len(stops) > 1)
        self.status.set(first.message + more, "warning")
        if first.option == DATE_ORDER_OPTION:
            for words, order in _ORDERS.items():
                self._offer(words, self.column_changed, (first.column,), {"date_order": order})
        elif first.option == blank_outcome.OPTION:
            self._offer("A blank means no", self.changed, {"blank_is_no": True})
        elif (there := step_of(first, audit)) != step:
            self._offer("Answer", self.review, there, first.column)

    def _offer(self, words: str, signal: Any, *arguments: object) -> None:
        self._answers.addWidget(button(words, partial(signal.emit, *arguments)))


def open_questions(audit: Audit) -> list[Question]:
    """Return the findings that stop training."""
    return [finding for finding in audit.findings if finding.severity is Severity.STOP]


def step_of(finding: Question, audit: Audit) -> str:
    """Return the step in which a finding can be settled."""
    for step, refusal in audit.prepared.refusals.items():
        if refusal == finding:
            return "files" if isinstance(step, Join) else "patients"
    of_outcome = finding.column in (
        *(audit.outcome.columns if audit.outcome else ()),
        audit.plan.start,
    )
    of_time = finding.option.startswith(("--within", "--time", "--last", "--start", "--competing"))
    return "outcome" if (finding.column and of_outcome) or of_time else "columns"


def _readiness(audit: Audit) -> tuple[str, str]:
    """Return the text and level of the notice for a table that has no open question."""
    cohort = audit.ready
    if cohort is None:
        return "Choose the column that says whether each patient had the disease.", "info"
    outcomes = cohort.outcomes
    size = judge_size(
        outcomes.count_patients(), outcomes.prevalence, cohort.parameters, outcomes.efficiency
    )
    cautions = sum(finding.severity is Severity.CAUTION for finding in audit.findings)
    text = f"Ready to train on {counted(len(cohort.measurements), 'measurement')}. "
    verdict = "large enough" if size.enough else "small for so many"
    text += f"By Riley's criteria the table is {verdict}."
    if cautions:
        text += f" Read the {counted(cautions, 'caution')} under Findings first."
    if any(report.used and report.suggested for report in audit.columns):
        text += " The patient form will show codes until you confirm their words."
    return text, "good" if size.enough and not cautions else "info"
