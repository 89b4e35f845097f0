"""Which quantity a coded test measures, and what its coded unit or answer means."""

import csv
from functools import cache

from hfsdr_core.schema.coding.built_in import data_file
from resources.bundled import CODING


def quantity_of_test(code: str) -> str | None:
    """Return the key of the quantity that a LOINC code or an OMOP id measures.

    It is empty for a test that only shares a quantity's name, as glucose in urine does, and None
    for a code that is not listed.
    """
    return _tests().get(code.strip())


def unit_of_code(code: str) -> str:
    """Return the usual name for a unit in UCUM's spelling or by OMOP's id, or else the text."""
    return _meanings("units").get(code.strip(), code)


def smoking_of_code(code: str) -> str | None:
    """Return "yes" or "no" for a coded answer to whether the patient smokes now."""
    return _meanings("smoking").get(code.strip())


@cache
def _tests() -> dict[str, str]:
    with (CODING / "tests.csv").open(encoding="utf-8", newline="") as file:
        return {
            code: row["quantity"]
            for row in csv.DictReader(file)
            for code in (row["loinc"], *row["omop"].split())
        }


@cache
def _meanings(table: str) -> dict[str, str]:
    listed = data_file("results")[table].items()
    return {code: meaning for meaning, codes in listed for code in codes.split()}
