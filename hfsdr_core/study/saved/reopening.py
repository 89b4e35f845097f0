"""A saved study on an export, which may be a new one."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from hfsdr_core.errors import InputError
from hfsdr_core.language import tr
from hfsdr_core.progress import Progress
from hfsdr_core.questions import Question, stop_at_all
from hfsdr_core.study.saved.changes import NEW_INPUT, changes_in, taken_as_it_is
from hfsdr_core.study.saved.contents import (
    ColumnRecord,
    SavedStudy,
    column_records,
    plan_with_roles,
)
from hfsdr_core.study.saved.sealing import unsealed
from hfsdr_core.tables.audit import Audit, audit_table
from hfsdr_core.tables.plan import Use
from hfsdr_core.tables.reader import Table, read_table


@dataclass(frozen=True, eq=False)
class Reopened:
    study: SavedStudy
    audit: Audit
    notes: tuple[str, ...]  # on joined files that were not exported again
    is_new: bool  # whether any file differs from those that the study knows

    @cached_property
    def columns(self) -> dict[str, ColumnRecord]:
        return {each.name: each for each in column_records(self.audit)}

    @cached_property
    def changes(self) -> list[Question]:
        """Return the differences in the columns, the gravest first."""
        return self._changes(self.study) if self.is_new else []

    def open_after(self, answered: SavedStudy) -> list[Question]:
        """Return the changes that some answers have left open. Others await the next audit."""
        asked = {(each.code, each.column) for each in self.changes}
        return [each for each in self._changes(answered) if (each.code, each.column) in asked]

    def settled(self, answered: SavedStudy) -> SavedStudy:
        """Return the study with the harmless choice for each open change, or stop and ask."""
        stop_at_all(questions := self.open_after(answered))
        for question in questions:
            name = question.column or ""
            answered = taken_as_it_is(answered, name, self.columns)
            if question.topic is NEW_INPUT:
                answered = replace(answered, plan=answered.plan.choosing(name, use=Use.OUT))
        return answered

    def _changes(self, study: SavedStudy) -> list[Question]:
        found = changes_in(study, self.columns, refused=bool(self.audit.prepared.refusals))
        return sorted(found, key=lambda each: each.rank)


def read_for(
    study: SavedStudy,
    path: Path,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    progress: Progress | None = None,
) -> Table:
    """Read a table as the study's own was read, unless told otherwise."""
    known = study.table
    try:
        table = read_table(path, sheet=sheet or known.sheet, encoding=encoding, progress=progress)
    except InputError:
        if sheet or not known.sheet:
            raise
        # An export's sheet is often named after its day.
        return read_table(path, encoding=encoding, progress=progress)
    # Another export may be in another encoding.
    if not encoding and table.sha256 == known.sha256 and table.encoding != known.encoding:
        return read_table(path, encoding=known.encoding, progress=progress)
    return table


def reopen(study: SavedStudy, table: Table, progress: Progress | None = None) -> Reopened:
    """Audit a table by a study's plan, and list what has changed since the study was saved."""
    study = replace(study, plan=unsealed(study.plan, [table.path, Path(study.table.path)]))
    plan = plan_with_roles(study, table.names)
    audit = audit_table(table, plan, progress, strict=False)
    stated = any(choice.use is Use.PATIENT for choice in plan.choices.values())
    for key in (each.name for each in study.columns if each.role == "patient" and not stated):
        if key != audit.patient_key and key in table.names and key not in plan.choices:
            audit = audit_table(table, plan.choosing(key, use=Use.PATIENT), progress, strict=False)
    same = {study.table.sha256, *(each.sha256 for each in study.joined)}
    others = [each.other for join, each in audit.prepared.joins.items() if join.path]
    if same.issuperset(each.sha256 for each in (table, *others)):
        return Reopened(study, audit, (), is_new=False)
    notes = [
        tr("{file} is the same file as before, though the table is new.", file=each.path.name)
        for each in others
        if each.sha256 in same and table.sha256 not in same
    ]
    reopened = Reopened(study, audit, tuple(notes), is_new=True)
    _ = reopened.changes  # This reads every column, which the window's own thread must not do.
    return reopened
