import pytest

from hfsdr_core.schema.columns import Kind, Level, Measurement
from hfsdr_core.schema.levels import level_words, plain_name
from hfsdr_core.schema.spec import ColumnSpec, State


def number(quantity, unit):
    return Measurement(quantity, Kind.NUMBER, quantity=quantity, unit=unit)


def category(quantity, *values):
    return Measurement("x", Kind.CATEGORY, quantity=quantity, levels=tuple(map(Level, values)))


HEIGHT, WEIGHT = number("height", "cm"), number("weight", "kg")


@pytest.mark.parametrize(
    ("measurement", "texts", "value"),
    [
        (HEIGHT, ["5'10\"", "5' 10", "5’10”", "5′10″", "5'10''", "5 ft 10 in", "5FT10"], 177.8),
        (HEIGHT, ["6'", "6 feet", "6'0\""], 182.88),
        (HEIGHT, ["1m78", "1,78 m"], 178),
        (WEIGHT, ["13st 4lb", "13 st 4", "13 stone 4 lbs", "13st4", "13.286 st"], 84.368),
        (number("cholesterol", "mg/dL"), ["5,1 mmol", "5.1mmol/l", "197.2 mg"], 197.2),
        (category("smoking", "0", "1"), ["Y", "yes", "1"], 1),
        (category(None, "0", "1"), ["N", "No", "0"], 0),
        (category("male", "0", "1"), ["M", "male", "Y"], 1),
        (category("male", "no", "yes"), ["F", "woman", "N"], 0),
        (category("sex", "Female", "Male", "Other"), ["m"], 1),
    ],
)
def test_a_value_is_read_as_people_type_it(measurement, texts, value):
    for text in texts:
        assert ColumnSpec(measurement, ".,").read(text) == (
            pytest.approx(value, abs=0.02),
            State.FINE,
        ), text


@pytest.mark.parametrize(
    ("measurement", "text"),
    [
        (HEIGHT, "5'13\""),
        (HEIGHT, "5.10 ft"),
        (HEIGHT, "13st 4lb"),
        (WEIGHT, "13st 15lb"),
        (number("bmi", "kg/m²"), "80 kg"),
        (category("sex", "0", "1"), "M"),
        (category("sex", "0", "1"), "Y"),
        (category("smoking", "1", "2"), "Y"),
    ],
)
def test_what_could_mean_two_things_is_not_read(measurement, text):
    assert ColumnSpec(measurement).read(text)[1] in (State.UNREADABLE, State.UNKNOWN)


def test_codes_are_shown_as_words_only_where_their_meaning_is_plain():
    assert level_words(category("diabetes", "0", "1")) == ("no", "yes")
    assert level_words(category(None, "0", "1")) == ("no (0)", "yes (1)")
    assert level_words(category("sex", "0", "1")) == ("0", "1")
    male = category("male", "0", "1")
    assert (plain_name(male), level_words(male)) == ("Sex", ("female", "male"))
