"""What the model says about each input: its curve, and its odds ratio."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QGridLayout, QWidget

from hfsdr_core.model.model import Model
from hfsdr_core.progress import Progress
from hfsdr_core.report import effects
from hfsdr_core.report.points_chart import has_points_chart
from hfsdr_core.scoring.explanation.effects import MeanCurve, mean_curve, mean_curves, with_curves
from ui.jobs import JobRunner
from ui.plots.appraisal import draw_effect
from ui.plots.card import PlotCard
from ui.widgets.controls import Choice, button
from ui.widgets.layout import STRETCH, column, row
from ui.widgets.table import TableCard, text_columns
from ui.widgets.text import Label

_ACROSS, _MOST_CURVES = 3, 12


class EffectsPanel(QWidget):
    def __init__(self, model: Model, jobs: JobRunner, save_chart: Callable[[], object]) -> None:
        super().__init__()
        self._model, card = model, model.card
        self.curves: list[PlotCard] = []
        self.chart_button = button("Points chart…", save_chart)
        self._grid = QGridLayout()
        self._grid.setSpacing(14)
        for place in range(_ACROSS):
            self._grid.setColumnStretch(place, 1)
        self.ratios = TableCard("Odds ratios", effects.ratio_words(card), fit_rows=14)
        cells = effects.effect_rows(card)
        self.ratios.table.set_columns(text_columns(effects.HEADINGS, cells))
        heading = row((Label(effects.curve_words(model), "muted"), 1), self.chart_button)
        self.setLayout(column(heading, self._grid, self.ratios, STRETCH, spacing=14))
        self.ratios.setVisible(bool(cells))
        self.chart_button.hide()
        work = partial(_work_out, model)
        jobs.start("Drawing the curves", work, self._show, key="curves")

    def _show(self, found: tuple[dict[int, MeanCurve], float, bool]) -> None:
        curves, self._top, has_chart = found
        measurements = self._model.measurements
        self.chart_button.setVisible(has_chart)
        for at, curve in curves.items():
            self._add(measurements[at].shown).display(
                draw_effect, measurements[at], curve, self._top
            )
        if others := {
            measurements[at].shown: at for at in with_curves(self._model) if at not in curves
        }:
            self.other = Choice("Another input")
            self.other.set_options(others)
            self.other.currentIndexChanged.connect(self._show_other)
            self._add("Another input").body.insertWidget(0, self.other)
            self._show_other()

    def _add(self, title: str) -> PlotCard:
        plot = PlotCard(title, height=170)
        self._grid.addWidget(plot, *divmod(len(self.curves), _ACROSS))
        self.curves.append(plot)
        return plot

    def _show_other(self) -> None:
        model, at = self._model, self.other.value
        self.curves[-1].display(
            draw_effect, model.measurements[at], mean_curve(model, at), self._top
        )


def _work_out(model: Model, _: Progress) -> tuple[dict[int, MeanCurve], float, bool]:
    most = _MOST_CURVES - (len(with_curves(model)) > _MOST_CURVES)
    return *mean_curves(model, most), has_points_chart(model)
