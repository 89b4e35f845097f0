"""The category that an unknown word probably means. It is proposed, and never applied unasked."""

import re
from difflib import get_close_matches

from hfsdr_core.schema.columns import Level, Measurement
from hfsdr_core.schema.levels import is_yes_no, level_meanings
from hfsdr_core.schema.spelling import header_words

# The first that fits gives a word's sense, so a "current non-smoker" is not a current smoker.
_SENSES = {
    "unknown": r"\b(unknown|unsure|declined|refused|not (known|stated|asked|sure|specified))",
    "former": r"\b(ex|exsmoker|former\w*|past|previous\w*|quit\w*|stopped|gave up|used to)\b",
    "never": r"\b(never\w*|nie\w*|nunca|jamais)\b",
    "no": r"\b(no|non\w*|not|nicht\w*|n|neg|negative|absent|nil|without|untreated|false)\b",
    "female": r"^(f|v|w|fem\w*|wom[ae]n|weiblich|mujer|vrouw|ж\w*)$",
    "male": r"^(m|male|masc\w*|m[ae]n|mannlich|hombre|homme|м\w*)$",
    "yes": r"^(?!passive).*\b(yes|y|x|current\w*|smoke[sr]|smoking|daily|every day|some days"
    r"|occasional\w*|active|pos|positive|present|true)\b",
}
_RACES = {
    "black": r"^(?!.*mixed).*\b(black|african american)\b",
    "white": r"^(?!.*mixed).*\b(white|caucasian)\b",
    "other": r"\b(asian|chinese|indian|pakistani|native|pacific|mixed|multi\w*|other)\b",
}
_UNLIKE = r"\d+|\b(?:a(?=typ|sym|bnorm)|un|hypo|hyper|low|high|left|right)"


def likely_level(word: str, measurement: Measurement) -> Level | None:
    """Return the one level that has the word's sense, or else nearly its spelling."""
    meanings = [header_words(each) for each in level_meanings(measurement)]
    senses, words = list(map(_sense, meanings)), header_words(word)
    sense = _sense(words)
    if measurement.quantity == "diabetes" and is_yes_no(measurement) and sense is None:
        sense = "yes" if re.match(r"(type |t)(1|2|ii?)( ?dm?)?\b", words) else None
    elif measurement.quantity == "race" and sense is None:
        race = next((name for name, pattern in _RACES.items() if re.search(pattern, words)), "")
        if found := [each for each in measurement.levels if race and each.value.lower() == race]:
            return found[0]
    elif is_yes_no(measurement) and sense in ("former", "never"):
        ever = re.search(r"\b(ever|history|prev\w*|past)\b", header_words(measurement.name))
        sense = "yes" if ever and sense == "former" else "no"
    elif sense == "never" and sense not in senses:
        sense = "no"
    elif sense == "no" and sense not in senses:
        sense = "never"
    if sense and senses.count(sense) == 1:
        return measurement.levels[senses.index(sense)]
    # Atypical is nearly typical, and type 1 nearly type 2.
    alike = [
        each
        for each, own in zip(meanings, senses, strict=True)
        if own in (sense, None) or sense is None
        if re.findall(_UNLIKE, each) == re.findall(_UNLIKE, words)
        and (own == "no") == (sense == "no")
    ]
    close = get_close_matches(words, alike, 2, 0.75)
    close = close or [each for each in alike if len(words) > 2 and each.startswith(words)]
    return measurement.levels[meanings.index(close[0])] if len(close) == 1 else None


def _sense(words: str) -> str | None:
    return next((sense for sense, pattern in _SENSES.items() if re.search(pattern, words)), None)
