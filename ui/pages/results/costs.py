"""Which tests are worth their cost."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from PySide6.QtWidgets import QWidget

from hfsdr_core.language import tr
from hfsdr_core.model.record import StudyRecord
from hfsdr_core.model.tradeoff import offers
from hfsdr_core.model.wording import selection_words
from hfsdr_core.schema.columns import Measurement
from ui.pages.leaderboard import classifier_column
from ui.pages.results.picker import Choose, Picker
from ui.plots.card import PlotCard
from ui.plots.study import bars_height, draw_stability, draw_tradeoff
from ui.widgets import dialogs
from ui.widgets.controls import button
from ui.widgets.costs_dialog import CostsDialog
from ui.widgets.layout import Abreast, column
from ui.widgets.table import TableCard, ViewColumn


class CostsPanel(QWidget):
    def __init__(
        self,
        study: StudyRecord,
        labels: Mapping[str, str],
        given: Sequence[Measurement],
        choose: Choose,
        set_costs: Callable[[tuple[tuple[str, float], ...]], object],
    ) -> None:
        """Make the tab. `labels` are readable names, by column, and `given` can have costs."""
        super().__init__()
        self._study, self._given, self._set_costs = study, given, set_costs
        found = offers(study)
        rows = [each.row for each in found]
        costs = (
            [ViewColumn("Cost", [each.price for each in found], "{:,.2f}")] if study.costs else []
        )
        names = [", ".join(labels[name] for name in each.measurements) for each in rows]
        columns = [
            ViewColumn("Inputs", [len(each.measurements) for each in rows]),
            *costs,
            ViewColumn("AUC", [each.auc for each in rows], "{:.3f}"),
            classifier_column(rows),
            ViewColumn("Measurements", names),
        ]
        self.picker = Picker("Sets of tests", rows, columns, study.chosen, choose)

        self.curve = PlotCard(
            tr("What more tests add"), tr("Click a point to use that model."), 260
        )
        self.curve.add_action(button("Costs…", self.ask_costs))
        self.curve.display(draw_tradeoff, study, lambda at: choose(rows[at].candidate))
        plots = [(self.curve, 1)]
        for route in study.routes:
            if route.route == "measurements":
                ranking = [
                    replace(each, name=labels[each.name])
                    for each in route.ranking
                    if each.kept or each.chosen_share
                ]
                about, height = "Those that no fold chose are not shown.", bars_height(ranking)
                stability = PlotCard("How often each was chosen", about, height)
                stability.display(draw_stability, ranking)
                plots.append((stability, 1))
        reasons = selection_words(study, labels)
        self.reasons = TableCard("Why these measurements", fit_rows=min(len(reasons), 10))
        self.reasons.table.set_columns(
            [ViewColumn("Measurement", list(reasons)), ViewColumn("Why", list(reasons.values()))]
        )
        self.setLayout(column(self.reasons, Abreast(*plots), self.picker, spacing=14))
        self.reasons.setVisible(bool(reasons))

    def ask_costs(self) -> None:
        dialog = CostsDialog(self, self._given, self._study.costs)
        if dialogs.run(dialog):
            self._set_costs(dialog.costs())
