"""What a study file holds: every choice, and enough about the files to see that they changed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

import numpy as np

from hfsdr_core import __version__
from hfsdr_core.evaluation.disclosure import SMALLEST_GROUP
from hfsdr_core.model.card import Purpose
from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.spelling import find_name
from hfsdr_core.schema.terms import says
from hfsdr_core.study.saved.outline import ModelOutline
from hfsdr_core.study.saved.sealing import sealed
from hfsdr_core.study.settings import Settings
from hfsdr_core.tables.audit import Audit
from hfsdr_core.tables.confirmation import with_confirmed
from hfsdr_core.tables.meaning.column_audit import ColumnReport, Role
from hfsdr_core.tables.patients.concealment import personal_values
from hfsdr_core.tables.patients.identity import PatientIndex
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.reading.column import Column

FORMAT = "hfsdr-study"
FORMAT_VERSION = 2
TimingRole = Literal["start", "time", "last_seen", "competing"]
_FEWEST_FOR_A_MEDIAN = 20


@dataclass(frozen=True)
class FileRecord:
    """Where an input file was, what it held, and how it was read."""

    path: str
    sha256: str
    sheet: str | None = None
    encoding: str | None = None


@dataclass(frozen=True)
class ColumnRecord:
    """A column of the export as the study knew it."""

    name: str
    kind: Kind
    used: bool = False  # as an input, in making one, or for the outcome
    joined: bool = False
    role: TimingRole | Literal["patient"] | None = None  # a timing role is a field of the plan
    unit: str | None = None
    median: float | None = None  # to two figures
    values: tuple[str, ...] = ()  # a category's, but for those that only a few patients have


@dataclass(frozen=True, kw_only=True)
class SavedStudy:
    format: str = FORMAT
    format_version: int = FORMAT_VERSION
    app_version: str = __version__
    table: FileRecord
    joined: tuple[FileRecord, ...] = ()
    plan: Plan
    settings: Settings = field(default_factory=Settings)
    purpose: Purpose = field(default_factory=Purpose)
    model: ModelOutline | None = None  # the last that the study gave
    columns: tuple[ColumnRecord, ...] = ()


def study_of(
    audit: Audit,
    settings: Settings | None = None,
    purpose: Purpose | None = None,
    model: ModelOutline | None = None,
) -> SavedStudy:
    """Return the study of an audited table."""
    table, prepared = audit.table.as_read, audit.prepared
    others = (joined.other for join, joined in prepared.joins.items() if join.path)
    return SavedStudy(
        table=FileRecord(str(table.path.absolute()), table.sha256, table.sheet, table.encoding),
        joined=tuple(FileRecord(str(each.path), each.sha256, each.sheet) for each in others),
        plan=sealed(with_confirmed(prepared.asked, audit), prepared.whole, table),
        settings=settings or Settings(),
        purpose=purpose or Purpose(),
        model=model,
        columns=column_records(audit),
    )


def plan_with_roles(study: SavedStudy, names: Sequence[str]) -> Plan:
    """Return the study's plan with the roles of follow-up that it had, where the table has them."""
    plan = study.plan
    there = [
        each for each in study.columns if each.joined or find_name(each.name, names) is not None
    ]
    roles = {each.role: each.name for each in there if each.role}
    # Without follow-up, a date of prediction was used only to join by or to work out an age.
    dates = [each for each in there if each.used and each.kind is Kind.DATE and not each.role]
    starts = [each.name for each in dates if not (each.joined or says("birth", each.name))]
    starts = [name for name in starts if name != plan.target]
    if plan.start is None:
        plan = replace(plan, start=roles.get("start", starts[0] if len(starts) == 1 else None))
    if plan.time is None and plan.last_seen is None:
        plan = replace(plan, time=roles.get("time"), last_seen=roles.get("last_seen"))
    if plan.competing is None:
        plan = replace(plan, competing=roles.get("competing"))
    return plan


def column_records(audit: Audit) -> tuple[ColumnRecord, ...]:
    """Describe the columns that came from the files, which leaves out the derived ones."""
    joins = audit.prepared.join_records
    joined = {column.name for join in joins for column in join.columns}
    from_files = {*audit.table.as_read.names, *joined}
    used = {name for join in joins for name in (join.on, join.start)}
    used |= {report.name for report in audit.columns if report.role is not Role.LEFT_OUT}
    for column in reversed(audit.table.columns):  # A derived column comes after its sources.
        if column.derivation and column.name in used:
            used.update(source.name for source in column.derivation.sources)
    outcome = audit.outcome and audit.outcome.outcome
    timing = outcome.timing if outcome else None
    roles = {getattr(timing, role): role for role in get_args(TimingRole) if timing}
    roles.pop(audit.plan.target, None)
    roles[audit.patient_key] = "patient"
    whole = dict(zip(audit.prepared.whole.names, audit.prepared.whole.columns, strict=True))
    return tuple(
        replace(
            _record(report, whole[report.name], audit),
            used=report.name in used,
            joined=report.name in joined,
            role=roles.get(report.name),
        )
        for report in audit.columns
        if report.name in from_files
    )


def _record(report: ColumnReport, whole: Column, audit: Audit) -> ColumnRecord:
    # A condition must not hide that its own column has changed its unit.
    measurement = report.measurement
    numbers, median = whole.sample[~np.isnan(whole.sample)], None
    if report.kind is not Kind.IDENTIFIER and len(np.unique(numbers)) >= _FEWEST_FOR_A_MEDIAN:
        median = None if report.kind is Kind.DATE else float(f"{np.median(numbers):.2g}")
    values = tuple(level.value for level in measurement.levels) if measurement else ()
    if report.name == audit.plan.target and audit.outcome:
        values = _common_outcomes(audit.outcome.values, audit.table.column(report.name), audit)
    return ColumnRecord(
        name=report.name,
        kind=report.kind,
        unit=measurement.unit if measurement else None,
        median=median,
        values=() if report.role is Role.LEFT_OUT else values,
    )


def _common_outcomes(rows: Mapping[str, int], column: Column, audit: Audit) -> tuple[str, ...]:
    values = [value for value, count in rows.items() if count >= SMALLEST_GROUP]
    if audit.patient_key and audit.patients < len(audit.rows):
        patients = PatientIndex(audit.table.column(audit.patient_key)).people
        personal = personal_values(values, column, patients, audit.plan)
        values = [value for value in values if value not in personal]
    return tuple(values)
