"""The step that says how the table is read, and which other sheets and files are joined to it."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QWidget

from hfsdr_core.counts import columns_words, rows_words
from hfsdr_core.language import shortened
from hfsdr_core.tables.audit import Audit
from hfsdr_core.tables.plan import Join
from ui.pages.data.groups import GroupsButton
from ui.pages.data.join import JoinCard
from ui.pages.data.study_question import StudyQuestionCard, is_of_records
from ui.widgets import dialogs
from ui.widgets.cards import Card
from ui.widgets.controls import button, menu_button
from ui.widgets.layout import STRETCH, clear, column, row
from ui.widgets.reading_choice import ReadingChoice
from ui.widgets.text import Label, without_shortcut

_MOST_BUTTONS = 3


class FilesPanel(QWidget):
    changed = Signal(object)  # a dict of the plan's fields

    def __init__(self) -> None:
        super().__init__()
        self._joins: tuple[Join, ...] = ()
        self.cards: list[JoinCard] = []
        self.sheets: dict[str, QPushButton] = {}  # to join each of the workbook's other sheets
        self.reading = ReadingChoice()
        self.join_file = button("Join a file…", self._choose_file)
        self._offers = row()
        self._table = Card()
        self.question, self.groups = StudyQuestionCard(), GroupsButton()
        self.question.changed.connect(self.changed)
        self.groups.changed.connect(self.changed)
        self._table.add_action(self.groups)
        self._table.add_action(self.reading)
        hint = Label(
            "Laboratory results, diagnoses or follow-up are added by patient number.", "muted"
        )
        self._table.body.addLayout(row(self._offers, self.join_file, (hint, 1)))
        self._cards = column()
        self.setLayout(column(self.question, self._table, self._cards, STRETCH))

    def show_audit(self, audit: Audit) -> None:
        table, self._joins = audit.table.as_read, audit.prepared.asked.joins
        self.question.setVisible(is_of_records(audit))
        self.question.show_audit(audit)
        self.groups.show_audit(audit)
        self._table.title.setText(shortened(table.path.name))
        size = f"{rows_words(table.rows)}, {columns_words(len(table.columns))}"
        self._table.subtitle.setText(size)
        self.reading.show_file(table.sheets, table.sheet, table.encoding)
        self.reading.setVisible(self.reading.has_alternatives and not table.standard)
        taken = {table.sheet, *(join.sheet for join in self._joins if not join.path)}
        self._offer([sheet for sheet in table.sheets if sheet not in taken])
        while len(self.cards) > len(self._joins):
            self.cards[-1].hide()
            self.cards.pop().deleteLater()
        while len(self.cards) < len(self._joins):
            card = JoinCard(len(self.cards))
            card.join_changed.connect(self._change_join)
            card.changed.connect(self.changed)
            self.cards.append(card)
            self._cards.addWidget(card)
        for card, join in zip(self.cards, self._joins, strict=True):
            card.show_join(audit, join)

    def _offer(self, sheets: list[str]) -> None:
        clear(self._offers)
        joins = {sheet: partial(self._add, Join(sheet=sheet)) for sheet in sheets}
        self.sheets = {}
        if len(sheets) > _MOST_BUTTONS:
            self._offers.addWidget(menu_button("Join a sheet", joins))
            return
        for sheet, join in joins.items():
            text = without_shortcut(f"Join the sheet “{shortened(sheet, 20)}”")
            self.sheets[sheet] = button(text, join)
            self._offers.addWidget(self.sheets[sheet])

    def _choose_file(self) -> None:
        if path := dialogs.open_file(self, "Join a file", dialogs.TABLES):
            self.join_path(path)

    def join_path(self, path: Path) -> None:
        """Join another file to the table."""
        self._add(Join(str(path.absolute())))

    def _add(self, join: Join) -> None:
        self._state((*self._joins, join))

    def _change_join(self, place: int, fields: dict[str, object] | None) -> None:
        if place < len(self._joins):
            kept = () if fields is None else (replace(self._joins[place], **fields),)  # type: ignore[arg-type]
            self._state((*self._joins[:place], *kept, *self._joins[place + 1 :]))

    def _state(self, joins: tuple[Join, ...]) -> None:
        self._joins = tuple(dict.fromkeys(joins))
        self.changed.emit({"joins": self._joins})
