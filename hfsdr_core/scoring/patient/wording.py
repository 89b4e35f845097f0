"""A patient's result in words, the same on screen, on paper and in the terminal."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from hfsdr_core.evaluation.summary import percent, threshold_text
from hfsdr_core.language import listed
from hfsdr_core.model.model import Model
from hfsdr_core.model.wording import model_warning
from hfsdr_core.schema.outcome_words import named_outcome, when_words
from hfsdr_core.scoring.faults import Fault
from hfsdr_core.scoring.patient.equation_wording import NO_BANDS, band_words, equation_remarks
from hfsdr_core.scoring.patient.result import Reading, Result
from hfsdr_core.scoring.scores import DECIMALS, Status, most_blanks

DISCLAIMER = "This estimate supports a clinician's judgement. It is not a diagnosis."
ASSOCIATION = "An association among past patients, not the effect of treatment."
TOO_BLANK = "More than half of the measurements are blank"
UNFOUNDED = "The true risk may be much higher, so there is no verdict."


@dataclass(frozen=True)
class Verdict:
    """A scored result, in the words that are shown."""

    figure: str  # "64%", or "21% to 64%" where blanks leave the verdict open
    frequency: str  # "About 64 of 100 similar patients"
    side: str  # of the threshold
    cautions: tuple[str, ...]
    remarks: tuple[str, ...] = ()  # what was assumed


def outcome_words(model: Model) -> str:
    """Return what the model predicts, with its horizon."""
    return named_outcome(model.card.outcome, model.card.purpose.outcome)


def lacks_outcome_words(model: Model) -> bool:
    """Return whether its risk could be named only by a code, as in "Risk of cardio = 1"."""
    return not model.card.purpose.outcome


def model_words(model: Model) -> str:
    if model.is_published:
        return f"{model.name}, a published equation"
    return f"{model.name}, version {model.version}"


def population_words(model: Model) -> str:
    card = model.card
    whom = card.purpose.population.strip().rstrip(".")
    meant = f"For: {whom}." if whom else "Which patients it is for was not stated."
    if model.is_published:
        return meant
    if card.recalibration:
        origin = f"Recalibrated to the patients in {card.recalibration.source.name}"
    else:
        origin = f"From {card.study.patients.used:,} patients in {card.sources[0].name}"
    had = f"the outcome {when_words(card.outcome)}".rstrip()
    return f"{origin}, of whom {percent(card.prevalence or 0)} had {had}. {meant}"


def limits_of(model: Model) -> tuple[float, ...]:
    """Return every risk at which some patient's verdict changes."""
    if model.equation and model.is_published:
        return tuple(sorted({limit for each in model.equation.bands for limit in each.limits}))
    return (model.card.threshold,)


def threshold_words(model: Model) -> str:
    """Return the threshold, or words for one that depends on the patient. Empty if it has none."""
    if not math.isnan(model.card.threshold):
        return threshold_text(model.card.threshold)
    return "the threshold for their age and diabetes" if limits_of(model) else ""


def risk_text(risk: float, *limits: float) -> str:
    """Return a percentage, with the decimals that put it on its true side of each limit."""
    risk = round(risk, DECIMALS)
    if not 0.001 <= risk <= 0.999 and not any(x <= 0.001 or x >= 0.999 for x in limits):
        return "under 0.1%" if risk < 0.5 else "over 99.9%"
    spellings = [percent(risk), *(f"{risk:.{decimals}%}" for decimals in range(1, DECIMALS - 1))]

    def is_truthful(text: str) -> bool:
        shown = float(text[:-1])
        return all((shown >= round(100 * x, DECIMALS)) == (risk >= x) for x in limits)

    return next(filter(is_truthful, spellings), spellings[-1])


def verdict(result: Result) -> Verdict:
    """Return the words for a result that was scored."""
    figure, low, high = (
        risk_text(risk, *result.limits) for risk in (result.risk, result.low, result.high)
    )
    span = " to ".join(dict.fromkeys([low, high]))
    blank, remarks = names_of(result.having(Fault.BLANK)), equation_remarks(result)
    cautions = _cautions(result)
    if result.to_measure:
        least, most = round(100 * result.low), round(100 * result.high)
        advice = f"To decide, measure {result.to_measure.shown}."
        if blank != result.to_measure.shown:
            advice = f"Not measured: {blank}. To decide, start with {result.to_measure.shown}."
        frequency = f"Between {least} and {most} of 100 similar patients"
        return Verdict(span, frequency, _side(result), (advice, *cautions), remarks)
    if blank:
        cautions.append(f"Not measured: {blank}. The risk could be {span}.")
    if result.unfounded:
        side = "No verdict: unlike the model's patients"
        return Verdict(figure, "Not to be relied on", side, (*cautions, UNFOUNDED), remarks)
    frequency = f"{of_100(result.risk)} of 100 similar patients"
    return Verdict(figure, frequency, _side(result), tuple(cautions), remarks)


def _side(result: Result) -> str:
    if result.threshold is None:
        return NO_BANDS
    limit = threshold_text(result.threshold)
    if result.bands:
        return (
            f"No verdict: either side of {limit}"
            if result.to_measure
            else f"Band: {band_words(result)}"
        )
    side = {None: "No verdict: either side of", 0: "Below", 1: "At or above"}[result.prediction]
    return f"{side} the {limit} threshold"


def _cautions(result: Result) -> list[str]:
    far, unusual = result.having(Fault.FAR_OUTSIDE), result.having(Fault.UNUSUAL)
    cautions = [f"{each.needed.measurement.shown} {each.remark}" for each in far[:3]]
    if unusual:
        known = "the usual values" if result.screening else "what the model was trained on"
        fault = f"are outside {known}" if unusual[1:] else unusual[0].problem
        cautions.append(f"{names_of(unusual)} {fault}, so the risk is less certain.")
    return cautions + (result.screening.remarks(0) if result.screening else [])


def names_of(readings: Iterable[Reading]) -> str:
    return listed((reading.label for reading in readings), most=3)


def refusals(result: Result) -> list[str]:
    """Say why a result was not scored."""
    reasons = [
        f"{reading.label} {reading.remark}"
        for reading in result.readings
        if reading.blocks and reading.fault is not Fault.INELIGIBLE
    ]
    if result.screening:
        reasons += result.screening.refusals(0)
    if result.excluded:
        return reasons
    return reasons + [f"{TOO_BLANK}."] * (
        len(result.having(Fault.BLANK)) > most_blanks(result.model)
    )


def as_note(result: Result, when: datetime, patient: str = "") -> str:
    """Return the result as plain text for the patient's notes."""
    model = result.model
    heading = f"Risk of {outcome_words(model)}"
    if result.status is Status.NOT_SCORED:
        finding = [f"{heading}: not scored.", *refusals(result)]
    else:
        said = verdict(result)
        finding = [f"{heading}: {said.figure}", f"{said.frequency}. {said.side}.", *said.cautions]
        finding.append(" ".join(said.remarks))
    paragraphs = [
        [f"Patient: {patient}" if patient else "", f"Date: {when:%Y-%m-%d %H:%M}"],
        [model_warning(model.card), *finding],
        [f"{each.label}: {each.shown}" for each in result.stated],
        [f"Model: {model_words(model)}", population_words(model), DISCLAIMER],
    ]
    return "\n\n".join("\n".join(filter(None, lines)) for lines in paragraphs)


def of_100(risk: float) -> str:
    """Return how many of 100 that is, such as "About 12"."""
    if round(risk, 3) < 0.01:  # as the percentage beside it is rounded
        return "Fewer than 1"
    return "More than 99" if round(risk, 3) > 0.99 else f"About {100 * risk:.0f}"
