"""The study's own figures: variance, loadings, ranking, and the candidates side by side."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from hfsdr_core.language import tr
from hfsdr_core.learning.classifiers import CLASSIFIERS
from hfsdr_core.model.record import LeaderboardRow, RankedFeature, StudyRecord
from hfsdr_core.model.tradeoff import offers
from ui.plots.base import Plot

if TYPE_CHECKING:
    from hfsdr_core.study.structure import Matrix

METRICS = {
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "auc": "AUC",
}
MOST_BARS = 16
_MOST_TICKS = 14


def bars_height(ranking: Sequence[RankedFeature]) -> int:
    """Return a height that is enough for every bar's name."""
    return max(260, 100 + 17 * min(len(ranking), MOST_BARS))


def draw_variance(plot: Plot, variance: Sequence[float], tau: float) -> None:
    numbers = np.arange(1, len(variance) + 1)
    plot.axes("Component", "Share of the variance", y_range=(0, 1.04), percent="y")
    plot.bars(numbers, variance, 0, "Each component")
    plot.line(numbers, np.cumsum(variance), 1, "Cumulative")
    if len(variance) <= 40:
        plot.points(numbers, np.cumsum(variance), 1, size=7)
    plot.guide(y=tau, label=f"Threshold {tau:.0%}")
    _whole_ticks(plot, len(variance))


def draw_matrix(plot: Plot, matrix: "Matrix") -> None:
    """Draw values from -1 to 1. A square matrix numbers its rows, as names do not fit below."""
    square = matrix.rows == matrix.columns
    numbers = [str(at + 1) for at in range(len(matrix.rows))]
    least = 0.25 if matrix.values.size > 150 else 0.1
    labels = [
        [f"{x:.2f}".replace("0.", ".") if least <= abs(x) < 0.995 else "" for x in line]
        for line in matrix.values
    ]
    plot.axes("Column, by its number" if square else "Component", "")
    plot.heat_map(matrix.values, -1, 1, diverging=True, labels=labels)
    numbered = [f"{number}  {name}" for number, name in zip(numbers, matrix.rows, strict=True)]
    plot.categories("left", numbered if square else matrix.rows)
    plot.categories("bottom", numbers if square else matrix.columns)


def draw_ranking(plot: Plot, ranking: Sequence[RankedFeature]) -> None:
    shown = ranking[:MOST_BARS]
    plot.axes(tr("Mutual information with the outcome"), "")
    _kept_bars(plot, shown, [each.information for each in shown])


def draw_stability(plot: Plot, ranking: Sequence[RankedFeature]) -> None:
    shown = ranking[:MOST_BARS]
    plot.axes("Folds that chose it", "", x_range=(0, 1), percent="x")
    _kept_bars(plot, shown, [each.chosen_share for each in shown])


def draw_tradeoff(
    plot: Plot, study: StudyRecord, picked: Callable[[int], object] | None = None
) -> None:
    """Draw the offers. `picked` is given the place among them of a point that is clicked."""
    found = offers(study)
    prices, aucs = [each.price for each in found], [each.row.auc for each in found]
    across = "Cost of the tests for one patient" if study.costs else "Number of measurements"
    # Left to itself, the axis of a lone point would run past an AUC of 1.
    y_range = (min(0.5, *aucs), 1) if len(set(aucs)) == 1 else None
    plot.axes(across, tr("Cross-validated AUC"), y_range=y_range)
    plot.line(prices, aucs, 0)
    chosen = [each.row for each in found].index(study.chosen)
    plot.points([prices[chosen]], [aucs[chosen]], 1, "This model", size=18)
    points = plot.points(prices, aucs, 0, "Best model for each set of tests", size=10)
    if picked:
        points.sigClicked.connect(lambda _, spots, event: picked(spots[0].index()))
    if not study.costs:
        _whole_ticks(plot, int(max(prices)))


def draw_classifiers(plot: Plot, rows: Sequence[LeaderboardRow]) -> None:
    """Draw a cluster of bars for each metric, each named below so that colour is not needed."""
    count = len(rows)
    ticks = []
    for at, each in enumerate(rows):
        learner = CLASSIFIERS[each.candidate.classifier]
        places = np.arange(len(METRICS)) * (count + 1) + at
        plot.bars(places, [getattr(each, name) for name in METRICS], at, learner.label, width=0.85)
        ticks += [(place, learner.short[:3]) for place in places]
    for at, title in enumerate(METRICS.values()):
        plot.note(at * (count + 1) + (count - 1) / 2, 1.04, title)
    plot.axes("", tr("Cross-validated"), y_range=(0, 1.08), percent="y")
    plot.categories("bottom", [])
    plot.getAxis("bottom").setTicks([ticks])


def _kept_bars(plot: Plot, ranking: Sequence[RankedFeature], lengths: list[float]) -> None:
    for name, series, wanted in (("Kept", 0, True), ("Left out", plot.colours.muted, False)):
        places = [at for at, each in enumerate(ranking) if each.kept == wanted]
        plot.bars(places, [lengths[at] for at in places], series, name, horizontal=True)
    plot.categories("left", [f"{each.name}{' ✓' * each.kept}" for each in ranking])
    plot.plotItem.invertY(True)


def _whole_ticks(plot: Plot, last: int) -> None:
    step = next(step for step in (1, 2, 5, 10, 20, 50, 100, 1000) if last / step <= _MOST_TICKS)
    plot.getAxis("bottom").setTicks([[(at, str(at)) for at in range(0, last + 1, step)]])
