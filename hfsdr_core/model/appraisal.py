"""The answers to the questions that decide whether a clinic adopts a model."""

from dataclasses import dataclass, replace
from enum import StrEnum

from hfsdr_core.evaluation.intervals import Measure
from hfsdr_core.evaluation.rival import Rival
from hfsdr_core.evaluation.site_check import SiteCheck


@dataclass(frozen=True)
class Effect:
    """How the odds change between two values of one input, with the others as they are."""

    column: str
    reference: float  # in the model's unit, or a level's place
    compared: float
    odds_ratio: Measure


@dataclass(frozen=True)
class BorrowedEffect:
    """A measurement that started from a published effect."""

    column: str
    shown: str
    equation: str  # its name after "eq:"


@dataclass(frozen=True)
class Borrowing:
    """What a study took from the published equations, and how far its patients bore that out."""

    effects: tuple[BorrowedEffect, ...]
    chance: float  # that the published effects hold for this outcome at all
    multiple: float  # of their published size, at which they were taken
    for_selection_only: bool = False  # the classifier itself learnt from the patients alone


class WhyOmitted(StrEnum):
    """Why a model could not be compared with a published equation."""

    NO_COLUMN = "no-column"
    MOSTLY_BLANK = "mostly-blank"
    NO_COUNTRY = "no-country"
    UNREADABLE = "unreadable"
    TOO_FEW = "too-few"  # of the patients are within its scope


@dataclass(frozen=True)
class Omission:
    """A published equation that was left out of the comparison."""

    equation: str  # its title; empty if the obstacle holds for all of them
    obstacle: WhyOmitted
    inputs: tuple[str, ...] = ()  # that are absent or blank


@dataclass(frozen=True)
class Appraisal:
    """How a model compares with other scores, where it holds, and what its inputs do."""

    rivals: tuple[Rival, ...] = ()  # those that the analyst named come first
    omissions: tuple[Omission, ...] = ()
    site_check: SiteCheck | None = None
    effects: tuple[Effect, ...] = ()  # of an additive or linear model
    borrowing: Borrowing | None = None
    interacting: tuple[str, ...] = ()  # the inputs whose effects depend on each other

    def recalibrated(self, slope: float) -> "Appraisal":
        """Return what still holds once the log-odds are multiplied by `slope`: the effects."""
        ratios = (each.odds_ratio for each in self.effects)
        scaled = (Measure(each.value**slope, each.low**slope, each.high**slope) for each in ratios)
        pairs = zip(self.effects, scaled, strict=True)
        effects = tuple(replace(each, odds_ratio=new) for each, new in pairs)
        return Appraisal(effects=effects, borrowing=self.borrowing, interacting=self.interacting)
