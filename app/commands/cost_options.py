"""The options that give the costs of tests and the true prevalence."""

import argparse
import math
from dataclasses import replace

from hfsdr_core.errors import InputError
from hfsdr_core.language import listed, quoted
from hfsdr_core.schema.costs import USUAL_COSTS_WORDS, really_given
from hfsdr_core.schema.spelling import find_name, parse_number
from hfsdr_core.study.settings import Settings
from hfsdr_core.tables.cohort import Cohort


def add_cost_options(parser: argparse.ArgumentParser) -> None:
    """Add `--cost` and `--prevalence`."""
    add, price = parser.add_argument, f"the price of a measurement; otherwise {USUAL_COSTS_WORDS}"
    add("--cost", action="append", default=[], metavar="COL=N", help=price)
    add("--prevalence", metavar="P", help="the true prevalence, if this is a case-control sample")


def with_cost_options(settings: Settings, args: argparse.Namespace, cohort: Cohort) -> Settings:
    """Return the settings, changed by whichever of the two options are given."""
    costs = dict(settings.costs) | dict(_cost(text, cohort) for text in args.cost)
    prevalence = settings.prevalence if args.prevalence is None else _share(args.prevalence)
    return replace(settings, costs=tuple(costs.items()), prevalence=prevalence)


def _share(text: str) -> float:
    number, sign, _ = text.partition("%")
    share = parse_number(number.strip()) / (100 if sign else 1)
    if not 0 < share < 1:
        raise InputError(f"--prevalence cannot be {quoted(text)}.", "Give a share: 0.05, or 5%.")
    return share


def _cost(text: str, cohort: Cohort) -> tuple[str, float]:
    column, _, typed = text.rpartition("=")
    if not column or math.isnan(cost := parse_number(typed.strip())):
        raise InputError(f"--cost cannot be {quoted(text)}.", "Write it like glucose=12.5.")
    given = really_given(cohort.measurements, cohort.derivations)
    priced = list(dict.fromkeys(each.name for each in (*cohort.measurements, *given)))
    names = [*priced, *(name for name, _ in cohort.flow.columns_left_out if name not in priced)]
    if (place := find_name(column, names)) is None:
        cause = f"--cost names {quoted(column)}, which is no measurement of this table."
        raise InputError(cause, f"Choose from {listed(priced, most=20)}.")
    return names[place], cost
