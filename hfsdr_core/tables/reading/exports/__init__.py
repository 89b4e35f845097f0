"""Exports of health records in FHIR, OMOP and Synthea, each of which opens like a workbook."""
