"""Cross-validated logistic regression on many subsets of the measurements at once.

Every subset and fold is one row of a few large matrix products, with zero weight on the columns
and rows that it leaves out. They all descend together by preconditioned conjugate gradients.
"""

from typing import Literal

import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.evaluation.ranking import auc
from hfsdr_core.logistic import logit, sigmoid
from hfsdr_core.progress import Progress
from hfsdr_core.selection.sample import Sample

Scoring = Literal["log-loss", "auc", "accuracy", "f1"]

_PENALTY = 1.0  # scikit-learn's C = 1
_CELLS = 120_000  # of a batch, so that it stays in the processor's cache
_MOST_STEPS = 60
_SMALL_GAIN = 2e-7  # per row: the step that is taken at this gain leaves next to none


class SubsetScorer:
    """Call it with (subsets, groups) flags for each subset's mean score over the folds.

    Higher is better, so the log loss is negated. Accuracy is taken at a risk of 0.5, and F1 at
    the prevalence if that is lower, as few patients reach 0.5 where events are rare.
    """

    def __init__(
        self,
        sample: Sample,
        rng: np.random.Generator,
        progress: Progress,
        scoring: Scoring = "log-loss",
        folds: int = 5,
    ) -> None:
        outcomes = sample.outcomes
        folds = min(folds, outcomes.count_patients())
        self.fold_of = outcomes.folds(folds, rng)
        self.sample, self._scoring, self.progress = sample, scoring, progress
        held_out = self.fold_of == np.arange(folds)[:, None]
        self._training = (~held_out * outcomes.row_weights).astype(np.float32)
        judged = held_out * outcomes.row_weights
        self._fold_means = judged.T / judged.sum(axis=1)
        self._signs = np.where(outcomes.events, 1, -1).astype(np.float32)
        self._design = np.ones((len(sample.groups) + 1, sample.rows), dtype=np.float32)
        self._design[1:] = sample.values.T
        self._ridge = np.full(len(self._design), _PENALTY, dtype=np.float32)
        self._ridge[0] = 1e-6
        self._base_logit = float(logit(np.array(outcomes.prevalence)))
        self._start = np.zeros((folds, len(self._design)), dtype=np.float32)
        self._start[:, 0] = self._base_logit
        self._curvature = self._curvature_at(np.full(sample.rows, outcomes.prevalence))

    def start_from(self, subset: Flags) -> None:
        """Let later fits begin at this subset's, from which its neighbours are a step or two."""
        columns, weights, logits = self._fit(subset[None], _MOST_STEPS)
        self._start[:] = 0
        self._start[:, columns] = weights[0]
        self._curvature = self._curvature_at(sigmoid(logits[0]))

    def _curvature_at(self, risks: Floats) -> Floats:
        """Return the Hessian of the loss at these risks, on a fold's share of the rows."""
        spreads = np.sqrt(self._training.mean(axis=0) * risks * (1 - risks), dtype=np.float32)
        scaled = self._design * spreads
        return (scaled @ scaled.T).astype(float) + np.diag(self._ridge)

    def __call__(self, subsets: Flags, steps: int = _MOST_STEPS) -> Floats:
        batch = max(1, _CELLS // max(self._training.size, self._curvature.size // 4))
        batches = (subsets[at : at + batch] for at in range(0, len(subsets), batch))
        return np.concatenate([self._judge(self._fit(each, steps)[2]) for each in batches])

    def _fit(self, subsets: Flags, steps: int) -> tuple[Flags, Floats, Floats]:
        """Return the columns in use, their weights, and the (subsets, rows) held-out logits."""
        used = np.ones((len(subsets), len(self._design)), dtype=bool)
        used[:, 1:] = subsets[:, self.sample.groups]
        columns = np.asarray(used.any(axis=0))
        used, design, ridge = used[:, columns], self._design[columns], self._ridge[columns]
        both = used[:, :, None] & used[:, None, :]
        curvature = np.where(both, self._curvature[np.ix_(columns, columns)], np.eye(len(design)))
        preconditioner = (np.linalg.inv(curvature) * both).astype(np.float32)

        shape = (len(subsets), len(self._training), -1)  # and then columns, or rows
        weights = self._start[:, columns] * used[:, None]
        logits = (weights.reshape(-1, len(design)) @ design).reshape(shape)
        pull = (self._training * (self._signs > 0)) @ design.T
        direction, last_descent = np.zeros_like(weights), np.zeros_like(weights)
        last_gain = np.ones(shape[:2], dtype=np.float32)
        for _ in range(steps):
            self.progress.check()
            risks = sigmoid(logits)
            counted = risks * self._training
            push = (counted.reshape(-1, design.shape[1]) @ design.T).reshape(shape)
            slope = pull - push - ridge * weights
            descent = slope @ preconditioner
            gain = np.vecdot(slope, descent)
            carried = np.maximum(gain - np.vecdot(slope, last_descent), 0) / (last_gain + 1e-12)
            direction = descent + carried[..., None] * direction
            last_descent, last_gain = descent, gain

            change = (direction.reshape(-1, len(design)) @ design).reshape(shape)
            counted *= np.subtract(1, risks, out=risks)
            counted *= change
            bend = np.vecdot(counted, change) + np.vecdot(ridge * direction, direction)
            step = np.vecdot(slope, direction) / (bend + 1e-12)
            # Where the classes nearly separate, the loss is flat and Newton's step far too long.
            reach = 2 / np.sqrt(np.vecdot(change, change) / design.shape[1] + 1e-12)
            step = np.clip(step, -reach, reach)[..., None]
            weights += step * direction
            change *= step
            logits += change
            if gain.max() < _SMALL_GAIN * design.shape[1]:
                break
        return columns, weights, logits[:, self.fold_of, np.arange(design.shape[1])]

    def _judge(self, logits: Floats) -> Floats:
        outcomes, means = self.sample.outcomes, self._fold_means
        events = outcomes.events
        if self._scoring == "log-loss":
            margins = logits * self._signs
            by_fold = (np.minimum(margins, 0) - np.log(1 + np.exp(-np.abs(margins)))) @ means
        elif self._scoring == "auc":
            folds = [(outcomes[at], at) for at in means.T > 0]
            by_fold = np.array([[auc(fold, own[at]) for fold, at in folds] for own in logits])
        elif self._scoring == "accuracy":
            by_fold = ((logits > 0) == events) @ means
        else:
            called = logits > min(self._base_logit, 0.0)
            either = called @ means + events @ means
            by_fold = 2 * ((called & events) @ means) / np.maximum(either, 1e-12)
        # Rounded, so that subsets with the same counts tie exactly.
        return by_fold.mean(axis=1).round(12)


def leading_subsets(ranking: Integers, count: int) -> Flags:
    """Return (len(ranking), count) flags for the first one, the first two, and so on."""
    subsets = np.zeros((len(ranking), count), dtype=bool)
    subsets[:, ranking] = np.tri(len(ranking), dtype=bool)
    return subsets
