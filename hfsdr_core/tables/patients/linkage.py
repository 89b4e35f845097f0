"""Rows that are evidently one person's, in a table that does not say whose they are.

Two things can show it: rows that follow each other are alike in several columns, or many rows have
a neighbour far closer than chance would bring. Those pairs teach how one person's rows differ, and
all pairs that fit are then linked, by the likelihood ratio of Fellegi and Sunter.
"""

from collections.abc import Sequence
from itertools import cycle, islice

import numpy as np

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.progress import Progress
from hfsdr_core.tables.meaning.kinds import is_headed_as
from hfsdr_core.tables.patients.likeness import ALIKE, OF_A_BODY, Ranks, mean_of_known, rank_cells
from hfsdr_core.tables.reading.column import Column

_FEWEST_ROWS, _FEWEST_COLUMNS, _MOST_COLUMNS = 40, 4, 16
_SAMPLE, _BLOCK, _PROBES = 4000, 1500, 150
_REDUNDANT = 0.75  # of a column's variance, explained by those before it
_GRADES = 10  # of closeness, each half as likely as the last; then equal cells, then blanks
_FAR_ROWS = 31  # this far down the file, a row is as a rule another patient's
_WINDOW, _CANDIDATES = 6, 25
_FEWEST_CLOSE, _NEARLY_ALL = 0.45, 0.85  # of the probes; a tenth are close by chance
_LARGEST_SHARE, _FEWEST_IN_RUNS = 0.12, 0.2  # of the rows


def link_rows(columns: Sequence[Column], rows: Integers, progress: Progress) -> Integers | None:
    """Return a label for each of these rows that one person's rows share, or None if none do."""
    # Fine columns tell most; among them, one that is worked out from others is the finest.
    columns = sorted(columns, key=lambda c: (-min(c.different, 30), c.different, c.name))
    columns = [c for c in columns if c.different > 1 and 2 * c.filled > len(c.codes)]
    if len(rows) < _FEWEST_ROWS or len(columns) < _FEWEST_COLUMNS:
        return None
    columns = columns[: 3 * _MOST_COLUMNS]
    start = rank_cells(columns, rows[:_SAMPLE])
    telling = _independent(start)[:_MOST_COLUMNS]
    if len(telling) < _FEWEST_COLUMNS:
        return None
    progress.check()
    in_runs = _lie_in_runs(start.take(telling))
    columns = [columns[place] for place in telling]
    if in_runs:
        labels = _link_runs(rank_cells(columns, rows))
    elif pairs := _close_pairs(columns, rows):
        labels = _link_scattered(rank_cells(columns, rows), *pairs, progress)
    else:
        return None
    # A large share of the table is a kind of patient, such as those never measured, and not one.
    sizes = np.bincount(labels)[labels]
    crowd = sizes > max(_LARGEST_SHARE * len(rows), 10)
    if np.mean((sizes > 1) & ~crowd) < (_FEWEST_IN_RUNS if in_runs else _FEWEST_CLOSE):
        return None
    return np.where(crowd, -1 - np.arange(len(rows)), labels)


def _independent(ranks: Ranks) -> Integers:
    """Return the columns that the earlier ones do not explain, as height and weight do a BMI."""
    rest = np.nan_to_num(ranks.middle - 0.5).astype(float)
    spreads, kept = (rest**2).sum(axis=0), []
    for place, spread in enumerate(spreads):
        own = rest[:, place].copy()
        if own @ own > (1 - _REDUNDANT) * spread > 0.004 * len(own):
            kept.append(place)
            rest -= np.outer(own, own @ rest / (own @ own))
    return np.array(kept, int)


def _lie_in_runs(ranks: Ranks) -> bool:
    """Tell whether consecutive rows are alike in several columns that the file is not sorted by."""
    places = np.arange(len(ranks.below))
    # Rows that are sorted by site or diagnosis are as alike a few rows on as they are at once.
    near, further, far = (
        mean_of_known(ranks.distances(places[:-lag], places[lag:])) for lag in (1, 7, _FAR_ROWS)
    )
    steps = np.diff(ranks.below, axis=0)
    ups, downs = (steps > 0).sum(axis=0), (steps < 0).sum(axis=0)
    unsorted = np.minimum(ups, downs) > np.maximum(0.5 * np.maximum(ups, downs), 3)
    alike = (near < further * (0.9 - 1.5 / np.sqrt(len(places)))) & (far > 0.15) & unsorted
    return bool(alike.sum() >= max(3, len(alike) / 3))


def _link_runs(ranks: Ranks) -> Integers:
    """Start a new person at each row that is unlike the one above."""
    places = np.arange(len(ranks.below))
    grades = _grades(ranks, places[:-1], places[1:])
    strangers = _grades(ranks, places[:-_FAR_ROWS][:_SAMPLE], places[_FAR_ROWS:][:_SAMPLE])
    weights, share = _learn_weights(grades[:_SAMPLE], strangers, 0.5)
    # In doubt, rows are kept together: that is the harmless mistake.
    apart = _score(weights, grades) + np.log(share / (1 - share)) < -0.5
    return np.concatenate([[0], np.cumsum(apart)])


def _close_pairs(columns: Sequence[Column], rows: Integers) -> tuple[Integers, Integers] | None:
    """Return pairs of nearest neighbours, if many are far closer than in a table of strangers."""
    block = np.arange(len(rows))
    # Halving by one column after another keeps most of a person's rows in the same part.
    for column in islice(cycle(columns), int(np.ceil(np.log2(max(len(rows) / _BLOCK, 1))))):
        cells = column.identities[column.codes[rows[block]]]
        block = block[np.argpartition(cells, len(block) // 2)[: len(block) // 2]]
    # Sorted, so that the file's order does not matter.
    block = block[np.lexsort([column.identities[column.codes[rows[block]]] for column in columns])]
    real = rank_cells(columns, rows[block])
    probes = np.unique(np.linspace(0, len(block) - 1, _PROBES).astype(int))
    strangers = _strangers(real)
    usual = _grades(strangers, *np.random.default_rng(0).integers(len(block), size=(2, _SAMPLE)))
    nearest, best, lead = _best_pairs(real, probes, usual)
    _, best_by_chance, lead_by_chance = _best_pairs(strangers, probes, usual)
    close = best > np.quantile(best_by_chance, 0.9)
    # Patients of one kind are close too, but then no one of them stands out from the next.
    alone = lead > np.quantile(lead_by_chance, 0.9)
    if np.mean(close & alone) < _FEWEST_CLOSE and close.mean() < _NEARLY_ALL:
        return None
    # So are those of one hospital and year, but they do not have one age or one build.
    first, second = probes[close], nearest[close]
    body = real.take(np.flatnonzero([is_headed_as(each.name, *OF_A_BODY) for each in columns]))
    apart, usually = (np.nansum(body.distances(first, each)) for each in (second, second[::-1]))
    return None if apart > ALIKE * usually else (block[first], block[second])


def _best_pairs(ranks: Ranks, probes: Integers, usual: Integers) -> tuple[Integers, Floats, Floats]:
    """Return each probe's most alike row, its score, and its lead over the next rows.

    The scores come from weights that those pairs themselves teach.
    """
    everyone = np.arange(len(ranks.below))
    surprise = np.zeros((len(probes), len(everyone)), np.float32)
    for column in range(len(ranks.ordered)):
        chances = ranks.take(np.array([column])).chances(probes[:, None], everyone[None, :])[..., 0]
        # Capped, since one rare value in common proves little.
        surprise -= np.log(np.nan_to_num(chances, copy=False, nan=0.5).clip(0.01))
    each = np.arange(len(probes))
    surprise[each, probes] = 0
    nearest = np.argpartition(-surprise, _CANDIDATES, axis=1)[:, :_CANDIDATES]
    grades = _grades(ranks, np.repeat(probes, _CANDIDATES), nearest.ravel())
    scores = np.take_along_axis(surprise, nearest, 1)
    for _ in range(4):
        best = grades[each * _CANDIDATES + scores.argmax(axis=1)]
        scores = _score(_log_ratios(best, usual), grades).reshape(nearest.shape)
    highest = scores.max(axis=1)
    return nearest[each, scores.argmax(axis=1)], highest, highest - np.median(scores, axis=1)


def _strangers(ranks: Ranks) -> Ranks:
    """Deal the same cells out to unrelated rows, keeping the columns' correlations."""
    middle = np.nan_to_num(ranks.middle, nan=0.5).astype(float)
    middle -= middle.mean(axis=0)
    values, vectors = np.linalg.eigh(middle.T @ middle)
    noise = np.random.default_rng(0).normal(size=middle.shape)
    drawn = noise @ (vectors * np.sqrt(values.clip(0))) @ vectors.T
    order = np.take_along_axis(middle.argsort(axis=0), drawn.argsort(axis=0).argsort(axis=0), 0)
    below, up_to = (np.take_along_axis(cells, order, 0) for cells in (ranks.below, ranks.up_to))
    return Ranks(below, up_to, ranks.ordered)


def _link_scattered(
    ranks: Ranks, first: Integers, second: Integers, progress: Progress
) -> Integers:
    """Link the rows that fit as one person's, of those that several sortings bring together."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    count, middle = len(ranks.below), np.nan_to_num(ranks.middle)
    canonical = np.lexsort(middle.T)
    strangers = _grades(
        ranks, *canonical[np.random.default_rng(0).integers(count, size=(2, _SAMPLE))]
    )
    weights, _ = _learn_weights(_grades(ranks, first, second), strangers, 0.9)
    steady = mean_of_known(ranks.distances(first, second))
    fixed = [place for place in np.argsort(steady) if steady[place] < 0.005]
    loose = [place for place in np.argsort(steady) if place not in fixed][:4]
    links = []
    for leading in (
        [[*fixed, place] for place in loose] + [[place] for place in loose] + [fixed or [0]]
    ):
        order = canonical[np.lexsort(middle[canonical][:, leading[::-1]].T)]
        for step in range(1, _WINDOW * (1 if fixed else 4) + 1):
            progress.check()
            pairs = np.stack([order[:-step], order[step:]])
            links.append(pairs[:, _score(weights, _grades(ranks, *pairs)) > np.log(count) - 1])
    ends = np.concatenate(links, axis=1)
    graph = coo_array((np.ones(ends.shape[1], bool), tuple(ends)), shape=(count, count))
    return connected_components(graph, directed=False)[1]


def _grades(ranks: Ranks, first: Integers, second: Integers) -> Integers:
    """Grade how close each pair is in each column."""
    chances = ranks.chances(first, second)
    grades = np.minimum(-np.log2(np.nan_to_num(chances, nan=1)), _GRADES - 1).astype(np.int8)
    grades[ranks.below[first] == ranks.below[second]] = _GRADES
    grades[np.isnan(chances)] = _GRADES + 1
    return grades


def _learn_weights(pairs: Integers, strangers: Integers, share: float) -> tuple[Floats, float]:
    """Fit, by EM, each grade's log likelihood ratio, and the share of pairs that are one person."""
    same = np.ones(len(pairs))
    for _ in range(10):
        weights = _log_ratios(pairs, strangers, same)
        odds = _score(weights, pairs) + np.log(share / (1 - share))
        same = 1 / (1 + np.exp(-odds.clip(-30, 30)))
        share = float(np.clip(same.mean(), 0.01, 0.99))
    return weights, share


def _log_ratios(pairs: Integers, strangers: Integers, counts: Floats | None = None) -> Floats:
    """Return (columns, grades) logarithms of how much commoner a grade is in `pairs`."""
    ours = np.array([np.bincount(grades, counts, _GRADES + 2) for grades in pairs.T])
    usual = np.array([np.bincount(grades, None, _GRADES + 2) for grades in strangers.T]) + 1.0
    expected = ours[0].sum() * usual / usual[0].sum()
    weights = np.log((ours + 0.5) / (expected + 0.5))
    weights[:, -1] = 0  # a blank says nothing
    return weights


def _score(weights: Floats, grades: Integers) -> Floats:
    return weights[np.arange(grades.shape[1]), grades].sum(axis=1)
