"""A model's arithmetic as sums of terms that a reader can work out by hand."""

from dataclasses import dataclass, replace

import numpy as np

from hfsdr_core.arrays import Floats


@dataclass(frozen=True)
class Term:
    """A number that follows from one input."""

    source: int  # the input's place
    level: int | None = None  # for a category: the term is 1 at this level, else 0
    low: float | None = None  # for a number: it is first pulled in to these fences
    high: float | None = None
    fill: float = np.nan  # the term's value where the input is blank
    # For a number: (reading, term) pairs, joined by straight lines and level beyond the ends.
    curve: tuple[tuple[float, float], ...] = ()


@dataclass(frozen=True)
class Product:
    """An interaction. Each factor is what an input's terms add, less what they add for a blank."""

    sources: tuple[int, ...]  # the inputs' places
    weight: float

    def times(self, scale: float) -> "Product":
        """Return the product that gives so many times as much, once its factors do too."""
        return replace(self, weight=self.weight / scale ** (len(self.sources) - 1) if scale else 0)


@dataclass(frozen=True, eq=False)
class ModelFormula:
    """What the steps so far give: each of their outputs is a constant plus weighted terms."""

    terms: tuple[Term, ...]
    weights: Floats  # (terms, outputs)
    constants: Floats  # (outputs,)
    products: tuple[Product, ...] = ()  # these are added too, once there is only one output

    @classmethod
    def of(cls, terms: tuple[Term, ...]) -> "ModelFormula":
        """Return the formula whose outputs are the terms themselves."""
        return cls(terms, np.eye(len(terms)), np.zeros(len(terms)))

    def times(self, matrix: Floats) -> "ModelFormula":
        """Multiply the outputs by an (outputs, new outputs) matrix."""
        products = tuple(each.times(matrix.item()) for each in self.products)
        return ModelFormula(self.terms, self.weights @ matrix, self.constants @ matrix, products)

    def plus(self, shift: Floats) -> "ModelFormula":
        """Add a number to each output."""
        return replace(self, constants=self.constants + shift)
