"""A cohort: a table whose kinds, units and outcome are settled, as arrays."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.schema.coding.groups import Grouping
from hfsdr_core.schema.columns import Measurement
from hfsdr_core.schema.derivation import Derivation
from hfsdr_core.schema.outcome import Outcome
from hfsdr_core.tables.meaning.exclusions import Exclusion
from hfsdr_core.tables.source import Source
from hfsdr_core.tables.steps_taken import JoinRecord, Narrowing

if TYPE_CHECKING:  # opening a model must not import the reader of tables
    from hfsdr_core.tables.context import Context


@dataclass(frozen=True)
class Flow:
    """What became of the table's rows and cells."""

    rows_read: int
    without_outcome: int = 0
    duplicates_removed: int = 0
    missing_cells: int = 0
    impossible_cells: int = 0  # treated as missing
    columns_left_out: tuple[tuple[str, Exclusion], ...] = ()  # (name, why)
    narrowings: tuple[Narrowing, ...] = ()  # the steps that chose rows, before all the rest
    joins: tuple[JoinRecord, ...] = ()
    grouping: Grouping = field(default_factory=Grouping)

    @property
    def outcome_group(self) -> str | None:
        """Return the group whose first record was the outcome, if it was read from records."""
        return next((step.without for step in self.narrowings if step.without), None)

    @property
    def rows_chosen(self) -> int:
        """Count the rows that met the conditions and were the visit that was asked for."""
        return self.narrowings[-1].rows if self.narrowings else self.rows_read

    @property
    def rows_used(self) -> int:
        return self.rows_chosen - self.without_outcome - self.duplicates_removed


@dataclass(frozen=True, eq=False)
class Distinct:
    """What is left of a cohort without the rows whose inputs and outcome equal an earlier row's."""

    rows: Integers
    flow: Flow


@dataclass(frozen=True, eq=False)
class Cohort:
    source: Source
    flow: Flow
    outcome: Outcome
    measurements: tuple[Measurement, ...]
    values: Floats  # (rows, measurements); missing and impossible cells are NaN
    outcomes: Outcomes
    forced: tuple[str, ...] = ()  # measurements that every model must keep
    path: Path | None = None  # so that no output overwrites it
    distinct: Distinct | None = None  # None if no row repeats, or the analyst has dealt with them
    derivations: tuple[Derivation, ...] = ()  # each after those that make its sources
    context: "Context | None" = None  # the rest of the table

    @property
    def events(self) -> Flags:
        """Return whether each row has the event."""
        return self.outcomes.events

    @property
    def parameters(self) -> int:
        """Count the coefficients that a regression on every measurement would have."""
        return sum(max(len(each.levels) - 1, 1) for each in self.measurements)

    def without_repeats(self) -> "Cohort":
        """Return the cohort without repeated rows, unless the analyst chose to keep them."""
        if self.distinct is None:
            return self
        return replace(self.take(self.distinct.rows), flow=self.distinct.flow)

    def in_country(self, code: str) -> "Cohort":
        """Return the cohort with the country that decides a published equation's region."""
        return replace(self, context=self.context and replace(self.context, country=code))

    def take(self, rows: Integers) -> "Cohort":
        """Return the cohort of these rows."""
        return replace(
            self,
            values=self.values[rows],
            outcomes=self.outcomes[rows],
            distinct=None,
            context=self.context and self.context.take(rows),
        )
