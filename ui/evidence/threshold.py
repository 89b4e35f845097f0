"""Choosing the risk at which a patient is flagged, by what it does to 1,000 patients."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QSlider, QSpinBox

from hfsdr_core.evaluation.summary import predictive_words, threshold_text
from hfsdr_core.language import marked, tr
from ui.evidence.panel import EvidencePanel
from ui.plots.card import PlotCard
from ui.plots.evidence import draw_trade_off
from ui.widgets.cards import Card, Stat
from ui.widgets.controls import button
from ui.widgets.layout import STRETCH, column, row
from ui.widgets.text import Label

_CELLS = {
    marked("Found"): marked("true positives"),
    marked("Missed"): marked("false negatives"),
    marked("False alarms"): marked("false positives"),
    marked("Rightly cleared"): marked("true negatives"),
}


class ThresholdPanel(EvidencePanel):
    """A choice among the thresholds at which the evidence is exact, with the figures there."""

    threshold_chosen = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.reading = Label(role="figure", wrap=False)
        self.state = Label(role="muted")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Threshold")
        self.slider.valueChanged.connect(self._show_choice)
        self.sensitivity = QSpinBox(minimum=0, maximum=100, suffix="%")
        self.sensitivity.setKeyboardTracking(False)
        self.sensitivity.setAccessibleName("Sensitivity to reach")
        self.sensitivity.valueChanged.connect(self._reach)
        self.use_button = button("Use this threshold", self._use, "primary")
        self.cells = [Stat(tr(caption)) for caption in _CELLS]
        self.predictive = Label()
        self.trade_off = PlotCard("Sensitivity against specificity", height=230)

        chooser = Card("Flag a patient at a risk of")
        chooser.add_action(self.use_button)
        chooser.body.addLayout(row(self.reading, (self.state, 1), spacing=14))
        chooser.body.addWidget(self.slider)
        ask = Label("Or find at least", wrap=False), Label("of those with the outcome", wrap=False)
        chooser.body.addLayout(row(ask[0], self.sensitivity, ask[1], STRETCH, spacing=8))
        grid = QGridLayout()
        grid.setSpacing(10)
        for place, cell in enumerate(self.cells):
            grid.addWidget(cell, *divmod(place, 2))
        outcomes = Card("Of 1,000 patients like these")
        outcomes.body.addLayout(grid)
        outcomes.body.addWidget(self.predictive)
        outcomes.body.addStretch()
        effects = row((outcomes, 1), (self.trade_off, 1), spacing=14)
        self.setLayout(column(chooser, effects, STRETCH, spacing=14))

    @property
    def choice(self) -> float:
        return self.evidence.table.thresholds[self.slider.value()]

    def refresh(self) -> None:
        table = self.evidence.table
        self.slider.blockSignals(True)
        self.slider.setRange(0, len(table.thresholds) - 1)
        self.slider.setValue(table.nearest(self.threshold))
        self.slider.blockSignals(False)
        self._show_choice()

    def _reach(self, percent: int) -> None:
        table = self.evidence.table
        self.slider.setValue(table.nearest(table.for_sensitivity(percent / 100)))
        reached = self.evidence.at(self.choice).recall.value
        if reached < percent / 100 - 1e-9:
            self.state.setText(
                tr("A lower threshold cannot be judged: too few patients are below it.")
            )
        # The box keeps what was asked for, so that its arrows can step on from there.
        self._show_sensitivity(percent)

    def _show_choice(self) -> None:
        at = self.evidence.at(self.choice)
        changed = self.choice != self.threshold
        self.reading.setText(f"{threshold_text(self.choice)} or more")
        self.slider.setAccessibleDescription(self.reading.text())
        self.state.setText(
            f"The model uses {threshold_text(self.threshold)} until you change it."
            if changed
            else tr(
                "This is the model's threshold. Lower it to miss fewer cases, with more "
                "false alarms."
            )
        )
        self.use_button.setEnabled(changed)
        self._show_sensitivity(int(100 * at.recall.value + 1e-9))
        counts = at.counts.whole(1000).cells
        for cell, count, meaning in zip(self.cells, counts, _CELLS.values(), strict=True):
            cell.set(f"{count:,}", tr(meaning))
        self.predictive.setText(predictive_words(self.evidence, self.choice))
        self.trade_off.subtitle.setText(
            f"Sensitivity {at.recall.value:.1%}, specificity {at.specificity.value:.1%}"
        )
        self.trade_off.display(draw_trade_off, self.evidence, self.choice)

    def _show_sensitivity(self, percent: int) -> None:
        self.sensitivity.blockSignals(True)
        self.sensitivity.setValue(percent)
        self.sensitivity.blockSignals(False)

    def _use(self) -> None:
        self.threshold_chosen.emit(self.choice)
