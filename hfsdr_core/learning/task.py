"""What every fitting function is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from hfsdr_core.arrays import Flags, Floats
from hfsdr_core.learning.scorers import Scorer
from hfsdr_core.progress import Progress

Parameters = dict[str, float]


@dataclass(frozen=True, eq=False)
class Task:
    features: Floats  # (rows, features), complete and scaled
    events: Flags
    seed: int = 0
    progress: Progress = field(default_factory=Progress)

    def sample(self, most: int) -> "Task":
        """At most about `most` rows, with the classes in proportion and neither lost."""
        if len(self.events) <= most:
            return self
        generator = np.random.default_rng(self.seed)
        share = most / len(self.events)
        classes = np.flatnonzero(self.events), np.flatnonzero(~self.events)
        rows = np.concatenate(
            [generator.permutation(of)[: max(10, round(share * len(of)))] for of in classes]
        )
        return replace(self, features=self.features[rows], events=self.events[rows])


# A whole grid is fitted in one call, so that its settings share their work.
Fitter = Callable[[Task, Sequence[Parameters]], list[Scorer]]
