"""What a comparison found, in words, plots and tables, and the choice of one pairing."""

from typing import Any

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from hfsdr_core.language import tr, trn
from hfsdr_core.learning.classifiers import CLASSIFIERS
from hfsdr_core.selection.registry import SELECTORS
from hfsdr_core.study.comparison_results import METRICS, Cell, Findings
from ui.plots.card import PlotCard
from ui.plots.comparison import draw_groups, draw_kept, draw_pairings
from ui.plots.pareto import draw_pareto
from ui.responsiveness import in_turn
from ui.widgets.cards import Card, Notice, Tabs
from ui.widgets.controls import Choice, button
from ui.widgets.layout import column, holder, row
from ui.widgets.table import TableCard, TableView
from ui.widgets.table_model import ViewColumn
from ui.widgets.text import Label

_ROW = 26  # pixels, in a plot
_MOST_PLOTTED = 40  # rows; the tables have them all
_SELECTORS_ACROSS = 10


class FindingsView(QWidget):
    model_wanted = Signal(object)  # the Cell

    def __init__(self, findings: Findings, metric: str) -> None:
        super().__init__()
        self.findings = findings
        self.heat_map: PlotCard | None = None
        self.table: TableView | None = None
        self.judged_by = Choice("Judge by", {words: name for name, words in METRICS.items()})
        self.judged_by.set_value(metric)
        self.pairing = Choice("Pairing")
        self.needs = Label(role="muted")
        self.adopt = button("Make this the model", self._adopt, "primary")
        self.summary = Card("Findings", findings.method)
        self.summary.body.addLayout(
            row(
                *(Label("Judge by", wrap=False), self.judged_by),
                *(Label("Pairing", wrap=False), (self.pairing, 1), self.adopt),
            )
        )
        self.summary.body.addWidget(self.needs)
        self.failures = Notice("\n".join(each.words for each in findings.failures), "warning")
        self.tabs = Tabs()
        self.tabs.add("Heat map", self._heat_map)
        self.tabs.add("Table", self._table)
        self.tabs.add("Groups", self._groups)
        self.tabs.add("Measurements kept", self._kept)
        if any(each.front for each in findings.selections):
            self.tabs.add("Pareto fronts", self._fronts)
        self.setLayout(column(self.summary, self.failures, self.tabs, spacing=14))

        self._show_metric()
        self.judged_by.currentIndexChanged.connect(self._show_metric)
        self.pairing.currentIndexChanged.connect(self._show_pairing)

    def _show_metric(self) -> None:
        metric = self.judged_by.value
        self._ranked = self.findings.ranked(metric)
        self.summary.title.setText(self.findings.verdict(metric))
        self.heat_map = self.table = None
        chosen = self.pairing.value or self.findings.suggested(metric)
        self.pairing.set_options({cell.words: cell for cell in self._ranked})
        self.pairing.set_value(chosen)
        self.tabs.rebuild()
        self._show_pairing()

    def _show_pairing(self) -> None:
        cell: Cell = self.pairing.value
        words = trn(
            "This pairing needs {count} measurement. It is in group {group}, where 1 is the best.",
            "This pairing needs {count} measurements. It is in group {group}, where 1 is the best.",
            len(cell.measurements),
            group=cell.groups[self.judged_by.value],
        )
        if cell is self.findings.suggested(self.judged_by.value):
            words += " " + tr("It is suggested because it needs the fewest in its group.")
        self.needs.setText(words)
        if self.heat_map:
            self.heat_map.display(draw_pairings, self.findings, self.judged_by.value, cell)
        if self.table and self.table.current_row != self.pairing.currentIndex():
            self.table.select_row(self.pairing.currentIndex())

    def _adopt(self) -> None:
        self.model_wanted.emit(self.pairing.value)

    def _heat_map(self) -> QWidget:
        self.heat_map = PlotCard(
            f"{self.judged_by.currentText()} of every pairing",
            tr(
                "Click a cell to choose it. Brackets give each pairing's group. The best of many "
                "figures is partly luck, and the final model's estimate corrects for that."
            ),
            40 + _ROW * max(len(self.findings.selectors), 3),
        )
        card = self.heat_map
        in_turn(card, lambda: card.plot.scene().sigMouseClicked.connect(self._choose_clicked))
        self._show_pairing()
        return self.heat_map

    def _choose_clicked(self, click: Any) -> None:
        assert self.heat_map
        point = self.heat_map.plot.getViewBox().mapSceneToView(click.scenePos())
        down, across = round(point.y()), round(point.x())
        selectors, classifiers = self.findings.selectors, self.findings.classifiers
        inside = down in range(len(selectors)) and across in range(len(classifiers))
        if inside and (cell := self.findings.cell(selectors[down], classifiers[across])):
            self.pairing.set_value(cell)

    def _table(self) -> QWidget:
        cells, metric = self._ranked, self.judged_by.value
        columns = [
            ViewColumn("Group", [cell.groups[metric] for cell in cells]),
            ViewColumn("Selector", [SELECTORS[cell.candidate.selector].label for cell in cells]),
            ViewColumn(
                "Classifier", [CLASSIFIERS[cell.candidate.classifier].short for cell in cells]
            ),
            ViewColumn("Needs", [len(cell.measurements) for cell in cells], tooltip="Measurements"),
        ]
        for name, words in METRICS.items():
            measures = [cell.measures[name] for cell in cells]
            values = [each.value for each in measures]
            intervals = [f"{each.low:.3f}–{each.high:.3f}" for each in measures]
            columns += [
                ViewColumn(words, values, "{:.3f}"),
                ViewColumn("95%", intervals, sort_by=values),
            ]
        card = self._table_card("Every pairing, with 95% intervals", columns)
        self.table = card.table
        self._show_pairing()
        self.table.row_selected.connect(self.pairing.setCurrentIndex)
        return card

    def _groups(self) -> QWidget:
        shown = self._ranked[:_MOST_PLOTTED]
        card = PlotCard(
            "Scott-Knott groups" + _first(len(shown), len(self._ranked)),
            tr(
                "Pairings in one group do not clearly differ. The folds share patients, so the "
                "groups are a guide and not a significance test."
            ),
            100 + (_ROW - 6) * len(shown),
        )
        card.display(draw_groups, shown, self.judged_by.value)
        return card

    def _kept(self) -> QWidget:
        findings = self.findings
        selections = [each for each in findings.selections if each.selector != "none"]
        if not selections:
            return Notice("No selector was compared, so every measurement was kept.")
        order = np.argsort(-sum(each.shares for each in selections), kind="stable").tolist()
        shown, layout = order[:_MOST_PLOTTED], column(spacing=14)
        for places in np.array_split(
            range(len(selections)), -(-len(selections) // _SELECTORS_ACROSS)
        ):
            card = PlotCard(
                "Which selector kept which measurement" + _first(len(shown), len(order)),
                tr("The share of folds that kept it. Principal components need every one."),
                70 + (_ROW - 4) * len(shown),
            )
            card.display(draw_kept, findings, [selections[at] for at in places], shown)
            layout.addWidget(card)
        notes = [
            f"{SELECTORS[each.selector].label}: {' '.join(map(str, each.notes))}"
            for each in selections
            if each.notes
        ]
        layout.addWidget(Notice("\n".join(notes)))
        columns = [ViewColumn("Measurement", [findings.measurements[at] for at in order])]
        columns += [
            ViewColumn(SELECTORS[each.selector].label, each.shares[order], "{:.0%}")
            for each in selections
        ]
        layout.addWidget(self._table_card("Every measurement", columns))
        return holder(layout)

    def _fronts(self) -> QWidget:
        layout = column(spacing=14)
        for each in self.findings.selections:
            if each.front:
                card = PlotCard(
                    SELECTORS[each.selector].label,
                    tr("Each point is a set of measurements that no other beats on both criteria."),
                    360,
                )
                card.display(draw_pareto, each)
                layout.addWidget(card)
        return holder(layout)

    def _table_card(self, title: str, columns: list[ViewColumn]) -> TableCard:
        card = TableCard(title, fit_rows=12)
        card.table.set_columns(columns)
        return card


def _first(shown: int, count: int) -> str:
    return f": the first {shown} of {count}" if shown < count else ""
