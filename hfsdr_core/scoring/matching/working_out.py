"""An input's cells from those of a file, by way of its `Match`."""

from collections.abc import Callable
from dataclasses import replace

from hfsdr_core.model.card import Input
from hfsdr_core.schema.columns import Measurement
from hfsdr_core.scoring.matching.match import Match
from hfsdr_core.tables.derived.reader import Given, derive, recoded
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
