"""The explanation of a result, which follows it after a short pause in the typing."""

from collections import Counter
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from hfsdr_core.evaluation.summary import chance_warning
from hfsdr_core.language import in_this_language, tr, translated
from hfsdr_core.model.model import Model
from hfsdr_core.schema.levels import plain_name
from hfsdr_core.scoring.explanation.plain_words import hundreds
from hfsdr_core.scoring.explanation.shapley import curve, explain
from hfsdr_core.scoring.explanation.shares import (
    baseline_words,
    doubt_words,
    doubted_inputs,
    largest_shares,
)
from hfsdr_core.scoring.patient import wording
from hfsdr_core.scoring.patient.result import Result
from hfsdr_core.scoring.patient.verdict import verdict
from hfsdr_core.scoring.patient.what_if import open_to
from hfsdr_core.scoring.typical import may_be_followed
from ui.pages.patient.what_if import WhatIfPanel
from ui.plots.shares import LEAST_ROW, ShareBars
from ui.responsiveness import in_turn
from ui.widgets.cards import Card, OptionalLabel
from ui.widgets.controls import Choice
from ui.widgets.text import Label, breakable

if TYPE_CHECKING:
    from ui.plots.base import Plot

_PAUSE_MILLISECONDS = 90
_SHARES, _HUNDRED, _CURVE = range(3)


class WhyCard(Card):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Explanation"))
        self._result: Result | None = None
        self._options: dict[str, int] = {}
        self.tabs = QTabBar(expanding=False, usesScrollButtons=False)
        self.tabs.setElideMode(Qt.TextElideMode.ElideRight)
        self.tabs.setAccessibleName(tr("Kind of explanation"))
        for title in (tr("Why this risk"), tr("Out of 100"), tr("One input")):
            self.tabs.addTab(title)
        self.measurement = Choice(tr("Measurement to follow"))
        self.measurement.setSizeAdjustPolicy(
            Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.caption = Label(role="small")
        self.warning = OptionalLabel(role="caution")
        self.bars = ShareBars()
        self.what_if = WhatIfPanel()
        self.what_if.changed.connect(self._draw)
        self._waiting = Label(role="muted")
        self._waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stack = QStackedWidget()
        self._stack.addWidget(self._waiting)
        self._stack.addWidget(self.bars)

        self._stack.setMinimumHeight(160)
        self.body.setSpacing(6)
        for widget in (self.tabs, self.measurement, self.warning):
            self.body.addWidget(widget)
        self.body.addWidget(self._stack, 1)
        self.body.addWidget(self.what_if, 1)
        self.body.addWidget(self.caption)
        self.what_if.hide()
        self.measurement.hide()
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(in_this_language(self._draw_in_turn))
        self.tabs.currentChanged.connect(self._draw)
        self.measurement.currentIndexChanged.connect(self._draw)

    @cached_property
    def plot(self) -> "Plot":
        """Return the curve's plot, which is slow to build, so the first risk does without."""
        from ui.plots.base import Plot

        plot = Plot()
        plot.setAccessibleName(tr("The risk as one measurement moves"))
        plot.setMinimumHeight(120)
        self._stack.addWidget(plot)
        return plot

    def set_model(self, model: Model) -> None:
        """Lead with what treatment would do, where the model allows that to be worked out."""
        self.tabs.setTabText(_HUNDRED, tr("What if") if model.equation else tr("Out of 100"))
        self.tabs.setCurrentIndex(_HUNDRED if model.equation else _SHARES)

    def show_result(self, result: Result | None, is_named: bool = False) -> None:
        """Explain a result. The old explanation goes at once, so it never stands by other inputs.

        With `is_named` it says which model it explains, as the page shows several.
        """
        self._result = result
        self.subtitle.setText(
            breakable(wording.model_name(result.model)) if result and is_named else ""
        )
        self._show_text("" if result else tr("There is no risk to explain."))
        self._pause.start()

    def _offer_inputs(self, result: Result) -> None:
        measurements = result.model.measurements
        offered = may_be_followed(result.model, result.values)
        labels = Counter(map(plain_name, measurements))
        options = {
            translated(plain_name(each)) + f" ({each.name})" * (labels[plain_name(each)] > 1): place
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
        # The ticks lie outside the stack, whose every page would be as tall as they are.
        self._stack.setVisible(widget is not self.what_if)
        self.what_if.setVisible(widget is self.what_if)
        if widget is not self.what_if:
            self._stack.setCurrentWidget(widget)
        self.caption.setText(caption)
        # The figures and the curve show the risk itself, and its card may be scrolled away.
        result, warnings = self._result, []
        if result and widget not in (self._waiting, self.bars):
            useless = chance_warning(result.model.card.own_evidence)
            warnings = [useless, *verdict(result).cautions]
        self.warning.setText(breakable(" ".join(warnings).strip()))

    def _draw_in_turn(self) -> None:
        """Wait for the form's own pieces, and for the next pause if the typing has gone on."""
        in_turn(self, lambda: None if self._pause.isActive() else self._draw())

    def _draw(self) -> None:
        result, tab = self._result, self.tabs.currentIndex()
        self.measurement.setVisible(tab == _CURVE)
        if result is None:
            return
        if tab == _HUNDRED and (hundreds(result) or (result.has_verdict and open_to(result))):
            self.what_if.show_result(result)
            self._show(self.what_if, "")
        elif result.is_overruled:
            self._show_text(tr("The score is not explained, as it alone does not decide here."))
        elif tab == _HUNDRED and result.is_settled:
            self._show_text(tr("The figures appear here once there is a verdict."))
        elif not (result.is_settled or result.is_range):
            self._show_text(tr("A risk that cannot be relied on is not explained."))
        elif tab == _CURVE and "plot" not in vars(self):
            self.plot.hide()  # It is made in this turn, and drawn in the next.
            self._draw_in_turn()
        elif tab == _CURVE:
            from ui.plots.patient import draw_curve

            self._offer_inputs(result)
            if (at := self.measurement.value) is None:
                return
            self.plot.display(draw_curve, result, at, curve(result.model, result.values, at))
            self._show(self.plot, tr(wording.ASSOCIATION))
        elif not result.is_settled:
            self._show_text(tr("There is no single risk to explain until more is measured."))
        else:
            explanation = explain(result.model, result.values)
            most = max(4, self._stack.height() // LEAST_ROW)
            self.bars.show_shares(shares := largest_shares(result, explanation, most))
            if not shares:
                self._show_text(tr("Every measurement is typical."))
                return
            doubt = doubt_words(doubted_inputs(result, explanation))
            self._show(self.bars, f"{baseline_words(result)} {doubt}".strip())
