"""Adding another sheet's or file's columns to a table, by patient number."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.language import listed, quoted
from hfsdr_core.progress import Progress
from hfsdr_core.questions import Question, Severity, uncoded
from hfsdr_core.schema.spelling import category_key, counted, find_name
from hfsdr_core.tables.plan import Join, Plan
from hfsdr_core.tables.reader import Table, read_table
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.records.keys import find_keys, no_match
from hfsdr_core.tables.records.results import Results
from hfsdr_core.tables.refusal import days_of, uncoded_stop
from hfsdr_core.tables.steps_taken import JoinedColumn, JoinRecord

OPTION = "--join"

_NAMED_UNMATCHED = 5
_MOST_TESTS = 5000


@dataclass(frozen=True, eq=False)
class Joined:
    """What one join brings to each row of a table."""

    other: Table
    record: JoinRecord
    columns: tuple[Column, ...]
    found: Flags  # (rows,) whether the other table has the row's patient
    late: tuple[str, ...]  # columns that may be from after the time of prediction
    findings: tuple[Question, ...]
    only_some: bool = False  # it lists events, diagnoses or drugs, which many patients lack

    def among(self, rows: Integers, table: Table) -> "Joined":
        """Return the join with an account of these rows, which now make up `table`."""
        found, key = self.found[rows], table.column(self.record.on)
        missed = int(np.count_nonzero(~found))
        findings = [uncoded(None, self.record.words), *self.findings]
        if missed:
            names = (quoted(key.text(code)) for code in np.unique(key.codes[~found]))
            cause = (
                f"{counted(missed, 'row')} of {len(rows):,} found no match in {self.other.title}: "
                f"{listed(names, _NAMED_UNMATCHED)}. They are kept, with the joined columns blank."
            )
            usual = self.only_some or found.mean() > 0.8
            findings.append(uncoded(None, cause, Severity.NOTE if usual else Severity.CAUTION))
        record = replace(self.record, unmatched=missed)
        return replace(self, record=record, found=found, findings=tuple(findings))


def join_named(text: str, path: Path, sheets: Sequence[str]) -> Join:
    """Return the join of a sheet of the workbook at `path`, of a file, or of `FILE:SHEET`."""
    if (place := find_name(text, sheets)) is not None:
        return Join(sheet=sheets[place])
    file, _, sheet = text.rpartition(":")
    for name, chosen in ((text, None), (file, sheet)):
        if name and Path(name).is_file():
            return Join(str(Path(name).absolute()), chosen)
    its_sheets = f" Its sheets are {listed(map(quoted, sheets), 20)}." if sheets else ""
    raise uncoded_stop(
        f"{quoted(text)} is neither a file nor a sheet of {path.name}.{its_sheets}",
        "Check its name and folder.",
    )


def already_read(table: Table, join: Join) -> Table | None:
    """Return the table that a join names, if it has been read."""
    return table.companions.get((Path(join.path or table.path), join.sheet))


def read_other(table: Table, join: Join, progress: Progress) -> Table:
    """Return the table that a join names. It is read once, however often the plan changes."""
    if (other := already_read(table, join)) is None:
        path = Path(join.path or table.path)
        other = read_table(path, sheet=join.sheet, progress=progress)
        table.companions[path, join.sheet] = other
    if (other.sha256, other.sheet) == (table.sha256, table.sheet):
        raise uncoded_stop(
            f"{table.title} cannot be joined to itself.", "Name another table.", OPTION
        )
    return other


def record_for(other: Table, trained: Sequence[JoinRecord], place: int) -> JoinRecord | None:
    """Return the model's join whose columns or tests a table has, or else that in its `place`."""
    if not trained:
        return None
    worded = (c for c in other.columns if not c.all_plain and len(c.texts) <= _MOST_TESTS)
    held = {
        *map(category_key, other.names),
        *(c.key(i) for c in worded for i in range(len(c.texts))),
    }
    shares = [np.mean([category_key(c.source) in held for c in each.columns]) for each in trained]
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
    progress: Progress,
) -> Joined:
    """Return the other table's columns for each row, as they stood on the row's `start` date.

    With `trained`, they are the columns that a model's join made, and are made in the same way.
    """
    other, wanted = read_other(table, join, progress), trained.columns if trained else None
    if trained:
        join = replace(
            join,
            key=join.key or (trained.key if trained.key in other.names and not join.on else None),
            date=trained.date if join.date is None and trained.date in other.names else join.date,
            within_days=join.within_days or trained.within_days,
        )
        patient = trained.on if trained.on in table.names else patient
    ours, theirs = find_keys(table, other, join, patient)
    only_there = [name for name in other.names if find_name(name, table.names) is None]
    outcomes = [name for name in plan.outcome_columns if find_name(name, only_there) is not None]
    results = Results(
        other,
        theirs,
        join,
        plan,
        undated=bool(outcomes),
        wanted=wanted,
        progress=progress,
    )
    who = results.patients.find(ours)
    if (who < 0).all():
        raise no_match(ours, theirs, other)
    date = results.shape.date
    days = _days_of_prediction(table, other, start, plan) if date else None
    columns = results.columns_for(who, days, join.within_days if date else None)
    if not columns and not trained:
        cause = f"{other.title} has nothing to add: no column, nor a test that several had."
        raise uncoded_stop(cause, "Check the table, or remove the join.", OPTION)
    named = name_columns(columns, table.names, other, wanted)
    columns = [replace(each, name=name.name) for each, name in zip(columns, named, strict=True)]
    findings = list(results.findings)
    late = [each.name for each in named if each.source in results.late]
    late = [name for name in late if name not in plan.outcome_columns]
    if days is not None:
        empty = np.all([who >= 0, *(~each.is_filled for each in columns)], axis=0)
        if empty.any():
            cause = (
                f"For {counted(int(empty.sum()), 'row')}, {other.title} has the patient but no "
                "result from the time up to the date of prediction."
            )
            findings.append(
                uncoded(None, cause, Severity.CAUTION if empty.mean() > 0.5 else Severity.NOTE)
            )
    record = JoinRecord(
        file=other.path.name if join.path else "",
        sheet=other.sheet,
        sha256=other.sha256,
        on=ours.name,
        key=theirs.name,
        date=date.name if date else None,
        start=start if date else None,
        within_days=join.within_days if date else None,
        columns=named,
    )
    # Where nearly all of its own patients are found, those that it lacks just had nothing to list.
    lists = plan.target in outcomes or any(each.adds_up for each in results.series)
    only_some = lists and len(np.unique(who[who >= 0])) > 0.8 * len(results.patients)
    return Joined(other, record, tuple(columns), who >= 0, tuple(late), tuple(findings), only_some)


def name_columns(
    columns: Sequence[Column],
    taken: Sequence[str],
    other: Table,
    wanted: Sequence[JoinedColumn] | None,
) -> tuple[JoinedColumn, ...]:
    """Give each joined column a name that the table lacks: as in training, where that is known."""
    named: list[JoinedColumn] = []
    used = {name.casefold() for name in taken}
    for column in columns:
        place = find_name(column.name, [each.source for each in wanted or ()])
        name = wanted[place].name if wanted and place is not None else column.name
        while name.casefold() in used:
            name = f"{name} ({other.sheet if len(other.sheets) > 1 else other.path.stem})"
        used.add(name.casefold())
        named.append(JoinedColumn(name, column.name, column.stated_unit))
    return tuple(named)


def _days_of_prediction(table: Table, other: Table, start: str | None, plan: Plan) -> Floats:
    days = None if start is None else days_of(table.column(start), table, plan)
    if days is None or np.isnan(days).all():
        raise uncoded_stop(
            f"The results in {other.title} are dated, and only those known at the time of "
            "prediction may be used.",
            "Say which column holds the date of prediction.",
            "--start",
        )
    return days
