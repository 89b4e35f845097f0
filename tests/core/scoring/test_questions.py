from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest

from hfsdr_core.model.card import Input
from hfsdr_core.schema.columns import Kind, Level, Measurement
from hfsdr_core.schema.derivation import Derivation, Formula
from hfsdr_core.scoring.explanation import context, plain_words
from hfsdr_core.scoring.explanation.shapley import explain
from hfsdr_core.scoring.explanation.shares import doubted_inputs, largest_shares
from hfsdr_core.scoring.patient.form import Questionnaire
from hfsdr_core.scoring.patient.result import Answer, score_patient
from tests.clinic import clinic_model, practice_model

MAN = {"age": "55", "male": "M", "sysBP": "150", "chol": "5,1 mmol", "smoker": "Y", "ward": "1"}


def scored(**changes):
    return score_patient(practice_model(), [Answer(text) for text in (MAN | changes).values()])


def with_input(model, place, measurement, **card):
    inputs = list(model.card.inputs)
    inputs[place] = replace(inputs[place], measurement=measurement)
    return model.changed(inputs=tuple(inputs), **card)


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%d %B %Y", "%b %d, %Y", "%d%b%y"])
def test_a_date_of_birth_gives_the_completed_years(spelling):
    birthday = date.today().replace(year=date.today().year - 56)
    for born, age in ((birthday, 56), (birthday + timedelta(1), 55)):
        assert scored(age=born.strftime(spelling)).risk == scored(age=str(age)).risk


def test_day_and_month_are_asked_about_only_if_they_change_the_age():
    today = date.today()
    for day, month in ((1, 12), (2, 3), (11, 12), (5, 5)):
        ages = {
            today.year - 1970 - ((today.month, today.day) < d) for d in [(month, day), (day, month)]
        }
        reading = scored(age=f"{day}/{month}/1970").readings[0]
        if len(ages) == 1:
            assert reading.value == ages.pop()
        else:
            assert reading.blocks and "month's name" in reading.remark()


@pytest.mark.parametrize(
    "changes", [{"age": "2099-01-01"}, {"age": "31/31/1970"}, {"sysBP": "90/150"}]
)
def test_a_wrong_date_or_pair_gives_no_risk(changes):
    assert np.isnan(scored(**changes).risk)


def test_two_models_ask_each_thing_once_and_read_it_in_their_own_way():
    clinic, practice = clinic_model(), practice_model()
    asked = Questionnaire([clinic, practice])
    assert len(asked.questions) == len(clinic.measurements) + 2  # the sex and the ward
    answers = asked.answers_from(practice, [Answer(text) for text in MAN.values()])
    assert score_patient(practice, asked.answers_for(practice, answers)).risk == scored().risk
    read = [
        each.value for each in score_patient(clinic, asked.answers_for(clinic, answers)).readings
    ]
    expected = [55 * 365.25, 150, np.nan, 5.1 / 0.02586, np.nan, np.nan, 1]
    assert read == pytest.approx(expected, nan_ok=True)


def test_what_might_mean_something_else_is_asked_again():
    practice = practice_model()
    standing = replace(practice.measurements[2], label="Systolic blood pressure (standing)")
    other = with_input(practice, 2, standing, provenance=clinic_model().card.provenance)
    asked = Questionnaire([practice, other])
    differ = [a != b for a, b in zip(asked.keys[practice], asked.keys[other], strict=True)]
    assert differ[:6] == [False, False, True, False, False, True]  # and the other table's codes


def test_a_list_of_diagnoses_answers_its_items_unless_they_are_answered():
    item = Measurement("dx: I10", Kind.CATEGORY, levels=(Level("no"), Level("yes")))
    derivation = Derivation(Formula.ITEM, item.name, (Measurement("dx", Kind.TEXT),), "i10")
    model = practice_model()
    model = model.changed(
        inputs=(*model.card.inputs[:5], Input(item, shares=(0.5, 0.5))), derivations=(derivation,)
    )
    asked = Questionnaire([model])
    *_, listing, own = (key for key in asked.questions if key != "diastolic")
    for typed, meant in (
        ({}, ""),
        ({listing: "E11.9; I10.0"}, "yes"),
        ({listing: "E11.9"}, "no"),
        ({listing: "E11.9", own: "yes"}, "yes"),
    ):
        answers = {key: Answer(text) for key, text in typed.items()}
        assert asked.answers_for(model, answers)[5].text == meant


def test_the_typical_person_shares_only_age_and_sex():
    typical = context.typical(scored())
    assert typical == context.typical(scored(sysBP="120", smoker="N"))
    assert typical.who.endswith("age and sex") and typical.risk < scored().risk
    assert context.typical(scored(age="70")).risk > typical.risk
    assert context.typical(scored(male="")).who.endswith("the same age")


def test_nothing_reassures_from_far_outside_the_data_even_above_the_threshold():
    result = scored(age="74", sysBP="175", chol="1.5")
    assert result.prediction == 1 and not result.is_settled
    assert not plain_words.hundreds(result) and not context.comparisons(result)
    assert "may be higher" in " ".join(plain_words.meaning(result))


def test_a_share_that_runs_against_knowledge_is_not_named_to_the_patient():
    result = scored()
    explanation = explain(result.model, result.values)
    assert "Smoker" not in {each.label for each in doubted_inputs(result, explanation)}
    explanation.shares[4] *= -1
    doubted = doubted_inputs(result, explanation)
    shares = largest_shares(result, explanation, 10, doubted)
    assert "Smoker" in {each.label for each in doubted}
    assert "Smoker" not in {each.label for each in shares}
    assert sum(each.points for each in shares) == pytest.approx(100 * explanation.shares.sum())


def test_it_says_what_the_model_leaves_out_and_where_its_threshold_came_from():
    model = clinic_model()
    assert context.unasked_words(model) == "It does not ask about sex or diabetes."
    assert "going by its inputs' names" in context.unasked_words(practice_model())
    assert "no guideline" in context.threshold_origin(model)
    assert "whoever made" in context.threshold_origin(model.changed(threshold=0.123))
