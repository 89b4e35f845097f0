"""What was done to an export, as the facts that a model keeps."""

import re
from dataclasses import dataclass

from hfsdr_core.counts import patients_words
from hfsdr_core.language import quoted, shortened, tr
from hfsdr_core.schema.coding.groups import Grouping
from hfsdr_core.schema.durations import duration_words
from hfsdr_core.tables.plan import ANY_AGE, Condition, Operator, Visit

OPERATOR_WORDS = {
    Operator.IS: "is",
    Operator.IS_NOT: "is not",
    Operator.BELOW: "is below",
    Operator.AT_MOST: "is at most",
    Operator.ABOVE: "is above",
    Operator.AT_LEAST: "is at least",
}
DATE_WORDS = {
    Operator.BELOW: "is before",
    Operator.AT_MOST: "is on or before",
    Operator.ABOVE: "is after",
    Operator.AT_LEAST: "is on or after",
}
SEALED = "#sealed:"  # starts a value that a study file holds under lock
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True)
class Narrowing:
    """One step that left fewer rows: a condition, a choice of visit, or else REDCap's merging."""

    rows: int  # that are left after it
    patients: int  # likewise
    condition: Condition | None = None  # without its values, if they could single out a patient
    visit: Visit | None = None
    without: str | None = None  # the outcome's group, of which those left had no earlier record

    @property
    def is_merging(self) -> bool:
        return self.condition is None and self.visit is None and self.without is None

    @property
    def words(self) -> str:
        """Return which rows the step kept."""
        if self.without:
            return tr("No earlier record of {group:quoted}", group=Grouping().shown(self.without))
        if self.condition:
            return condition_words(self.condition)
        return f"Each patient's {self.visit} visit" if self.visit else "One row for each record"

    @property
    def left(self) -> str:
        """Return how many are left, in words."""
        return who_is_left(self.rows, self.patients)

    @property
    def sentence(self) -> str:
        """Say what the step was, and how many it left."""
        return f"{self.words}: {self.left}."


@dataclass(frozen=True)
class JoinedColumn:
    """A column that a join added."""

    name: str  # in the prepared table
    source: str  # the other table's header or, in a long table, the name of the test
    unit: str = ""  # as the other table stated it
    subject: str = ""  # diagnoses or drugs, if it lists those
    also: tuple[str, ...] = ()  # a test's other names


@dataclass(frozen=True)
class JoinRecord:
    """A join as it was made, which is enough to make it again on a later export."""

    file: str  # the name without its folder; empty for the table's own workbook
    sheet: str | None
    sha256: str
    on: str
    key: str
    date: str | None  # None if the results have no date
    start: str | None  # the date of prediction that they were set against
    within_days: float | None
    columns: tuple[JoinedColumn, ...]
    unmatched: int = 0  # rows of the cohort whose patient the other table does not have
    value: str | None = None  # the column of results, if the analyst had to choose it
    whole_history: bool = True  # see `Join`

    @property
    def name(self) -> str:
        return self.file or self.sheet or ""

    @property
    def words(self) -> str:
        """Return what was taken from the other table, as a sentence."""
        facts = {"columns": [each.name for each in self.columns], "name": self.name, "on": self.on}
        joined = tr("Joined {columns:quoted} from {name:quoted} by {on:quoted}.", **facts)
        if not self.columns:
            return tr("{name:quoted} had nothing for these patients by then.", name=self.name)
        rules = map(self._rule, dict.fromkeys(each.subject for each in self.columns))
        return " ".join([joined, *rules]) if self.date else joined

    def _rule(self, subject: str) -> str:
        day, days = quoted(self.start) if self.start else tr("today"), self.within_days
        if subject == "drugs" and not self.whole_history:
            return tr(
                "A drug counts if it was being taken on {day}, or was issued in the six months "
                "before.",
                day=day,
            )
        if subject:
            return tr("Records count if they are dated on or before {day}.", day=day)
        if not days or days >= ANY_AGE:
            return tr("Each is the latest result on or before {day}.", day=day)
        age = duration_words(round(days))
        return tr(
            "Each is the latest result on or before {day}, at most {age} old.", day=day, age=age
        )


def condition_words(condition: Condition) -> str:
    """Return a condition as it is said: `Site is North or City`."""
    values = [shortened(value, 30) or "blank" for value in condition.values]
    shown = " or ".join([*values[:5], "others"] if len(values) > 6 else values)
    words = OPERATOR_WORDS | (DATE_WORDS if ISO_DATE.fullmatch(shown) else {})
    if not values or any(value.startswith(SEALED) for value in condition.values):
        shown = tr("a value that is kept private")
    return f"{shortened(condition.column)} {words[condition.operator]} {shown}"


def who_is_left(rows: int, patients: int) -> str:
    """Return `4,434 patients`, with their rows if some have several."""
    people = patients_words(patients)
    return people if rows == patients else f"{people} in {rows:,} rows"
