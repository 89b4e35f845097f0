"""Patient numbers in two tables: which columns hold them."""

import numpy as np

from hfsdr_core.language import listed, quoted
from hfsdr_core.questions import Unanswered
from hfsdr_core.schema import headers
from hfsdr_core.schema.spelling import find_name
from hfsdr_core.tables.plan import Join
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.refusal import uncoded_stop

OPTION = "--on"


def find_keys(table: Table, other: Table, join: Join, patient: str | None) -> tuple[Column, Column]:
    """Return the columns of patient numbers in a table and in the other, which is joined to it.

    `patient` is the column that is known to identify the table's patients, if any.
    """
    on, key = join.on or patient, join.key
    if join.on and not key and find_name(join.on, table.names) is None and patient:
        on, key = patient, join.on  # It was named as the other table has it.
    if on is None:
        shared = (name for name in table.names if find_name(name, other.names) is not None)
        on = next(filter(headers.names_identifier, shared), None)
    if on is None:
        raise uncoded_stop(
            f"No column of {table.title} is plainly the patient's number, so {other.title} cannot "
            "be joined to it.",
            "Say which column it is.",
            OPTION,
        )
    ours = table.column(on)
    if key or find_name(ours.name, other.names) is not None:
        return ours, other.column(key or ours.name)
    # Values alone prove nothing, as any two numberings from 1 overlap.
    named = [column for column in other.columns if headers.names_patient(column.name)]
    if len(named) != 1:
        raise uncoded_stop(
            f"{other.title} has no column {quoted(ours.name)} to join by. Its columns are "
            f"{listed(map(quoted, other.names), 12)}.",
            "Say which of them holds the patient's number.",
            f'{OPTION} "{ours.name}=THEIRS"',
        )
    return ours, named[0]


def no_match(ours: Column, theirs: Column, other: Table) -> Unanswered:
    """Return the refusal of a join in which no patient was found."""
    here, there = (
        listed(quoted(column.text(at)) for at in np.flatnonzero(~column.blank)[:2]) or "blanks"
        for column in (ours, theirs)
    )
    return uncoded_stop(
        f"No patient of {quoted(ours.name)} was found in {quoted(theirs.name)} of {other.title}. "
        f"One has {here}, and the other {there}.",
        "Join by columns that hold the same patient numbers.",
        OPTION,
    )
