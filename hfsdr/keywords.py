"""Keywords as the options of a command, so that each is declared and checked in one place.

No command line is built. Each keyword goes through its own option's type and choices.
"""

from argparse import Action, ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from hfsdr_core.errors import InputError
from hfsdr_core.language import tr


def options_from(
    configure: Callable[[ArgumentParser], None], keywords: Mapping[str, object]
) -> Namespace:
    """Return every option that `configure` declares: as a keyword gives it, or else its default."""
    parser = ArgumentParser(add_help=False)
    configure(parser)
    # argparse has no public way to list a parser's options, or the defaults that stand alone.
    options = {
        spelling.lstrip("-").replace("-", "_"): option
        for option in parser._actions
        for spelling in option.option_strings
    }
    values = parser._defaults | {option.dest: option.default for option in options.values()}
    for name, given in keywords.items():
        if name not in options:
            raise _unknown(name, options)
        if given is not None and given is not False:
            values[options[name].dest] = _value(name, options[name], given)
    return Namespace(**values)


def _unknown(name: str, known: Iterable[str]) -> InputError:
    remedy = tr("The keywords are the command's options, with _ in place of -.")
    if near := get_close_matches(name, known, 1):
        remedy = tr("Did you mean {name}?", name=near[0])
    return InputError(tr("There is no keyword {name:quoted}.", name=name), remedy)


def _value(name: str, option: Action, given: object) -> Any:
    """Return what the option would hold. A list repeats it if it can be, and else is joined."""
    if option.nargs == 0 and given is True:
        return option.const
    if isinstance(given, Mapping):
        given = [f"{key}={_text(name, each)}" for key, each in given.items()]
    if isinstance(option.default, list):
        values = given if isinstance(given, list | tuple) else [given]
        return [_checked(name, option, _text(name, each)) for each in values]
    return _checked(name, option, _text(name, given))


def _text(name: str, given: object) -> str:
    if isinstance(given, list | tuple):
        return ",".join(_text(name, each) for each in given)
    if getattr(given, "ndim", 0):
        raise InputError(
            tr("The keyword {name} cannot take a data frame or an array.", name=name),
            tr("Give a list of values, or the path of a file."),
        )
    return str(given)


def _checked(name: str, option: Action, text: str) -> Any:
    value = option.type(text) if callable(option.type) else text
    if option.nargs == 0 or (option.choices and value not in option.choices):
        allowed = list(map(str, option.choices or (True, False)))
        raise InputError(
            tr("The keyword {name} cannot be {value:quoted}.", name=name, value=text),
            tr("Its values are {values}.", values=allowed),
        )
    return value
