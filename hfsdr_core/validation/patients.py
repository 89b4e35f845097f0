"""Another clinic's labelled table, read in a model's terms."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.errors import InputError
from hfsdr_core.language import listed, quoted
from hfsdr_core.model.model import Model
from hfsdr_core.progress import Progress
from hfsdr_core.questions import Question, Severity, uncoded
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.outcome import Outcome
from hfsdr_core.schema.ranges import impossible_cells
from hfsdr_core.schema.reading import State
from hfsdr_core.schema.spelling import category_key, counted, find_name
from hfsdr_core.schema.uci import UCI_LABELS
from hfsdr_core.scoring.matching.cell_clues import CellClues
from hfsdr_core.scoring.matching.column_finder import ColumnFinder
from hfsdr_core.scoring.matching.match import Match, check_distinct
from hfsdr_core.scoring.matching.unit_guard import UnitGuard, WrongUnit, unstated_units
from hfsdr_core.scoring.matching.working_out import matched_cells
from hfsdr_core.tables.cohort import Cohort, Flow
from hfsdr_core.tables.meaning.column_audit import audit_column
from hfsdr_core.tables.meaning.kinds import guess_kind
from hfsdr_core.tables.meaning.missing_codes import missing_codes
from hfsdr_core.tables.outcome.timed_outcome import TimedOutcome
from hfsdr_core.tables.outcome.weighting import weigh
from hfsdr_core.tables.patients.patient_key import find_patient_key
from hfsdr_core.tables.patients.repeats import Patients, sort_out_patients
from hfsdr_core.tables.plan import ColumnChoice, Plan
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.cells import Cells, read_distinct
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.refusal import uncoded_stop
from hfsdr_core.validation.eligible_patients import keep_eligible

_STAGE = "Reading the patients"
_MANY = 0.05  # of a column's cells: more strays than this are no slips
_FEWEST_STRAY_CODES = 3
_FEW_COPIES = 0.02


@dataclass(frozen=True, eq=False)
class OtherPatients:
    # The model's inputs come first. The table's other measurements follow, to group by.
    cohort: Cohort
    findings: tuple[Question, ...]
    ineligible: int = 0  # rows that a published equation is not for


def table_finder(model: Model, table: Table) -> ColumnFinder:
    """Return what matches the columns of a table of past patients."""
    cells = CellClues(table.names, table.columns.__getitem__, past=True)
    units = [column.stated_unit for column in table.columns]
    return ColumnFinder(model, table.names, units=units, cells=cells)


def propose_matches(model: Model, table: Table) -> list[Match]:
    """Return a match for each input: by name, by meaning, or from the columns it is made of."""
    return table_finder(model, table).matches()


def read_other_patients(
    model: Model, table: Table, outcome: TimedOutcome, matches: Sequence[Match], progress: Progress
) -> OtherPatients:
    """Read every row with an outcome, bar copies. An unusable value counts as missing."""
    if outcome.outcome is None or outcome.events is None:
        raise InputError(outcome.findings[0].cause, outcome.findings[0].remedy)
    check_distinct(model, matches)
    _check_matches(model, table, outcome.outcome, matches)
    kinds: dict[str, Kind] = {}
    for column in table.columns:
        progress.report(_STAGE, 0.3 * len(kinds) / len(table.columns))
        kinds[column.name] = guess_kind(column)
    inputs = {table.names[match.column] for match in matches if match.column is not None}
    others = [c for c in table.columns if c.name not in inputs | outcome.columns]
    if key := find_patient_key(others, kinds, Plan(), progress):
        kinds[key.name] = Kind.IDENTIFIER
    compared = [c for c in table.columns if key is None or kinds[c.name] is not Kind.IDENTIFIER]
    labelled = np.flatnonzero(~np.isnan(outcome.events))
    patients = _patients(compared, key, labelled, progress)

    values, found = read_inputs(model, table, matches, patients.rows, progress)
    if np.isnan(values).all():
        raise InputError(
            f"None of the model's inputs has a usable value in {table.path.name}.",
            "Check that its columns are coded as the training table's were.",
        )
    distinct = len(patients.rows)
    if model.equation:
        patients, values = keep_eligible(model.equation, patients, values)
    outcomes, weighing = weigh(table, outcome, patients, model.measurements, values)
    for stop in (finding for finding in weighing if finding.severity is Severity.STOP):
        raise uncoded_stop(stop.cause, stop.remedy, stop.option)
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
    findings = [*(uncoded(None, note) for note in table.notes), *outcome.findings, *weighing]
    if flow.without_outcome:
        cause = f"Left out {counted(flow.without_outcome, 'row')} without an outcome."
        findings.append(uncoded(None, cause, _severity(flow.without_outcome, table.rows)))
    if renamed := [
        f"{listed(map(quoted, match.headers(table.names)))} as {measurement.shown}"
        for measurement, match in zip(model.measurements, matches, strict=True)
        if match.column is not None and find_name(measurement.name, table.names) != match.column
    ]:
        findings.append(uncoded(None, f"Read {listed(renamed, 30)}."))
    return OtherPatients(cohort, (*findings, *patients.findings, *found), distinct - len(values))


def read_inputs(
    model: Model, table: Table, matches: Sequence[Match], rows: Integers, progress: Progress
) -> tuple[Floats, list[Question]]:
    """Return these rows' values in the model's units, with NaN for any that cannot be true."""
    values, found = _read_inputs(model, table, matches, rows, progress)
    impossible = impossible_cells(model.measurements, values)
    values[impossible] = np.nan
    return values, found + _impossible_findings(model.measurements, impossible)


def _check_matches(model: Model, table: Table, outcome: Outcome, matches: Sequence[Match]) -> None:
    given = [table.names[match.column] for match in matches if match.column is not None]
    if not given:
        raise InputError(
            f"{table.path.name} has none of the model's inputs: "
            f"{listed((each.name for each in model.measurements), 30)}.",
            f"Its columns are {listed(table.names, 30)}. Match them, or choose another table.",
        )
    if outcome.column in given:
        raise InputError(
            f"{quoted(outcome.column)} is one of the model's inputs, so it cannot be the outcome.",
            "Choose the column that says who had the disease.",
        )


def _patients(
    compared: Sequence[Column], key: Column | None, rows: Integers, progress: Progress
) -> Patients:
    patients = sort_out_patients(compared, key, rows, True, progress)
    if 0 < len(rows) - len(patients.rows) <= _FEW_COPIES * len(rows):
        # Nothing is learnt here, so a few equal rows flatter nothing. They count once in intervals.
        patients = sort_out_patients(compared, key, rows, False, progress)
    # What the audit says of folds and of its options does not apply.
    removed = len(rows) - len(patients.rows)
    notes = [f"Removed {counted(removed, 'row')} that copy an earlier one."] * bool(removed)
    if patients.numbers is not None:
        notes.append(
            f"The {len(patients.rows):,} rows seem to be of {patients.numbers.max() + 1:,} "
            "patients, each of whom counts once in the intervals."
        )
    severity = _severity(removed, len(rows))
    return replace(patients, findings=tuple(uncoded(None, note, severity) for note in notes))


def _read_inputs(
    model: Model, table: Table, matches: Sequence[Match], rows: Integers, progress: Progress
) -> tuple[Floats, list[Question]]:
    """Return (rows, inputs) in the model's units, converting a column evidently in another."""
    values = np.full((len(rows), len(matches)), np.nan, order="F")
    findings: dict[int, list[Question]] = {}

    def read(place: int, match: Match) -> None:
        progress.report(_STAGE, 0.4 + 0.3 * place / len(matches))
        if match.column is not None:
            measurement = model.measurements[place]
            given = matched_cells(measurement, match, table.columns.__getitem__, past=True)
            column, match = given.column, replace(match, unit=given.unit)
            readings, findings[place] = _read_column(column, measurement, match, table.uci)
            values[:, place] = readings[column.codes[rows]]

    if unstated := unstated_units(model, matches, table.names, lambda at: table.columns[at].sample):
        raise WrongUnit(unstated)
    for place, match in enumerate(matches):
        read(place, match)
    guard = UnitGuard(model, matches, table.names)
    guard.add(values)
    misfits = guard.misfits()
    if unexplained := [misfit for misfit in misfits if misfit.unit is None]:
        raise WrongUnit(unexplained)
    for misfit in misfits:
        place = model.card.inputs.index(misfit.needed)
        read(place, replace(matches[place], unit=misfit.unit))
        name = misfit.needed.measurement.name
        findings[place].append(uncoded(name, f"{misfit} It was converted.", Severity.CAUTION))
    return values, [finding for place in sorted(findings) for finding in findings[place]]


def _read_column(
    column: Column, measurement: Measurement, match: Match, uci: bool
) -> tuple[Floats, list[Question]]:
    """Return the value of each of the column's texts."""
    name = quoted(column.name)
    if measurement.kind is Kind.NUMBER and column.two_way and not column.decimal:
        raise InputError(
            f"In {name}, {quoted(column.two_way)} may have a decimal or a thousands mark.",
            "Save the column without thousands separators, or with another number of decimals.",
        )
    # This clinic may have codes of its own for "not measured".
    coded = tuple(sorted({*measurement.missing_codes, *missing_codes(column)}))
    measurement = replace(measurement, missing_codes=coded)
    cells = read_distinct(column.texts, measurement, column.decimal, match.unit)
    if uci and measurement.levels and column.name in UCI_LABELS:
        cells = _by_uci_words(column, measurement, cells)
    strays = (cells.states == State.UNKNOWN) | (cells.states == State.UNREADABLE)
    if not strays.any():
        return cells.values, []
    examples = listed((quoted(column.text(at)) for at in np.flatnonzero(strays)[:4]), 4)
    codes = int(column.counts[strays & ~np.isnan(column.numbers)].sum())
    many = codes >= max(_MANY * column.filled, _FEWEST_STRAY_CODES)
    if measurement.levels and many and not match.confirmed:
        # Where the codes differ, those that happen to match need not mean the same.
        cause = (
            f"{name} is coded differently from the training table: it has {examples}, where the "
            f"model knows {listed(level.value for level in measurement.levels)}. It is taken as "
            "not measured."
        )
        finding = uncoded(column.name, cause, Severity.CAUTION, "Recode it to use it.")
        return np.full(len(strays), np.nan), [finding]
    count = int(column.counts[strays].sum())
    if match.derivation:
        cause = f"{name} cannot be worked out in {counted(count, 'row')}, and is missing there."
        return cells.values, [uncoded(column.name, cause, _severity(count, column.filled))]
    cause = (
        f"{name} has {counted(count, 'cell')} that the model cannot read, such as {examples}. "
        "They are taken as missing."
    )
    return cells.values, [uncoded(column.name, cause, _severity(count, column.filled))]


def _by_uci_words(column: Column, measurement: Measurement, cells: Cells) -> Cells:
    """Read UCI's codes by their known meanings, so that they fit a model trained on words."""
    labels = UCI_LABELS[column.name]
    words = [labels.get(category_key(text), text) for text in column.texts.to_pylist()]
    worded = read_distinct(pa.array(words), measurement, column.decimal)
    unknown = cells.states == State.UNKNOWN
    return Cells(
        np.where(unknown, worded.values, cells.values),
        np.where(unknown, worded.states, cells.states),
    )


def _impossible_findings(measurements: Sequence[Measurement], impossible: Flags) -> list[Question]:
    return [
        uncoded(
            measurement.name,
            f"{measurement.shown} has {counted(count, 'impossible value')}, taken as missing.",
            _severity(count, len(impossible)),
        )
        for measurement, count in zip(measurements, impossible.sum(axis=0).tolist(), strict=True)
        if count
    ]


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
        report = audit_column(column, kinds[column.name], ColumnChoice(), patients, None, table.uci)
        usable = report.used and column.name not in inputs
        if usable and report.measurement and report.values is not None:
            found[report.measurement] = report.values[column.codes[patients.rows]]
    return found


def _severity(count: int, among: int) -> Severity:
    return Severity.CAUTION if count > _MANY * among else Severity.NOTE
