"""One patient's answers, from a list's row or worked out from other answers."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache

from hfsdr_core.model.card import Input
from hfsdr_core.schema.date_order import DateOrder
from hfsdr_core.schema.derivation import TAKES, Derivation
from hfsdr_core.schema.spelling import parse_number
from hfsdr_core.schema.units import from_model_unit
from hfsdr_core.scoring.matching.match import Match
from hfsdr_core.scoring.matching.working_out import ColumnAt, matched_cells
from hfsdr_core.scoring.patient.result import Answer
from hfsdr_core.tables.derived.reader import UNUSABLE, Given, column_of, derive
from hfsdr_core.tables.reading.column import Column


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
