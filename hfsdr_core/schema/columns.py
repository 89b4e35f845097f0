"""What a column is: its kind and, for one that a model can use, its meaning."""

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    IDENTIFIER = "identifier"
    DATE = "date"
    TEXT = "text"


@dataclass(frozen=True)
class Level:
    """One value of a category."""

    value: str  # as the table spells it
    label: str = ""  # words for a code, once they are confirmed

    @property
    def shown(self) -> str:
        return self.label or self.value


@dataclass(frozen=True)
class Measurement:
    """A number or a category that a model can take as an input.

    In arrays a number is its value in `unit`, a category is its index in `levels`, and a
    missing value is NaN.
    """

    name: str  # the header as written
    kind: Kind
    label: str = ""  # readable words, where they are known
    quantity: str | None = None  # a key of the clinical vocabulary
    unit: str | None = None
    possible: tuple[float, float] | None = None  # a reading outside this cannot be true
    levels: tuple[Level, ...] = ()
    missing_codes: tuple[float, ...] = ()  # numbers that stand for "not measured"

    @property
    def shown(self) -> str:
        words = " ".join(self.name.replace("_", " ").split()) or self.name
        # Capitals that the header has are meant, as in eGFR.
        return self.label or (words.capitalize() if words.islower() and len(words) > 3 else words)
