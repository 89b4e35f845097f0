"""Interactions come only where they earn it, and all that is said of the model stays true."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from hfsdr_core.errors import InputError
from hfsdr_core.learning.steps import Calibration
from hfsdr_core.logistic import sigmoid
from hfsdr_core.model.file import load_model, save_model
from hfsdr_core.progress import Progress
from hfsdr_core.report import brief
from hfsdr_core.report.points_chart import points_chart
from hfsdr_core.scoring.blanks import open_range, plausible_values
from hfsdr_core.scoring.explanation.effects import typical_patient
from hfsdr_core.study.run import run_study
from hfsdr_core.study.settings import Settings

SETTINGS = Settings(routes=("measurements",), classifiers=("additive",), folds=2)


def additive(x):
    return x[:, 0] + 0.8 * x[:, 1] + 0.5 * x[:, 2]


def interacting(x):
    return additive(x) - 0.35 * x[:, 0] * x[:, 1]


@pytest.fixture(scope="module")
def cohort(make_cohort):
    return make_cohort(8000, 4, truth=interacting)


@pytest.fixture(scope="module")
def model(cohort, tmp_path_factory):
    path = tmp_path_factory.mktemp("interactions") / "model.hfsdr"
    save_model(run_study(cohort, SETTINGS).recommended, path)
    return load_model(path)


def test_a_true_interaction_is_found_unless_it_is_turned_off(cohort, model):
    plain = run_study(cohort, replace(SETTINGS, interactions=False)).recommended
    new = np.random.default_rng(1).normal(size=(2000, 3))
    ours, theirs = (np.var(m.risks(new) - sigmoid(interacting(new))) for m in (model, plain))
    assert ours < 0.4 * theirs
    assert {"x0", "x1"} <= set(model.card.appraisal.interacting)
    assert points_chart(plain)


@pytest.mark.parametrize("seed", range(3))
def test_an_additive_truth_gets_none(make_cohort, seed):
    model = run_study(make_cohort(3000, 4, truth=additive, seed=seed), SETTINGS).recommended
    assert not model.predictor.interactions


def test_no_effect_is_reversed_even_where_the_truth_is(model):
    steps = np.linspace(-5, 5, 21)
    grid = model.predictor.log_odds(np.array(list(product(steps, repeat=3)))).reshape(21, 21, 21)
    assert min(np.diff(grid, axis=axis).min() for axis in range(3)) > -1e-9


def test_the_range_of_two_blanks_holds_every_way_to_fill_them(model):
    patient = np.array([[np.nan, np.nan, 0.7]])
    found = open_range(model, patient, np.isnan(patient), model.risks(patient), Progress())
    fillings = product(*map(plausible_values, model.card.inputs[:2]), [0.7])
    risks = model.risks(np.array(list(fillings)))
    assert (found.low[0], found.high[0]) == pytest.approx((risks.min(), risks.max()))


def test_the_formula_gives_the_log_odds_even_after_recalibration(model):
    predictor = model.predictor.recalibrated(Calibration(np.array([0.4, 0.7])))
    formula, patients = predictor.formula(), np.random.default_rng(0).normal(size=(20, 3))
    parts = {
        term.source: weight * np.interp(patients[:, term.source], *np.array(term.curve).T)
        for term, (weight,) in zip(formula.terms, formula.weights, strict=True)
    }
    products = (p.weight * np.prod([parts[at] for at in p.sources], 0) for p in formula.products)
    worked = formula.constants[0] + sum(parts.values()) + sum(products)
    assert worked == pytest.approx(predictor.log_odds(patients))


def test_an_odds_ratio_is_the_typical_patients(model):
    for at, effect in enumerate(model.card.appraisal.effects):
        pair = np.tile(typical_patient(model), (2, 1))
        pair[:, at] = effect.reference, effect.compared
        ratio, truth = effect.odds_ratio, np.exp(np.diff(interacting(pair))[0])
        assert ratio.value == pytest.approx(np.exp(np.diff(model.predictor.log_odds(pair))[0]))
        assert ratio.low < truth < ratio.high
    assert len(model.card.appraisal.effects) == 3


def test_the_summary_says_why_there_is_no_points_chart(model):
    assert any("depend on each other" in each for each in brief.findings(model.card))
    with pytest.raises(InputError, match="interactions=false"):
        points_chart(model)
