"""The final fit: a candidate on all the training rows, turned into a model's parts."""

import math

import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from hfsdr_core.arrays import Floats
from hfsdr_core.learning.estimators import Classifier
from hfsdr_core.learning.task import Task
from hfsdr_core.model.card import QUANTILE_RANKS, Input
from hfsdr_core.model.predictor import Predictor, calibrated
from hfsdr_core.model.record import Candidate
from hfsdr_core.progress import Progress
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.study.bench import FINAL, Bench
from hfsdr_core.study.trial import calibration

_CHECKED_ROWS = 300


def fit_predictor(bench: Bench, candidate: Candidate, progress: Progress) -> Predictor:
    """Fit the classifier, fold the stages into arrays, and check that nothing was lost."""
    fold, trial, route = bench.final, bench.trials[candidate], candidate.route
    columns = fold.columns(candidate)
    classifier = Classifier(candidate.classifier, trial.grid[trial.best], bench.settings.seed)
    task = Task(
        fold.features(route).training[:, columns], fold.events, bench.settings.seed, progress
    )
    classifier.fit(task.features, task.events, progress)
    intercept, slope = calibration(bench.events, trial.best_scores)
    line = slope * np.array(bench.common_scale(FINAL, candidate.classifier, task)) + [intercept, 0]

    standard, *stretch = fold.scalers
    centre, scale = standard.mean_, standard.scale_ / math.prod(each.scale_ for each in stretch)
    encoding = fold.cleaner.encoding_
    if route == "components":
        front = encoding, centre, scale, fold.pca.components_[columns].T
    else:
        front = encoding.only(columns), centre[columns], scale[columns], None
    predictor = Predictor(*front, classifier.scorer_, line)

    values = bench.cohort.values[fold.rows[:_CHECKED_ROWS]]
    keep = FunctionTransformer(np.take, kw_args={"indices": columns, "axis": 1})
    pipeline = make_pipeline(*fold.stages(route), keep, classifier)
    expected = calibrated(pipeline.decision_function(values), *line)
    if not np.allclose(predictor.risks(values[:, bench.needed(candidate)]), expected, atol=1e-6):
        raise ArithmeticError("The stored model does not give the fitted estimator's risks.")
    return predictor


def describe_input(measurement: Measurement, readings: Floats) -> Input:
    """Rounded, so that no figure is one patient's reading."""
    known = readings[~np.isnan(readings)]
    if measurement.kind is Kind.CATEGORY:
        counts = np.bincount(known.astype(int), minlength=len(measurement.levels))
        counts += not len(known)  # where nobody was measured, no level is likelier than another
        return Input(measurement, shares=tuple((counts / counts.sum()).tolist()))
    low, *quantiles, high = np.quantile(
        known if len(known) else [0.0], [0, *QUANTILE_RANKS, 1], method="nearest"
    )
    step = _round_step((quantiles[-1] - quantiles[0] or high - low or 1) / 10)
    floor, ceiling = measurement.possible or (-math.inf, math.inf)

    def tidy(value: float) -> float:
        return float(min(max(float(f"{value:.12g}"), floor), ceiling))

    return Input(
        measurement,
        trained=(tidy(math.floor(low / step) * step), tidy(math.ceil(high / step) * step)),
        quantiles=tuple(tidy(round(each * 5 / step) * step / 5) for each in quantiles),
    )


def _round_step(about: float) -> float:
    """The first of 1, 2, 5, 10, 20 ... times a power of ten that reaches `about`."""
    power = 10.0 ** math.floor(math.log10(about))
    return next(power * each for each in (1, 2, 5, 10) if power * each >= about * (1 - 1e-9))
