"""Setting a template on pages, for a PDF or a printer.

A template is Qt's rich text, cut into `<section>`s. One that would straddle two pages moves to the
next, unless it is long: then it runs on, and its table's `<thead>` repeats. A table with
`<!-- row -->` before each row and after the last is cut only there. Lengths are in pixels
at 96 to the inch, whatever the screen and the printer. Any thread may set pages.
"""

import re
from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from html import unescape
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from PySide6.QtCore import QBuffer, QEventLoop, QMarginsF, QRectF, QSizeF, Qt, QUrl
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QFont,
    QFontMetrics,
    QImage,
    QPagedPaintDevice,
    QPageLayout,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
    QTextDocument,
)

from hfsdr_core import __version__
from hfsdr_core.errors import InputError
from hfsdr_core.files import atomic_write
from hfsdr_core.language import speaking, tr, trn
from hfsdr_core.progress import Progress
from resources.bundled import FOLDER
from ui.theme import FONT_FAMILY, LIGHT

WIDTH, HEIGHT = 660, 980  # of the text on an A4 page
_PAGE_WIDTH, _PAGE_HEIGHT, _TOP = 794, 1123, 62
_GAP = 18  # between sections
_LONG = 0.55 * HEIGHT  # moving a longer section whole would leave a hole
_NEW_PAGE = "<!-- new page -->"  # first in a section that must start one
_ROW, _MOST_ROWS = "<!-- row -->", 63  # more than a page has room for
_LEAST_START = 170  # room for a heading and the first lines under it


@dataclass(frozen=True)
class Printout:
    title: str
    footer: str  # plain text on every page, beside its number
    html: str
    images: Mapping[str, QImage] = field(default_factory=dict)  # by the `src` that names them
    language: str = ""  # of its page numbers, if not the program's


def fill_template(name: str, **values: object) -> str:
    """Fill a file of resources/templates with these values, all of them escaped."""
    return _templates().get_template(name).render(**values)


def save_pdf(
    printout: Printout, path: Path, inputs: Iterable[Path] = (), progress: Progress | None = None
) -> None:
    # Made in memory, since Qt does not tell when a write to disk fails.
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(printout.title)
    writer.setCreator(f"HFSDR {__version__}")
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    paint_pages(printout, writer, progress)
    with atomic_write(path, inputs) as temporary:
        temporary.write_bytes(buffer.data().data())


def paint_pages(
    printout: Printout, device: QPagedPaintDevice, progress: Progress | None = None
) -> None:
    """Paint every page, scaled to fit the device's paper."""
    progress = progress or Progress()
    pages = _paginate(printout, progress)
    device.setPageOrientation(QPageLayout.Orientation.Portrait)
    painter = QPainter()
    if not painter.begin(device):
        raise InputError(
            tr("The printer did not take the job."), tr("Check it, or save a PDF instead.")
        )
    try:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        scale = min(device.width() / _PAGE_WIDTH, device.height() / _PAGE_HEIGHT)
        painter.scale(scale, scale)
        painter.translate((device.width() / scale - WIDTH) / 2, _TOP)
        for number, pieces in enumerate(pages, 1):
            if number > 1:
                device.newPage()
            for document, part in pieces:
                progress.report(tr("Setting the pages"), number / len(pages))
                _paint_part(painter, document, part)
            with speaking(printout.language):
                place = tr("Page {number} of {count}", number=number, count=len(pages))
            _paint_footer(painter, printout.footer, place)
    finally:
        painter.end()


def font_warning(printout: Printout) -> str:
    """Return a sentence on the text that would come out as empty boxes, if there is any."""
    metrics, text = QFontMetrics(_font(12)), printout.html
    letters = (each for each in set(text) if not each.isascii() and each.isalnum())
    if not (lacking := {each for each in letters if not metrics.inFontUcs4(ord(each))}):
        return ""
    pieces = (unescape(each) for each in re.split("<[^>]*>", text) if lacking.intersection(each))
    return tr(
        "This computer has no font for {names:quoted}, which would be printed as empty boxes.",
        names=list(dict.fromkeys(pieces)),
    )


def height_of(html: str) -> float:
    """Return the height that these sections take, however many pages that is."""
    style = fill_template("pages.css")
    sections = list(filter(str.strip, re.split("</?section>", html)))
    QEventLoop()  # as for `_paginate`
    return sum(_set(_document(style, {}), section, 0) + _GAP + 1 for section in sections) - _GAP


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(FOLDER / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(colours=LIGHT, width=WIDTH, tr=tr, trn=trn)
    templates.filters["thousands"] = "{:,}".format
    return templates


def _paginate(printout: Printout, progress: Progress) -> list[list[tuple[QTextDocument, int]]]:
    """Return, for each page, its sections and which of their own pages falls on it."""
    QEventLoop()  # Laying out a long section starts a timer, for which a worker must be set up.
    style = fill_template("pages.css")
    pages: list[list[tuple[QTextDocument, int]]] = [[]]
    top = 0.0
    sections = deque(filter(str.strip, re.split("</?section>", printout.html)))
    while sections:
        progress.check()
        section, document = sections.popleft(), _document(style, printout.images)
        if _ROW in section:
            section, *rest = _cut(document, section, 0 if section.startswith(_NEW_PAGE) else top)
            sections.extendleft(rest)
        bottom = _set(document, section, 0)
        moves = bottom < _LONG or HEIGHT - top < _LEAST_START
        if top and (section.lstrip().startswith(_NEW_PAGE) or (top + bottom > HEIGHT and moves)):
            pages.append([])
        elif top:
            bottom = _set(document, section, top)
        parts = int(max(bottom - 1, 0) // HEIGHT) + 1
        pages[-1].append((document, 0))
        pages.extend([(document, part)] for part in range(1, parts))
        top = bottom - (parts - 1) * HEIGHT + _GAP
    return pages


def _cut(document: QTextDocument, table: str, top: float) -> list[str]:
    """Return as many of a table's rows as fit below `top`, and then any others as a table."""
    head, *rows, foot = table.split(_ROW)

    def first(count: int) -> str:
        return "".join([head, *rows[:count], foot])

    counts = range(2, min(len(rows), _MOST_ROWS) + 1)
    count = 1 + bisect_right(counts, HEIGHT - 4.0, key=lambda n: _set(document, first(n), top))
    rest = _ROW.join([_NEW_PAGE + head.removeprefix(_NEW_PAGE), *rows[count:], foot])
    return [first(count), rest] if rows[count:] else [first(count)]


def _document(style: str, images: Mapping[str, QImage]) -> QTextDocument:
    document = QTextDocument()
    document.setUndoRedoEnabled(False)
    document.setDefaultFont(_font(12))
    document.setDefaultStyleSheet(style)
    document.setDocumentMargin(0)
    document.setUseDesignMetrics(True)
    document.setPageSize(QSizeF(WIDTH, HEIGHT))
    for name, image in images.items():
        document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), image)
    return document


def _set(document: QTextDocument, section: str, top: float) -> float:
    """Lay a section out from `top` on its first page, and say where it ends."""

    def space(height: float) -> str:
        fixed = f"line-height:{max(round(height), 1)}px; -qt-line-height-type:fixed"
        return f'<p style="margin:0; font-size:1px; {fixed}">&nbsp;</p>'

    document.setHtml(space(top) + section + space(1))
    return document.documentLayout().blockBoundingRect(document.lastBlock()).top()


def _paint_part(painter: QPainter, document: QTextDocument, part: int) -> None:
    context: Any = QAbstractTextDocumentLayout.PaintContext()  # its stub lacks the fields
    # Paper is white, whatever the window's theme.
    context.palette.setColor(QPalette.ColorRole.Text, QColor(LIGHT.text))
    context.clip = QRectF(-2, part * HEIGHT, WIDTH + 4, HEIGHT)
    painter.save()
    painter.translate(0, -part * HEIGHT)
    painter.setClipRect(context.clip)
    document.documentLayout().draw(painter, context)
    painter.restore()


def _paint_footer(painter: QPainter, text: str, number: str) -> None:
    line = QRectF(0, HEIGHT + 22, WIDTH, 16)
    painter.setFont(_font(10))
    painter.setPen(QColor(LIGHT.muted))
    fitting = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, WIDTH - 100)
    painter.drawText(line, Qt.AlignmentFlag.AlignLeft, fitting)
    painter.drawText(line, Qt.AlignmentFlag.AlignRight, number)


def _font(pixels: int) -> QFont:
    font = QFont(FONT_FAMILY)
    font.setPixelSize(pixels)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    # The font's alternative hyphens and brackets would be lost on copying or searching the PDF.
    font.setFeature(QFont.Tag("calt"), 0)
    return font
