"""The values of the review, the reasons for them, and both for many patients at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from hfsdr_core.arrays import Flags, Integers
from hfsdr_core.language import marked, tr, translated
from hfsdr_core.model.equations.guidelines import Rule
from hfsdr_core.model.equations.rules import GRADES, Grade


class Review(IntEnum):
    """What should happen next for a patient. Theirs is the first of these that holds."""

    GONE = 0
    URGENT = 1
    KNOWN_DISEASE = 2
    HIGH = 3
    OUT_OF_SCOPE = 4
    CHECK = 5
    NONE = 6

    @property
    def word(self) -> str:
        """Return it as files and JSON have it, in every language."""
        return self.name.lower()

    @property
    def title(self) -> str:
        return tr(_TITLES[self])


_TITLES = {
    Review.GONE: marked("Dead or left"),
    Review.URGENT: marked("Urgent"),
    Review.KNOWN_DISEASE: marked("Known disease"),
    Review.HIGH: marked("High"),
    Review.OUT_OF_SCOPE: marked("Not for this patient"),
    Review.CHECK: marked("Check"),
    Review.NONE: marked("Nothing to act on"),
}
_REVIEWS = dict.fromkeys(
    (Grade.RAISED, Grade.TREATED, Grade.HIGH, Grade.VERY_HIGH), Review.HIGH
) | {
    Grade.UNBANDED: Review.CHECK,
    Grade.KNOWN_DISEASE: Review.KNOWN_DISEASE,
    Grade.URGENT: Review.URGENT,
}
_FOLLOWS = {
    Grade.MODERATE: marked("The {source} guideline never counts that as less than moderate risk."),
    Grade.UNBANDED: marked(
        "The {source} bands are not meant for that, so a doctor must judge the risk."
    ),
    Grade.TREATED: marked("The {source} guideline advises treatment for that, whatever the score."),
    Grade.HIGH: marked("The {source} guideline calls that high risk, whatever the score."),
    Grade.VERY_HIGH: marked(
        "The {source} guideline calls that very high risk, whatever the score."
    ),
}


@dataclass(frozen=True)
class Reason:
    """One ground for a review. Its sentences are `marked`, and may have a blank `{name}`."""

    review: Review
    finding: str  # short enough for a line of a list
    advice: str = ""  # what follows from it
    name: str = ""  # of the measurement or the column that it is about
    grade: Grade = Grade.NOTE
    topic: str = ""  # a patient is given only the first reason on each
    source: str = ""  # the guideline in brief

    @classmethod
    def of(cls, rule: Rule) -> "Reason":
        review, advice = _REVIEWS.get(rule.grade, Review.NONE), rule.says or _FOLLOWS[rule.grade]
        return cls(review, rule.finding, advice, "", rule.grade, rule.topic, rule.source)

    @property
    def weight(self) -> int:
        """Return a number that is greater for a reason that matters more."""
        return (len(Review) - self.review) * len(GRADES) + self.grade.rank

    @property
    def short(self) -> str:
        return tr(self.finding, name=translated(self.name))

    @property
    def sentences(self) -> str:
        advice = self.advice and tr(self.advice, name=translated(self.name), source=self.source)
        return f"{self.short} {advice}".rstrip()


DEAD = Reason(Review.GONE, marked("Has died."))
LEFT = Reason(Review.GONE, marked("Is no longer registered."))


def unreadable(name: str) -> Reason:
    """Return the reason for a cell that may matter, and is not understood."""
    return Reason(Review.CHECK, marked("{name} cannot be read."), marked("Correct it."), name)


def doubtful(name: str) -> Reason:
    """Return the reason for a record whose words leave a condition in doubt."""
    advice = marked("Look at the record, and say yes or no.")
    return Reason(Review.CHECK, marked("The record is unclear about this: {name}."), advice, name)


def outdated(name: str) -> Reason:
    """Return the reason for a reading that is too old to count."""
    return Reason(Review.CHECK, marked("{name} is out of date."), marked("Measure it again."), name)


@dataclass(frozen=True, eq=False)
class Choice:
    """One of some reasons, or none of them, for each patient."""

    reasons: Sequence[Reason]
    places: Integers  # from 1, with 0 for none

    @classmethod
    def of(cls, reason: Reason, flags: Flags) -> "Choice":
        return cls((reason,), flags.view(np.int8))

    def levels(self) -> Integers:
        if len(self.reasons) == 1:  # which is quicker than looking it up
            return Review.NONE.value - self.places * np.int8(Review.NONE - self.reasons[0].review)
        return np.array([Review.NONE, *(r.review for r in self.reasons)], np.int8).take(self.places)

    def at(self, row: int) -> Reason | None:
        return self.reasons[self.places[row] - 1] if self.places[row] else None


@dataclass(frozen=True, eq=False)
class Reviews:
    """Each patient's review. Every array has a row for each."""

    levels: Integers  # of `Review`
    # The rank of the grade of their score, and so of its lowest band if blanks leave a range.
    score_grades: Integers
    to_measure: Integers  # the blank input that stands between them and a verdict, or -1
    findings: tuple[Choice, ...]  # what holds of them whatever the score
    standing: tuple[Choice, ...]  # what the score says, or why there is none

    def reasons(self, row: int, *, of_score: bool = True) -> list[Reason]:
        """Return a patient's reasons, the gravest first."""
        choices = self.findings + self.standing * of_score
        found = sorted(
            (reason for each in choices if (reason := each.at(row))),
            key=lambda reason: -reason.weight,
        )
        if self.levels[row] == Review.GONE:
            return [each for each in found if each.review is Review.GONE]
        firsts: dict[object, Reason] = {}
        for each in found:
            firsts.setdefault(each.topic or each, each)
        return list(firsts.values())

    def leading(self, *, of_score: bool = True) -> Choice:
        """Return each patient's first reason, which is all that a list's line has room for."""
        choices = self.findings + self.standing * of_score
        return self._weightiest(choices, lambda reason: reason.weight)

    @cached_property
    def overrulers(self) -> Choice:
        """Return the finding that puts each patient in a graver band than their score does."""
        graded = range(Grade.MODERATE.rank, Grade.VERY_HIGH.rank + 1)
        found = self._weightiest(self.findings, lambda r: r.grade.rank * (r.grade.rank in graded))
        ranks = np.array([0, *(each.grade.rank for each in found.reasons)], np.int8)
        return Choice(found.reasons, found.places * (ranks.take(found.places) > self.score_grades))

    def overruling(self, row: int) -> Reason | None:
        return self.overrulers.at(row)

    def grade(self, row: int) -> Grade:
        """Return the graver of a patient's score and their findings."""
        reason = self.overruling(row)
        return reason.grade if reason else GRADES[self.score_grades[row]]

    def _weightiest(self, choices: Sequence[Choice], weigh: Callable[[Reason], int]) -> Choice:
        """Merge choices into one. The first of equals wins, and one of no weight never does."""
        weighed = dict.fromkeys(r for each in choices for r in each.reasons if weigh(r))
        ordered = sorted(weighed, key=weigh, reverse=True)[::-1]
        numbers = {reason: place for place, reason in enumerate(ordered, 1)}
        places = np.zeros(len(self.levels), np.int16)
        for each in choices:
            own = np.array([0, *(numbers.get(reason, 0) for reason in each.reasons)], np.int16)
            np.maximum(places, own.take(each.places), out=places)
        return Choice(ordered, places)
