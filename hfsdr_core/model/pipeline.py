"""A model behind scikit-learn's interface."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.pipeline import Pipeline

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.model.card import Input
from hfsdr_core.model.equations.catalogue import find_equation
from hfsdr_core.model.equations.eligibility import screen
from hfsdr_core.model.model import Model
from hfsdr_core.model.plausibility import in_another_unit, of_another_age
from hfsdr_core.model.predictor import Predictor
from hfsdr_core.schema.columns import Measurement
from hfsdr_core.schema.derivation import Derivation, derivation_of, recoding_of
from hfsdr_core.schema.ranges import impossible_cells
from hfsdr_core.schema.spec import State
from hfsdr_core.schema.spelling import NameIndex
from hfsdr_core.tables.derived.reader import Given, column_of, derive, recoded
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.reading.numbers import decimal_marks


class _Fitted(BaseEstimator):
    def fit(self, X: Any, y: Any = None) -> Self:
        raise TypeError("An exported model is already fitted. Train a new one with HFSDR.")

    def __sklearn_is_fitted__(self) -> bool:
        return True


class InputReader(TransformerMixin, _Fitted):
    """Turns a data frame with the training table's headers into the model's values.

    A derived input may be given, or else its sources. A missing value stays missing. One that is
    unreadable or impossible is an error, and so is one that is plainly in another unit than the
    `trained` ranges, and a patient whom the model or the published `equation` is not for.
    """

    def __init__(
        self,
        measurements: Sequence[Measurement],
        equation: str = "",
        derivations: Sequence[Derivation] = (),
        trained: Sequence[tuple[float, float] | None] = (),
    ) -> None:
        self.measurements = measurements
        self.equation = equation
        self.derivations = derivations
        self.trained = trained

    def transform(self, X: Any) -> Floats:
        headers = NameIndex([str(header) for header in X.columns])

        @cache
        def cells_of(part: Measurement) -> Given | None:
            if (place := headers.find(part.name)) is not None:
                column = _as_column(X.iloc[:, place])
                words = recoding_of(part.name, self.derivations)
                return Given(recoded(column, words) if words else column)
            derivation = derivation_of(part, self.derivations, self.measurements)
            given = list(map(cells_of, derivation.sources)) if derivation else []
            if derivation and all(given[: len(derivation.answers)]):
                return derive(derivation, [each for each in given if each])
            return None

        values = np.full((len(X), len(self.measurements)), np.nan)
        bad, unlike = np.zeros((2, *values.shape), dtype=bool)
        equation = find_equation(self.equation) if self.equation else None
        for at, measurement in enumerate(self.measurements):
            if (found := cells_of(measurement)) is None:
                if equation and measurement.name in equation.optional:
                    continue
                raise ValueError(f"The column {measurement.name!r} is missing.")
            needed = Input(measurement, self.trained[at] if self.trained else None)
            cells = found.read(measurement, needed.trained)
            odd = in_another_unit(needed, cells.values)
            if equation is None:  # which has limits of age of its own
                odd |= of_another_age(needed, cells.values)
            unlike[:, at] = odd[found.column.codes]
            codes = found.column.codes
            values[:, at], bad[:, at] = cells.values[codes], cells.states[codes] > State.MISSING
        for row, at in np.argwhere(bad | impossible_cells(self.measurements, values)):
            name = self.measurements[at].name
            raise ValueError(f"Row {row} has an unreadable or impossible value for {name!r}.")
        for row, at in np.argwhere(unlike):
            name = self.measurements[at].name
            raise ValueError(f"Row {row} gets no risk: its {name!r} is unlike any in training.")
        if equation:
            screening = screen(equation, values)
            for row in np.flatnonzero(~screening.eligible).tolist():
                raise ValueError(f"Row {row} gets no risk. {' '.join(screening.refusals(row))}")
        return values


def _as_column(series: Any) -> Column:
    """Return a frame's column as text, with the decimal mark that its numbers or its cells show."""
    column = column_of(series.astype("string").fillna("").tolist(), ".")
    if series.dtype.kind in "iuf":
        return column
    return replace(column, decimal=decimal_marks(column.texts) or ".")


class RiskClassifier(ClassifierMixin, _Fitted):
    """Gives calibrated risks, and predictions at the model's threshold."""

    classes_ = np.array([0, 1])

    def __init__(self, predictor: Predictor, threshold: float) -> None:
        self.predictor = predictor
        self.threshold = threshold

    def predict_proba(self, X: Floats) -> Floats:
        risks = self.predictor.risks(X)
        return np.column_stack([1 - risks, risks])

    def predict(self, X: Floats) -> Integers:
        return (self.predictor.risks(X) >= self.threshold).astype(int)


def as_pipeline(model: Model) -> Pipeline:
    return Pipeline(
        [
            (
                "read",
                InputReader(
                    model.measurements,
                    model.equation.address if model.equation else "",
                    model.card.derivations,
                    [each.trained for each in model.card.inputs],
                ),
            ),
            ("classify", RiskClassifier(model.predictor, model.card.threshold)),
        ]
    )
