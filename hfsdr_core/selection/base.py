"""What every selector shares: what a fit sets, groups of columns and sampling."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.progress import Progress
from hfsdr_core.selection.notes import SelectorNote
from hfsdr_core.selection.sample import Sample, best_first, counted_rows
from hfsdr_core.selection.sizes import usual_size


@dataclass(frozen=True, eq=False)
class SearchResult:
    """What a search found, in the sample's numbering of the groups."""

    ranking: Integers  # best first
    size: int | None = None  # how many the selector would keep, if it has a view
    subsets: tuple[Integers, ...] = ()  # the best of 1, 2, ..., where they are not nested
    notes: tuple[SelectorNote, ...] = ()


class Selector:
    """Chooses measurements for a yes/no outcome, from columns on any scale. NaN is a blank.

    `size` fixes how many to keep. `groups` gives the measurement of each column, so that the
    one-hot columns of a category stay together; by default each column is one.

    A fit sets `ranking_` (measurements, best first, without constant or filtered-out ones),
    `selected_` (sorted, never empty) and `notes_` (a `SelectorNote` for each shortcut taken).
    """

    def __init__(
        self, size: int | None = None, groups: ArrayLike | None = None, random_state: int | None = 0
    ) -> None:
        self.size = size
        self.groups = groups
        self.random_state = random_state

    @property
    def ranks_only(self) -> bool:
        """Tell whether it has no view of how many to keep, so that a study sizes the subset."""
        return False

    @abstractmethod
    def _search(
        self, sample: Sample, rng: np.random.Generator, progress: Progress
    ) -> SearchResult: ...

    def _most_rows(self, columns: int) -> int:
        """Return the most rows to search on. This default bounds the cost of a covariance."""
        return int(np.clip(4e9 / columns**2, 2_000, 100_000))

    def _generator(self) -> np.random.Generator:
        return np.random.default_rng(self.random_state)

    def fit(
        self,
        X: Floats,
        y: Flags | Outcomes,
        progress: Progress | None = None,
        shared: dict[int, dict] | None = None,
    ) -> Self:
        """Choose among the columns of `X`, which is (rows, columns).

        `y` flags the rows with the event. As `Outcomes` it can also weight the rows, and keep a
        patient's visits in one inner fold. Selectors that are fitted to the same rows with the same
        seed can have one `shared` dictionary, so that none measures what another has.
        """
        with_lost = X, y if isinstance(y, Outcomes) else Outcomes(y)
        values, outcomes = counted_rows(*with_lost)
        if self.size is not None and self.size < 1:
            raise ValueError(f"size must be at least 1, not {self.size}.")
        columns = values.shape[1]
        self.groups_ = np.arange(columns) if self.groups is None else np.asarray(self.groups)
        if self.groups_.shape != (columns,):
            raise ValueError(f"groups has {self.groups_.size} entries for {columns} columns.")
        rng, notes = self._generator(), []
        most = self._most_rows(columns)
        if len(outcomes) > most:
            rows = outcomes.sample_rows(most, rng)
            with_lost = values, outcomes = values[rows], outcomes[rows]
            notes.append(SelectorNote("sampled", {"rows": most}))
        progress = progress or Progress()
        progress.check()
        measured = {} if shared is None else shared.setdefault(len(outcomes), {})
        sample = Sample.of(values, outcomes, self.groups_)
        sample = replace(sample, with_lost=with_lost, measured=measured)
        progress.check()
        choice = self._search(sample, rng, progress)

        self.ranking_ = sample.origins[choice.ranking]
        self.subsets_ = tuple(sample.origins[subset] for subset in choice.subsets)
        self.notes_ = (*notes, *choice.notes)
        self.selected_ = self.subset(self.size or choice.size or usual_size(sample.count))
        return self

    def subset(self, size: int) -> Integers:
        """Return the best `size` measurements, sorted, or all the ranked ones if they are fewer."""
        size = min(size, len(self.ranking_))
        return np.sort(self.subsets_[size - 1] if self.subsets_ else self.ranking_[:size])

    def _for_every_group(self, sample: Sample, figures: Floats) -> Floats:
        """Return the groups' figures in the caller's numbering, with 0 for constant groups."""
        spread = np.zeros(self.groups_.max() + 1)
        spread[sample.origins] = figures
        return spread


class Ranker(Selector):
    """A selector that gives each measurement a score, kept in `scores_`, and takes the highest."""

    @property
    def ranks_only(self) -> bool:
        return True

    @abstractmethod
    def _score(self, sample: Sample, progress: Progress) -> Floats: ...

    def _search(self, sample: Sample, rng: np.random.Generator, progress: Progress) -> SearchResult:
        scores = self._score(sample, progress)
        self.scores_ = self._for_every_group(sample, scores)
        return SearchResult(best_first(scores))
