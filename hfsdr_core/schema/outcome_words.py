"""An outcome in words. Its horizon is a fact, which the analyst's own words cannot change."""

import re

from hfsdr_core.errors import InputError
from hfsdr_core.language import listed, marked, marked_plural, quoted, tr, trn
from hfsdr_core.schema.coding.built_in import built_in_groups
from hfsdr_core.schema.durations import DAYS_IN, round_duration, time_unit
from hfsdr_core.schema.outcome import Outcome, Timing

AT_ANY_TIME = marked("at any time during follow-up")
_WITHIN = {
    "days": marked_plural("within {count} day", "within {count} days"),
    "months": marked_plural("within {count} month", "within {count} months"),
    "years": marked_plural("within {count} year", "within {count} years"),
}
_AMOUNTS = {
    **dict.fromkeys(("a", "an", "next", "first"), 1),
    **{
        word: amount
        for amount, word in enumerate(
            ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"], 1
        )
    },
    "twelve": 12,
    "fifteen": 15,
    "twenty": 20,
    "thirty": 30,
    "ninety": 90,
}
_PERIOD = re.compile(
    r"(?:\b(?:within|in|by|at|over|after|during) +)?(?:the +)?(?:(?:next|first|following) +)?"
    rf"\b(?:(?P<number>\d[\d,]*(?:\.\d+)?)[ -]?|(?P<word>{'|'.join(_AMOUNTS)})[ -])"
    r"(?=(?P<unit>[^\W\d]+)\b(?![ -]old| of age))",
    re.IGNORECASE,
)
_OLDEST_PERIOD_YEARS = 35  # more than this is somebody's age


def when_words(outcome: Outcome) -> str:
    """Return words such as "within 5 years", or none if the table says nothing of time."""
    if outcome.within_days:
        amount, unit = round_duration(outcome.within_days)
        return trn(*_WITHIN[unit], amount)
    return tr(AT_ANY_TIME) if outcome.timing else ""


def column_words(outcome: Outcome) -> str:
    """Return the outcome's column with its horizon, for a page that has no model yet."""
    return f"{quoted(outcome.column)} {when_words(outcome)}".rstrip()


def named_outcome(outcome: Outcome, typed: str = "") -> str:
    """Return what is predicted and by when, in the analyst's words or else in the table's."""
    when, periods = when_words(outcome), _periods(typed)
    if when and periods and not contradictions(outcome, typed):
        return typed
    return f"{(without_period(typed) if when else typed) or _coded(outcome)} {when}".rstrip()


def without_period(typed: str) -> str:
    """Return the analyst's words without any length of time that they state."""
    for text, _ in _periods(typed):
        typed = typed.replace(text, "")
    return " ".join(re.sub(r"\(\s*\)", "", typed.replace(AT_ANY_TIME, "")).split()).strip(" ,")


def check_period(outcome: Outcome, typed: str) -> None:
    """Refuse words that state another length of time than the outcome has."""
    if wrong := contradictions(outcome, typed):
        raise InputError(
            f"The outcome's words say {quoted(wrong[0])}, but its risks are "
            f"{'' if outcome.within_days else 'of an event '}{when_words(outcome)}.",
            "Leave the time out of the words, or choose that horizon (--within).",
        )


def table_definition(outcome: Outcome) -> str:
    """Return a sentence on how the table records the outcome."""
    if outcome.timing and outcome.timing.event_date == outcome.column:
        return f"Column {outcome.column}: present where it has a date; absent where it is blank."
    if outcome.timing and outcome.timing.event_time == outcome.column:
        return tr("Column {name}: the time until the event; blank if none.", name=outcome.column)
    # Words that few patients share are not stored, and a side may have no others.
    present, absent = (
        listed(side, 20) or "any of several rare values"
        for side in (outcome.positive, outcome.negative)
    )
    return f"Column {outcome.column}: present where it is {present}; absent where it is {absent}."


def timing_words(timing: Timing) -> str:
    """Return a sentence or two on which columns give the follow-up."""
    event = timing.event_date or timing.event_time
    if timing.time:
        words = marked("Follow-up is {time:quoted}, in {unit}.")
        if timing.start:
            words = marked("Follow-up is {time:quoted}, in {unit}, counted from {start:quoted}.")
    elif timing.last_seen:
        words = marked("Follow-up runs from {start:quoted} to {last_seen:quoted}.")
    else:
        words = marked("Follow-up runs from {start:quoted}.")
    sentences = [tr(words, **vars(timing))]
    if event:
        sentences.append(tr("An event ends it, at {event:quoted}.", event=event))
    if timing.until:
        sentences.append(tr("The records end on {date}.", date=timing.until))
    return " ".join(sentences)


def _coded(outcome: Outcome) -> str:
    if not outcome.positive and (group := built_in_groups().get(outcome.column)):
        return group.shown[0].lower() + group.shown[1:]
    if not outcome.positive:
        return f"the event in {quoted(outcome.column)}"
    if len(outcome.positive) > len(outcome.negative):
        return f"{outcome.column} other than {' or '.join(outcome.negative)}"
    return f"{outcome.column} = {' or '.join(outcome.positive)}"


def contradictions(outcome: Outcome, typed: str) -> list[str]:
    """Return each length of time in the words that is not the outcome's own, if it has one."""
    horizon, periods = outcome.within_days or 0, _periods(typed) if when_words(outcome) else []
    return [text for text, days in periods if abs(days - horizon) > 0.02 * horizon]


def _periods(typed: str) -> list[tuple[str, float]]:
    """Return each length of time in the words, as it is written and in days."""
    periods = []
    for found in _PERIOD.finditer(typed):
        # A lone letter is a unit only where it touches its number, as in 5y.
        apart = len(found["unit"]) == 1 and not found[0][-1].isdigit()
        if (unit := time_unit(found["unit"])) and unit != "hours" and not apart:
            number = found["number"]
            amount = float(number.replace(",", "")) if number else _AMOUNTS[found["word"].lower()]
            if (days := amount * DAYS_IN[unit]) <= _OLDEST_PERIOD_YEARS * DAYS_IN["years"]:
                periods.append((found[0] + found["unit"], days))
    return periods
