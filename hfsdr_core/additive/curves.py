"""A fitted additive model, as the tables that give its log-odds."""

from dataclasses import dataclass

import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers


@dataclass(frozen=True, eq=False)
class Curves:
    """Log-odds as an intercept, a slope for each two-valued column and a curve for each other."""

    intercept: Floats
    centres: Floats  # (columns,) where a two-valued column adds nothing
    slopes: Floats  # (columns,) 0 for a column with a curve
    curved: Integers  # the columns with a curve
    knots: Floats  # (curved, knots)
    heights: Floats
    # Interactions, if there are any: products of what some measurements add.
    parts: Flags | None = None  # (parts, columns) the columns of each of those measurements
    products: Flags | None = None  # (products, parts) the factors of each
    strengths: Floats | None = None  # (products,)

    def contributions(self, features: Floats) -> Floats:
        """Return what each of (rows, columns) adds to the log-odds. A blank (NaN) adds nothing."""
        added = (features - self.centres) * self.slopes
        for column, knots, heights in zip(self.curved, self.knots, self.heights, strict=True):
            added[:, column] = np.interp(features[:, column], knots, heights)
        added[np.isnan(added)] = 0
        return added

    def log_odds(self, features: Floats) -> Floats:
        """Return the log-odds of each of (rows, columns)."""
        added = self.contributions(features)
        log_odds = added.sum(axis=1) + self.intercept
        if self.parts is not None and self.products is not None and self.strengths is not None:
            log_odds += self.strengths @ multiplied(self.parts @ added.T, self.products)
        return log_odds


def multiplied(parts: Floats, products: Flags) -> Floats:
    """Return the (products, rows) products of (parts, rows) log-odds."""
    return np.array([parts[factors].prod(axis=0) for factors in products])
