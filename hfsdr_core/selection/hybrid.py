"""The HFSDR-CVD selector: a filter on information and correlation, then recursive elimination."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hfsdr_core.additive.fit import fit_additive
from hfsdr_core.additive.prior import Prior
from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.logistic import sigmoid
from hfsdr_core.progress import Progress
from hfsdr_core.selection.base import SearchResult, Selector
from hfsdr_core.selection.elimination import eliminate
from hfsdr_core.selection.filters import information_of
from hfsdr_core.selection.notes import SelectorNote
from hfsdr_core.selection.prices import Prices
from hfsdr_core.selection.projection import Elimination
from hfsdr_core.selection.sample import Sample, best_first
from hfsdr_core.selection.sizes import MOST_PASSED
from hfsdr_core.selection.subgroup_guard import SubgroupGuard
from hfsdr_core.selection.subset_scores import SubsetScorer, leading_subsets

_MOST_ROWS = 100_000
_MOST_SPARED = 8  # columns that are brought back, or shrunk less, for the sake of a group


@dataclass(frozen=True, eq=False)
class _Filtered:
    relevance: Floats  # (groups,) mutual information as a share of the highest
    redundancy: Floats  # (groups, groups) absolute correlations, 0 on the diagonal
    passed: Integers  # best first
    notes: tuple[SelectorNote, ...]


class RelevanceFilter(Selector):
    """The first stage alone. Of two measurements correlated beyond `delta` it keeps the more
    informative, ranks by FR = alpha * MI + (1 - alpha) * (1 - rho), and drops the lowest
    `drop_share`. MI is scaled to 0-1, and rho is the mean absolute correlation with the others.

    A fit also sets `information_` (nats) and `filter_scores_` (FR) for every measurement, and
    `filtered_`, the sorted measurements that passed.
    """

    def __init__(
        self,
        size: int | None = None,
        groups: ArrayLike | None = None,
        random_state: int | None = 0,
        *,
        delta: float = 0.9,
        alpha: float = 0.9,
        drop_share: float = 0.0,
    ) -> None:
        super().__init__(size, groups, random_state)
        self.delta = delta
        self.alpha = alpha
        self.drop_share = drop_share

    def _search(self, sample: Sample, rng: np.random.Generator, progress: Progress) -> SearchResult:
        filtered = self._filter(sample, progress)
        return SearchResult(filtered.passed, len(filtered.passed), notes=filtered.notes)

    def _filter(self, sample: Sample, progress: Progress, costs: Floats | None = None) -> _Filtered:
        information = np.maximum(sample.once(information_of).beyond_chance, 0.0)
        progress.check()
        relevance = information / (information.max() or 1.0)
        redundancy = group_correlations(sample)
        too_alike = redundancy > self.delta
        if costs is not None:
            too_alike &= costs[:, None] >= costs  # a dear twin never shuts out a cheap one
        distinct = _prune(information, too_alike)
        others = np.maximum(distinct.sum() - distinct, 1)
        rho = redundancy @ distinct / others
        scores = self.alpha * relevance + (1 - self.alpha) * (1 - rho)

        ranked = np.flatnonzero(distinct)[best_first(scores[distinct])]
        wanted = max(len(ranked) - int(self.drop_share * len(ranked) + 0.5), 1)
        passed = ranked[: min(wanted, max(MOST_PASSED, self.size or 0))]
        notes = (SelectorNote("filter-capped", {"measurements": len(passed)}),)
        self.information_ = self._for_every_group(sample, information)
        self.filter_scores_ = self._for_every_group(sample, scores)
        self.filtered_ = np.sort(sample.origins[passed])
        return _Filtered(relevance, redundancy, passed, notes if len(passed) < wanted else ())


class HybridSelector(RelevanceFilter):
    """The filter, then recursive elimination among the measurements that passed.

    It eliminates by projecting an additive model of them all, and stops before `most_lost` of
    the variance of that model's log-odds is gone. It favours low `prices`, never drops the
    `forced`, and brings back any measurement without which a group is misjudged. A fit sets
    `protected_` to those brought back, and `full_model_` to that model of `full_columns_`, which
    starts from the columns' `prior`.

    With `by_objective` it follows the paper: it eliminates by logistic regression's weights, and
    keeps the size whose J = w1 * relevance + w2 * accuracy - w3 * redundancy is highest, for
    those `weights`. A fit then sets `objective_` to J for sizes 1, 2, ...
    """

    def __init__(
        self,
        size: int | None = None,
        groups: ArrayLike | None = None,
        random_state: int | None = 0,
        *,
        delta: float = 0.9,
        alpha: float = 0.9,
        drop_share: float = 0.0,
        weights: tuple[float, float, float] = (0.0, 1.0, 0.0),
        by_objective: bool = False,
        most_lost: float = 0.015,
        prices: Prices | None = None,
        forced: Sequence[int] = (),
        prior: Prior | None = None,
    ) -> None:
        super().__init__(
            size, groups, random_state, delta=delta, alpha=alpha, drop_share=drop_share
        )
        self.weights = weights
        self.by_objective = by_objective
        self.most_lost = most_lost
        self.prices = prices
        self.forced = forced
        self.prior = prior

    def _most_rows(self, columns: int) -> int:
        return super()._most_rows(columns) if self.by_objective else _MOST_ROWS

    def _search(self, sample: Sample, rng: np.random.Generator, progress: Progress) -> SearchResult:
        if self.by_objective:
            return self._by_objective(sample, rng, progress)
        prices = self.prices or Prices.equal(self.groups_.max() + 1)
        costs = np.array([prices.of([at]) for at in sample.origins])
        filtered = self._filter(sample, progress, costs)
        places = {group: at for at, group in enumerate(sample.origins.tolist())}
        ranking, size = self._by_projection(sample, filtered.passed, prices, progress)
        return SearchResult(np.array([places[at] for at in ranking]), size, notes=filtered.notes)

    def _by_projection(
        self, sample: Sample, passed: Integers, prices: Prices, progress: Progress
    ) -> tuple[list[int], int]:
        """Return a ranking in the caller's numbers, and how many of it to keep."""
        readings, groups, outcomes = sample.readings, self.groups_, sample.outcomes
        assert readings is not None
        all_readings, all_outcomes = sample.with_lost or (readings, outcomes)
        needed = [at for at in sample.origins.tolist() if at in self.forced]
        offered = list(dict.fromkeys([*sample.origins[passed].tolist(), *needed]))
        if self.prior and len(passed) >= MOST_PASSED:
            # Among so many columns, chance would crowd a known risk factor out.
            known = np.intersect1d(groups[list(self.prior.effects)], sample.origins)
            offered = list(dict.fromkeys([*offered, *known.tolist()]))
        guard, spared = SubgroupGuard(readings, groups, outcomes), np.zeros(len(groups), dtype=bool)
        self.protected_: list[int] = []
        while True:
            modelled = np.isin(groups, offered) | (groups.max() < MOST_PASSED)
            self.full_columns_, own = np.flatnonzero(modelled), groups[modelled]
            prior = self.prior and self.prior.among(self.full_columns_)
            self.full_model_ = fit_additive(
                all_readings[:, modelled], all_outcomes, own, progress, spared[modelled], prior
            )
            elimination = Elimination(self.full_model_, own, prices)
            kept, dropped = elimination.choose(offered, needed + self.protected_, self.most_lost)
            columns = elimination.columns(kept)
            curves = self.full_model_.curves(columns)
            risks = sigmoid(curves.log_odds(readings[:, self.full_columns_[columns]]))
            misjudged = guard.misjudged(risks, kept, spared)
            if not misjudged or spared.sum() >= _MOST_SPARED:
                return [*elimination.ranked(kept), *reversed(dropped)], len(kept)
            price = prices.of(kept)
            added = {at: prices.of([*kept, groups[at]]) - price for at in misjudged}
            best = min(misjudged, key=lambda at: (added[at] / misjudged[at], -misjudged[at]))
            spared[[at for at in misjudged if groups[at] == groups[best]]] = True
            if groups[best] not in kept:
                self.protected_.append(int(groups[best]))
                offered = list(dict.fromkeys([*offered, int(groups[best])]))

    def _by_objective(
        self, sample: Sample, rng: np.random.Generator, progress: Progress
    ) -> SearchResult:
        filtered = self._filter(sample, progress)
        passed = np.sort(filtered.passed)
        candidates = sample.only(passed)
        order = eliminate(candidates, progress)
        ranking = passed[order]
        scorer = SubsetScorer(candidates, rng, progress, "accuracy")
        accuracy = scorer(leading_subsets(order, len(order)))
        sizes = np.arange(1, len(ranking) + 1)
        relevance = np.cumsum(filtered.relevance[ranking]) / sizes
        with_earlier = np.tril(filtered.redundancy[np.ix_(ranking, ranking)]).sum(axis=1)
        redundancy = np.cumsum(with_earlier) / np.maximum(sizes * (sizes - 1) / 2, 1)
        self.objective_ = np.array(self.weights) @ [relevance, accuracy, -redundancy]
        return SearchResult(ranking, int(self.objective_.argmax()) + 1, notes=filtered.notes)


def group_correlations(sample: Sample) -> Floats:
    """Return the absolute correlation of each two groups.

    Two categories are only as alike as their levels are on average: sharing one level does not
    make either redundant.
    """
    closest = np.maximum.reduceat(np.abs(sample.correlations), sample.starts, axis=0)
    covered = sample.total(closest) / sample.widths
    correlations = np.minimum(np.minimum(covered, covered.T), 1.0)
    np.fill_diagonal(correlations, 0.0)
    return correlations


def _prune(information: Floats, too_alike: Flags) -> Flags:
    """Keep each measurement, most informative first, unless it is too like one already kept."""
    kept = too_alike.sum(axis=1) == 0
    order = best_first(information)
    for group in order[~kept[order]]:
        kept[group] = not (too_alike[group] & kept).any()
    return kept
