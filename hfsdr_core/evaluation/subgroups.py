"""Performance within the groups that each measurement makes."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.evaluation.characteristics import in_everyday_unit
from hfsdr_core.evaluation.disclosure import SMALLEST_GROUP, pooled_levels, rounded
from hfsdr_core.evaluation.intervals import Measure, design_effect, event_rate, wilson
from hfsdr_core.evaluation.predictions import Predictions
from hfsdr_core.evaluation.ranking import auc_measure
from hfsdr_core.schema.columns import Kind, Measurement

FEWEST_TO_JUDGE = 10  # with the outcome, and without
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
    label: str
    rows: int | None  # None where the count is too small to disclose
    events: int | None
    figures: GroupFigures | None  # None where the group is too small to judge


@dataclass(frozen=True)
class Subgroups:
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
    """By level, by age band, or by thirds of any other number. `values` is (rows,)."""
    known = ~np.isnan(values)
    split = pooled_levels if measurement.kind is Kind.CATEGORY else _bands
    labels, places = split(measurement, values[known])
    membership = np.full(len(values), len(labels))
    membership[known] = places
    groups = tuple(
        _group(label, predictions, ranks, threshold, rows)
        for index, label in enumerate([*labels, "Not measured"])
        if len(rows := np.flatnonzero(membership == index))
    )
    return Subgroups(measurement.name, measurement.shown, measurement.quantity, groups)


def _bands(measurement: Measurement, values: Floats) -> tuple[list[str], Integers]:
    readings, unit = in_everyday_unit(measurement, values)
    is_age = (measurement.quantity, unit) == ("age", "years")
    cuts: list[float] = []
    above = len(readings)
    for cut in _AGE_CUTS if is_age else _thirds(readings):
        # A band of a few patients joins its neighbour.
        rest = int(np.count_nonzero(readings >= cut))
        if min(above - rest, rest) >= SMALLEST_GROUP:
            cuts.append(cut)
            above = rest
    return _band_labels(cuts, unit, is_age), np.searchsorted(cuts, readings, "right")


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


def _band_labels(cuts: list[float], unit: str, is_age: bool) -> list[str]:
    if not cuts:
        return ["Measured"]
    suffix = f" {unit}" if unit and not is_age else ""
    return [
        f"Under {cuts[0]:g}{suffix}",
        *(
            f"{low:g} to {high - 1:g}" if is_age else f"{low:g} to under {high:g}{suffix}"
            for low, high in pairwise(cuts)
        ),
        f"{cuts[-1]:g}{suffix} or over",
    ]


def _group(
    label: str, everyone: Predictions, ranks: Integers, threshold: float, rows: Integers
) -> Group:
    if len(rows) < SMALLEST_GROUP:
        return Group(label, None, None, None)
    events = everyone.events[rows]
    cases = int(events.sum())
    rarer = min(cases, len(rows) - cases)
    if rarer < FEWEST_TO_JUDGE:
        return Group(label, len(rows), cases if rarer >= SMALLEST_GROUP else None, None)
    patients = None if everyone.patients is None else everyone.patients[rows]
    part = replace(everyone, events=events, risks=everyone.risks.take(rows, 1), patients=patients)
    right = (part.risks >= threshold) == events

    def share_right(among: np.ndarray) -> Measure:
        share = right.mean(axis=0)[among].mean()
        return wilson(share, among.sum() / design_effect(part, (right - share) * among))

    figures = GroupFigures(
        auc_measure(part, ranks.take(rows, 1)),
        event_rate(part),
        float(part.risks.mean()),
        share_right(events),
        share_right(~events),
    )
    return Group(label, len(rows), cases, figures)
