"""One patient's risk as a single measurement moves."""

import numpy as np

from hfsdr_core.language import tr, translated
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
        plot.axes(tr("Risk"), "", (0, top), (-0.6, len(chosen)), percent="x")
        plot.categories("left", [translated(each) for each in level_words(measurement)[::-1]])
        for series, (shown, name) in enumerate(((~chosen, None), (chosen, tr("This patient")))):
            places = len(chosen) - 1 - curve.values[shown]
            plot.bars(places, curve.risks[shown], series, name, horizontal=True, width=0.5)
        if threshold:
            plot.guide(x=threshold, label=tr("Threshold"))
        return
    unit = f" ({translated(reading.unit)})" if reading.unit else ""
    plot.axes(reading.label + unit, tr("Risk"), y_range=(0, top), percent="y")
    if threshold:
        plot.guide(y=threshold, label=tr("Threshold"))
    plot.line(from_model_unit(measurement, curve.values, reading.unit), curve.risks)
    if own:
        at = from_model_unit(measurement, reading.value, reading.unit)
        plot.points([at], [result.risk], plot.colour(1), tr("This patient"), size=12)
