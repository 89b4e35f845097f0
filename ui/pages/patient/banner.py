"""What matters most about a patient, told by its symbol, its frame and its words."""

import re
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from hfsdr_core.scoring.patient.verdict import Tone
from ui.icons import VERDICT_ICONS
from ui.widgets.cards import OptionalLabel, Symbol
from ui.widgets.layout import column, row
from ui.widgets.text import Label, breakable, restyle

_INKS = {
    Tone.URGENT: "white",
    Tone.VERY_HIGH: "danger",
    Tone.HIGH: "warning",
    Tone.OPEN: "muted",
    Tone.LOW: "good",
}


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.tone: Tone | None = None
        self.headline, self.reasons = Label(role="verdict"), OptionalLabel()
        self._symbol = Symbol("info", 28)
        layout = row((column(self.headline, self.reasons, spacing=3), 1), spacing=10)
        layout.insertWidget(0, self._symbol, 0, Qt.AlignmentFlag.AlignTop)
        layout.setContentsMargins(12, 9, 12, 9)
        self.headline.setMinimumHeight(28)
        self.setLayout(layout)
        self.hide()

    def text(self) -> str:
        return f"{self.headline.text()} {self.reasons.text()}".strip()

    def set(self, tone: Tone | None, headline: str = "", reasons: Sequence[str] = ()) -> None:
        self.headline.setText(headline)
        text = "\n".join(f"• {each}" if reasons[1:] else each for each in reasons)
        # A user's label may be one endless word. Ours, however long, must not be cut.
        self.reasons.setText(breakable(text) if re.search(r"\S{32}", text) else text)
        if tone and tone is not self.tone:
            self._symbol.name, self._symbol.ink = VERDICT_ICONS[tone], _INKS[tone]
            for each in (self, self.headline, self.reasons):
                restyle(each, tone=tone.value)
            self.update()
        self.tone = tone
        self.setAccessibleName(self.text())
        self.setVisible(tone is not None)
