"""The one question about all the columns that may not be known on the day of the prediction."""

from PySide6.QtCore import Signal

from hfsdr_core.language import listed, shortened, trn
from hfsdr_core.tables.audit import Audit
from hfsdr_core.tables.outcome.suspects import TOO_LATE
from hfsdr_core.tables.plan import Use
from ui.widgets import dialogs
from ui.widgets.cards import Notice
from ui.widgets.controls import button
from ui.widgets.known_columns import KnownColumnsDialog


class SuspectsNotice(Notice):
    """Names the suspects until the analyst has answered, and opens the list of them."""

    changed = Signal(object)  # a dict of the plan's fields

    def __init__(self) -> None:
        super().__init__(level="warning")
        self._audit: Audit | None = None
        self.review = button("", self._ask)
        self.add_action(self.review)

    def show_audit(self, audit: Audit) -> None:
        self._audit = audit
        names = [shortened(report.name, 24) for report in audit.columns if report.too_late]
        self.review.setText(trn("Review it…", "Review them…", len(names)))
        text = trn(
            "{count} column may not be known on the day, and is left out: {names}.",
            "{count} columns may not be known on the day, and are left out: {names}.",
            len(names),
            names=listed(names, 4),
        )
        self.set(text if any(each.topic is TOO_LATE for each in audit.findings) else "")

    def _ask(self) -> None:
        assert self._audit
        suspects = [report for report in self._audit.columns if report.suspicion]
        heading = trn(
            "Is this known on the day of the prediction?",
            "Which of these are known on the day of the prediction?",
            len(suspects),
        )
        dialog = KnownColumnsDialog(self, heading, {each.name: each.suspicion for each in suspects})
        for report in suspects:
            dialog.boxes[report.name].setChecked(report.used)
        if not dialogs.run(dialog):
            return
        plan = self._audit.prepared.asked
        for report in suspects:
            known = report.name in dialog.known
            if known != report.used or report.too_late:
                plan = plan.choosing(report.name, use=Use.OFFER if known else Use.TOO_LATE)
        self.changed.emit({"choices": plan.choices})
