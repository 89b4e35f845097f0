"""A result in words for the patient, who has never heard of a threshold."""

from dataclasses import dataclass, replace

from hfsdr_core.language import marked, tr, translated, trn
from hfsdr_core.model.equations.rules import Grade
from hfsdr_core.model.model import Model
from hfsdr_core.schema.spec import PRESSURES
from hfsdr_core.scoring.explanation.context import typical
from hfsdr_core.scoring.faults import Fault
from hfsdr_core.scoring.patient.figures import of_100, range_text
from hfsdr_core.scoring.patient.result import Result
from hfsdr_core.scoring.patient.verdict import Tone, tone_of
from hfsdr_core.scoring.patient.what_if import NO_CHANGE, Change, WhatIf, benefit, open_to
from hfsdr_core.scoring.patient.wording import outcome_words
from hfsdr_core.scoring.review.reasons import Review

_HEADLINES = {
    Tone.URGENT: marked("See a doctor today"),
    Tone.VERY_HIGH: marked("Your risk is very high"),
    Tone.HIGH: marked("Your risk is high"),
    Tone.OPEN: marked("We cannot tell your risk yet"),
    Tone.LOW: marked("Your risk is low"),
}
_OF_TOPICS = {
    "pressure": marked("Your blood pressure is high."),
    "cholesterol": marked("Your cholesterol puts you at risk."),
    "diabetes": marked("You have diabetes, which raises your risk."),
    "kidneys": marked("Your kidneys are not fully well, which raises your risk."),
    "disease": marked("You already have a disease of the heart or the blood vessels."),
}
_PLAIN_LABELS = {
    "Systolic blood pressure": marked("Blood pressure (top number)"),
    "HDL cholesterol": marked("Good cholesterol (HDL)"),
    "LDL cholesterol": marked("Bad cholesterol (LDL)"),
    "eGFR": marked("Kidney test (eGFR)"),
    "HbA1c": marked("Sugar test (HbA1c)"),
    "Urine albumin-creatinine ratio": marked("Protein in the urine"),
    "Known cardiovascular disease": marked("Disease of the heart or vessels"),
    "Familial hypercholesterolaemia": marked("Inherited high cholesterol"),
}
_EMERGENCY = marked(
    "Get emergency help at once if you have chest pain, are short of breath, have a bad headache, "
    "feel weak on one side, or cannot see or speak as usual."
)


@dataclass(frozen=True)
class Hundred:
    """A hundred people, of whom between `least` and `most` have the outcome."""

    who: str
    figure: str  # such as "12%"
    sentence: str
    least: int
    most: int
    spared: int = 0  # by the changes that are being thought about


@dataclass(frozen=True)
class Choice:
    """One thing that the patient could change, or all of them together."""

    icon: str
    words: str
    gain: str
    spared: int  # of a hundred; none where that would mislead, or round to nobody
    cut: float  # the share of the risk that is taken away


@dataclass(frozen=True)
class Line:
    """One of the patient's readings."""

    label: str
    shown: str
    fault: bool = False


def hundreds(result: Result, what_if: WhatIf = NO_CHANGE) -> list[Hundred]:
    """Return the patient's hundred, and theirs after any changes or else a typical person's.

    There are none for a risk that would mislead.
    """
    if result.is_overruled or not (result.has_verdict or result.is_range):
        return []
    ends = (result.low, result.high) if result.is_range else (result.risk, result.risk)
    found, other = benefit(result, what_if), typical(result)
    if found.counted and result.has_verdict:
        after = hundred(tr("With the changes"), found.after, found.after)
        return [hundred(tr("Now"), *ends, *result.limits), replace(after, spared=found.spared)]
    own = hundred(tr("People like you"), *ends, *result.limits)
    return [own, hundred(other.who, other.risk, other.risk)]


def choices(result: Result, what_if: WhatIf) -> list[Choice]:
    """Return what each change would do alone, and what those that were ticked would do together.

    With no tick they are all that apply, but tablets are put only to somebody at high risk.
    """
    offered = open_to(result) if result.has_verdict else []
    ticked = [each for each in offered if each in what_if.changes]
    if not ticked and result.review is not Review.HIGH:
        offered = [each for each in offered if each is Change.SMOKING]

    def choice(icon: str, words: str, *changes: Change) -> Choice:
        found = benefit(result, replace(what_if, changes=frozenset(changes)))
        spared = 0 if result.is_overruled else found.spared
        gain = trn(
            "Of 100 people like you, about {count} would be spared.",
            "Of 100 people like you, about {count} would be spared.",
            spared,
        )
        gain = gain if spared else tr("Your risk would be about {cut:.0%} lower.", cut=found.cut)
        return Choice(icon, words, gain, spared, found.cut)

    lines = [choice(each, what_if.words(each), each) for each in ticked or offered]
    if len(lines) > 1:
        lines.append(choice("good", tr("All of these together"), *(ticked or offered)))
    return lines


def readings(result: Result) -> list[Line]:
    """Return what was measured, with both pressures as one and without the diseases denied."""
    upper, lower = (result.of_quantity(each) for each in PRESSURES)
    lines = []
    for each in result.stated:
        is_denied = each.needed.optional and each.needed.measurement.levels and each.value == 0
        if upper and lower and each in (upper, lower) and upper.value > lower.value:
            both = tr("{upper:.0f}/{lower:.0f}", upper=upper.value, lower=lower.value)
            lines += [Line(tr("Blood pressure"), both)] * (each is upper)
        elif not (is_denied or (each.is_blank and not result.is_scored)):
            label = _PLAIN_LABELS.get(each.needed.measurement.label)
            lines.append(Line(tr(label) if label else each.label, each.shown, bool(each.fault)))
    return lines


def hundred(who: str, low: float, high: float, *limits: float) -> Hundred:
    figure = range_text(low, high, *limits)
    return Hundred(who, figure, of_100(low, high), round(100 * low), round(100 * high))


def chance_of(model: Model) -> str:
    """Return a heading that names the outcome as a patient would."""
    if not (model.equation and model.is_published):
        return tr("My chance of {outcome}", outcome=outcome_words(model))
    if model.equation.is_of_arteries:
        heading = marked("My chance of a heart attack, a stroke or the like within {years} years")
    else:
        heading = marked("My chance of a weak heart (heart failure) within {years} years")
    return tr(heading, years=model.equation.years)


def headline(result: Result) -> str:
    """Return the one thing that the patient must take from their page."""
    grade, tone = result.reviews.grade(0), tone_of(result)
    if result.review is Review.KNOWN_DISEASE:
        return tr("Your risk is high")
    if result.review is Review.OUT_OF_SCOPE:
        return tr("This test cannot tell your risk")
    if tone is Tone.HIGH and grade is Grade.TREATED:
        return tr("Your health needs attention")
    if tone is Tone.HIGH and grade is Grade.RAISED:
        return tr("Your risk is raised")
    if tone is Tone.LOW and result.threshold is None:
        return tr("Your risk")
    is_named_low = result.bands and result.bands.names[:1] == ("low",) and grade is Grade.LOW
    return (
        tr("Your risk is not high")
        if tone is Tone.LOW and not is_named_low
        else tr(_HEADLINES[tone])
    )


def meaning(result: Result) -> list[str]:
    """Return why, and what to do next, in a few short sentences that name no treatment."""
    if result.review is Review.URGENT:
        sentences = [tr("Your blood pressure is very high."), tr(_EMERGENCY)]
    else:
        sentences = []
    for reason in result.reviews.reasons(0, of_score=False):
        is_said = reason.review is Review.URGENT or reason.topic not in _OF_TOPICS
        if not is_said and (reason.grade is not Grade.NOTE or reason.topic == "pressure"):
            is_mild = reason.grade is Grade.NOTE
            sentences.append(
                tr("Have your blood pressure checked again.")
                if is_mild
                else tr(_OF_TOPICS[reason.topic])
            )
    if result.is_scored and result.having(Fault.FAR_OUTSIDE):
        sentences.append(
            tr("Some of your readings are very unusual, so your true risk may be higher.")
        )
    return sentences + _next_step(result)


def _next_step(result: Result) -> list[str]:
    if result.review is Review.URGENT:
        return []
    if result.review <= Review.HIGH:
        return [tr("Your risk can be made lower. Talk with your doctor or nurse about how.")]
    if result.to_measure:
        name = translated(result.to_measure.shown)
        return [tr("We need to know this first: {name}.", name=name)]
    if result.review is Review.NONE:
        return [tr("Everyone has some risk. Healthy habits help to keep yours down.")]
    return [tr("That does not mean that it is low. Ask your doctor or nurse.")]
