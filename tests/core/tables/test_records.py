"""Dated records as of each patient's date, against a plain loop and cases worked out by hand."""

import numpy as np
import pandas as pd
import pytest

from hfsdr_core.errors import InputError
from hfsdr_core.progress import Cancelled, Progress
from hfsdr_core.schema.coding.groups import Grouping
from hfsdr_core.tables.plan import ANY_AGE, Join, Plan, Use
from hfsdr_core.tables.prepare import prepare
from hfsdr_core.tables.reader import read_table
from hfsdr_core.tables.records import records, source

PATIENTS = "patient_id,visit_date\n1,2020-06-01 08:00\n2,2020-06-01\n3,2020-06-01\n"


@pytest.fixture
def joined(tmp_path):
    def joined(other, table=PATIENTS, plan=None, progress=None, **how):
        for name, content in (("table.csv", table), ("other.csv", other)):
            text = content if isinstance(content, str) else content.to_csv(index=False)
            (tmp_path / name).write_text(text, encoding="utf-8")
        plan = Plan(joins=(Join(str(tmp_path / "other.csv"), **how),), **plan or {})
        return prepare(read_table(tmp_path / "table.csv"), plan, progress)

    return joined


@pytest.fixture
def in_small_chunks(monkeypatch):
    monkeypatch.setattr("hfsdr_core.formats.delimited.BLOCK", 4000)
    monkeypatch.setattr(source, "_CELLS_AT_ONCE", 500)
    monkeypatch.setattr(records, "_FEWEST_TO_THIN", 50)
    monkeypatch.setattr("hfsdr_core.tables.reading.stream.BLOCK", 4000)


def cells(prepared, name):
    prepared.check()
    column = prepared.table.column(name)
    return column.texts.take(column.codes).to_pylist()


def numbers(prepared, name):
    prepared.check()
    return prepared.table.column(name).readings


def dated(random, rows, patients):
    hours = pd.to_timedelta(6 * random.integers(200, size=rows) + 1, "h")
    return pd.DataFrame(
        {"patient_id": random.integers(1, patients, rows), "time": pd.Timestamp(2020, 1, 1) + hours}
    )


@pytest.mark.parametrize("seed", range(2))
def test_readings_agree_with_a_loop_in_any_order_and_chunks(joined, in_small_chunks, seed):
    random = np.random.default_rng(seed)
    visits, results = dated(random, 80, 25), dated(random, 2500, 30)
    results["test"] = random.choice(["Creatinine", "Serum creatinine", "Urate"], len(results))
    results["value"] = random.integers(50, 150, len(results)).astype(str)
    results.loc[random.random(len(results)) < 0.1, "value"] = "haemolysed"
    results["status"] = random.choice(["Final", "Corrected", "Cancelled"], len(results))
    valid = results[(results.status != "Cancelled") & (results.value != "haemolysed")]
    valid, expected = valid[valid.test != "Urate"], []
    for patient, time in visits.itertuples(index=False):
        age = time.normalize() - valid.time.dt.normalize()
        own = valid[(valid.patient_id == patient) & (valid.time <= time) & (age.dt.days <= 3)]
        expected.append(own[own.time == own.time.max()].value.astype(float).mean())
    table = visits.rename(columns={"time": "visit date"})
    for order in (results, results.sort_values("time", ascending=False)):
        prepared = joined(order.rename(columns={"time": "collected"}), table, within_days=3)
        (name,) = (name for name in prepared.table.names if "reatinine" in name)
        np.testing.assert_allclose(numbers(prepared, name), expected, atol=1e-5)


def test_diagnoses_and_first_events_agree_with_a_loop(joined, in_small_chunks):
    random = np.random.default_rng(0)
    visits, rows = dated(random, 150, 90), dated(random, 700, 100)
    rows["diagnosis"] = random.choice(["E11.9", "I21.0", "J45", "M54.5"], len(rows))
    prepared = joined(
        rows.rename(columns={"time": "date"}),
        visits.rename(columns={"time": "visit date"}),
        {"target": "mi"},
    )
    lists, events = [], []
    for patient, time in visits.itertuples(index=False):
        own = rows[rows.patient_id == patient]
        if "I21.0" not in (before := set(own[own.time <= time].diagnosis)):
            first = own[own.diagnosis == "I21.0"].time.min()
            lists.append("; ".join(sorted(before)))
            events.append("" if pd.isna(first) else f"{first:%Y-%m-%d}")
    assert (cells(prepared, "diagnosis"), cells(prepared, "mi")) == (lists, events)
    assert cells(prepared, "diabetes") == ["yes" if "E11" in each else "no" for each in lists]


def test_what_is_kept_follows_the_patients_and_a_cancel_stops_the_reading(joined, in_small_chunks):
    rows = dated(np.random.default_rng(0), 5000, 4).assign(sbp=np.arange(5000) % 5 + 130)
    rows = rows.rename(columns={"time": "date"})
    (read,) = joined(rows).table.as_read.companions.values()
    (kept,) = read.last_read[1].records.values()
    assert not read.is_whole and len(kept.facts) <= 3 * 5
    progress = Progress(lambda update: "other.csv" in update.stage and progress.cancel())
    with pytest.raises(Cancelled):
        joined(rows, progress=progress)


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("taken", ["2020-06-01 07:30", "2020-06-01 20:00", "2020-06-01 20:00", "2020-06-02"]),
        ("Datum,Uhrzeit", ["1.6.2020,7:30", "1.6.2020,20:00", "1.6.2020,20:00", "13.6.2020,"]),
        ("date", ["Mon 1 Jun 2020", "2020-Jun-02", "2020-Jun-01", "Tue 2 Jun 2020"]),
    ],
)
def test_the_time_of_day_counts_where_both_have_one(joined, header, rows):
    lines = [f"{who},{when},{value}" for who, when, value in zip("1122", rows, "5678", strict=True)]
    prepared = joined("\n".join([f"patient_id,{header},troponin", *lines]))
    assert cells(prepared, "troponin") == ["5", "7", ""]


@pytest.mark.parametrize(("within", "weight"), [(None, ""), (ANY_AGE, "80")])
def test_a_reading_ages_but_a_height_does_not(joined, within, weight):
    prepared = joined("patient_id,date,height,weight\n1,2012-01-01,170,80\n", within_days=within)
    assert (cells(prepared, "height")[0], cells(prepared, "weight")[0]) == ("170", weight)


@pytest.mark.parametrize(
    ("header", "good", "bad"),
    [
        ("voided", "0", "1"),
        ("is_deleted", "false", "true"),
        ("Date voided", "", "2020-05-03"),
        ("Estado", "Validado", "Anulado"),
        ("Befundstatus", "endgültig", "storniert"),
        ("Result status", "F", "X"),
        ("Status", "Final", "vervallen"),
        ("Muestra", "Suero", "Orina"),
    ],
)
def test_a_voided_result_or_another_specimen_does_not_count(joined, header, good, bad):
    lines = [f"{who},2020-05-01,Glucose,5.{who},{good}" for who in (1, 2, 3)]
    lines += [f"{who},2020-05-02,Glucose,9.9,{bad}" for who in (1, 2)]
    prepared = joined("\n".join([f"patient_id,date,test,value,{header}", *lines]))
    assert cells(prepared, "Glucose") == ["5.1", "5.2", "5.3"]


def test_a_flag_is_never_taken_for_the_names_of_tests(joined):
    rows = (f"{n % 3 + 1},2020-05-{n + 1:02},{90 if n > 20 else 5},{n > 20}" for n in range(28))
    prepared = joined("\n".join(["patient_id,date,wert,gelöscht", *rows]))
    assert cells(prepared, "wert") == ["5"] * 3


def test_an_impossible_result_hides_no_earlier_one(joined):
    rows = "1,2020-01-01,140\n1,2020-02-01,-999\n2,2020-02-01,1400\n"
    assert cells(joined(f"patient_id,date,sbp\n{rows}"), "sbp") == ["140", "1400", ""]


def two_names(old, new, codes=("", "")):
    days = pd.date_range("2018-01-01", "2020-05-01", periods=60)
    late = days > "2019-06-01"
    cells = {
        "patient_id": np.arange(60) % 3 + 1,
        "date": days.date,
        "test": np.where(late, new, old),
    }
    coded = {"test code": np.where(late, codes[1], codes[0])} if codes[0] else {}
    return pd.DataFrame(cells | coded | {"value": 100 + np.arange(60) / 10, "unit": "umol/L"})


@pytest.mark.parametrize(
    ("old", "new", "codes"),
    [
        ("Creatinine", "Creatinine (enzymatic)", ("", "")),
        ("Kreatinin", "S-Crea", ("2160-0", "14682-9")),
        ("Urate", "Uric acid", ("UA", "UA")),
        ("Urate", "Plasma urate", ("", "")),
    ],
)
def test_a_test_under_two_names_is_one_test(joined, old, new, codes):
    prepared = joined(two_names(old, new, codes))
    (column,) = prepared.join_records[0].columns
    np.testing.assert_allclose(numbers(prepared, column.name), [105.7, 105.8, 105.9])


@pytest.mark.parametrize("names", [("LDL", "LDL cholesterol (calculated)"), ("Urate", "S-Urate")])
def test_a_new_name_is_followed_though_each_patient_came_to_it_at_another_time(joined, names):
    visits = pd.date_range("2015-01-01", "2020-01-01", periods=20).normalize()
    table = pd.DataFrame({"patient_id": range(20), "visit_date": visits})
    rows = pd.concat(
        table[["patient_id"]].assign(date=visits - pd.Timedelta(days=ago), test=name, value=value)
        for ago, name, value in zip((900, 30), names, (3.1, 3.4), strict=True)
    )
    prepared = joined(rows, table)
    (column,) = prepared.join_records[0].columns
    assert set(cells(prepared, column.name)) == {"3.4"}


def test_a_test_that_may_have_been_renamed_is_asked_about(joined):
    rows = two_names("Urate", "Uric acid")
    (question,) = joined(rows).refusals.values()
    one, apart = (answer.change(Plan()) for answer in question.answers)
    assert len(joined(rows, plan={"grouping": one.grouping}).join_records[0].columns) == 1
    assert len(joined(rows, plan={"accepted": apart.accepted}).join_records[0].columns) == 2


@pytest.mark.parametrize(
    ("start", "end", "status", "current"),
    [
        ("2020-01-01", "2020-01-29", "", True),
        ("2019-11-01", "2019-11-29", "", False),
        ("2011-01-01", "2020-06-01", "", True),
        ("2011-01-01", "", "active", True),
        ("2011-01-01", "", "stopped", False),
        ("2020-03-01", "2020-04-01", "stopped", False),
        ("2020-05-01", "", "cancelled", False),
        ("2020-06-02", "", "active", False),
    ],
)
def test_a_drug_is_current_by_its_dates_or_its_issue(joined, start, end, status, current):
    rows = f"2,{start},{end},{status},Simvastatin 40mg\n3,2001-01-01,2001-02-01,completed,Aspirin\n"
    prepared = joined(f"patient_id,start date,stop date,status,drug\n{rows}")
    assert cells(prepared, "drug") == ["", "Simvastatin 40mg" * current, ""]


def test_a_stored_join_keeps_every_drug_and_ages_its_diagnoses(joined):
    rows = "patient_id,date,drug\n1,2018-01-01,ramipril\n2,2010-01-01,ramipril\n3,2020-01-01,a b\n"
    assert cells(joined(rows, whole_history=True, within_days=1000), "drug")[:2] == ["ramipril", ""]


def test_a_diagnosis_that_is_not_sure_is_never_a_yes_and_one_undated_is_no_no(joined):
    rows = "1,2019-01-01,E11,refuted\n2,,E11,confirmed\n3,2009-01-01,E11,confirmed\n"
    plan = {"grouping": Grouping({"sugar": ("E11",)})}
    prepared = joined(f"patient_id,date,ICD-10,verification status\n{rows}", plan=plan)
    assert cells(prepared, "sugar") == ["no", "", "yes"]


def test_diagnoses_are_found_among_the_results_of_one_table(joined):
    rows = "1,2019-01-01,Weight,80\n2,2019-01-01,Weight,\n3,2019-01-01,Type 2 diabetes,\n"
    prepared = joined(f"patient_id,date,description,value\n{rows}")
    assert cells(prepared, "Weight") == ["80", "", ""]
    assert cells(prepared, "description") == ["", "Weight", "Type 2 diabetes"]


def test_undated_drugs_are_left_out_with_their_groups(joined):
    table = pd.DataFrame({"patient_id": range(1, 41), "visit_date": "2020-01-01"})
    rows = pd.DataFrame({"patient_id": [*range(1, 21)] * 2, "drug": ["atorvastatin", "x y"] * 20})
    assert joined(rows, table).plan.choice("statin").use is Use.TOO_LATE


@pytest.mark.parametrize(
    ("other", "words"),
    [
        ("patient_id,date,hdl\n1,spring 20,1.0\n", "cannot be read as a date"),
        ("patient_id,date,test,value,result\n1,2020-01-01,HDL,1.1,42\n", "could be any of"),
        ("patient_no,subject_id,hdl\n1,2,1.0\n", "patient's number could be"),
    ],
)
def test_a_role_in_doubt_is_asked_about(joined, other, words):
    with pytest.raises(InputError, match=words):
        joined(other).check()


def test_a_repeated_group_is_joined_to_its_own_form(joined):
    prepared = joined(
        "sbp,_parent_index,_index\n130,2,1\n134,2,2\n150,1,3\n", "age,_index\n5,1\n6,2\n"
    )
    assert cells(prepared, "sbp") == ["150", "132"]
