"""Answers that are more than one number: a date of birth for an age, or 140/90 for a pressure."""

import math
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

import numpy as np

from hfsdr_core.language import any_of, formatted, marked
from hfsdr_core.schema.columns import Measurement
from hfsdr_core.schema.formulas import completed_years
from hfsdr_core.schema.spec import PRESSURES, both_pressures
from hfsdr_core.schema.spelling import split_number
from hfsdr_core.schema.units import match_unit, units_of

_LONGEST_DATE = 40


@dataclass(frozen=True)
class Restated:
    """A typed answer as one number in `unit`, or else the problem that prevents it."""

    text: str = ""
    unit: str | None = None
    births: tuple[date, ...] = ()  # that an age came from; two if day and month could be swapped
    problem: str = ""  # a `marked` sentence, with blanks for the `name` and the `dates`

    @property
    def dates(self) -> str:
        spelled = [formatted(each, "long") for each in self.births]
        return any_of(spelled) if spelled else ""


def restate(measurement: Measurement, text: str) -> Restated | None:
    """Return what a date of birth or a pair of pressures gives this measurement, if it is one."""
    units = units_of(measurement)
    if measurement.quantity in PRESSURES and "mmHg" in units and (pair := both_pressures(text)):
        if pair[1] and int(pair[1]) >= int(pair[0]):
            return Restated(
                problem=marked("{name} must have the higher pressure first, as in 140/90.")
            )
        return Restated(pair[PRESSURES.index(measurement.quantity)], "mmHg")
    if measurement.quantity == "age" and "years" in units and _may_be_a_date(measurement, text):
        return _age_from(text, date.today())
    return None


def _may_be_a_date(measurement: Measurement, text: str) -> bool:
    if len(text) > _LONGEST_DATE or sum(map(str.isdigit, text)) < 3:
        return False
    found = split_number(text)
    return found is None or bool(found[1] and not match_unit(measurement, found[1]))  # 4May60


@lru_cache(maxsize=1)
def _age_from(text: str, day: date) -> Restated | None:
    """Read a typed date of birth as an age.

    Which of day and month comes first is never guessed, but seldom changes the age.
    """
    from hfsdr_core.schema import dates  # it brings in Arrow, which a typed age does without

    today = dates.today()
    orders = dates.DateOrder.DAY_FIRST, dates.DateOrder.MONTH_FIRST
    read = (dates.read_date(text, order, latest=today).days[0] for order in orders)
    births = sorted({days for days in read if not math.isnan(days)})
    if not births:
        return None
    days = tuple(date.fromisoformat(dates.date_text(each)) for each in births)
    if days[0] > day:
        return Restated(problem=marked("{name} is a date of birth in the future."))
    ages = set(completed_years(np.array(births), np.full(len(births), today)))
    if len(ages) > 1:
        return Restated(
            births=days, problem=marked("{name} could be {dates}: type the month's name.")
        )
    return Restated(f"{ages.pop():.0f}", "years", days)
