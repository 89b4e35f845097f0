"""How a column's own cells are read: what a blank means, and which categories are one."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from hfsdr_core.language import shortened
from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.spelling import category_key
from hfsdr_core.tables.audit import Audit
from hfsdr_core.tables.meaning.column_audit import ColumnReport, Role
from hfsdr_core.tables.offers import value_counts
from hfsdr_core.tables.reading.column import Column
from ui.widgets import dialogs
from ui.widgets.controls import button
from ui.widgets.layout import STRETCH, column, row

_MOST_SPELLINGS = 300
_NEW_NAME = 2  # the place of that column in the dialog's table


class RecodeBox(QWidget):
    """The part of the column editor that recodes. It serves one column or several."""

    changed = Signal(object)  # fields of the columns' Choice

    def __init__(self) -> None:
        super().__init__()
        self._column: Column | None = None
        self._renamed: Mapping[str, str] = {}
        self.blank_is_no = self._tick("A blank means no, or zero", "blank_is_no")
        self.measured = self._tick("Offer whether it was measured", "measured")
        self.merge_button = button("Merge or rename categories…", self._merge)
        self.setLayout(column(self.blank_is_no, self.measured, self.merge_button, spacing=6))

    def show_columns(self, audit: Audit, reports: Sequence[ColumnReport]) -> None:
        choices = [audit.plan.choice(report.name) for report in reports]
        own = all(
            report.role is not Role.OUTCOME
            and report.kind not in (Kind.DATE, Kind.IDENTIFIER)
            and not (report.derived_from or report.column.superseded)
            for report in reports
        )
        has_blanks = any(report.column.filled < audit.table.rows for report in reports)
        for box, ticks in (
            (self.blank_is_no, [choice.blank_is_no for choice in choices]),
            (self.measured, [choice.measured for choice in choices]),
        ):
            box.setChecked(all(ticks))
            box.setVisible(own and (has_blanks or any(ticks)))
        first, self._renamed = reports[0], choices[0].renamed or {}
        self._column = _before_recoding(audit, first.column)
        few = len(self._column.texts) <= _MOST_SPELLINGS
        worded = first.kind is not Kind.NUMBER or bool(self._renamed)
        self.merge_button.setVisible(own and len(reports) == 1 and few and worded)

    def _tick(self, text: str, field: str) -> QCheckBox:
        box = QCheckBox(text)
        box.clicked.connect(lambda ticked: self.changed.emit({field: ticked or None}))
        return box

    def _merge(self) -> None:
        assert self._column
        dialog = CategoriesDialog(self, self._column, self._renamed)
        if dialogs.run(dialog):
            self.changed.emit({"renamed": dialog.renamed or None})


class CategoriesDialog(dialogs.Message):
    """A new name for each of a column's values. Values with one name are one category."""

    def __init__(self, parent: QWidget, source: Column, renamed: Mapping[str, str]) -> None:
        super().__init__(
            parent,
            f"Categories of {shortened(source.name)}",
            "Select several and merge them, or type a new name. An empty name means not known. "
            "The model will accept the old words as well as the new.",
        )
        counts = {value: rows for value, rows in value_counts(source).items() if value}
        self._values = sorted(counts, key=lambda value: -counts[value])
        names = {category_key(old): new for old, new in renamed.items()}
        self.table = QTableWidget(len(self._values), 3)
        self.table.setAccessibleName("Categories")
        self.table.setHorizontalHeaderLabels(["In the table", "Rows", "Read as"])
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.verticalHeader().hide()
        self.table.setShowGrid(False)
        self.table.setTabKeyNavigation(False)
        self.table.setMinimumHeight(240)
        self.table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self._names = []
        for at, value in enumerate(self._values):
            texts = value, f"{counts[value]:,}", names.get(category_key(value), value)
            cells = list(map(QTableWidgetItem, texts))
            for across, cell in enumerate(cells):
                if across != _NEW_NAME:
                    cell.setFlags(cell.flags() & ~Qt.ItemFlag.ItemIsEditable)
                self.table.setItem(at, across, cell)
            self._names.append(cells[_NEW_NAME])
        self.merge_button = button("Merge the selected", self._merge_selected)
        self.body.addWidget(self.table)
        self.body.addLayout(
            row(self.merge_button, button("Undo all", self._undo, "quiet"), STRETCH)
        )
        self.add_button("Cancel", accepts=False)
        self.add_button("Use these categories", accepts=True, kind="primary")
        self.table.setCurrentCell(0, _NEW_NAME)
        self.table.setFocus()

    @property
    def renamed(self) -> dict[str, str]:
        names = (cell.text().strip() for cell in self._names)
        return {old: new for old, new in zip(self._values, names, strict=True) if old != new}

    def _merge_selected(self) -> None:
        cells = [cell for cell in self._names if cell.isSelected()]
        if len(cells) < 2:
            return
        joined = " or ".join(dict.fromkeys(cell.text() for cell in cells))
        prompt = "The name of the merged category:"
        if name := dialogs.ask_text(self, "Merge categories", prompt, shortened(joined)):
            for cell in cells:
                cell.setText(name)

    def _undo(self) -> None:
        for cell, value in zip(self._names, self._values, strict=True):
            cell.setText(value)


def _before_recoding(audit: Audit, recoded: Column) -> Column:
    joined = (each for made in audit.prepared.joins.values() for each in made.columns)
    own = (*audit.table.as_read.columns, *joined)
    return next((each for each in own if each.name == recoded.name), recoded)
