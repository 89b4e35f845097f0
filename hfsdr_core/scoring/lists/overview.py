"""What a screen can show of a scored file, however long it is: counts, and a bounded list."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pyarrow as pa

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.language import formatted, listed, marked, tr, translated
from hfsdr_core.model.card import Input
from hfsdr_core.model.equations.inputs import INPUTS
from hfsdr_core.model.equations.published import nominal_input
from hfsdr_core.model.model import Model
from hfsdr_core.progress import Progress
from hfsdr_core.schema.levels import is_yes_no, level_meanings, plain_name
from hfsdr_core.scoring.faults import Fault
from hfsdr_core.scoring.lists.batch import BatchScorer, ScoredBatch
from hfsdr_core.scoring.lists.phrases import corrected
from hfsdr_core.scoring.lists.worded_columns import short_reasons
from hfsdr_core.scoring.lists.work_lists import WorkList, memberships, pressing
from hfsdr_core.scoring.matching.match import Match
from hfsdr_core.scoring.matching.working_out import read_input
from hfsdr_core.scoring.patient.figures import range_text
from hfsdr_core.scoring.patient.wording import limits_of
from hfsdr_core.scoring.review.facts import asked_for, known_of
from hfsdr_core.scoring.review.reasons import Review
from hfsdr_core.scoring.scores import NO_VERDICT, Status

_MOST_ROWS, _MOST_CELLS = 100_000, 2_000_000
_TAKES = {
    "statin": (marked("No statin."), marked("On a statin.")),
    "bp_treated": (marked("No pressure medicine."), marked("On pressure medicine.")),
}
_NO_USE_IN_A_TEST = (Review.KNOWN_DISEASE, Review.OUT_OF_SCOPE)


@dataclass(frozen=True, eq=False)
class Listing:
    """Scored patients, in the file's order. Each array has a row for each."""

    numbers: Integers  # of the rows under the header, from 1
    lists: Integers  # a bit for each `WorkList`
    pressing: Floats
    risks: Floats
    shown: Floats  # (rows, 2) the risk twice or, for an open verdict, the ends of its range
    pressures: Floats  # (rows, 2)
    takes: Floats  # (rows, 2) a statin and pressure medicine: 1, 0 or NaN
    unmeasured: Integers  # (rows, bytes) a bit for each input that is wanted and not known
    decisive: Flags  # whether measuring those could change the verdict
    reasons: pa.StringArray
    notes: pa.StringArray
    bands: pa.StringArray  # a published equation's; empty for any other model
    cells: pa.RecordBatch  # as typed


@dataclass(frozen=True, eq=False)
class Overview:
    """The counts of a scored file, with as many of its patients as a screen can list."""

    model: Model
    counts: Integers  # of each `WorkList`
    knows_treatment: bool
    listing: Listing  # of a long file, the most pressing of each list

    def title(self, which: WorkList) -> str:
        return which.title(self.knows_treatment)

    def rows_of(self, which: WorkList) -> Integers:
        """Return the rows of the listing that are on a list, the most pressing first."""
        listing = self.listing
        rows = np.flatnonzero(which.has(listing.lists))
        first = listing.decisive[rows] & (which is WorkList.TESTS)
        return rows[np.lexsort((-listing.pressing[rows], ~first))]

    def risk(self, row: int) -> str:
        """Return a row's risk as the form shows it: an open verdict has a range and no figure."""
        low, high = self.listing.shown[row]
        return "" if np.isnan(low) else range_text(low, high, *limits_of(self.model))

    def pressure(self, row: int) -> str:
        upper, lower = (
            "" if np.isnan(x) else formatted(x, ".0f") for x in self.listing.pressures[row]
        )
        return f"{upper}/{lower}" if lower else upper

    def treatment(self, row: int) -> str:
        pairs = zip(_TAKES.values(), self.listing.takes[row], strict=True)
        return " ".join(tr(words[int(takes)]) for words, takes in pairs if not np.isnan(takes))

    def needs(self, row: int) -> str:
        """Return what is to be measured or asked."""
        places = np.flatnonzero(np.unpackbits(self.listing.unmeasured[row]))
        return listed((translated(plain_name(self.model.measurements[at])) for at in places), 8)

    def reason(self, row: int, which: WorkList) -> str:
        """Return why a patient is on a list, in one short sentence."""
        if which is not WorkList.TESTS:
            return self.listing.reasons[row].as_py()
        if self.listing.decisive[row]:
            return tr("It could change the verdict.")
        return tr("It would complete the record.")


class Survey:
    """Gathers an `Overview` from a list's batches as they are scored."""

    def __init__(self, scorer: BatchScorer, most_rows: int = _MOST_ROWS) -> None:
        self._model, self._most = (
            scorer.model,
            min(most_rows, _MOST_CELLS // len(scorer.stream.names)),
        )
        self._treatments = [_treatment(scorer, name) for name in _TAKES]
        self._counts, self._rows = np.zeros(len(WorkList), int), 0
        self._kept: list[Listing] = []

    def add(self, scored: ScoredBatch) -> None:
        listing = self._listing(scored)
        if not scored.is_patient.all():
            listing = _taken(listing, np.flatnonzero(scored.is_patient))
        self._counts += [np.count_nonzero(each.has(listing.lists)) for each in WorkList]
        self._rows += scored.batch.rows
        self._kept.append(listing)
        if sum(len(each.numbers) for each in self._kept) > 2 * self._most:
            self._kept = [self._most_pressing()]

    def overview(self) -> Overview:
        is_known = self._treatments[0][1].column is not None
        return Overview(self._model, self._counts, is_known, self._most_pressing())

    def _most_pressing(self) -> Listing:
        """Join what is kept, less the least pressing of the lists that have over their share."""
        listing = Listing(
            *(_joined([getattr(each, f.name) for each in self._kept]) for f in fields(Listing))
        )
        if self._counts[WorkList.ALL] <= self._most:
            return listing
        kinds = 2 * listing.lists + listing.decisive
        present = np.flatnonzero(np.bincount(kinds))
        kept, share = [], max(self._most // len(present), 1)
        for rows in (np.flatnonzero(kinds == kind) for kind in present):
            last = min(share, len(rows)) - 1
            kept.append(rows[np.argpartition(-listing.pressing[rows], last)[:share]])
        return _taken(listing, np.sort(np.concatenate(kept)))

    def _listing(self, scored: ScoredBatch) -> Listing:
        scores, reviews, count = scored.scores, scored.scores.reviews, scored.batch.rows
        known = known_of(self._model, scored.values, scores.faults, scored.findings.facts)
        statin, medicine = (_yeses(*each, scored) for each in self._treatments)
        unmeasured = scores.faults == Fault.BLANK.value
        for place, doubted in scored.findings.doubted.items():
            unmeasured[:, place] &= ~doubted
        waiting = unmeasured.any(axis=1) & ~np.isin(reviews.levels, _NO_USE_IN_A_TEST)
        waiting &= ~scores.screening.excluded if scores.screening else True
        is_open = (reviews.to_measure >= 0) | (scores.statuses == Status.NOT_SCORED.value)
        lists = memberships(scored, waiting, statin, medicine)
        undecided = (scores.predictions == NO_VERDICT) & ~scores.no_threshold
        ends = [np.where(undecided, end, scores.risks) for end in (scores.low, scores.high)]
        bands = scored.of_equation[0] if scored.of_equation else pa.repeat("", count)
        columns = scored.batch.columns
        return Listing(
            numbers=self._rows + 1 + np.arange(count),
            lists=lists,
            pressing=pressing(scored, known, lists, statin, ends[1]),
            risks=scores.risks,
            shown=np.column_stack(ends),
            pressures=np.column_stack([known["sbp"], known["dbp"]]),
            takes=np.column_stack([statin, medicine]),
            unmeasured=np.packbits(unmeasured, axis=1),
            decisive=waiting & is_open & (reviews.levels == Review.CHECK.value),
            reasons=short_reasons(scores).cast(pa.string()),
            notes=scored.notes.cast(pa.string()),
            bands=bands.cast(pa.string()),
            cells=pa.record_batch(list(columns), names=list(map(str, range(len(columns))))),
        )


def survey(scorer: BatchScorer, progress: Progress, most_rows: int = _MOST_ROWS) -> Overview:
    """Score a list, and keep what a screen can show of it."""
    gathered = Survey(scorer, most_rows)
    with closing(scorer.batches(progress)) as batches:
        for scored in batches:
            gathered.add(scored)
    return gathered.overview()


def _treatment(scorer: BatchScorer, name: str) -> tuple[Input, Match]:
    """Return where a list says who takes a medicine, whether or not the model asks."""
    usual = nominal_input(INPUTS[name], True)
    for needed, match in zip(asked_for(scorer.model), scorer.all_matches, strict=False):
        own = needed.measurement
        if own.quantity == usual.measurement.quantity and own.levels and is_yes_no(own):
            return needed, match
    found = scorer.finder.find(usual.measurement)
    return usual, corrected([found], scorer.grouping.corrections)[0]


def _yeses(needed: Input, match: Match, scored: ScoredBatch) -> Floats:
    if match.column is None:
        return np.full(scored.batch.rows, np.nan)
    column, cells = read_input(needed, match, scored.column_at)
    no = level_meanings(needed.measurement).index("no")
    return np.abs(cells.usable - no).take(column.codes)


def _taken(listing: Listing, rows: Integers) -> Listing:
    arrays = vars(listing).values()
    return Listing(
        *(each[rows] if isinstance(each, np.ndarray) else each.take(rows) for each in arrays)
    )


def _joined(parts: Sequence[Any]) -> Any:
    if isinstance(parts[0], np.ndarray):
        return np.concatenate(parts)
    return (
        pa.concat_batches(parts)
        if isinstance(parts[0], pa.RecordBatch)
        else pa.concat_arrays(parts)
    )
