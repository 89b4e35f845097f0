"""95% intervals that count each patient once, however many draws and rows they have."""

import math
from dataclasses import dataclass

import numpy as np

from hfsdr_core.arrays import Floats
from hfsdr_core.evaluation.predictions import Predictions

Z = 1.959963984540054


@dataclass(frozen=True)
class Measure:
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float


def normal(value: float, variance: float) -> Measure:
    margin = Z * math.sqrt(max(variance, 0.0))
    return Measure(float(value), float(value - margin), float(value + margin))


def wilson(share: float, count: float) -> Measure:
    """A share of `count` independent patients. With none, nothing is known of it."""
    share = min(max(float(share), 0.0), 1.0)
    if count <= 0:
        return Measure(share, 0.0, 1.0)
    pull = Z * Z / float(count)
    centre = (share + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull)
    low, high = max(centre - margin, 0.0), min(centre + margin, 1.0)
    return Measure(share, min(low, share), max(high, share))


def bounded(value: float, variance: float, fewest: float) -> Measure:
    """A figure between 0 and 1, as a share of however many patients would give its variance.

    A sample without spread, such as a perfect ranking, is not certain: it counts as `fewest`.
    """
    return wilson(value, value * (1 - value) / variance if variance > 1e-18 else fewest)


def design_effect(predictions: Predictions, influence: Floats) -> float:
    """How many times a statistic's variance is that of one draw of independent rows.

    `influence` (draws, rows) is each prediction's pull on the statistic, on any scale.
    """
    if predictions.patients is None:
        return predictions.inflation
    patients, alone = predictions.patients, float(np.square(influence).sum())
    if alone > 1e-18:
        together = sum(np.square(np.bincount(patients, draw)).sum() for draw in influence)
    else:
        # No spread to learn from: take a patient's rows to be copies.
        together, alone = np.square(np.bincount(patients)).sum(), len(patients)
    return predictions.inflation * max(float(together) / alone, 1.0)


def mean_of(predictions: Predictions, terms: Floats) -> Measure:
    """The mean of (draws, rows) terms that lie between 0 and 1."""
    rows, value = terms.shape[1], float(terms.mean())
    influence = terms - value
    effect = design_effect(predictions, influence)
    variance = float(np.square(influence).mean()) / max(rows - 1, 1)
    return bounded(value, variance * effect, rows / effect)


def event_rate(predictions: Predictions) -> Measure:
    events = predictions.events
    rate = float(events.mean())
    return wilson(rate, len(events) / design_effect(predictions, events[None] - rate))
