"""What the analyst has said about a table. Whatever is left unsaid, the audit decides safely."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from hfsdr_core.schema.columns import Kind


class Use(StrEnum):
    OFFER = "offer"  # the study may choose it, whatever the audit advises
    FORCE = "force"  # every model must keep it
    OUT = "out"
    TOO_LATE = "too late"  # not known at the time of prediction
    PATIENT = "patient"  # it says which rows are one patient's


class Repeats(StrEnum):
    AUTO = "auto"
    KEEP = "keep"
    REMOVE = "remove"  # every row whose inputs and outcome equal an earlier row's


@dataclass(frozen=True)
class Choice:
    """The analyst's word on one column; None leaves it to the audit."""

    use: Use | None = None
    kind: Kind | None = None
    label: str | None = None
    unit: str | None = None  # empty for no unit, and so no range of possible values
    decimal: str | None = None
    words: Mapping[str, str] | None = None  # confirmed words for a category's codes


@dataclass(frozen=True)
class Plan:
    """Where only one of `positive` and `negative` is given, it implies the other."""

    target: str | None = None
    positive: tuple[str, ...] | None = None
    negative: tuple[str, ...] | None = None
    repeats: Repeats = Repeats.AUTO
    choices: Mapping[str, Choice] = field(default_factory=dict)

    def choice(self, column: str) -> Choice:
        return self.choices.get(column, Choice())

    def choosing(self, column: str, **changes: Any) -> "Plan":
        """This plan, with fields of one column's `Choice` changed."""
        choice = replace(self.choice(column), **changes)
        return replace(self, choices={**self.choices, column: choice})
