"""The quiet axes, the legend and the cell texts of a `Plot`."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen, QTransform

from hfsdr_core.language import formatted, tr
from ui.theme import Colours

_KEY_WIDTH, _GAP, _LINE_HEIGHT = 26, 16, 20


class Axis(pg.AxisItem):
    """One level of round ticks, each with a faint grid line."""

    percent = False
    least = -math.inf  # ticks below this have no label

    def reset(self, colours: Colours, font: QFont, pen: Callable[[str, float], QPen]) -> None:
        self.percent, self.least = False, -math.inf
        self.enableAutoSIPrefix(False)
        self.setTicks(None)
        self.showLabel(False)
        self.label.setFont(font)
        self.setPen(pen(colours.outline if self.orientation == "bottom" else colours.surface, 1))
        self.setTextPen(colours.muted)
        self.setTickPen(pen(colours.grid, 1))
        self.setGrid(255)
        self.setZValue(-1000)
        self.setStyle(
            tickFont=font,
            tickLength=0,
            tickTextOffset=6,
            maxTickLevel=0,
        )
        self.setTickDensity(1.5 if self.orientation == "left" else 1.2)
        if self.orientation == "left":
            self.setWidth(58)
        self.show()

    def boundingRect(self) -> QRectF:
        """Return the bounds with room for the labels at either end, which would be left out."""
        across, down = (20, 0) if self.orientation == "bottom" else (0, 10)
        return super().boundingRect().adjusted(-across, -down, across, down)

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        numbers = (round(value * (100 if self.percent else 1), 9) + 0 for value in values)
        texts = (
            tr("{percent:g}%", percent=each) if self.percent else formatted(each, ",.9g")
            for each in numbers
        )
        return [text * (at >= self.least - 1e-9) for text, at in zip(texts, values, strict=True)]


class CellTexts(pg.GraphicsObject):
    """A text in the middle of each (x, y) cell. An item for each would be slow to make."""

    def __init__(
        self, texts: Mapping[tuple[int, int], str], area: QRectF, font: QFont, ink: str
    ) -> None:
        super().__init__()
        self._texts, self._area, self._font, self._ink = texts, area, font, ink

    def boundingRect(self) -> QRectF:
        return self._area

    def paint(self, painter: QPainter, *_: Any) -> None:
        to_pixels = painter.worldTransform()
        painter.setWorldTransform(QTransform())
        painter.setFont(self._font)
        painter.setPen(QColor(self._ink))
        middle = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip
        for (x, y), text in self._texts.items():
            painter.drawText(to_pixels.mapRect(QRectF(x - 0.5, y - 0.5, 1, 1)), middle, text)


@dataclass(frozen=True)
class _Key:
    name: str
    pen: QPen | None
    fill: str | None
    symbol: str


class Legend(pg.GraphicsWidget):
    """Names in a row above the plot, where they hide no data. It wraps as needed."""

    def __init__(self, plot: pg.PlotItem, font: QFont) -> None:
        super().__init__()
        self._font, self._ink = font, ""
        self._keys: list[_Key] = []
        plot.layout.removeItem(plot.titleLabel)
        plot.layout.addItem(self, 0, 1)
        self._layout = plot.layout

    def reset(self, ink: str) -> None:
        self._keys, self._ink = [], ink
        self._fit()

    def add(
        self, name: str | None, pen: QPen | None = None, fill: str | None = None, symbol: str = "o"
    ) -> None:
        if name:
            self._keys.append(_Key(name, pen, fill, symbol))
            self._fit()

    def resizeEvent(self, event: Any) -> None:
        self._fit()

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self._font)
        for key, area in zip(self._keys, self._areas(), strict=True):
            middle = QPointF(area.left() + 9, area.center().y())
            if key.pen:
                painter.setPen(key.pen)
                painter.drawLine(middle - QPointF(9, 0), middle + QPointF(9, 0))
            else:
                painter.save()
                painter.translate(middle)
                drawSymbol(painter, key.symbol, 10, pg.mkPen(None), pg.mkBrush(key.fill))
                painter.restore()
            painter.setPen(QColor(self._ink))
            words = area.adjusted(_KEY_WIDTH, 0, _GAP, 0)
            painter.drawText(words, Qt.AlignmentFlag.AlignVCenter, key.name)

    def _areas(self) -> list[QRectF]:
        metrics = QFontMetricsF(self._font)
        areas, x, y = [], 0.0, 0.0
        for key in self._keys:
            width = _KEY_WIDTH + metrics.horizontalAdvance(key.name)
            if x and x + width > self.width():
                x, y = 0.0, y + _LINE_HEIGHT
            areas.append(QRectF(x, y, width, _LINE_HEIGHT))
            x += width + _GAP
        return areas

    def _fit(self) -> None:
        areas = self._areas()
        self._layout.setRowFixedHeight(0, areas[-1].bottom() + 8 if areas else 0)
        self.update()
