"""Each test's latest valid result, as it stood at each row's moment of prediction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.evaluation.disclosure import SMALLEST_GROUP
from hfsdr_core.language import marked, marked_plural
from hfsdr_core.questions import Question, Severity, Step, Topic
from hfsdr_core.schema.coding.coded_results import smoking_of_code
from hfsdr_core.schema.terms import means
from hfsdr_core.schema.units import fitting_units
from hfsdr_core.schema.vocabulary import find_unit, unit_key
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.reading.numbers import decimal_marks
from hfsdr_core.tables.records.lab_tests import (
    Form,
    LabTest,
    commonest,
    conversion,
    tally,
    unit_of,
)
from hfsdr_core.tables.records.records import Facts, Records
from hfsdr_core.tables.records.times import EARLIEST, stamps_of

AGELESS = ("height", "sex", "male", "female", "race", "age_at_diabetes")

CONVERTED = Topic(
    "join-converted",
    Severity.NOTE,
    marked("{column:quoted} is also given in {others:quoted}. It is taken in {unit:quoted}."),
    step=Step.FILES,
)
UNCONVERTED = Topic(
    "join-unconverted",
    Severity.CAUTION,
    marked_plural(
        "{column:quoted} is taken in {unit:quoted}, without {count} result in {others:quoted} "
        "that cannot be converted.",
        "{column:quoted} is taken in {unit:quoted}, without {count} results in {others:quoted} "
        "that cannot be converted.",
    ),
    step=Step.FILES,
)


class Ties(Enum):
    """What becomes of a patient's different values of one time."""

    MEAN = auto()  # of numbers; different words leave it unknown
    UNKNOWN = auto()
    LOWEST = auto()
    HIGHEST = auto()


@dataclass(frozen=True, eq=False)
class Reading:
    """One test for every row."""

    column: Column
    torn: int = 0  # the times at which a patient's values differ, and so are unknown
    too_old: int = 0  # the rows whose latest result is past the limit
    findings: tuple[Question, ...] = ()


class Readings:
    """The results in some `Records`, which are looked up test by test."""

    def __init__(self, records: Records) -> None:
        self.records, self._entries = records, records.entries.all
        values = records.values
        # The first rows of a file may not show its decimal mark.
        self._values = replace(values, decimal=values.decimal or decimal_marks(values.texts))
        entries = records.facts.entries
        small = entries.astype(np.min_scalar_type(len(self._entries)))
        self._order = np.argsort(small, kind="stable")
        self._ends = np.cumsum(np.bincount(entries + 1, minlength=len(self._entries) + 1))

    def rows_of(self, entries: Sequence[int]) -> Integers:
        """Return the places of these entries' records among the facts."""
        parts = (self._order[self._ends[each] : self._ends[each + 1]] for each in entries)
        return np.concatenate([self._order[:0], *parts])

    def patients_with(self, entries: Sequence[int]) -> int:
        return len(pc.unique(self.records.facts.patients[self.rows_of(entries)]))

    def common_names(self, test: LabTest) -> list[str]:
        """Return those of a test's names that too many patients have to point to one of them."""
        named: dict[str, list[int]] = {}
        for each in test.entries:
            named.setdefault(self._entries[each].words, []).append(each)
        return sorted(name for name in named if self.patients_with(named[name]) >= SMALLEST_GROUP)

    def latest_times(self, test: LabTest) -> Integers:
        """Return when each patient's latest known result of a test was, or EARLIEST."""
        facts = self.records.facts[self.rows_of(test.entries)]
        times = np.full(len(self.records.moments.latest), EARLIEST)
        np.maximum.at(times, facts.patients, facts.times)
        return times

    def numbers_of(self, entries: Sequence[int]) -> Floats:
        return self._values.numbers[self._values.codes[self.rows_of(entries)]]

    def usual_unit(self, test: LabTest) -> str:
        units = tally(self._units(test).values(), self.records.counts[list(test.entries)])
        stated = {unit: count for unit, count in units.items() if unit}
        # Results in a unit that the quantity cannot have are of something else, however many.
        known = {u: n for u, n in stated.items() if test.quantity and find_unit(test.quantity, u)}
        return commonest(known or stated)

    def as_of(
        self,
        test: LabTest,
        within_days: float | None,
        unit: str = "",
        ties: Ties = Ties.MEAN,
        rank: Callable[[Column], Floats] = lambda column: column.readings,
    ) -> Reading:
        """Return a test in `unit`, or else its commonest. `rank` orders values that are tied."""
        entries, numeric = self._valid(test)
        unit = unit or self.usual_unit(test)
        lines, findings = self._conversions(test, entries, unit)
        rows = self.rows_of([each for each in entries if not np.isnan(lines[each, 0])])
        facts = self.records.facts[rows]
        values = replace(self._values.take(rows), name=test.name)
        values = replace(values, stated_unit=unit or values.stated_unit)
        if numeric:
            values = _converted(values, *lines[facts.entries].T)
        elif test.quantity and test.quantity.key == "smoking":
            values = _smoking(values)
        series = _Series(facts, values, self._possible[facts.entries] | (not numeric))
        series = series.settled(ties if numeric or ties is not Ties.MEAN else Ties.UNKNOWN, rank)
        if test.quantity and test.quantity.key in AGELESS:
            within_days = None
        places, too_old = series.latest(self.records, within_days)
        column = (
            series.values.take(places)
            if len(rows)
            else values.with_cells(pa.repeat("", len(places)))
        )
        return Reading(column, series.torn, too_old, findings)

    @cached_property
    def _are_dated(self) -> bool:
        return bool(self.records.facts.times.any())

    @cached_property
    def _possible(self) -> np.ndarray:
        return np.array([each.form == Form.NUMBER for each in self._entries], bool)

    def _valid(self, test: LabTest) -> tuple[list[int], bool]:
        """Return the entries that may be results, and whether those are numbers."""
        numbers = [each for each in test.entries if self._entries[each].form != Form.WORDS]
        counts, quantity = self.records.counts, test.quantity
        numeric = 2 * counts[numbers].sum() > counts[list(test.entries)].sum()
        numeric = bool(numeric and not (quantity and not quantity.units))
        # "Haemolysed" or "pending" must not hide an earlier reading. Without dates there is none,
        # and a patient's only cell is passed on, to be read or refused as any other is.
        return numbers if numeric and self._are_dated else list(test.entries), numeric

    def _units(self, test: LabTest) -> dict[int, str]:
        units = {each: unit_of(self._entries[each]) for each in test.entries}
        names = {self._entries[each].words for each in test.entries}
        if test.quantity and len(names) > 1:
            # A new name often comes with a new unit, which then only the values show.
            for each in (each for each, unit in units.items() if not unit):
                alike = [at for at in units if self._entries[at][:4] == self._entries[each][:4]]
                fitting = fitting_units(test.quantity, self.numbers_of(alike))
                units[each] = fitting[0].name if len(fitting) == 1 else ""
        return units

    def _conversions(
        self, test: LabTest, entries: Sequence[int], unit: str
    ) -> tuple[Floats, tuple[Question, ...]]:
        """Return each entry's factor and offset, where NaN means that it cannot be converted."""
        lines, units = np.tile([1.0, 0.0], (len(self._entries), 1)), self._units(test)
        others = {units[each] for each in entries if unit_key(units[each]) != unit_key(unit)} - {""}
        if not others:
            return lines, ()
        # Among several units, a result without one could be in any.
        for each in entries:
            lines[each] = conversion(test.quantity, units[each], unit)
        lost = [each for each in entries if np.isnan(lines[each, 0])]
        if count := int(self.records.counts[lost].sum()):
            others = {units[each] for each in lost}
            return lines, (
                UNCONVERTED.ask(test.name, unit=unit, others=sorted(others), count=count),
            )
        return lines, (CONVERTED.ask(test.name, unit=unit, others=sorted(others)),)


@dataclass(frozen=True, eq=False)
class _Series:
    """The results of one test."""

    facts: Facts
    values: Column
    possible: np.ndarray
    torn: int = 0

    def settled(self, ties: Ties, rank: Callable[[Column], Floats]) -> "_Series":
        """Return the series in the order of patient and time, with one value for each time."""
        stamps = 2 * stamps_of(self.facts.patients, self.facts.times) + self.possible
        order = np.argsort(stamps)
        starts = np.diff(stamps[order], prepend=-1) != 0
        if starts.all():
            return _Series(self.facts[order], self.values.take(order), self.possible[order])
        tied = ~(starts & np.append(starts[1:], True))
        rows, sign = order[tied], -1 if ties is Ties.HIGHEST else 1
        ranks = np.nan_to_num(sign * rank(self.values)[rows], nan=np.inf)
        spelled = pc.rank(self.values.texts).to_numpy()[self.values.codes[rows]]
        order[tied] = rows[np.lexsort((spelled, ranks, stamps[rows]))]
        facts, values, firsts = self.facts[order], self.values.take(order), np.flatnonzero(starts)
        identities, settled = values.identities[values.codes], values.take(firsts)
        differ = np.maximum.reduceat(identities, firsts) > np.minimum.reduceat(identities, firsts)
        torn = 0
        # Results with different units typed after them have no mean.
        if ties is Ties.MEAN and len(values.typed_units) < 2:
            copies = facts.copies
            assert copies is not None
            means_ = np.add.reduceat(values.readings * copies, firsts) / np.add.reduceat(
                copies, firsts
            )
            suffix = next(iter(values.typed_units), "")
            settled = _with_numbers(settled, differ, means_[differ], suffix)
        elif ties in (Ties.MEAN, Ties.UNKNOWN):
            settled, torn = settled.take(np.where(differ, -1, np.arange(len(firsts)))), differ.sum()
        return _Series(facts[firsts], settled, self.possible[order][firsts], int(torn))

    def latest(self, records: Records, within_days: float | None) -> tuple[Integers, int]:
        """Return each row's result, or -1; and how many rows have only one that is too old.

        An impossible result is taken only for want of any other, so that it is reported.
        """
        moments, facts = records.moments, self.facts
        found, any_age = np.full(len(moments.times), -1), np.zeros(len(moments.times), bool)
        for among in (np.flatnonzero(~self.possible), np.flatnonzero(self.possible)):
            if not len(among):
                continue
            begins, ends = moments.known_by(stamps_of(facts.patients[among], facts.times[among]))
            places, known = among[ends - 1], ends > begins
            any_age |= known
            if within_days is not None:
                known &= moments.are_within(facts.times[places], within_days, slice(None))
            found = np.where(known, places, found)
        return found, int(np.count_nonzero(any_age & (found < 0)))


def _converted(values: Column, factors: Floats, offsets: Floats) -> Column:
    changed = (factors != 1) | (offsets != 0)
    return _with_numbers(values, changed, (values.readings * factors + offsets)[changed])


def _with_numbers(column: Column, rows: np.ndarray, numbers: Floats, unit: str = "") -> Column:
    """Return the column with these numbers in the flagged rows, written as its others are."""
    if not rows.any():
        return column
    spelled = pc.cast(pa.array(numbers.round(6), from_pandas=True), pa.string()).fill_null("")
    # With a fourth decimal, 1.234 cannot be mistaken for a thousand.
    spelled = pc.replace_substring_regex(spelled, r"(\.\d{3})$", r"\10")
    spelled = pc.replace_substring(spelled, ".", column.decimal[:1] or ".")
    spelled = pc.binary_join_element_wise(spelled, unit, " ") if unit else spelled
    codes = column.codes.copy()
    codes[rows] = len(column.texts) + np.arange(len(spelled))
    both = replace(column, codes=codes).with_texts(pa.concat_arrays([column.texts, spelled]))
    return both.take(np.arange(len(codes)))


def _smoking(values: Column) -> Column:
    """Return coded answers as yes and no, and one that tells nothing as a blank."""
    texts = values.texts.to_pylist()
    said = ["" if means("unknown", text) else smoking_of_code(text) or text for text in texts]
    return values.with_texts(pa.array(said, pa.string()))
