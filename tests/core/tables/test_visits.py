"""No patient is on both sides of a split, however the table says whose a row is."""

import zipfile

import numpy as np
import pandas as pd
import pytest

from hfsdr_core.questions import Severity
from hfsdr_core.tables.plan import Plan
from tests.visits import share_kept_together, shuffled, visits

SHAPES = [(30, 2), (150, 8), (200, (1, 6)), (14, 260)]


def numbers(audit):
    return audit.cohort().outcomes.patients


def name_of(person):
    return f"Ann{chr(97 + person % 26)} Madeup{chr(97 + person // 26)}"


def with_both_outcomes(table):
    return table | {"ill": np.random.default_rng(0).integers(2, size=len(table["ill"]))}


@pytest.mark.parametrize(("people", "each"), SHAPES)
@pytest.mark.parametrize(
    ("header", "spell"),
    [("record_id", lambda n: 1001 + n), ("kayit", lambda n: 37 * n % 9973), ("Bewohner", name_of)],
    ids=["named", "unnamed number", "names"],
)
def test_any_key_groups_any_number_of_visits(audited, people, each, header, spell):
    table, who = shuffled(*visits(people, each))
    audit = audited({header: [spell(int(n)) for n in who], **with_both_outcomes(table)})
    assert (audit.patients, share_kept_together(numbers(audit), who)) == (people, 1)
    assert not audit.columns[0].used


@pytest.mark.parametrize(("people", "each"), SHAPES)
@pytest.mark.parametrize("once", [["id"], ["id", "age", "sex", "height"], ["age", "sex", "height"]])
def test_cells_written_on_the_first_visit_alone(audited, people, each, once):
    table, who = visits(people, each)
    table = {"id": 500 + who, **with_both_outcomes(table)}
    first = np.diff(who, prepend=-1) > 0
    audit = audited(table | {name: np.where(first, table[name].astype(str), "") for name in once})
    assert (audit.patients, share_kept_together(numbers(audit), who)) == (people, 1)


@pytest.mark.parametrize("own", [{}, {"patient_id": range(900)}], ids=["alone", "numbered"])
def test_a_number_that_many_unlike_rows_share_groups_nobody(audited, own):
    table, who = visits(900, 1)
    surnames = {"surname": [name_of(n % 400) for n in range(900)]} if own else {}
    assert numbers(audited({**own, **surnames, "hospital_id": 100 + who % 60, **table})) is None


@pytest.mark.parametrize("seed", range(4))
def test_many_visits_do_not_make_chance_look_like_a_finding(audited, seed):
    table, who = visits(40, 30, seed=seed)
    audit = audited({"record_id": 1 + who, **table})
    assert all(finding.severity is Severity.NOTE for finding in audit.findings)


def test_strangers_whose_number_is_missing_are_not_the_patient_above(audited):
    table, who = visits(300, 1)
    assert numbers(audited({"patient_id": np.where(who % 4 == 3, "", who), **table})) is None


@pytest.mark.parametrize(("people", "each"), [(40, 3), (300, (1, 4)), (30, 40), (1200, 2)])
@pytest.mark.parametrize("scattered", [False, True])
def test_visits_are_found_without_any_number(audited, people, each, scattered):
    table, who = visits(people, each, ageing=int(each == (1, 4)))
    table, who = shuffled(table, who) if scattered else (table, who)
    audit = audited({"row": range(len(who)), **with_both_outcomes(table)})
    assert share_kept_together(numbers(audit), who) > 0.95
    assert len(set(numbers(audit))) == pytest.approx(people, rel=0.12)
    assert audit.patients == audit.cohort().outcomes.reported.count_patients() == len(who)
    assert audit.findings[0].code == "alike-rows"


@pytest.mark.parametrize("rows", [60, 400, 3000])
@pytest.mark.parametrize("order", [[], ["age"], ["ill", "sex", "age", "weight"], ["site"]])
def test_different_patients_are_never_grouped(audited, rows, order):
    table = pd.DataFrame(visits(rows, 1, seed=rows)[0])
    table["site"] = np.arange(rows) % 3
    table[["age", "sbp", "chol"]] += 15 * table[["site"]].to_numpy() - 15
    table["bmi"] = (table["weight"] / (table["height"] / 100) ** 2).round(1)
    table["cigs"] = np.where(table["smoker"] == "yes", 5 + np.arange(rows) % 4 * 5, 0)
    audit = audited(dict(table.sort_values(order)))
    assert numbers(audit) is None
    assert all(finding.severity is Severity.NOTE for finding in audit.findings)


def test_patients_of_one_hospital_are_not_one_patient(audited):
    table, who = visits(600, 1)
    traits = np.random.default_rng(2).integers(1000, size=(5, 90))[:, who % 90]
    table, _ = shuffled(table | {f"Klinik {at}": each for at, each in enumerate(traits)}, who)
    assert "alike-rows" not in [each.code for each in audited(table).findings]


def test_a_patient_number_is_believed_however_alike_the_rows_are(audited):
    table, who = visits(60, 4)
    audit = audited({"NHC": range(len(who)), **with_both_outcomes(table)})
    assert (audit.patients, numbers(audit)) == (240, None)


def test_two_numberings_that_disagree_are_asked_about(audited):
    table, who = visits(60, 4)
    spelled = [f"AB{' -'[row % 2]}{n}" for row, n in enumerate(who)]
    table = {"MRN": spelled, **with_both_outcomes(table)}
    assert audited({"Patient ID": 900 + who, **table}).patients == 60
    table["Patient ID"] = range(240)
    answers = audited(table).findings[0].answers
    assert {each.words for each in answers} == {"“MRN”: 60 patients", "“Patient ID”: 240 patients"}
    assert {audited(table, each.change(Plan("ill"))).patients for each in answers} == {60, 240}


def test_no_words_of_a_few_patients_reach_the_model_file(hfsdr, tmp_path):
    table, who = visits(80, 6)
    table["Resident"] = [name_of(int(n)) for n in who]
    table["ward"] = np.where(who < 4, "Quillfeather House", np.where(who % 2, "east", "west"))
    table["drugs"] = np.where(
        who < 4, "zyxomab; aspirin", np.where(who % 3, "aspirin; ramipril", "")
    )
    table["ill"] = np.where(who < 4, "found by Ottoline", np.where(table["ill"], "stroke", "well"))
    pd.DataFrame(table).to_csv(tmp_path / "home.csv", index=False)
    model = tmp_path / "home.hfsdr"
    options = "--target", "ill", "--negative", "well", "--include", "ward", "--set", "repeats=1"
    assert hfsdr("train", tmp_path / "home.csv", *options, "--out", model).code == 0
    with zipfile.ZipFile(model) as file:
        stored = b" ".join(map(file.read, file.namelist())).lower()
    assert b"east" in stored
    assert b"stroke" in stored
    assert not [word for word in (b"madeup", b"quill", b"zyxo", b"ottoline") if word in stored]
