"""A scored file: the counts, the spread of risks, and the patients."""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np
import pyarrow as pa
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from hfsdr_core.language import tr
from hfsdr_core.schema.spelling import counted
from hfsdr_core.scoring.lists.overview import Listing, Overview
from hfsdr_core.scoring.lists.patient_file import PatientFile
from hfsdr_core.scoring.patient.wording import DISCLAIMER, limits_of, outcome_words
from hfsdr_core.scoring.review.reasons import Review
from hfsdr_core.scoring.scores import NO_VERDICT, Status
from ui.jobs import JobRunner
from ui.plots.base import Plot
from ui.plots.batch import draw_risks
from ui.responsiveness import in_turn
from ui.widgets.cards import Card, Stat
from ui.widgets.controls import button
from ui.widgets.layout import column, row
from ui.widgets.table import TableView, ViewColumn
from ui.widgets.text import Label

_STATUS_WORDS = {
    Status.OK: "complete",
    Status.UNUSUAL: "unusual",
    Status.IMPUTED: "with blanks",
    Status.NOT_SCORED: "not scored",
}
_MOST_TYPED = 60  # of the file's other columns; the saved file has them all
_VERDICTS = "–", "Below", "At or above"  # by prediction, from NO_VERDICT


class BatchResults(QWidget):
    row_opened = Signal(int)

    def __init__(
        self, file: PatientFile, overview: Overview, naming: Sequence[int], jobs: JobRunner
    ) -> None:
        super().__init__()
        tally, listing = overview.tally, overview.listing
        threshold = file.model.card.threshold
        counts = QGridLayout()
        counts.setSpacing(10)
        for across in (0, 1):
            counts.setColumnStretch(across, 1)
        groups = {
            "At or above threshold": tally.above,
            "Below threshold": tally.below,
            "No verdict": tally.undecided + tally.no_threshold,
        }
        if not limits_of(file.model):
            groups = {"Scored": tally.rows - tally.not_scored}
        for at, (caption, count) in enumerate((groups | {"Not scored": tally.not_scored}).items()):
            counts.addWidget(Stat(caption, f"{count:,}"), *divmod(at, 2))
        spread = Card()
        spread.setMinimumHeight(176)

        plot = cache(Plot)  # made in one turn, and drawn in the next

        def draw() -> None:
            plot().setAccessibleName("Histogram of the risks")
            plot().display(draw_risks, tally, threshold)
            spread.body.addWidget(plot())

        in_turn(spread, plot)
        in_turn(spread, draw)

        statuses = (f"{tally.statuses[status]:,} {_STATUS_WORDS[status]}" for status in Status)
        summary = (
            f"Risk of {outcome_words(file.model)}, for {counted(tally.rows, 'row')}: "
            f"{', '.join(statuses)}."
        )
        if not overview.complete:
            summary += (
                f" Listed are {len(listing.numbers):,}: the highest risks and the first "
                "without a verdict. The saved file has every row."
            )
        self.summary = Label(summary, "muted")
        self.table = TableView("Scored patients", jobs)
        self.table.setMinimumHeight(200)
        self.table.set_columns(_columns(file, listing, naming))
        self.table.sort_by(2 + len(naming), descending=True)
        top = row((counts, 2), (spread, 3), spacing=10)
        self.naming_button = button("Columns…", kind="quiet")
        self.naming_button.setAccessibleName("Choose the columns of the recall list")
        self.open_button = button("Open in the form", self._open_current, "quiet")
        self.open_button.setEnabled(False)
        self.table.row_selected.connect(self._allow_opening)
        self.table.row_activated.connect(self.row_opened)
        above = row((self.summary, 1), self.open_button, self.naming_button)
        self.setLayout(column(top, above, (self.table, 1), Label(tr(DISCLAIMER), "small")))

    def _allow_opening(self) -> None:
        self.open_button.setEnabled(True)

    def _open_current(self) -> None:
        if (current := self.table.current_row) is not None:
            self.row_opened.emit(current)


def _columns(file: PatientFile, listing: Listing, naming: Sequence[int]) -> list[ViewColumn]:
    limits, published = limits_of(file.model), file.model.is_published

    risk = partial(listing.risk_words, limits=limits)
    verdicts = pa.array(_VERDICTS).take(listing.predictions - NO_VERDICT)
    statuses = pa.array([text.capitalize() for text in _STATUS_WORDS.values()]).take(
        listing.statuses
    )
    reviews = pa.array([each.title for each in Review]).take(listing.reviews)
    pressing = (
        np.nan_to_num(listing.risks) - listing.reviews - 10 * (listing.reviews == Review.GONE)
    )

    def typed(places: Sequence[int]) -> list[ViewColumn]:
        return [ViewColumn(file.names[place], listing.cells[place]) for place in places]

    return [
        ViewColumn("Row", listing.numbers, "{:,}", "Counted from the first row under the header"),
        *typed(naming),
        ViewColumn("Risk", np.arange(len(listing.risks)), risk, sort_by=listing.risks),
        ViewColumn(tr("Review"), reviews, sort_by=pressing),
        *[ViewColumn("Band", listing.bands, sort_by=listing.risks)] * (published and bool(limits)),
        *[ViewColumn("Threshold", verdicts, sort_by=listing.predictions)] * (not published),
        ViewColumn("Status", statuses, sort_by=listing.statuses),
        ViewColumn("Notes", listing.notes),
        *typed([place for place in range(len(file.names)) if place not in naming][:_MOST_TYPED]),
    ]
