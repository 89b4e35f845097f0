"""What is known of a model's performance. It is saved with the model, so it holds no patient."""

from dataclasses import dataclass

from hfsdr_core.evaluation.calibration import CalibrationPoint
from hfsdr_core.evaluation.characteristics import Characteristics
from hfsdr_core.evaluation.intervals import Measure
from hfsdr_core.evaluation.subgroups import Subgroups
from hfsdr_core.evaluation.thresholds import Classification, ThresholdTable


@dataclass(frozen=True)
class Evidence:
    method: str  # how the predictions were made, in words
    rows: int
    events: int
    threshold: float  # at which the subgroups were judged
    auc: Measure
    average_precision: Measure
    brier: Measure
    calibration_slope: Measure
    calibration_intercept: Measure
    observed: Measure  # the share with the outcome
    predicted: float  # the mean risk
    calibration_curve: tuple[CalibrationPoint, ...]
    calibration_groups: tuple[CalibrationPoint, ...]
    table: ThresholdTable
    subgroups: tuple[Subgroups, ...]
    characteristics: Characteristics
    patients: int | None = None  # where some have several rows
    unseen: bool = True  # False for a validation on the very table that the model learnt from

    @property
    def no_better_than_chance(self) -> bool:
        return self.auc.low <= 0.5

    def at(self, threshold: float) -> Classification:
        """Exact at the assessed threshold and the table's others; else at the nearest of them."""
        return self.table.at(threshold)
