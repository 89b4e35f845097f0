"""The default model as a clinician would try it, on made-up tables whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, logit
from scipy.stats import chi2_contingency
from scipy.stats.contingency import crosstab
from sklearn.metrics import roc_auc_score

from hfsdr_core.additive.shape import count_turns
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.learning.classifiers import CLASSIFIERS
from hfsdr_core.learning.steps import Calibration, Step
from hfsdr_core.model.predictor import Predictor
from hfsdr_core.model.record import Candidate
from hfsdr_core.model.wording import needs_words, selection_words
from hfsdr_core.progress import Progress
from hfsdr_core.schema.columns import Kind, Level, Measurement
from hfsdr_core.schema.derivation import Derivation, Formula
from hfsdr_core.study.believable_shape import has_believable_shape
from hfsdr_core.study.run import run_study
from hfsdr_core.study.settings import Settings

ADDITIVE = Settings(("measurements",), classifiers=("additive",), folds=2)


@pytest.fixture
def table(make_cohort):
    def make(columns, log_odds, seed=0, **quantities):
        values = np.column_stack(list(columns.values())).astype(float)
        measurements = tuple(
            Measurement(name, Kind.CATEGORY, levels=(Level("no"), Level("yes")))
            if column.dtype == bool
            else Measurement(name, Kind.NUMBER, quantity=quantities.get(name))
            for name, column in columns.items()
        )
        events = np.random.default_rng([seed, 1]).random(len(values)) < expit(log_odds)
        blank = make_cohort(len(values))
        return replace(blank, measurements=measurements, values=values, outcomes=Outcomes(events))

    return make


def inputs(model):
    return [each.name for each in model.measurements]


def risks(model, cohort, values=None):
    names = [each.name for each in cohort.measurements]
    values = cohort.values if values is None else values
    return model.risks(values[:, [names.index(name) for name in inputs(model)]])


def curve(model, cohort, column, points):
    values = np.tile(np.nanmedian(cohort.values, axis=0), (len(points), 1))
    values[:, column] = points
    return logit(risks(model, cohort, values))


@pytest.mark.parametrize("seed", range(8))
def test_a_curve_turns_at_most_once_never_leaps_and_is_level_beyond_the_data(table, seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.choice([80, 300, 2000]))
    a, b, c = rng.normal(size=(3, rows))
    columns = {"wavy": a, "skewed": np.exp(b), "counts": rng.poisson(1.5, rows) * (c > 0)}
    cohort = table(columns, np.sin(3 * a) + rng.normal() * b**2 / 2 + 0.3 * columns["counts"], seed)
    cohort.values[rng.random(cohort.values.shape) < 0.1] = np.nan
    model = run_study(cohort, replace(ADDITIVE, routes=("all",))).recommended
    for at, readings in enumerate(cohort.values.T):
        low, high = np.nanmin(readings), np.nanmax(readings)
        span = high - low
        heights = curve(model, cohort, at, np.linspace(low - span, high + span, 6001))
        assert count_turns(heights) <= 1
        assert np.abs(np.diff(heights)).max() < 0.15
        assert np.ptp(heights[:1800]) == np.ptp(heights[-1800:]) == 0


def test_a_true_u_is_found_and_a_line_stays_one(table):
    u, line = np.random.default_rng(0).normal(size=(2, 3000))
    cohort = table({"u": u, "line": line}, 0.5 * u**2 + line - 1)
    model, points = run_study(cohort, ADDITIVE).recommended, np.linspace(-1.8, 1.8, 19)
    for at, truth in enumerate([0.5 * points**2, points]):
        assert np.std(curve(model, cohort, at, points) - truth) < 0.15


def test_the_contributions_add_up_to_the_log_odds_and_a_blank_adds_nothing(table):
    a, b = np.random.default_rng(0).normal(size=(2, 400))
    cohort = table({"a": np.exp(a), "b": b > 0}, a + (b > 0))
    predictor = run_study(cohort, ADDITIVE).recommended.predictor
    values = np.vstack([cohort.values, [np.nan, np.nan]])
    parts, log_odds = predictor.contributions(values), logit(predictor.risks(values))
    assert parts.sum(axis=1) == pytest.approx(log_odds - log_odds[-1])
    assert not parts[-1].any()


@pytest.mark.parametrize("route", ["all", "components"])
def test_no_classifier_learns_who_was_tested(table, route):
    rng = np.random.default_rng(0)
    age, twin, noise = rng.normal(size=(3, 4000))
    # The reading tells nothing. But one that is filled in will not fit its twin.
    cohort = table({"age": age, "twin": twin, "test": twin + 0.05 * noise}, 0.7 * age - 0.5)
    cohort.values[rng.random(4000) < np.where(cohort.events, 0.15, 0.85), 2] = np.nan
    everyone = tuple(CLASSIFIERS)
    settings = Settings((route,), classifiers=everyone, folds=2, shaped=False, tau=1.0, size=3)
    board = run_study(cohort, settings).recommended.card.study.leaderboard
    gains = {row.candidate.classifier: row.auc - roc_auc_score(cohort.events, age) for row in board}
    assert set(gains) == set(everyone)
    # Knowing who was tested would add 0.2.
    assert {name: gain for name, gain in gains.items() if gain > 0.03} == {}


def test_trees_only_rise_where_the_additive_model_does(table):
    x, noise = np.random.default_rng(0).normal(size=(2, 600))
    cohort, points = table({"x": x, "noise": noise}, x), np.linspace(-3, 3, 200)
    for shaped in (True, False):
        settings = Settings(("all",), classifiers=("gb", "rf", "xgb"), folds=2, shaped=shaped)
        study = run_study(cohort, settings)
        models = [
            study.model(Candidate("all", "none", None, each)) for each in settings.classifiers
        ]
        assert all(np.diff(curve(each, cohort, 0, points)).min() >= 0 for each in models) == shaped


@pytest.mark.parametrize(
    ("shape", "truth", "believable"),
    [
        (lambda x: 3 * x, lambda x: 3 * x, True),
        (lambda x: x**2, lambda x: x**2, True),
        (lambda x: np.sin(4 * x), lambda x: np.sin(4 * x), False),
        (lambda x: 2.0 * (x > 0), lambda x: 2.0 * (x > 0), True),
        (lambda x: 2.0 * (x > 0), lambda x: x, False),
    ],
)
def test_the_shape_test_allows_one_turn_and_only_a_leap_that_is_real(shape, truth, believable):
    class Given(Step):
        def apply(self, features):
            return shape(features[:, 0]) - 1

    rng = np.random.default_rng(0)
    x = rng.normal(size=(20_000, 1))
    outcomes = Outcomes(rng.random(len(x)) < expit(truth(x[:, 0]) - 1))
    predictor = Predictor((Given(), Calibration(np.array([0.0, 1.0]))))
    assert has_believable_shape(predictor, x, outcomes, [0], Progress()) == believable


def test_a_model_that_finds_an_interaction_clearly_beats_the_additive_one(table):
    a, b = np.random.default_rng(0).normal(size=(2, 800))
    study = run_study(table({"a": a, "b": b}, 2 * a * b), Settings(folds=3))
    assert study.recommended.card.study.chosen.candidate.classifier != "additive"
    assert study.recommended.card.evidence.auc.value > 0.75


@pytest.mark.parametrize("width", [4, 62])
def test_the_few_on_dialysis_keep_risks_of_the_right_size(table, width):
    rng = np.random.default_rng(1)
    columns = {f"x{at}": rng.normal(size=6000) for at in range(width)}
    dialysis = rng.random(6000) < 0.01
    truth = 3 * columns["x0"] + 2 * columns["x1"] + 2 * dialysis - 2
    cohort = table(columns | {"dialysis": dialysis}, truth)
    model = run_study(cohort, ADDITIVE).recommended
    assert "dialysis" in inputs(model)
    assert risks(model, cohort)[dialysis].mean() == pytest.approx(
        expit(truth[dialysis]).mean(), abs=0.1
    )
    if width == 4:
        assert "group of patients" in selection_words(model.card.study, {})["dialysis"]


@pytest.mark.parametrize("noise", [0.02, 0.15])
@pytest.mark.parametrize(("cheap", "dear"), ["ab", "ba"])
def test_of_two_tests_that_tell_the_same_the_cheap_one_is_kept(table, noise, cheap, dear):
    truth, other, *errors = np.random.default_rng(0).normal(size=(4, 1500))
    twins = {name: truth + noise * error for name, error in zip("ab", errors, strict=True)}
    cohort = table(twins | {"other": other}, truth + other)
    model = run_study(cohort, replace(ADDITIVE, costs=((cheap, 3), (dear, 40)))).recommended
    assert inputs(model) == [cheap, "other"]
    assert selection_words(model.card.study, {}) == {
        dear: f"Left out: {cheap} tells much the same, and costs less."
    }


def test_a_factor_that_only_adds_little_is_not_said_to_be_unrelated(table):
    age, error, noise = np.random.default_rng(0).normal(size=(3, 1500))
    cohort = table({"age": age, "echo": age + error > 0.8, "noise": noise}, 1.2 * age)
    cohort.values[220:, 1] = np.nan
    counts = crosstab(cohort.values[:220, 1], cohort.events[:220]).count
    assert chi2_contingency(counts).pvalue < 0.01
    words = selection_words(run_study(cohort, ADDITIVE).recommended.card.study, {})
    assert "goes with the outcome" in words["echo"] and "could be chance" in words["noise"]


def test_a_question_is_cheaper_than_a_test_unless_the_analyst_says_otherwise(table):
    age, error, other = np.random.default_rng(0).normal(size=(3, 1500))
    cohort = table(
        {"marker": age + 0.1 * error, "age": age, "other": other}, age + other, age="age"
    )
    model = run_study(cohort, ADDITIVE).recommended
    assert inputs(model) == ["age", "other"]
    assert "1 question and 1 test" in needs_words(model.card)
    dear_age = replace(ADDITIVE, costs=(("age", 100),))
    assert inputs(run_study(cohort, dear_age).recommended) == ["marker", "other"]


def test_the_items_of_one_list_cost_one_answer(table):
    flags = np.random.default_rng(0).random((2, 600)) < 0.4
    listed = Measurement("diagnoses", Kind.TEXT)
    made = tuple(Derivation(Formula.ITEM, name, (listed,), name) for name in ("I10", "E11"))
    cohort = table({"I10": flags[0], "E11": flags[1]}, 2.0 * flags.sum(axis=0) - 2)
    card = run_study(replace(cohort, derivations=made), ADDITIVE).recommended.card
    assert (len(card.inputs), card.study.chosen.cost) == (2, 1)
    assert "1 question." in needs_words(card)


@pytest.mark.parametrize("classifier", ["additive", "rf"])
def test_the_same_patients_give_the_same_model_in_any_order(table, classifier):
    rng = np.random.default_rng(0)
    a, b, c = rng.normal(size=(3, 300))
    cohort = table({"a": a.round(1), "b": np.exp(b), "c": c > 0, "copy": a.round(1)}, a + b)
    cohort.values[rng.random(300) < 0.2, 1] = np.nan
    patients = rng.integers(200, size=300)
    cohort = replace(cohort, outcomes=Outcomes(cohort.events, patients))
    rows, columns = rng.permutation(300), [3, 1, 2, 0]
    shuffled = replace(
        cohort,
        measurements=tuple(cohort.measurements[at] for at in columns),
        values=cohort.values[rows][:, columns],
        outcomes=Outcomes(cohort.events[rows], rng.permutation(200)[patients[rows]]),
    )
    settings = replace(ADDITIVE, classifiers=(classifier,), folds=3)
    one, other = (run_study(each, settings).recommended for each in (cohort, shuffled))
    assert risks(one, cohort) == pytest.approx(risks(other, cohort), abs=1e-9)
    assert one.card.evidence.auc.value == pytest.approx(other.card.evidence.auc.value, abs=1e-9)


def test_a_case_control_sample_is_corrected_to_the_true_prevalence(table):
    x = np.random.default_rng(0).normal(size=20_000)
    everyone = table({"x": x}, x - 3.3)
    ill, well = np.flatnonzero(everyone.events), np.flatnonzero(~everyone.events)
    rows, true = np.concatenate([ill[:800], well[:800]]), everyone.outcomes.prevalence
    sample = replace(everyone, values=everyone.values[rows], outcomes=everyone.outcomes[rows])
    model = run_study(sample, replace(ADDITIVE, prevalence=true)).recommended
    card, found = model.card, risks(model, everyone)
    assert found.mean() == pytest.approx(true, rel=0.08)
    assert (card.threshold, card.evidence.predicted) == pytest.approx((true, true), rel=0.08)
    precision = everyone.events[found >= card.threshold].mean()
    assert card.evidence.at(card.threshold).precision.value == pytest.approx(precision, rel=0.15)


def test_a_rare_outcome_is_learnt_from_a_sample_and_judged_on_everyone(table):
    x, noise = np.random.default_rng(0).normal(size=(2, 60_000))
    cohort = table({"x": x, "noise": noise}, x - 6)
    model = run_study(cohort, ADDITIVE).recommended
    evidence = model.card.evidence
    assert (model.card.study.sampled_rows < 11_000, evidence.rows) == (True, 60_000)
    assert risks(model, cohort).mean() == pytest.approx(cohort.events.mean(), rel=0.05)
    assert evidence.predicted == pytest.approx(evidence.observed.value, rel=0.05)
    assert evidence.auc.low < 0.76 < evidence.auc.high
