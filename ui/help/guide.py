"""The offline guide: the manual's own Markdown pages."""

import re
from collections.abc import Iterator
from os.path import normpath
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QFont,
    QImage,
    QTextBlock,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFrameFormat,
    QTextTable,
)
from PySide6.QtWidgets import QLineEdit, QTextBrowser, QWidget

from hfsdr_core.language import language, tr
from resources.bundled import DOCS
from ui.help.reader import Reader
from ui.theme import colours

CONTENTS = (
    *("nurse", "user-guide", "tables", "records", "scoring", "equations", "methods", "figures"),
    *("limits", "command-line", "python-api", "file-formats", "installing", "architecture"),
)
# What explains each page of the window. The Patient page's part starts with an urgent result.
PARTS = {
    "data": "user-guide.md#from-an-export-to-a-model",
    "train": "user-guide.md#train",
    "results": "user-guide.md#judge-the-model",
    "compare": "user-guide.md#compare-methods",
    "batch": "nurse.md#a-list-of-patients",
    "models": "user-guide.md#check-it-on-other-patients",
}
_IMAGE_WIDTH = 780
_BESIDE_TEXT = 340  # the list of pages, and margins


def translation_of(page: Path, code: str) -> Path:
    """Return a page in a language, or the English one if it has not been translated."""
    translated = page.parent / code / page.name
    return translated if translated.is_file() else page


def anchors(page: Path) -> list[str]:
    """Return the names by which links know a page's headings. A translation has their order."""
    headings = re.findall(r"^#+ (.*)", _read(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


class Guide(Reader):
    def __init__(self, parent: QWidget) -> None:
        self._text = _Browser()
        super().__init__(parent, tr("HFSDR guide"), self._text)
        self._pages = [translation_of(DOCS / f"{name}.md", language()) for name in CONTENTS]
        self.contents.addItems([_read(page).splitlines()[0].lstrip("# ") for page in self._pages])
        self.contents.currentRowChanged.connect(self._show_listed)
        self.browser.anchorClicked.connect(self._follow)
        self.search = QLineEdit(placeholderText=tr("Find on this page"))
        self.search.setAccessibleName(self.search.placeholderText())
        self.search.setFixedWidth(self.contents.width())
        self.search.returnPressed.connect(self._find)
        self.footer.insertWidget(0, self.search)

    def explain(self, window_page: str) -> None:
        """Turn to the part of the manual that is about a page of the window."""
        name, _, anchor = PARTS.get(window_page, "nurse.md").partition("#")
        self._turn_to(self._pages[CONTENTS.index(Path(name).stem)])
        self._scroll_to(anchors(DOCS / name).index(anchor) if anchor else 0)

    def _show_listed(self, index: int) -> None:
        if index >= 0:
            self._text.show_page(self._pages[index])

    def _turn_to(self, page: Path) -> None:
        self.contents.setCurrentRow(self._pages.index(page) if page in self._pages else -1)
        if page != self._text.page:
            self._text.show_page(page)

    def _scroll_to(self, heading: int) -> None:
        document = self.browser.document()
        block = [each for each in _blocks(document) if each.blockFormat().headingLevel()][heading]
        layout = document.documentLayout()
        layout.blockBoundingRect(document.lastBlock())  # Qt lays a long page out only by degrees.
        top = layout.blockBoundingRect(block).top() if heading else 0
        self.browser.verticalScrollBar().setValue(round(top))

    def _follow(self, link: QUrl) -> None:
        """Follow a link within the manual. No other is opened, as the program is offline."""
        here = self._text.page
        page = Path(normpath(here.parent / link.path())) if link.path() else here
        if link.isRelative() and page.suffix == ".md" and page.is_file():
            self._turn_to(page)
            if link.fragment() in (names := anchors(page)):
                self._scroll_to(names.index(link.fragment()))

    def _find(self) -> None:
        if not self.browser.find(self.search.text()):
            self.browser.moveCursor(QTextCursor.MoveOperation.Start)
            self.browser.find(self.search.text())


class _Browser(QTextBrowser):
    page = DOCS

    def show_page(self, page: Path) -> None:
        self.page = page
        self.setMarkdown(_read(page))
        _set_type(self.document())

    def loadResource(self, kind: int, name: QUrl | str) -> QImage:
        """Return a picture of the manual, no wider than the text."""
        image = QImage(str(self.page.parent / QUrl(name).path()))
        ratio = self.devicePixelRatioF()
        width = min(_IMAGE_WIDTH, self.window().width() - _BESIDE_TEXT)
        if image.width() > width:
            smooth = Qt.TransformationMode.SmoothTransformation
            image = image.scaledToWidth(round(width * ratio), smooth)
            image.setDevicePixelRatio(ratio)
        return image


def _set_type(document: QTextDocument) -> None:
    """Space the text and rule the tables, since Markdown takes no style sheet."""
    editor = QTextCursor(document)
    editor.beginEditBlock()
    document.setDocumentMargin(18)
    for block in _blocks(document):
        cursor, shape = QTextCursor(block), block.blockFormat()
        if cursor.currentTable():
            continue
        if "\ufffc" not in block.text():  # A picture would get a gap of a third of its height.
            shape.setLineHeight(130, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
        shape.setNonBreakableLines(False)
        if shape.hasProperty(QTextFormat.Property.BlockCodeLanguage):
            shape.setBackground(QColor(colours().sunken))
        elif shape.headingLevel():
            shape.setTopMargin(22 if block.position() else 0)
            shape.setBottomMargin(6)
            letters = QTextCharFormat()
            letters.setFontWeight(QFont.Weight.DemiBold)
            cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, cursor.MoveMode.KeepAnchor)
            cursor.mergeCharFormat(letters)
        else:
            shape.setTopMargin(4 if block.textList() else 10)
        cursor.setBlockFormat(shape)
    for table in document.rootFrame().childFrames():
        if isinstance(table, QTextTable):
            rules = table.format()
            rules.setBorderBrush(QColor(colours().outline))
            rules.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
            rules.setBorder(1)
            rules.setBorderCollapse(True)
            rules.setCellPadding(6)
            rules.setTopMargin(8)
            rules.setBottomMargin(12)
            table.setFormat(rules)
    editor.endEditBlock()


def _blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    return (document.findBlockByNumber(number) for number in range(document.blockCount()))


def _read(page: Path) -> str:
    return page.read_text(encoding="utf-8")
