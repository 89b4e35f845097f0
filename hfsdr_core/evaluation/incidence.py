"""Follow-up in round figures and coarse curves, which can be shown and saved with a model."""

from dataclasses import dataclass

import numpy as np

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.evaluation.censoring import Censoring, efficiency
from hfsdr_core.evaluation.follow_up import Ending
from hfsdr_core.evaluation.intervals import Z
from hfsdr_core.schema.durations import DAYS_IN, whole_days

_POINTS, _MOST_MARKS = 60, 7
_STEPS = (1, 2, 3, 5, 10, 15, 20, 30, 50)


@dataclass(frozen=True)
class Incidence:
    """The share of some patients who had had the event, at even steps from the prediction."""

    days: tuple[int, ...]
    events: tuple[float, ...]
    competing: tuple[float, ...]  # the share who had died first; empty if nobody did
    at_risk: tuple[int, ...]  # the rows still followed at each of `time_marks(days[-1])`
    # The 95% interval of `events` on each of the days. Models before format 3 have none.
    low: tuple[float, ...] = ()
    high: tuple[float, ...] = ()


@dataclass(frozen=True)
class FollowUpSummary:
    """What had become of the rows by the horizon."""

    within_days: int
    events: int
    competing: int
    censored: int
    followed: int  # to the horizon, alive and free of the event
    median_days: int | None  # by the reverse Kaplan-Meier method; None if it is not reached
    grouped_by: tuple[str, ...]  # the columns on which losses were found to depend
    weighted_risk: float  # the risk within those groups, pooled; else the same as the observed
    efficiency: float  # what a row is worth, beside one that could not have been lost
    incidence: Incidence

    @property
    def rows(self) -> int:
        return self.events + self.competing + self.censored + self.followed

    @property
    def observed_risk(self) -> float:
        """Return the Aalen-Johansen estimate of the risk by the horizon."""
        return self.incidence.events[-1]


def summarise_follow_up(censoring: Censoring, patients: Integers | None = None) -> FollowUpSummary:
    """Count how follow-up had ended by the horizon, and trace the incidence up to it."""
    ended = {ending: int(censoring.ended(ending).sum()) for ending in Ending}
    return FollowUpSummary(
        within_days=censoring.horizon,
        events=ended[Ending.EVENT],
        competing=ended[Ending.COMPETING],
        censored=ended[Ending.CENSORED],
        followed=len(censoring.follow_up) - sum(ended.values()),
        median_days=censoring.follow_up.median_days,
        grouped_by=censoring.grouped_by,
        weighted_risk=float(censoring.incidence(np.array([censoring.horizon]))[0]),
        efficiency=efficiency(censoring.ended(Ending.EVENT), censoring.weights),
        incidence=incidence_curve(Censoring(censoring.follow_up, censoring.horizon), patients),
    )


def incidence_curve(censoring: Censoring, patients: Integers | None = None) -> Incidence:
    """Return the cumulative incidence up to the horizon. `patients` says whose each row is."""
    days = np.unique(np.linspace(0, censoring.horizon, _POINTS + 1).round().astype(int))
    events, deaths = (censoring.incidence(days, end) for end in (Ending.EVENT, Ending.COMPETING))
    unit, marks = time_marks(censoring.horizon)
    at_risk = np.append(censoring.follow_up.at_risk, 0)
    variance = censoring.incidence_variance(days) * _design_effect(censoring, patients, events[-1])
    low, high = _band(events, variance)
    return Incidence(
        days=tuple(days.tolist()),
        events=tuple(events.round(7).tolist()),
        competing=tuple(deaths.round(7).tolist()) if deaths.any() else (),
        at_risk=tuple(at_risk.take([whole_days(at, unit) for at in marks], mode="clip").tolist()),
        low=tuple(low.round(5).tolist()),
        high=tuple(high.round(5).tolist()),
    )


def _band(incidence: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """Return 95% limits that are worked out on the log-log scale, and so lie between 0 and 1."""
    free = (1 - incidence).clip(1e-9, 1 - 1e-12)
    stretch = np.exp((Z * np.sqrt(variance) / (free * -np.log(free))).clip(max=20))
    return 1 - free ** (1 / stretch), 1 - free**stretch


def _design_effect(censoring: Censoring, patients: Integers | None, risk: float) -> float:
    """Return how many times larger the variance is because a patient's rows fare alike."""
    if patients is None:
        return 1.0
    pulls = censoring.weights * (censoring.ended(Ending.EVENT) - risk)
    return max(float(np.square(np.bincount(patients, pulls)).sum() / (pulls @ pulls or 1)), 1.0)


def time_marks(days: int) -> tuple[str, range]:
    """Return the unit for an axis that is so many days long, and its round numbers in that unit."""
    unit = "years" if days >= 1000 else "months" if days >= 180 else "days"
    length = int((days + 1) / DAYS_IN[unit] - 1e-9)
    step = next((step for step in _STEPS if length // step < _MOST_MARKS), _STEPS[-1])
    return unit, range(0, length + 1, step)
