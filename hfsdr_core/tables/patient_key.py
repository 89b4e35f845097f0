"""Finding the column that says which patient each row is."""

from collections.abc import Mapping, Sequence

import numpy as np

from hfsdr_core.progress import Progress
from hfsdr_core.schema import headers
from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.vocabulary import recognise
from hfsdr_core.tables.column import Column
from hfsdr_core.tables.plan import Choice, Plan, Use

_FEWEST_PATIENTS, _USUAL_VISITS, _MOST_VISITS = 10, 8, 200
_FEWEST_PAIRS = 30
_MOST_SUSPECTS, _MOST_WITNESSES = 5, 40


def find_patient_key(
    columns: Sequence[Column], kinds: Mapping[str, Kind], plan: Plan, progress: Progress
) -> Column | None:
    """The analyst's choice; else by header; else one that repeats, before a row number."""
    others = [column for column in columns if column.name != plan.target]
    for column in others:
        if plan.choice(column.name).use is Use.PATIENT:
            return column
    fit = [column for column in others if _could_be_key(column)]
    identifiers = [column for column in fit if kinds[column.name] is Kind.IDENTIFIER]
    key = max(
        (column for column in identifiers if _is_personal(column, others)),
        key=lambda c: (headers.names_patient(c.name), c.different < c.filled, c.different),
        default=None,
    )
    if key and (headers.names_patient(key.name) or key.different < key.filled):
        return key
    unknown = [
        column
        for column in fit
        if kinds[column.name] in (Kind.NUMBER, Kind.TEXT)
        and plan.choice(column.name) == Choice()
        and _FEWEST_PAIRS <= column.different <= column.filled - _FEWEST_PAIRS
        and not recognise(column.name)
        and not (column.numbers % 1 > 0).any()
    ]
    for suspect in sorted(unknown, key=lambda column: -column.different)[:_MOST_SUSPECTS]:
        progress.check()
        if _follows_people(suspect, others):
            return suspect
    return key


def _could_be_key(column: Column) -> bool:
    return (
        column.different >= max(_FEWEST_PATIENTS, column.filled / _MOST_VISITS)
        and 2 * column.filled >= len(column.codes)
        and not headers.names_someone_else(column.name)
    )


def _is_personal(identifier: Column, others: Sequence[Column]) -> bool:
    """One that dozens of rows share, with nothing else in common, is a hospital's or a drug's."""
    return (
        headers.names_patient(identifier.name)
        or identifier.name.casefold() == "id"
        or identifier.filled < _USUAL_VISITS * identifier.different
        or _witnesses(identifier, others)[0]
    )


def _follows_people(suspect: Column, others: Sequence[Column]) -> bool:
    """Rows that share a patient number agree in some things, such as sex, and differ in others."""
    most = np.bincount(suspect.identities, suspect.counts)[1:].max()
    return most <= len(suspect.codes) / 10 and all(_witnesses(suspect, others))


def _witnesses(suspect: Column, others: Sequence[Column]) -> tuple[bool, bool]:
    """Whether another column is fixed among the rows that share its value, and whether one varies.

    A measurement can fix another too, as age does the year of birth, but then in one sweep: the
    other's values do not keep coming back.
    """
    who = suspect.identities[suspect.codes]
    order = np.argsort(who, kind="stable")
    order = order[who[order] > 0][:20_000]
    same = np.diff(who[order]) == 0
    fixed = varying = False
    if same.sum() < _FEWEST_PAIRS or same.all():
        return fixed, varying
    for column in others[:_MOST_WITNESSES]:
        agree = np.diff(column.identities[column.codes[order]]) == 0
        recurs = int((~agree).sum()) > 1.5 * column.different
        fixed |= bool(agree[same].mean() >= 0.99 and agree[~same].mean() <= 0.7 and recurs)
        varying |= bool(agree[same].mean() <= 0.8 and column.different < column.filled)
    return fixed, varying
