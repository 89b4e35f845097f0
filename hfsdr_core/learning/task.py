"""What every fitting function is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.evaluation.folds import sample_rows
from hfsdr_core.learning.scorers import Scorer
from hfsdr_core.progress import Progress

Parameters = dict[str, float]

_FEWEST_SAMPLED = 10  # of the rarer class, however rare it is


@dataclass(frozen=True, eq=False)
class Task:
    features: Floats  # (rows, features), complete and scaled
    events: Flags
    seed: int = 0
    progress: Progress = field(default_factory=Progress)

    def sample(self, most: int) -> "Task":
        """The same task on at most so many rows, with the classes in their true proportions.

        A fold's model and the final one share a calibration, so they must see one prevalence.
        """
        if len(self.events) <= most:
            return self
        generator = np.random.default_rng(self.seed)
        return self.only(sample_rows(self.events, most, generator, _FEWEST_SAMPLED))

    def only(self, rows: Integers | Flags) -> "Task":
        return replace(self, features=self.features[rows], events=self.events[rows])


# A whole grid is fitted in one call, so that its settings share their work.
Fitter = Callable[[Task, Sequence[Parameters]], list[Scorer]]
