"""A reader who has only the printed formula must get the app's risks."""

import re
from dataclasses import replace

import numpy as np
import pytest

from hfsdr_core.logistic import sigmoid
from hfsdr_core.report.formula import written_formula
from hfsdr_core.schema.columns import Kind, Level, Measurement
from hfsdr_core.study.run import run_study
from hfsdr_core.study.settings import Settings


def number(text):
    return float(text.replace("−", "-"))


def term_by_hand(written, value):
    if np.isnan(value):
        return 0
    if written.is_curve:
        return np.interp(value, *np.array([list(map(number, pair)) for pair in written.table]).T)
    if written.table:
        return number(dict(written.table)["abc"[int(value)]])
    slope, sign, centre = re.match(r"(\S+) × \(value (.) (\S+)\)", written.rule).groups()
    for side, fence in re.findall(r"value (below|above) (\S+) as", written.rule):
        value = (max if side == "below" else min)(value, number(fence))
    return number(slope) * (value + number(sign + centre))


def by_hand(formula, patient):
    pairs = zip(formula.inputs, patient, strict=True)
    terms = {each.name: term_by_hand(each, value) for each, value in pairs}
    products = (number(factor) * terms[a] * terms[b] for a, b, factor in formula.interactions)
    return sigmoid(number(formula.constant) + sum(terms.values()) + sum(products))


@pytest.mark.parametrize("route", ["all", "components"])
def test_the_printed_formula_gives_the_models_risks_on_skewed_data(make_cohort, route):
    cohort = make_cohort(600, 4)
    values = cohort.values
    values[:, 0], values[:, 1] = np.exp(1.3 * values[:, 0]), np.digitize(values[:, 1], [-0.5, 0.7])
    values[::17, :2] = np.nan
    grade = Measurement("x1", Kind.CATEGORY, levels=tuple(map(Level, "abc")))
    cohort = replace(cohort, measurements=(cohort.measurements[0], grade, *cohort.measurements[2:]))
    model = run_study(cohort, Settings(routes=(route,), classifiers=("lr",))).recommended
    patients = np.vstack([values, [80, 1, -40, 40]])[:, : len(model.measurements)]
    assert np.nanmax(values[:, 0]) > model.predictor.formula().terms[0].high
    formula = written_formula(model)
    worked = [by_hand(formula, patient) for patient in patients]
    assert worked == pytest.approx(model.risks(patients), abs=1.1e-4)


def test_the_printed_curves_and_interactions_give_the_models_risks(make_cohort):
    cohort = make_cohort(12_000, 3, truth=lambda x: x.sum(axis=1) + 0.4 * x[:, 0] * x[:, 1])
    cohort.values[:, 2] = 40 * np.exp(cohort.values[:, 2])
    cohort.values[::17, 0] = np.nan
    model = run_study(cohort, Settings(("all",), classifiers=("additive",), folds=2)).recommended
    formula, patients = written_formula(model), np.vstack([cohort.values[:300], [9, -9, 9999]])
    assert formula.interactions and all(each.is_curve for each in formula.inputs)
    worked = [by_hand(formula, patient) for patient in patients]
    assert worked == pytest.approx(model.risks(patients), abs=0.003)
