"""Censoring weights, against lifelines, scikit-survival and simulations with a known truth."""

import numpy as np
import pytest
from lifelines import AalenJohansenFitter, KaplanMeierFitter
from sksurv.metrics import brier_score, cumulative_dynamic_auc
from sksurv.util import Surv

from hfsdr_core.evaluation.assessment import assess
from hfsdr_core.evaluation.censoring import Censoring, Factor, censoring_by, unfollowed_rows
from hfsdr_core.evaluation.design import Design, Scheme
from hfsdr_core.evaluation.follow_up import Ending, FollowUp
from hfsdr_core.evaluation.incidence import incidence_curve
from hfsdr_core.evaluation.intervals import event_rate
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.evaluation.predictions import Predictions
from hfsdr_core.evaluation.ranking import auc, auc_measure, dense_ranks
from hfsdr_core.evaluation.sample_size import judge_size
from tests.followed import followed_patients

HORIZON = 1826


def follow_up_of(frame):
    return FollowUp(frame.follow_up_days.to_numpy(), frame.status.to_numpy())


def predictions_of(frame):
    outcomes = Outcomes.at_horizon(Censoring(follow_up_of(frame), HORIZON))
    return Predictions(outcomes, frame.truth.to_numpy()[None])


def evidence_of(frame):
    return assess(
        predictions_of(frame), Design(Scheme.HOLD_OUT), 0.2, (), np.empty((len(frame), 0))
    )


def site_of(frame, is_input=True):
    return Factor("site", 1.0 * (frame.site == "south").to_numpy(), False, is_input)


@pytest.mark.parametrize("step", [1, 365])
def test_the_weighted_share_is_kaplan_meiers_estimate_even_with_ties(step):
    frame = followed_patients(losses=0.2)
    frame["follow_up_days"] = -(-frame.follow_up_days // step) * step
    outcomes = Outcomes.at_horizon(Censoring(follow_up_of(frame), 1825))
    survival = KaplanMeierFitter().fit(frame.follow_up_days, frame.status)
    assert outcomes.prevalence == pytest.approx(1 - survival.predict(1825))
    assert outcomes.weights.sum() == pytest.approx(len(frame))


def test_incidence_with_competing_deaths_is_aalen_johansens():
    frame = followed_patients(deaths=0.08).drop_duplicates("follow_up_days")
    for ending in (Ending.EVENT, Ending.COMPETING):
        fitter = AalenJohansenFitter(calculate_variance=False)
        theirs = fitter.fit(frame.follow_up_days, frame.status, int(ending)).cumulative_density_
        ours = follow_up_of(frame).incidence(ending)[theirs.index.astype(int)]
        assert ours == pytest.approx(theirs.iloc[:, 0].to_numpy())


def test_the_band_is_kaplan_meiers_even_with_ties_and_the_numbers_at_risk_are_counted():
    frame = followed_patients(600, losses=0.2)
    frame["follow_up_days"] = -(-frame.follow_up_days // 30) * 30
    curve = incidence_curve(Censoring(follow_up_of(frame), HORIZON))
    fitter = KaplanMeierFitter().fit(frame.follow_up_days, frame.status, timeline=curve.days)
    ends = np.sort(fitter.confidence_interval_cumulative_density_.to_numpy(), axis=1)
    assert np.column_stack([curve.low, curve.high]) == pytest.approx(ends, abs=1e-5)
    years = (np.arange(6) * 365.25).round()
    assert curve.at_risk == tuple((frame.follow_up_days >= day).sum() for day in years)


def test_the_variance_with_competing_deaths_is_aalen_johansens():
    frame = followed_patients(200, deaths=0.08).drop_duplicates("follow_up_days")
    theirs = AalenJohansenFitter().fit(frame.follow_up_days, frame.status, 1).variance_[:HORIZON]
    ours = follow_up_of(frame).incidence_variance()[theirs.index.astype(int)]
    assert ours[1:] == pytest.approx(theirs.to_numpy()[1:], abs=1e-9) and ours.max() > 1e-4


def test_copies_of_a_patients_row_do_not_narrow_the_band():
    follow_up, rows = follow_up_of(followed_patients(300)), np.repeat(np.arange(300), 3)
    once = incidence_curve(Censoring(follow_up, HORIZON))
    assert incidence_curve(Censoring(follow_up[rows], HORIZON), rows).high == pytest.approx(
        once.high, abs=1e-4
    )


def test_the_auc_and_the_brier_score_agree_with_scikit_survival():
    frame = followed_patients(900, losses=0.2).drop_duplicates("follow_up_days")
    frame = frame[frame.follow_up_days != HORIZON]
    evidence, y = evidence_of(frame), Surv.from_arrays(frame.status == 1, frame.follow_up_days)
    theirs = cumulative_dynamic_auc(y, y, frame.truth, [HORIZON])[0][0]
    assert evidence.auc.value == pytest.approx(theirs, abs=1e-4)  # it breaks ties otherwise
    assert evidence.brier.value == pytest.approx(
        brier_score(y, y, 1 - frame.truth, [HORIZON])[1][0]
    )
    for group, rows in zip(evidence.risk_groups, risk_group_rows(frame, evidence), strict=True):
        survival = KaplanMeierFitter().fit(rows.follow_up_days, rows.status)
        assert group.observed.value == pytest.approx(1 - survival.predict(HORIZON))


def risk_group_rows(frame, evidence):
    starts = [group.lowest for group in evidence.risk_groups]
    assert len(starts) == 4
    return [rows for _, rows in frame.groupby(np.digitize(frame.truth, starts))]


@pytest.mark.parametrize("rates", [{"losses": 0.3}, {"losses": 0.1, "deaths": 0.15}])
def test_estimates_are_unbiased_and_their_intervals_cover(rates):
    everyone = predictions_of(followed_patients(200_000, **{**rates, "losses": 0}))
    truth = np.array([everyone.mean_risk, auc(everyone.outcomes, everyone.risks[0])])
    patients, found = followed_patients(160_000, seed=1, **rates), []
    for start in range(0, len(patients), 800):
        sample = predictions_of(patients[start : start + 800])
        measures = event_rate(sample), auc_measure(sample, dense_ranks(sample.risks))
        found.append([(each.value, each.low, each.high) for each in measures])
    value, low, high = np.transpose(found, (2, 0, 1))
    assert value.mean(axis=0) == pytest.approx(truth, abs=0.006)
    assert ((low <= truth) & (truth <= high)).mean(axis=0).min() >= 0.92


@pytest.mark.parametrize("is_input", [True, False])
def test_losses_that_differ_by_site_are_weighed_by_site(is_input):
    frame = followed_patients(30_000, losses=0.03, site_losses=12)
    follow_up, south = follow_up_of(frame), (frame.site == "south").to_numpy()
    noise = Factor("noise", np.random.default_rng(0).normal(size=len(frame)), ordered=True)
    grouped = censoring_by(follow_up, HORIZON, [noise, site_of(frame, is_input)])
    assert grouped.grouped_by == ("site",)
    truth = frame.truth[south].mean()
    outcomes = Outcomes.at_horizon(grouped)
    assert outcomes[south].prevalence == pytest.approx(truth, rel=0.05)
    assert outcomes.for_fitting()[south].prevalence == pytest.approx(truth, rel=0.05)
    assert Outcomes.at_horizon(Censoring(follow_up, HORIZON))[south].prevalence > 1.4 * truth


def test_losses_that_are_unrelated_to_risk_make_groups_only_for_a_model_that_has_the_column():
    frame = followed_patients(4000, losses=0.2)
    late = np.arange(len(frame)) % 2 == 0
    closing = np.where(late, np.random.default_rng(7).integers(1, 5000, len(frame)), 9999)
    frame["status"] *= frame.follow_up_days <= closing
    frame["follow_up_days"] = np.minimum(frame.follow_up_days, closing)
    for is_input in (True, False):
        entry = Factor("entry", 1.0 * late, ordered=True, is_input=is_input)
        censoring = censoring_by(follow_up_of(frame), HORIZON, [entry])
        assert censoring.groups is None and (censoring.fitting_groups is not None) == is_input


def test_a_group_that_nobody_follows_to_the_horizon_is_found():
    assert (
        unfollowed_rows(follow_up_of(frame := followed_patients()), HORIZON, site_of(frame)) is None
    )
    frame = followed_patients(site_losses=15)
    found = unfollowed_rows(follow_up_of(frame), HORIZON, site_of(frame))
    assert list(found) == list(frame.site == "south")


def test_weights_for_fitting_owe_nothing_to_the_other_rows():
    frame, training = followed_patients(losses=0.2), np.arange(400)
    before = predictions_of(frame).outcomes[training]
    frame.loc[400:, "follow_up_days"] //= 3
    after = predictions_of(frame).outcomes[training]
    assert not np.allclose(before.weights, after.weights)
    assert before.for_fitting().weights == pytest.approx(after.for_fitting().weights)


def test_a_sample_that_is_rich_in_events_keeps_the_whole_tables_weights():
    outcomes = predictions_of(followed_patients(40_000, losses=0.2)).outcomes
    sample = outcomes[outcomes.events | (np.arange(len(outcomes)) % 5 == 0)]
    sample = sample.standing_for(np.where(sample.events, 1.0, 5.0))
    assert sample.for_fitting().prevalence == pytest.approx(outcomes.prevalence, rel=0.03)


def test_losses_raise_the_sample_size_by_as_much_as_they_widen_the_estimate():
    patients = followed_patients(200_000, losses=0.25)
    samples = [predictions_of(patients[at : at + 500]).outcomes for at in range(0, 200_000, 500)]
    risk, efficiency = patients.truth.mean(), np.mean([each.efficiency for each in samples])
    real = risk * (1 - risk) / 500 / np.var([each.prevalence for each in samples])
    assert 0.75 * real < efficiency < 1.1 * real
    assert judge_size(500, risk, 5, efficiency).needed > 1.5 * judge_size(500, risk, 5).needed
