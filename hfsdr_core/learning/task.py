"""What every fitting function is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from hfsdr_core.additive.curves import Curves
from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.learning.scorers import Scorer
from hfsdr_core.progress import Progress

Parameters = dict[str, float]

_FEWEST_SAMPLED = 10  # of the rarer class, however rare it is


@dataclass(frozen=True, eq=False)
class Task:
    """The rows that one classifier is to be fitted to."""

    features: Floats  # (rows, features), complete and scaled, unless the learner takes blanks
    outcomes: Outcomes
    seed: int = 0
    progress: Progress = field(default_factory=Progress)
    curves: Curves | None = None  # the additive model of these features, whose shapes trees follow
    # What one learner has made of these very rows, for the next that is given them.
    shared: dict[str, Any] = field(default_factory=dict)

    def sample(self, most: int) -> "Task":
        """Return the task on at most so many rows, with the classes in their true proportions.

        A fold's model and the final one share a calibration, so they must see one prevalence.
        """
        if len(self.outcomes) <= most:
            return self
        generator = np.random.default_rng(self.seed)
        return self.only(self.outcomes.sample_rows(most, generator, _FEWEST_SAMPLED))

    def only(self, rows: Integers | Flags) -> "Task":
        """Return the task on these rows."""
        return replace(self, features=self.features[rows], outcomes=self.outcomes[rows], shared={})

    def observed(self) -> "Task":
        """Return the task without the rows that weigh nothing, as their outcome is not known."""
        weights = self.outcomes.weights
        if weights is None or weights.all():
            return self
        return replace(self.only(weights > 0), shared=self.shared.setdefault("observed", {}))


# A whole grid is fitted in one call, so that its settings share their work.
Fitter = Callable[[Task, Sequence[Parameters]], list[Scorer]]
