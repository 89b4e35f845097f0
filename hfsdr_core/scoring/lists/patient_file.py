"""A file of patients that is looked at first, scored later, and saved later still."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path

from hfsdr_core.formats.batches import Batch
from hfsdr_core.language import tr
from hfsdr_core.model.card import Input
from hfsdr_core.model.model import Model
from hfsdr_core.progress import Progress
from hfsdr_core.schema.coding.groups import Grouping, Term
from hfsdr_core.schema.levels import plain_name
from hfsdr_core.schema.spelling import YES
from hfsdr_core.scoring.lists.batch import BatchScorer, ScoredBatch
from hfsdr_core.scoring.lists.naming import naming_columns, patient_name
from hfsdr_core.scoring.lists.open_list import OpenList, open_list
from hfsdr_core.scoring.lists.other_columns import in_local_units
from hfsdr_core.scoring.lists.overview import Listing
from hfsdr_core.scoring.lists.phrases import (
    phrases_in,
    reads_a_group,
    recall_corrections,
    remember_corrections,
)
from hfsdr_core.scoring.matching.column_finder import ColumnFinder
from hfsdr_core.scoring.matching.match import Match, check_distinct
from hfsdr_core.scoring.matching.remembered import Remembered, recall, remember
from hfsdr_core.scoring.matching.working_out import ColumnAt
from hfsdr_core.scoring.patient.result import Answer, read_alone
from hfsdr_core.scoring.patient.worked_out import answer_in
from hfsdr_core.scoring.review.facts import asked_for, pressure_of
from hfsdr_core.scoring.review.reasons import Review, doubtful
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

    @property
    def listed(self) -> OpenList:
        return OpenList(self.stream, self.plan, self.finder)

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
            listed.stream.check_unchanged(since=self.stream.stamp)
            yield BatchScorer(listed, (*matches, *self.beside))

    def head_scorer(self, matches: Sequence[Match]) -> BatchScorer:
        """Return what scores rows that have been read already."""
        return BatchScorer(self.listed, (*matches, *self.beside))

    def remember(self, matches: Sequence[Match], naming: Sequence[int]) -> None:
        """Keep these choices for the next list with the same headers."""
        choices = Remembered(tuple(matches), tuple(naming), self.plan.reading_age, self.plan.start)
        remember(self.model, self.names, choices)

    def phrases(self, matches: Sequence[Match]) -> dict[Term, int]:
        """Count the rows of `head` that have each phrase of the problems and drugs."""
        return phrases_in((*matches, *self.beside), self._head_columns)

    def corrected(
        self, corrections: Mapping[Term, tuple[str, ...]], matches: Sequence[Match]
    ) -> tuple["PatientFile", list[Term]]:
        """Return the file with these phrases corrected, and any that cannot be remembered."""
        asked, naming = (*matches, *self.beside), naming_columns(self.model, self.names, matches)
        personal = remember_corrections(corrections, asked, naming, self._head_columns)
        own = Grouping(corrections={term.digest: groups for term, groups in corrections.items()})
        plan = replace(self.plan, grouping=self.plan.grouping | own)
        return replace(self, plan=plan), personal

    def for_form(
        self, matches: Sequence[Match], listing: Listing, row: int, naming: Sequence[int]
    ) -> tuple[str, list[Answer]]:
        """Return a listed patient's name, and the answers that give the form the same result."""
        batch = Batch(tuple(listing.cells.slice(row, 1).columns), 1)
        scorer = self.head_scorer(matches)
        scored = scorer.score(batch, Progress())
        name = patient_name({self.names[at]: batch.columns[at][0].as_py() for at in naming})
        pairs = zip(asked_for(self.model), scorer.all_matches, strict=True)
        answers = [_as_listed(*pair, scored) for pair in pairs]
        return name or tr("Row {number}", number=listing.numbers[row]), answers

    @cached_property
    def _head_columns(self) -> list[ColumnAt]:
        return [cache(partial(self.stream.column, batch=batch)) for batch in self.head]


def _as_listed(needed: Input, match: Match, scored: ScoredBatch) -> Answer:
    """Return the first row's answer, which is no milder than what its review went by."""
    measurement, facts = needed.measurement, scored.findings.facts
    own = answer_in(needed, match, scored.column_at)
    found = facts.values.get(pressure_of(measurement) or measurement.name, [math.nan])[0]
    if measurement.levels:
        is_doubted = facts.reasons.get(doubtful(plain_name(measurement)), [False])[0]
        return Answer(YES[0]) if found == 1 else Answer("(?)") if is_doubted else own
    # A pressure stays that which the risk was worked out from, unless another is urgent.
    is_urgent = pressure_of(measurement) and scored.scores.reviews.levels[0] == Review.URGENT
    if (is_urgent and found > read_alone(needed, own).value) or not (
        own.text.strip() or math.isnan(found)
    ):
        return Answer(f"{round(found, 2):g}", measurement.unit)
    return own


def look_at(
    model: Model,
    path: Path,
    sheet: str | None = None,
    encoding: str | None = None,
    added: Sequence[Join] = (),
    progress: Progress | None = None,
    country: str = "",
    start: str | None = None,
) -> PatientFile:
    """Read the start of a list and propose its matching. `added` are joins beyond the usual."""
    opened: dict[tuple[Path, str | None], object] = {}

    def choose(_: TableStream, usual: Plan) -> Plan:
        # A file that is added may be a newer one in place of that which was found.
        kept = (each for each in usual.joins if each.name not in [own.name for own in added])
        return replace(usual, joins=tuple(dict.fromkeys([*kept, *added])), start=start)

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
    if kept and start is None and kept.start is not None:
        return look_at(model, path, sheet, encoding, added, progress, country, kept.start)
    found, own = finder.with_review().matches(), len(model.measurements)
    for place, match in enumerate(kept.matches if kept else ()):
        # An earlier release left blank what is now read from the problems and drugs.
        is_read_now = match.column is None and reads_a_group(found[place])
        found[place] = found[place] if is_read_now else match
    grouping = listed.plan.grouping | Grouping(corrections=recall_corrections())
    found = in_local_units(model, found, stream.column, country)
    matches = tuple(found[:own])
    return PatientFile(
        model=model,
        stream=stream,
        plan=replace(
            listed.plan, grouping=grouping, reading_age=kept.reading_age if kept else None
        ),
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
