"""Everything that a model says about itself. It is stored as the file's manifest."""

from dataclasses import dataclass

import numpy as np

from hfsdr_core.evaluation.evidence import Evidence
from hfsdr_core.model.record import StudyRecord
from hfsdr_core.schema.columns import Measurement
from hfsdr_core.schema.outcome import Outcome
from hfsdr_core.tables.cohort import Source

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


@dataclass(frozen=True)
class Purpose:
    """The analyst's own words. An empty field is shown as not stated."""

    name: str = ""
    outcome: str = ""  # such as "coronary heart disease within 10 years"
    population: str = ""  # which patients it is for
    intended_use: str = ""
    setting: str = ""  # where and when the data were collected


@dataclass(frozen=True)
class Origin:
    """The model that this one was recalibrated from."""

    name: str
    version: str
    source: Source


@dataclass(frozen=True)
class Card:
    purpose: Purpose
    created: str  # ISO date
    app_version: str
    source: Source
    outcome: Outcome
    prevalence: float
    inputs: tuple[Input, ...]
    threshold: float  # a risk at or above this is a positive prediction
    evidence: Evidence
    study: StudyRecord
    origin: Origin | None = None
