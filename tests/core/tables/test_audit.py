from dataclasses import replace

import numpy as np
import pytest

from hfsdr_core.errors import InputError
from hfsdr_core.questions import Severity
from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.outcome import Outcome
from hfsdr_core.tables.outcome.values import outcome_events
from hfsdr_core.tables.plan import Plan, Repeats, Use

ROWS = range(300)
PLAN = Plan("ill")


def report(audit, name):
    return next(report for report in audit.columns if report.name == name)


def values(audit, name):
    cohort = audit.cohort()
    return cohort.values[:, [m.name for m in cohort.measurements].index(name)]


def said(audit, name):
    return " ".join(finding.message for finding in audit.findings if finding.column == name)


def noise(seed=0):
    return np.random.default_rng(seed)


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("", ROWS, Kind.IDENTIFIER),
        ("x", noise().permutation(300) + 1000, Kind.IDENTIFIER),
        ("x", noise().integers(10**9, 10**10, 300), Kind.IDENTIFIER),
        ("x", [f"{7 * n % 1000:06}" for n in ROWS], Kind.IDENTIFIER),
        ("x", [f"AB-{n}" for n in ROWS], Kind.IDENTIFIER),
        ("PatientNo", noise().integers(1, 10**5, 300), Kind.IDENTIFIER),
        ("x", [f"A{chr(97 + n % 26)} B{chr(97 + n // 26)}" for n in ROWS], Kind.IDENTIFIER),
        ("x", [f"{n % 28 + 1:02}/01/2024" for n in ROWS], Kind.DATE),
        ("x", [f"{n % 28 + 1} Jan 2024" for n in ROWS], Kind.DATE),
        ("x", [f"2024-01-{n % 28 + 1:02} 08:{n % 60:02}:00" for n in ROWS], Kind.DATE),
        ("x", [45_000 + 3 * (n % 90) for n in ROWS], Kind.DATE),
        ("visit date", [20240101 + n % 28 for n in ROWS], Kind.DATE),
        ("x", [f"felt unwell for {n} days, then better" for n in ROWS], Kind.TEXT),
        ("bp", [f"{110 + n % 50}/{60 + n % 31}" for n in ROWS], Kind.TEXT),
        ("platelets", noise().normal(260_000, 50_000, 300).round(), Kind.NUMBER),
        ("name of assay", noise().normal(size=300), Kind.NUMBER),
        ("x", np.repeat(np.arange(100) + 1, 3), Kind.IDENTIFIER),
        ("x", np.sort(noise().normal(50, 10, 300).round()), Kind.NUMBER),
        ("x", noise().choice(["None", "1.25", "3.5", "4.5"], 300), Kind.NUMBER),
        ("score", noise().integers(0, 100, 300), Kind.NUMBER),
        ("number of stents", noise().integers(0, 4, 300), Kind.NUMBER),
        ("x", noise().integers(1, 5, 300), Kind.CATEGORY),
        ("x", noise().choice(["<50", ">50"], 300), Kind.CATEGORY),
        ("x", noise().choice(["1", "2a", "2b", "3"], 300), Kind.CATEGORY),
        ("x", noise().choice(["40-49", "50-59", "60+"], 300), Kind.CATEGORY),
        ("region code", noise().integers(10, 22, 300), Kind.CATEGORY),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_kinds(audited, patients, name, cells, kind):
    found = audited({name: list(cells), **patients}).columns[0]
    assert (found.kind, found.used) == (kind, kind in (Kind.NUMBER, Kind.CATEGORY))


def test_spellings_of_a_category_are_one_and_none_is_real(audited, patients):
    patients["sex"][:6] = ["Male", "male ", "MALE", "M", "f", "n/a"]
    audit = audited(patients | {"drug": ["None", "statin"] * 150})
    assert [level.value for level in report(audit, "sex").measurement.levels] == ["female", "male"]
    np.testing.assert_equal(values(audit, "sex")[:6], [1, 1, 1, 1, 0, np.nan])
    assert report(audit, "drug").missing == 0


def test_codes_mixed_with_words_are_pointed_out(audited, patients):
    audit = audited(patients | {"smoker": ["1", "0", "yes", "no"] * 75})
    assert "mixes codes with words" in said(audit, "smoker")


def test_words_that_one_patient_has_stay_out_of_the_measurement(audited, patients):
    ward = ["east", "west"] * 150
    ward[0] = ward[1] = "moved to flat 9"
    ward[2] = "the mayor's sister"
    visits = {"patient": [f"p{n // 2}" for n in ROWS], "ward": ward}
    audit = audited(patients | visits)
    assert [level.value for level in report(audit, "ward").measurement.levels] == ["east", "west"]
    assert np.isnan(values(audit, "ward")[:3]).all()


def test_untidy_numbers_get_their_right_values(audited, patients):
    patients["marker"][:9] = ["<5", "≥ 40", "?", "haemolysed", -9, " 7 ", "1e1", "inf", "１２"]
    audit = audited(patients)
    nan = np.nan
    np.testing.assert_equal(values(audit, "marker")[:9], [5, 40, nan, nan, nan, 7, 10, nan, 12])
    assert report(audit, "marker").missing == 4
    assert "2 cells (“haemolysed”, “inf”) with no readable number" in said(audit, "marker")
    assert "read as the limit" in said(audit, "marker")


def test_a_negative_reading_is_not_taken_for_a_code(audited, patients):
    axis = [n % 120 - 60 for n in ROWS]
    assert list(values(audited(patients | {"axis": axis}), "axis")) == axis


def test_impossible_values_and_codes_are_missing(audited, patients):
    cholesterol, diastolic = [180 + n % 90 for n in ROWS], [70 + n % 15 for n in ROWS]
    cholesterol[0], patients["sbp"][1], diastolic[2] = 0, 1400, 199
    audit = audited(patients | {"chol": cholesterol, "dbp": diastolic})
    assert np.isnan(values(audit, "chol")).nonzero()[0].tolist() == [0]
    assert np.isnan(values(audit, "sbp")).nonzero()[0].tolist() == [1, 2]
    assert (audit.flow.missing_cells, audit.flow.impossible_cells) == (1, 3)


@pytest.mark.parametrize(
    ("name", "middle", "unit"),
    [
        ("Total cholesterol", 210, "mg/dL"),
        ("totChol", 5.4, "mmol/L"),
        ("age at visit", 20_000, "days"),
        ("weight", 180, "lb"),
        ("weight", 125, None),
        ("Weight (kg)", 140, "kg"),
        ("chol [mmol/L]", 210, "mg/dL"),
        ("height", 0.2, None),
    ],
)
def test_a_unit_is_assumed_only_where_the_values_fit(audited, patients, name, middle, unit):
    audit = audited(patients | {name: list(middle * noise().normal(1, 0.03, 300))})
    assert report(audit, name).measurement.unit == unit
    assert report(audit, name).missing == 0


def test_mixed_units(audited, patients):
    cholesterol = [180 + n % 90 for n in ROWS]
    cholesterol[:21] = ["5 mmol/L", *(4 + n / 10 for n in range(20))]
    audit = audited(patients | {"chol": cholesterol})
    assert values(audit, "chol")[0] == pytest.approx(193.35, abs=0.01)
    assert np.isnan(values(audit, "chol")[1:21]).all()
    assert "They look like mmol/L" in said(audit, "chol")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["0,435", "1,435"], [0.435, 1.435]),
        (["1.234,5", "2.345"], [1234.5, 2345]),
        (["1,234.5", "2,345"], [1234.5, 2345]),
        (["1 234,5", "12'345"], [1234.5, 12345]),
        (["12,5", "13.25", "1.234"], [12.5, 13.25, 1.234]),
        (["70 kg", "81.5 kg"], [70, 81.5]),
    ],
)
def test_one_number_format_for_each_column(audited, patients, cells, expected):
    audit = audited(patients | {"x": cells * (300 // len(cells))}, delimiter=";")
    assert list(values(audit, "x")[: len(cells)]) == expected


def test_a_column_that_reads_two_ways_is_asked_about(audited, patients):
    table = {
        "age": patients["age"],
        "x": [f"1,{100 + n % 7}" for n in ROWS],
        "ill": patients["ill"],
    }
    with pytest.raises(InputError, match="“x” can be read two ways"):
        audited(table).cohort()
    assert values(audited(table, PLAN.choosing("x", decimal=",")), "x")[1] == 1.101
    assert values(audited(table, PLAN.choosing("x", decimal=".")), "x")[1] == 1101


def test_codes_get_words_only_once_confirmed(audited, patients):
    tall = np.array(patients.pop("sex")) == "male"
    patients |= {"gender": list(1 + tall), "height": list(160 + 12 * tall + np.arange(300) % 9)}
    gender = report(audited(patients), "gender")
    assert [level.label for level in gender.measurement.levels] == ["", ""]
    assert gender.suggested == {"1": "female", "2": "male"}
    confirmed = report(audited(patients, PLAN.choosing("gender", words=gender.suggested)), "gender")
    assert [level.label for level in confirmed.measurement.levels] == ["female", "male"]


def test_constant_and_nearly_empty_columns_are_left_out(audited, patients):
    audit = audited(patients | {"site": [1] * 300, "rare": [*range(20), *[""] * 280]})
    assert dict(audit.flow.columns_left_out) == {
        "site": "constant",
        "rare": "mostly-missing",
    }


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("copy", lambda ill, n: ill if n % 50 else 1 - ill),
        ("stenosis", lambda ill, n: 50 * ill + n % 50),
        ("troponin", lambda ill, n: n / 7 if ill and n % 2 else ""),
        ("stent", lambda ill, n: "yes" if ill and n % 2 else "no"),
        ("days in unit", lambda ill, n: 1 + n % 20 if ill and n % 2 else 0),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_leak_is_left_out_until_it_is_included(audited, patients, name, cell):
    patients[name] = [cell(ill, n) for n, ill in enumerate(patients["ill"])]
    audit = audited(patients)
    assert [r.name for r in audit.columns if r.too_late] == [name]
    assert name not in [measurement.name for measurement in audit.cohort().measurements]
    assert audited(patients, PLAN.choosing(name, use=Use.FORCE)).cohort().forced == (name,)


def test_a_rare_outcome_does_not_make_every_level_a_leak(audited):
    random = noise()
    smoker = random.random(6000) < 0.3
    ill = random.random(6000) < np.where(smoker, 0.02, 0.004)
    assert report(audited({"smoker": smoker * 1, "ill": ill * 1}), "smoker").used


def test_copies_are_removed_but_look_alikes_stay(audited, patients):
    doubled = {name: cells + cells[:200] for name, cells in patients.items()}
    assert audited(doubled).flow.duplicates_removed == 200
    kept = audited(doubled, replace(PLAN, repeats=Repeats.KEEP)).cohort()
    assert list(kept.outcomes.patients) == [*range(300), *range(200)]
    narrow = {name: patients[name] for name in ("age", "sex", "ill")}
    assert (audited(narrow).flow.rows_used, audited(narrow).cohort().outcomes.patients) == (
        300,
        None,
    )
    different = len(set(zip(*narrow.values(), strict=True)))
    assert audited(narrow, replace(PLAN, repeats=Repeats.REMOVE)).flow.rows_used == different


def test_numbered_copies_stay_but_share_a_fold(audited, patients):
    doubled = {name: cells * 2 for name, cells in patients.items()}
    assert list(audited({"id": range(600), **doubled}).cohort().outcomes.patients) == [*ROWS, *ROWS]
    assert audited({"id": [*ROWS, *ROWS], **doubled}).flow.duplicates_removed == 300


@pytest.mark.parametrize("name", ["Patient ID", "hastano"])
def test_visits_of_one_patient_share_a_fold(audited, patients, name):
    random = noise()
    who = random.integers(0, 110, 300)
    patients["sex"] = random.choice(["m", "f"], 110)[who]
    audit = audited({"row": ROWS, name: (1000 + random.permutation(9000))[who], **patients})
    numbers = audit.cohort().outcomes.patients
    assert (np.equal.outer(numbers, numbers) == np.equal.outer(who, who)).all()
    assert not report(audit, name).used


def test_a_score_that_fixes_its_band_is_no_patient_number(audited, patients):
    score = noise().integers(0, 100, 300)
    audit = audited(patients | {"symptoms": score, "band": score // 34})
    assert report(audit, "symptoms").used
    assert audit.cohort().outcomes.patients is None


@pytest.mark.parametrize(
    ("healthy", "ill", "plain"),
    [
        ("0.0", "1.0", True),
        ("No", "YES", True),
        ("FALSE", "TRUE", True),
        ("1", "2", False),
        ("Normal", "CAD", False),
    ],
)
def test_the_positive_value_is_proposed_only_where_plain(audited, patients, healthy, ill, plain):
    events = np.array(patients["ill"]) == 1
    patients["ill"] = np.where(events, ill, healthy)
    assert (audited(patients).ready is not None) == plain
    for plan in (Plan("ILL", positive=(ill.lower(),)), Plan("ill", negative=(healthy,))):
        assert (audited(patients, plan).cohort().events == events).all()


def test_rows_without_an_outcome_are_left_out_and_counted(audited, patients):
    patients["ill"][:4] = ["", "unknown", "-9", "see notes"]
    for plan in (PLAN, Plan("ill", positive=("1",))):
        cohort = audited(patients, plan).cohort()
        assert (cohort.flow.without_outcome, len(cohort.events)) == (4, 296)
        assert cohort.outcome == Outcome("ill", ("1",), ("0",))


def test_a_mistyped_positive_value_is_refused(audited, patients):
    patients["ill"] = ["none", "mild", "severe"] * 100
    with pytest.raises(InputError, match="no value “sever”"):
        audited(patients, Plan("ill", positive=("mild", "sever"))).cohort()


def test_new_tables_match_the_outcome_in_any_spelling(audited, patients):
    patients["ill"] = ["Y", "no", "true", "maybe", ""] * 60
    events = outcome_events(audited(patients).table.column("ill"), Outcome("", ("yes",), ("no",)))
    np.testing.assert_equal(events[:5], [1, 0, 1, np.nan, np.nan])


def test_an_inverted_outcome_stops_until_the_positive_value_is_stated(audited, patients):
    patients["ill"] = [1 - ill for ill in patients["ill"]]
    with pytest.raises(InputError, match="looks inverted"):
        audited(patients).cohort()
    assert not audited(patients, Plan("ill", positive=("0",))).inverted
    insisted = audited(patients, Plan("ill", positive=("1",)))
    assert insisted.ready is not None
    assert insisted.findings[0].severity is Severity.CAUTION


@pytest.mark.parametrize(
    ("cells", "cause"),
    [([1] * 300, "1 different value"), (ROWS, "300 different"), ([1] * 9 + [0] * 291, "Too few")],
    ids=["one class", "continuous", "nine events"],
)
def test_outcomes_that_cannot_be_learned(audited, patients, cells, cause):
    with pytest.raises(InputError, match=cause):
        audited(patients | {"ill": cells}, Plan("ill", positive=("1",))).cohort()
