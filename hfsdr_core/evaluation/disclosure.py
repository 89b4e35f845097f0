"""What keeps a single patient from showing in figures that are saved and passed on."""

import numpy as np

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.schema.columns import Measurement

SMALLEST_GROUP = 5  # no figure describes fewer patients


def rounded(value: float) -> float:
    """Three significant digits, so that a quantile is not one patient's exact reading."""
    return float(f"{value:.3g}")


def pooled_levels(measurement: Measurement, readings: Floats) -> tuple[list[str], Integers]:
    """The labels of a category's groups, and each reading's group. Rare levels are pooled.

    A pool that is still too small joins the smallest other level: merely hiding it would let
    anyone subtract the other levels from the total.
    """
    levels = readings.astype(np.intp)
    counts = np.bincount(levels, minlength=len(measurement.levels))
    common = np.flatnonzero(counts >= SMALLEST_GROUP)
    labels = [measurement.levels[at].shown for at in common]
    pool, rare = len(common), len(levels) - counts[common].sum()
    if 0 < rare < SMALLEST_GROUP and len(common):
        pool = int(counts[common].argmin())
        labels[pool] += ", or rarer"
    elif rare:
        labels.append("Rarer values")
    groups = np.full(len(counts), pool)
    groups[common] = np.arange(len(common))
    return labels, groups[levels]
