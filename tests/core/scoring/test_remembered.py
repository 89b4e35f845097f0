"""What was said of one day's list is checked against the next."""

import shutil
from pathlib import Path

import pytest

from hfsdr_core.model.file import load_model
from hfsdr_core.progress import Progress
from hfsdr_core.scoring.lists.list_check import check_list
from hfsdr_core.scoring.lists.patient_file import look_at
from tests.clinic import PATIENT, clinic_model, write_rows

RELEASED = Path(__file__).parents[2] / "released"


@pytest.fixture
def day(tmp_path, monkeypatch):
    """Open a list with these cells in one column, give any answer, and return what was asked."""
    monkeypatch.setenv("HFSDR_HOME", str(tmp_path))

    def run(name, cells, answer=None):
        rows = [PATIENT | {name: cell} for cell in cells]
        file = look_at(clinic_model(), write_rows(tmp_path / "list.csv", rows))
        asked, matches = check_list(file, file.matches, Progress()).questions, file.matches
        if answer:
            matches = next(e for e in asked[0].answers if answer in e.option).change(matches)
            file.remember(matches, ())
        return [each.code for each in asked], matches[
            [each.name for each in file.model.measurements].index(name)
        ]

    return run


@pytest.mark.parametrize("kilograms", [[82], [70, 82, 95]])
def test_pounds_are_not_converted_from_a_short_list_in_kilograms(day, kilograms):
    day("weight", range(160, 200), "=lb")
    assert day("weight", kilograms)[0] == ["list-changed-unit"]
    asked, match = day("weight", [165, 181, 203])
    assert (asked, match.unit) == ([], "lb")


def test_a_unit_that_was_confirmed_is_asked_about_again_when_the_values_suit_another(day):
    day("weight", range(160, 200), "=kg")
    assert day("weight", [165, 181])[0] == ["list-changed-unit"]
    assert day("weight", [70, 82])[0] == []


def test_a_blank_is_no_longer_a_no_once_the_list_says_no_itself(day):
    day("smoker", ["yes", "", "", ""], "=:no")
    assert day("smoker", ["yes", ""])[1].words == (("", "no"),)
    assert day("smoker", ["no", ""])[1].words == ()


def test_a_word_keeps_its_meaning_beside_the_models_own(day):
    day("smoker", ["Ex-smoker", "yes"], "Ex-smoker:no")
    assert day("smoker", ["Ex-smoker", "no"])[1].words == (("Ex-smoker", "no"),)


@pytest.mark.parametrize(
    "model", [RELEASED / "2/within-5-years.hfsdr", "eq:framingham-bmi", "eq:score2:France"]
)
def test_what_release_2_kept_is_found(model, tmp_path, monkeypatch):
    monkeypatch.setenv("HFSDR_HOME", str(tmp_path))
    shutil.copytree(RELEASED / "2-lists", tmp_path / "lists")
    file = look_at(load_model(Path(model)), RELEASED / "2/patients.csv")
    assert file.is_remembered and file.naming == (1, 2)
