"""Performance within the groups that each measurement makes."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.evaluation.characteristics import in_everyday_unit
from hfsdr_core.evaluation.disclosure import (
    SMALLEST_GROUP,
    has_both_classes,
    hidden_splits,
    pooled_levels,
    rounded,
)
from hfsdr_core.evaluation.intervals import Measure, event_rate, share_among
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.evaluation.predictions import Predictions
from hfsdr_core.evaluation.ranking import auc_measure
from hfsdr_core.evaluation.stratum import Stratum
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.levels import plain_name, with_worded_levels

FEWEST_TO_JUDGE = 10  # patients with the outcome, and without
_AGE_CUTS = (45.0, 55.0, 65.0, 75.0)


@dataclass(frozen=True)
class GroupFigures:
    auc: Measure
    observed: Measure  # the share with the outcome
    predicted: float  # the mean risk
    recall: Measure  # at the threshold of the assessment
    specificity: Measure


@dataclass(frozen=True)
class Group:
    """One stratum of patients, with the model's figures in it."""

    stratum: Stratum
    patients: int | None  # None where the count is too small to disclose
    cases: int | None  # the patients with the outcome
    figures: GroupFigures | None  # None where the group is too small to judge

    @property
    def label(self) -> str:
        return self.stratum.label


@dataclass(frozen=True)
class Subgroups:
    """The groups into which one measurement divides the patients."""

    column: str
    label: str
    quantity: str | None
    groups: tuple[Group, ...]


def subgroups(
    predictions: Predictions,
    ranks: Integers,
    threshold: float,
    measurement: Measurement,
    values: Floats,
) -> Subgroups:
    """Measure by level, by age band, or by thirds of any other number. `values` is (rows,)."""
    known = ~np.isnan(values)
    measurement = with_worded_levels(measurement)
    split = pooled_levels if measurement.kind is Kind.CATEGORY else _bands
    strata, places = split(measurement, values[known], predictions.outcomes[known])
    membership = np.full(len(values), len(strata))
    membership[known] = places
    strata.append(Stratum(measured=False))
    hidden = hidden_splits(membership, len(strata), predictions.outcomes)
    if _better_pooled(membership, hidden, known, predictions.outcomes):
        # What is hidden of each is known of them together, so no other table tells them apart.
        host = int(np.flatnonzero(hidden[:-1])[-1])
        strata[host] = _pooled([each for each, out in zip(strata, hidden, strict=True) if out])
        membership[hidden[membership]] = host
        hidden[:] = False
    groups = tuple(
        _group(
            stratum,
            predictions.group(rows),
            ranks.take(rows, axis=1),
            threshold,
            bool(hidden[index]),
        )
        for index, stratum in enumerate(strata)
        if len(rows := np.flatnonzero(membership == index))
    )
    return Subgroups(measurement.name, plain_name(measurement), measurement.quantity, groups)


def _better_pooled(membership: Integers, hidden: Flags, known: Flags, outcomes: Outcomes) -> bool:
    """Tell whether the hidden groups should be shown as one.

    So they are if very few were not measured, or if a group that could be judged would be lost.
    """
    if not hidden[:-1].any():
        return False
    if 0 < outcomes.count_patients(~known) < SMALLEST_GROUP:
        return True
    lost = any(has_both_classes(outcomes, membership == at) for at in np.flatnonzero(hidden))
    return lost and not hidden[membership].all()


def _pooled(strata: list[Stratum]) -> Stratum:
    measured = [each for each in strata if each.measured]
    levels = [each.level for each in measured if each.level is not None]
    return replace(
        measured[0],
        level=" or ".join(levels) or None,
        rare_levels=any(each.rare_levels for each in measured),
        or_unmeasured=len(measured) < len(strata),
    )


def _bands(
    measurement: Measurement, values: Floats, outcomes: Outcomes
) -> tuple[list[Stratum], Integers]:
    readings, unit = in_everyday_unit(measurement, values)
    is_age = (measurement.quantity, unit) == ("age", "years")
    cuts: list[float] = []
    remaining = np.ones(len(readings), dtype=bool)
    for cut in _AGE_CUTS if is_age else _thirds(readings):
        # A band with few patients of either kind joins its neighbour, and so need not be hidden.
        above = readings >= cut
        if has_both_classes(outcomes, remaining & ~above) and has_both_classes(outcomes, above):
            cuts.append(cut)
            remaining = above
    strata = [
        Stratum(low=low, high=high, unit="" if is_age else unit, years_of_age=is_age)
        for low, high in pairwise([None, *cuts, None])
    ]
    return strata, np.searchsorted(cuts, readings, "right")


def _thirds(readings: Floats) -> tuple[float, ...]:
    if not len(readings):
        return ()
    lowest = readings.min()
    above = readings[readings > lowest]
    cuts = {rounded(cut) for cut in np.quantile(readings, [1 / 3, 2 / 3], method="higher")}
    useful = sorted(cut for cut in cuts if cut > lowest)
    if not useful and len(above) >= SMALLEST_GROUP:
        # Most share the lowest value, as with cigarettes a day: set the others against them.
        useful = [rounded(np.quantile(above, (SMALLEST_GROUP - 1) / len(above), method="lower"))]
    return tuple(useful)


def _group(
    stratum: Stratum, predictions: Predictions, ranks: Integers, threshold: float, hidden: bool
) -> Group:
    outcomes = predictions.outcomes
    patients, cases = outcomes.reported.count_patients(), outcomes.reported.class_sizes[0]
    if outcomes.count_patients() < SMALLEST_GROUP:
        return Group(stratum, None, None, None)
    if hidden or not has_both_classes(outcomes, np.ones(len(outcomes), bool)):
        return Group(stratum, patients, None, None)
    if min(outcomes.class_sizes) < FEWEST_TO_JUDGE:
        return Group(stratum, patients, cases, None)
    flagged = predictions.risks >= threshold
    figures = GroupFigures(
        auc=auc_measure(predictions, ranks),
        observed=event_rate(predictions),
        predicted=predictions.mean_risk,
        recall=share_among(predictions, flagged, outcomes.events),
        specificity=share_among(predictions, ~flagged, ~outcomes.events),
    )
    return Group(stratum, patients, cases, figures)
