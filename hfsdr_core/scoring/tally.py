"""The counts of a scored file."""

from dataclasses import dataclass, field

import numpy as np

from hfsdr_core.arrays import Integers
from hfsdr_core.schema.spelling import counted
from hfsdr_core.scoring.scores import Scores, Status

BINS = 40  # of risk, from 0 to 1


@dataclass(frozen=True, eq=False)
class Tally:
    statuses: Integers = field(default_factory=lambda: np.zeros(len(Status), int))
    # (2, BINS): the risks of patients below the threshold, and of those at or above it
    histogram: Integers = field(default_factory=lambda: np.zeros((2, BINS), int))

    @classmethod
    def of(cls, scores: Scores) -> "Tally":
        decided = scores.predictions >= 0
        bins = (scores.risks[decided] * BINS).astype(int) + BINS * scores.predictions[decided]
        return cls(
            np.bincount(scores.statuses, minlength=len(Status)),
            np.bincount(bins, minlength=2 * BINS).reshape(2, BINS),
        )

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.statuses + other.statuses, self.histogram + other.histogram)

    @property
    def rows(self) -> int:
        return int(self.statuses.sum())

    @property
    def below(self) -> int:
        return int(self.histogram[0].sum())

    @property
    def above(self) -> int:
        return int(self.histogram[1].sum())

    @property
    def not_scored(self) -> int:
        return int(self.statuses[Status.NOT_SCORED])

    @property
    def undecided(self) -> int:
        """Scored, but with blanks that leave the verdict open."""
        return self.rows - self.not_scored - self.below - self.above

    def __str__(self) -> str:
        counts = ", ".join(f"{self.statuses[status]:,} {status.word}" for status in Status)
        return (
            f"{counted(self.rows, 'row')}: {counts}. {self.above:,} at or above the threshold, "
            f"{self.below:,} below it, {self.undecided:,} without a verdict."
        )
