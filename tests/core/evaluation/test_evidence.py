"""What is saved of the evidence, what is kept out of it, and how it is put in words."""

from dataclasses import replace

import msgspec
import numpy as np
import pytest
from sklearn import metrics

from hfsdr_core.evaluation import group_summary, summary
from hfsdr_core.evaluation.assessment import assess
from hfsdr_core.evaluation.design import Design, Scheme
from hfsdr_core.evaluation.evidence import Evidence
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.evaluation.predictions import Predictions
from hfsdr_core.evaluation.thresholds import default_threshold
from hfsdr_core.logistic import logit, sigmoid
from hfsdr_core.schema.columns import Kind, Level, Measurement

DESIGN = Design(Scheme.HOLD_OUT, share_held_out=0.2)
AGE = Measurement("age", Kind.NUMBER, quantity="age", unit="days")
WARD = Measurement("ward", Kind.CATEGORY, levels=tuple(map(Level, ["A", "B", "small", "lone"])))
SMOKING = Measurement("cigarettes", Kind.NUMBER)


def columns_for(rows):
    rng = np.random.default_rng(1)
    ward = rng.integers(0, 2, rows).astype(float)
    ward[:9] = [3] + [2] * 8
    smoking = np.where(rng.random(rows) < 0.8, 0, rng.integers(1, 40, rows)).astype(float)
    smoking[-10:] = np.nan
    return np.column_stack([rng.uniform(30, 70, rows) * 365.25, ward, smoking])


def evidence_of(predictions, threshold=0.3):
    values = columns_for(len(predictions.outcomes))
    return assess(predictions, DESIGN, threshold, (AGE, WARD, SMOKING), values)


@pytest.mark.parametrize("kind", ["flat", "perfect", "reversed", "two values", "extreme", "rare"])
def test_awkward_predictions_give_finite_figures_that_survive_saving(kind):
    events = np.arange(60) % (60 if kind == "rare" else 3) == 0
    jitter = np.linspace(0, 0.01, 60)
    risks = {
        "flat": np.full(60, 0.2),
        "perfect": 0.1 + 0.8 * events + jitter,
        "reversed": 0.9 - 0.8 * events + jitter,
        "two values": np.where(np.arange(60) % 2, 0.2, 0.6),
        "extreme": np.where(np.arange(60) % 2, 1e-6, 1 - 1e-6),
        "rare": 0.001 + jitter,
    }[kind]
    evidence = evidence_of(Predictions(Outcomes(events), risks[None]))
    assert msgspec.json.decode(msgspec.json.encode(evidence), type=Evidence) == evidence
    for measure in summary.estimate_json(evidence, 0.3).values():
        if isinstance(measure, dict) and "low" in measure:
            assert measure["low"] <= measure["value"] <= measure["high"]
            assert measure["low"] < measure["high"]
    assert evidence.no_better_than_chance == (kind != "perfect")
    assert "nan" not in str([summary.figures(evidence, 0.3), summary.plain_summary(evidence, 0.3)])


def test_thresholds_are_patients_apart_and_the_round_ones_come_first(predict):
    table = evidence_of(predict(300), 0.287).table
    flagged = np.add(table.found, table.false_alarms)
    assert not set(-np.diff([300, *flagged, 0])) & {1, 2, 3, 4}
    assert (np.diff(table.thresholds) > 0).all()
    assert {0.287, 0.1, 0.2, 0.4, 0.5} <= set(table.thresholds)


def test_asking_for_a_sensitivity_gives_the_highest_threshold_that_reaches_it(predict):
    table = evidence_of(predict()).table
    chosen = table.for_sensitivity(0.9)
    higher = table.thresholds[table.nearest(chosen) + 1]
    assert table.at(higher).recall.value < 0.9 <= table.at(chosen).recall.value
    assert sum(table.at(chosen).counts.whole(1000).cells) == 1000


@pytest.mark.parametrize(
    ("prevalence", "threshold"), [(0.15189, 0.152), (0.71, 0.5), (0.0104, 0.01), (0.0001, 0.001)]
)
def test_default_threshold(prevalence, threshold):
    assert default_threshold(prevalence) == threshold


def test_subgroups_match_the_figures_of_their_own_rows(predict):
    made = predict()
    age, _, smoking = evidence_of(made).subgroups
    years = columns_for(600)[:, 0] / 365.25
    inside = (years >= 45) & (years < 55)
    events, risks = made.outcomes.events[inside], made.risks[0, inside]
    band = age.groups[1]
    assert (band.label, band.patients) == ("45 to 54", inside.sum())
    assert band.cases == events.sum()
    assert band.figures.auc.value == pytest.approx(metrics.roc_auc_score(events, risks))
    assert band.figures.recall.value == pytest.approx(metrics.recall_score(events, risks >= 0.3))
    assert band.figures.specificity.value == pytest.approx((risks[~events] < 0.3).mean())
    assert band.figures.predicted == pytest.approx(risks.mean())
    assert sum(group.patients for group in smoking.groups) == 600
    assert smoking.groups[-1].label.endswith("or over, or not measured")


def test_small_groups_are_not_judged_and_a_lone_patient_cannot_be_found_by_subtraction(predict):
    made, values = predict(), columns_for(600)
    values[0, 0] = 90 * 365.25
    evidence = assess(made, DESIGN, 0.3, (AGE, WARD, SMOKING), values)
    age, ward, _ = evidence.subgroups
    assert age.groups[-1].label == "65 or over"
    assert ward.groups[-1].label in ("A or small, or rarer", "B or small, or rarer")
    assert (
        sum(group.patients for group in age.groups)
        == sum(group.patients for group in ward.groups)
        == 600
    )
    assert evidence.characteristics.columns[1].levels[-1].counts == (9, None, None)
    assert b"lone" not in msgspec.json.encode(evidence)


def test_characteristics_give_age_in_years_and_count_the_missing(predict):
    made = predict()
    age, _, smoking = evidence_of(made).characteristics.columns
    years = columns_for(600)[made.outcomes.events, 0] / 365.25
    assert age.unit == "years"
    assert age.quartiles[1] == pytest.approx(np.quantile(years, [0.25, 0.5, 0.75]), abs=0.05)
    assert smoking.missing == 10


def test_rows_of_one_patient_are_not_called_patients(predict):
    made = predict()
    outcomes = replace(made.outcomes, patients=np.arange(600) // 3 * 7)
    evidence = evidence_of(replace(made, outcomes=outcomes))
    # The nine rows of the two small wards are three patients', which is too few to show.
    assert [group.stratum.level for group in evidence.subgroups[1].groups] == ["A", "B"]
    assert "600 rows" in summary.source_words(evidence)
    assert "200 patients" in summary.source_words(evidence)


def test_only_a_useless_model_is_called_no_better_than_chance(predict):
    useless, useful = evidence_of(predict(signal=0)), evidence_of(predict())
    assert "no better than chance" in summary.plain_summary(useless, 0.3)[0]
    assert "no net benefit" in summary.benefit_words(useless)
    assert summary.chance_warning(useful) == ""
    assert f"AUC {useful.auc.value:.2f}" in summary.plain_summary(useful, 0.3)[0]
    assert "more net benefit" in summary.benefit_words(useful)


@pytest.mark.parametrize(
    ("shift", "stretch", "words"),
    [
        (0, 1, "about the right size"),
        (-1, 1, "too low"),
        (1, 1, "too high"),
        (0, 2, "too extreme"),
        (0, 0.5, "too close to the average"),
    ],
)
def test_miscalibration_is_named_for_what_it_is(predict, shift, stretch, words):
    made = predict(4000, intercept=0)
    true_logits = (logit(made.risks) - 0.2) / 1.2
    evidence = evidence_of(replace(made, risks=sigmoid(shift + stretch * true_logits)))
    assert summary.calibration_words(evidence).startswith(f"Its risks are {words}.")


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda risks: risks[::-1], "ranks patients less well"),
        (lambda risks: risks / 2, "finds only"),
        (lambda risks: risks / 2, "risks are too low"),
        (lambda risks: risks, ""),
    ],
)
def test_a_group_that_is_served_worse_is_named(predict, spoil, words):
    made = predict(3000)
    risks = sigmoid((logit(made.risks[0]) + 0.8) / 1.2 - 1)
    in_b = columns_for(3000)[:, 1] == 1
    risks[in_b] = spoil(risks[in_b])
    evidence = evidence_of(replace(made, risks=risks[None]))
    found = group_summary.concerns(evidence, evidence.subgroups[1])
    assert [("“B" in each, words in each) for each in found] == [(True, True)] * bool(words)
