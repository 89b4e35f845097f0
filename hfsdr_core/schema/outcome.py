"""The outcome: which column it is, which of its values mean disease, and by when."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Timing:
    """The columns that say how long each patient was followed, and how that ended."""

    time: str | None = None  # the length of follow-up
    unit: str | None = None  # of `time`: a key of `durations.DAYS_IN`
    start: str | None = None  # when the prediction is made: a date, or a time on `time`'s clock
    event_date: str | None = None  # the outcome's own column, if that holds dates
    last_seen: str | None = None
    competing: str | None = None  # death from another cause; empty if the analyst said none
    competing_values: tuple[str, ...] = ()  # those that mean it; none for a date or a yes/no
    # When the event came, as a date or a length of time, where `time` may run on after it.
    event_time: str | None = None
    event_unit: str | None = None  # of `event_time`; None for dates
    until: str | None = None  # the ISO date on which the records end

    @property
    def later_columns(self) -> tuple[str | None, ...]:
        """Return the columns that are filled in only after the prediction."""
        return self.time, self.event_date, self.event_time, self.last_seen, self.competing


@dataclass(frozen=True)
class Outcome:
    """An outcome whose column holds dates has no values: any date is an event."""

    column: str
    positive: tuple[str, ...]
    negative: tuple[str, ...]
    within_days: int | None = None  # the horizon
    # None if follow-up is not recorded. With no horizon, the outcome is "at any time in it".
    timing: Timing | None = None

    @property
    def columns(self) -> tuple[str, ...]:
        """Return the columns that told what became of the patients."""
        names = self.column, *(self.timing or Timing()).later_columns
        return tuple(dict.fromkeys(name for name in names if name))
