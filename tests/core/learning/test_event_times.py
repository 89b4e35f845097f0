"""The additive model learns from the times of events, and still gives the risk at the horizon."""

from dataclasses import replace

import numpy as np
import pytest

from hfsdr_core.additive.fit import fit_additive
from hfsdr_core.evaluation.censoring import Censoring
from hfsdr_core.evaluation.follow_up import FollowUp
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.logistic import sigmoid
from hfsdr_core.progress import Progress
from hfsdr_core.selection.registry import make_selector

HORIZON = 1000
EFFECTS = np.array([0.6, -0.4, 0.3, 0.2, 0.0, 0.0])
COLUMNS = np.arange(len(EFFECTS))


def patients(rows, seed, *, early=0.0, late=0.0, losses=0.2, deaths=1e-9):
    """Return readings, outcomes and true risks. The rates are a horizon's.

    The last column raises the hazard by `early` in the first third, and by `late` after the end.
    """
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, len(EFFECTS)))
    usual, dying = 0.25 * np.exp(x @ EFFECTS), deaths * np.exp(0.7 * x[:, 0])
    periods = ((0, 1 / 3, early), (1 / 3, 1, 0.0), (1, 3, late))
    event, truth, free = np.full(rows, np.inf), 0.0, 1.0
    for start, end, effect in periods:
        rate = usual * np.exp(effect * x[:, -1])
        drawn = start + random.exponential(1 / rate)
        event = np.minimum(event, np.where(drawn < end, drawn, np.inf))
        if end <= 1:
            staying = np.exp(-(rate + dying) * (end - start))
            truth, free = truth + free * (1 - staying) * rate / (rate + dying), free * staying
    lost = random.exponential(1 / losses, rows).clip(max=3)
    times = np.array([lost, event, random.exponential(1 / dying)])
    follow_up = FollowUp(np.ceil(HORIZON * times.min(axis=0)).astype(int), times.argmin(axis=0))
    return x, Outcomes.at_horizon(Censoring(follow_up, HORIZON)).for_fitting(), truth


def risks(x, outcomes):
    return sigmoid(fit_additive(x, outcomes, COLUMNS, Progress()).curves(COLUMNS).log_odds(x))


def errors(x, outcomes, truth):
    """Return the mean squared error of the risks with the times, and without them."""
    plain = replace(outcomes, censoring=None)
    return [np.mean((risks(x, each) - truth) ** 2) for each in (outcomes, plain)]


# Where many die first, fewer events come after the horizon, so there is less to gain.
@pytest.mark.parametrize(
    ("clinic", "share"), [({}, 0.9), ({"losses": 1.0}, 0.9), ({"deaths": 0.5}, 0.92)]
)
def test_times_bring_a_small_cohorts_risks_nearer_the_truth(clinic, share):
    timed, plain = np.mean([errors(*patients(400, seed, **clinic)) for seed in range(20)], axis=0)
    assert timed < share * plain


@pytest.mark.parametrize("clinic", [{"early": 1.0}, {"late": 1.0}, {"losses": 1.0, "deaths": 0.5}])
def test_an_effect_that_changes_with_time_leaves_the_risks_at_the_horizon_right(clinic):
    ratios = []
    for seed in range(8):
        x, outcomes, truth = patients(4000, seed, **clinic)
        predicted = risks(x, outcomes)
        halves = (side * x[:, column] > 0 for column in (0, -1) for side in (1, -1))
        ratios.append([predicted[half].mean() / truth[half].mean() for half in halves])
    assert np.mean(ratios, axis=0) == pytest.approx(1, abs=0.06)


def test_times_are_not_used_once_the_lost_are_left_out():
    x, outcomes, _ = patients(400, 0, losses=1.0)
    stayed = outcomes.weights > 0
    x, outcomes = x[stayed], outcomes[stayed]
    assert np.array_equal(risks(x, outcomes), risks(x, replace(outcomes, censoring=None)))


def test_the_selectors_full_model_learns_from_the_lost_too():
    x, outcomes, _ = patients(400, 0, losses=1.0)
    model = make_selector("hybrid").fit(x, outcomes).full_model_
    assert sigmoid(model.curves(COLUMNS).log_odds(x)) == pytest.approx(risks(x, outcomes), abs=1e-4)
