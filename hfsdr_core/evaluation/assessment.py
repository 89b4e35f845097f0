"""From predictions on unseen patients to the evidence for a model."""

from dataclasses import replace

import numpy as np

from hfsdr_core.arrays import Floats
from hfsdr_core.evaluation import calibration
from hfsdr_core.evaluation.characteristics import Characteristics, characterise
from hfsdr_core.evaluation.evidence import Evidence
from hfsdr_core.evaluation.intervals import event_rate, mean_of
from hfsdr_core.evaluation.predictions import Predictions
from hfsdr_core.evaluation.ranking import auc_measure, average_precision, dense_ranks
from hfsdr_core.evaluation.subgroups import subgroups
from hfsdr_core.evaluation.thresholds import threshold_table
from hfsdr_core.progress import Progress
from hfsdr_core.schema.columns import Measurement

# Each group counts through every rank. This many settle its AUC to about five decimals.
_RANKS_FOR_GROUPS = 8_000


def assess(
    predictions: Predictions,
    threshold: float,
    measurements: tuple[Measurement, ...],
    values: Floats,
    characteristics: Characteristics | None = None,
    progress: Progress | None = None,
) -> Evidence:
    """`values` (rows, measurements) belong to the predictions' rows, which hold both classes.

    Give `characteristics` where those rows are only a part of the cohort.
    """
    progress = progress or Progress()
    if predictions.patients is not None:
        # Numbered from 0, so that sums by patient are no longer than the rows.
        numbers = np.unique(predictions.patients, return_inverse=True)[1]
        predictions = replace(predictions, patients=numbers)
    events, risks = predictions.events, predictions.risks
    ranks = dense_ranks(risks)
    coarse = ranks // (1 + ranks.max() // _RANKS_FOR_GROUPS)
    groups = []
    for measurement, column in zip(measurements, values.T, strict=True):
        progress.check()
        groups.append(subgroups(predictions, coarse, threshold, measurement, column))
    return Evidence(
        method=predictions.method,
        rows=len(events),
        events=int(events.sum()),
        threshold=float(threshold),
        auc=auc_measure(predictions, ranks),
        average_precision=average_precision(predictions, ranks),
        brier=mean_of(predictions, np.square(risks - events)),
        calibration_slope=calibration.calibration_slope(predictions),
        calibration_intercept=calibration.calibration_intercept(predictions),
        observed=event_rate(predictions),
        predicted=float(risks.mean()),
        calibration_curve=calibration.calibration_curve(predictions),
        calibration_groups=calibration.calibration_groups(predictions),
        table=threshold_table(predictions, threshold),
        subgroups=tuple(groups),
        characteristics=characteristics or characterise(measurements, values, events),
        patients=None if predictions.patients is None else int(predictions.patients.max()) + 1,
    )
