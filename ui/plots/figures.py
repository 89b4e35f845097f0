"""A risk as 100 figures, on screen and on paper."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from hfsdr_core.language import tr
from ui.theme import Colours, colours

TALLER = 1.35  # than wide, of one figure's cell
_TICK = (0.3, 0.87), (0.45, 1.02), (0.72, 0.72)


class FigureArray(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.counts, self.spared = (0, 0), 0
        self.setMinimumSize(120, 76)

    def show_counts(self, least: int, most: int, spared: int = 0) -> None:
        self.counts, self.spared = (least, most), spared
        self.setAccessibleName(tr("A hundred figures, with {count} filled", count=most))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_figures(painter, self.size(), colours(), *self.counts, self.spared)


def paint_figures(
    painter: QPainter, size: QSize, ink: Colours, least: int, most: int, spared: int = 0
) -> None:
    """Fill `least` figures, shade those up to `most`, and tick the `spared` that come next.

    The rest are outlines, so all four differ in grey too.
    """

    def cell(across: int) -> float:
        return min(size.width() / across, size.height() / (100 // across) / TALLER)

    across = max((10, 20), key=cell)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.scale(cell(across), cell(across))
    figure, filled = _figure(), QColor(ink.danger)
    shaded = QColor(filled.red(), filled.green(), filled.blue(), 90)
    for number in range(100):
        down, along = divmod(number, across)
        if most <= number < most + spared:
            _paint_ticked(painter, ink, along, down * TALLER)
            continue
        painter.setPen(QPen(filled if number < most else QColor(ink.faint), 0.05))
        painter.setBrush(
            filled if number < least else shaded if number < most else Qt.BrushStyle.NoBrush
        )
        painter.drawPath(figure.translated(along, down * TALLER))


def paint_spared(painter: QPainter, size: QSize, ink: Colours, count: int, most: int) -> None:
    """Paint a figure for each who would be spared, at a size that has room for `most`."""
    rows = next(
        n for n in range(1, 9) if most <= n * int(size.width() / size.height() * n * TALLER)
    )
    cell = size.height() / rows / TALLER
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.scale(cell, cell)
    for number in range(count):
        down, along = divmod(number, int(size.width() / cell))
        _paint_ticked(painter, ink, along, down * TALLER)


def paint_cut(painter: QPainter, size: QSize, ink: Colours, share: float) -> None:
    """Paint a risk as a bar, and the share that is taken off it as an arrow in its outline."""
    whole = QRectF(1, 4, size.width() - 2, size.height() - 8)
    end, middle = whole.right() - share * whole.width(), whole.center().y()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.fillRect(QRectF(whole.topLeft(), QPointF(end, whole.bottom())), QColor(ink.danger))
    painter.setPen(QPen(QColor(ink.danger), 1))
    painter.drawRect(whole)
    if (tip := end + 3) < whole.right() - 9:
        painter.setPen(QPen(QColor(ink.good), 2))
        painter.drawLine(QPointF(tip, middle), QPointF(whole.right() - 3, middle))
        painter.drawPolyline([QPointF(tip + abs(up), middle + up) for up in (-5, 0, 5)])


def _paint_ticked(painter: QPainter, ink: Colours, left: float, top: float) -> None:
    painter.setPen(QPen(QColor(ink.good), 0.08))
    painter.setBrush(QColor(ink.good_soft))
    painter.drawPath(_figure().translated(left, top))
    painter.setPen(QPen(QColor(ink.good), 0.13))
    painter.drawPolyline([QPointF(left + x, top + y) for x, y in _TICK])


def _figure() -> QPainterPath:
    """Return a head and shoulders in a cell that is one unit wide."""
    path = QPainterPath()
    path.addEllipse(QPointF(0.5, 0.29), 0.2, 0.2)
    path.moveTo(0.16, 1.15)
    path.arcTo(QRectF(0.16, 0.57, 0.68, 0.68), 180, -180)
    path.lineTo(0.84, 1.15)
    path.closeSubpath()
    return path
