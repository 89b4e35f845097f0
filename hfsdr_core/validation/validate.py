"""Measuring a model on other patients, and recalibrating it to them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from hfsdr_core import __version__
from hfsdr_core.arrays import Floats
from hfsdr_core.errors import InputError
from hfsdr_core.evaluation.assessment import assess
from hfsdr_core.evaluation.design import Design, Scheme
from hfsdr_core.evaluation.disclosure import SMALLEST_GROUP
from hfsdr_core.evaluation.evidence import Evidence
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.evaluation.overlap import Sketch
from hfsdr_core.evaluation.predictions import Predictions
from hfsdr_core.evaluation.summary import chance_warning, imprecision_warning
from hfsdr_core.evaluation.thresholds import default_threshold
from hfsdr_core.language import any_of, marked, marked_plural, tr
from hfsdr_core.learning.steps import Calibration
from hfsdr_core.logistic import fit_logistic, logit
from hfsdr_core.model.card import ValidationRecord
from hfsdr_core.model.model import Model
from hfsdr_core.model.provenance import Gap, Recalibrated
from hfsdr_core.model.wording import gaps_words
from hfsdr_core.progress import Progress
from hfsdr_core.questions import Question, Severity, Topic, still_open
from hfsdr_core.schema.spelling import find_name
from hfsdr_core.scoring.lists.open_list import trained_flow
from hfsdr_core.scoring.matching.match import Match
from hfsdr_core.tables.cohort import Cohort
from hfsdr_core.tables.outcome.timed_outcome import TimedOutcome
from hfsdr_core.tables.patients.conditions import rows_meeting
from hfsdr_core.tables.plan import Condition, Plan
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.source import Source
from hfsdr_core.validation.independence import (
    independence_of,
    sketches_of,
    without_patients_of,
)
from hfsdr_core.validation.outcome import propose_outcome
from hfsdr_core.validation.patients import read_other_patients
from hfsdr_core.validation.shift import Shift, ShiftKind, shifts

_FOLDS = 10
_FEWEST_FOR_A_SLOPE = 25  # of each class; with fewer, a new slope adds more noise than it removes


def _caution(code: str, cause: str, remedy: str = "") -> Topic:
    """Return a caution on the result. It asks nothing, so it has no answer."""
    return Topic(code, Severity.CAUTION, cause, remedy, accept=None)


WAS_CHANCE = _caution(
    "validation-was-chance", marked("Its own test on unseen patients said: {warning}")
)
BACKWARDS = _caution(
    "validation-backwards",
    marked("The model ranks these patients backwards."),
    marked("Check which values of {column:quoted} mean disease."),
)
GAPS = _caution(
    "validation-gaps",
    marked("Missing for many patients: {gaps}."),
    marked("Typical values stood in, so the figures show how the model does without them."),
)
IMPRECISE = _caution("validation-imprecise", "{warning}")
OTHER_EVENTS = _caution(
    "validation-other-events",
    marked("The equation gives the risk of {events}."),
    marked("If {column:quoted} counts other events, its risks cannot be the right size."),
)
OTHER_PATIENTS = _caution(
    "validation-other-patients",
    marked(
        "The model was made only from patients for whom “{condition}”. This table was not "
        "narrowed in that way, so it may hold patients whom the model is not for."
    ),
    marked("Choose its patients by the same condition."),
)
LEFT_OUT = Topic(
    "validation-left-out",
    Severity.NOTE,
    marked_plural(
        "Left out {count} row of a patient in {tables}.",
        "Left out {count} rows of patients in {tables}.",
    ),
)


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
        if min(self.cohort.outcomes.class_sizes) < SMALLEST_GROUP:
            return InputError(
                tr(
                    "Recalibration needs at least {count} patients with the outcome, and as many "
                    "without.",
                    count=SMALLEST_GROUP,
                ),
                tr("Collect more patients."),
            )
        if evidence.auc.high < 0.5:
            return InputError(
                tr("The model ranks these patients backwards, which no recalibration can mend."),
                tr("Check which values of the outcome mean disease."),
            )
        return None


def validate(
    model: Model,
    table: Table,
    outcome: TimedOutcome,
    matches: Sequence[Match],
    progress: Progress | None = None,
    *,
    plan: Plan | None = None,
    left_out: Sequence[Source] = (),
) -> Validation:
    """Measure the model on a table, read as was proposed or as the analyst says.

    `left_out` are tables whose patients have been taken out of this one.
    """
    progress, plan, card = progress or Progress(), plan or Plan(), model.card
    read = read_other_patients(model, table, outcome, matches, plan, progress.part(0, 0.4))
    cohort = read.cohort
    inputs = cohort.values[:, : len(card.inputs)]
    progress.report("Working out the risks", 0.4)
    risks = model.risks(inputs, progress)

    progress.report("Measuring the model", 0.6)
    design = Design(Scheme.VALIDATION, table=cohort.source.name)
    # Not every equation has one threshold for all patients.
    threshold = card.threshold
    if np.isnan(threshold):
        threshold = default_threshold(cohort.outcomes.prevalence)
    evidence = _assess(cohort, risks, design, threshold, progress)
    known = independence_of(model, table, matches, left_out, evidence.characteristics, plan)
    evidence = replace(evidence, design=replace(evidence.design, independence=known))
    moved = shifts(card, inputs)
    findings = still_open(
        [
            *_unmet_conditions(model, table, plan),
            *_cautions(model, cohort, evidence, moved),
            *read.findings,
        ],
        plan.accepted,
    )
    return Validation(
        model=model,
        cohort=cohort,
        risks=risks,
        evidence=evidence,
        shifts=moved,
        findings=tuple(findings),
        ineligible=read.ineligible,
        sketches=sketches_of(model, table, matches, plan),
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
        rest = without_patients_of(rest, each, changing, plan)
    outcome = propose_outcome(model, rest, plan)
    sources = [each.source for each in earlier]
    found = validate(model, rest, outcome, matches, progress, plan=plan, left_out=sources)
    note = LEFT_OUT.ask(count=table.rows - rest.rows, tables=[each.path.name for each in earlier])
    return replace(found, findings=(*found.findings, note))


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


def _gaps(moved: Sequence[Shift]) -> tuple[Gap, ...]:
    return tuple(
        Gap(shift.column, shift.missing)
        for shift in moved
        if shift.change not in (ShiftKind.SHIFTED, ShiftKind.SIMILAR, ShiftKind.MEASURED)
    )


def _unmet_conditions(model: Model, table: Table, plan: Plan) -> Iterator[Question]:
    """Name the conditions of training that these patients are not known to meet."""
    for step in trained_flow(model).narrowings:
        if step.condition and not _all_meet(step.condition, table, plan):
            yield OTHER_PATIENTS.ask(step.condition.column, condition=step.words)


def _all_meet(condition: Condition, table: Table, plan: Plan) -> bool:
    if not condition.values or find_name(condition.column, table.names) is None:
        return False
    try:
        return bool(rows_meeting(condition, table, plan)[0].all())
    except InputError:  # This table's cells cannot be compared with the value.
        return False


def _cautions(
    model: Model, cohort: Cohort, evidence: Evidence, moved: Sequence[Shift]
) -> Iterator[Question]:
    own, outcome = model.card.own_evidence, cohort.outcome.column
    if own and own.no_better_than_chance and not evidence.no_better_than_chance:
        yield WAS_CHANCE.ask(warning=chance_warning(own))
    if evidence.auc.high < 0.5:
        yield BACKWARDS.ask(outcome)
    if gaps := gaps_words(model.card, _gaps(moved)):
        yield GAPS.ask(gaps=gaps)
    if warning := imprecision_warning(evidence):
        yield IMPRECISE.ask(warning=warning)
    if model.equation and model.is_published:
        yield OTHER_EVENTS.ask(outcome, events=any_of(model.equation.events))
