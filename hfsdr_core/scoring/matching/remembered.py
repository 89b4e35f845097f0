"""How a list was matched to a model, kept so that the next with the same headers needs no choice.

A file holds the places of columns, units and the words that were mapped, and no row of the list.
"""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np

from hfsdr_core.errors import InputError
from hfsdr_core.files import atomic_write
from hfsdr_core.folders import data_folder
from hfsdr_core.model.model import Model
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.spec import ColumnSpec, State
from hfsdr_core.schema.spelling import category_key, split_number
from hfsdr_core.schema.units import units_of
from hfsdr_core.scoring.matching.answers import Words
from hfsdr_core.scoring.matching.column_finder import ColumnFinder
from hfsdr_core.scoring.matching.match import Match, all_parts, rematched
from hfsdr_core.scoring.matching.working_out import ColumnAt
from hfsdr_core.tables.derived.reader import UNUSABLE
from hfsdr_core.tables.reading.cells import read_cells
from hfsdr_core.tables.reading.column import Column

_LOG = logging.getLogger(__name__)
_KEYED = ("name", "kind", "label", "quantity", "unit", "possible", "levels", "missing_codes")


@dataclass(frozen=True)
class Remembered:
    """What a nurse chose for one model and one set of headers."""

    matches: tuple[Match, ...]
    naming: tuple[int, ...]  # the recall list's columns
    reading_age: float | None = None  # as a `Plan` has it
    start: str | None = None  # likewise: a header, or empty for today


def recall(finder: ColumnFinder, column_at: ColumnAt) -> Remembered | None:
    """Return what was kept for this model and these headers, if today's cells bear it out."""
    model, names = finder.model, finder.names
    try:
        kept = msgspec.json.decode(_path(model, names).read_bytes(), type=Remembered)
        parts = all_parts(model, kept.matches)
    except (OSError, ValueError):
        return None
    places = [*kept.naming, *(match.column or 0 for match in parts.values())]
    sound = all(match.unit in (None, *units_of(part)) for part, match in parts.items())
    if not (sound and all(0 <= at < len(names) for at in places)):
        return None
    matches: Sequence[Match] = kept.matches
    for part, match in parts.items():
        if match.column is not None and not match.derivation:
            checked = _checked(part, match, finder.to_column(part, match.column), column_at)
            matches = matches if checked == match else rematched(model, matches, part, checked)
    return replace(kept, matches=tuple(matches))


def remember(model: Model, names: Sequence[str], choices: Remembered) -> None:
    """Keep the choices for the next list with these headers."""
    keep(_path(model, names), replace(choices, matches=tuple(map(_lasting, choices.matches))))


def keep(path: Path, choices: object) -> None:
    """Write some choices. A folder that cannot be written costs them, and nothing else."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(path) as temporary:
            temporary.write_bytes(msgspec.json.encode(choices))
    except (OSError, InputError):
        _LOG.warning("A list's matching could not be kept.")


def _lasting(match: Match) -> Match:
    """Return a match without what was said of one list's bad rows."""
    return replace(
        match,
        words=tuple(pair for pair in match.words if pair[1] != UNUSABLE),
        loss_accepted=False,
        sources=tuple(map(_lasting, match.sources)),
    )


def _checked(part: Measurement, kept: Match, found: Match, column_at: ColumnAt) -> Match:
    """Return a kept match for today's list. `found` is what its header and cells say alone."""
    assert kept.column is not None
    stated = kept.confirmed or kept.recalled or kept.unit != found.unit
    checked = replace(
        kept,
        confirmed=False,
        recalled=stated and part.kind is Kind.NUMBER,
        order=found.order or kept.order,
    )
    if part.levels and _is_written_otherwise(part, kept.words, column_at(kept.column)):
        return replace(checked, words=found.words)
    return checked


def _is_written_otherwise(part: Measurement, words: Words, column: Column) -> bool:
    """Tell whether today's list has its own way to say what a kept code, letter or blank said.

    A list that has "no" does not mean no by a blank, and one that has F does not mean it by M.
    A word that the model cannot read, such as Ex-smoker, means the same whatever stands beside it.
    """
    spec = ColumnSpec(part, column.decimal)
    doubtful = {
        spec.read(ours)[0]
        for theirs, ours in words
        if spec.read(theirs)[1] is not State.UNKNOWN or split_number(theirs)
    }
    said = {category_key(theirs) for theirs, _ in words}
    values = read_cells(column, spec).values
    alike = np.flatnonzero(np.isin(values, list(doubtful))).tolist()
    return any(column.key(at) not in said for at in alike)


def _path(model: Model, names: Sequence[str]) -> Path:
    # Only these fields count, so that a later release finds the files of an earlier one.
    inputs = [{name: getattr(each, name) for name in _KEYED} for each in model.measurements]
    key = msgspec.json.encode([model.version, inputs, names])
    return data_folder() / "lists" / f"{hashlib.sha256(key).hexdigest()[:32]}.json"
