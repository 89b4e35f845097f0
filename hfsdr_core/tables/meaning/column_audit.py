"""The audit of one column: what it is, whether it is used, and what is done to its cells."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.language import marked, tr, trn
from hfsdr_core.questions import Answer, Question, Severity, Topic, typed
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.derivation import Formula
from hfsdr_core.schema.spec import ColumnSpec, Origin, State
from hfsdr_core.schema.spec import Role as Role
from hfsdr_core.schema.spelling import EITHER_MARK
from hfsdr_core.tables.answers import column_answer, offer_answer
from hfsdr_core.tables.meaning.cell_findings import cell_findings, format_findings
from hfsdr_core.tables.meaning.class_counts import ClassCounts, count_classes
from hfsdr_core.tables.meaning.exclusions import Exclusion
from hfsdr_core.tables.meaning.kinds import holds_two_pressures
from hfsdr_core.tables.meaning.odd_readings import heap_answers, odd_readings
from hfsdr_core.tables.meaning.specs import settle, spec_of
from hfsdr_core.tables.plan import ColumnChoice, Plan, Recipe, Use
from hfsdr_core.tables.reading.cells import read_cells
from hfsdr_core.tables.reading.column import Column

LEFT_OUT = Topic("column-left-out", Severity.NOTE, marked("{column:quoted} is left out: {reason}."))
NO_INPUT = Topic(
    "cannot-be-an-input",
    Severity.STOP,
    marked("{column:quoted} cannot be an input: {reason}."),
    marked("Leave it out, or change its kind."),
    "--kind",
)
TWO_PRESSURES = Topic(
    "two-numbers-in-a-cell",
    Severity.CAUTION,
    LEFT_OUT.cause,
    marked("If they are blood pressures, derive both from it."),
)
ONLY_TICKS = Topic(
    "one-value-and-blanks",
    Severity.NOTE,
    LEFT_OUT.cause,
    marked("If its blanks mean “no”, say so."),
)

HEAPED = Topic("heaped-value", Severity.CAUTION, LEFT_OUT.cause, accept=marked("Leave it out"))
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
    origins: Mapping[str, Origin] = field(default_factory=dict)  # as in `ColumnSpec`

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

    def counted(self, rows: Integers, events: Flags) -> "ColumnReport":
        """Return the report with how many of these rows, of each outcome, have each value."""
        if self.values is None:
            return self
        return replace(self, seen=count_classes(self.values, self.column.codes[rows], events))

    def spec(self, plan: Plan, beside: Iterable[Column]) -> ColumnSpec:
        """Return all that was settled about the column, and where each part came from."""
        if self.measurement:
            spec = ColumnSpec(self.measurement, self.column.decimal, origins=self.origins)
        else:
            spec = spec_of(self.column, plan, beside, self.kind)
        chosen = self.role is Role.OUTCOME or plan.choice(self.name).use
        origins = {"role": Origin.ANALYST if chosen else Origin.USUAL, **spec.origins}
        return replace(spec, role=self.role, origins=origins)

    @property
    def treatment(self) -> str:
        """Say what will be done to it, in a few words."""
        if self.role is Role.OUTCOME:
            return tr("The outcome")
        if self.why_out:
            return tr("Left out: {reason}", reason=self.why_out.words)
        assert self.measurement
        steps = [tr("Forced in") if self.role is Role.FORCED else tr("Used")]
        if levels := len(self.measurement.levels):
            steps[0] += ", " + trn("{count} category", "{count} categories", levels)
        if self.derived_from:
            steps.append(tr("made from {columns}", columns=self.derived_from))
        if self.missing:
            steps.append(tr("{missing} missing filled in", missing=self.missing))
        if self.impossible is not None and (wrong := self.column.counts[self.impossible].sum()):
            steps.append(tr("{impossible} impossible filled in", impossible=wrong))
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
    rows: Integers,
    patients: Integers | None,
    uci: bool,
) -> ColumnReport:
    """Decide what a column is, and what is done with it.

    `rows` are those that are used, and `patients` says whose they are if a patient has several.
    """
    blanks = len(column.codes) - column.filled
    wanted = choice.use in (Use.OFFER, Use.FORCE)
    if column.superseded and (column.glossary or not wanted):
        why = _CHOSEN_OUT[choice.use] if choice.use and not wanted else Exclusion.SUPERSEDED
        return ColumnReport(column, kind, Role.LEFT_OUT, blanks, why)
    if kind in _NO_INPUT:
        report = ColumnReport(column, kind, Role.LEFT_OUT, blanks)
        if kind is Kind.TEXT and holds_two_pressures(column):
            return _left_out(report, choice, Exclusion.TWO_NUMBERS, TWO_PRESSURES, _both(column))
        return _left_out(report, choice, _NO_INPUT[kind])

    codes = once = column.codes[rows]
    if patients is not None and kind is Kind.CATEGORY:
        # Several visits of one patient, however each is spelled, are still one patient.
        pairs = patients * (column.identities.max() + 1) + column.identities[codes]
        once = codes[np.unique(pairs, return_index=True)[1]]
    spec = settle(column, kind, choice, np.bincount(once, minlength=len(column.texts)), uci)
    # While the decimal mark is in doubt a question stops training, and either will do to show it.
    spec = replace(spec, decimal=spec.decimal or EITHER_MARK)
    measurement, cells = spec.measurement, read_cells(column, spec)
    values = cells.usable
    report = ColumnReport(
        column,
        kind,
        Role.FORCED if choice.use is Use.FORCE else Role.INPUT,
        int(column.counts[cells.states != State.FINE].sum()),
        measurement=measurement,
        values=values,
        impossible=cells.impossible,
        origins=spec.origins,
    )
    if choice.use in _CHOSEN_OUT:
        return _left_out(report, choice, _CHOSEN_OUT[choice.use])

    known = values[codes]
    known = known[~np.isnan(known)]
    name = column.name
    if not len(known):
        return _left_out(report, choice, Exclusion.EMPTY)
    if known.min() == known.max():
        if blanks <= 0.1 * len(column.codes):
            return _left_out(report, choice, Exclusion.CONSTANT)
        no = column_answer(tr("A blank means no"), ["--blank-is-no", name], name, blank_is_no=True)
        return _left_out(report, choice, Exclusion.CONSTANT, ONLY_TICKS, no)
    if not wanted and len(known) < (1 - _NEARLY_EMPTY) * len(codes):
        offer = offer_answer(tr("Offer it to the study"), name)
        return _left_out(report, choice, Exclusion.MOSTLY_MISSING, LEFT_OUT, offer)

    # To take such a value for a reading, or for a code, could each give wrong risks.
    if answers := heap_answers(column, measurement, choice):
        return _left_out(report, choice, Exclusion.HEAPED, HEAPED, *answers)
    findings = (
        *format_findings(column, measurement, choice),
        *cell_findings(column, measurement, cells),
        *odd_readings(column, measurement, cells, choice),
    )
    return replace(report, findings=findings)


def _left_out(
    report: ColumnReport,
    choice: ColumnChoice,
    why: Exclusion,
    topic: Topic = LEFT_OUT,
    *answers: Answer,
) -> ColumnReport:
    """Mark a column as left out, which stops training if the analyst has asked for it."""
    name = report.name
    if choice.use in _CHOSEN_OUT:
        return replace(report, role=Role.LEFT_OUT, why_out=_CHOSEN_OUT[choice.use])
    if choice.use in (Use.OFFER, Use.FORCE):
        out = column_answer(tr("Leave it out"), ["--exclude", name], name, use=Use.OUT)
        topic, answers = NO_INPUT, (*answers, out)
    finding = topic.ask(name, answers, None, reason=why.words)
    return replace(report, role=Role.LEFT_OUT, why_out=why, findings=(finding,))


def _both(column: Column) -> Answer:
    recipe = Recipe(Formula.SYSTOLIC, (column.name,))
    return Answer(
        tr("They are blood pressures"),
        typed(["--derive", f"pressures={column.name}"]),
        lambda plan: replace(plan, recipes=(*plan.recipes, recipe)),
    )
