"""Whether a header speaks of a length of time, or of what comes too late to be an input."""

from hfsdr_core.schema.durations import time_unit_in
from hfsdr_core.schema.terms import says


def names_the_future(name: str) -> bool:
    """Tell whether a header names what is known only later: follow-up, death, length of stay."""
    stay = says("stay", name) and names_a_duration(name) and not says("beforehand", name)
    return stay or says("later", name)


def names_a_duration(name: str) -> bool:
    """Tell whether a header speaks of a length of time."""
    return says("span", name) or time_unit_in(name) not in (None, "hours")
