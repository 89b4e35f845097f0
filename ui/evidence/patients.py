"""Who the patients were: Table 1, and what became of them over time."""

from hfsdr_core.language import tr
from hfsdr_core.report import tables
from ui.evidence.panel import EvidencePanel
from ui.plots.card import PlotCard
from ui.plots.incidence import draw_incidence
from ui.widgets.layout import STRETCH, column
from ui.widgets.table import TableCard, text_columns


class PatientsPanel(EvidencePanel):
    def __init__(self) -> None:
        super().__init__()
        self.table_1 = TableCard(tr("Table 1"), tables.characteristic_legend(), fit_rows=24)
        self.incidence: PlotCard | None = None
        self._over_time = column()
        self.setLayout(column(self.table_1, self._over_time, STRETCH, spacing=14))

    def refresh(self) -> None:
        described = self.evidence.characteristics
        headings = tables.characteristic_headings(described)
        self.table_1.table.set_columns(
            text_columns(headings, tables.characteristic_cells(described))
        )
        if follow_up := described.follow_up:
            if self.incidence is None:
                self.incidence = PlotCard(tr("Cumulative incidence"), height=300)
                self._over_time.addWidget(self.incidence)
            banded = bool(follow_up.incidence.low)
            self.incidence.subtitle.setText(tr("The band is the 95% interval.") if banded else "")
            self.incidence.display(draw_incidence, follow_up.incidence)
        if self.incidence:
            self.incidence.setVisible(follow_up is not None)
