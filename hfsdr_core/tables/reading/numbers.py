"""How a column writes its numbers: which mark is the decimal one, and which cells are plain."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hfsdr_core.arrays import Floats
from hfsdr_core.formats.text_arrays import holds_any, matches
from hfsdr_core.schema.spelling import TWO_WAY_NUMBER

_ONE_WAY = {
    mark: rf"^\D{{0,3}}(\d*\{mark}(\d{{1,2}}|\d{{4,}})|(0?|\d{{4,}})\{mark}\d+"
    rf"|\d{{1,3}}(\{other}\d{{3}}){{2,}}"
    rf"|\d{{1,3}}([{other}' \x{{a0}}\x{{202f}}]\d{{3}})+\{mark}\d+)"
    r"([^\d.,]\S*| \S+)?$"
    for mark, other in (".,", ",.")
}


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
