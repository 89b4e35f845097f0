"""The outcome's time: which columns give it, the horizon, and what became of the patients."""

from collections.abc import Mapping
from enum import Enum

from PySide6.QtCore import QDate, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QDateEdit, QWidget

from hfsdr_core.language import marked, tr
from hfsdr_core.schema.durations import DAYS_IN
from hfsdr_core.schema.outcome import Timing
from hfsdr_core.tables.outcome.deaths import DEATH_STOPS
from hfsdr_core.tables.outcome.timed_outcome import TimedOutcome
from hfsdr_core.tables.plan import EVER, Plan
from hfsdr_core.tables.steps_taken import ISO_DATE
from ui.widgets.controls import Choice
from ui.widgets.horizon import HorizonChoice, IncidenceView
from ui.widgets.layout import STRETCH, column, form, holder, row
from ui.widgets.text import Label
from ui.widgets.ticks import Ticks

_FORM_WIDTH = 420
_ONE_DATE = True  # the choice of one date of prediction, beside the names of columns


class Recorded(Enum):
    """How a table says when the event happened."""

    NOT = marked("Present now, or by a fixed time")
    TIME = marked("An event, with a follow-up time")
    DATES = marked("An event, with dates")


class DayEdit(QDateEdit):
    """One day, typed as its year, month and day."""

    def __init__(self, name: str, years_ago: int) -> None:
        super().__init__(QDate(QDate.currentDate().year() - years_ago, 1, 1))
        self.setAccessibleName(name)
        self.setDisplayFormat("yyyy-MM-dd")
        self.setButtonSymbols(QDateEdit.ButtonSymbols.NoButtons)
        self.setKeyboardTracking(False)

    @property
    def iso(self) -> str:
        return self.date().toString(Qt.DateFormat.ISODate)

    def show_day(self, iso: str | None) -> None:
        if iso and not self.hasFocus():
            self.blockSignals(True)
            self.setDate(QDate.fromString(iso, Qt.DateFormat.ISODate))
            self.blockSignals(False)


class FollowUpPanel(QWidget):
    changed = Signal(object)  # a dict of the plan's fields

    def __init__(self) -> None:
        super().__init__()
        self._plan, self._timing = Plan(), Timing()
        self._names: tuple[str, ...] = ()
        self.kind = Choice(tr("Kind of outcome"), {tr(each.value): each for each in Recorded})
        self.time = Choice(tr("Follow-up time"))
        self.unit = Choice(tr("Unit of the follow-up time"), {unit: unit for unit in DAYS_IN})
        self.start = Choice(tr("Date of prediction"))
        self.start_day = DayEdit(tr("Everyone's date of prediction"), years_ago=6)
        self.last_seen = Choice(tr("Date of last contact"))
        self.ends = QCheckBox(tr("On this day:"))
        self.ends.setAccessibleName(tr("The records end on a day"))
        self.until = DayEdit(tr("The day on which the records end"), years_ago=0)
        self.competing = Choice(tr("Death from another cause"))
        self.death_values = Ticks(tr("means death from another cause"))
        self.horizon = HorizonChoice()
        self.incidence = IncidenceView()
        self.unit.setPlaceholderText(tr("Unit?"))
        for choice in (self.kind, self.time, self.start, self.last_seen, self.competing):
            choice.setPlaceholderText(tr("Choose a column"))
            choice.setSizeAdjustPolicy(
                Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
            )

        self.kind.activated.connect(self._choose_kind)
        self.time.activated.connect(self._choose_time)
        self.unit.activated.connect(self._choose_unit)
        self.start.activated.connect(self._choose_start)
        self.start_day.dateChanged.connect(self._choose_start)
        self.last_seen.activated.connect(self._choose_last_seen)
        self.ends.clicked.connect(self._choose_until)
        self.until.dateChanged.connect(self._choose_until)
        self.competing.activated.connect(self._choose_competing)
        self.death_values.changed.connect(self._choose_death_values)
        self.horizon.chosen.connect(self._choose_horizon)

        self._time_row = holder(row((self.time, 1), self.unit, spacing=6))
        self._start_row = holder(row((self.start, 1), self.start_day, spacing=6))
        self._until_row = holder(row(self.ends, (self.until, 1), spacing=6))
        self._form = form()
        self._form.setVerticalSpacing(6)
        for words, field in (
            (tr("The outcome is"), self.kind),
            (tr("Follow-up time"), self._time_row),
            (tr("Followed from"), self._start_row),
            (tr("Last contact"), self.last_seen),
            (tr("Records end"), self._until_row),
            (tr("Other deaths"), self.competing),
            (tr("Died if it is"), self.death_values),
        ):
            self._form.addRow(Label(words, wrap=False), field)
        self._form.addRow(Label(tr("Risk within"), "strong", wrap=False), self.horizon)
        fields = holder(column(self._form, STRETCH))
        fields.setFixedWidth(_FORM_WIDTH)
        self.setLayout(row(fields, (self.incidence, 100), STRETCH, spacing=24))

    def show_outcome(self, names: tuple[str, ...], plan: Plan, timed: TimedOutcome) -> None:
        """Show the columns that are in use, whether the analyst named them or the audit did."""
        self._plan, timing = plan, timed.timing or Timing()
        self._timing = timing
        one_date = bool(ISO_DATE.fullmatch(plan.start or ""))
        if names != self._names:
            self._names = names
            # Everyone's date of prediction is a column too, but has a field of its own.
            columns = {name: name for name in names if not (one_date and name == plan.start)}
            self.time.set_options(columns)
            self.start.set_options({tr("Not recorded"): "", tr("One date"): _ONE_DATE, **columns})
            for choice in (self.last_seen, self.competing):
                choice.set_options({tr("Not recorded"): "", **columns})
        in_dates = not timing.time and (timing.event_date or timing.last_seen or timing.start)
        kind = Recorded.NOT if not timed.timing else Recorded.DATES if in_dates else Recorded.TIME
        self.kind.set_value(kind)
        self.kind.setEnabled(timing.event_date != timed.column)
        self.time.set_value(timing.time)
        self.unit.set_value(timing.unit)
        self.start.set_value(_ONE_DATE if one_date else timing.start or (None if in_dates else ""))
        self.start_day.setVisible(one_date)
        self.start_day.show_day(plan.start if one_date else None)
        self.last_seen.set_value(timing.last_seen or ("" if plan.until else None))
        self.ends.setChecked(bool(plan.until))
        self.until.setEnabled(bool(plan.until))
        self.until.show_day(plan.until)
        asked = any(finding.topic in DEATH_STOPS for finding in timed.findings)
        self.competing.set_value(timing.competing or (None if asked else ""))
        self.death_values.show_values(timed.death_values, timing.competing_values)
        days = timed.outcome.within_days if timed.outcome else None
        self.horizon.show_horizon(plan.within, days, timed.follow_up)
        self.incidence.show_follow_up(timed.follow_up, days or plan.horizon_days)
        self._show_fields(kind, timed)

    def _show_fields(self, kind: Recorded, timed: TimedOutcome | None = None) -> None:
        followed, within = kind is not Recorded.NOT, self._plan.within != EVER
        shown: Mapping[QWidget, bool] = {
            self._time_row: kind is Recorded.TIME,
            self._start_row: followed,
            self.last_seen: kind is Recorded.DATES,
            self._until_row: kind is Recorded.DATES or bool(self._plan.until),
            self.competing: followed and within,
            self.death_values: followed and within and bool(timed and timed.death_values),
            self.horizon: followed,
        }
        for field, visible in shown.items():
            self._form.setRowVisible(field, visible)
        self.incidence.setVisible(bool(timed and timed.follow_up))

    def _choose_kind(self) -> None:
        if self.kind.value is Recorded.NOT:
            self.changed.emit({"time": "", "last_seen": None, "until": None, "within": None})
        else:
            # Nothing can be audited until a column is chosen.
            self._show_fields(self.kind.value)

    def _choose_time(self) -> None:
        self.changed.emit({"time": self.time.value, "last_seen": None})

    def _choose_last_seen(self) -> None:
        self.changed.emit({"time": None, "last_seen": self.last_seen.value})

    def _choose_start(self) -> None:
        chosen = self.start.value
        self.changed.emit({"start": self.start_day.iso if chosen is _ONE_DATE else chosen})

    def _choose_until(self) -> None:
        self.changed.emit({"until": self.until.iso if self.ends.isChecked() else None})

    def _choose_competing(self) -> None:
        self.changed.emit({"competing": self.competing.value, "competing_values": None})

    def _choose_death_values(self, values: tuple[str, ...]) -> None:
        self.changed.emit({"competing": self.competing.value, "competing_values": values or None})

    def _choose_horizon(self, within: str) -> None:
        self.changed.emit({"within": within})

    def _choose_unit(self) -> None:
        if name := self._timing.time:
            self.changed.emit({"choices": self._plan.choosing(name, unit=self.unit.value).choices})
