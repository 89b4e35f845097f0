"""A cohort: a table whose kinds, units and outcome are settled, as arrays."""

from dataclasses import dataclass
from pathlib import Path

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.schema.columns import Measurement
from hfsdr_core.schema.outcome import Outcome


@dataclass(frozen=True)
class Source:
    """The table that a cohort came from."""

    name: str  # the file's name without its folder
    sha256: str
    fingerprint: str = ""  # of the content, the same however the table was saved


@dataclass(frozen=True)
class Flow:
    """What became of the table's rows and cells."""

    rows_read: int
    without_outcome: int = 0
    duplicates_removed: int = 0
    missing_cells: int = 0
    impossible_cells: int = 0  # treated as missing
    columns_left_out: tuple[tuple[str, str], ...] = ()  # (name, why)

    @property
    def rows_used(self) -> int:
        return self.rows_read - self.without_outcome - self.duplicates_removed


@dataclass(frozen=True, eq=False)
class Cohort:
    source: Source
    flow: Flow
    outcome: Outcome
    measurements: tuple[Measurement, ...]
    values: Floats  # (rows, measurements); missing and impossible cells are NaN
    events: Flags  # (rows,)
    patients: Integers | None = None  # (rows,) patient numbers, if some have several rows
    forced: tuple[str, ...] = ()  # measurements that every model must keep
    path: Path | None = None  # so that no output overwrites it

    @property
    def parameters(self) -> int:
        """How many coefficients a regression on every measurement would have."""
        return sum(max(len(each.levels) - 1, 1) for each in self.measurements)
