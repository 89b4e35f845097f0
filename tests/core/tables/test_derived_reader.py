from datetime import date, timedelta

import numpy as np
import pytest

from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.dates import DateOrder
from hfsdr_core.schema.derivation import Derivation, Formula, derivation_of
from hfsdr_core.schema.vocabulary import QUANTITIES
from hfsdr_core.scoring.patient.result import Answer
from hfsdr_core.scoring.patient.worked_out import work_out
from hfsdr_core.tables.derived.reader import UNUSABLE, Given, column_of, derive


def usual(key):
    return derivation_of(Measurement(key, Kind.NUMBER, "", key, QUANTITIES[key].units[0].name))


def made(derivation, *columns, order=None):
    column = derive(derivation, [Given(column_of(cells), order=order) for cells in columns]).column
    return [column.text(code) for code in column.codes]


def test_an_age_is_the_birthdays_that_have_passed():
    random = np.random.default_rng(0)
    births = [date(1920, 1, 1) + timedelta(int(n)) for n in random.integers(0, 30_000, 500)]
    visits = [date(2010, 1, 1) + timedelta(int(n)) for n in random.integers(0, 4000, 500)]
    births += [date(1960, 2, 29), date(1960, 2, 29), date(1950, 6, 1)]
    visits += [date(2021, 2, 28), date(2021, 3, 1), date(2020, 6, 1)]
    expected = [
        str(on.year - born.year - ((on.month, on.day) < (born.month, born.day)))
        for born, on in zip(births, visits, strict=True)
    ]
    typed = [f"{born:%d/%m/%Y}" for born in births]
    assert made(usual("age"), typed, list(map(str, visits))) == expected


def test_a_wrong_date_gives_no_age_and_a_blank_visit_means_today():
    births = ["1960-01-01", "", "soon", "2030-01-01", "1960-01-01"]
    visits = ["", "2020-01-01", "2020-01-01", "2020-01-01", "31/31/2020"]
    assert made(usual("age"), births, visits) == [
        str(date.today().year - 1960),
        "",
        *[UNUSABLE] * 3,
    ]


def test_a_date_that_reads_two_ways_serves_only_where_both_give_one_age():
    births, visits = ["03/04/1960", "03/11/1960"], ["2020-06-15"] * 2
    assert made(usual("age"), births, visits) == ["60", UNUSABLE]
    assert made(usual("age"), births, visits, order=DateOrder.DAY_FIRST) == ["60", "59"]


def test_two_pressures_in_one_cell():
    cells = ["138/84", " 120 / 80 mmHg", "150", "", "n/a", "80/120", "high", "1400/90"]
    wrong = [UNUSABLE] * 2
    assert made(usual("systolic"), cells) == ["138", "120", "150", "", "", *wrong, "1400"]
    assert made(usual("diastolic"), cells) == ["84", "80", "", "", "", *wrong, UNUSABLE]


def test_a_body_mass_index_takes_any_unit_and_no_impossible_source():
    assert work_out(usual("bmi"), [Answer("70", "in"), Answer("80 kg")]) == Answer("25.31", "kg/m²")
    assert work_out(usual("bmi"), [Answer("17"), Answer("80")]) is None
    assert work_out(usual("bmi"), [Answer(), Answer("80")]).text == ""


@pytest.mark.parametrize(
    ("creatinine", "age", "sex", "expected"),
    # The first is from the National Kidney Foundation's calculator, and the others from preventr.
    [("1.2", "55", "M", 71), ("1.5", "43", "F", 44), ("1.5", "55", "female", 41)],
)
def test_egfr_is_that_of_ckd_epi_2021(creatinine, age, sex, expected):
    answers = [Answer(str(float(creatinine) * 88.42), "µmol/L"), Answer(age), Answer(sex)]
    assert round(float(work_out(usual("egfr"), answers).text)) == expected


@pytest.mark.parametrize(
    ("item", "having", "lacking"),
    [
        ("e11", ["E11.9", "I10; e119", "I10 E11.65", "E11 Type 2 diabetes"], ["E10.9", "", "none"]),
        ("ramipril", ["Ramipril 2,5 mg od", "aspirin, RAMIPRIL 5mg", "ramipril10mg"], ["aspirin"]),
        ("aspirin", ["Aspirin EC 81 mg", "aspirin 100"], ["ramipril"]),
    ],
)
def test_an_item_is_found_whatever_its_dose_or_its_last_digits(item, having, lacking):
    derivation = Derivation(Formula.ITEM, "x", (Measurement("list", Kind.TEXT),), item)
    assert made(derivation, having + lacking) == ["yes"] * len(having) + ["no"] * len(lacking)


def test_a_longer_item_with_the_same_word_is_neither_yes_nor_no():
    derivation = Derivation(Formula.ITEM, "x", (Measurement("list", Kind.TEXT),), "diabetes")
    cells = ["Diabetes, gout", "type 2 diabetes", "pre-diabetes", "gout"]
    assert made(derivation, cells) == ["yes", "", "", "no"]


def test_recoding_knows_each_spelling_and_leaves_other_words():
    renamed = (("ex smoker", "former"), ("", "never"), ("2", "former"))
    derivation = Derivation(Formula.RECODED, "x", (Measurement("x", Kind.TEXT),), renamed=renamed)
    cells = ["Ex-Smoker ", "", "2.0", "current"]
    assert made(derivation, cells) == ["former", "never", "former", "current"]
