"""The category that an unknown phrase means, if all of it is understood. It is only proposed."""

import re
from difflib import SequenceMatcher

from hfsdr_core.schema.columns import Level, Measurement
from hfsdr_core.schema.levels import is_yes_no, level_meanings
from hfsdr_core.schema.terms import header_words, meaning, means, says
from hfsdr_core.schema.vocabulary import recognise

_SENSES = {
    "unknown": "unknown",
    "former_smoker": "former",
    "never_smoker": "never",
    "like_female": "female",
    "like_male": "male",
    "denied": "no",
    "current_smoker": "yes",
    "affirmed": "yes",
    "black": "black",
    "white": "white",
    "other_race": "other",
}
# A misspelling leaves so many first letters, which tell hypo- from hyper- and ever from never.
_SAME_START, _NEARLY = 4, 0.75


def likely_level(phrase: str, measurement: Measurement) -> Level | None:
    """Return the one level that has the phrase's sense, or else its words misspelt."""
    meanings = level_meanings(measurement)
    senses = [_sense(each, measurement) for each in meanings]
    sense = _sense(phrase, measurement)
    if is_yes_no(measurement) and sense == "former":
        sense = "yes" if says("ever", measurement.name) else "no"
    elif sense in ("no", "never") and sense not in senses:
        sense = "no" if sense == "never" else "never"
    places = [at for at, own in enumerate(senses) if sense and own == sense]
    if len(places) != 1:
        places = [at for at, own in enumerate(meanings) if _is_misspelt(phrase, own)]
    return measurement.levels[places[0]] if len(places) == 1 else None


def _sense(phrase: str, measurement: Measurement) -> str | None:
    phrase = re.sub("[<≤]=?", " under ", re.sub("[>≥]=?", " over ", phrase))
    # F is false under a question, and female anywhere else.
    if term := meaning(phrase, ("denied", *_SENSES) if is_yes_no(measurement) else _SENSES):
        return _SENSES[term]
    if _names(measurement, phrase):
        return "yes"
    first, _, rest = header_words(phrase).partition(" ")
    return "no" if means("denial", first) and _names(measurement, rest) else None


def _names(measurement: Measurement, phrase: str) -> bool:
    """Tell whether a phrase only names what is asked about, as `Type 2` does under Diabetes."""
    own = {measurement.quantity}
    spellings = [phrase]
    if measurement.quantity == "diabetes" and is_yes_no(measurement):
        own.add("type_1_diabetes")
        spellings += [f"diabetes {phrase}", f"{phrase} dm"] * bool(header_words(phrase))
    named = {quantity.key for each in spellings for quantity, _ in recognise(each)}
    return bool(own & named) or header_words(phrase) == header_words(measurement.name)


def _is_misspelt(phrase: str, level: str) -> bool:
    """Tell whether each word of a phrase is the level's own, misspelt or cut short."""
    typed, meant = (
        [*header_words(each).split(), *re.findall("[<>≤≥+]", each)] for each in (phrase, level)
    )
    if "".join(typed) == "".join(meant):
        return bool(typed)
    return len(typed) == len(meant) and all(map(_is_same_word, typed, meant))


def _is_same_word(typed: str, meant: str) -> bool:
    if not (typed + meant).isalpha() or len(typed) < _SAME_START:
        return typed == meant
    alike = meant.startswith(typed) or SequenceMatcher(None, typed, meant).ratio() >= _NEARLY
    return alike and typed[:_SAME_START] == meant[:_SAME_START]
