"""Looking words up in the vocabulary's files: the roles of columns, and the answers in cells.

A term is a table in `resources/vocabulary/roles` or `answers`. For each language it lists phrases,
with commas between them, and under `unless` the phrases that rule it out. Case, accents and
punctuation do not count, and words may be run together. In a phrase, `*` is any letters, `(a)…` is
any number of a, `{death}` is any phrase of another term, and `\\s` is a gap that must be there.
The rest is as in `re`, but a bar stands only between brackets, and a comma never does.
"""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import Any

from resources.bundled import VOCABULARY

# No phrase is as long, and a bound keeps every search quick whatever a cell holds.
_LONGEST_TEXT = 200
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\]]*\]")
_REQUIRED_TERM = re.compile(r"{([a-z_]+)}(?![?…])")
_UNCERTAIN = re.compile(r"{[a-z_]+}|\\.|.[?…]|\W")


@lru_cache(maxsize=16_384)
def says(term: str, text: str) -> bool:
    """Tell whether a phrase of the term is among the words of a header or cell."""
    words = header_words(text[:_LONGEST_TEXT])
    return _occurs(f"{{{term}}}", words) and not _ruled_out(term, words)


def means(term: str, text: str) -> bool:
    """Tell whether the whole of a header or cell is one phrase of the term."""
    if len(text) > _LONGEST_TEXT:
        return False
    words = header_words(text)
    fits = any(_as_words(each).fullmatch(words) for each in likely_phrases(f"{{{term}}}", words))
    return fits and not _ruled_out(term, words)


def meaning(text: str, terms: Iterable[str]) -> str | None:
    """Return the first of the terms that the whole text means, if any."""
    return next((term for term in terms if means(term, text)), None)


def without(text: str, *terms: str) -> str:
    """Return the words of a text that are left when the terms' phrases are taken out."""
    words = header_words(text[:_LONGEST_TEXT])
    for term in terms:
        if found := ",".join(likely_phrases(f"{{{term}}}", words)):
            words = " ".join(_as_words(found).sub("", words).split())
    return words


@cache
def words(term: str) -> tuple[str, ...]:
    """Return a term's phrases as they are written, English first."""
    lists = (phrases for key, phrases in _terms()[term].items() if key != "unless")
    return tuple(phrase.strip() for phrases in lists for phrase in phrases.split(","))


def likely_phrases(phrases: str, words: str) -> Iterator[str]:
    """Yield those of some phrases that could fit. Compiling them all would slow every start."""
    for phrase, letters, terms in _needs(phrases):
        if letters in words and all(any(likely_phrases(term, words)) for term in terms):
            yield phrase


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
    return bool(unless and _occurs(unless, words))


def _occurs(phrases: str, words: str) -> bool:
    return any(_as_words(each).search(words) for each in likely_phrases(phrases, words))


@cache
def _needs(phrases: str) -> list[tuple[str, str, list[str]]]:
    """Return each phrase, with letters and other terms that whatever fits it must hold."""
    needs = []
    for phrase in map(str.strip, phrases.split(",")):
        if whole := _REQUIRED_TERM.fullmatch(phrase):
            needs += _needs(",".join(words(whole[1])))
            continue
        outer = phrase
        while _BRACKETS.search(outer):
            outer = _BRACKETS.sub(" ", outer)
        letters = max(_UNCERTAIN.sub(" ", outer).split(), key=len, default="")
        terms = [f"{{{term}}}" for term in _REQUIRED_TERM.findall(outer)]
        needs.append((phrase, _unaccented(letters), terms))
    return needs


@cache
def _pattern(term: str) -> str:
    return pattern_of(",".join(words(term)))


@lru_cache(maxsize=4096)
def _as_words(phrases: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S){pattern_of(phrases)}(?!\S)")


@cache
def _terms() -> dict[str, dict[str, str]]:
    return read_tables("roles", "answers")
