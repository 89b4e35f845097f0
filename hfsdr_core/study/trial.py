"""One candidate's out-of-fold scores, and the figures that they give."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from hfsdr_core.arrays import Flags, Floats
from hfsdr_core.evaluation.calibration import fit_calibration
from hfsdr_core.evaluation.ranking import auc
from hfsdr_core.learning.task import Parameters
from hfsdr_core.model.predictor import calibrated
from hfsdr_core.study.rule import simplest_best


@dataclass(eq=False)
class Trial:
    grid: Sequence[Parameters]
    scores: Floats  # (settings, repeats, rows); NaN until a row's fold has run
    seconds: dict[int, tuple[float, float]] = field(default_factory=dict)  # fold -> fit, test
    best: int = 0  # the setting that cross-validation prefers
    figures: Floats | None = None  # that setting's, on the rows that have been tested
    judged_on: int = 0  # folds behind those figures
    early_figures: dict[int, Floats] = field(default_factory=dict)  # on the first so many folds

    @property
    def tested(self) -> Flags:
        return ~np.isnan(self.scores[0]).any(axis=0)

    @property
    def best_scores(self) -> Floats:
        """(repeats, rows)."""
        return self.scores[self.best]

    def summarise(self, events: Flags, threshold: float) -> None:
        rows = self.tested
        if len(self.grid) > 1:
            self.best = simplest_best(
                [_mean_auc(events[rows], scores[:, rows]) for scores in self.scores]
            )
        found = figures(events[rows], self.best_scores[:, rows], threshold)
        self.judged_on, self.figures = len(self.seconds), found

    def keep_best(self) -> None:
        self.grid, self.scores, self.best = [self.grid[self.best]], self.scores[[self.best]], 0


def calibration(events: Flags, scores: Floats) -> tuple[float, float]:
    """From (repeats, rows) scores, with each row counted once."""
    weights = np.full(scores.size, 1 / len(scores))
    return fit_calibration(scores.ravel().astype(float), np.tile(events, len(scores)), weights)


def figures(events: Flags, scores: Floats, threshold: float) -> Floats:
    """AUC, accuracy, precision, recall and F1 of (repeats, rows) scores."""
    positive = calibrated(scores, *calibration(events, scores)) >= threshold
    found, flagged, ill = (positive & events).mean(), positive.mean(), events.mean()
    return np.array(
        [
            _mean_auc(events, scores),
            (positive == events).mean(),
            found / (flagged or 1),
            found / ill,
            2 * found / (flagged + ill),
        ]
    )


def _mean_auc(events: Flags, scores: Floats) -> float:
    # Averaging a row's scores over repeats would judge an ensemble that is never built.
    return sum(auc(events, repeat) for repeat in scores) / len(scores)
