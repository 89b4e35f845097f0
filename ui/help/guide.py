"""The offline guide: the manual's own Markdown pages."""

import re
from collections.abc import Iterator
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

from resources.bundled import DOCS
from ui.help.reader import Reader
from ui.theme import colours

_FIRST_PAGE = "user-guide.md"
_IMAGE_WIDTH = 660
_BESIDE_TEXT = 350  # the list of pages, and margins


def guide_pages() -> list[Path]:
    """Return the user guide, then the pages beside it that it links to."""
    linked = re.findall(r"\]\(([\w-]+\.md)[#)]", _read(DOCS / _FIRST_PAGE))
    return [DOCS / name for name in dict.fromkeys([_FIRST_PAGE, *linked])]


class Guide(Reader):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "HFSDR guide", _Browser())
        self._pages = guide_pages()
        self.contents.addItems([_read(page).splitlines()[0].lstrip("# ") for page in self._pages])
        self.contents.currentRowChanged.connect(self._show_listed)
        self.browser.anchorClicked.connect(self.follow)
        self.search = QLineEdit(placeholderText="Find on this page, then Enter")
        self.search.setAccessibleName("Find on this page")
        self.search.setFixedWidth(self.contents.width())
        self.search.returnPressed.connect(self._find)
        self.footer.insertWidget(0, self.search)
        self.contents.setCurrentRow(0)

    def _show_listed(self, index: int) -> None:
        if index >= 0:
            self._show(self._pages[index])

    def _show(self, page: Path) -> None:
        self.browser.setMarkdown(_read(page))
        _set_type(self.browser.document())

    def follow(self, link: QUrl) -> None:
        """Follow a link within the manual. No other is opened, as the program is offline."""
        page = DOCS / link.path()
        if not link.isRelative():
            return
        if page in self._pages:
            self.contents.setCurrentRow(self._pages.index(page))
        elif page.suffix == ".md" and page.is_file():
            self.contents.setCurrentRow(-1)
            self._show(page)
        document = self.browser.document()
        for block in _blocks(document):
            if block.blockFormat().headingLevel() and _slug(block.text()) == link.fragment():
                top = document.documentLayout().blockBoundingRect(block).top()
                self.browser.verticalScrollBar().setValue(round(top))

    def _find(self) -> None:
        if not self.browser.find(self.search.text()):
            self.browser.moveCursor(QTextCursor.MoveOperation.Start)
            self.browser.find(self.search.text())


class _Browser(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> QImage:
        """Return a picture of the manual, no wider than the text."""
        image = QImage(str(DOCS / QUrl(name).path()))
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
        if cursor.currentTable() or "\ufffc" in block.text():  # a cell or a picture
            continue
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


def _slug(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def _read(page: Path) -> str:
    return page.read_text(encoding="utf-8")
