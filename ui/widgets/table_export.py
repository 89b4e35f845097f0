"""A shown table's way out: to a file or to the clipboard."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from hfsdr_core.arrays import Integers
from hfsdr_core.formats.writer import delimited_lines, write_table
from hfsdr_core.language import tr
from hfsdr_core.progress import Progress
from ui.widgets.table_model import ViewColumn, as_arrow

_CELLS_PER_BATCH = 50_000


def export_columns(
    path: Path, columns: Sequence[ViewColumn], rows: Integers, progress: Progress
) -> None:
    """Write the rows in the given order. Numbers go unrounded, for further work."""
    step = max(1, _CELLS_PER_BATCH // max(len(columns), 1))
    sources = [_whole(column) for column in columns]
    with write_table(path, [column.title for column in columns]) as write:
        for start in range(0, len(rows), step):
            progress.report(tr("Exporting the table"), start / len(rows))
            batch = rows[start : start + step]
            write(
                [
                    _shown(column, batch) if source is None else source.take(batch)
                    for column, source in zip(columns, sources, strict=True)
                ]
            )


def as_clipboard_text(columns: Sequence[ViewColumn], rows: Integers) -> str:
    """Return the cells as they are shown, in the tab-separated form that spreadsheets paste."""
    cells = [pa.array([column.title, *_shown(column, rows)]) for column in columns]
    return bytes(delimited_lines(cells, "\t")).decode() if cells else ""


def _whole(column: ViewColumn) -> pa.Array | None:
    """Return the column's own values, unless a function gives them their meaning."""
    if callable(column.format):
        return None
    values = as_arrow(column.values)
    return values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values


def _shown(column: ViewColumn, rows: Integers) -> list[str]:
    return [column.text(row) for row in rows.tolist()]
