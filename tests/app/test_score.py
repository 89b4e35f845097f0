import re
import subprocess
import sys

import pytest
from python_calamine import CalamineWorkbook

from tests.clinic import PATIENT, STATUSES, clinic_file, patients, read_rows, write_rows


@pytest.fixture
def score(hfsdr, tmp_path):
    """Score these rows, and give the output's rows, or the message of a refusal."""

    def run(rows, *options, separator=",", model=None):
        table, out = write_rows(tmp_path / "in.csv", rows, separator), tmp_path / "out.csv"
        out.unlink(missing_ok=True)
        result = hfsdr("score", model or clinic_file(), table, "--out", out, *options)
        assert (result.code, out.exists()) in ((0, True), (2, False))
        return result.err if result.code else read_rows(out, separator)

    return run


def risks(rows):
    return [float(row["risk"].replace(",", ".")) for row in rows]


def converted(rows, name, factor):
    return [row | {name: f"{float(row[name]) * factor:.7f}"} for row in rows]


def test_each_row_gets_its_own_status_and_reason(score):
    cases = [*STATUSES, ("not_scored", {"smoker": "ex"}, "categories (no and yes)")]
    cases.append(("not_scored", {"age": "54"}, "in days"))
    rows = score([PATIENT | changes for _, changes, _ in cases])
    for row, (status, changes, words) in zip(rows, cases, strict=True):
        assert row["status"] == status and words in row["notes"]
        assert all(name in row["notes"] for name in changes)
        assert re.fullmatch("" if status == "not_scored" else r"0\.\d{6}", row["risk"])
    assert rows[0] == score([PATIENT])[0] and rows[0]["notes"] == ""


def test_a_blank_that_could_change_the_verdict_leaves_it_empty(score):
    blank, low, high = score([PATIENT | {"systolic": text} for text in ("", "115", "155")])
    least, most = (float(text) / 100 for text in re.findall(r"([\d.]+)%", blank["notes"]))
    assert [row["prediction"] for row in (blank, low, high)] == ["", "0", "1"]
    assert least < float(low["risk"]) < float(blank["risk"]) < float(high["risk"]) < most
    assert "measure Systolic" in blank["notes"]


def test_cells_come_out_as_typed_and_formulas_as_text(score):
    texts = ["000123", "=1+1", "-1.5", 'a, "b"\nc', "@sum", "Zoë", "1e5"]
    rows = score([{"who": text, "Risk": "old", "notes": "x"} | PATIENT for text in texts])
    assert [row["who"] for row in rows] == [re.sub("^[=@]", r"'\g<0>", text) for text in texts]
    added = ["risk", "prediction", "status", "notes", "review"]
    assert list(rows[0]) == ["who", "Risk_input", "notes_input", *PATIENT, *added]


def test_order_case_separator_and_decimal_mark_change_no_risk(score):
    rows = patients(20)
    other = [{k.upper(): v.replace(".", ",") for k, v in reversed(row.items())} for row in rows]
    written = score(other, separator=";")
    assert risks(written) == risks(score(rows)) and "," in written[0]["risk"]


def test_a_ragged_row_and_an_empty_one_keep_their_places(hfsdr, tmp_path):
    table = write_rows(tmp_path / "in.csv", patients(30))
    lines = table.read_text().splitlines()
    lines[3], lines[5] = lines[3].replace(".", ",", 1), "," * 8
    table.write_text("\n".join(lines))
    assert hfsdr("score", clinic_file(), table, "--out", tmp_path / "out.csv").code == 0
    rows = read_rows(tmp_path / "out.csv")
    assert len(rows) == 30 and [at for at, row in enumerate(rows) if not row["risk"]] == [2, 4]
    assert "more cells" in rows[2]["notes"]


@pytest.mark.parametrize(
    ("name", "unit", "factor", "count"),
    [
        ("cholesterol", "mmol/L", 0.02586, 1),
        ("age", "years", 1 / 365.25, 1),
        ("age", "years", 1 / 365.25, 40),
        ("weight", "lb", 1 / 0.45359237, 40),
    ],
)
def test_a_column_in_another_unit_stops_until_it_is_named(score, name, unit, factor, count):
    rows = patients(count)
    other, expected = converted(rows, name, factor), pytest.approx(risks(score(rows)), abs=2e-6)
    assert f"--unit {name}={unit}" in score(other)
    assert risks(score(other, "--unit", f"{name}={unit.lower()}")) == expected
    headed = [{f"{k} ({unit})" if k == name else k: v for k, v in row.items()} for row in other]
    assert risks(score(headed)) == expected


def test_shifted_codes_stop_the_file_but_stray_ones_only_their_rows(score, hfsdr, tmp_path):
    def coded(no, yes):
        return [row | {"smoker": yes if row["smoker"] == "yes" else no} for row in patients(120)]

    table, model = write_rows(tmp_path / "coded.csv", coded("1", "2")), tmp_path / "coded.hfsdr"
    options = "--target", "disease", "--selector", "none", "--classifiers", "lr"
    assert hfsdr("train", table, *options, "--out", model).code == 0
    assert "“smoker” seems to be coded differently" in score(coded("0", "1"), model=model)
    assert len(score(coded("0", "1"), "--unit", "smoker=same", model=model)) == 120
    assert "coded differently" in score(coded("0", "1")[:8], model=model)
    assert risks(score(coded("0", "1"), "--map", "smoker=0:1,1:2", model=model)) == risks(
        score(coded("1", "2"), model=model)
    )
    strays = score(coded("1", "2") + coded("9", "9"), "--map", "smoker=", model=model)
    assert [bool(row["risk"]) for row in strays] == [True] * 120 + [False] * 120


def test_heavy_patients_can_be_confirmed_as_such(score):
    rows = converted(patients(40), "weight", 2)
    assert "--unit weight=kg" in score(rows)
    assert {row["status"] for row in score(rows, "--unit", "weight=kg")} <= {"ok", "unusual"}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--unit", "weight=sacks"], "kg, lb and stone"),
        (["--unit", "wait=kg"], "no input “wait”"),
        (["--unit", "weight"], "equals sign"),
        (["--column", "weight=mass"], "no column “mass”"),
        (["--column", "weight=bmi"], "same column"),
    ],
)
def test_a_mistaken_option_is_explained(score, options, words):
    assert words in score([PATIENT], *options)


def test_a_missing_column_is_named_and_can_be_matched_or_left_blank(score):
    rows = [{"upper" if name == "systolic" else name: text for name, text in PATIENT.items()}]
    assert "no column “systolic”" in score(rows)
    assert risks(score(rows, "--column", "systolic=upper")) == risks(score([PATIENT]))
    assert score(rows, "--column", "systolic=")[0]["status"] == "imputed"


def test_a_column_that_is_there_twice_is_not_guessed_at(hfsdr, tmp_path):
    table = tmp_path / "in.csv"
    table.write_text(f"{','.join(PATIENT)},systolic\n{','.join(PATIENT.values())},180\n")
    result = hfsdr("score", clinic_file(), table, "--out", tmp_path / "out.csv")
    assert result.code == 2 and "more than one column “systolic”" in result.err


def test_a_workbook_has_numbers_for_risks_and_text_for_identifiers(hfsdr, score, tmp_path):
    (expected,) = risks(score([{"id": "000123"} | PATIENT]))
    assert (
        hfsdr("score", clinic_file(), tmp_path / "in.csv", "--out", tmp_path / "o.xlsx").code == 0
    )
    with CalamineWorkbook.from_path(tmp_path / "o.xlsx") as book:
        row = dict(
            zip(*book.get_sheet_by_index(0, load_merged_cells=False).to_python(), strict=True)
        )
    assert (row["id"], row["risk"], row["status"]) == ("000123", expected, "ok")


def test_neither_input_is_overwritten(hfsdr, tmp_path):
    table = write_rows(tmp_path / "in.csv", [PATIENT])
    for path in (table, clinic_file()):
        before = path.read_bytes()
        assert hfsdr("score", clinic_file(), table, "--out", path).code == 2
        assert path.read_bytes() == before


def test_a_useless_model_says_so(hfsdr, tmp_path):
    table, useless = write_rows(tmp_path / "in.csv", [PATIENT]), clinic_file(signal=0)
    assert "no better than chance" in hfsdr("score", useless, table, "--out", tmp_path / "o").err
    assert "no better than chance" in hfsdr("predict", useless, "age=20000").out
    assert "no better than chance" in hfsdr("predict", useless, "age=20000", "--json").err
    assert "chance" not in hfsdr("score", clinic_file(), table, "--out", tmp_path / "o").err


# The kernel lets the process write 20 kB to a file. Then it fails the write or ends the process.
LIMITED = """
import resource, signal
from app.main import main
signal.signal(signal.SIGXFSZ, signal.{})
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
main()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on a process's files")
@pytest.mark.parametrize(
    ("name", "killed"), [("out.csv", False), ("out.xlsx", False), ("out.csv", True)]
)
def test_no_room_or_a_killed_process_leaves_the_old_file_whole(tmp_path, name, killed):
    table, out = write_rows(tmp_path / "in.csv", patients(2000)), tmp_path / name
    out.write_text("yesterday's results")
    script = LIMITED.format("SIG_DFL" if killed else "SIG_IGN")
    command = [sys.executable, "-B", "-c", script, "score", clinic_file(), table, "--out", out]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert out.read_text() == "yesterday's results"
    if killed:
        assert ended.returncode < 0
    else:
        assert ended.returncode == 2 and "could not be written" in ended.stderr
        assert "Traceback" not in ended.stderr and set(tmp_path.iterdir()) == {table, out}
