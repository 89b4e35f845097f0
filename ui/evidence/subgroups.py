"""Whether the model serves each kind of patient alike."""

from hfsdr_core.evaluation import group_summary
from hfsdr_core.language import tr
from ui.evidence.panel import EvidencePanel
from ui.plots.card import PlotCard
from ui.plots.evidence import draw_subgroups, forest_height
from ui.widgets.cards import Notice
from ui.widgets.controls import Choice
from ui.widgets.layout import STRETCH, column, row
from ui.widgets.table import TableCard, ViewColumn
from ui.widgets.text import Label


class SubgroupsPanel(EvidencePanel):
    def __init__(self) -> None:
        super().__init__()
        self.grouping = Choice("Group patients by")
        self.grouping.setFixedWidth(320)
        self.grouping.currentIndexChanged.connect(self._show_groups)
        self.concerns = Notice(level="warning")
        self.groups = TableCard("Performance in each group", fit_rows=12)
        self.forest = PlotCard(tr("AUC in each group"), height=220)
        chooser = row(Label("Group patients by", wrap=False), self.grouping, STRETCH)
        parts = chooser, self.concerns, self.groups, self.forest, STRETCH
        self.setLayout(column(*parts, spacing=14))

    def refresh(self) -> None:
        shown = self.grouping.currentText()
        self.grouping.set_options(group_summary.groupings(self.evidence))
        self.grouping.blockSignals(True)
        self.grouping.setCurrentText(shown)
        self.grouping.blockSignals(False)
        self._show_groups()

    def _show_groups(self) -> None:
        subgroups = self.grouping.value
        rows = [group_summary.group_cells(group) for group in subgroups.groups]
        self.concerns.set(" ".join(group_summary.concerns(self.evidence, subgroups)))
        self.groups.subtitle.setText(group_summary.legend(self.evidence))
        counts = {
            "Patients": [group.patients for group in subgroups.groups],
            "Events": [group.cases for group in subgroups.groups],
        }
        self.groups.table.set_columns(
            [
                ViewColumn(title, [cells[at] for cells in rows], sort_by=counts.get(title))
                for at, title in enumerate(group_summary.HEADINGS)
            ]
        )
        self.forest.area.setMinimumHeight(forest_height(len(rows)))
        self.forest.display(draw_subgroups, self.evidence, subgroups)
