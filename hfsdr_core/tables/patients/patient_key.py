"""Finding the column that says which patient each row is.

A column that is headed as the patient's is believed. Without one, a column is the patient's if rows
that share its value are alike in other columns, and rows with the next value are not.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.language import marked, trn
from hfsdr_core.progress import Progress
from hfsdr_core.questions import Answer, Severity, Step, Topic
from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.derivation import SEXES
from hfsdr_core.schema.terms import says
from hfsdr_core.schema.vocabulary import recognise
from hfsdr_core.tables.answers import column_answer
from hfsdr_core.tables.meaning.kinds import guess_kind, is_headed_as
from hfsdr_core.tables.patients.identity import PatientIndex
from hfsdr_core.tables.patients.likeness import ALIKE, OF_A_BODY, mean_of_known, rank_cells
from hfsdr_core.tables.plan import ColumnChoice, Plan, Use
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.roles import distinct, only_candidate

WHICH_PATIENT = Topic(
    "which-patient",
    Severity.STOP,
    marked("{columns:quoted} could each say who the patient is, and they do not agree."),
    marked("Choose the one that a patient keeps from one visit to the next."),
    step=Step.PATIENTS,
)
_FEWEST_PATIENTS = 5
_FEWEST_UNNAMED = 13  # with fewer values than this, a column is more likely a category
_FEWEST_PAIRS = 20
_MOST_SUSPECTS, _MOST_COMPARED, _MOST_ROWS = 6, 40, 6000
_FIXED = 0.95  # the share of the distance between strangers that is gone
_HARMLESS_GROUP = 8  # so few unlike rows may as well share a fold
_OF_A_PERSON = (*OF_A_BODY, *SEXES)


def find_patient_key(
    columns: Sequence[Column], kinds: Mapping[str, Kind], plan: Plan, progress: Progress
) -> Column | None:
    """Return the column of patient numbers, or stop and ask if two would count them differently.

    A number that is written on a patient's first row alone comes back filled in on the others.
    """
    candidates = distinct(_candidates(columns, kinds, plan, progress), _group_alike)
    return only_candidate(candidates, WHICH_PATIENT, _as_the_patient)


def guess_patient_key(columns: Sequence[Column], plan: Plan, progress: Progress) -> Column | None:
    """Return the likeliest key of a table that has yet to be audited. It asks nothing."""
    kinds = {each.name: plan.choice(each.name).kind or guess_kind(each) for each in columns}
    return next(iter(_candidates(columns, kinds, plan, progress)), None)


def _candidates(
    columns: Sequence[Column], kinds: Mapping[str, Kind], plan: Plan, progress: Progress
) -> list[Column]:
    """Return the columns that could be the patient's, the likeliest first."""
    compared = [c for c in columns if kinds[c.name] in (Kind.NUMBER, Kind.CATEGORY)]
    compared = sorted(compared, key=lambda c: (not recognise(c.name), c.name))[:_MOST_COMPARED]
    others = [column for column in columns if column.name != plan.target]
    if stated := [c for c in others if plan.choice(c.name).use is Use.PATIENT]:
        return [_carried_down(stated[0], compared)]
    others = [c for c in others if c.different >= _FEWEST_PATIENTS]
    others = [c for c in others if not says("someone_else", c.name)]
    headed = {c.name for c in others if says("patient", c.name) and not plan.choice(c.name).kind}
    numbering = {c.name for c in others if kinds[c.name] is Kind.IDENTIFIER}
    keys = [_carried_down(c, compared) for c in others if c.name in headed | numbering]
    keys = [key for key in keys if 2 * key.filled >= len(key.codes)]
    keys.sort(key=lambda key: (-key.filled, -key.different))
    if named := [key for key in keys if key.name in numbering and says("patient", key.name)]:
        return named
    unique = [key for key in keys if key.different == key.filled]
    grouping = [key for key in keys if key not in unique and _are_alike(key, compared)]
    records = [key for key in keys if key.name in numbering and says("record_number", key.name)]
    unnamed = (c for c in others if not grouping and _could_number_people(c, kinds[c.name], plan))
    for suspect in sorted(unnamed, key=lambda column: -column.different)[:_MOST_SUSPECTS]:
        progress.check()
        if not grouping and _follows_people(carried := _carried_down(suspect, compared), compared):
            grouping = [carried]
    if grouping:
        return [grouping[0], *(key for key in records if key in unique)]
    # Many unlike rows share a hospital's or a drug's number.
    small = (k for k in keys if k.name in numbering and k.filled < _HARMLESS_GROUP * k.different)
    return sorted(records or small, key=lambda key: key in unique)[:1]


def _group_alike(one: Column, other: Column) -> bool:
    """Tell whether two columns make the same patients of the rows in which both are filled."""
    first, second = PatientIndex(one).of_rows, PatientIndex(other).of_rows
    both = (first >= 0) & (second >= 0)
    pairs = len(np.unique(first[both].astype(np.int64) * len(second) + second[both]))
    return pairs == len(np.unique(first[both])) == len(np.unique(second[both]))


def _as_the_patient(key: Column) -> Answer:
    count = len(np.unique(PatientIndex(key).people))
    words = trn(
        "{name:quoted}: {count} patient", "{name:quoted}: {count} patients", count, name=key.name
    )
    return column_answer(words, ("--patient", key.name), key.name, use=Use.PATIENT)


def _could_number_people(column: Column, kind: Kind, plan: Plan) -> bool:
    # Plain numbers, such as patients' from 2001 up, may have been taken for dates.
    dated = kind is Kind.DATE and (not column.all_plain or says("date", column.name))
    return (
        not (dated or kind is Kind.IDENTIFIER or recognise(column.name))
        and plan.choice(column.name) == ColumnChoice()
        and _FEWEST_UNNAMED <= column.different <= len(column.codes) - _FEWEST_PAIRS
        and not (column.numbers % 1 > 0).any()
        and column.counts[~column.blank].max() <= len(column.codes) / 5
    )


def _follows_people(suspect: Column, compared: Sequence[Column]) -> bool:
    """Tell whether rows that share a value agree in what a person keeps, and differ in the rest.

    More is asked than of an identifier, since a wrong guess would cost the study a measurement.
    """
    others, likeness = _likeness(suspect, compared)
    kept = any(is_headed_as(c.name, *_OF_A_PERSON) for c in compress(others, likeness >= _FIXED))
    alike = np.count_nonzero(likeness >= ALIKE)
    return bool((kept or alike >= max(3, len(others) / 3)) and (likeness < _FIXED).any())


def _are_alike(key: Column, compared: Sequence[Column]) -> bool:
    others, likeness = _likeness(key, compared)
    alike = list(compress(others, likeness >= ALIKE))
    # The sex alone shows nothing, as those who share a first name have one sex too.
    bodily = any(is_headed_as(column.name, *OF_A_BODY) for column in alike)
    return bodily or len(alike) >= max(2, len(others) / 4)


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
    return carried if _is_written_once(key, compared) or _are_alike(carried, compared) else key


def _is_written_once(key: Column, compared: Sequence[Column]) -> bool:
    """Tell whether a patient's age or sex is blank in just the rows where the key is."""
    blank = ~key.is_filled
    return key.different == key.filled and any(
        is_headed_as(column.name, *_OF_A_PERSON)
        and column.blank[column.codes[blank]].all()
        and column.filled > 0.9 * key.filled
        for column in compared
    )
