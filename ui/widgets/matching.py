"""The check before a list is scored or validated: which column is which, and in what unit."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from hfsdr_core.language import tr
from hfsdr_core.questions import Answer, Question
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.scoring.matching.column_finder import ColumnFinder
from hfsdr_core.scoring.matching.losses import LIKELY_WORDS, OTHER_CODES, UNKNOWN_WORDS
from hfsdr_core.scoring.matching.match import Match, all_parts, rematched, unmatched
from ui.responsiveness import in_turn
from ui.widgets import dialogs
from ui.widgets.cards import Card
from ui.widgets.controls import button
from ui.widgets.layout import STRETCH, clear, holder, row
from ui.widgets.matching_line import FROM_SEVERAL, ColumnLists, MatchingLine
from ui.widgets.meanings import MeaningsDialog
from ui.widgets.question import QuestionList
from ui.widgets.reading_choice import ReadingChoice
from ui.widgets.text import Label

if TYPE_CHECKING:
    from hfsdr_core.tables.reader import Table
    from hfsdr_core.tables.reading.stream import TableStream

_PAGE = 20  # inputs
_LINES_AT_ONCE = 3


class _Questions(QuestionList):
    meanings_wanted = Signal(str)  # the name of an input

    def extra(self, question: Question) -> list[QPushButton]:
        if question.topic not in (LIKELY_WORDS, UNKNOWN_WORDS, OTHER_CODES):
            return []
        ask = partial(self.meanings_wanted.emit, question.facts["input"])
        return [button(tr("Choose each meaning…"), ask, "quiet")]


class MatchingCard(Card):
    """Holds the matches. Only a page of them has widgets, however many inputs the model has."""

    changed = Signal()

    def __init__(
        self, source: "Table | TableStream", finder: ColumnFinder, matches: Sequence[Match]
    ) -> None:
        super().__init__(tr("Check the columns"), " ".join(source.notes))
        self._finder, self._model, self.matches = finder, finder.model, list(matches)
        self._lists = ColumnLists(finder, self)
        self.lines: dict[Measurement, MatchingLine] = {}
        self._shown: dict[Measurement, tuple[Match, bool]] = {}
        self._to_focus: Measurement | None = None
        self._missing = missing = set(unmatched(self._model, matches))
        inputs = self._model.card.inputs
        paged = len(inputs) > _PAGE

        def turn(place: int) -> tuple[bool, bool]:
            unused = inputs[place].optional and matches[place].column is None
            return unused, paged and inputs[place].measurement not in missing

        self._order = sorted(range(len(inputs)), key=turn)
        self._first, self._count = 0, _PAGE if paged else len(inputs)

        self.reading = ReadingChoice()
        self.reading.show_file(source.sheets, source.sheet, source.encoding)
        self.add_action(self.reading)
        self.reading.setVisible(self.reading.has_alternatives)
        self.questions = _Questions()
        self.questions.meanings_wanted.connect(self._choose_meanings)
        self.questions.answered.connect(self.answer)
        self._last_in_turn: QWidget = self.questions  # for the Tab key
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(14)
        self._grid.setVerticalSpacing(4)
        self._grid.setColumnMinimumWidth(0, 170)
        self._grid.setColumnStretch(3, 1)
        self.earlier_button = button(tr("Previous"), partial(self._turn_page, -1))
        self.later_button = button(tr("Next"), partial(self._turn_page, 1))
        self._place = Label(role="muted", wrap=False)
        self.body.addWidget(self.questions)
        self.body.addLayout(self._grid)
        pager = holder(row(self.earlier_button, self.later_button, self._place, STRETCH))
        self.body.addWidget(pager)
        pager.setVisible(paged)
        self._update()

    def line(self, name: str) -> MatchingLine:
        """Return the line of an input or a source that is on show."""
        while len(self.lines) < len(self._shown):
            self._add_lines()
        return next(line for part, line in self.lines.items() if part.name == name)

    def focus_first_question(self) -> None:
        """Give the focus to the first line without a column, or else the first, once it is made."""
        self._to_focus = min(self._shown, key=lambda part: part not in self._missing)

    def ask(self, questions: Sequence[Question]) -> None:
        """Show these questions, in place of any that were asked before."""
        self.questions.show_questions(questions)

    def answer(self, answer: Answer) -> None:
        self._adopt(answer.change(self.matches))

    def set_match(self, measurement: Measurement, match: Match) -> None:
        self._adopt(rematched(self._model, self.matches, measurement, match))

    def _choose_meanings(self, name: str) -> None:
        parts, cells = all_parts(self._model, self.matches), self._finder.cells
        part, match = next(pair for pair in parts.items() if pair[0].name == name)
        assert cells and match.column is not None
        dialog = MeaningsDialog(self, part, match, cells.words(match.column))
        if dialogs.run(dialog):
            self.set_match(part, match.with_words(dialog.meanings))

    def _adopt(self, matches: Sequence[Match]) -> None:
        self.matches = list(matches)
        self._update()
        self.changed.emit()

    def _turn_page(self, step: int) -> None:
        self._first += step * self._count
        self._update()

    def _on_show(self) -> dict[Measurement, tuple[Match, bool]]:
        """Return the page's inputs, each with the sources that have no line elsewhere."""
        shown: dict[Measurement, tuple[Match, bool]] = {}

        def add(measurement: Measurement, match: Match, is_source: bool) -> None:
            shown[measurement] = match, is_source
            if way := match.derivation:
                # A single source is the input's own line.
                first = 0 if way.formula in FROM_SEVERAL else 1
                for source, own in list(zip(way.sources, match.sources, strict=True))[first:]:
                    if source not in self._model.measurements:
                        add(source, own, True)

        for place in self._order[self._first : self._first + self._count]:
            add(self._model.measurements[place], self.matches[place], False)
        return shown

    def _update(self) -> None:
        shown, missing = self._on_show(), unmatched(self._model, self.matches)
        if list(shown) != list(self._shown):
            self._start_lines()
        self._shown, self._missing = shown, set(missing)
        for part in self.lines:
            self._fill(part)
        last = min(self._first + self._count, len(self._order))
        span = {"first": self._first + 1, "last": last, "count": len(self._order)}
        self._place.setText(tr("Inputs {first} to {last} of {count}", **span))
        self.earlier_button.setEnabled(self._first > 0)
        self.later_button.setEnabled(last < len(self._order))

    def _start_lines(self) -> None:
        """Clear the lines. They are made again a few at a time, so the window stays quick."""
        for part in (part for part, line in self.lines.items() if line.column.hasFocus()):
            self._to_focus = part
        clear(self._grid)
        titles = tr("The model needs"), tr("Column in the file"), tr("Unit"), tr("First rows")
        for at, title in enumerate(titles):
            self._grid.addWidget(Label(title, "small"), 0, at)
        self.lines, self._last_in_turn = {}, self.questions
        in_turn(self, self._add_lines)

    def _add_lines(self) -> None:
        waiting = list(self._shown)[len(self.lines) :]
        for part in waiting[:_LINES_AT_ONCE]:
            line = MatchingLine(self._finder, self._lists, part, self._shown[part][1])
            self.lines[part] = line
            self._last_in_turn = line.add_to(self._grid, len(self.lines), self._last_in_turn)
            line.chosen.connect(self.set_match)
            line.meanings_wanted.connect(self._choose_meanings)
            self._fill(part)
            if part == self._to_focus:
                self._to_focus = None
                line.column.setFocus()
        if waiting[_LINES_AT_ONCE:]:
            in_turn(self, self._add_lines)

    def _fill(self, part: Measurement) -> None:
        match, is_source = self._shown[part]
        lacking = is_source and match.column is None and part.kind is not Kind.DATE
        is_missing = part in self._missing or (lacking and not match.confirmed)
        self.lines[part].show_match(match, is_missing=is_missing)
