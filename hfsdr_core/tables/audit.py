"""The audit: a table and the analyst's plan give findings and, once nothing stops it, a cohort."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.errors import InputError
from hfsdr_core.language import tr
from hfsdr_core.progress import Progress
from hfsdr_core.questions import Question, Severity, Unanswered, still_open
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.ranges import crossed_pressures
from hfsdr_core.tables.cohort import Cohort, Distinct, Flow
from hfsdr_core.tables.cohort_checks import CROSSED_PRESSURES, inversion, last_visits, too_little
from hfsdr_core.tables.context import context_of
from hfsdr_core.tables.derived.essentials import lacking_essentials
from hfsdr_core.tables.meaning.column_audit import ColumnReport, Role, audit_column
from hfsdr_core.tables.meaning.measurement import suggest_words
from hfsdr_core.tables.meaning.odd_readings import with_noughts_together
from hfsdr_core.tables.meaning.risk_scores import with_scores_set_apart
from hfsdr_core.tables.meaning.specs import in_chosen_format, kind_of
from hfsdr_core.tables.outcome.account import account_of
from hfsdr_core.tables.outcome.suspects import with_suspects
from hfsdr_core.tables.outcome.timed_outcome import TimedOutcome, read_outcome
from hfsdr_core.tables.outcome.weighting import weigh, without_unfollowed
from hfsdr_core.tables.patients.patient_key import find_patient_key
from hfsdr_core.tables.patients.repeats import (
    Patients,
    repeated_rows,
    sort_out_patients,
    with_evident_visits,
    without_any_repeats,
)
from hfsdr_core.tables.patients.visits import one_row_each
from hfsdr_core.tables.plan import Plan, Repeats, Visit
from hfsdr_core.tables.prepare import Prepared, prepare
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.table_notes import notes_on_file, without_outcome

FEWEST_OF_A_CLASS = 10
_MEASURED = (Kind.NUMBER, Kind.CATEGORY)
_STAGE = "Checking the table"


@dataclass(frozen=True, eq=False)
class Audit:
    table: Table  # with its rows chosen and its columns added
    plan: Plan
    prepared: Prepared
    rows: Integers  # of `table`, that are used
    patients: int  # in those rows
    patient_key: str | None  # the column that identifies them
    columns: tuple[ColumnReport, ...]
    findings: tuple[Question, ...]  # the weightiest first
    outcome: TimedOutcome | None  # None until a target is chosen
    flow: Flow
    inverted: bool  # whether known risk factors run backwards against the outcome
    ready: Cohort | None  # None while a finding stops training

    def cohort(self) -> Cohort:
        if self.ready is not None:
            return self.ready
        if self.outcome is None:
            raise InputError(
                tr("No outcome is chosen."), tr("Choose the column that a model should predict.")
            )
        raise Unanswered(self.findings[0])


def audit_table(
    table: Table, plan: Plan | None = None, progress: Progress | None = None, *, strict: bool = True
) -> Audit:
    """Prepare and check a table. Unless `strict`, choices about absent columns are passed over."""
    progress = progress or Progress()
    prepared = prepare(table, plan or Plan(), progress.part(0, 0.4))
    if strict:
        prepared.check_names()
    table, plan, progress = prepared.table, prepared.plan, progress.part(0.4, 1)
    target = plan.target
    columns = [in_chosen_format(column, plan.choice(column.name)) for column in table.columns]
    kinds = {}
    for place, column in enumerate(columns):
        progress.report(_STAGE, 0.4 * place / len(columns))
        kinds[column.name] = kind_of(column, plan.choice(column.name))

    outcome = None if target is None else read_outcome(replace(table, columns=tuple(columns)), plan)
    events = outcome.events if outcome else None
    labelled = np.arange(table.rows) if events is None else np.flatnonzero(~np.isnan(events))
    later = outcome.columns if outcome else set()
    measured = [c for c in columns if kinds[c.name] in _MEASURED and c.name not in later]
    try:
        if key := find_patient_key(columns, kinds, plan, progress):
            kinds[key.name] = Kind.IDENTIFIER
        compared = [c for c in columns if key is None or kinds[c.name] is not Kind.IDENTIFIER]
        remove = plan.repeats is not Repeats.KEEP
        patients = sort_out_patients(compared, key, labelled, remove, progress)
        measured = [c for c in measured if kinds[c.name] in _MEASURED]
        patients = with_evident_visits(measured, key, patients, progress)
    except Unanswered as stop:
        key, patients = None, Patients(labelled, None, (stop.question,))
    ill = None if events is None else events[patients.rows] == 1
    numbers = (c for c in measured if outcome and kinds[c.name] is Kind.NUMBER)
    plan, scores = with_scores_set_apart(plan, numbers)
    reports = []
    for place, column in enumerate(columns):
        progress.report(_STAGE, 0.5 + 0.4 * place / len(columns))
        kind = kinds[column.name]
        if column.name == target:
            kind = Kind.CATEGORY if outcome and outcome.values else kind
            reports.append(ColumnReport(column, kind, Role.OUTCOME, table.rows - len(labelled)))
        elif column.name in later:
            reports.append(ColumnReport(column, kind, Role.OUTCOME, table.rows - column.filled))
        else:
            choice, rows = plan.choice(column.name), patients.rows
            reports.append(audit_column(column, kind, choice, rows, patients.numbers, table.uci))
    if ill is not None:
        once = _once_each(patients, ill)
        reports = [report.counted(patients.rows[once], ill[once]) for report in reports]
    start = outcome.timing.start if outcome and outcome.timing else None
    reports, suspected = with_suspects(reports, plan, patients.rows, ill, progress, start)
    if outcome:
        reports = without_unfollowed(reports, outcome, plan, patients.rows)
    reports = _with_suggestions(_told_apart(reports))
    compared = [report.column for report in reports if report.role is not Role.LEFT_OUT]
    if plan.repeats is Repeats.REMOVE:
        patients = without_any_repeats(compared, patients, progress)

    measurements, values, impossible, crossed = _inputs(reports, patients.rows, progress)
    gaps = np.isnan(values).sum(axis=1)

    def flow_of(kept: Integers) -> Flow:
        return Flow(
            rows_read=table.as_read.rows,
            narrowings=tuple(prepared.narrowings.values()),
            joins=prepared.join_records,
            grouping=prepared.grouping,
            without_outcome=table.rows - len(labelled),
            duplicates_removed=len(labelled) - len(kept),
            missing_cells=int((gaps - impossible)[kept].sum()),
            impossible_cells=int(impossible[kept].sum()),
            columns_left_out=tuple((each.name, each.why_out) for each in reports if each.why_out),
        )

    flow = flow_of(np.arange(len(values)))
    backwards = inversion(outcome, reports) if outcome else []
    findings = [*prepared.findings, *backwards, *notes_on_file(table)]
    outcomes, weighing = weigh(table, outcome, patients, measurements, values)
    if outcome:
        findings += [*outcome.findings, *without_outcome(target, flow, outcome.untimed)]
        findings += [*too_little(outcome, outcomes, reports, FEWEST_OF_A_CLASS), *weighing]
        if outcome.followed and Visit.LAST in prepared.narrowings:
            findings.append(last_visits())
    findings += [*scores, *suspected, *patients.findings, *crossed, *lacking_essentials(reports)]
    findings += with_noughts_together([each for report in reports for each in report.findings])
    context, unusable = context_of(
        replace(table, columns=tuple(columns)), plan, reports, patients.rows, key, outcomes
    )
    findings = still_open(
        _in_order([*findings, *unusable]), (*prepared.asked.accepted, *plan.accepted)
    )

    ready = None
    stopped = any(finding.severity is Severity.STOP for finding in findings)
    if outcome and outcome.outcome and outcomes and not stopped:
        distinct = None
        if plan.repeats is Repeats.AUTO:
            firsts = np.flatnonzero(~repeated_rows(compared, patients.rows, progress))
            distinct = Distinct(firsts, flow_of(firsts)) if len(firsts) < len(values) else None
        ready = Cohort(
            source=table.as_read.source,
            flow=flow,
            outcome=outcome.stored(table, patients),
            measurements=measurements,
            values=values,
            outcomes=outcomes,
            forced=tuple(report.name for report in reports if report.role is Role.FORCED),
            path=table.path,
            distinct=distinct,
            context=context,
            derivations=tuple(each.derivation for each in columns if each.derivation),
        )
    return Audit(
        table=table,
        plan=plan,
        prepared=prepared,
        rows=patients.rows,
        patient_key=key.name if key else None,
        patients=patients.count,
        columns=tuple(reports),
        findings=tuple(findings),
        outcome=outcome,
        flow=flow,
        inverted=bool(backwards),
        ready=ready,
    )


def _in_order(findings: list[Question]) -> list[Question]:
    """Put the account of the outcome first, and say once what several steps have said."""
    ordered = (*account_of(findings), *findings)
    return list({(each.code, each.column, each.cause): each for each in ordered}.values())


def _once_each(patients: Patients, ill: Flags) -> Integers | slice:
    """Pick a row for each patient and outcome, since many visits are no stronger evidence."""
    if patients.numbers is None:
        return slice(None)
    # Any one of their rows, as a column may give the outcome away only at later visits.
    return one_row_each(2 * patients.numbers + ill, np.random.default_rng(0).random(len(ill)))


def _inputs(
    reports: list[ColumnReport], rows: Integers, progress: Progress
) -> tuple[tuple[Measurement, ...], Floats, Integers, list[Question]]:
    """Return the used measurements, their values, each row's impossible cells, and findings."""
    used = [report for report in reports if report.used]
    measurements = tuple(report.measurement for report in used if report.measurement)
    values = np.empty((len(rows), len(used)), order="F")
    impossible = np.zeros(len(rows), dtype=int)
    for place, report in enumerate(used):
        progress.check()
        assert report.values is not None and report.impossible is not None
        codes = report.column.codes[rows]
        values[:, place] = report.values[codes]
        impossible += report.impossible[codes]
    pair, crossed = crossed_pressures(measurements, values)
    if not crossed.any():
        return measurements, values, impossible, []
    for place in pair:
        values[crossed, place] = np.nan
    upper, lower = (measurements[place].name for place in pair)
    note = CROSSED_PRESSURES.ask(lower, upper=upper, count=int(crossed.sum()))
    return measurements, values, impossible + 2 * crossed, [note]


def _told_apart(reports: list[ColumnReport]) -> list[ColumnReport]:
    """Add their headers to columns that share a label, such as two readings of blood pressure."""
    uses = Counter(report.measurement.shown for report in reports if report.measurement)
    return [
        replace(report, measurement=replace(own, label=f"{own.label} ({own.name})"))
        if (own := report.measurement) and own.label and uses[own.label] > 1
        else report
        for report in reports
    ]


def _with_suggestions(reports: list[ColumnReport]) -> list[ColumnReport]:
    heights = next(
        (
            report.values[report.column.sample_codes]
            for report in reports
            if report.values is not None
            and report.measurement
            and report.measurement.quantity == "height"
        ),
        None,
    )
    return [
        replace(report, suggested=suggest_words(report.measurement, _taller(report, heights)))
        if report.measurement and not any(level.label for level in report.measurement.levels)
        else report
        for report in reports
    ]


def _taller(report: ColumnReport, heights: Floats | None) -> str | None:
    """Return, of two codes for sex, that of the taller patients."""
    measurement = report.measurement
    if heights is None or report.values is None or not measurement or measurement.quantity != "sex":
        return None
    places = report.values[report.column.sample_codes]
    groups = [heights[(places == place) & ~np.isnan(heights)] for place in (0, 1)]
    if not all(len(group) for group in groups):
        return None
    return measurement.levels[int(groups[1].mean() > groups[0].mean())].value
