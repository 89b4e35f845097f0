"""Why one patient has their risk."""

from collections.abc import Sequence

import numpy as np

from hfsdr_core.schema.units import from_model_unit
from hfsdr_core.scoring.explanation import Curve
from hfsdr_core.scoring.patient import Result
from hfsdr_core.scoring.wording import Share
from ui.plots.base import Plot


def draw_shares(plot: Plot, shares: Sequence[Share]) -> None:
    """The largest on top. Raising and lowering differ by side and sign as well as colour."""
    points = np.array([share.points for share in reversed(shares)])
    places = np.arange(len(points))
    low, high = min(points.min(), 0), max(points.max(), 0)
    room = 0.2 * max(high - low, 1)
    plot.axes("Percentage points of risk", "", (low - room, high + room), (-0.6, len(points) - 0.4))
    plot.categories("left", [_name(share) for share in reversed(shares)])
    for series, chosen in enumerate((points < 0, points >= 0)):
        width = min(0.62, 0.1 * len(points))
        plot.bars(places[chosen], points[chosen], series, horizontal=True, width=width)
    for place, value in enumerate(points):
        plot.note(value, place, f"{value:+z.1f}".replace("-", "−"), anchor=(float(value < 0), 0.5))
    plot.setAccessibleDescription(", ".join(f"{_name(s)} {s.points:+z.1f}" for s in shares))


def _name(share: Share) -> str:
    """A blank's share is that of its stand-in, and must not pass for a finding."""
    return f"Not measured: {share.label}" if share.value == "not measured" else share.label


def draw_curve(plot: Plot, result: Result, column: int, curve: Curve) -> None:
    reading, threshold = result.readings[column], result.model.card.threshold
    measurement = reading.needed.measurement
    top = min(1.0, 1.25 * max(curve.risks.max(), threshold))
    own = [] if np.isnan(reading.value) else [reading.value]
    if measurement.levels:
        # Categories lie down the side, where their names have room.
        chosen = np.isin(curve.values, own)
        plot.axes("Risk", "", (0, top), (-0.6, len(chosen)), percent="x")
        plot.categories("left", [level.shown for level in reversed(measurement.levels)])
        for series, (shown, name) in enumerate(((~chosen, None), (chosen, "This patient"))):
            places = len(chosen) - 1 - curve.values[shown]
            plot.bars(places, curve.risks[shown], series, name, horizontal=True, width=0.5)
        plot.guide(x=threshold, label="Threshold")
        return
    unit = f" ({reading.unit})" if reading.unit else ""
    plot.axes(measurement.shown + unit, "Risk", y_range=(0, top), percent="y")
    plot.guide(y=threshold, label="Threshold")
    plot.line(from_model_unit(measurement, curve.values, reading.unit), curve.risks)
    if own:
        at = from_model_unit(measurement, reading.value, reading.unit)
        plot.points([at], [result.risk], plot.colour(1), "This patient", size=12)
