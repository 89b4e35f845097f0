"""What the columns of a joined table are: its dates, its tests, its diagnoses and its drugs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from hfsdr_core.language import marked, tr
from hfsdr_core.questions import Answer, Severity, Step, Topic, Unanswered
from hfsdr_core.schema.coding.coded_results import quantity_of_test
from hfsdr_core.schema.terms import means, says
from hfsdr_core.schema.vocabulary import recognise
from hfsdr_core.tables.meaning.dates import holds_dates
from hfsdr_core.tables.patients.start_date import is_dated
from hfsdr_core.tables.plan import Join, Plan
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.records.answers import join_answer
from hfsdr_core.tables.records.mentions import Subject, holds_answers, subject_named, subject_of
from hfsdr_core.tables.records.statuses import holds_statuses, is_active_flag, rules_records_out
from hfsdr_core.tables.records.times import clock_beside
from hfsdr_core.tables.records.wide_tables import (
    dates_for_the_rest,
    holds_specimens,
    is_of_blood,
    own_dates,
    specimens_in,
)
from hfsdr_core.tables.roles import distinct, fill_role

DATE_OPTION, VALUE_OPTION = "--join-date", "--join-value"

SEVERAL_DATES = Topic(
    "join-several-dates",
    Severity.STOP,
    marked("{other} has several dates: {columns:quoted}."),
    marked("Say which is the date of its records."),
    step=Step.FILES,
)
UNREAD_DATES = Topic(
    "join-unread-dates",
    Severity.STOP,
    marked(
        "In {table}, {column:quoted} seems to date the records, but {cell:quoted} cannot be read "
        "as a date. Records from after the prediction could then be used."
    ),
    marked("Save its dates as 2021-08-18."),
    step=Step.FILES,
)
SEVERAL_VALUES = Topic(
    "join-several-values",
    Severity.STOP,
    marked("In {other}, the result of each test could be any of {columns:quoted}."),
    marked("Say which it is."),
    step=Step.FILES,
)


@dataclass(frozen=True)
class Field:
    """One thing that a table records, by the headers of the columns that say it."""

    name: str
    subject: Subject | None = None  # of diagnoses or drugs; None for readings
    value: str | None = None  # of diagnoses or drugs: a row that has one is a result instead
    other_value: str | None = None  # words, where a result is no number
    code: str | None = None
    words: str | None = None
    system: str | None = None
    unit: str | None = None
    specimen: str | None = None
    date: str | None = None  # of a reading that has its own

    @property
    def about(self) -> dict[str, str]:
        """Return the headers that make up an entry, by the entry's fields."""
        roles = ("code", "words", "system", "unit", "specimen")
        return {role: name for role in roles if (name := getattr(self, role))}

    @property
    def is_long(self) -> bool:
        """Return whether each row names the test whose result it holds."""
        return self.subject is None and bool(self.code or self.words)


@dataclass(frozen=True)
class Shape:
    """The roles of a table's columns."""

    key: str
    date: str | None
    fields: tuple[Field, ...]
    end: str | None = None  # of a drug
    statuses: tuple[str, ...] = ()
    supply: str | None = None  # the days that a drug was issued for


def find_shape(other: Table, key: Column, join: Join, plan: Plan, outcome: bool) -> Shape:
    """Work out the roles from a table's first rows. `outcome` says that it holds the outcome."""
    rest = [column for column in other.columns if column is not key]
    statuses = [c for c in rest if c.name not in plan.outcome_columns and holds_statuses(c)]
    rest = [column for column in rest if column not in statuses]
    # LOINC's code for cholesterol, 2093-3, is also a month.
    dates = [c for c in rest if _names_date(c) or not (_is_label(c) or _known_tests(c))]
    dates = [c for c in dates if is_dated(c) or holds_dates(c, numbers=_names_date(c))]
    rest = [column for column in rest if column not in dates]
    repeats = key.different < key.filled
    date = other.column(join.date) if join.date else None
    likely, own = _dates_of_records(dates, repeats), {}
    if join.date != "" and not outcome and not join.whole_history:
        readings = [c for c in rest if holds_numbers(c) or recognise(c.name)]
        own = own_dates(other, [c for c in readings if not subject_named(c.name)], likely)
    likely = dates_for_the_rest(likely, own, [c for c in rest if not _holds_units(c)])
    if join.date is None and not outcome and rest:
        date = _date_of_records(other, likely, rest, join, plan)
    clocks = {clock_beside(each, other) for each in dates} if date else set()
    rest = [column for column in rest if column is not date and column.name not in clocks]
    named, dated = tuple(column.name for column in statuses), date.name if date else None
    if not outcome and (long := _long(other, key, date, rest, join, plan)):
        named += _voiding(rest, [long])
        return Shape(key.name, dated, (long, *_findings_among(other, long, join)), statuses=named)
    lists = _lists(other, rest, join.whole_history) if (date or repeats) and not outcome else []
    if not date and not repeats:
        named = tuple(c.name for c in statuses if not says("record_status", c.name))
    remarks = (column for column in rest if date and means("remark", column.name))
    voiding = (column.name for column in remarks if rules_records_out(column, of_results=True))
    named += _voiding(rest, lists) if lists else tuple(voiding)
    ends = [c for c in (*dates, *rest) if c is not date and says("record_end", c.name)]
    end = next((c.name for c in ends if lists and date and (c in dates or not c.filled)), None)
    supply = next((c.name for c in rest if lists and date and means("days_supply", c.name)), None)
    taken = {key.name, dated, end, supply, *named, *own.values(), *clocks}
    taken |= {name for each in lists for name in each.about.values()}
    wide = _wide([column for column in other.columns if column.name not in taken])
    wide = [replace(each, date=own.get(each.name)) for each in wide]
    if not join.whole_history and not outcome:
        wide = _with_specimen(other, wide)
    if lists and not join.whole_history:
        # Beside a drug, a dose or a cost says nothing of the patient.
        wide = [each for each in wide if recognise(each.name)]
    return Shape(key.name, dated, (*wide, *lists), end, named, supply)


def holds_numbers(column: Column) -> bool:
    """Return whether most of a column's filled cells are numbers."""
    return 2 * int(column.counts[~np.isnan(column.numbers)].sum()) > column.filled


def names_an_ending(name: str) -> bool:
    """Tell whether a header is that of an event, a death or the last contact."""
    return any(says(term, name) for term in ("event", "death", "last_contact", "left"))


def _voiding(rest: Sequence[Column], fields: Sequence[Field]) -> tuple[str, ...]:
    """Name the columns beside these fields whose cells say that some records do not count."""
    taken = {
        name for each in fields for name in (each.value, each.other_value, *each.about.values())
    }
    long = fields[0].is_long
    spare = [column for column in rest if column.name not in taken]
    drugs = any(each.subject is Subject.DRUGS for each in fields)
    voiding = (c for c in spare if (long or not recognise(c.name)) and rules_records_out(c, long))
    return tuple(c.name for c in (*voiding, *filter(is_active_flag, spare if drugs else ())))


def _names_date(column: Column) -> bool:
    return says("date", column.name) or means("date_of_record", column.name)


def _may_date_records(column: Column) -> bool:
    return not any(
        says(term, column.name) for term in ("birth", "record_end", "export_date", "next")
    )


def _dates_of_records(dates: Sequence[Column], repeats: bool) -> list[Column]:
    """Return the dates that may be the records'. A birth or outcome is a value like any other."""
    possible = list(filter(_may_date_records, dates))
    plain = [date for date in possible if not names_an_ending(date.name)]
    return plain or (possible if repeats else [])


def _date_of_records(
    other: Table, dates: Sequence[Column], rest: Sequence[Column], join: Join, plan: Plan
) -> Column | None:
    """Return the date of each row's record, or ask which of the `dates` it is."""

    def answer(column: Column | None) -> Answer:
        name = column.name if column else ""
        words = tr("Use {name:quoted}", name=name) if column else tr("They have no date")
        return join_answer(words, plan, join, DATE_OPTION, name, date=name)

    for column in rest if not dates else ():
        unread = (
            _names_date(column) and _may_date_records(column) and not names_an_ending(column.name)
        )
        if unread and column.filled and not says("span", column.name):
            cell = column.text(int(np.argmin(column.blank)))
            question = UNREAD_DATES.ask(column.name, [answer(None)], table=other.title, cell=cell)
            raise Unanswered(question)
    return fill_role(other, None, dates, SEVERAL_DATES, answer, other=other.title)


def _long(
    other: Table, key: Column, date: Column | None, rest: Sequence[Column], join: Join, plan: Plan
) -> Field | None:
    """Return the field of a table in which each row names a test and holds its result."""
    units = [column for column in rest if _holds_units(column)]
    system = next((c for c in rest if means("code_system", c.name)), None)
    specimen = next((c for c in rest if holds_specimens(c)), None)
    rest = [column for column in rest if column not in (*units, system, specimen)]
    named = [c for c in rest if says("record_value", c.name) and not says("no_result", c.name)]
    named = [column for column in named if not recognise(column.name)]
    numeric = [column for column in rest if holds_numbers(column) and not _is_label(column)]
    values = [column for column in named if column in numeric]
    values = values or [column for column in named if means("record_value", column.name)]
    if not values and (len(numeric) == 1 or any(_known_tests(c) > 1 for c in rest)):
        values = [column for column in numeric if not recognise(column.name)]
    if not values and not join.value:
        return None
    others = [c for c in rest if c not in (*values, *named) and c.name != join.value]
    by_header = bool(join.value) or values[0] in named
    code, words = _test_columns(others, by_header)
    if not code and not words and not (words := _by_values(key, date, others, values)):
        return None

    def answer(column: Column) -> Answer:
        text = tr("Use {name:quoted}", name=column.name)
        return join_answer(text, plan, join, VALUE_OPTION, column.name, value=column.name)

    values = distinct(sorted(values, key=lambda column: -column.filled), _agree)
    value = fill_role(other, join.value, values, SEVERAL_VALUES, answer, other=other.title)
    assert value
    worded = (c for c in named if c is not value and says("worded_result", c.name))
    columns = value, next(worded, None), code, words, system, next(iter(units), None), specimen
    return Field(value.name, None, *(column.name if column else None for column in columns))


def _findings_among(other: Table, long: Field, join: Join) -> list[Field]:
    """Return the diagnoses of a table that has them among its results, as rows with no value."""
    names = [name for name in (long.words, long.code) if name]
    what, valued = other.column(names[0]), other.column(long.name).is_filled
    never = np.flatnonzero(~np.isin(what.codes, what.codes[valued]))
    if (
        join.whole_history
        or subject_of([other.column(n).take(never) for n in names]) is not Subject.DIAGNOSES
    ):
        return []
    return [replace(long, name=names[0], subject=Subject.DIAGNOSES, unit=None, specimen=None)]


def _test_columns(
    columns: Sequence[Column], by_header: bool
) -> tuple[Column | None, Column | None]:
    """Return the columns with the code and the name of each row's test."""
    columns = [c for c in columns if c.filled and not says("no_test", c.name)]
    headed = [c for c in columns if by_header and says("record_code", c.name)]
    headed = [c for c in headed if 2 * len(c.texts) <= len(c.codes) or means("a_test", c.name)]
    known = sorted(filter(_known_tests, columns), key=_known_tests, reverse=True)
    # A test's own name tells more rows apart than that of its panel.
    headed.sort(key=lambda column: -column.different)
    found = list(dict.fromkeys([*known, *headed]))
    codes = [column for column in found if _is_label(column) or holds_numbers(column)]
    words = next((column for column in found if column not in codes), None)
    few = [c for c in codes if not words or c.different <= 2 * words.different + 5]
    # The number of a sample or an order is no code of a test, nor is that of a whole panel.
    return next((c for c in few if not words or _tells_apart(c, words)), None), words


def _tells_apart(code: Column, words: Column) -> bool:
    """Tell whether most codes go with one name."""
    pairs = np.unique(code.codes.astype(np.int64) * len(words.texts) + words.codes)
    names = np.bincount(pairs // len(words.texts))[~code.blank]
    return bool(len(names) and np.median(names) < 2 + says("a_test_code", code.name))


def _known_tests(column: Column) -> int:
    texts = [column.text(at) for at in column.commonest_first[:30]]
    return sum(
        bool(quantity_of_test(text)) or any(quantity.units for quantity, _ in recognise(text))
        for text in texts
        if len(text) > 2
    )


def _by_values(
    key: Column, date: Column | None, rest: Sequence[Column], values: Sequence[Column]
) -> Column | None:
    """Find the tests under an unknown header: they give the one column of numbers its meaning."""
    if len(values) != 1 or any(map(holds_numbers, rest)) or 2 * key.different > key.filled:
        return None
    value, rows = values[0], np.flatnonzero(~np.isnan(values[0].readings))
    ranks = np.argsort(np.argsort(value.numbers))[value.codes[rows]].astype(float)
    occasions = key.codes[rows].astype(np.int64)
    if date:
        occasions = occasions * len(date.texts) + date.codes[rows]
    for test in (each for each in rest if not subject_named(each.name) and not holds_answers(each)):
        if not 2 <= len(test.texts) <= len(rows) / 5 or says("no_test", test.name):
            continue
        codes = test.codes[rows]
        means_ = np.bincount(codes, ranks) / np.maximum(np.bincount(codes), 1)
        told_apart = len(np.unique(occasions * len(test.texts) + codes))
        if told_apart > 1.5 * len(np.unique(occasions)) or means_[codes].var() > ranks.var() / 2:
            return test
    return None


def _lists(other: Table, rest: Sequence[Column], apart: bool) -> list[Field]:
    """Return the fields of diagnoses and drugs. Unless `apart`, a code and its words are one."""
    filled = [column for column in rest if column.filled and not holds_answers(column)]
    rest = [column for column in filled if not says("no_item", column.name)]
    system = next((c.name for c in rest if means("code_system", c.name)), None)
    rest = [column for column in rest if column.name != system]
    named = [column for column in rest if subject_named(column.name)]
    bare = [column for column in rest if means("term_of_record", column.name) and not apart]
    if not named:
        title = other.sheet or other.path.stem
        if not (bare or apart or says("not_own_list", title)):
            bare = _plainly_lists(filled, bool(subject_named(title)))
        subject = (subject_named(title) or subject_of(bare)) if bare else None
        named = bare if subject else []
    else:
        subject = next((subject_named(column.name) for column in named), None)
    found = list(dict.fromkeys([*named, *bare])) if named else []
    codes = [column for column in found if _is_label(column) or _mostly_codes(column)]
    words = [column for column in found if column not in codes]
    subjects = {subject_named(column.name) or subject for column in found}
    if not apart and len(subjects) == 1 and len(codes) == len(words) == 1:
        name = (words if words[0] in named else codes)[0].name
        return [Field(name, subject, code=codes[0].name, words=words[0].name, system=system)]
    return [
        Field(column.name, subject_named(column.name) or subject, words=column.name, system=system)
        for column in named
    ]


def _plainly_lists(columns: Sequence[Column], titled: bool) -> list[Column]:
    """Return the column that its cells show to be a list, if there is just one.

    Names of diseases may be the findings of one test, unless the table is `titled` as a list.
    """
    found = [
        column
        for column in columns
        if not column.all_plain and not recognise(column.name)
        if not says("not_own_list", column.name) and (subject := subject_of([column]))
        if titled or subject is Subject.DRUGS or (len(columns) == 1 and _mostly_codes(column))
    ]
    return found if len(found) == 1 else []


def _wide(columns: Sequence[Column]) -> list[Field]:
    """Return a field for each column, with any column of units that follows it."""
    units = {
        value.name: unit.name
        for value, unit in pairwise(columns)
        if _holds_units(unit) and holds_numbers(value)
    }
    return [
        Field(column.name, value=column.name, unit=units.get(column.name))
        for column in columns
        if column.name not in units.values()
    ]


def _with_specimen(other: Table, wide: list[Field]) -> list[Field]:
    """Give the tests of blood the column that says what each row's specimen was."""
    columns = (other.column(each.name) for each in wide)
    specimen = next((c for c in columns if holds_specimens(c) and specimens_in(c)), None)
    if specimen is None:
        return wide
    return [
        replace(each, specimen=specimen.name)
        if is_of_blood(other.column(each.name), specimen)
        else each
        for each in wide
        if each.name != specimen.name
    ]


def _holds_units(column: Column) -> bool:
    return says("record_unit", column.name) and not holds_numbers(column)


def _is_label(column: Column) -> bool:
    """Tell whether a header says that its cells are codes, however like numbers they look."""
    return says("code_word", column.name)


def _mostly_codes(column: Column) -> bool:
    texts = [column.text(at) for at in column.commonest_first[:50]]
    return 2 * sum(" " not in text and any(map(str.isdigit, text)) for text in texts) > len(texts)


def _agree(one: Column, other: Column) -> bool:
    """Tell whether a column has no number but those of another, as `valuenum` beside `value`."""
    known = ~np.isnan(other.readings)
    return bool(np.allclose(one.readings[known], other.readings[known], rtol=1e-3))
