"""Answers to the audit's questions, each of which is a change to the plan."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

from hfsdr_core.questions import Answer, typed
from hfsdr_core.tables.plan import Plan


def plan_answer(words: str, option: Sequence[str], **fields: Any) -> Answer:
    """Return the answer that sets these fields of the `Plan`, as these arguments would."""
    return Answer(words, typed(option), lambda plan: replace(plan, **fields))


def column_answer(words: str, option: Sequence[str], column: str, **fields: Any) -> Answer:
    """Return the answer that sets these fields of one column's `ColumnChoice`."""
    return columns_answer(words, option, [column], **fields)


def columns_answer(
    words: str, option: Sequence[str], columns: Sequence[str], **fields: Any
) -> Answer:
    """Return the answer that sets these fields of each column's `ColumnChoice`."""

    def change(plan: Plan) -> Plan:
        return reduce(lambda chosen, name: chosen.choosing(name, **fields), columns, plan)

    return Answer(words, typed(option), change)
