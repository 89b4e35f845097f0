"""Every column at a glance, beside the editor of the chosen one."""

import re

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QWidget

from hfsdr_core.language import tr
from hfsdr_core.tables.audit import Audit
from hfsdr_core.tables.meaning.column_audit import ColumnReport, Role, share_in_words
from ui.pages.data.derive import DeriveBar
from ui.pages.data.editor import ColumnEditor
from ui.pages.data.groups import GroupsButton
from ui.theme import colours
from ui.widgets.layout import column, row
from ui.widgets.table import TableView, ViewColumn
from ui.widgets.table_model import Index
from ui.widgets.text import Label, breakable

_SPREAD = 3  # the place of the histograms among the table's columns
_WRAPPED = (0, 1, 4)
_PADDING, _ROWS_IN_SIGHT, _MOST_BARS = 22, 50, 28
_WIDTHS = (175, 105, 78, 96)  # The last column has the rest.
_NARROW_WIDTHS = (140, 0, 78, 0)


class ColumnsPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._audit: Audit | None = None
        self.table = _WrappedTable("Columns")
        self.table.setMinimumHeight(220)
        self._histograms = _Histograms(self.table)
        self.table.setItemDelegateForColumn(_SPREAD, self._histograms)
        self.table.selectionModel().selectionChanged.connect(self._edit)
        self.editor, self.derive = ColumnEditor(), DeriveBar()
        question = Label(
            tr(
                "If an input is recorded later, select it and untick “Known at the time of "
                "prediction”. Ctrl or Shift selects several."
            ),
            "muted",
        )
        self.groups = GroupsButton()
        foot = row((question, 1), self.groups, self.derive.add_button)
        self.setLayout(row((column((self.table, 1), self.derive, foot, spacing=6), 1), self.editor))

    def show_audit(self, audit: Audit) -> None:
        self.derive.show_audit(audit)
        self.groups.show_audit(audit)
        same = self._audit is not None and self._audit.table.as_read is audit.table.as_read
        chosen = [report.name for report in self._chosen() if report.name in audit.table.names]
        if not (same and chosen):
            chosen = [max(audit.columns, key=lambda report: report.used).name]
        header, scroll = self.table.horizontalHeader(), self.table.verticalScrollBar()
        order = header.sortIndicatorSection(), header.sortIndicatorOrder()
        top = scroll.value() if same else 0
        self._audit, self._histograms.reports = audit, audit.columns
        reports = audit.columns
        self.table.set_columns(
            [
                ViewColumn("Column", [breakable(report.name) for report in reports]),
                ViewColumn("Kind", [_kind(report) for report in reports]),
                ViewColumn(
                    "Missing", [r.missing / audit.table.rows for r in reports], share_in_words
                ),
                ViewColumn("Spread", [""] * len(reports)),
                ViewColumn("What will be done", [_treatment(report) for report in reports]),
            ]
        )
        self.table.set_emphasis([i for i, r in enumerate(reports) if r.role is Role.OUTCOME])
        if same:
            header.setSortIndicator(*order)
        self.select(*chosen)
        scroll.setValue(top)

    def select(self, *names: str) -> None:
        """Choose these columns for the editor."""
        if self._audit is None:
            return
        places = {name: place for place, name in enumerate(self._audit.table.names)}
        shown_at, model = np.argsort(self.table.rows.order), self.table.model()
        selection = QItemSelection()
        for index in (model.index(int(shown_at[places[name]]), 0) for name in names):
            selection.select(index, index)
        flags = QItemSelectionModel.SelectionFlag
        self.table.selectionModel().setCurrentIndex(selection.indexes()[0], flags.NoUpdate)
        self.table.selectionModel().select(selection, flags.ClearAndSelect | flags.Rows)

    def _chosen(self) -> list[ColumnReport]:
        rows = sorted(index.row() for index in self.table.selectionModel().selectedRows())
        return (
            [self._audit.columns[self.table.rows.order[at]] for at in rows] if self._audit else []
        )

    def _edit(self) -> None:
        if self._audit and (chosen := self._chosen()):
            self.editor.show_columns(self._audit, chosen)


class _WrappedTable(TableView):
    """A table whose rows are tall enough to say everything in full."""

    def __init__(self, accessible_name: str) -> None:
        super().__init__(accessible_name)
        self.setWordWrap(True)
        self.verticalScrollBar().valueChanged.connect(self._fit_rows)

    def _spread(self) -> None:
        # In a narrow window, what will be done matters more than the kind and the spread.
        room = self.viewport().width()
        widths = _WIDTHS if room > sum(_WIDTHS) + _WIDTHS[0] else _NARROW_WIDTHS
        for place, width in enumerate((*widths, max(room - sum(widths), widths[0]))):
            self.setColumnHidden(place, not width)
            self.setColumnWidth(place, width)
        self._fit_rows()

    def _fit_rows(self) -> None:
        """Measure only the rows in and near sight, as a table may have thousands of columns."""
        top, metrics = self.verticalScrollBar().value(), self.fontMetrics()
        wrapped = [at for at in _WRAPPED if not self.isColumnHidden(at)]
        for shown in range(top, min(top + _ROWS_IN_SIGHT, len(self.rows.order))):
            rooms = (QRect(0, 0, self.columnWidth(at) - _PADDING, 1000) for at in wrapped)
            texts = (self.rows.text(shown, at) for at in wrapped)
            needed = max(
                metrics.boundingRect(room, Qt.TextFlag.TextWordWrap.value, text).height()
                for room, text in zip(rooms, texts, strict=True)
            )
            self.setRowHeight(shown, max(needed + 9, self.verticalHeader().defaultSectionSize()))


def _kind(report: ColumnReport) -> str:
    """Return the kind or, for a number that has one, its unit."""
    unit = report.measurement and report.measurement.unit
    return f"In {unit}" if unit else report.kind.capitalize()


def _treatment(report: ColumnReport) -> str:
    if report.used and report.suggested:
        return re.sub(r"\d+ categories", "words to confirm", report.treatment)
    return report.treatment


class _Histograms(QStyledItemDelegate):
    def __init__(self, table: TableView) -> None:
        super().__init__(table)
        self._table = table
        self.reports: tuple[ColumnReport, ...] = ()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        report = self.reports[self._table.rows.order[index.row()]]
        counts = report.histogram if len(report.histogram) <= _MOST_BARS else ()
        area = QRectF(self._table.visualRect(index)).adjusted(10, 6, -8, -6)
        ink = QColor(colours().muted if report.role is Role.LEFT_OUT else colours().accent)
        step = min(area.width() / max(len(counts), 1), 12)
        for place, count in enumerate(counts):
            height = max(area.height() * count / max(counts), 1) if count else 0
            left = area.left() + place * step
            painter.fillRect(QRectF(left, area.bottom() - height, step - 1, height), ink)
