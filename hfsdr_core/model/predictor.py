"""The arithmetic of a model: a list of steps from measurements to calibrated risks."""

import hashlib
from dataclasses import dataclass

import numpy as np

from hfsdr_core.arrays import Floats
from hfsdr_core.learning.additive import Additive
from hfsdr_core.learning.encoding import Encoding
from hfsdr_core.learning.formula import ModelFormula, Product
from hfsdr_core.learning.scorers import SCORERS
from hfsdr_core.learning.steps import Calibration, Projection, Scaling, Step
from hfsdr_core.model.equations.step import EquationStep
from hfsdr_core.model.uncertainty import Uncertainty
from hfsdr_core.progress import Progress

# The names are part of the file's format, and the order is part of every model's version:
# add new kinds at the end.
STEP_KINDS: dict[str, type[Step]] = {
    "scaling": Scaling,
    "calibration": Calibration,
    "projection": Projection,
    "encoding": Encoding,
    **SCORERS,
    "equation": EquationStep,
    "additive": Additive,
}

_CELLS_AT_ONCE = 200_000  # a block's arrays stay in the processor's cache
_FEWEST_ROWS_AT_ONCE = 2_000
_MOST_WORK_AT_ONCE = 20_000_000  # and Cancel is prompt


@dataclass(frozen=True, eq=False)
class Predictor:
    steps: tuple[Step, ...]  # the last is a Calibration
    uncertainty: Uncertainty | None = None  # of a trained additive or linear model

    def risks(self, values: Floats, progress: Progress | None = None) -> Floats:
        """Return a risk for each row of (rows, inputs) values."""
        risks = np.empty(len(values))
        block = max(_FEWEST_ROWS_AT_ONCE, _CELLS_AT_ONCE // self.steps[0].work)
        block = min(block, _MOST_WORK_AT_ONCE // self.work)
        for rows in (progress or Progress()).slices(len(values), block):
            features = values[rows]
            for step in self.steps:
                features = step.apply(features)
            risks[rows] = features
        return risks

    def log_odds(self, values: Floats) -> Floats:
        """Return the log-odds of a few rows, before their risks are kept off 0 and 1."""
        *earlier, last = self.steps
        assert isinstance(last, Calibration)
        for step in earlier:
            values = step.apply(values)
        return last.line[0] + last.line[1] * values

    def formula(self) -> ModelFormula | None:
        """Return the log-odds as a sum of terms, or None if some step cannot be written so."""
        formula: ModelFormula | None = ModelFormula.of(())
        for step in self.steps:
            formula = formula and step.formula(formula)
        return formula

    def contributions(self, values: Floats) -> Floats | None:
        """Return what each of (rows, inputs) adds to the log-odds, if the model is additive.

        An average reading adds about 0, and a blank exactly 0. Any interactions are left out: they
        change how much a reading adds, but not which of two readings adds more.
        """
        match self.steps:
            case Encoding() as encoding, Additive() as curves, Calibration() as calibration:
                added = calibration.line[1] * curves.contributions(encoding.apply(values))
                order = np.argsort(encoding.source, kind="stable")
                starts = np.searchsorted(encoding.source[order], np.arange(values.shape[1]))
                return np.add.reduceat(added[:, order], starts, axis=1)
        return None

    @property
    def interactions(self) -> tuple[Product, ...]:
        """Return the products of inputs' parts, which only an additive model may have."""
        interacts = any(getattr(step, "strengths", None) is not None for step in self.steps)
        return formula.products if interacts and (formula := self.formula()) else ()

    def recalibrated(self, calibration: Calibration) -> "Predictor":
        """Return the predictor that puts this one's log-odds through another line.

        It has no uncertainty, as nothing says how well the effects hold among other patients.
        """
        *earlier, last = self.steps
        assert isinstance(last, Calibration)
        return Predictor((*earlier, calibration.after(last)))

    @property
    def kinds(self) -> tuple[str, ...]:
        """Return each step's name in `STEP_KINDS`."""
        names = {kind: name for name, kind in STEP_KINDS.items()}
        return tuple(names[type(step)] for step in self.steps)

    @property
    def holds_rows(self) -> bool:
        """Return whether some step keeps patients' records."""
        return any(step.holds_rows for step in self.steps)

    @property
    def work(self) -> int:
        """Count the numbers that are worked out for one row."""
        return sum(step.work for step in self.steps)

    def digest(self, threshold: float) -> str:
        """Return a hash of the steps' arrays and the threshold."""
        digest = hashlib.sha256(repr(float(threshold)).encode())
        order = list(STEP_KINDS.values())
        for step in sorted(self.steps, key=lambda step: order.index(type(step))):
            for array in step.arrays().values():
                digest.update(array.astype("<f8").tobytes())
        return digest.hexdigest()
