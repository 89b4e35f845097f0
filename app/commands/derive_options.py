"""The options that derive columns and recode categories."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import date

from app.commands.word_pairs import word_pairs
from hfsdr_core.errors import InputError
from hfsdr_core.language import listed
from hfsdr_core.schema.derivation import Formula
from hfsdr_core.tables.plan import Plan, Recipe

# Each formula's word on the command line, and what follows it.
_FORMULAS = {
    "age": (Formula.AGE, "BIRTH,DATE"),
    "pressures": (Formula.SYSTOLIC, "COL"),
    "bmi": (Formula.BMI, "HEIGHT,WEIGHT"),
    "egfr": (Formula.EGFR, "CREATININE,AGE,SEX"),
    "items": (Formula.ITEM, "COL"),
}
_USAGE = listed(f"{word}={sources}" for word, (_, sources) in _FORMULAS.items())


def add_derive_options(parser: ArgumentParser) -> None:
    """Add the options that say what the audit cannot tell by itself."""
    group = parser.add_argument_group("deriving columns")
    for option, metavar, explanation in (
        ("--derive", "FORMULA=COL,..", f"beyond what is derived unasked: {_USAGE}"),
        ("--recode", "COL=OLD:NEW,..", "rename categories; one new name for several merges them"),
        ("--blank-is-no", "COL,..", "a blank in these inputs means no, or zero"),
        ("--measured", "COL,..", "offer as an input whether each of these is filled in"),
    ):
        group.add_argument(option, action="append", default=[], metavar=metavar, help=explanation)


def with_derivations(plan: Plan, args: Namespace, columns: Callable[[str], Iterable[str]]) -> Plan:
    """Return the plan with what those options say. `columns` reads a list of names."""
    recipes = (_recipe(text, columns) for text in args.derive)
    plan = replace(plan, recipes=tuple(dict.fromkeys((*plan.recipes, *recipes))))
    for text in args.recode:
        name, _, words = text.partition("=")
        name = next(iter(columns(name)), name)
        renamed = {**(plan.choice(name).renamed or {}), **dict(word_pairs(words, "--recode"))}
        plan = plan.choosing(name, renamed=renamed)
    for field in ("blank_is_no", "measured"):
        for name in (name for text in getattr(args, field) for name in columns(text)):
            if field == "blank_is_no" and name == plan.target:
                plan = replace(plan, blank_is_no=True)
            else:
                plan = plan.choosing(name, **{field: True})
    return plan


def _recipe(text: str, columns: Callable[[str], Iterable[str]]) -> Recipe:
    word, _, names = text.partition("=")
    formula, usage = _FORMULAS.get(word.strip().lower(), (None, ""))
    sources = tuple(columns(names))
    if formula is None or len(sources) != len(usage.split(",")):
        raise InputError(f"--derive {text} is not understood.", f"Write one of {_USAGE}.")
    if formula is Formula.AGE and sources[1][:4].isdigit():
        try:
            return Recipe(formula, sources[:1], on=date.fromisoformat(sources[1]).isoformat())
        except ValueError:
            pass  # It is a column's name.
    return Recipe(formula, sources)
