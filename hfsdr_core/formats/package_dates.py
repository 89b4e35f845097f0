"""Dates in SPSS, Stata and SAS are plain numbers, known only by the format that displays them."""

import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta

Moment = Callable[[float], date | time]

_ORIGIN, _SPSS_ORIGIN = datetime(1960, 1, 1), datetime(1582, 10, 14)


def _days(count: float) -> date:
    return (_ORIGIN + timedelta(days=count)).date()


def _seconds(count: float) -> datetime:
    return _ORIGIN + timedelta(seconds=count)


def _clock(seconds: float) -> time:
    return _seconds(seconds).time()


def _months(count: float) -> date:
    years, month = divmod(int(count), 12)
    return date(_ORIGIN.year + years, month + 1, 1)


def _weeks(count: float) -> date:
    years, week = divmod(int(count), 52)  # Stata's year has 52, the last of them longer.
    return date(_ORIGIN.year + years, 1, 1) + timedelta(weeks=week)


# The first that fits holds. A month or a quarter stands for its first day. SAS has a set of
# formats for each of many languages, such as DEUDFDD.
_MOMENTS: dict[str, dict[str, Moment]] = {
    "Stata": {
        r"%-?t?d.*": _days,
        r"%-?t[cC][Hh]{2}:MM(:SS)?": lambda count: _clock(count / 1000),
        r"%-?t[cC].*": lambda count: _seconds(count / 1000),
        r"%-?tw.*": _weeks,
        r"%-?tm.*": _months,
        r"%-?tq.*": lambda count: _months(3 * count),
        r"%-?th.*": lambda count: _months(6 * count),
    },
    "SAS": {
        "DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|MONYY|YYMON|(WEEK|WORD)DAT[EX]|JULIAN"
        "|MINGUO|NENGO|(E|B|IS)8601DA|NLDATE[A-Z]*|[A-Z]{3}DF(DD|DE|MY|WDX|WKX)": _days,
        "DATETIME|(DATE|MDY)AMPM|DT(DATE|MONYY|WKDATX|YYQC)|(E|B|IS)8601D[NTXZ]|NLDATM[A-Z]*"
        "|[A-Z]{3}DFDT": _seconds,
        "TIME(AMPM)?|HHMM|TOD|(E|B|IS)8601TM": _clock,
    },
    "SPSS": {
        "[AEJS]?DATE|MOYR|QYR|WKYR": lambda count: (_SPSS_ORIGIN + timedelta(seconds=count)).date(),
        "DATETIME|YMDHMS": lambda count: _SPSS_ORIGIN + timedelta(seconds=count),
        "D?TIME": _clock,
    },
}


def as_displayed(values: list[object], package: str, display_format: str) -> list[object]:
    """Return the values as dates or times, if their format shows them so."""
    fitting = (
        moment
        for names, moment in _MOMENTS[package].items()
        if re.fullmatch(rf"({names})[\d.]*", display_format)
    )
    if (moment := next(fitting, None)) is None:
        return values

    def converted(value: object) -> object:
        try:
            return moment(value) if isinstance(value, int | float) else value
        except (OverflowError, ValueError):  # No date is so far off: it is a code, or a slip.
            return value

    moments = {value: converted(value) for value in set(values)}
    return list(map(moments.__getitem__, values))
