"""Choosing the horizon, beside what became of the patients by then."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSpinBox, QWidget

from hfsdr_core.evaluation.censoring import Censoring
from hfsdr_core.evaluation.follow_up import FollowUp
from hfsdr_core.evaluation.incidence import incidence_curve, summarise_follow_up
from hfsdr_core.schema.durations import (
    DAYS_IN,
    LONGEST_DAYS,
    duration_words,
    parse_duration,
    round_duration,
)
from hfsdr_core.tables.plan import EVER
from ui.responsiveness import in_turn
from ui.widgets.controls import Choice
from ui.widgets.layout import column, holder, row
from ui.widgets.text import Label

if TYPE_CHECKING:
    from ui.plots.base import Plot

_USUAL = ("7d", "30d", "90d", "6m", "1y", "2y", "3y", "5y", "10y", "15y", "20y", "30y")
_ANOTHER = "another"
_ENDINGS = ("had the event", "died of another cause", "lost to follow-up", "stayed event-free")


class HorizonChoice(QWidget):
    """The usual horizons that the table can bear, any other length of time, or none."""

    chosen = Signal(str)  # as `Plan.within`

    def __init__(self) -> None:
        super().__init__()
        self.usual = Choice("Horizon")
        self.usual.setPlaceholderText("Choose a time")
        self.amount = QSpinBox(minimum=1, maximum=int(LONGEST_DAYS))
        self.amount.setKeyboardTracking(False)
        self.amount.setAccessibleName("Length of the horizon")
        self.unit = Choice("Unit of the horizon", {u: u for u in ("days", "months", "years")})
        self._another = holder(row((self.amount, 1), (self.unit, 1), spacing=6))
        self.usual.activated.connect(self._choose_usual)
        self.amount.valueChanged.connect(self._choose_another)
        self.unit.activated.connect(self._choose_another)
        self.setLayout(column(self.usual, self._another, spacing=6))

    def show_horizon(
        self, within: str | None, days: int | None, follow_up: FollowUp | None
    ) -> None:
        """Show the horizon. `within` is what the plan says, and `days` what is in force, if any."""
        days = parse_duration(within) if within and within != EVER else days
        lengths = {parse_duration(text): text for text in _USUAL}
        sound = {
            length: text
            for length, text in lengths.items()
            if follow_up is None or follow_up.reaches(follow_up.reached_as(length))
        }
        options = {duration_words(length): text for length, text in sound.items()}
        self.usual.set_options({**options, "Another time…": _ANOTHER, "Ever: no set time": EVER})
        typing = days is not None and self._another.isVisible() and self.amount.hasFocus()
        self.usual.set_value(
            within if days is None else _ANOTHER if typing else sound.get(days, _ANOTHER)
        )
        self._another.setVisible(self.usual.value == _ANOTHER)
        amount, unit = round_duration(days or (follow_up and follow_up.longest_horizon) or 365)
        if not typing:
            self.amount.blockSignals(True)
            self.amount.setValue(amount)
            self.amount.blockSignals(False)
            self.unit.set_value(unit)

    def _choose_usual(self) -> None:
        self._another.setVisible(self.usual.value == _ANOTHER)
        if self.usual.value == _ANOTHER:
            self.amount.setFocus()
            self._choose_another()
        else:
            self.chosen.emit(self.usual.value)

    def _choose_another(self) -> None:
        amount = min(self.amount.value(), int(LONGEST_DAYS / DAYS_IN[self.unit.value]))
        self.chosen.emit(f"{amount}{self.unit.value[0]}")


class IncidenceView(QWidget):
    """The cumulative incidence over the whole follow-up, and four counts at the horizon."""

    def __init__(self) -> None:
        super().__init__()
        self.plot: Plot | None = None
        self._figure: tuple[object, ...] = ()
        self._room = column()
        area = holder(self._room)
        area.setMinimumHeight(250)
        self.counts = {ending: Label(role="heading", wrap=False) for ending in _ENDINGS}
        cells = (
            (column(count, Label(ending, "small"), spacing=0), 1)
            for ending, count in self.counts.items()
        )
        self._counts = holder(row(*cells))
        self._counts.setContentsMargins(14, 0, 0, 0)
        self.setLayout(column((area, 1), self._counts, spacing=4))

    def show_follow_up(self, follow_up: FollowUp | None, horizon: int | None) -> None:
        if not follow_up:
            return
        # Past the longest sound horizon the curve rests on a handful of patients, and leaps.
        span = max(follow_up.longest_horizon or int(follow_up.days.max()), 1)
        self._figure = incidence_curve(Censoring(follow_up, span)), horizon
        in_turn(self, self._draw)
        self._counts.setVisible(horizon is not None)
        if horizon is not None:
            summary = summarise_follow_up(Censoring(follow_up, horizon))
            counts = summary.events, summary.competing, summary.censored, summary.followed
            for label, count in zip(self.counts.values(), counts, strict=True):
                label.setText(f"{count:,}")

    def _draw(self) -> None:
        # Most tables have no follow-up, and need not wait for the plotting library.
        from ui.plots.base import Plot
        from ui.plots.incidence import draw_incidence

        if self.plot is None:
            self.plot = Plot()
            self.plot.setAccessibleName("Cumulative incidence")
            self._room.addWidget(self.plot)
        self.plot.display(draw_incidence, *self._figure)
