"""The files of SPSS, Stata and SAS, with their labels and declared missing values."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from hfsdr_core.errors import InputError
from hfsdr_core.formats import limits
from hfsdr_core.formats.batches import Batch, Contents, Labels, Layout
from hfsdr_core.formats.values import cell_texts
from hfsdr_core.language import listed, quoted
from hfsdr_core.schema.spelling import is_blank, parse_number, tidy

# How each kind of file starts, with its package and pyreadstat's name for it.
_KINDS = {
    rb"\$FL[23]@": ("SPSS", "sav"),
    rb"(?s).{0,80}SPSS PORT FILE": ("SPSS", "por"),
    rb"<stata_dta>|[f-s][\x01\x02]\x01\x00": ("Stata", "dta"),
    rb"\x00{12}\xc2\xea\x81\x60": ("SAS", "sas7bdat"),
    rb"HEADER RECORD\*{7}LIB": ("SAS", "xport"),
}
_NO_ANSWER = re.compile(
    r"(?:.* )?(?:missing|unknown|refused|don'?t know|no answer"
    r"|not (?:known|done|asked|answered|applicable|stated|assessed))",
    re.IGNORECASE,
)
# More codes than this are names or diagnoses in disguise, and are treated as the words they are.
_MOST_CODES = 12
_CELLS_A_BATCH = 200_000


def labelled_kind(start: bytes) -> tuple[str, str] | None:
    """Return the package and format of a file that starts with these bytes, if it is of one."""
    return next((kind for pattern, kind in _KINDS.items() if re.match(pattern, start)), None)


def read_labelled(path: Path, kind: tuple[str, str], encoding: str | None) -> Contents:
    """Open the file. A value that it declares missing becomes an empty cell."""
    import pyreadstat

    package, format_name = kind
    options: dict[str, Any] = {"output_format": "dict"}
    if encoding and format_name != "por":
        options["encoding"] = encoding
    read = getattr(pyreadstat, f"read_{format_name}")
    with _explained(path, package), path.open("rb") as file:
        about = read(file, metadataonly=True, **options)[1]
        limits.check_columns(path, len(about.column_names))
        most_rows = limits.MOST_SHEET_CELLS // max(len(about.column_names), 1)
        if (about.number_rows or 0) <= most_rows:
            file.seek(0)
            # Some files do not say how many rows they have.
            limit = 0 if about.number_rows else most_rows + 1
            values, about = read(file, row_limit=limit, **options)
        if (about.number_rows or 0) > most_rows:
            raise limits.too_large(path, limits.MOST_SHEET_CELLS, "cells", "Export it as CSV.")
        value_labels = about.variable_value_labels or _catalog_labels(path, about.variable_to_label)
    names = tuple(about.column_names)
    if not names:
        raise InputError(f"{path.name} is empty.", "Choose a table with one patient a row.")
    columns, labels, blanked = [], {}, []
    for name in names:
        cells = pa.array(_texts(values.pop(name), about.readstat_variable_types[name]), pa.string())
        cells, words, has_blanked = _with_labels(cells, value_labels.get(name, {}))
        columns.append(cells)
        labels[name] = Labels(tidy(about.column_names_to_labels.get(name) or ""), words)
        blanked += [name] * has_blanked
    notes = [f"This {package} file's labels are used, and what it declares missing is missing."]
    if blanked:
        notes.append(
            f"In {listed(map(quoted, blanked))}, codes that are labelled as no answer are missing."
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
        if (word := words.get(code))
        and (is_blank(word) or (not is_coded and _NO_ANSWER.fullmatch(word)))
    }
    spelled = dict.fromkeys(absent, "")
    kept = {code: words[code] for code in filled if code not in absent} if is_coded else {}
    # A label can also be the reading itself, as when Stata has encoded a column of numbers.
    if len(kept) > _MOST_CODES or not any(math.isnan(parse_number(word)) for word in kept.values()):
        spelled, kept = spelled | kept, {}
    if spelled:
        cells = pa.array([spelled.get(code, code) for code in codes]).take(encoded.indices)
    return cells, kept, bool(absent)


def _catalog_labels(path: Path, formats: Mapping[str, str]) -> dict[str, Any]:
    """Return the value labels that SAS keeps in a catalog beside the table."""
    import pyreadstat

    for catalog in (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")):
        if formats and catalog.is_file():
            with catalog.open("rb") as file:
                sets = pyreadstat.read_sas7bcat(file, output_format="dict")[1].value_labels
            return {name: sets.get(format_name, {}) for name, format_name in formats.items()}
    return {}


def _batches(columns: list[pa.Array]) -> Iterator[Batch]:
    rows, step = len(columns[0]), max(_CELLS_A_BATCH // len(columns), 1000)
    for top in range(0, rows, step):
        yield Batch(
            tuple(cells[top : top + step] for cells in columns), min((top + step) / rows, 1)
        )


@contextmanager
def _explained(path: Path, package: str) -> Iterator[None]:
    from pyreadstat import PyreadstatError, ReadstatError

    try:
        yield
    except (PyreadstatError, ReadstatError, ValueError, OverflowError) as error:
        raise InputError(
            f"{path.name} cannot be read as a file of {package}: {str(error).rstrip('.')}.",
            f"Open it in {package} and save it again, or export it as CSV.",
        ) from error
