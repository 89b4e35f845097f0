"""A few smooth interactions: products of what the weightiest measurements add to the log-odds.

One measurement may then weaken or strengthen another's effect, but never reverse it. So a curve
has the same shape for every patient, and the best and worst readings are the same for all.
"""

from dataclasses import replace
from itertools import combinations, product

import numpy as np

from hfsdr_core.additive.curves import Curves, multiplied
from hfsdr_core.additive.fit import information_weights
from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.logistic import sigmoid

_FEWEST_OF_A_CLASS = 300  # fewer could show only an interaction that is far larger than any known
_MOST_ROWS = 100_000
_IN_PAIRS, _IN_THREES = 6, 3  # of the largest parts
_USUAL_STRENGTH = 0.15  # in log-odds, for a standard deviation of each factor
_LEAST_EFFECT = 0.05  # the share of an effect that is left, whatever the other readings
_EVIDENCE_FOR_ONE = 5.0  # a chi-square, which chance gives one product in forty
_EVIDENCE_FOR_ANY = 15.0  # after paying for those tried: chance gives it to under 1 table in 1,000
_LEAST_GAIN = 0.01  # of the variance of the log-odds, as interactions cost the points chart
_SETTLED = 25.0  # a step's chi-square, after which the next would be about 0
_MOST_STEPS = 6


def with_interactions(
    curves: Curves, readings: Floats, outcomes: Outcomes, groups: Integers
) -> Curves:
    """Return the curves with the products that these (rows, columns) clearly support, if any."""
    if min(outcomes.class_sizes) < _FEWEST_OF_A_CLASS:
        return curves
    rows = slice(None, None, 1 + len(readings) // _MOST_ROWS)
    added, outcomes = curves.contributions(readings[rows]).T, outcomes[rows]
    log_odds = added.sum(axis=0) + curves.intercept
    members = np.unique(groups)[:, None] == groups
    parts = members @ added
    spreads = parts.std(axis=1)
    largest = np.argsort(-spreads, kind="stable")[: min(_IN_PAIRS, np.sum(spreads > 1e-3))]
    if (count := len(largest)) < 2:
        return curves
    members, spreads = members[largest], spreads[largest]
    parts, products = (parts[largest] / spreads[:, None]).astype(np.float32), _products(count)
    design = np.vstack([np.ones_like(parts[:1]), parts, multiplied(parts, products)])
    information, target, variance = _quadratic(design, log_odds, outcomes, count)

    kept = _worth_keeping(information, target, 1 + count)
    plain = np.arange(len(target)) <= count
    without = _explained(information, target, plain)
    gain = _explained(information, target, kept) - without
    # The evidence may be spread over many products, or lie in the best of them alone.
    each_alone = plain | np.eye(len(target), dtype=bool)[~plain]
    best = max(_explained(information, target, terms) for terms in each_alone) - without
    evidence = max(gain - 2 * len(products), best - 2 * np.log(len(products)))
    if evidence < _EVIDENCE_FOR_ANY or gain < _LEAST_GAIN * variance or np.all(kept == plain):
        return curves

    products = products[kept[~plain]]
    ends = _ends(curves, members, parts * spreads[:, None]) / spreads[:, None]
    changes = _never_reversed(
        information[np.ix_(kept, kept)], target[kept], products, ends, spreads
    )
    sizes = spreads + changes[1 : 1 + count]
    scales = 1 + (sizes / spreads - 1) @ members
    strengths = changes[1 + count :]
    if not (left := np.abs(strengths) > 1e-6).any():  # the limits can hold one at 0
        return curves
    products, used = products[left], products[left].any(axis=0)
    return replace(
        curves,
        intercept=curves.intercept + changes[0],
        slopes=curves.slopes * scales,
        heights=curves.heights * scales[curves.curved, None],
        parts=members[used],
        products=products[:, used],
        strengths=strengths[left] / multiplied(sizes, products),
    )


def _products(count: int) -> Flags:
    """Return the (products, parts) factors of each pair, and of the three largest together."""
    sets = [*combinations(range(count), 2), *combinations(range(min(count, _IN_THREES)), 3)]
    return np.array([[at in factors for at in range(count)] for factors in sets])


def _quadratic(
    design: Floats, log_odds: Floats, outcomes: Outcomes, parts: int
) -> tuple[Floats, Floats, float]:
    """Return H and t, where t'b - b'Hb / 2 is the log posterior of adding b'design near its peak.

    The third result is the variance of the `log_odds`, on the same scale.
    """
    weights, changes = information_weights(outcomes), np.zeros(len(design))
    ridge = np.where(np.arange(len(design)) > parts, _USUAL_STRENGTH**-2, 1.0)
    for _ in range(_MOST_STEPS):
        risks = sigmoid(log_odds + changes.astype(np.float32) @ design)
        precisions = weights * risks * (1 - risks)
        scaled = design * np.sqrt(precisions, dtype=np.float32)
        information = scaled @ scaled.T + np.diag(ridge)
        gradient = design @ (weights * (outcomes.events - risks)).astype(np.float32)
        step = np.linalg.solve(information, gradient - ridge * changes)
        changes += step
        if step @ information @ step < _SETTLED:
            break
    centred = log_odds - np.average(log_odds, weights=precisions)
    return information, information @ changes, float(precisions @ centred**2)


def _explained(information: Floats, target: Floats, terms: Flags) -> float:
    """Return the chi-square of these terms together."""
    return float(target[terms] @ np.linalg.solve(information[np.ix_(terms, terms)], target[terms]))


def _worth_keeping(information: Floats, target: Floats, fixed: int) -> Flags:
    """Drop the weakest term after the first `fixed`, until each that is left earns its place."""
    kept = np.ones(len(target), dtype=bool)
    while kept.sum() > fixed:
        covariance = np.linalg.inv(information[np.ix_(kept, kept)])
        chi_squares = (np.square(covariance @ target[kept]) / covariance.diagonal())[fixed:]
        if chi_squares.min() > _EVIDENCE_FOR_ONE:
            break
        kept[np.flatnonzero(kept)[fixed + chi_squares.argmin()]] = False
    return kept


def _ends(curves: Curves, members: Flags, parts: Floats) -> Floats:
    """Return the (parts, 2) least and most that each measurement can add."""
    pairs = zip(members, parts, strict=True)
    reached = (np.append(seen, curves.heights[own[curves.curved]]) for own, seen in pairs)
    return np.array([(each.min(), each.max()) for each in reached])


def _never_reversed(
    information: Floats, target: Floats, products: Flags, ends: Floats, spreads: Floats
) -> Floats:
    """Return the best coefficients under which the log-odds rise with every part.

    A part's slope is linear in each other part, so it is enough to hold it at their corners. The
    dual of that quadratic programme is a least squares problem in non-negative multipliers.
    """
    from scipy.optimize import nnls  # slow to import, and scoring does without it

    count, corners = len(ends), np.array(list(product(*ends))).T
    slopes = np.zeros((count, corners.shape[1], len(target)))
    for at in range(count):
        slopes[at, :, 1 + at] = 1
        others = multiplied(corners, products & (np.arange(count) != at))
        slopes[at, :, 1 + count :] = others.T * products[:, at]
    limits = slopes.reshape(-1, len(target))
    covariance = np.linalg.inv(information)
    changes, root = covariance @ target, np.linalg.cholesky(covariance)
    above_floor = changes.copy()
    above_floor[1 : 1 + count] += (1 - _LEAST_EFFECT) * spreads
    multipliers = nnls((limits @ root).T, -np.linalg.solve(root, above_floor))[0]
    return changes + covariance @ (multipliers @ limits)
