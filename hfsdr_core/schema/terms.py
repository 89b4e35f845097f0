"""Looking words up in the vocabulary's files: the roles of columns, and the answers in cells.

A term is a table in `resources/vocabulary/roles` or `answers`. For each language it lists phrases,
with commas between them, and under `unless` the phrases that rule it out. Case, accents and
punctuation do not count, and words may be run together. In a phrase, `*` is any letters, `(a)…` is
any number of a, `{death}` is any phrase of another term, and `\\s` is a gap that must be there.
The rest is as in `re`.
"""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

from resources.bundled import VOCABULARY

# No phrase is as long, and a bound keeps every search quick whatever a cell holds.
_LONGEST_TEXT = 200


def says(term: str, text: str) -> bool:
    """Tell whether a phrase of the term is among the words of a header or cell."""
    words = header_words(text[:_LONGEST_TEXT])
    return bool(_compiled(term).search(words)) and not _ruled_out(term, words)


def means(term: str, text: str) -> bool:
    """Tell whether the whole of a header or cell is one phrase of the term."""
    if len(text) > _LONGEST_TEXT:
        return False
    words = header_words(text)
    return bool(_compiled(term).fullmatch(words)) and not _ruled_out(term, words)


def meaning(text: str, terms: Iterable[str]) -> str | None:
    """Return the first of the terms that the whole text means, if any."""
    return next((term for term in terms if means(term, text)), None)


def without(text: str, *terms: str) -> str:
    """Return the words of a text that are left when the terms' phrases are taken out."""
    words = header_words(text[:_LONGEST_TEXT])
    for term in terms:
        words = " ".join(_compiled(term).sub("", words).split())
    return words


@cache
def words(term: str) -> tuple[str, ...]:
    """Return a term's phrases as they are written, English first."""
    lists = (phrases for key, phrases in _terms()[term].items() if key != "unless")
    return tuple(phrase.strip() for phrases in lists for phrase in phrases.split(","))


def pattern_of(phrases: str) -> str:
    """Return the regular expression, over `header_words`, for phrases in the files' notation."""
    text = re.sub(r"\s*,\s*", "|", _unaccented(phrases.replace("…", "~")).strip())
    text = re.sub(r"[ -]", " ?", text).replace("*", r"\w*").replace("~", "*")
    text = re.sub(r"\((?!\?)", "(?:", text)
    return f"(?:{re.sub(r'{([a-z_]+)}', lambda found: _pattern(found[1]), text)})"


def read_tables(*folders: str) -> dict[str, Any]:
    """Return the tables of these folders of the vocabulary. To define one twice is an error."""
    paths = sorted(path for folder in folders for path in (VOCABULARY / folder).glob("*.toml"))
    return tomllib.loads("\n".join(path.read_text("utf-8") for path in paths))


@lru_cache(maxsize=16_384)
def header_words(name: str) -> str:
    """Return a header in lower-case words without accents: `sysBP_mmHg` gives `sys bp mm hg`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", _unaccented(name))
    return " ".join(re.findall(r"[^\W_]+|[%#]", spaced.casefold()))


def _unaccented(text: str) -> str:
    if text.isascii():
        return text
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def _ruled_out(term: str, words: str) -> bool:
    unless = _terms()[term].get("unless")
    return bool(unless and _as_words(unless).search(words))


@cache
def _pattern(term: str) -> str:
    return pattern_of(",".join(words(term)))


@cache
def _compiled(term: str) -> re.Pattern[str]:
    return _as_words(f"{{{term}}}")


@cache
def _as_words(phrases: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S){pattern_of(phrases)}(?!\S)")


@cache
def _terms() -> dict[str, dict[str, str]]:
    return read_tables("roles", "answers")
