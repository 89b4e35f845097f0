"""The columns that one join adds, and which of them may be from after the prediction."""

from collections.abc import Sequence
from dataclasses import replace

from hfsdr_core.arrays import Floats
from hfsdr_core.evaluation.disclosure import SMALLEST_GROUP
from hfsdr_core.formats import limits
from hfsdr_core.language import marked, marked_plural
from hfsdr_core.progress import Progress
from hfsdr_core.questions import Question, Severity, Step, Topic, stop_at_first
from hfsdr_core.schema.durations import duration_words
from hfsdr_core.schema.headers import names_a_duration
from hfsdr_core.schema.spelling import find_name
from hfsdr_core.schema.terms import says
from hfsdr_core.schema.vocabulary import recognise
from hfsdr_core.tables.meaning.dates import column_dates, holds_dates
from hfsdr_core.tables.meaning.kinds import is_headed_as
from hfsdr_core.tables.plan import Join, Plan
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.records.histories import History
from hfsdr_core.tables.records.keys import is_repeated_group
from hfsdr_core.tables.records.lab_tests import LabTest, apart_by_name, find_tests, quantity_of
from hfsdr_core.tables.records.readings import Reading, Readings, Ties
from hfsdr_core.tables.records.records import Entry, Records
from hfsdr_core.tables.records.renamed_tests import with_renamed
from hfsdr_core.tables.records.scan import Scanned
from hfsdr_core.tables.records.shape import Field, Shape, holds_numbers, names_an_ending
from hfsdr_core.tables.steps_taken import JoinedColumn, JoinRecord

RARE_TESTS = Topic(
    "join-rare-tests",
    Severity.NOTE,
    marked_plural(
        "Left out {count} test of {table} that very few had.",
        "Left out {count} tests of {table} that very few had.",
    ),
    step=Step.FILES,
)
TOO_OLD = Topic(
    "join-too-old",
    Severity.NOTE,
    marked_plural(
        "In {table}, {count} latest result is over {age} old, and is taken as not known.",
        "In {table}, {count} latest results are over {age} old, and are taken as not known.",
    ),
    marked("Another limit can be chosen."),
    "--join-within",
    Step.FILES,
)
NO_DATE_TO_CHOOSE_BY = Topic(
    "join-different-values",
    Severity.CAUTION,
    marked_plural(
        "{table} has different values of {column:quoted} for {count} patient, and no date to "
        "choose by. They are taken as missing.",
        "{table} has different values of {column:quoted} for {count} patients, and no date to "
        "choose by. They are taken as missing.",
    ),
    marked("Add each result's date."),
    step=Step.FILES,
)


class JoinedColumns:
    """Makes a join's columns. Given a `trained` join, it makes that one's, in their units."""

    def __init__(
        self,
        other: Table,
        shape: Shape,
        scanned: Scanned,
        join: Join,
        plan: Plan,
        trained: JoinRecord | None,
    ) -> None:
        self._other, self._shape, self._scanned, self._join = other, shape, scanned, join
        self._plan, self._wanted = plan, trained.columns if trained else None
        self.columns: list[Column] = []
        self.histories: dict[str, History] = {}
        self.findings: list[Question] = []
        self._also: dict[str, tuple[str, ...]] = {}
        self._often_torn: set[str] = set()
        self._too_old = 0

    def make(self, progress: Progress, only_known: bool) -> None:
        """Make the columns. With `only_known`, a test that is no known quantity is passed over."""
        limits.check_join(self._other.path, rows=0, columns=len(self._shape.fields))
        for field in self._shape.fields:
            progress.check()
            if field.subject:
                self._add_list(field)
            elif field.is_long:
                self._add_tests(Readings(self._scanned.records[field]), progress, only_known)
            else:
                self._add_column(field)
        if self._too_old and (days := self._join.within_days):
            age, title = duration_words(round(days)), self._other.title
            self.findings.append(TOO_OLD.ask(count=self._too_old, age=age, table=title))

    def named(self, taken: Sequence[str]) -> tuple[JoinedColumn, ...]:
        """Give each column a name that the table lacks: as in training, where that is known."""
        named, used, other = [], {name.casefold() for name in taken}, self._other
        for column in self.columns:
            trained = self._trained(column.name)
            name = trained.name if trained else column.name
            while name.casefold() in used:
                name = f"{name} ({other.sheet if len(other.sheets) > 1 else other.path.stem})"
            used.add(name.casefold())
            subject = column.glossary.subject if column.glossary else ""
            also = self._also.get(column.name, ())
            named.append(JoinedColumn(name, column.name, column.stated_unit, subject, also))
        return tuple(named)

    def late(self, has_outcome: bool, has_start: bool) -> set[str]:
        """Name the columns of an undated table that may have been filled in afterwards."""
        if self._shape.date:
            return set()
        key = self._other.column(self._shape.key)
        columns = [column for column in self._other.columns if column is not key]
        # Nothing says where the prediction falls among a table's days, or among a patient's drugs.
        if key.different < key.filled and any(map(_counts_time, columns)):
            return {column.name for column in self.columns}
        late = self._often_torn | set(self.histories if has_start else ())
        dates = [column for column in columns if holds_dates(column)]
        ends = [date for date in dates if names_an_ending(date.name)]
        follows_up = has_outcome and any(not says("birth", date.name) for date in dates)
        return late | {
            value.name
            for value in columns
            if value not in dates and not is_headed_as(value.name, "sex")
            if follows_up or any(_comes_with(value, end) for end in ends)
        }

    def _add_list(self, field: Field) -> None:
        scanned, join = self._scanned, self._join
        if field not in scanned.histories:
            dated = self._shape.date is not None
            scanned.histories[field] = History(scanned.records[field], field, dated)
        history, name = scanned.histories[field], field.name
        alike = [each.source for each in self._wanted or () if each.subject == field.subject]
        if len(alike) == 1 and alike[0] not in (*self._other.names, *self.histories):
            name = alike[0]  # another export's header for the same list
        within = join.within_days if join.whole_history else None
        self.columns.append(replace(history.as_list(join.whole_history, within), name=name))
        self.histories[name] = history

    def _add_column(self, field: Field) -> None:
        trained = self._trained(field.name)
        if self._wanted is not None and trained is None:
            quantity = quantity_of(Entry(words=field.name))
            if quantity is None and field.name not in self._plan.outcome_columns:
                return
        records = self._scanned.records[field]
        limits.check_join(
            self._other.path, rows=len(records.moments.times), columns=len(self.columns)
        )
        entries = tuple(range(len(records.entries.all)))
        test = LabTest(field.name, quantity_of(Entry(words=field.name)), entries, frozenset())
        ties, unit = self._ties(records.column), trained.unit if trained else ""
        rank = self._days if holds_dates(records.column) else lambda column: column.readings
        self._add(Readings(records).as_of(test, self._join.within_days, unit, ties, rank))

    def _add_tests(self, readings: Readings, progress: Progress, only_known: bool) -> None:
        records, stated = readings.records, dict(self._plan.grouping.own)
        stated |= {
            each.source: (each.source, *each.also) for each in self._wanted or () if each.also
        }
        tests = find_tests(records.entries.all, records.counts.tolist(), stated)
        if self._join.whole_history:
            tests = [each for test in tests for each in self._as_stored(test, records)]
            tests.sort(key=lambda test: test.name.casefold())
        if self._shape.date and not self._join.whole_history:
            tests, findings = with_renamed(tests, readings, self._plan)
            self.findings += findings
        if self._wanted is None:
            tests = self._common(tests, readings, only_known)
        else:
            tests = self._as_in_training(tests)
        names = {test.name for test in tests}
        stop_at_first(q for q in self.findings if {q.column, q.facts.get("old")} & names)
        self.findings = [each for each in self.findings if each.severity is not Severity.STOP]
        limits.check_join(self._other.path, rows=len(records.moments.times), columns=len(tests))
        for test in tests:
            progress.check()
            trained = self._trained(test.name)
            unit, ties = trained.unit if trained else "", self._ties(None)
            self._add(readings.as_of(test, self._join.within_days, unit, ties))
            common = () if test.quantity else readings.common_names(test)
            self._also[test.name] = tuple(each for each in common if each not in (test.name, ""))[
                :10
            ]

    def _as_stored(self, test: LabTest, records: Records) -> list[LabTest]:
        """Keep a test's names apart for a stored study, or for a model that took each alone."""
        takers = [each for each in self._wanted or () if test.is_called(each.source)]
        if self._wanted is not None and len(takers) < 2:
            return [test]
        return apart_by_name(test, records.entries.all, records.counts.tolist())

    def _common(self, tests: list[LabTest], readings: Readings, only_known: bool) -> list[LabTest]:
        # A rarer test could be no input, and its name might point to a patient.
        fewest = min(SMALLEST_GROUP, self._scanned.found.sum() / 2)
        others = [] if only_known else [test for test in tests if not test.quantity]
        rare = {test.name for test in others if readings.patients_with(test.entries) < fewest}
        if rare:
            self.findings.append(RARE_TESTS.ask(count=len(rare), table=self._other.title))
        return [test for test in tests if test.quantity or not (only_known or test.name in rare)]

    def _as_in_training(self, tests: list[LabTest]) -> list[LabTest]:
        """Return the model's tests. One that nobody here has had is blank, and not unknown."""
        chosen = []
        for name in (each.source for each in self._wanted or () if not each.subject):
            found = [test for test in tests if test.is_called(name)]
            found = [test for test in found if test.name == name] or found
            none = LabTest(name, quantity_of(Entry(words=name)), (), frozenset())
            chosen.append(replace(found[0], name=name) if len(found) == 1 else none)
        return chosen

    def _add(self, reading: Reading) -> None:
        name = reading.column.name
        self.columns.append(reading.column)
        self.findings += reading.findings
        self._too_old += reading.too_old
        if reading.torn and not self._shape.date:
            title = self._other.title
            self.findings.append(NO_DATE_TO_CHOOSE_BY.ask(name, count=reading.torn, table=title))
            # Of a test that is often repeated, a patient's only result may be a later one too.
            if reading.torn > 0.2 * self._scanned.found.sum():
                self._often_torn.add(name)

    def _ties(self, column: Column | None) -> Ties:
        if self._shape.date or is_repeated_group(self._other.column(self._shape.key)):
            return Ties.MEAN
        is_time = column and column.name in self._plan.outcome_columns and _counts_time(column)
        if column and (is_time or holds_dates(column)):
            # A patient's first event counts, but their last contact.
            is_last = says("last_contact", column.name) and column.name != self._plan.target
            return Ties.HIGHEST if is_last else Ties.LOWEST
        return Ties.UNKNOWN

    def _days(self, column: Column) -> Floats:
        dates = column_dates(column, self._plan, self._other.columns)
        stop_at_first(filter(None, [dates.question]))
        return dates.days

    def _trained(self, source: str) -> JoinedColumn | None:
        wanted = self._wanted or ()
        place = find_name(source, [each.source for each in wanted])
        return None if place is None else wanted[place]


def _counts_time(column: Column) -> bool:
    """Tell whether a column places each row in time by a number, such as the day of a study."""
    return names_a_duration(column.name) and not recognise(column.name) and holds_numbers(column)


def _comes_with(value: Column, end: Column) -> bool:
    """Tell whether a value is filled in only beside the date of an event, or at the last visit."""
    if says("last_contact", end.name):
        return holds_numbers(value) and not is_headed_as(value.name, "height")
    return int((value.is_filled & ~end.is_filled).sum()) <= 0.05 * value.filled
