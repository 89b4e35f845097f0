"""Finding the header among a file's first rows: under titles, above units, or not there at all."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import median_low

from hfsdr_core.formats.batches import Layout, Rows, Widths
from hfsdr_core.language import marked, tr, trn
from hfsdr_core.schema.spelling import is_blank, parse_number, tidy
from hfsdr_core.schema.uci import UCI_NAMES, fits_uci
from hfsdr_core.schema.vocabulary import QUANTITIES, find_unit
from hfsdr_core.tables.reading.two_row_header import joined_header

_MOST_TITLE_ROWS = 40
# Enough to tell what a column holds, and quick on a table of a thousand columns.
_SAMPLE_ROWS, _SAMPLE_COLUMNS = 25, 60


def find_layout(rows: Rows, widths: Widths) -> Layout:
    """Return the layout of a file from its first rows, of which at least one is not empty."""
    places = [place for place, row in enumerate(rows) if _filled(row)]
    body = [rows[place] for place in places]
    numeric = _numeric_columns(body[len(body) // 2 :][-_SAMPLE_ROWS:])
    top = _header_row(body, numeric)
    if top is None:
        start = _first_full_row(body)
        data = body[start:]
        uci = fits_uci([_trimmed(row) for row in data])
        names = UCI_NAMES if uci else ()
        note = (
            marked(
                "The file has no header but is in the UCI heart disease layout, whose names "
                "are used."
            )
            if uci
            else marked(
                "The file has no header, so its columns are called column_1, column_2 and so on."
            )
        )
        header = (*names, *[""] * (_usual_length(data) - len(names)))
        notes = (*_titles_note(start), tr(note))
        lengths = _lengths(data, len(header))
        return Layout(header, places[start], lengths, has_header=False, notes=notes)

    written, data, notes = body[top], body[top + 1 :], _titles_note(top)
    for upper in (top, top - 1) if numeric and len(data) > 1 else ():
        if upper >= 0 and places[upper + 1] == places[upper] + 1:
            merged = {at: width for (row, at), width in widths.items() if row == places[upper]}
            if joined := _two_rows(body[upper:], merged, numeric):
                written, data = joined, body[upper + 2 :]
                notes = (
                    *_titles_note(upper),
                    tr("The header has two rows, whose names are joined."),
                )
                break
    units: tuple[str, ...] = ()
    if len(data) > 1 and _is_units_row(data[0], numeric):
        units, data = tuple(cell.strip(" ()[]-–—=") for cell in data[0]), data[1:]
        notes = (
            *notes,
            tr("The row under the header holds units, and is not taken for a patient."),
        )
    header = _complete_header(written, data)
    first_row = places[len(body) - len(data) - 1] + 1
    return Layout(header, first_row, _lengths(data, len(header)), units=units, notes=notes)


def unique_names(header: Sequence[str]) -> tuple[str, ...]:
    """Name each column: by its header, `column_3` if it has none, `BP (2)` if it is repeated."""
    written = [cell.strip() or f"column_{place}" for place, cell in enumerate(header, 1)]
    taken, seen = set(written), Counter[str]()
    names = []
    for name in written:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return tuple(names)


def _header_row(body: Rows, numeric: set[int]) -> int | None:
    start = _first_full_row(body)
    if not numeric:
        # Among words alone, a header is known by not recurring below.
        start = max(range(start, min(start + 10, len(body))), key=lambda i: _filled(body[i]))
        below = {(i, cell) for row in body[start + 1 :] for i, cell in enumerate(row) if cell}
        recurring = sum((i, cell) in below for i, cell in enumerate(body[start]))
        repeated_whole = body[start] in body[start + 1 :] and body.count(body[start]) == 2
        return start if 2 * recurring <= _filled(body[start]) or repeated_whole else None
    if len(body[start]) > 3 and _trimmed(body[start]) in (
        [str(i + first) for i in range(len(body[start]))] for first in (0, 1)
    ):
        return start
    # The header is the row above the first patient that names the most columns.
    best, most = None, 0
    for place in range(start, min(start + _MOST_TITLE_ROWS, len(body))):
        row = body[place]
        cells = [row[i] for i in numeric if i < len(row) and not is_blank(row[i])]
        words = 0 if _are_readings(cells) else sum(not _holds_number(cell) for cell in cells)
        names = len({cell.strip() for cell in row} - {""})
        full = _filled(row) >= 0.6 * most
        if best is not None and full and words < max(len(cells), 1):
            break
        if best is None and not words and cells:
            # With two columns, an export's details are as wide as the table.
            if not row[0].rstrip().endswith(":"):
                break
        elif words and (names > most or (names == most and _names_more(row, body[best or 0]))):
            best, most = place, names
    return best


def _two_rows(rows: Rows, widths: Mapping[int, int], numeric: set[int]) -> list[str] | None:
    """Return the names that the first two rows give together, if both belong to the header."""
    upper, lower, *data = rows
    cells = [lower[i] for i in numeric if i < len(lower) and not is_blank(lower[i])]
    if not cells or any(map(_holds_number, cells)) or _is_units_row(lower, numeric, share=1):
        return None
    used = {i for row in data[:_SAMPLE_ROWS] for i, cell in enumerate(row) if cell.strip()}
    return joined_header(upper, lower, widths, sorted(used))


def _are_readings(cells: list[str]) -> bool:
    """Tell whether a row is mostly numbers in no order, as numbered headers are not."""
    numbers = [parse_number(cell) for cell in cells if _holds_number(cell)]
    ordered = sorted(numbers) in (numbers, numbers[::-1])
    return 3 * len(numbers) > 2 * len(cells) and not ordered


def _names_more(row: list[str], rival: list[str]) -> bool:
    """Tell whether, of two equally full rows of words, this one is the better header."""
    return rival[0].rstrip().endswith(":") and not row[0].rstrip().endswith(":")


def _first_full_row(body: Rows) -> int:
    usual = median_low([_filled(row) for row in body[len(body) // 2 :]])
    enough = max(0.6 * usual, min(usual, 2))
    return next(place for place, row in enumerate(body) if _filled(row) >= enough)


def _numeric_columns(rows: Rows) -> set[int]:
    votes = Counter[int]()
    for row in rows:
        for place, cell in enumerate(row[:_SAMPLE_COLUMNS]):
            if not is_blank(cell):
                votes[place] += 1 if _holds_number(cell) else -1
    return {place for place, vote in votes.items() if vote > 0}


def _holds_number(cell: str) -> bool:
    return not math.isnan(parse_number(cell))


def _is_units_row(row: list[str], numeric: set[int], share: float = 1 / 3) -> bool:
    """Return whether at least this share of the row's cells over numbers are units."""
    cells = [tidy(row[i]) for i in numeric if i < len(row) and not is_blank(row[i])]
    if any(_holds_number(cell) for cell in cells):
        return False
    if not "".join(row).strip("-–—= "):
        return True  # no units at all, or a rule under the header
    units = sum(
        bool(re.fullmatch(r"[(\[].*[)\]]|\w{0,5}/\w{1,4}|units?|[£$€]", cell))
        or any(find_unit(quantity, cell) for quantity in QUANTITIES.values())
        for cell in cells
    )
    return units > 0 and units >= share * len(cells)


def _complete_header(header: list[str], data: Rows) -> tuple[str, ...]:
    if len(data) > 1 and all(len(_trimmed(row)) == len(header) + 1 for row in data):
        # R writes no name above its row numbers.
        firsts = [row[0] for row in data]
        if all(first.isdigit() for first in firsts) and len(set(firsts)) == len(firsts):
            return ("", *header)
    return tuple(header)


def _usual_length(rows: Rows) -> int:
    return Counter(len(row) for row in rows).most_common(1)[0][0]


def _lengths(data: Rows, width: int) -> tuple[int, int]:
    """Return the shortest and the longest length that a sound row may have.

    Some programs leave off a row's last empty cells, or add some. Rare odd rows are damaged.
    """
    habit = min(max(4, len(data) // 10), len(data)) or 1
    lengths = [len(row) for row in data]
    shorter = [length for length in lengths if length < width]
    longer = [len(row) for row in data if len(row) > width >= len(_trimmed(row))]
    return (
        min(shorter) if len(shorter) >= max(habit, 2) else width,
        max(longer) if len(longer) >= habit else width,
    )


def _titles_note(count: int) -> tuple[str, ...]:
    note = trn(
        "Skipped {count} title row above the table.",
        "Skipped {count} title rows above the table.",
        count,
    )
    return (note,) if count else ()


def _filled(row: list[str]) -> int:
    return sum(map(bool, map(str.strip, row)))


def _trimmed(row: list[str]) -> list[str]:
    end = len(row)
    while end and not row[end - 1].strip():
        end -= 1
    return row[:end]
