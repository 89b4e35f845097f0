"""Sentences for people: translated whole, and then filled with their facts.

A blank is written as for `str.format`. A number is shown with its thousands marked and the
language's decimal mark, and a list or tuple as `a, b and c`. `{name:quoted}` is a user's text in
quotation marks, on one line; `{day:long}` is a date with its month's name, and `{when:time}` a
date with the time of day.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date, datetime
from numbers import Integral, Real
from string import Formatter
from typing import TypeVar

from hfsdr_core.catalogues import ENGLISH, catalogue
from hfsdr_core.local_forms import date_and_time, local_figures, long_date

Result = TypeVar("Result")

_usual = threading.local()
_spoken: ContextVar[str | None] = ContextVar("spoken", default=None)


def set_language(code: str) -> None:
    """Choose what this thread writes when nothing says otherwise. Each starts in English."""
    _usual.code = code


def language() -> str:
    """Return the code of the language that is being written."""
    return _spoken.get() or getattr(_usual, "code", ENGLISH)


@contextmanager
def speaking(code: str) -> Iterator[None]:
    """Write in another language for a while, on this thread alone, as for one patient's handout."""
    token = _spoken.set(code)
    try:
        yield
    finally:
        _spoken.reset(token)


def in_this_language(work: Callable[[], Result]) -> Callable[[], Result]:
    """Return work that keeps to the present language, whenever and on whichever thread it runs."""
    code = language()

    def run() -> Result:
        with speaking(code):
            return work()

    return run


def tr(sentence: str, /, **facts: object) -> str:
    """Return a sentence in the user's language, with its blanks filled."""
    return _FILLER.vformat(catalogue(language()).gettext(sentence), (), facts)


def trn(singular: str, plural: str, /, count: int, **facts: object) -> str:
    """Return the form of a sentence that suits `count`, which is also one of its facts."""
    sentence = catalogue(language()).ngettext(singular, plural, int(count))
    return _FILLER.vformat(sentence, (), {"count": count, **facts})


def translated(words: str) -> str:
    """Return a label from a data file in the user's language. A user's own label stays as it is."""
    gettext = catalogue(language()).gettext
    if (whole := gettext(words)) != words:
        return whole
    name, bracket, code = words.partition(" (")  # as in "Anaemia (D64)"
    return gettext(name) + bracket + code


def formatted(value: object, spec: str = "") -> str:
    """Return a number or a date by itself, written as it would be in a sentence."""
    return _FILLER.format_field(value, spec)


def with_minus(number: str) -> str:
    """Return a written number with a true minus sign, as a hyphen is easily overlooked."""
    return number.replace("-", "−")


def marked(sentence: str) -> str:
    """Mark a constant for translators. It goes through `tr` when it is shown."""
    return sentence


def marked_plural(singular: str, plural: str) -> tuple[str, str]:
    """Mark a constant with two forms for translators. It goes through `trn` when it is shown."""
    return singular, plural


def listed(items: Iterable[str], most: int = 6) -> str:
    """Join items for a sentence: `a, b and c`, or `a, b and 7 more`."""
    items = list(items)
    if len(items) > most:
        items = [*items[: most - 1], tr("{count} more", count=len(items) - most + 1)]
    if len(items) < 2:
        return "".join(items)
    return tr("{others} and {last}", others=", ".join(items[:-1]), last=items[-1])


def any_of(items: Iterable[str]) -> str:
    """Join alternatives for a sentence: `a, b or c`."""
    *others, last = items
    return tr("{others} or {last}", others=", ".join(others), last=last) if others else last


def shortened(text: str, longest: int = 60) -> str:
    """Return a user's text on one line, and not too long."""
    text = "".join(char for char in " ".join(text[:500].split()) if char.isprintable())
    return text if len(text) <= longest else text[: longest - 1] + "…"


def quoted(text: str) -> str:
    """Return a user's text in quotation marks."""
    return tr("“{text}”", text=shortened(text))


class _Filler(Formatter):
    def format_field(self, value: object, format_spec: str) -> str:
        if isinstance(value, list | tuple):
            return listed(self.format_field(each, format_spec) for each in value)
        if format_spec == "quoted":
            return quoted(str(value))
        if isinstance(value, datetime) and format_spec == "time":
            return date_and_time(value, language())
        if isinstance(value, date) and format_spec == "long":
            return long_date(value, language())
        text = format(value, format_spec or ("," if isinstance(value, Integral) else ""))
        return local_figures(text, language()) if isinstance(value, Real) else text


_FILLER = _Filler()
