"""A patient's result in words, led by what matters most, for the screen, paper and terminal."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from hfsdr_core.language import marked, tr, translated
from hfsdr_core.model.equations.countries import find_country
from hfsdr_core.model.equations.rules import Grade
from hfsdr_core.scoring.estimates import DECIMALS, most_blanks
from hfsdr_core.scoring.faults import Fault
from hfsdr_core.scoring.patient.figures import limit_text, of_100, range_text
from hfsdr_core.scoring.patient.result import Result
from hfsdr_core.scoring.patient.wording import names_of
from hfsdr_core.scoring.review.bands import band_words
from hfsdr_core.scoring.review.decide import ABOVE, TOO_BLANK, UNFOUNDED
from hfsdr_core.scoring.review.reasons import Review
from hfsdr_core.scoring.typical import shared_traits


class Tone(StrEnum):
    """How a result must strike the eye. Each has a shape and a fill, as well as a colour."""

    URGENT = "urgent"
    VERY_HIGH = "very_high"
    HIGH = "high"
    OPEN = "open"
    LOW = "low"


_BAND_HEADLINES = {
    "low": marked("Low risk"),
    "low to moderate": marked("Low to moderate risk"),
    "borderline": marked("Borderline risk"),
    "moderate": marked("Moderate risk"),
    "intermediate": marked("Intermediate risk"),
}
_GRADE_HEADLINES = {
    Grade.MODERATE: marked("Moderate risk"),
    Grade.RAISED: marked("Raised risk"),
    Grade.TREATED: marked("Needs action, whatever the score"),
    Grade.HIGH: marked("High risk"),
    Grade.VERY_HIGH: marked("Very high risk"),
}
_REVIEW_HEADLINES = {
    Review.GONE: marked("No longer a patient here"),
    Review.URGENT: marked("Urgent: very high blood pressure"),
    Review.KNOWN_DISEASE: marked("Known disease: high risk already"),
    Review.OUT_OF_SCOPE: marked("This model is not for this patient"),
    Review.CHECK: marked("No verdict yet"),
}
_TONES = {Review.URGENT: Tone.URGENT, Review.KNOWN_DISEASE: Tone.VERY_HIGH, Review.NONE: Tone.LOW}


@dataclass(frozen=True)
class Verdict:
    """A result in the words that are shown. Those of the risk are empty if there is none."""

    tone: Tone
    headline: str
    reasons: tuple[str, ...]  # for the review, the gravest first
    figure: str = ""  # "64%", or "21% to 64%" where blanks leave the verdict open
    frequency: str = ""  # "About 64 of 100 similar patients"
    side: str = ""  # the band, or the side of the threshold
    interval: str = ""
    cautions: tuple[str, ...] = ()  # on the figure
    remarks: tuple[str, ...] = ()  # what was assumed


def verdict(result: Result) -> Verdict:
    headline, tone = _headline(result), tone_of(result)
    if not result.is_scored:
        return Verdict(tone, headline, _reasons(result))
    ends = (result.low, result.high) if result.is_range else (result.risk, result.risk)
    frequency = of_100(*ends, similar=True)
    if result.unfounded:
        frequency = tr("Not to be relied on")
    elif result.is_overruled:
        frequency = tr("The score alone does not decide here")
    interval = ""
    if found := result.interval:
        interval = tr(
            "With other patients to learn from, it could be {range} (95% interval).",
            range=range_text(*found, *result.limits),
        )
    return Verdict(
        tone,
        headline,
        _reasons(result),
        figure=range_text(*ends, *result.limits),
        frequency=frequency,
        side=_side(result),
        interval=interval,
        cautions=_cautions(result),
        remarks=_remarks(result),
    )


def tone_of(result: Result) -> Tone:
    if result.review is Review.HIGH:
        return Tone.VERY_HIGH if result.reviews.grade(0) is Grade.VERY_HIGH else Tone.HIGH
    return _TONES.get(result.review, Tone.OPEN)


def band_of(result: Result) -> str:
    """Return a published equation's band for a patient, such as "high (ESC 2021)", if any."""
    equation = result.model.equation
    if not (equation and equation.bands and result.model.is_published):
        return ""
    return band_words(result.bands, result.low, result.high, result.reviews, 0)


def refusals(result: Result) -> list[str]:
    """Say why a result has no risk."""
    if result.review in (Review.GONE, Review.KNOWN_DISEASE):
        return []  # Their one reason says so.
    wrong = (each for each in result.readings if each.blocks and each.fault is not Fault.INELIGIBLE)
    reasons = [each.remark() for each in wrong]
    reasons += result.screening.refusals(0) if result.screening else []
    too_blank = len(result.having(Fault.BLANK)) > most_blanks(result.model) and not result.excluded
    return reasons + [TOO_BLANK.short] * too_blank


def _headline(result: Result) -> str:
    if result.review in _REVIEW_HEADLINES:
        return tr(_REVIEW_HEADLINES[result.review])
    grade, bands = result.reviews.grade(0), result.bands
    if result.reviews.overruling(0) or grade.rank > Grade.RAISED.rank:
        return tr(_GRADE_HEADLINES[grade])
    if result.threshold is None:
        return tr("Nothing found that needs action")
    if bands and bands.names:
        # Blanks may leave two bands open on one side of the threshold.
        end = result.low if result.prediction else result.high
        return tr(_BAND_HEADLINES[bands.names[bands.places(np.round(end, DECIMALS))]])
    return tr("Raised risk") if result.review is Review.HIGH else tr("Risk is not raised")


def _reasons(result: Result) -> tuple[str, ...]:
    """Return the findings that decide, then what the score says, and then what is only noted."""
    findings = result.reviews.reasons(0, of_score=False)
    of_score = _score_reasons(result) if result.is_scored else refusals(result)
    decide = [each.sentences for each in findings if each.review <= result.review != Review.NONE]
    others = [each.sentences for each in findings if each.sentences not in decide]
    return (*decide, *of_score, *others)


def _score_reasons(result: Result) -> list[str]:
    standing = [reason for each in result.reviews.standing if (reason := each.at(0))]
    if ABOVE in standing and result.threshold is not None:
        limit = limit_text(result.threshold)
        if bands := result.bands:
            first, last = bands.places(np.round([result.low, result.high], DECIMALS)).tolist()
            sentence = marked("The risk is in the {source} band of {extent}.")
            return [tr(sentence, source=bands.source, extent=bands.extent(first, last))]
        return [tr("The risk is at or above the {limit} threshold.", limit=limit)]
    if result.review is not Review.CHECK:
        return []
    if UNFOUNDED in standing:
        return [UNFOUNDED.sentences]
    if result.to_measure:
        name, blanks = translated(result.to_measure.shown), result.having(Fault.BLANK)
        if len(blanks) > 1:
            sentence = marked("Not measured: {blanks}. To decide, start with {name}.")
            return [tr(sentence, blanks=names_of(blanks), name=name)]
        if result.to_measure.levels:
            return [tr("To decide, answer this: {name}.", name=name)]
        return [tr("To decide, measure {name}.", name=name)]
    return [each.sentences for each in standing]


def _side(result: Result) -> str:
    if band := band_of(result):
        return tr("Band: {band}", band=band)
    if result.threshold is None or result.is_overruled or result.prediction is None:
        return ""
    limit = limit_text(result.threshold)
    if result.prediction:
        return tr("At or above the {limit} threshold", limit=limit)
    return tr("Below the {limit} threshold", limit=limit)


def _cautions(result: Result) -> tuple[str, ...]:
    unusual, blanks = result.having(Fault.UNUSUAL), result.having(Fault.BLANK)
    cautions = [each.remark() for each in (*result.having(Fault.FAR_OUTSIDE), *unusual)[:3]]
    if unusual:
        cautions.append(tr("So the risk is less certain."))
    cautions += result.screening.remarks(0) if result.screening else []
    if blanks and not result.is_range:
        span = range_text(result.low, result.high, *result.limits)
        sentence = marked("Not measured: {blanks}. The risk could be {range}.")
        cautions.append(tr(sentence, blanks=names_of(blanks), range=span))
    return tuple(cautions)


def _remarks(result: Result) -> tuple[str, ...]:
    """Return which formula was used, what was assumed, and what a treated patient's risk means."""
    sentences = []
    if "treatment" in shared_traits(result.model, result.values):
        sentences.append(tr("This is the risk with the present treatment taken into account."))
    if screening := result.screening:
        formulas = screening.equation.formulas
        country = find_country(result.country) if result.country else None
        if (formula := formulas[screening.formulas[0]]) is not formulas[-1]:
            sentences.append(tr("Worked out by {formula}.", formula=translated(formula.name)))
        if result.model.is_published and not screening.equation.bands:
            sentences.append(tr("No guideline has bands for this equation."))
        sentences += [screening.assumption(0), country.caution if country else ""]
    return tuple(filter(None, sentences))
