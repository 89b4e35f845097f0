"""The check before a validation: which column is the outcome, and which holds each input."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QWidget

from hfsdr_core.counts import rows_words
from hfsdr_core.language import tr
from hfsdr_core.model.model import Model
from hfsdr_core.progress import Progress
from hfsdr_core.questions import Answer, Question, Step, stops
from hfsdr_core.schema.spelling import find_name
from hfsdr_core.scoring.lists.open_list import joined_sheets
from hfsdr_core.scoring.matching.column_finder import ColumnFinder
from hfsdr_core.scoring.matching.match import Match
from hfsdr_core.tables.outcome.timed_outcome import TimedOutcome
from hfsdr_core.tables.outcome.values import likely_target
from hfsdr_core.tables.plan import Plan, Visit
from hfsdr_core.tables.prepare import Prepared
from hfsdr_core.tables.reader import Table, read_table
from hfsdr_core.validation.independence import SHARED_PATIENTS
from hfsdr_core.validation.outcome import as_in_training, propose_outcome
from hfsdr_core.validation.patients import table_finder
from hfsdr_core.validation.table import choose_patients
from ui.widgets.cards import Card
from ui.widgets.controls import Choice, button
from ui.widgets.layout import STRETCH, column, row
from ui.widgets.matching import MatchingCard
from ui.widgets.outcome import OutcomeCard
from ui.widgets.question import QuestionList
from ui.widgets.text import Label

_VISITS = {
    "Every visit": Visit.ALL,
    "Each patient's first visit": Visit.FIRST,
    "Each patient's last visit": Visit.LAST,
}


@dataclass(frozen=True, eq=False)
class OpenedTable:
    prepared: Prepared
    finder: ColumnFinder
    matches: list[Match]
    outcome: TimedOutcome | None


def open_for(
    model: Model, path: Path, sheet: str | None, encoding: str | None, progress: Progress
) -> OpenedTable:
    table = read_table(
        path,
        sheet=sheet,
        encoding=encoding,
        wanted=[model.card.outcome.column],
        joined=joined_sheets(model),
        progress=progress,
    )
    place = find_name(model.card.outcome.column, table.names)
    target = likely_target(table.columns) if place is None else table.names[place]
    return prepare_for(model, table, Plan(target), progress)


def prepare_for(model: Model, table: Table, plan: Plan, progress: Progress) -> OpenedTable:
    """Choose the plan's patients, and propose a column for each input."""
    prepared = choose_patients(model, table, plan, progress)
    finder = table_finder(model, prepared.table)
    outcome = _proposed(model, prepared.table, prepared.plan)
    return OpenedTable(prepared, finder, finder.matches(), outcome)


def _proposed(model: Model, table: Table, plan: Plan) -> TimedOutcome | None:
    return propose_outcome(model, table, plan) if plan.target else None


class _Questions(QuestionList):
    training_wanted = Signal()

    def extra(self, question: Question) -> list[QPushButton]:
        if question.topic is not SHARED_PATIENTS:
            return []
        return [button(tr("Choose the training table…"), self.training_wanted.emit, "primary")]


class ValidationSetup(QWidget):
    changed = Signal()
    replanned = Signal(object)  # a Plan that chooses other rows

    def __init__(self, opened: OpenedTable) -> None:
        super().__init__()
        self.prepared, self._model = opened.prepared, opened.finder.model
        self.table, self.plan = self.prepared.table, self.prepared.plan
        self.visit = Choice("Which of a patient's visits", _VISITS)
        self.visit.set_value(self.plan.visit)
        self.visit.activated.connect(self._choose_visit)
        steps = " ".join(each.sentence for each in self.prepared.narrowings.values())
        rows = Label(steps or f"{rows_words(self.table.rows)}.", "muted")
        patients = Card()
        patients.body.addLayout(
            row(Label("Patients", "heading", wrap=False), self.visit, (rows, 1))
        )
        self.outcome: TimedOutcome | None = None
        self.outcome_card = OutcomeCard()
        self.outcome_card.changed.connect(self._change_plan)
        self.questions = _Questions()
        self.questions.answered.connect(self.answer)
        self.matching = MatchingCard(self.table, opened.finder, opened.matches)
        self.matching.changed.connect(self.changed)
        cards = self.questions, patients, self.outcome_card, self.matching
        self.setLayout(column(*cards, STRETCH, spacing=14))
        self._show_outcome(opened.outcome)

    @property
    def ready(self) -> bool:
        """Tell whether it can run. An input without a column counts as not measured."""
        return bool(self.outcome and self.outcome.outcome)

    @property
    def matches(self) -> list[Match]:
        return self.matching.matches

    def ask(self, questions: Sequence[Question]) -> None:
        self.questions.show_questions(questions)

    def answer(self, answer: Answer, question: Question) -> None:
        self.ask(())
        if question.topic.step is Step.MATCHING:
            self.matching.answer(answer)
        else:
            self.replanned.emit(answer.change(self.plan))

    def _choose_visit(self) -> None:
        chosen = self.visit.value
        self.visit.set_value(self.plan.visit)  # until the other rows are really in use
        if chosen is not self.plan.visit:
            self.replanned.emit(replace(self.plan, visit=chosen))

    def _change_plan(self, fields: dict[str, Any]) -> None:
        self.plan = replace(self.plan, **fields)
        self._show_outcome(_proposed(self._model, self.table, self.plan))

    def _show_outcome(self, mapped: TimedOutcome | None) -> None:
        self.outcome = mapped
        shown = as_in_training(self._model.card.outcome, self.table, self.plan)
        self.outcome_card.show_outcome(self.table.names, shown, mapped)
        self.ask(stops(mapped.findings)[:1] if mapped else ())
        self.changed.emit()
