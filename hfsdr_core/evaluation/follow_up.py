"""How long each row was followed and how that ended, and the estimates that follow from it.

On one day, events and deaths come before losses. A row that is followed to the horizon's own day
has reached it.
"""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers

FEWEST_AT_HORIZON = 10
# Those who reach the horizon stand in for the lost. One may stand for 50 patients at most, and,
# unless most are still followed, for a fortieth of the cohort.
_LEAST_STAYING, _SMALLEST_EFFECTIVE_SIZE, _AMPLE_STAYING = 0.02, 40, 0.5


class Ending(IntEnum):
    """How a row's follow-up ended."""

    CENSORED = 0  # alive and free of the event when last seen
    EVENT = 1
    COMPETING = 2  # died of another cause


@dataclass(frozen=True, eq=False)
class FollowUp:
    """The days that each row was followed, and what ended them."""

    days: Integers  # (rows,) whole days from the prediction, 0 or more
    endings: Integers  # (rows,) of `Ending`

    def __len__(self) -> int:
        return len(self.days)

    def __getitem__(self, rows: Integers | Flags | slice) -> "FollowUp":
        """Return the follow-up of these rows."""
        return FollowUp(self.days[rows], self.endings[rows])

    def ended(self, ending: Ending, horizon: int) -> Flags:
        """Flag the rows that had the event, died first or were lost, by the horizon."""
        last = horizon - 1 if ending is Ending.CENSORED else horizon
        return (self.endings == ending) & (self.days <= last)

    def weights(self, horizon: int, counts: Floats | None = None) -> Floats:
        """Return each row's inverse chance of having stayed under observation; 0 if it was lost.

        Where the rows are a sample, `counts` says how many each stands for.
        """
        staying = self.staying if counts is None else _staying(self._tally(counts))
        known = ~self.ended(Ending.CENSORED, horizon)
        weights = np.zeros(len(self))
        weights[known] = 1 / staying[np.minimum(self.days[known], horizon)]
        return weights

    def expected(self, ending: Ending, horizon: int) -> Floats:
        """Return each row's Nelson-Aalen hazard of this ending, up to its own end or the horizon.

        Added up over some rows, it is the log-rank test's expected count for them.
        """
        lost = ending is Ending.CENSORED
        hazard = (
            _loss_hazard(self.daily) if lost else self.daily[ending] / np.maximum(self.at_risk, 1)
        )
        return np.cumsum(hazard)[np.minimum(self.days, horizon - lost)]

    def reaches(self, horizon: int) -> bool:
        """Tell whether enough rows are followed to the horizon for a risk to be estimated there."""
        return horizon <= self.longest_horizon

    def reached_as(self, horizon: int) -> int:
        """Return the day that counts as the horizon.

        A study that ends at 5 x 365 days, or at 12 x 30, has followed its patients to the end.
        """
        last = int(np.flatnonzero(self.daily[Ending.CENSORED]).max(initial=0))
        return last if 0.985 * horizon <= last < horizon else horizon

    @cached_property
    def longest_horizon(self) -> int:
        """Return the last day that enough rows reach; 0 if there is none."""
        least = np.clip(
            _SMALLEST_EFFECTIVE_SIZE / max(len(self), 1), _LEAST_STAYING, _AMPLE_STAYING
        )
        sound = (self.at_risk >= FEWEST_AT_HORIZON) & (self.staying >= least)
        return max(int(np.count_nonzero(sound)) - 1, 0)

    @cached_property
    def median_days(self) -> int | None:
        """Return the median follow-up by the reverse Kaplan-Meier method, if it is reached."""
        after = np.flatnonzero(np.cumprod(1 - _loss_hazard(self.daily)) <= 0.5)
        return int(after[0]) if len(after) else None

    @cached_property
    def at_risk(self) -> Integers:
        """Return, for each day from 0, the rows that are followed to that day or longer."""
        return np.cumsum(self.daily.sum(axis=0)[::-1])[::-1]

    @cached_property
    def staying(self) -> Floats:
        """Return, for each day, the Kaplan-Meier chance of not having been lost before it."""
        return _staying(self.daily)

    def incidence(self, ending: Ending = Ending.EVENT) -> Floats:
        """Return the Aalen-Johansen cumulative incidence at the end of each day.

        With no competing deaths it is one less the Kaplan-Meier survival.
        """
        return np.cumsum(self.daily[ending] / self.staying) / max(len(self), 1)

    def incidence_variance(self) -> Floats:
        """Return the variance of the event's incidence on each day (Marubini and Valsecchi).

        With no competing deaths it is Greenwood's.
        """
        at_risk, events = np.maximum(self.at_risk, 1.0), self.daily[Ending.EVENT]
        ended, so_far = events + self.daily[Ending.COMPETING], self.incidence()
        free = at_risk / self.staying / max(len(self), 1)  # of any ending, before each day
        greenwood = ended / at_risk / np.maximum(at_risk - ended, 1)
        own = free**2 * events * (at_risk - events) / at_risk**3
        shared = free * events / at_risk**2
        # Each sum over earlier days of a term times what has been added since, multiplied out.
        plain, once, twice = (np.cumsum(greenwood * so_far**power) for power in range(3))
        return np.maximum(
            so_far**2 * plain
            - 2 * so_far * once
            + twice
            + np.cumsum(own)
            - 2 * (so_far * np.cumsum(shared) - np.cumsum(shared * so_far)),
            0,
        )

    @cached_property
    def daily(self) -> Integers:
        """Return the (endings, days) counts of rows whose follow-up ended so on that day."""
        return self._tally(None)

    def _tally(self, counts: Floats | None) -> Integers:
        span = int(self.days.max(initial=0)) + 1
        places = self.endings.astype(int) * span + self.days
        return np.bincount(places, counts, len(Ending) * span).reshape(len(Ending), span)


def _loss_hazard(daily: Integers) -> Floats:
    ended, lost = daily.sum(axis=0), daily[Ending.CENSORED]
    later = np.append(np.cumsum(ended[:0:-1])[::-1], 0)
    return lost / np.maximum(later + lost, 1e-300)


def _staying(daily: Integers) -> Floats:
    return np.concatenate([[1.0], np.cumprod(1 - _loss_hazard(daily))[:-1]])
