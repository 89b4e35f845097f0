"""Where a risk stands on the scale of its model's risks."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from hfsdr_core.language import tr
from hfsdr_core.scoring.explanation.context import scale_end
from hfsdr_core.scoring.patient.figures import limit_text
from hfsdr_core.scoring.patient.result import Result
from ui.theme import colours

_MIDDLE = 10


class RiskScale(QWidget):
    """The risk, its interval or the range that blanks leave open, and each limit."""

    def __init__(self) -> None:
        super().__init__()
        self.end, self._span = 1.0, (0.0, 0.0)
        self._result: Result | None = None
        self.setFixedHeight(36)

    def show_result(self, result: Result | None) -> None:
        self._result = result
        if result:
            self._span = result.interval or (result.low, result.high)
            self.end = scale_end(result.model, self._span[1], *result.limits)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        ink, result = colours(), self._result
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            self._paint_bar(painter, 0, self.end, ink.border, 6)
            if result is None:
                return
            if result.threshold is not None:
                self._paint_bar(painter, result.threshold, self.end, ink.outline, 6)
            colour = {0: ink.series[0], 1: ink.series[1], None: ink.faint}[result.prediction]
            has_dot = not (result.is_range or result.unfounded)
            painter.setOpacity(0.55 if has_dot else 1)
            self._paint_bar(painter, *self._span, colour, 10)
            painter.setOpacity(1)
            painter.setPen(QPen(QColor(ink.text), 1.5))
            for limit in result.limits:
                painter.drawLine(QPointF(self._x(limit), 2), QPointF(self._x(limit), 18))
            if has_dot:
                painter.setPen(QPen(QColor(ink.surface), 2))
                painter.drawEllipse(QPointF(self._x(result.risk), _MIDDLE), 8, 8)
            self._paint_labels(painter, result.limits)

    def _x(self, risk: float) -> float:
        return 8 + risk / self.end * (self.width() - 16)

    def _paint_bar(
        self, painter: QPainter, start: float, end: float, colour: str, height: float
    ) -> None:
        painter.setBrush(QColor(colour))
        area = QRectF(self._x(start), _MIDDLE - height / 2, self._x(end) - self._x(start), height)
        painter.drawRoundedRect(area, height / 2, height / 2)

    def _paint_labels(self, painter: QPainter, limits: tuple[float, ...]) -> None:
        """Paint the limits' labels first, and leave out any that would touch an earlier one."""
        font = self.font()
        font.setPixelSize(11)
        painter.setFont(font)
        painter.setPen(QColor(colours().muted))
        taken: list[QRectF] = []
        for risk in (*limits, self.end, 0):
            text = limit_text(risk)
            text = tr("Threshold {limit}", limit=text) if limits == (risk,) else text
            width = painter.fontMetrics().horizontalAdvance(text) + 2
            left = min(max(self._x(risk) - width / 2, 4), self.width() - 4 - width)
            area = QRectF(left, 21, width, 15)
            if not any(area.adjusted(-3, 0, 3, 0).intersects(other) for other in taken):
                painter.drawText(area, text)
                taken.append(area)
