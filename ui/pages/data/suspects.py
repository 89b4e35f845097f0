"""Choosing among the columns that may not be known on the day of the prediction."""

from PySide6.QtWidgets import QWidget

from hfsdr_core.language import trn
from hfsdr_core.tables.audit import Audit
from hfsdr_core.tables.plan import Plan, Use
from ui.widgets import dialogs
from ui.widgets.known_columns import KnownColumnsDialog


def review_suspects(parent: QWidget, audit: Audit) -> Plan | None:
    """Return the plan with the analyst's word on each suspect, or None if they cancel."""
    suspects = [report for report in audit.columns if report.suspicion]
    heading = trn(
        "Is this known on the day of the prediction?",
        "Which of these are known on the day of the prediction?",
        len(suspects),
    )
    dialog = KnownColumnsDialog(parent, heading, {each.name: each.suspicion for each in suspects})
    for report in suspects:
        dialog.boxes[report.name].setChecked(report.used)
    if not dialogs.run(dialog):
        return None
    plan = audit.prepared.asked
    for report in suspects:
        known = report.name in dialog.known
        if known != report.used or report.too_late:
            plan = plan.choosing(report.name, use=Use.OFFER if known else Use.TOO_LATE)
    return plan
