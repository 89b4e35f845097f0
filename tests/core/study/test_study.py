from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.metrics import brier_score_loss, roc_auc_score
from sklearn.preprocessing import scale

from hfsdr_core.errors import InputError
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.learning import trees
from hfsdr_core.model.record import Candidate
from hfsdr_core.model.tradeoff import classifier_rivals, offers
from hfsdr_core.progress import Cancelled, Progress
from hfsdr_core.report.account import sample_size
from hfsdr_core.schema.columns import Kind, Level, Measurement
from hfsdr_core.scoring.patient.result import Answer, score_patient
from hfsdr_core.scoring.scores import Status
from hfsdr_core.study import workers
from hfsdr_core.study.run import run_study
from hfsdr_core.study.settings import PRESETS, Settings, with_texts
from hfsdr_core.study.splits import split_rows

FIVE = {"lr", "svm", "rf", "gb", "xgb"}
QUICK = Settings(classifiers=("lr", "xgb"))


def names(model):
    return [each.name for each in model.measurements]


def risks(model, cohort):
    return model.risks(cohort.values[:, [int(name[1:]) for name in names(model)]])


@pytest.fixture(scope="module")
def small(make_cohort):
    return run_study(make_cohort(500))


@pytest.fixture(scope="module")
def large(make_cohort):
    return run_study(
        make_cohort(13_000, truth=lambda x: x[:, 0] + x[:, 1] + 1.5 * (x[:, 1] > 1) + x[:, 0] ** 2)
    )


@pytest.mark.parametrize("size", ["small", "large"])
def test_every_route_and_classifier_is_tried_and_the_planted_inputs_are_kept(size, request):
    model = request.getfixturevalue(size).recommended
    board = model.card.study.leaderboard
    assert {each.candidate.route for each in board} == {"components", "measurements", "all"}
    assert names(model) == ["x0", "x1"]
    assert model.card.study.chosen.complete
    assert model.card.study.chosen.candidate.classifier == "additive" or size == "large"
    rivals = {each.candidate.classifier for each in classifier_rivals(model.card.study)}
    assert rivals == {"additive", *FIVE}


def test_only_a_hold_out_allows_dropping_candidates_early(small, large):
    assert all(each.complete for each in small.recommended.card.study.leaderboard)
    assert not all(each.complete for each in large.recommended.card.study.leaderboard)


def test_the_held_out_figures_are_those_of_the_models_own_risks(large):
    cohort, rows, model = large._cv.cohort, large._cv.split.held_out, large.recommended
    seen, evidence = (cohort.events[rows], risks(model, cohort)[rows]), model.card.evidence
    assert evidence.auc.value == pytest.approx(roc_auc_score(*seen))
    assert evidence.brier.value == pytest.approx(brier_score_loss(*seen))
    assert evidence.calibration_slope.low < 1 < evidence.calibration_slope.high


@pytest.mark.parametrize("settings", [QUICK, PRESETS["paper"].settings])
def test_held_out_rows_have_no_say_in_the_model(make_cohort, file_order, settings):
    cohort = make_cohort(2500)
    before = run_study(cohort, settings)
    values = cohort.values.copy()
    values[before._cv.split.held_out] *= -5
    after = run_study(replace(cohort, values=values), settings).recommended
    assert np.array_equal(risks(after, cohort), risks(before.recommended, cohort))
    assert after.card.evidence.auc.value < 0.3


def test_a_folds_stages_do_not_see_its_test_rows(small):
    cohort, (_, tested) = small._cv.cohort, small._cv.tests[0]
    fold, training = (
        small._cv.folds[0],
        np.delete(cohort.values, small._cv.split.searched[tested], 0),
    )
    assert fold.scaling.centre == pytest.approx(training.mean(axis=0)[fold.encoding.source])
    assert fold.variance == pytest.approx(PCA().fit(scale(training)).explained_variance_ratio_)


def test_noise_is_reported_as_noise(make_cohort):
    settings = Settings(routes=("measurements", "all"), classifiers=("lr", "nb"))
    cards = [
        run_study(make_cohort(120, 20, weights=(0,), seed=seed), settings).recommended.card
        for seed in range(10)
    ]
    reported = np.mean([card.evidence.auc.value for card in cards])
    assert reported == pytest.approx(0.5, abs=0.04)
    assert np.mean([card.study.leaderboard[0].auc for card in cards]) > reported + 0.03
    assert sum(card.evidence.auc.low < 0.5 < card.evidence.auc.high for card in cards) >= 9


def test_repeated_visits_do_not_flatter_the_estimate(make_cohort):
    once = make_cohort(100, weights=(0,))
    visits = np.tile(np.arange(100), 4)
    cohort = replace(once, values=once.values[visits], outcomes=once.outcomes[visits])
    settings = Settings(routes=("all",), classifiers=("rf",))
    assert run_study(cohort, settings).recommended.card.evidence.auc.value > 0.8
    grouped = run_study(replace(cohort, outcomes=Outcomes(cohort.events, visits)), settings)
    card = grouped.recommended.card
    assert card.evidence.no_better_than_chance
    assert (card.evidence.patients, card.study.patients.used, card.evidence.rows) == (100, 100, 400)
    assert "It has 100 patients" in sample_size(card).sentence


def test_the_seed_alone_decides_the_model(make_cohort, monkeypatch):
    cohort, settings = make_cohort(), Settings(classifiers=("rf", "xgb", "svm"))
    first = run_study(cohort, settings).recommended
    other = run_study(cohort, replace(settings, seed=1)).recommended
    monkeypatch.setattr(workers.joblib, "cpu_count", lambda: 5)
    again = run_study(cohort, settings).recommended
    assert np.array_equal(risks(first, cohort), risks(again, cohort))
    assert (first.version, first.card.evidence) == (again.version, again.card.evidence)
    assert first.version != other.version


def test_a_forced_measurement_is_in_every_candidate(make_cohort):
    record = run_study(make_cohort(forced=("x4",)), QUICK).recommended.card.study
    assert all("x4" in each.measurements for each in record.leaderboard)
    assert ("x4",) in [each.measurements for each in record.leaderboard]


def test_a_fixed_size_is_kept_to(make_cohort):
    settings = replace(QUICK, routes=("measurements",), selector="anova", size=4)
    assert len(run_study(make_cohort(), settings).recommended.measurements) == 4


def test_a_dropped_candidate_chosen_by_hand_is_finished_and_recorded(large):
    candidate = Candidate("measurements", "hybrid", None, "lr")
    assert not large._cv.is_complete(candidate)
    record = large.model(candidate).card.study
    assert record.chosen_by_hand
    assert (record.chosen.candidate, record.chosen.complete) == (candidate, True)


def test_picking_the_top_of_the_board_by_hand_does_not_flatter(make_cohort):
    study = run_study(make_cohort(120, 20, weights=(0,), seed=3), QUICK)
    top = study.recommended.card.study.leaderboard[0]
    assert study.model(top.candidate).card.evidence.auc.value < top.auc - 0.01


def test_the_paper_preset_follows_the_paper(make_cohort):
    card = run_study(make_cohort(1000, 10), PRESETS["paper"].settings).recommended.card
    record = card.study
    assert (card.threshold, record.held_out_rows, len(card.inputs)) == (0.5, 200, 10)
    assert 20 < record.outliers_removed < 100
    assert card.evidence.rows == 200
    assert {each.candidate.classifier for each in record.leaderboard} == FIVE
    columns, components, filtered, kept = record.routes[0].stages
    assert components.features == 1 + np.searchsorted(np.cumsum(record.variance), 0.95)
    assert filtered.features == round(0.8 * components.features) >= kept.features
    assert kept.reduction == pytest.approx(1 - kept.features / columns.features)


def test_the_swarm_tunes_inside_each_fold(make_cohort):
    settings = Settings(routes=("all",), classifiers=("lr",), tuner="pso", particles=4, repeats=1)
    study = run_study(make_cohort(), settings)
    penalties = {fold.swarm_choices["lr"]["penalty"] for fold in study._cv.folds.values()}
    assert len(penalties) > 1
    assert study.recommended.card.evidence.auc.value > 0.75


@pytest.mark.parametrize("seed", range(3))
def test_a_swarms_model_is_calibrated_whatever_setting_each_fold_found(make_cohort, seed):
    settings = Settings(("all",), classifiers=("lr",), tuner="pso", particles=3, iterations=1)
    model = run_study(make_cohort(1500, seed=seed), replace(settings, seed=seed)).recommended
    fresh = make_cohort(seed=9)
    truth = 1 / (1 + np.exp(-fresh.values[:, :2] @ [1.5, 1.0]))
    assert np.abs(risks(model, fresh) - truth).mean() < 0.04


@pytest.mark.parametrize("name", ["mlp", "knn", "rf"])
def test_a_classifier_fitted_on_a_sample_does_not_inflate_rare_risks(
    make_cohort, monkeypatch, name
):
    monkeypatch.setattr(trees, "_ROWS_FOR_FOREST", 3_000)
    cohort = make_cohort(12_000, 2, weights=(1.0,), intercept=-4.2)
    settings = Settings(("all",), classifiers=(name,), folds=2, repeats=1)
    model = run_study(cohort, settings).recommended
    assert risks(model, cohort).mean() == pytest.approx(cohort.events.mean(), rel=0.2)


def test_a_category_that_only_held_out_patients_had_is_unusual(make_cohort, file_order):
    cohort = make_cohort(columns=2)
    settings = Settings(("all",), classifiers=("lr",), always_hold_out=True)
    values = cohort.values.copy()
    values[:, 1] = values[:, 1] > 0
    values[split_rows(cohort, settings).held_out[0], 1] = 2
    grade = Measurement("x1", Kind.CATEGORY, levels=tuple(map(Level, "abc")))
    cohort = replace(cohort, measurements=(cohort.measurements[0], grade), values=values)
    model = run_study(cohort, settings).recommended
    statuses = [score_patient(model, [Answer("0"), Answer(level)]).status for level in "abc"]
    assert statuses == [Status.OK, Status.OK, Status.UNUSUAL]


@pytest.mark.parametrize("route", ["components", "all"])
def test_min_max_stores_nobodys_reading_and_bears_a_distant_origin(make_cohort, file_order, route):
    cohort = make_cohort()
    cohort.values[:, 2] += 1e13
    settings = Settings((route,), classifiers=("lr",), min_max=True)
    scaling = run_study(cohort, settings).recommended.predictor.steps[1]
    assert scaling.centre == pytest.approx(cohort.values.mean(axis=0))
    assert scaling.scale == pytest.approx(np.ptp(cohort.values, axis=0))


def test_offers_are_priced_by_their_tests_or_by_the_analysts_costs(small, make_cohort):
    assert [each.price for each in offers(small.recommended.card.study)] == [1, 2, 3, 4, 5, 6]
    priced = run_study(make_cohort(), replace(QUICK, costs=(("x0", 2.5), ("x1", 10))))
    assert [each.price for each in offers(priced.recommended.card.study)][:2] == [2.5, 12.5]


def test_progress_only_rises_and_a_cancel_stops_any_stage(make_cohort):
    cohort, updates = make_cohort(2500), []
    run_study(cohort, QUICK, Progress(updates.append))
    fractions = [each.fraction for each in updates]
    assert all(later >= earlier - 1e-9 for earlier, later in pairwise(fractions))
    assert any(each.partial for each in updates)
    for stage in {each.stage for each in updates}:
        progress = Progress(lambda update, at=stage: update.stage == at and progress.cancel())  # noqa: B023
        with pytest.raises(Cancelled):
            run_study(cohort, QUICK, progress)


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        ({"tau": "1.5"}, "cannot be 1.5"),
        ({"tau": "nan"}, "cannot be"),
        ({"folds": "2.5"}, "whole number"),
        ({"classifiers": "lr,cnn"}, 'none called "cnn"'),
        ({"classifiers": ""}, "nothing is chosen"),
        ({"relevance_weight": "0.5"}, "add up to 1.5"),
        ({"winner": "mean"}, "held-out"),
        ({"colour": "red"}, "no setting"),
    ],
)
def test_bad_settings_are_refused(texts, cause):
    with pytest.raises(InputError, match=cause):
        with_texts(Settings(), texts)
