"""A column's cells as values, by its `ColumnSpec`. Every way into a model comes through here.

The rule runs once for each different cell, and plain numbers are left to Arrow.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.ranges import outside_range
from hfsdr_core.schema.spec import ColumnSpec, State
from hfsdr_core.schema.spelling import code_of
from hfsdr_core.schema.terms import says
from hfsdr_core.schema.units import to_model_unit
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.reading.numbers import plain_numbers


@dataclass(frozen=True, eq=False)
class Cells:
    """What each of a column's different texts says. Index by the column's `codes` for its rows."""

    values: Floats  # NaN unless the state is FINE
    states: Integers  # of State
    impossible: Flags  # read, but outside what the quantity can be

    @property
    def bad(self) -> Flags:
        """Flag the cells that are filled in, and cannot be used."""
        return self.impossible | (self.states > State.MISSING)

    @property
    def usable(self) -> Floats:
        """Return the values, with NaN for every bad cell."""
        return np.where(self.impossible, np.nan, self.values)


def read_cells(column: Column, spec: ColumnSpec) -> Cells:
    """Read numbers in the measurement's own unit, categories as indices, and dates as days."""
    if spec.measurement.kind is not Kind.DATE:
        return _read_texts(column.texts, spec)
    dates = column.dates(spec.date_order, births=says("birth", spec.measurement.name))
    states = np.select([dates.unreadable, np.isnan(dates.days)], [State.UNREADABLE, State.MISSING])
    return Cells(dates.days, states, np.zeros(len(states), bool))


def _read_texts(texts: pa.Array, spec: ColumnSpec) -> Cells:
    measurement, values = spec.measurement, np.full(len(texts), np.nan)
    if measurement.kind is Kind.NUMBER:
        values = plain_numbers(texts, spec.decimal)
        for code in measurement.missing_codes:
            values[values == code] = np.nan
        values = to_model_unit(measurement, values, spec.unit)
    states = np.zeros(len(texts), np.int8)
    rest = np.flatnonzero(np.isnan(values))
    for place, text in zip(rest, texts.take(rest).to_pylist(), strict=True):
        values[place], states[place] = spec.read(text)
    return Cells(values, states, outside_range(measurement, values))


def by_labels(texts: pa.Array, words: Mapping[str, str], measurement: Measurement) -> pa.Array:
    """Return a file's codes as their labels, if the model knows words or can read these.

    Another file may number the same words differently, so then the words decide.
    """
    has_words = any(math.isnan(code_of(level.shown)) for level in measurement.levels)
    readable = sum(ColumnSpec(measurement).read(word)[1] is State.FINE for word in words.values())
    if not words or not (has_words or 2 * readable > len(words)):
        return texts
    encoded = pc.dictionary_encode(texts)
    worded = [words.get(code, code) for code in encoded.dictionary.to_pylist()]
    return pa.array(worded, pa.string()).take(encoded.indices)
