"""One patient's risk as a single measurement moves."""

import numpy as np

from hfsdr_core.schema.levels import level_words
from hfsdr_core.schema.units import from_model_unit
from hfsdr_core.scoring.explanation.shapley import Curve
from hfsdr_core.scoring.patient.result import Result
from ui.plots.base import Plot


def draw_curve(plot: Plot, result: Result, column: int, curve: Curve) -> None:
    reading, threshold = result.readings[column], result.threshold
    measurement = reading.needed.measurement
    top = min(1.0, 1.25 * max(curve.risks.max(), threshold or 0))
    own = [] if np.isnan(reading.value) else [reading.value]
    if measurement.levels:
        # Categories lie down the side, where their names have room.
        chosen = np.isin(curve.values, own)
        plot.axes("Risk", "", (0, top), (-0.6, len(chosen)), percent="x")
        plot.categories("left", level_words(measurement)[::-1])
        for series, (shown, name) in enumerate(((~chosen, None), (chosen, "This patient"))):
            places = len(chosen) - 1 - curve.values[shown]
            plot.bars(places, curve.risks[shown], series, name, horizontal=True, width=0.5)
        if threshold:
            plot.guide(x=threshold, label="Threshold")
        return
    unit = f" ({reading.unit})" if reading.unit else ""
    plot.axes(measurement.shown + unit, "Risk", y_range=(0, top), percent="y")
    if threshold:
        plot.guide(y=threshold, label="Threshold")
    plot.line(from_model_unit(measurement, curve.values, reading.unit), curve.risks)
    if own:
        at = from_model_unit(measurement, reading.value, reading.unit)
        plot.points([at], [result.risk], plot.colour(1), "This patient", size=12)
