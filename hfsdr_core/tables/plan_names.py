"""The columns that a plan names, which may be typed loosely or be gone from a later export."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from hfsdr_core.schema.spelling import find_name
from hfsdr_core.tables.plan import Plan

# The plan's fields that each hold the name of one column.
_ROLES = ("target", "start", "time", "last_seen", "competing")


def named_columns(plan: Plan) -> tuple[str, ...]:
    """Return every column that the plan says something about."""
    names = (
        *(getattr(plan, role) for role in _ROLES),
        *(join.on for join in plan.joins),
        *(condition.column for condition in plan.conditions),
        *(name for recipe in plan.recipes for name in recipe.sources),
        *plan.choices,
    )
    return tuple(dict.fromkeys(name for name in names if name))


def renamed(plan: Plan, new_name: Callable[[str], str | None]) -> Plan:
    """Return the plan with each column's new name, and without what it said of those with none."""
    roles: dict[str, Any] = {
        role: name and new_name(name) for role in _ROLES if (name := getattr(plan, role))
    }
    return replace(
        plan,
        **roles,
        joins=tuple(replace(join, on=join.on and new_name(join.on)) for join in plan.joins),
        conditions=tuple(
            replace(each, column=name)
            for each in plan.conditions
            if (name := new_name(each.column))
        ),
        recipes=tuple(
            replace(each, sources=tuple(filter(None, sources)))
            for each in plan.recipes
            if all(sources := tuple(map(new_name, each.sources)))
        ),
        choices={name: choice for old, choice in plan.choices.items() if (name := new_name(old))},
        accepted=tuple(
            (code, name)
            for code, old in plan.accepted
            if (name := old and new_name(old)) is not None
        ),
    )


def spelled_as(plan: Plan, names: Sequence[str], *, only: bool = False) -> Plan:
    """Return the plan in these headers' spelling; with `only`, silent on any other column."""
    known = set(names)

    def spelling(name: str) -> str | None:
        if name in known:
            return name
        place = find_name(name, names)
        return names[place] if place is not None else None if only else name

    # The steps stay as they were asked, since their results are looked up by them.
    return replace(renamed(plan, spelling), joins=plan.joins, conditions=plan.conditions)
