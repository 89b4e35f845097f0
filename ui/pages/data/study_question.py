"""What a study of dated records asks: from which day, until which, and of what."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from hfsdr_core.errors import InputError
from hfsdr_core.language import tr
from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.dates import date_text
from hfsdr_core.schema.durations import duration_words, parse_duration
from hfsdr_core.schema.terms import says
from hfsdr_core.tables.audit import Audit
from hfsdr_core.tables.outcome.from_records import outcome_choices
from hfsdr_core.tables.patients.start_date import day_of
from hfsdr_core.tables.records.joins import NO_START
from hfsdr_core.tables.records.shape import names_an_ending
from hfsdr_core.tables.steps_taken import ISO_DATE
from ui.widgets.cards import Card, OptionalLabel
from ui.widgets.controls import Choice
from ui.widgets.layout import STRETCH, column, holder, row
from ui.widgets.outcome import new_target
from ui.widgets.text import Label, restyle

_HORIZONS = ("1y", "2y", "3y", "5y", "10y")


def waits_for_a_date(audit: Audit) -> bool:
    return any(each.topic is NO_START for each in audit.prepared.refusals.values())


def is_of_records(audit: Audit) -> bool:
    """Tell whether a study's dates and outcome may have to come from the analyst, not a column."""
    prepared = audit.prepared
    has_one_date = prepared.joins and ISO_DATE.fullmatch(prepared.asked.start or "")
    dated = any(each.dated for each in prepared.histories.values())
    return bool(waits_for_a_date(audit) or has_one_date or dated)


class StudyQuestionCard(Card):
    """The date of prediction, the end of the records, the outcome and its horizon."""

    changed = Signal(object)  # a dict of the plan's fields

    def __init__(self) -> None:
        super().__init__(
            tr("What should the model predict?"),
            tr(
                "Inputs are taken from the records up to the date of prediction, and the "
                "outcome from those after it."
            ),
        )
        self._stated: dict[str, str | None] = {}
        self.start = self._day("start", tr("Date of prediction"))
        self.start_column = Choice(tr("Or each patient's own"))
        self.until = self._day("until", tr("The records end on"))
        self.target, self.within = Choice(tr("First record of")), Choice(tr("Risk within"))
        for choice, width in ((self.start_column, 170), (self.target, 230), (self.within, 120)):
            choice.setPlaceholderText(tr("Choose"))
            choice.setFixedWidth(width)
        self.start_column.activated.connect(self._choose_start)
        self.target.activated.connect(self._choose_target)
        self.within.activated.connect(self._choose_within)
        controls = (self.start, self.start_column, self.until, self.target, self.within)
        self._fields = {each: _titled(each) for each in controls}
        self.problem = OptionalLabel(role="danger")
        self.body.addLayout(row(*self._fields.values(), STRETCH, spacing=12))
        self.body.addWidget(self.problem)

    def show_audit(self, audit: Audit) -> None:
        plan = audit.prepared.asked
        is_one_day = bool(ISO_DATE.fullmatch(plan.start or ""))
        self._stated = {"start": plan.start if is_one_day else None, "until": plan.until}
        for field, name in ((self.start, "start"), (self.until, "until")):
            if not field.isModified():  # The analyst may be typing the next date by now.
                field.setText(self._stated[name] or "")
        own = audit.table.as_read.names
        dates = [each.name for each in audit.columns if each.kind is Kind.DATE and each.name in own]
        dates = [name for name in dates if not (says("birth", name) or names_an_ending(name))]
        used = next((each.start for each in audit.flow.joins if each.start), plan.start)
        self.start_column.set_options({name: name for name in dates})
        self.start_column.set_value(used)
        self._fields[self.start_column].setVisible(bool(dates))
        self.target.set_options(outcome_choices(plan.grouping))
        self.target.set_value(plan.target)
        horizons = dict.fromkeys([*_HORIZONS, *[plan.within or ""] * bool(plan.horizon_days)])
        self.within.set_options({duration_words(parse_duration(each)): each for each in horizons})
        self.within.set_value(plan.within)

    def _day(self, name: str, title: str) -> QLineEdit:
        field = QLineEdit()
        field.setAccessibleName(title)
        field.setPlaceholderText(tr("yyyy-mm-dd"))
        field.setFixedWidth(130)
        field.editingFinished.connect(partial(self._type_day, name))
        return field

    def _type_day(self, name: str) -> None:
        field: QLineEdit = getattr(self, name)
        try:
            day = date_text(day_of(text)) if (text := field.text().strip()) else None
        except InputError as error:
            restyle(field, invalid=True)
            self.problem.setText(f"{error.cause} {error.remedy}")
            return
        restyle(field, invalid=False)
        self.problem.setText("")
        field.setModified(False)
        if day != self._stated.get(name):
            self._stated[name] = day
            self.changed.emit({name: day})

    def _choose_start(self) -> None:
        self.changed.emit({"start": self.start_column.value})

    def _choose_target(self) -> None:
        self.changed.emit(new_target(self.target.value) | {"within": self.within.value})

    def _choose_within(self) -> None:
        self.changed.emit({"within": self.within.value})


def _titled(control: QWidget) -> QWidget:
    return holder(column(Label(control.accessibleName(), "small", wrap=False), control, spacing=3))
