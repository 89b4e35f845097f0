"""What each of a patient's measurements adds to their risk, as bars on screen and on paper."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from hfsdr_core.language import formatted, tr, with_minus
from hfsdr_core.scoring.explanation.shares import Share
from ui.theme import FONT_FAMILY, Colours, colours

LEAST_ROW, TALLEST_ROW = 18, 30
_NUMBER_WIDTH, _GAP = 44, 4
_MIDDLE = Qt.AlignmentFlag.AlignVCenter
_RIGHT, _LEFT = Qt.AlignmentFlag.AlignRight | _MIDDLE, Qt.AlignmentFlag.AlignLeft | _MIDDLE


class ShareBars(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.shares: Sequence[Share] = ()
        self.setAccessibleName(tr("Explanation of the risk"))

    def show_shares(self, shares: Sequence[Share]) -> None:
        self.shares = shares
        self.setAccessibleDescription(
            ", ".join(f"{s.words} {formatted(s.points, '+z.1f')}" for s in shares)
        )
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.shares:
            with QPainter(self) as painter:
                paint_shares(painter, self.size(), colours(), self.shares)


def paint_shares(painter: QPainter, size: QSize, ink: Colours, shares: Sequence[Share]) -> None:
    """Paint the largest on top. Raising and lowering differ by side and sign as well as colour."""
    font = QFont(FONT_FAMILY)
    font.setPixelSize(12)
    painter.setFont(font)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    widest = max(painter.fontMetrics().horizontalAdvance(share.words) for share in shares)
    names = min(widest + 4, round(0.58 * size.width()))
    low, high = (extreme(0, *(each.points for each in shares)) for extreme in (min, max))
    left = names + 3 * _GAP + _NUMBER_WIDTH * (low < 0)
    scale = (size.width() - left - _NUMBER_WIDTH) / max(high - low, 1)
    zero, height = left - low * scale, min(size.height() / len(shares), TALLEST_ROW)
    for place, share in enumerate(shares):
        top, raises = place * height, round(share.points, 1) >= 0
        bar = QRectF(zero, top + 0.2 * height, share.points * scale, 0.6 * height).normalized()
        painter.fillRect(bar, QColor(ink.series[raises]))
        painter.setPen(QColor(ink.text))
        painter.drawText(QRectF(0, top, names, height), _RIGHT, _name(painter, share, names))
        start = bar.right() + _GAP if raises else bar.left() - _GAP - _NUMBER_WIDTH
        number = with_minus(formatted(share.points, "+z.1f"))
        area = QRectF(start, top, _NUMBER_WIDTH, height)
        painter.drawText(area, _LEFT if raises else _RIGHT, number)
    painter.fillRect(QRectF(zero - 0.5, 0, 1, height * len(shares)), QColor(ink.outline))


def _name(painter: QPainter, share: Share, width: int) -> str:
    """Return its label and the patient's value. If they are too long, the label gives way."""
    metrics, cut = painter.fontMetrics(), Qt.TextElideMode.ElideRight
    if metrics.horizontalAdvance(share.words) <= width:
        return share.words
    value = metrics.elidedText(f": {share.value}", cut, 2 * width // 3) if share.value else ""
    return metrics.elidedText(share.label, cut, width - metrics.horizontalAdvance(value)) + value
