"""The files of a folder or a zip, which are read where they lie and never unpacked to disk."""

import gzip
import hashlib
import lzma
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, cast

from hfsdr_core.errors import InputError
from hfsdr_core.formats import limits
from hfsdr_core.language import tr
from hfsdr_core.progress import Progress

CSV_FILES, JSON_LINES = (".csv", ".tsv", ".txt"), (".ndjson", ".jsonl")
JSON_FILES = (".json", *JSON_LINES)
RECORD_FILES = (*CSV_FILES, *JSON_FILES)

# What the readers of zip and gzip raise on a damaged file.
_DAMAGE = zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, NotImplementedError
_DEEPEST_FOLDER = 3  # an export lies at most this far down, and a home folder is not searched
_SMALL_ZIP = 100_000_000  # unpacked bytes, below which no packing is too tight
_USUAL_PACKING = 15  # gzip does not state a large file's size, and progress needs a guess


@dataclass(frozen=True, eq=False)
class Member:
    """One file of an archive."""

    path: PurePosixPath  # within the archive
    size: int
    changed: object  # differs once the file has been written to
    open: Callable[[], IO[bytes]]

    @property
    def name(self) -> str:
        """Return its name in lower case, as it is once unpacked."""
        return self.path.name.lower().removesuffix(".gz")

    @property
    def is_gzipped(self) -> bool:
        return self.path.suffix.lower() == ".gz"

    @property
    def length(self) -> int:
        """Return about how many bytes it gives."""
        return self.size * (_USUAL_PACKING if self.is_gzipped else 1)


class _Gunzipped(gzip.GzipFile):
    """A gzipped member, which is held to the limit for a zip as it is read."""

    def __init__(self, member: Member, packed: IO[bytes]) -> None:
        super().__init__(fileobj=packed, mode="rb")
        self._member = member

    def read(self, size: int | None = -1) -> bytes:
        _check_packing(self._member.path.name, self._member.size, self.tell())
        return super().read(size)


@dataclass(frozen=True, eq=False)
class Archive:
    """A folder, a zip, or a file that stands alone."""

    path: Path
    members: tuple[Member, ...]  # by name, without hidden files

    @property
    def signature(self) -> tuple[object, ...]:
        """Return what is equal for two looks at an archive only if it has not changed."""
        return self.path, *((each.path, each.size, each.changed) for each in self.members)

    def ending_in(self, *suffixes: str) -> list[Member]:
        return [each for each in self.members if each.name.endswith(suffixes)]

    @contextmanager
    def reading(self, member: Member) -> Iterator[IO[bytes]]:
        """Open a member, and explain any damage that is met in it."""
        try:
            with member.open() as file:
                yield cast(IO[bytes], _Gunzipped(member, file)) if member.is_gzipped else file
        except _DAMAGE as error:
            raise self.damaged(member) from error

    def damaged(self, member: Member) -> InputError:
        return InputError(
            tr(
                "In {archive}, {file:quoted} is damaged or cut short.",
                archive=self.path.name,
                file=member.path.name,
            ),
            tr("Export it again."),
        )


def is_archive(path: Path) -> bool:
    """Tell whether a path is a folder, a zip, or JSON that holds health records by itself."""
    if path.suffix.lower() in JSON_FILES and path.is_file():
        with path.open("rb") as file:
            return b'"resourceType"' in file.read(100_000)
    return path.is_dir() or (path.suffix.lower() == ".zip" and path.is_file())


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    """Open a folder, a zip or a single file. One that is past a limit is refused unread."""
    if path.is_dir():
        yield _archive(path, _files_under(path))
    elif path.suffix.lower() == ".zip":
        try:
            packed = zipfile.ZipFile(path)
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            cause = tr("{file} is damaged or cut short.", file=path.name)
            raise InputError(cause, tr("Export it again.")) from error
        with packed:
            yield _archive(path, _files_in(path, packed))
    else:
        yield _archive(path, iter([_file(path, path.parent)]))


def sha256_of(path: Path, progress: Progress | None = None) -> str:
    """Return the SHA-256 of a file, or of the records in a folder."""
    return digest_of(path, "sha256", progress).hex()


def digest_of(path: Path, algorithm: str, progress: Progress | None = None) -> bytes:
    """Return one of `hashlib`'s digests of a file, or of the records in a folder."""
    digest, progress = hashlib.new(algorithm), progress or Progress()
    if path.is_dir():
        with open_archive(path) as archive:
            for each in archive.ending_in(*RECORD_FILES):
                digest.update(digest_of(path / each.path, algorithm, progress).hex().encode())
    else:
        with path.open("rb") as file:
            while block := file.read(1 << 22):
                progress.check()
                digest.update(block)
    return digest.digest()


def _archive(path: Path, found: Iterator[Member]) -> Archive:
    members = list(islice(found, limits.MOST_ARCHIVED_FILES + 1))
    if len(members) > limits.MOST_ARCHIVED_FILES:
        cause = tr(
            "{file} is past the limit of {limit} files.",
            file=path.name,
            limit=limits.MOST_ARCHIVED_FILES,
        )
        raise InputError(cause, tr("Export the records in bulk, as NDJSON or CSV."))
    copies = {f"{each.path}.gz" for each in members}  # of files that have been unpacked
    shown = (each for each in members if not any(map(_is_hidden, each.path.parts)))
    shown = (each for each in shown if str(each.path) not in copies)
    return Archive(path, tuple(sorted(shown, key=lambda each: each.path)))


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "__MACOSX")) and name != ".."


def _files_under(folder: Path) -> Iterator[Member]:
    for place, folders, names in os.walk(folder):
        if len(Path(place).relative_to(folder).parts) >= _DEEPEST_FOLDER:
            folders.clear()
        paths = (Path(place, name) for name in names)
        yield from (_file(path, folder) for path in paths if path.is_file())


def _file(path: Path, folder: Path) -> Member:
    status, name = path.stat(), PurePosixPath(path.relative_to(folder).as_posix())
    return Member(name, status.st_size, status.st_mtime_ns, lambda: path.open("rb"))


def _files_in(path: Path, packed: zipfile.ZipFile) -> Iterator[Member]:
    entries = [entry for entry in packed.infolist() if not entry.is_dir()]
    _check_packing(path.name, path.stat().st_size, sum(entry.file_size for entry in entries))
    if any(entry.flag_bits & 1 for entry in entries):
        cause = tr("{file} is locked with a password.", file=path.name)
        raise InputError(cause, tr("Unpack it and open the folder."))
    for entry in entries:
        name = PurePosixPath(entry.filename.replace("\\", "/"))
        yield Member(name, entry.file_size, entry.CRC, partial(packed.open, entry))


def _check_packing(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(_SMALL_ZIP, limits.TIGHTEST_PACKING * packed):
        cause = tr(
            "{file} is past the limit for a zip: it would unpack to over {limit} times its size.",
            file=name,
            limit=limits.TIGHTEST_PACKING,
        )
        raise InputError(cause, tr("If you trust it, unpack it and open the folder."))
