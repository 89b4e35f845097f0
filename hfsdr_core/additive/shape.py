"""What a believable curve looks like: it turns at most once, and only where the data say so."""

import numpy as np

from hfsdr_core.arrays import Floats, Integers

_SLIGHT = 0.2  # of the main run
_EVIDENCE_FOR_TURN = 3.0  # a chi-square, on a curve that is already shrunk


def directions(heights: Floats) -> Integers:
    """Return 1 for each of (curves, knots) that never falls, -1 if it never rises, else 0."""
    steps = np.diff(heights, axis=1)
    return (steps >= -1e-12).all(axis=1).astype(int) - (steps <= 1e-12).all(axis=1)


def main_directions(heights: Floats) -> Integers:
    """Return each curve's direction, overlooking a slight run the other way."""
    steps = np.diff(heights, axis=1)
    rise, fall = steps.clip(0).sum(axis=1), -steps.clip(max=0).sum(axis=1)
    return (fall <= _SLIGHT * rise).astype(int) - (rise <= _SLIGHT * fall)


def count_turns(heights: Floats, slack: float = 1e-9) -> int:
    """Count how often a curve changes direction by more than `slack`."""
    legs, direction = 0, 0
    low = high = heights[0]
    for height in heights.tolist():
        low, high = min(low, height), max(high, height)
        moved = 1 if height - low > slack else -1 if high - height > slack else 0
        if moved:
            legs += moved != direction
            direction, low, high = moved, height, height
    return max(legs - 1, 0)


def isotonic(heights: Floats, weights: Floats) -> Floats:
    """Return the nearest curve that never falls: at each knot, the max-min of the runs' means.

    SciPy's function would add a tenth to a small study's time, just by being imported.
    """
    runs = np.triu(np.broadcast_to(weights, (len(weights),) * 2))  # (first knot, last knot)
    means = (runs * heights).cumsum(axis=1) / runs.cumsum(axis=1).clip(1e-300)
    least = np.minimum.accumulate(means[:, ::-1], axis=1)[:, ::-1]
    return np.where(runs > 0, least, -np.inf).max(axis=0)


def simplest_shape(heights: Floats, information: Floats) -> Floats:
    """Return the nearest curve that never turns, or that turns once if that fits clearly better.

    `information` is the precision that the data give to the height at each knot.
    """
    weights = information + 1e-6 * information.sum() + 1e-12

    def run(part: slice, rising: bool) -> Floats:
        sign = 1 if rising else -1
        return sign * isotonic(sign * heights[part], weights[part])

    def misfit(curve: Floats) -> float:
        return float(weights @ np.square(curve - heights))

    steady = min((run(slice(None), rising) for rising in (True, False)), key=misfit)
    if misfit(steady) <= _EVIDENCE_FOR_TURN:
        return steady
    rises = np.diff(heights) > 0
    turning = min(
        (
            np.concatenate([run(slice(at), rises[at - 1]), run(slice(at, None), rises[at])])
            for at in np.flatnonzero(rises[1:] != rises[:-1]) + 1
        ),
        key=misfit,
    )
    return turning if misfit(steady) - misfit(turning) > _EVIDENCE_FOR_TURN else steady
