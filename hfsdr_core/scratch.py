"""The hidden folder in which an output is written, and its removal after a killed run.

It lies beside the output, because patients' rows do not belong in a shared folder. Its owner holds
a lock in it, which the system releases however the process ends.
"""

import secrets
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hfsdr_core import windows

_LOCK = "in-use"
_WITHOUT_LOCK_SECONDS = 3600  # a folder with no lock is about to get one, unless it is this old


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Yield a new hidden folder in `parent`, having removed any that a killed process left."""
    for leftover in parent.glob(f".hfsdr-{'[0-9a-z_]' * 8}*"):
        with suppress(OSError):
            if leftover.suffix in ("", ".part") and _is_abandoned(leftover):
                _remove(leftover)
    folder = parent / f".hfsdr-{secrets.token_hex(4)}.part"
    folder.mkdir()
    windows.hide(folder)
    try:
        with (folder / _LOCK).open("wb", buffering=0) as lock:
            # Where the disk has no locks, the file stays empty and only age marks the folder.
            with suppress(OSError):
                _take_lock(lock.fileno())
                lock.write(b"HFSDR is writing here.")
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _is_abandoned(leftover: Path) -> bool:
    lock = leftover / _LOCK
    if not (lock.is_file() and lock.stat().st_size):
        return time.time() - leftover.stat().st_mtime > _WITHOUT_LOCK_SECONDS
    with lock.open("rb+") as file:
        _take_lock(file.fileno())
    return True


def _remove(leftover: Path) -> None:
    if leftover.is_dir():
        shutil.rmtree(leftover)
    else:
        leftover.unlink()


def _take_lock(descriptor: int) -> None:
    """Lock the open file until it is closed, or raise OSError if another has locked it."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
