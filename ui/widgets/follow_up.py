"""The outcome's time: which columns give it, the horizon, and what became of the patients."""

from collections.abc import Mapping
from enum import Enum
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from hfsdr_core.language import quoted, shortened
from hfsdr_core.questions import Severity
from hfsdr_core.schema.dates import DateOrder
from hfsdr_core.schema.durations import DAYS_IN
from hfsdr_core.schema.outcome import Timing
from hfsdr_core.tables.meaning.dates import DATE_ORDER_OPTION
from hfsdr_core.tables.outcome.timed_outcome import TimedOutcome
from hfsdr_core.tables.plan import EVER, Plan
from ui.widgets.cards import Notice
from ui.widgets.controls import Choice
from ui.widgets.horizon import HorizonChoice, IncidenceView
from ui.widgets.layout import STRETCH, column, form, holder, row
from ui.widgets.text import Label
from ui.widgets.ticks import Ticks

_FORM_WIDTH, _MOST_CAUTIONS = 420, 3


class Recorded(Enum):
    """How a table says when the event happened."""

    NOT = "Present now, or by a fixed time"
    TIME = "An event, with a follow-up time"
    DATES = "An event, with dates"


class FollowUpPanel(QWidget):
    changed = Signal(object)  # a dict of the plan's fields

    def __init__(self) -> None:
        super().__init__()
        self._plan, self._timing = Plan(), Timing()
        self._names: tuple[str, ...] = ()
        self._doubted_dates: str | None = None
        self.kind = Choice("Kind of outcome", {each.value: each for each in Recorded})
        self.time = Choice("Follow-up time")
        self.unit = Choice("Unit of the follow-up time", {unit: unit for unit in DAYS_IN})
        self.start = Choice("Date of the visit")
        self.last_seen = Choice("Date of last contact")
        self.date_order = Choice(
            "Order of day and month",
            {
                "Day, month, year": DateOrder.DAY_FIRST,
                "Month, day, year": DateOrder.MONTH_FIRST,
                "Year, month, day": DateOrder.YEAR_FIRST,
            },
        )
        self.competing = Choice("Death from another cause")
        self.death_values = Ticks("means death from another cause")
        self.horizon = HorizonChoice()
        self.incidence = IncidenceView()
        for choice in (self.time, self.start, self.last_seen):
            choice.setPlaceholderText("Choose a column")
        self.unit.setPlaceholderText("Unit?")
        self.date_order.setPlaceholderText("Choose the order")
        for choice in (self.kind, self.time, self.start, self.last_seen, self.competing):
            choice.setSizeAdjustPolicy(
                Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
            )

        self.kind.activated.connect(self._choose_kind)
        self.time.activated.connect(self._choose_time)
        self.unit.activated.connect(self._choose_unit)
        self.start.activated.connect(self._choose_start)
        self.last_seen.activated.connect(self._choose_last_seen)
        self.date_order.activated.connect(self._choose_date_order)
        self.competing.activated.connect(self._choose_competing)
        self.death_values.changed.connect(self._choose_death_values)
        self.horizon.chosen.connect(self._choose_horizon)

        self._time_row = holder(row((self.time, 1), self.unit, spacing=6))
        self._dates_label = Label(wrap=False)
        self._form = form()
        self._form.setVerticalSpacing(8)
        for label, field in (
            (Label("The outcome is", wrap=False), self.kind),
            (Label("Follow-up time", wrap=False), self._time_row),
            (Label("Date of the visit", wrap=False), self.start),
            (Label("Last contact", wrap=False), self.last_seen),
            (self._dates_label, self.date_order),
            (Label("Other deaths", wrap=False), self.competing),
            (Label("Died if it is", wrap=False), self.death_values),
            (Label("Risk within", "strong", wrap=False), self.horizon),
        ):
            self._form.addRow(label, field)
        self.cautions = Notice()
        fields = holder(column(self._form, self.cautions, STRETCH))
        fields.setFixedWidth(_FORM_WIDTH)
        layout = row(fields, (self.incidence, 100), STRETCH, spacing=24)
        self.setLayout(layout)

    def show_outcome(self, names: tuple[str, ...], plan: Plan, timed: TimedOutcome) -> None:
        """Show the columns that are in use, whether the analyst named them or the audit did."""
        self._plan, timing = plan, timed.timing or Timing()
        self._timing = timing
        if names != self._names:
            self._names, columns = names, {name: name for name in names}
            for choice in (self.time, self.last_seen):
                choice.set_options(columns)
            for choice in (self.start, self.competing):
                choice.set_options({"Not recorded": "", **columns})
        in_dates = timing.event_date or timing.last_seen
        kind = Recorded.NOT if not timed.timing else Recorded.DATES if in_dates else Recorded.TIME
        self.kind.set_value(kind)
        self.kind.setEnabled(timing.event_date != timed.column)
        self.time.set_value(timing.time)
        self.unit.set_value(timing.unit)
        self.start.set_value(timing.start or (None if in_dates else ""))
        self.last_seen.set_value(timing.last_seen)
        self.competing.set_value(timing.competing or (None if timed.asks_of_deaths else ""))
        self.death_values.show_values(timed.death_values, timing.competing_values)
        self._show_date_order(plan, timed)
        days = timed.outcome.within_days if timed.outcome else None
        self.horizon.show_horizon(plan.within, days, timed.follow_up)
        self.incidence.show_follow_up(timed.follow_up, days or plan.horizon_days)
        cautions = [each.message for each in timed.findings if each.severity is Severity.CAUTION]
        self.cautions.set("\n".join(cautions[-_MOST_CAUTIONS:]) if timed.timing else "")
        self._show_fields(kind, timed)

    def _show_fields(self, kind: Recorded, timed: TimedOutcome | None = None) -> None:
        followed, within = kind is not Recorded.NOT, self._plan.within != EVER
        shown: Mapping[QWidget, bool] = {
            self._time_row: kind is Recorded.TIME,
            self.start: followed,
            self.last_seen: kind is Recorded.DATES,
            self.date_order: followed and self._doubted_dates is not None,
            self.competing: followed and within,
            self.death_values: followed and within and bool(timed and timed.death_values),
            self.horizon: followed,
        }
        for field, visible in shown.items():
            self._form.setRowVisible(field, visible)
        self.incidence.setVisible(bool(timed and timed.follow_up))

    def _show_date_order(self, plan: Plan, timed: TimedOutcome) -> None:
        """Ask about the first column in doubt, or else let the last answer be changed."""
        asked = [each.column for each in timed.findings if each.option == DATE_ORDER_OPTION]
        named = (*sorted(timed.columns), self._timing.start)
        answered = [name for name in named if name and plan.choice(name).date_order]
        name = self._doubted_dates = next(iter(asked + answered), None)
        if name:
            self._dates_label.setText(f"{quoted(shortened(name, 14))} has")
            self.date_order.set_value(plan.choice(name).date_order)

    def _choose_kind(self) -> None:
        if self.kind.value is Recorded.NOT:
            self.changed.emit({"time": "", "last_seen": None, "within": None})
        else:
            # Nothing can be audited until a column is chosen.
            self._show_fields(self.kind.value)

    def _choose_time(self) -> None:
        self.changed.emit({"time": self.time.value, "last_seen": None})

    def _choose_last_seen(self) -> None:
        self.changed.emit({"time": None, "last_seen": self.last_seen.value})

    def _choose_start(self) -> None:
        self.changed.emit({"start": self.start.value})

    def _choose_competing(self) -> None:
        self.changed.emit({"competing": self.competing.value, "competing_values": None})

    def _choose_death_values(self, values: tuple[str, ...]) -> None:
        self.changed.emit({"competing": self.competing.value, "competing_values": values or None})

    def _choose_horizon(self, within: str) -> None:
        self.changed.emit({"within": within})

    def _choose_unit(self) -> None:
        self._change_column(self._timing.time, unit=self.unit.value)

    def _choose_date_order(self) -> None:
        self._change_column(self._doubted_dates, date_order=self.date_order.value)

    def _change_column(self, name: str | None, **changes: Any) -> None:
        if name:
            self.changed.emit({"choices": self._plan.choosing(name, **changes).choices})
