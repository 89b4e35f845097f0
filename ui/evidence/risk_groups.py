"""What became, over time, of the patients at lower and at higher predicted risk."""

from hfsdr_core.evaluation.evidence import Evidence
from hfsdr_core.evaluation.summary import within_words
from hfsdr_core.language import tr
from hfsdr_core.report.follow_up import GROUP_HEADINGS, group_rows
from ui.plots.card import PlotCard
from ui.plots.incidence import draw_risk_groups
from ui.widgets.cards import Card
from ui.widgets.layout import Abreast
from ui.widgets.table import TableView, text_columns


class RiskGroupsView(Abreast):
    def __init__(self) -> None:
        curves = PlotCard(tr("Observed incidence, by predicted risk"), height=360)
        figures = Card("Predicted and observed")
        super().__init__((curves, 1), (figures, 1))
        self.curves, self._figures = curves, figures
        self.table = TableView("Predicted and observed risk by group", fit_rows=4)
        figures.body.addWidget(self.table)
        figures.body.addStretch()

    def show_evidence(self, evidence: Evidence) -> None:
        """Show the evidence's risk groups, or nothing if it has none."""
        self.setVisible(bool(evidence.risk_groups))
        if evidence.risk_groups:
            banded = bool(evidence.risk_groups[0].incidence.low)
            self.curves.subtitle.setText(tr("The bands are 95% intervals.") if banded else "")
            self.curves.display(draw_risk_groups, evidence)
            self._figures.subtitle.setText(f"The risk{within_words(evidence)}, with 95% intervals.")
            rows = [row.cells for row in group_rows(evidence)]
            self.table.set_columns(text_columns(GROUP_HEADINGS, rows))
