"""Cumulative incidence over the time since the prediction."""

import numpy as np

from hfsdr_core.evaluation.evidence import Evidence
from hfsdr_core.evaluation.incidence import Incidence, time_marks
from hfsdr_core.language import tr
from hfsdr_core.report.follow_up import group_names
from hfsdr_core.schema.durations import DAYS_IN, duration_words
from ui.plots.base import Plot

_ROW = 0.1  # the height of a row of numbers at risk, as a share of the curves' own


def draw_incidence(plot: Plot, incidence: Incidence, horizon: int | None = None) -> None:
    """Draw the share with the event and its band, and the share who died first."""
    unit, marks, x = _times(incidence)
    top = 1.1 * max(incidence.events + incidence.competing + incidence.high) or 0.01
    across = tr("{unit}, with the number at risk below", unit=unit.capitalize())
    plot.axes(across, tr("Cumulative incidence"), (0, 1.02 * x[-1]), (0, top), "y")
    axis = plot.getAxis("bottom")
    axis.setTicks([[(at, f"{at}\n{n:,}") for at, n in zip(marks, incidence.at_risk, strict=True)]])
    axis.setHeight(56)
    if incidence.low:
        plot.band(x, incidence.low, incidence.high)
    plot.line(x, incidence.events, name=tr("Had the event"))
    if incidence.competing:
        plot.line(x, incidence.competing, 1, tr("Died first of another cause"), dashed=True)
    if horizon and horizon <= incidence.days[-1]:
        plot.guide(x=horizon * x[-1] / incidence.days[-1], label=duration_words(horizon))


def draw_risk_groups(plot: Plot, evidence: Evidence) -> None:
    """Draw each risk group's incidence and band, over a row of its numbers at risk."""
    curves, names = [group.incidence for group in evidence.risk_groups], group_names(evidence)
    unit, marks, x = _times(curves[0])
    top = 1.05 * max(max(curve.events + curve.high) for curve in curves) or 0.01
    heights = -_ROW * top * (1.8 + np.arange(len(curves)))[::-1]  # the highest group on top
    x_range, y_range = (-0.07 * x[-1], 1.07 * x[-1]), (heights[0] - _ROW * top / 2, top)
    plot.axes(unit.capitalize(), tr("Cumulative incidence"), x_range, y_range, "y")
    plot.getAxis("left").setTicks([[(at, f"{100 * at:g}%") for at in _round_steps(top)]])
    plot.getAxis("bottom").setTicks([[(at, str(at)) for at in marks]])
    plot.getAxis("bottom").setGrid(False)
    plot.note(x_range[0], -0.8 * _ROW * top, tr("Number at risk"), (0, 0.5), plot.colours.muted)
    for series, (curve, name) in enumerate(zip(curves, names, strict=True)):
        if curve.low:
            plot.band(x, curve.low, curve.high, series)
        plot.line(x, curve.events, series)
        plot.points(x[-1:], curve.events[-1:], series, name)
        for at, count in zip(marks, curve.at_risk, strict=True):
            plot.note(at, heights[series], f"{count:,}", series=series)


def _times(curve: Incidence) -> tuple[str, range, np.ndarray]:
    """Return the axis's unit and marks, and the curve's own times in that unit."""
    unit, marks = time_marks(curve.days[-1])
    return unit, marks, np.array(curve.days) / DAYS_IN[unit]


def _round_steps(top: float) -> np.ndarray:
    steps = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.25)
    return np.arange(0, min(top, 1.001), next(step for step in steps if top / step < 5)).round(3)
