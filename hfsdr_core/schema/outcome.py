"""The outcome: which column it is, and which of its values mean disease."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Outcome:
    column: str
    positive: tuple[str, ...]
    negative: tuple[str, ...]
