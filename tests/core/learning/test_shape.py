"""The nearest rising curve, against SciPy's."""

import numpy as np
import pytest
from scipy.optimize import isotonic_regression

from hfsdr_core.additive.shape import isotonic


def test_the_nearest_rising_curve_is_that_of_pooling_adjacent_violators():
    generator = np.random.default_rng(0)
    for knots in generator.integers(1, 14, 200):
        heights, weights = generator.normal(size=knots), 10 ** generator.uniform(-6, 2, knots)
        curve = isotonic(heights, weights)
        assert curve == pytest.approx(isotonic_regression(heights, weights=weights).x)
        assert (np.diff(curve) >= 0).all()
