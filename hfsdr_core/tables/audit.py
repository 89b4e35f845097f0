"""The audit: a table and the analyst's plan give findings and, once nothing stops it, a cohort."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.errors import InputError
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.language import listed, quoted
from hfsdr_core.progress import Progress
from hfsdr_core.questions import Question, Severity, Unanswered, still_open, uncoded
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.ranges import crossed_pressures
from hfsdr_core.schema.spelling import counted
from hfsdr_core.tables.cohort import Cohort, Distinct, Flow
from hfsdr_core.tables.context import context_of
from hfsdr_core.tables.derived.essentials import lacking_essentials
from hfsdr_core.tables.meaning.column_audit import ColumnReport, Role, audit_column
from hfsdr_core.tables.meaning.measurement import suggest_words
from hfsdr_core.tables.meaning.odd_readings import with_noughts_together
from hfsdr_core.tables.meaning.specs import in_chosen_format, kind_of
from hfsdr_core.tables.outcome.account import account_of
from hfsdr_core.tables.outcome.leaks import backward_factors
from hfsdr_core.tables.outcome.suspects import with_suspects
from hfsdr_core.tables.outcome.timed_outcome import TimedOutcome, read_outcome
from hfsdr_core.tables.outcome.values import OutcomeMap
from hfsdr_core.tables.outcome.weighting import weigh, without_unfollowed
from hfsdr_core.tables.patients.patient_key import find_patient_key
from hfsdr_core.tables.patients.repeats import (
    Patients,
    repeated_rows,
    sort_out_patients,
    with_evident_visits,
    without_any_repeats,
)
from hfsdr_core.tables.plan import Plan, Repeats, Visit
from hfsdr_core.tables.prepare import Prepared, prepare
from hfsdr_core.tables.reader import Table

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
                "No outcome is chosen.", "Choose the column that a model should predict."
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
    try:
        if key := find_patient_key(columns, kinds, plan, progress):
            kinds[key.name] = Kind.IDENTIFIER
        compared = [c for c in columns if key is None or kinds[c.name] is not Kind.IDENTIFIER]
        remove = plan.repeats is not Repeats.KEEP
        patients = sort_out_patients(compared, key, labelled, remove, progress)
        later = outcome.columns if outcome else ()
        measured = [c for c in columns if kinds[c.name] in _MEASURED and c.name not in later]
        patients = with_evident_visits(measured, key, patients, progress)
    except Unanswered as stop:
        key, patients = None, Patients(labelled, None, (stop.question,))
    ill = None if events is None else events[patients.rows] == 1
    reports = []
    for place, column in enumerate(columns):
        progress.report(_STAGE, 0.5 + 0.4 * place / len(columns))
        kind = kinds[column.name]
        if column.name == target:
            kind = Kind.CATEGORY if outcome and outcome.values else kind
            reports.append(ColumnReport(column, kind, Role.OUTCOME, table.rows - len(labelled)))
        elif outcome and column.name in outcome.columns:
            reports.append(ColumnReport(column, kind, Role.OUTCOME, table.rows - column.filled))
        else:
            choice = plan.choice(column.name)
            reports.append(audit_column(column, kind, choice, patients, ill, table.uci))
    reports, suspected = with_suspects(reports, plan, patients.rows, ill, progress)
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
            without_outcome=table.rows - len(labelled),
            duplicates_removed=len(labelled) - len(kept),
            missing_cells=int((gaps - impossible)[kept].sum()),
            impossible_cells=int(impossible[kept].sum()),
            columns_left_out=tuple((each.name, each.why_out) for each in reports if each.why_out),
        )

    flow = flow_of(np.arange(len(values)))
    inversion = _inversion(outcome, reports) if outcome else []
    findings = [*prepared.findings, *inversion, *(uncoded(None, note) for note in table.notes)]
    outcomes, weighing = weigh(table, outcome, patients, measurements, values)
    if outcome:
        findings += [*_outcome_findings(outcome, plan, reports, flow, outcomes), *weighing]
        findings += _last_visit_caution(outcome, prepared)
    findings += [*suspected, *patients.findings, *crossed, *lacking_essentials(reports)]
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
        inverted=bool(inversion),
        ready=ready,
    )


def _in_order(findings: list[Question]) -> list[Question]:
    """Put the account of the outcome first, and ask once what several steps have asked."""
    stops = {(each.code, each.column, each.cause): each for each in findings if each.answers}
    once = (
        stops.get((each.code, each.column, each.cause), each) if each.answers else each
        for each in findings
    )
    return list({id(each): each for each in (*account_of(findings), *once)}.values())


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
    cause = (
        f"{quoted(lower)} is above {quoted(upper)} in {counted(int(crossed.sum()), 'row')}, which "
        "cannot be. Both pressures are taken as missing there."
    )
    return measurements, values, impossible + 2 * crossed, [uncoded(lower, cause)]


def _outcome_findings(
    outcome: OutcomeMap,
    plan: Plan,
    reports: list[ColumnReport],
    flow: Flow,
    outcomes: Outcomes | None,
) -> list[Question]:
    findings, target = list(outcome.findings), plan.target
    if flow.without_outcome:
        cause = f"Left out {counted(flow.without_outcome, 'row')} without an outcome."
        severity = (
            Severity.CAUTION if flow.without_outcome > 0.05 * flow.rows_chosen else Severity.NOTE
        )
        findings.append(uncoded(target, cause, severity))
    if outcome.outcome is None or outcomes is None:
        return findings
    with_it, without = outcomes.class_sizes
    if min(with_it, without) < FEWEST_OF_A_CLASS:
        cause = (
            f"Too few patients: {with_it:,} with the outcome and {without:,} without. A model "
            f"needs at least {FEWEST_OF_A_CLASS} of each."
        )
        longer = ", or choose another horizon" if outcome.outcome.within_days else ""
        findings.append(uncoded(target, cause, Severity.STOP, f"Collect more patients{longer}."))
    if not any(report.used for report in reports):
        cause = "No column is left to predict the outcome from."
        findings.append(uncoded(None, cause, Severity.STOP, "Include at least one measurement."))
    return findings


def _last_visit_caution(outcome: TimedOutcome, prepared: Prepared) -> list[Question]:
    if not (outcome.followed and Visit.LAST in prepared.narrowings):
        return []
    cause = (
        "A visit is often the last because the event came next, which nobody knows on the day. "
        "Risks that are counted from last visits can be far too high."
    )
    return [uncoded(None, cause, Severity.CAUTION, "Use the first visit, or all.", "--visit")]


def _inversion(mapped: OutcomeMap, reports: list[ColumnReport]) -> list[Question]:
    outcome = mapped.outcome
    factors = backward_factors((r.measurement, r.seen) for r in reports if r.measurement and r.seen)
    if outcome is None or not factors:
        return []
    positive, negative = (
        listed(map(quoted, outcome.positive)),
        listed(map(quoted, outcome.negative)),
    )
    cause = (
        f"The outcome {quoted(outcome.column)} looks inverted: with {positive} as disease, known "
        f"risk factors run backwards ({listed(factors)}), so {negative} may be what means disease."
    )
    if not mapped.proposed:
        return [uncoded(outcome.column, cause, Severity.CAUTION)]
    remedy = "Check the table's source, and state which value means disease."
    return [uncoded(outcome.column, cause, Severity.STOP, remedy, "--positive")]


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
