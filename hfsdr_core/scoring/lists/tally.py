"""The counts of a scored file."""

from dataclasses import dataclass, field

import numpy as np

from hfsdr_core.arrays import Integers
from hfsdr_core.schema.spelling import counted
from hfsdr_core.scoring.review.reasons import Review
from hfsdr_core.scoring.scores import Scores, Status

BINS = 40  # of risk, from 0 to 1


@dataclass(frozen=True, eq=False)
class Tally:
    """How many rows have each status, and how their risks are spread."""

    statuses: Integers = field(default_factory=lambda: np.zeros(len(Status), int))
    # (3, BINS): the risks of patients below the threshold, at or above it, and without one
    histogram: Integers = field(default_factory=lambda: np.zeros((3, BINS), int))
    reviews: Integers = field(default_factory=lambda: np.zeros(len(Review), int))

    @classmethod
    def of(cls, scores: Scores) -> "Tally":
        sides = scores.predictions + 3 * scores.no_threshold.view(np.int8)
        drawn = sides >= 0
        bins = (scores.risks[drawn] * BINS).astype(int) + BINS * sides[drawn]
        return cls(
            np.bincount(scores.statuses, minlength=len(Status)),
            np.bincount(bins, minlength=3 * BINS).reshape(3, BINS),
            np.bincount(scores.reviews.levels, minlength=len(Review)),
        )

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.statuses + other.statuses,
            self.histogram + other.histogram,
            self.reviews + other.reviews,
        )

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
    def no_threshold(self) -> int:
        """Count those scored by an equation who have no threshold in any guideline."""
        return int(self.histogram[2].sum())

    @property
    def not_scored(self) -> int:
        return int(self.statuses[Status.NOT_SCORED])

    @property
    def undecided(self) -> int:
        """Count those who were scored, but whose blanks leave the verdict open."""
        return self.rows - self.not_scored - int(self.histogram.sum())

    def __str__(self) -> str:
        counts = ", ".join(f"{self.statuses[status]:,} {status.word}" for status in Status)
        sides = [
            f"{self.above:,} at or above the threshold, {self.below:,} below it, "
            f"{self.undecided:,} without a verdict."
        ] * bool(self.above or self.below or self.undecided or not self.no_threshold)
        if self.no_threshold:
            sides.append(f"No guideline sets a threshold for {self.no_threshold:,}.")
        reviews = (f"{self.reviews[each]:,} {each.word}" for each in Review if self.reviews[each])
        sides.append(f"Review: {', '.join(reviews)}." * bool(self.rows))
        return " ".join([f"{counted(self.rows, 'row')}: {counts}.", *sides])
