"""A made-up practice's four long tables, with what is true of it, in each standard's form too."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

START, UNTIL = pd.Timestamp(2015, 1, 1), pd.Timestamp(2021, 12, 31)
DATES = "--start", "2015-01-01", "--until", "2021-12-31"
# By each name: its LOINC code, its OMOP concept, and its unit in UCUM.
TESTS = {
    "Systolic BP": ("8480-6", 3004249, "mm[Hg]"),
    "Total cholesterol": ("14647-2", 3019900, "mmol/L"),
    "HDL cholesterol": ("14646-4", 3023602, "mmol/L"),
    "Smoking status": ("72166-2", 43054909, ""),
}
SNOMED = {
    "E11.9": ("44054006", "Diabetes"),
    "I21.4": ("401314000", "Acute non-ST segment elevation myocardial infarction"),
    "I63.9": ("422504002", "Ischemic stroke"),
    "J45.0": ("195967001", "Asthma"),
}
DRUGS = {
    "Atorvastatin 20mg tablets": "617310",
    "Ramipril 5mg": "198189",
    "Nystatin drops": "312055",
}


def made_up(patients: int = 500, seed: int = 0) -> dict[str, pd.DataFrame]:
    """Return the four tables, each in no order, and the `truth` on the first day of 2015."""
    random = np.random.default_rng(seed)

    def days(low, high):
        return START + pd.to_timedelta(random.integers(low, high, patients), "D")

    def some(share):
        return random.random(patients) < share

    def rows(among, date, **cells):
        return pd.DataFrame({"patient_id": ids, "date": date, **cells})[among]

    ids, born = np.arange(7001, 7001 + patients), days(-69 * 365, -41 * 365)
    truth = pd.DataFrame(
        {
            "patient_id": ids,
            "age": START.year - born.year - (born.day_of_year > 1),
            "sex": random.choice(["female", "male"], patients),
            "sbp": random.integers(105, 175, patients),
            "total_cholesterol": random.uniform(3.5, 7.5, patients).round(1),
            "hdl": random.uniform(0.8, 2, patients).round(2),
            "smoker": some(0.25),
            "diabetes": some(0.25),
            "statin": some(0.2),
            "bp_treated": some(0.3),
            "known_cvd": some(0.06),
        }
    )
    odds = -2.2 + 0.03 * (truth.sbp - 140) + 0.06 * (truth.age - 55) + 1.6 * truth.diabetes
    event = pd.Series(days(1, 7 * 365)).where(some(1 / (1 + np.exp(-odds))).to_numpy())
    smoking = np.where(truth.smoker, "Current smoker", "Never smoker")
    latest = dict(zip(TESTS, (truth.sbp, truth.total_cholesterol, truth.hdl, smoking), strict=True))
    everyone, measurements = np.ones(patients, bool), []
    for test, values in latest.items():
        about = {"test_name": test, "unit": TESTS[test][2]}
        others = random.permutation(np.asarray(values))
        measurements += [
            rows(everyone, days(-900, 1), **about, value=values),
            rows(some(0.5), days(-1800, -900), **about, value=others),
            rows(some(0.5), days(1, 2000), **about, value=others),
        ]
    diagnoses = [
        rows(truth.diabetes, days(-5000, 1), icd10_code="E11.9"),
        rows(some(0.1), days(1, 2000), icd10_code="E11.9"),
        rows(some(0.3), days(-5000, 2000), icd10_code="J45.0"),
        rows(truth.known_cvd, days(-5000, 1), icd10_code="I21.4"),
        rows(event.notna(), event, icd10_code=random.choice(["I21.4", "I63.9"], patients)),
    ]
    statin, ramipril, nystatin = DRUGS
    prescriptions = [
        rows(truth.statin, days(-170, 1), drug=statin),
        rows(some(0.2), days(-2000, -200), drug=statin),
        rows(truth.bp_treated, days(-170, 1), drug=ramipril),
        rows(some(0.2), days(1, 2000), drug=ramipril),
        rows(some(0.3), days(-170, 1), drug=nystatin),
    ]
    died = pd.Series(days(300, 7 * 365)).where(some(0.05) & event.isna())
    people = {"patient_id": ids, "birth_date": born, "sex": truth.sex, "death_date": died}
    parts = {"measurements": measurements, "diagnoses": diagnoses, "prescriptions": prescriptions}
    tables = {name: pd.concat(each).sample(frac=1, random_state=1) for name, each in parts.items()}
    return {"patients": pd.DataFrame(people), **tables, "truth": truth.assign(event=event)}


def as_tables(practice, folder: Path) -> list[Path]:
    """Write the four tables, and return their paths with the patients first."""
    folder.mkdir(exist_ok=True)
    names = "patients", "measurements", "diagnoses", "prescriptions"
    for name in names:
        practice[name].to_csv(folder / f"{name}.csv", index=False)
    return [folder / f"{name}.csv" for name in names]


def _day(date) -> str:
    return date.date().isoformat()


def fhir_resources(practice, reference: str = "Patient/{}") -> list[dict]:
    def about(row, kind, **fields):
        subject = {"reference": reference.format(row.patient_id)}
        return {"resourceType": kind, "subject": subject, **fields}

    def concept(system, code, display):
        return {"coding": [{"system": system, "code": code, "display": display}]}

    resources = [
        {"resourceType": "Patient", "id": str(row.patient_id), "gender": row.sex}
        | {"birthDate": _day(row.birth_date)}
        | ({} if pd.isna(row.death_date) else {"deceasedDateTime": _day(row.death_date)})
        for row in practice["patients"].itertuples()
    ]
    for row in practice["measurements"].itertuples():
        code = concept("http://loinc.org", TESTS[row.test_name][0], "Messwert")
        result = {"code": code, "valueQuantity": {"value": row.value, "code": row.unit}}
        if not row.unit:
            answer = "449868002" if row.value == "Current smoker" else "266919005"
            value = concept("http://snomed.info/sct", answer, "Antwort")
            result = {"code": code, "valueCodeableConcept": value}
        elif row.unit == "mm[Hg]":
            result = {"code": concept("http://loinc.org", "85354-9", "BP"), "component": [result]}
        time = f"{_day(row.date)}T09:30:00+01:00"
        resources.append(
            about(row, "Observation", status="final", effectiveDateTime=time, **result)
        )
    for row in practice["diagnoses"].itertuples():
        code = concept("http://snomed.info/sct", *SNOMED[row.icd10_code])
        resources.append(about(row, "Condition", code=code, onsetDateTime=_day(row.date)))
    for row in practice["prescriptions"].itertuples():
        drug = concept("http://www.nlm.nih.gov/research/umls/rxnorm", DRUGS[row.drug], row.drug)
        fields = {"status": "completed", "authoredOn": _day(row.date)}
        resources.append(about(row, "MedicationRequest", medicationCodeableConcept=drug, **fields))
    return resources


def write_ndjson(resources, folder: Path) -> Path:
    folder.mkdir(exist_ok=True)
    for kind in {each["resourceType"] for each in resources}:
        lines = (json.dumps(each) for each in resources if each["resourceType"] == kind)
        (folder / f"{kind}.000.ndjson").write_text("\n".join(lines) + "\n")
    (folder / "log.ndjson").write_text('{"eventId": "export_complete"}\n')
    return folder


def as_fhir_bulk(practice, folder: Path) -> Path:
    return write_ndjson(fhir_resources(practice), folder / "bulk")


def as_fhir_bundle(practice, folder: Path) -> Path:
    """Write one bundle whose references are to addresses that are not the patients' ids."""
    entries = [
        {"resource": each} | ({"fullUrl": f"urn:uuid:a-{each['id']}"} if "id" in each else {})
        for each in reversed(fhir_resources(practice, "urn:uuid:a-{}"))
    ]
    with zipfile.ZipFile(folder / "bundle.zip", "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("fhir/all.json", json.dumps({"resourceType": "Bundle", "entry": entries}))
    return folder / "bundle.zip"


def as_omop(practice, folder: Path) -> Path:
    """Write the tables without OMOP's vocabulary, as licences often make an export do."""
    people, results = practice["patients"], practice["measurements"]
    diagnoses, drugs = practice["diagnoses"], practice["prescriptions"]
    tables = {
        "PERSON": {
            "person_id": people.patient_id,
            "gender_concept_id": people.sex.map({"male": 8507, "female": 8532}),
            **{f"{p}_of_birth": getattr(people.birth_date.dt, p) for p in ("year", "month", "day")},
        },
        "DEATH": people.dropna()[["patient_id", "death_date"]].set_axis(
            ["person_id", "death_date"], axis=1
        ),
        "MEASUREMENT": {
            "person_id": results.patient_id,
            "measurement_concept_id": results.test_name.map(lambda name: TESTS[name][1]),
            "measurement_date": results.date,
            "value_as_number": pd.to_numeric(results.value, errors="coerce"),
            "value_as_concept_id": 0,
            "unit_concept_id": results.unit.map({"mm[Hg]": 8876, "mmol/L": 8753, "": 0}),
            "value_source_value": results.value,
        },
        "CONDITION_OCCURRENCE": {
            "person_id": diagnoses.patient_id,
            "condition_concept_id": np.where(diagnoses.icd10_code == "E11.9", 201826, 2000000001),
            "condition_start_date": diagnoses.date,
            "condition_source_value": diagnoses.icd10_code,
        },
        "DRUG_EXPOSURE": {
            "person_id": drugs.patient_id,
            "drug_concept_id": 0,
            "drug_exposure_start_date": drugs.date,
            "drug_exposure_end_date": drugs.date + pd.Timedelta(days=28),
            "drug_source_value": drugs.drug,
        },
    }
    (folder / "omop").mkdir()
    for name, cells in tables.items():
        pd.DataFrame(cells).to_csv(folder / "omop" / f"{name}.csv", index=False)
    return folder / "omop"


def as_synthea(practice, folder: Path) -> Path:
    people, results = practice["patients"], practice["measurements"]
    diagnoses, drugs = practice["diagnoses"], practice["prescriptions"]
    tables = {
        "patients": people.set_axis(["Id", "BIRTHDATE", "GENDER", "DEATHDATE"], axis=1),
        "observations": {
            "DATE": results.date.dt.strftime("%Y-%m-%dT08:15:00Z"),
            "PATIENT": results.patient_id,
            "CODE": results.test_name.map(lambda name: TESTS[name][0]),
            "DESCRIPTION": results.test_name,
            "VALUE": results.value,
            "UNITS": results.unit,
        },
        "conditions": {
            "START": diagnoses.date,
            "STOP": "",
            "PATIENT": diagnoses.patient_id,
            "CODE": diagnoses.icd10_code.map(lambda code: SNOMED[code][0]),
            "DESCRIPTION": diagnoses.icd10_code.map(lambda code: SNOMED[code][1]),
        },
        "medications": {
            "START": drugs.date,
            "STOP": drugs.date + pd.Timedelta(days=28),
            "PATIENT": drugs.patient_id,
            "CODE": drugs.drug.map(DRUGS),
            "DESCRIPTION": drugs.drug,
        },
    }
    with zipfile.ZipFile(folder / "synthea.zip", "w", zipfile.ZIP_DEFLATED) as packed:
        for name, cells in tables.items():
            packed.writestr(f"csv/{name}.csv", pd.DataFrame(cells).to_csv(index=False))
    return folder / "synthea.zip"


STANDARDS = as_fhir_bulk, as_fhir_bundle, as_omop, as_synthea
