"""The additive model starts from what is known, and the data have the last word."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import integrate, stats

from hfsdr_core.additive.fit import fit_additive
from hfsdr_core.additive.prior import weigh_evidence
from hfsdr_core.evaluation.censoring import Censoring
from hfsdr_core.evaluation.follow_up import FollowUp
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.learning.encoding import Encoding
from hfsdr_core.learning.prior import prior_of
from hfsdr_core.learning.published_effects import borrowable, published_effects
from hfsdr_core.logistic import sigmoid
from hfsdr_core.model.equations.catalogue import equations
from hfsdr_core.model.equations.formula import read_rows
from hfsdr_core.model.file import load_model, save_model
from hfsdr_core.progress import Progress
from hfsdr_core.report import borrowing, brief
from hfsdr_core.schema.columns import Kind, Level, Measurement
from hfsdr_core.selection.hybrid import HybridSelector
from hfsdr_core.study.run import run_study
from hfsdr_core.study.settings import PRESETS, Settings


def number(quantity, unit):
    return Measurement(quantity or "marker", Kind.NUMBER, quantity=quantity, unit=unit)


def category(quantity, *levels):
    levels = tuple(map(Level, levels))
    return Measurement(quantity or "group", Kind.CATEGORY, quantity=quantity, levels=levels)


CLINIC = (
    number("age", "years"),
    number("systolic", "mmHg"),
    number("cholesterol", "mg/dL"),
    category("sex", "Mann", "Frau"),
    category("smoking", "nein", "ja"),
    number(None, None),
)
USUAL = np.array([0.07, 0.017, 0.004, -0.45, 0.6, 0])


def patients(rows, seed, slopes):
    random = np.random.default_rng(seed)
    values = random.normal([58, 135, 210, 0, 0, 0], [10, 19, 40, 1, 1, 1], (rows, 6))
    values[:, 3:5] = random.random((rows, 2)) < [0.5, 0.3]
    log_odds = (values - values.mean(axis=0)) @ slopes - 1.8
    return values, Outcomes(random.random(rows) < sigmoid(log_odds)), log_odds


def fitted(measurements, values, outcomes, borrow=True):
    encoding = Encoding.fit_fences(measurements, values)
    columns, prior = encoding.apply(values), prior_of(measurements, encoding, borrow=borrow)
    fit = fit_additive(columns, outcomes, encoding.source, Progress(), prior=prior)
    return fit.curves(np.arange(columns.shape[1])).log_odds(columns), fit


def errors(slopes, change=lambda outcomes, log_odds, seed: outcomes):
    """Return the mean squared error of the log-odds with the published effects, and without."""
    found = []
    for seed in range(12):
        values, outcomes, truth = patients(250, seed, slopes)
        outcomes = change(outcomes, truth, seed)
        fits = (fitted(CLINIC, values, outcomes, borrow)[0] for borrow in (True, False))
        found.append([np.var(each - truth) for each in fits])
    return np.mean(found, axis=0)


def test_a_small_cohort_gains_from_published_effects():
    borrowed, alone = errors(USUAL)
    assert borrowed < 0.6 * alone


def test_so_does_one_with_follow_up():
    def followed(_, log_odds, seed):
        random = np.random.default_rng(seed)
        times = np.array(
            [
                random.uniform(0.3, 2, len(log_odds)),
                random.exponential(1 / np.logaddexp(0, log_odds)),
            ]
        )
        follow_up = FollowUp(np.ceil(1000 * times.min(axis=0)).astype(int), times.argmin(axis=0))
        return Outcomes.at_horizon(Censoring(follow_up, 1000)).for_fitting()

    borrowed, alone = errors(USUAL, followed)
    assert borrowed < 0.7 * alone


@pytest.mark.parametrize("marker", [0, 0.8])
def test_noise_and_an_unrelated_outcome_ignore_them(marker):
    borrowed, alone = errors(np.array([0, 0, 0, 0, 0, marker]))
    assert borrowed < 1.1 * alone


def test_the_data_overrule_a_published_direction():
    values, outcomes, _ = patients(1500, 0, USUAL * [1, -1, 1, 1, 1, 1])
    log_odds, _ = fitted(CLINIC, values, outcomes)
    slopes = np.linalg.lstsq(np.column_stack([values, np.ones(len(values))]), log_odds)[0]
    assert slopes[1] == pytest.approx(-0.017, abs=0.006)


@pytest.mark.parametrize(("score", "precision"), [(0, 4), (3, 4), (-2, 30), (25, 30)])
def test_the_multiple_is_the_posterior_of_the_two_models(score, precision):
    def moment(power):
        def density(m):
            return (
                m**power * stats.norm.pdf(m, 0.9, 0.35) * np.exp(score * m - precision * m**2 / 2)
            )

        return integrate.quad(density, -3, 5)[0]

    holds, first, second = (moment(power) / (1 + moment(0)) for power in range(3))
    assert weigh_evidence(score, precision) == pytest.approx((holds, first, second - first**2))


def test_the_effects_are_those_of_the_built_in_equations():
    def mean(table, term, **wanted):
        rows = [each for each in read_rows(table) if wanted.items() <= each.items()]
        return np.mean([float(each["value"]) for each in rows if each["term"] == term])

    effects = published_effects()
    terms = {"age": ("age", 5), "systolic": ("sbp", 20), "cholesterol": ("total_chol", 1)}
    terms |= {"hdl": ("hdl", 0.5), "smoking": ("smoker", 1), "diabetes": ("diabetes", 1)}
    for quantity, (term, scale) in terms.items():
        stated = effects[quantity].slope or effects[quantity].yes
        assert stated == pytest.approx(mean("score2", term, model="score2") / scale, rel=0.01)
    assert effects["bmi"].slope == pytest.approx(mean("who", "bmi", model="nonlab"), rel=0.01)
    treated = mean("prevent", "bp_treated", model="base", outcome="cvd", years="10")
    assert effects["pressure_treatment"].yes == pytest.approx(treated, rel=0.01)
    families = {equations()[each.equation].family for each in effects.values()}
    assert families == {"SCORE2", "WHO 2019", "PREVENT"}


def test_an_effect_follows_the_unit_and_the_words_and_is_never_counted_twice():
    table = (
        number("cholesterol", "mg/dL"),
        number("ldl", "mg/dL"),
        number("systolic", "mmHg"),
        number("systolic", "mmHg"),
        category("smoking", "Ex-fumador", "Fumador actual", "Nunca"),
        category("sex", "1", "2"),
        category("female", "0", "1"),
        number("age", None),
    )
    found = borrowable(table)
    assert set(found) == {0, 2, 3, 4, 6}
    assert np.interp(38.67, found[0].values, found[0].log_odds) == pytest.approx(0.123, rel=0.01)
    assert np.interp(20, found[2].values, found[2].log_odds) == pytest.approx(0.148)
    assert (found[4].log_odds > 0).tolist() == [False, True, False]
    assert (found[6].log_odds > 0).tolist() == [True, False]
    assert not borrowable((number("age", "years"), category("sex", "F", "M")))


def test_a_model_says_what_it_borrowed_unless_that_is_turned_off(make_cohort, tmp_path):
    values, outcomes, _ = patients(300, 0, USUAL)
    cohort = replace(make_cohort(300), measurements=CLINIC, values=values, outcomes=outcomes)
    settings = Settings(routes=("measurements",), classifiers=("additive",), folds=3)
    save_model(run_study(cohort, settings).recommended, tmp_path / "model.hfsdr")
    card = load_model(tmp_path / "model.hfsdr").card
    assert any("published in SCORE2. They were taken at" in each for each in brief.findings(card))
    assert "Eur Heart J" in borrowing.sources(card)[0]
    assert not run_study(
        cohort, replace(settings, borrow=False)
    ).recommended.card.appraisal.borrowing
    assert not PRESETS["paper"].settings.borrow


@pytest.mark.parametrize(
    ("effects", "share"), [((-0.6, -0.2, 0.2, 0.6), 0.8), ((1, -1, 1, -1), 1.2)]
)
def test_grades_gain_from_their_order_and_codes_in_no_order_lose_little(effects, share):
    def error(levels, seed):
        random = np.random.default_rng(seed)
        grades = random.integers(4, size=(400, 1))
        truth = np.array(effects)[grades[:, 0]]
        outcomes = Outcomes(random.random(400) < sigmoid(truth))
        return np.var(fitted((category(None, *levels),), grades * 1.0, outcomes)[0] - truth)

    graded, named = (
        np.mean([error(each, seed) for seed in range(20)]) for each in ("1234", "abcd")
    )
    assert graded < share * named


@pytest.mark.parametrize(("quantity", "graded"), [("cholesterol", True), ("chest_pain", False)])
def test_codes_that_are_known_to_name_kinds_have_no_order(quantity, graded):
    table = (category(quantity, *"123"),)
    encoding = Encoding.fit_fences(table, np.arange(3.0)[:, None])
    assert bool(prior_of(table, encoding, borrow=False).grades) == graded


def test_a_hundred_centres_are_kept_and_shrunk_as_well_as_by_their_true_spread():
    random = np.random.default_rng(0)
    values, _, log_odds = patients(3000, 0, USUAL)
    centres, effects = random.integers(100, size=3000), random.normal(0, 0.7, 100)
    log_odds += effects[centres] + 1
    outcomes = Outcomes(random.random(3000) < sigmoid(log_odds))
    table = (*CLINIC, category(None, *map(str, range(120, 220))))
    values = np.column_stack([values, centres])
    encoding = Encoding.fit_fences(table, values)
    assert (
        6 in HybridSelector(groups=encoding.source).fit(encoding.apply(values), outcomes).selected_
    )
    # With the spread known, 30 patients in a centre leave a variance of 1 / (1 / 0.49 + 30 * 0.18).
    assert np.var(fitted(table, values, outcomes)[0] - log_odds) < 1.25 / (1 / 0.49 + 30 * 0.18)
