"""The few lines that say who is counted, from which date, to which event, and who died."""

from collections.abc import Iterable
from dataclasses import replace

from hfsdr_core.evaluation.censoring import Censoring
from hfsdr_core.evaluation.incidence import summarise_follow_up
from hfsdr_core.language import marked, marked_plural
from hfsdr_core.questions import Question, Severity, Step, Topic
from hfsdr_core.schema.durations import duration_words
from hfsdr_core.schema.outcome import Timing
from hfsdr_core.schema.outcome_words import timing_words

_ORDER: list[str] = []


def _line(code: str, words: str | tuple[str, str]) -> Topic:
    _ORDER.append(code)
    return Topic(code, Severity.NOTE, words, step=Step.OUTCOME)


COUNTED = _line(
    "counted", marked_plural("{count} patient is counted.", "{count} patients are counted.")
)
COUNTED_IN_ROWS = _line("counted-in-rows", marked("{count} patients are counted, in {rows} rows."))
FOLLOWED = _line("followed", "{sentence}")
EVENT_VALUES = _line(
    "event-values",
    marked(
        "In {column:quoted}, disease is {positive:quoted}, and no disease is {negative:quoted}."
    ),
)
EVENT_TIMES = _line(
    "event-times", marked("The event is recorded in {column:quoted}, where a blank means none.")
)
DEATHS = _line("deaths", marked("Deaths from other causes are recorded in {column:quoted}."))
DEATH_VALUES = _line(
    "death-values", marked("Death from another cause is {values:quoted} in {column:quoted}.")
)
NO_DEATHS = _line(
    "no-deaths", marked("No other deaths are recorded, so anyone who died counts as lost.")
)
WITH_DISEASE = _line("with-disease", marked("Rows with disease: {count}, or {share:.1%}."))
ENDINGS = _line(
    "endings",
    marked(
        "Within {horizon}: {events} had the event, {died} died of another cause, {lost} were lost "
        "to follow-up and {followed} stayed event-free. The risk is {risk:.1%}."
    ),
)
WEIGHTED_BY = Topic(
    "weighted-by",
    Severity.NOTE,
    marked(
        "Loss to follow-up depends on {columns:quoted}, so it is allowed for separately in each "
        "group of patients."
    ),
)


def account_of(findings: Iterable[Question]) -> list[Question]:
    """Return the findings that are lines of the account, in the order in which they are read."""
    lines = (finding for finding in findings if finding.code in _ORDER)
    return sorted(lines, key=lambda line: _ORDER.index(line.code))


def follow_up_lines(timing: Timing, column: str, fatal: bool) -> list[Question]:
    """Say from when to when patients are followed, and who died. A `fatal` outcome is a death."""
    if column in (timing.event_date, timing.event_time):  # Another line says so.
        timing = replace(timing, event_date=None, event_time=None)
    lines = [FOLLOWED.ask(timing.time or timing.last_seen, sentence=timing_words(timing))]
    if not timing.competing:
        return lines if fatal else [*lines, NO_DEATHS.ask()]
    topic = DEATH_VALUES if timing.competing_values else DEATHS
    return [*lines, topic.ask(timing.competing, values=timing.competing_values)]


def ending_lines(column: str, censoring: Censoring) -> list[Question]:
    """Say what had become of the rows by the horizon."""
    summary = summarise_follow_up(censoring)
    endings = ENDINGS.ask(
        column,
        horizon=duration_words(censoring.horizon),
        events=summary.events,
        died=summary.competing,
        lost=summary.censored,
        followed=summary.followed,
        risk=summary.observed_risk,
    )
    grouped = summary.censored and censoring.grouped_by
    return [endings, WEIGHTED_BY.ask(columns=grouped)] if grouped else [endings]
