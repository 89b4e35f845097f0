"""Every question about a list's values, gathered as its rows pass."""

from collections.abc import Sequence

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.model.model import Model
from hfsdr_core.questions import Question
from hfsdr_core.scoring.matching.blank_cells import empty_lists, only_yeses
from hfsdr_core.scoring.matching.losses import LossGuard
from hfsdr_core.scoring.matching.match import Match
from hfsdr_core.scoring.matching.unit_guard import UnitGuard, units_in_doubt
from hfsdr_core.scoring.matching.working_out import ColumnAt


class ListGuard:
    """`first` gives the columns of the first rows, which are enough for the `early` questions."""

    def __init__(
        self, model: Model, matches: Sequence[Match], names: Sequence[str], first: ColumnAt
    ) -> None:
        self.early = [
            *units_in_doubt(model, matches, names, lambda at: first(at).sample),
            *empty_lists(model, matches, first),
            *only_yeses(model, matches, first),
        ]
        self._units = UnitGuard(model, matches, names)
        self._losses = LossGuard(model, matches, names)

    def add(self, values: Floats, faults: Integers, damaged: Flags, column_at: ColumnAt) -> None:
        self._units.add(values)
        self._losses.add(values, faults, damaged, column_at)

    def questions(self) -> list[Question]:
        """Return what the rows so far raise, the gravest first."""
        later = (*self._units.questions().values(), *self._losses.questions().values())
        return sorted((*self.early, *later), key=lambda each: each.rank)
