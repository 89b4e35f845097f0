"""Everything that a model says about itself. It is stored as the file's manifest."""

from dataclasses import dataclass, field

import numpy as np

from hfsdr_core.errors import InputError
from hfsdr_core.evaluation.evidence import Evidence
from hfsdr_core.evaluation.overlap import Sketch
from hfsdr_core.model.appraisal import Appraisal
from hfsdr_core.model.provenance import Provenance, Published, Recalibrated, Trained
from hfsdr_core.model.record import StudyRecord
from hfsdr_core.schema.columns import Measurement
from hfsdr_core.schema.derivation import Derivation
from hfsdr_core.schema.outcome import Outcome
from hfsdr_core.tables.source import Source

QUANTILE_RANKS = np.linspace(0.025, 0.975, 13)  # part of the file's format


@dataclass(frozen=True)
class Input:
    """A measurement that the model needs, and how it was spread in training."""

    measurement: Measurement
    # Numbers: the range rounded outward, and rounded quantiles at QUANTILE_RANKS.
    trained: tuple[float, float] | None = None
    quantiles: tuple[float, ...] = ()
    # Categories: each level's share of the training rows.
    shares: tuple[float, ...] = ()
    optional: bool = False  # whether the model gives a whole answer without it
    nominal: bool = False  # whether the spread is a round figure for adults, as an equation's is

    @property
    def usual(self) -> float:
        """Return a number's median, or the index of the commonest category."""
        if self.measurement.levels:
            return float(np.argmax(self.shares))
        return self.quantiles[len(self.quantiles) // 2]


@dataclass(frozen=True)
class Purpose:
    """The analyst's own words. An empty field is shown as not stated."""

    name: str = ""
    outcome: str = ""  # such as "coronary heart disease within 10 years"
    population: str = ""  # which patients it is for
    intended_use: str = ""
    setting: str = ""  # where and when the data were collected


@dataclass(frozen=True)
class ValidationRecord:
    """How the model did on the patients of another table."""

    source: Source
    created: str  # ISO date
    evidence: Evidence


@dataclass(frozen=True, kw_only=True)
class ModelCard:
    purpose: Purpose
    created: str  # ISO date
    app_version: str
    provenance: Provenance
    outcome: Outcome
    inputs: tuple[Input, ...]
    threshold: float  # a risk at or above this is a positive prediction
    # A published equation has met none of the clinic's patients, so it has neither of these.
    prevalence: float | None = None
    own_evidence: Evidence | None = None
    derivations: tuple[Derivation, ...] = ()  # how inputs are made from other columns
    validations: tuple[ValidationRecord, ...] = ()
    appraisal: Appraisal = field(default_factory=Appraisal)
    sketches: tuple[Sketch, ...] = ()  # by which another table's patients are recognised

    @property
    def measurements_by_name(self) -> dict[str, Measurement]:
        """Return what each input measures, by its column's name."""
        return {each.measurement.name: each.measurement for each in self.inputs}

    @property
    def development(self) -> Trained | Published:
        """Return how the model first came to be, before any recalibration."""
        provenance = self.provenance
        return provenance.development if isinstance(provenance, Recalibrated) else provenance

    @property
    def recalibration(self) -> Recalibrated | None:
        """Return the model's latest recalibration, if it had one."""
        return self.provenance if isinstance(self.provenance, Recalibrated) else None

    @property
    def sources(self) -> tuple[Source, ...]:
        """Return the tables that the model learnt from, the latest first."""
        stages = self.recalibration, self.development
        return tuple(each.source for each in stages if isinstance(each, Recalibrated | Trained))

    @property
    def study(self) -> StudyRecord:
        """Return the account of the study that made the model, which an equation lacks."""
        if isinstance(self.development, Published):
            raise InputError(
                "A published equation comes from no study in HFSDR.", "Choose a trained model."
            )
        return self.development.study

    @property
    def evidence(self) -> Evidence:
        """Return how the model did on unseen patients when it was trained or recalibrated."""
        if self.own_evidence is None:
            raise InputError(
                "A published equation has not been measured on your patients.",
                "Validate it on a table of them.",
            )
        return self.own_evidence
