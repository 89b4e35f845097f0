"""Tuning one classifier by particle swarm, on inner folds of the rows that it is given."""

from dataclasses import replace

import numpy as np

from hfsdr_core.evaluation.ranking import auc
from hfsdr_core.learning.classifiers import Learner
from hfsdr_core.learning.task import Parameters, Task

_MOST_ROWS = 2_000
_INNER_FOLDS = 3


def tune_by_swarm(learner: Learner, task: Task, particles: int, iterations: int) -> Parameters:
    """The setting with the best inner AUC that the swarm finds."""
    from hfsdr_core.learning.swarm_tuner import tune

    task = task.sample(_MOST_ROWS)
    shuffled = np.random.default_rng(task.seed).permutation(len(task.events))
    dealt = shuffled[np.argsort(task.events[shuffled], kind="stable")]
    tests = [dealt[fold::_INNER_FOLDS] for fold in range(_INNER_FOLDS)]
    trainings = [
        replace(
            task, features=np.delete(task.features, rows, 0), events=np.delete(task.events, rows)
        )
        for rows in tests
    ]

    def fitness(parameters: Parameters) -> float:
        return sum(
            auc(
                task.events[rows],
                learner.fit(training, [parameters])[0].scores(task.features[rows]),
            )
            for training, rows in zip(trainings, tests, strict=True)
        ) / len(tests)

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
