"""Which column fills a role, and which patient numbers are the same."""

import pyarrow as pa
import pyarrow.compute as pc
import pytest

from hfsdr_core.questions import Unanswered
from hfsdr_core.tables.patients.identity import PatientIndex
from hfsdr_core.tables.reading.column import Column


def column_of(*cells):
    encoded = pc.dictionary_encode(pa.array(cells))
    return Column("id", encoded.dictionary, encoded.indices.to_numpy(), ".")


@pytest.mark.parametrize(
    "spellings",
    [
        ("12", "0012", "12.0", " 12", "'012"),
        ("AB-12", "AB 12", "ab12", "AB–12", "Ab_12"),
        ("943 476 5919", "9434765919", "943-476-5919"),
        ("100000", "1e+05"),
    ],
)
def test_spellings_of_one_number_are_one_patient_in_a_table_and_across_two(spellings):
    index = PatientIndex(column_of("7", "7", "", *spellings))
    assert list(index.of_rows) == [0, 0, -1, *[1] * len(spellings)]
    found = PatientIndex(column_of("", spellings[0])).find(column_of("", "8", "9", *spellings))
    assert list(found) == [-1, -1, -1, *[0] * len(spellings)]


@pytest.mark.parametrize(
    "numbers",
    [
        ("1-12", "11-2", "112"),
        ("Pab", "PAb", "PaB"),
        ("1.1", "1.10"),
        ("1e5", "100000"),
        ("-3", "3"),
    ],
)
def test_different_numbers_stay_different_patients(numbers):
    assert len(PatientIndex(column_of(*numbers, *numbers))) == len(numbers)
    found = PatientIndex(column_of(numbers[0])).find(column_of(*numbers))
    assert list(found) == [0, *[-1] * (len(numbers) - 1)]


@pytest.mark.parametrize("cell", ["1.95603E+11", "1,96E+11"])
def test_a_rounded_number_stops(cell):
    with pytest.raises(Unanswered, match="lost their last digits"):
        PatientIndex(column_of("17", "18", "19", cell))
