"""The tree, the forest and both kinds of boosting, as configurations of XGBoost's engine."""

from collections.abc import Sequence

import numpy as np

from hfsdr_core.additive.shape import main_directions
from hfsdr_core.learning.scorers import Forest, Scorer, Trees
from hfsdr_core.learning.task import Parameters, Task
from hfsdr_core.learning.tree_engine import BinnedRows, Ensemble

_BINS = 64
_ROWS_FOR_BINS = 4_000
_ROWS_FOR_QUANTILES = 1_500  # with fewer, it is quicker to let XGBoost find the bins
_ROWS_FOR_FOREST = 60_000  # a forest grows in one step that cannot be cancelled
_ROWS_FOR_TREE_IN_FOREST = 15_000
_AVERAGING = {"objective": "reg:squarederror", "eta": 1, "lambda": 0}


def fit_tree(task: Task, grid: Sequence[Parameters]) -> list[Scorer]:
    return _average(task, grid, {})


def fit_forest(task: Task, grid: Sequence[Parameters]) -> list[Scorer]:
    task = task.sample(_ROWS_FOR_FOREST)
    bagging: dict[str, object] = {
        "subsample": min(0.632, _ROWS_FOR_TREE_IN_FOREST / len(task.outcomes)),
        "colsample_bynode": min(1.0, 1.5 / task.features.shape[1] ** 0.5),
    }
    return _average(task, grid, bagging)


def fit_gradient_boosting(task: Task, grid: Sequence[Parameters]) -> list[Scorer]:
    """Fit Friedman's boosting: every row and column, and no penalty on the leaves."""
    return _boost(task, grid, {"lambda": 0, "min_child_weight": 2})


def fit_xgboost(task: Task, grid: Sequence[Parameters]) -> list[Scorer]:
    return _boost(task, grid, {"lambda": 8, "min_child_weight": 2, "colsample_bynode": 0.6})


def _boost(task: Task, grid: Sequence[Parameters], options: dict[str, object]) -> list[Scorer]:
    """Fit boosted trees. Settings that differ only in rounds are cut from one run."""
    matrix = _binned(task)
    runs: dict[tuple[float, float], Ensemble] = {}
    for each in sorted(grid, key=lambda each: -each["rounds"]):
        depth, rate = each["depth"], each["rate"]
        if (depth, rate) not in runs:
            shape = {"objective": "binary:logistic", "max_depth": int(depth), "eta": rate}
            runs[depth, rate] = _grow(task, matrix, options | shape, int(each["rounds"]))
    return [Trees(runs[each["depth"], each["rate"]].first(int(each["rounds"]))) for each in grid]


def _average(task: Task, grid: Sequence[Parameters], options: dict[str, object]) -> list[Scorer]:
    """Fit one round of regression trees at full step, whose leaves are shares of patients."""
    matrix = _binned(task)
    scorers: list[Scorer] = []
    for each in grid:
        shape = {
            "max_depth": int(each["depth"]),
            "min_child_weight": each["leaf"],
            "num_parallel_tree": int(each.get("trees", 1)),
        }
        scorers.append(Forest(_grow(task, matrix, _AVERAGING | options | shape, 1)))
    return scorers


def _binned(task: Task) -> BinnedRows:
    if "binned" not in task.shared:
        task.shared["binned"] = _bin(task)
    return task.shared["binned"]


def _bin(task: Task) -> BinnedRows:
    features = np.ascontiguousarray(task.features, dtype=np.float32)
    edges = None
    if len(features) > _ROWS_FOR_QUANTILES:
        # Finding the bins' edges is most of the cost, so XGBoost sees only each column's
        # quantiles. The extremes bring in any rare category.
        ordered = np.sort(features[:: max(len(features) // _ROWS_FOR_BINS, 1)], axis=0)
        quantiles = ordered[:: len(ordered) // (4 * _BINS)]
        sample = np.vstack([quantiles, features.min(axis=0), features.max(axis=0)])
        edges = BinnedRows(sample, _BINS)
    events, weights = task.outcomes.events, task.outcomes.weights
    return BinnedRows(features, _BINS, edges, label=events, weight=weights)


def _grow(task: Task, matrix: BinnedRows, options: dict[str, object], rounds: int) -> Ensemble:
    fixed: dict[str, object] = {
        "max_bin": _BINS,
        "seed": task.seed,
        "base_score": task.outcomes.prevalence,
    }
    if task.curves is not None:
        signs = np.zeros(task.features.shape[1], dtype=int)
        signs[task.curves.curved] = main_directions(task.curves.heights)
        fixed["monotone_constraints"] = f"({','.join(map(str, signs))})"
    return Ensemble.grown(matrix, options | fixed, rounds, task.progress)
