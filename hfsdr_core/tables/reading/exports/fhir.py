"""FHIR R4 as a bulk export, with one resource on each line, or as bundles."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from hfsdr_core.errors import InputError
from hfsdr_core.formats import limits
from hfsdr_core.formats.archive import JSON_FILES, JSON_LINES, Archive, Member
from hfsdr_core.formats.batches import Batch
from hfsdr_core.language import tr
from hfsdr_core.progress import Progress
from hfsdr_core.tables.reading.exports import fhir_resources as resources
from hfsdr_core.tables.reading.exports.fhir_resources import Concept, Resource, local_reference
from hfsdr_core.tables.reading.exports.sheets import (
    DIAGNOSES,
    DRUGS,
    HEADERS,
    MEASUREMENTS,
    PATIENTS,
)

# The resources of each sheet. A procedure alone does not show that diagnoses were exported.
_RECORDS: dict[str, dict[str, type[resources.Record]]] = {
    MEASUREMENTS: {"Observation": resources.Observation},
    DIAGNOSES: {"Condition": resources.Condition, "Procedure": resources.Procedure},
    DRUGS: {
        f"Medication{kind}": resources.DrugRecord for kind in ("Request", "Statement", "Dispense")
    },
}
_TYPE = re.compile(rb'"resourceType"\s*:\s*"(\w+)"')
_NO_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_BLOCK, _BATCH_ROWS = 1 << 22, 50_000


class _Entry(msgspec.Struct, rename="camel"):
    full_url: str = ""
    resource: msgspec.Raw = msgspec.field(default_factory=msgspec.Raw)


class _Bundle(msgspec.Struct):
    entry: tuple[_Entry, ...] = ()


@dataclass
class _Directory:
    """What references point to, which may lie in any of the files."""

    types: set[str] = field(default_factory=set)
    patients: dict[str, str] = field(default_factory=dict)  # the id, by each reference to it
    medications: dict[str, Concept] = field(default_factory=dict)


# Each sheet needs the directory, and making it takes a pass over the whole export.
_LAST_DIRECTORY: dict[tuple[object, ...], _Directory] = {}


def is_fhir(archive: Archive) -> bool:
    def has_resources(member: Member) -> bool:
        with archive.reading(member) as file:
            return b'"resourceType"' in file.read(_BLOCK)

    return any(map(has_resources, archive.ending_in(*JSON_FILES)))


class Fhir:
    title = "FHIR R4"

    def __init__(self, archive: Archive, progress: Progress) -> None:
        self._archive, self._progress = archive, progress
        self._files = archive.ending_in(*JSON_FILES)
        self._directory = _LAST_DIRECTORY.get(archive.signature, _Directory())

    def sheets(self) -> tuple[str, ...]:
        if not self._directory.patients:
            self.patients()
        types = self._directory.types - {"Procedure"}
        return tuple(sheet for sheet, kinds in _RECORDS.items() if types & kinds.keys())

    def patients(self) -> Mapping[str, pa.Array]:
        directory, rows, successors = _Directory(), dict[str, dict[str, str]](), {}
        wanted = {"Patient": resources.Patient, "Medication": resources.Medication}
        for resource, url, fraction in self._resources(wanted, self._progress, directory.types):
            self._progress.report(tr("Reading the patients"), fraction)
            own = resource.id or url.rpartition("/")[2].removeprefix("urn:uuid:")
            names = (f"{resource.resource_type}/{own}", f"urn:uuid:{own}", url)
            references = tuple(map(local_reference, filter(None, names)))
            if isinstance(resource, resources.Medication):
                directory.medications |= dict.fromkeys(references, resource.code)
                continue
            directory.patients |= dict.fromkeys(references, own)
            for search in filter(None, (each.search for each in resource.identifier)):
                # An identifier that two patients have finds neither.
                directory.patients[search] = own * (directory.patients.get(search, own) == own)
            self._add(rows, own, resource.cells)
            for link in (link for link in resource.link if link.type == "replaced-by"):
                successors[own] = local_reference(link.other.reference)
        _merge(directory.patients, successors)
        self._directory = directory
        _LAST_DIRECTORY.clear()
        _LAST_DIRECTORY[self._archive.signature] = directory
        ids = [own for own in rows if directory.patients[f"Patient/{own}"] == own]
        cells = {name: [rows[own].get(name, "") for own in ids] for name in HEADERS[PATIENTS]}
        return {
            name: pa.array(each, pa.string()) for name, each in (cells | {"patient": ids}).items()
        }

    def records(self, sheet: str, progress: Progress) -> Iterator[Batch]:
        patients, medications = self._directory.patients, self._directory.medications
        rows: list[tuple[str, ...]] = []
        for resource, _, fraction in self._resources(_RECORDS[sheet], progress):
            # A subject may also be a group or a device, whose id could equal a patient's.
            subject = resource.subject
            patient = patients.get(local_reference(subject.reference)) or patients.get(
                subject.reference or subject.identifier.search, ""
            )
            rows += ((patient, *row) for row in resource.rows(medications))
            if len(rows) >= _BATCH_ROWS:
                yield _batch(rows, fraction)
                rows = []
        if rows:
            yield _batch(rows, 1)

    def _add(self, rows: dict[str, dict[str, str]], own: str, cells: dict[str, str]) -> None:
        """Add a patient, who may come again in several bundles."""
        earlier = rows.get(own, cells)
        if any(len({earlier[name], cells[name]} - {""}) > 1 for name in ("birth_date", "sex")):
            cause = tr(
                "In {file}, two different patients have the id {id:quoted}.",
                file=self._archive.path.name,
                id=own,
            )
            raise InputError(cause, tr("Open the exports of different servers one at a time."))
        rows[own] = {name: max(earlier[name], cell) for name, cell in cells.items()}
        if len(rows) > limits.MOST_ROWS:
            raise limits.too_many_patients(self._archive.path)

    def _resources(
        self, wanted: Mapping[str, type[Any]], progress: Progress, seen: set[str] | None = None
    ) -> Iterator[tuple[Any, str, float]]:
        """Yield each wanted resource, its address in a bundle, and the share that has been read."""
        done, size = 0, max(sum(member.length for member in self._files), 1)
        names = [f'"{name}"'.encode() for name in wanted]
        for member in self._files:
            for block, read in self._blocks(member):
                progress.check()
                if seen is not None:
                    seen.update(name.decode() for name in set(_TYPE.findall(block)))
                if not any(name in block for name in names):
                    continue
                self._check_nesting(member, block)
                is_lines = member.name.endswith(JSON_LINES)
                try:
                    for text in filter(bytes.strip, block.splitlines()) if is_lines else [block]:
                        for kind, raw, url in _unbundled(text, "", wanted):
                            resource = msgspec.json.decode(raw, type=wanted[kind], strict=False)
                            yield resource, url, min((done + read) / size, 1)
                except (msgspec.MsgspecError, UnicodeError) as error:
                    raise self._not_fhir(member) from error
            done += member.length

    def _blocks(self, member: Member) -> Iterator[tuple[bytes, int]]:
        """Yield a whole document, or blocks of whole lines, with the bytes read so far."""
        is_lines, most = member.name.endswith(JSON_LINES), limits.MOST_JSON_BYTES
        if not is_lines and member.size > most:
            raise self._too_large(member)
        with self._archive.reading(member) as file:
            while block := file.read(_BLOCK):
                rest = file.readline(most) if is_lines or len(block) < _BLOCK else file.read(most)
                if len(rest) >= most:
                    raise self._too_large(member)
                block = (block + rest).removeprefix(b"\xef\xbb\xbf")
                # A file that is cut short must be noticed even where nothing in it is wanted.
                if not (is_lines and rest.endswith(b"\n")) and block.rstrip()[-1:] not in (
                    b"}",
                    b"]",
                    b"",
                ):
                    raise self._archive.damaged(member)
                yield block, file.tell()

    def _check_nesting(self, member: Member, block: bytes) -> None:
        plain = block.replace(b"\\\\", b"").replace(b'\\"', b"") if b"\\" in block else block
        signs = np.frombuffer(plain.translate(None, _NO_STRUCTURE), np.uint8)
        quotes = signs == ord('"')
        brackets = signs[~(quotes | np.logical_xor.accumulate(quotes))]
        steps = np.where(np.isin(brackets, list(b"[{")), np.int8(1), np.int8(-1))
        if np.cumsum(steps, dtype=np.int32).max(initial=0) > limits.DEEPEST_JSON:
            cause = tr(
                "{file:quoted} is past the limit of {limit} levels of nesting.",
                file=member.path.name,
                limit=limits.DEEPEST_JSON,
            )
            raise InputError(cause, tr("Export it again."))

    def _too_large(self, member: Member) -> InputError:
        cause = tr(
            "{file:quoted} is past the limit of {limit} bytes in one bundle or resource.",
            file=member.path.name,
            limit=limits.MOST_JSON_BYTES,
        )
        return InputError(cause, tr("Export the records in bulk, as NDJSON."))

    def _not_fhir(self, member: Member) -> InputError:
        cause = tr(
            "In {archive}, {file:quoted} is damaged, or is not FHIR R4.",
            archive=self._archive.path.name,
            file=member.path.name,
        )
        return InputError(cause, tr("Export it again as FHIR R4."))


def _unbundled(
    text: bytes | msgspec.Raw, url: str, wanted: Collection[str]
) -> Iterator[tuple[str, bytes | msgspec.Raw, str]]:
    """Yield the type, text and address of a wanted resource, or of those in a bundle."""
    kind = msgspec.json.decode(text, type=Resource, strict=False).resource_type
    if kind == "Bundle":
        for entry in msgspec.json.decode(text, type=_Bundle).entry:
            if entry.resource:
                yield from _unbundled(entry.resource, entry.full_url, wanted)
    elif kind in wanted:
        yield kind, text, url


def _merge(patients: dict[str, str], successors: Mapping[str, str]) -> None:
    """Point the references to a record that was replaced at the one that replaced it."""
    following = {old: patients[new] for old, new in successors.items() if new in patients}
    for reference, own in patients.items() if following else ():
        passed = {own}
        while own in following and following[own] not in passed:
            passed.add(own := following[own])
        if own not in following:  # records that replace each other in a circle stay apart
            patients[reference] = own


def _batch(rows: list[tuple[str, ...]], fraction: float) -> Batch:
    return Batch(tuple(pa.array(cells, pa.string()) for cells in zip(*rows, strict=True)), fraction)
