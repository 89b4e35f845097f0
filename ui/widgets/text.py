"""Text that stays text: Qt would otherwise guess that a header or a name is HTML."""

import re
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget


class Label(QLabel):
    """Plain text. The style sheet gives each `role` its size and colour."""

    def __init__(self, text: str = "", role: str = "body", wrap: bool = True) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setWordWrap(wrap)
        self.setText(text)


def breakable(text: str) -> str:
    """Let users' text break in a narrow column, which one long word would push out of sight."""
    return re.sub(r"[^\s-]{18}(?=[^\s-]{4})", "\\g<0>\N{ZERO WIDTH SPACE}", text)


def as_tooltip(text: str) -> str:
    return f"<p style='white-space: pre-wrap'>{escape(text)}</p>" if text else ""


def set_tooltip(widget: QWidget, text: str) -> None:
    widget.setToolTip(as_tooltip(text))
    widget.setAccessibleDescription(text)


def without_shortcut(text: str) -> str:
    """Escape users' text for a button or menu, where an ampersand would mark a shortcut."""
    return text.replace("&", "&&")


def restyle(widget: QWidget, **properties: object) -> None:
    """Change properties that the style sheet selects by."""
    changed = [name for name, value in properties.items() if widget.property(name) != value]
    for name in changed:
        widget.setProperty(name, properties[name])
    if changed:
        widget.style().unpolish(widget)
        widget.style().polish(widget)
