"""The frame that the guide and About share: a list on the left, its text on the right."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from hfsdr_core.language import tr
from ui.widgets.controls import button
from ui.widgets.layout import STRETCH, column, row


class Reader(QDialog):
    def __init__(self, parent: QWidget, title: str, browser: QTextBrowser) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.resize(QSize(1120, 700).boundedTo(parent.screen().availableSize() * 0.9))
        self.contents = QListWidget()
        self.contents.setAccessibleName(tr("Contents"))
        self.contents.setFixedWidth(210)
        self.contents.setWordWrap(True)
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.browser = browser
        browser.setAccessibleName(tr("Text"))
        browser.setOpenLinks(False)
        close = button(tr("Close"), self.accept)
        close.setAutoDefault(False)
        self.footer = row(STRETCH, close)
        self.body = column((row(self.contents, (browser, 1), spacing=14), 1), self.footer)
        self.body.setContentsMargins(18, 18, 18, 16)
        self.setLayout(self.body)
