"""Answers to the audit's questions, each of which is a change to the plan."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from hfsdr_core.questions import Answer, typed
from hfsdr_core.tables.plan import Use


def plan_answer(words: str, option: Sequence[str], **fields: Any) -> Answer:
    """Return the answer that sets these fields of the `Plan`, as these arguments would."""
    return Answer(words, typed(option), lambda plan: replace(plan, **fields))


def column_answer(words: str, option: Sequence[str], column: str, **fields: Any) -> Answer:
    """Return the answer that sets these fields of one column's `ColumnChoice`."""
    return Answer(words, typed(option), lambda plan: plan.choosing(column, **fields))


def offer_answer(words: str, *names: str) -> Answer:
    """Return the answer that offers these columns to the study, whatever the audit advises."""
    return Answer(words, typed(["--allow", ",".join(names)]), lambda p: p.using(Use.OFFER, names))
