"""An input's cells from those of a file, or of one patient, by way of its `Match`."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

from hfsdr_core.model.card import Input
from hfsdr_core.schema.columns import Measurement
from hfsdr_core.schema.date_order import DateOrder
from hfsdr_core.schema.derivation import TAKES, Derivation
from hfsdr_core.schema.spelling import parse_number
from hfsdr_core.schema.units import from_model_unit
from hfsdr_core.scoring.matching.match import Match
from hfsdr_core.scoring.patient.result import Answer
from hfsdr_core.tables.derived.reader import UNUSABLE, Given, column_of, derive, recoded
from hfsdr_core.tables.reading.cells import Cells, by_labels
from hfsdr_core.tables.reading.column import Column

ColumnAt = Callable[[int], Column]


def matched_cells(
    measurement: Measurement, match: Match, column_at: ColumnAt, *, past: bool = False
) -> Given:
    """Return the cells of a match that has a column: worked out, and in the model's words."""
    assert match.column is not None
    if derivation := match.derivation:
        given = [
            matched_cells(source, each, column_at, past=past)
            for source, each in zip(derivation.sources, match.sources, strict=True)
            if each.column is not None  # only a date of prediction can be absent
        ]
        return derive(derivation, given, past=past)
    column = column_at(match.column)
    if (texts := by_labels(column.texts, column.labels.words, measurement)) is not column.texts:
        column = replace(column, texts=texts)
    return Given(recoded(column, match.words) if match.words else column, match.unit, match.order)


def read_input(
    needed: Input, match: Match, column_at: ColumnAt, *, past: bool = False
) -> tuple[Column, Cells]:
    """Return the column that a match gives for a model's input, and what each of its texts says."""
    given = matched_cells(needed.measurement, match, column_at, past=past)
    return given.column, given.read(needed.measurement, needed.trained)


def answer_in(needed: Input, match: Match, column_at: ColumnAt) -> Answer:
    """Return what the first row of some columns gives for an input, as a form would take it."""
    if match.column is None:
        return Answer()
    measurement = needed.measurement
    given = matched_cells(measurement, match, column_at)
    text = _first_cell(given.column)
    if text == UNUSABLE and match.derivation and match.derivation.formula not in TAKES:
        # The cell shows what is wrong, and the mark keeps it from passing for a value.
        return Answer(f"{_first_cell(column_at(match.column))} (?)")
    if measurement.levels or math.isnan(parse_number(text)):
        return Answer(text, given.unit)
    # The form knows nothing of the file's decimal mark, so the number is spelled to need none.
    cells = given.read(measurement, needed.trained)
    number = from_model_unit(measurement, float(cells.values[given.column.codes[0]]), given.unit)
    if not math.isnan(number):
        text = re.sub(r"(\.\d{3})$", r"\g<1>0", f"{number:.12g}")
    return Answer(text, given.unit)


@lru_cache(maxsize=1)
def _cell(text: str) -> Column:
    """Return a text as a column. It is cached, so that a list is split once for all its items."""
    return column_of([text])


def work_out(
    derivation: Derivation, answers: Sequence[Answer], order: DateOrder | None = None
) -> Answer | None:
    """Return the input's answer, given one for each source. An age needs only the date of birth.

    It is blank if a source is blank, and None if one is unreadable or impossible. Without `order`,
    a date such as 03/04/1960 is read only if either order gives the same age.
    """
    given = [Given(_cell(answer.text), answer.unit, order) for answer in answers]
    made = derive(derivation, given)
    text = _first_cell(made.column)
    return None if text == UNUSABLE else Answer(text, made.unit)


def _first_cell(column: Column) -> str:
    return column.text(column.codes[0])
