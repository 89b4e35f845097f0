"""What a list says of its patients beside their model's inputs, for the review."""

from collections.abc import Sequence

import numpy as np

from hfsdr_core.arrays import Flags, Floats
from hfsdr_core.language import marked
from hfsdr_core.model.model import Model
from hfsdr_core.schema.levels import plain_name
from hfsdr_core.scoring.matching.local_units import with_local_units
from hfsdr_core.scoring.matching.match import Match
from hfsdr_core.scoring.matching.working_out import ColumnAt, read_input
from hfsdr_core.scoring.review.facts import Facts, asked_beside, read_by_rules
from hfsdr_core.scoring.review.reasons import Reason, Review, unreadable

# Between these an albumin ratio is normal in mg/g, and raised in mg/mmol.
_EITHER_WAY = 3, 30
_NO_UNIT = Reason(
    Review.CHECK,
    marked("The urine albumin ratio has no unit."),
    marked("It is normal in mg/g, and raised in mg/mmol. Put the unit in the column's header."),
)


def in_local_units(
    model: Model, matches: Sequence[Match], column_at: ColumnAt, country: str = ""
) -> list[Match]:
    """Return a match for each of `asked_for`, with the units that a list's first rows are in."""

    def middle_of(at: int) -> float:
        numbers = np.sort(column_at(at).sample)
        numbers = numbers[numbers > 0]
        return float(numbers[len(numbers) // 2]) if len(numbers) else np.nan

    return with_local_units(model, matches, middle_of, country)


def read_facts(model: Model, beside: Sequence[Match], column_at: ColumnAt, sound: Flags) -> Facts:
    """Read a batch's `sound` rows, given a match for each of `asked_beside`."""
    values: dict[str, Floats] = {}
    reasons: dict[Reason, Flags] = {}
    for needed, match in zip(asked_beside(model), beside, strict=False):
        measurement = needed.measurement
        if match.column is None or measurement.name not in read_by_rules(model):
            continue
        column, cells = read_input(needed, match, column_at)
        read = values[measurement.name] = cells.usable.take(column.codes)
        read[~sound] = np.nan
        # Laboratories write 0 for a test that was not done.
        if (bad := cells.bad & (cells.values != 0)).any():
            reasons[unreadable(plain_name(measurement))] = bad.take(column.codes) & sound
        is_settled = match.unit or match.confirmed or column.name == measurement.name
        if measurement.quantity == "uacr" and not is_settled:
            bare = ~np.isnan(column.numbers).take(column.codes)
            reasons[_NO_UNIT] = bare & (read > _EITHER_WAY[0]) & (read < _EITHER_WAY[1])
    return Facts(values, reasons)
