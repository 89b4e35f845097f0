"""The one function that decides each patient's review, a whole list at a time."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.language import marked
from hfsdr_core.model.equations.equation import Equation
from hfsdr_core.model.equations.guidelines import Rule
from hfsdr_core.model.equations.inputs import WORSE_WHEN_LOW
from hfsdr_core.model.equations.rules import Grade
from hfsdr_core.model.model import Model
from hfsdr_core.progress import Progress
from hfsdr_core.schema.levels import plain_name
from hfsdr_core.schema.spec import State
from hfsdr_core.scoring.blanks import plausible_values
from hfsdr_core.scoring.estimates import DECIMALS, Estimates, Status, estimate
from hfsdr_core.scoring.faults import Fault, blocking
from hfsdr_core.scoring.per_model import once_per_model
from hfsdr_core.scoring.review.facts import Facts, Known, known_of, measured_for, rules_of
from hfsdr_core.scoring.review.reasons import Choice, Reason, Review, Reviews

# Where no guideline has a threshold, 1% a year is not passed over: most thresholds are no higher.
_YEARLY_RISK_TO_JUDGE = 0.01

ABOVE = Reason(Review.HIGH, marked("The risk is at or above the threshold."), grade=Grade.RAISED)
OUT_OF_SCOPE = Reason(Review.OUT_OF_SCOPE, marked("The model is not for this patient."))
TOO_BLANK = Reason(Review.CHECK, marked("More than half of the measurements are blank."))
UNFOUNDED = Reason(
    Review.CHECK, marked("The true risk may be much higher, so there is no verdict.")
)
UNJUDGED = Reason(
    Review.CHECK,
    marked("The risk is 1% a year or more."),
    marked("No guideline sets a threshold for this equation, so a doctor must judge the risk."),
)
CROSSED = Reason(
    Review.CHECK, marked("The diastolic pressure is above the systolic."), marked("Correct it.")
)
_BEFORE_CONDITIONS = marked(
    "The risk would be above the threshold even without their other illnesses."
)
_AT_THE_EDGE = marked("The risk is above the threshold even at the edge of the equation's range.")
_ADVICE_ABOVE = {
    Grade.RAISED: "",
    Grade.HIGH: marked("It is high by the {source} bands."),
    Grade.VERY_HIGH: marked("It is very high by the {source} bands."),
}


def review(
    model: Model, values: Floats, found: Estimates, facts: Facts, progress: Progress
) -> Reviews:
    """Return what should happen next for each patient, and why."""
    known = known_of(model, values, found.faults, facts)
    score_grades = _score_grades(model, found)
    findings = [
        *_by_rule(model, known),
        *_by_milder_twin(model, values, found, score_grades, progress),
        *(Choice.of(reason, flags) for reason, flags in facts.reasons.items() if flags.any()),
    ]
    if known.crossed.any():
        findings.append(Choice.of(CROSSED, known.crossed))
    to_measure = np.where(
        found.possibly & ~found.surely, found.widest, _opened(model, known, found)
    )
    standing = tuple(_standing(model, found, to_measure))
    levels = np.full(len(values), Review.NONE, np.int8)
    for each in (*findings, *standing):
        np.minimum(levels, each.levels(), out=levels)
    return Reviews(levels, score_grades, to_measure, tuple(findings), standing)


def worth_judging(equation: Equation) -> float:
    """Return the risk that is not passed over, though no guideline has a threshold for it."""
    return _YEARLY_RISK_TO_JUDGE * equation.years


def _by_rule(model: Model, known: Known) -> Iterator[Choice]:
    """Yield, for each topic, the gravest rule that holds for each patient."""
    for rules, reasons in _by_topic(model):
        places = np.zeros(len(known.blank), np.int8)
        for place in reversed(range(len(rules))):
            if _may_hold(rules[place], known) and (flags := rules[place].applies(known)).any():
                # Arithmetic, as a masked assignment is many times slower on mixed patients.
                places += (place + 1 - places) * flags.view(np.int8)
        if places.any():
            yield Choice(reasons, places)


def _may_hold(rule: Rule, known: Known) -> bool:
    return all(map(known.has, rule.when)) and (not rule.either or any(map(known.has, rule.either)))


@once_per_model
def _by_topic(model: Model) -> list[tuple[list[Rule], list[Reason]]]:
    """Group the rules. An urgent one stands alone, as its topic's others still give the band."""
    topics = defaultdict(list)
    for rule in rules_of(model):
        topics[rule.topic, rule.grade is Grade.URGENT].append(rule)
    return [(rules, list(map(Reason.of, rules))) for rules in topics.values()]


def _score_grades(model: Model, found: Estimates) -> Integers:
    """Return the rank of the grade that each patient's score is sure to reach."""
    if not (found.screening and model.is_published):
        return found.surely.view(np.int8) * np.int8(Grade.RAISED.rank)
    ranks, low = np.zeros(len(found.low), np.int8), found.low.round(DECIMALS)
    for place, bands in enumerate(found.screening.equation.bands):
        if (own := found.screening.bands == place).any():
            ranks += own * np.array([g.rank for g in bands.grades], np.int8).take(bands.places(low))
    return ranks


def _by_milder_twin(
    model: Model, values: Floats, found: Estimates, score_grades: Integers, progress: Progress
) -> Iterator[Choice]:
    """Yield the grade of each patient's milder twin, where it is graver than their own score's.

    The twin's readings are brought back into the equation's range, and what only aggravates a risk
    is taken away. So nobody leaves the list by getting worse than the equation allows for.
    """
    if not (screening := found.screening):
        return
    equation = screening.equation
    own, differs = equation.columns(values), screening.excluded
    for name in equation.aggravating:
        differs = differs | (own[name] == 1) if name in equation.required else differs
    if not len(rows := np.flatnonzero(differs & (score_grades < Grade.VERY_HIGH.rank))):
        return
    twins = values.T.take(rows, axis=1).T  # column by column in memory
    columns, faults = equation.columns(twins), found.faults.T.take(rows, axis=1).T
    for name in (equation.limits.keys() & columns.keys()) - {"age"}:
        low, high = equation.limits[name].ends
        bounds = (low, None) if name in WORSE_WHEN_LOW else (None, high)
        columns[name].clip(*bounds, out=columns[name])
    for name in equation.aggravating:
        columns[name][:] = 0 if equation.inputs[name].shares else np.nan
    states = np.isnan(twins) * np.int8(State.MISSING)
    mistakes = (blocking(faults) & (faults != Fault.INELIGIBLE.value)).any(axis=1)
    grades = _score_grades(model, estimate(model, twins, states, progress, withheld=mistakes))
    places = np.zeros(len(values), np.int8)
    reached = np.searchsorted([each.rank for each in _ADVICE_ABOVE], grades, side="right")
    places[rows] = reached * (grades > score_grades[rows])
    if places.any():
        source = equation.bands[0].source if model.is_published else ""
        finding = _BEFORE_CONDITIONS if equation.aggravating else _AT_THE_EDGE
        reasons = [
            Reason(Review.HIGH, finding, advice, grade=grade, source=source)
            for grade, advice in _ADVICE_ABOVE.items()
        ]
        yield Choice(reasons, places)


def _opened(model: Model, known: Known, found: Estimates) -> Integers | int:
    """Return for each patient a blank input that could bring in a grave rule, or -1."""
    rows = np.flatnonzero(found.statuses == Status.IMPUTED.value)
    if not (model.equation and len(rows)):
        return -1
    names = list(model.equation.inputs)
    columns = {name: column[rows] for name, column in known.items() if measured_for(name) == [name]}
    blank = found.faults[rows] == Fault.BLANK.value
    blanks = {names[at]: int(at) for at in np.flatnonzero(blank.any(axis=0))}
    for name, at in blanks.items():
        worst = plausible_values(model.card.inputs[at])[0 if name in WORSE_WHEN_LOW else -1]
        columns[name] = np.where(blank[:, at], worst, columns.get(name, np.nan))
    at_worst, first = Known(columns, len(rows)), np.full(len(rows), -1)
    for rule in reversed(rules_of(model)):
        read = [
            blanks[each] for name in rule.reads for each in measured_for(name) if each in blanks
        ]
        if read and rule.grade.rank >= Grade.UNBANDED.rank and _may_hold(rule, at_worst):
            holds = rule.applies(at_worst)
            for at in reversed(read):
                first[holds & blank[:, at]] = at
    opened = np.full(len(known.blank), -1, np.int32)
    opened[rows] = first
    return opened


def _standing(model: Model, found: Estimates, to_measure: Integers) -> Iterator[Choice]:
    """Yield what each patient's score says, or what keeps them from one."""
    tests = {ABOVE: found.surely, UNFOUNDED: found.far_outside & ~found.surely}
    if model.equation and model.is_published and not model.equation.bands:
        tests[UNJUDGED] = found.high >= worth_judging(model.equation)
    if len(rows := np.flatnonzero(found.statuses == Status.NOT_SCORED.value)):
        faults, outside = found.faults[rows], np.zeros(len(to_measure), bool)
        outside[rows] = (faults == Fault.OTHER_AGE.value).any(axis=1)
        if found.screening:
            outside |= found.screening.excluded
        tests |= {OUT_OF_SCOPE: outside, TOO_BLANK: found.too_blank & ~outside}
        # The first wrong value or, failing that, the first blank is what to put right.
        wrong, places = blocking(faults), np.zeros(len(to_measure), np.int32)
        first_blank = len(model.measurements) + (faults == Fault.BLANK.value).argmax(axis=1)
        places[rows] = 1 + np.where(wrong.any(axis=1), wrong.argmax(axis=1), first_blank)
        places[rows] *= ~outside[rows] & (wrong.any(axis=1) | ~found.too_blank[rows])
        yield Choice(_about_inputs(model), places)
    yield from (Choice.of(reason, flags) for reason, flags in tests.items() if flags.any())
    if (is_open := (to_measure >= 0) & ~found.surely).any():
        yield Choice(_about_inputs(model)[len(model.measurements) :], (to_measure + 1) * is_open)


@once_per_model
def _about_inputs(model: Model) -> list[Reason]:
    """Return a reason for each input's wrong value, and then one for each input's blank."""
    return [
        Reason(Review.CHECK, finding, name=plain_name(each))
        for finding in (
            marked("{name} must be corrected."),
            marked("{name} is needed for a verdict."),
        )
        for each in model.measurements
    ]
