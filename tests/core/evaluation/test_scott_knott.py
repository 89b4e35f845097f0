import numpy as np
import pytest

from hfsdr_core.evaluation.scott_knott import best_split, group_means, scott_knott

MEANS = np.array([155.37, 142.9325, 140.395, 138.575, 138.565])  # the R package's example
ERROR = (40.481123, 4, 12)


def test_the_published_example():
    split = best_split(MEANS, *ERROR)
    assert split.at == 1
    assert split.statistic == pytest.approx(13.5902, abs=1e-4)
    assert split.p_value == pytest.approx(0.01178, abs=1e-5)
    assert list(group_means(MEANS, *ERROR, 0.05)) == [1, 2, 2, 2, 2]
    assert list(group_means(MEANS, *ERROR, 0.01)) == [1] * 5


def test_groups_come_back_in_the_given_order_whatever_the_folds_difficulty():
    rng = np.random.default_rng(0)
    means = np.array([0.7, 0.9, 0.8, 0.9, 0.7, 0.8])
    noise = rng.normal(0, 0.01, (6, 10))
    scores = means[:, None] + noise - noise.mean(axis=1, keepdims=True) + rng.normal(0, 0.3, 10)
    assert list(scott_knott(scores)) == [3, 1, 2, 1, 3, 2]


def test_equal_candidates_are_seldom_split():
    rng = np.random.default_rng(0)
    split = [scott_knott(rng.normal(size=(8, 10))).max() > 1 for _ in range(400)]
    assert 0.02 < np.mean(split) < 0.09


@pytest.mark.parametrize("scores", [np.ones((1, 5)), np.full((4, 5), 0.1)])
def test_nothing_to_tell_apart_is_one_group(scores):
    assert set(scott_knott(scores)) == {1}
