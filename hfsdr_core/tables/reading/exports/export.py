"""Opening a folder or zip of health records on one of its sheets."""

from contextlib import ExitStack, closing
from pathlib import Path

import pyarrow.compute as pc

from hfsdr_core.errors import InputError
from hfsdr_core.formats.archive import Archive, open_archive
from hfsdr_core.formats.batches import Batch, Contents, Layout
from hfsdr_core.language import tr
from hfsdr_core.progress import Progress
from hfsdr_core.schema.spelling import find_name
from hfsdr_core.tables.reading.exports.csv_tables import CsvTables
from hfsdr_core.tables.reading.exports.fhir import Fhir, is_fhir
from hfsdr_core.tables.reading.exports.omop import Omop, is_omop
from hfsdr_core.tables.reading.exports.sheets import HEADERS, PATIENTS, Standard
from hfsdr_core.tables.reading.exports.synthea import Synthea, is_synthea


def is_export(path: Path) -> bool:
    """Tell whether a folder or zip holds records in one of the standards."""
    with open_archive(path) as archive:
        return _standard(archive, Progress()) is not None


def read_export(stack: ExitStack, path: Path, sheet: str | None, progress: Progress) -> Contents:
    """Open the named sheet of an export, or else that of its patients."""
    standard = _standard(stack.enter_context(open_archive(path)), progress)
    if standard is None:
        raise InputError(
            tr(
                "{file} is a folder or archive, but no export in FHIR R4, OMOP CDM or Synthea CSV.",
                file=path.name,
            ),
            tr("Open the file that holds the patients, and join the others to it."),
        )
    if sheet is None or find_name(sheet, [PATIENTS]) is not None:
        return _patients(path, standard)
    sheets = (PATIENTS, *standard.sheets())
    if (place := find_name(sheet, sheets)) is None:
        raise InputError(
            tr("{file} has no records of {sheet:quoted}.", file=path.name, sheet=sheet),
            tr("It has {sheets:quoted}.", sheets=sheets),
        )
    batches = stack.enter_context(closing(standard.records(sheets[place], progress)))  # type: ignore[type-var]
    return Contents(
        _layout(HEADERS[sheets[place]]),
        batches,
        sheets=sheets,
        sheet=sheets[place],
        stores_numbers=True,
        standard=standard.title,
    )


def _standard(archive: Archive, progress: Progress) -> Standard | None:
    tables = CsvTables(archive)
    if is_omop(tables):
        return Omop(tables, progress)
    if is_synthea(tables):
        return Synthea(tables, progress)
    return Fhir(archive, progress) if is_fhir(archive) else None


def _patients(path: Path, standard: Standard) -> Contents:
    cells = standard.patients()
    if not len(cells["patient"]):
        raise InputError(
            tr("{file} has no patients.", file=path.name),
            tr("Export the patients along with their records."),
        )
    filled = {name: each for name, each in cells.items() if pc.any(pc.not_equal(each, "")).as_py()}
    return Contents(
        _layout(tuple(filled)),
        iter([Batch(tuple(filled.values()), 1)]),
        notes=(tr("This is an export in {standard}.", standard=standard.title),),
        sheets=(PATIENTS, *standard.sheets()),
        sheet=PATIENTS,
        stores_numbers=True,
        standard=standard.title,
    )


def _layout(header: tuple[str, ...]) -> Layout:
    return Layout(header, 1, (len(header), len(header)))
