"""The CSV files of OMOP's Common Data Model, versions 5.3 and 5.4."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from hfsdr_core.formats.batches import Batch
from hfsdr_core.progress import Progress
from hfsdr_core.schema.coding.coded_results import unit_of_code
from hfsdr_core.tables.reading.exports.csv_tables import (
    Cells,
    CsvTables,
    first_filled,
    looked_up,
    stacked,
)
from hfsdr_core.tables.reading.exports.sheets import (
    COMPLETED,
    DIAGNOSES,
    DRUGS,
    MEASUREMENTS,
    batch_for,
)


@dataclass(frozen=True)
class _Table:
    """A table of records, by how its columns' names begin."""

    name: str
    concept: str  # before _concept_id and _source_value
    date: str  # before _date and _datetime


_OBSERVATION = _Table("observation", "observation", "observation")
_TABLES = {
    MEASUREMENTS: (_Table("measurement", "measurement", "measurement"), _OBSERVATION),
    DIAGNOSES: (
        _Table("condition_occurrence", "condition", "condition_start"),
        _Table("procedure_occurrence", "procedure", "procedure"),
        _Table("death", "cause", "death"),
        _OBSERVATION,  # where a history of a disease is kept
    ),
    DRUGS: (_Table("drug_exposure", "drug", "drug_exposure_start"),),
}
_OTHER_CONCEPTS = ("value_as_concept_id", "unit_concept_id", "condition_status_concept_id")
_DETAILS = (
    "value_as_number",
    "value_as_string",
    "value_source_value",
    "unit_source_value",
    "condition_status_source_value",
    "drug_exposure_end_date",
)
_CONCEPT = ("concept_id", "concept_name", "vocabulary_id", "concept_code")
_HISTORY_OF = ["1340204", "4214956"]  # concepts whose value is the disease that the patient had
_SEXES = {"8507": "male", "8532": "female"}
_RACES = {"8527": "white", "8516": "black", "8515": "other", "8557": "other", "8657": "other"}
_SMALL_VOCABULARY = 20_000_000  # bytes; of a larger one only the concepts in use are held


def is_omop(tables: CsvTables) -> bool:
    return {"person_id", "gender_concept_id"} <= set(tables.header("person"))


class Omop:
    title = "OMOP CDM"

    def __init__(self, tables: CsvTables, progress: Progress) -> None:
        tables.check_single("person")
        self._tables, self._progress = tables, progress

    def sheets(self) -> tuple[str, ...]:
        has_rows = self._tables.has_rows
        return tuple(
            sheet
            for sheet, tables in _TABLES.items()
            if has_rows(tables[0].name) or (sheet == MEASUREMENTS and has_rows(_OBSERVATION.name))
        )

    def patients(self) -> Mapping[str, pa.Array]:
        needed = ("person_id", "gender_concept_id", "year_of_birth")
        optional = ("month_of_birth", "day_of_birth", "gender_source_value", "race_concept_id")
        cells = self._tables.whole("person", needed, optional, self._progress)
        people = cells["person_id"]

        def date_in(table: str, column: str, order: str) -> pa.Array:
            dates = self._tables.whole(table, ("person_id", column), (), self._progress)
            places = pc.array_sort_indices(dates[column], order)
            return looked_up(people, dates["person_id"].take(places), dates[column].take(places))

        sexes = _named(cells["gender_concept_id"], _SEXES)
        return {
            "patient": people,
            "birth_date": _births(cells),
            "sex": first_filled(sexes, cells["gender_source_value"]),
            "race": _named(cells["race_concept_id"], _RACES),
            "registration_date": date_in(
                "observation_period", "observation_period_start_date", "ascending"
            ),
            "last_contact_date": date_in(
                "observation_period", "observation_period_end_date", "descending"
            ),
            "death_date": date_in("death", "death_date", "ascending"),
        }

    def records(self, sheet: str, progress: Progress) -> Iterator[Batch]:
        concepts = self._concepts(_TABLES[sheet], progress)
        done, size = 0, sum(self._tables.size(table.name) for table in _TABLES[sheet])
        for table in _TABLES[sheet]:
            needed = ("person_id", f"{table.date}_date")
            own = (f"{table.concept}_{ending}" for ending in ("concept_id", "source_value"))
            optional = (*own, f"{table.date}_datetime", *_OTHER_CONCEPTS, *_DETAILS)
            for cells, read in self._tables.batches(table.name, needed, optional, progress):
                yield _batch(sheet, table, cells, concepts, (done + read) / size)
            done += self._tables.size(table.name)

    def _concepts(self, tables: tuple[_Table, ...], progress: Progress) -> Cells:
        batches = (cells for cells, _ in self._tables.batches("concept", _CONCEPT, (), progress))
        if self._tables.size("concept") <= _SMALL_VOCABULARY:
            return stacked(list(batches), _CONCEPT)
        used: set[str] = set()
        for table in tables:
            columns = (f"{table.concept}_concept_id", *_OTHER_CONCEPTS)
            for cells, _ in self._tables.batches(table.name, (), columns, progress):
                used.update(*(pc.unique(column).to_pylist() for column in cells.values()))
        wanted = pa.array(sorted(used), pa.string())
        parts = (pa.record_batch(cells) for cells in batches)
        kept = (part.filter(pc.is_in(part["concept_id"], wanted)) for part in parts)
        return stacked([{name: part[name] for name in _CONCEPT} for part in kept], _CONCEPT)


def _batch(sheet: str, table: _Table, cells: Cells, concepts: Cells, fraction: float) -> Batch:
    def about(column: str, field: str = "concept_name") -> pa.Array:
        return looked_up(_ids(cells[column]), concepts["concept_id"], concepts[field])

    own, source = f"{table.concept}_concept_id", cells[f"{table.concept}_source_value"]
    ids, system, answer = _ids(cells[own]), about(own, "vocabulary_id"), about(_OTHER_CONCEPTS[0])
    unmapped, history = pc.equal(ids, ""), pc.is_in(ids, pa.array(_HISTORY_OF))
    words = first_filled(about(own), source)
    value = first_filled(
        cells["value_as_number"],
        answer,
        cells["value_as_string"],
        cells["value_source_value"],
        _ids(cells["value_as_concept_id"]),
    )
    unit_id = _ids(cells["unit_concept_id"])
    end, time = cells["drug_exposure_end_date"], cells[f"{table.date}_datetime"]
    status = about("condition_status_concept_id"), cells["condition_status_source_value"]
    batch = batch_for(
        sheet,
        fraction,
        patient=cells["person_id"],
        date=first_filled(time, cells[f"{table.date}_date"]),
        code_system=pc.if_else(unmapped, "", first_filled(system, pa.repeat("OMOP", len(ids)))),
        code=first_filled(about(own, "concept_code"), ids, source),
        test=words,
        diagnosis=pc.if_else(history, pc.binary_join_element_wise("History of", value, " "), words),
        drug=words,
        value=value,
        unit=first_filled(
            about("unit_concept_id", "concept_code"), _units(unit_id), cells["unit_source_value"]
        ),
        end_date=end,
        # An exposure without its end is not known to go on.
        status=pc.if_else(pc.equal(end, ""), COMPLETED, "")
        if sheet == DRUGS
        else first_filled(*status),
    )
    unwanted = pc.and_(unmapped, pc.equal(source, ""))
    if table is _OBSERVATION:
        is_finding = pc.or_(history, pc.and_(pc.equal(value, ""), pc.not_equal(system, "LOINC")))
        unwanted = pc.or_(unwanted, pc.invert(is_finding) if sheet == DIAGNOSES else is_finding)
    return batch.without(unwanted.to_numpy(zero_copy_only=False))


def _ids(cells: pa.Array) -> pa.Array:
    """Return concepts' numbers as whole numbers, and blank for 0, which means no concept."""
    return pc.replace_substring_regex(cells, r"^0(\.0)?$|\.0$", "")


def _named(ids: pa.Array, names: Mapping[str, str]) -> pa.Array:
    return looked_up(_ids(ids), pa.array(list(names)), pa.array(list(names.values())))


def _units(ids: pa.Array) -> pa.Array:
    """Return the usual units' names, for an export that comes without its vocabulary."""
    names = {each: unit_of_code(each) for each in pc.unique(ids).to_pylist()}
    return _named(ids, {"": ""} | {each: name for each, name in names.items() if name != each})


def _births(cells: Cells) -> pa.Array:
    """Return each date of birth, as far as it is known: a year, a month or a day."""
    year, month, day = (_ids(cells[f"{part}_of_birth"]) for part in ("year", "month", "day"))
    parts = (pc.utf8_lpad(part, 2, "0") for part in (month, day))
    return pc.replace_substring_regex(pc.binary_join_element_wise(year, *parts, "-"), "-00.*", "")
