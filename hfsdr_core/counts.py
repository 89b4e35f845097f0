"""Counts with their nouns, for the analyst's headings and tables."""

from hfsdr_core.language import trn


def rows_words(count: int) -> str:
    return trn("{count} row", "{count} rows", count)


def patients_words(count: int) -> str:
    return trn("{count} patient", "{count} patients", count)


def columns_words(count: int) -> str:
    return trn("{count} column", "{count} columns", count)


def measurements_words(count: int) -> str:
    return trn("{count} measurement", "{count} measurements", count)
