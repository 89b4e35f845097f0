"""Selection by the weights of a penalised linear regression of the outcome."""

import numpy as np
from sklearn.linear_model import RidgeCV, lasso_path
from sklearn.model_selection import PredefinedSplit

from hfsdr_core.arrays import Floats
from hfsdr_core.progress import Progress
from hfsdr_core.selection.base import Ranker, SearchResult, Selector
from hfsdr_core.selection.elimination import elimination_rows
from hfsdr_core.selection.notes import SelectorNote
from hfsdr_core.selection.sample import Sample

RIDGE_PENALTIES = np.logspace(-1, 4, 11)
_FOLDS = 5
# As shares of the least penalty that zeroes every weight.
_LASSO_PENALTIES = np.logspace(0, -2, 40)
_WIDE_LASSO_PENALTIES = np.logspace(0, -1.3, 26)


class RidgeSelector(Ranker):
    """Ranks by the size of the weights, at the penalty with the least leave-one-out error.

    Where patients have several rows, the error is that of five folds of patients.
    """

    def _most_rows(self, columns: int) -> int:
        return min(elimination_rows(columns), 1_000_000 // columns + 1)

    def _score(self, sample: Sample, progress: Progress) -> Floats:
        outcomes, ridge = sample.outcomes, RidgeCV(RIDGE_PENALTIES)
        if 1 < outcomes.count_patients() < len(outcomes):
            folds = PredefinedSplit(outcomes.folds(_FOLDS, np.random.default_rng(0)))
            ridge.set_params(cv=folds, scoring="neg_mean_squared_error")
        ridge.fit(sample.values, outcomes.events.astype(float), sample_weight=outcomes.weights)
        return np.sqrt(np.abs(sample.variance_added(ridge.coef_)))


class LassoSelector(Selector):
    """Keeps what has a weight at the penalty with the least five-fold squared error, `penalty_`.

    Those are ranked by weight, and the rest by how early they enter as the penalty falls.
    """

    def _search(self, sample: Sample, rng: np.random.Generator, progress: Progress) -> SearchResult:
        values, outcomes = sample.values, sample.outcomes
        outcome, weights = outcomes.events - outcomes.prevalence, outcomes.row_weights
        # With few rows to a column, small penalties fit only noise, and converge slowly.
        wide = sample.rows < 5 * values.shape[1]
        rows = np.column_stack([values, outcome]) * np.sqrt(weights)[:, None]
        squares, total = rows.T @ rows, sample.total_weight
        highest = max(np.abs(squares[-1, :-1]).max() / total, 1e-9)
        self.penalties_ = highest * (_WIDE_LASSO_PENALTIES if wide else _LASSO_PENALTIES)

        folds = min(_FOLDS, outcomes.count_patients())
        fold_of = outcomes.folds(folds, rng)
        errors = np.zeros(len(self.penalties_))
        for fold in range(folds):
            # The training rows' sums are those of all the rows, less those of the held ones.
            held = fold_of == fold
            own, roots, rest = rows[held], np.sqrt(weights[held]), total - weights[held].sum()
            means = -roots @ own / rest
            path = self._path((squares - own.T @ own) / rest - np.outer(means, means), progress)
            centred = own / roots[:, None] - means
            misses = centred[:, :-1] @ path - centred[:, -1:]
            errors += np.average(misses**2, axis=0, weights=weights[held])

        best = errors.argmin()
        self.penalty_ = self.penalties_[best]
        path = self._path(squares / total, progress)
        present = sample.total(np.abs(path.T)) > 1e-12
        ranking = np.lexsort((-present.sum(axis=0), -sample.variance_added(path[:, best])))
        if present[best].any():
            return SearchResult(ranking, int(present[best].sum()))
        return SearchResult(ranking, 1, notes=(SelectorNote("lasso-empty"),))

    def _path(self, covariance: Floats, progress: Progress) -> Floats:
        """Return (columns, penalties) weights, from the covariance of the columns and the outcome.

        It takes a few penalties at a time, so as to notice a cancel.
        """
        gram, products = covariance[:-1, :-1].copy(), covariance[-1, :-1].copy()
        # Given those, the solver takes from the rows only their number and the outcome's variance.
        values, outcome = np.zeros((1, len(gram))), np.sqrt(covariance[-1, -1:].clip(0))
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
