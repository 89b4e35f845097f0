"""Finds the messages that must be translated: all that a nurse or a patient can meet."""

import ast
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

from jinja2 import Environment
from jinja2.ext import extract_from_ast

ROOT = Path(__file__).parent.parent

Message = str | tuple[str, str]  # a sentence, or its singular and plural

# How many of each call's first arguments are English.
_CALLS = {"tr": 1, "marked": 1, "translated": 1, "trn": 2, "marked_plural": 2}
# The keys of the data files whose values people read. Those of tables stand for all their values.
_WORDED_KEYS = {
    *("condition", "events", "findings", "guideline", "label", "made_for", "names"),
    *("outcome_name", "proviso", "regions", "says", "text", "title", "whom", "words"),
}
# Symbols such as mmol/L are the same in every language, and words such as "years" are not.
_WORDED_UNIT = re.compile("[a-z]{5}|days")


def translated_parts() -> list[tuple[Path, str]]:
    """Return the files that pyproject.toml names, each with its one function or "" for all."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    rule = project["tool"]["hfsdr"]["translation"]
    included, excluded = (list(_matching(rule[key])) for key in ("include", "exclude"))
    return [part for part in dict.fromkeys(included) if part not in excluded]


def messages() -> dict[Message, list[str]]:
    """Return every message to be translated, with the files that have it."""
    found: dict[Message, list[str]] = {}
    for path, function in translated_parts():
        for message in dict.fromkeys(filter(None, messages_in(path, function))):
            found.setdefault(message, []).append(path.relative_to(ROOT).as_posix())
    return found


def messages_in(path: Path, function: str = "") -> Iterator[Message]:
    source = path.read_text(encoding="utf-8")
    if path.suffix != ".py":
        return _in_template(source) if path.suffix == ".html" else _in_data(source)
    module = ast.parse(source)
    functions = {each.name: each for each in module.body if isinstance(each, ast.FunctionDef)}
    return _in_python(functions[function] if function else module)


def _matching(patterns: list[str]) -> Iterator[tuple[Path, str]]:
    for pattern in patterns:
        files, _, function = pattern.partition("::")
        if not (found := sorted(ROOT.glob(files))):
            raise ValueError(f"pyproject.toml names {pattern}, and there is no such file.")
        yield from ((path, function) for path in found)


def _in_python(tree: ast.AST) -> Iterator[Message]:
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    for call in sorted(calls, key=lambda each: (each.lineno, each.col_offset)):
        if isinstance(call.func, ast.Name) and call.func.id in _CALLS:
            english = call.args[: _CALLS[call.func.id]]
            forms = [str(each.value) for each in english if isinstance(each, ast.Constant)]
            if len(forms) == len(english):
                yield _message(forms)


def _in_template(source: str) -> Iterator[Message]:
    for _, name, arguments in extract_from_ast(Environment().parse(source), list(_CALLS)):
        english = (arguments if isinstance(arguments, tuple) else (arguments,))[: _CALLS[name]]
        if all(english):
            yield _message(list(map(str, english)))


def _in_data(source: str) -> Iterator[Message]:
    return _words_under(tomllib.loads(source), is_worded=False)


def _words_under(value: object, is_worded: bool) -> Iterator[str]:
    if isinstance(value, dict):
        for key, each in value.items():
            yield from _words_under(each, is_worded or key in _WORDED_KEYS)
        yield from filter(_WORDED_UNIT.match, (each["name"] for each in value.get("units", ())))
    elif isinstance(value, list):
        for each in value:
            yield from _words_under(each, is_worded)
    elif isinstance(value, str) and is_worded:
        yield value


def _message(forms: list[str]) -> Message:
    return (forms[0], forms[1]) if len(forms) == 2 else forms[0]
