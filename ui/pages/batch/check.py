"""The step before scoring: the matching, with its values checked after every change."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from hfsdr_core.errors import InputError
from hfsdr_core.scoring.lists.list_check import ListCheck, check_list
from hfsdr_core.scoring.lists.patient_file import PatientFile
from hfsdr_core.scoring.matching.losses import Loss, RowsLost
from hfsdr_core.scoring.matching.match import check_distinct, unmatched
from hfsdr_core.scoring.matching.unit_guard import WrongUnit
from ui.jobs import JobRunner
from ui.pages.batch.questions import BlankQuestion, LossQuestion, is_asked
from ui.widgets.cards import Notice
from ui.widgets.layout import clear, column
from ui.widgets.matching import MatchingCard

_MOST_QUESTIONS = 3  # the others take their turn as these are answered


class CheckStep(QWidget):
    checked = Signal()  # whether it is `ready` may have changed

    def __init__(self, file: PatientFile, check: ListCheck, jobs: JobRunner) -> None:
        super().__init__()
        self._file, self._jobs = file, jobs
        self._check: ListCheck | None = None
        self._losses: tuple[Loss, ...] = ()
        self.questions: list[LossQuestion] = []
        self.verdict = Notice()
        self.matching = MatchingCard(file.stream, file.finder, file.matches)
        self.matching.changed.connect(self._check_again)
        self._blanks = column(spacing=8)
        self.matching.questions.addLayout(self._blanks)
        self.setLayout(column(self.verdict, self.matching))
        self._show(check)

    @property
    def ready(self) -> bool:
        checked = self._check is not None and self._check.scored + (not self._check.is_whole) > 0
        return checked and self.matching.ready and not any(loss.stops for loss in self._losses)

    def ask_about(self, error: InputError) -> bool:
        """Take up what scoring found beyond the rows that were checked, if it is a question."""
        if isinstance(error, WrongUnit):
            self.matching.offer_conversions(error.misfits)
        elif isinstance(error, RowsLost):
            self._ask(error.losses)
        else:
            return False
        self.verdict.set("The rest of the file raises a question.", "warning")
        self.checked.emit()
        return True

    def _check_again(self) -> None:
        self._check = None
        self.checked.emit()
        work = partial(check_list, self._file, self.matching.matches)
        self._jobs.start("Checking the list", work, self._show, key="check-list")

    def _show(self, check: ListCheck) -> None:
        self._check, model, matches = check, self._file.model, self.matching.matches
        self.matching.offer_conversions(check.misfits)
        self._ask(check.losses)
        clear(self._blanks)
        for ticked in check.ticked[:_MOST_QUESTIONS]:
            self._blanks.addWidget(BlankQuestion(ticked, self.matching))
        words, level = str(check), "good" if check.scored == check.rows else "info"
        if unmatched(model, matches) or check.misfits or any(loss.stops for loss in check.losses):
            words, level = "Answer the questions below, and the list can be scored.", "info"
        elif not check.scored:
            level = "danger"
        elif self._file.is_remembered and tuple(matches) == self._file.matches:
            words = f"Matched as last time. {words}"
        try:
            check_distinct(model, matches)
        except InputError as error:
            self._check, words, level = None, f"{error.cause} {error.remedy}", "danger"
        self.verdict.set(words, level)
        self.checked.emit()

    def _ask(self, losses: tuple[Loss, ...]) -> None:
        """Show the questions. One that still stands is left alone, with what was chosen in it."""
        self._losses = losses
        asked = list(filter(is_asked, losses))[:_MOST_QUESTIONS]
        kept = {each.loss: each for each in self.questions if each.loss in asked}
        for question in self.questions:
            if question.loss not in kept:
                question.hide()
                question.deleteLater()
        self.questions = [kept.get(loss) or LossQuestion(loss, self.matching) for loss in asked]
        for question in self.questions:
            self.matching.questions.addWidget(question)
