"""Which columns a table's own give rise to: those that are plain, and those that were asked for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.derivation import SEXES, TAKES, Formula, can_stand_for
from hfsdr_core.schema.terms import without
from hfsdr_core.schema.vocabulary import QUANTITIES, recognise
from hfsdr_core.tables.derived import clues
from hfsdr_core.tables.derived.items import item_words
from hfsdr_core.tables.meaning.kinds import is_headed_as
from hfsdr_core.tables.meaning.measurement import as_category, as_number
from hfsdr_core.tables.plan import Plan, Recipe, Use
from hfsdr_core.tables.reading.column import Column

MOST_ITEMS = 40  # of one list, unless the analyst names more
LEFT_OUT = (Use.OUT, Use.TOO_LATE, Use.OTHER_TABLE)
_NAMES = {Formula.BMI: "BMI"}
# A column of the table's own is enough if it is filled in nearly as often as the sources are.
_ENOUGH = 0.8


def names_quantity(header: str, quantity: str) -> bool:
    """Tell whether a header names a quantity. A header that names one sex names the sex."""
    keys = SEXES if quantity == "sex" else (quantity,)
    return is_headed_as(header, *keys)


class Sources:
    """A table's columns, as what formulas could take. Derived ones are added as they are made."""

    def __init__(self, columns: Sequence[Column], plan: Plan, start: str | None) -> None:
        self.columns = {column.name: column for column in columns}
        self._plan, self._start = plan, start

    def plain(self) -> Iterator[Recipe]:
        """Yield what can be made without a guess. Make each before asking for the next."""
        asked = {(each.formula, each.sources[0]) for each in self._plan.recipes if not each.item}
        formulas = {each.formula for each in self._plan.recipes}
        births = [each for each in self._usable if clues.is_birth_date(each)]
        dated = len(births) == 1 and self._start and Formula.AGE not in formulas
        if dated and self._lacks(Formula.AGE, births):
            yield Recipe(Formula.AGE, (births[0].name, self._start or ""))
        for column in filter(clues.are_pressures, self._guessed):
            if (Formula.SYSTOLIC, column.name) not in asked:
                yield Recipe(Formula.SYSTOLIC, (column.name,))
        for formula, quantities in TAKES.items():
            found = [self._only(quantity) for quantity in quantities]
            sources = [each for each in found if each]
            if all(found) and formula not in formulas and self._lacks(formula, sources):
                yield Recipe(formula, tuple(each.name for each in sources))
        for column in self.lists:
            if (Formula.ITEM, column.name) not in asked:
                yield Recipe(Formula.ITEM, (column.name,))

    @cached_property
    def lists(self) -> list[Column]:
        """Return the columns that plainly list items."""
        return list(filter(clues.is_item_list, self._guessed))

    def expanded(self, recipe: Recipe) -> list[Recipe]:
        """Return a recipe for each column that this one stands for.

        The systolic pressure brings the diastolic. A list stands for its common items, and for any
        other that the plan speaks of.
        """
        if recipe.formula is Formula.SYSTOLIC:
            return [recipe, Recipe(Formula.DIASTOLIC, recipe.sources)]
        if recipe.formula is not Formula.ITEM or recipe.item:
            return [recipe]
        column = self.columns[recipe.sources[0]]
        items = clues.common_items(column)[:MOST_ITEMS]
        prefix = f"{column.name}: ".casefold()
        named = [*self._plan.choices, *(each.column for each in self._plan.conditions)]
        others = {
            name.casefold()[len(prefix) :] for name in named if name.casefold().startswith(prefix)
        }
        if others := others - set(items):
            items += [item for item in clues.item_counts(column) if item in others]
        return [Recipe(Formula.ITEM, recipe.sources, item) for item in items]

    def name_for(self, recipe: Recipe) -> str:
        """Return the header of what a recipe makes. The vocabulary reads its meaning from it."""
        source = recipe.sources[0]
        if recipe.formula is Formula.ITEM:
            return f"{source}: {item_words(recipe.item)}"
        if recipe.formula is Formula.MEASURED:
            return f"{source}: measured"
        name = _NAMES.get(recipe.formula) or QUANTITIES[recipe.formula].label
        names = [name, f"{name} (calculated)"]
        if recipe.formula in (Formula.SYSTOLIC, Formula.DIASTOLIC):
            remark = without(source, "pressure_words")
            names = [f"{name} ({remark})"] if remark and recognise(f"{name} ({remark})") else [name]
        names += [f"{name} #{number}" for number in range(2, len(self.columns) + 2)]
        taken = {each.casefold() for each in self.columns}
        return next(each for each in names if each.casefold() not in taken)

    def measurement(self, column: Column, quantity: str) -> Measurement | None:
        """Return the column as this quantity, if its unit or the meaning of its codes is known."""
        choice = self._plan.choice(column.name)
        # The analyst may choose a column whose header does not say what it is.
        header = (
            column.name if names_quantity(column.name, quantity) else QUANTITIES[quantity].label
        )
        unit = column.stated_unit or "".join(re.findall(r"[(\[](.*)[)\]]$", column.name))
        known = column if header == column.name else replace(column, name=header, stated_unit=unit)
        if quantity == "sex":
            found = as_category(known, choice, column.counts, False)
        else:
            found = as_number(known, choice)
        return replace(found, name=column.name) if can_stand_for(found, quantity) else None

    def naming(self, quantity: str) -> list[Column]:
        """Return the columns whose header names a quantity."""
        return [each for each in self.columns.values() if names_quantity(each.name, quantity)]

    def _only(self, quantity: str) -> Column | None:
        usable = (each for each in self.naming(quantity) if self._may_use(each))
        found = [each for each in usable if self.measurement(each, quantity)]
        kept = [each for each in found if self._plan.choice(each.name).use not in LEFT_OUT] or found
        return kept[0] if len(kept) == 1 else None

    def _lacks(self, formula: Formula, sources: Sequence[Column]) -> bool:
        possible = np.all([each.is_filled for each in sources], axis=0).sum()
        return bool(possible) and all(
            own.filled < _ENOUGH * possible for own in self.naming(formula)
        )

    def _may_use(self, column: Column) -> bool:
        plan = self._plan
        return (
            plan.choice(column.name).use is not Use.PATIENT
            and column.name not in plan.outcome_columns
        )

    @cached_property
    def _usable(self) -> list[Column]:
        return [
            each
            for each in self.columns.values()
            if self._may_use(each) and (each.filled or each.glossary)
        ]

    @cached_property
    def _guessed(self) -> list[Column]:
        """Return the columns of text, but for those that the analyst wants taken as they are."""
        return [
            each
            for each in self._usable
            if self._plan.choice(each.name).kind in (None, Kind.TEXT)
            if each.glossary or not each.all_plain
        ]
