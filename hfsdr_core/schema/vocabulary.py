"""The clinical vocabulary: which quantity a header names, and in which unit."""

import re
from functools import cache, lru_cache

from hfsdr_core.schema.quantities import KNOWN, Quantity, Unit
from hfsdr_core.schema.terms import header_words, likely_phrases, pattern_of, without, words

QUANTITIES = {quantity.key: quantity for quantity in KNOWN}
DEMOGRAPHIC = ("sex", "male", "female", "age")  # by which results are always given

_LONGEST_NAME = 200  # without its remarks. The search takes the square of a text's length.
_BRACKET = r"[(\[]([^)\]]*)[)\]]?"


def unit_key(text: str) -> str:
    """Return a key that is equal for spellings of one unit: `µmol/L`, `umol_l`."""
    return header_words(text).replace(" ", "").replace("μ", "u")


def find_unit(quantity: Quantity, text: str) -> Unit | None:
    """Return the quantity's unit that `text` spells, if any."""
    key = unit_key(text)
    named = [unit for unit in quantity.units if key in _unit_keys(unit)]
    if not named and key in ("mg", "mmol", "umol"):  # as it is said: a cholesterol of 5.1 mmol
        named = [unit for unit in quantity.units if key == unit_key(unit.name.partition("/")[0])]
        return named[0] if len(named) == 1 else None
    return named[0] if named else None


@lru_cache(maxsize=8192)
def recognise(name: str) -> tuple[tuple[Quantity, Unit | None], ...]:
    """Return the quantities that a header may name, each with the unit that the header states.

    Every word must be understood: `Creatinine (clearance)` and `Chol/HDL` name none.
    """
    without_remarks = re.sub(_BRACKET, lambda found: "" if _is_remark(found[1]) else found[0], name)
    return _named_by(name) or (_named_by(without_remarks) if without_remarks != name else ())


def label_for(quantity: Quantity, name: str) -> str:
    """Return the quantity's label with what the header adds: `SBP (standing)` is not any SBP."""
    remarks = re.findall(r"\b(?:fasting|random)\b", header_words(re.split(_BRACKET, name)[0]))
    remarks += [text.strip() for text in re.findall(_BRACKET, name)]
    remarks += re.findall(r"#\d+", name)
    if quantity.key == "known_cvd" and not re.search("cvd|cardiovascular", unit_key(name)):
        remarks = [name]  # one of the many diseases, which whoever is asked must know
    said = unit_key(quantity.label)
    remarks = [r for r in remarks if unit_key(r) not in said and not find_unit(quantity, r)]
    return f"{quantity.label} ({', '.join(remarks)})" if remarks else quantity.label


def without_search_words(name: str) -> str:
    """Return a header of today's list without words such as `Latest` and `value`."""
    before, after = ("|".join(words(f"search_{side}")) for side in ("prefix", "suffix"))
    around = rf"^(({before.replace(' ', '[ _]')})[\W_]+)+|[ _:-]+({after})(?![^\W_])"
    return name if len(name) > _LONGEST_NAME else re.sub(around, "", name, flags=re.IGNORECASE)


def _is_remark(text: str) -> bool:
    """Tell whether a bracket only explains codes, or says how the quantity was taken."""
    return "=" in text or not without(text, "qualifier")


def _named_by(name: str) -> tuple[tuple[Quantity, Unit | None], ...]:
    if len(name) > _LONGEST_NAME:
        return ()
    whole = re.sub(r"#\d+", "", _spelled_out(name))
    # What is left of the header without each unit that it might end in.
    stems = [
        (key, whole.removesuffix(ending))
        for key in _all_unit_keys()
        if whole.endswith(key)
        for ending in (key, f"en{key}", f"em{key}")  # as in "Peso en kg"
        if whole.endswith(ending)
    ]
    found = []
    for quantity in KNOWN:
        names = [_name(quantity.frame, each) for each in likely_phrases(quantity.names, whole)]
        keys = (key for key, stem in stems if any(each.fullmatch(stem) for each in names))
        stated = next(filter(None, (find_unit(quantity, key) for key in keys)), None)
        if stated or any(each.fullmatch(whole) for each in names):
            found.append((quantity, stated))
    return tuple(found)


@cache
def _name(frame: str, phrase: str) -> re.Pattern[str]:
    # Headers come with their words run together, so the gaps need not be compiled.
    return re.compile(pattern_of(frame.format(phrase)).replace(" ?", "") + "(?:in)?")


def _spelled_out(text: str) -> str:
    """Run the words together, with the sign of a ratio as one of them."""
    return unit_key(re.sub(r"(?<=\w) ?[/:÷] ?(?=[^\W\d])", " per ", text))


@cache
def _unit_keys(unit: Unit) -> frozenset[str]:
    spellings = [unit.name, *unit.spellings.split()]
    return frozenset(key(text) for text in spellings for key in (unit_key, _spelled_out))


@cache
def _all_unit_keys() -> tuple[str, ...]:
    units = (unit for quantity in KNOWN for unit in quantity.units)
    return tuple(sorted({key for unit in units for key in _unit_keys(unit)}))
