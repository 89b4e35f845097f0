"""What each step of the Data page says of itself: what was decided, and who is left after it."""

from hfsdr_core.counts import patients_words, rows_words
from hfsdr_core.language import shortened, tr, trn
from hfsdr_core.questions import Severity, Step, stops
from hfsdr_core.schema.durations import duration_words
from hfsdr_core.tables.audit import Audit
from hfsdr_core.tables.cohort import Flow
from ui.pages.data.questions import step_of


def summaries(audit: Audit) -> dict[str, tuple[str, str]]:
    """Return a count, and a few words below it, for each step."""
    flow, chosen = audit.flow, audit.flow.narrowings
    asked = sum(finding.severity is not Severity.NOTE for finding in audit.findings)
    used = sum(report.used for report in audit.columns)
    left_out = len(flow.columns_left_out)
    return {
        Step.FILES: (rows_words(flow.rows_read), _files(audit)),
        Step.PATIENTS: (
            patients_words(chosen[-1].patients) if chosen else _everyone(audit),
            _choices(flow),
        ),
        Step.OUTCOME: _outcome(audit),
        Step.COLUMNS: (
            trn("{count} input", "{count} inputs", used),
            trn("{count} left out", "{count} left out", left_out) if left_out else "",
        ),
        "findings": (
            trn("{count} question", "{count} questions", asked) if asked else tr("No question"),
            trn("{count} note", "{count} notes", len(audit.findings) - asked),
        ),
        "preview": (rows_words(audit.table.rows), ""),
    }


def first_step(audit: Audit) -> str:
    """Return the step at which the analyst should start on a table that was just opened."""
    if _unjoined_sheets(audit) and not audit.plan.joins and audit.outcome is None:
        return Step.FILES
    if asked := stops(audit.findings):
        return step_of(asked[0], audit)
    return Step.OUTCOME


def _everyone(audit: Audit) -> str:
    """Count the patients where no step has chosen any. Those without an outcome are not known."""
    flow = audit.flow
    return rows_words(flow.rows_read) if flow.without_outcome else patients_words(audit.patients)


def _outcome(audit: Audit) -> tuple[str, str]:
    plan = audit.plan
    if plan.target is None:
        return tr("Not chosen"), ""
    is_group = audit.flow.outcome_group
    name = shortened(plan.grouping.shown(plan.target) if is_group else plan.target, 22)
    if plan.horizon_days:
        name = tr("{outcome} within {time}", outcome=name, time=duration_words(plan.horizon_days))
    if audit.ready is None:
        return patients_words(audit.patients), name
    events = audit.ready.outcomes.reported.class_sizes[0]
    count = trn(
        "{all} patients, {count} event",
        "{all} patients, {count} events",
        events,
        all=audit.patients,
    )
    return count, name


def _files(audit: Audit) -> str:
    if joins := len(audit.plan.joins):
        return trn("{count} table joined", "{count} tables joined", joins)
    if sheets := _unjoined_sheets(audit):
        return trn("{count} more sheet to join", "{count} more sheets to join", sheets)
    return tr("Nothing joined")


def _choices(flow: Flow) -> str:
    if len(steps := flow.narrowings) > 1:
        return trn("Chosen in {count} step", "Chosen in {count} steps", len(steps))
    if steps:
        return tr("Not already ill") if steps[0].without else shortened(steps[0].words, 28)
    return tr("Without the copies") if flow.duplicates_removed else tr("Everyone")


def _unjoined_sheets(audit: Audit) -> int:
    return max(len(audit.table.sheets) - 1, 0)
