"""The one question about all the columns that may not be known at the time of prediction."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QScrollArea, QWidget

from hfsdr_core.language import listed, shortened
from hfsdr_core.schema.spelling import counted
from hfsdr_core.tables.audit import Audit
from hfsdr_core.tables.meaning.column_audit import ColumnReport
from hfsdr_core.tables.plan import Use
from ui.widgets import dialogs
from ui.widgets.cards import Notice
from ui.widgets.controls import button
from ui.widgets.layout import holder
from ui.widgets.text import Label, without_shortcut

_SIZE = QSize(760, 150)  # without the list
_ROW, _TALLEST_LIST = 32, 280


class SuspectsNotice(Notice):
    """Names the suspects until the analyst has answered, and opens the list of them."""

    changed = Signal(object)  # a dict of the plan's fields

    def __init__(self) -> None:
        super().__init__(level="warning")
        self._audit: Audit | None = None
        self.review = button("Review them…", self._ask)
        self.add_action(self.review)

    def show_audit(self, audit: Audit) -> None:
        self._audit = audit
        names = [shortened(report.name, 24) for report in audit.columns if report.too_late]
        verb = "is" if len(names) == 1 else "are"
        self.review.setText("Review it…" if len(names) == 1 else "Review them…")
        text = (
            f"{counted(len(names), 'column')} may not be known at the time of prediction, and "
            f"{verb} left out: {listed(names, 4)}."
        )
        self.set(text if names else "")

    def _ask(self) -> None:
        assert self._audit
        suspects = [report for report in self._audit.columns if report.suspicion]
        dialog = SuspectsDialog(self, suspects)
        if not dialogs.run(dialog):
            return
        plan = self._audit.prepared.asked
        for report in suspects:
            known = dialog.boxes[report.name].isChecked()
            if known != report.used or report.too_late:
                plan = plan.choosing(report.name, use=Use.OFFER if known else Use.TOO_LATE)
        self.changed.emit({"choices": plan.choices})


class SuspectsDialog(dialogs.Message):
    """Lists each suspect with its reason, and a box to tick if it is known in time."""

    def __init__(self, parent: QWidget, suspects: Sequence[ColumnReport]) -> None:
        super().__init__(
            parent,
            "Which of these are known at the time of prediction?",
            "Tick those that you would have before you, when you want a patient's risk. Anything "
            "that comes later makes a model look better than it is.",
            "warning",
        )
        self.boxes: dict[str, QCheckBox] = {}
        grid = QGridLayout()
        grid.setContentsMargins(0, 4, 8, 4)
        grid.setHorizontalSpacing(18)
        grid.setColumnStretch(1, 1)
        for place, report in enumerate(suspects):
            box = self.boxes[report.name] = QCheckBox(without_shortcut(shortened(report.name, 32)))
            box.setChecked(report.used)
            box.setAccessibleDescription(report.suspicion)
            reason = f"{report.suspicion[0].upper()}{report.suspicion[1:]}."
            grid.addWidget(box, place, 0)
            grid.addWidget(Label(reason, "muted"), place, 1)
        grid.setRowStretch(len(suspects), 1)
        sheet = holder(grid)
        sheet.setObjectName("sheet")
        scroller = QScrollArea(widgetResizable=True)
        scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroller.setWidget(sheet)
        self.body.addWidget(scroller, 1)
        self.add_button("Use the ticked ones", accepts=True, kind="primary")
        self.add_button("Cancel", accepts=False)

    def sizeHint(self) -> QSize:
        return _SIZE + QSize(0, min(_ROW * (len(self.boxes) + 1), _TALLEST_LIST))
