"""An additive model as points to add up on one page, with what the rounding loses."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.errors import InputError
from hfsdr_core.evaluation.characteristics import in_everyday_unit
from hfsdr_core.language import tr, with_minus
from hfsdr_core.logistic import sigmoid
from hfsdr_core.model.model import Model
from hfsdr_core.schema.levels import level_words
from hfsdr_core.schema.units import to_model_unit
from hfsdr_core.scoring.explanation.effects import contribution, is_additive, typical_patient
from hfsdr_core.scoring.explanation.shapley import background
from hfsdr_core.scoring.typical import treatments

# What one page holds.
_COLUMNS, _LINES = 4, 36
TOTALS_A_ROW, _ROWS_OF_TOTALS = 15, 8
_MOST_INPUTS = 24
_POINT_SIZES = np.geomspace(0.02, 0.6, 50)  # in log-odds
_MOST_STEPS = 400  # between the round values at which a band may start
_PATIENTS_TRIED = 2_000


@dataclass(frozen=True)
class Scale:
    """One input's lines on the chart."""

    heading: str
    lines: tuple[tuple[str, int], ...]  # the values in words, and their points


@dataclass(frozen=True)
class RiskTable:
    """The risk for each total from 0, among patients who have the same treatment.

    A treatment earns no points. They would mark who needed it, and be read as its harm.
    """

    heading: str  # empty for a model that takes no treatment
    risks: tuple[str, ...]
    first_flagged: int  # the least total whose risk reaches the threshold


@dataclass(frozen=True)
class PointsChart:
    columns: tuple[tuple[Scale, ...], ...]
    tables: tuple[RiskTable, ...]
    # The gaps to the model's own risk, as shares: the mean, the 95th centile, and a bound.
    usual_error: float
    high_error: float
    worst_error: float


@dataclass(frozen=True, eq=False)
class _Steps:
    """An input cut into its levels, or into steps between round values."""

    edges: Floats  # in the unit that people use; none for a category
    least: Floats  # the least and the most that a value in each step adds to the log-odds
    most: Floats

    def points(self, size: float) -> Integers:
        middle = (self.least + self.most) / 2
        return np.rint((middle - middle.min()) / size).astype(int)

    @property
    def base(self) -> float:
        """Return the log-odds that 0 points stand for."""
        return float((self.least + self.most).min() / 2)


def has_points_chart(model: Model) -> bool:
    """Return whether the model is additive, and has few enough inputs for a page."""
    tables = math.prod(len(model.measurements[at].levels) for at in _strata(model))
    fits = len(model.card.inputs) <= _MOST_INPUTS and tables <= _ROWS_OF_TOTALS
    return fits and is_additive(model)


def points_chart(model: Model) -> PointsChart:
    """Return the finest chart that fits on a page."""
    if has_points_chart(model):
        steps = [_steps(model, at) for at in range(len(model.card.inputs))]
        strata = _strata(model)
        tables = math.prod(len(steps[at].least) for at in strata)
        for size in _POINT_SIZES:
            points = {at: each.points(size) for at, each in enumerate(steps) if at not in strata}
            totals = 1 + sum(each.max() for each in points.values())
            if totals > TOTALS_A_ROW * (_ROWS_OF_TOTALS // tables):
                continue
            scales = [_scale(model, at, steps[at], own) for at, own in points.items()]
            if columns := _in_columns(scales, _LINES - 2 * tables * bool(strata)):
                return _chart(model, steps, size, columns)
    if model.card.appraisal.interacting:
        raise InputError(
            tr(
                "This model has no points chart, as the effects of its inputs depend on each other."
            ),
            tr('Train it again with "Allow interactions" off, or with --set interactions=false.'),
        )
    raise InputError(
        "This model has no points chart: that takes an additive or linear model whose inputs fit "
        "on one page.",
        "Choose the additive model or logistic regression, on fewer inputs if need be.",
    )


def error_words(chart: PointsChart) -> str:
    """Say how far the chart's risk can be from the model's."""
    return tr(
        "Because points are rounded, the chart's risk differs from the app's by {usual:.1f} "
        "percentage points on average. The difference is under {high} for 95 of 100 patients, and "
        "never more than {worst} for values on the chart.",
        usual=100 * chart.usual_error,
        high=math.ceil(100 * chart.high_error),
        worst=math.ceil(100 * chart.worst_error),
    )


def _strata(model: Model) -> list[int]:
    """Return the treatments, by which the tables of risk differ."""
    return [at for at in treatments(model) if model.measurements[at].levels]


def _tables(
    model: Model, points: list[Integers], risks: tuple[str, ...], first_flagged: int
) -> tuple[RiskTable, ...]:
    """Cut the risks of all totals into a table for each set of treatments."""
    strata = _strata(model)
    totals = 1 + sum(each.max() for at, each in enumerate(points) if at not in strata)
    choices = [
        [
            (f"{model.measurements[at].shown}: {words}", int(own))
            for words, own in zip(level_words(model.measurements[at]), points[at], strict=True)
        ]
        for at in strata
    ]
    tables = []
    for chosen in product(*choices):
        start = sum(own for _, own in chosen)
        heading = "; ".join(words for words, _ in chosen)
        tables.append(RiskTable(heading, risks[start : start + totals], first_flagged - start))
    return tuple(tables)


def _steps(model: Model, column: int) -> _Steps:
    needed = model.card.inputs[column]
    if needed.trained is None:
        added = contribution(model, column, np.arange(len(needed.shares), dtype=float))
        return _Steps(np.empty(0), added, added)
    (low, high), unit = in_everyday_unit(needed.measurement, np.array(needed.trained))
    step = 10.0 ** math.ceil(math.log10((high - low or 1) / _MOST_STEPS))
    if step < 1 <= (high - low) / 25:
        step = 1.0
    edges = step * np.arange(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 2)
    # Each step's ends and three values between them.
    within = edges[:-1, None] + np.linspace(0, step, 5)
    values = to_model_unit(needed.measurement, within.ravel(), unit or None)
    added = contribution(model, column, values).reshape(within.shape)
    return _Steps(edges, added.min(axis=1), added.max(axis=1))


def _scale(model: Model, column: int, steps: _Steps, points: Integers) -> Scale:
    needed = model.card.inputs[column]
    measurement = needed.measurement
    if measurement.levels:
        lines = zip(level_words(measurement), points.tolist(), needed.shares, strict=True)
        return Scale(measurement.shown, tuple((words, own) for words, own, share in lines if share))
    starts = np.flatnonzero(np.diff(points, prepend=-1))
    edges = [with_minus(f"{edge:z.10g}") for edge in steps.edges[[*starts, -1]].round(9)]
    unit = in_everyday_unit(measurement, np.empty(0))[1]
    return Scale(
        measurement.shown if unit in measurement.shown else f"{measurement.shown} ({unit})",
        tuple(
            (f"{edges[at]} to < {edges[at + 1]}", int(points[start]))
            for at, start in enumerate(starts)
        ),
    )


def _in_columns(scales: list[Scale], lines: int) -> tuple[tuple[Scale, ...], ...]:
    """Deal the scales into the page's columns, longest first; return none if they do not fit."""
    columns: list[list[Scale]] = [[] for _ in range(_COLUMNS)]

    def height(column: list[Scale]) -> int:
        return sum(len(each.lines) + 2 + len(each.heading) // 24 for each in column)

    for scale in sorted(scales, key=lambda each: -len(each.lines)):
        min(columns, key=height).append(scale)
    return () if max(map(height, columns)) > lines else tuple(map(tuple, columns))


def _chart(
    model: Model, steps: list[_Steps], size: float, columns: tuple[tuple[Scale, ...], ...]
) -> PointsChart:
    points = [each.points(size) for each in steps]
    typical = model.predictor.log_odds(typical_patient(model)[None])[0]
    base = typical + sum(each.base for each in steps)
    exact = sigmoid(base + size * np.arange(1 + sum(each.max() for each in points)))
    printed = np.where(exact < 0.0995, exact.round(3), exact.round(2)).clip(0.001, 0.99)

    patients = background(model, _PATIENTS_TRIED)
    totals = np.zeros(len(patients), int)
    over = under = 0.0
    for measurement, values, own, given in zip(
        model.measurements, patients.T, steps, points, strict=True
    ):
        places = values.astype(int)
        if len(own.edges):
            readings = in_everyday_unit(measurement, values)[0]
            places = (np.searchsorted(own.edges, readings, "right") - 1).clip(0, len(given) - 1)
        totals += given[places]
        charted = own.base + size * given
        over, under = over + (own.most - charted).max(), under + (charted - own.least).max()
    errors = np.abs(printed[totals] - model.risks(patients))
    log_odds = base + size * np.arange(len(exact))
    bounds = sigmoid(log_odds + over) - printed, printed - sigmoid(log_odds - under)
    risks = tuple(
        "< 0.1%" if true < 0.0005 else "> 99%" if true > 0.995 else f"{risk:.{int(risk < 0.0995)}%}"
        for true, risk in zip(exact, printed, strict=True)
    )
    return PointsChart(
        columns=columns,
        tables=_tables(model, points, risks, int(np.searchsorted(exact, model.card.threshold))),
        usual_error=float(errors.mean()),
        high_error=float(np.quantile(errors, 0.95)),
        worst_error=float(np.max(bounds)),
    )
