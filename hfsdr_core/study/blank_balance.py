"""Weights under which it is of no use to a classifier to find out who was tested.

Drawing other patients' readings for the blanks is not enough. A drawn reading does not fit the
rest of its row, as a troponin may not fit the creatinine, and a flexible classifier sees that.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from hfsdr_core.arrays import Flags, Floats
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.logistic import fit_logistic, sigmoid

_CLEAR = 3.0  # a z score. A link that is weaker than this is too faint to be learnt indirectly.
_MOST_PATTERNS = 30
_FEWEST_KEPT = 20  # of each class
_HEAVIEST = 20.0  # so that no few rows decide the fit


def balance(outcomes: Outcomes, blank: Flags, log_odds: Callable[[], Floats]) -> Floats | None:
    """Return weights under which (rows, columns) blanks tell nothing, or None if they do not now.

    `log_odds` are a model's that cannot see who was tested. Each row's weight is the chance of
    its outcome by that model, over the chance once its blanks are known too.
    """
    patterns = _telling(blank[:, blank.any(axis=0)], outcomes)
    if not patterns.size:
        return None
    known = log_odds()[:, None]

    def chance_of_outcome(features: Floats) -> Floats:
        fit = fit_logistic(features, outcomes.events, 0.1, row_weights=outcomes.weights)
        risks = sigmoid(fit.intercept + features @ fit.weights)
        return np.where(outcomes.events, risks, 1 - risks).clip(1e-9)

    ratios = chance_of_outcome(known) / chance_of_outcome(np.hstack([known, patterns]))
    return ratios.clip(max=_HEAVIEST)


def weighted(outcomes: Outcomes, weights: Floats | None) -> Outcomes:
    """Return the outcomes with these weights on top of their own."""
    return (
        outcomes if weights is None else replace(outcomes, weights=outcomes.row_weights * weights)
    )


def thinned(outcomes: Outcomes, weights: Floats | None) -> Outcomes:
    """Keep each row with a chance in proportion to its weight, if enough are then left.

    Most of a tree's leaves, or of a patient's neighbours, would miss the few heavy rows.
    """
    if weights is None:
        return outcomes
    # Systematic sampling, since chance would bring back some of the link.
    order = np.lexsort((weights, outcomes.events))
    chances = (weights / np.quantile(weights, 0.95)).clip(max=1)
    kept = np.empty(len(weights), bool)
    kept[order] = np.diff(np.floor(0.5 + np.cumsum(chances[order])), prepend=0) > 0
    enough = min(outcomes[kept].class_sizes) >= _FEWEST_KEPT
    return weighted(outcomes, 1.0 * kept if enough else weights)


def _telling(blank: Flags, outcomes: Outcomes) -> Floats:
    """Return the different columns of blanks that go with the outcome, the clearest first."""
    residuals = outcomes.row_weights * (outcomes.events - outcomes.prevalence)
    share = blank.mean(axis=0)
    error = np.sqrt(residuals @ residuals * share * (1 - share)).clip(1e-9)
    scores = np.abs(residuals @ blank) / error
    # Columns that are blank together, as a category's levels or a panel's tests are, score alike.
    scores, firsts = np.unique(scores.round(9), return_index=True)
    return blank[:, firsts[scores > _CLEAR][::-1][:_MOST_PATTERNS]].astype(float)
