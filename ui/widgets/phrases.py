"""The phrases of a file's problems and drugs, what each was counted as, and a way to change it."""

from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QLineEdit, QListWidgetItem, QWidget

from hfsdr_core.language import tr
from hfsdr_core.schema.coding.built_in import with_wholes
from hfsdr_core.schema.coding.groups import Grouping, Term
from hfsdr_core.schema.coding.phrases import Membership
from hfsdr_core.tables.records.mentions import membership
from ui.widgets import dialogs
from ui.widgets.controls import button
from ui.widgets.layout import column, row
from ui.widgets.table import TableView, ViewColumn
from ui.widgets.ticks import TickList


class PhrasesDialog(dialogs.Message):
    """Lists each phrase with its number of rows: those in doubt first, and then those counted."""

    def __init__(self, parent: QWidget, rows: Mapping[Term, int], grouping: Grouping) -> None:
        super().__init__(
            parent,
            tr("What each phrase was counted as"),
            tr("Choose a phrase, and tick what it means. That holds for every patient who has it."),
        )
        self.corrections: dict[Term, tuple[str, ...]] = {}
        self._rows, self._grouping = rows, grouping
        self._found = {term: membership(term, grouping) for term in rows}
        self._terms = sorted(
            rows, key=lambda term: (not self._found[term].doubtful, not self._found[term].groups)
        )
        self.shown: list[Term] = []
        self._meanings: list[str] = []
        self.search = QLineEdit(placeholderText=tr("Find a phrase"))
        self.search.setAccessibleName(tr("Find a phrase"))
        self.table = TableView(tr("Phrases"))
        self.groups = TickList(tr("Counted as"), map(grouping.shown, grouping.names), ())
        self.groups.setFixedWidth(260)
        self.none_button = button(tr("None of these"), self._count_as_nothing)
        sides = column(self.search, (self.table, 1)), column((self.groups, 1), self.none_button)
        self.body.addLayout(row((sides[0], 1), sides[1]), 1)
        self.add_button(tr("Cancel"), accepts=False)
        self.add_button(tr("Use these meanings"), accepts=True, kind="primary")
        self.search.textChanged.connect(self._list)
        self.table.row_selected.connect(self._show_groups)
        self.groups.itemChanged.connect(self._ticked)
        self._list()
        self.ensurePolished()
        self.groups.doItemsLayout()  # with the spacing of the style sheet
        self.table.setFocus()
        self.resize(QSize(920, 660).boundedTo(self.screen().availableSize() - QSize(20, 50)))

    def _list(self) -> None:
        wanted = self.search.text().strip().casefold()
        self.shown = [term for term in self._terms if wanted in term.shown.casefold()]
        self._meanings = list(map(self._meaning, self.shown))
        self.table.set_columns(
            [
                ViewColumn(tr("Phrase"), [term.shown for term in self.shown]),
                ViewColumn(tr("Patients"), [self._rows[term] for term in self.shown]),
                ViewColumn(tr("Counted as"), self._meanings),
            ]
        )
        for each in (self.groups, self.none_button):
            each.setEnabled(bool(self.shown))
        self.table.selectRow(0)

    def _meaning(self, term: Term) -> str:
        def narrowest(names: frozenset[str]) -> list[str]:
            wholes = {whole for name in names for whole in with_wholes({name}) - {name}}
            return [self._grouping.shown(each) for each in sorted(names - wholes)]

        found = self._found[term]
        doubts = [tr("In doubt: {groups}", groups=narrowest(found.doubtful))]
        return "; ".join(narrowest(found.groups) + doubts * bool(found.doubtful))

    def _show_groups(self, place: int) -> None:
        groups, states = self._found[self.shown[place]].groups, Qt.CheckState
        blocked = self.groups.blockSignals(True)
        for at, name in enumerate(self._grouping.names):
            self.groups.item(at).setCheckState(
                states.Checked if name in groups else states.Unchecked
            )
        self.groups.blockSignals(blocked)

    def _ticked(self, item: QListWidgetItem) -> None:
        """Take a tick. Without a whole, such as diabetes, none of its parts can hold."""
        names = self._grouping.names
        chosen, changed = {names[at] for at in self.groups.chosen}, names[self.groups.row(item)]
        self._correct({n for n in chosen if changed in chosen or changed not in with_wholes({n})})

    def _count_as_nothing(self) -> None:
        self._correct(set())

    def _correct(self, groups: set[str]) -> None:
        if (place := self.table.current_row) is not None:
            term = self.shown[place]
            self.corrections[term] = tuple(sorted(groups))
            self._found[term] = Membership(with_wholes(groups))
            self._meanings[place] = self._meaning(term)
            self.table.viewport().update()
            self._show_groups(place)
