"""Values to risks, with the range that blanks leave open, before anything is made of them."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.model.equations.eligibility import Screening
from hfsdr_core.model.model import Model
from hfsdr_core.progress import Progress
from hfsdr_core.scoring.blanks import open_range
from hfsdr_core.scoring.faults import Fault, blocking, find_faults, screen_faults

DECIMALS = 6  # of a written risk


class Status(IntEnum):
    """How well a patient could be scored, from best to worst. The worst that applies counts."""

    OK = 0
    UNUSUAL = 1
    IMPUTED = 2
    NOT_SCORED = 3

    @property
    def word(self) -> str:
        return self.name.lower()


@dataclass(frozen=True, eq=False)
class Estimates:
    """A model's arithmetic for some patients. Every array has a row for each."""

    faults: Integers  # (rows, inputs) of `Fault`
    statuses: Integers
    risks: Floats  # NaN where not scored
    low: Floats  # the range that blanks leave open; the risk itself where there are none
    high: Floats
    surely: Flags  # at or above the threshold, whatever the blanks are
    possibly: Flags
    widest: Integers  # the blank input that moves the risk most, or -1
    too_blank: Flags
    far_outside: Flags  # scored, though a value is unlike any of the model's patients
    thresholds: Floats | float  # NaN where no guideline has one
    screening: Screening | None  # of a published equation, or one recalibrated


def most_blanks(model: Model) -> int:
    return sum(not needed.optional for needed in model.card.inputs) // 2


def estimate(
    model: Model,
    values: Floats,
    states: Integers,
    progress: Progress,
    withheld: Flags | bool = False,
) -> Estimates:
    """Work out the risks of (rows, inputs) values, but none for the `withheld` rows."""
    faults = find_faults(model, values, states)
    screening = screen_faults(model.equation, values, faults) if model.equation else None
    blank = faults == Fault.BLANK.value
    blanks = blank.sum(axis=1, dtype=np.int16)
    too_blank = blanks > most_blanks(model)
    refused = too_blank | blocking(faults).any(axis=1) | withheld
    if screening:
        refused |= ~screening.eligible

    worst = faults.max(axis=1)
    statuses = np.zeros(len(values), dtype=np.int8)
    statuses[worst >= Fault.UNUSUAL.value] = Status.UNUSUAL
    statuses[blanks > 0] = Status.IMPUTED
    statuses[refused] = Status.NOT_SCORED

    risks = np.full(len(values), np.nan)
    scored = np.flatnonzero(~refused) if refused.any() else slice(None)  # which copies nothing
    risks[scored] = model.risks(values[scored], progress)

    low, high, widest = risks.copy(), risks.copy(), np.full(len(values), -1, np.int32)
    imputed = np.flatnonzero(statuses == Status.IMPUTED.value)
    if len(imputed):
        found = open_range(model, values[imputed], blank[imputed], risks[imputed], progress)
        low[imputed], high[imputed], widest[imputed] = found.low, found.high, found.widest

    # Judged as written, so that a file never shows a risk on the wrong side of its prediction.
    thresholds = _thresholds(model, screening)
    surely = low.round(DECIMALS) >= thresholds
    return Estimates(
        faults=faults,
        statuses=statuses,
        risks=risks,
        low=low,
        high=high,
        surely=surely,
        possibly=high.round(DECIMALS) >= thresholds if len(imputed) else surely,
        widest=widest,
        too_blank=too_blank,
        far_outside=(worst == Fault.FAR_OUTSIDE.value) & ~refused,
        thresholds=thresholds,
        screening=screening,
    )


def _thresholds(model: Model, screening: Screening | None) -> Floats | float:
    if screening is None or not model.is_published:
        return model.card.threshold
    known = np.array([*(each.threshold for each in screening.equation.bands), np.nan])
    return known.take(screening.bands)
