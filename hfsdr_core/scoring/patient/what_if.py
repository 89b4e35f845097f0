"""What stopping smoking, a statin or a lower pressure would do to a risk, going by the trials.

An equation's own terms are associations, so no new value is ever put into it. The hazard ratios of
the changes are multiplied, as in LIFE-CVD2: treated risk = 1 - (1 - risk) ^ ratio.
"""

import math
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from hfsdr_core.arrays import Floats
from hfsdr_core.language import marked, tr
from hfsdr_core.model.equations.inputs import INPUTS
from hfsdr_core.scoring.patient.figures import range_text, risk_text
from hfsdr_core.scoring.patient.result import Result
from hfsdr_core.scoring.review.facts import NON_HDL_OVER_LDL

LOWEST_PRESSURE = 130  # mmHg; the gain from going lower is disputed
# Each hazard ratio, and the ends of its 95% interval.
_PER_MMOL_OF_LDL = np.array([0.78, 0.76, 0.80])
_PER_10_MMHG = np.array([0.80, 0.77, 0.83])
_ON_STOPPING = np.array([0.60, 0.49, 0.76])  # the interval is that of Duncan 2019


class Change(StrEnum):
    """What a patient can change. Each value is the name that `predict --if` knows it by."""

    SMOKING = "smoker"
    STATIN = "statin"
    PRESSURE = "sbp"


class Statin(StrEnum):
    MODERATE = "moderate"
    HIGH = "high"


_LDL_LOWERED = {Statin.MODERATE: 0.3, Statin.HIGH: 0.5}  # the floors of ACC/AHA's two classes
_SOURCES = {
    Change.SMOKING: marked(
        "Stopping smoking: a hazard ratio of 0.60, from people who were observed, and from no "
        "trial (LIFE-CVD2; Duncan 2019)."
    ),
    Change.STATIN: marked(
        "A statin: 0.78 for each mmol/L of LDL cholesterol (CTT 2010), which a moderate one lowers "
        "by 30% and a strong one by 50%."
    ),
    Change.PRESSURE: marked(
        "Blood pressure: 0.80 for each 10 mmHg, down to 130 and no further (Ettehad 2016)."
    ),
}


@dataclass(frozen=True)
class WhatIf:
    """The changes that are being thought about."""

    changes: frozenset[Change] = field(default_factory=frozenset)
    statin: Statin = Statin.MODERATE
    sbp: float = LOWEST_PRESSURE

    def words(self, change: Change) -> str:
        if change is Change.PRESSURE:
            return tr("Bring blood pressure down to {sbp:.0f}", sbp=self.sbp)
        if change is Change.SMOKING:
            return tr("Stop smoking")
        if self.statin is Statin.HIGH:
            return tr("Take a strong cholesterol tablet (a statin)")
        return tr("Take a cholesterol tablet (a statin)")


NO_CHANGE = WhatIf()


@dataclass(frozen=True)
class Benefit:
    """A risk after some changes, with the range that the studies leave open."""

    before: float
    after: float
    best: float
    worst: float
    counted: tuple[Change, ...]  # those of the changes that apply to this patient

    @property
    def spared(self) -> int:
        """Count the figures of a hundred that are filled before, and not after."""
        return round(100 * self.before) - round(100 * self.after)

    @property
    def cut(self) -> float:
        """Return the share of the risk that is taken away."""
        return 1 - self.after / self.before


def why_no_benefit(result: Result) -> str:
    """Say why no change can be worked out for this result, if that is so."""
    if result.model.equation is None:
        return tr("What treatment would do is shown only for the published equations.")
    return "" if result.is_scored else tr("There is no risk to work from.")


def why_not(result: Result, change: Change) -> str:
    """Say why a change earns this patient no credit, or nothing if it applies."""
    if why := why_no_benefit(result):
        return why
    if change is Change.SMOKING:
        return "" if _value(result, "smoker") == 1 else tr("The patient is not known to smoke.")
    if change is Change.PRESSURE:
        if _value(result, "sbp") > LOWEST_PRESSURE:
            return ""
        return tr("The systolic pressure is not known to be above {sbp}.", sbp=LOWEST_PRESSURE)
    if _value(result, "statin") == 1:
        return tr("The patient already takes a statin.")
    if result.model.equation and not result.model.equation.is_of_arteries:
        return tr("Statins have not been shown to prevent heart failure.")
    return "" if _ldl(result) > 0 else tr("What a statin would do depends on the cholesterol.")


def open_to(result: Result) -> list[Change]:
    return [each for each in Change if not why_not(result, each)]


def benefit(result: Result, what_if: WhatIf) -> Benefit:
    """Return a scored patient's risk after those of the changes that apply to them."""
    counted = tuple(each for each in open_to(result) if each in what_if.changes)
    ratios = math.prod((_ratios(result, what_if, each) for each in counted), start=np.ones(3))
    risks = np.where(ratios < 1, 1 - (1 - result.risk) ** ratios, result.risk)
    after, best, worst = risks.tolist()
    return Benefit(result.risk, after, best, worst, counted)


def summary(result: Result, found: Benefit) -> str:
    """Return what the changes would do, for a clinician."""
    if result.is_overruled:
        return tr(
            "The risk would be about {cut:.0%} lower. No figures are shown, as the score "
            "may understate this patient's risk.",
            cut=found.cut,
        )
    return tr(
        "The risk would go from {before} to {after} (the studies allow {range}).",
        before=risk_text(found.before, *result.limits),
        after=risk_text(found.after),
        range=range_text(found.best, found.worst),
    )


def sources(result: Result, found: Benefit) -> list[str]:
    """Return where the figures come from, and what they take for granted."""
    sentences = [tr(_SOURCES[each]) for each in found.counted]
    equation = result.model.equation
    if Change.STATIN in found.counted and equation:
        if math.isnan(_value(result, "ldl")):
            sentences.append(tr("The LDL is estimated, at {ldl:.1f} mmol/L.", ldl=_ldl(result)))
        if math.isnan(_value(result, "statin")):
            sentences.append(tr("It is assumed that no statin is taken yet."))
        if "heart failure" in equation.events:
            sentences.append(tr("This risk includes heart failure, so a statin may do less."))
    last = tr(
        "The trials lasted about five years, so a longer gain is an extrapolation. These "
        "figures do not say what should be done."
    )
    return [*sentences, last] if sentences else []


def _ratios(result: Result, what_if: WhatIf, change: Change) -> Floats:
    if change is Change.STATIN:
        return _PER_MMOL_OF_LDL ** (_LDL_LOWERED[what_if.statin] * _ldl(result))
    if change is Change.PRESSURE:
        fall = max(_value(result, "sbp") - max(what_if.sbp, LOWEST_PRESSURE), 0)
        return _PER_10_MMHG ** (fall / 10)
    return _ON_STOPPING


def _ldl(result: Result) -> float:
    """Return the LDL in mmol/L: as measured, or else from the total and a known or typical HDL."""
    ldl, total, hdl = (_value(result, name) for name in ("ldl", "total_cholesterol", "hdl"))
    estimated = total - (INPUTS["hdl"].stand_in if math.isnan(hdl) else hdl) - NON_HDL_OVER_LDL
    return estimated if math.isnan(ldl) else ldl


def _value(result: Result, name: str) -> float:
    every = (*result.readings, *result.beside)
    found = (
        each.value for each in every if each.needed.measurement.name == name and not each.blocks
    )
    return next(found, math.nan)
