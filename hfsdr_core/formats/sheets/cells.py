"""A sheet's cells as the text that a person reads in them, a block of rows at a time."""

from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import python_calamine as calamine

from hfsdr_core.errors import InputError
from hfsdr_core.formats.batches import HEAD_ROWS
from hfsdr_core.formats.sheets.appearance import (
    PERCENT,
    Appearance,
    Merge,
    as_shown,
    column_letters,
)
from hfsdr_core.formats.values import cell_texts
from hfsdr_core.language import tr
from hfsdr_core.schema.spelling import parse_number

_CELLS_A_BLOCK = 100_000


@dataclass(frozen=True, eq=False)
class Block:
    """Consecutive rows of a sheet, as a list of text for each column."""

    top: int  # the sheet's row of its first cells
    left: int  # the sheet's column of its first cells
    columns: list[list[str]]

    @property
    def end(self) -> int:
        """Return the first row below the block."""
        return self.top + len(self.columns[0])

    def head(self) -> list[list[str]]:
        """Return the first rows, from which a table's layout is found."""
        return [list(row) for row in islice(zip(*self.columns, strict=True), HEAD_ROWS)]

    def below(self, rows: int) -> "Block":
        """Return the block less its first rows."""
        return Block(self.top + rows, self.left, [column[rows:] for column in self.columns])


def text_blocks(sheet: calamine.CalamineSheet, appearance: Appearance) -> Iterator[Block]:
    """Yield the sheet's rows, from the first that holds anything."""
    if sheet.start is None:
        return
    numbered: Iterator[tuple[int, Sequence[object]]] = enumerate(
        sheet.iter_rows(preserve_errors=True)
    )
    first = next((row for row in numbered if "".join(cell_texts(row[1])).strip()), None)
    if first is None:
        return
    top, left = first[0], sheet.start[1]
    rows = (row for _, row in chain([first], numbered))
    while some := list(islice(rows, max(_CELLS_A_BLOCK // sheet.width, HEAD_ROWS))):
        values = list(zip(*some, strict=True))[-sheet.width :]
        block = Block(top, left, [cell_texts(column) for column in values])
        for (column, pattern), places in appearance.patterns.items():
            if 0 <= column - left < sheet.width:
                here = places[bisect_left(places, top) : bisect_left(places, block.end)]
                _show(block, column, values[column - left], here, pattern)
        yield block
        top = block.end


def filled_down(blocks: Iterable[Block], merges: Iterable[Merge]) -> Iterator[Block]:
    """Yield the blocks with a cell that is merged down several rows repeated in each of them."""
    waiting = deque(sorted(merge for merge in merges if merge.bottom > merge.top))
    running: dict[int, tuple[Merge, str]] = {}  # by column; it may go on into the next block
    for block in blocks:
        if waiting or running:
            # A row with nothing of its own is only the lower part of a tall one.
            own = [any(row) for row in zip(*block.columns, strict=True)]
            for merge, text in running.values():
                _fill(block, own, merge, text)
            while waiting and waiting[0].top < block.end:
                merge = waiting.popleft()
                inside = merge.top >= block.top and 0 <= merge.left - block.left < len(
                    block.columns
                )
                overlaps = merge.left in running and running[merge.left][0].bottom >= merge.top
                if inside and not overlaps:
                    text = block.columns[merge.left - block.left][merge.top - block.top]
                    running[merge.left] = merge, text
                    _fill(block, own, merge, text)
        yield block


def _fill(block: Block, own: list[bool], merge: Merge, text: str) -> None:
    column = block.columns[merge.left - block.left]
    for row in range(max(merge.top - block.top, 0), min(merge.bottom + 1, block.end) - block.top):
        if own[row]:
            column[row] = text


def _show(
    block: Block, column: int, values: Sequence[object], rows: Iterable[int], pattern: str
) -> None:
    """Spell the numbers in these rows of the sheet's column by their pattern."""
    texts, shown = block.columns[column - block.left], dict[float, str]()
    for row in rows:
        value = values[row - block.top]
        if type(value) is float or type(value) is int:
            if value not in shown:
                shown[value] = as_shown(value, pattern)
            texts[row - block.top] = shown[value]
        elif pattern == PERCENT and type(value) is str and 0 < abs(parse_number(value)) < 1:
            raise InputError(
                tr(
                    "The cell {cell} is formatted as a percentage but holds the text "
                    "{text:quoted}, which may be a percentage or a fraction.",
                    cell=f"{column_letters(column)}{row + 1}",
                    text=value,
                ),
                tr("Type such cells again, with a % sign."),
            )
