"""Rows that are the same patient: copies, which go, and further visits, which share a fold.

Patients are counted by their numbers. Rows that are merely alike share a fold and are still counted
one by one.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hfsdr_core.arrays import Flags, Integers
from hfsdr_core.evaluation.outcomes import Outcomes
from hfsdr_core.language import marked, marked_plural, tr
from hfsdr_core.progress import Progress
from hfsdr_core.questions import Question, Severity, Step, Topic
from hfsdr_core.schema.terms import says
from hfsdr_core.tables.answers import plan_answer
from hfsdr_core.tables.patients.identity import PatientIndex, numbered
from hfsdr_core.tables.patients.linkage import link_rows
from hfsdr_core.tables.plan import Repeats
from hfsdr_core.tables.reading.column import Column

COPIES_REMOVED = Topic(
    "copies-removed",
    Severity.CAUTION,
    marked_plural(
        "Removed {count} duplicate row, as a copy of an earlier one.",
        "Removed {count} duplicate rows, as copies of earlier ones.",
    ),
    marked("Left in, copies would make a model seem better than it is."),
    step=Step.PATIENTS,
)
COPIES_KEPT = Topic(
    "copies-kept",
    Severity.CAUTION,
    marked_plural(
        "Kept {count} row that repeats an earlier one: more than chance explains.",
        "Kept {count} rows that repeat earlier ones: far more than chance explains.",
    ),
    marked("Equal rows stay in one fold."),
    step=Step.PATIENTS,
)
LOOK_ALIKES = Topic(
    "look-alikes",
    Severity.NOTE,
    marked_plural(
        "Kept {count} row with the same values as an earlier one, as a different patient.",
        "Kept {count} rows with the same values as earlier ones, as different patients.",
    ),
    step=Step.PATIENTS,
)
SEVERAL_VISITS = Topic(
    "several-visits",
    Severity.NOTE,
    marked(
        "By {column:quoted}, the {rows} rows belong to {patients} patients. A patient's rows stay "
        "in one fold, so that no model is tested on someone it has seen."
    ),
    step=Step.PATIENTS,
)
ALIKE_ROWS = Topic(
    "alike-rows",
    Severity.CAUTION,
    marked(
        "No column identifies the patient, and many rows are so alike that they may be one "
        "patient's visits. Each row counts as a patient, but alike rows stay in one fold, "
        "so that no model is tested on someone it has seen."
    ),
    marked("If patients have several rows, add a column of their numbers and name it."),
    "--patient COL",
    step=Step.PATIENTS,
)
_EXCESS = 10  # correlated columns alone give a small excess of equal rows over shuffled ones
_A_FEW, FEW_COPIES = 5, 0.02  # so few copies flatter no model
_NARROW = 40  # with more columns than this, no two patients look alike


@dataclass(frozen=True, eq=False)
class Patients:
    """The rows that are kept, and whose they are."""

    rows: Integers  # the table's rows that are kept
    numbers: Integers | None  # each kept row's patient, if some have several
    findings: tuple[Question, ...]
    presumed: bool = False  # whether `numbers` only group rows that are alike

    @property
    def count(self) -> int:
        """Count the patients, as they are reported."""
        alone = self.numbers is None or self.presumed
        return len(self.rows if alone else np.unique(np.asarray(self.numbers)))

    def among(self, kept: Flags) -> "Patients":
        """Return the patients of some of these rows."""
        numbers = None if self.numbers is None else numbered(self.numbers[kept])
        several = numbers is not None and _repeated(numbers).any()
        return replace(self, rows=self.rows[kept], numbers=numbers if several else None)

    def of(self, outcomes: Outcomes) -> Outcomes:
        """Return the outcomes of the kept rows, with whose they are."""
        return replace(outcomes, patients=self.numbers, presumed=self.presumed)


def sort_out_patients(
    columns: Sequence[Column], key: Column | None, rows: Integers, remove: bool, progress: Progress
) -> Patients:
    """Find copies and repeat visits among some rows. `columns` are all but the identifiers."""
    findings = []
    content = _row_hashes(columns, rows, progress)
    copies = _repeated(content)
    if key is not None:
        progress.check()
        who = PatientIndex(key).people[rows]
        progress.check()
        if remove and copies.any() and (same := _repeated(content + who.astype(np.uint64))).any():
            findings.append(_removed(int(same.sum()), asked=True))
            rows, who, content = rows[~same], who[~same], content[~same]
            copies = _repeated(content)
        if further := int(_repeated(who).sum()):
            visits = SEVERAL_VISITS.ask(key.name, rows=len(rows), patients=len(rows) - further)
            return Patients(rows, numbered(who), (*findings, visits))
        # Numbering the rows of a table full of copies does not make it safe to part them.
    count, suspect = int(copies.sum()), False
    if count > (FEW_COPIES * len(rows) if key else 0):
        free = _underived(columns, rows[~copies], progress)
        suspect = count > _EXCESS * _by_chance(free, rows, progress)
    if key is None and suspect and remove:
        return Patients(rows[~copies], None, (_removed(count, asked=count >= _A_FEW),))
    if count:
        drop = plan_answer(tr("Remove them"), ("--repeats", "remove"), repeats=Repeats.REMOVE)
        topic, severity = COPIES_KEPT if suspect else LOOK_ALIKES, None if remove else Severity.NOTE
        findings.append(topic.ask(None, [drop], severity, count=count))
    return Patients(rows, numbered(content) if suspect else None, tuple(findings), suspect)


def with_evident_visits(
    columns: Sequence[Column], key: Column | None, patients: Patients, progress: Progress
) -> Patients:
    """Keep in one fold the rows that are evidently one person's, where no column says whose."""
    if patients.numbers is not None or (key and says("patient", key.name)):
        return patients
    labels = link_rows(columns, patients.rows, progress)
    if labels is None or not _repeated(labels).any():
        return patients
    # Beside a number of their own, alike rows are no reason to doubt the count.
    asked = () if key and not says("row_number", key.name) else (ALIKE_ROWS.ask(),)
    return Patients(patients.rows, numbered(labels), (*patients.findings, *asked), presumed=True)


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

    findings = [each for each in patients.findings if each.topic not in (COPIES_KEPT, LOOK_ALIKES)]
    findings.append(_removed(int(copies.sum()), asked=False))
    return replace(patients.among(~copies), findings=tuple(findings))


def _removed(count: int, asked: bool) -> Question:
    keep = plan_answer(tr("Keep them"), ("--repeats", "keep"), repeats=Repeats.KEEP)
    return COPIES_REMOVED.ask(None, [keep], None if asked else Severity.NOTE, count=count)


def _row_hashes(columns: Sequence[Column], rows: Integers, progress: Progress) -> Integers:
    """Return hashes that are equal for rows that mean the same in these columns."""
    total = np.zeros(len(rows), np.uint64)
    for place, column in enumerate(columns):
        progress.check()
        total += _tokens(column, place)[column.codes[rows]]
    return total


def _repeated(keys: Integers) -> Flags:
    """Flag each key that equals an earlier one."""
    flags = np.zeros(len(keys), bool)
    ordered = np.sort(keys)
    shared = np.flatnonzero(np.isin(keys, ordered[1:][ordered[1:] == ordered[:-1]]))
    flags[shared] = True
    flags[shared[np.unique(keys[shared], return_index=True)[1]]] = False
    return flags


def _tokens(column: Column, place: int) -> Integers:
    count = column.identities.max() + 1
    return np.random.default_rng((0, place)).integers(2**64, size=count, dtype=np.uint64)[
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
            total += _tokens(column, place)[random.permutation(column.codes[rows])]
        repeats += int(np.count_nonzero(np.diff(np.sort(total)) == 0))
    return repeats / shuffles
