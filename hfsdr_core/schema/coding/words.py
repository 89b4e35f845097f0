"""A phrase as a row of known words: diagnoses, drugs, and the words that deny or doubt them."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from hfsdr_core.schema.coding.built_in import NO_GROUP, built_in_groups, data_file

Key = tuple[str, ...]
_TOKEN = re.compile(r"[^\W_]+|[?,]")
_NUMBER = re.compile(r"[xga]?\d+[a-z]{0,2}|g\d[ab]?a\d")  # 2019, x3, 3a, G3aA2
_STAGED = re.compile(r"([a-z]{3,})g?\d+[ab]?")  # a number with no space before it: CKD3b, TIA2019


@dataclass(frozen=True)
class Word:
    """One word, or a few that mean something together."""

    key: Key
    names: frozenset[str] = frozenset()  # the groups that it names
    suggests: frozenset[str] = frozenset()  # those that it may mean
    sense: str = ""  # a key of context.toml, or empty
    is_drug: bool = False

    @property
    def is_mention(self) -> bool:
        return bool(self.names or self.suggests)

    @property
    def is_known(self) -> bool:
        return bool(self.names or self.sense or self.is_drug)


def key_of(text: str) -> Key:
    """Return a text's words, with no case, accents or punctuation but for commas and queries."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("œ", "oe"))
    return tuple(_TOKEN.findall("".join(c for c in letters if not unicodedata.combining(c))))


def keys_of(listing: str) -> frozenset[Key]:
    """Return the phrases of a list in a data file."""
    return frozenset(filter(None, map(key_of, listing.split(","))))


@cache
def described(group: str, field: str) -> frozenset[Key]:
    """Return one of the lists that diagnoses.toml has for a group."""
    return keys_of(data_file("diagnoses").get(group, {}).get(field, ""))


def read_words(key: Key, own: Mapping[Key, Word] | None = None) -> list[Word]:
    """Return a phrase's words, taking the longest known run at each place.

    With `own`, those are the only words that name a group.
    """
    lexicon = _lexicon() if own is None else {**_context(), **own}
    longest = max(map(len, own)) if own else 0
    words, place = [], 0
    while place < len(key):
        runs = (key[place : place + size] for size in range(max(longest, _longest()), 0, -1))
        word = next((lexicon[run] for run in runs if run in lexicon), None)
        word = word or (_other(key[place]) if own is None else Word(key[place : place + 1]))
        words.append(word)
        place += len(word.key)
    return words


@cache
def _context() -> dict[Key, Word]:
    # A word in two lists has the sense of the first.
    lists = reversed(data_file("context").items())
    return {key: Word(key, sense=sense) for sense, text in lists for key in keys_of(text)}


@cache
def _lexicon() -> dict[Key, Word]:
    words = {
        key: Word(key, sense="plain")
        for group in built_in_groups()
        for key in described(group, "with") | described(group, "not_with")
    } | _context()
    for key, word in words.items():
        if word.sense == "plain" and len(key) == 1:
            words[key] = Word(key, suggests=_hinted(key[0]), sense="plain")
    named: dict[tuple[Key, bool], set[str]] = {}
    for key, is_drug, group in _names():
        named.setdefault((key, is_drug), set()).add(group)
    for (key, is_drug), groups in named.items():
        if groups == {NO_GROUP}:
            words[key] = Word(key, sense="plain" if key in _context() else "")
        else:
            words[key] = _drug(key, groups) if is_drug else Word(key, frozenset(groups))
    return words


def _names() -> Iterator[tuple[Key, bool, str]]:
    for file in ("diagnoses", "drugs"):
        for group, lists in data_file(file).items():
            yield from ((key, file == "drugs", group) for key in keys_of(lists.get("words", "")))


@cache
def _longest() -> int:
    return max(map(len, _lexicon()))


@lru_cache(maxsize=65536)
def _other(token: str) -> Word:
    """Return a word that is in no list: a number, a generic drug, or one that is not understood."""
    key = (token,)
    if token == "," or _NUMBER.fullmatch(token):
        return Word(key, sense="plain")
    if (staged := _STAGED.fullmatch(token)) and (word := _lexicon().get((staged[1],))):
        return replace(word, key=key)
    if groups := {group for group, stems in _stems().items() if stems.search(token)}:
        return _drug(key, groups)
    if not token.isascii() and "LATIN" not in unicodedata.name(token[-1], ""):
        # In a script that the lists do not cover, any word could be anything.
        return Word(key, suggests=frozenset(built_in_groups()))
    return Word(key, suggests=_hinted(token))


def _drug(key: Key, groups: set[str]) -> Word:
    taken = frozenset(name for name in groups if built_in_groups()[name].is_drug)
    return Word(key, taken, frozenset(groups - taken), is_drug=True)


@cache
def _stems() -> dict[str, re.Pattern[str]]:
    """Return patterns for generic names, which end as each language likes, or in a dose."""
    return {
        group: re.compile(
            rf"({'|'.join(key[0] for key in keys_of(lists['stems']))})(um|[aeo])?(\d|$)"
        )
        for group, lists in data_file("drugs").items()
        if "stems" in lists
    }


def _hinted(token: str) -> frozenset[str]:
    return frozenset(
        group
        for group in built_in_groups()
        if any(hint in token for (hint,) in described(group, "hints"))
    )
