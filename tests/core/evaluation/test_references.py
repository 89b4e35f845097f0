"""Each statistic beside an independent implementation of it."""

import warnings
from dataclasses import astuple, replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn import metrics
from sklearn.calibration import CalibratedClassifierCV, calibration_curve
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import RidgeClassifier
from statsmodels.stats.proportion import proportion_confint

from hfsdr_core.evaluation.assessment import assess
from hfsdr_core.evaluation.calibration import fit_calibration
from hfsdr_core.evaluation.design import Design, Scheme
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.evaluation.ranking import auc, placements
from hfsdr_core.evaluation.sample_size import judge_size, riley
from hfsdr_core.evaluation.thresholds import default_threshold
from hfsdr_core.logistic import logit, sigmoid


def evidence_of(predictions, threshold=0.3):
    return assess(
        predictions,
        Design(Scheme.HOLD_OUT, share_held_out=0.2),
        threshold,
        (),
        np.empty((len(predictions.outcomes), 0)),
    )


@pytest.mark.parametrize("decimals", [1, 12])
def test_areas_and_brier_score_agree_with_scikit_learn(predict, decimals):
    made = predict()
    events, risks = made.outcomes.events, made.risks[0].round(decimals).clip(0.01, 0.99)
    evidence = evidence_of(replace(made, risks=risks[None]))
    expected = metrics.roc_auc_score(events, risks)
    assert evidence.auc.value == pytest.approx(expected)
    assert auc(made.outcomes, risks) == pytest.approx(expected)
    assert evidence.brier.value == pytest.approx(metrics.brier_score_loss(events, risks))
    assert evidence.average_precision.value == pytest.approx(
        metrics.average_precision_score(events, risks)
    )


def test_weighted_measures_agree_with_scikit_learn(predict):
    made = predict()
    events, risks = made.outcomes.events, made.risks[0]
    weights = np.random.default_rng(1).choice([0, 1, 1.3, 4], len(events))
    outcomes, weighted = Outcomes(events, None, weights), {"sample_weight": weights}
    evidence = evidence_of(replace(made, outcomes=outcomes))
    at = evidence.at(0.3)
    for ours, theirs, predicted in [
        (auc(outcomes, risks), metrics.roc_auc_score, risks),
        (evidence.auc.value, metrics.roc_auc_score, risks),
        (evidence.brier.value, metrics.brier_score_loss, risks),
        (evidence.average_precision.value, metrics.average_precision_score, risks),
        (at.precision.value, metrics.precision_score, risks >= 0.3),
        (at.f1.value, metrics.f1_score, risks >= 0.3),
    ]:
        assert ours == pytest.approx(theirs(events, predicted, **weighted))


def test_auc_interval_has_the_variance_of_delongs_pairs(predict):
    made = predict()
    events, risks = made.outcomes.events, made.risks[0].round(2).clip(0.01, 0.99)
    wins = (np.sign(risks[events][:, None] - risks[~events]) + 1) / 2
    assert placements(made.outcomes, risks)[events] == pytest.approx(wins.mean(axis=1))
    assert placements(made.outcomes, risks)[~events] == pytest.approx(wins.mean(axis=0))
    variance = sum(wins.mean(axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1))
    count = wins.mean() * (1 - wins.mean()) / variance
    found = evidence_of(replace(made, risks=risks[None])).auc
    assert (found.low, found.high) == pytest.approx(
        proportion_confint(wins.mean() * count, count, method="wilson")
    )


@pytest.mark.parametrize(("intercept", "rows"), [(-1, 600), (-5.1, 4000), (1.5, 40)])
def test_figures_are_exact_at_every_threshold_on_offer(predict, intercept, rows):
    made = predict(rows, intercept=intercept)
    saved = default_threshold(made.outcomes.events.mean())
    evidence = evidence_of(made, saved)
    for threshold in (saved, *evidence.table.thresholds[::7]):
        at, flagged = evidence.at(threshold), made.risks[0] >= threshold
        cleared, alarms, missed, found = metrics.confusion_matrix(
            made.outcomes.events, flagged
        ).ravel()
        assert at.threshold == threshold
        assert at.counts.cells == (found, missed, alarms, cleared)
        assert at.f1.value == pytest.approx(metrics.f1_score(made.outcomes.events, flagged))
        for measure, right, wrong in [
            (at.accuracy, found + cleared, missed + alarms),
            (at.precision, found, alarms),
            (at.recall, found, missed),
            (at.specificity, cleared, alarms),
            (at.npv, cleared, missed),
        ]:
            if not right + wrong:
                assert astuple(measure) == (0, 0, 1)
                continue
            interval = proportion_confint(right, right + wrong, method="wilson")
            assert astuple(measure) == pytest.approx((right / (right + wrong), *interval))


def test_calibration_slope_and_intercept_agree_with_statsmodels(predict):
    made = predict()
    events, logits = made.outcomes.events.astype(float), logit(made.risks[0])
    binomial = sm.families.Binomial()
    free = sm.GLM(events, sm.add_constant(logits), binomial).fit()
    offset = sm.GLM(events, np.ones(len(events)), binomial, offset=logits).fit()
    evidence = evidence_of(made)
    for measure, fit in (
        (evidence.calibration_slope, free),
        (evidence.calibration_intercept, offset),
    ):
        assert astuple(measure) == pytest.approx((fit.params[-1], *fit.conf_int()[-1]), abs=1e-3)


def test_calibration_curve_and_band_agree_with_a_spline_in_statsmodels(predict):
    made = predict()
    logits = logit(made.risks[0])
    low, *inner, high = np.quantile(logits, [0.05, 0.35, 0.65, 0.95]).tolist()
    fit = sm.formula.glm(
        f"y ~ cr(x, knots={inner}, lower_bound={low}, upper_bound={high}) - 1",
        pd.DataFrame({"y": made.outcomes.events.astype(float), "x": logits}),
        family=sm.families.Binomial(),
    ).fit()
    curve = evidence_of(made).calibration_curve
    grid = pd.DataFrame({"x": logit(np.array([point.predicted for point in curve]))})
    expected = fit.get_prediction(grid).summary_frame()[["mean", "mean_ci_lower", "mean_ci_upper"]]
    found = np.array([astuple(point.observed) for point in curve])
    assert found == pytest.approx(expected.to_numpy(), abs=2e-3)


def test_calibration_groups_agree_with_scikit_learn(predict):
    made = predict()
    observed, predicted = calibration_curve(
        made.outcomes.events, made.risks[0], n_bins=10, strategy="quantile"
    )
    groups = evidence_of(made).calibration_groups
    assert [group.predicted for group in groups] == pytest.approx(predicted)
    assert [group.observed.value for group in groups] == pytest.approx(observed)


def test_decision_curve_agrees_with_dcurves(predict):
    made = predict()
    table = evidence_of(made).table
    with warnings.catch_warnings(action="ignore"):  # its own use of pandas
        from dcurves import dca

        frame = pd.DataFrame({"y": made.outcomes.events.astype(int), "p": made.risks[0]})
        expected = dca(frame, "y", ["p"], list(table.thresholds)).groupby("model").net_benefit
    assert table.net_benefit() == pytest.approx(expected.get_group("p").to_numpy())
    assert table.net_benefit_of_all(table.thresholds) == pytest.approx(
        expected.get_group("all").to_numpy()
    )


def test_binned_curves_lie_on_the_exact_ones(predict):
    made = predict()
    table = evidence_of(made).table
    exact = metrics.roc_curve(made.outcomes.events, made.risks[0], drop_intermediate=False)
    assert set(zip(*table.roc(), strict=True)) <= set(zip(*exact[:2], strict=True))
    assert np.trapezoid(*table.roc()[::-1]) == pytest.approx(metrics.auc(*exact[:2]), abs=2e-3)
    precision, recall, _ = metrics.precision_recall_curve(made.outcomes.events, made.risks[0])
    assert set(zip(*np.round(table.precision_recall(), 9), strict=True)) <= set(
        zip(recall.round(9), precision.round(9), strict=True)
    )


def test_platt_scaling_agrees_with_scikit_learn(predict):
    made = predict()
    features = made.risks.T * 40
    scorer = RidgeClassifier().fit(features, made.outcomes.events)
    expected = CalibratedClassifierCV(FrozenEstimator(scorer)).fit(features, made.outcomes.events)
    scores = scorer.decision_function(features)
    intercept, slope = fit_calibration(scores, made.outcomes)
    assert sigmoid(intercept + slope * scores) == pytest.approx(
        expected.predict_proba(features)[:, 1], abs=1e-4
    )


@pytest.mark.parametrize("direction", [1, 0, -1])
def test_platt_scaling_never_reverses_a_ranking_or_reaches_certainty(direction):
    events = np.arange(40) >= 30
    scores = direction * 1e6 * (events + np.linspace(0, 0.1, 40))
    intercept, slope = fit_calibration(scores, Outcomes(events))
    risks = sigmoid(intercept + slope * scores)
    assert slope > 0
    assert 0.01 < risks.min() <= risks.max() < 0.99
    assert risks.mean() == pytest.approx(0.25, abs=0.02)


def test_sample_size_gives_rileys_published_values():
    assert astuple(riley(24, 0.174, 0.288)) == (623, 662, 221)


def test_sample_size_verdict():
    small, large = judge_size(303, 139 / 303, 18), judge_size(70_000, 0.5, 13)
    assert not small.enough and "small" in small.sentence and f"{small.needed:,}" in small.sentence
    assert large.enough and "large enough" in large.sentence
    assert "in 99.5% of patients" in judge_size(2000, 0.995, 1).sentence
