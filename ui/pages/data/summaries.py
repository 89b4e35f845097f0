"""What each step of the Data page says of itself."""

from hfsdr_core.language import shortened
from hfsdr_core.questions import Severity
from hfsdr_core.schema.durations import duration_words
from hfsdr_core.schema.spelling import counted
from hfsdr_core.tables.audit import Audit
from hfsdr_core.tables.steps_taken import who_is_left
from ui.pages.data.questions import open_questions, step_of


def summaries(audit: Audit) -> dict[str, str]:
    """Return a few words for each step."""
    plan, flow = audit.plan, audit.flow
    outcome = shortened(plan.target, 24) if plan.target else "Not chosen"
    if plan.target and plan.horizon_days:
        outcome += f" within {duration_words(plan.horizon_days)}"
    left = who_is_left(flow.rows_used, audit.patients)
    if flow.rows_used < flow.rows_read:
        left += f", of {flow.rows_read:,}" + " rows" * (flow.rows_used == audit.patients)
    used = sum(report.used for report in audit.columns)
    cautions = sum(finding.severity is Severity.CAUTION for finding in audit.findings)
    notes = sum(finding.severity is Severity.NOTE for finding in audit.findings)
    return {
        "files": _files(audit),
        "patients": left,
        "outcome": outcome,
        "columns": f"{used:,} of {len(audit.columns):,} are inputs",
        "findings": counted(cautions, "caution") if cautions else counted(notes, "note"),
        "preview": counted(audit.table.rows, "row"),
    }


def first_step(audit: Audit) -> str:
    """Return the step at which the analyst should start on a table that was just opened."""
    if _unjoined_sheets(audit) and not audit.plan.joins and audit.outcome is None:
        return "files"
    if stops := open_questions(audit):
        return step_of(stops[0], audit)
    return "outcome"


def _files(audit: Audit) -> str:
    if joins := len(audit.plan.joins):
        return f"{counted(joins, 'table')} joined"
    sheets = _unjoined_sheets(audit)
    return f"{counted(sheets, 'more sheet')} to join" if sheets else "Nothing joined"


def _unjoined_sheets(audit: Audit) -> int:
    return max(len(audit.table.sheets) - 1, 0)
