"""Adding what another sheet or file says of each patient, as of their date of prediction."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from hfsdr_core.arrays import Flags, Integers
from hfsdr_core.errors import InputError
from hfsdr_core.language import marked, marked_plural, tr
from hfsdr_core.progress import Progress
from hfsdr_core.questions import Question, Severity, Step, Topic, Unanswered
from hfsdr_core.schema.spelling import category_key, find_name
from hfsdr_core.schema.terms import says
from hfsdr_core.tables.patients.identity import PatientIndex
from hfsdr_core.tables.plan import ANY_AGE, USUAL_WITHIN_DAYS, Join, Plan
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.reading.stream import TableStream
from hfsdr_core.tables.records.columns import JoinedColumns
from hfsdr_core.tables.records.histories import History
from hfsdr_core.tables.records.keys import NO_MATCH, find_keys, no_match
from hfsdr_core.tables.records.lab_tests import key_of
from hfsdr_core.tables.records.mentions import subject_named
from hfsdr_core.tables.records.records import Entry
from hfsdr_core.tables.records.scan import Scanned, scan
from hfsdr_core.tables.records.shape import Shape, find_shape
from hfsdr_core.tables.records.source import Source
from hfsdr_core.tables.records.statuses import Standing
from hfsdr_core.tables.records.times import Moments
from hfsdr_core.tables.steps_taken import JoinedColumn, JoinRecord

_MOST_TESTS = 5000
_MANY = 0.05  # of the rows; more than this are no mistakes

JOINED = Topic("joined", Severity.NOTE, "{sentence}", step=Step.FILES)
NO_START = Topic(
    "join-no-start",
    Severity.STOP,
    marked(
        "The joined records are dated, and only those up to the date of prediction may be used."
    ),
    marked("Give that date, or its column."),
    "--start",
    Step.FILES,
)
NOTHING_TO_ADD = Topic(
    "join-nothing",
    Severity.STOP,
    marked("{table} has nothing to add: no column, nor a test that several had by then."),
    marked("Check the table and the date of prediction, or remove the join."),
    "--join",
    Step.FILES,
)
UNMATCHED = Topic(
    "join-unmatched",
    Severity.NOTE,
    marked_plural(
        "{count} row of {rows} found no match in {table}: {numbers:quoted}. It is kept, with the "
        "joined columns blank.",
        "{count} rows of {rows} found no match in {table}: {numbers:quoted}. They are kept, with "
        "the joined columns blank.",
    ),
    step=Step.FILES,
)
MOSTLY_OTHERS = Topic(
    "join-mostly-others",
    Severity.CAUTION,
    marked(
        "{count} rows of {rows} have no record in {table}, which is mostly of other patients. They "
        "are taken to have none of its diagnoses or drugs."
    ),
    marked("Check that both tables number their patients in the same way."),
    step=Step.FILES,
)
UNPLACED = Topic(
    "join-unplaced",
    Severity.NOTE,
    marked_plural(
        "Left out {count} row of {table} without a patient number or a date.",
        "Left out {count} rows of {table} without a patient number or a date.",
    ),
    step=Step.FILES,
)
VOIDED = Topic(
    "join-voided",
    Severity.NOTE,
    marked_plural(
        "Left out {count} record of {table} that was cancelled, wrong, ruled out or suspected.",
        "Left out {count} records of {table} that were cancelled, wrong, ruled out or suspected.",
    ),
    step=Step.FILES,
)
UNKNOWN_STATUS = Topic(
    "join-unknown-status",
    Severity.CAUTION,
    marked(
        "In {table}, {column:quoted} has the status {statuses:quoted}, which is not understood. "
        "Such results are passed over, and such diagnoses and drugs are in doubt."
    ),
    step=Step.FILES,
    accept=marked("Count these records"),
)
ALL_EMPTY = Topic(
    "join-none-by-then",
    Severity.NOTE,
    marked_plural(
        "{count} row has a match in {table}, but no usable result by the date of prediction.",
        "{count} rows have a match in {table}, but no usable result by the date of prediction.",
    ),
    step=Step.FILES,
)


@dataclass(frozen=True, eq=False)
class Joined:
    """What one join brings to each row of a table."""

    other: Table  # its first rows
    record: JoinRecord
    columns: tuple[Column, ...]
    found: Flags  # (rows,) whether the other table has the row's patient
    late: tuple[str, ...]  # columns that may be from after the time of prediction
    findings: tuple[Question, ...]
    histories: dict[str, History]  # by the name of the column that lists them
    only_some: bool = False  # it lists events, diagnoses or drugs, which many patients lack

    def among(self, rows: Integers, table: Table) -> "Joined":
        """Return the join with an account of these rows, which now make up `table`."""
        found, key = self.found[rows], table.column(self.record.on)
        missed = 0 if self.only_some and self.histories else int(np.count_nonzero(~found))
        findings = [JOINED.ask(sentence=self.record.words), *self.findings]
        if missed:
            numbers = key.texts.take(np.unique(key.codes[~found])[:10_000]).to_pylist()
            severity = Severity.NOTE if self.only_some or found.mean() > 0.8 else Severity.CAUTION
            facts = {"count": missed, "rows": len(rows), "numbers": numbers}
            topic = MOSTLY_OTHERS if self.histories else UNMATCHED
            findings.append(topic.ask(None, (), severity, table=self.other.title, **facts))
        record = replace(self.record, unmatched=missed)
        return replace(self, record=record, found=found, findings=tuple(findings))


def join_named(text: str, path: Path, sheets: Sequence[str]) -> Join:
    """Return the join of a sheet of the workbook at `path`, of a file, or of `FILE:SHEET`."""
    if (place := find_name(text, sheets)) is not None:
        return Join(sheet=sheets[place])
    file, _, sheet = text.rpartition(":")
    for name, chosen in ((text, None), (file, sheet)):
        if name and Path(name).exists():
            return Join(str(Path(name).absolute()), chosen)
    cause = tr("{name:quoted} is neither a file nor a sheet of {file}.", name=text, file=path.name)
    remedy = tr("Its sheets are {sheets:quoted}.", sheets=sheets) if sheets else ""
    raise InputError(cause, remedy or tr("Check its name and folder."))


def with_own_records(joins: Sequence[Join], table: Table | TableStream) -> tuple[Join, ...]:
    """Return the joins after those of the records that a standard's export has for its patients."""
    stated = {join.sheet: join for join in joins if not join.path}
    sheets = table.sheets[1:] if table.standard and table.sheet == table.sheets[0] else ()
    own = [stated.get(sheet, Join(sheet=sheet)) for sheet in sheets]
    return (*own, *(join for join in joins if join not in own))


def already_read(table: Table, join: Join) -> Source | None:
    """Return the table that a join names, if it has been opened."""
    source = table.companions.get((Path(join.path or table.path), join.sheet))
    return source if isinstance(source, Source) else None


def read_other(table: Table, join: Join, progress: Progress) -> Source:
    """Return the table that a join names. It is opened once, however often the plan changes."""
    if source := already_read(table, join):
        return source
    path = Path(join.path) if join.path else table.path
    source = Source(path, join.sheet, progress)
    if (source.head.names, source.head.sheet) == (table.names, table.sheet) and (
        path == table.path or source.sha256(progress) == table.sha256
    ):
        cause = tr("{table} cannot be joined to itself.", table=table.title)
        raise InputError(cause, tr("Name another table."))
    table.companions[path, join.sheet] = source
    return source


def record_for(other: Table, trained: Sequence[JoinRecord], place: int) -> JoinRecord | None:
    """Return the model's join whose columns or tests a table has, or else that in its `place`."""
    if not trained:
        return None
    worded = (c for c in other.columns if not c.all_plain and len(c.texts) <= _MOST_TESTS)
    names = {*other.names, *(text for column in worded for text in column.texts.to_pylist())}
    held = {*map(category_key, names), *map(subject_named, (*other.names, other.path.stem))}
    tests = [
        name
        for column in other.columns
        if says("record_code", column.name)
        for name in column.texts[:300].to_pylist()
    ]
    held |= {key_of(Entry(words=name)) for name in (*other.names, *tests)}

    def has(column: JoinedColumn) -> bool:
        keys = {category_key(column.source), column.subject or key_of(Entry(words=column.source))}
        return bool(keys & held)

    shares = [np.mean([has(column) for column in each.columns] or [False]) for each in trained]
    best = max(range(len(trained)), key=lambda at: (shares[at], at == place))
    return trained[best] if shares[best] or best == place else None


def join_table(
    table: Table,
    join: Join,
    plan: Plan,
    *,
    patient: str | None,
    start: str | None,
    trained: JoinRecord | None = None,
    today: bool = False,
    progress: Progress,
) -> Joined:
    """Return the other table's columns for each row, as they stood on the row's `start` date.

    With `trained`, they are the columns that a model's join made, and are made in the same way.
    The rows are `today`'s patients if their outcomes are still to come.
    """
    source, asked = read_other(table, join, progress), join
    other = source.head
    if trained:
        join = _as_trained(join, trained, other)
        patient = trained.on if trained.on in table.names else patient
        plan = replace(plan, joins=tuple(join if each == asked else each for each in plan.joins))
    ours, theirs = find_keys(table, other, join, plan, patient)
    only_there = [name for name in other.names if find_name(name, table.names) is None]
    outcomes = [name for name in plan.outcome_columns if find_name(name, only_there) is not None]
    shape = find_shape(other, theirs, join, plan, bool(outcomes))
    patients = PatientIndex(ours)
    moments = _moments(table, shape, patients, start, plan)
    trusted = (name for name in shape.statuses if UNKNOWN_STATUS.is_accepted(plan.accepted, name))
    scanned = scan(source, shape, patients, moments, plan, frozenset(trusted), progress)
    own = bool(table.standard) and not join.path  # an export's records are surely its patients'
    if not (scanned.found.any() or own or NO_MATCH.is_accepted(plan.accepted, theirs.name)):
        raise no_match(ours, theirs, other)
    within = (join.within_days or USUAL_WITHIN_DAYS) if shape.date else None
    made = JoinedColumns(other, shape, scanned, replace(join, within_days=within), plan, trained)
    made.make(progress, only_known=today and own)
    if not made.columns and not (trained or own):
        raise Unanswered(NOTHING_TO_ADD.ask(table=other.title))
    named = made.named(table.names)
    columns = [replace(c, name=each.name) for c, each in zip(made.columns, named, strict=True)]
    found = np.append(scanned.found, False)[patients.of_rows]
    later = set() if today else made.late(bool(outcomes), has_start=start is not None)
    record = JoinRecord(
        file=other.path.name if join.path else "",
        sheet=other.sheet,
        sha256="" if today else source.sha256(progress) if join.path else table.sha256,
        on=ours.name,
        key=theirs.name,
        date=shape.date,
        start=start if shape.date else None,
        within_days=within,
        columns=named,
        value=join.value,
        whole_history=join.whole_history,
    )
    findings = [*_account(other, scanned, source.notes), *made.findings]
    if shape.date and not made.histories:
        empty = np.all([found, *(~each.is_filled for each in columns)], axis=0)
        severity = Severity.CAUTION if empty.mean() > 0.5 else Severity.NOTE
        question = ALL_EMPTY.ask(None, (), severity, count=int(empty.sum()), table=other.title)
        findings += [question] * bool(empty.any())
    # Where the numbers plainly match, the patients that it lacks just had nothing to list.
    lists = plan.target in outcomes or bool(made.histories)
    matches = own or scanned.strangers < 0.2 * scanned.rows or found.mean() > 0.2
    return Joined(
        other=replace(other, sha256=record.sha256),
        record=record,
        columns=tuple(columns),
        found=found,
        late=tuple(
            c.name for c in named if c.source in later and c.name not in plan.outcome_columns
        ),
        findings=tuple(findings),
        histories={c.name: made.histories[c.source] for c in named if c.source in made.histories},
        only_some=lists and matches,
    )


def _as_trained(join: Join, trained: JoinRecord, other: Table) -> Join:
    def here(name: str | None) -> str | None:
        return name if name in other.names else None

    # A model of release 2.0.0 that states no limit took results of any age.
    within = trained.within_days or (ANY_AGE if trained.date else None)
    return replace(
        join,
        key=join.key or (None if join.on else here(trained.key)),
        date=here(trained.date) if join.date is None else join.date,
        value=join.value or here(trained.value),
        within_days=join.within_days or within,
        whole_history=trained.whole_history,
    )


def _moments(
    table: Table, shape: Shape, patients: PatientIndex, start: str | None, plan: Plan
) -> Moments:
    if shape.date is None:
        return Moments(patients.of_rows, np.zeros(table.rows))
    moments = Moments.on(patients.of_rows, table.column(start), table, plan) if start else None
    if moments is None or not moments.known.any():
        raise Unanswered(NO_START.ask())
    return moments


def _account(other: Table, scanned: Scanned, notes: Sequence[str]) -> list[Question]:
    """Say which of a table's rows were not used."""
    findings = [JOINED.ask(sentence=f"{other.title}: {note}") for note in notes]
    if count := scanned.unplaced:
        severity = Severity.CAUTION if count > _MANY * scanned.rows else Severity.NOTE
        findings.append(UNPLACED.ask(None, (), severity, count=count, table=other.title))
    if count := scanned.standings[Standing.VOID] + scanned.standings[Standing.SUSPECTED]:
        findings.append(VOIDED.ask(count=count, table=other.title))
    for name, statuses in scanned.unknown_statuses.items():
        if scanned.standings[Standing.UNKNOWN]:
            findings.append(UNKNOWN_STATUS.ask(name, table=other.title, statuses=statuses))
    return findings
