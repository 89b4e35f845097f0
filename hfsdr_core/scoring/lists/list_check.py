"""The check before a list is scored: how many rows will be, and what keeps the others out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hfsdr_core.language import listed, quoted
from hfsdr_core.progress import Progress
from hfsdr_core.schema.levels import plain_name
from hfsdr_core.schema.spelling import counted
from hfsdr_core.scoring.faults import Fault, blocking
from hfsdr_core.scoring.lists.batch import BatchScorer
from hfsdr_core.scoring.lists.patient_file import PatientFile
from hfsdr_core.scoring.matching.losses import Loss, LossGuard
from hfsdr_core.scoring.matching.match import Match
from hfsdr_core.scoring.matching.ticked_columns import TickedColumn, ticked_columns
from hfsdr_core.scoring.matching.unit_guard import Misfit, UnitGuard
from hfsdr_core.scoring.scores import Status, score_values


@dataclass(frozen=True)
class ListCheck:
    rows: int
    scored: int
    is_whole: bool  # whether these are all the file's rows, or only its first
    reasons: tuple[tuple[str, int], ...]  # why rows will not be scored, with how many for each
    misfits: tuple[Misfit, ...]
    losses: tuple[Loss, ...]
    ticked: tuple[TickedColumn, ...]

    def __str__(self) -> str:
        rows = counted(self.rows, "row")
        rows = rows if self.is_whole else f"the first {rows}"
        if self.scored == self.rows:
            return (
                f"All {'' if self.is_whole else 'of '}{rows} will be scored."
                if self.rows > 1
                else "The one row will be scored."
            )
        reasons = listed((f"{count:,} {reason}" for reason, count in self.reasons), 5)
        others = f" Not scored: {reasons}." if reasons else ""
        return f"{self.scored:,} of {rows} will be scored.{others}"


def check_list(file: PatientFile, matches: Sequence[Match], progress: Progress) -> ListCheck:
    """Score the rows that were looked at, and keep only the counts and the questions."""
    model, scorer = file.model, BatchScorer(file.model, file.stream, matches)
    units, losses = UnitGuard(model, matches, file.names), LossGuard(model, matches, file.names)
    reasons, rows, scored = Counter[str](), 0, 0
    for batch in file.head:
        values, states = scorer.read(batch)
        scores, sound = score_values(model, values, states, progress), ~batch.defective
        units.add(values, scores.faults)
        losses.add(scores.faults, ~sound, scorer.columns_of(batch))
        rows += batch.rows
        scored += int(np.count_nonzero(scores.statuses != Status.NOT_SCORED.value))
        faults = scores.faults[sound]
        # A row is counted once, for its first fault.
        refused = blocking(faults).any(axis=1)
        firsts = blocking(faults[refused]).argmax(axis=1)
        barred = np.isin(faults[refused, firsts], (Fault.OTHER_AGE, Fault.INELIGIBLE))
        for (place, is_barred), count in Counter(
            zip(firsts.tolist(), barred.tolist(), strict=True)
        ).items():
            shown = plain_name(model.measurements[place])
            words = (
                f"ruled out by {quoted(shown)}" if is_barred else f"with a bad value for {shown}"
            )
            reasons[words] += count
        reasons["with too many blanks"] += int((scores.too_blank[sound] & ~refused).sum())
        reasons["that cannot be read as a patient"] += len(batch.defects)
    return ListCheck(
        rows=rows,
        scored=scored,
        is_whole=file.is_whole,
        reasons=tuple((+reasons).most_common()),
        misfits=(*scorer.doubts(), *units.misfits()),
        losses=tuple(losses.losses()),
        ticked=tuple(ticked_columns(model, matches, file.stream)),
    )
