"""Choosing the outcome, and which of its values mean disease, and by when."""

from collections.abc import Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QAbstractButton,
    QButtonGroup,
    QCheckBox,
    QGridLayout,
    QRadioButton,
    QWidget,
)

from hfsdr_core.counts import rows_words
from hfsdr_core.language import shortened
from hfsdr_core.tables.outcome.timed_outcome import TimedOutcome
from hfsdr_core.tables.plan import Plan
from ui.widgets.cards import Card
from ui.widgets.controls import Choice
from ui.widgets.follow_up import FollowUpPanel
from ui.widgets.layout import STRETCH, clear, column, holder, row
from ui.widgets.text import Label, without_shortcut
from ui.widgets.ticks import tick, ticked

# What is said of one outcome, and would be wrong for the next.
_OF_ONE_OUTCOME = ("positive", "negative", "time", "competing", "competing_values", "within")


def new_target(name: str | None) -> dict[str, object]:
    """Return the plan's fields for another outcome, without what was said of the last."""
    return {**dict.fromkeys(_OF_ONE_OUTCOME), "target": name}


class OutcomeCard(Card):
    changed = Signal(object)  # a dict of the plan's fields

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Outcome")
        self.target = Choice("Outcome to predict")
        self.target.setPlaceholderText("Choose a column")
        self.target.setFixedWidth(240)
        self.target.activated.connect(self._choose_target)
        self.boxes: dict[str, QAbstractButton] = {}
        self._targets: dict[str, str] = {}
        self._values: dict[str, int] = {}
        self._chosen: str | None = None
        self._group = QButtonGroup(self)
        self._group.buttonClicked.connect(self._choose_positive)
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(22)
        self._question = Label(role="strong", wrap=False)
        self._positive = holder(column(self._question, (self._grid, 1), spacing=6))
        self._question.setAlignment(Qt.AlignmentFlag.AlignTop)
        target = column(Label("Outcome to predict", "strong"), self.target, STRETCH, spacing=6)
        self.body.addLayout(row(target, self._positive, STRETCH, spacing=28))
        self.follow_up = FollowUpPanel()
        self.follow_up.changed.connect(self.changed)
        self.body.addWidget(self.follow_up)

    def show_outcome(
        self,
        names: tuple[str, ...],
        plan: Plan,
        mapped: TimedOutcome | None,
        doubted: bool = False,
        targets: Mapping[str, str] | None = None,
    ) -> None:
        """Show the outcome. `targets` are what it could be by their labels, if not all `names`."""
        if (targets := dict(targets or {name: name for name in names})) != self._targets:
            self._targets = targets
            self.target.set_options(targets)
        self._chosen = plan.target
        self.target.set_value(self._chosen)
        values = mapped.values if mapped else {}
        if values != self._values:
            self._build(values)
        self._positive.setVisible(bool(values))
        # A proposal that is doubted is not shown as made, so that a click states it.
        positive = mapped.positive if mapped and mapped.positive else plan.positive
        if doubted and plan.positive is None:
            positive = None
        self._group.setExclusive(False)
        tick(self.boxes, positive or ())
        self._group.setExclusive(len(values) == 2)
        self.follow_up.setVisible(bool(mapped and (values or mapped.timing)))
        if mapped:
            self.follow_up.show_outcome(names, plan, mapped)

    def _build(self, values: dict[str, int]) -> None:
        for box in self.boxes.values():
            self._group.removeButton(box)
        clear(self._grid)
        self._values, self.boxes = values, {}
        pair = len(values) == 2
        self._question.setText(
            "Which value means disease?" if pair else "Which values mean disease?"
        )
        across = 5 if all(len(value) <= 2 for value in values) else 3
        previous: QWidget = self.target
        for place, (value, rows) in enumerate(values.items()):
            text = without_shortcut(f"{shortened(value, 18)}  ({rows_words(rows)})")
            box = self.boxes[value] = QRadioButton(text) if pair else QCheckBox(text)
            box.setAccessibleName(f"{value} means disease")
            self._group.addButton(box)
            self._grid.addWidget(box, *divmod(place, across))
            self.setTabOrder(previous, box)
            previous = box

    def _choose_target(self) -> None:
        if self.target.value != self._chosen:
            self._chosen = self.target.value
            self._positive.hide()  # They are the old outcome's values.
            self.changed.emit(new_target(self._chosen))

    def _choose_positive(self) -> None:
        self.changed.emit({"positive": ticked(self.boxes), "negative": None})
