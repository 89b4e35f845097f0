"""What stands between the table and a model, on top of the Data page."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QWidget

from hfsdr_core.evaluation.sample_size import judge_size
from hfsdr_core.language import tr, trn
from hfsdr_core.questions import Question, Severity, Step, stops
from hfsdr_core.tables.audit import Audit
from hfsdr_core.tables.outcome.suspects import TOO_LATE
from hfsdr_core.tables.plan import Join
from ui.pages.data.study_question import is_of_records
from ui.pages.data.suspects import review_suspects
from ui.widgets.cards import Notice
from ui.widgets.controls import button
from ui.widgets.layout import column
from ui.widgets.question import QuestionList


class AuditQuestions(QuestionList):
    """An audit's questions, each with a way to the step in which it can be settled by hand."""

    review = Signal(str, object)  # a step, and the column to show there or None
    changed = Signal(object)  # a dict of the plan's fields
    audit: Audit
    step = ""  # the one on show

    def extra(self, question: Question) -> list[QPushButton]:
        if question.topic is TOO_LATE and question.column is None:
            return [button(tr("Choose among them…"), self._review_suspects)]
        step = step_of(question, self.audit)
        if step == self.step and not (step is Step.COLUMNS and question.column):
            return []
        return [button(tr("Show me"), partial(self.review.emit, step, question.column), "quiet")]

    def _review_suspects(self) -> None:
        if plan := review_suspects(self, self.audit):
            self.changed.emit({"choices": plan.choices})


class Questions(QWidget):
    """The next thing to settle, with its answers."""

    def __init__(self) -> None:
        super().__init__()
        self.status = Notice()
        self.open = AuditQuestions(most=1)
        self.setLayout(column(self.open, self.status, spacing=8))

    def text(self) -> str:
        """Return the words on top of the page."""
        return " ".join(each.text() for each in self.open.notices) or self.status.text()

    def show_audit(self, audit: Audit, step: str) -> None:
        """Show the first open question, or that all is ready. `step` is the one on show."""
        asked = open_questions(audit)
        self.open.audit, self.open.step = audit, step
        self.open.show_questions(asked)
        self.status.set(*(("", "info") if asked else _readiness(audit)))


def open_questions(audit: Audit) -> list[Question]:
    """Return what to ask now. Cautions wait, as an answer or the outcome may change them all."""
    cautions = [each for each in audit.findings if each.severity is Severity.CAUTION]
    return stops(audit.findings) or (cautions if audit.ready else [])


def step_of(question: Question, audit: Audit) -> Step:
    """Return the step in which a question can be settled by hand."""
    for step, refusal in audit.prepared.refusals.items():
        if refusal == question:
            if isinstance(step, Join):
                return Step.FILES
            own = question.topic.step
            return own if own in (Step.FILES, Step.OUTCOME) else Step.PATIENTS
    of_outcome = (*(audit.outcome.columns if audit.outcome else ()), audit.plan.start)
    if question.topic.step is Step.COLUMNS and question.column in filter(None, of_outcome):
        return Step.OUTCOME
    return question.topic.step


def _readiness(audit: Audit) -> tuple[str, str]:
    """Return the text and level of the notice for a table that has no open question."""
    cohort = audit.ready
    if cohort is None:
        if is_of_records(audit):
            return tr("Choose what the model should predict, in step 1, Files."), "info"
        return tr("The outcome is not chosen yet. Choose it in step 3, Outcome."), "info"
    outcomes = cohort.outcomes
    size = judge_size(audit.patients, outcomes.prevalence, cohort.parameters, outcomes.efficiency)
    count = len(cohort.measurements)
    lines = [
        trn(
            "Ready to train on {count} input.",
            "Ready to train on {count} inputs.",
            count,
        ),
        tr("There are enough patients, by Riley's criteria.")
        if size.enough
        else tr("That many inputs call for more patients, by Riley's criteria."),
    ]
    if any(report.used and report.suggested for report in audit.columns):
        lines.append(tr("The patient form will show codes until you confirm their words."))
    return " ".join(lines), "good" if size.enough else "info"
