"""Searches against mlxtend and scikit-learn, on the same folds."""

import numpy as np
import pytest
from mlxtend.feature_selection import ExhaustiveFeatureSelector, SequentialFeatureSelector
from scipy.stats import zscore
from sklearn.feature_selection import RFE
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_score

from hfsdr_core.errors import InputError
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.progress import Progress
from hfsdr_core.selection.elimination import elimination_penalty
from hfsdr_core.selection.registry import check_selector, make_selector
from hfsdr_core.selection.sample import Sample
from hfsdr_core.selection.subset_scores import SubsetScorer
from hfsdr_core.selection.wrappers import SHORTLIST


def logistic(penalty=1.0):
    return LogisticRegression(C=1 / penalty, solver="newton-cholesky", tol=1e-9)


def splits(fold_of):
    return list(PredefinedSplit(fold_of).split())


@pytest.mark.parametrize("table", ["usual", "separable", "rare", "outlier", "wide"])
def test_subset_scores_match_cross_validation(table, planted):
    values, events = planted(rows=120, columns=60 if table == "wide" else 8)
    if table == "separable":
        events = values[:, 1] > 0
    elif table == "rare":
        events = values[:, 1] + values[:, 4] > 2
    elif table == "outlier":
        values[0, 1] = 500
    values, rng = zscore(values), np.random.default_rng(0)
    scorer = SubsetScorer(
        Sample.of(values, Outcomes(events), np.arange(values.shape[1])), rng, Progress()
    )
    subsets = rng.random((4, values.shape[1])) < [[0.3], [0.5], [0.8], [1]]
    subsets[:, 1] = True
    folds = splits(scorer.fold_of)
    expected = [
        cross_val_score(
            logistic(), values[:, each], events, cv=folds, scoring="neg_log_loss"
        ).mean()
        for each in subsets
    ]
    assert scorer(subsets) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("name", ["forward", "backward"])
def test_sequential_searches_agree_with_mlxtend_at_every_size(name, tangled):
    ours = make_selector(name).fit(*tangled)
    peer = SequentialFeatureSelector(
        logistic(), "best", name == "forward", scoring="neg_log_loss", cv=splits(ours.fold_of_)
    ).fit(*tangled)
    for size, found in peer.subsets_.items():
        assert tuple(ours.subset(size)) == found["feature_idx"]
    assert tuple(ours.selected_) == peer.k_feature_idx_
    assert ours.score_ == pytest.approx(peer.k_score_, abs=1e-4)


@pytest.mark.parametrize(("scoring", "theirs"), [("log-loss", "neg_log_loss"), ("accuracy",) * 2])
def test_exhaustive_search_agrees_with_mlxtend(scoring, theirs, tangled):
    values, events = tangled[0][:, :5], tangled[1]
    ours = make_selector("exhaustive", scoring=scoring).fit(values, events)
    peer = ExhaustiveFeatureSelector(
        logistic(), 1, 5, print_progress=False, scoring=theirs, cv=splits(ours.fold_of_)
    ).fit(values, events)
    assert tuple(ours.selected_) == peer.best_idx_
    assert ours.score_ == pytest.approx(peer.best_score_, abs=1e-4)


def test_exhaustive_subsets_need_not_be_nested():
    rng = np.random.default_rng(0)
    shared, signal, noise = rng.normal(size=(3, 600))
    values = np.column_stack([signal + noise, 4 * shared + signal, shared])
    selector = make_selector("exhaustive").fit(values, signal > 0)
    assert (list(selector.subset(1)), list(selector.subset(2))) == ([0], [1, 2])


def test_exhaustive_search_of_a_long_table_has_a_first_round(planted):
    selector = make_selector("exhaustive").fit(*planted(rows=3_000, columns=12))
    assert "Every subset was tried on a sample of 1,000 rows" in str(selector.notes_[0])
    assert list(selector.subset(3)) == [1, 4, 6]


def test_exhaustive_search_refuses_a_wide_table(planted):
    check_selector("exhaustive", 15)
    with pytest.raises(InputError, match=r"too wide.*16 measurements"):
        make_selector("exhaustive").fit(*planted(columns=16))


def test_elimination_agrees_with_scikit_learn(tangled):
    peer = RFE(logistic(elimination_penalty(7)), n_features_to_select=1).fit(*tangled)
    assert list(make_selector("rfe").fit(*tangled).ranking_) == list(peer.ranking_.argsort())


def test_the_swarm_reaches_the_best_f1_and_reports_it_truly(tangled):
    values, events = tangled[0], ~tangled[1]
    assert events.mean() > 0.5  # so that F1 is taken at 0.5, as scikit-learn takes it
    swarm = make_selector("pso").fit(values, events)
    folds = splits(swarm.fold_of_)
    f1 = cross_val_score(logistic(), swarm.transform(values), events, cv=folds, scoring="f1")
    assert swarm.score_ == pytest.approx(f1.mean())
    sample = Sample.of(values, Outcomes(events), np.arange(7))
    scorer = SubsetScorer(sample, np.random.default_rng(0), Progress(), "f1", 10)
    every_subset = (np.arange(1, 128)[:, None] >> np.arange(7) & 1).astype(bool)
    assert swarm.score_ >= np.sort(scorer(every_subset))[-3]


@pytest.mark.parametrize("name", ["forward", "backward", "rfe", "hybrid"])
def test_a_wide_table_is_shortlisted_with_its_signal(name, planted):
    values, events = planted(rows=300, columns=150)
    selector = make_selector(name, size=3).fit(values[:, ::-1], events)
    assert list(selector.selected_) == [143, 145, 148]
    assert name == "rfe" or str(SHORTLIST) in str(selector.notes_[0])


@pytest.mark.parametrize("name", ["forward", "backward"])
def test_finishing_only_the_leading_trials_loses_nothing(name, planted, monkeypatch):
    table = planted(columns=24)
    quick = make_selector(name).fit(*table)
    monkeypatch.setattr("hfsdr_core.selection.wrappers._FINISHED", 24)
    assert list(quick.selected_) == list(make_selector(name).fit(*table).selected_)
