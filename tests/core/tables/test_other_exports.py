"""Exports whose headers say little, so that their cells must show what each column is."""

import json

import numpy as np
import pandas as pd
import pytest

from hfsdr_core.schema.spec import Role
from hfsdr_core.tables.audit import audit_table
from hfsdr_core.tables.plan import ColumnChoice, Join, Plan, Use
from hfsdr_core.tables.prepare import prepare
from hfsdr_core.tables.reader import read_table

ROWS = 120
IDS = np.arange(ROWS) + 501
ILL = IDS % 4 == 0
DAYS = 200 + 37 * IDS % 1500
START = pd.Timestamp(2015, 1, 1)
PEOPLE = pd.DataFrame({"patient": IDS, "age": 40 + 7 * IDS % 41, "sbp": 110 + 11 * IDS % 53})


def on(days, where=True, spelling="%Y-%m-%d"):
    dates = START + pd.to_timedelta(np.broadcast_to(days, ROWS), "D")
    return np.where(where, dates.strftime(spelling), "")


@pytest.fixture
def audited(tmp_path):
    def audited(table, other=None, by=audit_table, **plan):
        table.to_csv(tmp_path / "a.csv", index=False)
        if other is not None:
            other.to_csv(tmp_path / "b.csv", index=False)
            plan |= {"joins": (Join(str(tmp_path / "b.csv")),), "start": "2015-01-01"}
        return by(read_table(tmp_path / "a.csv"), Plan(**plan))

    return audited


def cells(prepared, name):
    prepared.check()
    column = prepared.table.column(name)
    return column.texts.take(column.codes).to_pylist()


def test_a_later_date_that_is_not_understood_is_asked_about_before_all_count_as_followed(audited):
    table = PEOPLE.assign(event=on(DAYS, ILL), Uitgeschreven=on(DAYS, IDS % 4 == 1))
    plan = {"target": "event", "start": "2015-01-01", "until": "2021-01-01", "within": "5y"}
    stop = audited(table, **plan).findings[0]
    assert stop.code == "perhaps-last-contact"
    until, nobody = (audited(table, **plan, last_seen=name) for name in ("Uitgeschreven", ""))
    assert until.outcome.follow_up.incidence()[1826] > 0.27
    assert nobody.outcome.follow_up.incidence()[1826] == pytest.approx(0.25)


def test_the_last_day_of_a_study_is_not_taken_for_the_date_of_many_events(audited):
    table = PEOPLE.assign(visit=on(-IDS), event=on(np.where(ILL, DAYS, 2000)), last_seen=on(2000))
    assert audited(table, target="event", within="3y").findings[0].code == "filled-with-one"


@pytest.mark.parametrize(
    ("start", "stop", "spelled"),
    [("Von", "Bis", on), ("inicio_dias", "fin_dias", np.asarray), ("_t0", "_t", np.asarray)],
)
def test_rows_that_follow_on_are_merged_under_any_header_of_an_end(audited, start, stop, spelled):
    first = PEOPLE.assign(**{start: spelled(0 * IDS), stop: spelled(DAYS // 2), "event": 0})
    second = PEOPLE.assign(**{start: spelled(DAYS // 2), stop: spelled(DAYS), "event": 1 * ILL})
    merged = audited(pd.concat([second, first]), by=prepare, target="event").table
    assert (merged.rows, merged.column("event").readings.sum()) == (ROWS, ILL.sum())


def test_a_column_in_two_units_is_read_even_if_neither_has_most_cells(audited):
    table = PEOPLE.assign(
        glucose=[f"{5 + n % 9} mmol/L" if n % 2 else f"{n - 410} mg/dL" for n in IDS]
    )
    report = next(each for each in audited(table).columns if each.name == "glucose")
    assert (report.missing, report.measurement.quantity) == (0, "glucose")


@pytest.mark.parametrize(
    ("header", "sound", "unsound"),
    [
        ("Comment", "", "Entered in error"),
        ("is_active", 1, 0),
        ("Source", "Serum", "Urine"),
        ("Material", "S", "U"),
        ("unit", "mmol/L", "mmol/24h"),
    ],
)
def test_a_result_that_does_not_count_is_known_by_its_cells(audited, header, sound, unsound):
    def results(day, value, said):
        own = {"patient": IDS, "date": on(day), "test": "Potassium", "value": value}
        return pd.DataFrame(own | {"unit": "mmol/L", header: said})

    other = pd.concat([results(-20, 4.2, sound), results(-3, 4.9, unsound)])
    assert set(cells(audited(PEOPLE, other, prepare), "Potassium")) == {"4.2"}


@pytest.mark.parametrize(
    "dated",
    [
        lambda day: {"LABDAT": on(day, spelling="%Y%m%d")},
        lambda day: {"date": on(day, spelling="%Y%m%d0930")},
        lambda day: {part: on(day, spelling=f"%{part[0]}") for part in ("Year", "month", "day")},
    ],
)
def test_a_later_result_is_not_joined_however_it_is_dated(audited, dated):
    def results(day, value):
        return pd.DataFrame({"patient": IDS, **dated(day), "Potassium": value})

    other = pd.concat([results(-300, 3.9), results(-20, 4.2), results(20, 4.9)])
    assert set(cells(audited(PEOPLE, other, prepare), "Potassium")) == {"4.2"}


@pytest.mark.parametrize(
    ("group", "columns"),
    [
        ("diabetes", {"Diagnosis": "Diabetes", "Type": np.where(ILL, "Own", "Family history")}),
        ("diabetes", {"Kode ICPC": np.where(ILL, "T90", "L03")}),
        ("diabetes", {"SNOMED code": IDS + 100, "Code term": np.where(ILL, "Diabetes", "Gout")}),
        (
            "statin",
            {"date": on(-900), "drug": "Lipitor", "status": np.where(ILL, "Active", "Stopped")},
        ),
        ("statin", {"drug": "Lipitor", "type": np.where(ILL, "Repeat", "Allergy")}),
        ("statin", {"Middel en dosis": np.where(ILL, "Simvastatin 20 mg", "Nystatin cream")}),
    ],
)
def test_groups_are_read_from_lists_under_unusual_headers(audited, group, columns):
    other = pd.DataFrame({"Nummer": IDS, "date": on(-30), **columns})
    people = PEOPLE.rename(columns={"patient": "Nummer"})
    assert cells(audited(people, other, prepare), group) == list(np.where(ILL, "yes", "no"))


def test_no_item_is_offered_from_a_list_that_mixes_systems_of_codes(audited):
    codes = np.array(["E11.9", "250.00", "J45.9", "493.90"])[IDS % 4]
    prepared = audited(PEOPLE, pd.DataFrame({"patient": IDS, "date": on(-9), "dx": codes}), prepare)
    assert prepared.table.names[-2:] == ("dx", "diabetes")


def test_an_undated_list_is_used_once_it_is_said_to_be_known_by_then(audited):
    other = pd.DataFrame(
        {"patient": [*IDS, *IDS], "dx": [*np.where(ILL, "E11", "M54"), *["J45"] * ROWS]}
    )
    table, offered = PEOPLE.assign(cvd=IDS % 3 == 0), {"dx": ColumnChoice(use=Use.OFFER)}
    roles = [
        {each.name: each.role for each in audited(table, other, target="cvd", **plan).columns}
        for plan in ({}, {"choices": offered})
    ]
    assert [each["diabetes"] for each in roles] == [Role.LEFT_OUT, Role.INPUT]


def test_a_fhir_record_may_name_its_patient_by_an_identifier(tmp_path):
    def number(value):
        return {"system": "urn:mrn", "value": value}

    subjects = ({"identifier": number("a")}, {"reference": "Patient?identifier=urn:mrn|b"})
    resources = [
        {"resourceType": "Patient", "id": str(place), "identifier": [number(value)]}
        for place, value in enumerate("abcc")
    ] + [
        {
            "resourceType": "Condition",
            "subject": subject,
            "code": {"text": "Gout"},
            "onsetDateTime": "2010-01-01",
        }
        for subject in (*subjects, {"identifier": number("c")})
    ]
    (tmp_path / "all.ndjson").write_text("\n".join(map(json.dumps, resources)))
    prepared = prepare(read_table(tmp_path), Plan(start="2015-01-01"))
    assert cells(prepared, "diagnosis") == ["Gout", "Gout", "", ""]


def test_a_first_visit_long_before_a_test_is_not_taken_for_the_start_unasked(audited):
    dates = {"First visit": on(-DAYS), "Echo date": on(IDS % 30), "Last contact": on(2000 + IDS)}
    stop = audited(PEOPLE.assign(**dates, event=on(DAYS, ILL)), target="event").findings[0]
    assert (stop.code, len(stop.answers)) == ("which-start", 3)


@pytest.mark.parametrize("header", ["Age at death", "Days to death", "Días hasta la muerte"])
def test_what_only_the_dead_have_says_who_died(audited, header):
    dead = IDS % 4 == 1
    table = PEOPLE.assign(fu_days=DAYS, mi=ILL, **{header: np.where(dead, 50 + IDS % 40, np.nan)})
    timing = audited(table, target="mi", within="2y").outcome.timing
    assert (timing.time, timing.competing) == ("fu_days", header)


@pytest.mark.parametrize(
    ("first", "second", "stated"),
    [
        ("Weight measured date", "LDL date", None),
        ("Fecha peso", "Fecha LDL", "Fecha peso"),
        ("Date", "Date (2)", None),
        ("Visit date", "Date of lipids", None),
    ],
)
def test_each_column_of_a_wide_table_goes_by_its_own_date(tmp_path, first, second, stated):
    other = {"patient": IDS, "Weight": 80, first: on(-20), "LDL": 3.1}
    pd.DataFrame(other | {second: on(np.where(ILL, 20, -9))}).to_csv(
        tmp_path / "b.csv", index=False
    )
    PEOPLE.to_csv(tmp_path / "a.csv", index=False)
    plan = Plan(joins=(Join(str(tmp_path / "b.csv"), date=stated),), start="2015-01-01")
    prepared = prepare(read_table(tmp_path / "a.csv"), plan)
    assert cells(prepared, "LDL") == list(np.where(ILL, "", "3.1"))
    assert set(cells(prepared, "Weight")) == {"80"}


def test_a_wide_table_gives_no_result_in_urine_for_one_in_blood(audited):
    rows = pd.DataFrame({"patient": IDS})
    blood = rows.assign(date=on(-20), Specimen="Serum", Potassium=4.2, Creatinine=80)
    urine = rows.assign(date=on(-3), Specimen="Urine", Potassium=4.9, Creatinine=95, ACR=2.5)
    prepared = audited(PEOPLE, pd.concat([blood, urine]), prepare)
    found = [set(cells(prepared, name)) for name in ("Potassium", "Creatinine", "ACR")]
    assert found == [{"4.2"}, {"80"}, {"2.5"}]


@pytest.mark.parametrize(
    "columns",
    [
        {"date": on(-300), "Days supply": np.where(ILL, 365, 28)},
        {"date": on(-300), "end": "", "Duración (días)": np.where(ILL, 365, 28)},
        {"date": on(-900), "Active": np.where(ILL, "Y", "N")},
        {"Aktiv": np.where(ILL, "ja", "nein")},
    ],
)
def test_a_drug_is_current_by_its_supply_or_its_flag(audited, columns):
    rows = pd.DataFrame({"patient": IDS, **columns})
    other = pd.concat([rows.assign(drug="Simvastatin"), rows.assign(drug="Ibuprofen")])
    assert cells(audited(PEOPLE, other, prepare), "statin") == list(np.where(ILL, "yes", "no"))


@pytest.mark.parametrize(
    "times", [("0815", "1200", "1900"), ("815", "1200", "1900"), ("81500", "120000", "190000")]
)
def test_a_later_result_of_the_same_day_is_told_by_a_time_without_a_colon(tmp_path, times):
    early, visit, late = times
    (tmp_path / "a.csv").write_text(f"patient,Visit date,Visit time\n1,2020-06-01,{visit}\n")
    rows = f"patient,Datum,Uhrzeit,Kalium\n1,2020-06-01,{early},4.2\n1,2020-06-01,{late},5\n"
    (tmp_path / "b.csv").write_text(rows)
    prepared = prepare(read_table(tmp_path / "a.csv"), Plan(joins=(Join(str(tmp_path / "b.csv")),)))
    assert cells(prepared, "Kalium") == ["4.2"] and "Uhrzeit" not in prepared.table.names


@pytest.mark.parametrize(("header", "dead", "alive"), [("status", "D", "A"), ("Estado", "M", "V")])
def test_a_status_in_initials_is_asked_about(audited, header, dead, alive):
    table = PEOPLE.assign(fu_days=DAYS, mi=ILL, **{header: np.where(IDS % 4 == 1, dead, alive)})
    assert audited(table, target="mi", within="2y").findings[0].code == "which-value-is-death"
    stated = audited(table, target="mi", within="2y", competing=header, competing_values=(dead,))
    assert stated.outcome.timing.competing == header


def test_numbers_of_patients_and_places_are_no_measurements(audited):
    numbers = [f"{1 + n // 30}.{1 + n % 30}" for n in range(ROWS)]
    places = dict.fromkeys(("Area", "Barrio", "Gemeinde"), 2801 + IDS % 17)
    months = np.array(["lut-96", "gru-93", "sie-94"])[IDS % 3]
    others = {"RDATE": months, "DEAD4": 1 * (IDS % 9 == 0), "LV ID": 4.01 + IDS % 19 / 10}
    table = PEOPLE.assign(patient=numbers, cvd=ILL, **places, **others, **{"Burn area": IDS % 43})
    inputs = {c.name: c.kind for c in audited(table, target="cvd").columns if c.role is Role.INPUT}
    numeric = dict.fromkeys(("age", "sbp", "LV ID", "Burn area"), "number")
    assert inputs == numeric | dict.fromkeys(places, "category")
