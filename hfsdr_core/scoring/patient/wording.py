"""A model in words, the same on screen, on paper and in the terminal."""

import math
from collections.abc import Iterable

from hfsdr_core.language import listed, marked, tr
from hfsdr_core.model.equations.eligibility import scope_words
from hfsdr_core.model.model import Model
from hfsdr_core.schema.outcome_words import named_outcome, when_words
from hfsdr_core.scoring.patient.figures import limit_text, risk_text
from hfsdr_core.scoring.patient.result import Reading

DISCLAIMER = marked("This estimate supports a clinician's judgement. It is not a diagnosis.")
ASSOCIATION = marked("An association among past patients, not the effect of treatment.")


def outcome_words(model: Model) -> str:
    """Return what the model predicts, with its horizon."""
    if model.equation and model.is_published:
        return model.equation.outcome_and_horizon
    return named_outcome(model.card.outcome, model.card.purpose.outcome)


def lacks_outcome_words(model: Model) -> bool:
    """Return whether its risk could be named only by a code, as in "Risk of cardio = 1"."""
    return not model.card.purpose.outcome


def model_name(model: Model) -> str:
    return model.equation.full_title if model.equation and model.is_published else model.name


def model_words(model: Model) -> str:
    if model.is_published:
        return tr("{name}, a published equation", name=model_name(model))
    return tr("{name}, version {version}", name=model.name, version=model.version)


def population_words(model: Model) -> str:
    """Return sentences on the patients whom a model came from, and those whom it is for."""
    card = model.card
    if model.equation and model.is_published:
        return tr("For: {whom}.", whom=scope_words(model.equation))
    whom = card.purpose.population.strip().rstrip(".")
    meant = (
        tr("For: {whom}.", whom=whom) if whom else tr("Which patients it is for was not stated.")
    )
    share, when = risk_text(card.prevalence or 0), when_words(card.outcome)
    if card.recalibration:
        origin = tr("Recalibrated to the patients in {file}.", file=card.sources[0].name)
    else:
        count = card.study.patients.used
        origin = tr("From {count} patients in {file}.", count=count, file=card.sources[0].name)
    if when:
        had = tr("Of them, {share} had the outcome {when}.", share=share, when=when)
    else:
        had = tr("Of them, {share} had the outcome.", share=share)
    return f"{origin} {had} {meant}"


def limits_of(model: Model) -> tuple[float, ...]:
    """Return every risk at which some patient's verdict changes."""
    if model.equation and model.is_published:
        return tuple(sorted({limit for each in model.equation.bands for limit in each.limits}))
    return (model.card.threshold,)


def threshold_words(model: Model) -> str:
    """Return the threshold, or words for one that depends on the patient. Empty if it has none."""
    if not math.isnan(model.card.threshold):
        return limit_text(model.card.threshold)
    return tr("the threshold for their age and diabetes") if limits_of(model) else ""


def names_of(readings: Iterable[Reading]) -> str:
    return listed((reading.label for reading in readings), most=3)
