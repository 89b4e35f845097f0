"""The studies that the app keeps without being asked, one for each table."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from hfsdr_core.errors import InputError
from hfsdr_core.folders import data_folder
from hfsdr_core.formats.archive import sha256_of
from hfsdr_core.study.saved import SUFFIX
from hfsdr_core.study.saved.contents import SavedStudy
from hfsdr_core.study.saved.file import load_study, save_study

# A kept study is named PLACE-SHEET-CONTENT, by a digest of each.
_DIGITS = 12


def keep_study(study: SavedStudy) -> None:
    """Keep a study in place of any earlier one of the same file and sheet."""
    folder, table = _folder(), study.table
    stem = f"{_place(Path(table.path))}-{_digest(table.sheet or '')}"
    path = folder / f"{stem}-{table.sha256[:_DIGITS]}{SUFFIX}"
    with suppress(OSError):  # Saving says what is wrong.
        folder.mkdir(parents=True, exist_ok=True)
    save_study(study, path)
    _remove(older for older in folder.glob(f"{stem}-*{SUFFIX}") if older != path)


def kept_study(path: Path, sheet: str | None = None) -> SavedStudy | None:
    """Return the latest study of the file at this path, or else of one with the same content."""
    of_sheet = "*" if sheet is None else _digest(sheet)
    for pattern in _patterns(path, of_sheet):
        for kept in sorted(_folder().glob(pattern), key=os.path.getmtime, reverse=True):
            # One that is damaged must not stand between the analyst and the table.
            with suppress(InputError):
                return load_study(kept)
    return None


def _patterns(path: Path, sheet: str) -> Iterator[str]:
    if path.exists() and _folder().is_dir():
        yield f"{_place(path)}-{sheet}-*{SUFFIX}"
        with suppress(OSError):
            content = sha256_of(path)[:_DIGITS] if path.is_file() or path.is_dir() else ""
            yield f"*-{sheet}-{content}{SUFFIX}"


def _remove(paths: Iterator[Path]) -> None:
    for path in paths:
        with suppress(OSError):
            path.unlink()


def _folder() -> Path:
    return data_folder() / "studies"


def _place(path: Path) -> str:
    return _digest(os.path.normcase(path.resolve()))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:_DIGITS]
