"""Another table, sorted by patient and date, and cut into a series for each measurement."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.formats import limits
from hfsdr_core.formats.text_arrays import matches
from hfsdr_core.language import listed, quoted
from hfsdr_core.progress import Progress
from hfsdr_core.questions import Question, Severity, uncoded
from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.spelling import category_key, counted, find_name, tidy
from hfsdr_core.schema.vocabulary import find_unit, recognise, unit_key
from hfsdr_core.tables.meaning.kinds import guess_kind
from hfsdr_core.tables.patients.identity import PatientIndex
from hfsdr_core.tables.plan import Join, Plan
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.records.series import Series, stamps_of
from hfsdr_core.tables.records.shape import (
    counts_time,
    find_shape,
    holds_items,
    holds_numbers,
    is_last_contact,
)
from hfsdr_core.tables.refusal import days_of
from hfsdr_core.tables.steps_taken import JoinedColumn

_STAGE = "Joining"
_FEWEST_WITH_A_TEST = 5  # a rarer test could be no input, and its name might point to a patient


class Results:
    """A table that is ready to be joined to any rows.

    With `wanted`, the columns that a model was trained on, it has just those, in their units.
    """

    def __init__(
        self,
        other: Table,
        key: Column,
        join: Join,
        plan: Plan,
        *,
        undated: bool = False,
        wanted: Sequence[JoinedColumn] | None = None,
        progress: Progress,
    ) -> None:
        self.patients = PatientIndex(key)
        self.findings: list[Question] = []
        self.late: list[str] = []  # measurements that may be from after the time of prediction
        self._other, self._plan, self._wanted = other, plan, wanted
        who = self.patients.of_rows
        repeats = len(self.patients) < int(np.count_nonzero(who >= 0))
        self.shape = find_shape(other, key, join, repeats=repeats, undated=undated)
        date = self.shape.date
        self.late += self.shape.late
        self._stamps = stamps_of(who, days_of(date, other, plan) if date else np.zeros(len(who)))
        if unplaced := int(np.count_nonzero(self._stamps < 0)):
            lack = "patient number or date" if date else "patient number"
            cause = f"Left out {counted(unplaced, 'row')} of {other.title} without a {lack}."
            self.findings.append(uncoded(None, cause, _severity(unplaced, other.rows)))
        order = np.argsort(self._stamps, kind="stable")[unplaced:]
        self.series: list[Series] = []
        for name, values, rows in self._long(order) if self.shape.test else self._wide(order):
            progress.report(_STAGE, len(self.series) / (len(self.series) + 4))
            self.series.append(self._series(name, values, rows))
        if repeats and not date and any(map(counts_time, other.columns)):
            # Nothing says where the prediction falls among these days.
            self.late += [each.column.name for each in self.series]

    def columns_for(self, who: Integers, days: Floats | None, within: float | None) -> list[Column]:
        """Return a column of each measurement, for these patients as they stood on these days."""
        limits.check_join(self._other.path, rows=len(who), columns=len(self.series))
        stamps = stamps_of(who, np.zeros(len(who)) if days is None else days)
        # Looking up sorted stamps is several times as fast.
        order = np.argsort(stamps)
        in_order, places = stamps[order], np.argsort(order)
        found = (series.as_of(in_order, within) for series in self.series)
        return [replace(column, codes=column.codes[places]) for column in found]

    def _wide(self, order: Integers) -> Iterator[tuple[str, Column, Integers]]:
        limits.check_join(self._other.path, rows=0, columns=len(self.shape.values))
        wanted = [each.source for each in self._wanted or ()]
        for column in self.shape.values:
            if self._wanted is None or find_name(column.name, wanted) is not None:
                yield column.name, column, order

    def _long(self, order: Integers) -> Iterator[tuple[str, Column, Integers]]:
        assert self.shape.test
        test, values = self.shape.test, self.shape.values[0]
        # As the name of a test, NA is sodium and no blank.
        sodium = matches(test.texts, r"(?i)^\s*na\s*$")
        kinds = np.where(sodium, test.identities.max() + 1, test.identities)
        tests = kinds[test.codes[order]]
        ends = np.cumsum(np.bincount(tests, minlength=kinds.max() + 1))
        order = order[np.argsort(tests.astype(np.min_scalar_type(len(ends))), kind="stable")]
        # Each test goes by its commonest spelling.
        found = {
            tidy(test.text(place)): order[ends[identity - 1] : ends[identity]]
            for identity, place in test.spellings(kinds).items()
            if identity
        }
        if self._wanted is not None:
            # A test that nobody on today's list has had is blank, and not an unknown column.
            keyed = {category_key(name): rows for name, rows in found.items()}
            for each in self._wanted:
                yield each.source, values, keyed.get(category_key(each.source), order[:0])
            return
        common = {name: rows for name, rows in found.items() if self._is_common(rows)}
        limits.check_join(self._other.path, rows=0, columns=len(common))
        if rare := len(found) - len(common):
            cause = f"Left out {counted(rare, 'test')} of {self._other.title} that very few had."
            self.findings.append(uncoded(None, cause))
        for name in sorted(common, key=str.casefold):
            yield name, values, common[name]

    def _is_common(self, rows: Integers) -> bool:
        people = int(np.count_nonzero(np.diff(self.patients.of_rows[rows], prepend=-1)))
        return people >= min(_FEWEST_WITH_A_TEST, len(self.patients) / 2)

    def _series(self, name: str, values: Column, rows: Integers) -> Series:
        rows = rows[~values.blank[values.codes[rows]]]
        column = replace(values.take(rows), name=name)
        if units := self.shape.units.get(values.name):
            column = self._in_one_unit(column, units.take(rows))
        series = Series(column, self._stamps[rows], not self.shape.test and holds_items(column))
        if series.adds_up:
            return series
        # "Haemolysed" or "pending" must not hide an earlier reading.
        usable = ~np.isnan(column.numbers) if holds_numbers(column) else ~column.blank
        if not usable.all():
            series = series.where(usable[column.codes])
        return series if self.shape.date else self._one_each(series)

    def _in_one_unit(self, column: Column, units: Column) -> Column:
        """Convert results to the usual unit, and blank those that cannot be converted."""
        stated = [at for at in units.commonest_first if not units.blank[at]]
        trained = (each.unit for each in self._wanted or () if each.source == column.name)
        usual = next(trained, "") or (tidy(units.text(stated[0])) if stated else "")
        column = replace(column, stated_unit=usual)
        others = [at for at in stated if unit_key(units.text(at)) != unit_key(usual)]
        if not others:
            return column
        # Among several units, a result without one could be in any.
        lines = np.tile([np.nan, 0.0], (len(units.texts), 1))
        for at in stated:
            lines[at] = _conversion(column.name, units.text(at), usual)
        factor, offset = lines[units.codes].T
        cells, changed = column.texts.take(column.codes), (factor != 1) | (offset != 0)
        numbers = (column.readings * factor + offset)[changed].round(4)
        spelled = pc.cast(pa.array(numbers, from_pandas=True), pa.string()).fill_null("")
        spelled = pc.replace_substring(spelled, ".", column.decimal[:1] or ".")
        lost = int(np.isnan(factor).sum())
        cause = (
            f"{quoted(column.name)} is also given in "
            f"{listed(quoted(units.text(at)) for at in others)}. It is taken in {quoted(usual)}"
            + (f", without {counted(lost, 'result')} that cannot be converted." if lost else ".")
        )
        self.findings.append(uncoded(None, cause, Severity.CAUTION if lost else Severity.NOTE))
        return column.with_cells(pc.replace_with_mask(cells, pa.array(changed), spelled))

    def _one_each(self, series: Series) -> Series:
        """Settle the rows of a patient that differ, where no date says which came first."""
        column, stamps = series.column, series.stamps
        same_patient = np.diff(stamps) == 0
        if not same_patient.any():
            return series
        if guess_kind(column) is Kind.DATE:
            # A series gives its last result: the first event, but the last contact.
            days = days_of(column, self._other, self._plan)
            days = np.nan_to_num(days if is_last_contact(column) else -days, nan=-np.inf)
            return replace(series, column=column.take(np.lexsort((days, stamps))))
        differs = same_patient & (np.diff(column.identities[column.codes]) != 0)
        if not len(torn := np.unique(stamps[1:][differs])):
            return series
        cause = (
            f"{self._other.title} has different values of {quoted(column.name)} for "
            f"{counted(len(torn), 'patient')}, and no date to choose by. They are taken as missing."
        )
        self.findings.append(uncoded(None, cause, Severity.CAUTION, "Add each result's date."))
        # Of a test that is often repeated, a patient's only result may be a later one too.
        if len(torn) > 0.2 * len(self.patients):
            self.late.append(column.name)
        return series.where(~np.isin(stamps, torn))


def _conversion(test: str, old: str, new: str) -> tuple[float, float]:
    """Return the factor and offset from one unit of a test to another; NaN if unknown."""
    if unit_key(old) == unit_key(new):
        return 1.0, 0.0
    for quantity, _ in recognise(test):
        if (source := find_unit(quantity, old)) and (target := find_unit(quantity, new)):
            return source.factor / target.factor, (source.offset - target.offset) / target.factor
    return np.nan, 0.0


def _severity(count: int, total: int) -> Severity:
    return Severity.CAUTION if count > 0.05 * total else Severity.NOTE
