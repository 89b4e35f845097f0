"""Tuning one classifier by particle swarm, on inner folds of the rows that it is given."""

from collections.abc import Iterator
from statistics import fmean

import numpy as np

from hfsdr_core.arrays import Flags, Floats
from hfsdr_core.evaluation.calibration import fit_calibration
from hfsdr_core.evaluation.folds import deal_folds, sample_rows
from hfsdr_core.evaluation.ranking import auc
from hfsdr_core.learning.classifiers import Learner
from hfsdr_core.learning.task import Parameters, Task

_MOST_ROWS = 2_000
_MOST_ROWS_FOR_LINE = 15_000
_INNER_FOLDS = 3


def tune_by_swarm(learner: Learner, task: Task, particles: int, iterations: int) -> Parameters:
    """The setting with the best inner AUC that the swarm finds."""
    from hfsdr_core.learning.swarm_tuner import tune

    # Only a ranking is judged here, so a rare class may have more than its share of the rows.
    rows = sample_rows(task.events, _MOST_ROWS, np.random.default_rng(task.seed))
    splits = _inner_splits(task.only(rows))

    def fitness(parameters: Parameters) -> float:
        return fmean(auc(*tested) for tested in _tested(learner, splits, parameters))

    return tune(
        learner.space,
        fitness,
        particles=particles,
        iterations=iterations,
        seed=task.seed,
        progress=task.progress,
    )


def log_odds_line(learner: Learner, task: Task, parameters: Parameters) -> tuple[float, float]:
    """The intercept and slope that turn this setting's scores into log-odds.

    Each fold's swarm finds another setting, whose scores have another scale. Only after this
    can they be pooled, or share a calibration with the final model.
    """
    splits = _inner_splits(task.sample(_MOST_ROWS_FOR_LINE))
    events, scores = zip(*_tested(learner, splits, parameters), strict=True)
    return fit_calibration(np.concatenate(scores), np.concatenate(events))


def _inner_splits(task: Task) -> list[tuple[Task, Task]]:
    folds = deal_folds(task.events, _INNER_FOLDS, np.random.default_rng(task.seed))
    return [(task.only(folds != at), task.only(folds == at)) for at in range(_INNER_FOLDS)]


def _tested(
    learner: Learner, splits: list[tuple[Task, Task]], parameters: Parameters
) -> Iterator[tuple[Flags, Floats]]:
    for training, testing in splits:
        yield testing.events, learner.fit(training, [parameters])[0].scores(testing.features)


def swarm_seconds(
    learner: Learner, rows: int, columns: int, particles: int, iterations: int
) -> float:
    fit = learner.estimate_seconds(min(rows, _MOST_ROWS), columns)
    return 0.6 * particles * iterations * _INNER_FOLDS * fit
