"""A file of patients that is looked at first, scored later, and saved later still."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from hfsdr_core.formats.batches import Batch
from hfsdr_core.model.model import Model
from hfsdr_core.progress import Progress
from hfsdr_core.schema.coding.groups import Grouping
from hfsdr_core.scoring.lists.batch import BatchScorer
from hfsdr_core.scoring.lists.list_facts import in_local_units
from hfsdr_core.scoring.lists.naming import naming_columns
from hfsdr_core.scoring.lists.open_list import open_list
from hfsdr_core.scoring.matching.column_finder import ColumnFinder
from hfsdr_core.scoring.matching.match import Match, check_distinct
from hfsdr_core.scoring.matching.remembered import Remembered, recall, remember
from hfsdr_core.tables.plan import Join, Plan
from hfsdr_core.tables.reading.stream import TableStream

_HEAD_CELLS = 500_000  # a longer file is checked by its first rows


@dataclass(frozen=True, eq=False)
class PatientFile:
    model: Model
    stream: TableStream  # closed by now; it still knows how the file was read
    plan: Plan  # its joins, its date of prediction, and its groups
    opened: dict[tuple[Path, str | None], object]  # the joined tables, which are read only once
    added: tuple[Join, ...]  # those of the joins that the user asked for
    head: tuple[Batch, ...]
    is_whole: bool  # whether `head` has every row
    finder: ColumnFinder
    matches: tuple[Match, ...]  # as they were found, or as they were last time
    beside: tuple[Match, ...]  # of what the review takes, and the model does not
    naming: tuple[int, ...]  # the columns that say who each patient is
    is_remembered: bool  # whether the matches are those chosen for an earlier list

    @property
    def joins(self) -> tuple[Join, ...]:
        return self.plan.joins

    @property
    def path(self) -> Path:
        return self.stream.path

    @property
    def names(self) -> Sequence[str]:
        return self.stream.names

    @contextmanager
    def scorer(self, matches: Sequence[Match]) -> Iterator[BatchScorer]:
        """Read it again, unless it is no longer the file that the user checked."""
        check_distinct(self.model, matches)
        sheet, encoding = self.stream.sheet, self.stream.encoding
        with open_list(
            self.model,
            self.path,
            sheet=sheet,
            encoding=encoding,
            choose=lambda *_: self.plan,
            opened=self.opened,
        ) as listed:
            stream = listed.stream
            stream.check_unchanged(since=self.stream.stamp)
            yield BatchScorer(self.model, stream, (*matches, *self.beside))

    def remember(self, matches: Sequence[Match], naming: Sequence[int]) -> None:
        """Keep these choices for the next list with the same headers."""
        remember(self.model, self.names, Remembered(tuple(matches), tuple(naming)))


def look_at(
    model: Model,
    path: Path,
    sheet: str | None = None,
    encoding: str | None = None,
    added: Sequence[Join] = (),
    progress: Progress | None = None,
    country: str = "",
    grouping: Grouping | None = None,
) -> PatientFile:
    """Read the start of a list and propose its matching. `added` are joins beyond the usual.

    `grouping` has any groups and corrections beyond those of the model's study.
    """
    opened: dict[tuple[Path, str | None], object] = {}

    def choose(_: TableStream, usual: Plan) -> Plan:
        # A file that is added may be a newer one in place of that which was found.
        kept = (each for each in usual.joins if each.name not in [own.name for own in added])
        joins = tuple(dict.fromkeys([*kept, *added]))
        return replace(usual, joins=joins, grouping=usual.grouping | (grouping or Grouping()))

    with open_list(
        model, path, sheet=sheet, encoding=encoding, choose=choose, opened=opened, progress=progress
    ) as listed:
        stream, finder = listed.stream, listed.finder
        head, cells, batches = [], 0, iter(stream)
        while cells < _HEAD_CELLS and (batch := next(batches, None)):
            head.append(batch)
            cells += batch.rows * len(batch.columns)
        is_whole = next(batches, None) is None
    kept = recall(finder, stream.column)
    found, own = finder.with_review().matches(), len(model.measurements)
    found[:own] = kept.matches if kept else found[:own]
    found = in_local_units(model, found, stream.column, country)
    matches = tuple(found[:own])
    return PatientFile(
        model=model,
        stream=stream,
        plan=listed.plan,
        opened=opened,
        added=tuple(added),
        head=tuple(head),
        is_whole=is_whole,
        finder=finder,
        matches=matches,
        beside=tuple(found[own:]),
        naming=kept.naming if kept else naming_columns(model, stream.names, matches),
        is_remembered=kept is not None,
    )
