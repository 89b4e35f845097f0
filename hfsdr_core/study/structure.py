"""How the training columns relate to each other and to the components, for the plots."""

from dataclasses import dataclass

import numpy as np

from hfsdr_core.arrays import Floats
from hfsdr_core.study.bench import Bench

_MOST_COLUMNS = 26
_MOST_COMPONENTS = 12
_MOST_CELLS = 300_000


@dataclass(frozen=True, eq=False)
class Matrix:
    rows: list[str]
    columns: list[str]
    values: Floats


def loadings(bench: Bench) -> Matrix:
    """Of the first components, for the columns that weigh most in them."""
    fold = bench.final
    axes = fold.pca.components_[: min(len(fold.components.groups), _MOST_COMPONENTS)]
    shown = np.sort(np.argsort(-np.abs(axes).max(axis=0))[:_MOST_COLUMNS])
    names = fold.cleaner.get_feature_names_out()
    return Matrix(
        [names[at] for at in shown], [f"PC{at + 1}" for at in range(len(axes))], axes.T[shown]
    )


def correlations(bench: Bench) -> Matrix:
    """Between the columns that are most correlated with the outcome."""
    fold = bench.final
    rows = slice(None, None, 1 + fold.scaled.training.size // _MOST_CELLS)
    centred = fold.scaled.training[rows] - fold.scaled.training[rows].mean(axis=0)
    unit = centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-12)
    shown = np.sort(np.argsort(-np.abs(fold.events[rows] @ unit))[:_MOST_COLUMNS])
    names = np.array(fold.cleaner.get_feature_names_out())[shown].tolist()
    return Matrix(names, names, unit[:, shown].T @ unit[:, shown])
