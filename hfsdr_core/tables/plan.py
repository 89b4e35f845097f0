"""What the analyst has said about a table. Whatever is left unsaid, the audit decides safely."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import PureWindowsPath
from typing import Any

from hfsdr_core.questions import Accepted
from hfsdr_core.schema.coding.groups import Grouping
from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.date_order import DateOrder
from hfsdr_core.schema.derivation import Formula
from hfsdr_core.schema.durations import parse_duration

EVER = "ever"  # as a horizon: the plain yes/no outcome, however long each patient was followed
ANY_AGE = parse_duration("100y")  # no reading is older than a lifetime
USUAL_WITHIN_DAYS = parse_duration("5y")  # an older reading says little of the patient now


class Use(StrEnum):
    """What the analyst wants done with a column."""

    OFFER = "offer"  # the study may choose it, whatever the audit advises
    FORCE = "force"  # every model must keep it
    OUT = "out"
    TOO_LATE = "too late"  # not known at the time of prediction
    OTHER_TABLE = "other table"  # it belongs to a table pasted beside this one
    PATIENT = "patient"  # it says which rows are one patient's
    SCORE = "score"  # a score that the model is compared with
    GROUP = "group"  # it defines subgroups
    CHECK = "check"  # its sites are left out in turn, or its latest dates


class Repeats(StrEnum):
    """What is done with rows that equal an earlier one."""

    AUTO = "auto"
    KEEP = "keep"
    REMOVE = "remove"  # every row whose inputs and outcome equal an earlier row's


class Visit(StrEnum):
    """Which of a patient's rows are used, of those that meet the conditions."""

    FIRST = "first"
    LAST = "last"
    ALL = "all"


class Operator(StrEnum):
    IS = "="
    IS_NOT = "!="
    BELOW = "<"
    AT_MOST = "<="
    ABOVE = ">"
    AT_LEAST = ">="


@dataclass(frozen=True)
class Condition:
    """What a row must meet to be used."""

    column: str
    operator: Operator
    values: tuple[str, ...]  # any of these, with "" for a blank; or one number or ISO date


@dataclass(frozen=True)
class Join:
    """Another sheet or file whose columns are added by patient number. None is worked out."""

    path: str = ""  # empty for the table's own workbook
    sheet: str | None = None
    on: str | None = None  # the table's column of patient numbers
    key: str | None = None  # the other table's
    date: str | None = None  # the date of its results; empty if they have none
    within_days: float | None = None  # how old a reading may be; None for USUAL_WITHIN_DAYS
    value: str | None = None  # the column of results, where each row names its test
    # As in release 2.0.0: every drug counts, stopped or not, and diagnoses too can be too old.
    whole_history: bool = False

    @property
    def name(self) -> str:
        """Return what the user knows it by: its sheet's name, or else its file's."""
        return self.sheet or PureWindowsPath(self.path).name


@dataclass(frozen=True)
class Recipe:
    """A column to be derived from others, beside those that the audit derives unasked."""

    formula: Formula  # SYSTOLIC brings the diastolic pressure too
    sources: tuple[str, ...]  # in the formula's order
    item: str = ""  # ITEM: the one item, in lower case; empty for all the common ones
    on: str = ""  # AGE: an ISO date for every patient, where no column has the date of prediction


@dataclass(frozen=True)
class ColumnChoice:
    """The analyst's word on one column; None leaves it to the audit."""

    use: Use | None = None
    kind: Kind | None = None
    label: str | None = None
    unit: str | None = None  # empty for no unit, and so no range of possible values
    decimal: str | None = None
    words: Mapping[str, str] | None = None  # confirmed words for a category's codes
    date_order: DateOrder | None = None
    renamed: Mapping[str, str] | None = None  # new words for categories; equal words merge them
    blank_is_no: bool | None = None
    measured: bool | None = None  # whether being filled in is an input of its own
    missing: tuple[float, ...] | None = None  # the numbers that stand for "not measured"
    possible: tuple[float, float] | None = None  # a reading outside this cannot be true


@dataclass(frozen=True)
class Plan:
    """Where only one of `positive` and `negative` is given, it implies the other."""

    target: str | None = None
    positive: tuple[str, ...] | None = None
    negative: tuple[str, ...] | None = None
    repeats: Repeats = Repeats.AUTO
    choices: Mapping[str, ColumnChoice] = field(default_factory=dict)
    joins: tuple[Join, ...] = ()
    conditions: tuple[Condition, ...] = ()
    visit: Visit = Visit.ALL
    blank_is_no: bool = False  # an empty outcome means no disease, and not that it is unknown
    recipes: tuple[Recipe, ...] = ()
    against: tuple[str, ...] = ()  # published equations to compare with, such as eq:pce
    within: str | None = None  # the horizon, such as 10y, or EVER
    start: str | None = None  # the date of prediction: a column, or one ISO date for everyone
    until: str | None = None  # the ISO date on which the records end
    time: str | None = None  # the length of follow-up; its choice or its header gives its unit
    last_seen: str | None = None  # the date of last contact
    competing: str | None = None  # death from another cause; empty if the table records none
    competing_values: tuple[str, ...] | None = None  # those that mean it, if it is a status
    accepted: Accepted = ()
    # The date of prediction for which inputs were confirmed as known; None for whichever it is.
    confirmed_for: str | None = None
    reading_age: float | None = (
        None  # as `Join.within_days`, for readings dated in the table itself
    )
    grouping: Grouping = field(default_factory=Grouping)  # the analyst's groups and corrections
    offers_groups: bool = True  # the built-in ones, in place of their members

    @property
    def horizon_days(self) -> int | None:
        """Return the horizon in days, or None for a plain yes/no outcome."""
        return None if self.within in (None, EVER) else parse_duration(self.within or "")

    @property
    def outcome_columns(self) -> tuple[str, ...]:
        """Return the columns that say what became of each patient, which are never inputs."""
        named = (self.target, self.time, self.last_seen, self.competing)
        return tuple(dict.fromkeys(name for name in named if name))

    def choice(self, column: str) -> ColumnChoice:
        return self.choices.get(column, ColumnChoice())

    def choosing(self, column: str, **changes: Any) -> "Plan":
        """Return this plan, with fields of one column's `ColumnChoice` changed."""
        choice = replace(self.choice(column), **changes)
        return replace(self, choices={**self.choices, column: choice})

    def using(self, use: Use, columns: Iterable[str]) -> "Plan":
        """Return this plan, with one use for all these columns."""
        changed = {name: replace(self.choice(name), use=use) for name in columns}
        return replace(self, choices={**self.choices, **changed})
