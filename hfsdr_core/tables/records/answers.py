"""Answers to the questions about a join, each of which changes that join in the plan."""

from dataclasses import replace
from typing import Any

from hfsdr_core.questions import Answer, typed
from hfsdr_core.tables.plan import Join, Plan


def join_answer(
    words: str, plan: Plan, join: Join, option: str, text: str, **fields: Any
) -> Answer:
    """Return the answer that sets these fields of one join, as `option text` would."""
    place = plan.joins.index(join) if join in plan.joins else 0

    def change(plan: Plan) -> Plan:
        joins = (
            replace(each, **fields) if at == place else each for at, each in enumerate(plan.joins)
        )
        return replace(plan, joins=tuple(joins))

    return Answer(words, typed([option, f"{join.name}:{text}" if plan.joins[1:] else text]), change)
