"""From predictions on unseen patients to the evidence for a model."""

import numpy as np

from hfsdr_core.arrays import Floats
from hfsdr_core.evaluation import calibration
from hfsdr_core.evaluation.characteristics import Characteristics, characterise
from hfsdr_core.evaluation.design import Design
from hfsdr_core.evaluation.evidence import Evidence
from hfsdr_core.evaluation.intervals import event_rate, mean_of
from hfsdr_core.evaluation.predictions import Predictions
from hfsdr_core.evaluation.ranking import auc_measure, average_precision, dense_ranks
from hfsdr_core.evaluation.risk_groups import risk_groups
from hfsdr_core.evaluation.subgroups import subgroups
from hfsdr_core.evaluation.thresholds import threshold_table
from hfsdr_core.progress import Progress
from hfsdr_core.schema.columns import Measurement

# Each group counts through every rank. This many settle its AUC to about five decimals.
_RANKS_FOR_GROUPS = 8_000


def assess(
    predictions: Predictions,
    design: Design,
    threshold: float,
    measurements: tuple[Measurement, ...],
    values: Floats,
    characteristics: Characteristics | None = None,
    progress: Progress | None = None,
) -> Evidence:
    """Measure predictions that hold both classes, overall and by each of the measurements.

    `values` (rows, measurements) belong to the same rows. Give `characteristics` where those are
    only a part of the cohort.
    """
    progress = progress or Progress()
    outcomes, risks = predictions.outcomes, predictions.risks
    ranks = dense_ranks(risks)
    coarse = ranks // (1 + ranks.max() // _RANKS_FOR_GROUPS)
    groups = []
    for measurement, column in zip(measurements, values.T, strict=True):
        progress.check()
        groups.append(subgroups(predictions, coarse, threshold, measurement, column))
    return Evidence(
        design=design,
        rows=len(outcomes),
        events=int(outcomes.events.sum()),
        patients=outcomes.reported.count_patients(),
        class_sizes=outcomes.reported.class_sizes,
        threshold=float(threshold),
        auc=auc_measure(predictions, ranks),
        average_precision=average_precision(predictions, ranks),
        brier=mean_of(predictions, np.square(risks - outcomes.events)),
        calibration_slope=calibration.calibration_slope(predictions),
        calibration_intercept=calibration.calibration_intercept(predictions),
        observed=event_rate(predictions),
        predicted=predictions.mean_risk,
        calibration_curve=calibration.calibration_curve(predictions),
        calibration_groups=calibration.calibration_groups(predictions),
        table=threshold_table(predictions, threshold),
        subgroups=tuple(groups),
        characteristics=characteristics or characterise(measurements, values, outcomes, progress),
        risk_groups=risk_groups(predictions),
    )
