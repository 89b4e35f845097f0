"""The smooth additive logistic model as a classifier, and as a step of a predictor."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hfsdr_core.additive.curves import Curves
from hfsdr_core.additive.fit import fit_additive
from hfsdr_core.arrays import Floats
from hfsdr_core.learning.formula import ModelFormula, Product, Term
from hfsdr_core.learning.scorers import Scorer
from hfsdr_core.learning.task import Parameters, Task


@dataclass(frozen=True, eq=False)
class Additive(Curves, Scorer):
    """Log-odds that are a sum, with one part for each column and perhaps a few products."""

    def apply(self, features: Floats) -> Floats:
        return self.log_odds(features)

    def formula(self, before: ModelFormula) -> ModelFormula | None:
        """Write each curve as a table. That needs the measurements themselves, unmixed."""
        if not np.array_equal(before.weights, np.eye(len(before.terms))):
            return None
        terms = [
            replace(term, fill=float(centre))
            for term, centre in zip(before.terms, self.centres, strict=True)
        ]
        weights = self.slopes.copy()
        for column, knots, heights in zip(self.curved, self.knots, self.heights, strict=True):
            low, high = terms[column].low, terms[column].high
            within = np.unique(knots.clip(-np.inf if low is None else low, high))
            table = zip(within.tolist(), np.interp(within, knots, heights).tolist(), strict=True)
            terms[column] = replace(terms[column], low=None, high=None, fill=0, curve=tuple(table))
            weights[column] = 1
        constant = np.array([self.intercept - self.centres @ self.slopes])
        return ModelFormula(tuple(terms), weights[:, None], constant, self._written_products(terms))

    def _written_products(self, terms: Sequence[Term]) -> tuple[Product, ...]:
        if self.parts is None or self.products is None or self.strengths is None:
            return ()
        sources = np.array([terms[column].source for column in self.parts.argmax(axis=1)])
        return tuple(
            Product(tuple(sources[factors].tolist()), strength)
            for factors, strength in zip(self.products, self.strengths.tolist(), strict=True)
        )

    @property
    def work(self) -> int:
        return 1 + 4 * len(self.curved) + (0 if self.strengths is None else len(self.strengths))


def fit_additive_model(task: Task, grid: Sequence[Parameters]) -> list[Scorer]:
    """Fit the additive model, or take the task's own. The data set its penalties."""
    curves = task.curves
    if curves is None:
        columns = np.arange(task.features.shape[1])
        curves = fit_additive(task.features, task.outcomes, columns, task.progress).curves(columns)
    return [Additive(**vars(curves))] * len(grid)
