"""Who the patients were: each measurement among all, and with and without the outcome."""

from dataclasses import dataclass

import numpy as np

from hfsdr_core.arrays import Flags, Floats
from hfsdr_core.evaluation.disclosure import SMALLEST_GROUP, pooled_levels, rounded
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.units import from_model_unit, units_of

_FEWEST_FOR_QUARTILES = 2 * SMALLEST_GROUP


@dataclass(frozen=True)
class LevelCount:
    label: str
    # Among all, those with the outcome and those without. None where too small to disclose.
    counts: tuple[int | None, int | None, int | None]


@dataclass(frozen=True)
class Characteristic:
    column: str
    label: str
    unit: str
    missing: int
    measured: tuple[int, int, int]  # all, with the outcome, without
    quartiles: tuple[tuple[float, float, float] | None, ...] = ()  # of a number, in that order
    levels: tuple[LevelCount, ...] = ()  # of a category


@dataclass(frozen=True)
class Characteristics:
    rows: int
    events: int
    columns: tuple[Characteristic, ...]


def characterise(
    measurements: tuple[Measurement, ...], values: Floats, events: Flags
) -> Characteristics:
    columns = tuple(
        _characteristic(measurement, np.ascontiguousarray(values[:, index]), events)
        for index, measurement in enumerate(measurements)
    )
    return Characteristics(len(events), int(events.sum()), columns)


def in_everyday_unit(measurement: Measurement, values: Floats) -> tuple[Floats, str]:
    """Values as people speak of them: an age in years, whatever the table held."""
    unit = next(iter(units_of(measurement)), None)
    return from_model_unit(measurement, values, unit), unit or ""


def _characteristic(measurement: Measurement, values: Floats, events: Flags) -> Characteristic:
    known = ~np.isnan(values)
    readings, unit = in_everyday_unit(measurement, values.compress(known))
    ill = events.compress(known)
    cases, others = readings.compress(ill), readings.compress(~ill)
    described = (measurement.name, measurement.shown, unit, int((~known).sum()))
    measured = (len(readings), len(cases), len(others))
    if measurement.kind is Kind.CATEGORY:
        return Characteristic(*described, measured, levels=_levels(measurement, readings, ill))
    return Characteristic(*described, measured, tuple(map(_quartiles, (readings, cases, others))))


def _quartiles(readings: Floats) -> tuple[float, float, float] | None:
    if len(readings) < _FEWEST_FOR_QUARTILES:
        return None
    places = np.array([0.25, 0.5, 0.75]) * (len(readings) - 1)
    low, median, high = np.interp(places, np.arange(len(readings)), np.sort(readings))
    return rounded(low), rounded(median), rounded(high)


def _levels(measurement: Measurement, readings: Floats, ill: Flags) -> tuple[LevelCount, ...]:
    labels, groups = pooled_levels(measurement, readings)
    counts = np.bincount(2 * groups + ~ill, minlength=2 * len(labels)).reshape(-1, 2)
    return tuple(_level(label, *pair) for label, pair in zip(labels, counts.tolist(), strict=True))


def _level(label: str, cases: int, others: int) -> LevelCount:
    total = cases + others
    if min(cases, others) >= SMALLEST_GROUP:
        return LevelCount(label, (total, cases, others))
    # Both go, as either would give the other away.
    return LevelCount(label, (total if total >= SMALLEST_GROUP else None, None, None))
