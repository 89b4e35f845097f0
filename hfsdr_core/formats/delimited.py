"""Delimited text: finding the separator, then reading blocks of rows."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, dropwhile, islice, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hfsdr_core.errors import InputError
from hfsdr_core.formats import limits
from hfsdr_core.formats.batches import (
    HEAD_ROWS,
    Batch,
    Contents,
    Dialect,
    FindLayout,
    Layout,
    batch_of,
)
from hfsdr_core.formats.records import Syntax, cells_of, parse
from hfsdr_core.formats.text_arrays import holds_any
from hfsdr_core.formats.text_file import TextFile, lines_of
from hfsdr_core.language import tr
from hfsdr_core.schema.spelling import parse_number

BLOCK = 1 << 21
_NO_SEPARATOR = "\x1f"  # for a table of one column
# In order of preference: a comma may also be a decimal mark, and a space part of a name.
_SEPARATORS = ("\t", ";", "|", ",", " ", _NO_SEPARATOR)
_OTHER_SEPARATOR, _SPACED_NUMBERS = r"[\t;|,]", r"\d .*\d"
_RUN_TOGETHER = re.compile(r"(?=(?:\D*\d){8})[\w .-]{20,}")  # longer than any one number
# Exports write ="0123" to keep a zero, and HFSDR itself writes '+ so that + is no formula.
_WRAPPED = r"""^="([^"]*)"$|^'(\s*[-+=@])"""


def read_delimited(file: TextFile, head: str, find_layout: FindLayout) -> Contents:
    """Open the delimited file whose first block, `head`, has already been read."""
    lines = list(dropwhile(_is_preamble, lines_of(head)))
    syntax = _find_syntax(lines)
    text = syntax.stripped("".join(lines))
    rows = _first_rows(file, text, syntax)
    _check_separated(file, syntax, rows, lines)
    unwrapped = [
        [re.sub(_WRAPPED, r"\1\2", cell) if cell[:1] in ("=", "'") else cell for cell in row]
        for row in rows
    ]
    layout = find_layout(unwrapped, {})
    body = text.removeprefix(syntax.whole_records(text, layout.first_row))
    separator = syntax.separator.replace(_NO_SEPARATOR, ",")
    return Contents(
        layout,
        read_rows(file, body, syntax, layout),
        Dialect(separator, byte_order_mark=file.encoding != "utf-8"),
        encoding=file.encoding,
    )


def read_rows(file: TextFile, block: str, syntax: Syntax, layout: Layout) -> Iterator[Batch]:
    """Yield the rows of `block`, then those of the rest of the file."""
    unclosed = ""  # a quoted cell may run on into the next block
    # Each column of each block has a fixed cost, so long rows are read in larger blocks.
    row_length = len(block) // (1 + block.count("\n"))
    size = BLOCK * min(1 + row_length // 64, 4)
    for more in chain([block], iter(lambda: file.read(size), "")):
        text = syntax.stripped(unclosed + more)
        records = syntax.whole_records(text)
        unclosed = text[len(records) :]
        if len(unclosed) > limits.LONGEST_LINE:
            break
        yield _batch(file, records, syntax, layout)
    if unclosed:
        raise _never_closed(file, unclosed)


def _batch(file: TextFile, records: str, syntax: Syntax, layout: Layout) -> Batch:
    """Return the records as a batch, with the uneven ones fitted to it and kept in their place."""
    table, uneven = parse(records, syntax, len(layout.header))
    defects = {}
    if uneven:
        cells = cells_of(file.path, uneven, syntax)
        fitted, places = batch_of(list(cells.values()), layout, syntax.separator, 0), list(cells)
        others = np.delete(np.arange(len(table) + len(places)), places)
        table = pa.concat_tables([table, pa.table(list(fitted.columns), table.schema.names)])
        table = table.take(np.argsort(np.concatenate([others, places])))
        defects = {places[row]: defect for row, defect in fitted.defects.items()}
    # Combining copies even a single chunk.
    columns: Iterator[pa.Array] = (
        c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in table.columns
    )
    if "=" in records or "'" in records:
        columns = map(_unwrapped, columns)
    return Batch(tuple(columns), file.fraction, defects)


def _unwrapped(cells: pa.Array) -> pa.Array:
    """Return the cells without the wrapping that keeps a spreadsheet from changing them."""
    return pc.replace_substring_regex(cells, _WRAPPED, r"\1\2") if holds_any(cells, "='") else cells


def _first_rows(file: TextFile, text: str, syntax: Syntax) -> list[list[str]]:
    """Return the cells of the first records, whatever their lengths."""
    records = syntax.whole_records(text, HEAD_ROWS)
    single, uneven = parse(records, syntax, 1)
    rows = [[cell] for cell in single[0].to_pylist()]
    for place, cells in sorted(cells_of(file.path, uneven, syntax).items()):
        rows.insert(place, cells)
    if any(cell.strip() for row in rows for cell in row):
        return rows
    if unclosed := text[len(syntax.whole_records(text)) :]:
        raise _never_closed(file, unclosed)
    raise InputError(
        tr("{file} is empty.", file=file.path.name), tr("Choose a table with one patient a row.")
    )


def _never_closed(file: TextFile, text: str) -> InputError:
    return InputError(
        tr(
            "In {file}, a quotation mark is never closed in the line that starts {line:quoted}.",
            file=file.path.name,
            line=lines_of(text)[0],
        ),
        tr("Close or remove it."),
    )


def _is_preamble(line: str) -> bool:
    return bool(re.fullmatch(r'\s*|"?sep=."?\s*', line, re.IGNORECASE))


def _find_syntax(lines: list[str]) -> Syntax:
    sample = "".join(filter(str.strip, islice(lines, HEAD_ROWS)))
    present = [each for each in _SEPARATORS if each == _NO_SEPARATOR or each in sample]
    separator = max(present, key=lambda separator: _fit(sample, separator))
    spaced = sample.count(separator + " ") > 0.9 * sample.count(separator)
    return Syntax(separator, padded=spaced or separator == " ")


def _fit(sample: str, separator: str) -> float:
    """Return how evenly the separator splits the lines, times how completely, from 0 to 1."""
    syntax = Syntax(separator, padded=" " in sample)
    single, split = parse(syntax.stripped(sample), syntax, 1)
    records = [(record.actual_columns, record.text) for record in split]
    records = [(1, text) for text in single[0].to_pylist()] + records
    records = [(length, text) for length, text in records if text.strip(f'{separator}" ')]
    lengths = Counter(length for length, _ in records if length > 1 or separator == _NO_SEPARATOR)
    if not lengths:
        return 0.0
    width, even = lengths.most_common(1)[0]
    last = (text.split(separator)[: min(width, 60)] for _, text in records[-20:])
    cells = [cell.strip('" \t') for row in last for cell in row]
    # Under a header that splits cleanly, numbers with spaces between them are dates or remarks.
    top = next(text for length, text in records if length == width).split(separator)
    spaced = any(re.search(_SPACED_NUMBERS, cell) for cell in top) or width == 1
    signs = re.compile(f"{_OTHER_SEPARATOR}|{_SPACED_NUMBERS}" if spaced else _OTHER_SEPARATOR)
    unsplit = sum(bool(signs.search(cell)) and math.isnan(parse_number(cell)) for cell in cells)
    return even / len(records) * (1 - unsplit / len(cells))


def _check_separated(
    file: TextFile, syntax: Syntax, rows: list[list[str]], lines: list[str]
) -> None:
    """Refuse lines in which nothing shows where each value ends. Spaces cannot show a blank."""
    lengths = Counter(len(row) for row in rows if row)
    uneven = syntax.separator == " " and lengths.most_common(1)[0][1] < 0.85 * lengths.total() - 2
    lines = [line.rstrip("\r\n") for line in lines[:HEAD_ROWS] if line.strip()]
    unsplit = syntax.separator == _NO_SEPARATOR and all(map(_RUN_TOGETHER.fullmatch, lines))
    if (uneven or unsplit) and _are_aligned(lines):
        raise InputError(
            tr(
                "{file} has columns of fixed width. Nothing in it shows where each value ends.",
                file=file.path.name,
            ),
            tr(
                "Open it in a spreadsheet or statistics program with the widths from its "
                "codebook, and save it as CSV."
            ),
        )
    if uneven:
        raise InputError(
            tr(
                "{file} is not a table: its lines hold from {fewest} to {most} values, as if each "
                "record ran over several lines.",
                file=file.path.name,
                fewest=min(lengths),
                most=max(lengths),
            ),
            tr("Save it with one patient a line."),
        )


def _are_aligned(lines: list[str]) -> bool:
    """Tell whether the lines are equally long, or are padded so that a gap runs down them all."""
    if len(set(map(len, lines[1:]))) == 1:
        return True
    reached_by_most = sorted(map(len, lines))[len(lines) // 4]
    places = islice(zip_longest(*lines[1:], fillvalue=" "), reached_by_most)
    past_margin = dropwhile(bool, (set(place) == {" "} for place in places))
    return any(past_margin) and any("  " in line.strip() for line in lines)
