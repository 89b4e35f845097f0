"""The items of a list, as a study is offered them: `E11` for E11.9, and a drug's bare name."""

import re
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hfsdr_core.arrays import Flags, Integers
from hfsdr_core.formats.text_arrays import matches
from hfsdr_core.schema.coding.groups import Grouping, Term
from hfsdr_core.schema.coding.systems import System, plain_code
from hfsdr_core.schema.spelling import BLANKS
from hfsdr_core.schema.terms import words
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.records.mentions import Mentions, Says, membership, mentions_in, parts_of

_SEPARATOR = r", ?| [+/&] "
_DOSE = r"\s+[<>]?\d[\d.,/-]*\s*(?:mg|mcg|[µμu]g|micrograms?|g|ml|iu|ie|units?|%|x)"
_AFTER_A_DRUG = "|".join((*words("how_often"), *words("drug_form")))
# Each is applied in turn to a term in lower case, before it is split. Stored models rely on them.
_TERM_RULES = (
    (r"\([^)]*\)|\[[^\]]*\]", " "),  # a remark
    (r"(\pL\s*\d+),(\d+\s*(?:mg|mcg|[µμu]g|g|ml)\b)", r"\1.\2"),  # a decimal comma in a dose
)
# And these to each item.
_ITEM_RULES = (
    (r"^[\s\"'•*-]+|[\s\"'.]+$", ""),
    (r"\s+", " "),
    (r"^([a-z]\d\d)(?:\.?[\dx]{1,4}[a-z]?|\.-)?[*†+!]?(?:[ :].*)?$", r"\1"),  # like ICD-10
    (r"^(\d{3})\.\d{1,2}(?: .*)?$", r"\1"),  # like ICD-9
    (rf"{_DOSE}\b.*$|(\pL{{4}})\d[\d./]* ?(?:mg|mcg|g)\b.*$", r"\1"),
    # A bare dose, but not the 2 of "diabetes type 2".
    (r"(\pL{6}) \d[\d./-]*(?: .*)?$", r"\1"),
    (r"(\pL{3}) \d{2,}(?: .*)?$", r"\1"),
    (rf"(?: (?:{_AFTER_A_DRUG}))+$", ""),
)
_CATEGORY = r"^[a-z\d]\d\d$"
_SPELLED_ALIKE = {System.ICD10, System.ICPC, None}


@dataclass(frozen=True, eq=False)
class Items:
    """The items of a list's terms. A term such as `aspirin + ramipril` has several."""

    mentions: Mentions
    names: pa.StringArray  # the different items, in lower case
    named: Integers  # (pairs,) the place in `names`
    terms: Integers  # (pairs,) the term that has it, in ascending order

    @property
    def in_cells(self) -> tuple[Integers, Integers]:
        """Return the item and the cell of every mention, in the order in which they are written."""
        mentions, places = parts_of(self.mentions.mentioned, self.terms, self._count)
        return self.named[places], self.mentions.cells[mentions]

    def terms_with(self, item: str) -> Flags:
        return self._having(pc.equal(self.names, item).to_numpy(zero_copy_only=False))

    def system_of(self, item: str) -> str:
        """Return the system of an item that is a code, if its terms agree on one."""
        terms = (self.mentions.terms[at] for at in np.flatnonzero(self.terms_with(item)))
        systems = {term.system if _code_of(term) else None for term in terms}
        return systems.pop() or "" if len(systems) == 1 else ""

    def saying(self, item: str, system: str) -> Integers:
        """Return what each cell says of an item. An empty list says no.

        "Type 2 diabetes" is diabetes and "pre-diabetes" is not, so either leaves that in doubt. A
        list in words, or in other codes, cannot say whether a patient has a code.
        """
        longer = matches(self.names, rf"(^|[ (/-]){re.escape(item)}($|[ )/-])")
        alike, mentions = self._alike(item, system), self.mentions
        tests = [self.terms_with(item) & alike, self._having(longer) & alike]
        said = mentions.saying(np.select(tests, [Says.YES, Says.PERHAPS], Says.NO))
        listing, telling = np.zeros((2, mentions.count), bool)
        listing[mentions.cells], telling[mentions.cells[alike[mentions.mentioned]]] = True, True
        return np.where(listing & ~telling, Says.UNREADABLE, said)

    @property
    def _count(self) -> int:
        return len(self.mentions.terms)

    def _having(self, names: Flags) -> Flags:
        return np.bincount(self.terms[names[self.named]], minlength=self._count) > 0

    def _alike(self, item: str, system: str) -> Flags:
        """Flag the terms that are written in the same way as an item."""
        terms = self.mentions.terms
        if not (system or re.match(_CATEGORY, item)):
            return np.array([bool(term.words) or not _looks_coded(term) for term in terms], bool)
        coded = np.array(list(map(_looks_coded, terms)), bool)
        if not system:  # Release 2.0.0 kept none, and took ICD-9 beside ICD-10 as one list.
            usual = {System.ICD9, None} if item.isdigit() else _SPELLED_ALIKE
            return coded & any(term.code and term.system in usual for term in terms)
        systems: set[System | None] = {System(system)}
        # A few codes may not show which of two systems they are in, unless any is in a group.
        shown = any(membership(term, Grouping()).groups for term in terms if term.code)
        systems = _SPELLED_ALIKE if systems <= _SPELLED_ALIKE and not shown else systems
        return coded & np.array([term.system in systems for term in terms], bool)


_SPLIT: WeakKeyDictionary[Column, Items] = WeakKeyDictionary()


def items_of(column: Column) -> Items:
    """Return the items of a column's different texts, which are found once for all who ask."""
    if column not in _SPLIT:
        _SPLIT[column] = _items(mentions_in(column), joined=column.glossary is not None)
    return _SPLIT[column]


def are_codes(items: pa.Array) -> Flags:
    """Return, for each item, whether it is a code."""
    return matches(items, rf"{_CATEGORY}|^\d{{6,}}$|^[a-z\d]\S{{3}}[\d.]$")


def item_words(item: str) -> str:
    """Return an item as it is shown: a code in capitals, and a word as it is."""
    return item.upper() if re.fullmatch(r"[a-z]\d\d|[a-z]\d[\w.]{3}", item) else item


def _items(mentions: Mentions, joined: bool) -> Items:
    codes = [_code_of(term) for term in mentions.terms]
    texts = (
        "" if code is not None else term.words if joined and term.words else term.shown
        for term, code in zip(mentions.terms, codes, strict=True)
    )
    lowered = pc.utf8_lower(pa.array(texts, pa.string()))
    pieces = pc.split_pattern_regex(_rewritten(lowered, _TERM_RULES), _SEPARATOR)
    terms = pc.list_parent_indices(pieces).to_numpy()
    items = _rewritten(pc.list_flatten(pieces), _ITEM_RULES)
    nothing = pa.array([*BLANKS, *words("nothing"), *words("how_often")])
    real = pc.and_not(pc.match_substring_regex(items, r"\pL\S|^\d{3}$"), pc.is_in(items, nothing))
    coded = pa.array([code or None for code in codes], pa.string()).take(terms)
    named = pc.dictionary_encode(pc.coalesce(coded, pc.if_else(real, items, None)))
    places = named.indices.fill_null(-1).to_numpy()
    return Items(mentions, named.dictionary, places[places >= 0], terms[places >= 0])


def _code_of(term: Term) -> str | None:
    """Return the code that a term counts by, or "" if it is ruled out, or None to go by words."""
    if not term.code or term.system is None or (term.words and not term.system.is_hierarchy):
        return None
    code, certainty = plain_code(term.code, term.system)
    if certainty in ("A", "V"):
        return ""
    if term.system is System.READ:
        return code.ljust(5, ".").lower()
    if term.system in (System.ICD9, System.ICD10, System.ICPC):
        return code[: 3 + (term.system is System.ICD9 and code[0] == "E")].lower()
    return code.lower()


def _looks_coded(term: Term) -> bool:
    return bool(term.system or re.match(r"[A-Za-z\d]\d\d", term.code))


def _rewritten(texts: pa.Array, rules: tuple[tuple[str, str], ...]) -> pa.Array:
    for pattern, replacement in rules:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts
