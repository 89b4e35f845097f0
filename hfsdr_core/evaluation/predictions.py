"""Risks for patients whom the model was not fitted on: the input of every evaluation."""

from dataclasses import dataclass

from hfsdr_core.arrays import Flags, Floats, Integers


@dataclass(frozen=True, eq=False)
class Predictions:
    """A hold-out gives each row one risk. Resampling gives it several, one per draw.

    Statistics pool the draws, but their intervals count each row once.
    """

    events: Flags  # (rows,)
    risks: Floats  # (draws, rows), strictly between 0 and 1
    method: str  # how they were made, in words
    # Variances are multiplied by this, for the uncertainty that resampling and choosing add.
    inflation: float = 1.0
    patients: Integers | None = None  # (rows,), where rows of one patient are not independent
