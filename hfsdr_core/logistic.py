"""Logistic regression by Newton's method.

A study fits thousands of small, closely related models. From a warm start each takes two or
three matrix products, where a general solver spends longer than that on checking its input.
"""

from dataclasses import dataclass

import numpy as np

from hfsdr_core.arrays import Flags, Floats

_MOST_STEPS = 50
# Convergence is quadratic, so the step taken at this gain per row leaves about its square.
_SMALL_GAIN = 1e-7
_LONGEST_ODDS = 80  # their exponential fits in single precision


def sigmoid(logits: Floats) -> Floats:
    return 1 / (1 + np.exp(np.minimum(-logits, _LONGEST_ODDS)))


def logit(risks: Floats) -> Floats:
    return np.log(risks) - np.log1p(-risks)


@dataclass(frozen=True)
class LogisticFit:
    coefficients: Floats  # (columns + 1,), the intercept first
    information: Floats  # the penalised Hessian; its inverse is the covariance

    @property
    def intercept(self) -> float:
        return float(self.coefficients[0])

    @property
    def weights(self) -> Floats:
        return self.coefficients[1:]


def fit_logistic(
    features: Floats,
    events: Flags,
    penalty: float = 1.0,
    *,
    start: Floats | None = None,
    offset: Floats | None = None,
    row_weights: Floats | None = None,
) -> LogisticFit:
    """Minimise the log loss plus `penalty` / 2 times the squared weights (`penalty` is 1 / C).

    `features` is (rows, columns), and may have no columns. The intercept is not penalised.
    """
    rows, columns = features.shape
    design = np.ones((columns + 1, rows))
    design[1:] = features.T
    ridge = np.full(columns + 1, penalty + 1e-9)
    ridge[0] = 1e-9
    counts = np.ones(rows) if row_weights is None else row_weights
    shift = 0.0 if offset is None else offset
    targets = events.astype(float)

    def evaluate(coefficients: Floats) -> tuple[Floats, Floats]:
        risks = sigmoid(coefficients @ design + shift)
        return risks, design @ (counts * (risks - targets)) + ridge * coefficients

    coefficients = np.zeros(columns + 1) if start is None else start
    risks, gradient = evaluate(coefficients)
    for _ in range(_MOST_STEPS):
        weighted = design * np.sqrt(counts * risks * (1 - risks))
        information = weighted @ weighted.T + np.diag(ridge)
        step = np.linalg.solve(information, gradient)
        gain = gradient @ step
        if gain < _SMALL_GAIN * counts.sum():
            coefficients = coefficients - step
            break
        # Far from the optimum a full step can overshoot: halve it while the slope has turned.
        for _ in range(40):
            risks, gradient = evaluate(coefficients - step)
            if gradient @ step > -0.5 * gain:
                break
            step, gain = step / 2, gain / 2
        coefficients = coefficients - step
    return LogisticFit(coefficients, information)
