"""One joined table: how it is matched, which of its results count, and who found no match."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from hfsdr_core.counts import rows_words
from hfsdr_core.language import shortened, tr
from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.durations import duration_words, parse_duration
from hfsdr_core.tables.audit import Audit
from hfsdr_core.tables.plan import ANY_AGE, USUAL_WITHIN_DAYS, Join
from hfsdr_core.tables.records.joins import NO_START, already_read
from ui.pages.data.study_question import is_of_records
from ui.widgets import dialogs
from ui.widgets.cards import Card, OptionalLabel
from ui.widgets.controls import Choice, button
from ui.widgets.layout import STRETCH, column, holder, row
from ui.widgets.table import TableCard, ViewColumn
from ui.widgets.text import Label, restyle

_PERIODS = tuple(map(parse_duration, ("30d", "90d", "6m", "1y", "2y", "5y")))
_OTHER_PERIOD = -1


class JoinCard(Card):
    join_changed = Signal(int, object)  # its place, and a dict of its fields or None to remove it
    changed = Signal(object)  # a dict of the plan's fields

    def __init__(self, place: int) -> None:
        super().__init__()
        self._place = place
        self._shown: tuple[Audit, Join] | None = None
        self._fields: dict[Choice, QWidget] = {}
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(12)
        self.sheet = self._choice("Sheet")
        self.on = self._choice(tr("Patient number in the main table"))
        self.key = self._choice(tr("Patient number in this table"))
        self.date = self._choice(tr("Date of each record"))
        self.start = self._choice("Date of prediction")
        self.within = self._choice("Use results at most")
        for field in ("on", "key", "date"):
            getattr(self, field).activated.connect(partial(self._choose, field))
        self.sheet.activated.connect(self._choose_sheet)
        self.start.activated.connect(self._choose_start)
        self.within.activated.connect(self._choose_period)
        self.account = OptionalLabel(role="muted")
        self.unmatched = button("", self._list_unmatched, "quiet")
        self.replace_file = button("Choose another file…", self._choose_file, "quiet")
        self.remove = button("Remove", partial(self.join_changed.emit, place, None), "quiet")
        for action in (self.unmatched, self.replace_file, self.remove):
            self.add_action(action)
        self.body.addLayout(row(self._grid, STRETCH))
        self.body.addWidget(self.account)

    def show_join(self, audit: Audit, join: Join) -> None:
        self._shown = audit, join
        table, source = audit.table.as_read, already_read(audit.table.as_read, join)
        other = source.head if source else None
        joined, refusal = audit.prepared.joins.get(join), audit.prepared.refusals.get(join)
        self.title.setText(shortened(Path(join.path).name or f"Sheet “{join.sheet}”"))
        # What was worked out is shown as if it had been chosen.
        made, theirs = joined.record if joined else join, other.names if other else ()
        sheets = other.sheets if other and join.path and len(other.sheets) > 1 else ()
        dates = [report.name for report in audit.columns if report.kind is Kind.DATE]
        start = joined.record.start if joined else audit.plan.start
        waits = bool(refusal and refusal.topic is NO_START)
        dated = bool(made.date) or not joined
        is_standard = bool(table.standard and not join.path)  # so its columns are not in doubt
        periods = sorted({*_PERIODS, int(join.within_days or _PERIODS[0])} - {ANY_AGE})
        ages: dict[str, object] = {f"{duration_words(days)} old": days for days in periods}
        self._fill(self.sheet, _named(sheets), other and other.sheet)
        self._fill(self.on, _named(table.names), made.on)
        self._fill(self.key, _named(theirs), made.key)
        undated = "" if joined else join.date
        self._fill(self.date, {"They have none": ""} | _named(theirs), made.date or undated)
        self._fill(self.start, _named([*dates, *filter(None, [start])]) if dated else {}, start)
        ages = {"Of any age": ANY_AGE, **ages, "Another period…": _OTHER_PERIOD}
        self._fill(self.within, ages if dated else {}, join.within_days or USUAL_WITHIN_DAYS)
        has_readings = not joined or len(joined.histories) < len(joined.columns)
        self._fields[self.within].setVisible(dated and (has_readings or join.whole_history))
        self._fields[self.start].setVisible(dated and not is_of_records(audit))
        hidden = (self.on, self.key, self.date, *[self.within] * waits)
        for choice in hidden if is_standard or waits else ():
            self._fields[choice].hide()
        self.remove.setVisible(not is_standard)
        said = [refusal] if refusal else joined.findings if joined else []
        self.account.setText("\n".join(finding.message for finding in said))
        if waits:
            self.account.setText(tr("This will be read when you give the date of prediction."))
        restyle(self.account, role="danger" if refusal and not waits else "muted")
        missed = joined.record.unmatched if joined else 0
        self.unmatched.setText(f"List the {rows_words(missed)} without a match…")
        self.unmatched.setVisible(bool(missed))
        self.replace_file.setVisible(bool(join.path))

    def _choice(self, title: str) -> Choice:
        choice = Choice(title)
        choice.setPlaceholderText("Choose")
        choice.setMinimumWidth(120)
        choice.setMaximumWidth(200)
        self._fields[choice] = holder(column(Label(title, "small", wrap=False), choice, spacing=3))
        self._grid.addWidget(self._fields[choice], 0, len(self._fields))
        return choice

    def _fill(self, choice: Choice, options: dict[str, object], value: object) -> None:
        choice.set_options(options)
        choice.set_value(value)
        self._fields[choice].setVisible(bool(options))

    def _choose(self, field: str, _: int) -> None:
        self.join_changed.emit(self._place, {field: getattr(self, field).value})

    def _choose_sheet(self) -> None:
        self.join_changed.emit(self._place, {"sheet": self.sheet.value, "key": None, "date": None})

    def _choose_start(self) -> None:
        self.changed.emit({"start": self.start.value})

    def _choose_period(self) -> None:
        assert self._shown
        days = self.within.value
        if days == _OTHER_PERIOD:
            self.within.set_value(self._shown[1].within_days)
            prompt = "How old may a result be? For example: 18 months"
            if not (typed := dialogs.ask_text(self, "Period", prompt)):
                return
            days = parse_duration(typed)
        self.join_changed.emit(self._place, {"within_days": days})

    def _choose_file(self) -> None:
        if path := dialogs.open_file(self, "Join a file", dialogs.TABLES):
            self.join_changed.emit(self._place, {"path": str(path.absolute())})

    def _list_unmatched(self) -> None:
        assert self._shown
        audit, join = self._shown
        joined = audit.prepared.joins[join]
        key = audit.table.column(joined.record.on)
        numbers: pa.Array = key.texts.take(np.unique(key.codes[~joined.found]))
        heading = f"Not found in {joined.other.title}"
        message = dialogs.Message(self, heading, "They are kept, with the joined columns blank.")
        listing = TableCard("Patients without a match", fit_rows=8)
        listing.table.set_columns([ViewColumn(key.name, numbers)])
        message.body.addWidget(listing)
        message.add_button("Close", accepts=True, kind="primary")
        dialogs.run(message)


def _named(names: Iterable[str]) -> dict[str, object]:
    return {name: name for name in names}
