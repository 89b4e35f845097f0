"""Which system a column's codes belong to. One code cannot say: K75 is in both ICD-10 and ICPC."""

import re
from collections.abc import Iterable
from enum import StrEnum
from functools import cache, lru_cache

from hfsdr_core.schema.coding.built_in import data_file


class System(StrEnum):
    """A system of codes. Its value is its key in the data files."""

    ICD9 = "icd9"
    ICD10 = "icd10"
    ICPC = "icpc"
    READ = "read"
    ATC = "atc"
    SNOMED = "snomed"
    OMOP = "omop"
    OTHER = "other"  # named by the file, and not one that the groups know

    @property
    def shown(self) -> str:
        return _NAMES[self][0]

    @property
    def is_hierarchy(self) -> bool:
        """Return whether a code's first characters say what it is a kind of."""
        return self not in (System.SNOMED, System.OMOP, System.OTHER)

    def fits(self, code: str) -> bool:
        """Return whether a code is spelled as this system's are."""
        return bool(_SHAPES[self].fullmatch(code))


# How each is shown, and how a header or a FHIR address names it.
_NAMES = {
    System.ICD9: ("ICD-9", r"(icd|cie|cim|cid)\W?_?9"),
    System.ICD10: ("ICD-10", r"(icd|cie|cim|cid)\W?_?10"),
    System.ICPC: ("ICPC-2", r"icpc|ciap|cisp"),
    System.READ: ("Read", r"(?<![a-z])read(?![a-z])|readcode|readv2"),
    System.ATC: ("ATC", r"(?<![a-z])atc"),
    System.SNOMED: ("SNOMED CT", r"snomed|(?<![a-z])sct"),
    System.OMOP: ("OMOP", r"omop"),
    System.OTHER: (
        "",
        r"rxnorm|rxcui|loinc|(?<![a-z])(ndc|cvx|cpt|pzn|bnf)(?![a-z])|^(https?|urn):",
    ),
}
_SHAPES = {
    system: re.compile(shape)
    for system, shape in {
        System.ICD9: r"\d{3}(\.?\d\d?)?|[Vv]\d\d(\.?\d\d?)?|[Ee]([89]\d|0[0-3])\d(\.?\d)?",
        # National forms add letters and signs: I21.A1, E11.90G, I10.-, H36.0*, I10X.
        System.ICD10: r"(?i)[A-Z]\d[\dAB](\.?[\dA-Z]{1,5}|\.-|\.\d-)?[*†+!]?( ?[GAVZ]| [LRB]){0,2}",
        System.ICPC: r"(?i)[ABDFHKLNPRSTUW-Z]\d\d(\.0\d)?",
        # Five characters, padded with points, and perhaps two more for the term. Version 3 adds
        # codes in X, which have no hierarchy, and so are not understood.
        System.READ: r"(?!X)(?=[\w.]{5}(\d\d)?$)[A-Za-z\d]{1,5}\.*(\d\d)?",
        System.ATC: r"(?i)[ABCDGHJLMNPRSV]\d\d[A-Z]{2}(\d\d)?",
        System.SNOMED: r"[1-9]\d{2,14}[01]0\d",
        System.OMOP: r"\d+",
        System.OTHER: r".+",
    }.items()
}
# A code has a digit, and no run of letters as long as a word's. T2DM and B12 fit too.
_LEADING_CODE = re.compile(
    r"(?P<code>X(?=\w{0,3}[A-Z])(?=\w{0,3}[a-z])\w{4}|(?=\S*\d)(?![^\W\d]{3})[A-Za-z\d][A-Za-z\d.]*(?<![A-Za-z]{4})(?:-\d|-)?[*†+!]?"
    r"(?: [GAVZLRB](?!\S)){0,2})(?:[\s:|]+[-–]?\s*(?P<words>.*))?",
    re.DOTALL,
)
_TRAILING_CODE = re.compile(
    r"(?P<words>.*\S)\s*[(\[](?P<code>[A-Z]\d\d[\w.]*|\d{6,})[)\]]", re.DOTALL
)
# German practices add how certain a diagnosis is, and the side of the body.
_CERTAINTY = re.compile(r"(?i)(?:\.\d\d?|\.-|^[A-Z]\d\d)[*†+!]? ?[LRB]? ?([GAVZ])(?: ?[LRB])?$")
_NEARLY_ALL = 0.9  # the rest are taken as mistakes, which leave their own patients in doubt


def system_named(text: str) -> System | None:
    """Return the system that a header, a vocabulary's name or a FHIR address names, if any."""
    text = text.casefold()
    return next((each for each, (_, names) in _NAMES.items() if re.search(names, text)), None)


@lru_cache(maxsize=65536)
def code_and_words(item: str) -> tuple[str, str]:
    """Split `I10 Hypertension` or `Hypertension (I10)` in two. Either part may be empty."""
    item = item.strip()
    found = _LEADING_CODE.fullmatch(item) or _TRAILING_CODE.fullmatch(item)
    return (found["code"], found["words"] or "") if found else ("", item)


def systems_of(codes: Iterable[str], header: str = "") -> tuple[System, ...]:
    """Return the systems that a column's different codes are in. Each is read by the first to fit.

    There may be several, as when a hospital moved from ICD-9 to ICD-10, but never two whose codes
    could be mistaken for each other. A code that fits none is not understood.
    """
    if stated := system_named(header):
        return (stated,)
    rest = {code for code in codes if code}
    # Only Read pads a code with points, and its other codes can look like any system's.
    if any(re.fullmatch(r"\w{1,4}\.+(\d\d)?", code) and code[4:5] == "." for code in rest) and (
        _share(System.READ, {code for code in rest if code[0] != "X"}) >= _NEARLY_ALL
    ):
        return (System.READ,)
    found = []
    for system in (System.SNOMED, System.ATC):
        if fitting := set(filter(system.fits, rest)):
            found.append(system)
            rest -= fitting
    numbers = {code for code in rest if re.fullmatch(r"V?[\d.]+", code)}
    if _share(System.ICD9, numbers) >= _NEARLY_ALL:
        found.append(System.ICD9)
    lettered = {code for code in rest - numbers if re.match(r"[A-Za-z]\d\d", code)}
    return (*found, *_icd10_or_icpc(lettered))


def plain_code(code: str, system: System) -> tuple[str, str]:
    """Return a code with no points or signs, and the letter for its certainty if it has one."""
    certainty = _CERTAINTY.search(code) if system is System.ICD10 else None
    if certainty:
        code = code[: certainty.start(1)]
    bare = re.sub(r"[^\w?]", "", code[:5] if system is System.READ else code)
    return bare if system is System.READ else bare.upper(), certainty[
        1
    ].upper() if certainty else ""


def built_in_marks(code: str, system: System) -> dict[str, str]:
    """Return each built-in group that lists this plain code, with the mark of its longest match."""
    return {
        group: mark
        for pattern, group, mark in _listed(system).get(code[:2], ())
        if (pattern.match if system.is_hierarchy else pattern.fullmatch)(code)
    }


def _share(system: System, codes: set[str]) -> float:
    return sum(map(system.fits, codes)) / max(len(codes), 1)


def _icd10_or_icpc(codes: set[str]) -> tuple[System, ...]:
    """Choose between two systems that spell alike, by which finds any of the groups here."""
    fitting = [each for each in (System.ICD10, System.ICPC) if _share(each, codes) >= _NEARLY_ALL]
    if len(fitting) < 2:
        return tuple(fitting)
    telling = [
        each
        for each in fitting
        if any(built_in_marks(plain_code(code, each)[0], each) for code in codes)
    ]
    return () if len(telling) > 1 else (*telling, System.ICD10)[:1]


@cache
def _listed(system: System) -> dict[str, list[tuple[re.Pattern[str], str, str]]]:
    """Return the groups' codes by their first two characters, with the longest last."""
    entries = [
        (plain_code(entry.lstrip("-~*"), System.OTHER)[0], group, re.sub(r"[^-~*]", "", entry[0]))
        for group, described in data_file("groups").items()
        for entry in described.get(system, "").split()
    ]
    by_start: dict[str, list[tuple[re.Pattern[str], str, str]]] = {}
    for code, group, mark in sorted(entries, key=lambda entry: len(entry[0])):
        by_start.setdefault(code[:2], []).append((re.compile(code.replace("?", ".")), group, mark))
    return by_start
