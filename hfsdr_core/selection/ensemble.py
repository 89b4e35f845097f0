"""Ensemble ranking: five filters joined into one."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import rankdata

from hfsdr_core.arrays import Floats
from hfsdr_core.progress import Progress
from hfsdr_core.selection.base import Ranker
from hfsdr_core.selection.filters import chi_square, information_of, outcome_correlation
from hfsdr_core.selection.relief import relief_rows, relief_weights
from hfsdr_core.selection.sample import Sample, to_unit_range


class EnsembleSelector(Ranker):
    """Joins correlation, ReliefF, information gain, symmetrical uncertainty and chi-square.

    Their scores, or their ranks, are each scaled to 0-1 first: otherwise chi-square, which grows
    with the rows, would decide alone.
    """

    def __init__(
        self,
        size: int | None = None,
        groups: ArrayLike | None = None,
        random_state: int | None = 0,
        *,
        join: Literal["mean", "median"] = "mean",
        of: Literal["scores", "ranks"] = "scores",
    ) -> None:
        super().__init__(size, groups, random_state)
        self.join = join
        self.of = of

    def _most_rows(self, columns: int) -> int:
        return relief_rows(columns)

    def _score(self, sample: Sample, progress: Progress) -> Floats:
        information = sample.once(information_of)
        votes = np.column_stack(
            [
                outcome_correlation(sample),
                sample.once(relief_weights, progress),
                information.gain,
                information.uncertainty,
                chi_square(sample),
            ]
        )
        votes = to_unit_range({"scores": votes, "ranks": rankdata(votes, axis=0)}[self.of])
        mean = votes.mean(axis=1)
        # Medians of ranks often tie, and the order of the columns should not settle that.
        return {"mean": mean, "median": np.median(votes, axis=1) + 1e-9 * mean}[self.join]
