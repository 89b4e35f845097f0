"""Adding to a new model what a clinic will ask of it, and the sketches of its patients."""

from hfsdr_core.arrays import Integers
from hfsdr_core.evaluation.predictions import Predictions
from hfsdr_core.model.appraisal import Appraisal
from hfsdr_core.model.model import Model
from hfsdr_core.schema.derivation import raw_columns
from hfsdr_core.study.cross_validation import CrossValidation
from hfsdr_core.study.odds_ratios import odds_ratios
from hfsdr_core.study.rivals import find_rivals
from hfsdr_core.tables.patients.shared_patients import sketch_patients


def appraised(model: Model, cv: CrossValidation, rows: Integers, unseen: Predictions) -> Model:
    """Return the model with its appraisal. `unseen` are the risks of these rows of the cohort."""
    cohort = cv.cohort
    columns = [cohort.measurements.index(each) for each in model.measurements]
    appraisal = Appraisal(
        rivals=find_rivals(model, cohort, rows, unseen),
        site_check=cv.site_check,
        effects=odds_ratios(
            model,
            cohort.values[:, columns][cv.final.rows],
            cv.final.outcomes,
            len(cohort.measurements),
        ),
    )
    if (context := cohort.context) is None:
        return model.changed(appraisal=appraisal)
    inputs, offered = (
        [raw for each in group for raw in sorted(raw_columns(each.name, cohort.derivations))]
        for group in (model.measurements, cohort.measurements)
    )
    sketches = sketch_patients(context.table, context.rows, context.key, inputs, offered)
    return model.changed(appraisal=appraisal, sketches=sketches)
