"""How a study's model does at a site, or in a period, that had no part in making it."""

import math
from dataclasses import dataclass

import numpy as np

from hfsdr_core.evaluation.calibration import calibration_intercept, calibration_slope
from hfsdr_core.evaluation.disclosure import SMALLEST_GROUP
from hfsdr_core.evaluation.intervals import Measure, Z, event_rate
from hfsdr_core.evaluation.predictions import Predictions
from hfsdr_core.evaluation.ranking import auc_measure, dense_ranks
from hfsdr_core.logistic import logit, sigmoid


@dataclass(frozen=True)
class SiteFigures:
    auc: Measure
    observed: Measure
    predicted: float
    intercept: Measure
    slope: Measure


@dataclass(frozen=True)
class SiteResult:
    site: str  # its name; a year and month for the latest patients; empty for the small sites
    rows: int
    patients: int
    figures: SiteFigures | None  # None where it, or the rest, was too small


@dataclass(frozen=True)
class SiteCheck:
    """The model's figures at each site that was left out, or in the latest patients."""

    column: str
    by_date: bool
    results: tuple[SiteResult, ...]
    searches: int | None = None  # for the kind of model; None if each part had its own

    @property
    def judged(self) -> list[SiteFigures]:
        return [each.figures for each in self.results if each.figures]


def site_figures(predictions: Predictions) -> SiteFigures | None:
    """Measure one site's predictions, unless too few of its patients are of either class."""
    if min(predictions.outcomes.class_sizes) < SMALLEST_GROUP:
        return None
    return SiteFigures(
        auc=auc_measure(predictions, dense_ranks(predictions.risks)),
        observed=event_rate(predictions),
        predicted=predictions.mean_risk,
        intercept=calibration_intercept(predictions),
        slope=calibration_slope(predictions),
    )


def pooled_auc(areas: list[Measure]) -> Measure:
    """Pool two or more sites' AUCs by DerSimonian and Laird's random effects, on their logits.

    The interval is Hartung and Knapp's, which allows for how little a few sites tell of their
    spread. Where they happen to agree it can shrink to nothing, so it is at least the usual one.
    """
    from scipy.special import stdtrit

    ends = np.array([(each.value, each.low, each.high) for each in areas]).clip(0.005, 0.995)
    values, lows, highs = logit(ends).T
    variances = np.maximum((highs - lows) / (2 * Z), 1e-3) ** 2
    weights = 1 / variances
    spread = weights @ (values - np.average(values, weights=weights)) ** 2
    between = max(spread - len(areas) + 1, 0) / (weights.sum() - weights @ weights / weights.sum())
    weights = 1 / (variances + between)
    centre = np.average(values, weights=weights)
    scatter = math.sqrt(weights @ (values - centre) ** 2 / (len(areas) - 1))
    margin = max(stdtrit(len(areas) - 1, 0.975) * scatter, Z) / math.sqrt(weights.sum())
    return Measure(*sigmoid(centre + margin * np.array([0, -1, 1])).tolist())
