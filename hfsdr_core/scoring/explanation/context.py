"""What a risk is read against: a typical person, the model's own risks, and what it leaves out."""

import math
from dataclasses import dataclass

import numpy as np

from hfsdr_core.evaluation.summary import percent, threshold_text
from hfsdr_core.evaluation.thresholds import default_threshold
from hfsdr_core.language import listed
from hfsdr_core.model.equations.published import other_horizons
from hfsdr_core.model.equations.rules import any_of
from hfsdr_core.model.model import Model
from hfsdr_core.schema.reading import State
from hfsdr_core.scoring.explanation.effects import typical_patient
from hfsdr_core.scoring.explanation.shapley import background
from hfsdr_core.scoring.patient.result import Result
from hfsdr_core.scoring.patient.wording import limits_of, population_words, risk_text
from hfsdr_core.scoring.per_model import once_per_model
from hfsdr_core.scoring.scores import Status, score_values

_PERSONAL = {"age": "age", "sex": "sex", "male": "sex", "female": "sex"}
# The major risk factors, each with the quantities that ask about it.
_MAJOR_FACTORS = {
    "age": {"age"},
    "sex": {"sex", "male", "female"},
    "smoking": {"smoking", "cigarettes"},
    "blood pressure": {"systolic", "diastolic", "hypertension"},
    "cholesterol": {"cholesterol", "ldl", "hdl"},
    "diabetes": {"diabetes", "hba1c", "high_sugar"},
}
_SCALE_ENDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 1.0)


@dataclass(frozen=True)
class Typical:
    """Somebody who shares what this patient cannot change, and is in the middle in all else."""

    risk: float
    shared: tuple[str, ...]  # "age" and "sex", where the model asks and the patient gave them

    @property
    def who(self) -> str:
        if self.shared:
            return f"A typical person of the same {listed(self.shared)}"
        return "A typical patient of this model"


def typical_person(result: Result) -> Typical:
    """Return the risk at the patient's age and sex, with every other input at its usual value."""
    model = result.model
    if model.equation:
        typical = model.equation.typical_person(result.values)
        return Typical(float(model.risks(typical[None])[0]), ("age", "sex"))
    values, shared = typical_patient(model), set()
    for place, reading in enumerate(result.readings):
        word = _PERSONAL.get(reading.needed.measurement.quantity or "")
        if word and not math.isnan(reading.value):
            values[place] = reading.value
            shared.add(word)
    return Typical(float(model.risks(values[None])[0]), tuple(sorted(shared)))


def horizon_words(result: Result) -> list[str]:
    """Return a sentence on the risk over each other time for which the equation gives one."""
    values, sentences = result.values[None], []
    states = np.where(np.isnan(values), State.MISSING, State.FINE)
    for model in other_horizons(result.model) if result.is_settled else ():
        assert model.equation
        scores = score_values(model, values, states)
        if scores.statuses[0] != Status.NOT_SCORED:
            ends = (risk_text(end[0], *limits_of(model)) for end in (scores.low, scores.high))
            span = " to ".join(dict.fromkeys(ends))
            sentences.append(f"Within {model.equation.years} years: {span}.")
    return sentences


def comparisons(result: Result) -> list[str]:
    """Return a sentence for each risk that this one can be set beside."""
    if not result.is_settled:
        return []
    typical, horizons = typical_person(result), horizon_words(result)
    when = (
        f", within {result.model.equation.years} years"
        if horizons and result.model.equation
        else ""
    )
    return [*horizons, f"{typical.who}{when}: {percent(typical.risk)}."]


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
    hedge = ", going by its inputs' names" * (None in asked and not model.equation)
    return f"It does not ask about {any_of(unasked)}{hedge}."


def threshold_origin(model: Model) -> str:
    """Return a sentence on where the model's threshold came from."""
    card = model.card
    if card.prevalence is None:
        return ""  # a published equation's bands come with their guideline, in each result
    threshold = f"The {threshold_text(card.threshold)} threshold"
    if card.threshold != default_threshold(card.prevalence):
        return f"{threshold} was chosen by whoever made the model."
    if card.prevalence > card.threshold + 0.001:
        return f"{threshold} means more likely than not, and comes from no guideline."
    return f"{threshold} is the average risk of those patients, and comes from no guideline."


def about(model: Model) -> list[str]:
    """Return whom the model is for, where its threshold came from, and what it leaves out."""
    sentences = population_words(model), threshold_origin(model), unasked_words(model)
    return [each for each in sentences if each]


@once_per_model
def _high_risk(model: Model) -> float:
    """Return a risk that few of the model's patients pass, with room above the threshold."""
    usual = float(np.quantile(model.risks(background(model)), 0.95))
    return max([usual, *(1.5 * limit for limit in limits_of(model))])
