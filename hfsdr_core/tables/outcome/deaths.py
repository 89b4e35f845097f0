"""Deaths from other causes, after which a patient can no longer have the event."""

import re
from dataclasses import dataclass, replace

import numpy as np

from hfsdr_core.arrays import Flags, Floats
from hfsdr_core.language import listed, quoted
from hfsdr_core.questions import Unanswered
from hfsdr_core.schema.headers import names_good_news
from hfsdr_core.schema.outcome import Outcome, Timing
from hfsdr_core.schema.spelling import NO, category_key
from hfsdr_core.tables.outcome.time_columns import holds_dates, names_death
from hfsdr_core.tables.outcome.values import OutcomeMap, map_outcome
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.refusal import uncoded_stop

OPTION = "--competing"
_ALIVE = re.compile(
    r"0|alive.*|living|well|none|no event|event.free|censor.*|lost.*|moved.*|withdr.*"
)


@dataclass(frozen=True, eq=False)
class Deaths:
    """The column that records deaths, as far as it is settled."""

    column: Column
    died: Flags | None  # (rows,); None if the column holds dates, each of which is a death
    values: tuple[str, ...] = ()  # those that mean death
    guessed: bool = False

    def timing(self, timing: Timing) -> Timing:
        """Return the timing with these deaths in it."""
        return replace(timing, competing=self.column.name, competing_values=self.values)


def find_deaths(
    table: Table, plan: Plan, outcome: Outcome, events: Floats, timing: Timing
) -> Deaths | None:
    """Return the deaths that the analyst names, or else those that the table plainly records."""
    if plan.competing is not None:
        return _stated(table.column(plan.competing), plan, outcome) if plan.competing else None
    target = table.column(outcome.column)
    if words := tuple(value for value in outcome.negative if names_death(value)):
        return replace(_read(target, words), guessed=True)
    others = tuple(value for value in outcome.negative if not _means_alive(value))
    if others and len(outcome.negative) > 1:
        # By custom 0 is no ending, 1 the event, and each higher code an ending that precludes it.
        if outcome.positive == ("1",) and "0" in outcome.negative:
            return replace(_read(target, others), guessed=True)
        raise uncoded_stop(
            f"In {quoted(target.name)}, {listed(map(quoted, outcome.negative))} all stand for "
            "no event. One of them may be death from another cause.",
            "Say which, or that none is.",
            f"{OPTION} COL=VALUE or {OPTION} none",
            target.name,
        )
    found = []
    for column in table.columns:
        if column.name not in (target.name, timing.time, timing.start, timing.last_seen):
            deaths = _plain(column)
            # A column of the event's own deaths says nothing of those who were spared it.
            if deaths and (count := np.count_nonzero(_anyone(deaths) & (events == 0))):
                found.append((count * (1.1 if deaths.died is None else 1), deaths))
    return replace(max(found, key=lambda each: each[0])[1], guessed=True) if found else None


def values_of(column: Column) -> OutcomeMap:
    """Return a status column's values with their rows, and what it plainly means, if anything."""
    return map_outcome(column, Plan())


def _stated(column: Column, plan: Plan, outcome: Outcome) -> Deaths | None:
    name = quoted(column.name)
    if not column.filled:
        return None
    if plan.competing_values:
        deaths = _read(column, plan.competing_values)
        if column.name == outcome.column and set(deaths.values) & set(outcome.positive):
            raise _unclear(column, f"A value of {name} cannot be both the event and another death.")
        return deaths
    if column.name != outcome.column and (plain := _plain(column, named=True)):
        return plain
    if column.different == 1 and _means_alive(column.text(int(np.argmin(column.blank)))):
        return None
    raise _unclear(column, f"It is not plain which values of {name} mean death from another cause.")


def _plain(column: Column, *, named: bool = False) -> Deaths | None:
    """Return the deaths in a column of dates, of yes and no, or of words such as "dead"."""
    named = named or names_death(column.name)
    if named and column.filled and holds_dates(column):
        return Deaths(column, None)
    if column.all_plain and not named:
        return None
    if named and column.different == 1:  # a tick for the dead, and a blank for the living
        filled, value = column.is_filled, column.text(int(np.argmin(column.blank)))
        return None if _means_alive(value) or filled.all() else Deaths(column, filled, (value,))
    mapped = values_of(column)
    if words := tuple(value for value in mapped.values if names_death(value)):
        return _read(column, words)
    if named and mapped.outcome and not names_good_news(column.name):
        # Under "vital status", 1 is as often alive as dead.
        return None if "vital" in column.name.lower() else _read(column, mapped.outcome.positive)
    return None


def _read(column: Column, values: tuple[str, ...]) -> Deaths:
    if column.different == 1:
        keys = {category_key(value) for value in values}
        hits = np.array([column.key(place) in keys for place in range(len(column.texts))])
        return Deaths(column, hits[column.codes], values)
    mapped = map_outcome(column, Plan(positive=values))
    if mapped.outcome is None or mapped.events is None:
        shown = listed(map(quoted, values))
        raise _unclear(column, f"{shown} does not pick out the dead in {quoted(column.name)}.")
    return Deaths(column, mapped.events == 1, mapped.outcome.positive)


def _anyone(deaths: Deaths) -> Flags:
    return deaths.column.is_filled if deaths.died is None else deaths.died


def _means_alive(value: str) -> bool:
    return (key := category_key(value)) in NO or bool(_ALIVE.fullmatch(key))


def _unclear(column: Column, cause: str) -> Unanswered:
    if values := values_of(column).values:
        cause += f" Its values are {listed(map(quoted, values), 10)}."
    remedy = "Say which values mean death from another cause."
    return uncoded_stop(cause, remedy, f"{OPTION} COL=V,..", column.name)
