"""The explanation of a result, which follows it after a short pause in the typing."""

from collections import Counter
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from hfsdr_core.evaluation.summary import chance_warning
from hfsdr_core.schema.levels import plain_name
from hfsdr_core.scoring.explanation.shapley import curve, explain
from hfsdr_core.scoring.explanation.shares import (
    baseline_words,
    doubt_words,
    doubted_inputs,
    largest_shares,
)
from hfsdr_core.scoring.patient import wording
from hfsdr_core.scoring.patient.plain_words import hundreds
from hfsdr_core.scoring.patient.result import Result
from ui.plots.figures import FigureArray
from ui.plots.shares import LEAST_ROW, ShareBars
from ui.responsiveness import in_turn
from ui.widgets.cards import Card, OptionalLabel
from ui.widgets.controls import Choice
from ui.widgets.layout import column, holder, row
from ui.widgets.text import Label, breakable

if TYPE_CHECKING:
    from ui.plots.base import Plot

_PAUSE_MILLISECONDS = 90
_SHARES, _HUNDRED, _CURVE = range(3)


class WhyCard(Card):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Explanation")
        self._result: Result | None = None
        self._options: dict[str, int] = {}
        self.tabs = QTabBar(expanding=False, usesScrollButtons=False)
        self.tabs.setAccessibleName("Kind of explanation")
        for title in ("Why this risk", "Out of 100", "One input"):
            self.tabs.addTab(title)
        self.measurement = Choice("Measurement to follow")
        self.measurement.setSizeAdjustPolicy(
            Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.caption = Label(role="small")
        self.warning = OptionalLabel(role="caution")
        self.bars = ShareBars()
        self.arrays = FigureArray(), FigureArray()
        self._counts = Label(role="small"), Label(role="small")
        pairs = zip(self.arrays, self._counts, strict=True)
        self._hundreds = holder(row(*((column((a, 1), b, spacing=4), 1) for a, b in pairs)))
        for count in self._counts:
            count.setAlignment(Qt.AlignmentFlag.AlignTop)
            count.setFixedHeight(48)
        self._waiting = Label(role="muted")
        self._waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stack = QStackedWidget()
        self._stack.addWidget(self._waiting)
        self._stack.addWidget(self.bars)
        self._stack.addWidget(self._hundreds)

        self._stack.setMinimumHeight(160)
        self.body.setSpacing(6)
        for widget in (self.tabs, self.measurement, self.warning, self._stack, self.caption):
            self.body.addWidget(widget, widget is self._stack)
        self.measurement.hide()
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._draw_in_turn)
        self.tabs.currentChanged.connect(self._draw)
        self.measurement.currentIndexChanged.connect(self._draw)

    @cached_property
    def plot(self) -> "Plot":
        """Return the curve's plot, which is slow to build, so the first risk does without."""
        from ui.plots.base import Plot

        plot = Plot()
        plot.setAccessibleName("The risk as one measurement moves")
        plot.setMinimumHeight(120)
        self._stack.addWidget(plot)
        return plot

    def show_result(self, result: Result | None, is_named: bool = False) -> None:
        """Explain a result. The old explanation goes at once, so it never stands by other inputs.

        With `is_named` it says which model it explains, as the page shows several.
        """
        self._result = result
        self.subtitle.setText(breakable(result.model.name) if result and is_named else "")
        self._show_text("" if result else "The reasons appear here with the risk.")
        self._pause.start()

    def _offer_inputs(self, result: Result) -> None:
        equation, measurements = result.model.equation, result.model.measurements
        offered = equation.risk_factors(result.values) if equation else [True] * len(measurements)
        labels = Counter(map(plain_name, measurements))
        options = {
            plain_name(each) + f" ({each.name})" * (labels[plain_name(each)] > 1): place
            for place, each in enumerate(measurements)
            if offered[place]
        }
        if options != self._options:
            self._options = options
            self.measurement.set_options(options)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._pause.start()  # another number of bars may fit

    def _show_text(self, text: str) -> None:
        self._waiting.setText(text)
        self._show(self._waiting, "")

    def _show(self, widget: QWidget, caption: str) -> None:
        self._stack.setCurrentWidget(widget)
        self.caption.setText(caption)
        # The figures and the curve show the risk itself, and its card may be scrolled away.
        result, warnings = self._result, []
        if result and widget not in (self._waiting, self.bars):
            useless = chance_warning(result.model.card.own_evidence)
            warnings = [useless, *wording.verdict(result).cautions]
        self.warning.setText(breakable(" ".join(warnings).strip()))

    def _draw_in_turn(self) -> None:
        """Wait for the form's own pieces, and for the next pause if the typing has gone on."""
        in_turn(self, lambda: None if self._pause.isActive() else self._draw())

    def _draw(self) -> None:
        result, tab = self._result, self.tabs.currentIndex()
        self.measurement.setVisible(tab == _CURVE)
        if result is None:
            return
        if not (result.is_settled or result.to_measure):
            self._show_text("A risk that cannot be relied on is not explained.")
        elif tab == _CURVE and "plot" not in vars(self):
            self.plot.hide()  # It is made in this turn, and drawn in the next.
            self._draw_in_turn()
        elif tab == _CURVE:
            from ui.plots.patient import draw_curve

            self._offer_inputs(result)
            at = self.measurement.value
            self.plot.display(draw_curve, result, at, curve(result.model, result.values, at))
            self._show(self.plot, wording.ASSOCIATION)
        elif tab == _HUNDRED:
            for array, count, each in zip(self.arrays, self._counts, hundreds(result), strict=True):
                array.show_counts(each.least, each.most)
                count.setText(f"{each.who}: {each.sentence.lower()}")
            self._show(self._hundreds, "")
        elif not result.is_settled:
            self._show_text("There is no single risk to explain until more is measured.")
        else:
            explanation = explain(result.model, result.values)
            most = max(4, self._stack.height() // LEAST_ROW)
            self.bars.show_shares(largest_shares(result, explanation, most))
            doubt = doubt_words(doubted_inputs(result, explanation))
            self._show(self.bars, f"{baseline_words(explanation)} {doubt}".strip())
