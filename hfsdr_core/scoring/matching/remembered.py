"""How a list was matched to a model, kept so that the next with the same headers needs no choice.

A file holds the places of columns, units and the words that were mapped, and no row of the list.
"""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from hfsdr_core.errors import InputError
from hfsdr_core.files import atomic_write
from hfsdr_core.folders import data_folder
from hfsdr_core.model.model import Model
from hfsdr_core.schema.columns import Measurement
from hfsdr_core.schema.units import units_of
from hfsdr_core.scoring.matching.match import Match, all_parts
from hfsdr_core.tables.derived.reader import UNUSABLE

_LOG = logging.getLogger(__name__)


@dataclass(frozen=True)
class Remembered:
    """What a nurse chose for one model and one set of headers."""

    matches: tuple[Match, ...]
    naming: tuple[int, ...]  # the recall list's columns


def recall(model: Model, names: Sequence[str]) -> Remembered | None:
    """Return what was kept for this model and these headers, if it is there and whole."""
    try:
        kept = msgspec.json.decode(_path(model, names).read_bytes(), type=Remembered)
        parts = all_parts(model, kept.matches)
    except (OSError, ValueError):
        return None
    places = [*kept.naming, *(match.column or 0 for match in parts.values())]
    sound = all(match.unit in (None, *units_of(part)) for part, match in parts.items())
    return kept if sound and all(0 <= at < len(names) for at in places) else None


def remember(model: Model, names: Sequence[str], choices: Remembered) -> None:
    """Keep the choices. A folder that cannot be written costs them, and nothing else."""
    matches = tuple(map(_for_tomorrow, model.measurements, choices.matches))
    path = _path(model, names)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(path) as temporary:
            temporary.write_bytes(msgspec.json.encode(replace(choices, matches=matches)))
    except (OSError, InputError):
        _LOG.warning("A list's matching could not be kept.")


def _for_tomorrow(measurement: Measurement, match: Match) -> Match:
    """Return the match to remember. A converted column is watched again, as its unit may change."""
    sources = match.derivation.sources if match.derivation else ()
    return replace(
        match,
        confirmed=match.confirmed and match.unit in (None, measurement.unit),
        words=tuple(pair for pair in match.words if pair[1] != UNUSABLE),
        loss_accepted=False,
        sources=tuple(map(_for_tomorrow, sources, match.sources)),
    )


def _path(model: Model, names: Sequence[str]) -> Path:
    key = msgspec.json.encode([model.version, model.measurements, names])
    return data_folder() / "lists" / f"{hashlib.sha256(key).hexdigest()[:32]}.json"
