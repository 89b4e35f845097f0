"""Where a model came from: it was trained, published or recalibrated."""

from dataclasses import dataclass

import msgspec

from hfsdr_core.model.record import StudyRecord
from hfsdr_core.tables.source import Source


class Trained(msgspec.Struct, frozen=True, tag="trained"):
    """A model that a study made from a clinic's table."""

    source: Source
    study: StudyRecord


class Published(msgspec.Struct, frozen=True, tag="published"):
    """An equation from the literature."""

    equation: str  # its name after "eq:"


@dataclass(frozen=True)
class Gap:
    """An input that many of the patients lacked."""

    column: str
    share_missing: float


class Recalibrated(msgspec.Struct, frozen=True, tag="recalibrated"):
    """Another model, with its risks brought to the size that they have in other patients."""

    source: Source
    original_name: str
    original_version: str
    development: Trained | Published  # of the first model, however many came between
    gaps: tuple[Gap, ...] = ()


Provenance = Trained | Published | Recalibrated
