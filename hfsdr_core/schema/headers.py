"""What a header says about a column that is no measurement, or that comes too late to be one."""

from hfsdr_core.schema.durations import time_unit_in
from hfsdr_core.schema.terms import says
from hfsdr_core.schema.vocabulary import without_search_words as without_search_words


def names_the_future(name: str) -> bool:
    """Tell whether a header names what is known only later: follow-up, death, length of stay."""
    stay = says("stay", name) and names_a_duration(name) and not says("beforehand", name)
    return stay or says("later", name)


def names_a_duration(name: str) -> bool:
    """Tell whether a header speaks of a length of time."""
    return says("span", name) or time_unit_in(name) not in (None, "hours")


def names_patient(name: str) -> bool:
    return says("patient", name)


def names_identifier(name: str) -> bool:
    return says("identifier", name)
