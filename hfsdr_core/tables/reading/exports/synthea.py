"""Synthea's CSV files, read by their headers since versions differ."""

from collections.abc import Iterator, Mapping

import pyarrow as pa
import pyarrow.compute as pc

from hfsdr_core.formats.batches import Batch
from hfsdr_core.progress import Progress
from hfsdr_core.tables.reading.exports.csv_tables import CsvTables, first_filled
from hfsdr_core.tables.reading.exports.sheets import (
    DIAGNOSES,
    DRUGS,
    MEASUREMENTS,
    batch_for,
    race_of,
)

# The files of each sheet, and the system of their codes where they do not name one.
_FILES = {
    MEASUREMENTS: (("observations",), "LOINC"),
    DIAGNOSES: (("conditions", "procedures"), "SNOMED"),
    DRUGS: (("medications",), "RxNorm"),
}
_OPTIONAL = ("date", "start", "stop", "system", "description", "value", "units")


def is_synthea(tables: CsvTables) -> bool:
    return {"id", "birthdate", "deathdate"} <= set(tables.header("patients"))


class Synthea:
    title = "Synthea CSV"

    def __init__(self, tables: CsvTables, progress: Progress) -> None:
        tables.check_single("patients")
        self._tables, self._progress = tables, progress

    def sheets(self) -> tuple[str, ...]:
        return tuple(
            sheet for sheet, (files, _) in _FILES.items() if self._tables.has_rows(files[0])
        )

    def patients(self) -> Mapping[str, pa.Array]:
        optional = ("deathdate", "gender", "race", "first", "last")
        cells = self._tables.whole("patients", ("id", "birthdate"), optional, self._progress)
        name = pc.binary_join_element_wise(cells["first"], cells["last"], " ")
        return {
            "patient": cells["id"],
            "name": pc.utf8_trim_whitespace(name),
            "birth_date": cells["birthdate"],
            "sex": cells["gender"],
            "race": pa.array(map(race_of, cells["race"].to_pylist()), pa.string()),
            "death_date": cells["deathdate"],
        }

    def records(self, sheet: str, progress: Progress) -> Iterator[Batch]:
        files, system = _FILES[sheet]
        done, size = 0, sum(map(self._tables.size, files))
        for file in files:
            for cells, read in self._tables.batches(file, ("patient", "code"), _OPTIONAL, progress):
                words = cells["description"]
                yield batch_for(
                    sheet,
                    (done + read) / size,
                    patient=cells["patient"],
                    date=first_filled(cells["date"], cells["start"]),
                    code_system=first_filled(cells["system"], pa.repeat(system, len(words))),
                    code=cells["code"],
                    test=words,
                    diagnosis=words,
                    drug=words,
                    value=cells["value"],
                    unit=cells["units"],
                    end_date=cells["stop"],
                )
            done += self._tables.size(file)
