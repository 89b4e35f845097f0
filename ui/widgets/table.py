"""A table that sorts, copies and exports, at any length."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QGuiApplication, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QMenu, QTableView

from hfsdr_core.arrays import Integers
from hfsdr_core.errors import InputError
from hfsdr_core.language import tr, trn
from hfsdr_core.progress import Progress
from ui.jobs import JobRunner
from ui.widgets import dialogs
from ui.widgets.cards import Card
from ui.widgets.controls import add_entry, menu_button
from ui.widgets.table_export import as_clipboard_text, export_columns
from ui.widgets.table_model import TableModel, ViewColumn

__all__ = ["TableCard", "TableView", "ViewColumn", "text_columns"]

_ROW_HEIGHT, _HEADER_HEIGHT, _PADDING, _WIDEST = 30, 32, 28, 420
_SORT_ARROW, _BOLD = 20, 1.04
_CELLS_MEASURED, _MOST_SORTED_AT_ONCE = 500, 1500
_MOST_CELLS_COPIED = 50_000


def text_columns(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> list[ViewColumn]:
    """Return rows of ready text as the columns of a table."""
    return [ViewColumn(title, [cells[at] for cells in rows]) for at, title in enumerate(headings)]


class TableView(QTableView):
    """A table whose rows are named by their place in the given columns, however sorted.

    With `jobs`, sorting and exporting run on the worker. With `fit_rows`, the table is as tall
    as its rows, up to that many.
    """

    row_selected = Signal(int)
    row_activated = Signal(int)
    _replaced = Signal()

    def __init__(
        self, accessible_name: str, jobs: JobRunner | None = None, fit_rows: int | None = None
    ) -> None:
        super().__init__()
        self._jobs, self._most_rows = jobs, fit_rows
        self._widths: list[int] = []
        self.rows = TableModel(self)
        self.setModel(self.rows)
        self.setAccessibleName(accessible_name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        header = self.horizontalHeader()
        header.setFixedHeight(_HEADER_HEIGHT)
        header.setHighlightSections(False)
        header.setTextElideMode(Qt.TextElideMode.ElideRight)
        header.setSectionsClickable(True)
        header.setSortIndicatorShown(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.sortIndicatorChanged.connect(self._sort)
        # The header would otherwise ask every row whether it is selected, each time it paints.
        header.setSelectionModel(type(self.selectionModel())(self.rows, self))
        self.selectionModel().currentRowChanged.connect(self._announce_selected)
        self.activated.connect(self._announce_activated)

    @property
    def current_row(self) -> int | None:
        index = self.currentIndex()
        return int(self.rows.order[index.row()]) if index.isValid() else None

    def set_columns(self, columns: Sequence[ViewColumn]) -> None:
        self._replaced.emit()
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.rows.set_columns(columns)
        self._measure()
        self._spread()

    def set_emphasis(self, rows: Collection[int]) -> None:
        self.rows.emphasis = frozenset(rows)
        self.viewport().update()

    def select_row(self, row: int) -> None:
        self.selectRow(int(np.flatnonzero(self.rows.order == row)[0]))

    def sort_by(self, column: int, descending: bool = False) -> None:
        order = Qt.SortOrder.DescendingOrder if descending else Qt.SortOrder.AscendingOrder
        self.horizontalHeader().setSortIndicator(column, order)

    def copy(self) -> None:
        """Copy the selected rows under their headers; with none selected, every row."""
        selection = self.selectionModel().selection()
        spans = sorted(
            (each.top(), each.bottom()) for each in map(selection.at, range(selection.count()))
        )
        chosen = [self.rows.order[top : bottom + 1] for top, bottom in spans]
        self._copy(np.concatenate(chosen) if chosen else self.rows.order)

    def copy_all(self) -> None:
        self._copy(self.rows.order)

    def export(self) -> None:
        name = f"{self.accessibleName()}.csv"
        if path := dialogs.save_file(
            self, tr("Export the table"), name, dialogs.CSV + dialogs.XLSX
        ):
            work = partial(export_columns, path, self.rows.columns, self.rows.order)
            if self._jobs:
                self._jobs.start(tr("Exporting the table"), work)
            else:
                work(Progress())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """Open the menu, which is also the keyboard's way to sort, by the Menu key."""
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        add_entry(menu, tr("&Copy"), self.copy)
        add_entry(menu, tr("&Export…"), self.export)
        menu.addSeparator()
        at = self.currentIndex().column()
        for text, descending in ((tr("Sort &up by this column"), False), (tr("Sort &down"), True)):
            add_entry(menu, text, partial(self.sort_by, at, descending)).setEnabled(at >= 0)
        menu.popup(event.globalPos())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._spread()

    def _copy(self, rows: Integers) -> None:
        if len(rows) * len(self.rows.columns) > _MOST_CELLS_COPIED:
            raise InputError(
                trn(
                    "{count} row is too many to copy.",
                    "{count} rows are too many to copy.",
                    len(rows),
                ),
                tr("Select fewer, or export the table."),
            )
        QGuiApplication.clipboard().setText(as_clipboard_text(self.rows.columns, rows))

    def _sort(self, column: int, direction: Qt.SortOrder) -> None:
        if not 0 <= column < len(self.rows.columns):
            return
        order: Callable[[], Integers] = partial(
            self.rows.columns[column].order, direction == Qt.SortOrder.DescendingOrder
        )
        if self._jobs and len(self.rows.order) > _MOST_SORTED_AT_ONCE:
            self._replaced.emit()
            self._jobs.start(
                tr("Sorting"), lambda _: order(), self._reorder, stale_on=self._replaced
            )
        else:
            self._reorder(order())

    def _reorder(self, order: Integers) -> None:
        current, across = self.current_row, self.horizontalScrollBar().value()
        self.rows.set_order(order)
        self._spread()
        if current is not None:
            self.select_row(current)
        self.scrollToTop()
        self.horizontalScrollBar().setValue(across)

    def _measure(self) -> None:
        """Judge the widths from a spread of rows, as Qt's own way asks for far more cells."""
        columns, count = self.rows.columns, len(self.rows.order)
        measured = min(count, 60, _CELLS_MEASURED // max(len(columns), 1) + 2)
        rows = np.linspace(0, count - 1, measured, dtype=int).tolist()
        advance = self.fontMetrics().horizontalAdvance

        def width(column: ViewColumn) -> int:
            cells = (round(advance(column.text(row)) * _BOLD) for row in rows)
            return min(max([advance(column.title), *cells]) + _PADDING, _WIDEST)

        self._widths = list(map(width, columns))

    def _spread(self) -> None:
        """Share any spare width between the columns."""
        sorted_by = self.horizontalHeader().sortIndicatorSection()
        widths = [width + _SORT_ARROW * (at == sorted_by) for at, width in enumerate(self._widths)]
        total = sum(widths)
        spare = self.viewport().width() - total
        for index, width in enumerate(widths):
            self.setColumnWidth(index, width + max(spare, 0) * width // total)
        if self._most_rows:
            rows = max(1, min(len(self.rows.order), self._most_rows))
            bar = self.horizontalScrollBar().sizeHint().height() if spare < 0 else 0
            self.setFixedHeight(_HEADER_HEIGHT + rows * _ROW_HEIGHT + bar + 2)

    def _announce_selected(self, index: QModelIndex) -> None:
        if index.isValid():
            self.row_selected.emit(int(self.rows.order[index.row()]))

    def _announce_activated(self, index: QModelIndex) -> None:
        self.row_activated.emit(int(self.rows.order[index.row()]))


class TableCard(Card):
    def __init__(self, title: str, subtitle: str = "", **table_options: Any) -> None:
        super().__init__(title, subtitle)
        self.table = TableView(title, **table_options)
        self.body.addWidget(self.table, 1)
        if table_options.get("fit_rows"):
            self.body.addStretch()
        entries = {tr("Copy"): self.table.copy_all, tr("Save as CSV or Excel…"): self.table.export}
        export = menu_button(tr("Export"), entries, "quiet")
        export.setAccessibleName(tr("Export {title}", title=title))
        self.add_action(export)
