"""A file's headers, looked up by name and by the quantity that they name."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from hfsdr_core.schema.columns import Measurement
from hfsdr_core.schema.spelling import NameIndex
from hfsdr_core.schema.terms import says, without
from hfsdr_core.schema.units import match_unit
from hfsdr_core.schema.vocabulary import recognise
from hfsdr_core.scoring.matching.match import template_heading

_BRACKET = re.compile(r"(.+?)\s*[(\[]([^(\[]*)[)\]]\s*")


def only(places: Sequence[int]) -> int | None:
    """Return the one place, or None where there are several or none."""
    return places[0] if len(places) == 1 else None


class Headers:
    """The unique `names` of a file's columns, with how they were `written`.

    `plain` has each without the words that a search adds. `known` gives the quantities of some
    names, which then need not be looked up in the vocabulary, as that is slow to start.
    """

    def __init__(
        self,
        names: Sequence[str],
        written: Sequence[str],
        plain: Sequence[str],
        known: Mapping[str, str],
    ) -> None:
        self.names, self.written, self.plain, self.known = names, written, plain, known
        self.find = NameIndex(names).find

    def by_name(self, measurement: Measurement, name: str) -> int | None:
        """Return the column that has this name, alone or with the measurement's unit or levels."""
        at = self.find(name)
        if at is None and measurement.levels and self._bracketed:
            at = self.find(template_heading(replace(measurement, name=name)))
        if at is None:
            # "cholesterol (mmol/L)" is the cholesterol, in that unit.
            bracketed = self._bracketed.get(NameIndex.loosest(name), ())
            at = only([at for at, remark in bracketed if match_unit(measurement, remark)])
        return at

    def twins(self, at: int) -> list[str]:
        """Return the names of all the columns whose header is written as this one's is."""
        return self._by_spelling.get(self.written[at], []) if self.written else []

    @cached_property
    def quantities(self) -> dict[str, list[int]]:
        """Return the columns that name each quantity."""
        found = defaultdict(list)
        for at, name in enumerate(self.plain):
            known = self.known.get(name)
            for key in [known] if known else [each.key for each, _ in recognise(name)]:
                found[key].append(at)
        return found

    @cached_property
    def readings(self) -> dict[str, list[int]]:
        """Return each quantity's columns, with those of its further readings, such as `DBP 2`."""
        found = defaultdict(list, {key: [*each] for key, each in self.quantities.items()})
        for at, name in enumerate(self.plain):
            if says("which_reading", spaced := re.sub(r"(?<=\D)(?=\d$)", " ", name)):
                for quantity, _ in recognise(without(spaced, "which_reading")):
                    found[quantity.key].append(at)
        return found

    @cached_property
    def _bracketed(self) -> dict[str, list[tuple[int, str]]]:
        found = defaultdict(list)
        for at, name in enumerate(self.names):
            if parts := _BRACKET.fullmatch(name):
                found[NameIndex.loosest(parts[1])].append((at, parts[2]))
        return found

    @cached_property
    def _by_spelling(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for name, written in zip(self.names, self.written, strict=True):
            if written.strip():
                found[written].append(name)
        return found
