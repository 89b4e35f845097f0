"""Every column at a glance, beside the editor of the chosen one."""

import re

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QWidget

from hfsdr_core.tables.audit import Audit
from hfsdr_core.tables.column_audit import ColumnReport, Role, share_in_words
from ui.pages.data.editor import ColumnEditor
from ui.theme import colours
from ui.widgets.layout import column, row
from ui.widgets.table import Column, Table
from ui.widgets.table_model import Index
from ui.widgets.text import Label

_SPREAD = 4  # the place of the histograms among the table's columns


class ColumnsPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._audit: Audit | None = None
        self.table = Table("Columns")
        self.table.setSelectionMode(Table.SelectionMode.SingleSelection)
        self.table.setMinimumHeight(220)
        self._histograms = _Histograms(self.table)
        self.table.setItemDelegateForColumn(_SPREAD, self._histograms)
        self.table.row_selected.connect(self._edit)
        self.editor = ColumnEditor()
        question = Label(
            "Is every input known at the time of prediction? Untick any that is not.",
            "muted",
        )
        self.setLayout(row((column((self.table, 1), question, spacing=6), 1), self.editor))

    def show_audit(self, audit: Audit) -> None:
        same = self._audit is not None and self._audit.table is audit.table
        first = next((place for place, report in enumerate(audit.columns) if report.used), 0)
        chosen = self.table.current_row if same else first
        header, scroll = self.table.horizontalHeader(), self.table.verticalScrollBar()
        order = header.sortIndicatorSection(), header.sortIndicatorOrder()
        top = scroll.value() if same else 0
        self._audit, self._histograms.reports = audit, audit.columns
        reports = audit.columns
        self.table.set_columns(
            [
                Column("Column", [report.name for report in reports]),
                Column("Kind", [report.kind.capitalize() for report in reports]),
                Column("Unit", [r.measurement and r.measurement.unit for r in reports]),
                Column("Missing", [r.missing / audit.table.rows for r in reports], share_in_words),
                Column("Spread        ", [""] * len(reports)),
                Column("What will be done", [_treatment(report) for report in reports]),
            ]
        )
        header.setSectionResizeMode(_SPREAD + 1, header.ResizeMode.Stretch)
        self.table.set_emphasis([i for i, r in enumerate(reports) if r.role is Role.OUTCOME])
        if same:
            header.setSortIndicator(*order)
        self.table.select_row(chosen or 0)
        scroll.setValue(top)

    def select(self, name: str) -> None:
        if self._audit:
            self.table.select_row(self._audit.table.names.index(name))

    def _edit(self, place: int) -> None:
        if self._audit:
            self.editor.show_column(self._audit, self._audit.columns[place])


def _treatment(report: ColumnReport) -> str:
    if report.used and report.suggested:
        return re.sub(r"\d+ categories", "words to confirm", report.treatment)
    return report.treatment


class _Histograms(QStyledItemDelegate):
    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self._table = table
        self.reports: tuple[ColumnReport, ...] = ()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        report = self.reports[self._table.rows.order[index.row()]]
        counts = report.histogram
        area = QRectF(self._table.visualRect(index)).adjusted(10, 6, -8, -6)
        ink = QColor(colours().muted if report.role is Role.LEFT_OUT else colours().accent)
        step = min(area.width() / max(len(counts), 1), 12)
        for place, count in enumerate(counts):
            height = max(area.height() * count / max(counts), 1) if count else 0
            left = area.left() + place * step
            painter.fillRect(QRectF(left, area.bottom() - height, step - 1, height), ink)
