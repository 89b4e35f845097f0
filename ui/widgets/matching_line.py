"""One line of the check before scoring: an input, its column, its unit and its first cells."""

from functools import partial

from PySide6.QtCore import QObject, QStringListModel, Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QWidget

from hfsdr_core.language import marked, shortened, tr, translated
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.derivation import TAKES, Formula, derivation_of
from hfsdr_core.schema.levels import plain_name
from hfsdr_core.schema.units import units_of
from hfsdr_core.scoring.matching.answers import confirm_unit
from hfsdr_core.scoring.matching.column_finder import ColumnFinder
from hfsdr_core.scoring.matching.match import Match
from ui.widgets.controls import Choice, button
from ui.widgets.text import Label, breakable, restyle

LEAVE_BLANK = marked("Not in this file: leave it blank")
WORK_OUT = marked("Work it out from other columns")
TODAY = marked("Today")
FROM_SEVERAL = (*TAKES, Formula.ANY, Formula.EITHER, Formula.GROUP)
_HOW = {
    Formula.AGE: marked("from the date"),
    Formula.SYSTOLIC: marked("the first number"),
    Formula.DIASTOLIC: marked("the second number"),
    Formula.ITEM: marked("from the list"),
    Formula.MEASURED: marked("if it is filled in"),
}


class ColumnLists:
    """The entries of the lines' choices. They share them, as a file may have thousands."""

    def __init__(self, finder: ColumnFinder, parent: QObject) -> None:
        self.plain, self.derivable, self.dates = (
            QStringListModel([*finder.names, *map(tr, others)], parent)
            for others in ([LEAVE_BLANK], [LEAVE_BLANK, WORK_OUT], [TODAY])
        )


class MatchingLine(QObject):
    """Shows one match, and says what the user changes it to. Its widgets go in a grid's row."""

    chosen = Signal(object, object)  # the measurement, and its new match
    meanings_wanted = Signal(str)  # the measurement's name

    def __init__(
        self, finder: ColumnFinder, lists: ColumnLists, measurement: Measurement, is_source: bool
    ) -> None:
        self.column = Choice(tr("Column for {name}", name=translated(measurement.shown)))
        super().__init__(self.column)
        self._finder, self._measurement, self._match = finder, measurement, Match(None)
        self._showing, is_date = False, measurement.kind is Kind.DATE
        self._name = Label(
            breakable(translated(plain_name(measurement))), "muted" if is_source else "body"
        )
        self._name.setIndent(18 * is_source)
        self.column.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.column.setFixedWidth(270)
        self.column.setPlaceholderText(tr("Choose a column…"))
        usual = derivation_of(measurement, finder.model.card.derivations)
        derivable = usual.formula in FROM_SEVERAL if usual else finder.from_sources(measurement)
        self.column.setModel(
            lists.dates if is_date else lists.derivable if derivable else lists.plain
        )
        self.column.currentIndexChanged.connect(self._choose_column)
        units = units_of(measurement)
        self.unit = (
            Choice(
                tr("Unit of {name}", name=translated(measurement.shown)),
                {translated(u): u for u in units},
            )
            if units[1:]
            else None
        )
        if self.unit is not None:
            self.unit.currentIndexChanged.connect(self._choose_unit)
        self.meanings = (
            button(tr("Meanings…"), partial(self.meanings_wanted.emit, measurement.name), "quiet")
            if measurement.levels
            else None
        )
        self._how, self._example = Label(role="muted", wrap=False), Label(role="muted", wrap=False)
        self._example.setMinimumWidth(1)  # cut short in a narrow window

    def add_to(self, grid: QGridLayout, at: int, after: QWidget) -> QWidget:
        """Fill a row that Tab reaches `after` that widget, and return its last widget."""
        for across, widget in enumerate((self._name, self.column, self._how, self._example)):
            grid.addWidget(widget, at, across)
        QWidget.setTabOrder(after, self.column)
        control = self.meanings if self.unit is None else self.unit
        if control is not None:
            grid.addWidget(control, at, 2)
            QWidget.setTabOrder(self.column, control)
        return self.column if control is None else control

    def show_match(self, match: Match, *, is_missing: bool) -> None:
        self._match, last = match, len(self._finder.names)
        formula = match.derivation.formula if match.derivation else None
        index = (-1 if is_missing else last) if match.column is None else match.column
        is_direct = formula is None and match.column is not None
        self._showing = True
        self.column.setCurrentIndex(last + 1 if formula in FROM_SEVERAL else index)
        restyle(self.column, invalid=is_missing)
        if self.unit is not None:
            self.unit.set_value(match.unit or self._measurement.unit)
            self.unit.setVisible(is_direct)
        self._showing = False
        if self.meanings:
            self.meanings.setVisible(is_direct)
        how = _HOW.get(formula, "") if formula else ""
        self._how.setText(translated(how if formula else self._measurement.unit or ""))
        has_control = is_direct and (self.unit is not None or self.meanings is not None)
        self._how.setVisible(match.column is not None and not has_control)
        cells: list[str] = []
        if self._finder.cells and match.column is not None and formula not in FROM_SEVERAL:
            cells = self._finder.cells.examples(match.column)
        self._example.setText(
            shortened(" · ".join(cell.strip() or tr("blank") for cell in cells), 54)
        )

    def _choose_column(self, index: int) -> None:
        if self._showing or index < 0:
            return
        finder, last = self._finder, len(self._finder.names)
        match: Match | None = Match(None, confirmed=True)
        if index != last:
            match = (
                finder.to_column(self._measurement, index)
                if index < last
                else finder.from_sources(self._measurement)
            )
        self.chosen.emit(self._measurement, match)

    def _choose_unit(self) -> None:
        if self.unit is not None and not self._showing:
            part = self._measurement
            self.chosen.emit(part, confirm_unit(part, self._match, self.unit.value))
