"""Starting from published effects, as far as the data bear them out.

The coefficients are shrunk towards a multiple of the published ones, and not towards 0. Before the
data, that multiple is as likely to be 0, for an outcome that the equations are not about, as to be
near 1. The fit is the average of those two models, weighed by their marginal likelihoods.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hfsdr_core.additive.basis import Basis
from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.logistic import sigmoid

_USUAL_MULTIPLE = 0.9  # an equation's slope is a little under 1 among other patients,
_ITS_VARIANCE = 0.35**2  # and is seldom under 0.2 or over 1.6


@dataclass(frozen=True, eq=False)
class Prior:
    """What is known of some columns before any outcome is seen, by their numbers."""

    # Some readings and their published log-odds, with straight lines between.
    effects: Mapping[int, tuple[Floats, Floats]] = field(default_factory=dict)
    # The grade that a column marks, where a category's levels are in order.
    grades: Mapping[int, float] = field(default_factory=dict)

    def among(self, columns: Integers) -> "Prior":
        """Return what is known of these columns, numbered by their places among them."""
        places = list(enumerate(columns.tolist()))
        return Prior(
            {at: self.effects[each] for at, each in places if each in self.effects},
            {at: self.grades[each] for at, each in places if each in self.grades},
        )

    def scales(self, groups: Integers) -> list[dict[int, float]]:
        """Return the grades of each ordered category, given each column's measurement."""
        scales: dict[int, dict[int, float]] = {}
        for column in sorted(self.grades):
            scales.setdefault(int(groups[column]), {})[column] = self.grades[column]
        return list(scales.values())


class Multiple(NamedTuple):
    """What is known, after the data, of how far the published effects hold."""

    chance: float = 0.0  # that they hold at all
    mean: float = 0.0
    variance: float = 0.0


def published_coefficients(
    prior: Prior, basis: Basis, terms: NDArray, readings: Floats, weights: Floats
) -> Floats:
    """Return the coefficients that come nearest to the published effects, in this design."""
    coefficients, columns = np.zeros(len(terms)), basis.term_columns[: basis.first_trend]
    for column, (values, log_odds) in prior.effects.items():
        own = 1 + np.flatnonzero(columns == column)
        # A column's terms are centred and uncorrelated, so each is fitted alone.
        weighted = terms[own] * weights
        squares = np.einsum("tr,tr->t", weighted, terms[own]) + 1e-4 * weights.sum()
        effects = np.interp(readings[:, column], values, log_odds)
        coefficients[own] = weighted @ np.nan_to_num(effects) / squares
    return coefficients


def weigh_evidence(score: float, precision: float) -> Multiple:
    """Return the multiple's posterior, given a log likelihood of score * m - precision * m² / 2."""
    if not precision:  # nothing is published of these columns
        return Multiple()
    variance = 1 / (precision + 1 / _ITS_VARIANCE)
    mean = variance * (score + _USUAL_MULTIPLE / _ITS_VARIANCE)
    log_bayes_factor = (
        np.log(variance / _ITS_VARIANCE) + mean**2 / variance - _USUAL_MULTIPLE**2 / _ITS_VARIANCE
    ) / 2
    chance = float(sigmoid(log_bayes_factor))
    return Multiple(chance, chance * mean, chance * (variance + (1 - chance) * mean**2))
