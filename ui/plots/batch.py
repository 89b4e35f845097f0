"""The risks of a file of patients."""

import numpy as np

from hfsdr_core.evaluation.summary import threshold_text
from hfsdr_core.scoring.lists.tally import BINS, Tally
from ui.plots.base import Plot

_SERIES = 0, 1, 6  # below the threshold, at or above it, and grey for those without one


def draw_risks(plot: Plot, tally: Tally, threshold: float) -> None:
    middles = (np.arange(BINS) + 0.5) / BINS
    tops = tally.histogram.cumsum(axis=0)
    totals = tops[-1]
    highest = np.fmax(middles[totals > 0].max(initial=0), threshold)
    end = min(np.ceil(10 * highest + 0.5) / 10, 1)  # Most lists would fill only a corner of 100%.
    plot.axes("Risk", "Patients", (0, end), (0, max(1.25 * totals.max(), 4)), percent="x")
    plot.getAxis("left").setWidth(34 + 8 * len(f"{totals.max():,}"))
    # A bin may hold patients of each kind. They are stacked, so the tallest is drawn first.
    for kind, series in reversed(list(enumerate(_SERIES))):
        shown = tally.histogram[kind] > 0
        plot.bars(middles[shown], tops[kind, shown], series, width=0.88 / BINS)
    if not np.isnan(threshold):
        plot.guide(x=threshold, label=f"Threshold {threshold_text(threshold)}")
