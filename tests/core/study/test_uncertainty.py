"""Each risk's interval holds the truth, and tells nothing of a single patient."""

from dataclasses import replace

import numpy as np
import pytest

from hfsdr_core.learning.steps import Calibration
from hfsdr_core.logistic import fit_logistic, logit, sigmoid
from hfsdr_core.model.file import load_model, save_model
from hfsdr_core.model.record import Candidate
from hfsdr_core.schema.columns import Kind, Level, Measurement
from hfsdr_core.scoring.explanation.effects import mean_curve
from hfsdr_core.study import uncertainty
from hfsdr_core.study.run import run_study
from hfsdr_core.study.settings import Settings

WEIGHTS = (1.0, 0.6, 0.25, 0.1)


def trained(cohort, classifier="additive", route="measurements"):
    return run_study(cohort, Settings(routes=(route,), classifiers=(classifier,), folds=2))


@pytest.fixture(scope="module")
def study(make_cohort):
    return trained(make_cohort(400, weights=WEIGHTS))


@pytest.mark.parametrize(("classifier", "route"), [("additive", "measurements"), ("lr", "all")])
def test_about_95_of_100_intervals_hold_the_true_risk(make_cohort, classifier, route):
    new, held = np.random.default_rng(99).normal(size=(500, 6)), []
    truth = sigmoid(new[:, :4] @ WEIGHTS)
    for seed in range(10):
        model = trained(make_cohort(400, weights=WEIGHTS, seed=seed), classifier, route).recommended
        low, high = model.interval(new[:, [int(each.name[1]) for each in model.measurements]])
        held.append(np.mean((low < truth) & (truth < high)))
    assert 0.92 < np.mean(held) < 0.995


def test_with_many_patients_it_is_about_that_of_plain_logistic_regression(make_cohort):
    cohort = make_cohort(1900, 3, weights=WEIGHTS[:3])
    model, new = trained(cohort, route="all").recommended, cohort.values[:200]
    design = np.column_stack([np.ones(200), new])
    covariance = np.linalg.inv(fit_logistic(cohort.values, cohort.events, 0).information)
    plain = np.sqrt(np.einsum("ri,ij,rj->r", design, covariance, design))
    low, high = model.interval(new)
    assert 1 < np.median((logit(high) - logit(low)) / 3.92 / plain) < 1.4  # curves cost a little


def test_it_widens_far_from_the_data_and_comes_back_from_a_file(study, tmp_path):
    save_model(study.recommended, tmp_path / "model.hfsdr")
    model = load_model(tmp_path / "model.hfsdr")
    patients = np.zeros((3, len(model.measurements)))
    patients[:, 1] = 0, 2.5, 7
    low, high = model.interval(patients)
    assert np.array_equal([low, high], study.recommended.interval(patients))
    assert (np.diff(logit(high) - logit(low)) > 0.3).all()


def test_there_is_none_where_it_could_not_be_honest(study):
    model = study.recommended
    patients = np.zeros((2, len(model.measurements)))
    patients[1, 0] = np.nan
    assert np.isnan(model.interval(patients)[0]).tolist() == [False, True]
    moved = replace(model, predictor=model.predictor.recalibrated(Calibration(np.array([1, 1.0]))))
    for other in (moved, study.model(Candidate("measurements", "hybrid", None, "tree"))):
        assert np.isnan(other.interval(patients)).all()
        assert mean_curve(other, 0).band is None


def test_a_band_is_narrowest_where_most_patients_are(study):
    curve = mean_curve(study.recommended, 1)
    widths = logit(curve.band[1]) - logit(curve.band[0])
    assert ((curve.band[0] < curve.risks) & (curve.risks < curve.band[1])).all()
    assert min(widths[0], widths[-1]) > 1.4 * widths[len(widths) // 2]


def test_the_only_patient_of_a_level_leaves_no_trace_in_it(make_cohort, monkeypatch):
    def trace(seed):
        """Return how the level's error goes with the slope of x0, which its patient has high."""
        cohort = make_cohort(120, 2, weights=(0.5,), seed=seed)
        cohort.values[:, 1] = cohort.values[:, 1] > 0
        cohort.values[0] = 1.5, 2
        group = Measurement("x1", Kind.CATEGORY, levels=tuple(map(Level, "abc")))
        cohort = replace(cohort, measurements=(cohort.measurements[0], group))
        loadings = trained(cohort, route="all").recommended.predictor.uncertainty.loadings
        return (loadings[-5] - loadings[1]) @ (loadings[-1] - loadings[-3:-1].mean(axis=0))

    guarded = np.mean([trace(seed) for seed in range(4)])
    monkeypatch.setattr(uncertainty, "_without_rare_readings", lambda readings, *_: readings)
    assert abs(guarded) < -0.2 * np.mean([trace(seed) for seed in range(4)])


def test_a_wide_models_intervals_stay_small(make_cohort):
    stored = trained(make_cohort(150, 300), route="all").recommended.predictor.uncertainty.store()
    assert sum(map(len, stored.values())) < 300_000
