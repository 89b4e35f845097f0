"""The one rule by which a column comes to fill a role, such as the patient or a record's date."""

from collections.abc import Callable, Iterable

import numpy as np

from hfsdr_core.questions import Answer, Topic, Unanswered
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column


def fill_role(
    table: Table,
    stated: str | None,
    candidates: Iterable[Column],
    topic: Topic,
    answer: Callable[[Column], Answer],
    **facts: object,
) -> Column | None:
    """Return the column that is stated, or else the only candidate. With several, stop and ask.

    An empty name states that no column has the role. `candidates` are not looked at if anything is
    stated, so they may be a costly generator. The topic's sentences get their names as `columns`,
    and `answer` words the choice of one, with what it would give.
    """
    if stated is not None:
        return table.column(stated) if stated else None
    return only_candidate(candidates, topic, answer, **facts)


def only_candidate(
    candidates: Iterable[Column], topic: Topic, answer: Callable[[Column], Answer], **facts: object
) -> Column | None:
    """Return the one column that can fill a role of which nothing is stated, or stop and ask."""
    different = distinct(candidates)
    if len(different) > 1:
        names = tuple(column.name for column in different)
        raise Unanswered(topic.ask(None, map(answer, different), None, columns=names, **facts))
    return next(iter(different), None)


def _same_cells(one: Column, other: Column) -> bool:
    return bool(one.texts.equals(other.texts) and np.array_equal(one.codes, other.codes))


def distinct(
    columns: Iterable[Column], same: Callable[[Column, Column], bool] = _same_cells
) -> list[Column]:
    """Return the first of each set of columns that would come to the same in a role."""
    kept: list[Column] = []
    for column in columns:
        if not any(same(earlier, column) for earlier in kept):
            kept.append(column)
    return kept
