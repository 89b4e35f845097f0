"""What the audit has to say."""

from dataclasses import dataclass
from enum import StrEnum


class Weight(StrEnum):
    """How much a finding matters."""

    STOP = "stop"  # no model can be trained until it is settled
    CAUTION = "caution"
    NOTE = "note"


@dataclass(frozen=True)
class Finding:
    """One thing that the audit has to say about a table or a column."""

    column: str | None  # None if it concerns the whole table
    cause: str
    weight: Weight = Weight.NOTE
    remedy: str = ""
    option: str = ""  # what settles or overrides it on the command line

    @property
    def message(self) -> str:
        return f"{self.cause} {self.remedy}".strip()

    @property
    def rank(self) -> int:
        """Return a key that sorts stops first, then cautions, then notes."""
        return list(Weight).index(self.weight)
