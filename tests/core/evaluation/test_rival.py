"""The comparison with another score, against independent references and a known truth."""

from dataclasses import astuple

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from statsmodels.stats.meta_analysis import combine_effects

from hfsdr_core.evaluation.intervals import Measure, Z
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.evaluation.predictions import Predictions
from hfsdr_core.evaluation.rival import judge_rival
from hfsdr_core.evaluation.site_check import pooled_auc
from hfsdr_core.logistic import logit, sigmoid


def clinic(patients, seed, visits=1):
    """The model knows both risk factors, and the score only one."""
    generator = np.random.default_rng(seed)
    who = np.repeat(np.arange(patients), visits)
    first, second = generator.normal(size=(2, patients))[:, who]
    risks = sigmoid(first + 0.6 * second - 1)
    events = generator.random(patients)[who] < risks
    return Predictions(Outcomes(events, who if visits > 1 else None), risks[None]), sigmoid(
        first - 1
    )


def judged(ours, scores, are_risks=True):
    return judge_rival(ours, scores, 0.3, name="score", label="Score", are_risks=are_risks)


def test_the_difference_is_delongs_on_the_rows_that_have_a_score():
    ours, scores = clinic(500, 0)
    scores[::7] = np.nan
    rival, known = judged(ours, scores), ~np.isnan(scores)
    events, pair = ours.outcomes.events[known], (ours.risks[0, known], scores[known])
    wins = [(np.sign(each[events][:, None] - each[~events]) + 1) / 2 for each in pair]
    lead = wins[0] - wins[1]
    error = np.sqrt(sum(lead.mean(axis).var(ddof=1) / lead.shape[1 - axis] for axis in (0, 1)))
    assert rival.rows == known.sum()
    assert rival.theirs.auc.value == pytest.approx(roc_auc_score(events, pair[1]))
    expected = lead.mean() + Z * error * np.array([0, -1, 1])
    assert astuple(rival.difference) == pytest.approx(expected, abs=3e-4)


def test_net_benefit_and_disagreement_are_plain_counts():
    ours, scores = clinic(800, 1)
    rival, events = judged(ours, scores), ours.outcomes.events
    flags = ours.risks[0] >= 0.3, scores >= 0.3
    for side, own, other in (rival.ours, *flags), (rival.theirs, *flags[::-1]):
        benefit = ((own & events).sum() - (own & ~events).sum() * 3 / 7) / 800
        alone = own & ~other
        assert side.net_benefit == pytest.approx(benefit)
        assert (side.flagged_alone, side.cases_alone) == (alone.sum(), (alone & events).sum())


def test_points_flag_as_many_as_the_model_and_have_no_calibration():
    ours, scores = clinic(800, 1)
    rival = judged(ours, 40 * logit(scores), are_risks=False)
    assert rival.theirs.flagged_alone == rival.ours.flagged_alone
    assert (rival.theirs.predicted, rival.theirs.slope) == (None, None)


@pytest.mark.parametrize("visits", [1, 3])
def test_the_intervals_cover_the_true_differences(visits):
    truth = judged(*clinic(300_000, 99))
    found = [judged(*clinic(400, seed, visits)) for seed in range(200)]
    for name in ("difference", "benefit_difference"):
        true, measures = getattr(truth, name).value, [getattr(each, name) for each in found]
        assert 0.9 <= np.mean([each.low <= true <= each.high for each in measures]) <= 0.99


def test_sites_are_pooled_as_statsmodels_pools_them():
    centres, errors = np.array([0.4, 1.3, 0.9, 1.6]), np.array([0.1, 0.25, 0.15, 0.3])
    areas = [
        Measure(*sigmoid(c + Z * e * np.array([0, -1, 1])))
        for c, e in zip(centres, errors, strict=True)
    ]
    theirs = combine_effects(centres, errors**2, method_re="dl")
    expected = sigmoid(np.array([theirs.mean_effect_re, *theirs.conf_int(use_t=True)[3]]))
    assert astuple(pooled_auc(areas)) == pytest.approx(expected)


@pytest.mark.parametrize("sites", [2, 5])
def test_the_pooled_interval_covers_the_mean_of_unlike_sites(sites):
    random, covered = np.random.default_rng(sites), []
    for errors in random.uniform(0.08, 0.3, (1000, sites)):
        centres = random.normal(1.0, np.hypot(errors, 0.3))
        ends = sigmoid(centres[:, None] + Z * errors[:, None] * np.array([0, -1, 1]))
        pooled = pooled_auc([Measure(*each) for each in ends])
        covered.append(pooled.low <= sigmoid(1.0) <= pooled.high)
    assert 0.93 <= np.mean(covered) <= 0.98
