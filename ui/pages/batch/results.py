"""A scored file: how many are on each work list, and the patients of the one that is showing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.language import formatted, tr
from hfsdr_core.scoring.lists.overview import Overview
from hfsdr_core.scoring.lists.patient_file import PatientFile
from hfsdr_core.scoring.lists.work_lists import WorkList
from hfsdr_core.scoring.patient.wording import DISCLAIMER, outcome_words
from ui.jobs import JobRunner
from ui.widgets.cards import Symbol
from ui.widgets.controls import Choice, button
from ui.widgets.layout import STRETCH, column, row
from ui.widgets.table import TableView, ViewColumn
from ui.widgets.text import Label

# The lists that call for action, each with its icon and that icon's colour.
_TILES = {
    WorkList.URGENT: ("urgent", "danger"),
    WorkList.UNTREATED: ("warning", "warning"),
    WorkList.ILL: ("pulse", "accent_text"),
    WorkList.TESTS: ("data", "accent_text"),
    WorkList.CHECK: ("info", "accent_text"),
}
_MOST_TYPED = 60  # of the file's other columns; the saved file has them all


class _Tile(QPushButton):
    def __init__(self, title: str, count: int, icon: str, ink: str) -> None:
        super().__init__()
        self.setProperty("kind", "step")
        self.setCheckable(True)
        self.setAutoDefault(True)
        self.setAccessibleName(tr("{title}: {count}", title=title, count=count))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        symbol = Symbol(icon, 20)
        symbol.ink = ink if count else "faint"
        figure = row(Label(formatted(count), "figure", wrap=False), STRETCH, symbol)
        self._lines = column(figure, Label(title), STRETCH, spacing=0)
        self._lines.setContentsMargins(12, 6, 10, 8)
        self.setLayout(self._lines)

    def minimumSizeHint(self) -> QSize:
        return self._lines.minimumSize()


@dataclass(frozen=True, eq=False)
class _Worded:
    """A column of text that is written only for the rows that come into sight."""

    rows: Integers
    words: Callable[[int], str]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, place: int) -> str:
        return self.words(int(self.rows[place]))


class BatchResults(QWidget):
    """Opens on the list `showing`, or else on the first that has anyone to act on."""

    row_opened = Signal(int)  # of the listing
    list_changed = Signal()

    def __init__(
        self,
        file: PatientFile,
        overview: Overview,
        naming: Sequence[int],
        jobs: JobRunner,
        showing: WorkList | None = None,
    ) -> None:
        super().__init__()
        self._names, self._overview, self._naming = file.names, overview, naming
        counts = overview.counts
        self.tiles = {
            each: _Tile(overview.title(each), counts[each], *look) for each, look in _TILES.items()
        }
        for each, tile in self.tiles.items():
            tile.clicked.connect(partial(self.show_list, each))
        titles = {
            tr("{title}: {count}", title=overview.title(each), count=counts[each]): each
            for each in WorkList
            if counts[each] or each in (*_TILES, WorkList.ALL)
        }
        self.choice = Choice(tr("The list that is showing"), titles)
        self.choice.activated.connect(self._show_chosen)
        self.purpose = Label(role="muted")
        self.phrases_button = button(tr("Phrases…"), kind="quiet")
        self.naming_button = button(tr("Columns…"), kind="quiet")
        self.open_button = button(tr("Open in the form"), self._open_current, "quiet")
        self.table = TableView(tr("Scored patients"), jobs)
        self.table.setMinimumHeight(100)
        self.table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.table.row_activated.connect(self._open_current)
        actions = self.phrases_button, self.naming_button, self.open_button
        outcome = tr("The risk is that of {outcome}.", outcome=outcome_words(file.model))
        self.setLayout(
            column(
                row(*((tile, 1) for tile in self.tiles.values()), spacing=8),
                row(self.choice, (self.purpose, 1), row(*actions, spacing=0)),
                (self.table, 1),
                Label(f"{outcome} {tr(DISCLAIMER)}", "small"),
                spacing=8,
            )
        )
        # From the table, one press goes back to the choice of a list.
        turns = (*self.tiles.values(), self.choice, self.table, *actions[::-1])
        for first, second in pairwise(turns):
            QWidget.setTabOrder(first, second)
        filled = (each for each in (showing, *_TILES) if each is not None and counts[each])
        self.show_list(next(filled, WorkList.ALL))

    def show_list(self, which: WorkList) -> None:
        self.showing, self.rows = which, self._overview.rows_of(which)
        for each, tile in self.tiles.items():
            tile.setChecked(each is which)
        self.choice.set_value(which)
        said = which.purpose if len(self.rows) else tr("Nobody is on this list.")
        if len(self.rows) < self._overview.counts[which]:
            said = tr(
                "Only the first {count} are listed. The saved file has them all.",
                count=len(self.rows),
            )
        self.purpose.setText(said)
        self.table.set_columns(self._columns())
        self.table.selectRow(0)
        self.open_button.setEnabled(self.has_patients)
        self.list_changed.emit()

    @property
    def has_patients(self) -> bool:
        """Tell whether the list that is showing has anyone who can be called in."""
        return len(self.rows) > 0 and self.showing is not WorkList.GONE

    def _show_chosen(self) -> None:
        self.show_list(self.choice.value)

    def _open_current(self) -> None:
        if (current := self.table.current_row) is not None:
            chosen = int(self.rows[current])
            if not WorkList.GONE.has(self._overview.listing.lists[chosen]):
                self.row_opened.emit(chosen)

    def _columns(self) -> list[ViewColumn]:
        overview, rows, which = self._overview, self.rows, self.showing
        listing, reasons = overview.listing, partial(overview.reason, which=which)

        def typed(places: Sequence[int]) -> list[ViewColumn]:
            return [ViewColumn(self._names[at], listing.cells[at].take(rows)) for at in places]

        def worded(
            title: str, words: Callable[[int], str], key: Floats | Integers
        ) -> list[ViewColumn]:
            """Return a column that is sorted by `key`, or none if that is never known."""
            own = ViewColumn(title, _Worded(rows, words), str, sort_by=key[rows])
            return [own] * (not np.isnan(key[rows]).all())

        needs = worded(tr("Needed"), overview.needs, listing.unmeasured[:, 0])
        bands = ViewColumn(tr("Band"), listing.bands.take(rows), sort_by=listing.pressing[rows])
        treatments = np.fmax(listing.takes[:, 0] * 2, listing.takes[:, 1])
        others = [at for at in range(len(self._names)) if at not in self._naming]
        # Who they are comes first, and the rest of what names them after what to do about them.
        return [
            *typed(self._naming[:2]),
            *needs * (which is WorkList.TESTS),
            *worded(tr("Risk"), overview.risk, listing.risks),
            *worded(tr("Pressure"), overview.pressure, listing.pressures[:, 0]),
            ViewColumn(tr("Reason"), _Worded(rows, reasons), str, sort_by=-np.arange(len(rows))),
            *worded(tr("Treatment"), overview.treatment, treatments),
            *[bands] * overview.model.is_published,
            *typed(self._naming[2:]),
            ViewColumn(tr("Notes"), listing.notes.take(rows)),
            ViewColumn(tr("Row"), listing.numbers[rows], formatted),
            *typed(others[:_MOST_TYPED]),
        ]
