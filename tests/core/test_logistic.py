import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.linear_model import LogisticRegression

from hfsdr_core.logistic import fit_logistic


@pytest.mark.parametrize("penalty", [0.01, 1, 100])
def test_agrees_with_scikit_learn(make_cohort, penalty):
    cohort = make_cohort(intercept=-2)
    ours = fit_logistic(cohort.values, cohort.events, penalty)
    theirs = LogisticRegression(C=1 / penalty, tol=1e-10).fit(cohort.values, cohort.events)
    assert ours.coefficients == pytest.approx([*theirs.intercept_, *theirs.coef_[0]], abs=1e-4)


def test_weights_offset_and_covariance_agree_with_statsmodels(make_cohort):
    cohort = make_cohort()
    features, offset, weights = cohort.values[:, :2], cohort.values[:, 2], 1.0 + np.arange(300) % 3
    ours = fit_logistic(features, cohort.events, 0, offset=offset, row_weights=weights)
    theirs = sm.GLM(
        cohort.events.astype(float),
        sm.add_constant(features),
        sm.families.Binomial(),
        offset=offset,
        freq_weights=weights,
    ).fit()
    assert ours.coefficients == pytest.approx(theirs.params, abs=1e-5)
    assert np.linalg.inv(ours.information) == pytest.approx(theirs.cov_params(), rel=0.01)


def test_converges_from_a_bad_start(make_cohort):
    cohort = make_cohort()
    far = fit_logistic(cohort.values, cohort.events, start=np.full(7, -30.0))
    assert far.coefficients == pytest.approx(
        fit_logistic(cohort.values, cohort.events).coefficients, abs=1e-4
    )
