"""Selection by the weights of a penalised linear regression of the outcome."""

import numpy as np
from sklearn.linear_model import RidgeCV, lasso_path

from hfsdr_core.arrays import Floats
from hfsdr_core.evaluation.folds import deal_folds
from hfsdr_core.progress import Progress
from hfsdr_core.selection.base import Choice, Ranker, Selector
from hfsdr_core.selection.elimination import elimination_rows
from hfsdr_core.selection.sample import Sample

RIDGE_PENALTIES = np.logspace(-1, 4, 11)
_FOLDS = 5
# As shares of the least penalty that zeroes every weight.
_LASSO_PENALTIES = np.logspace(0, -2, 40)
_WIDE_LASSO_PENALTIES = np.logspace(0, -1.3, 26)


class RidgeSelector(Ranker):
    """Ranks by the size of the weights, at the penalty with the least leave-one-out error."""

    def _seconds(self, rows: int, measurements: int, columns: int) -> float:
        return 3e-3 + rows * columns * (1e-7 + 0.8e-9 * columns)

    def _most_rows(self, columns: int) -> int:
        return min(elimination_rows(columns), 1_000_000 // columns + 1)

    def _score(self, sample: Sample, progress: Progress) -> Floats:
        ridge = RidgeCV(RIDGE_PENALTIES).fit(sample.values, sample.events.astype(float))
        return np.sqrt(np.abs(sample.variance_added(ridge.coef_)))


class LassoSelector(Selector):
    """Keeps what has a weight at the penalty with the least five-fold squared error, `penalty_`.

    Those are ranked by weight, and the rest by how early they enter as the penalty falls.
    """

    def _seconds(self, rows: int, measurements: int, columns: int) -> float:
        return 0.006 + 4e-7 * columns**2 + rows * (3e-7 + 4e-8 * columns)

    def _search(self, sample: Sample, rng: np.random.Generator, progress: Progress) -> Choice:
        values, outcome = sample.values, sample.events - sample.events.mean()
        # With few rows to a column, small penalties fit only noise, and converge slowly.
        wide = sample.rows < 5 * values.shape[1]
        highest = max(np.abs(outcome @ values).max() / sample.rows, 1e-9)
        self.penalties_ = highest * (_WIDE_LASSO_PENALTIES if wide else _LASSO_PENALTIES)

        folds = min(_FOLDS, sample.rows)
        fold_of = deal_folds(sample.events, folds, rng)
        errors = np.zeros(len(self.penalties_))
        for fold in range(folds):
            held = fold_of == fold
            training = values[~held]
            centre, level = training.mean(axis=0), outcome[~held].mean()
            path = self._path(training - centre, outcome[~held] - level, progress)
            misses = (values[held] - centre) @ path - (outcome[held] - level)[:, None]
            errors += np.mean(misses**2, axis=0)

        best = errors.argmin()
        self.penalty_ = self.penalties_[best]
        path = self._path(values, outcome, progress)
        present = sample.total(np.abs(path.T)) > 1e-12
        ranking = np.lexsort((-present.sum(axis=0), -sample.variance_added(path[:, best])))
        if present[best].any():
            return Choice(ranking, int(present[best].sum()))
        note = "The lasso shrank every weight to zero, so the last one to go was kept."
        return Choice(ranking, 1, notes=(note,))

    def _path(self, values: Floats, outcome: Floats, progress: Progress) -> Floats:
        """(columns, penalties) weights, a few penalties at a time so as to notice a cancel."""
        gram, products = values.T @ values, outcome @ values
        path = np.zeros((len(gram), 1))
        for penalties in np.array_split(self.penalties_, min(1 + len(gram) // 100, 13)):
            progress.check()
            _, weights, _ = lasso_path(
                values,
                outcome,
                alphas=penalties,
                precompute=gram,
                Xy=products,
                coef_init=path[:, -1].copy(),
                check_input=False,
                max_iter=100_000,
            )
            path = np.hstack([path, weights])
        return path[:, 1:]
