"""Rows that are the same patient: copies, which go, and further visits, which share a fold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hfsdr_core.arrays import Flags, Integers
from hfsdr_core.language import quoted
from hfsdr_core.progress import Progress
from hfsdr_core.questions import Question, Severity, uncoded
from hfsdr_core.schema.spelling import counted
from hfsdr_core.tables.patients.linkage import link_rows
from hfsdr_core.tables.reading.column import Column

# Correlated columns alone give a small excess of equal rows over shuffled ones.
_EXCESS = 10
_A_FEW = 5
_NARROW = 40  # with more columns than this, no two patients look alike
_KEEP, _REMOVE = "--repeats keep", "--repeats remove"


@dataclass(frozen=True, eq=False)
class Patients:
    """The rows that are kept, and whose they are."""

    rows: Integers  # the table's rows that are kept
    numbers: Integers | None  # each kept row's patient, if some have several
    findings: tuple[Question, ...]


def sort_out_patients(
    columns: Sequence[Column],
    key: Column | None,
    rows: Integers,
    remove: bool,
    progress: Progress,
) -> Patients:
    """Find copies and repeat visits.

    `columns` are all but the identifiers, and `rows` those that have an outcome.
    """
    findings = []
    content = _row_hashes(columns, rows, progress)
    copies = _repeated(content)
    suspect = bool(copies.any()) and copies.sum() > _EXCESS * _by_chance(columns, rows, progress)
    if suspect and len(free := _underived(columns, rows[~copies], progress)) < len(columns):
        suspect = copies.sum() > _EXCESS * _by_chance(free, rows, progress)
    if key is None:
        if copies.any():
            findings.append(_copies_finding(int(copies.sum()), suspect, remove))
        if suspect and remove:
            return Patients(rows[~copies], None, tuple(findings))
        return Patients(rows, _numbered(content) if suspect else None, tuple(findings))

    who = key.identities[key.codes[rows]]
    if remove and copies.any():
        same = _repeated(content + _row_hashes([key], rows, progress, salt=1)) & (who > 0)
        if same.any():
            removed = counted(int(same.sum()), "duplicate row")
            cause = f"Removed {removed}, equal to an earlier row of the same {quoted(key.name)}."
            findings.append(uncoded(None, cause, Severity.CAUTION, option=_KEEP))
            rows, who, content = rows[~same], who[~same], content[~same]
            copies = _repeated(content)
    # A row without a number is taken for a patient of its own.
    who = np.where(who > 0, who, -1 - np.arange(len(rows)))
    people = len(rows) - int(_repeated(who).sum())
    if people < len(rows):
        cause = (
            f"By {quoted(key.name)}, the {len(rows):,} rows belong to {people:,} patients. A "
            "patient's rows stay in one fold, so that no model is tested on someone it has seen."
        )
        return Patients(rows, _numbered(who), (*findings, uncoded(key.name, cause)))
    # Numbering the rows of a table full of copies does not make them different patients.
    if suspect and copies.mean() > 0.02:
        cause = (
            f"{copies.sum():,} rows equal an earlier row in all but their identifiers: far more "
            "than chance explains. They are kept, and equal rows stay in one fold."
        )
        remedy = "Remove the repeated rows if they are copies."
        findings.append(uncoded(None, cause, Severity.CAUTION, remedy, _REMOVE))
        return Patients(rows, _numbered(content), tuple(findings))
    if copies.any():
        cause = (
            f"Kept {counted(int(copies.sum()), 'row')} equal to an earlier one in all but "
            f"{quoted(key.name)}: different identifiers are different patients."
        )
        findings.append(uncoded(None, cause, option=_REMOVE))
    return Patients(rows, None, tuple(findings))


def with_evident_visits(
    columns: Sequence[Column], patients: Patients, progress: Progress
) -> Patients:
    """Where no column groups the rows, group those that are evidently one person."""
    if patients.numbers is not None:
        return patients
    labels = link_rows(columns, patients.rows, progress)
    if labels is None or not (further := int(_repeated(labels).sum())):
        return patients
    cause = (
        f"No column says whose each row is, yet the {len(labels):,} rows are so alike in groups "
        f"that they seem to be visits of about {len(labels) - further:,} patients. Each group "
        "stays in one fold, so that no model is tested on someone it has seen."
    )
    remedy = "To be sure, add a column of patient numbers and name it."
    finding = uncoded(None, cause, Severity.CAUTION, remedy, "--patient")
    return Patients(patients.rows, _numbered(labels), (*patients.findings, finding))


def repeated_rows(columns: Sequence[Column], rows: Integers, progress: Progress) -> Flags:
    """Flag each of these rows that equals an earlier one in these columns."""
    return _repeated(_row_hashes(columns, rows, progress))


def without_any_repeats(
    columns: Sequence[Column], patients: Patients, progress: Progress
) -> Patients:
    """Keep only the first of rows that are equal in these columns, as the paper does."""
    copies = repeated_rows(columns, patients.rows, progress)
    if not copies.any():
        return patients
    numbers = None if patients.numbers is None else _numbered(patients.numbers[~copies])
    if numbers is not None and numbers.max() + 1 == len(numbers):
        numbers = None
    removed = counted(int(copies.sum()), "duplicate row")
    cause = f"Removed {removed} whose inputs and outcome equal an earlier row's."
    still_true = [finding for finding in patients.findings if finding.option != _REMOVE]
    return Patients(patients.rows[~copies], numbers, (*still_true, uncoded(None, cause)))


def _row_hashes(
    columns: Sequence[Column], rows: Integers, progress: Progress, salt: int = 0
) -> Integers:
    """Return hashes that are equal for rows that mean the same in these columns."""
    total = np.zeros(len(rows), np.uint64)
    for place, column in enumerate(columns):
        progress.check()
        total += _tokens(column, (salt, place))[column.codes[rows]]
    return total


def _repeated(keys: Integers) -> Flags:
    """Flag each key that equals an earlier one."""
    flags = np.zeros(len(keys), bool)
    ordered = np.sort(keys)
    shared = np.flatnonzero(np.isin(keys, ordered[1:][ordered[1:] == ordered[:-1]]))
    flags[shared] = True
    flags[shared[np.unique(keys[shared], return_index=True)[1]]] = False
    return flags


def _tokens(column: Column, seed: tuple[int, int]) -> Integers:
    count = column.identities.max() + 1
    return np.random.default_rng(seed).integers(2**64, size=count, dtype=np.uint64)[
        column.identities
    ]


def _underived(columns: Sequence[Column], rows: Integers, progress: Progress) -> list[Column]:
    """Leave out each column that another fixes, as age does its band.

    Shuffled apart, the two would make look-alike patients seem far rarer than they are.
    """
    free = list(columns)
    if len(columns) > _NARROW:
        return free
    rows = rows[:: len(rows) // 5000 + 1]
    values = {column: column.identities[column.codes[rows]] for column in columns}
    different = {column: len(np.unique(values[column])) for column in columns}
    for source in columns:
        progress.check()
        # A column whose values seldom recur would fix any other.
        if source in free and 2 * different[source] <= len(rows):
            pairs = {other: (values[source] << 32) + values[other] for other in free}
            free = [c for c in free if c is source or len(np.unique(pairs[c])) > different[source]]
    return free


def _by_chance(columns: Sequence[Column], rows: Integers, progress: Progress) -> float:
    """Count the rows that repeat once each column is shuffled on its own."""
    random = np.random.default_rng(0)
    shuffles = max(1, min(20, 200_000 // (len(rows) * len(columns) + 1)))
    repeats = 0
    for _ in range(shuffles):
        total = np.zeros(len(rows), np.uint64)
        for place, column in enumerate(columns):
            progress.check()
            total += _tokens(column, (0, place))[random.permutation(column.codes[rows])]
        repeats += int(np.count_nonzero(np.diff(np.sort(total)) == 0))
    return repeats / shuffles


def _numbered(keys: Integers) -> Integers:
    """Number patients in order of first appearance, whatever their keys' spelling."""
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[places]


def _copies_finding(count: int, suspect: bool, remove: bool) -> Question:
    rows = counted(count, "duplicate row" if suspect else "row")
    if not suspect:
        cause = (
            f"Kept {rows} equal to an earlier one: with these columns, that many different "
            "patients look alike by chance."
        )
        return uncoded(None, cause, option=_REMOVE)
    if not remove:
        return uncoded(None, f"Kept {rows}, as you chose. Equal rows stay in one fold.")
    if count < _A_FEW:
        return uncoded(
            None, f"Removed {rows}, equal to an earlier one in every cell.", option=_KEEP
        )
    cause = (
        f"Removed {rows}: far more than chance explains. Left in, copies would make a model seem "
        "better than it is."
    )
    return uncoded(None, cause, Severity.CAUTION, option=_KEEP)
