"""Who the patients were: each measurement among all, and with and without the outcome."""

from dataclasses import dataclass

import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.evaluation.disclosure import SMALLEST_GROUP, hidden_splits, pooled_levels, rounded
from hfsdr_core.evaluation.incidence import FollowUpSummary, summarise_follow_up
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.evaluation.stratum import Stratum
from hfsdr_core.progress import Progress
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.units import from_model_unit, units_of

_FEWEST_FOR_QUARTILES = 2 * SMALLEST_GROUP


@dataclass(frozen=True)
class LevelCount:
    """How many rows have one level of a category."""

    stratum: Stratum
    # Rows among all, with the outcome and without. None where too few patients to disclose.
    counts: tuple[int | None, int | None, int | None]

    @property
    def label(self) -> str:
        return self.stratum.label


@dataclass(frozen=True)
class Characteristic:
    """How one measurement is spread among all rows, and with and without the outcome."""

    column: str
    label: str
    unit: str
    missing: int
    measured: tuple[int, int | None, int | None]  # rows, as in `LevelCount.counts`
    quartiles: tuple[tuple[float, float, float] | None, ...] = ()  # of a number, in that order
    levels: tuple[LevelCount, ...] = ()  # of a category


@dataclass(frozen=True)
class Characteristics:
    rows: int
    events: int
    columns: tuple[Characteristic, ...]
    follow_up: FollowUpSummary | None = None  # if the outcome has a horizon


def characterise(
    measurements: tuple[Measurement, ...], values: Floats, outcomes: Outcomes, progress: Progress
) -> Characteristics:
    """Describe each column of (rows, measurements) values."""
    counted = Outcomes(outcomes.events, outcomes.patients)
    columns = []
    for measurement, column in zip(measurements, values.T, strict=True):
        progress.check()
        columns.append(_characteristic(measurement, np.ascontiguousarray(column), counted))
    follow_up = (
        summarise_follow_up(outcomes.censoring, outcomes.patients) if outcomes.censoring else None
    )
    return Characteristics(len(outcomes), int(outcomes.events.sum()), tuple(columns), follow_up)


def in_everyday_unit(measurement: Measurement, values: Floats) -> tuple[Floats, str]:
    """Return values and their unit as people speak of them: an age in years, whatever it was."""
    unit = next(iter(units_of(measurement)), None)
    return from_model_unit(measurement, values, unit), unit or ""


def _characteristic(measurement: Measurement, values: Floats, outcomes: Outcomes) -> Characteristic:
    known = ~np.isnan(values)
    readings, unit = in_everyday_unit(measurement, values.compress(known))
    is_category = measurement.kind is Kind.CATEGORY
    strata = [Stratum()]
    groups: Integers = np.zeros(len(readings), np.intp)
    if is_category:
        strata, groups = pooled_levels(measurement, readings, outcomes[known])
    # Those who were not measured are a group too, since their number is the total less the rest.
    membership = np.full(len(values), len(strata))
    membership[known] = groups
    hidden = hidden_splits(membership, len(strata) + 1, outcomes)
    outcomes = outcomes[known]
    cases = int(outcomes.events.sum())
    rows = len(outcomes)
    measured = (rows, None, None) if hidden[-1] else (rows, cases, rows - cases)
    described = (measurement.name, measurement.shown, unit, int((~known).sum()), measured)
    if is_category:
        return Characteristic(*described, levels=_levels(strata, groups, hidden, outcomes))
    quartiles = tuple(
        _quartiles(readings.compress(side))
        if outcomes.count_patients(side) >= _FEWEST_FOR_QUARTILES
        else None
        for side in (np.ones(len(outcomes), dtype=bool), outcomes.events, ~outcomes.events)
    )
    return Characteristic(*described, quartiles)


def _quartiles(readings: Floats) -> tuple[float, float, float]:
    places = np.array([0.25, 0.5, 0.75]) * (len(readings) - 1)
    low, median, high = np.interp(places, np.arange(len(readings)), np.sort(readings))
    return rounded(low), rounded(median), rounded(high)


def _levels(
    strata: list[Stratum], groups: Integers, hidden: Flags, outcomes: Outcomes
) -> tuple[LevelCount, ...]:
    count = len(strata)
    rows = np.bincount(2 * groups + ~outcomes.events, minlength=2 * count).reshape(-1, 2).tolist()
    shown = outcomes.count_patients_by(groups, count) >= SMALLEST_GROUP
    # Both classes are hidden together, as either would give the other away.
    return tuple(
        LevelCount(stratum, (cases + others if shown[at] else None, None, None))
        if hidden[at]
        else LevelCount(stratum, (cases + others, cases, others))
        for at, (stratum, (cases, others)) in enumerate(zip(strata, rows, strict=True))
    )
