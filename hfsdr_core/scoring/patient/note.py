"""A result as plain text, for the patient's notes and the terminal."""

from datetime import datetime

from hfsdr_core.language import tr
from hfsdr_core.model.wording import model_warning
from hfsdr_core.scoring.patient import what_if
from hfsdr_core.scoring.patient.result import Result
from hfsdr_core.scoring.patient.verdict import verdict
from hfsdr_core.scoring.patient.what_if import NO_CHANGE, Change, WhatIf
from hfsdr_core.scoring.patient.wording import (
    DISCLAIMER,
    model_words,
    outcome_words,
    population_words,
)


def as_note(result: Result, when: datetime, patient: str = "", changes: WhatIf = NO_CHANGE) -> str:
    model, said = result.model, verdict(result)
    outcome = outcome_words(model)
    if result.is_scored:
        risk = [
            tr("Risk of {outcome}: {risk}", outcome=outcome, risk=said.figure),
            " ".join(f"{each}." for each in (said.frequency, said.side) if each),
            said.interval,
            *said.cautions,
            " ".join(said.remarks),
        ]
    else:
        risk = [tr("Risk of {outcome}: not scored.", outcome=outcome)]
    paragraphs = [
        [
            tr("Patient: {name}", name=patient) if patient else "",
            tr("Date: {when:time}", when=when),
        ],
        [model_warning(model.card), said.headline.upper(), *said.reasons],
        [*risk, result.screening.offer(0) if result.screening else ""],
        what_if_lines(result, changes),
        [f"{each.label}: {each.shown}" for each in result.stated],
        [tr("Model: {model}", model=model_words(model)), population_words(model), tr(DISCLAIMER)],
    ]
    return "\n\n".join(filter(None, ("\n".join(filter(None, lines)) for lines in paragraphs)))


def what_if_lines(result: Result, changes: WhatIf) -> list[str]:
    """Return the changes, what they would do, and what that rests on, if any is asked."""
    asked = [each for each in Change if each in changes.changes]
    if not asked:
        return []
    heading = tr("What if: {changes}", changes="; ".join(map(changes.words, asked)))
    uncounted = list(dict.fromkeys(filter(None, (what_if.why_not(result, each) for each in asked))))
    found = what_if.benefit(result, changes)
    if not found.counted:
        return [heading, " ".join(uncounted)]
    left_out = [tr("Not counted: {why}", why=each) for each in uncounted]
    return [heading, what_if.summary(result, found), *left_out, *what_if.sources(result, found)]
