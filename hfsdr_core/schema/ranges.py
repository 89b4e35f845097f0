"""Readings that cannot be true."""

from collections.abc import Sequence

import numpy as np

from hfsdr_core.arrays import Flags, Floats
from hfsdr_core.errors import InputError
from hfsdr_core.language import quoted
from hfsdr_core.schema.columns import Measurement
from hfsdr_core.schema.spelling import parse_number


def typed_codes(text: str) -> tuple[float, ...]:
    """Read a list of codes for "not measured", such as `-9, 999.9`. It may be empty."""
    codes = [parse_number(part, ".") for part in text.replace(",", " ").replace(";", " ").split()]
    if np.isnan(codes).any():
        raise InputError(
            f"{quoted(text)} is not a list of numbers.", "Write the codes as in -9, 999.9."
        )
    return tuple(sorted(set(codes)))


def typed_range(text: str) -> tuple[float, float]:
    """Read the lowest and highest possible reading, written `30:250` or `30 to 250`."""
    low, _, high = text.replace("to", ":").partition(":")
    limits = parse_number(low, "."), parse_number(high, ".")
    if not limits[0] < limits[1]:
        raise InputError(
            f"{quoted(text)} is not a range.",
            "Write the lowest and then the highest possible reading, as in 30:250.",
        )
    return limits


def outside_range(measurement: Measurement, values: Floats) -> Flags:
    low, high = measurement.possible or (-np.inf, np.inf)
    return (values < low) | (values > high)


def impossible_cells(measurements: Sequence[Measurement], values: Floats) -> Flags:
    """Flag the (rows, measurements) values out of range, or with diastolic above systolic.

    Nothing tells which of two crossed pressures is wrong, so both are flagged.
    """
    flags = np.zeros_like(values, dtype=bool)
    for place, measurement in enumerate(measurements):
        if measurement.possible:
            flags[:, place] = outside_range(measurement, values[:, place])
    pair, crossed = crossed_pressures(measurements, values)
    for place in pair:
        flags[:, place] |= crossed
    return flags


def crossed_pressures(
    measurements: Sequence[Measurement], values: Floats
) -> tuple[list[int], Flags]:
    """Return the two pressures' places, and the rows where both are possible but crossed."""
    uppers, lowers = (
        [i for i, m in enumerate(measurements) if m.quantity == key and m.unit == "mmHg"]
        for key in ("systolic", "diastolic")
    )
    if len(uppers) != 1 or len(lowers) != 1:
        return [], np.zeros(len(values), bool)
    pair = uppers + lowers
    crossed = values[:, lowers[0]] > values[:, uppers[0]]
    for place in pair:
        crossed &= ~outside_range(measurements[place], values[:, place])
    return pair, crossed
