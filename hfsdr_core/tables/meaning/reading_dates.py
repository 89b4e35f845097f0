"""Which column dates each reading, where readings have dates of their own. Columns go by place."""

import re
from collections.abc import Collection, Mapping, Sequence

from hfsdr_core.schema.spelling import header_words
from hfsdr_core.schema.terms import means, without
from hfsdr_core.schema.vocabulary import QUANTITIES, recognise

_LIPIDS = ("cholesterol", "hdl", "ldl", "triglycerides")
# These are measured at one time, so the date of one stands for any that has none of its own.
_TOGETHER = (("systolic", "diastolic"), _LIPIDS, ("weight", "bmi"), ("creatinine", "egfr"))


def dates_named(
    names: Sequence[str], quantities: Mapping[int, str], dates: Sequence[int]
) -> dict[int, int]:
    """Return the date whose header names each reading, as `LDL date` does."""
    subjects, found = {date: date_subject(names[date]) for date in dates}, {}
    for at, quantity in quantities.items():
        ranks = {date: _closeness(subjects[date], names[at], quantity) for date in dates}
        if any(ranks.values()):
            found[at] = max(ranks, key=ranks.__getitem__)
    return found


def dates_beside(
    names: Sequence[str], readings: Collection[int], dates: Sequence[int]
) -> dict[int, int]:
    """Pair the columns headed only "Date", which all stand on the same side of their readings."""
    bare = [at for at in dates if not date_subject(names[at])]
    step = max((-1, 1), key=lambda step: sum(at + step in readings for at in bare))
    return {at + step: at for at in bare if at + step in readings}


def date_subject(header: str) -> str:
    """Return what a header is the date of: `Labordatum` gives `labor`, and `Date (2)` nothing."""
    words = re.sub(r"(?<=\w)datum\b", "", header_words(re.sub(r" \(\d+\)$", "", header)))
    return words if _quantities(words) else without(words, "when_taken")


def _quantities(subject: str) -> Sequence[str]:
    if means("both_pressures", subject):
        return _TOGETHER[0]
    return _LIPIDS if means("lipids", subject) else [each.key for each, _ in recognise(subject)]


def _closeness(subject: str, header: str, quantity: str) -> int:
    """Rank a date: the reading's own, then that of one measured with it, then the laboratory's."""
    if not subject:
        return 0
    named = _quantities(subject)
    if without(subject, "when_taken") == without(header, "when_taken"):
        return 4
    if quantity in named:
        return 3
    if any(quantity in family and set(family) & set(named) for family in _TOGETHER):
        return 2
    is_test = quantity in QUANTITIES and QUANTITIES[quantity].taken == "test"
    return int(is_test and means("blood_tests", subject))
