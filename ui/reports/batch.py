"""The recall list: who is at or above the threshold, and who is not known to be below it."""

import re
from collections.abc import Sequence
from datetime import datetime

import numpy as np

from hfsdr_core.arrays import Flags
from hfsdr_core.evaluation.summary import chance_warning
from hfsdr_core.language import shortened, tr
from hfsdr_core.scoring.lists.overview import Overview
from hfsdr_core.scoring.lists.patient_file import PatientFile
from hfsdr_core.scoring.patient import wording
from hfsdr_core.scoring.review.reasons import Review
from hfsdr_core.scoring.scores import Status
from ui.reports.pages import Printout, fill_template

MOST_PATIENTS = 1000  # about twenty pages
MOST_OTHERS = 250  # of those without a verdict, and of those who were not scored
_ASSUMPTION = re.compile(r"Assumed no .+?\.(?!\S)")
_ADDRESS = re.compile(r" \(eq:[^)]*\)")  # It is for the command line.


def batch_printout(file: PatientFile, overview: Overview, naming: Sequence[int]) -> Printout:
    model, listing = file.model, overview.listing
    limits, threshold = wording.limits_of(model), wording.threshold_words(model)
    places = naming or range(min(3, len(file.names)))
    is_urgent = listing.reviews == Review.URGENT
    is_left = ~is_urgent & (listing.reviews != Review.GONE)
    is_above = is_left & ((listing.reviews == Review.HIGH) | listing.no_threshold)
    is_unscored = is_left & ~is_above & (listing.statuses == Status.NOT_SCORED.value)
    is_open = is_left & ~is_above & ~is_unscored & (listing.reviews == Review.CHECK)

    assumptions: dict[str, str] = {}  # Each is said once, and a line has only its mark.

    def brief(notes: str | None) -> str:
        def mark(found: re.Match[str]) -> str:
            return assumptions.setdefault(found[0], f"[{len(assumptions) + 1}]")

        return _ADDRESS.sub("", _ASSUMPTION.sub(mark, notes or ""))

    def lines(chosen: Flags, most: int) -> list[tuple[object, ...]]:
        rows = np.flatnonzero(chosen)
        rows = rows[np.argsort(-listing.risks[rows], kind="stable")][:most]
        columns = [listing.cells[place].take(rows).to_pylist() for place in places]
        return list(
            zip(
                listing.numbers[rows].tolist(),
                ([shortened(cell, 40) for cell in cells] for cells in zip(*columns, strict=True)),
                (listing.risk_words(row, limits) for row in rows.tolist()),
                listing.bands.take(rows).to_pylist(),
                map(brief, listing.notes.take(rows).to_pylist()),
                strict=True,
            )
        )

    others = (is_open, overview.tally.undecided), (is_unscored, overview.tally.not_scored)
    title = "Recall list" if threshold else "Patients, by risk"
    html = fill_template(
        "batch.html",
        when=f"{datetime.now():%Y-%m-%d %H:%M}",
        file=file.path.name,
        outcome=wording.outcome_words(model),
        threshold=threshold,
        title=title,
        warning=chance_warning(model.card.own_evidence),
        tally=overview.tally,
        names=[file.names[place] for place in places],
        urgent=lines(is_urgent, MOST_PATIENTS),
        counts=[max(each.sum(), whole * (not overview.complete)) for each, whole in others],
        patients=lines(is_above, MOST_PATIENTS),
        undecided=lines(is_open, MOST_OTHERS),
        unscored=lines(is_unscored, MOST_OTHERS),
        assumptions=assumptions,
        model=wording.model_words(model),
        population=wording.population_words(model),
        disclaimer=tr(wording.DISCLAIMER),
    )
    return Printout(title, wording.model_words(model), html)
