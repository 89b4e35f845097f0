"""The lists that a practice works through, who is on each, and in what order."""

from collections.abc import Callable
from enum import IntEnum, auto

import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.language import marked, tr
from hfsdr_core.scoring.faults import blocking
from hfsdr_core.scoring.lists.batch import ScoredBatch
from hfsdr_core.scoring.lists.departures import GONE_SINCE
from hfsdr_core.scoring.review.facts import Known
from hfsdr_core.scoring.review.reasons import Choice, Reason, Review


class WorkList(IntEnum):
    """A filter on a scored list. Only those waiting for a test are on a second one too."""

    URGENT = 0
    UNTREATED = auto()
    ILL = auto()
    TESTS = auto()
    CHECK = auto()
    TREATED = auto()
    NONE = auto()
    OUT_OF_SCOPE = auto()
    GONE = auto()
    ALL = auto()

    @property
    def word(self) -> str:
        """Return it as the command line has it."""
        return self.name.lower().replace("_", "-")

    def title(self, knows_treatment: bool) -> str:
        """Return its name, which says nothing of treatment if the file does not."""
        is_plain = self is WorkList.UNTREATED and not knows_treatment
        return tr("High risk") if is_plain else tr(_WORDS[self][0])

    @property
    def purpose(self) -> str:
        """Return a sentence on what to do with its patients."""
        return tr(_WORDS[self][1])

    def has(self, memberships: Integers) -> Flags:
        """Flag its patients, given what `memberships` returned."""
        return memberships & (1 << self) != 0


_WORDS = {
    WorkList.URGENT: (
        marked("Urgent"),
        marked("Measure their pressure again, and tell a doctor today."),
    ),
    WorkList.UNTREATED: (
        marked("High risk, not treated"),
        marked("Invite them to talk about treatment."),
    ),
    WorkList.ILL: (
        marked("Already ill"),
        marked("They have cardiovascular disease, so they need its treatment and no score."),
    ),
    WorkList.TESTS: (
        marked("Waiting for a test"),
        marked("First come those whose verdict the result could change."),
    ),
    WorkList.CHECK: (marked("To check"), marked("Look at their records. There is no verdict yet.")),
    WorkList.TREATED: (marked("High risk, treated"), marked("See them at their usual review.")),
    WorkList.NONE: (marked("Nothing to act on"), marked("Score them again at their next check.")),
    WorkList.OUT_OF_SCOPE: (
        marked("Outside the model"),
        marked("The model is not for them, as by their age, and nothing else calls for action."),
    ),
    WorkList.GONE: (marked("Dead or left"), marked("They are on no printed list.")),
    WorkList.ALL: (marked("All patients"), marked("The most pressing come first.")),
}
# From the least pressing. Nobody is called in for being outside a model's ages.
_BY_NEED = (
    *(Review.GONE, Review.OUT_OF_SCOPE, Review.NONE, Review.CHECK),
    *(Review.KNOWN_DISEASE, Review.HIGH, Review.URGENT),
)
_NEED = np.argsort(_BY_NEED)
_URGENT_AT = 180, 110


def memberships(scored: ScoredBatch, waiting: Flags, statin: Floats, medicine: Floats) -> Integers:
    """Return a bit for each list that a patient is on, given what they take for their pressure."""
    scores = scored.scores
    levels, findings = scores.reviews.levels, scores.reviews.findings
    everything = findings + scores.reviews.standing
    since = scored.findings.facts.reasons.get(GONE_SINCE, False)
    levels = np.where(since, Review.GONE.value, levels)

    def high_for(pressure: bool) -> Flags:
        return _holds(
            everything, lambda r: r.review is Review.HIGH and (r.topic == "pressure") == pressure
        )

    # A high pressure calls for its own medicine, and any other high risk for a statin.
    untreated = (high_for(True) & (medicine != 1)) | (high_for(False) & (statin != 1))
    high, lapses = levels == Review.HIGH.value, scored.findings.lapses
    unclear = _holds(findings, lambda r: r.review is Review.CHECK and r not in lapses)
    unclear = unclear | scores.unfounded | blocking(scores.faults).any(axis=1)
    members = {
        WorkList.URGENT: levels == Review.URGENT.value,
        WorkList.UNTREATED: high & untreated,
        WorkList.ILL: levels == Review.KNOWN_DISEASE.value,
        WorkList.TESTS: waiting & (levels != Review.GONE.value),
        WorkList.CHECK: (levels == Review.CHECK.value) & (unclear | ~waiting),
        WorkList.TREATED: high & ~untreated,
        WorkList.NONE: levels == Review.NONE.value,
        WorkList.OUT_OF_SCOPE: levels == Review.OUT_OF_SCOPE.value,
        WorkList.GONE: levels == Review.GONE.value,
    }
    bits = np.full(len(levels), 1 << WorkList.ALL, np.int16)
    for each, flags in members.items():
        bits |= flags * np.int16(1 << each)
    return bits


def pressing(
    scored: ScoredBatch, known: Known, bits: Integers, statin: Floats, risks: Floats
) -> Floats:
    """Return a number that is greater for a patient who should be seen sooner."""
    reviews = scored.scores.reviews
    overrulers = reviews.overrulers
    grades = np.array([0, *(each.grade.rank for each in overrulers.reasons)]).take(
        overrulers.places
    )
    within = np.maximum(grades, reviews.score_grades) + np.nan_to_num(risks)
    within += 50 * (WorkList.UNTREATED.has(bits) | (WorkList.ILL.has(bits) & (statin != 1)))
    if (urgent := WorkList.URGENT.has(bits)).any():
        excess = np.fmax(known["sbp"] / _URGENT_AT[0], known["dbp"] / _URGENT_AT[1])
        within = np.where(urgent, excess, within)
    return (100 * _NEED.take(reviews.levels) + within) * ~WorkList.GONE.has(bits)


def _holds(choices: tuple[Choice, ...], test: Callable[[Reason], bool]) -> Flags:
    """Flag the patients who have any reason that passes a test."""
    flags = np.zeros(1, bool)
    for each in choices:
        if any(passed := [False, *map(test, each.reasons)]):
            flags = flags | np.array(passed).take(each.places)
    return flags
