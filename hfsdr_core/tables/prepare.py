"""The order in which a plan is applied to an export. Training and validation both come here."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from hfsdr_core.arrays import Flags, Integers
from hfsdr_core.errors import InputError
from hfsdr_core.formats import limits
from hfsdr_core.language import marked, tr
from hfsdr_core.progress import Progress
from hfsdr_core.questions import (
    Question,
    Severity,
    Step,
    Topic,
    Unanswered,
    question_of,
)
from hfsdr_core.schema.coding.groups import Grouping
from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.terms import says
from hfsdr_core.tables.answers import offer_answer
from hfsdr_core.tables.derived.columns import derive_columns, with_inherited_uses
from hfsdr_core.tables.derived.groups import storable
from hfsdr_core.tables.labels import with_labels
from hfsdr_core.tables.meaning.kinds import is_headed_as
from hfsdr_core.tables.outcome.blank_outcome import with_blank_as_no
from hfsdr_core.tables.outcome.from_records import (
    NOBODY_AT_RISK,
    check_not_earlier,
    outcome_group,
    recorded_outcome,
)
from hfsdr_core.tables.outcome.intervals import merge_intervals
from hfsdr_core.tables.outcome.side_tables import without_side_tables
from hfsdr_core.tables.outcome.values import events_in
from hfsdr_core.tables.patients.concealment import revealed, sealed_choices, singles_out
from hfsdr_core.tables.patients.conditions import leaves_nobody, rows_meeting
from hfsdr_core.tables.patients.identity import PatientIndex
from hfsdr_core.tables.patients.patient_key import guess_patient_key
from hfsdr_core.tables.patients.redcap import is_redcap, merge_records, without_unfilled_forms
from hfsdr_core.tables.patients.start_date import find_start, with_start_date
from hfsdr_core.tables.patients.visits import choose_visits
from hfsdr_core.tables.plan import ColumnChoice, Condition, Join, Plan, Use, Visit
from hfsdr_core.tables.plan_names import named_columns, spelled_as
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.records.histories import History
from hfsdr_core.tables.records.joins import (
    Joined,
    join_table,
    read_other,
    record_for,
    with_own_records,
)
from hfsdr_core.tables.steps_taken import JoinRecord, Narrowing
from hfsdr_core.tables.table_notes import rows_chosen

NO_PATIENT = Topic(
    "visit-without-patient",
    Severity.STOP,
    marked("No column of {table} says which rows are one patient's, so no visit can be chosen."),
    marked("Name the column that identifies the patient."),
    "--patient",
    Step.PATIENTS,
)
RECORDED_LATER = Topic(
    "recorded-later",
    Severity.CAUTION,
    marked("Left out, as perhaps recorded after the prediction: {names:quoted}."),
    marked("Include any that was known beforehand."),
)
_OUTCOME = "outcome"


@dataclass(frozen=True, eq=False)
class Prepared:
    """An export with its joins made and its patients chosen."""

    table: Table
    whole: Table  # the same columns, before any row was left out
    asked: Plan  # as the analyst gave it, with nothing filled in or dropped
    plan: Plan  # as it applies to `table`
    start: str | None  # the date of prediction, whether it was stated or found
    # By step: None is the merging of REDCap's rows, and a name that of the outcome's group.
    narrowings: dict[Condition | str | None, Narrowing]
    joins: dict[Join, Joined]
    findings: tuple[Question, ...]
    # Each step that could not be taken. It is skipped, so that the rest can be seen and mended.
    refusals: dict[Join | Condition | str, Question]

    @property
    def grouping(self) -> Grouping:
        """Return the analyst's groups and corrections, as far as a model may keep them."""
        lists = (column for column in self.whole.columns if column.superseded or column.glossary)
        return storable(self.asked.grouping, lists)

    @property
    def histories(self) -> dict[str, History]:
        """Return the diagnoses and drugs that were joined, by the column that lists them."""
        return _histories(self.joins)

    @property
    def join_records(self) -> tuple[JoinRecord, ...]:
        return tuple(joined.record for joined in self.joins.values())

    @property
    def paths(self) -> tuple[Path, ...]:
        """Return the files that were read or named, which no output may replace."""
        return (self.table.path, *(Path(join.path) for join in self.asked.joins if join.path))

    def check_names(self) -> None:
        """Refuse a plan that names a column which is not there, as a typed name may be wrong.

        The window does not: a choice outlives the removal of the join that brought its column.
        """
        if not self.refusals:
            # A join has found its key, which may have been named as the other table has it.
            theirs = [name for joined in self.joins.values() for name in joined.other.names]
            for name in named_columns(replace(self.asked, joins=())):
                if not (name in theirs and self.asked.choice(name).date_order):
                    self.table.column(name)

    def check(self) -> None:
        """Raise the first refusal, if there is one."""
        for stop in self.refusals.values():
            raise Unanswered(stop)


def prepare(
    table: Table, plan: Plan, progress: Progress | None = None, trained: Sequence[JoinRecord] = ()
) -> Prepared:
    """Merge REDCap's rows, join, derive, apply each condition, and choose among the visits left.

    `trained` are a model's joins, whose columns are made again.
    """
    if len(plan.joins) > limits.MOST_JOINS:
        cause = f"{len(plan.joins):,} joins are past the limit of {limits.MOST_JOINS}."
        raise InputError(cause, "Put the results of several files in one.")
    plan = replace(plan, joins=with_own_records(plan.joins, table))
    steps = _Steps(table.as_read, plan, progress or Progress())
    if is_redcap(steps.table.names):
        steps.merge_records()
    steps.merge_intervals()
    if plan.joins:
        steps.join_all(trained)
    with steps.refusing(_OUTCOME):
        steps.read_recorded_outcome()
    steps.derive()
    steps.keep_those_at_risk()
    for condition in plan.conditions:
        with steps.refusing(condition):
            steps.keep_meeting(condition)
    if plan.visit is not Visit.ALL:
        with steps.refusing(plan.visit):
            steps.keep_one_visit()
    return steps.result()


def _histories(joins: dict[Join, Joined]) -> dict[str, History]:
    return {name: each for joined in joins.values() for name, each in joined.histories.items()}


class _Steps:
    """A table part of the way through `prepare`. Its rows are cut only at the end."""

    def __init__(self, table: Table, plan: Plan, progress: Progress) -> None:
        self._as_read, self._progress = table, progress
        self.table, self._findings = without_unfilled_forms(with_start_date(table, plan))
        self._plan = spelled_as(plan, self.table.names)
        self._rows: Integers = np.arange(table.rows)
        self._at_risk: Flags | None = None
        self._narrowings: dict[Condition | str | None, Narrowing] = {}
        self._joins: dict[Join, Joined] = {}
        self._late: list[str] = []
        self._refusals: dict[Join | Condition | str, Question] = {}

    @contextmanager
    def refusing(self, step: Join | Condition | str) -> Iterator[None]:
        self._progress.check()
        try:
            yield
        except InputError as error:
            self._refusals[step] = question_of(error)

    def merge_records(self) -> None:
        events = events_in(self.table, self._plan)
        table, late, finding = merge_records(self.table, self._plan, events)
        self._late += late
        self._merged(table, finding)

    def merge_intervals(self) -> None:
        with suppress(Unanswered):  # The audit asks about patient numbers that cannot be used.
            if merged := merge_intervals(self.table, self._plan, lambda: self._patients):
                table, self._plan, finding = merged
                del self._key, self._patients
                self._merged(table, finding)

    def _merged(self, table: Table, finding: Question) -> None:
        self.table, self._rows = table, np.arange(table.rows)
        self._findings.append(finding)
        self._narrowings[None] = Narrowing(table.rows, table.rows)

    def join_all(self, trained: Sequence[JoinRecord]) -> None:
        joins, reading = self._plan.joins, self._progress.part(0, 0.1)
        with ThreadPoolExecutor(1) as pool:
            # The other tables are read while this one is searched for its patients' numbers.
            others = [pool.submit(read_other, self._as_read, join, reading) for join in joins]
            patient = self._key.name if self._key else None
            parts = self._progress.part(0.1, 0.9).parts([1] * len(joins))
            for place, (join, other) in enumerate(zip(joins, others, strict=True)):
                with self.refusing(join):
                    record = record_for(other.result().head, trained, place)
                    self._join(join, patient, record, parts[place])

    def _join(
        self, join: Join, patient: str | None, trained: JoinRecord | None, progress: Progress
    ) -> None:
        joined = self._joins[join] = join_table(
            self.table,
            join,
            self._plan,
            patient=patient,
            start=self._start,
            trained=trained,
            progress=progress,
        )
        self._add(joined.columns)
        self._late += joined.late

    def read_recorded_outcome(self) -> None:
        """Add the outcome, if it is a group and so must be read from the records."""
        check_not_earlier(self.table, self._plan)
        # While a join waits for an answer, nothing can be said of an outcome in its records.
        if not self._refusals and (name := outcome_group(self._plan, self.table)):
            found = recorded_outcome(name, self.table, _histories(self._joins), self._plan)
            self._add([found.column])
            self._findings += found.findings
            self._at_risk = found.at_risk

    def keep_those_at_risk(self) -> None:
        if self._at_risk is None or (name := self._plan.target) is None:
            return
        if not self._at_risk.any():
            self._refusals[_OUTCOME] = NOBODY_AT_RISK.ask(group=self._plan.grouping.shown(name))
            return
        step = self._narrowings[name] = replace(self._keep(self._at_risk), without=name)
        self._findings.append(rows_chosen(step))

    def derive(self) -> None:
        columns, plan = self.table.columns, self._plan
        lists = (name for name in self._late if self.table.column(name).glossary)
        plan = plan.using(Use.TOO_LATE, (name for name in lists if plan.choice(name).use is None))
        derived = derive_columns(columns, plan, self._start, self._progress, self._at_risk)
        self._findings += derived.findings
        if derived.columns != self.table.columns:
            self.table = replace(self.table, columns=derived.columns)
            self._plan = spelled_as(self._plan, self.table.names)

    def keep_meeting(self, condition: Condition) -> None:
        column = self.table.column(condition.column)
        plain = revealed(condition, self.table, self._plan)
        meets, findings = rows_meeting(plain, self.table, self._plan)
        if not meets[self._rows].any():
            raise leaves_nobody(plain, column.take(self._rows))
        self._findings += findings
        told = replace(plain, column=column.name)
        if singles_out(plain, column, self._patients, self._plan):
            told = replace(told, values=())
        step = self._narrowings[condition] = replace(self._keep(meets[self._rows]), condition=told)
        self._findings.append(rows_chosen(step))

    def keep_one_visit(self) -> None:
        if self._key is None:
            raise Unanswered(NO_PATIENT.ask(table=self.table.title))
        patients = self._patients[self._rows]
        if len(np.unique(patients)) < len(patients):
            table = self.table.take(self._rows)
            start = table.column(self._start) if self._start else None
            rows, finding = choose_visits(table, patients, start, self._plan)
            self._findings.append(finding)
            self._narrowings[self._plan.visit] = replace(self._keep(rows), visit=self._plan.visit)

    def result(self) -> Prepared:
        whole = self.table
        table = whole.take(self._rows) if len(self._rows) < whole.rows else whole
        plan, beside = without_side_tables(self._as_read, self._plan)
        if table is not whole and self._key and plan.choice(self._key.name) == ColumnChoice():
            # Among the rows that are left, the patients' numbers may no longer show what they are.
            plan = plan.choosing(self._key.name, kind=Kind.IDENTIFIER)
        table, plan, blanks = with_blank_as_no(*with_labels(table, plan))
        if table is not self._as_read:
            table = replace(table, prepared_from=self._as_read)
        joins = {join: made.among(self._rows, table) for join, made in self._joins.items()}
        findings = [*dict.fromkeys(self._refusals.values()), *blanks, *beside, *self._findings]
        findings += sealed_choices(self._plan)
        findings += [finding for joined in joins.values() for finding in joined.findings]
        if late := [name for name in self._late if plan.choice(name).use is None]:
            known = (offer_answer(tr("{name:quoted} is known by then", name=n), n) for n in late)
            findings.append(RECORDED_LATER.ask(late[0], known, names=late))
            plan = plan.using(Use.TOO_LATE, late)
        plan = with_inherited_uses(plan, table.columns)
        return Prepared(
            table=table,
            whole=whole,
            asked=self._plan,
            plan=spelled_as(plan, table.names, only=True),
            start=self._start,
            narrowings=self._narrowings,
            joins=joins,
            findings=tuple(findings),
            refusals=self._refusals,
        )

    def _add(self, columns: Sequence[Column]) -> None:
        self.table = replace(self.table, columns=(*self.table.columns, *columns))
        self._plan = spelled_as(self._plan, self.table.names)

    def _keep(self, kept: Flags | Integers) -> Narrowing:
        self._rows = self._rows[kept]
        return Narrowing(len(self._rows), len(np.unique(self._patients[self._rows])))

    @cached_property
    def _start(self) -> str | None:
        if self._plan.start:
            return self._plan.start
        others = (c for c in self.table.columns if c.name not in self._plan.outcome_columns)
        try:
            return column.name if (column := find_start(self.table, self._plan, others)) else None
        except Unanswered as stop:
            born = any(says("birth", name) for name in self.table.names)
            ageless = born and not any(is_headed_as(name, "age") for name in self.table.names)
            if ageless or self._plan.joins or self._plan.visit is not Visit.ALL:
                self._findings.append(stop.question)
            return None

    @cached_property
    def _key(self) -> Column | None:
        columns = self.table.columns
        key = guess_patient_key(columns, self._plan, self._progress)
        # A short list has too few rows to show it by its values.
        return key or next((each for each in columns if says("patient", each.name)), None)

    @cached_property
    def _patients(self) -> Integers:
        """Return each row's patient. A row without a number is a patient of its own."""
        return PatientIndex(self._key).people if self._key else np.arange(self.table.rows)
