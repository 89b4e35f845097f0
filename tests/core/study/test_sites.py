"""The check at each site, where there are so many that they share searches."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.progress import Progress
from hfsdr_core.report.sites import method_words
from hfsdr_core.study.run import run_study
from hfsdr_core.study.settings import Settings
from hfsdr_core.study.sites import check_sites
from hfsdr_core.tables.context import Context, Sites

ROWS, SITES = 540, 6
PLACES = np.arange(ROWS) % SITES
QUICK = Settings(routes=("measurements",), classifiers=("additive",), folds=2)


def checked(cohort, settings):
    sites = Sites("site", False, tuple("ABCDEF"), PLACES)
    context = Context(None, np.arange(ROWS), None, (), (), (), sites)
    return check_sites(replace(cohort, context=context), settings, Progress())


def test_a_shared_search_gives_the_model_of_a_study_without_that_site_alone(make_cohort):
    cohort = make_cohort(rows=ROWS)
    check = checked(cohort, QUICK)
    assert check.searches == 4 and "chosen 4 times" in method_words(check)
    model = run_study(cohort.take(np.flatnonzero(PLACES != 0)), QUICK).recommended
    columns = [cohort.measurements.index(each) for each in model.measurements]
    risks, found = model.risks(cohort.values[PLACES == 0][:, columns]), check.results[0].figures
    assert found.auc.value == pytest.approx(roc_auc_score(cohort.events[PLACES == 0], risks))
    assert found.predicted == pytest.approx(risks.mean())


@pytest.mark.parametrize("route", ["measurements", "components", "all"])
def test_a_sites_own_outcomes_change_none_of_its_risks(make_cohort, route):
    cohort, settings = make_cohort(rows=ROWS), replace(QUICK, routes=(route,), classifiers=("gb",))
    reversed_there = replace(cohort, outcomes=Outcomes(cohort.events ^ (PLACES == 0)))
    (own, other, *_), (own_after, other_after, *_) = (
        checked(each, settings).judged for each in (cohort, reversed_there)
    )
    assert own_after.predicted == own.predicted
    assert own_after.auc.value == pytest.approx(1 - own.auc.value)
    assert other_after.predicted != other.predicted
