"""What every fitting function is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.learning.scorers import Scorer
from hfsdr_core.progress import Progress
from hfsdr_core.selection.sample import sample_rows

Parameters = dict[str, float]


@dataclass(frozen=True, eq=False)
class Task:
    features: Floats  # (rows, features), complete and scaled
    events: Flags
    seed: int = 0
    progress: Progress = field(default_factory=Progress)

    def sample(self, most: int) -> "Task":
        """The same task on at most so many rows."""
        if len(self.events) <= most:
            return self
        return self.only(sample_rows(self.events, most, np.random.default_rng(self.seed)))

    def only(self, rows: Integers | Flags) -> "Task":
        return replace(self, features=self.features[rows], events=self.events[rows])


# A whole grid is fitted in one call, so that its settings share their work.
Fitter = Callable[[Task, Sequence[Parameters]], list[Scorer]]
