"""Whole columns of text cells as values, by the rule of `schema.reading`.

The rule runs once for each different cell, and plain numbers are left to Arrow.
"""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.formats.text_arrays import holds_any, matches
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.reading import State, read_cell
from hfsdr_core.schema.spelling import TWO_WAY_NUMBER, code_of
from hfsdr_core.schema.units import to_model_unit

_ONE_WAY = {
    mark: rf"^\D{{0,3}}(\d*\{mark}(\d{{1,2}}|\d{{4,}})|(0?|\d{{4,}})\{mark}\d+"
    rf"|\d{{1,3}}(\{other}\d{{3}}){{2,}}"
    rf"|\d{{1,3}}([{other}' \x{{a0}}\x{{202f}}]\d{{3}})+\{mark}\d+)"
    r"([^\d.,]\S*| \S+)?$"
    for mark, other in (".,", ",.")
}


@dataclass(frozen=True, eq=False)
class Cells:
    """The values of some texts, with whether each could be read."""

    values: Floats  # NaN unless the state is FINE
    states: Integers  # of State


def read_distinct(
    texts: pa.Array, measurement: Measurement, decimal: str, unit: str | None = None
) -> Cells:
    """Read a column's different texts.

    Numbers given in `unit` come back in the measurement's own, and categories as indices.
    """
    values = np.full(len(texts), np.nan)
    if measurement.kind is Kind.NUMBER:
        values = plain_numbers(texts, decimal)
        for code in measurement.missing_codes:
            values[values == code] = np.nan
        values = to_model_unit(measurement, values, unit)
    states = np.zeros(len(texts), np.int8)
    rest = np.flatnonzero(np.isnan(values))
    for place, text in zip(rest, texts.take(rest).to_pylist(), strict=True):
        values[place], states[place] = read_cell(text, measurement, decimal, unit)
    return Cells(values, states)


def by_labels(texts: pa.Array, words: Mapping[str, str], measurement: Measurement) -> pa.Array:
    """Return a file's codes as their labels, if the model knows words or can read these.

    Another file may number the same words differently, so then the words decide.
    """
    has_words = any(math.isnan(code_of(level.shown)) for level in measurement.levels)
    readable = sum(read_cell(word, measurement)[1] is State.FINE for word in words.values())
    if not words or not (has_words or 2 * readable > len(words)):
        return texts
    encoded = pc.dictionary_encode(texts)
    worded = [words.get(code, code) for code in encoded.dictionary.to_pylist()]
    return pa.array(worded, pa.string()).take(encoded.indices)


def plain_numbers(texts: pa.Array, decimal: str) -> Floats:
    """Return the value of each text that is only digits, a sign and the decimal mark, else NaN."""
    fraction = rf"([{decimal}]\d*)?" if decimal else ""
    plain = matches(texts, rf"^ *-?\d{{1,20}}{fraction}([eE](-\d\d?|\+?0?\d))? *$")
    numbers = pc.ascii_trim(texts if plain.all() else texts.filter(plain), " ")
    if "," in decimal:
        numbers = pc.replace_substring(numbers, ",", ".")
    values = np.full(len(texts), np.nan)
    values[plain] = pc.cast(numbers, pa.float64()).to_numpy()
    return values


def decimal_marks(texts: pa.Array) -> str:
    """Return the marks that these cells show to be decimal: 0,435 and 1.234,5 show the comma."""
    if not holds_any(texts, ".,"):
        return ""
    points = matches(texts, _ONE_WAY["."])
    others = texts.filter(~points)
    commas = holds_any(others, ".,") and matches(others, _ONE_WAY[","]).any()
    return "." * bool(points.any()) + "," * bool(commas)


def two_way_number(texts: pa.Array) -> str | None:
    """Return the first cell such as 1,234, whose value depends on the decimal mark."""
    if not holds_any(texts, ".,"):
        return None
    found = texts.filter(matches(texts, rf"^\D{{0,3}}{TWO_WAY_NUMBER}([^\d.,eE]\S*| \S+)?$"))
    return found[0].as_py() if len(found) else None


def mark_in(number: str) -> str:
    return re.findall(r"\d([.,])\d", number)[0]
