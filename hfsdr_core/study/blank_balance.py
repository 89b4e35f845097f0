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
_HEAVIEST = 20.0  # so that no few rows decide the fit


def balanced(
    outcomes: Outcomes, blank: Flags, log_odds: Callable[[], Floats], *, thinned: bool
) -> Outcomes:
    """Weigh the rows so that their (rows, columns) blanks tell nothing more of the outcome.

    `log_odds` are a model's that cannot see who was tested. Each row's weight is the chance of
    its outcome by that model, over the chance once its blanks are known too. A vote among a
    few neighbours would mostly miss the rare heavy rows, so for that the rows are `thinned`: each
    is kept or dropped, with a chance in proportion to its weight.
    """
    patterns = _telling(blank[:, blank.any(axis=0)], outcomes)
    if not patterns.size:
        return outcomes
    known = log_odds()[:, None]

    def chance_of_outcome(features: Floats) -> Floats:
        fit = fit_logistic(features, outcomes.events, 0.1, row_weights=outcomes.weights)
        risks = sigmoid(fit.intercept + features @ fit.weights)
        return np.where(outcomes.events, risks, 1 - risks).clip(1e-9)

    ratios = chance_of_outcome(known) / chance_of_outcome(np.hstack([known, patterns]))
    ratios = ratios.clip(max=_HEAVIEST)
    if thinned:
        chances = np.random.default_rng(0).random(len(ratios))
        ratios = 1.0 * (chances < ratios / np.quantile(ratios, 0.95))
    return replace(outcomes, weights=outcomes.row_weights * ratios)


def _telling(blank: Flags, outcomes: Outcomes) -> Floats:
    """Return the different columns of blanks that go with the outcome, the clearest first."""
    residuals = outcomes.row_weights * (outcomes.events - outcomes.prevalence)
    share = blank.mean(axis=0)
    error = np.sqrt(residuals @ residuals * share * (1 - share)).clip(1e-9)
    scores = np.abs(residuals @ blank) / error
    # Columns that are blank together, as a category's levels or a panel's tests are, score alike.
    scores, firsts = np.unique(scores.round(9), return_index=True)
    return blank[:, firsts[scores > _CLEAR][::-1][:_MOST_PATTERNS]].astype(float)
