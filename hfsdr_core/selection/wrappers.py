"""Wrappers: searches that judge a subset by the cross-validated score of logistic regression."""

from abc import abstractmethod
from itertools import combinations
from math import comb

import numpy as np
from numpy.typing import ArrayLike

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.progress import Progress
from hfsdr_core.selection.base import SearchResult, Selector
from hfsdr_core.selection.elimination import eliminate, elimination_rows
from hfsdr_core.selection.notes import SelectorNote
from hfsdr_core.selection.sample import Sample, best_first
from hfsdr_core.selection.sizes import EXHAUSTIVE_LIMIT, check_exhaustive_width
from hfsdr_core.selection.subset_scores import Scoring, SubsetScorer

SHORTLIST = 60  # measurements that a search takes on
_FINISHED = 5  # of many trials are fitted to the end: the first step tells which can be the best


class _Wrapper(Selector):
    """A fit also sets `fold_of_`, the inner fold of each row that it used, and `score_`."""

    _folds = 5

    def __init__(
        self,
        size: int | None = None,
        groups: ArrayLike | None = None,
        random_state: int | None = 0,
        *,
        scoring: Scoring = "log-loss",
    ) -> None:
        super().__init__(size, groups, random_state)
        self.scoring = scoring

    @abstractmethod
    def _subsets_tried(self, measurements: int) -> int: ...

    @abstractmethod
    def _explore(
        self, scorer: SubsetScorer, count: int, rng: np.random.Generator
    ) -> SearchResult: ...

    def _most_rows(self, columns: int) -> int:
        fits = self._subsets_tried(min(columns, SHORTLIST)) * self._folds
        return min(int(np.clip(round(2e7 / fits, -3), 3_000, 20_000)), elimination_rows(columns))

    def _search(self, sample: Sample, rng: np.random.Generator, progress: Progress) -> SearchResult:
        most = max(SHORTLIST, self.size or 0)
        searched, notes = np.arange(sample.count), []
        if sample.count > most:
            searched = np.sort(eliminate(sample, progress, until=most)[:most])
            notes.append(SelectorNote("shortlisted", {"measurements": most}))
        scorer = SubsetScorer(sample.only(searched), rng, progress, self.scoring, self._folds)
        self.fold_of_ = scorer.fold_of
        choice = self._explore(scorer, len(searched), rng)
        return SearchResult(
            searched[choice.ranking],
            choice.size,
            tuple(searched[subset] for subset in choice.subsets),
            (*notes, *choice.notes),
        )

    def _settle(self, scores: Floats) -> int:
        """Return the size to keep, from the scores of sizes 1, 2, ...; of equals, the smallest."""
        size = min(self.size or int(scores.argmax()) + 1, len(scores))
        self.score_ = float(scores[size - 1])
        return size


class ForwardSelector(_Wrapper):
    """Adds the measurement that raises the score most, and keeps the best size on the way."""

    def _subsets_tried(self, measurements: int) -> int:
        return comb(measurements + 1, 2)

    def _explore(self, scorer: SubsetScorer, count: int, rng: np.random.Generator) -> SearchResult:
        kept = np.zeros(count, dtype=bool)
        steps = [_flip_best(scorer, kept, ~kept) for _ in range(min(self.size or count, count))]
        added, scores = map(np.array, zip(*steps, strict=True))
        return SearchResult(added, self._settle(scores))


class BackwardSelector(_Wrapper):
    """Removes the measurement that is missed least, and keeps the best size on the way."""

    def _subsets_tried(self, measurements: int) -> int:
        return comb(measurements + 1, 2)

    def _explore(self, scorer: SubsetScorer, count: int, rng: np.random.Generator) -> SearchResult:
        kept = np.ones(count, dtype=bool)
        removed, scores = [], [scorer(kept[None])[0]]
        for _ in range(count - 1):
            group, score = _flip_best(scorer, kept, kept)
            removed.append(group)
            scores.append(score)
        ranking = np.array([kept.argmax(), *reversed(removed)])
        return SearchResult(ranking, self._settle(np.array(scores[::-1])))


def _flip_best(scorer: SubsetScorer, kept: Flags, among: Flags) -> tuple[int, float]:
    """Add to or take from `kept`, in place, the group of `among` that leaves the best score."""
    groups = np.flatnonzero(among)
    trials = kept ^ np.eye(len(kept), dtype=bool)[groups]
    scorer.start_from(kept)
    if len(groups) > 3 * _FINISHED:
        leading = np.sort(best_first(scorer(trials, steps=1))[:_FINISHED])
        groups, trials = groups[leading], trials[leading]
    scores = scorer(trials)
    best = scores.argmax()
    kept[:] = trials[best]
    return groups[best], scores[best]


class ExhaustiveSelector(_Wrapper):
    """Scores every subset, or every one of at most `size`.

    On a long table a first round on fewer rows leaves the finalists of each size.
    """

    _FINALISTS = 12
    _FIRST_ROUND = 1_000  # rows, at the least

    def _subsets_tried(self, measurements: int) -> int:
        return self._FINALISTS * min(measurements, EXHAUSTIVE_LIMIT)

    def _sizes(self, count: int) -> range:
        return range(1, min(self.size or count, count) + 1)

    def _first_round_rows(self, subsets: int) -> int:
        return max(self._FIRST_ROUND, 6_000_000 // subsets // 1_000 * 1_000)

    def _search(self, sample: Sample, rng: np.random.Generator, progress: Progress) -> SearchResult:
        check_exhaustive_width(sample.count)
        return super()._search(sample, rng, progress)

    def _explore(self, scorer: SubsetScorer, count: int, rng: np.random.Generator) -> SearchResult:
        by_size = [_all_subsets(count, size) for size in self._sizes(count)]
        rows = self._first_round_rows(sum(map(len, by_size)))
        notes = []
        if scorer.sample.rows > rows:
            fewer = scorer.sample.on_rows(scorer.sample.outcomes.sample_rows(rows, rng))
            rough = SubsetScorer(fewer, rng, scorer.progress, self.scoring, self._folds)
            by_size = [each[best_first(rough(each))[: self._FINALISTS]] for each in by_size]
            notes.append(SelectorNote("two-rounds", {"rows": rows, "finalists": self._FINALISTS}))
        scores = [scorer(subsets) for subsets in by_size]
        winners = np.array([each[at.argmax()] for each, at in zip(by_size, scores, strict=True)])
        return SearchResult(
            best_first(winners.sum(axis=0))[: len(winners)],
            self._settle(np.array([each.max() for each in scores])),
            tuple(np.flatnonzero(winner) for winner in winners),
            tuple(notes),
        )


def _all_subsets(count: int, size: int) -> Flags:
    members: Integers = np.array(list(combinations(range(count), size)))
    return np.eye(count, dtype=bool)[members].max(axis=1)


class SwarmSelector(_Wrapper):
    """A particle swarm, in which a position past 0.5 on a measurement's axis includes it.

    Beyond the best subset, measurements rank by how far the particles' best positions lean to them.
    """

    _folds = 10

    def __init__(
        self,
        size: int | None = None,
        groups: ArrayLike | None = None,
        random_state: int | None = 0,
        *,
        scoring: Scoring = "f1",
    ) -> None:
        super().__init__(size, groups, random_state, scoring=scoring)

    def _subsets_tried(self, measurements: int) -> int:
        # Of the 600 positions, many stand for the same subset.
        return min(2**measurements, 14 * measurements, 500)

    def _explore(self, scorer: SubsetScorer, count: int, rng: np.random.Generator) -> SearchResult:
        from hfsdr_core.selection.swarm import fly  # the others need not wait for pymoo

        known: dict[bytes, float] = {}

        def fitness(positions: Floats) -> Floats:
            subsets = self._included(positions)
            new = {key: each for each in subsets if (key := each.tobytes()) not in known}
            if new:
                known.update(zip(new, scorer(np.array(list(new.values()))), strict=True))
            scores = np.array([known[subset.tobytes()] for subset in subsets])
            return scores - 1e-9 * subsets.sum(axis=1)  # of equals, the smallest

        positions = fly(fitness, count, int(rng.integers(2**31)), scorer.progress)
        best = self._included(positions)[0]
        self.score_ = known[best.tobytes()]
        return SearchResult(best_first(2 * best + positions.mean(axis=0)), int(best.sum()))

    def _included(self, positions: Floats) -> Flags:
        """Flag the `size` highest axes or, with no size, those past 0.5 and the highest."""
        places = (-positions).argsort(axis=1, kind="stable").argsort(axis=1)
        return places < self.size if self.size else (positions > 0.5) | (places == 0)
