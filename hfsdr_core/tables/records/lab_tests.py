"""Which entries of a table of results are one test, whatever their names, codes and units."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache
from math import inf, nan

from hfsdr_core.language import marked
from hfsdr_core.schema.coding.coded_results import quantity_of_test, unit_of_code
from hfsdr_core.schema.quantities import Quantity
from hfsdr_core.schema.spelling import category_key, is_blank, tidy
from hfsdr_core.schema.terms import means, says, without
from hfsdr_core.schema.units import possible_range
from hfsdr_core.schema.vocabulary import QUANTITIES, find_unit, label_for, recognise, unit_key
from hfsdr_core.tables.records.records import Entry

_LABELS = {"smoking": marked("Smoking status")}  # as its results are not all yes or no
_OF_URINE = "uacr"  # the one quantity whose specimen is not blood


class Form(IntEnum):
    """What a result looks like."""

    NUMBER = 0
    IMPOSSIBLE = 1  # a number that the quantity cannot have
    WORDS = 2


@dataclass(frozen=True)
class LabTest:
    """One test, and the entries that are results of it."""

    name: str
    quantity: Quantity | None
    entries: tuple[int, ...]
    keys: frozenset[str]  # by which another table's name for it is known

    def is_called(self, name: str) -> bool:
        return bool(self.keys & {category_key(name), key_of(Entry(words=name))})


@lru_cache(maxsize=65536)
def quantity_of(entry: Entry) -> Quantity | None:
    """Return what an entry measures: by its code if that is listed, and else by its name."""
    coded = quantity_of_test(entry.code or entry.words)
    if coded is not None:
        return QUANTITIES.get(coded)
    named = [quantity for quantity, _ in recognise(_plain(entry.words or entry.code))]
    named = [quantity for quantity in named if quantity.units] or named
    if len(named) != 1 or means("both_pressures", entry.words):
        return None
    return (
        None if says("other_specimen", entry.specimen) and named[0].key != _OF_URINE else named[0]
    )


def unit_of(entry: Entry) -> str:
    """Return the unit that an entry states, in a cell of its own or in the test's name."""
    if not is_blank(entry.unit):
        return unit_of_code(tidy(entry.unit))
    return next((unit.name for _, unit in recognise(entry.words) if unit), "")


def possible_in(entry: Entry) -> tuple[float, float]:
    """Return the lowest and highest result that can be true, in any unit that it may be in."""
    if (quantity := quantity_of(entry)) is None or quantity.possible is None:
        return -inf, inf
    unit = find_unit(quantity, unit_of(entry))
    ranges = [possible_range(quantity, each) for each in ([unit] if unit else quantity.units)]
    return min(each[0] for each in ranges if each), max(each[1] for each in ranges if each)


def conversion(quantity: Quantity | None, old: str, new: str) -> tuple[float, float]:
    """Return the factor and offset from one unit of a test to another; NaN if unknown."""
    if unit_key(old) == unit_key(new):
        return 1.0, 0.0
    if quantity and (source := find_unit(quantity, old)) and (target := find_unit(quantity, new)):
        return source.factor / target.factor, (source.offset - target.offset) / target.factor
    return nan, 0.0


def key_of(entry: Entry) -> str:
    """Return what the entries of one test share, going by this entry alone."""
    if quantity := quantity_of(entry):
        # A fasting glucose is not a random one, but a code leaves no doubt.
        plain = quantity_of_test(entry.code or entry.words) or entry.words == quantity.label
        return category_key(quantity.label if plain else label_for(quantity, _plain(entry.words)))
    return category_key(_own_name(entry))


def find_tests(
    entries: Sequence[Entry], counts: Sequence[int], same: Mapping[str, Sequence[str]]
) -> list[LabTest]:
    """Return the tests of a long table. `same` lists, under a name, those that are one test."""
    # Beside results in blood, those in any other specimen are another test.
    in_blood = {each.words for each in entries if says("blood", each.specimen)}
    entries = [
        each._replace(words=f"{each.words or each.code} ({tidy(each.specimen)})", code="")
        if _is_apart(each, in_blood)
        else each
        for each in entries
    ]
    keys = list(map(key_of, entries))
    # A laboratory keeps a test's code when it changes its name.
    by_code: dict[str, Counter[str]] = defaultdict(Counter)
    for entry, key, count in zip(entries, keys, counts, strict=True):
        if not is_blank(entry.code) and count:
            by_code[entry.code][key] += count + sum(counts) * bool(quantity_of(entry))
    stated = {category_key(item): name for name, items in same.items() for item in items}
    members: dict[str, list[int]] = defaultdict(list)
    for place, (entry, key) in enumerate(zip(entries, keys, strict=True)):
        if counts[place] and key:
            own = entry.code in by_code and not quantity_of(entry)
            key = commonest(by_code[entry.code]) if own else key
            said = (stated.get(each) for each in (key, *map(category_key, entry[:2])))
            members[next(filter(None, said), key)].append(place)
    tests = [
        _test(key, key in same, {place: entries[place] for place in places}, counts)
        for key, places in members.items()
    ]
    return sorted(tests, key=lambda test: test.name.casefold())


def apart_by_name(test: LabTest, entries: Sequence[Entry], counts: Sequence[int]) -> list[LabTest]:
    """Return a test for each of a test's names, as release 2.0.0 had them."""
    named: dict[str, list[int]] = defaultdict(list)
    for place in test.entries:
        named[category_key(_own_name(entries[place]))].append(place)
    spellings = (
        tally((_own_name(entries[at]) for at in places), (counts[at] for at in places))
        for places in named.values()
    )
    return (
        [
            replace(test, name=commonest(names), entries=tuple(places), keys=frozenset([key]))
            for names, (key, places) in zip(spellings, named.items(), strict=True)
        ]
        if len(named) > 1
        else [test]
    )


def commonest(counts: Mapping[str, int]) -> str:
    """Return the text that most records have, by a rule that their order cannot change."""
    return min(counts, key=lambda text: (-counts[text], text), default="")


def tally(texts: Iterable[str], counts: Iterable[int]) -> Counter[str]:
    found = Counter[str]()
    for text, count in zip(texts, counts, strict=True):
        found[text] += count
    return found


def _test(key: str, stated: bool, entries: Mapping[int, Entry], counts: Sequence[int]) -> LabTest:
    names = tally(map(_own_name, entries.values()), (counts[place] for place in entries))
    quantities = {quantity_of(each) for each in entries.values()} - {None}
    quantity = quantities.pop() if len(quantities) == 1 else None
    name = key if stated else commonest(names)
    if quantity and not stated:
        # The column's name must show what it is, and state no unit that only some results had.
        shown = [unit for each, unit in recognise(name) if each is quantity]
        name = (
            _LABELS.get(quantity.key, quantity.label)
            if not shown or (shown[0] and len(names) > 1)
            else name
        )
    keys = {category_key(each) for each in (key, name, *names)}
    keys |= {category_key(each.code) for each in entries.values() if each.code}
    return LabTest(name, quantity, tuple(entries), frozenset(keys))


def _plain(name: str) -> str:
    """Return a test's name without any words for its method, or the letter for blood."""
    name = re.sub(r"^f?[SPB]\s?[-–]\s?(?=\w{3})", "", name)
    if not says("method_word", name):
        return name
    bare = re.sub(
        r"[(\[]([^][()]*)[)\]]", lambda part: part[0] * bool(without(part[1], "method_word")), name
    )
    return (
        bare.strip() if recognise(bare.strip()) or recognise(name) else without(name, "method_word")
    )


def _own_name(entry: Entry) -> str:
    name = tidy(entry.words) or tidy(entry.code)
    if quantity_of_test(entry.code) == "" and recognise(name):
        return f"{name} (LOINC {entry.code})"  # glucose in urine is called glucose too
    # As the name of a test, NA is sodium and no blank.
    return "" if is_blank(name) and name.lower() != "na" else name


def _is_apart(entry: Entry, in_blood: set[str]) -> bool:
    if is_blank(entry.specimen) or says("blood", entry.specimen):
        return False
    quantity = quantity_of(entry._replace(specimen=""))
    if quantity and quantity.key == _OF_URINE:
        return False
    return entry.words in in_blood or bool(quantity and says("other_specimen", entry.specimen))
