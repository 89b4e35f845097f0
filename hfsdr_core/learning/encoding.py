"""The first step of a trained predictor: from measurements to complete numeric columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hfsdr_core.arrays import Floats, Integers, column_quantiles
from hfsdr_core.learning.formula import ModelFormula, Term
from hfsdr_core.learning.steps import Step
from hfsdr_core.schema.columns import Kind, Measurement

NUMBER = -1

_FAR_FENCE = 6  # interquartile ranges
_ROWS_FOR_FENCES = 20_000
_NO_FENCE = np.finfo(float).max


@dataclass(frozen=True, eq=False)
class Encoding(Step):
    """Marks categories in 0/1 columns, and puts the training mean where a value is missing.

    A number with no known possible range may hide typing errors, any one of which would
    flatten its column when scaled. It is pulled in to a far fence; no row is dropped.
    """

    source: Integers  # for each column that is made, the measurement that it comes from
    level: Integers  # the category that it marks, or NUMBER
    low: Floats  # a number is pulled in to these fences
    high: Floats
    fill: Floats  # what stands for a missing value; NaN leaves it blank

    @classmethod
    def fit(cls, measurements: Sequence[Measurement], values: Floats) -> "Encoding":
        """Find the fences and means of (rows, measurements) values."""
        unfilled = cls.fit_fences(measurements, values)
        return unfilled.filled_with_means(unfilled.apply(values))

    @classmethod
    def fit_fences(cls, measurements: Sequence[Measurement], values: Floats) -> "Encoding":
        """Find the fences of (rows, measurements) values, and leave blanks as they are."""
        source, level = np.array(encoded_columns(measurements)).T
        fences = np.tile([[-_NO_FENCE], [_NO_FENCE]], len(measurements))
        unbounded = [each.kind is Kind.NUMBER and each.possible is None for each in measurements]
        fences[:, unbounded] = _far_fences(
            values[:: 1 + len(values) // _ROWS_FOR_FENCES, unbounded]
        )
        low, high = fences[:, source]
        return cls(source, level, low, high, np.full(len(source), np.nan))

    def filled_with_means(self, columns: Floats) -> "Encoding":
        """Return the encoding that fills blanks with the means of these (rows, columns)."""
        missing = np.isnan(columns)
        least, most = np.fmin.reduce(columns), np.fmax.reduce(columns)
        sums = (np.where(missing, 0, columns) if missing.any() else columns).sum(axis=0)
        means = sums / np.maximum(len(columns) - missing.sum(axis=0), 1)
        # A rounding error in a constant column's mean would be scaled up into a feature.
        return replace(self, fill=np.where(least == most, least, means))

    def filled(self, columns: Floats) -> Floats:
        """Return (rows, columns) that another encoding made, with this one's fences and fill."""
        within = columns.clip(self.low, self.high)
        np.copyto(within, self.fill, where=np.isnan(within))
        return within

    def apply(self, features: Floats) -> Floats:
        columns = features.T[self.source].astype(float, copy=False)
        blank, levels = np.isnan(columns), np.flatnonzero(self.level != NUMBER)
        columns.clip(self.low[:, None], self.high[:, None], out=columns)
        columns[levels] = columns[levels] == self.level[levels, None]
        np.copyto(columns, self.fill[:, None], where=blank)
        return columns.T

    def formula(self, before: ModelFormula) -> ModelFormula:
        columns = zip(*(array.tolist() for array in self.arrays().values()), strict=True)
        return ModelFormula.of(
            tuple(
                Term(
                    source=source,
                    level=None if level == NUMBER else level,
                    low=low if low > -_NO_FENCE else None,
                    high=high if high < _NO_FENCE else None,
                    fill=fill,
                )
                for source, level, low, high, fill in columns
            )
        )

    @property
    def work(self) -> int:
        return len(self.source)

    def only(self, columns: Integers) -> "Encoding":
        """Return the encoding of these columns, from just the measurements that they need."""
        kept = {name: array[columns] for name, array in self.arrays().items()}
        kept["source"] = np.unique(kept["source"], return_inverse=True)[1]
        return Encoding(**kept)


def encoded_columns(measurements: Sequence[Measurement]) -> list[tuple[int, int]]:
    """Return (measurement, level) for each column that is made. Two levels need only one."""
    columns: list[tuple[int, int]] = []
    for at, measurement in enumerate(measurements):
        count = len(measurement.levels)
        levels = [NUMBER] if measurement.kind is Kind.NUMBER else range(count == 2, count)
        columns += [(at, level) for level in levels]
    return columns


def column_names(measurements: Sequence[Measurement]) -> list[str]:
    """Return a name for each column that is made, such as "sex = male"."""
    return [
        measurements[at].name
        + ("" if level == NUMBER else f" = {measurements[at].levels[level].shown}")
        for at, level in encoded_columns(measurements)
    ]


def _far_fences(values: Floats) -> Floats:
    """Return the (2, columns) fences of (rows, columns) numbers."""
    low, first, third, high = column_quantiles(values.T, [0.025, 0.25, 0.75, 0.975])
    reach = _FAR_FENCE * (third - first)
    fences = [np.minimum(low, first - reach), np.maximum(high, third + reach)]
    return np.where(reach > 0, fences, [[-_NO_FENCE], [_NO_FENCE]])
