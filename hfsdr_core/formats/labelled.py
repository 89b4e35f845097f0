"""The files of SPSS, Stata and SAS, with their labels and declared missing values."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from hfsdr_core.errors import InputError
from hfsdr_core.formats import limits
from hfsdr_core.formats.batches import Batch, Contents, Labels, Layout
from hfsdr_core.formats.package_dates import as_displayed
from hfsdr_core.formats.readstat import Damaged, Request, read_apart
from hfsdr_core.formats.values import cell_texts
from hfsdr_core.language import shortened, tr
from hfsdr_core.schema.spelling import is_blank, is_no_answer, parse_number, tidy

# How each kind of file starts, with its package and pyreadstat's name for it.
_KINDS = {
    rb"\$FL[23]@": ("SPSS", "sav"),
    rb"(?s).{0,80}SPSS PORT FILE": ("SPSS", "por"),
    rb"<stata_dta>|[f-s][\x01\x02]\x01\x00": ("Stata", "dta"),
    rb"\x00{12}\xc2\xea\x81\x60": ("SAS", "sas7bdat"),
    rb"HEADER RECORD\*{7}LIB": ("SAS", "xport"),
}
# More codes than this are names or diagnoses in disguise, and are treated as the words they are.
_MOST_CODES = 12
_CELLS_A_BATCH = 200_000


def labelled_kind(start: bytes) -> tuple[str, str] | None:
    """Return the package and format of a file that starts with these bytes, if it is of one."""
    return next((kind for pattern, kind in _KINDS.items() if re.match(pattern, start)), None)


def read_labelled(path: Path, kind: tuple[str, str], encoding: str | None) -> Contents:
    """Open the file. A value that it declares missing becomes an empty cell."""
    package, format_name = kind
    most = limits.MOST_COLUMNS, limits.MOST_SHEET_CELLS
    try:
        variables = read_apart(Request(str(path), format_name, encoding, *most))
    except Damaged as damage:
        raise _refusal(path, package, damage) from None
    names = tuple(each.name for each in variables)
    limits.check_columns(path, len(names))
    if not names:
        raise InputError(
            tr("{file} is empty.", file=path.name), tr("Choose a table with one patient a row.")
        )
    columns, labels, blanked = [], {}, []
    for name, title, stored_as, display_format, value_labels, values in variables:
        if values is None:
            raise limits.past_limit(
                path, limits.MOST_SHEET_CELLS, limits.TOO_MANY_CELLS, tr("Export it as CSV.")
            )
        cells = pa.array(
            _texts(as_displayed(values, package, display_format), stored_as), pa.string()
        )
        values.clear()  # As Python's objects they take several times the room.
        cells, words, has_blanked = _with_labels(cells, value_labels)
        columns.append(cells)
        labels[name] = Labels(tidy(title), words)
        blanked += [name] * has_blanked
    notes = [
        tr(
            "This {package} file's labels are used, and what it declares missing is missing.",
            package=package,
        )
    ]
    if blanked:
        notes.append(
            tr(
                "In {columns:quoted}, codes that are labelled as no answer are missing.",
                columns=blanked,
            )
        )
    layout = Layout(names, 0, (len(names), len(names)), labels=labels)
    return Contents(layout, _batches(columns), notes=tuple(notes), stores_numbers=True)


def _texts(values: Sequence[object], stored_as: str) -> list[str]:
    texts = cell_texts(values)
    if stored_as != "float":
        return texts
    # Stata keeps 5.6 in four bytes, which spell 5.599999904632568 as eight.
    short = {text: f"{float(text):.7g}" for text in set(texts) if re.fullmatch(r"-?\d+\.\d+", text)}
    return [short.get(text, text) for text in texts]


def _with_labels(
    cells: pa.Array, labels: Mapping[Any, str]
) -> tuple[pa.Array, dict[str, str], bool]:
    """Return the cells, words for their codes, and whether a code for no answer was blanked."""
    if not labels:
        return cells, {}, False
    words = dict(zip(cell_texts(list(labels)), map(tidy, labels.values()), strict=True))
    encoded = pc.dictionary_encode(cells)
    codes = encoded.dictionary.to_pylist()
    filled = [code for code in codes if code]
    is_coded = all(words.get(code) for code in filled)
    # Among categories "unknown" can be one, but never among readings.
    absent = {
        code
        for code in filled
        if (word := words.get(code)) and (is_blank(word) or (not is_coded and is_no_answer(word)))
    }
    spelled = dict.fromkeys(absent, "")
    kept = {code: words[code] for code in filled if code not in absent} if is_coded else {}
    # A label can also be the reading itself, as when Stata has encoded a column of numbers.
    if len(kept) > _MOST_CODES or not any(math.isnan(parse_number(word)) for word in kept.values()):
        spelled, kept = spelled | kept, {}
    if spelled:
        cells = pa.array([spelled.get(code, code) for code in codes]).take(encoded.indices)
    return cells, kept, bool(absent)


def _batches(columns: list[pa.Array]) -> Iterator[Batch]:
    rows, step = len(columns[0]), max(_CELLS_A_BATCH // len(columns), 1000)
    for top in range(0, rows, step):
        yield Batch(
            tuple(cells[top : top + step] for cells in columns), min((top + step) / rows, 1)
        )


def _refusal(path: Path, package: str, damage: Damaged) -> InputError:
    facts = {"file": path.name, "package": package}
    if damage.truncated:
        cause = tr("{file} is cut short: its last rows are missing.", **facts)
    elif detail := shortened(damage.library_says, 120).rstrip("."):
        cause = tr(
            "{file} cannot be read as a file of {package}, and may be damaged: {detail}.",
            **facts,
            detail=detail,
        )
    else:
        cause = tr("{file} is damaged, and cannot be read as a file of {package}.", **facts)
    remedy = tr("Copy it again from its source, or export it from {package} as CSV.", **facts)
    return InputError(cause, remedy)
