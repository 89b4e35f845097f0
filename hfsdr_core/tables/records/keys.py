"""Patient numbers in two tables: which columns hold them."""

import numpy as np

from hfsdr_core.language import marked, tr
from hfsdr_core.questions import Answer, Severity, Step, Topic, Unanswered
from hfsdr_core.schema.spelling import find_name
from hfsdr_core.schema.terms import says
from hfsdr_core.schema.vocabulary import recognise
from hfsdr_core.tables.meaning.dates import holds_dates
from hfsdr_core.tables.plan import Join, Plan
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.records.answers import join_answer
from hfsdr_core.tables.roles import fill_role

OPTION = "--on"
# How KoboToolbox and ODK tie the rows of a repeated group of questions to their form.
_PARENTS = {"_parent_index": "_index", "PARENT_KEY": "KEY"}

NO_KEY_HERE = Topic(
    "join-no-key",
    Severity.STOP,
    marked("No column of {table} is plainly the patient's number, so {other} cannot be joined."),
    marked("Say which column it is."),
    OPTION,
    Step.FILES,
)
NO_KEY_THERE = Topic(
    "join-no-key-there",
    Severity.STOP,
    marked("{other} has no column {ours:quoted} to join by. Its columns are {columns:quoted}."),
    marked("Say which of them holds the patient's number."),
    OPTION + ' "{ours}=THEIRS"',
    Step.FILES,
)
SEVERAL_KEYS = Topic(
    "join-several-keys",
    Severity.STOP,
    marked("In {other}, the patient's number could be any of {columns:quoted}."),
    marked("Say which it is."),
    step=Step.FILES,
)
NO_MATCH = Topic(
    "join-no-match",
    Severity.STOP,
    marked(
        "No patient of {ours:quoted} was found in {column:quoted} of {other}. One has "
        "{here:quoted}, and the other {there:quoted}."
    ),
    marked("Join by columns that hold the same patient numbers."),
    OPTION,
    Step.FILES,
    accept=marked("These patients have no records there"),
)


def find_keys(
    table: Table, other: Table, join: Join, plan: Plan, patient: str | None
) -> tuple[Column, Column]:
    """Return the columns of patient numbers in a table and in the other, which is joined to it.

    `patient` is the column that is known to identify the table's patients, if any.
    """
    on, key = join.on or patient, join.key
    for child, parent in _PARENTS.items() if not key else ():
        if child in other.names and parent in table.names and join.on in (None, parent):
            return table.column(parent), other.column(child)
    if join.on and not key and find_name(join.on, table.names) is None and patient:
        on, key = patient, join.on  # It was named as the other table has it.
    on = on or _shared_identifier(table, other)
    if on is None:
        raise Unanswered(NO_KEY_HERE.ask(table=table.title, other=other.title))
    ours = table.column(on)

    def answer(column: Column) -> Answer:
        words, text = tr("Join by {name:quoted}", name=column.name), f"{ours.name}={column.name}"
        return join_answer(words, plan, join, OPTION, text, on=ours.name, key=column.name)

    candidates = _candidates(ours, other, stated=bool(join.on))
    if theirs := fill_role(other, key, candidates, SEVERAL_KEYS, answer, other=other.title):
        return ours, theirs
    raise Unanswered(NO_KEY_THERE.ask(other=other.title, ours=ours.name, columns=other.names))


def is_repeated_group(key: Column) -> bool:
    """Tell whether a table's rows are parts of one form, and so were all filled in at one time."""
    return key.name in _PARENTS


def no_match(ours: Column, theirs: Column, other: Table) -> Unanswered:
    """Return the refusal of a join in which no patient was found."""
    here, there = (
        [column.text(at) for at in np.flatnonzero(~column.blank)[:2]] or [""]
        for column in (ours, theirs)
    )
    facts = {"ours": ours.name, "other": other.title, "here": here, "there": there}
    return Unanswered(NO_MATCH.ask(theirs.name, (), None, **facts))


def _shared_identifier(table: Table, other: Table) -> str | None:
    """Return the one header of both tables that could be the patient's number."""
    shared = [
        column
        for column in table.columns
        if find_name(column.name, other.names) is not None
        # Each table numbers its own rows, and two people may share a name.
        if not says("row_number", column.name) and not says("name", column.name)
    ]
    found = (
        [column for column in shared if says("patient", column.name)]
        or [column for column in shared if says("identifier", column.name)]
        or [column for column in shared if column is table.columns[0] and _numbers_rows(column)]
    )
    return found[0].name if len(found) == 1 else None


def _numbers_rows(column: Column) -> bool:
    unique = column.different == column.filled
    return unique and not recognise(column.name) and not holds_dates(column)


def _candidates(ours: Column, other: Table, stated: bool) -> list[Column]:
    """Go by headers alone, as any two numberings from 1 overlap."""
    named = [column for column in other.columns if says("patient", column.name)]
    if find_name(ours.name, other.names) is None:
        return named
    same = other.column(ours.name)
    if stated or same in named:
        return [same]
    if says("row_number", ours.name):
        return named
    # Beside a patient's number, a bare "id" in which nothing repeats may be the record's own.
    return [*named, same] if same.different == same.filled else [same]
