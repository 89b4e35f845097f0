"""What a screen can show of a scored file, however long it is: counts, and a bounded list."""

from contextlib import closing
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.progress import Progress
from hfsdr_core.scoring.batch import BatchScorer
from hfsdr_core.scoring.tally import Tally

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
    notes: pa.StringArray
    cells: tuple[pa.StringArray, ...]


@dataclass(frozen=True, eq=False)
class Overview:
    tally: Tally
    listing: Listing  # of a long file, the highest risks and the first rows without one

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
            columns = [numbers, s.risks, s.low, s.high, s.predictions, s.statuses, scored.notes]
            columns += scored.batch.columns
            kept.append(pa.table(columns, names=list(map(str, range(len(columns))))))
            tally += Tally.of(s)
            if sum(map(len, kept)) > 2 * most:
                kept = [_most_pressing(pa.concat_tables(kept), most)]
    rows = [each.combine_chunks() for each in _most_pressing(pa.concat_tables(kept), most).columns]
    numbers, risks, low, high, predictions, statuses = (each.to_numpy() for each in rows[:6])
    listing = Listing(numbers, risks, low, high, predictions, statuses, rows[6], tuple(rows[7:]))
    return Overview(tally, listing)


def _most_pressing(rows: pa.Table, most: int) -> pa.Table:
    if len(rows) <= most:
        return rows
    risks = rows.column(1).to_numpy()
    urgency = np.nan_to_num(risks)
    urgency[np.flatnonzero(np.isnan(risks))[: most // 10]] = 1
    return rows.take(np.sort(np.argpartition(-urgency, most)[:most]))
