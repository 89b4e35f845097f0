"""Adding to a new model what a clinic will ask of it, and the sketches of its patients."""

from hfsdr_core.arrays import Integers
from hfsdr_core.evaluation.predictions import Predictions
from hfsdr_core.learning.published_effects import borrowable
from hfsdr_core.model.appraisal import Appraisal, BorrowedEffect, Borrowing
from hfsdr_core.model.model import Model
from hfsdr_core.model.record import Candidate
from hfsdr_core.progress import Progress
from hfsdr_core.schema.derivation import raw_columns
from hfsdr_core.schema.levels import plain_name
from hfsdr_core.selection.hybrid import HybridSelector
from hfsdr_core.study.cross_validation import CrossValidation
from hfsdr_core.study.odds_ratios import odds_ratios
from hfsdr_core.study.rivals import find_rivals
from hfsdr_core.tables.patients.shared_patients import sketch_patients


def appraised(model: Model, cv: CrossValidation, rows: Integers, unseen: Predictions) -> Model:
    """Return the model with its appraisal. `unseen` are the risks of these rows of the cohort."""
    cohort = cv.cohort
    columns = [cohort.measurements.index(each) for each in model.measurements]
    interacting = {at for each in model.predictor.interactions for at in each.sources}
    rivals, omissions = find_rivals(model, cohort, rows, unseen)
    appraisal = Appraisal(
        rivals=rivals,
        omissions=omissions,
        site_check=cv.site_check,
        effects=odds_ratios(
            model,
            cohort.values[:, columns][cv.final.rows],
            cv.final.outcomes,
            len(cohort.measurements),
        ),
        borrowing=_borrowing(cv, model.card.study.chosen.candidate),
        interacting=tuple(model.measurements[at].name for at in sorted(interacting)),
    )
    if (context := cohort.context) is None:
        return model.changed(appraisal=appraisal)
    inputs, offered = (
        [raw for each in group for raw in sorted(raw_columns(each.name, cohort.derivations))]
        for group in (model.measurements, cohort.measurements)
    )
    sketches = sketch_patients(context.table, context.rows, context.key, inputs, offered)
    return model.changed(appraisal=appraisal, sketches=sketches)


def _borrowing(cv: CrossValidation, candidate: Candidate) -> Borrowing | None:
    """Return what the candidate's risks, or its choice of inputs, owe to published effects."""
    fold, measurements = cv.final, cv.cohort.measurements
    selector = fold.selectors.get((candidate.route, candidate.selector))
    if not fold.features(candidate.route).prior.effects:
        return None
    if is_additive := candidate.classifier == "additive":
        fit, columns = fold.additive_fit(candidate, Progress())
    elif isinstance(selector, HybridSelector) and hasattr(selector, "full_model_"):
        fit, columns = selector.full_model_, selector.full_columns_
    else:
        return None
    modelled = set(fold.encoded.groups[columns].tolist())
    effects = tuple(
        BorrowedEffect(measurements[at].name, plain_name(measurements[at]), each.source.equation)
        for at, each in borrowable(tuple(measurements)).items()
        if at in modelled
    )
    chance, multiple, _ = fit.multiple
    return Borrowing(effects, chance, float(multiple), not is_additive) if effects else None
