"""Files of SPSS, Stata and SAS."""

import csv
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest

from hfsdr_core.errors import InputError
from hfsdr_core.formats import limits, readstat
from hfsdr_core.model.file import load_model
from hfsdr_core.schema.columns import Kind, Level, Measurement
from hfsdr_core.schema.spec import ColumnSpec
from hfsdr_core.tables.audit import audit_table
from hfsdr_core.tables.derived.reader import column_of
from hfsdr_core.tables.plan import Condition, Operator, Plan
from hfsdr_core.tables.reader import read_table
from hfsdr_core.tables.reading.cells import by_labels, read_cells

SEX = {1: "female", 2: "male"}
FLAG = Measurement("smoker", Kind.CATEGORY, levels=(Level("0"), Level("1")))
QUICK = "--classifiers", "lr", "--selector", "none", "--set", "repeats=1"
WRITERS = {
    "sav": pyreadstat.write_sav,
    "zsav": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
    "por": pyreadstat.write_por,
    "dta": pyreadstat.write_dta,
    "old dta": lambda frame, path: pyreadstat.write_dta(frame, path, version=8),
    "xpt": pyreadstat.write_xport,
    "sas7bdat": pyreadstat.write_sas7bdat,
}


def clinic(rows=200):
    random = np.random.default_rng(rows)
    age, sex = random.integers(35, 80, rows), random.integers(1, 3, rows)
    ill = random.random(rows) < 1 / (1 + np.exp(-(age - 58) / 10 - 2 * (sex - 1.5)))
    return pd.DataFrame({"age": age, "sex": sex, "cvd": ill.astype(int)})


def saved(tmp_path, frame, name="clinic.sav", **declared):
    pyreadstat.write_sav(frame, tmp_path / name, **declared)
    return tmp_path / name


@pytest.mark.parametrize("kind", WRITERS)
def test_each_format_reads_as_its_csv_would(tmp_path, cells, kind):
    rows = 1500
    frame = pd.DataFrame(
        {
            "AGE": [63.0, np.nan] * (rows // 2),
            "LDL": [1.125, 0.5] * (rows // 2),
            "NOTE": ["seen", ""] * (rows // 2),
            "SEEN": [date(2024, 1, 31), date(1999, 12, 1)] * (rows // 2),
        }
    )
    WRITERS[kind](frame, path := tmp_path / "données")
    pair = [["63", "1.125", "seen", "2024-01-31"], ["", "0.5", "", "1999-12-01"]]
    assert cells(path) == [list(frame), *pair * (rows // 2)]


def test_what_a_file_declares_missing_is_empty(tmp_path, cells):
    frame = pd.DataFrame({"sbp": [120, 888, 95, 5], "pack": [10, 77, 20, 30], "nyha": [1, 2, 8, 9]})
    labels = {"pack": {77: "Don't know"}, "nyha": {1: "I", 2: "II", 8: "Unknown", 9: "Missing"}}
    ranges = {"sbp": [888, {"lo": 0, "hi": 9}]}
    path = saved(tmp_path, frame, missing_ranges=ranges, variable_value_labels=labels)
    assert cells(path)[1:] == [["120", "10", "1"], ["", "", "2"], ["95", "20", "8"], ["", "30", ""]]
    stata = pd.DataFrame({"crp": [1.5, "a", 2.5], "age": [50, 60, 70]})
    pyreadstat.write_dta(stata, path, missing_user_values={"crp": ["a"]})
    assert [row[0] for row in cells(path)] == ["crp", "1.5", "", "2.5"]


def test_short_floats_and_encoded_readings_are_the_numbers_that_were_typed(tmp_path, cells):
    frame = pd.DataFrame({"chol": np.float32([5.6, 4.1]), "sbp": pd.Categorical(["120", "135"])})
    frame.to_stata(tmp_path / "clinic.dta", write_index=False)
    assert cells(tmp_path / "clinic.dta")[1:] == [["5.6", "120"], ["4.1", "135"]]


def test_labels_name_the_inputs_and_their_categories(tmp_path):
    frame = clinic().assign(ward=np.arange(200) % 8 * 10)
    labels = {"sex": SEX, "ward": {10 * n: f"Ward {chr(65 + n)}" for n in range(8)}}
    path = saved(tmp_path, frame, variable_value_labels=labels, column_labels={"ward": "Seen on"})
    men = Condition("sex", Operator.IS, ("Male",))
    _, sex, ward = audit_table(read_table(path), Plan("cvd")).cohort().measurements
    assert [(level.value, level.label) for level in sex.levels] == [("1", "female"), ("2", "male")]
    assert (ward.kind, ward.shown, ward.levels[1].shown) == (Kind.CATEGORY, "Seen on", "Ward B")
    chosen = audit_table(read_table(path), Plan("cvd", conditions=(men,)))
    assert chosen.table.rows == (frame.sex == 2).sum()


def test_names_behind_codes_are_treated_as_names(tmp_path):
    names = {n: f"Made Up{chr(97 + n % 26)}{chr(97 + n // 26)}" for n in range(50)}
    frame = clinic().assign(who=np.arange(200) % 50)
    path = saved(tmp_path, frame, variable_value_labels={"who": names})
    assert "Made Up" not in repr(audit_table(read_table(path), Plan("cvd")).cohort().measurements)


@pytest.mark.parametrize(
    ("well", "ill", "stated", "settled"),
    [
        ((0, "No CVD"), (1, "CVD"), None, True),
        ((0, "No CVD"), (1, "CVD"), "cvd", True),
        ((2, "No"), (1, "Yes"), None, True),
        ((1, "No"), (0, "Yes"), None, True),
        ((1, "Alive"), (0, "Dead"), None, True),
        ((1, "Alive"), (0, "Dead"), "0", True),
        ((1, "Alive"), (2, "Dead"), "dead", True),
    ],
)
def test_an_outcome_means_what_its_labels_say(tmp_path, well, ill, stated, settled):
    truth = clinic()
    frame = truth.assign(cvd=np.where(truth.cvd, ill[0], well[0]), age=truth.age % 7 + 50)
    path = saved(tmp_path, frame, variable_value_labels={"cvd": dict([well, ill])})
    cohort = audit_table(read_table(path), Plan("cvd", stated and (stated,))).ready
    assert (cohort is not None) == settled
    assert not settled or cohort.events.sum() == truth.cvd.sum()


def test_a_list_is_scored_by_its_labels_however_it_numbers_them(hfsdr, tmp_path):
    frame, model = clinic(), tmp_path / "model.hfsdr"
    outcome = {"cvd": {1: "Yes", 2: "No"}}
    frame["cvd"] = 2 - frame.cvd
    training = saved(tmp_path, frame, variable_value_labels={"sex": SEX, **outcome})
    assert hfsdr("train", training, "--target", "cvd", *QUICK, "--out", model).code == 0
    assert len(load_model(model).measurements) == 2
    swapped = {"sex": {1: "Male", 2: "Female"}, **outcome}
    other = saved(tmp_path, frame.assign(sex=3 - frame.sex), "b.sav", variable_value_labels=swapped)
    frame.to_csv(codes := tmp_path / "codes.csv", index=False)
    risks = []
    for table in (training, other, codes):
        assert hfsdr("score", model, table, "--out", tmp_path / "out.csv").code == 0
        lines = (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()
        risks.append([float(row["risk"]) for row in csv.DictReader(lines)])
    assert risks[0] == risks[1] == risks[2]
    # Only by reading its labels does a validation see that these are the training patients.
    assert "same table" in hfsdr("validate", model, other).err


@pytest.mark.parametrize(
    ("measurement", "words", "values"),
    [
        (FLAG, {"1": "No", "2": "Yes"}, [0, 1]),
        (FLAG, {"1": "Smokes", "2": "Chews"}, [1, np.nan]),
        (Measurement("age", Kind.NUMBER), {"1": "40-44", "2": "45-49"}, [42, 47]),
        (Measurement("nyha", Kind.NUMBER), {"1": "Mild", "2": "Marked"}, [1, 2]),
    ],
)
def test_a_model_without_words_reads_the_labels_where_it_can(measurement, words, values):
    texts = by_labels(pa.array(list(words)), words, measurement)
    column = column_of(texts)
    cells = read_cells(column, ColumnSpec(measurement, "."))
    np.testing.assert_array_equal(cells.values[column.codes], values)


@pytest.mark.parametrize("kind", ["sav", "por", "dta", "sas7bdat", "xpt"])
def test_a_file_that_is_cut_short_is_refused(tmp_path, kind):
    WRITERS[kind](clinic(2000).rename(columns=str.upper), path := tmp_path / "whole")
    # At the end of a line or card, where the cut shows least.
    line = 82 if kind == "por" else 80
    (cut := tmp_path / "cut").write_bytes(path.read_bytes()[: line * 100])
    with pytest.raises(InputError, match=r"cut short|may be damaged"):
        read_table(cut)


def test_labels_for_a_variable_that_is_not_there_are_damage(tmp_path):
    path = saved(tmp_path, clinic(), variable_value_labels={"sex": SEX})
    whose = np.array([4, 1, 2], "<i4").tobytes()  # the record that gives them to variable 2
    path.write_bytes(path.read_bytes().replace(whose, whose[:-2] + b"\x7f\0", 1))
    with pytest.raises(InputError, match="is damaged"):
        read_table(path)


def test_an_oversized_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MOST_SHEET_CELLS", 5000)
    with pytest.raises(InputError, match="limit of 5,000 cells"):
        read_table(saved(tmp_path, clinic(2000)))


@pytest.mark.parametrize("fate", ["import os; os.abort()", "import time; time.sleep(60)"])
def test_a_reader_that_crashes_or_sticks_is_a_refusal(hfsdr, tmp_path, monkeypatch, fate):
    (tmp_path / "pyreadstat.py").write_text(fate)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(readstat, "_PATIENCE_SECONDS", 0.3)
    result = hfsdr("inspect", saved(tmp_path, clinic()))
    assert result.code == 2 and "clinic.sav is damaged" in result.err


@pytest.mark.parametrize(
    ("kind", "shown"),
    [
        (
            "dta",
            {
                "%dM_d,_CY": (23_422, "2024-02-16"),
                "%-tdDD/NN/CCYY": (-420, "1958-11-07"),
                "%tcDDmonCCYY_HH:MM": (86_400_000 + 3_600_000, "1960-01-02 01:00:00"),
                "%tm": (769, "2024-02-01"),
                "%tq": (-1, "1959-10-01"),
                "%tw": (53, "1961-01-08"),
                "%ty": (2024, "2024"),
                "%9.0g": (23_422, "23422"),
            },
        ),
        (
            "xpt",
            {
                "WORDDATX18": (23_422, "2024-02-16"),
                "MONYY7": (31, "1960-02-01"),
                "DTDATE9": (86_400, "1960-01-02"),
                "BEST12": (23_422, "23422"),
            },
        ),
        ("sav", {"MOYR8": (17 * 86_400, "1582-10-31"), "F8.0": (17, "17")}),
    ],
)
def test_a_date_is_a_date_in_any_display_format(tmp_path, cells, kind, shown):
    formats = {f"V{place}": each for place, each in enumerate(shown)}
    frame = pd.DataFrame({name: [float(shown[each][0])] for name, each in formats.items()})
    WRITERS[kind](frame, path := tmp_path / "dates", variable_format=formats)
    assert cells(path)[1] == [text for _, text in shown.values()]
