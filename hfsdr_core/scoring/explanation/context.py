"""What a risk is read against: a typical person, the model's own risks, and what it leaves out."""

from dataclasses import dataclass

import numpy as np

from hfsdr_core.evaluation.thresholds import default_threshold
from hfsdr_core.language import any_of, marked, tr
from hfsdr_core.model.equations.published import other_horizons
from hfsdr_core.model.model import Model
from hfsdr_core.schema.spec import State
from hfsdr_core.scoring.explanation.shapley import background
from hfsdr_core.scoring.patient.figures import limit_text, range_text, risk_text
from hfsdr_core.scoring.patient.result import Result
from hfsdr_core.scoring.patient.wording import limits_of, population_words
from hfsdr_core.scoring.per_model import once_per_model
from hfsdr_core.scoring.scores import Status, score_values
from hfsdr_core.scoring.typical import shared_traits, typical_person

# By the traits that are shared: for a patient on no treatment, and for one on some.
_WHO = {
    (): (
        marked("A typical patient of this model"),
        marked("A typical patient on the same treatment"),
    ),
    ("age",): (
        marked("A typical person of the same age"),
        marked("A typical person of the same age, on the same treatment"),
    ),
    ("sex",): (
        marked("A typical person of the same sex"),
        marked("A typical person of the same sex, on the same treatment"),
    ),
    ("age", "sex"): (
        marked("A typical person of the same age and sex"),
        marked("A typical person of the same age and sex, on the same treatment"),
    ),
}
# The major risk factors, each with the quantities that ask about it.
_MAJOR_FACTORS = {
    marked("age"): {"age"},
    marked("sex"): {"sex", "male", "female"},
    marked("smoking"): {"smoking", "cigarettes"},
    marked("blood pressure"): {"systolic", "diastolic", "hypertension"},
    marked("cholesterol"): {"cholesterol", "ldl", "hdl"},
    marked("diabetes"): {"diabetes", "hba1c", "high_sugar"},
}
_SCALE_ENDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 1.0)


@dataclass(frozen=True)
class Typical:
    """The one person whom a patient is compared with, in the figures and the explanation alike."""

    risk: float
    who: str

    @property
    def figure(self) -> str:
        return risk_text(self.risk)


def typical(result: Result) -> Typical:
    """Return the risk of somebody who shares what this patient cannot change, and is average."""
    model, values = result.model, result.values
    traits = shared_traits(model, values)
    shared = tuple(each for each in ("age", "sex") if each in traits)
    who = tr(_WHO[shared]["treatment" in traits])
    return Typical(float(model.risks(typical_person(model, values)[None])[0]), who)


def horizon_words(result: Result) -> list[str]:
    """Return a sentence on the risk over each other time for which the equation gives one."""
    values, sentences = result.values[None], []
    states = np.where(np.isnan(values), State.MISSING, State.FINE)
    for model in (
        other_horizons(result.model) if result.is_settled and not result.is_overruled else ()
    ):
        assert model.equation
        scores = score_values(model, values, states)
        if scores.statuses[0] != Status.NOT_SCORED:
            span = range_text(scores.low[0], scores.high[0], *limits_of(model))
            sentences.append(
                tr("Within {years} years: {risk}.", years=model.equation.years, risk=span)
            )
    return sentences


def comparisons(result: Result) -> list[str]:
    """Return a sentence for each risk that this one can fairly be set beside."""
    if not result.is_settled or result.is_overruled:
        return []
    other = typical(result)
    return [f"{other.who}: {other.figure}.", *horizon_words(result)]


def scale_end(model: Model, *risks: float) -> float:
    """Return a round top for a scale of this model's risks, which also holds `risks`."""
    highest = max(_high_risk(model), *risks, 0)
    return next((end for end in _SCALE_ENDS if highest < end), 1.0)


def unasked_words(model: Model) -> str:
    """Return a sentence on the major risk factors that the model does not ask about, if any."""
    asked = {each.quantity for each in model.measurements}
    unasked = [name for name, quantities in _MAJOR_FACTORS.items() if not asked & quantities]
    if not unasked:
        return ""
    factors = any_of(map(tr, unasked))
    if None in asked and not model.equation:
        return tr("It does not ask about {factors}, going by its inputs' names.", factors=factors)
    return tr("It does not ask about {factors}.", factors=factors)


def threshold_origin(model: Model) -> str:
    """Return a sentence on where the model's threshold came from."""
    card = model.card
    if card.prevalence is None:
        return ""  # a published equation's bands come with their guideline, in each result
    if card.threshold != default_threshold(card.prevalence):
        sentence = marked("The {limit} threshold was chosen by whoever made the model.")
    elif card.prevalence > card.threshold + 0.001:
        sentence = marked(
            "The {limit} threshold means more likely than not, and comes from no guideline."
        )
    else:
        sentence = marked(
            "The {limit} threshold is the average risk of those patients, and comes from no "
            "guideline."
        )
    return tr(sentence, limit=limit_text(card.threshold))


def about(model: Model) -> list[str]:
    """Return whom the model is for, where its threshold came from, and what it leaves out."""
    sentences = population_words(model), threshold_origin(model), unasked_words(model)
    return [each for each in sentences if each]


@once_per_model
def _high_risk(model: Model) -> float:
    """Return a risk that few of the model's patients pass, with room above the threshold."""
    usual = float(np.quantile(model.risks(background(model)), 0.95))
    return max([usual, *(1.5 * limit for limit in limits_of(model))])
