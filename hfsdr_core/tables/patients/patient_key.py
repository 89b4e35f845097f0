"""Finding the column that says which patient each row is.

One test decides, however many rows a patient has: rows that share the column's value are alike in
other columns, and rows with the next value are not.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.progress import Progress
from hfsdr_core.schema import headers
from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.vocabulary import recognise
from hfsdr_core.tables.meaning.kinds import guess_kind, is_headed_as
from hfsdr_core.tables.patients.likeness import mean_of_known, rank_cells
from hfsdr_core.tables.plan import ColumnChoice, Plan, Use
from hfsdr_core.tables.reading.column import Column

_FEWEST_PATIENTS = 5
_FEWEST_UNNAMED = 13  # with fewer values than this, a column is more likely a category
_FEWEST_PAIRS = 20
_MOST_SUSPECTS, _MOST_COMPARED, _MOST_ROWS = 6, 40, 6000
_ALIKE, _FIXED = 0.5, 0.95  # shares of the distance between strangers that is gone
_HARMLESS_GROUP = 8  # so few unlike rows may as well share a fold
_OF_A_PERSON = ("age", "sex", "male", "female", "height", "weight", "bmi")


def find_patient_key(
    columns: Sequence[Column], kinds: Mapping[str, Kind], plan: Plan, progress: Progress
) -> Column | None:
    """Return the analyst's choice; else one so named; else one that repeats, before a row number.

    A number that is written on a patient's first row alone comes back filled in on the others.
    """
    compared = [c for c in columns if kinds[c.name] in (Kind.NUMBER, Kind.CATEGORY)]
    compared = sorted(compared, key=lambda c: (not recognise(c.name), c.name))[:_MOST_COMPARED]
    others = [column for column in columns if column.name != plan.target]
    for column in others:
        if plan.choice(column.name).use is Use.PATIENT:
            return _carried_down(column, compared)
    others = [c for c in others if c.different >= _FEWEST_PATIENTS]
    others = [c for c in others if not headers.names_someone_else(c.name)]
    identifiers = [
        _carried_down(column, compared)
        for column in others
        if kinds[column.name] is Kind.IDENTIFIER or _is_headed_as_patient(column, plan)
    ]
    ranked = {c: _standing(c, compared, kinds[c.name]) for c in identifiers}
    key = max((c for c in ranked if any(ranked[c][:3])), key=ranked.__getitem__, default=None)
    if key and key.different < key.filled:
        return key
    if key and headers.names_patient(key.name) and key.filled > 0.9 * len(key.codes):
        return key
    unnamed = [c for c in others if _could_number_people(c, kinds[c.name], plan)]
    for suspect in sorted(unnamed, key=lambda column: -column.different)[:_MOST_SUSPECTS]:
        progress.check()
        if _follows_people(carried := _carried_down(suspect, compared), compared):
            return carried
    return key


def guess_patient_key(columns: Sequence[Column], plan: Plan, progress: Progress) -> Column | None:
    """Find the key of a table that has not been audited, by its columns' likely kinds."""
    kinds = {each.name: plan.choice(each.name).kind or guess_kind(each) for each in columns}
    return find_patient_key(columns, kinds, plan, progress)


def _is_headed_as_patient(column: Column, plan: Plan) -> bool:
    """Tell whether a column of few values is headed as the patient's, in a table of few people."""
    return headers.names_patient(column.name) and plan.choice(column.name) == ColumnChoice()


def _could_number_people(column: Column, kind: Kind, plan: Plan) -> bool:
    return (
        (kind in (Kind.NUMBER, Kind.TEXT, Kind.CATEGORY) or _only_looks_like_dates(column, kind))
        and plan.choice(column.name) == ColumnChoice()
        and _FEWEST_UNNAMED <= column.different <= len(column.codes) - _FEWEST_PAIRS
        and not recognise(column.name)
        and not (column.numbers % 1 > 0).any()
        and column.counts[~column.blank].max() <= len(column.codes) / 5
    )


def _only_looks_like_dates(column: Column, kind: Kind) -> bool:
    """Tell whether plain numbers, such as patients' from 2001 up, were taken for dates."""
    return kind is Kind.DATE and column.all_plain and not headers.names_date(column.name)


def _standing(
    identifier: Column, compared: Sequence[Column], kind: Kind
) -> tuple[bool, bool, bool, bool, int]:
    """Rank an identifier as the patient's. One with none of the first three marks is not.

    That is so of a hospital's or a drug's number, which many unlike rows share.
    """
    if 2 * identifier.filled < len(identifier.codes):
        return False, False, False, False, 0
    repeats, numbering = identifier.different < identifier.filled, kind is Kind.IDENTIFIER
    named = numbering and headers.names_patient(identifier.name)
    shown = repeats and (named or _are_alike(*_likeness(identifier, compared)))
    small_groups = identifier.filled < _HARMLESS_GROUP * identifier.different
    possible = numbering and (small_groups or headers.names_record(identifier.name))
    return shown, named, possible, repeats, identifier.different


def _follows_people(suspect: Column, compared: Sequence[Column]) -> bool:
    """Tell whether rows that share a value agree in what a person keeps, and differ in the rest.

    More is asked than of an identifier, since a wrong guess would cost the study a measurement.
    """
    others, likeness = _likeness(suspect, compared)
    kept = any(_is_of_a_person(c) for c, a in zip(others, likeness, strict=True) if a >= _FIXED)
    alike = np.count_nonzero(likeness >= _ALIKE)
    return bool((kept or alike >= max(3, len(others) / 3)) and (likeness < _FIXED).any())


def _are_alike(columns: Sequence[Column], likeness: Floats) -> bool:
    alike = [column for column, each in zip(columns, likeness, strict=True) if each >= _ALIKE]
    return any(map(_is_of_a_person, alike)) or len(alike) >= max(2, len(columns) / 4)


def _is_of_a_person(column: Column) -> bool:
    return is_headed_as(column.name, *_OF_A_PERSON)


def _likeness(key: Column, compared: Sequence[Column]) -> tuple[list[Column], Floats]:
    """Return the other columns, and how much closer each is within a key's value than across.

    A measurement can fix another too, as age does the year of birth, but then its next value has
    nearly the same; such a column counts for nothing.
    """
    others = [column for column in compared if column.name != key.name]
    who = key.identities[key.codes]
    # Shuffled first, so that neighbouring rows of the file do not pass for one value's.
    rows = np.random.default_rng(0).permutation(_rows_of_some_values(who))
    rows = rows[np.argsort(who[rows], kind="stable")]
    starts = np.flatnonzero(np.diff(who[rows], prepend=0))
    turn = np.arange(len(rows)) - np.repeat(starts, np.diff(starts, append=len(rows)))
    rows = rows[turn < max(4, _MOST_ROWS // max(len(starts), 1))][:_MOST_ROWS]
    ranks, places = rank_cells(others, rows), np.arange(len(rows))
    steps, same = ranks.distances(places[:-1], places[1:]), np.diff(who[rows]) == 0
    within, across = mean_of_known(steps[same], _FEWEST_PAIRS), mean_of_known(steps[~same])
    anyone = mean_of_known(ranks.distances(places, np.random.default_rng(0).permutation(places)))
    telling = (anyone > 0.1) & (across > 0.5 * anyone) & ~np.isnan(within)
    return others, np.where(telling, 1 - within / np.maximum(anyone, 0.1), 0)


def _rows_of_some_values(who: Integers) -> Integers:
    """Return the rows of a key's lowest values, thinned to a few times as many as are compared."""
    rows = np.flatnonzero((who > 0) & (np.cumsum(np.bincount(who) > 0)[who] <= _MOST_ROWS // 2))
    return rows[:: len(rows) // (10 * _MOST_ROWS) + 1]


def _carried_down(key: Column, compared: Sequence[Column]) -> Column:
    """Fill the key's blanks from the row above, if they are that patient's further rows."""
    blank = ~key.is_filled
    if blank.all() or not blank.any() or blank[0]:
        return key
    above: Integers = np.maximum.accumulate(np.where(blank, 0, np.arange(len(blank))))
    carried = replace(key, codes=key.codes[above])
    if _is_written_once(key, compared) or _are_alike(*_likeness(carried, compared)):
        return carried
    return key


def _is_written_once(key: Column, compared: Sequence[Column]) -> bool:
    """Tell whether a patient's age or sex is blank in just the rows where the key is."""
    blank = ~key.is_filled
    return key.different == key.filled and any(
        column.name != key.name
        and _is_of_a_person(column)
        and column.blank[column.codes[blank]].all()
        and column.filled > 0.9 * key.filled
        for column in compared
    )
