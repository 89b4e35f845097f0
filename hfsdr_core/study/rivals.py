"""Finding the scores that a model has to beat, and holding it against each."""

from collections.abc import Iterable, Iterator

import numpy as np

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.errors import InputError
from hfsdr_core.evaluation.disclosure import SMALLEST_GROUP
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.evaluation.predictions import Predictions
from hfsdr_core.evaluation.ranking import auc
from hfsdr_core.evaluation.rival import Rival, judge_rival
from hfsdr_core.language import quoted
from hfsdr_core.model.appraisal import Omission, WhyOmitted
from hfsdr_core.model.equations.published import published_model
from hfsdr_core.model.model import Model
from hfsdr_core.schema.columns import Measurement
from hfsdr_core.schema.spelling import parse_number
from hfsdr_core.schema.terms import says
from hfsdr_core.tables.cohort import Cohort
from hfsdr_core.tables.meaning.risk_scores import FEWEST_VALUES
from hfsdr_core.validation.applicable_equations import equation_risks, fitting_equations

_MATCHES_MODEL = 0.01  # of AUC
_ROWS_FOR_SCREENING = 5_000
_FURTHEST_MEAN = 4  # times the observed rate, or its inverse, for a mean risk


def check_named_equations(cohort: Cohort) -> None:
    """Refuse, before any fitting, an equation that is unknown or whose inputs the table lacks."""
    if context := cohort.context:
        for address in context.equations:
            equation_risks(published_model(address), context.table)


def find_rivals(
    model: Model, cohort: Cohort, rows: Integers, predictions: Predictions
) -> tuple[tuple[Rival, ...], tuple[Omission, ...]]:
    """Compare the `predictions` for these unseen rows with every score that the table allows.

    Also return why each other published equation could not be compared.
    """
    context, threshold = cohort.context, model.card.threshold
    if context is None:
        return (), ()
    context = context.take(rows)

    def of_column(measurement: Measurement, readings: Floats) -> Rival | None:
        scores, are_risks, inverted = _as_scores(measurement, readings, predictions.outcomes)
        return judge_rival(
            predictions,
            scores,
            threshold,
            are_risks=are_risks,
            inverted=inverted,
            name=measurement.name,
            label=measurement.shown,
        )

    def of_equation(published: Model) -> Rival | None:
        assert published.equation
        risks = equation_risks(published, unseen)
        return judge_rival(
            predictions,
            risks,
            threshold,
            are_risks=True,
            is_equation=True,
            name=published.equation.address,
            label=published.name,
        )

    def unasked(published: Model) -> Rival | Omission:
        try:
            return of_equation(published) or Omission(published.name, WhyOmitted.TOO_FEW)
        except InputError:  # a question about its inputs is no reason to stop the study
            return Omission(published.name, WhyOmitted.UNREADABLE)

    named_equations = [published_model(address) for address in context.equations]
    fitting, unfit = fitting_equations(context.table, context.country)
    if named_equations or fitting:
        unseen = context.table.take(context.rows)
    measurements, values = context.read(context.scores)
    named = [*map(of_column, measurements, values.T), *map(of_equation, named_equations)]
    labels = (*(each.shown for each in measurements), *(each.name for each in named_equations))
    for label, rival in zip(labels, named, strict=True):
        # A column that is compared with only because of its name must not stop the study.
        if rival is None and not says("risk_score", label):
            raise InputError(
                f"{quoted(label)} gives a score to fewer than {SMALLEST_GROUP} of the unseen "
                "patients with the outcome, or of those without, so the model cannot be compared "
                "with it.",
                "Check its column and whom it is meant for, or do not compare with it.",
            )
    found = [
        *(
            of_column(cohort.measurements[at], cohort.values[rows, at])
            for at in _likely_scores(model, cohort, rows, predictions)
        ),
        *(unasked(each) for each in fitting if each.name not in labels),
    ]
    every = (*named, *found, *unfit)
    return (
        tuple(each for each in every if isinstance(each, Rival)),
        tuple(e for e in every if isinstance(e, Omission) and not _is_among(e, named_equations)),
    )


def _is_among(omission: Omission, compared: Iterable[Model]) -> bool:
    """Tell whether the analyst named another form of the equation, as with its country."""
    families = (each.equation.family for each in compared if each.equation)
    return any(map(omission.equation.startswith, families))


def _likely_scores(
    model: Model, cohort: Cohort, rows: Integers, predictions: Predictions
) -> Iterator[int]:
    """Yield the offered columns that are named as a score, or that alone match the model."""
    if len(cohort.measurements) == 1:
        return
    sample = predictions.outcomes.sample_rows(_ROWS_FOR_SCREENING, np.random.default_rng(0))
    outcomes, values = predictions.outcomes[sample], cohort.values[rows[sample]]
    best, best_auc = None, auc(outcomes, predictions.risks[0, sample]) - _MATCHES_MODEL
    for at, (measurement, readings) in enumerate(zip(cohort.measurements, values.T, strict=True)):
        known = ~np.isnan(readings)
        if says("risk_score", measurement.name):
            yield at
        elif measurement.quantity is None and not measurement.levels and known.mean() > 0.5:
            area = max(own := auc(outcomes[known], readings[known]), 1 - own)
            if area >= best_auc and len(np.unique(readings[known])) >= FEWEST_VALUES:
                best, best_auc = at, area
    # The best of many columns flatters itself, which matters only beside a model that is useless.
    if best is not None and not model.card.evidence.no_better_than_chance:
        yield best


def _as_scores(
    measurement: Measurement, readings: Floats, outcomes: Outcomes
) -> tuple[Floats, bool, bool]:
    """Return scores that rise with risk, whether they are risks, and whether they were inverted."""
    known = ~np.isnan(readings)
    if not known.any():
        return readings, False, False
    if measurement.levels:
        places, weights = readings[known].astype(int), outcomes.row_weights[known]
        numbers = np.array([parse_number(level.value) for level in measurement.levels])
        if np.isnan(numbers).any():
            # Words such as "high" are put in the order of their patients' outcomes.
            cases, everyone = (
                np.bincount(places, each, len(numbers))
                for each in (weights * outcomes.events[known], weights)
            )
            numbers = np.argsort(np.argsort(cases / np.maximum(everyone, 1e-9))).astype(float)
        readings = np.where(known, numbers[np.nan_to_num(readings).astype(int)], np.nan)
    if auc(outcomes[known], readings[known]) < 0.5:
        return -readings, False, True
    given = readings[known]
    if measurement.levels or given.min() < 0 or given.max() > 100:
        return readings, False, False
    stated = says("percentage", measurement.name) or measurement.unit == "%"
    risks = readings / (100 if given.max() > 1 else 1)
    ratio = risks[known].mean() / outcomes.prevalence
    # Points can lie between 0 and 100 too, but are whole, or far from the rate of the outcome.
    plausible = (given % 1 > 0).any() and 1 / _FURTHEST_MEAN < ratio < _FURTHEST_MEAN
    is_score = says("risk_score", measurement.name) or given.max() <= 1
    return (risks, True, False) if stated or (plausible and is_score) else (readings, False, False)
