"""Opening a workbook (xlsx, xls or ods): its size, the sheet with the table, and what it hides."""

import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from xml.etree.ElementTree import ParseError

import pyarrow as pa
import python_calamine as calamine

from hfsdr_core.errors import InputError
from hfsdr_core.formats import limits
from hfsdr_core.formats.batches import Batch, Contents, FindLayout, Layout, Rows
from hfsdr_core.formats.sheets import ods, xlsx
from hfsdr_core.formats.sheets.appearance import Appearance, Merge, column_letters, column_number
from hfsdr_core.formats.sheets.cells import Block, filled_down, text_blocks
from hfsdr_core.language import listed, marked, quoted, tr, trn
from hfsdr_core.schema.spelling import find_name

_GLANCE_ROWS = 60


def read_workbook(
    path: Path,
    sheet: str | None,
    wanted: Sequence[str],
    joined: Sequence[str],
    find_layout: FindLayout,
) -> Contents:
    """Open the named sheet, or else the first table not `joined`, best with a `wanted` column."""
    with _explained(path):
        _check_size(path)
        # From the open file the format is known by its content, whatever its name says.
        with path.open("rb") as file, calamine.CalamineWorkbook.from_filelike(file) as book:
            names = tuple(
                about.name
                for about in book.sheets_metadata
                if about.typ == calamine.SheetTypeEnum.WorkSheet
                and (about.visible == calamine.SheetVisibleEnum.Visible or about.name == sheet)
            )
            candidates = _candidates(path, names, sheet, joined)
            cells = _choose_sheet(path, book, candidates, wanted, find_layout)
            limits.check_columns(path, cells.width)
            if cells.height * cells.width > limits.MOST_SHEET_CELLS:
                raise _sheet_too_large(path)
            appearance = _appearance(path, book, cells)
    blocks = text_blocks(cells, appearance)
    if (first := next(blocks, None)) is None or cells.end is None:
        _check_calculated(path, appearance, 0)
        raise InputError(
            tr("The sheet {sheet:quoted} of {file} is empty.", sheet=cells.name, file=path.name),
            tr("Choose a sheet with one patient a row."),
        )
    widths = {
        (merge.top - first.top, merge.left - first.left): merge.right - merge.left + 1
        for merge in appearance.merges
    }
    layout = find_layout(first.head(), widths)
    first, end = first.below(layout.first_row), cells.end[0] + 1
    _check_calculated(path, appearance, first.top)
    notes = _hidden_notes(appearance, layout, first, end)
    others = listed(quoted(name) for name in names if name != cells.name)
    if others and sheet is None:
        note = marked("This is the sheet {sheet:quoted}. The workbook also has {others}.")
        notes.insert(0, tr(note, sheet=cells.name, others=others))
    batches = (
        Batch(tuple(pa.array(column, pa.string()) for column in block.columns), block.end / end)
        for block in filled_down(chain([first], blocks), appearance.merges)
    )
    return Contents(
        layout, batches, notes=tuple(notes), sheets=names, sheet=cells.name, stores_numbers=True
    )


def _candidates(
    path: Path, names: tuple[str, ...], sheet: str | None, joined: Sequence[str]
) -> tuple[str, ...]:
    if sheet is None:
        return tuple(name for name in names if find_name(name, joined) is None) or names
    place = find_name(sheet, names)
    if place is None:
        raise InputError(
            tr("{file} has no sheet {sheet:quoted}.", file=path.name, sheet=sheet),
            tr("Its sheets are {sheets}.", sheets=listed(map(quoted, names), 20)),
        )
    return (names[place],)


def _choose_sheet(
    path: Path,
    book: calamine.CalamineWorkbook,
    names: tuple[str, ...],
    wanted: Sequence[str],
    find_layout: FindLayout,
) -> calamine.CalamineSheet:
    """Return the first table with a wanted column, or else the sheet that is most like a table."""
    best, best_merit = None, (-1, -1, -1)
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if len(names) == 1:
            return sheet
        has_wanted = is_table = False
        if sheet.width <= limits.MOST_COLUMNS and (
            top := next(text_blocks(sheet, Appearance()), None)
        ):
            rows = top.head()
            layout = find_layout(rows, {})
            is_table = _is_table(layout, rows[layout.first_row :][:_GLANCE_ROWS])
            has_wanted = any(find_name(each, layout.header) is not None for each in wanted)
        if is_table and (has_wanted or not wanted):
            return sheet
        merit = has_wanted, is_table, 0 if is_table else sheet.height * sheet.width
        if merit > best_merit:
            best, best_merit = sheet, merit
    if best is None:
        raise InputError(
            tr("{file} has no visible sheet.", file=path.name),
            tr("Unhide the sheet with the table."),
        )
    return best


def _is_table(layout: Layout, body: Rows) -> bool:
    """Return whether the rows are records under a header, and not notes or a list of terms."""
    rows = [row for row in body if any(row)]
    used = [place for place, cells in enumerate(zip(*rows, strict=True)) if any(cells)]
    named = sum(bool(layout.header[place].strip()) for place in used)
    with_numbers = sum(sum(bool(re.match(r"-?[.,]?\d", cell)) for cell in row) > 1 for row in rows)
    return 2 * with_numbers > len(rows) and (4 * named >= 3 * len(used) or not layout.has_header)


def _appearance(
    path: Path, book: calamine.CalamineWorkbook, sheet: calamine.CalamineSheet
) -> Appearance:
    with path.open("rb") as file:
        is_archive = file.read(4) == b"PK\x03\x04"
    if not is_archive:
        from hfsdr_core.formats.sheets.xls import xls_appearance

        appearance = xls_appearance(path, sheet.name)
        ranges = book.get_sheet_by_name(sheet.name, load_merged_cells=True).merged_cell_ranges
        appearance.merges = [Merge(*start, *end) for start, end in ranges]
        return appearance
    with zipfile.ZipFile(path) as archive:
        if xlsx.WORKBOOK in xlsx.parts(archive):
            return xlsx.xlsx_appearance(archive, sheet.name)
        if ods.CONTENT in archive.namelist():
            bottom, right = sheet.end or (0, 0)
            return ods.ods_appearance(archive, sheet.name, bottom + 1, right + 1)
    raise InputError(
        tr("{file} is a binary workbook, in which 90% cannot be told from 0.9.", file=path.name),
        tr("Open it in Excel and save it as xlsx."),
    )


def _check_calculated(path: Path, appearance: Appearance, top: int) -> None:
    columns = sorted(column for column, row in appearance.uncalculated.items() if row >= top)
    if columns:
        raise InputError(
            trn(
                "In {file}, the formulas in column {columns} have never been calculated, so the "
                "file does not hold their values.",
                "In {file}, the formulas in columns {columns} have never been calculated, so the "
                "file does not hold their values.",
                len(columns),
                file=path.name,
                columns=list(map(column_letters, columns)),
            ),
            tr("Open it in Excel and save it. In LibreOffice, press Ctrl+Shift+F9 before saving."),
        )


def _hidden_notes(appearance: Appearance, layout: Layout, first: Block, end: int) -> list[str]:
    notes = []
    spans = (
        range(max(rows.start, first.top), min(rows.stop, end)) for rows in appearance.hidden_rows
    )
    if hidden := sum(map(len, spans)):
        notes.append(
            trn(
                "The sheet hides {count} row, by a filter or by hand. Hidden rows are read like "
                "the others. To use only those that you see, copy them to a new sheet.",
                "The sheet hides {count} rows, by a filter or by hand. Hidden rows are read like "
                "the others. To use only those that you see, copy them to a new sheet.",
                hidden,
            )
        )
    names = [
        quoted(name)
        for place, name in enumerate(layout.header, first.left)
        if name.strip() and any(place in columns for columns in appearance.hidden_columns)
    ]
    if names:
        notes.append(
            tr("The sheet hides {columns}. Hidden columns are read like the others.", columns=names)
        )
    return notes


def _check_size(path: Path) -> None:
    """Refuse from the archive's own account of itself, before anything is unpacked."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(part.file_size for part in archive.infolist())
        sheets = [name for name in archive.namelist() if name.startswith("xl/worksheets/sheet")]
        for name in sheets[:100]:
            with archive.open(name) as part:
                _check_extent(path, part.read(4000))
    # Real sheets pack about ten to one.
    most = min(limits.MOST_UNPACKED_BYTES, max(50_000_000, 100 * path.stat().st_size))
    if unpacked > most:
        raise limits.past_limit(
            path,
            most,
            marked("{file} is past the limit of {limit} bytes unpacked."),
            tr("Save the sheet as CSV."),
        )


def _check_extent(path: Path, start: bytes) -> None:
    extent = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', start)
    if extent and (column_number(extent[1]) + 1) * int(extent[2]) > limits.MOST_SHEET_CELLS:
        raise _sheet_too_large(path)


def _sheet_too_large(path: Path) -> InputError:
    remedy = tr("Delete any stray cell far from the table, or save the sheet as CSV.")
    return limits.past_limit(
        path,
        limits.MOST_SHEET_CELLS,
        marked("{file} is past the limit of {limit} cells in a sheet."),
        remedy,
    )


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except calamine.PasswordError as error:
        raise InputError(
            tr("{file} is protected by a password.", file=path.name),
            tr("Save a copy without the password."),
        ) from error
    except (
        calamine.CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        RuntimeError,
        EOFError,
        LookupError,
        ParseError,
        ValueError,
    ) as error:
        if "limit exceeded" in str(error):
            raise _sheet_too_large(path) from error
        raise InputError(
            tr("{file} is damaged, or is not a workbook.", file=path.name),
            tr("Open it in its own program and save it again as xlsx or CSV."),
        ) from error
