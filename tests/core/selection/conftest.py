import numpy as np
import pytest


@pytest.fixture
def planted():
    """Makes a table whose outcome depends on columns 1, 4 and 6 alone, in falling strength."""

    def make(rows=400, columns=8, seed=0):
        rng = np.random.default_rng(seed)
        values = rng.normal(size=(rows, columns))
        events = values[:, [1, 4, 6]] @ [2.0, -1.6, 1.3] + rng.logistic(size=rows) > 0
        return values, events

    return make


@pytest.fixture
def tangled():
    """Standardised, correlated columns with weights of all sizes: searches can disagree here."""
    rng = np.random.default_rng(3)
    values = rng.normal(size=(200, 7)) @ (np.eye(7) + 0.35 * rng.normal(size=(7, 7)))
    values = (values - values.mean(axis=0)) / values.std(axis=0)
    return values, values @ rng.normal(size=7) + rng.logistic(size=200) > 0.5
