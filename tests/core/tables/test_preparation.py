"""Conditions, visits, joins and REDCap, against pandas and against cases worked out by hand."""

import numpy as np
import pandas as pd
import pytest

from hfsdr_core.errors import InputError
from hfsdr_core.formats import limits
from hfsdr_core.tables.audit import audit_table
from hfsdr_core.tables.patients.conditions import parse_condition
from hfsdr_core.tables.plan import Join, Plan, Use, Visit
from hfsdr_core.tables.prepare import prepare
from hfsdr_core.tables.reader import read_table

VISITS = """patient_id,visit_date,site,age,sbp
7,2021-03-01,North,61,150
7,2019-03-01,North,59,140
8,2020-06-15,city ,39,
8,2022-06-15,City,41,130
9,2020-01-01,,70,160
"""


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        text = content if isinstance(content, str) else content.to_csv(index=False)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def joined(write):
    def joined(other, table=VISITS, plan=None, **how):
        join = Join(str(write("other.csv", other)), **how)
        return prepare(read_table(write("table.csv", table)), Plan(joins=(join,), **plan or {}))

    return joined


def cells(prepared, name):
    column = prepared.table.column(name)
    return column.texts.take(column.codes).to_pylist()


def said(prepared):
    return " ".join(finding.message for finding in prepared.findings)


def chosen(write, *conditions, visit=Visit.ALL):
    plan = Plan(conditions=tuple(map(parse_condition, conditions)), visit=visit)
    return prepare(read_table(write("visits.csv", VISITS)), plan)


@pytest.mark.parametrize(
    ("conditions", "visit", "ages"),
    [
        (["site=CITY"], Visit.ALL, "39 41"),
        (["site!=North,City"], Visit.ALL, "70"),
        (["site="], Visit.ALL, "70"),
        (["sbp<150"], Visit.ALL, "59 41"),
        (["visit_date>=2020-06-15", "age<=41"], Visit.ALL, "39 41"),
        ([], Visit.FIRST, "59 39 70"),
        ([], Visit.LAST, "61 41 70"),
        (["age>=40"], Visit.FIRST, "59 41 70"),
    ],
)
def test_conditions_and_then_the_visit_choose_rows(write, conditions, visit, ages):
    assert cells(chosen(write, *conditions, visit=visit), "age") == ages.split()


def test_each_step_counts_who_is_left(write):
    steps = chosen(write, "age>=40", "site!=", visit=Visit.FIRST).narrowings.values()
    assert [(step.rows, step.patients) for step in steps] == [(4, 3), (3, 2), (2, 2)]


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("age>100", "leaves nobody"),
        ("age>old", "compared with “old”"),
        ("site>3", "holds nothing that can be compared"),
        ("weight>3", "no column “weight”"),
    ],
)
def test_a_condition_that_cannot_be_met_is_refused_and_kept(write, condition, words):
    prepared = chosen(write, condition, "age>=40")
    assert (len(prepared.asked.conditions), prepared.table.rows) == (2, 4)
    with pytest.raises(InputError, match=words):
        prepared.check()


def test_a_model_never_keeps_the_patients_that_a_condition_names(write):
    people = pd.DataFrame({"patient_id": range(9001, 9041), "age": range(40, 80)})
    plan = Plan(conditions=(parse_condition("patient_id!=9007"),))
    (step,) = prepare(read_table(write("people.csv", people)), plan).narrowings.values()
    assert step.rows == 39 and "9007" not in repr(step)


@pytest.mark.parametrize("long", [False, True])
@pytest.mark.parametrize("within", [None, 200])
def test_a_dated_join_agrees_with_pandas(joined, long, within):
    random = np.random.default_rng(0)

    def dated(rows, patients):
        days = pd.to_timedelta(random.integers(1500, size=rows), "D")
        table = {
            "patient_id": random.integers(1, patients, rows),
            "day": pd.Timestamp(2018, 1, 1) + days,
        }
        return pd.DataFrame(table).drop_duplicates(ignore_index=True)

    visits, results = dated(300, 120), dated(900, 110)
    for test in ("creatinine", "glucose"):
        values = random.integers(50, 150, len(results))
        results[test] = np.where(random.random(len(results)) < 0.3, np.nan, values)
    other = results.rename(columns={"day": "sample date"})
    if long:
        other = other.melt(["patient_id", "sample date"], var_name="test").sample(
            frac=1, random_state=0
        )
    prepared = joined(other, visits.rename(columns={"day": "visit date"}), within_days=within)
    for test in ("creatinine", "glucose"):
        expected = pd.merge_asof(
            visits.reset_index().sort_values("day"),
            results.dropna(subset=test).sort_values("day"),
            on="day",
            by="patient_id",
            tolerance=within and pd.Timedelta(days=within),
        ).sort_values("index")
        found = [float(cell or "nan") for cell in cells(prepared, test)]
        np.testing.assert_array_equal(found, expected[test])
    missed = np.count_nonzero(~visits.patient_id.isin(results.patient_id))
    assert prepared.join_records[0].unmatched == missed > 0


def test_long_results_are_brought_to_one_unit_and_a_failed_test_hides_none(joined):
    prepared = joined(
        "Patient ID,date,test,value,unit\n"
        "007,2019-03-01,Cholesterol,5.0,mmol/L\n"
        "7,2021-02-01,cholesterol,haemolysed,mmol/L\n"
        "7,2021-03-02,Cholesterol,9.9,mmol/L\n"
        "8,2020-01-01,Cholesterol,232,mg/dL\n"
        "8,2021-01-01,Cholesterol,4,furlongs\n"
    )
    values = [float(cell or "nan") for cell in cells(prepared, "Cholesterol")]
    np.testing.assert_allclose(values, [5, 5, 6, 6, np.nan], atol=0.01)
    assert prepared.table.column("Cholesterol").stated_unit == "mmol/L"
    assert "1 row of 5 found no match" in said(prepared) and "“9”" in said(prepared)


@pytest.mark.parametrize("headers", ["code,result", "what,amount"])
def test_a_long_table_is_known_by_its_headers_or_by_its_values(joined, headers):
    rows = [
        f"{patient},2018-01-{day},{test},{value + day}"
        for patient in (7, 8, 9)
        for day in (13, 14)
        for test, value in (("NA", 125), ("X2", 50))
    ]
    prepared = joined("\n".join([f"patient_id,date,{headers}", *rows]))
    assert (set(cells(prepared, "NA")), set(cells(prepared, "X2"))) == ({"139"}, {"64"})


def test_what_comes_only_with_a_death_is_no_input(joined):
    prepared = joined("patient_id,height,date of death,cause\n7,170,2024-01-01,heart\n8,160,,\n")
    assert [prepared.plan.choice(name).use for name in ("height", "cause")] == [None, Use.TOO_LATE]
    assert cells(joined("patient_id,date\n9,2024-01-01\n"), "date") == [*[""] * 4, "2024-01-01"]


def test_diagnoses_add_up_until_the_visit(joined):
    prepared = joined(
        "patient_id,date,diagnosis\n7,2018-01-01,I10\n7,2020-01-01,E11\n7,2022-01-01,I21\n"
        "8,2021-01-01,J45\n"
    )
    assert cells(prepared, "diagnosis") == ["E11; I10", "I10", "", "J45", ""]


def test_undated_rows_that_disagree_neither_multiply_a_patient_nor_are_guessed(joined):
    prepared = joined("patient_id,height,age\n7,170,1\n7,181,1\n8,160,2\n8,160,2\n")
    assert cells(prepared, "height") == ["", "", "160", "160", ""]
    assert cells(prepared, "age (other)") == ["1", "1", "2", "2", ""]
    assert "no date to choose by" in said(prepared)


@pytest.mark.parametrize(("header", "use"), [("study day", Use.TOO_LATE), ("tube", None)])
def test_results_that_are_timed_by_a_number_may_be_later_ones(joined, header, use):
    prepared = joined(f"patient_id,{header},troponin\n7,-3,4\n7,1,4\n8,200,95\n9,2,5\n")
    assert prepared.plan.choice("troponin").use is use


def test_an_outcome_is_joined_from_afterwards_but_its_companions_are_no_inputs(joined):
    other = "patient_id,event date,ldl\n7,2024-01-01,2.0\n7,2023-01-01,2.0\n9,,3.1\n"
    prepared = joined(other, plan={"target": "event date"})
    assert cells(prepared, "event date") == ["2023-01-01", "2023-01-01", "", "", ""]
    assert prepared.plan.choice("ldl").use is Use.TOO_LATE


@pytest.mark.parametrize(
    ("other", "table", "words"),
    [
        ("patient_id,hdl\nA1,1.0\nA2,1.1\n", VISITS, "No patient of “patient_id” was found"),
        ("patient_id\n7\n8\n", VISITS, "nothing to add"),
        ("code,hdl\n7,1.0\n8,1.1\n", VISITS, "no column “patient_id” to join by"),
        ("patient_id,date,hdl\n7,2020-01-01,1.0\n", "patient_id,age\n7,50\n", "date of prediction"),
        ("patient_id,date,hdl\n7,01/02/2020,1.0\n", VISITS, "day or the month"),
        ("patient_id,ordered,reported,hdl\n7,2020-01-01,2020-01-03,1\n", VISITS, "several dates"),
    ],
)
def test_a_join_in_doubt_is_refused(joined, other, table, words):
    with pytest.raises(InputError, match=words):
        joined(other, table).check()


def test_joins_past_the_limits_are_refused(joined, write, monkeypatch):
    monkeypatch.setattr(limits, "MOST_JOINED_COLUMNS", 2)
    with pytest.raises(InputError, match="limit of 2 joined tests"):
        joined("patient_id,a,b,c\n7,1,2,3\n").check()
    with pytest.raises(InputError, match="21 joins are past the limit"):
        prepare(
            read_table(write("t.csv", VISITS)), Plan(joins=tuple(Join(f"{n}") for n in range(21)))
        )


def test_redcap_gives_the_baseline_and_any_later_event(write):
    export = write(
        "redcap.csv",
        "record_id,redcap_event_name,redcap_repeat_instrument,redcap_repeat_instance,age,sbp,"
        "ldl_1y,cvd\n"
        "1,baseline_arm_1,,,50,,,\n1,baseline_arm_1,vitals,2,,125,,\n"
        "1,baseline_arm_1,vitals,1,,120,,\n1,year_1_arm_1,,,51,,3,1\n1,year_2_arm_1,,,52,,,0\n"
        "2,baseline_arm_1,,,60,,,\n2,year_1_arm_1,,,61,,4,0\n2,year_1_arm_1,vitals,1,,180,,\n",
    )
    prepared = prepare(read_table(export), Plan("cvd"))
    rows = [cells(prepared, name) for name in ("age", "sbp", "cvd")]
    assert rows == [["50", "60"], ["120", ""], ["1", "0"]]
    assert prepared.plan.choice("ldl_1y").use is Use.TOO_LATE


@pytest.mark.parametrize(
    "stated", [{"negative": ("blank",)}, {"blank_is_no": True}, {"positive": ("MI", "stroke")}]
)
def test_a_blank_outcome_means_no_only_when_that_is_said(write, stated):
    events = ["MI"] * 12 + ["stroke"] * 8 + [""] * 38 + ["NA"] * 2
    table = read_table(
        write("t.csv", pd.DataFrame({"sbp": np.arange(60) * 7 % 60 + 100, "cvd": events}))
    )
    assert audit_table(table, Plan("cvd")).ready is None
    assert audit_table(table, Plan("cvd", **stated)).cohort().outcomes.class_sizes == (20, 38)
