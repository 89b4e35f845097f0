"""A file of patients through a model, a batch at a time, in flat memory."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from contextvars import copy_context
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.catalogues import ENGLISH
from hfsdr_core.formats.batches import Batch, RowDefect
from hfsdr_core.formats.writer import Cells, Numbers, write_table
from hfsdr_core.language import language, speaking, tr
from hfsdr_core.model.model import Model
from hfsdr_core.progress import Progress
from hfsdr_core.questions import Question, stop_at_all
from hfsdr_core.schema.date_order import DateOrder
from hfsdr_core.schema.spec import State
from hfsdr_core.scoring.lists.list_facts import Findings, ListFacts
from hfsdr_core.scoring.lists.notes import Notes
from hfsdr_core.scoring.lists.open_list import OpenList
from hfsdr_core.scoring.lists.phrases import corrected
from hfsdr_core.scoring.lists.tally import Tally
from hfsdr_core.scoring.lists.worded_columns import EQUATION_COLUMNS, equation_columns
from hfsdr_core.scoring.matching.guard import ListGuard
from hfsdr_core.scoring.matching.match import Match, template_heading
from hfsdr_core.scoring.matching.working_out import ColumnAt, read_input
from hfsdr_core.scoring.patient.wording import outcome_words
from hfsdr_core.scoring.review.reasons import Review
from hfsdr_core.scoring.scores import DECIMALS, Scores, Status, score_values
from hfsdr_core.tables.reading.stream import empty_rows

ADDED_COLUMNS = ("risk", "prediction", "status", "notes")
RISK_OF = "risk_of"  # the outcome and its horizon, for a model that has one
REVIEW = "review"  # last, so that the older columns keep their places

# The one thread that reads cannot feed more than these.
_MOST_WORKERS = 4
_NO_PATIENT = (RowDefect.HEADER, RowDefect.TOTAL)
_SHEET_CELLS_AT_ONCE = 15_000  # a workbook is slow to write, and Cancel must not wait for it


@dataclass(frozen=True, eq=False)
class ScoredBatch:
    batch: Batch
    is_patient: Flags  # as an empty row, a repeated header and a footer are not
    column_at: ColumnAt  # without the readings that do not count
    values: Floats
    findings: Findings
    scores: Scores
    notes: pa.DictionaryArray
    of_equation: tuple[pa.DictionaryArray, ...]  # EQUATION_COLUMNS, for a published equation

    @property
    def unread(self) -> Flags:
        """Flag the rows that say nothing of how the columns are written."""
        return self.batch.defective | ~self.is_patient

    @property
    def reviews(self) -> pa.DictionaryArray:
        """Return the cells of the column `review`, which are empty where there is no patient."""
        places = (self.scores.reviews.levels + 1) * self.is_patient
        return pa.DictionaryArray.from_arrays(places, ["", *(each.word for each in Review)])


class BatchScorer:
    """Scores an open list, with a `Match` for each input, and then any for `asked_beside`."""

    def __init__(
        self, opened: OpenList, matches: Sequence[Match], order: DateOrder | None = None
    ) -> None:
        self.finder, self.model, self.stream = opened.finder, opened.finder.model, opened.stream
        self.grouping = opened.plan.grouping
        self.all_matches = corrected(matches, self.grouping.corrections)
        self.matches = self.all_matches[: len(self.model.measurements)]
        self.facts = ListFacts(opened, self.all_matches, order)
        self._notes = Notes(
            self.model, self.matches, self.stream.names, self.stream.dialect.decimal
        )
        self._band_language = language()
        self.cautions: list[Question] = []  # known once every batch has been scored

    def new_guard(self) -> ListGuard:
        first = self.columns_of(self.stream.first)
        return ListGuard(self.model, self.matches, self.stream.names, first)

    def _read(self, batch: Batch, column_at: ColumnAt) -> tuple[Floats, Integers]:
        """Return a batch's (rows, inputs) values, and the `State` that each was read with."""
        shape = batch.rows, len(self.matches)
        # Column by column in memory, as every later step walks them that way.
        values = np.full(shape, np.nan, order="F")
        states = np.full(shape, State.MISSING, np.int8, order="F")
        for place, needed in enumerate(self.model.card.inputs):
            if self.matches[place].column is not None:
                column, cells = read_input(needed, self.matches[place], column_at)
                values[:, place] = cells.values.take(column.codes)
                states[:, place] = cells.states.take(column.codes) if cells.states.any() else 0
        damaged = list(batch.defects)
        values[damaged], states[damaged] = np.nan, State.UNREADABLE
        return values, states

    def columns_of(self, batch: Batch) -> ColumnAt:
        """Return what gives a batch's columns. One that several inputs share is made once."""
        return cache(partial(self.stream.column, batch=batch))

    def batches(self, progress: Progress) -> Generator[ScoredBatch, None, None]:
        """Yield every batch in order. Other threads score them while this one reads.

        A column is judged whole, so `Unanswered` may come last: use nothing before.
        """
        guard = self.new_guard()
        stop_at_all(guard.early)
        workers = min(os.cpu_count() or 1, _MOST_WORKERS)
        pending: deque[Future[ScoredBatch]] = deque()

        def oldest() -> ScoredBatch:
            scored = pending.popleft().result()
            guard.add(scored.values, scored.scores.faults, scored.unread, scored.column_at)
            progress.report(tr("Scoring"), scored.batch.fraction)
            return scored

        with ThreadPoolExecutor(workers, "hfsdr-scoring") as pool:
            for batch in self.stream:
                pending.append(pool.submit(copy_context().run, self.score, batch, progress))
                if len(pending) > workers:
                    yield oldest()
            while pending:
                yield oldest()
        self.cautions = guard.questions()
        stop_at_all(self.cautions)

    def save(
        self,
        path: Path,
        progress: Progress,
        inputs: Iterable[Path] = (),
        watch: Callable[[ScoredBatch], None] | None = None,
    ) -> Tally:
        """Write every row as typed, followed by ADDED_COLUMNS. The file appears whole or never.

        Programs read it too, so only its notes are in the user's language.
        """
        self._band_language = ENGLISH
        stream, tally = self.stream, Tally()
        header = output_header(stream.header if any(stream.header) else stream.names, self.model)
        sheet_rows = _SHEET_CELLS_AT_ONCE // len(header) if path.suffix.lower() == ".xlsx" else 0
        with speaking(ENGLISH):
            outcome = [outcome_words(self.model)] * _names_its_time(self.model)

        def write_batch(scored: ScoredBatch) -> None:
            count = scored.batch.rows
            for rows in progress.slices(count, sheet_rows or count):
                constant = (pa.repeat(words, len(range(count)[rows])) for words in outcome)
                write([*_output(scored, rows), *constant, scored.reviews[rows]])

        with (
            write_table(path, header, stream.dialect, [stream.path, *inputs]) as write,
            ThreadPoolExecutor(1, "hfsdr-writing") as writer,
            closing(self.batches(progress)) as batches,
        ):
            written = writer.submit(progress.check)
            for scored in batches:
                tally += Tally.of(scored.scores, scored.is_patient)
                if watch:
                    watch(scored)
                written.result()  # so that a slow disk holds the reading back
                written = writer.submit(write_batch, scored)
            written.result()
        return tally

    def score(self, batch: Batch, progress: Progress) -> ScoredBatch:
        """Score one batch, with no question about its columns."""
        progress.check()
        column_at, lapses = self.facts.current(self.columns_of(batch))
        values, states = self._read(batch, column_at)
        findings = self.facts.of(column_at, lapses, values, ~batch.defective)
        scores = score_values(self.model, values, states, progress, findings.facts)
        notes = self._notes.of(scores, findings)
        if batch.defects:
            damaged = np.isin(np.arange(batch.rows), list(batch.defects))
            reasons = [
                defect.said_of(tr("This row")) for _, defect in sorted(batch.defects.items())
            ]
            plain = pc.replace_with_mask(notes.dictionary_decode(), damaged, pa.array(reasons))
            notes = plain.dictionary_encode()
        with speaking(self._band_language):
            added = equation_columns(scores) if self.model.is_published else ()
        is_patient = ~empty_rows(batch) if scores.too_blank.any() else np.ones(batch.rows, bool)
        is_patient[[row for row, defect in batch.defects.items() if defect in _NO_PATIENT]] = False
        return ScoredBatch(batch, is_patient, column_at, values, findings, scores, notes, added)


def output_header(header: Sequence[str], model: Model) -> list[str]:
    """Return the input's names, with any that would pass for ours set aside, and then ours."""
    names, added = list(header), ADDED_COLUMNS + EQUATION_COLUMNS * model.is_published
    added += (RISK_OF,) * _names_its_time(model) + (REVIEW,)
    for place, name in enumerate(names):
        if name.strip().casefold() in added:
            while name in names:
                name += "_input"
            names[place] = name
    return [*names, *added]


def save_template(model: Model, path: Path) -> None:
    """Write an empty table with a column for the patient and one for each input."""
    with write_table(path, ["patient", *map(template_heading, model.measurements)]):
        pass


def _names_its_time(model: Model) -> bool:
    outcome = model.card.outcome
    return not model.is_published and bool(outcome.within_days or outcome.timing)


def _output(scored: ScoredBatch, rows: slice) -> list[Cells]:
    scores = scored.scores
    return [
        *(column[rows] for column in scored.batch.columns),
        Numbers(scores.risks[rows], DECIMALS),
        pa.DictionaryArray.from_arrays(scores.predictions[rows] + 1, ["", "0", "1"]),
        pa.DictionaryArray.from_arrays(scores.statuses[rows], [status.word for status in Status]),
        *(column[rows] for column in (scored.notes, *scored.of_equation)),
    ]
