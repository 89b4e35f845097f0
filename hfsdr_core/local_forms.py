"""Numbers and dates as each language writes them. English needs no import of Babel."""

import re
from datetime import date, datetime
from functools import cache
from typing import TYPE_CHECKING

from hfsdr_core.catalogues import ENGLISH

if TYPE_CHECKING:
    from babel import Locale

_territory = ""


def set_territory(code: str) -> None:
    """Follow this country's customs where its language has them: Mexico's decimal point."""
    global _territory
    _territory = code
    local_customs.cache_clear()


@cache
def local_customs(language: str) -> "Locale":
    from babel import Locale, localedata

    here = f"{language}_{_territory}"
    return Locale.parse(here if localedata.exists(here) else language)


def local_figures(text: str, language: str) -> str:
    """Return a number that Python has written, such as `1,250.5%`, with the language's marks."""
    if language == ENGLISH:
        return text
    customs = local_customs(language)
    symbols = customs.number_symbols["latn"]
    text = re.sub("[,.]", lambda mark: symbols["group" if mark[0] == "," else "decimal"], text)
    if not text.endswith("%"):
        return text
    percent = customs.percent_formats[None]
    return f"{percent.prefix[0]}{text[:-1]}{percent.suffix[0]}"


def long_date(day: date, language: str) -> str:
    """Return a day with its month's name, which has one reading in every country."""
    if language == ENGLISH:
        return f"{day.day} {day:%B %Y}"
    from babel.dates import format_date

    return format_date(day, "long", local_customs(language))


def date_and_time(moment: datetime, language: str) -> str:
    if language == ENGLISH:
        return f"{moment:%Y-%m-%d %H:%M}"
    return f"{long_date(moment, language)}, {moment:%H:%M}"


def country_name(code: str, language: str) -> str:
    """Return the name of the country with this three-letter code, or "" if none is known."""
    from babel.core import get_global

    short = get_global("territory_aliases").get(code, [""])[0]
    return local_customs(language).territories.get(short, "")
