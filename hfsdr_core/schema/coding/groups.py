"""Which groups a record is in: by the built-in lists, the user's own groups, and corrections."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from hfsdr_core.schema.coding.built_in import NO_GROUP, built_in_groups, data_file, with_wholes
from hfsdr_core.schema.coding.phrases import Membership, read_phrase, split_list
from hfsdr_core.schema.coding.systems import System, built_in_marks, code_and_words, plain_code
from hfsdr_core.schema.coding.words import Key, Word, key_of, read_words

_RANGE = re.compile(r"([A-Za-z]?\d{2,3})\s?[-–]\s?([A-Za-z]?\d{2,3})")
_OF_DIAGNOSES = (System.ICD9, System.ICD10, System.ICPC, System.READ, System.SNOMED)


@dataclass(frozen=True)
class Term:
    """What a record says: a code, words, or both."""

    code: str = ""
    words: str = ""
    system: System | None = None  # None if the code's system is not known

    @classmethod
    def of(cls, item: str, systems: Sequence[System] = (), words: str = "") -> "Term":
        """Return a cell or a list's item as a term. `systems` are those of its whole column."""
        code, own_words = code_and_words(item)
        system = next((each for each in systems if each.fits(code)), None)
        # T2DM is spelled like a code, and "2019 stroke" starts like one.
        if code and system is None and any(word.names for word in read_words(key_of(item))):
            code, own_words = "", item.strip()
        return cls(code, words or own_words, system)

    @property
    def key(self) -> str:
        """Return what a correction knows it by, which is the same however it is typed."""
        return self.code.upper() or " ".join(key_of(self.words))

    @property
    def digest(self) -> str:
        """Return what a correction knows it by where its words must not be stored."""
        return "#" + hashlib.sha256(self.key.encode(errors="replace")).hexdigest()[:16]

    @property
    def shown(self) -> str:
        return f"{self.code} {self.words}".strip()

    @staticmethod
    def is_code_key(key: str) -> bool:
        """Tell whether a key is that of a code, which can point to no patient as a date can."""
        return bool(re.fullmatch(r"(?!\d+\.\d+\.\d)(?=.*\d)[A-Z\d][^a-z\s]*( [A-Z]){0,2}", key))


@dataclass(frozen=True)
class Grouping:
    """The built-in groups, with what the user has added and corrected."""

    # Each group's items: codes or their first characters, ranges such as I20-I25, words, and the
    # names of other groups. One with a built-in group's name replaces it, and may list it.
    own: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # All the groups that a term is in, by its key or digest. It outranks everything else.
    corrections: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def __hash__(self) -> int:
        return hash((len(self.own), len(self.corrections)))

    def with_group(self, name: str, items: Sequence[str]) -> "Grouping":
        """Return the grouping with one of the user's own, or without it if it has no items."""
        own = {**self.own, name: tuple(items)}
        return replace(self, own={each: listed for each, listed in own.items() if listed})

    def corrected(self, key: str, groups: Sequence[str]) -> "Grouping":
        """Return the grouping in which the term with this key is in just these groups."""
        return replace(self, corrections={**self.corrections, key: tuple(sorted(groups))})

    def __or__(self, other: "Grouping") -> "Grouping":
        return Grouping({**self.own, **other.own}, {**self.corrections, **other.corrections})

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*built_in_groups(), *self.own]))

    def shown(self, name: str) -> str:
        """Return a group's name for people."""
        return built_in_groups()[name].shown if name in built_in_groups() else name

    def classify(self, term: Term) -> Membership:
        """Return the groups that a term is in, and those that it leaves in doubt."""
        keys = (term.digest, term.key) if self.corrections else ()
        if key := next((each for each in keys if each in self.corrections), None):
            found = Membership(frozenset(self.corrections[key]))
            known = _with_wholes(found)
        else:
            found = _built_in(term)
            known = _with_wholes(found)
            found = replace(
                found, groups=found.groups - set(self.own), doubtful=found.doubtful - set(self.own)
            )
            found |= self._by_own_codes(term, known.groups) | _by_words(term.words, self._own_words)
        # A group may list a later one, so go round until nothing is added.
        before = None
        while (found := _with_wholes(found)) != before:
            before = found
            for name, items in self.own.items():
                source = before | known if name in items else before
                groups, doubtful = (
                    frozenset([name] if each.intersection(items) else ())
                    for each in (source.groups, source.doubtful)
                )
                found |= Membership(groups, doubtful)
        return found

    def definition(self, name: str) -> dict[str, tuple[str, ...]]:
        """Return a group's codes under each system's name, and the user's items under ""."""
        if name in self.own:
            return {"": tuple(self.own[name])}
        parts = [each for each in built_in_groups() if name in with_wholes({each})]
        listings = {
            system.shown: tuple(
                code.lstrip("~")
                for part in parts
                for code in data_file("groups")[part].get(system, "").split()
                if not code.startswith("*")
            )
            for system in System
        }
        return {system: codes for system, codes in listings.items() if codes}

    def _by_own_codes(self, term: Term, built_in: frozenset[str]) -> Membership:
        """Return the own groups that list a term's code, given the built-in ones that it is in."""
        found = Membership()
        code, certainty = plain_code(term.code, term.system or System.OTHER)
        if not code or certainty in ("A", "V"):
            return found
        for name, items in self.own.items():
            codes = [item for item in items if _is_code(item)]
            if any(_covers(item, code, term.system) for item in codes):
                found |= Membership(frozenset([name]), past=certainty == "Z")
            elif _in_another_system(codes, term.system) and (
                # Unless words or groups can tell, any code may be one of these. So may its like.
                len(codes) == len(items) or built_in & _groups_of(codes)
            ):
                found |= Membership(doubtful=frozenset([name]))
        return found

    @cached_property
    def _own_words(self) -> dict[Key, Word]:
        named: dict[Key, set[str]] = {}
        for name, items in self.own.items():
            for item in items:
                if item not in self.names and not _is_code(item) and key_of(item):
                    named.setdefault(key_of(item), set()).add(name)
        return {key: Word(key, frozenset(names)) for key, names in named.items()}


def _built_in(term: Term) -> Membership:
    worded = _by_words(term.words)
    if not term.code:
        return worded
    system = term.system or System.OTHER
    code, certainty = plain_code(term.code, system)
    if certainty in ("A", "V") or (worded.denied and not (worded.groups or worded.doubtful)):
        return Membership(denied=True)
    marks = built_in_marks(code, system) if term.system else {}
    if not (marks or system.is_hierarchy):
        # It may be a kind of anything, so only its words can say.
        return worded if term.words else Membership(doubtful=frozenset(built_in_groups()))
    groups = frozenset(name for name, mark in marks.items() if mark in ("", "~")) - {NO_GROUP}
    doubtful = frozenset(name for name, mark in marks.items() if mark == "*")
    coded = Membership(groups, doubtful, past=certainty == "Z" or "~" in marks.values())
    # The code has settled what the words only hint at.
    return coded | replace(worded, doubtful=frozenset())


def _by_words(text: str, own: Mapping[Key, Word] | None = None) -> Membership:
    found = Membership()
    for item in split_list(text) if own is None or own else ():
        found |= read_phrase(item, own)
    return found


def _with_wholes(found: Membership) -> Membership:
    groups = with_wholes(found.groups)
    return replace(found, groups=groups, doubtful=with_wholes(found.doubtful) - groups)


def _is_code(item: str) -> bool:
    return bool(_RANGE.fullmatch(item)) or code_and_words(item) == (item, "")


def _covers(item: str, code: str, system: System | None) -> bool:
    if span := _RANGE.fullmatch(item):
        first, last = span[1].upper(), span[2].upper()
        return first <= code.upper()[: len(first)] <= last and system is not System.SNOMED
    start = plain_code(item, System.OTHER)[0]
    if system in (System.SNOMED, System.OMOP) or (system is None and code.isdigit()):
        return code == start
    return code.upper().startswith(start)


def _groups_of(codes: Sequence[str]) -> set[str]:
    """Return the built-in groups that list any of these codes, in any system that it fits."""
    return {
        group
        for code in map(_first_code, codes)
        for system in _OF_DIAGNOSES
        if system.fits(code)
        for group in built_in_marks(plain_code(code, system)[0], system)
    }


def _first_code(item: str) -> str:
    return re.split(r"[-–]", item)[0].rstrip("* ")


def _in_another_system(codes: Sequence[str], system: System | None) -> bool:
    """Tell whether a group's codes are all for diagnoses in other systems than a record's."""
    if system is None or system not in _OF_DIAGNOSES:
        return False
    systems = {
        each for each in _OF_DIAGNOSES for code in map(_first_code, codes) if each.fits(code)
    }
    return bool(systems) and system not in systems and system is not System.READ
