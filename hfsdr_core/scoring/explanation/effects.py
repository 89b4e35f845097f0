"""What a model says about each input: its curve, and the contrasts that odds ratios are for.

The model is called as a black box, so all of this holds for any route and classifier.
"""

from dataclasses import dataclass

import numpy as np

from hfsdr_core.arrays import Floats
from hfsdr_core.model.card import QUANTILE_RANKS, Input
from hfsdr_core.model.model import Model
from hfsdr_core.model.uncertainty import risk_interval
from hfsdr_core.schema.units import from_model_unit, to_model_unit, units_of
from hfsdr_core.scoring.explanation.shapley import Curve, background
from hfsdr_core.scoring.typical import treatments

_CURVE_POINTS = 41
_ROUNDING = 1e-6


@dataclass(frozen=True, eq=False)
class MeanCurve(Curve):
    """The mean risk of many patients at each of several values of one input."""

    band: tuple[Floats, Floats] | None = None  # the ends of each risk's 95% interval


def with_curves(model: Model) -> list[int]:
    """Return the inputs to draw. A treatment marks who needed it, and would seem to do harm."""
    return sorted({*range(len(model.card.inputs))} - {*treatments(model)})


def mean_curves(model: Model, most: int) -> tuple[dict[int, MeanCurve], float]:
    """Return the `most` inputs' curves that move the risk furthest, and a scale's top for all."""
    screened, inputs = with_curves(model), model.card.inputs
    if len(screened) > 2 * most:
        ends = (
            [each.quantiles[0], each.quantiles[-1]]
            if each.quantiles
            else np.flatnonzero(each.shares)
            for each in (inputs[at] for at in screened)
        )
        reach = [
            np.ptp(contribution(model, at, np.array(own, float)))
            for at, own in zip(screened, ends, strict=True)
        ]
        screened = [screened[at] for at in np.argsort(reach)[-2 * most :]]
    curves = {at: mean_curve(model, at) for at in screened}
    widest = sorted(curves, key=lambda at: -np.ptp(curves[at].risks))[:most]
    highest = max((each.risks.max() for each in curves.values()), default=1)
    # A rare level's band may be far wider than any curve, and must not flatten them all.
    banded = max((each.band[1].max() for each in curves.values() if each.band), default=0)
    top = min(np.clip(1.04 * banded, 1.12 * highest, 1.7 * highest), 1.02)
    return {at: curves[at] for at in widest}, float(top)


def mean_curve(model: Model, column: int) -> MeanCurve:
    """Return the mean risk of made-up patients as one input moves over its usual range."""
    needed = model.card.inputs[column]
    if needed.measurement.levels:
        values = np.flatnonzero(needed.shares).astype(float)
    else:
        low, high = needed.quantiles[0], needed.quantiles[-1]
        values = np.linspace(
            *((low, high) if low < high else needed.trained or (low, high)), _CURVE_POINTS
        )
    others = background(model)
    patients = np.tile(others, (len(values), 1))
    patients[:, column] = np.repeat(values, len(others))
    risks = model.risks(patients).reshape(len(values), -1)
    means, uncertainty = risks.mean(axis=1), model.predictor.uncertainty
    if uncertainty is None:
        return MeanCurve(values, means)
    pulls = risks * (1 - risks) / (len(others) * means * (1 - means))[:, None]
    errors = uncertainty.error_of_mean(others, pulls, column, values)
    return MeanCurve(values, means, risk_interval(means, errors))


def typical_patient(model: Model) -> Floats:
    """Return each number's median, and each category's commonest level."""
    return np.array([each.usual for each in model.card.inputs], dtype=float)


def contribution(model: Model, column: int, values: Floats) -> Floats:
    """Return how far these values of one input move the typical patient's log-odds."""
    patients = np.tile(typical_patient(model), (len(values) + 1, 1))
    patients[1:, column] = values
    log_odds = model.predictor.log_odds(patients)
    return log_odds[1:] - log_odds[0]


def is_additive(model: Model) -> bool:
    """Return whether each input moves the log-odds alike whatever the others are."""
    if model.equation:
        return False
    patients = np.vstack([typical_patient(model), background(model, 16)])
    whole = model.predictor.log_odds(patients)
    parts = sum(contribution(model, at, values) for at, values in enumerate(patients.T))
    return bool(np.abs(whole - whole[0] - parts).max() < _ROUNDING)


def contrasts(needed: Input) -> list[tuple[float, float]]:
    """Return (reference, compared) values: a number's quartiles, or a level and each other one."""
    if needed.measurement.levels:
        levels = np.flatnonzero(needed.shares).tolist()
        reference = levels[0] if len(levels) == 2 else int(needed.usual)
        return [(reference, level) for level in levels if level != reference]
    for tail in (0.25, 0.1, 0.025):
        low, high = (_round_reading(needed, _quantile(needed, at)) for at in (tail, 1 - tail))
        if low < high:
            return [(low, high)]
    return [needed.trained] if needed.trained and needed.trained[0] < needed.trained[1] else []


def _quantile(needed: Input, rank: float) -> float:
    return float(np.interp(rank, QUANTILE_RANKS, needed.quantiles))


def _round_reading(needed: Input, value: float) -> float:
    """Round a value as people would state it, in the unit that they speak of it in."""
    measurement = needed.measurement
    unit = next(iter(units_of(measurement)), None)
    ends = np.array([value, needed.quantiles[0], needed.quantiles[-1]])
    reading, low, high = from_model_unit(measurement, ends, unit)
    decimals = -int(np.floor(np.log10((high - low or 1) / 5)))
    return float(to_model_unit(measurement, np.array([round(reading, decimals)]), unit)[0])
