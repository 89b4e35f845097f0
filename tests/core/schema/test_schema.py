import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hfsdr_core.errors import InputError
from hfsdr_core.schema import headers
from hfsdr_core.schema.columns import Kind, Level, Measurement
from hfsdr_core.schema.direction import direction_caution, known_direction
from hfsdr_core.schema.ranges import impossible_cells
from hfsdr_core.schema.spec import ColumnSpec, State
from hfsdr_core.schema.spelling import find_name
from hfsdr_core.schema.units import (
    from_model_unit,
    likely_unit,
    possible_range,
    to_model_unit,
    unit_named,
    units_of,
)
from hfsdr_core.schema.vocabulary import QUANTITIES, find_unit, recognise
from hfsdr_core.tables.derived.reader import column_of
from hfsdr_core.tables.reading.cells import read_cells


def number(key, unit, **rest):
    quantity = QUANTITIES[key]
    possible = possible_range(quantity, find_unit(quantity, unit))
    return Measurement(key, Kind.NUMBER, "", key, unit, possible, **rest)


def category(*values, quantity=None):
    levels = tuple(Level(*value.split("=")) for value in values)
    return Measurement(quantity or "x", Kind.CATEGORY, quantity=quantity, levels=levels)


@pytest.mark.parametrize(
    ("levels", "text", "place"),
    [
        (("0", "1"), " 1.0 ", 1),
        (("0", "1"), "1,0", 1),
        (("No", "Yes"), "y", 1),
        (("f", "t"), "FALSE", 0),
        (("F", "M"), "Female", 0),
        (("female", "male"), "M", 1),
        (("1=female", "2=male"), "m", 1),
        (("non-anginal pain", "other"), "Non_anginal  pain.", 0),
        (("<50", ">50"), "> 50", 1),
        (("40-49", "50-59"), "54", 1),
        (("<50", "50-59", "60+"), "59.5", 1),
        (("<50", "50-59", "60+"), "50", 1),
        (("<50", "50-59", "60+"), "83", 2),
        (("INV", "normal"), "inv", 0),
        (("<50", "50-59", "60+"), "1", None),
        (("<50", "50-59", "60+"), "999", None),
        (("50-55", "55-60"), "55", None),
        (("1", "2"), "male", None),
        (("no", "yes"), "1", None),
        (("F", "M"), "false", None),
        (("N", "mild", "severe"), "no", None),
        (("A+", "A-"), "A", None),
        (("1=raised", "2=raised"), "raised", None),
    ],
)
def test_categories_match_by_meaning_and_never_by_guess(levels, text, place):
    value, state = ColumnSpec(category(*levels)).read(text)
    assert (value, state) == (place, State.FINE) if place is not None else state is State.UNKNOWN


@pytest.mark.parametrize(
    "text", ["12O", "1.2.3", "120/80", "1e999", "inf", "5 kg", "1_000", "1 2", "80-120", "9-3"]
)
def test_what_is_no_number_is_unreadable(text):
    assert ColumnSpec(number("cholesterol", "mg/dL")).read(text)[1] is State.UNREADABLE


@given(
    texts=st.lists(st.text("0123456789.,-+eE< ", max_size=7), min_size=20, max_size=40),
    decimal=st.sampled_from([".", ",", ".,", ""]),
    unit=st.sampled_from([None, "mmol/L"]),
)
def test_a_column_reads_as_its_cells_do_one_by_one(texts, decimal, unit):
    cholesterol = number("cholesterol", "mg/dL", missing_codes=(0, 99))
    spec, column = ColumnSpec(cholesterol, decimal, unit), column_of(texts)
    cells = read_cells(column, spec)
    values, states = zip(*map(spec.read, column.texts.to_pylist()), strict=True)
    np.testing.assert_equal(cells.values, values)
    assert list(cells.states) == list(states)


@pytest.mark.parametrize(
    ("key", "own", "other", "given", "expected"),
    [
        ("age", "days", "years", 50, 18_262.5),
        ("cholesterol", "mg/dL", "mmol/L", 5.17, 200),
        ("triglycerides", "mg/dL", "mmol/L", 1.69, 150),
        ("glucose", "mmol/L", "mg/dL", 126, 7),
        ("creatinine", "µmol/L", "mg/dL", 1, 88.4),
        ("hba1c", "%", "mmol/mol", 53, 7),
        ("weight", "kg", "lb", 220.5, 100),
        ("height", "cm", "in", 70, 177.8),
    ],
)
def test_conversions_agree_with_textbook_pairs(key, own, other, given, expected):
    measurement = number(key, own)
    converted = to_model_unit(measurement, given, other)
    assert converted == pytest.approx(expected, rel=0.003)
    assert from_model_unit(measurement, converted, other) == pytest.approx(given)


def test_units_by_name():
    assert units_of(number("age", "days"))[0] == "years"
    assert unit_named(number("creatinine", "mg/dL"), "umol/l") == "µmol/L"
    with pytest.raises(InputError, match="kg, lb and stone"):
        unit_named(number("weight", "kg"), "sacks")


@pytest.mark.parametrize(
    ("key", "own", "values", "likely"),
    [
        ("cholesterol", "mg/dL", [5.2], "mmol/L"),
        ("cholesterol", "mg/dL", [0, 0, 9.5], "mmol/L"),
        ("cholesterol", "mg/dL", [5.2, 190, 240], None),
        ("age", "days", [55], "years"),
        ("age", "years", [20_000, 19_000], "days"),
        ("weight", "kg", [150], None),
        ("weight", "kg", [150, 180, 165], "lb"),
        ("weight", "lb", [70, 82, 65], "kg"),
        ("weight", "kg", [np.nan], None),
    ],
)
def test_a_column_in_another_unit_is_noticed(key, own, values, likely):
    assert likely_unit(number(key, own), np.array(values, float)) == likely


@pytest.mark.parametrize(
    ("key", "unit", "readings"),
    [
        ("ldl", "mg/dL", (2, 8, 1100)),
        ("hdl", "mmol/L", (0.05, 5)),
        ("cholesterol", "mg/dL", (25, 1900)),
        ("triglycerides", "mmol/L", (0.12, 170)),
        ("glucose", "mmol/L", (1.1, 120)),
        ("creatinine", "µmol/L", (9, 3200)),
        ("egfr", "mL/min/1.73 m²", (2, 190)),
        ("systolic", "mmHg", (40, 310)),
        ("diastolic", "mmHg", (18, 205)),
        ("heart_rate", "beats/min", (15, 310)),
        ("haemoglobin", "g/dL", (1.5, 26.5)),
        ("bmi", "kg/m²", (7.5, 160)),
        ("potassium", "mmol/L", (0.9, 13)),
    ],
)
def test_the_very_ill_and_the_heavily_treated_are_possible(key, unit, readings):
    assert not impossible_cells([number(key, unit)], np.array(readings)[:, None]).any()


@pytest.mark.parametrize(
    ("text", "value"),
    [("–11", -11), ("−3,5", -3.5), ("50-55", 52.5), ("50 – 55 %", 52.5), ("55 to 60%", 57.5)],
)
def test_dashes_as_minus_signs_and_in_ranges(text, value):
    assert ColumnSpec(number("ejection_fraction", "%")).read(text) == (value, State.FINE)


@pytest.mark.parametrize("text", [".a", ".Z", "._", "ASKU", "NASK", "unk", "NI", "MSK"])
def test_the_missing_codes_of_stata_sas_and_redcap(text):
    for measurement in (number("age", "years"), category("no", "yes")):
        assert ColumnSpec(measurement).read(text)[1] is State.MISSING


def test_impossible_cells_and_why():
    pressures = number("systolic", "mmHg"), number("diastolic", "mmHg")
    values = np.array([[120, 80], [80, 120], [120, 1000], [np.nan, 80]])
    flags = impossible_cells(pressures, values)
    assert flags.astype(int).tolist() == [[0, 0], [1, 1], [0, 1], [0, 0]]


@pytest.mark.parametrize(
    ("header", "key", "unit"),
    [
        ("sysBP", "systolic", None),
        ("Diastolic blood pressure (mm Hg)", "diastolic", "mmHg"),
        ("LDL #1 [mmol/L]", "ldl", "mmol/L"),
        ("weight_lbs", "weight", "lb"),
        ("Age in days", "age", "days"),
        ("Âge", "age", None),
        ("Hemoglobin (A1c)", "hba1c", None),
        ("eGFR (mL/min/1.73m2)", "egfr", "mL/min/1.73 m²"),
        ("Glucose (fasting) [mg/dL]", "glucose", "mg/dL"),
        ("Sex (1=male, 2=female)", "sex", None),
        ("cigs/day", "cigarettes", None),
        ("Creatinine (clearance)", None, None),
        ("Sodium (dietary)", None, None),
        ("Chol/HDL", None, None),
        ("Cholesterol:HDL", None, None),
        ("FH", None, None),
        ("dosage", None, None),
        ("birth weight", None, None),
    ],
)
def test_headers_are_recognised_whole(header, key, unit):
    found = [(quantity.key, stated and stated.name) for quantity, stated in recognise(header)]
    assert found == ([(key, unit)] if key else [])


def test_headers_that_come_too_late():
    late = ["time", "TIMECHD", "days_to_event", "FollowUp (y)", "Length of stay", "DEATH"]
    early = ["exercise time", "family history of sudden death", "EF-TTE", "years smoked", "age"]
    assert [name for name in late + early if headers.names_the_future(name)] == late


def test_finding_a_column_by_name():
    names = ["Resting BP", "CD4+", "CD4-", "age", "AGE"]
    wanted = ["resting_bp", "cd4-", "AGE", "Age", "sex"]
    assert [find_name(name, names) for name in wanted] == [0, 2, 4, None, None]


def test_only_a_plain_order_of_values_has_a_known_direction():
    measurements = [
        category("0", "1", quantity="smoking"),
        number("hdl", "mg/dL"),
        number("age", "years"),
        category("1", "2", quantity="smoking"),
        category("former", "never", quantity="smoking"),
    ]
    assert [known_direction(each) for each in measurements] == [1, -1, 1, 0, 0]
    cautions = direction_caution(measurements[0], False), direction_caution(measurements[1], True)
    assert "higher where Smoking is “0” than where it is “1”" in cautions[0]
    assert "rises with hdl. That runs against clinical knowledge" in cautions[1]
    low_pressure = direction_caution(Measurement("sbp", Kind.NUMBER, quantity="systolic"), False)
    assert "after an infarct" in low_pressure and "against" not in low_pressure
