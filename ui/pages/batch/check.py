"""The step before scoring: the matching, with its values checked after every change."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from hfsdr_core.errors import InputError
from hfsdr_core.language import tr
from hfsdr_core.questions import Unanswered, stops
from hfsdr_core.scoring.lists.list_check import ListCheck, check_list
from hfsdr_core.scoring.lists.patient_file import PatientFile
from hfsdr_core.scoring.matching.match import check_distinct
from ui.jobs import JobRunner
from ui.widgets.cards import Notice
from ui.widgets.layout import column
from ui.widgets.matching import MatchingCard


class CheckStep(QWidget):
    checked = Signal()  # whether it is `ready` may have changed

    def __init__(self, file: PatientFile, check: ListCheck, jobs: JobRunner) -> None:
        super().__init__()
        self._file, self._jobs = file, jobs
        self.ready = False
        self.verdict = Notice()
        self.matching = MatchingCard(file.stream, file.finder, file.matches)
        self.matching.changed.connect(self._check_again)
        self.setLayout(column(self.verdict, self.matching))
        self._show(check)

    def ask_about(self, error: InputError) -> bool:
        """Take up what scoring found beyond the rows that were checked, if it is a question."""
        if not isinstance(error, Unanswered):
            return False
        self.matching.ask(error.questions)
        self._conclude(tr("The rest of the file raises a question."), "warning", ready=False)
        return True

    def _check_again(self) -> None:
        self.ready = False
        self.checked.emit()
        work = partial(check_list, self._file, self.matching.matches)
        self._jobs.start(tr("Checking the list"), work, self._show, key="check-list")

    def _show(self, check: ListCheck) -> None:
        file, matches, questions = self._file, self.matching.matches, check.questions
        try:
            check_distinct(file.model, matches)
        except Unanswered as error:
            questions = (error.question, *questions)
        self.matching.ask(questions)
        words, level = str(check), "good" if check.scored == check.rows else "info"
        if stops(questions):
            words, level = tr("Answer the questions below, and the list can be scored."), "info"
        elif not check.scored:
            level = "danger"
        elif file.is_remembered and tuple(matches) == file.matches:
            words = tr("Matched as last time. {verdict}", verdict=words)
        has_rows = check.scored > 0 or not check.is_whole
        self._conclude(words, level, ready=has_rows and not stops(questions))

    def _conclude(self, words: str, level: str, *, ready: bool) -> None:
        self.ready = ready
        self.verdict.set(words, level)
        self.checked.emit()
