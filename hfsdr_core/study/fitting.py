"""The final fit: a candidate on all the training rows, turned into a model's parts."""

import math

import numpy as np

from hfsdr_core.arrays import Floats
from hfsdr_core.evaluation.disclosure import SMALLEST_GROUP, level_shares
from hfsdr_core.learning.classifiers import CLASSIFIERS
from hfsdr_core.learning.steps import Calibration
from hfsdr_core.model.card import QUANTILE_RANKS, Input
from hfsdr_core.model.predictor import Predictor
from hfsdr_core.model.record import Candidate
from hfsdr_core.progress import Progress
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.study.cross_validation import CrossValidation
from hfsdr_core.study.evaluation import common_scale
from hfsdr_core.study.prepared_fold import PreparedFold
from hfsdr_core.tables.meaning.missing_codes import far_values


def fit_predictor(cv: CrossValidation, candidate: Candidate, progress: Progress) -> Predictor:
    """Fit the classifier with its best setting, and calibrate it by its out-of-fold scores."""
    return cv.once(candidate, lambda: fit_in(cv.final, cv, candidate, progress))


def fit_in(
    fold: PreparedFold, cv: CrossValidation, candidate: Candidate, progress: Progress
) -> Predictor:
    """Fit a candidate on any fold's rows, with the setting and the calibration found in `cv`."""
    out_of_fold = cv.scores[candidate]
    task = fold.task(candidate, progress)
    (scorer,) = CLASSIFIERS[candidate.classifier].fit(task, [out_of_fold.grid[out_of_fold.best]])
    scale = Calibration(np.array(common_scale(fold, candidate.classifier, task)))
    calibration = out_of_fold.calibration(out_of_fold.best_scores, cv.outcomes).after(scale)
    return Predictor((*fold.steps(candidate, progress), scorer, calibration))


def describe_input(measurement: Measurement, readings: Floats) -> Input:
    """Describe an input's spread, rounded so that no figure is one patient's reading."""
    known = readings[~np.isnan(readings)]
    if measurement.kind is Kind.CATEGORY:
        return Input(measurement, shares=level_shares(known.astype(int), len(measurement.levels)))
    known = np.sort(known) if len(known) else np.zeros(1)
    if measurement.possible is None:
        # A few wild values, such as a pulse of 1000, must not vouch for their like.
        values, rows = np.unique(known, return_counts=True)
        if rows[far := far_values(values, rows)].sum() < SMALLEST_GROUP:
            known = np.repeat(values[~far], rows[~far])
    low, high = known[0], known[-1]
    inward = min(SMALLEST_GROUP - 1, (len(known) - 1) // 2)
    shared_low, shared_high = known[inward], known[-1 - inward]
    quantiles = np.quantile(known, QUANTILE_RANKS, method="nearest").clip(shared_low, shared_high)
    step = _round_step((quantiles[-1] - quantiles[0] or high - low or 1) / 10)
    # The farther an extreme stands from the next few patients, the more roughly it is told.
    below, above = (
        _round_step(max(step, gap / 4)) for gap in (shared_low - low, high - shared_high)
    )
    floor, ceiling = measurement.possible or (-math.inf, math.inf)

    def tidy(value: float) -> float:
        return float(min(max(float(f"{value:.12g}"), floor), ceiling))

    return Input(
        measurement,
        trained=(tidy(math.floor(low / below) * below), tidy(math.ceil(high / above) * above)),
        quantiles=tuple(tidy(round(each * 5 / step) * step / 5) for each in quantiles),
    )


def _round_step(about: float) -> float:
    """Return the first of 1, 2 and 5 times a power of ten that reaches `about`."""
    power = 10.0 ** math.floor(math.log10(about))
    return next(power * each for each in (1, 2, 5, 10) if power * each >= about * (1 - 1e-9))
