"""Any question, with each of its answers as a button."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QWidget

from hfsdr_core.language import shortened, tr, trn
from hfsdr_core.questions import Question, Severity
from ui.widgets.cards import Notice
from ui.widgets.controls import button, menu_button
from ui.widgets.layout import STRETCH, clear, column, row
from ui.widgets.text import Label, without_shortcut

_MOST_BUTTONS = 5  # more answers than these are hard to take in, so the rest go in a menu
_LINE = 680  # pixels of buttons that fit beside the rail in the smallest window


class QuestionNotice(Notice):
    """One question. `extra` widgets follow the buttons of its answers."""

    answered = Signal(object, object)  # an Answer, and its Question

    def __init__(self, question: Question, extra: Sequence[QWidget] = ()) -> None:
        level = "info" if question.severity is Severity.NOTE else "warning"
        # Red is kept for what no click can settle.
        is_dead_end = question.severity is Severity.STOP and not question.answers
        super().__init__(question.message, "danger" if is_dead_end else level)
        self.question = question
        entries = {
            each.words: partial(self.answered.emit, each, question) for each in question.answers
        }
        words = list(entries)
        # The last answer is the one that leaves things as they are, so it stays in sight.
        hidden = words[_MOST_BUTTONS - 2 : -1] if len(words) > _MOST_BUTTONS else []
        self.buttons = [
            button(without_shortcut(shortened(each, 90)), entries[each])
            for each in words
            if each not in hidden
        ]
        if hidden:
            others = {each: entries[each] for each in hidden}
            self.buttons.insert(-1, menu_button(tr("Another answer"), others))
        for line in _lines([*self.buttons, *extra]):
            self.add_detail(row(*line, STRETCH, spacing=6))


class QuestionList(QWidget):
    """The first few of some questions, and a count of those that wait behind them."""

    answered = Signal(object, object)  # an Answer, and its Question

    def __init__(self, most: int = 3) -> None:
        super().__init__()
        self._most = most
        self.notices: list[QuestionNotice] = []
        self._lines = column(spacing=8)
        self.setLayout(self._lines)

    def show_questions(self, questions: Sequence[Question]) -> None:
        clear(self._lines)
        shown, waiting = questions[: self._most], len(questions) - self._most
        extras: list[list[QWidget]] = [[*self.extra(each)] for each in shown]
        if waiting > 0:
            more = trn("{count} more question follows.", "{count} more questions follow.", waiting)
            extras[-1].append(Label(more, "small", wrap=False))
        self.notices = list(map(QuestionNotice, shown, extras))
        for notice in self.notices:
            notice.answered.connect(self.answered)
            self._lines.addWidget(notice)
        if self.parent() or not questions:
            self.setVisible(bool(questions))

    def extra(self, question: Question) -> list[QPushButton]:
        """Return the buttons that a page puts after a question's answers."""
        return []


def _lines(buttons: Sequence[QWidget]) -> list[list[QWidget]]:
    lines: list[list[QWidget]] = []
    room = 0
    for each in buttons:
        width = each.sizeHint().width()
        if width > room:
            lines.append([])
            room = _LINE
        lines[-1].append(each)
        room -= width
    return lines
