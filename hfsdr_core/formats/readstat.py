"""Reading a file of SPSS, Stata or SAS in a process of its own.

ReadStat is written in C, and a damaged file can crash it or keep it in a loop. Apart from the
program, it can take nothing down with it. The cells come back through a pipe, and touch no disk.
"""

import os
import pickle
import re
import struct
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

ARGUMENT = "--read-statistics-file"  # with which a frozen program starts itself as the reader

# The reader does some megabytes a second, so only one that is stuck runs out of this time.
_PATIENCE_SECONDS, _SLOWEST_BYTES_A_SECOND = 30, 20_000
_NO_CRASH_DIALOG = 0x0003  # Windows' SEM_FAILCRITICALERRORS and SEM_NOGPFAULTERRORBOX
_SPSS_HEADER = 176  # bytes
_CARD = 80  # bytes: SAS's transport files are made of whole punched cards


class Request(NamedTuple):
    path: str
    format_name: str  # as pyreadstat has it
    encoding: str | None
    most_columns: int
    most_cells: int


class Variable(NamedTuple):
    name: str
    title: str
    stored_as: str
    display_format: str
    value_labels: dict[Any, str]
    values: list[Any] | None  # None if the file is past the limits


@dataclass
class Damaged(Exception):
    """The file cannot be read whole."""

    library_says: str = ""
    truncated: bool = False


def read_apart(request: Request) -> list[Variable]:
    """Return the file's variables, as another process reads them."""
    frozen = getattr(sys, "frozen", False)
    # -P keeps a stray module in the folder of the user's files from being run.
    arguments = [ARGUMENT] if frozen else ["-P", __file__]
    patience = _PATIENCE_SECONDS + Path(request.path).stat().st_size / _SLOWEST_BYTES_A_SECOND
    try:
        ended = subprocess.run(
            [sys.executable, *arguments],
            input=pickle.dumps(tuple(request)),
            capture_output=True,
            timeout=patience,
            check=True,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except subprocess.SubprocessError:
        raise Damaged from None  # What the reader wrote may quote a cell.
    variables, damage = pickle.loads(ended.stdout)
    if damage:
        raise Damaged(*damage)
    return [Variable(*each) for each in variables]


def serve() -> None:
    """Be the reader: take one request, and answer it in Python's own types."""
    _crash_quietly()
    # A windowed program has no sys.stdout, and the library may print to its descriptor.
    with os.fdopen(0, "rb") as asked, os.fdopen(os.dup(1), "wb") as answer:
        os.dup2(2, 1)
        request = Request(*pickle.load(asked))
        try:
            pickle.dump(([tuple(each) for each in _read(request)], None), answer)
        except Damaged as damage:
            pickle.dump(([], (damage.library_says, damage.truncated)), answer)
        except Exception as error:  # Damage surfaces as many kinds of error.
            pickle.dump(([], (str(error), False)), answer)


def _crash_quietly() -> None:
    """See that a crash opens no dialog, and leaves no dump of patients' records."""
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.kernel32.SetErrorMode(_NO_CRASH_DIALOG)
    else:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _read(request: Request) -> list[Variable]:
    import pyreadstat

    path, read = Path(request.path), getattr(pyreadstat, f"read_{request.format_name}")
    # Its own conversion knows only the commonest formats, and takes SAS's DTDATE for days.
    options: dict[str, Any] = {"output_format": "dict", "disable_datetime_conversion": True}
    if request.encoding and request.format_name != "por":
        options["encoding"] = request.encoding
    with path.open("rb") as file:
        if request.format_name == "sav":
            _check_labelled_variables(file)
        about = read(file, metadataonly=True, **options)[1]
        names, declared_rows = about.column_names, max(about.number_rows or 0, 0)
        most_rows, values = request.most_cells // max(len(names), 1), {}
        if len(names) <= request.most_columns and declared_rows <= most_rows:
            file.seek(0)
            # Some files do not say how many rows they have.
            values, about = read(file, row_limit=0 if declared_rows else most_rows + 1, **options)
    row_bytes = sum(about.variable_storage_width.values())
    if (about.number_rows or 0) > most_rows:
        values = {}
    elif values and _ends_early(path, request.format_name, row_bytes):
        raise Damaged(truncated=True)
    value_labels = about.variable_value_labels or _catalog_labels(path, about.variable_to_label)
    return [
        Variable(
            name,
            about.column_names_to_labels.get(name) or "",
            about.readstat_variable_types[name],
            about.original_variable_types[name] or "",
            value_labels.get(name, {}),
            values.get(name),
        )
        for name in about.column_names
    ]


def _check_labelled_variables(file: BinaryIO) -> None:
    """Refuse an SPSS file with labels for a variable that it lacks. The reader would drop them."""
    order = "<" if file.read(_SPSS_HEADER)[64] in (2, 3) else ">"

    def numbers(count: int) -> tuple[int, ...]:
        return struct.unpack(f"{order}{count}i", file.read(4 * count))

    variables = 0
    # The dictionary's records of kind 2 are variables, 3 labels, and 4 the labels' variables.
    while (kind := numbers(1)[0]) in (2, 3, 4):
        if kind == 2:
            variables += 1
            _, has_title, missing_values, *_ = numbers(7)
            title = (numbers(1)[0] + 3) // 4 * 4 if has_title else 0
            file.read(title + 8 * abs(missing_values))
        elif kind == 3:
            for _ in range(numbers(1)[0]):
                file.read(file.read(9)[8] // 8 * 8 + 7)
        elif not all(1 <= each <= variables for each in numbers(numbers(1)[0])):
            raise Damaged
    file.seek(0)


def _ends_early(path: Path, format_name: str, row_bytes: int) -> bool:
    """Tell whether a file lacks its end, in the formats whose reader passes over that."""
    if format_name not in ("por", "dta", "xport"):
        return False
    content = path.read_bytes()
    if format_name == "por":
        return not content.rstrip(b"\r\n\x1a\0 ").endswith(b"Z")
    if format_name == "dta":  # Its value labels come last.
        return content.startswith(b"<stata_dta>") and b"</stata_dta>" not in content[-4096:]
    first_row = content.find(b"HEADER RECORD*******OBS") + _CARD
    rows, left_over = divmod(len(content) - first_row, row_bytes)
    counted = re.search(rb"OBSV8 .*! *(\d+) ", content[first_row - _CARD : first_row])
    in_a_row = content[len(content) - left_over :].strip(b" \0")
    return bool(len(content) % _CARD or in_a_row or (counted and rows < int(counted[1][:15])))


def _catalog_labels(path: Path, formats: dict[str, str]) -> dict[str, Any]:
    """Return the value labels that SAS keeps in a catalog beside the table."""
    import pyreadstat

    for catalog in (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")):
        if formats and catalog.is_file():
            with catalog.open("rb") as file:
                sets = pyreadstat.read_sas7bcat(file, output_format="dict")[1].value_labels
            return {name: sets.get(format_name, {}) for name, format_name in formats.items()}
    return {}


if __name__ == "__main__":
    serve()
