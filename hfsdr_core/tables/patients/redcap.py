"""A REDCap export, whose events and repeating instruments become one row for each record."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.language import marked, marked_plural
from hfsdr_core.questions import Question, Severity, Step, Topic
from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.spelling import header_words
from hfsdr_core.schema.terms import says
from hfsdr_core.tables.meaning.dates import days_of
from hfsdr_core.tables.meaning.kinds import guess_kind
from hfsdr_core.tables.patients.identity import PatientIndex, numbered
from hfsdr_core.tables.patients.visits import best_rows, deciding_rows
from hfsdr_core.tables.plan import Plan, Visit
from hfsdr_core.tables.plan_names import named_columns
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.checkboxes import (
    FORM_STATUS,
    REDCAP_HEADERS,
    blanked,
    forms_with_boxes,
    is_form_status,
)
from hfsdr_core.tables.reading.column import Column

MERGED = Topic(
    "redcap-merged",
    Severity.NOTE,
    marked_plural(
        "This is a REDCap export: its {rows} rows are merged into {count} record.",
        "This is a REDCap export: its {rows} rows are merged into {count} records.",
    ),
    marked("Measurements are those of the baseline."),
    step=Step.PATIENTS,
)
UNFILLED = Topic(
    "redcap-unfilled",
    Severity.NOTE,
    marked_plural(
        "In {count} row the form that holds {column:quoted} was never filled in, so its unticked "
        "boxes are taken as not known.",
        "In {count} rows the form that holds {column:quoted} was never filled in, so its unticked "
        "boxes are taken as not known.",
    ),
)


class Merged(NamedTuple):
    """A REDCap export with one row for each record."""

    table: Table
    late: list[str]  # columns that are first filled in at an event after the baseline
    finding: Question


def is_redcap(names: Sequence[str]) -> bool:
    """Tell whether these are the headers of a REDCap export with several rows a record."""
    words, (event, instrument, instance) = list(map(header_words, names)), REDCAP_HEADERS
    # The first column numbers the records, under whatever name the project gave it.
    numbers = any(says("identifier", name) for name in names[:1])
    labelled = words[1:2] == [event] and (numbers or any(map(FORM_STATUS.search, names)))
    raw = any(f"redcap {own}" in words for own in (event, instrument))
    return labelled or raw or {instrument, instance} <= set(words)


def without_unfilled_forms(table: Table) -> tuple[Table, list[Question]]:
    """Blank the checkboxes of forms that nobody filled in, which REDCap exports as unticked."""
    columns, findings = list(table.columns), []
    for form in forms_with_boxes(table.names, table.columns.__getitem__):
        if (unfilled := form.unfilled(table.columns.__getitem__)).any():
            for at in form.boxes:
                columns[at] = blanked(columns[at], unfilled)
            findings.append(UNFILLED.ask(table.names[form.boxes[0]], count=int(unfilled.sum())))
    return replace(table, columns=tuple(columns)) if findings else table, findings


def merge_records(table: Table, plan: Plan, events: Floats | None = None) -> Merged:
    """Return one row for each record.

    A column is taken from the first event that has it, so that no later measurement stands in for
    a blank. The outcome is taken from the first row with disease, or else from the last that says.
    `events` is 1, 0 or NaN for each row.
    """
    own = {header_words(column.name).removeprefix("redcap "): column for column in table.columns}
    event, instrument, instance = (own.get(name) for name in REDCAP_HEADERS)
    records = numbered(PatientIndex(table.columns[0]).people)
    stages, baseline = _stages(event, records)
    place = np.arange(table.rows) if instance is None else np.nan_to_num(instance.readings)
    order = stages * (place.max() + 1.0) + place
    verdicts = None if events is None else deciding_rows(records, events, order)
    preference = np.where(plan.visit is Visit.LAST, -order, order)
    if instrument is not None and plan.start:
        preference = _by_date(table, plan, instrument, records, preference)
    columns, late, named = [], [], named_columns(plan)
    for column in table.columns:
        filled = column.is_filled
        if column in (instrument, instance) or (
            column.name not in named and is_form_status(column)
        ):
            continue
        if column.name in plan.outcome_columns and column.name != plan.start:
            rows = best_rows(records, filled, -order)
            if verdicts is not None and not says("last_contact", column.name):
                rows = np.where((verdicts >= 0) & filled[verdicts], verdicts, rows)
        else:
            stage = _first_stage(stages[filled], baseline)
            usable = filled & (stages <= stage) & ~np.isnan(preference)
            rows = best_rows(records, usable, preference - stages * 2.0 * (order.max() + 1e6))
            late += [column.name] * (stage > baseline)
        columns.append(column.take(rows))
    merged = MERGED.ask(rows=table.rows, count=int(records.max()) + 1)
    return Merged(replace(table, columns=tuple(columns)), late, merged)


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
    named = [rank for rank, name in zip(ranks, distinct, strict=True) if says("baseline", name)]
    return ranks[codes], int(min(named, default=ranks.min()))


def _first_stage(stages: Integers, baseline: int) -> int:
    """Return the baseline, or the first event after it at which a column is really filled in."""
    so_far = np.cumsum(np.bincount(stages, minlength=baseline + 1))
    return max(int(np.argmax(so_far >= 0.02 * len(stages))), baseline)


def _by_date(
    table: Table, plan: Plan, instrument: Column, records: Integers, preference: Floats
) -> Floats:
    """Prefer a dated instrument's latest instance up to the date of prediction; bar later ones."""
    if plan.start not in table.names or guess_kind(start := table.column(plan.start)) != Kind.DATE:
        return preference
    repeating, starts = instrument.is_filled, days_of(start, table.columns, plan)
    first = best_rows(records, ~np.isnan(starts), preference)
    starts = np.where(first < 0, np.nan, starts[first])[records]
    for column in reversed(table.columns):
        if column.name not in plan.outcome_columns and guess_kind(column) is Kind.DATE:
            age = starts - days_of(column, table.columns, plan)
            dated = repeating & ~np.isnan(age)
            preference = np.where(dated, np.where(age < 0, np.nan, age - 1e5), preference)
    return preference
