"""The contract, for every entry of the registry."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

from hfsdr_core.errors import InputError
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.progress import Cancelled, Progress
from hfsdr_core.selection.estimators import as_estimator
from hfsdr_core.selection.hybrid import RelevanceFilter
from hfsdr_core.selection.registry import SELECTORS, check_selector, make_selector

every_selector = pytest.mark.parametrize("name", SELECTORS)


def passes_estimator_checks(selector):
    results = check_estimator(selector, on_skip=None)
    return sum(result["status"] == "passed" for result in results) > 40


@every_selector
def test_passes_the_estimator_checks(name):
    assert passes_estimator_checks(make_selector(name))


@pytest.mark.parametrize(
    "stage", [as_estimator(RelevanceFilter), make_selector("hybrid", by_objective=True)]
)
def test_the_hybrid_stages_pass_the_estimator_checks(stage):
    assert passes_estimator_checks(stage)


@every_selector
def test_finds_a_planted_signal(name, planted):
    values, events = planted(rows=1200)
    own = set(make_selector(name).fit(values, events).selected_)
    if name.startswith("moga"):
        assert own & {1, 4, 6}
    else:
        assert own >= {1, 4, 6}
    # IA+LS sees the outcome only as a narrower spread, and its LS pulls the other way.
    if name not in ("none", "moga-ia-ls"):
        assert list(make_selector(name, size=3).fit(values, events).selected_) == [1, 4, 6]


@every_selector
def test_keeps_a_category_whole_and_drops_a_constant(name):
    rng = np.random.default_rng(1)
    level = rng.integers(3, size=300)
    events = np.where(rng.random(300) < 0.9, level == 2, rng.random(300) < 0.5)
    one_hot = np.eye(3)[level]
    values = np.column_stack(
        [one_hot[:, 0], np.ones(300), rng.normal(size=(300, 2)), one_hot[:, 1:]]
    )
    selector = make_selector(name, groups=[3, 0, 1, 2, 3, 3]).fit(values, events)
    support = selector.get_support()
    assert support[0] == support[4] == support[5]
    assert support[0] or name == "moga-ia-ls"
    assert 0 not in selector.ranking_
    for size in range(1, len(selector.ranking_) + 1):
        assert len(set(selector.subset(size))) == size


@every_selector
@pytest.mark.parametrize("table", ["noise", "constant", "twins", "separable", "one event"])
def test_never_selects_nothing(name, table):
    rng = np.random.default_rng(2)
    values, events = rng.normal(size=(40, 3)), np.arange(40) % 2 == 0
    if table == "constant":
        values[:] = 7.0
    elif table == "twins":
        values[:, 1:] = values[:, :1]
    elif table == "separable":
        values[:, 1] = events
    elif table == "one event":
        events = np.arange(40) == 0
    selector = make_selector(name).fit(values, events)
    assert selector.transform(values).shape[1] >= 1
    if table == "separable":
        assert 1 in selector.selected_


@every_selector
def test_units_and_threads_change_nothing(name, planted):
    values, events = planted(rows=150)
    tables = [values, values * 2.0 ** np.arange(-8, 8, 2), values]
    with ThreadPoolExecutor(3) as pool:
        fits = pool.map(lambda table: make_selector(name).fit(table, events), tables)
    assert len({tuple(fit.ranking_) for fit in fits}) == 1


@pytest.mark.parametrize(
    "name", ["hybrid", "rfe", "relieff", "forward", "exhaustive", "lasso", "pso", "moga"]
)
def test_a_search_can_be_cancelled_midway(name, planted):
    class CancelsLater(Progress):
        checks = 0

        def check(self):
            self.checks += 1
            if self.checks == 4:
                self.cancel()
            super().check()

    with pytest.raises(Cancelled):
        make_selector(name).fit(*planted(), CancelsLater())


@pytest.mark.parametrize("name", ["relieff", "forward", "pso", "moga"])
def test_says_when_it_works_on_a_sample(name, planted):
    selector = make_selector(name, size=3).fit(*planted(rows=21_000))
    assert "on a sample of" in str(selector.notes_[0])
    assert list(selector.selected_) == [1, 4, 6]


def test_a_sample_keeps_enough_of_a_rare_class():
    rng = np.random.default_rng(0)
    rare, usual = np.arange(10_000) < 60, np.arange(10_000) < 3_000
    assert rare[Outcomes(rare).sample_rows(1_000, rng)].sum() == 60
    rows = Outcomes(usual).sample_rows(1_000, rng)
    assert (len(set(rows)), usual[rows].sum()) == (1_000, 300)


def test_folds_share_out_both_classes():
    events = np.arange(103) < 21
    fold_of = Outcomes(events).folds(5, np.random.default_rng(0))
    assert np.ptp(np.bincount(fold_of)) == np.ptp(np.bincount(fold_of, events)) == 1


def test_refuses_an_unknown_name_and_three_classes(planted):
    with pytest.raises(InputError, match="relieff"):
        check_selector("relief", 5)
    with pytest.raises(ValueError, match="two classes"):
        make_selector("anova").fit(planted(rows=30)[0], np.arange(30) % 3)
