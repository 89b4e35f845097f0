import subprocess
import sys

import pytest

from resources.bundled import SAMPLE, SAMPLE_TARGET


def by_name(result):
    return {column["name"]: column for column in result.json["columns"]}


def test_json_describes_every_column(hfsdr):
    result = hfsdr("inspect", SAMPLE, "--target", SAMPLE_TARGET, "--json")
    vessels = by_name(result)["major_vessels"]
    assert (result.json["rows"], len(result.json["columns"])) == (303, 14)
    assert (vessels["kind"], vessels["missing"], vessels["used"]) == ("number", 4, True)
    assert result.json["findings"][0]["column"] == SAMPLE_TARGET


def test_it_needs_no_outcome_and_reports_what_would_stop_training(hfsdr):
    assert "cholesterol" in hfsdr("inspect", SAMPLE).out
    result = hfsdr("inspect", SAMPLE, "--target", "sex")
    assert result.code == 0
    assert "Stop: It is not clear" in result.out
    assert "--positive" in result.out


def test_options_override_the_audit(hfsdr):
    options = (
        "--exclude AGE,sex --include thallium --unit cholesterol= --kind major_vessels=category"
    )
    columns = by_name(hfsdr("inspect", SAMPLE, "--json", *options.split()))
    assert [columns[name]["role"] for name in ("age", "sex", "thallium")] == [
        "left out",
        "left out",
        "forced",
    ]
    assert columns["cholesterol"]["unit"] is None
    assert columns["major_vessels"]["categories"] == ["0", "1", "2", "3"]


def test_a_header_with_a_comma_can_be_named(hfsdr, tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("BP, sitting;age;x\n120;50;1.5\n130;60;2.5\n")
    columns = by_name(hfsdr("inspect", path, "--json", "--exclude", "BP, sitting,age"))
    assert [column["used"] for column in columns.values()] == [False, False, True]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--target desease", "Did you mean “disease”?"),
        ("--exclude age --include age", "two different roles"),
        ("--kind age=colour", "one of number"),
        ("--encoding klingon", "no encoding"),
    ],
)
def test_bad_options_are_explained(hfsdr, options, message):
    result = hfsdr("inspect", SAMPLE, *options.split())
    assert (result.code, result.out) == (2, "")
    assert message in result.err


def test_a_default_study_does_without_the_slowest_imports(tmp_path):
    script = (
        "import atexit, sys, app.main\n"
        "slow = {'sklearn', 'scipy.stats', 'pandas', 'xgboost'}\n"
        "atexit.register(lambda: print(slow & set(sys.modules)))\n"
        "app.main.main()"
    )
    options = "train", SAMPLE, "--target", "disease", "--set", "folds=2", "--out", tmp_path / "m"
    ended = subprocess.run([sys.executable, "-c", script, *options], capture_output=True, text=True)
    assert ended.returncode == 0 and ended.stdout.endswith("set()\n")


def test_it_starts_without_the_libraries_for_training():
    script = (
        "import sys, app.commands.inspect\n"
        "sys.exit(any(name in sys.modules for name in ('sklearn', 'scipy', 'PySide6')))"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
