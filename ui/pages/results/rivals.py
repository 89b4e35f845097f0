"""Whether the model is better than the scores that the clinic could use already."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from hfsdr_core.language import tr
from hfsdr_core.model.card import ModelCard
from hfsdr_core.report import rivals
from ui.plots.appraisal import draw_rival_benefit
from ui.plots.card import PlotCard
from ui.responsiveness import in_turn
from ui.widgets.cards import Card
from ui.widgets.controls import button
from ui.widgets.layout import STRETCH, Abreast, column, holder
from ui.widgets.table import TableCard, text_columns
from ui.widgets.text import Label


def rivals_panel(card: ModelCard, go_to_data: Callable[[], object]) -> QWidget:
    """Return the comparisons or, if there are none, the way to get one."""
    if rivals.scores(card):
        first: QWidget = RivalsPanel(card)
    else:
        first = none = Card(
            tr("Nothing to compare it with"),
            tr(
                "If a column holds the score that you use now, go to Data, set its use to “A score "
                "to compare with”, and train again."
            ),
        )
        none.add_action(button("Go to Data", go_to_data))
    parts = [first]
    if sentences := rivals.omission_words(card):
        parts.append(omitted := Card(tr("Published equations that were not compared")))
        omitted.body.addWidget(Label("\n".join(sentences)))
    return holder(column(*parts, STRETCH, spacing=14))


class RivalsPanel(QWidget):
    def __init__(self, card: ModelCard) -> None:
        super().__init__()
        self._card, found = card, rivals.scores(card)
        self.overview = TableCard(
            "Is it better than what you could use now?",
            tr("The difference is the model's AUC minus the score's, with its 95% interval."),
            fit_rows=len(found),
        )
        self.overview.table.set_columns(text_columns(rivals.HEADINGS, rivals.rival_rows(card)))
        self.overview.table.row_selected.connect(self._show_rival)
        self.detail = TableCard("Side by side", fit_rows=6)
        self.remarks = Label(role="small")
        self.detail.body.addWidget(self.remarks)
        self.benefit = PlotCard(tr("Decision curves"), height=260)
        parts = self.overview, Abreast((self.detail, 3), (self.benefit, 2)), STRETCH
        self.setLayout(column(*parts, spacing=14))
        in_turn(self, partial(self.overview.table.select_row, 0))  # all at once would be a stall

    def _show_rival(self, row: int) -> None:
        rival = rivals.scores(self._card)[row]
        self.detail.title.setText(f"Beside {rivals.rival_name(rival)}")
        self.detail.table.set_columns(
            text_columns(rivals.SIDE_HEADINGS, rivals.side_by_side(rival))
        )
        self.remarks.setText(" ".join(rivals.remarks(self._card, rival)))
        self.benefit.display(draw_rival_benefit, rival)
