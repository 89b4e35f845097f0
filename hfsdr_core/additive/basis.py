"""The lines and bends that each column's curve is made of.

A curve is a table of heights at a few knots, read off by straight lines and level beyond the
last knot. Nothing here depends on a column's unit or origin.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hfsdr_core.arrays import Flags, Floats, Integers, column_quantiles, takes_many_values
from hfsdr_core.progress import Progress

KNOTS = 13
BENDS = 6  # enough for an S to level off; a small table shrinks the rougher ones away

_TAIL = 0.005  # of the readings at each end are pulled in,
_MOST_IN_TAIL = 25  # but no more than these, and no fewer than one
_ROWS_FOR_SPREAD = 20_000
_ROUNDING = 50  # steps to a column's range, so that no knot is a patient's reading
_MOST_CURVED = 30  # on a wider table only the most promising columns may bend
_SKEWED = 0.15  # Kelly's skewness, of the deciles
_NEAREST_ORIGIN = 0.03  # of the range
_CELLS_AT_ONCE = 250_000  # so few stay in the processor's cache, and a cancel soon gets its turn


@dataclass(frozen=True, eq=False)
class Basis:
    """Each column's line, `BENDS` for each column that may bend, and each scale's trend."""

    numbers: Integers  # the columns with more than two values
    knots: Floats  # (numbers, KNOTS)
    shapes: Floats  # (numbers, 1 + BENDS, KNOTS): the heights of the line and of each bend
    shares: Floats  # (numbers, KNOTS) of the readings, about each knot
    bending: Integers  # places among `numbers`
    centres: Floats  # (columns,) a two-valued column's term is (value - centre) * slope
    slopes: Floats
    trends: Floats  # (scales, columns): the lines that make a steady rise over ordered levels

    @property
    def first_trend(self) -> int:
        """Count the lines and the bends."""
        return len(self.centres) + BENDS * len(self.bending)

    @property
    def term_columns(self) -> Integers:
        """Return the column that each term belongs to."""
        bends = np.repeat(self.numbers[self.bending], BENDS)
        return np.concatenate([np.arange(len(self.centres)), bends, self.trends.argmax(axis=1)])

    @property
    def departs(self) -> Flags:
        """Flag the terms that only depart from a line: the bends, and the levels of a scale."""
        flags = np.arange(len(self.term_columns)) < self.first_trend
        flags[: len(self.centres)] = self.trends.any(axis=0)
        return flags

    def terms(self, readings: Floats) -> NDArray:
        """Return the (1 + terms, rows) design of other (rows, columns) readings."""
        columns = np.ascontiguousarray(readings.T)
        return _design(self, columns, *_places(columns[self.numbers], self.knots))


def expand(
    readings: Floats,
    weights: Floats,
    residuals: Floats,
    scales: Sequence[Mapping[int, float]],
    progress: Progress,
) -> tuple[Basis, NDArray]:
    """Return the basis of (rows, columns) readings, and its (1 + terms, rows) design.

    Every term has a mean of 0 among the readings and is 0 for a blank (NaN). So a blank counts
    as the average, and no curve can tell who was measured. `residuals` say what is to be explained.
    Each of the `scales` gives the grade that each column of one ordered category marks.
    """
    columns = np.ascontiguousarray(readings.T)
    known = ~np.isnan(columns)
    filled = columns if known.all() else np.where(known, columns, 0.0)
    totals = np.maximum(known @ weights, 1e-300)
    progress.check()
    lowest, highest = np.fmin.reduce(columns, axis=1), np.fmax.reduce(columns, axis=1)
    numbers = np.flatnonzero(takes_many_values(columns))

    centres, span = filled @ weights / totals, np.nan_to_num(highest - lowest)
    spread = np.sqrt(np.maximum(np.nan_to_num((centres - lowest) * (highest - centres)), 0))
    # Between a z-score and a plain 0/1: a rare category is shrunk more, but can still speak.
    scale = np.sqrt(spread * span / 2)
    slopes = np.divide(1, scale, out=np.zeros(len(scale)), where=scale > 0)
    slopes[numbers] = 0

    progress.check()
    sample = columns[numbers, :: 1 + len(weights) // _ROWS_FOR_SPREAD]
    knots = _knots(sample, len(weights), lowest[numbers], highest[numbers])
    blocks, moments = [], np.zeros((len(numbers), KNOTS, KNOTS))
    pulls = np.zeros((len(numbers), KNOTS))
    for rows in progress.slices(len(weights), _CELLS_AT_ONCE // max(len(columns), 1)):
        cells, fractions = _places(columns[numbers, rows], knots)
        counted = known[numbers, rows] * weights[rows]
        moments += _moments(cells, fractions, counted / totals[numbers, None])
        if len(numbers) > _MOST_CURVED:
            pulls += _at_knots(cells, fractions, counted * residuals[rows])
        blocks.append((rows, cells, fractions))
    shapes = _shapes(moments)
    bending = np.arange(len(numbers))
    if len(numbers) > _MOST_CURVED:
        promise = np.square(np.einsum("nsk,nk->ns", shapes, pulls)).sum(axis=1)
        bending = np.sort(np.argsort(-promise, kind="stable")[:_MOST_CURVED])

    trends = _trends(scales, centres, slopes)
    basis = Basis(numbers, knots, shapes, moments.sum(axis=2), bending, centres, slopes, trends)
    design = np.empty((1 + len(basis.term_columns), len(weights)), dtype=np.float32)
    for rows, cells, fractions in blocks:
        progress.check()
        design[:, rows] = _design(basis, columns[:, rows], cells, fractions)
    return basis, design


def _trends(scales: Sequence[Mapping[int, float]], shares: Floats, slopes: Floats) -> Floats:
    """Return the mixture of lines that gives the z-score of each scale's grade."""
    trends = np.zeros((len(scales), len(shares)))
    for trend, scale in zip(trends, scales, strict=True):
        if len(seen := [column for column in scale if slopes[column]]) > 1:
            grades = np.array([scale[column] for column in seen])
            grades -= shares[seen] @ grades
            trend[seen] = grades / np.sqrt(shares[seen] @ grades**2) / slopes[seen]
    return trends[trends.any(axis=1)]


def _design(basis: Basis, columns: Floats, cells: Integers, fractions: NDArray) -> NDArray:
    numbers, bending, count = basis.numbers, basis.bending, len(columns)
    known = ~np.isnan(columns)
    design = np.ones((1 + len(basis.term_columns), columns.shape[1]), dtype=np.float32)
    terms, pairs = design[1:], np.delete(np.arange(count), numbers)
    lines = (columns[pairs] - basis.centres[pairs, None]) * basis.slopes[pairs, None]
    terms[pairs] = np.where(known[pairs], lines, 0)
    terms[numbers] = _read_off(basis.shapes[:, 0], cells, fractions) * known[numbers]
    bent, measured = (cells[bending], fractions[bending]), known[numbers[bending]]
    for bend in range(BENDS):
        values = _read_off(basis.shapes[:, 1 + bend], *bent) * measured
        terms[count + bend : basis.first_trend : BENDS] = values
    terms[basis.first_trend :] = basis.trends.astype(np.float32) @ terms[:count]
    return design


def _knots(sample: Floats, rows: int, lowest: Floats, highest: Floats) -> Floats:
    """Space knots over each column's usual range: evenly, or by ratios where it is skewed."""
    tail = np.clip(_TAIL * rows, 1, _MOST_IN_TAIL) / rows
    low, first, middle, ninth, high = column_quantiles(sample, [tail, 0.1, 0.5, 0.9, 1 - tail])
    varies = high > low
    low, high = np.where(varies, low, lowest), np.where(varies, high, highest)
    step = 2.0 ** np.floor(np.log2((high - low) / _ROUNDING))
    start, span = np.floor(low / step) * step, np.ceil((high - low) / step + 0.5) * step

    # The logarithm of the distance from some origin puts the median midway between two deciles.
    below, above = middle - first, ninth - middle
    skewed = above - below > _SKEWED * (above + below)
    origin = middle - below * above / np.where(skewed, above - below, 1.0)
    # Too near an origin would stretch the few lowest readings over many knots.
    gap = np.maximum.reduce([start - origin, _NEAREST_ORIGIN * span, 2 * (first - start)])
    growth = np.where(skewed, np.log1p(span / gap).round(1), 0).clip(1e-6)[:, None]
    along = np.expm1(growth * np.linspace(0, 1, KNOTS)) / np.expm1(growth)
    return start[:, None] + span[:, None] * along


def _places(columns: Floats, knots: Floats) -> tuple[Integers, NDArray]:
    """Return the knot below each reading, numbered through all columns, and how far past it is."""
    places = np.empty(columns.shape, dtype=np.float32)
    steps = np.linspace(0, KNOTS - 1, KNOTS).clip(max=KNOTS - 1.00001)
    for place, column, own in zip(places, columns, knots, strict=True):
        place[:] = np.interp(column, own, steps)
    places[np.isnan(places)] = 0
    whole = np.floor(places)
    return whole.astype(np.intp) + KNOTS * np.arange(len(columns))[:, None], places - whole


def _sums(cells: Integers, values: Floats) -> Floats:
    sums = np.bincount(cells.ravel(), values.ravel(), KNOTS * len(cells))
    return np.asarray(sums, float).reshape(-1, KNOTS)


def _at_knots(cells: Integers, fractions: NDArray, values: Floats) -> Floats:
    """Share each reading's value between the knots on either side of it, and add them up."""
    upper = _sums(cells, values * fractions)
    return _sums(cells, values) - upper + np.roll(upper, 1, axis=1)


def _moments(cells: Integers, fractions: NDArray, shares: Floats) -> Floats:
    """Return M for each column, such that h'Mh is the mean square of the curve with heights h."""
    once = shares * fractions
    plain, first, second = (_sums(cells, each) for each in (shares, once, once * fractions))
    moments, at = np.zeros((len(cells), KNOTS, KNOTS)), np.arange(KNOTS)
    moments[:, at, at] = plain - 2 * first + second + np.roll(second, 1, axis=1)
    moments[:, at[1:], at[:-1]] = moments[:, at[:-1], at[1:]] = (first - second)[:, :-1]
    return moments


def _shapes(moments: Floats) -> Floats:
    """Return each column's line and its smoothest bends, uncorrelated (Demmler and Reinsch).

    The bends are equally rough, so that a ridge on them is a penalty on roughness.
    """
    shares, steps = moments.sum(axis=2), np.arange(KNOTS, dtype=float)
    line = steps - (shares @ steps)[:, None]
    line /= np.sqrt(np.einsum("nk,nkl,nl->n", line, moments, line).clip(1e-12))[:, None]
    # Each hinge has a roughness of 1. What the mean and the line explain of it is taken out.
    hinges = np.maximum(steps - steps[1:-1, None], 0)
    hinges = hinges - (shares @ hinges.T)[:, :, None]
    hinges -= (hinges @ moments @ line[:, :, None]) * line[:, None, :]
    variances, mixtures = np.linalg.eigh(hinges @ moments @ hinges.swapaxes(1, 2))
    bends = mixtures[:, :, : -BENDS - 1 : -1].swapaxes(1, 2) @ hinges
    bends /= np.sqrt(variances[:, -1:, None].clip(1e-4))
    return np.concatenate([line[:, None], bends], axis=1)


def _read_off(heights: Floats, cells: Integers, fractions: NDArray) -> NDArray:
    flat = heights.astype(np.float32).ravel()
    return flat[cells] + fractions * np.diff(flat, append=flat[-1:])[cells]
