"""From any candidate of a cross-validation to a model, with its evidence and its card."""

from dataclasses import replace
from datetime import date

import numpy as np

from hfsdr_core import __version__
from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.evaluation.assessment import assess
from hfsdr_core.evaluation.characteristics import characterise
from hfsdr_core.evaluation.design import Design, Scheme
from hfsdr_core.evaluation.predictions import Predictions
from hfsdr_core.model.card import ModelCard, Purpose
from hfsdr_core.model.model import Model
from hfsdr_core.model.predictor import Predictor
from hfsdr_core.model.provenance import Trained
from hfsdr_core.model.record import Candidate
from hfsdr_core.progress import Progress
from hfsdr_core.schema.columns import Measurement
from hfsdr_core.schema.derivation import needed_by
from hfsdr_core.study.account import implausible_effects, study_record
from hfsdr_core.study.appraisal import appraised
from hfsdr_core.study.bootstrap_correction import bootstrap_correction, pooled_auc
from hfsdr_core.study.cross_validation import CrossValidation
from hfsdr_core.study.evaluation import evaluate
from hfsdr_core.study.fitting import describe_input, fit_predictor
from hfsdr_core.study.leaderboard import leaderboard
from hfsdr_core.study.recommendation import default_rule
from hfsdr_core.study.rule import plainest
from hfsdr_core.study.uncertainty import estimate_uncertainty
from hfsdr_core.study.workers import one_blas_thread
from hfsdr_core.tables.cohort import Cohort

_ROWS_FOR_EFFECTS = 200
_MOST_GROUPINGS = 60


def build_model(
    cv: CrossValidation,
    candidate: Candidate,
    progress: Progress,
    *,
    by_hand: bool,
    threshold: float | None = None,
) -> Model:
    """Fit the candidate on all the training rows, and measure it on patients it has not seen."""
    cohort, threshold = cv.cohort, threshold or cv.model_threshold
    stage = "Fitting the chosen model"
    evaluate(cv, stage, [candidate], progress.part(0, 0.2))
    board, columns = leaderboard(cv), cv.needed(candidate)
    with one_blas_thread():
        progress.report(stage, 0.2, board)
        predictor = fit_predictor(cv, candidate, progress)
        training = cohort.values[:, columns][cv.split.training]
        inputs = tuple(
            describe_input(cohort.measurements[at], readings)
            for at, readings in zip(columns, training.T, strict=True)
        )
        sample = training[:: 1 + len(training) // _ROWS_FOR_EFFECTS]
        implausible = implausible_effects(predictor, inputs, sample)

        progress.report("Measuring it on unseen patients", 0.5)
        rows, predictions = _unseen(cv, candidate, by_hand, predictor, progress)
        uncertainty = estimate_uncertainty(cv, candidate, predictor, inputs, progress)
        if cv.settings.prevalence:
            predictor = predictor.recalibrated(cv.correction.calibration)
            predictions = cv.correction.predictions(predictions)
        predictor = replace(predictor, uncertainty=uncertainty)
        evidence = assess(
            predictions,
            _design(cv),
            threshold,
            *_groupings(cohort, rows, columns),
            characteristics=characterise(
                cohort.measurements, cohort.values, cohort.outcomes, progress
            ),
            progress=progress.quiet(),
        )
        record = study_record(cv, board, candidate, by_hand, implausible, progress)
    card = ModelCard(
        purpose=Purpose(),
        created=date.today().isoformat(),
        app_version=__version__,
        provenance=Trained(cohort.source, record),
        outcome=cohort.outcome,
        inputs=inputs,
        derivations=needed_by((each.measurement.name for each in inputs), cohort.derivations),
        threshold=threshold,
        prevalence=cv.prevalence,
        own_evidence=evidence,
    )
    with one_blas_thread():
        return appraised(Model(card, predictor), cv, rows, predictions)


def _groupings(
    cohort: Cohort, rows: Integers, inputs: list[int]
) -> tuple[tuple[Measurement, ...], Floats]:
    """Return the columns that define subgroups, and their values in these rows.

    Of a wide table's, they are the model's inputs and the known clinical quantities.
    """
    narrow = len(cohort.measurements) <= _MOST_GROUPINGS
    places = [
        at for at, each in enumerate(cohort.measurements) if narrow or at in inputs or each.quantity
    ]
    own, values = tuple(cohort.measurements[at] for at in places), cohort.values[:, places][rows]
    if cohort.context is None or not cohort.context.groupings:
        return own, values
    others, theirs = cohort.context.take(rows).read(cohort.context.groupings)
    return (*own, *others), np.hstack([values, theirs])


def _design(cv: CrossValidation) -> Design:
    if len(cv.split.held_out):
        return Design(Scheme.HOLD_OUT, share_held_out=cv.settings.hold_out)
    return Design(Scheme.CROSS_VALIDATION, folds=cv.split.fold_count, repeats=len(cv.split.folds))


def _unseen(
    cv: CrossValidation,
    candidate: Candidate,
    by_hand: bool,
    predictor: Predictor,
    progress: Progress,
) -> tuple[Integers, Predictions]:
    """Return rows of the cohort, and risks for them from which nothing was learnt."""
    cohort, rows = cv.cohort, cv.split.held_out
    if len(rows):
        risks = predictor.risks(cohort.values[:, cv.needed(candidate)][rows], progress)
        return rows, Predictions(cohort.outcomes[rows], risks[None])

    sampled = _cross_validated(cv, candidate, by_hand, progress)
    rows = cv.split.searched
    if len(rows) == len(cohort.outcomes):
        return rows, sampled
    # No model has seen the rows that a rare outcome's sample left out.
    risks = predictor.risks(cohort.values[:, cv.needed(candidate)], progress)
    risks = np.tile(risks, (len(sampled.risks), 1))
    risks[:, rows] = sampled.risks
    return np.arange(len(cohort.outcomes)), replace(sampled, outcomes=cohort.outcomes, risks=risks)


def _cross_validated(
    cv: CrossValidation, candidate: Candidate, by_hand: bool, progress: Progress
) -> Predictions:
    """Return risks for the searched rows that allow for how the candidate was chosen."""
    board = [row for row in leaderboard(cv) if row.complete]
    everyone = [row.candidate for row in board]
    if not by_hand:
        rule = default_rule(cv, board, progress)
        if candidate == rule.standard({row.candidate: row.auc for row in board}):
            # No challenger won. Resampling would let some win by luck, and charge it for that.
            return bootstrap_correction(cv, plainest(everyone), rule.standard, progress)
        return bootstrap_correction(cv, everyone, rule, progress)
    # A person's choice cannot be repeated. It can flatter no more than always taking the top does.
    alone = bootstrap_correction(cv, [candidate], lambda _: candidate, progress)
    top = bootstrap_correction(cv, everyone, lambda aucs: max(aucs, key=aucs.__getitem__), progress)
    return min(alone, top, key=pooled_auc)
