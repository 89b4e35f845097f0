"""Fitting the additive model with penalties that the data set, and projecting it."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hfsdr_core.additive.basis import BENDS, Basis, expand
from hfsdr_core.additive.curves import Curves
from hfsdr_core.additive.event_times import proportional_odds, usable_times
from hfsdr_core.additive.prior import Multiple, Prior, published_coefficients, weigh_evidence
from hfsdr_core.additive.shape import directions, simplest_shape
from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.logistic import logit, sigmoid
from hfsdr_core.progress import Progress

_MOST_STEPS = 15
_EVIDENCE_FOR_HALF = 6.0  # the chi-square at which a term moves halfway to the horizon's value
_SHORT_STEP = 0.003  # the mean square of its change in log-odds
_SETTLED = 0.1  # a step's chi-square, for every hundred terms
# Each pair below is for the lines, and for the bends.
_USUAL_VARIANCE = np.array([0.3, 0.07]) ** 2  # of a coefficient, in a table of up to
_USUAL_WIDTH = 15  # so many columns
_TRUST_IN_USUAL = 2.0  # in degrees of freedom
_EXPLAINED = 0.8  # the share of that variance which published effects take, where they hold
_TRUST_IN_SHARED = np.array([6.0, 2.0])
_LIGHT_PENALTY = 4.0
_PENALTY_IN_PROJECTION = np.array([0.2, 1.0])  # a line may stand in for another; a bend hardly


@dataclass(frozen=True, eq=False)
class AdditiveFit:
    """The model of every column that it was given. Arrays over terms have the intercept first."""

    basis: Basis
    coefficients: Floats
    information: Floats  # (terms, terms), without any penalty
    penalties: Floats  # (terms,)
    stiffness: Floats  # (terms,) the penalties that hold in a projection
    freedom: Floats  # (terms,) the share of each coefficient that shrinkage has left
    published: Floats  # (terms,) the coefficients of the published effects
    multiple: Multiple  # of those, towards which the coefficients were shrunk

    @cached_property
    def term_columns(self) -> Integers:
        """Return each term's column, with -1 for the intercept."""
        return np.concatenate([[-1], self.basis.term_columns])

    @cached_property
    def metric(self) -> Floats:
        """Return the matrix M for which d'Md is what is lost by changing the coefficients by d."""
        return self.information + np.diag(self.stiffness)

    @cached_property
    def spread(self) -> float:
        """Return the variance of its log-odds, on the scale of `metric`."""
        moments = self.information @ self.coefficients
        return float(self.coefficients @ moments - moments[0] ** 2 / self.information[0, 0])

    def covariance(self, information: Floats) -> Floats:
        """Return the covariance of the coefficients, if the rows held this information."""
        covariance = np.linalg.inv(information + np.diag(self.penalties))
        followed = covariance @ (self.penalties * self.published)
        return covariance + self.multiple.variance * np.outer(followed, followed)

    def projected(self, columns: Integers) -> Floats:
        """Return the coefficients on these columns alone whose log-odds are nearest to its own."""
        wanted = np.zeros(len(self.basis.centres) + 1, dtype=bool)
        wanted[columns] = wanted[-1] = True
        kept = wanted[self.term_columns]
        if kept.all():
            return self.coefficients
        rows, coefficients = self.metric[kept], np.zeros(len(kept))
        coefficients[kept] = np.linalg.solve(rows[:, kept], rows @ self.coefficients)
        return coefficients

    def curves(self, columns: Integers) -> Curves:
        """Return the projection on these columns, with each curve in its simplest shape."""
        basis, coefficients = self.basis, self.projected(columns)
        count = len(basis.centres)
        _, lines, bends, trends = np.split(coefficients, [1, 1 + count, 1 + basis.first_trend])
        lines, mixture = lines + trends @ basis.trends, np.zeros(basis.shapes.shape[:2])
        mixture[:, 0] = lines[basis.numbers]
        mixture[basis.bending, 1:] = bends.reshape(-1, BENDS)
        places = np.full(count, -1)
        places[basis.numbers] = np.arange(len(basis.numbers))
        curved = np.flatnonzero(places[columns] >= 0)
        places = places[columns[curved]]
        heights = np.einsum("ns,nsk->nk", mixture[places], basis.shapes[places])
        for at in np.flatnonzero(directions(heights) == 0):
            information = self.information[0, 0] * basis.shares[places[at]]
            heights[at] = simplest_shape(heights[at], information)
        return Curves(
            intercept=coefficients[0],
            centres=basis.centres[columns],
            slopes=(lines * basis.slopes)[columns],
            curved=curved,
            knots=basis.knots[places],
            heights=heights,
        )


def fit_additive(
    readings: Floats,
    outcomes: Outcomes,
    groups: Integers,
    progress: Progress,
    spared: Flags | None = None,
    prior: Prior | None = None,
) -> AdditiveFit:
    """Fit (rows, columns) readings, which may be blank. `groups` gives each column's measurement.

    Newton's steps alternate with Fellner and Schall's, which raise the marginal likelihood, so
    there is nothing to tune. Each measurement's penalties are drawn towards those that all share,
    but the lines of the `spared` columns are hardly shrunk. The `prior` says what they are shrunk
    towards. With follow-up, a second fit learns from the times of the events and from the rows
    that were lost.
    """
    events, weights = outcomes.events, information_weights(outcomes)
    censoring = usable_times(outcomes)
    counts = weights if censoring is None else np.ones(len(events))
    prior, residuals = prior or Prior(), (events - outcomes.prevalence) * (weights > 0)
    basis, terms = expand(readings, counts, residuals, prior.scales(groups), progress)
    kinds = basis.departs.astype(int)
    light = 1 + np.flatnonzero([] if spared is None else spared)
    published = published_coefficients(prior, basis, terms, readings, counts)
    estimate = partial(
        _estimate,
        terms,
        blocks=2 * groups[basis.term_columns] + kinds,
        usual=_USUAL_VARIANCE * min(1, _USUAL_WIDTH / len(groups)),
        light=light,
        published=published,
        progress=progress,
    )
    start = np.zeros(len(terms))
    start[0] = logit(np.clip(outcomes.prevalence, 1e-6, 1 - 1e-6))
    fit = estimate(events, weights, start, np.full(len(events), sigmoid(start[0])))
    if censoring is not None:
        log_odds = fit.coefficients @ terms
        ever, offsets = proportional_odds(censoring, log_odds)
        trials = (1 + ever) * information_weights(Outcomes(ever, outcomes.patients))
        over_time = estimate(
            ever / 2, trials, fit.coefficients, sigmoid(log_odds + offsets), offsets
        )
        fit = _reconciled(fit, over_time, light, published)
    stiffness = fit.penalties * np.append(1, _PENALTY_IN_PROJECTION[kinds])
    return AdditiveFit(
        basis,
        fit.coefficients,
        fit.information,
        fit.penalties,
        stiffness,
        fit.freedom,
        published,
        fit.multiple,
    )


class _Estimate(NamedTuple):
    coefficients: Floats
    information: Floats
    penalties: Floats
    freedom: Floats
    multiple: Multiple


def _estimate(
    terms: NDArray,
    events: Flags | Floats,
    weights: Floats,
    coefficients: Floats,
    risks: Floats,
    offsets: Floats | float = 0.0,
    *,
    blocks: Integers,
    usual: Floats,
    light: Integers,
    published: Floats,
    progress: Progress,
) -> _Estimate:
    """Find the coefficients and their penalties, starting from these and the risks that they give.

    Terms of one block share a penalty. Lines are in even blocks, and bends in odd ones.
    """
    kinds, shared = blocks % 2, usual
    trust, penalties = _TRUST_IN_SHARED[kinds], np.concatenate([[1e-6], 1 / shared[kinds]])
    gain = np.inf
    for _ in range(_MOST_STEPS):
        progress.check()
        precisions = weights * risks * (1 - risks)
        # After a short step the information has hardly changed, and it is the dearest part.
        if gain > _SHORT_STEP * precisions.sum():
            information = _gram(terms, precisions, progress)
        gradient = terms @ (weights * (events - risks)).astype(np.float32)
        penalties[light] = penalties[light].clip(max=_LIGHT_PENALTY)
        targets = np.array([information @ coefficients + gradient, penalties * published])
        (proposed, followed), variances = _solve(information, penalties, targets)
        # What the published effects add to the marginal likelihood is quadratic in their multiple.
        multiple = weigh_evidence(targets[1] @ proposed, targets[1] @ (published - followed))
        proposed, centre = proposed + multiple.mean * followed, multiple.mean * published
        variances += multiple.variance * np.square(published - followed)
        step, freedom = proposed - coefficients, (1 - penalties * variances).clip(0)
        if (gain := step @ information @ step) < _SETTLED * max(1, len(terms) / 100):
            coefficients = proposed
            break
        # Far from the optimum a full step can overshoot: halve it while the slope has turned.
        before, change = np.array([coefficients, step], dtype=np.float32) @ terms
        for share in 0.5 ** np.arange(20):
            risks = sigmoid(before + share * change + offsets)
            moved = coefficients + share * step
            pull = penalties * (moved - centre)
            if (weights * (events - risks)) @ change - pull @ step > -0.5 * gain:
                break
        coefficients = moved
        free, squares = freedom[1:], np.square(coefficients - centre)[1:]
        left = usual * (1 - _EXPLAINED * multiple.chance)
        shared = (
            np.bincount(kinds, squares * penalties[1:] * shared[kinds], 2) + _TRUST_IN_USUAL * left
        ) / (np.bincount(kinds, free, 2) + _TRUST_IN_USUAL)
        penalties[1:] = (np.bincount(blocks, free)[blocks] + trust) / (
            np.bincount(blocks, squares)[blocks] + trust * shared[kinds]
        )
    return _Estimate(coefficients, information, penalties, freedom, multiple)


def _reconciled(
    at_horizon: _Estimate, over_time: _Estimate, light: Integers, published: Floats
) -> _Estimate:
    """Return the steadier fit over time, as far as the outcome at the horizon bears it out.

    The horizon sets its level and scale. Each term then moves to the horizon's own value as their
    gap outgrows chance (Hausman's test), as it does for an effect that is only early or only late.
    """
    information, penalties = at_horizon.information, over_time.penalties
    share = min(information[0, 0] / over_time.information[0, 0], 1.0)
    departures = at_horizon.coefficients - at_horizon.multiple.mean * published
    target = information @ at_horizon.coefficients + at_horizon.penalties * departures
    # The horizon has only a share of the information, so the same penalties shrink it further.
    metric = information + np.diag(share * penalties)
    target += share * penalties * over_time.multiple.mean * published
    axes = np.array([np.arange(len(target)) == 0, np.append(0, over_time.coefficients[1:])])
    steady = np.linalg.solve(axes @ metric @ axes.T + 1e-9 * np.eye(2), axes @ target) @ axes
    gaps, variances = _solve(information, penalties, target - metric @ steady)
    by_chance = np.maximum(variances - (1 - over_time.freedom) / penalties, 0.05 * variances)
    moves = gaps * gaps**2 / (gaps**2 + _EVIDENCE_FOR_HALF * by_chance)
    moves[light] = gaps[light]
    moves[0] = -(information[0, 1:] @ moves[1:]) / information[0, 0]
    return over_time._replace(coefficients=steady + moves, information=information / share)


def information_weights(outcomes: Outcomes) -> Floats:
    """Return the rows' weights, scaled down to as many independent patients as they are worth.

    Unequal weights and repeat visits tell less than their total suggests.
    """
    residuals = outcomes.events - outcomes.prevalence
    pulls = outcomes.row_weights * residuals
    together = max(np.square(outcomes.sum_by_patient(pulls)).sum(), pulls @ pulls)
    return outcomes.row_weights * (pulls @ residuals / together if together else 1.0)


def _gram(terms: NDArray, weights: Floats, progress: Progress) -> Floats:
    gram, roots = np.zeros((len(terms), len(terms))), np.sqrt(weights).astype(np.float32)
    for rows in progress.slices(len(weights), 4_096):
        scaled = terms[:, rows] * roots[rows]
        gram += scaled @ scaled.T
    return gram


def _solve(information: Floats, penalties: Floats, target: Floats) -> tuple[Floats, Floats]:
    """Return the penalised coefficients, for one target or for each, and their variances."""
    from scipy.linalg.lapack import dtrtri  # slow to import, and scoring does without it

    # Single precision can leave collinear terms a hair short of positive definite.
    ridge = penalties + 1e-6 * information.diagonal() * (np.arange(len(penalties)) > 0)
    root = dtrtri(np.linalg.cholesky(information + np.diag(ridge)).T, overwrite_c=True)[0]
    return (target @ root) @ root.T, np.einsum("ij,ij->i", root, root)
