"""Notices a column that says only yes, as a register does. Whether a blank is a no is asked."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hfsdr_core.language import quoted
from hfsdr_core.model.model import Model
from hfsdr_core.schema.columns import Measurement
from hfsdr_core.schema.levels import is_yes_no, level_meanings
from hfsdr_core.schema.reading import State
from hfsdr_core.scoring.matching.match import Match, all_parts
from hfsdr_core.scoring.matching.working_out import matched_cells
from hfsdr_core.tables.reading.cells import read_distinct
from hfsdr_core.tables.reading.stream import TableStream

_FEWEST_BLANKS = 3


@dataclass(frozen=True)
class TickedColumn:
    """A yes/no input or source whose column has yeses and blanks, and never a no."""

    measurement: Measurement
    header: str
    no: str  # the level that a blank may stand for

    def __str__(self) -> str:
        return f"{quoted(self.header)} has only yeses and blanks. A blank is read as not known."


def ticked_columns(
    model: Model, matches: Sequence[Match], stream: TableStream
) -> list[TickedColumn]:
    """Return those among a list's first rows for which nobody has said what a blank means."""
    found = []
    for part, match in all_parts(model, matches).items():
        if match.column is None or match.derivation or "" in dict(match.words):
            continue
        if not (part.levels and is_yes_no(part)):
            continue
        column = matched_cells(part, match, stream.column).column
        cells, no = (
            read_distinct(column.texts, part, column.decimal),
            level_meanings(part).index("no"),
        )
        values = cells.values[column.codes]
        blanks = np.count_nonzero(cells.states[column.codes] == State.MISSING)
        if blanks >= _FEWEST_BLANKS and (values == 1 - no).any() and not (values == no).any():
            found.append(TickedColumn(part, column.name, part.levels[no].value))
    return found
