"""Finding a model's inputs among a file's columns: by name, by meaning, or by their sources."""

import re
from collections import Counter
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from hfsdr_core.model.equations.inputs import ESSENTIAL
from hfsdr_core.model.model import Model
from hfsdr_core.schema.coding.groups import Grouping
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.derivation import (
    SEXES,
    TAKES,
    Derivation,
    Formula,
    derivation_of,
    recoding_of,
)
from hfsdr_core.schema.diagnoses import item_meaning
from hfsdr_core.schema.levels import is_yes_no, level_meanings, plain_name
from hfsdr_core.schema.spelling import NO, YES
from hfsdr_core.schema.terms import means, says
from hfsdr_core.schema.units import match_unit
from hfsdr_core.schema.vocabulary import QUANTITIES, label_for, recognise, without_search_words
from hfsdr_core.scoring.matching.from_lists import Listed, from_lists, group_for
from hfsdr_core.scoring.matching.headers import Headers, only
from hfsdr_core.scoring.matching.match import Match, template_heading, training_columns
from hfsdr_core.scoring.review.facts import asked_for

if TYPE_CHECKING:  # It brings in Arrow, which one typed patient does without.
    from hfsdr_core.scoring.matching.cell_clues import CellClues

_MOST_CANDIDATES = 8  # the cells of each are read, and a wide file may have hundreds
_PRESSURES = (Formula.SYSTOLIC, Formula.DIASTOLIC)
# It covers many diseases, so one column of it is not another; an equation asks for any of them.
_ANY_DISEASE = "known_cvd"


def _lists_diabetes(name: str) -> bool:
    """Tell whether a header is that of the patient's own diabetes, derived from a list."""
    header, _, item = name.rpartition(": ")
    own = header and not says("relative", header)
    named = re.fullmatch("E1[0-4]", item) or item_meaning(item.lower())[0] == "diabetes"
    return bool(own and named)


class ColumnFinder:
    """Proposes a `Match` for each input, and completes those that are made by hand.

    `names` are unique, `header` is how they were written, and `units` is a row of units under it.
    Without `cells` it goes by the headers alone.
    """

    def __init__(
        self,
        model: Model,
        names: Sequence[str],
        header: Sequence[str] = (),
        units: Sequence[str] = (),
        cells: "CellClues | None" = None,
        grouping: Grouping | None = None,
    ) -> None:
        self.model, self.names = model, tuple(names)
        self._units, self.cells, self.grouping = units, cells, grouping or Grouping()
        # Among past patients the latest reading is not the first, and a bare "CHD" is an outcome.
        self._is_today = bool(cells and not cells.past)
        plain = tuple(map(without_search_words, names)) if self._is_today else self.names
        own = {each.name: each.quantity for each in model.measurements if each.quantity}
        self._headers = Headers(self.names, header, plain, own)
        self._trained = set(training_columns(model))
        self._named = {each: self._headers.by_name(each, each.name) for each in model.measurements}
        self._found: dict[Measurement, Match] = {}
        self._taken = set(self._named.values())

    def matches(self) -> list[Match]:
        """Return a match for each input. Where two columns would do, it has none."""
        return [self.find(measurement) for measurement in self.model.measurements]

    def with_review(self) -> "ColumnFinder":
        """Return a finder whose matches go on to what the review takes beside the inputs."""
        wider = copy(self)
        wider.model = self.model.changed(inputs=asked_for(self.model))
        return wider

    def to_column(self, measurement: Measurement, at: int) -> Match:
        """Return the match to one column, with its header's unit, or worked out from its cells."""
        group = group_for(self.model, measurement)
        if group and self.cells and self.cells.are_raw(at, group) and self._is_list(at):
            listed = at, self.names[at], group.subjects[0]
            return from_lists(group, [listed], self.grouping) or Match(None)
        derivation = None if group else self._derivation(measurement)
        if derivation and self.cells and self.cells.are_raw(at, derivation):
            return self._worked_out(derivation, first=at)
        words = recoding_of(measurement.name, self.model.card.derivations)
        if words and self.names[at] == template_heading(measurement) != measurement.name:
            words = ()  # a blank in a template is no answer
        if self.names[at] != measurement.name:
            words = (*words, *self._sex_words(measurement, at))
        if self.cells and measurement.quantity == "sex":
            words = (*self.cells.words_for_women(at, measurement), *words)
        if self.model.equation and measurement.name == "smoker" and self.cells:
            words = (*words, *self.cells.smoking_words(at, measurement))
        match = Match(at, self._unit(measurement, at), words=words)
        if self.cells and measurement not in self._named:
            return self.cells.completed(measurement, match)
        return match

    def from_sources(self, measurement: Measurement) -> Match | None:
        """Return the match that works it out, whether or not its sources are found."""
        if len(places := self._kinds_of(measurement)) > 1:
            return self._any_of(measurement, places)
        if group := group_for(self.model, measurement):
            first = replace(group, sources=group.sources[:1], subjects=group.subjects[:1])
            unfound = Match.derived(first, [Match(None)]) if group.sources else None
            return from_lists(group, self._lists(group), self.grouping) or unfound
        derivation = self._derivation(measurement)
        return self._worked_out(derivation) if derivation else None

    def find(self, measurement: Measurement) -> Match:
        """Return the match of an input, a source, or any other measurement."""
        if measurement not in self._found:
            match = self._with_lists(measurement, self._search(measurement))
            is_whole = self.model.equation and self.cells and self.cells.is_whole
            self._found[measurement] = self._in_export(measurement, match) if is_whole else match
        return self._found[measurement]

    def candidates(self, measurement: Measurement) -> list[int]:
        """Return the columns that could hold an input, between which the user must choose."""
        if (at := self._named[measurement]) is not None:
            twins = self._headers.twins(at)
            return [self.names.index(name) for name in twins] or [at]
        return [at for at in self._alike(measurement) if self._is_free(at)]

    def readings_of(self, measurement: Measurement, paired: Sequence[int]) -> list[Match]:
        """Return a match to each column of a quantity, whichever reading it is: `DBP 2`, `Home BP`.

        The `paired` columns are known to hold both pressures.
        """
        places, pair = (
            self._headers.readings[measurement.quantity or ""],
            self._derivation(measurement),
        )
        if self.cells and measurement.quantity == "diastolic":
            names = enumerate(self._headers.plain)
            named = (at for at, name in names if means("diastolic_if_numbers", name))
            places = [*places, *(at for at in named if self.cells.codes(at) - {0, 1})]
        if self.cells and pair and pair.formula in _PRESSURES:
            pairs = (
                at for at in self._headers.readings["systolic"] if self.cells.are_raw(at, pair)
            )
            places = [*places, *pairs, *paired]
        return [self.to_column(measurement, at) for at in dict.fromkeys(places)]

    def _with_lists(self, measurement: Measurement, own: Match) -> Match:
        """Have an equation hear of a disease or a drug from the lists too, beside any column."""
        group = group_for(self.model, measurement) if self.model.equation and self.cells else None
        if group is None or (own.derivation and own.derivation.formula is Formula.GROUP):
            return own
        lists, beside = self._lists(group), []
        if own.column is not None:
            parts = list(own.parts(replace(measurement, name=self.names[own.column], label="")))
            # The column must differ from the input that it is now only a source of.
            beside = parts[1:] or parts
            lists = [each for each in lists if self.cells and self.cells.is_readable(each)]
        return from_lists(group, lists, self.grouping, beside) or own

    def _in_export(self, measurement: Measurement, match: Match) -> Match:
        """Take a test that nobody has had as blank, and work out an eGFR for those who lack one."""
        if match.column is None:
            is_untested = measurement in self._named and measurement.name not in ESSENTIAL
            return (
                Match(None, confirmed=True)
                if is_untested and not self.candidates(measurement)
                else match
            )
        other = None if match.derivation else self.from_sources(measurement)
        if not (
            other
            and other.column is not None
            and other.derivation
            and other.derivation.formula in TAKES
        ):
            return match
        names = self.names[match.column], f"{measurement.name} (calculated)"
        sources = tuple(replace(measurement, name=name, label="") for name in names)
        return Match.derived(Derivation(Formula.EITHER, measurement.name, sources), [match, other])

    def _lists(self, group: Derivation) -> list[Listed]:
        """Return the lists, of which those named as in training are of what they were then."""
        trained = zip(group.sources, group.subjects, strict=False)
        places = {self._headers.find(source.name): subject for source, subject in trained}
        lists = {
            at: (at, self.names[at], subject) for at, subject in places.items() if at is not None
        }
        return list(
            ({each[0]: each for each in self.cells.lists} | lists if self.cells else lists).values()
        )

    def _is_list(self, at: int) -> bool:
        return bool(
            self.cells
            and (at in [each[0] for each in self.cells.lists] or self.cells.lists_items(at))
        )

    def _search(self, measurement: Measurement) -> Match:
        is_input = measurement in self._named
        at = (
            self._named[measurement]
            if is_input
            else self._headers.by_name(measurement, measurement.name)
        )
        if at is not None:
            return Match(None) if self._is_twin(at) else self.to_column(measurement, at)
        if len(kinds := self._kinds_of(measurement)) > 1:
            return self._any_of(measurement, kinds)
        if kinds and _lists_diabetes(self.names[kinds[0]]):
            return self.to_column(measurement, kinds[0])
        if measurement.name == measurement.quantity == _ANY_DISEASE:
            return Match(next(iter(kinds), None))
        stored = any(each.makes == measurement.name for each in self.model.card.derivations)
        derived = self.from_sources(measurement)
        if stored and derived and derived.column is not None:
            return derived
        alike = [at for at in self._alike(measurement) if not self._is_twin(at)]
        if is_input:
            alike = list(filter(self._is_free, alike))
        if len(alike) == 1:
            match = self.to_column(measurement, alike[0])
            if is_input and match.derivation is None:
                self._taken.add(alike[0])
            return match
        return derived if derived and derived.column is not None and not alike else Match(None)

    def _alike(self, measurement: Measurement) -> list[int]:
        """Return the columns that have its label, or else whose header names its quantity."""
        if measurement.kind is Kind.DATE:
            return [at for at, name in enumerate(self.names) if says("birth", name)]
        labels = dict.fromkeys((measurement.shown, plain_name(measurement)))
        places = [
            at for label in labels if (at := self._headers.by_name(measurement, label)) is not None
        ]
        key = measurement.quantity
        if not places and key and key != _ANY_DISEASE and not self._has_rival(measurement):
            keys = SEXES if key in SEXES else (key,)
            named = dict.fromkeys(at for each in keys for at in self._headers.quantities[each])
            places = [at for at in named if self._may_be(measurement, at)]
        return [at for at in places[:_MOST_CANDIDATES] if self._codes_agree(measurement, at)]

    def _may_be(self, measurement: Measurement, at: int) -> bool:
        """Tell whether nothing in a header of the same quantity sets it apart."""
        quantity = QUANTITIES[measurement.quantity or ""]
        named = {each.key: unit for each, unit in recognise(self._headers.plain[at])}
        if quantity.key not in named:
            return "sex" in named or bool(self._sex_words(measurement, at))
        unit = named[quantity.key]
        if (unit and not match_unit(measurement, unit.name)) or (
            quantity.units and measurement.levels
        ):
            return False
        labels = {label_for(quantity, name) for name in (measurement.name, self.names[at])}
        return len(labels - {quantity.label}) < 2  # a fasting glucose is not a random one

    def _codes_agree(self, measurement: Measurement, at: int) -> bool:
        """Tell whether a column's codes can be taken as the model's.

        Another clinic's 1 and 2 need not be ours, but its 0 and 1 for no and yes are.
        """
        if not measurement.levels or (self.cells and self.cells.past):
            return True
        plain = is_yes_no(measurement) or bool(self._sex_words(measurement, at))
        return self.cells.codes(at) <= ({0, 1} if plain else set()) if self.cells else plain

    def _sex_words(self, measurement: Measurement, at: int) -> tuple[tuple[str, str], ...]:
        """Return what yes and no mean under a header that names one sex, such as `women`."""
        meanings = level_meanings(measurement) if measurement.levels else ()
        if not {"male", "female"} <= set(meanings):
            return ()
        named = [each.key for each, _ in recognise(self.names[at]) if each.key in meanings]
        if len(named) != 1:
            return ()
        other = "male" if named[0] == "female" else "female"
        yes, no = (measurement.levels[meanings.index(sex)].value for sex in (named[0], other))
        return (
            *((word, yes) for word in ("1", *YES)),
            *((word, no) for word in ("0", *NO) if word != "f"),  # F is a woman
        )

    def _has_rival(self, measurement: Measurement) -> bool:
        return measurement in self._named and self._sought[measurement.quantity] > 1

    def _is_free(self, at: int) -> bool:
        """Tell whether a column is neither another input's, nor another of the training table."""
        is_new = bool(self.model.equation) or self.names[at] not in self._trained
        return is_new and at not in self._taken

    def _is_twin(self, at: int) -> bool:
        """Tell whether a header repeats. Position tells such apart only if it did in training."""
        twins = self._headers.twins(at)
        return len(twins) > 1 and not self._trained.issuperset(twins)

    def _derivation(self, measurement: Measurement) -> Derivation | None:
        return derivation_of(measurement, self.model.card.derivations, self.model.measurements)

    def _worked_out(self, derivation: Derivation, first: int | None = None) -> Match:
        if derivation.formula in TAKES:
            return Match.derived(derivation, [self.find(each) for each in derivation.sources])
        source = derivation.sources[0]
        if first is None and derivation.formula in _PRESSURES:
            first = self._pressures(source)
        sources = [self.find(source) if first is None else self.to_column(source, first)]
        if derivation.formula is Formula.AGE:
            # It may have been trained with one date for all, and a list still has its own.
            derivation = derivation.with_visit()
            sources.append(self._visit(derivation.sources[1]))
            if self.cells and self.cells.past and sources[1].column is None:
                sources[0] = Match(None)  # a past patient is not as old as they would be today
        return Match.derived(derivation, sources)

    def _pressures(self, source: Measurement) -> int | None:
        at = self._headers.find(source.name)
        if self.cells is None:
            places = [at for at, name in enumerate(self.names) if means("both_pressures", name)]
            return at if at is not None else only(places)
        places = self.cells.pressures
        named = [at for at in places if at in self._headers.quantities["systolic"]]
        return at if at in places else only(named or places)

    def _visit(self, source: Measurement) -> Match:
        at = self._headers.find(source.name)
        if self.cells and (at is None or self.cells.start is not None):
            at = self.cells.visit
        return Match(None) if at is None else self.to_column(source, at)

    def _kinds_of(self, measurement: Measurement) -> list[int]:
        """Return the columns of a disease that an equation asks about, whichever its kind."""
        if not self.model.equation or measurement.name not in (_ANY_DISEASE, "diabetes"):
            return []
        places = self._headers.quantities[measurement.name]
        if measurement.name == "diabetes":
            places = [*places, *self._headers.quantities["type_1_diabetes"]]
            places = places or [at for at, name in enumerate(self.names) if _lists_diabetes(name)]
        else:
            others = (
                each
                for each in enumerate(self._headers.plain)
                if each[1] not in self._headers.known
            )
            named = [at for at, name in others if self._is_today and means("own_disease", name)]
            places = [*places, *self._headers.quantities["stroke"], *named]
        return [at for at in dict.fromkeys(places) if self._codes_agree(measurement, at)]

    def _any_of(self, measurement: Measurement, places: Sequence[int]) -> Match:
        sources = tuple(replace(measurement, name=self.names[at], label="") for at in places)
        return Match.derived(
            Derivation(Formula.ANY, measurement.name, sources), list(map(Match, places))
        )

    def _unit(self, measurement: Measurement, at: int) -> str | None:
        """Return the unit that a column's header, or the row under it, states."""
        if measurement.unit is None:
            return None
        name, stated = self.names[at], self._units[at] if at < len(self._units) else ""
        if name == measurement.name and measurement in self._named:
            return match_unit(measurement, stated)  # training has settled what this header means
        endings = re.split(r"[\s_(\[,]+", name.rstrip(" )]"))
        spellings = [unit.name for _, unit in recognise(self._headers.plain[at]) if unit]
        spellings += [*(" ".join(endings[-n:]) for n in (3, 2, 1) if n < len(endings)), stated]
        return next(filter(None, (match_unit(measurement, text) for text in spellings)), None)

    @cached_property
    def _sought(self) -> Counter[str | None]:
        return Counter(each.quantity for each, at in self._named.items() if at is None)
