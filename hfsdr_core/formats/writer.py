"""Writing batches of rows to CSV or xlsx, in flat memory, with text that stays text."""

import codecs
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hfsdr_core.arrays import Floats
from hfsdr_core.errors import InputError
from hfsdr_core.file_kinds import FileKind
from hfsdr_core.files import atomic_write
from hfsdr_core.formats.batches import Dialect
from hfsdr_core.formats.text_arrays import first_bytes, holds_any, matches, text_bytes
from hfsdr_core.language import tr


@dataclass(frozen=True, eq=False)
class Numbers:
    """A column of numbers. NaN is written as an empty cell."""

    values: Floats
    decimals: int


# A dictionary's few phrases are checked and quoted once, and not in every row.
Cells: TypeAlias = (
    pa.StringArray | pa.DictionaryArray | pa.DictionaryArray | Sequence[str] | Numbers
)
WriteRows = Callable[[Sequence[Cells]], None]

_OTHER_SUFFIXES = (
    *(".xls", ".xlsm", ".xlsb", ".ods", ".arff", ".sav", ".zsav", ".dta", ".sas7bdat", ".xpt"),
    *(".pdf", ".hfsdr", ".hfsdr-study"),
)
_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_MAY_START_A_FORMULA = np.isin(np.arange(256), list(b"=+-@ \t\n\f\r"))
_SIGNED_NUMBER = r"^ *(-+|[+-][.,]?\d[\d.,]*([eE][+-]?\d+)?%?) *$"


@contextmanager
def write_table(
    path: Path, header: Sequence[str], dialect: Dialect | None = None, inputs: Iterable[Path] = ()
) -> Iterator[WriteRows]:
    """Yield a function that writes a batch, given as one `Cells` for each column.

    The file is a workbook if its name ends in .xlsx. It appears only if the block ends well.
    """
    suffix, style = path.suffix.lower(), dialect or Dialect(byte_order_mark=True)
    if suffix in _OTHER_SUFFIXES:
        raise InputError(
            tr("A table cannot be saved as {suffix}.", suffix=suffix),
            tr("End the name in .csv or .xlsx."),
        )
    kind = FileKind.WORKBOOK if suffix == ".xlsx" else FileKind.TABLE
    with atomic_write(path, inputs, kind) as temporary:
        if kind is FileKind.WORKBOOK:
            from hfsdr_core.formats.xlsx_writer import write_sheet

            with write_sheet(temporary, header, style.decimal) as write_cells:
                yield lambda columns: write_cells([_text(cells, style) for cells in columns])
            return
        if suffix == ".tsv":
            style = replace(style, separator="\t")
        with _text_output(temporary, style.byte_order_mark) as write_bytes:

            def write(columns: Sequence[Cells]) -> None:
                texts = [
                    cells if isinstance(cells, pa.DictionaryArray) else _text(cells, style)
                    for cells in columns
                ]
                write_bytes(delimited_lines(texts, style.separator))

            write([[name] for name in header])
            yield write


@contextmanager
def _text_output(path: Path, marked: bool) -> Iterator[Callable[[memoryview], None]]:
    """Yield a function that writes UTF-8, which gets a byte-order mark unless it is all ASCII.

    Without the mark, Excel garbles every accent.
    """
    with path.open("wb+") as file:
        file.write(codecs.BOM_UTF8 if marked else b"")

        def write(lines: memoryview) -> None:
            nonlocal marked
            if not marked and np.frombuffer(lines, np.uint8).max(initial=0) > 127:
                _put_mark_first(file, path.with_name("unmarked"))
                marked = True
            file.write(lines)

        yield write


def _put_mark_first(file: BinaryIO, spare: Path) -> None:
    with spare.open("wb+") as copy:
        file.seek(0)
        shutil.copyfileobj(file, copy)
        copy.seek(0)
        file.seek(0)
        file.write(codecs.BOM_UTF8)
        shutil.copyfileobj(copy, file)


def delimited_lines(columns: list[pa.Array], separator: str) -> memoryview:
    """Return rows as UTF-8, quoted where needed, with an apostrophe before a would-be formula."""
    *cells, last = (_escaped(column, separator) for column in columns)
    if isinstance(last, pa.DictionaryArray):
        phrases = [last]
        while cells and isinstance(cells[-1], pa.DictionaryArray) and _is_repetitive(cells[-1]):
            phrases.insert(0, cells.pop())
        last = _joined_phrases(phrases, separator)
    else:
        last = pc.binary_join_element_wise(last, "", "\n")
    texts = (each.cast(pa.string()) for each in (*cells, last))
    return text_bytes(pc.binary_join_element_wise(*texts, separator))


def _is_repetitive(phrases: pa.DictionaryArray) -> bool:
    return 10 * len(phrases.dictionary) <= len(phrases)


def _joined_phrases(columns: list[pa.DictionaryArray], separator: str) -> pa.DictionaryArray:
    """Return the ends of the lines, with each combination of phrases joined only once."""
    codes, count = np.zeros(len(columns[0]), np.int64), 1
    for each in columns:
        if count > 1 << 31:
            codes, count = np.unique(codes, return_inverse=True)[1], len(codes)
        codes = codes * len(each.dictionary) + each.indices.to_numpy()
        count *= len(each.dictionary)
    encoded = pa.array(codes).dictionary_encode()
    rows = np.empty(len(encoded.dictionary), int)
    rows[encoded.indices.to_numpy()] = np.arange(len(codes))
    joined = pc.binary_join_element_wise(
        *(each.take(rows).cast(pa.string()) for each in columns), separator
    )
    ends = pc.binary_join_element_wise(joined, "", "\n")
    return pa.DictionaryArray.from_arrays(encoded.indices, ends)


def _escaped(cells: pa.Array, separator: str) -> pa.Array:
    if isinstance(cells, pa.DictionaryArray):
        return pa.DictionaryArray.from_arrays(cells.indices, _escaped(cells.dictionary, separator))
    if pa.types.is_dictionary(cells.type):
        return _escaped(cells.dictionary, separator).take(cells.indices)
    if holds_any(cells, "=+-@\t\r"):
        # The patterns are slow, so they see only the cells that start suspiciously.
        suspects = _MAY_START_A_FORMULA[first_bytes(cells)]
        some = cells.filter(suspects)
        suspects[suspects] = matches(some, _FORMULA) & ~matches(some, _SIGNED_NUMBER)
        if suspects.any():
            cells = _wrapped(cells, pa.array(suspects), "'", "")
    if separator == " " or holds_any(cells, f'{separator}"\r\n'):
        # Between spaces an empty cell would vanish.
        pattern = f'[{separator}"\\r\\n]' + ("|^$" if separator == " " else "")
        special = pc.match_substring_regex(cells, pattern)
        if holds_any(cells, '"'):
            cells = pc.replace_substring(cells, '"', '""')
        cells = _wrapped(cells, special, '"', '"')
    return cells


def _wrapped(cells: pa.Array, chosen: pa.Array, before: str, after: str) -> pa.Array:
    return pc.if_else(chosen, pc.binary_join_element_wise(before, cells, after, ""), cells)


def _text(cells: Cells, dialect: Dialect) -> pa.Array:
    if isinstance(cells, Numbers):
        return _number_text(cells, dialect.decimal)
    if isinstance(cells, pa.DictionaryArray) and not cells.null_count:
        # It stays a dictionary, so that each different text is escaped once.
        return pa.DictionaryArray.from_arrays(cells.indices, _text(cells.dictionary, dialect))
    if isinstance(cells, pa.Array):
        return pc.cast(cells, pa.string()).fill_null("")
    return pa.array(cells, pa.string())


def _number_text(numbers: Numbers, decimal: str) -> pa.Array:
    """Spell the numbers by way of whole ones, which Arrow does several times as fast."""
    places, present = numbers.decimals, np.isfinite(numbers.values)
    values = np.where(present, numbers.values, 0).astype(float, copy=False)
    scaled = np.rint(values * 10.0**places).astype(np.int64)
    text = pc.cast(pa.array(np.abs(scaled)), pa.string())
    if places:
        text = pc.ascii_lpad(text, places + 1, "0")
        text = pc.binary_replace_slice(text, -places, -places, decimal)
    if (scaled < 0).any():
        text = _wrapped(text, pa.array(scaled < 0), "-", "")
    return text if present.all() else pc.if_else(pa.array(present), text, "")
