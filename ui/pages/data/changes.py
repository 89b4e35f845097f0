"""What has changed in the columns of a new export, and the questions that this raises."""

from PySide6.QtWidgets import QWidget

from hfsdr_core.language import shortened, tr
from hfsdr_core.questions import Answer, stops
from hfsdr_core.study.saved.reopening import Reopened
from ui.widgets import dialogs
from ui.widgets.layout import STRETCH, column, scrolling, sheet
from ui.widgets.question import QuestionList

_MOST_SHOWN = 20  # at a time; the rest follow


class ChangesDialog(dialogs.Message):
    """`study` is the reopened one, with the answers that have been given."""

    def __init__(self, parent: QWidget, reopened: Reopened) -> None:
        heading = tr("What has changed in {table}", table=shortened(reopened.audit.table.path.name))
        super().__init__(parent, heading, tr("Every other choice of the study stays as it was."))
        self.setMinimumWidth(860)
        self.afresh, self.study, self._reopened = False, reopened.study, reopened
        self.questions = QuestionList(_MOST_SHOWN)
        self.questions.answered.connect(self._answer)
        content = sheet(column(self.questions, STRETCH))
        area = scrolling(content)
        self.body.addWidget(area, 1)
        self.add_button(tr("Cancel"), accepts=False)
        self.start_afresh = self.add_button(tr("Open it without the study"), accepts=False)
        self.start_afresh.clicked.connect(self._give_up_study)
        self.go_on = self.add_button(tr("Continue"), accepts=True, kind="primary")
        self._show()
        if not self.go_on.isEnabled():
            area.setFocus()  # so that Enter does not give an answer that nobody has read
        area.setMinimumHeight(min(content.heightForWidth(740) + 4, 420))

    def _answer(self, answer: Answer) -> None:
        self.study = answer.change(self.study)
        if not self._show():
            self.accept()

    def _show(self) -> bool:
        """Show the changes that are still open, and return whether there are any."""
        questions = self._reopened.open_after(self.study)
        self.questions.show_questions(questions)
        self.go_on.setEnabled(not stops(questions))
        return bool(questions)

    def _give_up_study(self) -> None:
        self.afresh = True
