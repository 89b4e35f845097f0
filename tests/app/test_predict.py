import pytest

from tests.clinic import PATIENT, STATUSES, clinic_file


@pytest.fixture
def predict(hfsdr):
    def run(*more, **changes):
        pairs = [f"{name}={text}" for name, text in (PATIENT | changes).items() if text is not None]
        return hfsdr("predict", clinic_file(), *more, *pairs, "--json")

    return run


@pytest.mark.parametrize(("status", "changes", "words"), STATUSES)
def test_each_status(predict, status, changes, words):
    answer = predict(**changes).json
    assert answer["status"] == status and words in answer["notes"]
    if status == "not_scored":
        assert (answer["risk"], answer["prediction"], answer["contributions"]) == (None, None, {})
    else:
        assert list(answer["contributions"]) == list(PATIENT)
        total = answer["baseline"] + sum(answer["contributions"].values())
        assert total == pytest.approx(answer["risk"], abs=1e-9)


def test_an_input_left_out_is_blank(predict):
    assert predict(systolic=None).json == predict(systolic="").json
    assert predict(systolic=None).json["prediction"] is None


def test_other_columns_of_the_table_are_passed_over_but_a_misspelling_is_not(predict):
    assert predict(id="7", disease="1").json == predict().json
    for result, words in ((predict(sistolic="180"), "sistolic"), (predict(AGE="9000"), "twice")):
        assert result.code == 2 and words in result.err


def test_age_in_years_is_refused_until_its_unit_is_given(predict):
    refused = predict(age="56")
    assert refused.json["risk"] is None and '--unit "age=years"' in refused.err
    expected = predict(age=str(56 * 365.25)).json["risk"]
    assert predict("--unit", "age=years", age="56").json["risk"] == expected
    assert predict(age="56years").json["risk"] == expected


def test_body_mass_index_comes_from_height_and_weight(predict):
    assert predict(bmi=None, height="200").json["risk"] == predict(bmi="20").json["risk"]
    assert "Height must be" in predict(bmi=None, height="2").err


def test_height_and_weight_make_the_index_in_the_units_given(predict):
    units = "--unit", "height=in", "--unit", "weight=lb"
    given = predict(*units, bmi=None, height="70", weight="160").json
    assert given["risk"] == predict(*units, bmi="22.96", height="70", weight="160").json["risk"]


def test_the_text_gives_the_result_its_inputs_and_its_source(hfsdr, predict):
    risk = predict().json["risk"]
    out = hfsdr("predict", clinic_file(), *(f"{k}={v}" for k, v in PATIENT.items())).out
    for words in (f"heart disease: {risk:.0%}", "135 mmHg", "outpatient", "not a diagnosis"):
        assert words in out
