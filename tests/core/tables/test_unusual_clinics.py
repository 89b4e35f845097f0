"""Good tables that resemble bad ones, and headers that resemble the vocabulary's."""

import numpy as np
import pytest

from hfsdr_core.errors import InputError
from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.spec import ColumnSpec, State
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.reader import read_table

ROWS = range(300)


def normal(mean, spread, decimals=0, rows=300):
    return np.random.default_rng(5).normal(mean, spread, rows).round(decimals)


def cycled(*cells):
    return [cells[row % len(cells)] for row in ROWS]


@pytest.fixture
def added(audited, patients):
    """The report on one more column, and its value in each row."""

    def add(name, cells):
        report = audited({**patients, name: cells}).columns[-1]
        return report, None if report.values is None else report.values[report.column.codes]

    return add


@pytest.mark.parametrize(
    ("name", "cells", "label"),
    [
        ("PT", normal(90, 12), ""),
        ("Nombre de cigarettes", normal(20, 5), ""),
        ("Nivel de los lípidos", normal(150, 30), ""),
        ("hyp_years", normal(15, 4), ""),
        ("income per year", normal(30_000, 6000), ""),
        ("mobile phone use", normal(60, 15), ""),
        ("NTproBNP", np.sort(np.exp(normal(9, 1.2, 6)).round()), ""),  # the table is sorted by it
        ("hospital stays", normal(10, 3), ""),
        ("Ca", normal(1.2, 0.08, 2), ""),
        ("age_at_menopause", normal(50, 4), ""),
        ("Age (father)", normal(70, 8), ""),
        ("Age", np.arange(300) * 7 % 190 + 1, ""),  # children, in months
        ("Age (weeks)", normal(30, 5), ""),
        ("TG (g/L)", normal(1.3, 0.2, 2), "Triglycerides"),
        ("TG (U/L)", normal(1.3, 0.2, 2), ""),
        ("LDL #2 [mmol/L]", normal(3, 0.5, 2), "LDL cholesterol (#2)"),
        # The table has another systolic pressure, so the header tells them apart.
        ("Clinic SBP", normal(13, 2) * 10, "Systolic blood pressure (Clinic SBP)"),
        ("SBP (standing)", normal(130, 15), "Systolic blood pressure (standing)"),
        ("BP (diastolic)", normal(80, 8), "Diastolic blood pressure"),
        ("Cholesterol (LDL)", normal(125, 50).clip(20), "LDL cholesterol"),
        ("fasting glucose [mg/dL]", normal(100, 15), "Blood glucose (fasting)"),
        ("weight_kg", normal(2.3, 0.7, 2).clip(0.5), "Weight"),  # newborns
    ],
)
def test_a_measurement_keeps_every_value_and_gets_no_wrong_label(added, name, cells, label):
    report, values = added(name, cells)
    assert (report.used, report.kind, report.measurement.label) == (True, Kind.NUMBER, label)
    assert list(values) == list(cells)


def test_cells_in_an_unknown_unit_keep_it(added):
    report, values = added("TG", cycled("1.2 g/L", "1.5 g/L", "0.9 g/L"))
    assert (report.measurement.unit, list(values)) == ("g/L", cycled(1.2, 1.5, 0.9))


def test_a_second_unit_does_not_stretch_the_range(added):
    cells = np.where(np.arange(300) % 5, normal(110, 15), normal(7, 2.5, 1).clip(3))
    _, values = added("glucose mg/dL", cells)
    assert np.isnan(values).sum() == 60


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["71", "85", "90+", "66", "78", "59"], [71, 85, 90, 66, 78, 59]),
        (["4.1", "5.9*", "3.1 ↓"], [4.1, 5.9, 3.1]),
        (["£140", "£95.50", "£20"], [140, 95.5, 20]),
        (["١٤٠", "٩٥", "٢٠"], [140, 95, 20]),
        (["<0.01"] * 6 + ["0.02", "0.05", "0.4", "1.2"], [0.01] * 6 + [0.02, 0.05, 0.4, 1.2]),
        (["180", "410", "999", "250"], [180, 410, np.nan, 250]),
    ],
)
def test_numbers_as_laboratories_write_them(added, cells, numbers):
    report, values = added("x", cycled(*cells))
    assert report.kind is Kind.NUMBER
    np.testing.assert_array_equal(values, cycled(*numbers))


def test_a_rounded_pressure_stays_a_number_among_many_refusals(added):
    _, values = added("dbp", cycled(60, 65, 70, 80, 85, 90, "refused"))
    np.testing.assert_array_equal(values, cycled(60, 65, 70, 80, 85, 90, np.nan))


@pytest.mark.parametrize("cells", [("Y", "N", "F"), ("-", "+", "++"), ("<65", "65+")])
def test_categories_that_look_like_synonyms_or_blanks_stay_apart(added, cells):
    report, values = added("x", cycled(*cells))
    levels = [level.value for level in report.measurement.levels]
    assert [levels[int(value)] for value in values] == cycled(*cells)
    assert all(ColumnSpec(report.measurement).read(cell)[1] is State.FINE for cell in cells)


def test_a_remark_on_two_rows_is_no_category(added):
    report, _ = added("x", ["call her son in Leeds"] * 2 + cycled("good", "poor")[2:])
    assert [level.value for level in report.measurement.levels] == ["good", "poor"]


@pytest.mark.parametrize(
    "form", ["{} févr. 2021", "{} de enero de 2020", "2021年3月{}日", "202103{:02}"]
)
def test_dates_in_other_languages(added, form):
    assert added("x", [form.format(row % 28 + 1) for row in ROWS])[0].kind is Kind.DATE


def test_a_measurement_given_in_two_units_is_no_patient_number(audited, patients):
    level = normal(220, 30)
    audit = audited({**patients, "Kolesterol": level, "Kol mmol": (level / 38.67).round(2)})
    assert all(report.used for report in audit.columns[-2:])


@pytest.mark.parametrize("name", ["hospital_id", "first name"])
def test_an_identifier_that_unlike_rows_share_is_no_patient(audited, patients, name):
    shared = {**patients, name: [100 + row % 20 for row in ROWS]}
    assert audited(shared).cohort().outcomes.patients is None
    shared["sex"] = ["male" if row % 20 % 3 else "female" for row in ROWS]
    assert audited(shared).patients == len(ROWS)
    shared["age"] = [40 + 7 * row % 20 for row in ROWS]
    assert audited(shared).patients == 20


def test_derived_columns_do_not_make_look_alike_patients_copies(audited):
    random = np.random.default_rng(0)
    age, pressure, level = random.normal((55, 13, 22), (9, 2, 4), (3000, 3)).round().T
    male, ill = random.integers(2, size=(2, 3000))
    table = {"age": age, "band": age // 5, "sbp": 10 * pressure, "high": 1 * (pressure >= 14)}
    table |= {"chol": 10 * level, "male": male, "female": 1 - male, "ill": ill}
    assert audited(table).flow.rows_used == 3000
    doubled = {name: np.tile(cells[:300], 2) for name, cells in table.items()}
    assert audited(doubled).flow.rows_used <= 300


def test_a_diagnosis_of_many_codes_gives_the_outcome_away(added, patients):
    codes = [f"{'I' if ill else 'R'}{row % 15}" for row, ill in enumerate(patients["ill"])]
    assert added("x", codes)[0].too_late
    assert added("x", [f"C{row % 30}" for row in ROWS])[0].used


@pytest.mark.parametrize("cells", [("1", "0", "9"), ("oui", "non", "inconnu"), ("+", "-", "")])
def test_an_unknown_outcome_is_not_health(audited, patients, cells):
    cohort = audited({**patients, "ill": cycled(*cells)}, Plan("ill", cells[:1])).cohort()
    assert (cohort.outcome.negative, cohort.flow.rows_used) == (cells[1:2], 200)


def test_a_last_patient_called_max_is_no_total(saved):
    rows = "name,age\nAnna,61\nBea,72\nCarl,55\n"
    assert read_table(saved(rows + "Max,48\n")).rows == 4
    assert read_table(saved(rows + "Min,55\nMax,72\n")).rows == 3


def test_spaces_in_dates_are_no_separator(saved):
    rows = "".join(f"{day} May 2021,{day} June 2021,1\n" for day in range(1, 29))
    assert read_table(saved("seen,next,ill\n" + rows)).names == ("seen", "next", "ill")


def test_a_first_patient_with_a_stray_word_is_no_header(saved):
    table = read_table(saved("Smith,63,140,not done,1\n" + "Jones,50,120,200,0\n" * 5))
    assert (table.rows, table.names[0]) == (6, "column_1")


def test_points_beside_hundreds_are_asked_about(audited, patients):
    del patients["marker"], patients["sbp"]
    with pytest.raises(InputError, match="two ways"):
        audited({**patients, "bnp": cycled("947", "1.024", "2.310")}, delimiter="\t").cohort()
