"""Whom an equation is for: why a patient gets no risk, what was assumed, and what else applies.

Each patient's findings are the bits of one number, so that a file of any length needs only as many
sentences as it has different numbers.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, reduce
from operator import or_

import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.language import any_of, language, tr, translated
from hfsdr_core.model.equations.catalogue import equations
from hfsdr_core.model.equations.equation import Equation
from hfsdr_core.model.equations.inputs import ESSENTIAL, INPUTS, ORDERED, Columns
from hfsdr_core.model.equations.rules import Bands, all_hold, first_applying

# In place of an alternative: there is none, or none should be sought.
NONE_APPLIES, NONE_OFFERED = -1, -2


@dataclass(frozen=True)
class Obstacle:
    """One reason for which a patient may get no risk."""

    sentence: str
    input: str  # whose value is the cause
    # True if the patient is outside the equation's scope; False if a value is blank or a slip.
    excludes: bool = True
    has_alternatives: bool = True


@dataclass(frozen=True, eq=False)
class Screening:
    """What an equation makes of some patients, before any risk is worked out."""

    equation: Equation
    formulas: Integers  # which of the equation's each patient takes
    bands: Integers  # which of the equation's are the patient's own, or -1
    obstacles: tuple[Obstacle, ...]
    barred: Integers  # a bit for each obstacle
    assumed: Integers  # a bit for each exclusion that was not asked about
    remarked: Integers  # a bit for each remark
    alternatives: Integers  # the place in `equations()` of one to use instead, or below 0

    @property
    def eligible(self) -> Flags:
        return self.barred == 0

    @property
    def excluded(self) -> Flags:
        """Flag the patients whom the equation is not for, whatever else is filled in."""
        return self.barred & _mask(each.excludes for each in self.obstacles) != 0

    def needed(self, name: str) -> Flags | bool:
        """Return which patients must give this input."""
        places = [at for at, each in enumerate(self.equation.formulas) if name in each.needs]
        if places:
            return reduce(or_, (self.formulas == place for place in places))
        return name in self.equation.required

    def own_bands(self, row: int) -> Bands | None:
        return self.equation.bands[self.bands[row]] if self.bands[row] >= 0 else None

    def stopped_by(self, obstacle: Obstacle) -> Flags:
        return self.barred & (1 << self.obstacles.index(obstacle)) != 0

    def obstacles_of(self, row: int) -> list[Obstacle]:
        return [each for bit, each in enumerate(self.obstacles) if self.barred[row] >> bit & 1]

    def alternative(self, row: int) -> Equation | None:
        """Return an equation that is for this patient, if this one is not."""
        place = self.alternatives[row]
        return list(equations().values())[place] if place >= 0 else None

    def refusals(self, row: int) -> list[str]:
        """Return why this patient gets no risk."""
        found = self.obstacles_of(row)
        is_final = self.alternatives[row] == NONE_APPLIES and any(each.excludes for each in found)
        last = [tr("No built-in equation is for such a patient.")] * bool(is_final)
        return [*(each.sentence for each in found), *last]

    def offer(self, row: int, *, addressed: bool = True) -> str:
        """Return a sentence on the equation to use instead, with its address for a command."""
        other = self.alternative(row)
        if other is None:
            return ""
        title = translated(other.title) + f" ({other.address})" * addressed
        if other.name == self.equation.without_bloods:
            return tr("Another equation needs no blood tests: {title}.", title=title)
        if other.family == self.equation.family:
            return tr("One that applies is {title}.", title=title)
        place = translated(other.made_for)
        return tr("One that applies is {title}, made for {place}.", title=title, place=place)

    def assumption(self, row: int) -> str:
        """Return a sentence on the exclusions that were taken to be absent, if any were."""
        conditions = [
            translated(each.condition)
            for bit, each in enumerate(self.equation.exclusions)
            if self.assumed[row] >> bit & 1
        ]
        return tr("Assumed no {conditions}.", conditions=any_of(conditions)) if conditions else ""

    def remarks(self, row: int) -> list[str]:
        remarks = enumerate(self.equation.remarks)
        return [translated(each.text) for bit, each in remarks if self.remarked[row] >> bit & 1]


def screen(equation: Equation, values: Floats, misread: Flags | None = None) -> Screening:
    """Return the screening of (rows, inputs) values.

    A `misread` row has a slip to be mended first, so nothing is held against it.
    """
    given = equation.columns(values)
    filled = equation.filled(given, equation.required)
    checks = dict(_checks(equation, given, filled))
    barred = _bits(len(values), list(checks.values()))
    if misread is not None:
        barred[misread] = 0
    unasked = [
        all_hold(each.when | each.asked_of, filled) & np.isnan(given[each.asked_by])
        if each.asked_by
        else np.zeros(len(values), bool)
        for each in equation.exclusions
    ]
    for each, flags in zip(equation.exclusions, unasked, strict=True):
        if each.hinted_by:
            flags &= ~all_hold(each.hinted_by, given)
    excluded = _mask(each.excludes for each in checks)
    final = _mask(not each.has_alternatives for each in checks)
    rows = np.flatnonzero((barred & excluded != 0) & (barred & final == 0))
    alternatives = np.full(len(values), NONE_APPLIES, np.int8)
    if len(rows):
        outside = {name: column[rows] for name, column in given.items()}
        alternatives[rows] = _alternatives(equation, outside)
    if equation.without_bloods:
        untested = np.isnan(given["total_cholesterol"]) & (barred & excluded == 0)
        alternatives[untested] = list(equations()).index(equation.without_bloods)
    return Screening(
        equation,
        formulas=first_applying(equation.formulas, filled),
        bands=first_applying(equation.bands, filled),
        obstacles=tuple(checks),
        barred=barred,
        assumed=_bits(len(values), unasked),
        remarked=_bits(len(values), [each.applies(filled) for each in equation.remarks]),
        alternatives=alternatives,
    )


def scope_words(equation: Equation) -> str:
    """Return whom the equation is for, as words to follow "For"."""
    ages, disease = equation.limits["age"].words, equation.exclusions[0].condition
    return tr(
        "people aged {ages} in {place}, with no {disease}",
        ages=translated(ages),
        place=translated(equation.made_for),
        disease=translated(disease),
    )


def exclusion_words(equation: Equation) -> str:
    """Return every condition with which some patient gets no risk."""
    each_whole = (
        translated(each.condition) + translated(each.proviso) for each in equation.exclusions
    )
    return "; ".join(dict.fromkeys(each_whole))


def _checks(
    equation: Equation, given: Columns, filled: Columns
) -> Iterator[tuple[Obstacle, Flags]]:
    """Yield each obstacle, with the patients whom it stops."""
    shown = {name: translated(each.measurement.shown) for name, each in equation.inputs.items()}
    for name in ESSENTIAL:
        if name in given:
            sentence = tr(
                "{name} is blank, and the equation cannot do without it.", name=shown[name]
            )
            yield Obstacle(sentence, name, excludes=False), np.isnan(given[name])
    for lower, upper in ORDERED:
        if lower in given and upper in given:
            sentence = tr(
                "{lower} cannot be above {upper}.", lower=shown[lower], upper=shown[upper]
            )
            yield Obstacle(sentence, lower, excludes=False), given[lower] > given[upper]
    yield from _exclusions(equation, given, filled)


def _exclusions(
    equation: Equation, given: Columns, filled: Columns
) -> Iterator[tuple[Obstacle, Flags]]:
    ranges, conditions = _obstacles(equation, language())
    for obstacle in ranges:
        values = given[obstacle.input]
        yield obstacle, ~(equation.limits[obstacle.input].holds(values) | np.isnan(values))
    stopped: dict[Obstacle, Flags] = {}
    for each, obstacle in zip(equation.exclusions, conditions, strict=True):
        flags = given[each.asked_by] == 1 if each.asked_by else each.applies(filled)
        if each.asked_by and each.when and flags.any():
            flags &= each.applies(filled)
        stopped[obstacle] = flags | stopped[obstacle] if obstacle in stopped else flags
    yield from stopped.items()


@cache
def _obstacles(equation: Equation, _language: str) -> tuple[list[Obstacle], list[Obstacle]]:
    """Return the obstacle of each range and of each exclusion. A form asks at every key."""
    ranges, conditions = [], []
    for name, span in equation.limits.items():
        if name in equation.inputs:
            sentence = tr(
                "{name} is outside the equation's range ({range}).",
                name=translated(INPUTS[name].measurement.shown),
                range=translated(span.words),
            )
            ranges.append(Obstacle(sentence, name))
    for each in equation.exclusions:
        sentence = tr(
            "The equation is not for people with {condition}.", condition=translated(each.condition)
        )
        cause = each.asked_by or next(iter(each.when))
        conditions.append(Obstacle(sentence, cause, has_alternatives=each.has_alternatives))
    return ranges, conditions


def _alternatives(equation: Equation, given: Columns) -> Integers:
    """Return for each patient the nearest answer to the same question that is open to them."""
    chosen = np.full(len(given["age"]), NONE_APPLIES)
    blank = np.full(len(chosen), np.nan)
    others = sorted(
        (
            (place, other)
            for place, other in enumerate(equations().values())
            if other.is_of_arteries == equation.is_of_arteries
        ),
        key=lambda each: (each[1].family != equation.family, each[1].events != equation.events),
    )
    for place, other in others:
        waiting = chosen < 0
        if not waiting.any():
            break
        known = {name: given.get(name, blank) for name in other.inputs}
        for _, stopped in _exclusions(other, known, other.filled(known, other.required)):
            waiting &= ~stopped
        chosen[waiting] = place
    return chosen


def _mask(flags: Iterable[bool]) -> int:
    return sum(flag << bit for bit, flag in enumerate(flags))


def _bits(rows: int, flags: list[Flags]) -> Integers:
    bits = np.zeros(rows, np.int32)
    for bit, each in enumerate(flags):
        if each.all():
            bits |= 1 << bit
        elif each.any():
            bits |= each * np.int32(1 << bit)
    return bits
