"""Whether a table is large enough to develop a model on (Riley and others, 2019 and 2020)."""

import math
from dataclasses import dataclass

from hfsdr_core.evaluation.summary import percent
from hfsdr_core.language import tr, trn

_SHRINKAGE = 0.9
_OPTIMISM = 0.05  # in Nagelkerke's R²
_MARGIN = 0.05  # of the overall risk
# What Riley advises assuming when nothing is known of the model to come.
ASSUMED_NAGELKERKE = 0.15


@dataclass(frozen=True)
class SampleSize:
    """The patients that each criterion asks for."""

    for_shrinkage: int
    for_optimism: int
    for_overall_risk: int

    @property
    def needed(self) -> int:
        return max(self.for_shrinkage, self.for_optimism, self.for_overall_risk)


def riley(parameters: int, prevalence: float, r_squared: float | None = None) -> SampleSize:
    """Apply the three criteria. `r_squared` is the Cox-Snell R² that the model should reach."""
    most = 1 - (prevalence**prevalence * (1 - prevalence) ** (1 - prevalence)) ** 2
    expected = ASSUMED_NAGELKERKE * most if r_squared is None else r_squared

    def patients_for(shrinkage: float) -> int:
        return math.ceil(parameters / ((shrinkage - 1) * math.log(1 - expected / shrinkage)))

    return SampleSize(
        patients_for(_SHRINKAGE),
        patients_for(expected / (expected + _OPTIMISM * most)),
        math.ceil((1.96 / _MARGIN) ** 2 * prevalence * (1 - prevalence)),
    )


@dataclass(frozen=True)
class SizeVerdict:
    enough: bool
    needed: int
    sentence: str


def judge_size(
    patients: int, prevalence: float, parameters: int, efficiency: float = 1.0
) -> SizeVerdict:
    """Judge a table with both classes. A patient's further visits add nothing to its size.

    `parameters` counts a number as one, and a category as its levels less one. Where patients
    are lost to follow-up, each is worth only the share `efficiency` of one, and more are needed.
    """
    needed = math.ceil(riley(parameters, prevalence).needed / efficiency)
    enough = patients >= needed
    sentences = [
        tr("The table is large enough.") if enough else tr("The table is small for this model."),
        trn(
            "It has {patients} patients. Riley's criteria ask for about {needed}, for {count} "
            "parameter and an outcome in {share} of patients.",
            "It has {patients} patients. Riley's criteria ask for about {needed}, for {count} "
            "parameters and an outcome in {share} of patients.",
            parameters,
            patients=patients,
            needed=needed,
            share=percent(prevalence),
        ),
    ]
    if efficiency < 0.99:
        sentences.append(tr("That allows for the patients who are lost to follow-up."))
    if not enough:
        sentences.append(
            tr("Offer fewer measurements, or validate the model on other patients before use.")
        )
    return SizeVerdict(enough, needed, " ".join(sentences))
