"""Lists of diagnoses or drugs, whether typed in a cell or joined from records, as their terms."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from functools import cached_property, lru_cache
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hfsdr_core.arrays import Flags, Integers
from hfsdr_core.formats.text_arrays import holds_any, matches
from hfsdr_core.schema.coding.built_in import built_in_groups
from hfsdr_core.schema.coding.groups import Grouping, Term
from hfsdr_core.schema.coding.phrases import SEPARATORS, Membership, split_list, stands_alone
from hfsdr_core.schema.coding.systems import System, code_and_words, systems_of
from hfsdr_core.schema.spelling import NO, YES, is_blank
from hfsdr_core.schema.terms import means, says
from hfsdr_core.tables.reading.column import Column

UNSURE = "? "  # before an item of a joined list that may not have held at the time

_CODE = r"[A-Za-z]\d\d[\w.*†+!-]*"
_ONLY_CODES = rf"^\s*{_CODE}([\s/,+&]+{_CODE})+\s*$"
_COMMA_WITHIN = r"\d,\d|\([^)]*,"
_ENOUGH_TO_TELL = 300  # of a column's different cells


class Subject(StrEnum):
    """What a list is of. One of diagnoses says nothing of drugs, and the reverse."""

    DIAGNOSES = "diagnoses"
    DRUGS = "drugs"


class Says(IntEnum):
    """What a list says of something. Each outranks those before it."""

    NO = 0
    PERHAPS = 1
    UNREADABLE = 2  # it has a code that is not understood, which could be anything
    YES = 3


@dataclass(frozen=True, eq=False)
class Mentions:
    """Every mention of a term in the different cells of a column."""

    terms: tuple[Term, ...]
    mentioned: Integers  # (mentions,) the place in `terms`
    cells: Integers  # (mentions,) the cell that mentions it
    unsure: Flags  # (mentions,)
    count: int  # of the cells
    unknown: Flags | None = None  # (cells,) those that say that the list is not known

    def saying(self, of_terms: Sequence[Says] | Integers) -> Integers:
        """Return what each cell says, given what each term does."""
        said = np.asarray(of_terms, np.int8)[self.mentioned]
        said[self.unsure & (said == Says.YES)] = Says.PERHAPS
        found = np.zeros(self.count, np.int8)
        if self.unknown is not None:
            found[self.unknown] = Says.PERHAPS
        np.maximum.at(found, self.cells, said)
        return found

    def in_group(self, name: str, grouping: Grouping, subject: Subject | None = None) -> Integers:
        """Return what each cell says of a group. `subject` is that of the list."""
        return self.saying([verdict(term, name, grouping, subject) for term in self.terms])

    def rows_by_term(self, rows: Integers) -> Integers:
        """Count the rows that have each term, given how many have each cell."""
        cells, terms = np.divmod(self._pairs, max(len(self.terms), 1))
        return np.bincount(terms, rows[cells], len(self.terms)).astype(int)

    @cached_property
    def _pairs(self) -> Integers:
        return np.unique(self.cells.astype(np.int64) * len(self.terms) + self.mentioned)


@lru_cache(maxsize=1 << 17)
def membership(term: Term, grouping: Grouping) -> Membership:
    """Return the groups that a term is in, which is worked out once however often it is met."""
    return grouping.classify(term)


def verdict(term: Term, name: str, grouping: Grouping, subject: Subject | None = None) -> Says:
    """Return what one term of a list says of a group."""
    found = membership(term, grouping)
    if name in found.groups:
        return Says.YES
    if name not in found.doubtful:
        return Says.NO
    if not term.code or term.words or not _is_opaque(term, name, grouping):
        return Says.PERHAPS
    # An unknown drug leaves the drugs in doubt, and not every disease.
    return Says.NO if subject and subject_of_group(name) not in (None, subject) else Says.UNREADABLE


def subject_of_group(name: str) -> Subject | None:
    """Return the lists that can tell who is not in a built-in group."""
    group = built_in_groups().get(name)
    return (Subject.DRUGS if group.is_drug else Subject.DIAGNOSES) if group else None


def holds_answers(column: Column) -> bool:
    """Tell whether a column holds only yes and no."""
    keys = (column.key(at) for at in np.flatnonzero(~column.blank).tolist())
    return 0 < column.different <= 3 and all(key in ("0", "1", *YES, *NO) for key in keys)


def subject_named(header: str) -> Subject | None:
    """Return what a header says that its column lists of the patient's own."""
    if says("not_own_list", header):
        return None
    if says("diagnoses", header):
        return Subject.DIAGNOSES
    return Subject.DRUGS if says("drugs", header) else None


def subject_of(columns: Sequence[Column]) -> Subject | None:
    """Return what some columns list, going by the groups that their commonest terms are in."""
    votes = dict.fromkeys(Subject, 0)
    for column in columns:
        common = column.texts.take(column.commonest_first[:_ENOUGH_TO_TELL])
        sample = Column(column.name, common, np.arange(len(common)), "")
        for term in mentions_in(sample).terms:
            for subject in {*map(subject_of_group, membership(term, Grouping()).groups)}:
                votes[subject or Subject.DIAGNOSES] += 1
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None


_READ: WeakKeyDictionary[Column, Mentions] = WeakKeyDictionary()


def mentions_in(column: Column) -> Mentions:
    """Return the terms in a column's different cells, which are split once for all who ask."""
    if column not in _READ:
        _READ[column] = _joined(column) if column.glossary else _typed(column)
    return _READ[column]


def _joined(column: Column) -> Mentions:
    assert column.glossary
    texts, mentioned, cells = _split(column.texts, "; ")
    items = texts.to_pylist()
    terms = [column.glossary.terms.get(item.removeprefix(UNSURE)) for item in items]
    unsure = np.array([item.startswith(UNSURE) for item in items], bool)[mentioned]
    unknown = pc.equal(column.texts, UNSURE.strip()).to_numpy(zero_copy_only=False)
    return _mentions(terms, mentioned, cells, unsure, unknown)


def _typed(column: Column) -> Mentions:
    """Split the cells in Arrow as far as is safe, so that Python sees few different pieces."""
    parts, mentioned, cells = _split(column.texts, SEPARATORS)
    if (coded := matches(parts, _ONLY_CODES)).any():
        apart = pc.replace_substring_regex(parts.filter(coded), r"[\s/,+&]+", ";")
        parts = pc.replace_with_mask(parts, pa.array(coded), apart)
    if holds_any(parts, ","):
        pieces, places, owners = _split(parts, ",")
        bound = matches(parts, _COMMA_WITHIN)
        bound[owners[~np.array(list(map(stands_alone, pieces.to_pylist())), bool)[places]]] = True
        parts = pc.if_else(bound, parts, pc.replace_substring(parts, ",", ";"))
    pieces, places, owners = _split(parts, ";")
    mentions, found = parts_of(mentioned, owners, len(parts))
    mentioned, cells = places[found], cells[mentions]
    lists = [_items(piece) for piece in pieces.to_pylist()]
    items = [item for each in lists for item in each]
    owners = np.repeat(np.arange(len(lists)), list(map(len, lists)))
    mentions, mentioned = parts_of(mentioned, owners, len(lists))
    cells = cells[mentions]
    # A late batch of a long file is too short to show the system of its codes.
    codes = {code_and_words(item)[0] for item in items}
    if column.first:
        codes |= {term.code for term in mentions_in(column.first).terms}
    systems = systems_of(codes, column.name)
    told = np.array([_says_unknown(item) for item in items], bool)
    unknown = np.bincount(cells[told[mentioned]], minlength=len(column.texts)) > 0
    terms = [None if no else _term(item, systems) for item, no in zip(items, told, strict=True)]
    return _mentions(terms, mentioned, cells, np.zeros(len(cells), bool), unknown)


@lru_cache(maxsize=1 << 16)
def _items(piece: str) -> tuple[str, ...]:
    items = (item.strip(" \t\"'•*[]{}") for item in split_list(piece))
    return tuple(
        item
        for item in items
        if (re.search(r"\w", item) and not is_blank(item)) and not means("nothing", item)
    )


@lru_cache(maxsize=1 << 16)
def _says_unknown(item: str) -> bool:
    return means("unknown", item)


@lru_cache(maxsize=1 << 16)
def _term(item: str, systems: tuple[System, ...]) -> Term:
    return Term.of(item, systems)


def _mentions(
    terms: Sequence[Term | None],
    mentioned: Integers,
    cells: Integers,
    unsure: Flags,
    unknown: Flags,
) -> Mentions:
    places = {term: place for place, term in enumerate(dict.fromkeys(filter(None, terms)))}
    mentioned = np.array([places[term] if term else -1 for term in terms], int)[mentioned]
    kept = mentioned >= 0
    return Mentions(
        tuple(places), mentioned[kept], cells[kept], unsure[kept], len(unknown), unknown
    )


def _split(texts: pa.Array, separator: str) -> tuple[pa.Array, Integers, Integers]:
    """Return the different pieces of some texts, and each one's place among those and its text."""
    split = pc.split_pattern_regex if separator == SEPARATORS else pc.split_pattern
    lists = split(texts, separator)
    pieces = pc.dictionary_encode(pc.utf8_trim_whitespace(pc.list_flatten(lists)))
    return pieces.dictionary, pieces.indices.to_numpy(), pc.list_parent_indices(lists).to_numpy()


def parts_of(wholes: Integers, owners: Integers, count: int) -> tuple[Integers, Integers]:
    """Return, for each part of each of some wholes, its whole's place among them and its own place.

    `owners` is sorted, and gives for every part the one of `count` wholes that it belongs to.
    """
    sizes = np.bincount(owners, minlength=count)
    return spread((np.cumsum(sizes) - sizes)[wholes], sizes[wholes])


def spread(begins: Integers, counts: Integers) -> tuple[Integers, Integers]:
    """Return, for all the places in some ranges, the range's number and the place."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + np.repeat(begins - np.cumsum(counts) + counts, counts)


def _is_opaque(term: Term, name: str, grouping: Grouping) -> bool:
    """Tell whether a code is in doubt for not being understood, and not as a borderline case."""
    everything = membership(term, Grouping()).doubtful >= built_in_groups().keys()
    return everything or (name in grouping.own and name not in built_in_groups())
