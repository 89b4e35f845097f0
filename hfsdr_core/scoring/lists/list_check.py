"""The check before a list is scored: how many rows will be, and what keeps the others out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hfsdr_core.language import marked, tr, translated, trn
from hfsdr_core.progress import Progress
from hfsdr_core.questions import Question
from hfsdr_core.schema.levels import plain_name
from hfsdr_core.scoring.faults import Fault, blocking
from hfsdr_core.scoring.lists.patient_file import PatientFile
from hfsdr_core.scoring.matching.match import Match
from hfsdr_core.scoring.matching.missing_columns import missing_columns
from hfsdr_core.scoring.review.reasons import Review
from hfsdr_core.scoring.scores import Status

_RULED_OUT = marked("Ruled out by {name:quoted}: {count}.")
_BAD_VALUE = marked("With a bad value for {name:quoted}: {count}.")
_TOO_BLANK = marked("With too many blanks: {count}.")
_DAMAGED = marked("Not readable as a patient: {count}.")
_GONE = marked("Dead or left: {count}.")
_MOST_REASONS = 5


@dataclass(frozen=True)
class ListCheck:
    rows: int  # that are patients
    scored: int
    is_whole: bool  # whether these are all the file's rows, or only its first
    reasons: tuple[str, ...]  # why rows will not be scored, the commonest first
    questions: tuple[Question, ...]
    also_read: tuple[str, ...]  # sentences on the columns that are no input's
    has_dates: bool  # beside any readings

    def __str__(self) -> str:
        rows = self.rows
        if not self.is_whole:
            count = tr("{scored} of the first {rows} rows will be scored.", **vars(self))
        elif self.scored == rows:
            count = trn("The one row will be scored.", "All {count} rows will be scored.", rows)
        else:
            count = trn(
                "The one row cannot be scored.",
                "{scored} of {count} rows will be scored.",
                rows,
                scored=self.scored,
            )
        return " ".join([count, *self.reasons[:_MOST_REASONS]])


def check_list(file: PatientFile, matches: Sequence[Match], progress: Progress) -> ListCheck:
    """Score the rows that were looked at, and keep only the counts and the questions."""
    model, scorer = file.model, file.head_scorer(matches)
    guard, reasons, rows, scored = scorer.new_guard(), Counter[tuple[str, str]](), 0, 0
    for batch in file.head:
        found = scorer.score(batch, progress)
        scores, damaged = found.scores, batch.defective
        guard.add(found.values, scores.faults, found.unread, found.column_at)
        rows += int(np.count_nonzero(found.is_patient))
        scored += int(np.count_nonzero(scores.statuses != Status.NOT_SCORED.value))
        gone = scores.reviews.levels == Review.GONE.value
        sound = ~found.unread & ~gone
        faults = scores.faults[sound]
        reasons[_GONE, ""] += int(gone.sum())
        # A row is counted once, for its first fault.
        refused = blocking(faults).any(axis=1)
        firsts = blocking(faults[refused]).argmax(axis=1)
        barred = np.isin(faults[refused, firsts], (Fault.OTHER_AGE, Fault.INELIGIBLE))
        for (place, is_barred), count in Counter(zip(firsts, barred, strict=True)).items():
            name = translated(plain_name(model.measurements[place]))
            reasons[_RULED_OUT if is_barred else _BAD_VALUE, name] += count
        reasons[_TOO_BLANK, ""] += int((scores.too_blank[sound] & ~refused).sum())
        reasons[_DAMAGED, ""] += int((damaged & found.is_patient).sum())
    said = (tr(why, name=name, count=count) for (why, name), count in (+reasons).most_common())
    questions = (*missing_columns(file.finder, matches), *guard.questions())
    also = tuple(scorer.facts.sentences()), bool(scorer.facts.dates)
    return ListCheck(rows, scored, file.is_whole, tuple(said), questions, *also)
