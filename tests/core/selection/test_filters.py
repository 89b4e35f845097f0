"""Scores against scikit-learn, SciPy and skrebate."""

import numpy as np
import pytest
from scipy import stats
from sklearn import feature_selection as reference
from sklearn.linear_model import LassoCV, Ridge
from sklearn.metrics import mutual_info_score, normalized_mutual_info_score
from sklearn.model_selection import PredefinedSplit
from sklearn.preprocessing import minmax_scale
from skrebate import ReliefF

from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.selection.embedded import RIDGE_PENALTIES
from hfsdr_core.selection.information import bin_numbers, mutual_information
from hfsdr_core.selection.registry import make_selector, plain_selector


def scores(name, values, events, **parameters):
    return make_selector(name, **parameters).fit(values, events).scores_


def test_anova_chi_square_and_correlation(tangled):
    values, events = tangled
    assert scores("anova", *tangled) == pytest.approx(reference.f_classif(values, events)[0])
    assert scores("chi2", *tangled) == pytest.approx(
        reference.chi2(minmax_scale(values), events)[0]
    )
    assert scores("correlation", *tangled) == pytest.approx(
        np.abs(reference.r_regression(values, events))
    )


def test_a_category_is_scored_as_one_measurement():
    rng = np.random.default_rng(0)
    level = rng.integers(4, size=300)
    events = rng.random(300) < 0.2 + 0.15 * level
    table = stats.contingency.crosstab(level, events).count

    def score(name):
        return scores(name, np.eye(4)[level], events, groups=[0] * 4)[0]

    assert score("chi2") == pytest.approx(stats.chi2_contingency(table).statistic)
    assert score("correlation") == pytest.approx(stats.contingency.association(table))
    by_level = [events[level == each].astype(float) for each in range(4)]
    assert score("anova") == pytest.approx(stats.f_oneway(*by_level).statistic)
    assert score("info-gain") == pytest.approx(mutual_info_score(level, events) / np.log(2))


def test_information_of_graded_columns(tangled):
    values, events = np.round(tangled[0]), tangled[1]
    nats = np.array([mutual_info_score(column.astype(int), events) for column in values.T])
    levels = np.array([len(set(column)) for column in values.T])
    assert scores("info-gain", values, events) == pytest.approx(nats / np.log(2))
    assert scores("mutual-info", values, events) == pytest.approx(nats - (levels - 1) / 400)
    assert scores("symmetrical-uncertainty", values, events) == pytest.approx(
        [normalized_mutual_info_score(column.astype(int), events) for column in values.T]
    )


def test_binned_information_is_close_to_the_nearest_neighbour_estimate(planted):
    values, events = planted(rows=8_000)
    values[:, 0] = np.where(events, 3, 1) * values[:, 0]  # no correlation, much information
    expected = reference.mutual_info_classif(values, events, n_neighbors=15, random_state=0)
    assert mutual_information(values, Outcomes(events)) == pytest.approx(expected, abs=0.012)


@pytest.mark.parametrize("side", [1, -1])
def test_a_value_that_most_rows_share_does_not_swallow_the_rest(side):
    column = side * np.concatenate([np.zeros(960), np.arange(1.0, 41)])
    bins = bin_numbers(column)
    assert bins[0] not in bins[960:]


def test_relieff_agrees_with_skrebate(tangled):
    values, events = tangled
    peer = ReliefF(n_neighbors=10).fit(values.copy(), events.astype(int))
    assert scores("relieff", *tangled) == pytest.approx(peer.feature_importances_)


def test_relieff_finds_an_interaction():
    values = np.random.default_rng(0).normal(size=(500, 6))
    selector = make_selector("relieff", size=2).fit(values, values[:, 2] * values[:, 5] > 0)
    assert list(selector.selected_) == [2, 5]


@pytest.mark.parametrize("join", [np.mean, np.median])
@pytest.mark.parametrize("suffix", ["", "-rank"])
def test_the_ensemble_joins_its_five_filters_on_one_scale(join, suffix, tangled):
    members = ["correlation", "relieff", "info-gain", "symmetrical-uncertainty", "chi2"]
    votes = np.column_stack([scores(name, *tangled) for name in members])
    votes = minmax_scale(stats.rankdata(votes, axis=0) if suffix else votes)
    selector = make_selector(f"ensemble-{join.__name__}{suffix}").fit(*tangled)
    assert selector.scores_ == pytest.approx(join(votes, axis=1), abs=1e-8)
    assert len(selector.selected_) == 2


def test_ridge_ranks_by_the_weights_at_the_best_penalty(tangled):
    values, events = tangled[0], tangled[1].astype(float)
    design = np.column_stack([np.ones(200), values])

    def left_out_error(penalty):
        hat = design @ np.linalg.solve(design.T @ design + np.diag([0] + [penalty] * 7), design.T)
        return np.sum(((events - hat @ events) / (1 - np.diag(hat))) ** 2)

    peer = Ridge(min(RIDGE_PENALTIES, key=left_out_error)).fit(values, events)
    assert scores("ridge", *tangled) == pytest.approx(np.abs(peer.coef_))


def test_lasso_agrees_with_scikit_learn(planted):
    values, events = planted(columns=30)
    values = stats.zscore(values)
    selector = make_selector("lasso").fit(values, events)
    folds = PredefinedSplit(Outcomes(events).folds(5, np.random.default_rng(0)))
    peer = LassoCV(alphas=selector.penalties_, cv=folds).fit(values, events)
    assert selector.penalty_ == pytest.approx(peer.alpha_)
    assert list(selector.selected_) == list(np.flatnonzero(peer.coef_))
    assert len(selector.selected_) < 30


def test_selectors_that_share_their_measuring_score_as_they_do_alone(planted, monkeypatch):
    for module in ("relief", "ensemble"):  # whose sample's information is not that of all the rows
        monkeypatch.setattr(f"hfsdr_core.selection.{module}.relief_rows", lambda _: 300)
    (values, events), shared = planted(), {}
    for name in ("mutual-info", "relieff", "ensemble-mean"):
        together = plain_selector(name).fit(values, events, shared=shared)
        assert np.array_equal(together.scores_, scores(name, values, events))
    assert len(shared) == 2
