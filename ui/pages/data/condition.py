"""One condition on the patients, made from lists."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from hfsdr_core.language import shortened
from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.spelling import category_key
from hfsdr_core.tables.offers import value_counts
from hfsdr_core.tables.plan import Condition, Operator
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.steps_taken import DATE_WORDS, OPERATOR_WORDS
from ui.widgets.controls import Choice, add_entry, button
from ui.widgets.layout import row
from ui.widgets.text import Label, breakable, without_shortcut

NAME_WIDTH, COUNT_WIDTH = 165, 205
_MOST_LISTED = 60
_EQUALITY = (Operator.IS, Operator.IS_NOT)
_HINTS = {Kind.NUMBER: "A number", Kind.DATE: "A date, such as 2020-01-31"}


class ConditionRow(QWidget):
    """A column, a comparison and its values, beside the count of who is left after it."""

    edited = Signal()
    removed = Signal(object)

    def __init__(self, condition: Condition, column: Column | None, kind: Kind) -> None:
        super().__init__()
        self._name, self._values = condition.column, condition.values
        self._counts: dict[str, int] = {}
        if column is not None and len(column.texts) <= _MOST_LISTED and kind is not Kind.DATE:
            self._counts = value_counts(column)
        words = OPERATOR_WORDS | (DATE_WORDS if kind is Kind.DATE else {})
        ordered = kind in _HINTS or bool(column and column.all_plain)
        offered = [each for each in Operator if ordered or each in (*_EQUALITY, condition.operator)]
        self.operator = Choice(f"Comparison for {self._name}", {words[op]: op for op in offered})
        self.operator.set_value(condition.operator)
        self.operator.setFixedWidth(140)
        self.operator.activated.connect(self._choose_operator)
        self.typed = QLineEdit(placeholderText=_HINTS.get(kind, "Values, with commas between"))
        self.typed.setAccessibleName(f"Value for {self._name}")
        self.typed.editingFinished.connect(self._read_typed)
        self.listed = button("", kind="list")
        self.listed.setProperty("menu", True)
        self.listed.setAccessibleName(f"Values of {self._name}")
        self.menu = QMenu(self.listed)
        self.menu.aboutToShow.connect(self._fill_menu)
        self.listed.setMenu(self.menu)
        self.left = Label(role="muted")
        self.left.setFixedWidth(COUNT_WIDTH)
        self.remove = button("Remove", partial(self.removed.emit, self), "quiet")
        self.remove.setAccessibleName(f"Remove the condition on {self._name}")
        name = Label(breakable(shortened(self._name)), "strong")
        name.setFixedWidth(NAME_WIDTH)
        values = (self.typed, 1), (self.listed, 1)
        self.setLayout(row(name, self.operator, *values, self.remove, self.left))
        self._show_values()

    @property
    def condition(self) -> Condition | None:
        """Return the condition, or None while it has no value."""
        return Condition(self._name, self.operator.value, self._values) if self._values else None

    def toggle(self, value: str) -> None:
        """Add one of the column's values to the condition, or take it out."""
        others = tuple(each for each in self._values if category_key(each) != category_key(value))
        self._set_values(others if others != self._values else (*others, value))

    def _choose_operator(self) -> None:
        keeps = self.operator.value in _EQUALITY or (len(self._values) == 1 and self._values[0])
        self._set_values(self._values if keeps else ())

    def _read_typed(self) -> None:
        if self.typed.isModified():
            text = self.typed.text()
            parts = text.split(",") if self.operator.value in _EQUALITY else [text]
            values = (part.strip() for part in parts if part.strip())
            self._set_values(tuple("" if value.lower() == "blank" else value for value in values))

    def _set_values(self, values: tuple[str, ...]) -> None:
        self._values = values
        self._show_values()
        self.edited.emit()

    def _show_values(self) -> None:
        from_list = bool(self._counts) and self.operator.value in _EQUALITY
        self.typed.setVisible(not from_list)
        self.listed.setVisible(from_list)
        self.setFocusProxy(self.listed if from_list else self.typed)
        values = [value or "blank" for value in self._values]
        self.typed.setText(", ".join(values))
        shown = " or ".join(values) or "Choose values"
        shown = shown if len(shown) < 36 else f"{len(values)} chosen"
        self.listed.setText(f"  {without_shortcut(shown)}")  # Qt drops the padding beside a menu.

    def _fill_menu(self) -> None:
        self.menu.clear()
        chosen = set(map(category_key, self._values))
        for value, rows in self._counts.items():
            text = without_shortcut(f"{shortened(value) or 'blank'}  ({rows:,})")
            entry = add_entry(self.menu, text, partial(self.toggle, value))
            entry.setCheckable(True)
            entry.setChecked(category_key(value) in chosen)
