"""Another clinic's labelled table, read in a model's terms."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_

import numpy as np

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.language import listed, marked, marked_plural
from hfsdr_core.model.model import Model
from hfsdr_core.progress import Progress
from hfsdr_core.questions import Question, Severity, Topic, Unanswered, still_open, stop_at_first
from hfsdr_core.schema.coding.groups import Grouping
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.outcome import Outcome
from hfsdr_core.schema.spelling import find_name
from hfsdr_core.scoring.matching.cell_clues import CellClues
from hfsdr_core.scoring.matching.column_finder import ColumnFinder
from hfsdr_core.scoring.matching.match import Match, check_distinct
from hfsdr_core.tables.cohort import Cohort, Flow
from hfsdr_core.tables.meaning.column_audit import audit_column
from hfsdr_core.tables.meaning.kinds import guess_kind
from hfsdr_core.tables.outcome.timed_outcome import TimedOutcome
from hfsdr_core.tables.outcome.weighting import weigh
from hfsdr_core.tables.patients.patient_key import find_patient_key
from hfsdr_core.tables.patients.repeats import FEW_COPIES, Patients, sort_out_patients
from hfsdr_core.tables.plan import ColumnChoice, Plan
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.table_notes import notes_on_file, without_outcome
from hfsdr_core.validation.eligible_patients import keep_eligible
from hfsdr_core.validation.inputs import read_inputs

_STAGE = "Reading the patients"

NO_INPUTS = Topic(
    "validation-no-inputs",
    Severity.STOP,
    marked("The table has none of the model's inputs: {names}."),
    marked("Its columns are {columns}. Match them, or choose another table."),
    "--column INPUT=HEADER",
)
NO_VALUES = Topic(
    "validation-no-values",
    Severity.STOP,
    marked("None of the model's inputs has a usable value in this table."),
    marked("Check that its columns are coded as the training table's were."),
)
INPUT_AS_OUTCOME = Topic(
    "validation-input-as-outcome",
    Severity.STOP,
    marked("{column:quoted} is one of the model's inputs, so it cannot be the outcome."),
    marked("Choose the column that says who had the disease."),
    "--target",
)
READ_AS = Topic("validation-read-as", Severity.NOTE, marked("Read {headers:quoted} as {name}."))
COPIES = Topic(
    "validation-copies",
    Severity.NOTE,
    marked_plural(
        "Removed {count} row that copies an earlier one.",
        "Removed {count} rows that copy an earlier one.",
    ),
)


@dataclass(frozen=True, eq=False)
class OtherPatients:
    # The model's inputs come first. The table's other measurements follow, to group by.
    cohort: Cohort
    findings: tuple[Question, ...]
    ineligible: int = 0  # rows that a published equation is not for


def table_finder(model: Model, table: Table) -> ColumnFinder:
    """Return what matches the columns of a table of past patients."""
    cells = CellClues(
        table.names, table.columns.__getitem__, past=True, is_whole=bool(table.standard)
    )
    units = [column.stated_unit for column in table.columns]
    # The table's own groups were made as the analyst has now defined them.
    made = (column.derivation.grouping for column in table.columns if column.derivation)
    grouping = reduce(or_, made, Grouping())
    return ColumnFinder(model, table.names, units=units, cells=cells, grouping=grouping)


def propose_matches(model: Model, table: Table) -> list[Match]:
    """Return a match for each input: by name, by meaning, or from the columns it is made of."""
    return table_finder(model, table).matches()


def read_other_patients(
    model: Model,
    table: Table,
    outcome: TimedOutcome,
    matches: Sequence[Match],
    plan: Plan,
    progress: Progress,
) -> OtherPatients:
    """Read every row with an outcome, bar copies. An unusable value counts as missing."""
    if outcome.outcome is None or outcome.events is None:
        raise Unanswered(outcome.findings[0])
    check_distinct(model, matches)
    _check_matches(model, table, outcome.outcome, matches)
    kinds: dict[str, Kind] = {}
    for column in table.columns:
        progress.report(_STAGE, 0.3 * len(kinds) / len(table.columns))
        kinds[column.name] = guess_kind(column)
    inputs = {table.names[match.column] for match in matches if match.column is not None}
    others = [c for c in table.columns if c.name not in inputs | outcome.columns]
    if key := find_patient_key(others, kinds, plan, progress):
        kinds[key.name] = Kind.IDENTIFIER
    compared = [c for c in table.columns if key is None or kinds[c.name] is not Kind.IDENTIFIER]
    labelled = np.flatnonzero(~np.isnan(outcome.events))
    patients = _patients(compared, key, labelled, progress)

    values, found = read_inputs(model, table, matches, patients.rows, progress)
    if np.isnan(values).all():
        raise Unanswered(NO_VALUES.ask())
    distinct = len(patients.rows)
    if model.equation:
        patients, values = keep_eligible(model.equation, patients, values)
    outcomes, weighing = weigh(table, outcome, patients, model.measurements, values)
    stop_at_first(still_open(weighing, plan.accepted))
    assert outcomes is not None
    groupings = _groupings(model, table, others, kinds, patients, progress)
    flow = Flow(table.rows, table.rows - len(labelled), len(labelled) - distinct)
    cohort = Cohort(
        table.source,
        flow,
        outcome.stored(table, patients),
        (*model.measurements, *groupings),
        np.array([*values.T, *groupings.values()]).T,
        outcomes,
        path=table.path,
    )
    findings = [*notes_on_file(table), *outcome.findings, *weighing]
    findings += without_outcome(outcome.outcome.column, flow)
    findings += [
        READ_AS.ask(part.name, headers=match.headers(table.names), name=part.shown)
        for part, match in zip(model.measurements, matches, strict=True)
        if match.column is not None and find_name(part.name, table.names) != match.column
    ]
    return OtherPatients(cohort, (*findings, *patients.findings, *found), distinct - len(values))


def _check_matches(model: Model, table: Table, outcome: Outcome, matches: Sequence[Match]) -> None:
    given = [table.names[match.column] for match in matches if match.column is not None]
    if not given:
        names = [each.name for each in model.measurements]
        raise Unanswered(NO_INPUTS.ask(names=listed(names, 30), columns=listed(table.names, 30)))
    if outcome.column in given:
        raise Unanswered(INPUT_AS_OUTCOME.ask(outcome.column))


def _patients(
    compared: Sequence[Column], key: Column | None, rows: Integers, progress: Progress
) -> Patients:
    patients = sort_out_patients(compared, key, rows, True, progress)
    if 0 < len(rows) - len(patients.rows) <= FEW_COPIES * len(rows):
        # Nothing is learnt here, so a few equal rows flatter nothing. They count once in intervals.
        patients = sort_out_patients(compared, key, rows, False, progress)
    # What the audit says of folds and of its options does not apply.
    removed = len(rows) - len(patients.rows)
    note = COPIES.ask(None, (), Severity.of_losing(removed, len(rows)), count=removed)
    return replace(patients, findings=(note,) if removed else ())


def _groupings(
    model: Model,
    table: Table,
    columns: Sequence[Column],
    kinds: dict[str, Kind],
    patients: Patients,
    progress: Progress,
) -> dict[Measurement, Floats]:
    inputs, found = {each.name for each in model.measurements}, {}
    for place, column in enumerate(columns):
        progress.report(_STAGE, 0.7 + 0.3 * place / len(columns))
        kind, rows = kinds[column.name], patients.rows
        report = audit_column(column, kind, ColumnChoice(), rows, patients.numbers, table.uci)
        usable = report.used and column.name not in inputs
        if usable and report.measurement and report.values is not None:
            found[report.measurement] = report.values[column.codes[rows]]
    return found
