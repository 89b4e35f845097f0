"""Which of a table's codes and phrases fell in each group, and the analyst's own groups."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import islice

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import (
    QDialog,
    QHeaderView,
    QLineEdit,
    QListWidget,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from hfsdr_core.errors import InputError
from hfsdr_core.language import formatted, shortened, tr, trn
from hfsdr_core.schema.coding.built_in import built_in_groups
from hfsdr_core.schema.coding.groups import Grouping, Term
from hfsdr_core.schema.spelling import find_name
from hfsdr_core.schema.terms import header_words
from hfsdr_core.tables.audit import Audit
from hfsdr_core.tables.group_editing import (
    list_columns,
    patients_by_term,
    with_new_group,
    with_term,
)
from hfsdr_core.tables.records.mentions import Says, verdict
from ui.widgets import dialogs
from ui.widgets.cards import Notice
from ui.widgets.controls import button
from ui.widgets.layout import STRETCH, column, row
from ui.widgets.text import Label

_MOST_SHOWN = 500
_STATES = {Says.YES: Qt.CheckState.Checked, Says.NO: Qt.CheckState.Unchecked}


class GroupsButton(QWidget):
    """Opens the groups of a table that lists diagnoses or drugs."""

    changed = Signal(object)  # a dict of the plan's fields

    def __init__(self) -> None:
        super().__init__()
        self._audit: Audit | None = None
        self.button = button(tr("Groups of codes…"), self._open)
        self.setLayout(row(self.button))

    def show_audit(self, audit: Audit) -> None:
        self._audit = audit
        self.setVisible(bool(list_columns(audit.prepared)))

    def _open(self) -> None:
        assert self._audit
        prepared = self._audit.prepared
        taken = prepared.table.as_read.names
        dialog = GroupsDialog(self, patients_by_term(prepared), prepared.asked.grouping, taken)
        if dialogs.run(dialog):
            self.changed.emit({"grouping": dialog.grouping})


class GroupsDialog(QDialog):
    """`counts` are the patients with each term. A new group may have no name that is `taken`."""

    def __init__(
        self,
        parent: QWidget,
        counts: Mapping[Term, int],
        grouping: Grouping,
        taken: tuple[str, ...],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Groups of codes"))
        self.grouping, self._before, self._counts, self._taken = grouping, grouping, counts, taken
        self._shown: list[Term] = []
        self._words: dict[Term, str] = {}
        self.groups = QListWidget()
        self.groups.setAccessibleName(tr("Groups"))
        self.groups.setFixedWidth(260)
        self.new = button(tr("New group…"), self._add_group)
        self.remove = button(tr("Remove"), self._remove_group, "quiet")
        self.search = QLineEdit()
        self.search.setPlaceholderText(tr("Search your files' codes and words, to add them"))
        self.search.setAccessibleName(tr("Search the codes and words"))
        self.search.setClearButtonEnabled(True)
        self.tick_all = button(tr("Tick all that are shown"), self._tick_all)
        self.terms = QTreeWidget()
        self.terms.setAccessibleName(tr("Codes and phrases"))
        self.terms.setHeaderLabels([tr("Code or phrase"), "", tr("Patients")])
        self.terms.setRootIsDecorated(False)
        self.terms.setUniformRowHeights(True)
        self.terms.header().setStretchLastSection(False)
        self.terms.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.account = Label(role="muted")
        caveat = tr(
            "The built-in lists are model-labelled: no clinician has checked them. A clinician "
            "should review the groups that your model uses."
        )
        left = column((self.groups, 1), row(self.new, self.remove, STRETCH))
        right = column(row((self.search, 1), self.tick_all), (self.terms, 1), self.account)
        keep = button(tr("Use these groups"), self.accept, "primary")
        foot = row(STRETCH, button(tr("Cancel"), self.reject), keep)
        layout = column(Notice(caveat), (row(left, (right, 1), spacing=16), 1), foot, spacing=14)
        layout.setContentsMargins(22, 22, 22, 18)
        self.setLayout(layout)
        for each in (self.new, self.remove, self.tick_all):
            each.setAutoDefault(False)
        self.groups.currentRowChanged.connect(self._choose_group)
        self.search.textChanged.connect(self._show_terms)
        self.terms.itemChanged.connect(self._tick)
        self.resize(QSize(900, 560).boundedTo(parent.window().size() * 0.9))
        self._show_groups(grouping.names[0])

    @property
    def name(self) -> str:
        """Return the group that is on show."""
        return self.grouping.names[max(self.groups.currentRow(), 0)]

    def _show_groups(self, chosen: str) -> None:
        self.groups.blockSignals(True)
        self.groups.clear()
        self.groups.addItems([shortened(self.grouping.shown(name)) for name in self.grouping.names])
        self.groups.blockSignals(False)
        self.groups.setCurrentRow(self.grouping.names.index(chosen))

    def _choose_group(self) -> None:
        self.remove.setEnabled(self.name not in built_in_groups())
        self.search.clear()
        self._show_terms()

    def _says(self, term: Term) -> Says:
        # What the audit has worked out still holds for a term that has not been touched.
        as_before = self.name not in self.grouping.own and term.key not in self.grouping.corrections
        return verdict(term, self.name, self._before if as_before else self.grouping)

    def _show_terms(self) -> None:
        sought = header_words(self.search.text()).split()
        if sought and not self._words:
            self._words = {term: header_words(term.shown) for term in self._counts}
        found = (
            term
            for term in self._counts
            if (all(word in self._words[term] for word in sought) if sought else self._says(term))
        )
        self._shown = list(islice(found, _MOST_SHOWN))
        self.terms.blockSignals(True)
        self.terms.clear()
        for term in self._shown:
            item = QTreeWidgetItem(
                self.terms, [shortened(term.shown, 150), "", formatted(self._counts[term], ",")]
            )
            item.setTextAlignment(2, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.terms.blockSignals(False)
        self.tick_all.setEnabled(bool(self._shown))
        self._show_ticks()

    def _show_ticks(self) -> None:
        self.terms.blockSignals(True)
        said = list(map(self._says, self._shown))
        for place, says in enumerate(said):
            item = self.terms.topLevelItem(place)
            assert item
            item.setCheckState(0, _STATES.get(says, Qt.CheckState.PartiallyChecked))
            item.setText(1, "" if says in _STATES else tr("in doubt"))
        self.terms.blockSignals(False)
        self.account.setText(self._account(said))

    def _account(self, said: list[Says]) -> str:
        if len(said) == _MOST_SHOWN:
            return tr("These are the {count} commonest. Search to find others.", count=len(said))
        if not said and self.search.text().strip():
            return tr("No code or phrase in your files has that.")
        if not said:
            return tr("Nothing in your files is in this group. Search for what belongs in it.")
        ticked = trn("{count} is in the group.", "{count} are in the group.", said.count(Says.YES))
        if all(each in _STATES for each in said):
            return ticked
        doubt = tr("A patient with one that is in doubt counts as not known until you decide.")
        return f"{ticked} {doubt}"

    def _tick(self, item: QTreeWidgetItem) -> None:
        term = self._shown[self.terms.indexOfTopLevelItem(item)]
        self._put([term], item.checkState(0) is Qt.CheckState.Checked)

    def _tick_all(self) -> None:
        self._put(self._shown, is_in=True)

    def _put(self, terms: list[Term], is_in: bool) -> None:
        for term in terms:
            self.grouping = with_term(self.grouping, self.name, term, self._counts[term], is_in)
        self._show_ticks()

    def _add_group(self) -> None:
        name = dialogs.ask_text(self, tr("New group"), tr("What is the group called?"))
        if not name:
            return
        if find_name(name, (*self._taken, *self.grouping.names)) is not None:
            cause = tr("There is already a column or a group called {name:quoted}.", name=name)
            raise InputError(cause, tr("Choose another name."))
        self.grouping = with_new_group(self.grouping, name)
        self._show_groups(name)
        self.search.setFocus()

    def _remove_group(self) -> None:
        name, corrections = self.name, self.grouping.corrections.items()
        kept = {key: tuple(each for each in groups if each != name) for key, groups in corrections}
        self.grouping = replace(self.grouping.with_group(name, ()), corrections=kept)
        self._show_groups(self.grouping.names[0])
