"""A REDCap export, whose events and repeating instruments become one row for each record."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.questions import Question, uncoded
from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.headers import REDCAP_HEADERS
from hfsdr_core.schema.spelling import counted, header_words
from hfsdr_core.tables.meaning.kinds import guess_kind
from hfsdr_core.tables.outcome.values import map_outcome
from hfsdr_core.tables.patients.visits import one_row_each
from hfsdr_core.tables.plan import Plan, Visit
from hfsdr_core.tables.plan_names import named_columns
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.records.shape import is_last_contact
from hfsdr_core.tables.refusal import days_of

_STATUSES = {"", "0", "1", "2", "incomplete", "unverified", "complete"}
_BASELINE = re.compile(r"base ?line|\bbl\b")


@dataclass(frozen=True, eq=False)
class Records:
    """A REDCap export with its rows merged."""

    table: Table  # one row a record
    late: tuple[str, ...]  # columns that are first filled in at an event after the baseline
    finding: Question


def merge_records(table: Table, plan: Plan) -> Records:
    """Return one row for each record.

    A column is taken from the first event that has it, so that no later measurement stands in for
    a blank. The outcome is taken from the first row with disease, or else from the last that says.
    """
    own = {header_words(column.name).removeprefix("redcap "): column for column in table.columns}
    event, instrument, instance = (own.get(name) for name in REDCAP_HEADERS)
    key = table.columns[0]
    records = _in_order_of_appearance(key)
    stages, baseline = _stages(event, records)
    place = np.arange(table.rows) if instance is None else _numbers(instance)
    order = stages * (place.max() + 1.0) + place
    verdicts = _verdict_rows(table, plan, records, order)
    preference = np.where(plan.visit is Visit.LAST, -order, order)
    if instrument is not None and plan.start:
        preference = _by_date(table, plan, instrument, records, preference)
    columns, late, named = [], [], named_columns(plan)
    for column in table.columns:
        filled = column.is_filled
        if column in (instrument, instance) or _is_form_status(column, named):
            continue
        if column.name in plan.outcome_columns and column.name != plan.start:
            rows = _best_rows(records, filled, -order)
            if not is_last_contact(column):
                rows = np.where((verdicts >= 0) & filled[verdicts], verdicts, rows)
        else:
            stage = _first_stage(stages[filled], baseline)
            usable = filled & (stages <= stage) & ~np.isnan(preference)
            rows = _best_rows(records, usable, preference - stages * 2.0 * (order.max() + 1e6))
            late += [column.name] * (stage > baseline)
        columns.append(column.take(rows))
    which = "last" if plan.visit is Visit.LAST else "first"
    cause = (
        f"This is a REDCap export: its {table.rows:,} rows are merged into "
        f"{counted(records.max() + 1, 'record')}. Measurements are those of the baseline"
        + ("." if instrument is None else f", from the {which} instance of a repeating instrument.")
    )
    return Records(replace(table, columns=tuple(columns)), tuple(late), uncoded(None, cause))


def _is_form_status(column: Column, named: Sequence[str]) -> bool:
    """Return whether a column only says that a form was finished, and is not asked for."""
    if column.name in named or not re.search(r"_complete$|^Complete\?", column.name):
        return False
    return {text.lower() for text in column.texts[:9].to_pylist()} <= _STATUSES


def _in_order_of_appearance(column: Column) -> Integers:
    _, firsts, places = np.unique(
        column.identities[column.codes], return_index=True, return_inverse=True
    )
    return np.argsort(np.argsort(firsts))[places]


def _numbers(column: Column) -> Floats:
    return np.nan_to_num(column.readings)


def _stages(event: Column | None, records: Integers) -> tuple[Integers, int]:
    """Return the place in time of each row's event, whatever its arm, and that of the baseline."""
    if event is None:
        return np.zeros(len(records), int), 0
    names = [re.sub(r" ?\barm \d.*", "", header_words(text)) for text in event.texts.to_pylist()]
    distinct, codes = np.unique(names, return_inverse=True)
    codes = codes[event.codes]
    # REDCap lists a record's events in their order, though a record may lack some.
    by_record = np.argsort(records, kind="stable")
    follows = np.diff(records[by_record]) == 0
    before = np.zeros((len(distinct), len(distinct)))
    np.add.at(before, (codes[by_record][:-1][follows], codes[by_record][1:][follows]), 1)
    earlier = before > before.T
    for _ in range(len(distinct).bit_length()):
        earlier |= earlier @ earlier
    ranks = earlier.sum(axis=0)
    named = [rank for rank, name in zip(ranks, distinct, strict=True) if _BASELINE.search(name)]
    return ranks[codes], int(min(named, default=ranks.min()))


def _first_stage(stages: Integers, baseline: int) -> int:
    """Return the baseline, or the first event after it at which a column is really filled in."""
    so_far = np.cumsum(np.bincount(stages, minlength=baseline + 1))
    return max(int(np.argmax(so_far >= 0.02 * len(stages))), baseline)


def _best_rows(records: Integers, usable: Flags, preference: Floats) -> Integers:
    """Return each record's usable row of the lowest preference, or -1 if it has none."""
    candidates = np.flatnonzero(usable)
    best = candidates[one_row_each(records[candidates], preference[candidates])]
    rows = np.full(records.max() + 1, -1)
    rows[records[best]] = best
    return rows


def _verdict_rows(table: Table, plan: Plan, records: Integers, order: Floats) -> Integers:
    """Return each record's first row with disease, or else its last that has an outcome."""
    if plan.target not in table.names:
        return np.full(records.max() + 1, -1)
    column = table.column(plan.target)
    events = map_outcome(column, plan).events
    if events is None:  # The outcome is a date, or is filled in only for the ill.
        events = np.where(column.blank, np.nan, 1.0)[column.codes]
    preference = np.where(events == 1, order - 2 * (order.max() + 1), -order)
    return _best_rows(records, ~np.isnan(events), preference)


def _by_date(
    table: Table, plan: Plan, instrument: Column, records: Integers, preference: Floats
) -> Floats:
    """Prefer a dated instrument's latest instance up to the date of prediction; bar later ones."""
    if plan.start not in table.names or guess_kind(start := table.column(plan.start)) != Kind.DATE:
        return preference
    repeating, starts = instrument.is_filled, days_of(start, table, plan)
    first = _best_rows(records, ~np.isnan(starts), preference)
    starts = np.where(first < 0, np.nan, starts[first])[records]
    for column in reversed(table.columns):
        if column.name not in plan.outcome_columns and guess_kind(column) is Kind.DATE:
            age = starts - days_of(column, table, plan)
            dated = repeating & ~np.isnan(age)
            preference = np.where(dated, np.where(age < 0, np.nan, age - 1e5), preference)
    return preference
