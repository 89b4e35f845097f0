"""What a header says about a column that is no measurement, or that comes too late to be one."""

from collections.abc import Sequence

from hfsdr_core.schema.durations import time_unit_in
from hfsdr_core.schema.terms import header_words, means, says
from hfsdr_core.schema.vocabulary import without_search_words as without_search_words

# In an export of labels. One of raw names has "redcap" before each.
REDCAP_HEADERS = ("event name", "repeat instrument", "repeat instance")


def names_the_future(name: str) -> bool:
    """Tell whether a header names what is known only later: follow-up, death, length of stay."""
    stay = says("stay", name) and names_a_duration(name) and not says("beforehand", name)
    return stay or says("later", name)


def names_a_duration(name: str) -> bool:
    """Tell whether a header speaks of a length of time."""
    return says("span", name) or time_unit_in(name) not in (None, "hours")


def names_own_disease(name: str) -> bool:
    return means("own_disease", name)


def names_patient(name: str) -> bool:
    return says("patient", name)


def names_record(name: str) -> bool:
    return says("record_number", name)


def names_identifier(name: str) -> bool:
    return says("identifier", name)


def names_someone_else(name: str) -> bool:
    return says("someone_else", name)


def names_date(name: str) -> bool:
    return says("date", name)


def names_birth(name: str) -> bool:
    return says("birth", name)


def names_count(name: str) -> bool:
    return says("count", name)


def names_codes(name: str) -> bool:
    return says("coded", name)


def names_the_past(name: str) -> bool:
    return says("beforehand", name)


def names_an_event(name: str) -> bool:
    return says("happening", name)


def names_a_sign(name: str) -> bool:
    return says("sign", name)


def names_risk_score(name: str) -> bool:
    return says("risk_score", name)


def names_percentage(name: str) -> bool:
    return says("percentage", name)


def names_good_news(name: str) -> bool:
    return says("good_news", name)


def is_redcap(names: Sequence[str]) -> bool:
    """Tell whether these are the headers of a REDCap export with several rows a record."""
    words, (event, instrument, instance) = list(map(header_words, names)), REDCAP_HEADERS
    labelled = words[:2] == ["record id", event] or {instrument, instance} <= set(words)
    return labelled or any(f"redcap {own}" in words for own in (event, instrument))
