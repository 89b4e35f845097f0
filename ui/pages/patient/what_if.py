"""The ticks for what a patient could change, and their risk before and after as 100 figures."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QSpinBox, QWidget

from hfsdr_core.language import tr, trn
from hfsdr_core.scoring.explanation.plain_words import hundreds
from hfsdr_core.scoring.patient import what_if
from hfsdr_core.scoring.patient.result import Result
from hfsdr_core.scoring.patient.what_if import LOWEST_PRESSURE, Change, Statin, WhatIf
from ui.plots.figures import FigureArray
from ui.widgets.cards import OptionalLabel
from ui.widgets.controls import Choice
from ui.widgets.layout import STRETCH, column, holder, row
from ui.widgets.text import Label

_HIGHEST_TARGET = 250  # mmHg


class WhatIfPanel(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.ticks = {
            Change.SMOKING: QCheckBox(tr("Stop smoking")),
            Change.STATIN: QCheckBox(tr("Take a statin")),
            Change.PRESSURE: QCheckBox(tr("Lower the systolic pressure to")),
        }
        strengths = {tr("Moderate"): Statin.MODERATE, tr("Strong"): Statin.HIGH}
        self.strength = Choice(tr("Strength of the statin"), strengths)
        self.target = QSpinBox(minimum=LOWEST_PRESSURE, maximum=_HIGHEST_TARGET, singleStep=5)
        self.target.setAccessibleName(tr("Systolic pressure to aim for"))
        beside: dict[Change, QWidget] = {Change.STATIN: self.strength, Change.PRESSURE: self.target}
        self._lines = {
            change: holder(row(tick, *[beside[change]] if change in beside else (), STRETCH))
            for change, tick in self.ticks.items()
        }
        self.summary = OptionalLabel(role="strong")
        self.arrays = FigureArray(), FigureArray()
        self._names, self._counts = (Label(role="small"), Label(role="small")), (Label(), Label())
        grid = QGridLayout()
        grid.setHorizontalSpacing(14)
        grid.setVerticalSpacing(3)
        grid.setContentsMargins(0, 0, 0, 0)
        for across, parts in enumerate(zip(self._names, self.arrays, self._counts, strict=True)):
            parts[0].setAlignment(Qt.AlignmentFlag.AlignBottom)
            parts[2].setAlignment(Qt.AlignmentFlag.AlignTop)
            grid.setColumnStretch(across, 1)
            for down, part in enumerate(parts):
                grid.addWidget(part, down, across)
        self._figures, self.sources = holder(grid), OptionalLabel(role="small")
        parts_down = *self._lines.values(), self.summary, self._figures, self.sources
        self.setLayout(column(*parts_down, STRETCH, spacing=5))
        for tick in self.ticks.values():
            tick.toggled.connect(self.changed)
        self.strength.currentIndexChanged.connect(self.changed)
        self.target.valueChanged.connect(self.changed)

    @property
    def chosen(self) -> WhatIf:
        ticked = frozenset(change for change, tick in self.ticks.items() if tick.isChecked())
        return WhatIf(ticked, self.strength.value, self.target.value())

    def tab_order(self) -> list[QWidget]:
        smoking, statin, pressure = self.ticks.values()
        return [smoking, statin, self.strength, pressure, self.target]

    def reset(self) -> None:
        """Forget one patient's choices before the next."""
        for tick in self.ticks.values():
            tick.setChecked(False)
        self.strength.setCurrentIndex(0)
        self.target.setValue(LOWEST_PRESSURE)

    def show_result(self, result: Result) -> None:
        offered = what_if.open_to(result) if result.has_verdict else []
        for change, line in self._lines.items():
            line.setVisible(change in offered)
        found = what_if.benefit(result, self.chosen) if offered else None
        said = sources = ""
        if found and found.counted:
            said, sources = what_if.summary(result, found), " ".join(what_if.sources(result, found))
        elif not offered and result.model.equation and result.has_verdict:
            sources = " ".join(what_if.why_not(result, each) for each in Change)
        self.summary.setText(said)
        self.sources.setText(sources)
        pictured = hundreds(result, self.chosen)
        self._figures.setVisible(bool(pictured))
        for each, name, array, count in zip(
            pictured, self._names, self.arrays, self._counts, strict=False
        ):
            name.setText(each.who)
            array.show_counts(each.least, each.most, each.spared)
            spared = trn(
                "The {count} with a tick is spared.",
                "The {count} with a tick are spared.",
                each.spared,
            ) * bool(each.spared)
            count.setText(f"{each.sentence}. {spared}".strip())
