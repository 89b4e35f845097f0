"""The arithmetic of a model: encode, scale, project, classify, calibrate."""

import hashlib
from dataclasses import dataclass, fields, replace

import numpy as np

from hfsdr_core.arrays import Floats
from hfsdr_core.learning.encoding import Encoding
from hfsdr_core.learning.scorers import Scorer, Trees
from hfsdr_core.logistic import sigmoid
from hfsdr_core.progress import Progress

# No risk is ever certain, even when it is written with six decimals.
LOWEST_RISK = 1e-4
_FURTHEST = 1e6  # standard deviations: keeps an absurd value from overflowing
_CELLS_AT_ONCE = 200_000  # a block's arrays stay in the processor's cache
_SECONDS_AT_ONCE = 0.1  # and Cancel is prompt


def calibrated(scores: Floats, intercept: float, slope: float) -> Floats:
    return sigmoid(intercept + slope * scores).clip(LOWEST_RISK, 1 - LOWEST_RISK)


@dataclass(frozen=True, eq=False)
class Predictor:
    encoding: Encoding
    centre: Floats  # (columns,)
    scale: Floats  # (columns,)
    projection: Floats | None  # (columns, components)
    scorer: Scorer
    calibration: Floats  # intercept and slope

    def risks(self, values: Floats, progress: Progress | None = None) -> Floats:
        """(rows, inputs) -> (rows,)."""
        risks = np.empty(len(values))
        step = min(max(2_000, _CELLS_AT_ONCE // len(self.centre)), _SECONDS_AT_ONCE / self.cost)
        for rows in (progress or Progress()).slices(len(values), int(step)):
            features = self.encoding.apply(values[rows])
            features -= self.centre
            features.clip(-_FURTHEST * self.scale, _FURTHEST * self.scale, out=features)
            features /= self.scale
            if self.projection is not None:
                features = features @ self.projection
            risks[rows] = calibrated(self.scorer.scores(features), *self.calibration)
        return risks

    def recalibrated(self, intercept: float, slope: float) -> "Predictor":
        """The predictor whose log-odds are `intercept` + `slope` times this one's."""
        return replace(self, calibration=slope * self.calibration + [intercept, 0.0])

    @property
    def holds_rows(self) -> bool:
        return self.scorer.holds_rows

    @property
    def cost(self) -> float:
        """Rough seconds for one row."""
        return self.scorer.cost + 5e-9 * len(self.centre)

    def arrays(self) -> dict[str, np.ndarray]:
        """All of it but any trees, under the names that the model file uses."""
        named = {"centre": self.centre, "scale": self.scale, "calibration": self.calibration}
        if self.projection is not None:
            named["projection"] = self.projection
        named |= _named("encoding", self.encoding)
        return named if isinstance(self.scorer, Trees) else named | _named("scorer", self.scorer)

    def digest(self, threshold: float) -> str:
        """Of the numbers. Trees need not count, as their calibration is theirs alone."""
        digest = hashlib.sha256(repr(float(threshold)).encode())
        for array in self.arrays().values():
            digest.update(array.astype("<f8").tobytes())
        return digest.hexdigest()


def _named(prefix: str, part: object) -> dict[str, np.ndarray]:
    return {
        f"{prefix}.{field.name}": np.asarray(getattr(part, field.name))
        for field in fields(part)  # type: ignore[arg-type]
    }
