"""What the guidelines say of a patient whatever their score, as `guidelines.toml` has it."""

import tomllib
from functools import cache

import msgspec
from msgspec import Struct, field

from hfsdr_core.arrays import Flags
from hfsdr_core.model.equations.inputs import Columns
from hfsdr_core.model.equations.rules import Conditional, Grade, Span, all_hold
from resources.bundled import EQUATIONS


class Rule(Conditional, frozen=True):
    """A finding that has a grade of its own."""

    topic: str
    grade: Grade
    finding: str  # a sentence
    says: str = ""  # what follows from it, where the grade's own sentence would not be true
    source: str = ""  # the guideline in brief; empty for a rule of HFSDR's own
    either: dict[str, Span] = field(default_factory=dict)
    unless: dict[str, Span] = field(default_factory=dict)

    @property
    def reads(self) -> tuple[str, ...]:
        return (*self.when, *self.either, *self.unless)

    def applies(self, columns: Columns) -> Flags:
        flags = all_hold(self.when, columns)
        if self.either:
            first, *others = (span.holds(columns[name]) for name, span in self.either.items())
            for each in others:
                first |= each
            flags &= first
        return flags & ~all_hold(self.unless, columns) if self.unless else flags


class Guideline(Struct, frozen=True, forbid_unknown_fields=True):
    rules: tuple[Rule, ...]
    source: str = ""
    title: str = ""


@cache
def guidelines() -> dict[str, Guideline]:
    """Return every set of rules by its name."""
    described = tomllib.loads((EQUATIONS / "guidelines.toml").read_text(encoding="utf-8"))
    for guideline in described["guidelines"].values():
        for rule in guideline["rules"]:
            rule["finding"] = described["findings"][rule["finding"]]
            rule["source"] = guideline.get("source", "")
    return msgspec.convert(described["guidelines"], dict[str, Guideline])
