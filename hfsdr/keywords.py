"""A call's keywords as the choices that its command takes, so that each is described once."""

from argparse import Action, ArgumentParser, Namespace
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from typing import Any

from hfsdr_core.errors import InputError
from hfsdr_core.language import tr


def choices_from(
    describe: Callable[[ArgumentParser], None], keywords: Mapping[str, object]
) -> Namespace:
    """Return every choice that `describe` declares: as a keyword gives it, or else its default."""
    declared = ArgumentParser(add_help=False)
    describe(declared)
    options = {
        spelling.lstrip("-").replace("-", "_"): option
        for option in declared._actions
        for spelling in option.option_strings
    }
    choices = declared._defaults | {option.dest: option.default for option in options.values()}
    for name, value in keywords.items():
        if name not in options:
            near = get_close_matches(name, options, 1)
            raise InputError(
                tr("There is no keyword {name:quoted}.", name=name),
                tr("Did you mean {name}?", name=near[0])
                if near
                else tr("The keywords are the command's options, with _ in place of -."),
            )
        if value is not None and value is not False:
            choices[options[name].dest] = _value(name, options[name], value)
    return Namespace(**choices)


def _value(name: str, option: Action, given: object) -> Any:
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
