"""A table of candidates from which one can be made the model."""

from collections.abc import Callable, Sequence

from hfsdr_core.language import tr
from hfsdr_core.model.record import Candidate, LeaderboardRow
from ui.widgets.controls import button
from ui.widgets.table import TableCard, ViewColumn

Choose = Callable[[Candidate], object]


class Picker(TableCard):
    def __init__(
        self,
        title: str,
        rows: Sequence[LeaderboardRow],
        columns: Sequence[ViewColumn],
        chosen: LeaderboardRow,
        choose: Choose,
    ) -> None:
        subtitle = tr("The figures are cross-validated. Your current model is in bold.")
        super().__init__(title, subtitle, fit_rows=10)
        self._rows, self._chosen, self._choose = rows, chosen, choose
        self.use_button = button("Use the selected model", self._use)
        self.add_action(self.use_button)
        self.table.set_columns(columns)
        self.table.set_emphasis([rows.index(chosen)])
        self.table.row_selected.connect(self._selected)
        self.table.row_activated.connect(self._use)
        self.table.select_row(rows.index(chosen))

    def _selected(self, row: int) -> None:
        self.use_button.setEnabled(self._rows[row] != self._chosen)

    def _use(self) -> None:
        if (row := self.table.current_row) is not None and self.use_button.isEnabled():
            self._choose(self._rows[row].candidate)
