"""Plots of how a model compares, where it holds and what it says, for the window and the report."""

import numpy as np

from hfsdr_core.evaluation.characteristics import in_everyday_unit
from hfsdr_core.evaluation.evidence import Evidence
from hfsdr_core.evaluation.rival import Rival
from hfsdr_core.evaluation.site_check import SiteCheck
from hfsdr_core.evaluation.summary import threshold_text
from hfsdr_core.language import tr
from hfsdr_core.report.sites import site_label
from hfsdr_core.schema.columns import Measurement
from hfsdr_core.schema.levels import level_words
from hfsdr_core.scoring.explanation.effects import MeanCurve
from ui.plots.base import Plot
from ui.plots.evidence import draw_forest

_MOST_BARS = 10  # the names of more would not fit


def draw_sites(plot: Plot, evidence: Evidence, check: SiteCheck) -> None:
    """Draw the AUC in each part that was left out, under the model's own."""
    areas = [
        (site_label(check, each), each.figures.auc if each.figures else None)
        for each in check.results
    ]
    draw_forest(plot, ("The model's own test", evidence.auc), areas)


def draw_rival_benefit(plot: Plot, rival: Rival) -> None:
    """Draw the decision curves of the model and of a score, on the same patients."""
    rate, grid = rival.observed.value, np.array([0, *rival.thresholds])
    y_range = (-20 * rate, 108 * rate)
    plot.axes("Threshold", "Net benefit per 100 patients", (0, grid[-1]), y_range, percent="x")
    plot.line(grid, 100 * np.array([rate, *rival.ours.decision_curve]), name="Model")
    if rival.theirs.decision_curve:
        plot.line(grid, 100 * np.array([rate, *rival.theirs.decision_curve]), 1, "Score")
    else:
        plot.points([rival.threshold], [100 * rival.theirs.net_benefit], 1, "Score", size=10)
    everyone = 100 * (rate - (1 - rate) * grid / (1 - grid))
    plot.line(grid, everyone, plot.colours.muted, "Treat all", dashed=True)
    plot.line([0, grid[-1]], [0, 0], plot.colours.muted)
    plot.guide(x=rival.threshold, label=threshold_text(rival.threshold))


def draw_effect(plot: Plot, measurement: Measurement, curve: MeanCurve, top: float) -> None:
    """Draw the mean risk along one input. All of a model's curves share the `top` of the scale."""
    places = np.arange(len(curve.values))
    if measurement.levels and len(places) > _MOST_BARS:
        order = np.argsort(curve.risks)
        title = tr("{count} categories, from lowest to highest", count=len(places))
        plot.axes(title, "Mean risk", (0, len(places) + 1), (0, top), percent="y")
        if curve.band is not None:
            plot.band(places + 1, curve.band[0][order], curve.band[1][order])
        plot.points(places + 1, curve.risks[order], size=5)
        return
    if measurement.levels:
        plot.axes("Mean risk", "", (0, top), percent="x")
        plot.categories("left", [level_words(measurement)[int(at)] for at in curve.values])
        plot.plotItem.invertY(True)
        plot.plotItem.setYRange(-0.8, len(places) - 0.2, padding=0)
        plot.bars(places, curve.risks, horizontal=True, width=0.55)
        if curve.band is not None:
            plot.whiskers(places, *curve.band, horizontal=True)
        return
    readings, unit = in_everyday_unit(measurement, curve.values)
    plot.axes(unit or "Value", "Mean risk", y_range=(0, top), percent="y")
    if curve.band is not None:
        plot.band(readings, *curve.band)
    plot.line(readings, curve.risks)
