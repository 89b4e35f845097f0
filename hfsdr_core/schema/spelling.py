"""When two pieces of text mean the same: headers, categories, numbers and blanks."""

import math
import re
import string
import unicodedata
from collections.abc import Callable, Collection, Sequence

from hfsdr_core.schema.terms import header_words as header_words
from hfsdr_core.schema.terms import means, words

_STATA_AND_SAS = tuple(f".{letter}" for letter in f"{string.ascii_lowercase}_")
REDCAP_BLANKS = frozenset(words("redcap_blank"))
REDCAP_OR_WORDS = frozenset(words("redcap_blank_or_word"))
BLANKS = frozenset(("", *words("blank"), *_STATA_AND_SAS, *REDCAP_BLANKS))
YES, NO, MALE, FEMALE = map(words, ("yes", "no", "male", "female"))
# Synonyms count only where both sides of a pair are present: alone, "F" or "N" could be anything.
_OPPOSITES = ((YES, NO), (MALE, FEMALE), (words("positive"), words("negative")))

EITHER_MARK = ".,"
# A result given only as beyond a limit, such as <5 or 90+, and the signs that it needs.
LIMIT, LIMIT_SIGNS = r"^\s*[<>≤≥]|\d\d\+\s*$", "<>≤≥+"
# Such as 1,234: a little over one, or over a thousand.
TWO_WAY_NUMBER = r"[1-9][0-9]{0,2}[.,][0-9]{3}"
_NUMBER = re.compile(
    r"(?:[<>]=?|[≤≥])? ?(?P<sign>[-+‐‒–—]?)(?:[£$€] ?)?(?P<digits>[0-9][0-9.,' ]*?|[.,][0-9]+)"
    r"(?P<exponent>[eE][+-]?[0-9]{1,3})? ?"
    r"(?P<unit>(?:/?[^\W\d_]|[%°£$€])[^ ]{0,14}(?: Hg)?)?"
    r"(?: ?[*↑↓]+|(?<=[0-9]{2})\+)?"  # a laboratory's flag, or an age of 90+
)
_GROUPED = re.compile(
    r"(?P<whole>[1-9][0-9]{0,2}(?P<gap>[.,' ])(?:[0-9]{2,3}(?P=gap))*[0-9]{3})"
    r"(?:(?!(?P=gap))[.,](?P<fraction>[0-9]*))?"
)
# A height or weight in two units: its pattern, the smaller unit, and how many make the larger.
_TWO_UNITS = (
    (r"([1-8]) ?(?:['′]|ft\.?|foot|feet) ?(?:{} ?(?:[\"”]|''|′′|in|ins|inch|inches)?)?", "in", 12),
    (r"([1-5]?[0-9]) ?(?:st\.?|stones?) ?(?:{} ?(?:lbs?|pounds?)?)?", "lb", 14),
    (r"([12]) ?m ?([0-9]{{2}})", "cm", 100),
)
_TWO_UNIT_NUMBERS = [
    (re.compile(pattern.format(r"([0-9]{1,2}(?:[.,][0-9]{1,2})?)"), re.IGNORECASE), unit, ratio)
    for pattern, unit, ratio in _TWO_UNITS
]
_LONGEST_NUMBER, _LONGEST_CATEGORY = 60, 300
# Beyond this the squares that scaling takes, or the trees' 32-bit floats, overflow.
LARGEST_NUMBER = 1e30


def tidy(text: str) -> str:
    """Return text in one Unicode form, with Western digits, single spaces and nothing invisible."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'")
        visible = (char for char in text if unicodedata.category(char) != "Cf")
        text = "".join(str(unicodedata.decimal(char, char)) for char in visible)
    return " ".join(text.split())


def is_blank(text: str) -> bool:
    return tidy(text).lower() in BLANKS


def is_no_answer(label: str) -> bool:
    """Tell whether a file's label for a code says that there is no reading."""
    return means("no_answer", label)


def means_missing(text: str) -> bool:
    """Tell whether a cell that is neither a number nor a known category stands for no value."""
    return is_blank(text) or tidy(text).lower() in REDCAP_OR_WORDS


def split_number(text: str, decimal: str = EITHER_MARK) -> tuple[float, str] | None:
    """Return the number in a cell and the unit typed after it, or None if it holds no number.

    `decimal` lists the marks that are decimal in this column. It matters only for a number that
    can be read two ways, which is refused if it is empty. A result beyond a laboratory's limit,
    such as <5, is read as the limit.
    """
    if len(text.strip()) > _LONGEST_NUMBER:
        return None
    text = tidy(text)
    if combined := in_two_units(text):
        return combined
    found = _NUMBER.fullmatch(text)
    if found is None:
        return None
    digits = found["digits"]
    if not found["exponent"] and re.fullmatch(TWO_WAY_NUMBER, digits):
        if not decimal:
            return None
        if digits[-4] not in decimal:
            digits = digits[:-4] + digits[-3:]
    elif not found["exponent"] and (grouped := _GROUPED.fullmatch(digits)):
        digits = f"{grouped['whole'].replace(grouped['gap'], '')}.{grouped['fraction'] or ''}"
    try:
        sign = "" if found["sign"] in "+" else "-"
        value = float(sign + digits.replace(",", ".") + (found["exponent"] or ""))
    except ValueError:
        return None
    return (value, found["unit"] or "") if abs(value) <= LARGEST_NUMBER else None


def in_two_units(text: str) -> tuple[float, str] | None:
    """Return 5'10" as 70 inches, 13st 4lb as 186 pounds and 1m78 as 178 centimetres."""
    for pattern, unit, ratio in _TWO_UNIT_NUMBERS:
        if found := pattern.fullmatch(text):
            rest = float((found[2] or "0").replace(",", "."))
            return (int(found[1]) * ratio + rest, unit) if rest < ratio else None
    return None


def parse_number(text: str, decimal: str = EITHER_MARK) -> float:
    """Return the number that is the whole of a cell, or NaN."""
    found = split_number(text, decimal)
    return found[0] if found and not found[1] else math.nan


def number_text(value: float) -> str:
    """Return the shortest spelling that reads back as the same number: 1, not 1.0."""
    return repr(float(value) + 0.0).removesuffix(".0")


def code_of(text: str, decimal: str = EITHER_MARK) -> float:
    """Return the number that codes a category, or NaN. As categories, <50 and 50+ are words."""
    return math.nan if text[:1] in "<>≤≥" or text.endswith("+") else parse_number(text, decimal)


def category_key(text: str) -> str:
    """Return a key that spellings of one category share: `Male` and `MALE`; `1` and `1.0`."""
    if len(text) > _LONGEST_CATEGORY:
        return text.strip().casefold()
    text = tidy(text).casefold()
    if not math.isnan(number := code_of(text)):
        return number_text(number)
    text = re.sub(r"(?<=[^\W\d])[-_ ]+(?=\w)", " ", text.removesuffix("."))
    return re.sub(r" ?([^\w ]) ?", r"\1", text.replace("–", "-"))


def synonyms(keys: Collection[str]) -> dict[str, str]:
    """Map each plain synonym among a column's category keys to the word that it stands for."""
    return {
        word: side[0]
        for pair in _OPPOSITES
        if all(any(word in keys for word in side) for side in pair)
        # Beside Y and N, F is a former smoker: two letters are never one category.
        and all(sum(word in keys for word in side if len(word) == 1) < 2 for side in pair)
        for side, other in (pair, pair[::-1])
        for word in side
        # Beside Mujer, M could be either sex.
        if len(word) > 1 or not any(each in keys and each[0] == word for each in other)
    }


class NameIndex:
    """Headers that are sought many times: as written, or else in any case and spacing."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._places: dict[Callable[[str], str], dict[str, int | None]] = {}

    @staticmethod
    def loosest(name: str) -> str:
        """Return a key that is equal for all the spellings that `find` takes for one name."""
        return _run_together(name)

    def find(self, wanted: str) -> int | None:
        """Return the place of a name, or None if it is absent or occurs twice."""
        for key in (str, _in_any_case, _run_together):
            if key not in self._places:
                places = self._places[key] = {}
                for place, name in enumerate(map(key, self._names)):
                    places[name] = None if name in places else place
            if (sought := key(wanted)) in self._places[key]:
                return self._places[key][sought]
        return None


def find_name(wanted: str, names: Sequence[str]) -> int | None:
    """Return where `wanted` is among the headers, by the rule of `NameIndex`."""
    return NameIndex(names).find(wanted)


def _in_any_case(name: str) -> str:
    return tidy(name).casefold()


def _run_together(name: str) -> str:
    # Signs stay, as CD4+ is not CD4-.
    return re.sub(r"[\s_.]|(?<=\w)-(?=\w)", "", tidy(name).casefold())
