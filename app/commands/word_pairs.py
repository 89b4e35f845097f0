"""The lists of old and new words that --recode and --map take."""

from hfsdr_core.errors import InputError
from hfsdr_core.language import quoted


def word_pairs(text: str, option: str) -> list[tuple[str, str]]:
    """Read OLD:NEW,.. as pairs. An old word may hold commas, as in `Yes, daily:yes`."""
    pairs, start = [], ""
    for piece in text.split(","):
        old, colon, new = (start + piece).rpartition(":")
        start = "" if colon else f"{new},"
        pairs += [(old.strip(), new.strip())] * bool(colon)
    if start:
        raise InputError(
            f"In {option}, {quoted(start[:-1])} has no colon.",
            "Write each change as OLD:NEW, with commas between them.",
        )
    return pairs
