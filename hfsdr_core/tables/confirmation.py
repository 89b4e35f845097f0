"""The analyst's word that a model's inputs are known on the day, which no structure can show.

It holds for one date of prediction, and lapses when that changes.
"""

from collections.abc import Iterable
from dataclasses import replace

from hfsdr_core.language import listed, marked, quoted
from hfsdr_core.questions import Question, Severity, Topic
from hfsdr_core.tables.audit import Audit
from hfsdr_core.tables.plan import Plan

KNOWN_ON_THE_DAY = Topic(
    "known-on-the-day",
    Severity.NOTE,
    marked("Check that each of these inputs is known on the day of the prediction: {columns}."),
    marked("If one is known only later, leave it out with --exclude and train again."),
)


def unconfirmed(names: Iterable[str], audit: Audit) -> list[str]:
    """Return those of a model's inputs that the analyst has yet to confirm as known on the day."""
    known = {each.name for each in audit.columns if each.suspicion and each.used}
    known |= {name for code, name in audit.plan.accepted if code == KNOWN_ON_THE_DAY.code}
    return [name for name in names if name not in known or _has_lapsed(audit)]


def with_confirmed(plan: Plan, audit: Audit, known: Iterable[str] = ()) -> Plan:
    """Return the plan with these inputs confirmed too, and with the day for which that holds."""
    code, lapsed = KNOWN_ON_THE_DAY.code, _has_lapsed(audit)
    kept = (each for each in plan.accepted if not (lapsed and each[0] == code))
    accepted = tuple(dict.fromkeys((*kept, *((code, name) for name in known))))
    day = _day(audit) if code in dict(accepted) else None
    return replace(plan, accepted=accepted, confirmed_for=day)


def reminders(names: Iterable[str], audit: Audit) -> list[Question]:
    """Return the note that lists a model's unconfirmed inputs, for where nobody can be asked."""
    names = unconfirmed(names, audit)
    return [KNOWN_ON_THE_DAY.ask(columns=listed(map(quoted, names), len(names)))] if names else []


def _has_lapsed(audit: Audit) -> bool:
    return audit.plan.confirmed_for not in (None, _day(audit))


def _day(audit: Audit) -> str:
    """Name the date of prediction, whether it was stated or found, with the visits that have it."""
    timing = audit.outcome.timing if audit.outcome else None
    start = timing.start if timing and timing.start else audit.prepared.start
    return f"{audit.plan.visit}: {start or ''}"
