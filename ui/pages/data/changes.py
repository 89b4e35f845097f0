"""The one question about a new export: what has changed in its columns."""

from collections.abc import Sequence

from PySide6.QtWidgets import QScrollArea, QWidget

from hfsdr_core.language import listed, shortened
from hfsdr_core.study.saved.changes import Change, Resolution
from ui.widgets import dialogs
from ui.widgets.controls import Choice
from ui.widgets.layout import STRETCH, column, holder, row
from ui.widgets.text import Label

_MOST_ASKED = 60  # at a time; the rest follow
_MOST_TOLD = 30


class ChangesDialog(dialogs.Message):
    """Lists every change, with a list of answers beside those that need one."""

    def __init__(self, parent: QWidget, table: str, changes: Sequence[Change]) -> None:
        heading = f"What has changed in {shortened(table)}"
        super().__init__(parent, heading, "Every other choice of the study stays as it was.")
        self.setMinimumWidth(720)
        self.afresh = False
        self._changes = changes
        self.choices: dict[Change, Choice] = {}
        lines = column(spacing=8)
        asked = sorted((c for c in changes if c.answers), key=lambda c: not c.must_answer)
        self._put_off = {change for change in asked[_MOST_ASKED:] if change.must_answer}
        for change in asked[:_MOST_ASKED]:
            choice = self.choices[change] = Choice(change.cause, change.answers)
            choice.setPlaceholderText("Choose")
            choice.setFixedWidth(260)
            choice.set_value(None if change.must_answer else Resolution.GO_ON)
            choice.currentIndexChanged.connect(self._check)
            lines.addLayout(row((Label(change.cause), 1), choice))
        told = [change for change in changes if change not in self.choices]
        for change in told[:_MOST_TOLD]:
            lines.addWidget(Label(change.cause, "muted"))
        if rest := [change.column for change in told[_MOST_TOLD:]]:
            lines.addWidget(Label(f"Also changed: {listed(rest, 20)}.", "muted"))
        sheet = holder(column(lines, STRETCH))
        sheet.setObjectName("sheet")
        area = QScrollArea(widgetResizable=True)
        area.setWidget(sheet)
        area.setMinimumHeight(min(sheet.heightForWidth(600) + 4, 340))
        self.body.addWidget(area, 1)
        self.add_button("Cancel", accepts=False)
        self.start_afresh = self.add_button("Open it without the study", accepts=False)
        self.start_afresh.clicked.connect(self._give_up_study)
        self.go_on = self.add_button("Continue", accepts=True, kind="primary")
        self._check()

    @property
    def answers(self) -> dict[Change, Resolution | str]:
        return {
            change: self.choices[change].value if change in self.choices else Resolution.GO_ON
            for change in self._changes
            if change not in self._put_off
        }

    def _check(self) -> None:
        answers = [choice.value for choice in self.choices.values()]
        names = [answer for answer in answers if isinstance(answer, str)]
        for change, choice in self.choices.items():
            choice.setEnabled(change.column not in names)
        self.go_on.setEnabled(None not in answers and len(set(names)) == len(names))

    def _give_up_study(self) -> None:
        self.afresh = True
