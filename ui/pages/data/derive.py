"""Deriving a column that is not plain: a formula and its sources, chosen from lists."""

from functools import partial

from PySide6.QtCore import QDate, Signal
from PySide6.QtWidgets import QDateEdit, QWidget

from hfsdr_core.language import listed, shortened
from hfsdr_core.schema.derivation import Formula
from hfsdr_core.tables.audit import Audit
from hfsdr_core.tables.derived.clues import item_counts
from hfsdr_core.tables.derived.items import item_words
from hfsdr_core.tables.offers import FORMULA_WORDS, SOURCE_WORDS, offered_sources
from hfsdr_core.tables.plan import Recipe
from ui.widgets import dialogs
from ui.widgets.controls import Choice, button
from ui.widgets.layout import clear, column, form, row
from ui.widgets.text import Label

_ONE_DATE = "One date for everyone"
_MOST_ITEMS_LISTED = 300


class DeriveBar(QWidget):
    """The derivations that were asked for. Its button, which adds one, is placed by its owner."""

    changed = Signal(object)  # fields of the Plan

    def __init__(self) -> None:
        super().__init__()
        self._audit: Audit | None = None
        self.add_button = button("Derive a column…", self._add)
        self._asked = column(spacing=2)
        self.setLayout(column(self._asked, spacing=0))

    def show_audit(self, audit: Audit) -> None:
        self._audit = audit
        clear(self._asked)
        recipes = audit.prepared.asked.recipes
        self.setVisible(bool(recipes))
        for recipe in recipes:
            words = _words(recipe)
            remove = button("Remove", partial(self._remove, recipe), "quiet")
            remove.setAccessibleName(f"Remove {words}")
            self._asked.addLayout(row((Label(words), 1), remove))

    def _add(self) -> None:
        assert self._audit
        dialog = DeriveDialog(self, self._audit)
        if dialogs.run(dialog):
            recipes = (*self._audit.prepared.asked.recipes, dialog.recipe)
            self.changed.emit({"recipes": tuple(dict.fromkeys(recipes))})

    def _remove(self, recipe: Recipe) -> None:
        assert self._audit
        recipes = self._audit.prepared.asked.recipes
        self.changed.emit({"recipes": tuple(each for each in recipes if each != recipe)})


class DeriveDialog(dialogs.Message):
    def __init__(self, parent: QWidget, audit: Audit) -> None:
        super().__init__(
            parent,
            "Derive a column",
            "The model keeps the derivation, so a form or a list can give either the result or "
            "the columns that it is made from.",
        )
        self._audit = audit
        self.formula = Choice("What to derive", {words: f for f, words in FORMULA_WORDS.items()})
        self.sources = [Choice("Source") for _ in range(max(map(len, SOURCE_WORDS.values())))]
        self._labels = [Label(wrap=False) for _ in self.sources]
        self.item = Choice("Item")
        self.day = QDateEdit(QDate.currentDate())
        self.day.setDisplayFormat("yyyy-MM-dd")
        self.day.setAccessibleName(_ONE_DATE)
        self._form = form()
        self._form.addRow("Derive", self.formula)
        for label, choice in zip(self._labels, self.sources, strict=True):
            choice.setPlaceholderText("Choose a column…")
            choice.currentIndexChanged.connect(self._follow_sources)
            self._form.addRow(label, choice)
        self._form.addRow("Item", self.item)
        self._form.addRow("Date", self.day)
        self.body.addLayout(self._form)
        self.body.addStretch()
        self.add_button("Cancel", accepts=False)
        self.accept_button = self.add_button("Derive", accepts=True, kind="primary")
        self.formula.currentIndexChanged.connect(self._offer_sources)
        self._offer_sources()
        self.formula.setFocus()

    @property
    def recipe(self) -> Recipe:
        formula = self.formula.value
        names = [choice.value for choice in self.sources[: len(SOURCE_WORDS[formula])]]
        item = self.item.value or "" if formula is Formula.ITEM else ""
        on = self.day.date().toString("yyyy-MM-dd") if "" in names else ""
        return Recipe(formula, tuple(filter(None, names)), item, on)

    def _offer_sources(self) -> None:
        formula = self.formula.value
        offers = offered_sources(formula, self._audit)
        for at, (label, choice) in enumerate(zip(self._labels, self.sources, strict=True)):
            self._form.setRowVisible(choice, at < len(offers))
            if at < len(offers):
                label.setText(SOURCE_WORDS[formula][at])
                choice.setAccessibleName(label.text())
                names, likely = offers[at]
                fixed = {_ONE_DATE: ""} if formula is Formula.AGE and at else {}
                choice.set_options({name: name for name in names} | fixed)
                blocked = choice.blockSignals(True)
                choice.set_value(likely)
                choice.blockSignals(blocked)
        self._follow_sources()

    def _follow_sources(self) -> None:
        formula = self.formula.value
        names = [choice.value for choice in self.sources[: len(SOURCE_WORDS[formula])]]
        is_list = formula is Formula.ITEM and names[0] is not None
        self._form.setRowVisible(self.item, is_list)
        self._form.setRowVisible(self.day, "" in names)
        if is_list:
            counts = list(item_counts(self._audit.table.column(names[0])).items())
            items = {
                f"{shortened(item_words(i))}  ({n:,})": i for i, n in counts[:_MOST_ITEMS_LISTED]
            }
            self.item.set_options({"Every common item": ""} | items)
        self.accept_button.setEnabled(None not in names and len(set(names)) == len(names))
        self.adjustSize()


def _words(recipe: Recipe) -> str:
    what = item_words(recipe.item) or FORMULA_WORDS.get(recipe.formula, recipe.formula)
    sources = [*map(shortened, recipe.sources), *filter(None, [recipe.on])]
    return f"{what}, from {listed(sources)}"
