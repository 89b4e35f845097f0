"""What an equation says besides its arithmetic: whom it is for, and the guidelines' bands."""

from enum import StrEnum
from functools import cached_property, reduce
from math import inf, nextafter
from operator import and_

import numpy as np
from msgspec import Struct, field

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.language import any_of, tr, translated
from hfsdr_core.model.equations.inputs import Columns


class Grade(StrEnum):
    """How grave a band or a finding is, from the mildest up."""

    LOW = "low"
    NOTE = "note"  # worth a sentence, and changes no verdict
    MODERATE = "moderate"
    UNBANDED = "unbanded"  # no band may reassure this patient
    RAISED = "raised"  # at or above the threshold, though no guideline calls it high
    TREATED = "treated"  # whatever the score
    HIGH = "high"
    VERY_HIGH = "very_high"
    KNOWN_DISEASE = "known_disease"
    URGENT = "urgent"

    @cached_property
    def rank(self) -> int:
        return GRADES.index(self)


GRADES = tuple(Grade)


class Span(Struct, frozen=True, forbid_unknown_fields=True):
    """A set of values. A blank is in none, so a span without bounds means "was given"."""

    at_least: float = -inf
    above: float | None = None
    at_most: float | None = None
    below: float | None = None
    equals: float | None = None
    words: str = ""

    @property
    def ends(self) -> tuple[float, float]:
        """Return the lowest and the highest value that it holds, near enough."""
        low = self.at_least if self.above is None else nextafter(self.above, inf)
        return low, min(self.at_most or inf, nextafter(self.below or inf, 0))

    def holds(self, values: Floats) -> Flags:
        if self.equals is not None:
            return values == self.equals
        if self.below is not None and self.at_least == -inf and self.above is None:
            return values < self.below
        inside = values >= self.at_least if self.above is None else values > self.above
        if self.at_most is not None:
            inside &= values <= self.at_most
        if self.below is not None:
            inside &= values < self.below
        return inside


def all_hold(spans: dict[str, Span], columns: Columns) -> Flags:
    """Return the patients whose named inputs are all in their spans."""
    each = (span.holds(columns[name]) for name, span in spans.items())
    return reduce(and_, each) if spans else np.ones(len(columns["age"]), bool)


class Conditional(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """A part of an equation that is for the patients whose inputs are all in these spans."""

    when: dict[str, Span] = field(default_factory=dict)

    def applies(self, columns: Columns) -> Flags:
        return all_hold(self.when, columns)


class ExclusionRule(Conditional, frozen=True):
    """A condition with which a patient gets no risk."""

    condition: str  # words that follow "people with", and also "no"
    proviso: str = ""  # words for its `when`, in a list of all the exclusions
    asked_by: str = ""  # the yes/no input that states it; left blank, the answer is taken as no
    # Only for these patients is that assumption worth a mention.
    asked_of: dict[str, Span] = field(default_factory=dict)
    hinted_by: dict[str, Span] = field(default_factory=dict)  # where it would be absurd
    has_alternatives: bool = True  # False where any other equation would understate the risk too


class Remark(Conditional, frozen=True):
    """A caution that goes with the risk."""

    text: str


class Bands(Conditional, frozen=True):
    """One guideline's division of one equation's risks."""

    guideline: str  # with its year
    source: str  # the same in brief, for a cell of a table
    limits: tuple[float, ...]  # each is the lowest risk of the band above it
    grades: tuple[Grade, ...]  # of each band
    whom: str = ""  # `when` in words
    names: tuple[str, ...] = ()  # none where the guideline gives only the figures

    @property
    def threshold(self) -> float:
        """Return the one of the limits from which HFSDR lists a patient for review."""
        return self.limits[sum(each.rank < Grade.RAISED.rank for each in self.grades) - 1]

    def places(self, risks: Floats) -> Integers:
        """Return the index of each risk's band."""
        places = np.zeros(np.shape(risks), np.int8)
        for limit in self.limits:
            places += risks >= limit
        return places

    def extent(self, first: int, last: int) -> str:
        """Return the risks from one band to another, such as `5% to under 10%`."""
        ends = [round(100 * limit, 4) for limit in (0, *self.limits, 1)]
        low, high = ends[first], ends[last + 1]
        if last == len(self.limits):
            return tr("{low:g}% or more", low=low) if first else tr("any band")
        if first:
            return tr("{low:g}% to under {high:g}%", low=low, high=high)
        return tr("under {high:g}%", high=high)

    def words(self, first: int, last: int) -> str:
        """Return the band, or those that blanks leave open, with the guideline in brief."""
        names = self.names[first : last + 1] if last - first < len(self.limits) else ()
        named = any_of(map(translated, names)) if names else self.extent(first, last)
        return f"{named} ({self.source})"


def first_applying(parts: tuple[Conditional, ...], columns: Columns) -> Integers:
    """Return for each patient the index of the first part that applies, or -1."""
    chosen = np.full(len(columns["age"]), -1, np.int8)
    for place in reversed(range(len(parts))):
        # Arithmetic, as a masked assignment is many times slower on mixed patients.
        chosen += (place - chosen) * parts[place].applies(columns)
    return chosen
