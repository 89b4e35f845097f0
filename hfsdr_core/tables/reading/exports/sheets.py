"""What every standard is read into: a sheet of patients, and three sheets of their records."""

from collections.abc import Iterator, Mapping
from typing import Protocol

import pyarrow as pa

from hfsdr_core.formats.batches import Batch
from hfsdr_core.progress import Progress

PATIENTS, MEASUREMENTS, DIAGNOSES, DRUGS = "patients", "measurements", "diagnoses", "drugs"
# Each sheet's headers. They are plain words, so that the sheets are joined as any table would be.
HEADERS = {
    PATIENTS: (
        "patient",
        "name",
        "birth_date",
        "sex",
        "race",
        "registration_date",
        "registration_status",
        "last_contact_date",
        "death_date",
    ),
    MEASUREMENTS: ("patient", "date", "code_system", "code", "test", "value", "unit", "status"),
    DIAGNOSES: ("patient", "date", "code_system", "code", "diagnosis", "status"),
    DRUGS: ("patient", "date", "code_system", "code", "drug", "end_date", "status"),
}
# The statuses into which each standard's own are put.
VOID, SUSPECTED, COMPLETED, STOPPED = "cancelled", "suspected", "completed", "stopped"


class Standard(Protocol):
    """An open export."""

    title: str

    def sheets(self) -> tuple[str, ...]:
        """Return the sheets of records that it has any rows for."""

    def patients(self) -> Mapping[str, pa.Array]:
        """Return those columns of the sheet of patients that the standard has, by header."""

    def records(self, sheet: str, progress: Progress) -> Iterator[Batch]:
        """Yield the rows of a sheet of records."""


def batch_for(sheet: str, fraction: float, **columns: pa.Array | str) -> Batch:
    """Return a sheet's rows from columns named by its headers. Any that is not given is blank."""
    rows = len(columns["patient"])
    cells = (columns.get(header, "") for header in HEADERS[sheet])
    return Batch(
        tuple(pa.repeat(each, rows) if isinstance(each, str) else each for each in cells), fraction
    )


def race_of(words: str) -> str:
    """Return a race as the equations that take one know it."""
    words = words.lower()
    if not words or words in ("unknown", "0"):
        return ""
    return next((race for race in ("white", "black") if words.startswith(race)), "other")
