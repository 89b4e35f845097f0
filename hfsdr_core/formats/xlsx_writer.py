"""Rows of text into a sheet. A plain number becomes a number that shows as it was typed."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pyarrow as pa
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from hfsdr_core.errors import InputError
from hfsdr_core.language import tr

_MOST_ROWS, _LONGEST_CELL = 1_048_576, 32_767  # Excel's own limits


@contextmanager
def write_sheet(
    path: Path, header: Sequence[str], decimal: str
) -> Iterator[Callable[[Sequence[pa.Array]], None]]:
    """Yield a function that writes rows. They wait in the folder of `path` until the end."""
    # Leading zeros and long runs of digits are identifiers, which Excel would spoil.
    number = re.compile(rf"-?(?:0|[1-9][0-9]{{0,10}})(?:[{decimal}]([0-9]+))?")
    book = Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True})
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    bold = book.add_format({"bold": True})
    for place, name in enumerate(header):
        sheet.set_column(place, place, min(max(len(name) + 2, 11), 40))
        sheet.write_string(0, place, name, bold)
    with_places = cache(lambda places: book.add_format({"num_format": "0." + "0" * places}))
    rows = 1

    def write(columns: Sequence[pa.Array]) -> None:
        nonlocal rows
        if rows + len(columns[0]) > _MOST_ROWS:
            raise InputError(
                tr("A sheet holds at most {limit} rows.", limit=_MOST_ROWS), tr("Save it as CSV.")
            )
        for cells in zip(*(column.to_pylist() for column in columns), strict=True):
            for place, cell in enumerate(cells):
                if len(cell) > _LONGEST_CELL:
                    cause = tr(
                        "A sheet's cell holds at most {limit} characters.", limit=_LONGEST_CELL
                    )
                    raise InputError(cause, tr("Save it as CSV."))
                if len(cell) <= 16 and (found := number.fullmatch(cell)):
                    style = with_places(len(found[1])) if found[1] else None
                    sheet.write_number(rows, place, float(cell.replace(",", ".")), style)
                elif cell:
                    sheet.write_string(rows, place, cell)
            rows += 1

    try:
        yield write
        book.close()
    except FileCreateError as error:
        raise error.args[0] from error
    finally:
        sheet.row_data_fh.close()
