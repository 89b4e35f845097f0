"""Follow-up in rows that each have a start and a stop, which become one row for each patient."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.language import marked
from hfsdr_core.questions import Question, Severity, Step, Topic
from hfsdr_core.schema.terms import meaning, means, says
from hfsdr_core.tables.meaning.dates import column_dates
from hfsdr_core.tables.outcome.values import events_in
from hfsdr_core.tables.patients.identity import numbered
from hfsdr_core.tables.patients.start_date import is_dated
from hfsdr_core.tables.patients.visits import best_rows, deciding_rows
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column

INTERVALS = Topic(
    "intervals",
    Severity.NOTE,
    marked(
        "Each row is a stretch of follow-up, from {start:quoted} to {stop:quoted}. The {rows} rows "
        "are merged into {patients} patients, who have the measurements of their first row."
    ),
    step=Step.PATIENTS,
)
_OF_THE_END = ("death", "alive", "vital_status", "event", "last_contact")
_MOST = 0.8  # of a patient's further rows; the rest may follow a gap


def merge_intervals(
    table: Table, plan: Plan, patients: Callable[[], Integers]
) -> tuple[Table, Plan, Question] | None:
    """Return one row for each patient if each further row starts where the one before stopped.

    `patients` gives each row's patient, and is called only if there may be such rows.
    """
    for start, stop in _pairs(table, plan) if plan.target in table.names else ():
        begins, ends = _times(start, plan), _times(stop, plan)
        if np.mean(begins < ends) < _MOST:  # Two times to events are often equal.
            continue
        # Whole days may be counted so that the next row starts a day later.
        step = float(is_dated(stop) or np.nanmedian(ends - begins) > 31)
        later = begins[begins > np.nanmin(begins, initial=np.inf)]
        if not len(later) or np.mean(np.isin(later, ends) | np.isin(later - step, ends)) < 0.2:
            continue
        who = numbered(patients())
        order = np.lexsort((begins, who))
        gaps = (begins[order][1:] - ends[order][:-1])[np.diff(who[order]) == 0]
        if len(gaps) and np.mean((gaps == 0) | (gaps == step)) > _MOST:
            merged = _merged(table, plan, who, begins, stop)
            facts = {"start": start.name, "stop": stop.name, "patients": merged.rows}
            note = INTERVALS.ask(None, (), None, rows=table.rows, **facts)
            return merged, replace(plan, start=start.name, time=stop.name, last_seen=None), note
    return None


def _pairs(table: Table, plan: Plan) -> Iterator[tuple[Column, Column]]:
    """Yield the starts and stops that are stated or so named. A stated stop may have any start."""
    stated = plan.time or plan.last_seen
    others = [column for column in table.columns if column.name != plan.target]
    named = [column for column in others if _may_stop(column.name)]
    stops = [c for c in others if c.name == stated] if stated else named * (plan.time != "")
    for stop in (column for column in stops if column.all_plain or is_dated(column)):
        if plan.start is not None:
            starts = [column for column in others if column.name == plan.start]
        elif is_dated(stop):
            starts = others
        else:
            starts = [c for c in others if _may_start(c.name) or (stated and 0 in c.numbers)]
        usable = (c for c in starts if c is not stop and c.different > 1 and stop.filled)
        yield from ((start, stop) for start in usable if is_dated(start) == is_dated(stop))


def _may_stop(name: str) -> bool:
    """Tell whether a header hints at an end. A hint will do, as the rows must bear it out."""
    whole = ("interval_stop", "until", "any_length")
    return bool(meaning(name, whole)) or says("record_end", name) or says("last_contact", name)


def _may_start(name: str) -> bool:
    return means("interval_start", name) or says("entry", name)


def _times(column: Column, plan: Plan) -> Floats:
    return column_dates(column, plan).days if is_dated(column) else column.readings


def _merged(table: Table, plan: Plan, who: Integers, begins: Floats, stop: Column) -> Table:
    """Take the outcome from a patient's first row with the event, or else from their last."""
    turns = np.argsort(np.argsort(begins, kind="stable")).astype(float)
    firsts = best_rows(who, np.ones(len(who), bool), turns)
    lasts = deciding_rows(who, np.nan_to_num(events_in(table, plan)), turns)

    def is_of_the_end(name: str) -> bool:
        named = any(says(term, name) for term in _OF_THE_END) and not says("beforehand", name)
        return named or name in (stop.name, *plan.outcome_columns)

    columns = (each.take(lasts if is_of_the_end(each.name) else firsts) for each in table.columns)
    return replace(table, columns=tuple(columns))
