"""Writing a file so that it is either whole or untouched."""

import errno
import os
import secrets
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hfsdr_core.errors import InputError

_ABANDONED_AFTER_SECONDS = 3600


def check_destination(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any long work, a path that is an input or cannot be written."""
    with _explained(path):
        if path.is_dir():
            raise InputError(f"{path} is a folder.", "Give the name of a file to write.")
        if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
            raise InputError(
                f"{path.name} is one of the inputs, and inputs are never overwritten.",
                "Choose another name for the output.",
            )
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not an ordinary file.", "Choose another name.")
        probe = _beside(path)
        probe.touch()
        probe.unlink()


@contextmanager
def atomic_write(path: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield a temporary path to write; it replaces `path` only if the block ends well."""
    check_destination(path, inputs)
    target = path.resolve()
    temporary = _beside(target)
    _sweep(target.parent)
    with _explained(path):
        try:
            # A file that was kept private stays private.
            temporary.touch(target.stat().st_mode & 0o777 | 0o200 if target.exists() else 0o666)
            yield temporary
            with temporary.open("rb+") as written:
                os.fsync(written.fileno())
            temporary.replace(target)
        finally:
            with suppress(OSError):
                temporary.unlink(missing_ok=True)


def _beside(path: Path) -> Path:
    return path.with_name(f".hfsdr-{secrets.token_hex(4)}.part")


def _sweep(folder: Path) -> None:
    """Remove what a killed process left half written, as it may hold patients' rows."""
    for leftover in folder.glob(f".hfsdr-{'[0-9a-f]' * 8}.part"):
        with suppress(OSError):
            if time.time() - leftover.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                leftover.unlink()


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if isinstance(error, FileNotFoundError):
            cause, remedy = "its folder does not exist", "Create the folder or choose another."
        elif isinstance(error, PermissionError):
            cause = "permission was denied"
            remedy = "Close it if another program such as Excel has it open, or save elsewhere."
        elif error.errno == errno.ENOSPC:
            cause, remedy = "the disk is full", "Free some space or save elsewhere."
        else:
            cause, remedy = (error.strerror or str(error)).lower(), "Save it elsewhere."
        raise InputError(f"{path} could not be written: {cause}.", remedy) from error
