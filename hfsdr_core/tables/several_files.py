"""Files that come together, as a practice's tables do: which holds the patients?"""

from collections.abc import Sequence
from pathlib import Path

from hfsdr_core.errors import InputError
from hfsdr_core.formats import limits
from hfsdr_core.formats.archive import CSV_FILES
from hfsdr_core.language import tr
from hfsdr_core.progress import Progress
from hfsdr_core.schema.terms import says
from hfsdr_core.tables.meaning.kinds import is_headed_as
from hfsdr_core.tables.plan import Join
from hfsdr_core.tables.reading.exports.export import is_export
from hfsdr_core.tables.reading.stream import open_table

_TABLES = (*CSV_FILES, ".xlsx", ".xls", ".ods", ".sav", ".dta", ".sas7bdat", ".xpt")


def table_and_joins(paths: Sequence[Path], progress: Progress) -> tuple[Path, tuple[Join, ...]]:
    """Return the table of patients among some files or in a folder, and joins of the others."""
    if len(paths) == 1 and paths[0].is_dir() and not is_export(paths[0]):
        files = (each for each in sorted(paths[0].iterdir()) if each.suffix.lower() in _TABLES)
        paths = [each for each in files if not each.name.startswith((".", "~$"))] or paths
    if len(paths) == 1:
        return paths[0], ()
    if len(paths) > limits.MOST_JOINS + 1:
        cause = tr("{count} files are too many to join.", count=len(paths))
        raise InputError(cause, tr("Open the table of patients, and join those that you need."))
    likeness = {path: _likeness(path, progress) for path in paths}
    first, second = sorted(paths, key=likeness.__getitem__, reverse=True)[:2]
    if likeness[first] == likeness[second]:
        cause = tr(
            "It is not clear whether {one} or {other} is the table of patients.",
            one=first.name,
            other=second.name,
        )
        raise InputError(cause, tr("Open that table alone, and then join the others to it."))
    return first, tuple(Join(str(path.absolute())) for path in sorted(paths) if path != first)


def _likeness(path: Path, progress: Progress) -> tuple[bool, bool]:
    """Tell whether a table says who its patients are, and whether it has one row for each."""
    progress.check()
    with open_table(path, progress=progress) as stream:
        names = stream.names
        keys = [stream.column(at) for at, name in enumerate(names) if says("patient", name)]
        describes = any(says("birth", name) or is_headed_as(name, "age", "sex") for name in names)
        return describes, all(key.different == key.filled for key in keys)
