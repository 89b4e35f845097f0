"""How well scores put patients with the outcome above those without."""

import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.evaluation.intervals import Measure, bounded, design_effect, wilson
from hfsdr_core.evaluation.predictions import Predictions


def auc(events: Flags, scores: Floats) -> float:
    """The area under the ROC curve; 0.5 where a class is absent."""
    cases, others = np.sort(scores[events]), np.sort(scores[~events])
    if not len(cases) or not len(others):
        return 0.5
    beaten = np.searchsorted(others, cases, "left") + np.searchsorted(others, cases, "right")
    return float(beaten.sum() / (2 * len(cases) * len(others)))


def placements(events: Flags, scores: Floats) -> Floats:
    """DeLong's placement values: the share of the other class that each row is rightly ranked
    against. Their mean over either class is the AUC."""
    return _placements(events, dense_ranks(scores))


def dense_ranks(scores: Floats) -> Integers:
    """Ranks from 0 in the shape of `scores`, shared by ties. Any part of them still ranks."""
    return np.unique(scores.ravel(), return_inverse=True)[1].reshape(scores.shape)


def auc_measure(predictions: Predictions, ranks: Integers) -> Measure:
    """The AUC of the pooled draws with DeLong's variance. `ranks` are those of the risks."""
    events = predictions.events
    cases, others = int(events.sum()), int((~events).sum())
    placed = _placements(events, ranks)
    shares = np.where(events, 1 / cases, 1 / others)
    value = float(placed.mean(axis=0) @ shares) / 2
    influence = (placed - value) * shares
    unbiased = np.where(events, cases / max(cases - 1, 1), others / max(others - 1, 1))
    variance = float(np.square(influence).mean(axis=0) @ unbiased)
    effect = design_effect(predictions, influence)
    return bounded(value, variance * effect, min(cases, others) / effect)


def average_precision(predictions: Predictions, ranks: Integers) -> Measure:
    """The area under the precision-recall steps, with the interval of a share of the events."""
    events = predictions.events
    cases, others = (counts[::-1] for counts in _counts(events, ranks))
    precision = (np.cumsum(cases) / np.cumsum(cases + others))[::-1]
    value = float(precision[ranks[:, events]].mean())
    effect = design_effect(predictions, (precision[ranks] - value) * events)
    return wilson(value, events.sum() / effect)


def _counts(events: Flags, ranks: Integers) -> tuple[Integers, Integers]:
    """The predictions of each class at each rank."""
    counts = np.bincount((2 * ranks + events).ravel(), minlength=2 * int(ranks.max()) + 2)
    return counts[1::2], counts[::2]


def _placements(events: Flags, ranks: Integers) -> Floats:
    cases, others = _counts(events, ranks)
    if not cases.any() or not others.any():
        return np.full(ranks.shape, 0.5)
    table = np.empty((len(cases), 2))
    table[:, 0] = 1 - (np.cumsum(cases) - cases / 2) / cases.sum()
    table[:, 1] = (np.cumsum(others) - others / 2) / others.sum()
    return table.ravel()[2 * ranks + events]
