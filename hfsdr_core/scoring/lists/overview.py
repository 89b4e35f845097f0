"""What a screen can show of a scored file, however long it is: counts, and a bounded list."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.formats.batches import Batch
from hfsdr_core.progress import Progress
from hfsdr_core.scoring.lists.batch import BatchScorer
from hfsdr_core.scoring.lists.naming import patient_name
from hfsdr_core.scoring.lists.patient_file import PatientFile
from hfsdr_core.scoring.lists.tally import Tally
from hfsdr_core.scoring.matching.match import Match
from hfsdr_core.scoring.patient.figures import range_text
from hfsdr_core.scoring.patient.result import Answer
from hfsdr_core.scoring.patient.worked_out import answer_in
from hfsdr_core.scoring.review.facts import asked_for
from hfsdr_core.scoring.review.reasons import Review
from hfsdr_core.scoring.scores import NO_VERDICT, Status

_MOST_ROWS, _MOST_CELLS = 100_000, 2_000_000


@dataclass(frozen=True, eq=False)
class Listing:
    """Scored rows, in the file's order."""

    numbers: Integers  # of the rows under the header, from 1
    risks: Floats
    low: Floats
    high: Floats
    predictions: Integers
    statuses: Integers
    no_threshold: Flags
    reviews: Integers
    notes: pa.StringArray
    bands: pa.StringArray  # a published equation's; empty for any other model
    cells: tuple[pa.StringArray, ...]

    def risk_words(self, row: int, limits: Sequence[float]) -> str:
        """Return a row's risk as the form shows it: an open verdict has a range and no figure."""
        if self.statuses[row] == Status.NOT_SCORED:
            return ""
        undecided = self.predictions[row] == NO_VERDICT and not self.no_threshold[row]
        low, high = (self.low, self.high) if undecided else (self.risks, self.risks)
        return range_text(low[row], high[row], *limits)


@dataclass(frozen=True, eq=False)
class Overview:
    """The counts of a scored file, with as many of its rows as a screen can list."""

    tally: Tally
    listing: Listing  # of a long file, the highest risks and the first rows without a verdict

    @property
    def complete(self) -> bool:
        return len(self.listing.numbers) == self.tally.rows


def survey(scorer: BatchScorer, progress: Progress, most_rows: int = _MOST_ROWS) -> Overview:
    most = min(most_rows, _MOST_CELLS // len(scorer.stream.names))
    tally, kept = Tally(), []
    with closing(scorer.batches(progress)) as batches:
        for scored in batches:
            s = scored.scores
            numbers = tally.rows + 1 + np.arange(scored.batch.rows)
            columns: list[object] = [numbers, s.risks, s.low, s.high, s.predictions, s.statuses]
            bands = scored.of_equation[0] if scored.of_equation else pa.repeat("", len(numbers))
            columns += [
                s.no_threshold,
                s.reviews.levels,
                *(each.cast(pa.string()) for each in (scored.notes, bands)),
            ]
            columns += scored.batch.columns
            kept.append(pa.table(columns, names=list(map(str, range(len(columns))))))
            tally += Tally.of(s)
            if sum(map(len, kept)) > 2 * most:
                kept = [_most_pressing(pa.concat_tables(kept), most)]
    rows = [each.combine_chunks() for each in _most_pressing(pa.concat_tables(kept), most).columns]
    figures = (each.to_numpy(zero_copy_only=False) for each in rows[:8])
    numbers, risks, low, high, predictions, statuses, no_threshold, reviews = figures
    listing = Listing(
        numbers=numbers,
        risks=risks,
        low=low,
        high=high,
        predictions=predictions,
        statuses=statuses,
        no_threshold=no_threshold,
        reviews=reviews,
        notes=rows[8],
        bands=rows[9],
        cells=tuple(rows[10:]),
    )
    return Overview(tally, listing)


def row_for_form(
    file: PatientFile, matches: Sequence[Match], listing: Listing, row: int, naming: Sequence[int]
) -> tuple[str, list[Answer]]:
    """Return a listed patient's name, and an answer for each input that gives the same result."""
    batch = Batch(tuple(column[row : row + 1] for column in listing.cells), 1)
    column_at = partial(file.stream.column, batch=batch)
    name = patient_name({file.names[at]: listing.cells[at][row].as_py() for at in naming})
    pairs = zip(asked_for(file.model), (*matches, *file.beside), strict=True)
    return name or f"Row {listing.numbers[row]:,}", [answer_in(*pair, column_at) for pair in pairs]


def _most_pressing(rows: pa.Table, most: int) -> pa.Table:
    if len(rows) <= most:
        return rows
    risks = rows.column(1).to_numpy()
    urgency = np.nan_to_num(risks)
    is_open = (rows.column(4).to_numpy() == NO_VERDICT) & ~rows.column(6).to_numpy()
    urgency[np.flatnonzero(is_open)[: most // 10]] = 2
    urgency += 2 * (rows.column(7).to_numpy() == Review.URGENT) + (
        rows.column(7).to_numpy() == Review.HIGH
    )
    return rows.take(np.sort(np.argpartition(-urgency, most)[:most]))
