"""The step before scoring: the matching, with its values checked after every change."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from hfsdr_core.errors import InputError
from hfsdr_core.language import tr, trn
from hfsdr_core.questions import Unanswered, stops
from hfsdr_core.schema.durations import whole_days
from hfsdr_core.scoring.lists.list_check import ListCheck, check_list
from hfsdr_core.scoring.lists.patient_file import PatientFile
from hfsdr_core.scoring.matching.match import check_distinct
from hfsdr_core.tables.plan import ANY_AGE, USUAL_WITHIN_DAYS
from ui.jobs import JobRunner
from ui.widgets.cards import Notice, OptionalLabel
from ui.widgets.controls import Choice
from ui.widgets.layout import column, row
from ui.widgets.matching import MatchingCard
from ui.widgets.question import QuestionList


class CheckStep(QWidget):
    checked = Signal()  # whether it is `ready` may have changed

    def __init__(self, file: PatientFile, check: ListCheck, jobs: JobRunner) -> None:
        super().__init__()
        self.file, self._jobs = file, jobs
        self.ready = False
        self.verdict = Notice()
        self.matching = MatchingCard(file.stream, file.finder, file.matches)
        self.matching.changed.connect(self._check_again)
        self.also_read = OptionalLabel(role="muted")
        limits = {
            trn(
                "Readings count for {count} year", "Readings count for {count} years", years
            ): whole_days(years, "years")
            for years in (1, 2, 3, 5, 10)
        }
        limits[tr("Readings count however old")] = ANY_AGE
        self.reading_age = Choice(tr("How old a reading may be"), limits)
        self.reading_age.set_value(file.plan.reading_age or USUAL_WITHIN_DAYS)
        self.reading_age.currentIndexChanged.connect(self._limit_readings)
        also = row((self.also_read, 1), self.reading_age)
        self.which_visit = QuestionList()
        self._of_visit = list(filter(None, [file.listed.start_question()]))
        self.which_visit.show_questions(self._of_visit)
        self.setLayout(column(self.verdict, self.which_visit, also, self.matching))
        self._show(check)

    def ask_about(self, error: InputError) -> bool:
        """Take up what scoring found beyond the rows that were checked, if it is a question."""
        if not isinstance(error, Unanswered):
            return False
        self.matching.ask(error.questions)
        self._conclude(tr("The rest of the file raises a question."), "warning", ready=False)
        return True

    def _limit_readings(self) -> None:
        plan = replace(self.file.plan, reading_age=self.reading_age.value)
        self.file = replace(self.file, plan=plan)
        self.matching.changed.emit()

    def _check_again(self) -> None:
        self.ready = False
        self.checked.emit()
        work = partial(check_list, self.file, self.matching.matches)
        self._jobs.start(tr("Checking the list"), work, self._show, key="check-list")

    def _show(self, check: ListCheck) -> None:
        file, matches, questions = self.file, self.matching.matches, check.questions
        try:
            check_distinct(file.model, matches)
        except Unanswered as error:
            questions = (error.question, *questions)
        self.matching.ask(questions)
        questions = (*self._of_visit, *questions)
        self.also_read.setText(" ".join(check.also_read))
        self.reading_age.setVisible(check.has_dates)
        words, level = str(check), "good" if check.scored == check.rows else "info"
        if stops(questions):
            words, level = tr("Answer the questions below, and the list can be scored."), "info"
        elif not check.scored:
            level = "danger"
        elif file.is_remembered and tuple(matches) == file.matches:
            words = tr("Matched as last time. {verdict}", verdict=words)
        has_rows = check.rows > 0 or not check.is_whole
        self._conclude(words, level, ready=has_rows and not stops(questions))

    def _conclude(self, words: str, level: str, *, ready: bool) -> None:
        self.ready = ready
        self.verdict.set(words, level)
        self.checked.emit()
