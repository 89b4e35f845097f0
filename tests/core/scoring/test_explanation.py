import warnings
from dataclasses import replace

import numpy as np
import pytest

from hfsdr_core.scoring.explanation import shapley
from hfsdr_core.scoring.explanation.effects import mean_curves
from hfsdr_core.scoring.explanation.shapley import background, curve, explain
from hfsdr_core.scoring.typical import typical_person
from tests.clinic import clinic_model

PATIENT = np.array([24000, 160, 90, 190, 95, 31, 1.0])


def test_shares_agree_with_the_shap_library():
    with warnings.catch_warnings(action="ignore"):
        import shap
    model = clinic_model("xgb")
    # With so few inputs it tries every coalition, and so is exact.
    reference = shap.KernelExplainer(model.risks, typical_person(model, PATIENT)[None])
    ours = explain(model, PATIENT)
    assert ours.exact
    assert ours.shares == pytest.approx(reference.shap_values(PATIENT, l1_reg=False), abs=1e-7)
    assert ours.baseline == pytest.approx(reference.expected_value, abs=1e-7)


def test_sampled_shares_add_up_and_are_close_to_the_exact_ones(monkeypatch):
    model = clinic_model("xgb")
    exact = explain(model, PATIENT)
    monkeypatch.setattr(shapley, "_CELLS", 7 * 56)
    sampled = explain(model, PATIENT)
    assert not sampled.exact
    assert sampled.baseline + sampled.shares.sum() == pytest.approx(model.risks(PATIENT[None])[0])
    assert sampled.shares == pytest.approx(exact.shares, abs=0.03)


def test_the_background_is_spread_as_the_training_patients_were():
    made_up = background(clinic_model(), 400)
    assert made_up[:, 1].mean() == pytest.approx(135, abs=3)
    assert made_up[:, 1].std() == pytest.approx(15, abs=3)
    assert made_up[:, 6].mean() == pytest.approx(0.3, abs=0.07)
    # The two pressures go together in real patients, and not here.
    assert abs(np.corrcoef(made_up[:, 1], made_up[:, 2])[0, 1]) < 0.2


def test_the_curve_reaches_the_patient_even_beyond_the_usual_values():
    model, patient = clinic_model(), PATIENT + np.array([0, 50, 0, 0, 0, 0, 0])
    line = curve(model, patient, 1)
    assert (line.values[-1], line.risks[-1]) == pytest.approx((210, model.risks(patient[None])[0]))
    assert (np.diff(line.risks) >= 0).all() and line.risks[0] < line.risks[-1]


def test_a_treatment_has_no_curve():
    model = clinic_model("lr")
    *others, last = model.card.inputs
    statin = replace(last, measurement=replace(last.measurement, quantity="statin"))
    assert {*mean_curves(model, 20)[0]} == {*range(len(others) + 1)}
    assert {*mean_curves(model.changed(inputs=(*others, statin)), 20)[0]} == {*range(len(others))}
