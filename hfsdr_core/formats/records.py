"""Delimited text as records of cells. Arrow does the parsing, of uneven records too."""

import re
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from hfsdr_core.formats import limits


@dataclass(frozen=True)
class Syntax:
    """How a file separates and quotes its cells."""

    separator: str
    padded: bool = False  # spaces follow each separator
    quote: str = '"'
    escape: str = ""
    comment: str = ""  # what starts a line that is no record

    def whole_records(self, text: str, most: int | None = None) -> str:
        """Return the text up to a quotation that is not closed, or its first `most` records.

        Arrow would let an open quotation swallow the records after it.
        """
        separator, mark = re.escape(self.separator), self.quote
        plain = rf"[^{mark}{separator}\r\n][^{separator}\r\n]*"
        # Only within a line may words follow the closing mark.
        on_one_line = rf"{mark}(?:[^{mark}\r\n]|{mark}{mark})*{mark}{plain}"
        cell = f"(?:{plain}|{mark}{self._quoted}{mark}|{on_one_line})?"
        record = rf"(?:{cell}(?:{separator}{cell})*(?:[\r\n]+|$))"
        if most is None and (
            mark not in text or pc.match_substring_regex(text, f"^{record}*$").as_py()
        ):
            return text
        found = re.match(rf"[\r\n]*{record}{{0,{'' if most is None else most}}}+", text)
        return found[0] if found else ""

    def stripped(self, text: str) -> str:
        """Return the text without its padding and comments, which Arrow would take for cells."""
        if not self.padded:
            return text
        in_cell = rf"[^{re.escape(self.separator)}\r\n]"
        # The space comes before the look behind it, which makes the search several times as fast.
        unwanted = [f" (?<!{in_cell} ) *"]
        if self.separator == " ":
            unwanted.append(r" +(?![^\r\n])")
        if self.comment:
            unwanted.append(rf"(?<![^\r\n])[ \t]*{self.comment}[^\r\n]*")
        pattern = "|".join(reversed(unwanted))
        if self.quote not in text:
            return re.sub(pattern, "", text)
        kept = f"(?<!{in_cell}) *({self.quote}{self._quoted}{self.quote}?)"
        return re.sub(f"{kept}|{pattern}", r"\1", text)

    @property
    def _quoted(self) -> str:
        """Return the pattern of what stands between a cell's quotation marks."""
        mark, escape = self.quote, re.escape(self.escape)
        return f"(?:[^{mark}{escape}]|{mark}{mark}{f'|{escape}.' if escape else ''})*"


def parse(text: str, syntax: Syntax, width: int) -> tuple[pa.Table, list[arrow_csv.InvalidRow]]:
    """Return the records of `width` cells as a table of text, and the others unparsed."""
    uneven = []

    def set_aside(record: arrow_csv.InvalidRow) -> str:
        uneven.append(record)
        return "skip"

    names, data = [str(place) for place in range(width)], (text or "\n").encode()
    table = arrow_csv.read_csv(
        pa.py_buffer(data),
        arrow_csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=names),
        arrow_csv.ParseOptions(
            delimiter=syntax.separator,
            quote_char=syntax.quote in text and syntax.quote,  # a sixth faster without
            escape_char=syntax.escape or False,
            newlines_in_values=True,
            invalid_row_handler=set_aside,
        ),
        arrow_csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
    )
    return table, uneven


def cells_of(
    path: Path, uneven: list[arrow_csv.InvalidRow], syntax: Syntax
) -> dict[int, list[str]]:
    """Return the cells of the records that `parse` set aside, by each record's place from 0."""
    cells: dict[int, list[str]] = {}
    by_length = sorted(uneven, key=lambda record: record.actual_columns)
    for width, group in groupby(by_length, lambda record: record.actual_columns):
        limits.check_columns(path, width)
        records = list(group)
        table, _ = parse("\n".join(record.text for record in records), syntax, width)
        rows = zip(*table.to_pydict().values(), strict=True)
        cells |= {record.number - 1: list(row) for record, row in zip(records, rows, strict=True)}
    return cells
