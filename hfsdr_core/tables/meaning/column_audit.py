"""The audit of one column: what it is, whether it is used, and what is done to its cells."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.language import listed, quoted
from hfsdr_core.questions import Question, Severity, uncoded
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.ranges import outside_range
from hfsdr_core.schema.spec import Role as Role
from hfsdr_core.schema.spec import State
from hfsdr_core.tables.meaning.cell_findings import cell_findings, format_findings, wild_findings
from hfsdr_core.tables.meaning.exclusions import Exclusion
from hfsdr_core.tables.meaning.kinds import holds_two_pressures
from hfsdr_core.tables.meaning.specs import settle
from hfsdr_core.tables.meaning.wild_values import slips, wild_values
from hfsdr_core.tables.outcome.leaks import ClassCounts, count_classes
from hfsdr_core.tables.patients.repeats import Patients
from hfsdr_core.tables.plan import ColumnChoice, Use
from hfsdr_core.tables.reading.cells import read_cells
from hfsdr_core.tables.reading.column import Column

_NEARLY_EMPTY = 0.8
_BARS = 14
_NO_INPUT = {
    Kind.IDENTIFIER: Exclusion.IDENTIFIER,
    Kind.DATE: Exclusion.DATE,
    Kind.TEXT: Exclusion.TEXT,
}
_CHOSEN_OUT = {
    Use.OUT: Exclusion.KEPT_OUT,
    Use.TOO_LATE: Exclusion.TOO_LATE,
    Use.OTHER_TABLE: Exclusion.OTHER_TABLE,
    Use.PATIENT: Exclusion.PATIENT,
    Use.SCORE: Exclusion.SCORE,
    Use.GROUP: Exclusion.GROUP,
    Use.CHECK: Exclusion.CHECK,
}


@dataclass(frozen=True, eq=False)
class ColumnReport:
    """What the audit found in one column, and decided about it."""

    column: Column
    kind: Kind
    role: Role
    missing: int  # of the table's rows: blank, a code for missing, or unreadable
    why_out: Exclusion | None = None
    too_late: bool = False  # left out as likely to be known only with the outcome
    suspicion: str = ""  # why it may be, whatever the analyst has said
    findings: tuple[Question, ...] = ()
    measurement: Measurement | None = None
    values: Floats | None = None  # for each of the column's texts; NaN if missing or impossible
    impossible: Flags | None = None  # likewise
    seen: ClassCounts | None = None
    suggested: Mapping[str, str] = field(default_factory=dict)  # words for codes, unconfirmed

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def derived_from(self) -> tuple[str, ...]:
        """Return the columns that it was made from, if it is not one of the table's own."""
        derivation = self.column.derivation
        sources = derivation.sources if derivation else ()
        return tuple(each.name for each in sources if each.name != self.name)

    @property
    def used(self) -> bool:
        return self.role in (Role.INPUT, Role.FORCED)

    @property
    def treatment(self) -> str:
        """Say what will be done to it, in a few words."""
        if self.role is Role.OUTCOME:
            return "The outcome"
        if self.why_out:
            return f"Left out: {self.why_out.words}"
        assert self.measurement
        levels = len(self.measurement.levels)
        steps = ["Forced in" if self.role is Role.FORCED else "Used"]
        if levels:
            steps[0] += f", {levels} categories"
        if self.derived_from:
            steps.append(f"made from {listed(self.derived_from)}")
        wrong = 0 if self.impossible is None else self.column.counts[self.impossible].sum()
        gaps = {"missing": self.missing, "impossible": wrong}
        if filled := listed(f"{count:,} {gap}" for gap, count in gaps.items() if count):
            steps.append(f"{filled} filled in")
        return "; ".join(steps)

    @property
    def span(self) -> tuple[float, float] | None:
        """Return a number's lowest and highest reading."""
        if self.kind is not Kind.NUMBER or self.values is None or np.isnan(self.values).all():
            return None
        return float(np.nanmin(self.values)), float(np.nanmax(self.values))

    @cached_property
    def histogram(self) -> tuple[int, ...]:
        """Bar heights: a category's levels, or a number's range without its extremes."""
        if self.values is None:
            counts = np.bincount(self.column.identities, self.column.counts)[1:]
            return tuple(map(int, counts[counts > 0])) if self.role is Role.OUTCOME else ()
        values = self.values[self.column.sample_codes]
        values = values[~np.isnan(values)]
        if not len(values):
            return ()
        different, counts = np.unique(values, return_counts=True)
        if len(different) > _BARS and self.kind is Kind.NUMBER:
            counts = np.histogram(values, _BARS, tuple(np.quantile(values, [0.005, 0.995])))[0]
        return tuple(map(int, counts[: 2 * _BARS]))


def share_in_words(share: float) -> str:
    return "" if not share else "<1%" if share < 0.01 else f"{share:.0%}"


def audit_column(
    column: Column,
    kind: Kind,
    choice: ColumnChoice,
    patients: Patients,
    events: Flags | None,
    uci: bool,
) -> ColumnReport:
    """Decide what one column is, and what is done with it. `events` are the kept rows'."""
    blanks = len(column.codes) - column.filled
    wanted = choice.use in (Use.OFFER, Use.FORCE)
    if column.superseded and not wanted:
        why = _CHOSEN_OUT[choice.use] if choice.use else Exclusion.SUPERSEDED
        return ColumnReport(column, kind, Role.LEFT_OUT, blanks, why)
    if kind in _NO_INPUT:
        report = ColumnReport(column, kind, Role.LEFT_OUT, blanks)
        why, remedy, severity = _NO_INPUT[kind], "", Severity.NOTE
        if kind is Kind.TEXT and holds_two_pressures(column):
            why, remedy = Exclusion.TWO_NUMBERS, "If they are blood pressures, derive both from it."
            severity = Severity.CAUTION
        return _left_out(report, choice, why, Severity.STOP if wanted else severity, remedy)

    codes = column.codes[patients.rows]
    counts = _patients_by_text(column, codes, patients) if kind is Kind.CATEGORY else None
    spec = settle(column, kind, choice, counts, uci)
    measurement, cells = spec.measurement, read_cells(column, spec)
    impossible = outside_range(measurement, cells.values)
    slipped, far = _wild_cells(column, measurement, cells.values)
    impossible |= slipped
    values = np.where(impossible, np.nan, cells.values)
    report = ColumnReport(
        column,
        kind,
        Role.FORCED if choice.use is Use.FORCE else Role.INPUT,
        int(column.counts[cells.states != State.FINE].sum()),
        measurement=measurement,
        values=values,
        impossible=impossible,
        seen=None if events is None else _count_patients(values, codes, events, patients),
    )
    if choice.use in _CHOSEN_OUT:
        return _left_out(report, choice, _CHOSEN_OUT[choice.use])

    known = values[codes]
    known = known[~np.isnan(known)]
    if not len(known) or known.min() == known.max():
        why, remedy = Exclusion.CONSTANT if len(known) else Exclusion.EMPTY, ""
        if len(known) and blanks > 0.1 * len(column.codes):
            remedy = "If its blanks mean “no”, say so."
        return _left_out(
            report,
            choice,
            why,
            Severity.STOP if wanted else Severity.NOTE,
            remedy,
            "--blank-is-no" if remedy else "",
        )
    if not wanted and len(known) < (1 - _NEARLY_EMPTY) * len(codes):
        detail = f", {len(codes) - len(known):,} of {len(codes):,}"
        return _left_out(
            report, choice, Exclusion.MOSTLY_MISSING, option="--include", detail=detail
        )

    findings = format_findings(column, measurement, choice) + cell_findings(
        column, measurement, cells
    )
    findings += wild_findings(column, slipped, far, values)
    return replace(report, findings=tuple(findings))


def _count_patients(
    values: Floats, codes: Integers, events: Flags, patients: Patients
) -> ClassCounts:
    """Count a patient once for each outcome, since many visits are no stronger evidence."""
    if patients.numbers is None:
        return count_classes(values, codes, events)
    rows = np.full(2 * len(events), -1)
    # Any one of their rows, as a column may give the outcome away only at later visits.
    order = np.random.default_rng(0).permutation(len(events))
    rows[(2 * patients.numbers + events)[order]] = order
    rows = rows[rows >= 0]
    return count_classes(values, codes[rows], events[rows])


def _wild_cells(column: Column, measurement: Measurement, values: Floats) -> tuple[Flags, Flags]:
    """Where no possible range is known, flag the texts that are slips, and other far ones."""
    if measurement.kind is not Kind.NUMBER or measurement.possible:
        return np.zeros(len(values), bool), np.zeros(len(values), bool)
    numbers, rows = column.frequencies
    readings = ~np.isin(numbers, measurement.missing_codes)
    numbers, rows = numbers[readings], rows[readings]
    wild = wild_values(numbers, rows)
    slipped = slips(numbers, rows, wild)
    return np.isin(values, numbers[slipped]), np.isin(values, numbers[wild & ~slipped])


def _left_out(
    report: ColumnReport,
    choice: ColumnChoice,
    why: Exclusion,
    severity: Severity = Severity.NOTE,
    remedy: str = "",
    option: str = "",
    detail: str = "",
) -> ColumnReport:
    """Mark a column as left out. The `detail` may quote a cell, so only the finding has it."""
    if choice.use in _CHOSEN_OUT:
        return replace(report, role=Role.LEFT_OUT, why_out=_CHOSEN_OUT[choice.use])
    verdict = "is left out"
    if severity is Severity.STOP:
        verdict, remedy = "cannot be an input", remedy or "Leave it out, or change its kind."
    finding = uncoded(
        report.name,
        f"{quoted(report.name)} {verdict}: {why.words}{detail}.",
        severity,
        remedy,
        option,
    )
    return replace(report, role=Role.LEFT_OUT, why_out=why, findings=(finding,))


def _patients_by_text(column: Column, codes: Integers, patients: Patients) -> Integers:
    if patients.numbers is not None:
        # Several visits of one patient, however each is spelled, are still one patient.
        pairs = patients.numbers * (column.identities.max() + 1) + column.identities[codes]
        codes = codes[np.unique(pairs, return_index=True)[1]]
    return np.bincount(codes, minlength=len(column.texts))
