"""Lists as practice software exports them give the risks of a tidy one."""

from pathlib import Path

import numpy as np
import pytest

from hfsdr_core.model.equations.published import published_model
from hfsdr_core.scoring.lists.patient_file import look_at
from hfsdr_core.scoring.lists.work_lists import WorkList
from hfsdr_core.scoring.matching.likely_level import likely_level
from tests.clinic import write_rows
from tests.ui import test_batch_page

drop, press = test_batch_page.drop, test_batch_page.press
PREVENT = "eq:prevent-ascvd-10y"
HEADERS = {
    "age": ("Current age", "Age (yrs)"),
    "sex": ("Sex at birth", "M/F"),
    "sbp": ("O/E - Systolic BP reading", "Most recent SBP"),
    "total_cholesterol": ("Latest Cholesterol Value", "Cholesterol result"),
    "hdl": ("Last HDL", "Serum HDL cholesterol level"),
    "egfr": ("Latest eGFR", "eGFR value"),
    "hba1c": ("Haemoglobin A1c level - IFCC standardised", "Latest HbA1c (mmol/mol)"),
    "smoker": ("Tobacco Use", "Smoker Y/N"),
    "diabetes": ("Type 2 diabetes", "Diabetes register"),
    "bp_treated": ("HTN Meds", "On treatment for hypertension"),
    "statin": ("Statin prescribed", "Statin Y/N"),
    "known_cvd": ("Hx of MI", "Ischaemic heart disease"),
}


def tidy():
    return [
        {"age": 45 + at, "sex": "FM"[at % 2], "sbp": 120 + 3 * at, "total_cholesterol": 5.5}
        | {"hdl": 1.2, "egfr": 80, "hba1c": 44, "smoker": "YNN"[at % 3], "statin": "N"}
        | {"diabetes": "NNNY"[at % 4], "bp_treated": "YN"[at % 2], "known_cvd": "NY"[at == 5]}
        for at in range(12)
    ]


@pytest.fixture
def page(window):
    window.workspace.use_model(published_model(PREVENT), Path(PREVENT))
    return window.open_page("batch")


@pytest.fixture
def risks(page, drop, press):
    def score(rows, *choices):
        drop(rows)
        for choice in (*choices, "Score"):
            press(choice)
        return page.overview.listing.risks

    return score


@pytest.mark.parametrize("style", [0, 1])
def test_headers_of_a_practice_search_need_no_choice(risks, style):
    rows = [{HEADERS[name][style]: cell for name, cell in row.items()} for row in tidy()]
    expected = risks(tidy())
    assert np.isnan(expected).tolist() == [at == 5 for at in range(12)]
    np.testing.assert_array_equal(risks(rows), expected)


def test_a_yes_for_any_kind_of_a_disease_counts(risks):
    rows = tidy()
    for at, row in enumerate(rows):
        diabetes, known = row.pop("diabetes"), row.pop("known_cvd")
        row["T1DM"], row["Diabetes type 2"] = (diabetes, "N") if at < 6 else ("N", diabetes)
        row |= {"Previous stroke": "N", "Heart attack": known, "Family history of CHD": "Y"}
    np.testing.assert_array_equal(risks(rows), risks(tidy()))


def test_a_blank_in_a_register_is_a_no_once_the_nurse_says_so(page, risks):
    rows = [row | {"diabetes": row["diabetes"].strip("N")} for row in tidy()]
    rows = [{"Surname": "Madeup"} | row for row in rows]
    expected, counts = risks(tidy()), page.overview.counts.tolist()
    risks(rows)
    assert page.overview.counts[WorkList.TESTS] == 8
    for choices in (["A blank means no"], []):  # and on the next day
        np.testing.assert_array_equal(risks(rows, *choices), expected)
        assert page.overview.counts.tolist() == counts


def test_a_french_list_in_grams_a_litre_is_converted(risks):
    french = {"sex": "Sexe", "sbp": "PAS", "smoker": "Tabac", "diabetes": "Diabète"}
    rows = [{french.get(name, name): cell for name, cell in row.items()} for row in tidy()]
    for row in rows:
        row["Cholestérol total (g/L)"] = row.pop("total_cholesterol") / 2.586
        row["HDL (g/L)"] = row.pop("hdl") / 2.586
    np.testing.assert_allclose(risks(rows), risks(tidy()), atol=1e-6)


def test_an_exclusion_is_found_and_a_past_habit_is_not_taken_for_a_present_one(tmp_path):
    model = published_model("eq:score2:France")
    row = {"DOB": "1970-05-04", "Sex at birth": "F", "CKD": "Y", "History of smoking": "Y"}
    file = look_at(model, write_rows(tmp_path / "list.csv", [row] * 3))
    found = {m.name: each.column for m, each in zip(model.measurements, file.matches, strict=True)}
    assert [found[name] for name in ("age", "sex", "kidney_disease", "smoker")] == [0, 1, 2, None]


def test_the_words_of_a_record_have_a_likely_meaning():
    inputs = {each.name: each for each in published_model(PREVENT).measurements}
    said = {"Every Day": "smoker", "Some days": "smoker", "Type 2": "diabetes", "T1DM": "diabetes"}
    assert {likely_level(word, inputs[name]).value for word, name in said.items()} == {"1"}
    race = next(each for each in published_model("eq:pce").measurements if each.name == "race")
    races = ("Asian", "Caucasian", "Black Caribbean", "Mixed: White and Black")
    assert [likely_level(each, race).value for each in races] == [
        "other",
        "white",
        "black",
        "other",
    ]
    assert likely_level("Passive smoker", inputs["smoker"]) is None
    assert likely_level("Pre-diabetes", inputs["diabetes"]) is None
