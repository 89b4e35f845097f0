"""A saved study in place of a table, with the options that run it on a new export."""

import sys
from argparse import Namespace
from collections.abc import Callable
from dataclasses import fields, replace
from pathlib import Path
from typing import TypeVar

from app.console import print_questions
from hfsdr_core.errors import InputError
from hfsdr_core.language import listed, quoted
from hfsdr_core.progress import Progress
from hfsdr_core.questions import typed
from hfsdr_core.schema.spelling import find_name
from hfsdr_core.study.saved.changes import NEW_VALUES, OTHER_SCALE, OTHER_UNIT, taken_as_it_is
from hfsdr_core.study.saved.contents import SavedStudy
from hfsdr_core.study.saved.file import beside_table, has_moved, load_study, moved_words
from hfsdr_core.study.saved.reopening import Reopened, read_for, reopen
from hfsdr_core.tables.audit import Audit
from hfsdr_core.tables.plan import ColumnChoice, Plan
from hfsdr_core.tables.plan_names import named_columns
from hfsdr_core.tables.reader import Table

_Record = TypeVar("_Record", Plan, ColumnChoice)


def audit_study(
    args: Namespace, plan_from: Callable[[Plan, Table], Plan], progress: Progress
) -> Audit:
    """Audit the study's table, or the one given with --table, by its plan and any options.

    `plan_from` adds the options to a plan. Each change in the columns is said, or stops the run.
    """
    study = load_study(args.table)
    if args.new_table is None and has_moved(study):
        raise InputError(moved_words(study), "Say where it is with --table. No choice is lost.")
    path = args.new_table or Path(study.table.path)
    table = read_for(study, path, sheet=args.sheet, encoding=args.encoding, progress=progress)
    study = beside_table(study, path)
    given = plan_from(
        Plan(joins=study.plan.joins, visit=study.plan.visit, grouping=study.plan.grouping), table
    )
    if given.target not in (None, study.plan.target):  # It has a follow-up and deaths of its own.
        kept = (
            e if e.role in ("patient", "start") else replace(e, role=None) for e in study.columns
        )
        study = replace(study, columns=tuple(kept))
    study = replace(study, plan=_overridden(study.plan, given))
    names = dict(_pair(text) for text in args.column)
    known = [column.name for column in study.columns]
    for name in (name for name in (*names, *args.forget) if find_name(name, known) is None):
        remedy = f"Its columns are {listed(known, 30)}."
        raise InputError(f"The study has no column {quoted(name)}.", remedy)
    while (reopened := reopen(study, table, progress)).changes:
        answered = _answered(reopened, names, args.forget, given)
        study = reopened.settled(answered)
        print_questions(reopened.open_after(answered))
    for note in reopened.notes:
        print(f"Caution: {note} To name another, use --join.", file=sys.stderr)
    if not reopened.audit.prepared.refusals:
        for name in named_columns(replace(given, joins=())):
            reopened.audit.table.column(name)
    return reopened.audit


def _overridden(plan: Plan, given: Plan) -> Plan:
    """Return the study's plan with whatever the options state in its place."""
    if given.positive or given.negative or given.target not in (None, plan.target):
        plan = replace(plan, positive=None, negative=None)
    restated = {(each.column, each.operator) for each in given.conditions}
    kept = (each for each in plan.conditions if (each.column, each.operator) not in restated)
    choices = {name: _stated_over(plan.choice(name), own) for name, own in given.choices.items()}
    return replace(
        _stated_over(plan, given),
        visit=given.visit,
        accepted=tuple(dict.fromkeys((*plan.accepted, *given.accepted))),
        recipes=tuple(dict.fromkeys((*plan.recipes, *given.recipes))),
        conditions=(*kept, *given.conditions),
        choices={**plan.choices, **choices},
    )


def _stated_over(old: _Record, new: _Record) -> _Record:
    usual = type(new)()
    values = {each.name: getattr(new, each.name) for each in fields(new)}
    return replace(old, **{k: value for k, value in values.items() if value != getattr(usual, k)})


def _pair(text: str) -> tuple[str, str]:
    old, equals, new = text.partition("=")
    if not equals:
        raise InputError(f"--column {text} is not understood.", "Write OLD NAME=NEW NAME.")
    return old.strip(), new.strip()


def _answered(
    reopened: Reopened, names: dict[str, str], forget: list[str], given: Plan
) -> SavedStudy:
    """Return the study with the answers that the options give to its changes."""
    study = reopened.study
    for question in reopened.changes:
        old = question.column or ""
        options = [["--forget", old]] * (find_name(old, forget) is not None)
        if (at := find_name(old, list(names))) is not None:
            now, new = list(reopened.columns), list(names.values())[at]
            place = find_name(new, now) if new else None
            options.append(["--column", f"{old}={new if place is None else now[place]}"])
        states_values = question.topic is NEW_VALUES and (given.positive or given.negative)
        states_unit = (
            question.topic in (OTHER_SCALE, OTHER_UNIT) and given.choice(old).unit is not None
        )
        # An earlier answer may have given one of this question's new names away.
        offered = [
            answer
            for each in (reopened.open_after(study) if options else ())
            for answer in each.answers
            if answer.option in map(typed, options)
        ]
        if offered:
            study = offered[0].change(study)
        elif states_values or states_unit:
            study = taken_as_it_is(study, old, reopened.columns)
    return study
