"""The cleaning stages and the classifiers as scikit-learn estimators."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, OutlierMixin, TransformerMixin
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.learning.classifiers import CLASSIFIERS
from hfsdr_core.learning.encoding import NUMBER, Encoding
from hfsdr_core.learning.task import Parameters, Task
from hfsdr_core.logistic import sigmoid
from hfsdr_core.progress import Progress
from hfsdr_core.schema.columns import Kind, Measurement

_CONTINUOUS = 10  # a number with more distinct values than this
_FAR_FENCE = 6  # interquartile ranges


class Cleaner(TransformerMixin, BaseEstimator):
    """Marks categories in 0/1 columns, and puts the training mean where a value is missing.

    A number with no known possible range may hide slips of the pen, any one of which would
    flatten its column when scaled. It is pulled in to a far fence; no row is dropped.
    """

    def __init__(self, measurements: Sequence[Measurement] = ()) -> None:
        self.measurements = measurements

    def fit(self, X: Floats, y: object = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Floats, y: object = None) -> Floats:
        source, level = np.array(encoded_columns(self.measurements)).T
        fences = np.array(
            [_far_fences(each, X[:, at]) for at, each in enumerate(self.measurements)]
        )
        low, high = fences[source].T
        unfilled = Encoding(source, level, low, high, np.full(len(source), np.nan))
        columns = unfilled.apply(X)
        missing = np.isnan(columns)
        least, most = np.fmin.reduce(columns), np.fmax.reduce(columns)
        columns[missing] = 0
        means = columns.sum(axis=0) / np.maximum(len(X) - missing.sum(axis=0), 1)
        # A rounding error in a constant column's mean would be scaled up into a feature.
        means = np.where(least == most, least, means)
        np.copyto(columns, means, where=missing)
        self.encoding_ = replace(unfilled, fill=means)
        return columns

    def transform(self, X: Floats) -> Floats:
        check_is_fitted(self)
        return self.encoding_.apply(X)

    def get_feature_names_out(self, input_features: object = None) -> list[str]:
        return [
            self.measurements[at].name
            + ("" if level == NUMBER else f" = {self.measurements[at].levels[level].shown}")
            for at, level in encoded_columns(self.measurements)
        ]


def encoded_columns(measurements: Sequence[Measurement]) -> list[tuple[int, int]]:
    """(measurement, level) for each column that `Cleaner` makes. Two levels need only one."""
    columns: list[tuple[int, int]] = []
    for at, measurement in enumerate(measurements):
        count = len(measurement.levels)
        levels = [NUMBER] if measurement.kind is Kind.NUMBER else range(count == 2, count)
        columns += [(at, level) for level in levels]
    return columns


def _far_fences(measurement: Measurement, readings: Floats) -> tuple[float, float]:
    if measurement.kind is Kind.NUMBER and measurement.possible is None:
        known = readings[~np.isnan(readings)]
        if len(known):
            low, first, third, high = np.quantile(known, [0.025, 0.25, 0.75, 0.975])
            if reach := _FAR_FENCE * (third - first):
                return min(low, first - reach), max(high, third + reach)
    return -np.finfo(float).max, np.finfo(float).max


class RangeScaler(MinMaxScaler):
    """Min-max without its shift, which changes no component and no ranking, and would put each
    column's lowest reading in the model file."""

    def partial_fit(self, X: Floats, y: object = None) -> Self:
        super().partial_fit(X, y)
        self.min_[:] = 0
        return self


class OutlierFences(OutlierMixin, BaseEstimator):
    """The paper's rule: -1 for a row with a continuous value 1.5 IQR beyond the quartiles."""

    def fit(self, X: Floats, y: object = None) -> Self:
        self.fences_ = np.tile([[-np.inf], [np.inf]], X.shape[1])
        for at, readings in enumerate(X.T):
            known = np.sort(readings[~np.isnan(readings)])
            if np.count_nonzero(np.diff(known)) >= _CONTINUOUS:
                first, third = np.quantile(known, [0.25, 0.75])
                if reach := 1.5 * (third - first):
                    self.fences_[:, at] = first - reach, third + reach
        return self

    def predict(self, X: Floats) -> Integers:
        check_is_fitted(self)
        low, high = self.fences_
        outside: Flags = np.any((low > X) | (high < X), axis=1)
        return np.where(outside, -1, 1)


class Classifier(ClassifierMixin, BaseEstimator):
    """Any classifier of the registry, by name. Its probabilities are not yet calibrated."""

    def __init__(
        self, name: str = "lr", parameters: Parameters | None = None, random_state: int = 0
    ) -> None:
        self.name = name
        self.parameters = parameters
        self.random_state = random_state

    def fit(self, X: Any, y: Any, progress: Progress | None = None) -> Self:
        X, y = validate_data(self, X, y, dtype=float)
        kind = type_of_target(y, input_name="y", raise_unknown=True)
        self.classes_ = np.unique(y)
        if len(self.classes_) == 1:
            raise ValueError("The outcome has only one class.")
        if kind != "binary":
            raise ValueError(f"Only binary classification is supported; the outcome is {kind}.")
        learner = CLASSIFIERS[self.name]
        task = Task(X, y == self.classes_[1], self.random_state, progress or Progress())
        (self.scorer_,) = learner.fit(task, [self.parameters or learner.grid(len(y))[-1]])
        return self

    def decision_function(self, X: Any) -> Floats:
        check_is_fitted(self)
        return self.scorer_.scores(validate_data(self, X, dtype=float, reset=False))

    def predict_proba(self, X: Any) -> Floats:
        risks = sigmoid(self.decision_function(X))
        return np.column_stack([1 - risks, risks])

    def predict(self, X: Any) -> Any:
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
