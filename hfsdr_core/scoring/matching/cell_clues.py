"""What the cells of a file's columns say about the inputs that they might hold."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from hfsdr_core.schema.coding.groups import Grouping
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.derivation import Derivation, Formula
from hfsdr_core.schema.levels import level_meanings
from hfsdr_core.schema.ranges import outside_range
from hfsdr_core.schema.spelling import FEMALE, category_key, tidy
from hfsdr_core.schema.terms import meaning, says, without
from hfsdr_core.schema.units import likely_unit
from hfsdr_core.scoring.matching.from_lists import Listed
from hfsdr_core.scoring.matching.likely_level import likely_level
from hfsdr_core.scoring.matching.match import Match
from hfsdr_core.tables.derived import clues
from hfsdr_core.tables.derived.groups import Listing, as_listing, is_whole_list
from hfsdr_core.tables.derived.items import items_of
from hfsdr_core.tables.meaning.dates import date_order, holds_dates
from hfsdr_core.tables.patients.start_date import start_candidates
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.records.mentions import Subject, holds_answers
from hfsdr_core.tables.roles import distinct

_SMOKING = ("non_smoker", "never_smoker", "former_smoker", "current_smoker")
_EXAMPLES, _MOST_WORDS = 4, 30


class CellClues:
    """Looks at a column only when it is asked about. `column_at` gives some or all of its rows.

    `past` is set for patients whose outcome is known, as opposed to those of a day's list.
    `start` is the column that is stated to be the date of prediction. The table `is_whole` if it
    is an export of all that is recorded, so that what it lacks was never measured.
    """

    def __init__(
        self,
        names: Sequence[str],
        column_at: Callable[[int], Column],
        *,
        past: bool = False,
        start: int | None = None,
        is_whole: bool = False,
    ) -> None:
        self._names, self._column, self.past = names, cache(column_at), past
        self.start, self.is_whole = start, is_whole

    def examples(self, at: int) -> list[str]:
        """Return a column's first few cells."""
        column = self._column(at)
        return [column.text(code) for code in column.codes[:_EXAMPLES]]

    def words(self, at: int) -> list[str]:
        """Return a column's commonest cells, each in one of its spellings."""
        column = self._column(at)
        common = np.argsort(-column.counts, kind="stable")[:_MOST_WORDS]
        return sorted({column.key(each): tidy(column.text(each)) for each in common[::-1]}.values())

    def are_raw(self, at: int, derivation: Derivation) -> bool:
        """Tell whether a column holds what a derivation starts from, and not what it makes."""
        column = self._column(at)
        match derivation.formula:
            case Formula.AGE:
                return holds_dates(column, numbers=says("birth", column.name))
            case Formula.SYSTOLIC | Formula.DIASTOLIC:
                return clues.are_pressures(column, share=0)
            case Formula.GROUP:
                return not (holds_answers(column) or column.name == derivation.makes)
            case Formula.ITEM if derivation.makes not in column.name:
                listed = items_of(column).terms_with(derivation.item).any()
                return bool(listed or clues.names_list(column.name))
        return False

    def codes(self, at: int) -> set[float]:
        """Return the numbers among a column's cells, unless the file has words for them."""
        column = self._column(at)
        return set() if column.labels.words else set(column.numbers[~np.isnan(column.numbers)])

    def smoking_words(self, at: int, smoker: Measurement) -> tuple[tuple[str, str], ...]:
        """Return the answer to "current smoker" for each word that leaves no doubt of it."""
        plain = (text for text in self.words(at) if meaning(text, _SMOKING))
        return tuple((text, level.value) for text in plain if (level := likely_level(text, smoker)))

    def words_for_women(self, at: int, sex: Measurement) -> tuple[tuple[str, str], ...]:
        """Return the sexes of a column in which M is mujer or mulher, as the men are H or V."""
        column, meanings = self._column(at), level_meanings(sex)
        keys = set(map(category_key, self.words(at)))
        # In Dutch, V is the woman.
        men = keys & ({"h", "v"} if says("iberian_sex", column.name) else {"h"})
        if not men or keys & {*FEMALE} or not {"male", "female"} <= {*meanings}:
            return ()
        male, female = (sex.levels[meanings.index(each)].value for each in ("male", "female"))
        return ("m", female), *((letter, male) for letter in sorted(men))

    def completed(self, source: Measurement, match: Match) -> Match:
        """Return a source's match with the order of its dates, or a unit that it must be in."""
        assert match.column is not None
        column = self._column(match.column)
        if source.kind is Kind.DATE:
            order = date_order(column, Plan(), self._dates)[0]
            return replace(match, order=order)
        if source.possible and match.unit is None:
            values = column.sample[column.sample > 0]
            if len(values) and outside_range(source, values).mean() > 0.5:
                return replace(match, unit=likely_unit(source, values))
        return match

    @cached_property
    def lists(self) -> list[Listed]:
        """Return the lists of the patient's own diagnoses and drugs."""
        whole = (
            (at, name, as_listing(self._column(at)))
            for at, name in enumerate(self._names)
            if not (self.past and says("later", name)) and is_whole_list(self._column(at))
        )
        return [(at, name, each.subject) for at, name, each in whole if each and each.subject]

    def lists_items(self, at: int) -> bool:
        return clues.is_item_list(self._column(at))

    def is_readable(self, listed: Listed) -> bool:
        """Tell whether most codes of a list are understood."""
        at, _, subject = listed
        return not Listing(self._column(at), Subject(subject)).has_unknown_codes(Grouping())

    @cached_property
    def pressures(self) -> list[int]:
        """Return the columns that hold pairs such as 138/84."""
        return [at for at in range(len(self._names)) if clues.are_pressures(self._column(at))]

    @property
    def visit(self) -> int | None:
        """Return the column that is plainly the date of the visit."""
        return self.visits[0] if len(self.visits) == 1 else None

    @cached_property
    def visits(self) -> list[int]:
        """Return the columns that could be the date of the visit."""
        if self.start is not None:
            return [self.start]
        places = {
            self._column(at): at
            for at, name in enumerate(self._names)
            # On a day's list the date of a first diagnosis, or of registration, is no visit's.
            if self.past or not without(name, "bare_date", "time", "filler", "visit", "index_visit")
        }
        found = distinct(start_candidates(places))
        # A "Date" that comes again is that of the reading beside it.
        return [
            places[each] for each in found if self.past or f"{each.name} (2)" not in self._names
        ]

    @cached_property
    def _dates(self) -> list[Column]:
        return [self._column(at) for at, name in enumerate(self._names) if says("date", name)]
