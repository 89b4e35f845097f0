"""What stands between the table and a model, on top of the Data page."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QWidget

from hfsdr_core.evaluation.sample_size import judge_size
from hfsdr_core.language import tr
from hfsdr_core.questions import Question, Severity, Step
from hfsdr_core.schema.spelling import counted
from hfsdr_core.tables.audit import Audit
from hfsdr_core.tables.plan import Join
from ui.pages.data.suspects import SuspectsNotice
from ui.widgets.cards import Notice
from ui.widgets.controls import button
from ui.widgets.layout import column
from ui.widgets.question import QuestionList


class AuditQuestions(QuestionList):
    """An audit's questions, each with a way to the step in which it can be settled by hand."""

    review = Signal(str, object)  # a step, and the column to show there or None
    audit: Audit
    step = ""  # the one on show

    def extra(self, question: Question) -> list[QPushButton]:
        step = step_of(question, self.audit)
        if step == self.step and not (step is Step.COLUMNS and question.column):
            return []
        return [button(tr("Show me"), partial(self.review.emit, step, question.column), "quiet")]


class Questions(QWidget):
    """The next thing to settle, with its answers."""

    changed = Signal(object)  # a dict of the plan's fields

    def __init__(self) -> None:
        super().__init__()
        self.status = Notice()
        self.open = AuditQuestions(most=1)
        self.suspects = SuspectsNotice()
        self.suspects.changed.connect(self.changed)
        self.setLayout(column(self.open, self.status, self.suspects, spacing=8))

    def text(self) -> str:
        """Return the words on top of the page."""
        return " ".join(each.text() for each in self.open.notices) or self.status.text()

    def show_audit(self, audit: Audit, step: str) -> None:
        """Show the first open question, or that all is ready. `step` is the one on show."""
        stops = open_questions(audit)
        # One question at a time: which columns come too late depends on the outcome.
        self.suspects.show_audit(audit)
        self.suspects.setVisible(bool(self.suspects.text()) and audit.ready is not None)
        self.open.audit, self.open.step = audit, step
        self.open.show_questions(stops)
        self.status.set(*(("", "info") if stops else _readiness(audit)))


def open_questions(audit: Audit) -> list[Question]:
    """Return the findings that stop training."""
    return [finding for finding in audit.findings if finding.severity is Severity.STOP]


def step_of(question: Question, audit: Audit) -> Step:
    """Return the step in which a question can be settled by hand."""
    for step, refusal in audit.prepared.refusals.items():
        if refusal == question:
            return Step.FILES if isinstance(step, Join) else Step.PATIENTS
    of_outcome = (*(audit.outcome.columns if audit.outcome else ()), audit.plan.start)
    if question.topic.step is Step.COLUMNS and question.column in filter(None, of_outcome):
        return Step.OUTCOME
    return question.topic.step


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
