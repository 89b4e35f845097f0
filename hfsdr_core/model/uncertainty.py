"""How far a model's log-odds may be from the truth, as a small table for each input."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np

from hfsdr_core.arrays import Floats, Integers, from_npy, to_npy
from hfsdr_core.evaluation.intervals import Z
from hfsdr_core.learning.steps import LOWEST_RISK
from hfsdr_core.logistic import logit, sigmoid


def risk_interval(risks: Floats, errors: Floats | float) -> tuple[Floats, Floats]:
    """Return the ends of the 95% intervals of risks whose log-odds have these standard errors."""
    low, high = (sigmoid(logit(risks) + side * Z * errors) for side in (-1, 1))
    return low.clip(LOWEST_RISK), high.clip(max=1 - LOWEST_RISK)


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """The covariance of the log-odds, as a few factors that the inputs share and a part of each.

    An input's table has a row for each level, or for some readings with straight lines between.
    """

    sizes: Integers  # (inputs,) rows in each input's table
    points: Floats  # (rows,) the readings or levels
    loadings: Floats  # (rows, factors) what each adds to the shared errors
    errors: Floats  # (rows,) the standard error that is the input's own
    base: Floats  # (factors,) the shared errors of the intercept
    rest: Floats  # the variance that belongs to no input, such as that of the tests left out

    def standard_errors(self, values: Floats) -> Floats:
        """Return the error of the log-odds for each of (rows, inputs), or NaN if it has a blank."""
        shared, variances = self.base.astype(float), self.rest
        for at, readings in enumerate(values.T):
            own, loadings = self._read_off(at, readings)
            shared, variances = shared + loadings, variances + np.square(own)
        return np.sqrt(np.square(shared).sum(axis=1) + variances)

    def error_of_mean(self, patients: Floats, pulls: Floats, at: int, readings: Floats) -> Floats:
        """Return the error of the mean of (patients, inputs), with one input at each reading.

        The (readings, patients) `pulls` say how far each patient's log-odds move that mean. The
        errors that belong to the other inputs alone average out.
        """
        shared = np.tile(self.base.astype(float), (len(patients), 1))
        for other in np.delete(np.arange(len(self.sizes)), at).tolist():
            shared += self._read_off(other, patients[:, other])[1]
        (own, loadings), total = self._read_off(at, readings), pulls.sum(axis=1)
        shared = pulls @ shared + total[:, None] * loadings
        return np.sqrt(np.square(shared).sum(axis=1) + np.square(total * own))

    def _read_off(self, at: int, readings: Floats) -> tuple[Floats, Floats]:
        """Return one input's own error at each reading, and what it adds to the shared errors."""
        points, table = self._tables[at]
        places = np.interp(readings, points, np.arange(len(points)))
        below = np.nan_to_num(places).astype(int)
        above = np.minimum(below + 1, len(points) - 1)
        read = table[below] + (places - below)[:, None] * (table[above] - table[below])
        read[np.isnan(readings)] = np.nan
        return read[:, 0], read[:, 1:]

    @cached_property
    def _tables(self) -> list[tuple[Floats, Floats]]:
        whole = np.column_stack([self.errors, self.loadings]).astype(float)
        ends = np.cumsum(self.sizes)[:-1]
        return list(zip(np.split(self.points, ends), np.split(whole, ends), strict=True))

    def store(self) -> dict[str, bytes]:
        """Return its part of a model file: the content of each member, by name."""
        return {f"{each.name}.npy": to_npy(getattr(self, each.name)) for each in fields(self)}

    @classmethod
    def restore(cls, members: dict[str, bytes], inputs: int) -> Self:
        """Remake it from what `store` gave, and refuse tables that do not fit so many inputs."""
        found = cls(**{name.removesuffix(".npy"): from_npy(each) for name, each in members.items()})
        arrays = [getattr(found, each.name) for each in fields(found)]
        if len(found.sizes) != inputs or not all(np.isfinite(each).all() for each in arrays):
            raise ValueError("the intervals are not of these inputs")
        if found.rest < 0 or found.standard_errors(np.zeros((2, inputs))).shape != (2,):
            raise ValueError("the intervals cannot be worked out")
        return found
