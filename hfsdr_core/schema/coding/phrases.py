"""What a phrase says of the patient. A diagnosis counts only if the phrase is understood whole."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from hfsdr_core.schema.coding.built_in import built_in_groups
from hfsdr_core.schema.coding.systems import code_and_words
from hfsdr_core.schema.coding.words import Key, Word, described, key_of, read_words

# These always part the items of a list. It is a pattern that Arrow can run too.
SEPARATORS = r"[;|\n\r•]"
LONGEST_PHRASE = 60  # words; a longer text is a note, and what it names is left in doubt
# A comma within a number or brackets parts nothing.
_COMMA = re.compile(r"(?:(?<!\d),|,(?!\d))(?![^(]{0,200}\))")
_CUES = ("denies", "excludes", "doubts")


@dataclass(frozen=True)
class Membership:
    """The groups that one code or phrase is in."""

    groups: frozenset[str] = frozenset()
    doubtful: frozenset[str] = frozenset()  # it may be in these, so they are unknown and not "no"
    past: bool = False  # it tells of an event at some earlier time, so its date is not the event's
    denied: bool = False  # it names something that the patient does not have

    def __or__(self, other: "Membership") -> "Membership":
        groups = self.groups | other.groups
        return Membership(
            groups,
            (self.doubtful | other.doubtful) - groups,
            self.past or other.past,
            self.denied or other.denied,
        )


class _Holds(IntEnum):
    NO = 0
    PERHAPS = 1
    YES = 2


def split_list(cell: str) -> list[str]:
    """Return the items of a list in a cell.

    A comma parts nothing where the words go on across it: `Diabetes, type 1` and
    `No history of stroke, angina or MI` are one item each.
    """
    items: list[str] = []
    for part in re.split(SEPARATORS, cell):
        runs: list[list[str]] = []
        reaches_on = False
        for piece in filter(str.strip, _COMMA.split(part)):
            opens, qualifies = _place_in_list(piece.strip())
            if runs and (reaches_on or qualifies):
                runs[-1].append(piece)
            else:
                runs.append([piece])
            reaches_on = reaches_on or opens
        items += [each for run in runs for each in _codes_apart(",".join(run).strip())]
    return items


def stands_alone(piece: str) -> bool:
    """Tell whether the text between two commas is an item, whatever stands on either side."""
    return not any(_place_in_list(piece.strip()))


def read_phrase(text: str, own: Mapping[Key, Word] | None = None) -> Membership:
    """Return the built-in groups that one item's words put the patient in, or those of `own`."""
    key = key_of(text)
    words = read_words(key, own)
    if len(words) > LONGEST_PHRASE:
        return Membership(doubtful=frozenset().union(*(w.names | w.suggests for w in words)))
    alone = (group for group in built_in_groups() if key in described(group, "alone"))
    found = Membership(doubtful=frozenset(alone if own is None else ()))
    is_past = any(word.sense == "past" for word in words)
    for place, word in enumerate(words):
        if not word.is_mention:
            continue
        beside = _beside(words, place)
        names, suggests = (
            frozenset(group for group in groups if not beside & described(group, "not_with"))
            for groups in (word.names, word.suggests)
        )
        names |= {
            name
            for name, group in built_in_groups().items()
            if group.part_of in names and beside & described(name, "with")
        }
        holds = _holds(words, place, lenient=word.is_drug or own is not None)
        if holds is _Holds.YES:
            found |= Membership(names, suggests, past=is_past and bool(names))
        elif holds is _Holds.PERHAPS:
            found |= Membership(doubtful=names | suggests)
        else:
            found |= Membership(denied=True)
    return found


def _holds(words: Sequence[Word], place: int, lenient: bool) -> _Holds:
    """Judge one mention. If `lenient`, unknown words beside it, such as a dose, do not count."""
    word = words[place]
    if word.is_drug and any(each.sense == "not_taken" for each in words):
        # Of two drugs, it is not plain which was stopped.
        alone = sum(each.is_drug for each in words) == 1
        return _Holds.NO if alone else _Holds.PERHAPS
    verdicts = []
    for at, cue in enumerate(words):
        if cue.sense not in _CUES:
            continue
        between = words[min(at, place) + 1 : max(at, place)]
        if at > place and cue.sense == "denies" and at < len(words) - 1:
            continue  # "without complications" denies what follows it
        parted = any(
            each.key == (",",) if at < place else each.is_mention and not each.sense
            for each in between
        )
        plain = not parted and all(each.is_known or each.is_mention for each in between)
        # After "no", anything but the diagnosis itself may be what is denied: "no MI since 2010".
        verdicts.append(_Holds.NO if plain and cue.sense != "doubts" else _Holds.PERHAPS)
    if verdicts:
        return min(verdicts)
    understood = all(each.is_known for each in _said_of(words, place))
    return _Holds.YES if lenient or understood else _Holds.PERHAPS


def _said_of(words: Sequence[Word], place: int) -> Sequence[Word]:
    """Return the words up to the first "without" after a mention."""
    ends = (at for at in range(place, len(words)) if words[at].sense == "denies")
    return words[: next(ends, len(words))]


def _beside(words: Sequence[Word], place: int) -> set[Key]:
    """Return the words that qualify a mention: those on either side, up to anything else."""
    found = set()
    for side in (words[:place][::-1], words[place + 1 :]):
        for word in side:
            found.add(word.key)
            if word.sense != "plain":
                break
    return found


@lru_cache(maxsize=65536)
def _place_in_list(piece: str) -> tuple[bool, bool]:
    """Return whether a piece may deny those after it, and whether it only qualifies the last."""
    words = read_words(key_of(piece))
    if not words or code_and_words(piece)[0]:
        return False, False
    qualifies = all(word.sense for word in words) and not any(w.is_mention for w in words)
    return words[0].sense in _CUES and not qualifies, qualifies


def _codes_apart(item: str) -> list[str]:
    """Part codes that have only spaces or strokes between them: `I10 E11.9`, `I10/E11`."""
    pieces = re.split(r"[\s/,+&]+", item)
    are_codes = all(
        re.fullmatch(r"[A-Za-z]?\d\d[\w.*†+!-]+", piece) or re.fullmatch(r"[A-Za-z]\d\d", piece)
        for piece in pieces
    )
    return pieces if are_codes else [item]
