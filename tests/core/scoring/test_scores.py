import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hfsdr_core.model.card import Input
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.scoring.blanks import plausible_values
from hfsdr_core.scoring.faults import Fault, better_unit
from hfsdr_core.scoring.patient.figures import risk_text
from hfsdr_core.scoring.patient.result import Answer, score_patient
from hfsdr_core.scoring.patient.verdict import refusals, verdict
from hfsdr_core.scoring.scores import Status
from tests.clinic import PATIENT, clinic_model


def scored(model=None, **changes):
    model, typed = model or clinic_model(), PATIENT | changes
    return score_patient(model, [Answer(typed[each.name]) for each in model.measurements])


def with_threshold(threshold):
    return clinic_model().changed(threshold=threshold)


def test_the_range_of_several_blanks_is_that_of_every_combination():
    result = scored(age="", cholesterol="", smoker="")
    blank = np.flatnonzero(np.isnan(result.values))
    trials = [plausible_values(result.model.card.inputs[at]) for at in blank]
    combinations = list(itertools.product(*trials))
    rows = np.tile(result.values, (len(combinations), 1))
    rows[:, blank] = combinations
    risks = result.model.risks(rows)
    assert (result.low, result.high) == pytest.approx((risks.min(), risks.max()))
    assert result.low < result.risk < result.high


def test_a_range_across_the_threshold_gives_no_verdict_and_names_the_strongest_blank():
    result = scored(systolic="", weight="")
    assert result.status is Status.IMPUTED
    assert result.low < result.model.card.threshold < result.high
    assert (result.prediction, result.to_measure.name) == (None, "systolic")
    assert " to " in verdict(result).figure


def test_a_range_on_one_side_keeps_its_verdict():
    result = scored(systolic="170", diastolic="92", age="26000", weight="")
    assert (result.status, result.prediction, result.to_measure) == (Status.IMPUTED, 1, None)


def test_half_may_be_blank_but_no_more():
    assert scored(age="", weight="", bmi="").status is Status.IMPUTED
    assert scored(age="", weight="", bmi="", smoker="").status is Status.NOT_SCORED


def test_a_risk_that_is_written_as_the_threshold_is_positive():
    written = round(scored().risk, 6)
    assert scored(with_threshold(written)).prediction == 1
    assert scored(with_threshold(written + 1e-6)).prediction == 0


@pytest.mark.parametrize(
    "changes",
    [
        {"age": f"{20000 / 365.25:.8f} years"},
        {"cholesterol": f"{220 * 0.02586:.8f} mmol/l"},
        {"weight": f"{80 / 0.45359237:.8f} lb"},
        {"bmi": " 26,5 "},
        {"bmi": "26,500"},
        {"smoker": "N"},
    ],
)
def test_the_same_patient_typed_another_way_has_the_same_risk(changes):
    assert scored(**changes).risk == pytest.approx(scored().risk, abs=1e-7)


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"age": "54"}, Fault.OTHER_UNIT),
        ({"age": "20,000"}, Fault.UNREADABLE),
        ({"cholesterol": "5.7"}, Fault.IMPOSSIBLE),
        ({"systolic": "85/135"}, Fault.UNREADABLE),
        ({"weight": "80 sacks"}, Fault.UNREADABLE),
        ({"weight": "inf"}, Fault.UNREADABLE),
        ({"smoker": "sometimes"}, Fault.UNKNOWN),
    ],
)
def test_a_slip_gives_no_risk(changes, fault):
    result = scored(**changes)
    assert [each.needed.measurement.name for each in result.having(fault)] == list(changes)
    assert np.isnan(result.risk) and result.prediction is None


def with_input(name, **changes):
    model = clinic_model()
    inputs = (replace(i, **changes) if i.measurement.name == name else i for i in model.card.inputs)
    return model.changed(inputs=tuple(inputs))


@pytest.mark.parametrize(("years", "has_risk"), [(6, 0), (24.9, 0), (25.1, 1), (74.9, 1), (90, 0)])
def test_an_age_five_years_outside_gets_no_risk_and_no_talk_of_months(years, has_risk):
    model = with_input("age", trained=(30 * 365.25, 70 * 365.25))
    result = scored(model, age=f"{years} years")
    assert (result.status is not Status.NOT_SCORED) == has_risk
    assert result.readings[0].likelier_unit is None
    assert has_risk or "patients (30 to 70 years)" in refusals(result)[0]


def test_a_value_far_outside_may_alarm_but_never_reassures():
    just_under = str(clinic_model().card.inputs[1].trained[0] - 1)
    assert scored(systolic=just_under, diastolic="70").prediction == 0
    far = scored(systolic="72", diastolic="70")
    assert far.risk < far.model.card.threshold
    assert (far.status, far.prediction) == (Status.UNUSUAL, None)
    assert "Below" not in verdict(far).side
    assert scored(systolic="280").prediction == 1


def test_a_slip_in_the_training_table_does_not_vouch_for_another():
    result = scored(with_input("weight", trained=(10, 200)), weight="13.4", systolic="110")
    assert result.prediction is None and "Is it in stone?" in verdict(result).cautions[0]


def test_a_far_value_is_questioned_even_if_it_is_rare_in_the_other_unit():
    glucose = Measurement("g", Kind.NUMBER, "", "glucose", "mg/dL", (18, 2000))
    needed = Input(glucose, trained=(40, 300), quantiles=(58, 78, 125))
    assert [better_unit(needed, x, "mg/dL") for x in (22, 45, 600)] == ["mmol/L", None, None]


@pytest.mark.parametrize("risk", [0.0094, 0.0096, 0.0104, 0.9904, 0.9912])
def test_the_percentage_and_the_count_agree(risk):
    said = verdict(replace(scored(), risk=risk, low=risk, high=risk))
    shown = float(said.figure[:-1])
    assert ("Fewer" in said.frequency, "More" in said.frequency) == (shown < 1, shown > 99)


@given(st.floats(1e-4, 1 - 1e-4), st.integers(1, 999), st.floats(-0.006, 0.006))
def test_a_percentage_never_reads_as_the_other_side_of_the_threshold(anywhere, steps, nearby):
    threshold = steps / 1000
    for risk in (anywhere, min(max(threshold + nearby, 1e-4), 1 - 1e-4)):
        text = risk_text(risk, threshold)
        shown = {"under 0.1%": 0, "over 99.9%": 100}.get(text)
        shown = float(text[:-1]) if shown is None else shown
        assert (shown >= steps / 10) == (round(risk, 6) >= threshold)
        assert abs(shown - 100 * risk) <= 0.5001
