import numpy as np
import pytest

from hfsdr_core.questions import Severity
from hfsdr_core.schema.derivation import Formula, raw_columns
from hfsdr_core.tables.audit import audit_table
from hfsdr_core.tables.plan import ColumnChoice, Plan, Recipe, Use
from hfsdr_core.tables.reader import read_table
from tests.clinic import write_rows
from tests.raw_export import raw_and_tidy

RAW, TIDY = raw_and_tidy(200)


@pytest.fixture
def audited(tmp_path):
    def audit(rows=RAW, without=(), **plan):
        rows = [{name: cell for name, cell in row.items() if name not in without} for row in rows]
        return audit_table(read_table(write_rows(tmp_path / "t.csv", rows)), Plan("cvd", **plan))

    return audit


def cells(audit, name):
    column = audit.table.column(name)
    return [column.text(code) for code in column.codes]


def used(audit):
    return {report.name for report in audit.columns if report.used}


def having(name, values):
    return [{**row, name: values[at % len(values)]} for at, row in enumerate(RAW)]


def test_a_raw_export_gives_the_inputs_of_its_tidy_twin_without_a_question(audited):
    audit = audited()
    raw, tidy = audit.cohort(), audited(TIDY).cohort()
    names = [each.name for each in raw.measurements]
    groups = {"Diagnoses: E11": "diabetes", "Diagnoses: I10": "hypertension"}
    for at, measurement in enumerate(tidy.measurements):
        place = names.index(groups.get(measurement.name, measurement.name))
        assert raw.measurements[place].unit == measurement.unit
        np.testing.assert_allclose(raw.values[:, place], tidy.values[:, at])
    assert not {"DOB", "BP", "Diagnoses"} & used(audit)
    assert {finding.severity for finding in audit.findings} == {Severity.NOTE}
    assert raw_columns("eGFR", raw.derivations) == {"Creatinine (µmol/L)", "DOB", "Sex"}


def test_what_the_table_has_already_is_not_derived_again(audited):
    both = [
        {**raw, "age": tidy["Age"], "bmi": tidy["BMI"]} for raw, tidy in zip(RAW, TIDY, strict=True)
    ]
    assert not {"Age", "BMI", "Age (calculated)"} & set(audited(both).table.names)


def test_without_a_visit_no_age_is_guessed_and_the_lack_is_said(audited):
    audit = audited(without=["Visit date"])
    assert "Age" not in audit.table.names
    assert any(f.option == "--start" and "has no age" in f.cause for f in audit.findings)
    dated = audited(
        without=["Visit date"], recipes=(Recipe(Formula.AGE, ("dob",), on="2020-01-01"),)
    )
    assert cells(dated, "Age")[0] == str(2019 - int(RAW[0]["DOB"][-4:]))
    undated = [{**RAW[0], "Visit date": ""}, *RAW[1:]]
    assert cells(audited(undated), "Age")[0] == ""


def test_a_study_without_sex_says_so_unless_it_is_of_one_sex(audited):
    def says_so(audit):
        return any(finding.code == "no-age-or-sex" for finding in audit.findings)

    assert says_so(audited(choices={"Sex": ColumnChoice(Use.OUT)}))
    assert not says_so(audited(having("Sex", ["F"])))


def test_a_source_that_is_left_out_or_late_takes_its_columns_with_it(audited):
    choices = {"Diagnoses": ColumnChoice(Use.TOO_LATE), "Height (cm)": ColumnChoice(Use.OUT)}
    assert not {"Diagnoses: E11", "BMI"} & used(audited(choices=choices))
    assert "BMI" in used(audited(choices={**choices, "BMI": ColumnChoice(Use.OFFER)}))
    late = [{**row, "BP at discharge": row["BP"]} for row in RAW]
    assert not any("pressure" in name for name in used(audited(late, without=["BP"])))


def test_drugs_lose_their_doses_and_names_are_no_list(audited):
    random = np.random.default_rng(0)
    drugs = ["Ramipril 5 mg", "ramipril 2.5mg od", "Aspirin 75mg", "Metformin 500 mg bd"]
    people = ["Smith", "Jones", "Patel"], ["Ann", "Joe", "Mia", "Tom", "Eve"]
    rows = [
        {
            **row,
            "Current": ", ".join(random.choice(drugs, random.integers(0, 4), replace=False)),
            "Seen by": ", ".join(random.choice(each) for each in people),
            "Vision": str(random.choice(["20/20", "20/40", "6/9"])),
        }
        for row in RAW
    ]
    added = set(audited(rows).table.names) - set(audited().table.names) - set(rows[0])
    assert added == {"Current: ramipril", "Current: aspirin", "Current: metformin", "bp_treated"}


@pytest.mark.parametrize(
    ("values", "read"),
    [
        (["x", ""], ["yes", "no"]),
        (["1", ""], ["1", "0"]),
        (["Y", "N", ""], ["Y", "N", "N"]),
        (["20", "", "5"], ["20", "0", "5"]),
        (["mild", "severe", ""], ["mild", "severe", "none"]),
    ],
)
def test_a_blank_can_mean_no(audited, values, read):
    audit = audited(having("extra", values), choices={"extra": ColumnChoice(blank_is_no=True)})
    assert cells(audit, "extra")[: len(read)] == read
    assert "extra" in used(audit)


def test_categories_merge_but_never_swap(audited):
    merged = audited(
        choices={"Smoking": ColumnChoice(renamed={"Former": "ever", "current": "ever"})}
    )
    assert set(cells(merged, "Smoking")) == {"never", "ever"}
    swapped = audited(
        choices={"Smoking": ColumnChoice(renamed={"former": "never", "never": "former"})}
    )
    assert swapped.ready is None and "both an old and a new" in swapped.findings[0].cause


def test_too_many_derived_columns_are_refused(audited):
    recipes = tuple(Recipe(Formula.ITEM, ("Diagnoses",), f"a{n}") for n in range(501))
    assert "No more than 500" in audited(recipes=recipes).findings[0].cause


def test_the_command_shows_sources_and_takes_the_analysts_word(hfsdr, tmp_path):
    rows = [
        {**row, "L": row["Height (cm)"], "CRP": "" if at % 2 else at} for at, row in enumerate(RAW)
    ]
    table = write_rows(tmp_path / "t.csv", rows)
    options = ["--measured", "crp", "--recode", "smoking=former:never", "--where", "age>=60"]
    found = hfsdr("inspect", table, *options, "--json").json
    columns = {column["name"]: column for column in found["columns"]}
    assert columns["Age"]["derived_from"] == ["DOB", "Visit date"]
    assert columns["CRP: measured"]["categories"] == ["no", "yes"]
    assert columns["Smoking"]["categories"] == ["current", "never"]
    assert found["rows_used"] == sum(row["Age"] >= 60 for row in TIDY)
    wrong = hfsdr(
        "train", table, "--target", "cvd", "--derive", "bmi=L,Sex", "--out", tmp_path / "m"
    )
    assert wrong.code == 2 and "cannot be taken as the weight" in wrong.err
