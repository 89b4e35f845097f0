"""FHIR and OMOP by their specifications, and the limits on what an archive may hold."""

import gzip
import json
import zipfile

import pytest

from hfsdr_core.errors import InputError
from hfsdr_core.formats import limits
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.prepare import prepare
from hfsdr_core.tables.reader import read_table
from tests.practice import as_fhir_bulk, as_omop, made_up, write_ndjson

PATIENT = {"resourceType": "Patient", "id": "a", "gender": "female", "birthDate": "1960"}
SUBJECT = {"subject": {"reference": "https://example.org/fhir/Patient/a/_history/2"}}


def first_row(path):
    prepared = prepare(read_table(path), Plan(start="2020-01-01"))
    prepared.check()
    return {name: prepared.table.cell(0, at) for at, name in enumerate(prepared.table.names)}


def observation(value, day, **fields):
    code = {
        "coding": [
            {"system": "urn:local", "code": "7"},
            {"system": "http://loinc.org", "code": "2093-3"},
        ]
    }
    quantity = {"value": value, "unit": "mg%", "code": "mg/dL"}
    result = {"resourceType": "Observation", "status": "final", "code": code} | SUBJECT
    return result | {"valueQuantity": quantity, "effectivePeriod": {"start": day}} | fields


def condition(words, verification):
    status = {"verificationStatus": {"coding": [{"code": verification}]}}
    return (
        {"resourceType": "Condition", "code": {"text": words}, "recordedDate": "2019"}
        | SUBJECT
        | status
    )


def request(**fields):
    return (
        {"resourceType": "MedicationRequest", "status": "active", "authoredOn": "2012-03-04"}
        | SUBJECT
        | fields
    )


def test_fhir_counts_only_what_holds_of_the_patient(tmp_path):
    replaced = {"link": [{"type": "replaced-by", "other": {"reference": "Patient/a"}}]}
    contained = [{"resourceType": "Medication", "id": "x", "code": {"text": "Ramipril"}}]
    resources = [
        PATIENT,
        PATIENT | {"id": "old"} | replaced,
        observation(200, "2019-01-01", subject={"reference": "Patient/old"}),
        observation(300, "2019-02-01", status="entered-in-error"),
        observation(310, "2019-03-01", subject={"reference": "Device/a"}),
        condition("Asthma", "confirmed"),
        condition("Stroke", "refuted"),
        condition("Angina", "provisional"),
        {"resourceType": "FamilyMemberHistory", "condition": [{"code": {"text": "MI"}}]},
        {"resourceType": "Medication", "id": "m", "code": {"text": "Atorvastatin"}},
        request(medicationReference={"reference": "Medication/m"}),
        request(medicationReference={"reference": "#x"}, contained=contained),
        request(medicationCodeableConcept={"text": "Warfarin"}, status="stopped"),
        request(medicationCodeableConcept={"text": "Aspirin"}, doNotPerform=True),
    ]
    row = first_row(write_ndjson(resources, tmp_path / "bulk"))
    assert read_table(tmp_path / "bulk").rows == 1
    assert (row["patient"], row["Age"], row["Total cholesterol"]) == ("a", "59", "200")
    assert (row["diagnosis"], row["drug"]) == ("Asthma", "Atorvastatin; Ramipril")


def test_omop_is_read_by_its_vocabulary_in_parts_and_with_tabs(tmp_path):
    files = {
        "person.csv": "PERSON_ID;GENDER_CONCEPT_ID;YEAR_OF_BIRTH\n1;8507;1950\n",
        "CONCEPT.csv": "concept_id\tconcept_name\tvocabulary_id\tconcept_code\n"
        '5\tUrate "enzymatic\tLOINC\t3084-1\n6\tStroke\tSNOMED\t230690007\n7\tmg/dL\tUCUM\tmg/dL\n',
        "measurement_000.csv": "person_id,measurement_concept_id,measurement_date,value_as_number,"
        "value_as_concept_id,unit_concept_id\n1,5,20180101,4.5,0,7\n",
        "measurement_001.csv": "person_id,measurement_concept_id,measurement_date,value_as_number,"
        "value_as_concept_id,unit_concept_id\n1,5.0,20190101,5.5,NULL,7\n1,5,20190601,,0,7\n",
        "condition_occurrence.csv": "person_id,condition_concept_id,condition_start_date,"
        "condition_source_value\n1,0,2019-01-01,J45.0\n",
        "observation.csv": "person_id,observation_concept_id,observation_date,value_as_concept_id\n"
        "1,1340204,2015-01-01,6\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    row = first_row(tmp_path)
    assert (row["sex"], row['Urate "enzymatic']) == ("male", "5.5")
    assert row["diagnosis"] == "History of Stroke; J45.0"


@pytest.mark.parametrize("write", [as_fhir_bulk, as_omop])
def test_gzipped_files_are_read_and_never_twice(tmp_path, write):
    folder = write(made_up(20), tmp_path)
    expected, files = first_row(folder), list(folder.iterdir())
    for file in files:
        file.with_name(f"{file.name}.gz").write_bytes(gzip.compress(file.read_bytes()))
    assert read_table(folder).rows == 20
    for file in files:
        file.unlink()
    assert first_row(folder) == expected


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"a.json": '{"resourceType":"Patient","x":' + "[" * 9999 + "]" * 9999 + "}"}, "nesting"),
        ({"a.json": json.dumps(PATIENT) + " " * 2000}, "bytes in one bundle"),
        ({"a.ndjson": json.dumps(PATIENT) + '\n{"resourceType": "Condition", "co'}, "cut short"),
        ({"a.ndjson": json.dumps(PATIENT | {"name": 7})}, "not FHIR R4"),
        ({"a.ndjson": json.dumps(PATIENT), "b.ndjson.gz": gzip.compress(b"{}")[:-5]}, "cut short"),
        (
            {"a.ndjson.gz": gzip.compress(b'{"resourceType":""}' + b"\n" * 200_000)},
            "times its",
        ),
        (
            {"a.json": json.dumps(PATIENT), "b.json": json.dumps(PATIENT | {"gender": "male"})},
            "two",
        ),
        ({"a.json": json.dumps(condition("Asthma", "confirmed"))}, "no patients"),
        (
            {f"{n}/person.csv": "person_id,gender_concept_id\n1,8507\n" for n in "ab"},
            "more than one",
        ),
        ({"person.csv": "person_id,gender_concept_id\n1,8507\n"}, "lacks “year_of_birth”"),
        ({"notes.txt": "hello"}, "no export in FHIR"),
        ({"a.json": " " * 200_000}, "times its size"),
    ],
)
def test_a_bad_archive_is_refused_with_its_cause(tmp_path, monkeypatch, files, words):
    monkeypatch.setattr(limits, "MOST_JSON_BYTES", 1000 if "bytes" in words else 10**6)
    monkeypatch.setattr("hfsdr_core.formats.archive._SMALL_ZIP", 100_000)
    with zipfile.ZipFile(tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as packed:
        for name, text in files.items():
            packed.writestr(name, text)
    with pytest.raises(InputError, match=words):
        read_table(tmp_path / "export.zip")


def test_brackets_in_text_are_no_nesting(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(PATIENT | {"name": [{"text": '\\"[' * 500}]}))
    assert read_table(tmp_path / "a.json").rows == 1
