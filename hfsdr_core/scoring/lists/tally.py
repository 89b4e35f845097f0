"""The counts of a scored file."""

from dataclasses import dataclass, field
from operator import add

import numpy as np

from hfsdr_core.arrays import Flags, Integers
from hfsdr_core.counts import rows_words
from hfsdr_core.scoring.review.reasons import Review
from hfsdr_core.scoring.scores import Scores, Status


@dataclass(frozen=True, eq=False)
class Tally:
    """How many rows have each status and each prediction, and how many patients each review."""

    statuses: Integers = field(default_factory=lambda: np.zeros(len(Status), int))
    below: int = 0
    above: int = 0
    no_threshold: int = 0  # scored by an equation, but with no threshold in any guideline
    reviews: Integers = field(default_factory=lambda: np.zeros(len(Review), int))

    @classmethod
    def of(cls, scores: Scores, is_patient: Flags) -> "Tally":
        def counts(codes: Integers, kinds: int) -> Integers:
            return np.array([np.count_nonzero(codes == kind) for kind in range(kinds)])

        below, above = counts(scores.predictions, 2).tolist()
        return cls(
            counts(scores.statuses, len(Status)),
            below,
            above,
            int(np.count_nonzero(scores.no_threshold)),
            counts(scores.reviews.levels[is_patient], len(Review)),
        )

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*map(add, vars(self).values(), vars(other).values()))

    @property
    def rows(self) -> int:
        return int(self.statuses.sum())

    @property
    def not_scored(self) -> int:
        return int(self.statuses[Status.NOT_SCORED])

    @property
    def undecided(self) -> int:
        """Count those who were scored, but whose blanks leave the verdict open."""
        return self.rows - self.not_scored - self.below - self.above - self.no_threshold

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
        return " ".join([f"{rows_words(self.rows)}: {counts}.", *sides])
