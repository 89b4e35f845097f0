"""Writing a file so that it is either whole or untouched."""

import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from hfsdr_core import windows
from hfsdr_core.errors import InputError
from hfsdr_core.file_kinds import FileKind, kind_of
from hfsdr_core.language import marked, tr, translated
from hfsdr_core.scratch import scratch_folder


def check_destination(
    path: Path, inputs: Iterable[Path] = (), kind: FileKind | None = None
) -> None:
    """Refuse, before any long work, a path that is an input or cannot take a file of this kind."""
    with _explained(path):
        if path.is_dir():
            raise InputError(
                tr("{file} is a folder.", file=path), tr("Give the name of a file to write.")
            )
        if path.exists() and any(_is_part_of(path, source) for source in inputs):
            raise InputError(
                tr(
                    "{file} is one of the inputs, and inputs are never overwritten.", file=path.name
                ),
                tr("Choose another name for the output."),
            )
        if path.exists() and not path.is_file():
            raise InputError(
                tr("{file} is not an ordinary file.", file=path), tr("Choose another name.")
            )
        if kind:
            _check_kind(path, kind)
        with scratch_folder(path.parent):
            pass


@contextmanager
def atomic_write(
    path: Path, inputs: Iterable[Path] = (), kind: FileKind | None = None
) -> Iterator[Path]:
    """Yield a temporary path to write; it replaces `path` only if the block ends well.

    A file of another kind is never replaced; naming the `kind` brings that refusal before the work.
    The temporary path's folder is the writer's to use, and is removed afterwards.
    """
    check_destination(path, inputs, kind)
    target = path.resolve()
    with _explained(path), scratch_folder(target.parent) as folder:
        temporary = folder / "output"
        # A file that was kept private stays private.
        temporary.touch(target.stat().st_mode & 0o777 | 0o200 if target.exists() else 0o666)
        if target.exists():
            windows.copy_permissions(target, temporary)
        yield temporary
        _check_kind(path, kind or kind_of(temporary))
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        temporary.replace(target)


def _is_part_of(path: Path, source: Path) -> bool:
    """Tell whether a file is an input, or lies in the folder of an export that is one."""
    return source.exists() and (path.samefile(source) or source.resolve() in path.resolve().parents)


def system_reason(error: OSError) -> str:
    """Return the system's own words for an error, to follow a colon."""
    return (error.strerror or str(error)).lower()


def _check_kind(path: Path, kind: FileKind) -> None:
    if path.exists() and path.stat().st_size and (present := kind_of(path)) is not kind:
        raise InputError(
            tr(
                "{file} is {present}, so it is not replaced with {kind}.",
                file=path.name,
                present=translated(present),
                kind=translated(kind),
            ),
            tr("Choose another name for the output, or remove that file first."),
        )


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if isinstance(error, FileNotFoundError):
            cause = marked("{file} could not be written: its folder does not exist.")
            remedy = tr("Create the folder or choose another.")
        elif isinstance(error, PermissionError):
            cause = marked("{file} could not be written: permission was denied.")
            remedy = tr("Close it if another program such as Excel has it open, or save elsewhere.")
        elif error.errno == errno.ENOSPC:
            cause = marked("{file} could not be written: the disk is full.")
            remedy = tr("Free some space or save elsewhere.")
        else:
            cause = marked("{file} could not be written: {reason}.")
            remedy = tr("Save it elsewhere.")
        raise InputError(tr(cause, file=path, reason=system_reason(error)), remedy) from error
