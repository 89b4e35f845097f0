"""A practice's list is read whole: problems, drugs, deaths and the date of each reading."""

from datetime import date, timedelta

import pytest

from tests.clinic import read_rows, write_rows
from tests.practice_list import EQUATION, HEADERS, practice_list, truths

PATIENT = {"age": 60, "sex": "male", "sbp": 130, "total_cholesterol": 5, "hdl": 1.2, "egfr": 80}
PATIENT |= {"smoker": "no", "diabetes": "no", "statin": "no", "bp_treated": "no"}


@pytest.fixture
def score(hfsdr, tmp_path):
    def results(table, *options):
        path = write_rows(tmp_path / "in.csv", table) if isinstance(table, list) else table
        result = hfsdr("score", EQUATION, path, "--out", tmp_path / "out.csv", *options)
        assert result.code == 0, result.err
        separator = "," if isinstance(table, list) else ";"
        rows = read_rows(tmp_path / "out.csv", separator)
        return [(row["review"], row["risk"].replace(",", ".")) for row in rows]

    return results


def ago(days):
    return str(date.today() - timedelta(days))


@pytest.mark.parametrize("language", HEADERS)
def test_each_row_is_what_a_tidy_list_of_the_truth_gives(score, tmp_path, language):
    # The laboratory's date, which the English list lacks, is that of the eGFR too.
    expected = score(
        [row | {"egfr": ""} if not row["sbp"] and language != "en" else row for row in truths()]
    )
    for at, row in enumerate(truths()):
        if row["fate"] != "here":
            expected[at] = "gone", ""
        elif not row["sbp"] and expected[at][0] == "none":
            expected[at] = "check", expected[at][1]
    assert len({review for review, _ in expected}) == 7
    assert score(practice_list(tmp_path / "list.csv", language)) == [*expected, ("", ""), ("", "")]


@pytest.mark.parametrize("language", HEADERS)
def test_a_doubtful_phrase_is_no_reassurance(score, tmp_path, language):
    before = score(practice_list(tmp_path / "list.csv", language))
    calm = [at for at, (review, _) in enumerate(before) if review == "none"]
    after = score(practice_list(tmp_path / "list.csv", language, [5000 + at for at in calm]))
    assert {after[at][0] for at in calm} == {"check"}


@pytest.mark.parametrize(
    ("header", "gone", "here"),
    [
        ("Deceased", "Y", "N"),
        ("Alive", "0", "1"),
        ("Vital status", "Dead", "Alive"),
        ("Cause of death", "Pneumonia", ""),
        ("Deduction date", "2020-03-01", "1900-01-01"),
        ("Currently registered", "no", "yes"),
        ("Fecha de baja", "03/04/2021", ""),
        ("Date de décès", "décédé", "non"),
    ],
)
def test_death_and_leaving_are_known_however_they_are_recorded(score, header, gone, here):
    rows = [PATIENT | {header: cell, "Father died": "Y"} for cell in (gone, here, here)]
    assert [review == "gone" for review, _ in score(rows)] == [True, False, False]


def test_the_date_of_prediction_decides_who_is_gone_and_which_readings_count(score):
    rows = [
        PATIENT | {"SBP date": ago(900), "Date of death": ago(100)},
        PATIENT | {"SBP date": ago(2000), "Date of death": ""},
        PATIENT | {"SBP date": ago(10), "Date of death": ""},
    ]
    (fine,) = score([PATIENT])

    def kinds(*options):
        return ["fine" if each == fine else each[0] for each in score(rows, *options)]

    assert kinds() == ["gone", "check", "fine"]
    assert kinds("--join-within", "ever") == ["gone", "fine", "fine"]
    assert kinds("--start", ago(400)) == ["fine", "fine", "check"]
    assert kinds("--start", ago(400), "--join-within", "1y") == ["check"] * 3


def test_a_work_list_is_printed_from_the_command_line(score, tmp_path):
    score(practice_list(tmp_path / "list.csv", "de"), "--work-list", f"tests={tmp_path}/a.pdf")
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("calm", "worrying", "review"),
    [
        ({"DBP 1": 80, "DBP 2": 80}, {"DBP 2": 112}, "urgent"),
        ({"dbp": 80, "dbp2": 80}, {"dbp2": 112}, "urgent"),
        ({"RR diast. links": 80, "RR diast. rechts": 80}, {"RR diast. links": 112}, "urgent"),
        ({"Repeat SBP": 125, "Previous SBP": 190}, {"Repeat SBP": 185}, "urgent"),
        ({"LDL measured": 100, "LDL calculated": 100}, {"LDL calculated": 200}, "high"),
        ({"Date of stroke": ago(-30)}, {"Date of stroke": ago(900)}, "known_disease"),
        ({"BP taken": ago(30)}, {"BP taken": ago(3000)}, "check"),
        ({"Problems": "Asthma"}, {"Problems": "TIA2019"}, "known_disease"),
        ({"Patient status": "Active"}, {"Patient status": "RIP"}, "gone"),
        ({"Notes": "Mother had a stroke", "State": "MI"}, {"Notes": "Stroke 2019"}, "check"),
        ({"Dialysis": "no", "stroke_event": "yes"}, {"Dialysis": "yes"}, "check"),
        ({"PAD": 80}, {"PAD": 112}, "urgent"),
        ({"active": 1}, {"active": 0, "sbp": 190}, "urgent"),
        ({"Name": "Madeup", "Active": "yes"}, {"Active": "no"}, "gone"),
        ({"Deduction reason": ""}, {"Deduction reason": "Embarkation"}, "gone"),
        ({"cvd_10y": 1, "hba1c": 40}, {"hba1c": 75}, "check"),
    ],
)
def test_no_column_that_would_worry_a_doctor_is_passed_over(score, calm, worrying, review):
    well = PATIENT | {"age": 42, "sex": "female"} | calm
    assert [each for each, _ in score([well, well, well | worrying])] == ["none", "none", review]


def test_the_diastolic_counts_however_untidy_the_other_pressures_are(score):
    well = {name: value for name, value in PATIENT.items() if name != "sbp"}
    cells = "150/115", "refused", "cuff too small", "see notes"
    assert score([well | {"Last BP": each} for each in cells])[0][0] == "urgent"


def test_a_trained_model_sees_an_urgent_pressure_and_its_own_outcome_is_no_death(hfsdr, tmp_path):
    bands, model, out = (
        ("<120", "120-139", "140-159", "160+"),
        tmp_path / "m.hfsdr",
        tmp_path / "o.csv",
    )
    past = [
        {"age": 40 + at % 41, "sbp": bands[at % 4], "died": int(at % 7 <= at % 4)}
        for at in range(240)
    ]
    options = "--target", "died", "--classifiers", "lr", "--set", "routes=all"
    assert (
        hfsdr("train", write_rows(tmp_path / "past.csv", past), "--out", model, *options).code == 0
    )
    assert '"urgent"' in hfsdr("predict", model, "age=50", "sbp=190", "--json").out
    today = [{"age": 50, "sbp": each, "died": 1} for each in (190, 110)]
    assert hfsdr("score", model, write_rows(tmp_path / "in.csv", today), "--out", out).code == 0
    assert [row["review"] for row in read_rows(out)] == ["urgent", "none"]
