"""The options that choose patients and join other tables."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hfsdr_core.errors import InputError
from hfsdr_core.schema.durations import parse_duration
from hfsdr_core.tables.patients.conditions import parse_condition
from hfsdr_core.tables.plan import Join, Plan, Visit
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.records.joins import join_named


def add_cohort_options(parser: ArgumentParser) -> None:
    """Add the options that choose rows, and those of `add_join_options`."""
    add = parser.add_argument_group("choosing patients").add_argument
    add(
        "--where",
        action="append",
        default=[],
        metavar="COL=V,..",
        help="keep the rows that meet this; also != < <= > >=, with a number or an ISO date",
    )
    add("--visit", choices=[str(visit) for visit in Visit], help="which of a patient's rows")
    add_join_options(parser)


def add_join_options(parser: ArgumentParser) -> None:
    """Add --join, and the options that are given once for all joins or once for each."""
    group = parser.add_argument_group("joining other tables")
    for option, metavar, explanation in (
        ("--join", "SHEET|FILE", "add its columns by patient number; FILE:SHEET names both"),
        ("--on", "COL[=THEIRS]", "the column of patient numbers"),
        ("--join-within", "1y|6m|30d|ever", "how old a joined result may be; any age by default"),
        ("--join-date", "COL", "the date of the joined results; leave it empty for none"),
    ):
        group.add_argument(option, action="append", default=[], metavar=metavar, help=explanation)


def with_cohort(plan: Plan, table: Table, args: Namespace) -> Plan:
    """Return the plan with the conditions, the visit and any joins that the options give."""
    conditions = (parse_condition(text, table.names) for text in args.where)
    return replace(
        plan,
        joins=joins_from(args, table.path, table.sheets, plan.joins),
        conditions=tuple(dict.fromkeys((*plan.conditions, *conditions))),
        visit=Visit(args.visit or plan.visit),
    )


def joins_from(
    args: Namespace, path: Path, sheets: Sequence[str], usual: Sequence[Join] = ()
) -> tuple[Join, ...]:
    """Return the joins that the options name for the table at `path`, or else the `usual` ones."""
    joins = [join_named(text, path, sheets) for text in args.join] or list(usual)
    if args.join and len(joins) == len(usual):  # newer files, in place of the usual ones
        joins = [
            replace(new, within_days=old.within_days) for new, old in zip(joins, usual, strict=True)
        ]
    for place, text in _for_each(args.on, "--on", len(joins)):
        on, _, key = text.partition("=")
        joins[place] = replace(joins[place], on=on, key=key or None)
    for place, text in _for_each(args.join_within, "--join-within", len(joins)):
        # No result is older than a lifetime, and unlike None that overrides a model's period.
        days = parse_duration("100y" if text == "ever" else text)
        joins[place] = replace(joins[place], within_days=days)
    for place, text in _for_each(args.join_date, "--join-date", len(joins)):
        joins[place] = replace(joins[place], date=text)
    return tuple(dict.fromkeys(joins))


def _for_each(texts: list[str], option: str, joins: int) -> list[tuple[int, str]]:
    if texts and (not joins or len(texts) not in (1, joins)):
        raise InputError(
            f"{option} does not match the tables that are joined.",
            "Give it once for all of them, or once for each --join.",
        )
    return list(enumerate(texts * joins if len(texts) == 1 else texts))
