"""Tuning one classifier by particle swarm, on inner folds of the rows that it is given."""

from statistics import fmean

import numpy as np

from hfsdr_core.evaluation.ranking import auc
from hfsdr_core.learning.classifiers import Learner
from hfsdr_core.learning.task import Parameters, Task
from hfsdr_core.selection.sample import deal_folds

_MOST_ROWS = 2_000
_INNER_FOLDS = 3


def tune_by_swarm(learner: Learner, task: Task, particles: int, iterations: int) -> Parameters:
    """The setting with the best inner AUC that the swarm finds."""
    from hfsdr_core.learning.swarm_tuner import tune

    task = task.sample(_MOST_ROWS)
    folds = deal_folds(task.events, _INNER_FOLDS, np.random.default_rng(task.seed))
    splits = [(task.only(folds != at), task.only(folds == at)) for at in range(_INNER_FOLDS)]

    def fitness(parameters: Parameters) -> float:
        return fmean(
            auc(testing.events, learner.fit(training, [parameters])[0].scores(testing.features))
            for training, testing in splits
        )

    return tune(
        learner.space,
        fitness,
        particles=particles,
        iterations=iterations,
        seed=task.seed,
        progress=task.progress,
    )


def swarm_seconds(
    learner: Learner, rows: int, columns: int, particles: int, iterations: int
) -> float:
    fit = learner.estimate_seconds(min(rows, _MOST_ROWS), columns)
    return 0.6 * particles * iterations * _INNER_FOLDS * fit
