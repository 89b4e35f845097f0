"""The selectors as scikit-learn estimators. A study does without, as that import takes a second."""

from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import ClassifierTags, Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from hfsdr_core.arrays import Flags
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.progress import Progress
from hfsdr_core.selection.base import Selector


class _Estimator(Selector, SelectorMixin, BaseEstimator):
    """Adds scikit-learn's contract to the selector that stands before it among a class's bases."""

    def fit(self, X: ArrayLike, y: ArrayLike | Outcomes, progress: Progress | None = None) -> Self:  # type: ignore[override]
        """Take any table, and labels of which the greater is the event."""
        given = y.events if isinstance(y, Outcomes) else y
        values, labels = validate_data(
            self, X, given, dtype=[np.float64, np.float32], ensure_all_finite="allow-nan"
        )
        check_classification_targets(labels)
        if len(classes := np.unique(labels)) != 2:
            raise ValueError(f"The outcome needs two classes, but y has {len(classes)} class(es).")
        return super().fit(values, y if isinstance(y, Outcomes) else labels == classes[1], progress)

    def _generator(self) -> np.random.Generator:
        if isinstance(self.random_state, int):
            return super()._generator()
        return np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))

    def _get_support_mask(self) -> Flags:
        check_is_fitted(self)
        return np.isin(self.groups_, self.selected_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        tags.classifier_tags = ClassifierTags(multi_class=False)
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def __reduce__(self) -> tuple[Any, ...]:
        # Pickle finds a class by its name, which leads to the plain selector.
        return as_estimator, (type(self).__bases__[0],), self.__getstate__()


def as_estimator(kind: type, **parameters: Any) -> Selector:
    """Return an unfitted selector of this kind that can stand in a scikit-learn pipeline."""
    return _estimator_class(kind)(**parameters)


@cache
def _estimator_class(kind: type) -> type[Selector]:
    return type(kind.__name__, (kind, _Estimator), {"__doc__": kind.__doc__})
