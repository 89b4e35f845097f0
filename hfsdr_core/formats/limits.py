"""How large a table may be. Past a limit it is refused before it can exhaust the computer."""

from pathlib import Path

from hfsdr_core.errors import InputError
from hfsdr_core.language import marked, tr

# A table that is streamed, as for scoring, may have any number of rows.
MOST_ROWS = 5_000_000
MOST_CELLS = 100_000_000
MOST_FILE_BYTES = 1_500_000_000
MOST_COLUMNS = 5_000
LONGEST_CELL = 100_000
LONGEST_LINE = 2_000_000
# A sheet is held whole, at 32 bytes a cell, from its first cell to its farthest.
MOST_SHEET_CELLS = 30_000_000
MOST_UNPACKED_BYTES = 1_000_000_000
MOST_JOINS = 20
MOST_JOINED_COLUMNS = 2_000  # from one table, whether as its columns or as the tests that it names
MOST_JOINED_ITEMS = 50_000_000
MOST_TERMS = 2_000_000  # different codes and phrases, each with its unit and status, in one table
MOST_ARCHIVED_FILES = 500_000  # in a folder or zip, where each patient may have a file
TIGHTEST_PACKING = 200  # real records pack up to about 50 to one, and a zip bomb 1,000 to one
MOST_JSON_BYTES = 250_000_000  # in one bundle or resource, which is held whole
DEEPEST_JSON = 100

TOO_MANY_BYTES = marked("{file} is past the limit of {limit} bytes.")
TOO_MANY_CELLS = marked("{file} is past the limit of {limit} cells.")


def past_limit(path: Path, limit: int, cause: str, remedy: str) -> InputError:
    """Return the refusal of a file. Its `cause` is marked, with blanks for `file` and `limit`."""
    return InputError(tr(cause, file=path.name, limit=limit), remedy)


def too_many_patients(path: Path) -> InputError:
    """Return the refusal of an export of more patients than a table may have rows."""
    cause = tr("{file} is past the limit of {limit} patients.", file=path.name, limit=MOST_ROWS)
    return InputError(cause, tr("Export them in parts."))


def check_columns(path: Path, columns: int) -> None:
    """Refuse a table of too many columns."""
    if columns > MOST_COLUMNS:
        raise past_limit(
            path,
            MOST_COLUMNS,
            marked("{file} is past the limit of {limit} columns."),
            tr("Save a copy with the columns you need."),
        )


def check_join(path: Path, *, rows: int, columns: int) -> None:
    """Refuse a join that would add too many columns, or too many cells to so many rows."""
    remedy = tr("Export only the tests that you need.")
    if columns > MOST_JOINED_COLUMNS:
        raise past_limit(
            path,
            MOST_JOINED_COLUMNS,
            marked("{file} is past the limit of {limit} joined tests or columns."),
            remedy,
        )
    if rows * columns > MOST_CELLS:
        raise past_limit(
            path, MOST_CELLS, marked("{file} is past the limit of {limit} joined cells."), remedy
        )


def cell_too_long(path: Path) -> InputError:
    """Return the refusal of a file with an overlong cell."""
    remedy = tr("Shorten the cell, or look for a quotation mark that is never closed.")
    return past_limit(
        path,
        LONGEST_CELL,
        marked("{file} is past the limit of {limit} characters in a cell."),
        remedy,
    )
