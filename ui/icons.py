"""Line icons in the theme's colours."""

from functools import cache

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from resources.bundled import FOLDER
from ui.theme import colours

# The shape that tells each `Tone` of a verdict, on the screen and on paper.
VERDICT_ICONS = {
    "urgent": "urgent",
    "very_high": "very_high",
    "high": "warning",
    "open": "info",
    "low": "good",
}


def icon(name: str, ink: str = "muted") -> QIcon:
    """Return the icon `resources/icons/<name>.svg`, in the colour that `ink` names in `Colours`."""
    made = QIcon()
    for side in (18, 36, 54):
        pixmap = QPixmap(side, side)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            paint_icon(painter, pixmap.rect(), name, ink)
        made.addPixmap(pixmap)
    return made


def paint_icon(painter: QPainter, area: QRect, name: str, ink: str) -> None:
    """Paint an icon in a colour of the theme, or in one that is written out, as for paper."""
    colour = ink if ink == "white" or ink.startswith("#") else getattr(colours(), ink)
    QSvgRenderer(_source(name).replace(b"currentColor", colour.encode())).render(painter, area)


@cache
def _source(name: str) -> bytes:
    return (FOLDER / "icons" / f"{name}.svg").read_bytes()
