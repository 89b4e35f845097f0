"""Weights that let patients whose state at the horizon is known stand in for those who were lost.

Each is the inverse chance of having stayed under observation (Vock 2016, Blanche 2023). Where that
chance differs between patients, by site or by age for example, it is estimated within groups.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.evaluation.follow_up import Ending, FollowUp

_SAMPLE_ROWS = 20_000  # on which groups are sought
_BANDS = 10
_FEWEST_FOLLOWED, _DEEPEST = 20, 3  # of a group, to the horizon
# Squared log-rank z scores, which are strict as every cut of every column is tried.
_LOSS_DIFFERS, _RISK_DIFFERS = 16.0, 9.0
_HARDLY_ANY, _TIMES_FEWER = 0.02, 5


@dataclass(frozen=True, eq=False)
class Censoring:
    """Follow-up as it stands at a horizon."""

    follow_up: FollowUp
    horizon: int  # in days
    groups: Integers | None = None  # rows that share a curve of losses; None if all do
    grouped_by: tuple[str, ...] = ()  # the columns that make the groups
    # The groups for fitting a model, where these are finer and made by its inputs.
    fitting_groups: Integers | None = None

    def __getitem__(self, rows: Integers | Flags | slice) -> "Censoring":
        """Return these rows alone, whose weights then owe nothing to the others."""
        groups, finer = (g if g is None else g[rows] for g in (self.groups, self.fitting_groups))
        return replace(self, follow_up=self.follow_up[rows], groups=groups, fitting_groups=finer)

    def ended(self, ending: Ending) -> Flags:
        """Flag the rows that had the event, died first or were lost, by the horizon."""
        return self.follow_up.ended(ending, self.horizon)

    @cached_property
    def weights(self) -> Floats:
        """Return each row's weight, which is 0 if it was lost."""
        weights = np.zeros(len(self.follow_up))
        for rows, part in self._parts(self.groups):
            weights[rows] = part.weights(self.horizon)
        return weights

    @property
    def is_complete(self) -> bool:
        """Tell whether every row that was lost has others in its group to stand in for it."""
        return bool(np.isclose(self.weights.sum(), len(self.follow_up), rtol=1e-9))

    def fitting_weights(self, counts: Floats | None = None) -> Floats:
        """Return weights that add up to the patients that the rows are really worth.

        A regression needs them right only among patients with the same inputs, and is steadier if
        a group of those that is poorly followed counts for less. `counts` are as for `FollowUp`.
        """
        finer, events = self.fitting_groups, self.ended(Ending.EVENT)
        weights = np.zeros(len(events))
        for rows, part in self._parts(self.groups if finer is None else finer):
            weights[rows] = part.weights(self.horizon, None if counts is None else counts[rows])
        for rows, _ in self._parts(finer):
            weights[rows] *= efficiency(events[rows], weights[rows])
        return weights if counts is None else weights * counts

    def incidence(self, days: Integers, ending: Ending = Ending.EVENT) -> Floats:
        """Return the cumulative incidence by each of these days, the groups pooled by size."""
        total = np.zeros(len(days))
        for _, part in self._parts(self.groups):
            total += len(part) * part.incidence(ending).take(days, mode="clip")
        return total / len(self.follow_up)

    def incidence_variance(self, days: Integers) -> Floats:
        """Return the variance of the event's `incidence`, within the groups and between them."""
        pooled, total = self.incidence(days), np.zeros(len(days))
        for _, part in self._parts(self.groups):
            own, variance = part.incidence(), part.incidence_variance()
            apart = own.take(days, mode="clip") - pooled
            total += len(part) ** 2 * variance.take(days, mode="clip") + len(part) * apart**2
        return total / len(self.follow_up) ** 2

    def _parts(self, groups: Integers | None) -> Iterator[tuple[Flags | slice, FollowUp]]:
        if groups is None:
            yield slice(None), self.follow_up
            return
        for group in np.unique(groups):
            yield (rows := groups == group), self.follow_up[rows]


def efficiency(events: Flags, weights: Floats) -> float:
    """Return the variance of the share of events if the weights were counts, over the real one."""
    spread = weights * np.square(events - weights @ events / max(weights.sum(), 1e-300))
    return float(spread.sum() / (spread @ weights)) if spread.any() else 1.0


@dataclass(frozen=True, eq=False)
class Factor:
    """A column on which the length of follow-up might depend."""

    name: str
    values: Floats  # (rows,) numbers, or a category's indices; NaN if missing
    ordered: bool
    is_input: bool = True

    def bands(self, rows: Integers | slice = slice(None)) -> Integers:
        """Return the rows' levels or tenths, numbered from 1, with 0 for a missing value."""
        values = self.values[rows]
        places = np.searchsorted(self._edges, values) if self.ordered else values
        return np.where(np.isnan(values), 0, places + 1).astype(int)

    @cached_property
    def _edges(self) -> Floats:
        values = self.values[_sample(len(self.values))]
        values = values[~np.isnan(values)]
        return (
            np.unique(np.quantile(values, np.arange(1, _BANDS) / _BANDS)) if len(values) else values
        )


def censoring_by(follow_up: FollowUp, horizon: int, factors: Sequence[Factor]) -> Censoring:
    """Group the rows wherever the log-rank test shows that losses differ.

    Groups cost precision, so the measures get them only where the risk differs too. A model gets
    them for any input, as it would otherwise overrate the risk of those who are lost soonest.
    """
    groups, used = _grouped(follow_up, horizon, factors, any_input=False)
    finer, by = _grouped(follow_up, horizon, factors, any_input=True)
    if not all(factor.is_input for factor in (*used, *by)):
        finer = None
    return Censoring(follow_up, horizon, groups, tuple(each.name for each in used), finer)


def _grouped(
    follow_up: FollowUp, horizon: int, factors: Sequence[Factor], *, any_input: bool
) -> tuple[Integers | None, list[Factor]]:
    """Split the rows again and again. Return each row's group, and the factors that were used."""
    groups, used = np.zeros(len(follow_up), int), []
    pending = [(np.arange(len(follow_up)), 0)]
    while pending:
        rows, depth = pending.pop()
        if depth < _DEEPEST and (
            split := _best_split(follow_up, horizon, factors, rows, any_input)
        ):
            factor, side = split
            groups[rows[side]] = groups.max() + 1
            used.append(factor)
            pending += [(rows[side], depth + 1), (rows[~side], depth + 1)]
    return groups if used else None, list(dict.fromkeys(used))


def unfollowed_rows(follow_up: FollowUp, horizon: int, factor: Factor) -> Flags | None:
    """Flag the rows of a level or range in which hardly anyone is followed to the horizon.

    Only their events would have any weight, so a model would learn that all of them fall ill.
    """
    lost, expected = _log_rank_terms(follow_up, Ending.CENSORED, horizon)
    bands = factor.bands()
    observed, due = _totals(bands, lost), _totals(bands, expected)
    sides = [np.arange(len(due)) > 0, *np.eye(len(due), dtype=bool)[1:]]
    overall = follow_up.staying.take(horizon, mode="clip")
    # Where few of anyone are followed that long, a small group has none of them by chance.
    fair_share = np.bincount(bands) * np.mean(follow_up.days >= horizon)
    for side in (side for side in sides if fair_share @ side >= _FEWEST_FOLLOWED / 2):
        if observed @ side > due @ side and _log_rank(observed, due, side) > _LOSS_DIFFERS:
            staying = np.append(follow_up[side[bands]].staying, 0.0).take(horizon, mode="clip")
            if staying < min(_HARDLY_ANY, overall / _TIMES_FEWER):
                return side[bands]
    return None


def _best_split(
    follow_up: FollowUp, horizon: int, factors: Sequence[Factor], rows: Integers, any_input: bool
) -> tuple[Factor, Flags] | None:
    """Return the clearest cut of these rows that leaves enough followed on both of its sides."""
    sample = rows[_sample(len(rows))]
    seen = follow_up[sample]
    losses, events = (
        _log_rank_terms(seen, end, horizon) for end in (Ending.CENSORED, Ending.EVENT)
    )
    if len(rows) < 2 * _FEWEST_FOLLOWED or not losses[0].any():
        return None
    cuts = []
    for factor in factors:
        bands, wanted = factor.bands(sample), any_input and factor.is_input
        lost, due, ill, expected = (_totals(bands, terms) for terms in (*losses, *events))
        order = np.argsort(lost / np.maximum(due, 1e-9), kind="stable")
        # Levels that are sorted by their own losses differ a little by chance alone.
        bar = _LOSS_DIFFERS + (0 if factor.ordered else np.count_nonzero(due) - 2)
        places = np.arange(len(due)) if factor.ordered else np.argsort(order)
        for side in (places <= place for place in range(len(due) - 1)):
            strength = _log_rank(lost, due, side) - bar
            if strength > 0 and (wanted or _log_rank(ill, expected, side) > _RISK_DIFFERS):
                cuts.append((strength, factor, side, side[bands]))
    for _, factor, side, taken in sorted(cuts, key=lambda cut: -cut[0]):
        if all(
            part.reaches(horizon) and part.at_risk[horizon] >= _FEWEST_FOLLOWED
            for part in (seen[taken], seen[~taken])
        ):
            return factor, side.take(factor.bands(rows), mode="clip")
    return None


def _log_rank_terms(follow_up: FollowUp, ending: Ending, horizon: int) -> tuple[Flags, Floats]:
    return follow_up.ended(ending, horizon), follow_up.expected(ending, horizon)


def _totals(bands: Integers, terms: Flags | Floats) -> Floats:
    return np.bincount(bands, terms).astype(float)


def _log_rank(observed: Floats, expected: Floats, side: Flags) -> float:
    """Return the squared z score of the flagged bands against the others."""
    inside, outside = expected @ side, expected @ ~side
    if min(inside, outside) < 1:
        return 0.0
    return float((observed @ side - inside) ** 2 * (1 / inside + 1 / outside))


def _sample(rows: int) -> slice:
    return slice(None, None, rows // _SAMPLE_ROWS + 1)
