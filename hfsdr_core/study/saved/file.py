"""The study file: JSON that a person can read, written whole or not at all."""

import json
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

import msgspec

from hfsdr_core.errors import InputError
from hfsdr_core.files import atomic_write, system_reason
from hfsdr_core.formats import limits
from hfsdr_core.language import quoted, shortened
from hfsdr_core.study.saved import SUFFIX, is_study_file
from hfsdr_core.study.saved.contents import FORMAT, FORMAT_VERSION, SavedStudy
from hfsdr_core.study.saved.format_1 import upgrade_format_1

_MOST_BYTES = 20_000_000


def check_study_name(path: Path) -> None:
    """Refuse a name by which the file would not be known for a study."""
    if not is_study_file(path):
        raise InputError(f"{path.name} is no name for a study.", f"End the name in {SUFFIX}.")


def save_study(study: SavedStudy, path: Path, inputs: Iterable[Path] = ()) -> None:
    """Write a study. Files in its folder are named from there, so that they can move together."""
    check_study_name(path)
    folder = path.absolute().parent

    def from_here(name: str) -> str:
        return Path(name).relative_to(folder).as_posix() if folder in Path(name).parents else name

    written = msgspec.to_builtins(_with_paths(study, from_here))
    written |= {part: _without_nulls(written[part]) for part in ("table", "plan", "columns")}
    text = json.dumps(written, indent=1, ensure_ascii=False)
    with atomic_write(path, inputs) as temporary:
        temporary.write_text(text + "\n", encoding="utf-8", errors="backslashreplace")


def load_study(path: Path) -> SavedStudy:
    """Read a study. A file that has gone from its place is looked for beside the study."""
    written = _read(path)
    version = written.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(f"{path.name} was saved by a later HFSDR.", "Install the latest version.")
    try:
        study = msgspec.convert(written, SavedStudy)
        _check_all_read(written, msgspec.to_builtins(study))
        _check_values(study)
    except (msgspec.ValidationError, ValueError, OverflowError) as error:
        raise _damaged(path, str(error)) from error
    except InputError as error:
        raise _damaged(path, error.cause) from error
    if version == 1:
        study = upgrade_format_1(study)
    folder = path.absolute().parent

    def found(name: str) -> str:
        places = folder / name, folder / _file_name(name)
        return str(next((place for place in places if _exists(place)), places[0]))

    return _with_paths(study, found)


def has_moved(study: SavedStudy) -> bool:
    """Return whether the study's table is no longer in its place."""
    return not _exists(Path(study.table.path))


def moved_words(study: SavedStudy) -> str:
    return f"The study's table is no longer at {shortened(study.table.path, 300)}."


def beside_table(study: SavedStudy, table: Path) -> SavedStudy:
    """Return the study with each joined file taken from the table's folder, if that has it."""
    if Path(study.table.path).parent == table.absolute().parent:
        return study

    def moved(name: str) -> str:
        there = table.absolute().with_name(_file_name(name))
        return str(there) if _exists(there) and not there.samefile(table) else name

    return replace(_with_paths(study, moved), table=study.table)


def _read(path: Path) -> dict[str, Any]:
    try:
        if not path.is_file():
            raise InputError(f"There is no file {path}.", "Check its name and folder.")
        if path.stat().st_size > _MOST_BYTES:
            raise limits.past_limit(
                path, _MOST_BYTES, limits.TOO_MANY_BYTES, "Choose a study that HFSDR saved."
            )
        written = json.loads(path.read_bytes(), parse_constant=_no_constant)
    except OSError as error:
        cause = f"{path} could not be read: {system_reason(error)}."
        raise InputError(cause, "Check that you may read it.") from error
    except (ValueError, RecursionError) as error:
        raise _damaged(path, "it is cut short, or is not JSON") from error
    if not isinstance(written, dict) or written.get("format") != FORMAT:
        raise InputError(f"{path.name} is not an HFSDR study.", "Choose a study that HFSDR saved.")
    return written


def _without_nulls(written: Any) -> Any:
    """Leave out what the analyst left to the audit, so that the choices stand out."""
    if isinstance(written, dict):
        return {name: _without_nulls(each) for name, each in written.items() if each is not None}
    return list(map(_without_nulls, written)) if isinstance(written, list | tuple) else written


def _no_constant(name: str) -> None:
    raise ValueError(name)


def _check_all_read(written: Any, read: Any) -> None:
    """Refuse a field that was passed over, as a mistyped choice would silently change the model."""
    if isinstance(written, dict):
        for name, value in written.items():
            if name not in read:
                raise ValueError(f"it has an unknown field {quoted(name)}")
            _check_all_read(value, read[name])
    elif isinstance(written, list):
        for pair in zip(written, read, strict=True):
            _check_all_read(*pair)


def _check_values(study: SavedStudy) -> None:
    plan = study.plan
    periods = [plan.horizon_days, *(join.within_days for join in plan.joins)]
    if not all(days is None or 0 < days < 1e6 for days in periods):
        raise ValueError("a period is not a length of time")
    if any(choice.decimal not in (None, ".", ",") for choice in plan.choices.values()):
        raise ValueError("a decimal mark is neither a point nor a comma")
    if study.model and not 0 <= study.model.threshold <= 1:
        raise ValueError("the threshold is not a risk")
    if study.model and not all(0 <= cost < 1e12 for cost in study.model.costs.values()):
        raise ValueError("a cost is not a price")
    paths = [study.table.path, *(join.path for join in plan.joins)]
    if not _file_name(study.table.path) or any("\0" in name for name in paths):
        raise ValueError("a file has no usable name")


def _damaged(path: Path, why: str) -> InputError:
    return InputError(
        f"The study {path.name} is damaged: {shortened(why, 200).removesuffix('.')}.",
        "Use another copy, or open the table and make the choices again.",
    )


def _with_paths(study: SavedStudy, change: Callable[[str], str]) -> SavedStudy:
    joins = tuple(replace(join, path=join.path and change(join.path)) for join in study.plan.joins)
    return replace(
        study,
        table=replace(study.table, path=change(study.table.path)),
        joined=tuple(replace(each, path=change(each.path)) for each in study.joined),
        plan=replace(study.plan, joins=joins),
    )


def _file_name(path: str) -> str:
    """Return the last part of a path that was written on any system."""
    return PureWindowsPath(path).name


def _exists(path: Path) -> bool:
    try:
        return path.is_file() or path.is_dir()
    except OSError:  # a name that is too long, or a folder that may not be entered
        return False
