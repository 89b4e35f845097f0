"""Measuring a model on other patients, and recalibrating it to them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from hfsdr_core import __version__
from hfsdr_core.arrays import Floats
from hfsdr_core.errors import InputError
from hfsdr_core.evaluation.assessment import assess
from hfsdr_core.evaluation.design import Design, Independence, Scheme
from hfsdr_core.evaluation.disclosure import SMALLEST_GROUP
from hfsdr_core.evaluation.evidence import Evidence
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.evaluation.overlap import Sketch
from hfsdr_core.evaluation.predictions import Predictions
from hfsdr_core.evaluation.summary import chance_warning, imprecision_warning
from hfsdr_core.evaluation.thresholds import default_threshold
from hfsdr_core.language import listed, quoted
from hfsdr_core.learning.steps import Calibration
from hfsdr_core.logistic import fit_logistic, logit
from hfsdr_core.model.card import ModelCard, ValidationRecord
from hfsdr_core.model.equations.rules import any_of
from hfsdr_core.model.model import Model
from hfsdr_core.model.provenance import Gap, Recalibrated
from hfsdr_core.model.wording import gaps_words
from hfsdr_core.progress import Progress
from hfsdr_core.questions import Question, Severity, uncoded
from hfsdr_core.schema.spelling import counted
from hfsdr_core.scoring.matching.match import Match
from hfsdr_core.tables.cohort import Cohort, Source
from hfsdr_core.tables.outcome.timed_outcome import TimedOutcome
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.reader import Table
from hfsdr_core.validation.independence import (
    SharedPatients,
    independence_of,
    sketches_of,
    without_patients_of,
)
from hfsdr_core.validation.outcome import propose_outcome
from hfsdr_core.validation.patients import read_other_patients
from hfsdr_core.validation.shift import Shift, ShiftKind, shifts

_FOLDS = 10
_FEWEST_FOR_A_SLOPE = 25  # of each class; with fewer, a new slope adds more noise than it removes


@dataclass(frozen=True, eq=False)
class Validation:
    """A model's figures on the patients of another table."""

    model: Model
    cohort: Cohort
    risks: Floats
    evidence: Evidence
    shifts: tuple[Shift, ...]
    findings: tuple[Question, ...]  # the cautions first
    ineligible: int  # rows that a published equation is not for
    sketches: tuple[Sketch, ...]  # of these patients, for a model that is recalibrated to them

    @property
    def validated_model(self) -> Model:
        """Return the model with this validation on its card, in place of one of the same rows."""
        source, evidence = self.cohort.source, self.evidence
        kept = (
            each
            for each in self.model.card.validations
            if not (each.source.is_same(source) and each.evidence.rows == evidence.rows)
        )
        record = ValidationRecord(source, date.today().isoformat(), evidence)
        return self.model.changed(validations=(*kept, record))

    @property
    def new_name(self) -> str:
        return f"{self.model.name}, recalibrated to {self.cohort.source.name}"

    @property
    def obstacle(self) -> InputError | None:
        """Return why the model cannot be recalibrated to these patients, if it cannot."""
        evidence = self.evidence
        if not evidence.unseen:
            return InputError(
                "The model has already learnt from this table, so it cannot be recalibrated to it.",
                "Use a table of other patients.",
            )
        if min(self.cohort.outcomes.class_sizes) < SMALLEST_GROUP:
            return InputError(
                f"Recalibration needs at least {SMALLEST_GROUP} patients with the outcome, and as "
                "many without.",
                "Collect more patients.",
            )
        if evidence.auc.high < 0.5:
            return InputError(
                "The model ranks these patients backwards, which no recalibration can mend.",
                "Check which values of the outcome mean disease.",
            )
        return None


def validate(
    model: Model,
    table: Table,
    outcome: TimedOutcome,
    matches: Sequence[Match],
    progress: Progress | None = None,
    *,
    left_out: Sequence[Source] = (),
) -> Validation:
    """Measure the model on a table, read as `other_patients` proposes or as the analyst says.

    `left_out` are tables whose patients have been taken out of this one.
    """
    progress, card = progress or Progress(), model.card
    read = read_other_patients(model, table, outcome, matches, progress.part(0, 0.4))
    cohort = read.cohort
    inputs = cohort.values[:, : len(card.inputs)]
    progress.report("Working out the risks", 0.4)
    risks = model.risks(inputs, progress)

    progress.report("Measuring the model", 0.6)
    independence = independence_of(model, table, matches, left_out)
    known = Independence.UNKNOWN if isinstance(independence, SharedPatients) else independence
    design = Design(Scheme.VALIDATION, table=cohort.source.name, independence=known)
    # Not every equation has one threshold for all patients.
    threshold = card.threshold
    if np.isnan(threshold):
        threshold = default_threshold(cohort.outcomes.prevalence)
    evidence = _assess(cohort, risks, design, threshold, progress)
    # Other rows of the model's own file, such as later patients, are no less new for that.
    if (
        known is Independence.UNKNOWN
        and not left_out
        and _already_seen(card, cohort.source, evidence)
    ):
        evidence = replace(evidence, unseen=False)
    elif isinstance(independence, SharedPatients):
        raise independence
    moved = shifts(card, inputs)
    findings = [
        *_cautions(card, cohort, evidence, moved),
        *_outcome_notes(model, cohort),
        *read.findings,
    ]
    findings.sort(key=lambda finding: finding.rank)
    return Validation(
        model=model,
        cohort=cohort,
        risks=risks,
        evidence=evidence,
        shifts=moved,
        findings=tuple(findings),
        ineligible=read.ineligible,
        sketches=sketches_of(model, table, matches),
    )


def validate_except(
    model: Model,
    table: Table,
    plan: Plan,
    matches: Sequence[Match],
    earlier: Sequence[Table],
    progress: Progress | None = None,
) -> Validation:
    """Validate on the patients of a table who are not in earlier ones, such as the model's."""
    rest, changing = table, propose_outcome(model, table, plan).columns
    for each in earlier:
        rest = without_patients_of(rest, each, changing)
    outcome = propose_outcome(model, rest, plan)
    if outcome.outcome is None:
        raise InputError(outcome.findings[0].cause, outcome.findings[0].remedy)
    found = validate(model, rest, outcome, matches, progress, left_out=[e.source for e in earlier])
    names = listed(each.path.name for each in earlier)
    cause = f"Left out {counted(table.rows - rest.rows, 'row')} of patients in {names}."
    return replace(found, findings=(*found.findings, uncoded(None, cause)))


def recalibrate(validation: Validation, name: str = "", progress: Progress | None = None) -> Model:
    """Return a model that ranks as the old one does, with risks of the right size here."""
    if obstacle := validation.obstacle:
        raise obstacle
    progress = progress or Progress()
    model, card, cohort = validation.model, validation.model.card, validation.cohort
    logits, outcomes = logit(validation.risks), cohort.outcomes
    with_slope = min(outcomes.class_sizes) >= _FEWEST_FOR_A_SLOPE
    folds = outcomes.folds(_FOLDS, np.random.default_rng(0))
    risks = np.empty(len(outcomes))
    for fold in range(_FOLDS):
        progress.report("Recalibrating", 0.6 * fold / _FOLDS)
        test = folds == fold
        risks[test] = _calibration(logits[~test], outcomes[~test], with_slope).apply(logits[test])

    prevalence = outcomes.prevalence
    # A threshold that somebody chose is a risk at which to act, and means the same anywhere.
    # A guideline's was set for the published equation's own outcome and risks.
    chosen = card.prevalence is not None and card.threshold != default_threshold(card.prevalence)
    threshold = card.threshold if chosen else default_threshold(prevalence)
    design = replace(
        validation.evidence.design, scheme=Scheme.RECALIBRATION, folds=_FOLDS, new_slope=with_slope
    )
    calibration = _calibration(logits, outcomes, with_slope)
    evidence = replace(
        _assess(cohort, risks, design, threshold, progress),
        # The ranking was not refitted. Pooling ten slightly different lines would only blur it.
        auc=validation.evidence.auc,
        average_precision=validation.evidence.average_precision,
    )
    provenance = Recalibrated(
        source=cohort.source,
        original_name=model.name,
        original_version=model.version,
        development=card.development,
        gaps=_gaps(validation.shifts),
    )
    purpose = replace(card.purpose, name=name or validation.new_name)
    if model.is_published:  # Its risks are now of this table's outcome, whatever that is.
        purpose = replace(purpose, outcome="")
    new = replace(
        card,
        purpose=purpose,
        created=date.today().isoformat(),
        app_version=__version__,
        provenance=provenance,
        outcome=cohort.outcome,
        prevalence=prevalence,
        threshold=threshold,
        own_evidence=evidence,
        validations=(),  # they were of other risks
        appraisal=card.appraisal.recalibrated(float(calibration.line[1])),
        sketches=(*card.sketches, *validation.sketches),
    )
    return Model(new, model.predictor.recalibrated(calibration))


def _assess(
    cohort: Cohort, risks: Floats, design: Design, threshold: float, progress: Progress
) -> Evidence:
    predictions = Predictions(cohort.outcomes, risks[None])
    return assess(
        predictions, design, threshold, cohort.measurements, cohort.values, progress=progress
    )


def _calibration(logits: Floats, outcomes: Outcomes, with_slope: bool) -> Calibration:
    if with_slope:
        return Calibration.fit(logits, outcomes).levelled(logits, outcomes)
    no_features = np.empty((len(outcomes), 0))
    fit = fit_logistic(no_features, outcomes.events, offset=logits, row_weights=outcomes.weights)
    return Calibration(np.array([fit.intercept, 1.0])).levelled(logits, outcomes)


def _already_seen(card: ModelCard, source: Source, evidence: Evidence) -> bool:
    """Return whether this is a table that the model learnt from, perhaps with other columns."""
    if any(source.is_same(known) for known in card.sources):
        return True
    if card.own_evidence is None:
        return False
    before, here = card.evidence.characteristics, evidence.characteristics
    inputs = here.columns[: len(card.inputs)]
    return (here.rows, here.events) == (before.rows, before.events) and all(
        each in before.columns for each in inputs if any(each.measured)
    )


def _gaps(moved: Sequence[Shift]) -> tuple[Gap, ...]:
    return tuple(
        Gap(shift.column, shift.missing)
        for shift in moved
        if shift.change not in (ShiftKind.SHIFTED, ShiftKind.SIMILAR, ShiftKind.MEASURED)
    )


def _outcome_notes(model: Model, cohort: Cohort) -> list[Question]:
    if not (model.equation and model.is_published):
        return []
    cause = (
        f"The equation gives the risk of {any_of(model.equation.events)}. If "
        f"{quoted(cohort.outcome.column)} counts other events, its risks cannot be the right size."
    )
    return [uncoded(None, cause, Severity.CAUTION)]


def _cautions(
    card: ModelCard, cohort: Cohort, evidence: Evidence, moved: Sequence[Shift]
) -> list[Question]:
    causes = []
    if not evidence.unseen:
        causes.append(
            f"{cohort.source.name} is the same table that the model was trained on, so this is no "
            "validation and the figures flatter it. Use a table of other patients."
        )
    if (
        (own := card.own_evidence)
        and own.no_better_than_chance
        and not evidence.no_better_than_chance
    ):
        causes.append(f"Its own test on unseen patients said: {chance_warning(own)}")
    if evidence.auc.high < 0.5:
        causes.append(
            "The model ranks these patients backwards. Check which values of "
            f"{quoted(cohort.outcome.column)} mean disease."
        )
    if gaps := gaps_words(card, _gaps(moved)):
        causes.append(
            f"Missing for many patients: {gaps}. Typical values stood in, so the figures show "
            "how the model does without them."
        )
    causes.append(imprecision_warning(evidence))
    return [uncoded(None, cause, Severity.CAUTION) for cause in causes if cause]
