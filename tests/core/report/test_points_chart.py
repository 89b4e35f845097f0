"""Adding up the printed points must give the app's risk, within the error that the page states."""

import re
from dataclasses import replace

import numpy as np
import pytest

from hfsdr_core.errors import InputError
from hfsdr_core.report.points_chart import error_words, points_chart
from hfsdr_core.schema.columns import Kind, Level, Measurement
from hfsdr_core.study.run import run_study
from hfsdr_core.study.settings import Settings

MEASUREMENTS = (
    Measurement("age", Kind.NUMBER, "Age", "age", "days"),
    Measurement("crp", Kind.NUMBER, "CRP"),
    Measurement("ward", Kind.CATEGORY, "Ward", levels=tuple(map(Level, "ABC"))),
    Measurement("balance", Kind.NUMBER, "Balance"),
)


def untidy(make_cohort, rows, seed, intercept):
    cohort = make_cohort(
        rows,
        4,
        seed=seed,
        intercept=intercept,
        truth=lambda x: x @ [0.8, 0.5, 0.5, 0] + 0.4 * x[:, 3] ** 2,
    )
    age, crp, ward, balance = cohort.values.T
    values = [
        365.25 * (60 + 9 * age),
        np.exp(1 + crp),
        np.digitize(ward, [-0.4, 0.8]),
        0.03 * balance,
    ]
    return replace(cohort, measurements=MEASUREMENTS, values=np.column_stack(values))


def by_hand(chart, patient, table=0):
    """Return the chart's risk for a patient, or None if a value is off it."""
    age, crp, ward, balance = patient
    given = {"Age (years)": age / 365.25, "CRP": crp, "Ward": "ABC"[int(ward)], "Balance": balance}
    total = 0
    for scale in (each for column in chart.columns for each in column):
        value = given[scale.heading]
        for words, points in scale.lines:
            ends = [
                float(end.replace("−", "-")) for end in words.split(" to < ") if " to < " in words
            ]
            if (ends[0] <= value < ends[1]) if ends else words == value:
                total += points
                break
        else:
            return None
    return float(re.search(r"[\d.]+", chart.tables[table].risks[total])[0]) / 100


@pytest.mark.parametrize(
    ("classifier", "intercept"), [("additive", -1), ("additive", -3.5), ("lr", 0)]
)
def test_the_chart_gives_the_apps_risk_within_its_stated_error(make_cohort, classifier, intercept):
    settings = Settings(("all",), classifiers=(classifier,), folds=3)
    model = run_study(untidy(make_cohort, 900, 0, intercept), settings).recommended
    chart, others = points_chart(model), untidy(make_cohort, 1000, 1, intercept).values
    charted = np.array([by_hand(chart, patient) for patient in others], dtype=float)
    errors = 100 * np.abs(charted - model.risks(others))[~np.isnan(charted)]
    usual, high, _, _, worst = map(float, re.findall(r"\d+(?:\.\d)?", error_words(chart)))
    assert len(errors) > 980
    assert errors.mean() == pytest.approx(usual, abs=0.3)
    assert np.mean(errors < high) > 0.93
    assert errors.max() <= worst < 15


def test_a_treatment_earns_no_points_and_chooses_the_table_of_risks(make_cohort):
    statin = Measurement(
        "statin", Kind.CATEGORY, "Statin", "statin", levels=(Level("no"), Level("yes"))
    )

    def treated(rows, seed):
        cohort = untidy(make_cohort, rows, seed, -1)
        cohort.values[:, 2] = cohort.values[:, 2] > 0
        return replace(cohort, measurements=(*MEASUREMENTS[:2], statin, MEASUREMENTS[3]))

    model = run_study(treated(900, 0), Settings(("all",), classifiers=("lr",), folds=3)).recommended
    chart, others = points_chart(model), treated(300, 1).values
    assert "Statin" not in [scale.heading for column in chart.columns for scale in column]
    assert [table.heading for table in chart.tables] == ["Statin: no", "Statin: yes"]
    charted = np.array([by_hand(chart, each, int(each[2])) for each in others], dtype=float)
    assert np.nanmax(np.abs(charted - model.risks(others))) <= chart.worst_error < 0.1


def test_trees_have_no_chart(make_cohort):
    model = run_study(make_cohort(), Settings(("all",), classifiers=("xgb",), folds=2)).recommended
    assert model.card.appraisal.effects == ()
    with pytest.raises(InputError, match="no points chart"):
        points_chart(model)
