"""What is said of a column's format, and of the cells that are not taken as they stand."""

from typing import Any

import numpy as np

from hfsdr_core.arrays import Flags
from hfsdr_core.formats.text_arrays import holds_any, matches
from hfsdr_core.language import marked, marked_plural, quoted, tr
from hfsdr_core.questions import Answer, Question, Severity, Topic
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.ranges import outside_range
from hfsdr_core.schema.spec import State
from hfsdr_core.schema.spelling import (
    LIMIT,
    LIMIT_SIGNS,
    category_key,
    number_text,
    split_number,
    synonyms,
)
from hfsdr_core.schema.units import fitting_units, likely_unit
from hfsdr_core.schema.vocabulary import QUANTITIES, recognise
from hfsdr_core.tables.answers import column_answer
from hfsdr_core.tables.plan import ColumnChoice
from hfsdr_core.tables.reading.cells import Cells
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.reading.numbers import mark_in

CODES_AND_WORDS = Topic(
    "codes-and-words",
    Severity.CAUTION,
    marked("{column:quoted} mixes codes with words, and each is taken as a category of its own."),
    marked("Merge those that mean the same."),
    "--recode",
)
WHICH_MARK = Topic(
    "decimal-mark",
    Severity.STOP,
    marked(
        "{column:quoted} can be read two ways: {cell:quoted} may have a decimal mark or a "
        "thousands separator."
    ),
    marked("Say which mark is the decimal one."),
)
MARK_OF_OTHERS = Topic(
    "decimal-mark-assumed",
    Severity.CAUTION,
    marked(
        "In {column:quoted}, {cell:quoted} could be read two ways. Going by the other columns, it "
        "is taken as {reading}."
    ),
)
NOT_ITS_UNIT = Topic(
    "header-unit-impossible",
    Severity.CAUTION,
    marked(
        "{column:quoted} is not taken to be in {unit}, as its values are impossible in that unit."
    ),
    option="--unit",
)
EITHER_UNIT = Topic(
    "unit-unnamed",
    Severity.NOTE,
    marked(
        "{column:quoted} could be in {first} or {second}, so no unit is named: patients' values "
        "must be given as this table has them."
    ),
)
LIMITS = Topic(
    "beyond-a-limit",
    Severity.NOTE,
    marked_plural(
        "{column:quoted} has {count} result ({cells}) beyond a limit. It is read as the limit.",
        "{column:quoted} has {count} results ({cells}) beyond a limit. Each is read as the limit.",
    ),
)
CODES = Topic(
    "missing-codes",
    Severity.NOTE,
    marked_plural(
        "{column:quoted} has {codes} in {count} row, taken as a code for missing.",
        "{column:quoted} has {codes} in {count} rows, taken as a code for missing.",
    ),
    option="--missing",
)
NO_NUMBERS = Topic(
    "unreadable-cells",
    Severity.NOTE,
    marked_plural(
        "{column:quoted} has {count} cell ({cells}) with no readable number, taken as missing.",
        "{column:quoted} has {count} cells ({cells}) with no readable number, taken as missing.",
    ),
    option="--recode",
)
RARE_WORDS = Topic(
    "rare-categories",
    Severity.NOTE,
    marked_plural(
        "{column:quoted} has {count} cell ({cells}) too rare to be a category, taken as missing.",
        "{column:quoted} has {count} cells ({cells}) too rare to be a category, taken as missing.",
    ),
    option="--recode",
)
IMPOSSIBLE = Topic(
    "impossible-values",
    Severity.NOTE,
    marked_plural(
        "{column:quoted} has {count} impossible value ({cells}), taken as missing: it must be from "
        "{low:g} to {high}.",
        "{column:quoted} has {count} impossible values ({cells}), taken as missing: it must be "
        "from {low:g} to {high}.",
    ),
    option="--range",
)
TWO_UNITS = Topic(
    "values-in-another-unit",
    Severity.NOTE,
    IMPOSSIBLE.cause,
    marked("They look like {other}: if so, convert them to one unit."),
)


def decimal_question(column: Column) -> Question:
    """Return the stop for a column that does not show whether 1,234 is over a thousand."""
    return WHICH_MARK.ask(column.name, _mark_answers(column, ".,"), cell=column.two_way)


def format_findings(
    column: Column, measurement: Measurement, choice: ColumnChoice
) -> list[Question]:
    """Return what is in doubt about a column's decimal mark, its unit or its categories."""
    name, findings = column.name, []
    if measurement.kind is Kind.CATEGORY:
        keys = {category_key(level.value) for level in measurement.levels}
        return [CODES_AND_WORDS.ask(name)] if "1" in keys and synonyms(keys) else []
    if column.two_way and not column.decimal:
        findings.append(decimal_question(column))
    elif column.two_way and mark_in(column.two_way) + column.decimal != "..":
        other = _mark_answers(column, ".,".replace(column.decimal, ""))
        reading = _as_read(column.two_way, column.decimal)
        findings.append(MARK_OF_OTHERS.ask(name, other, cell=column.two_way, reading=reading))
    stated = next((unit.name for _, unit in recognise(name) if unit), measurement.unit)
    if stated and stated != measurement.unit and choice.unit is None:
        findings.append(NOT_ITS_UNIT.ask(name, [unit_answer(name, stated)], unit=stated))
    quantity = QUANTITIES.get(measurement.quantity or "")
    if quantity and measurement.unit is None and choice.unit is None:
        units = [unit.name for unit in fitting_units(quantity, column.sample)]
        if len(units) > 1:
            answers = [unit_answer(name, unit) for unit in units]
            findings.append(EITHER_UNIT.ask(name, answers, first=units[0], second=units[1]))
    if holds_any(column.texts, LIMIT_SIGNS):
        limits = matches(column.texts, LIMIT) & ~np.isnan(column.numbers)
        findings += [LIMITS.ask(name, **examples(column, limits))] if limits.any() else []
    return findings


def cell_findings(column: Column, measurement: Measurement, cells: Cells) -> list[Question]:
    """Report the cells that are taken as missing: codes, stray words and impossible values."""
    findings = []

    def add(topic: Topic, chosen: Flags, **facts: Any) -> None:
        severity = Severity.of_losing(column.counts[chosen].sum(), len(column.codes))
        findings.append(topic.ask(column.name, (), severity, **examples(column, chosen), **facts))

    if (coded := (cells.states == State.MISSING) & ~np.isnan(column.numbers)).any():
        numbers = np.unique(column.numbers[coded])
        codes = list(map(number_text, numbers))
        option = ["--missing", f"{column.name}="]
        kept = column_answer(tr("They are readings"), option, column.name, missing=())
        answers = [] if outside_range(measurement, numbers).all() else [kept]
        count = int(column.counts[coded].sum())
        findings.append(CODES.ask(column.name, answers, codes=codes, count=count))
    for state, topic in ((State.UNREADABLE, NO_NUMBERS), (State.UNKNOWN, RARE_WORDS)):
        if (cells.states == state).any():
            add(topic, cells.states == state)
    if measurement.possible and cells.impossible.any():
        rows = column.counts * cells.impossible
        other = likely_unit(measurement, np.repeat(cells.values, rows))
        low, high = measurement.possible
        add(
            TWO_UNITS if other and rows.sum() > 0.01 * len(column.codes) else IMPOSSIBLE,
            cells.impossible,
            low=low,
            high=f"{high:g} {measurement.unit or ''}".rstrip(),
            other=other,
        )
    return findings


def examples(column: Column, chosen: Flags) -> dict[str, Any]:
    """Return the facts `count`, of the rows with these texts, and `cells`, the commonest two."""
    places = np.flatnonzero(chosen)
    commonest = places[np.argsort(-column.counts[places], kind="stable")[:2]]
    cells = ", ".join(quoted(column.text(place)) for place in commonest)
    return {"count": int(column.counts[chosen].sum()), "cells": cells + "…" * (len(places) > 2)}


def _mark_answers(column: Column, marks: str) -> list[Answer]:
    return [
        column_answer(
            tr("It is {reading}", reading=_as_read(column.two_way or "", mark)),
            ["--decimal", f"{column.name}={'comma' if mark == ',' else 'point'}"],
            column.name,
            decimal=mark,
        )
        for mark in marks
    ]


def _as_read(cell: str, decimal: str) -> str:
    """Spell a number such as 1,234 so that it has one reading: `about 1.2`, or `1234`."""
    number = (split_number(cell, decimal) or (np.nan,))[0]
    return tr("about {number:.1f}", number=number) if mark_in(cell) in decimal else f"{number:.0f}"


def unit_answer(name: str, unit: str) -> Answer:
    """Return the answer that says which unit a column is in."""
    words = tr("It is in {unit}", unit=unit)
    return column_answer(words, ["--unit", f"{name}={unit}"], name, unit=unit)
