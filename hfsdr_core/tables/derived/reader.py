"""The one reader of derivations, for training, the form, batches and validation.

It goes from cells to cells, so what it makes is then read by the same rule as a typed value.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.schema import formulas
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.dates import DateOrder, today
from hfsdr_core.schema.derivation import UNITS, Derivation, Formula
from hfsdr_core.schema.levels import level_meanings
from hfsdr_core.schema.spec import ColumnSpec, State
from hfsdr_core.schema.spelling import category_key, parse_number, split_number, tidy
from hfsdr_core.schema.units import from_model_unit
from hfsdr_core.tables.derived.items import items_of
from hfsdr_core.tables.reading.cells import Cells, read_cells
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.records.mentions import Says, Subject, mentions_in

# What a cell becomes when one of its sources is wrong. No measurement reads it as a value.
UNUSABLE = "#VALUE!"

_ANSWERS = ("no", "", UNUSABLE, "yes")  # for each of `Says`
_NO, _BLANK, _WRONG, _YES = Says
_READING = r"\d{1,4}(?:[.,]\d\d?)?"
_PAIR = rf"(?i)^\s*(?P<upper>{_READING}) ?(?:[/\\]|over) ?(?P<lower>{_READING})\s*(?:mm ?hg)?\s*$"


@dataclass(frozen=True, eq=False)
class Given:
    """The cells of one of a derivation's sources, and how they are written."""

    column: Column
    unit: str | None = None  # None for the source's own
    order: DateOrder | None = None  # None for the one that the dates show

    def read(self, measurement: Measurement, trained: tuple[float, float] | None = None) -> Cells:
        """Read the cells as this measurement, of which a model has seen the range `trained`."""
        spec = ColumnSpec(measurement, self.column.decimal, self.unit, self.order, trained)
        return read_cells(self.column, spec)


def derive(derivation: Derivation, given: Sequence[Given], *, past: bool = False) -> Given:
    """Return the cells that a derivation makes: blank if a source is, and UNUSABLE if it is wrong.

    Without a date of prediction an age is that of today, or blank for patients of the `past`.
    """
    first = given[0].column
    match derivation.formula:
        case Formula.RECODED:
            return replace(given[0], column=recoded(first, derivation.renamed))
        case Formula.ITEM:
            made = _answers(items_of(first).saying(derivation.item, derivation.system), first.codes)
        case Formula.EITHER:
            unit = derivation.sources[0].unit
            (own, other), _ = _read_all(derivation.sources, given, (unit, unit))
            wrong = given[0].read(derivation.sources[0]).bad[first.codes]
            made = _as_column(np.where(np.isnan(own), other, own), wrong)
        case Formula.MEASURED:
            made = _answers(np.where(first.blank, _NO, _YES), first.codes)
        case Formula.ANY | Formula.GROUP:
            made = _any_yes(derivation, given)
        case Formula.SYSTOLIC | Formula.DIASTOLIC:
            made = _pressure(first, upper=derivation.formula is Formula.SYSTOLIC)
        case Formula.AGE:
            made = _as_column(*_age(given, np.nan if past else today()))
        case Formula.BMI:
            (height, weight), wrong = _read_all(derivation.sources, given, ("cm", "kg"))
            made = _as_column(formulas.body_mass_index(height, weight), wrong)
        case Formula.EGFR:
            values, wrong = _read_all(derivation.sources, given, ("mg/dL", "years", None))
            made = _as_column(formulas.egfr(*values), wrong)
    unit = UNITS.get(derivation.formula)
    return Given(replace(made, name=derivation.makes, stated_unit=unit or ""), unit)


def column_of(cells: pa.Array | Sequence[str], decimal: str = "") -> Column:
    """Return a nameless column of these cells."""
    encoded = pc.dictionary_encode(pa.array(cells, pa.string()))
    return Column("", encoded.dictionary, encoded.indices.to_numpy(), decimal)


def recoded(column: Column, renamed: Sequence[tuple[str, str]]) -> Column:
    """Return the column with each of their words, in any spelling, replaced by ours."""
    ours = {category_key(theirs): word for theirs, word in renamed}
    # Most columns of numbers rename only words, and may have many different numbers.
    places = np.flatnonzero(any(map(split_number, ours)) | np.isnan(column.numbers))
    texts = np.array(column.texts.to_pylist(), object)
    for place in places:
        otherwise = ours.get("", texts[place]) if column.blank[place] else texts[place]
        texts[place] = ours.get(category_key(texts[place]), otherwise)
    return column.with_texts(pa.array(texts, pa.string()))


def pressure_pairs(texts: pa.Array) -> tuple[Floats, Floats]:
    """Return the two numbers of each text that is written as 138/84, and NaN for the others."""
    parts = pc.extract_regex(texts, _PAIR).flatten()
    upper, lower = (
        pc.cast(pc.replace_substring(part, ",", "."), pa.float64()).to_numpy(zero_copy_only=False)
        for part in parts
    )
    return upper, lower


def _pressure(column: Column, upper: bool) -> Column:
    """Read one side of 138/84. A lone number is systolic, and a pair upside down is neither."""
    uppers, lowers = pressure_pairs(column.texts)
    values, wrong = np.array(uppers if upper else lowers), lowers > uppers
    for place in np.flatnonzero(np.isnan(uppers) & ~column.blank):
        alone = parse_number(re.sub(r"(?i)/? ?(mm ?hg)?$", "", tidy(column.text(int(place)))))
        values[place], wrong[place] = alone if upper else np.nan, math.isnan(alone)
    # A mistake in one number, as in 1400/90, puts the other in doubt.
    wrong |= uppers > 10 * lowers if not upper else False
    made = _as_column(values, wrong)
    return replace(made, codes=made.codes[column.codes])


def _age(given: Sequence[Given], otherwise: float) -> tuple[Floats, Flags]:
    """Work out ages. A date whose day and month could be swapped will do if both give one age."""
    births, wrong = _possible_days(given[0], births=True)
    visits = [np.full(len(wrong), otherwise)]
    for on in given[1:]:
        days, unreadable = _possible_days(on, births=False)
        visits = [np.where(np.isnan(days[0]) & ~unreadable, otherwise, each) for each in days]
        wrong = wrong | unreadable
    ages = [formulas.completed_years(birth, visit) for birth in births for visit in visits]
    youngest, oldest = np.fmin.reduce(ages), np.fmax.reduce(ages)
    return youngest, wrong | (youngest < oldest) | (youngest < 0)


def _possible_days(given: Given, births: bool) -> tuple[list[Floats], Flags]:
    """Return each row's day under each order that the column allows, and the unreadable rows."""
    column, codes = given.column, given.column.codes
    readings = [column.dates(given.order, births=births)]
    if readings[0].two_way:
        orders = DateOrder.DAY_FIRST, DateOrder.MONTH_FIRST
        readings = [column.dates(order, births=births) for order in orders]
    unreadable = np.all([each.unreadable for each in readings], axis=0)
    either = np.fmin.reduce([each.days for each in readings])
    days = [np.where(np.isnan(each.days), either, each.days)[codes] for each in readings]
    return days, unreadable[codes]


def _read_all(
    sources: Sequence[Measurement], given: Sequence[Given], units: Sequence[str | None]
) -> tuple[list[Floats], Flags]:
    """Return each source's values in the formula's unit, and the rows where any is wrong.

    The source without a unit is the sex, which becomes 1 for male and 0 for female.
    """
    values, wrong = [], np.zeros(len(given[0].column.codes), bool)
    for source, each, unit in zip(sources, given, units, strict=True):
        column, cells = each.column, each.read(source)
        read = cells.usable
        if unit is None:
            sexes = [{"male": 1, "female": 0}.get(word, np.nan) for word in level_meanings(source)]
            read = np.array([*sexes, np.nan])[np.nan_to_num(read, nan=-1).astype(int)]
        values.append(from_model_unit(source, read, unit)[column.codes])
        wrong |= cells.bad[column.codes]
    return values, wrong


def _any_yes(derivation: Derivation, given: Sequence[Given]) -> Column:
    """Join lists and yes/no sources into one answer, which is no only where all say so."""
    places = []
    for place, (source, each) in enumerate(zip(derivation.sources, given, strict=True)):
        if source.kind is Kind.TEXT:
            subject = Subject(named) if (named := derivation.subjects[place]) else None
            said = mentions_in(each.column).in_group(derivation.item, derivation.grouping, subject)
        else:
            cells = each.read(source)
            tests = [cells.values == 1, cells.values == 0, cells.states == State.MISSING]
            said = np.select(tests, [_YES, _NO, _BLANK], _WRONG)
        places.append(said[each.column.codes])
    used, codes = np.unique(np.max(places, axis=0), return_inverse=True)
    return _answers(used, codes)


def _as_column(values: Floats, wrong: Flags) -> Column:
    encoded = pc.dictionary_encode(pa.array(np.where(wrong, np.inf, values) + 0.0))
    numbers = encoded.dictionary
    texts = pc.if_else(pc.is_nan(numbers), "", pc.cast(numbers, pa.string()))
    texts = pc.if_else(pc.is_inf(numbers), UNUSABLE, texts)
    return Column("", texts, encoded.indices.to_numpy(), ".").with_texts(texts)


def _answers(places: Integers, codes: Integers) -> Column:
    """Return a column of _ANSWERS, given the place there for each code."""
    texts = pa.array(_ANSWERS).take(places)
    return Column("", texts, codes, ".").with_texts(texts)
