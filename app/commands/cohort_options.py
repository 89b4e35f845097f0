"""The options that choose patients and join other tables."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace

from hfsdr_core.errors import InputError
from hfsdr_core.language import shortened, tr
from hfsdr_core.progress import Progress
from hfsdr_core.schema.coding.groups import Grouping, Term
from hfsdr_core.schema.durations import parse_duration
from hfsdr_core.tables.patients.conditions import parse_condition
from hfsdr_core.tables.plan import ANY_AGE, EVER, Join, Plan, Visit
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.reading.stream import TableStream
from hfsdr_core.tables.records.joins import join_named, with_own_records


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
    """Add --join, the options that are given once for all joins or once for each, and groups."""
    group = parser.add_argument_group(
        "joining other tables",
        "To say something of one join alone, begin with its name: labs.csv:1y",
    )
    for option, metavar, explanation in (
        ("--join", "SHEET|FILE", "add its columns by patient number; FILE:SHEET names both"),
        ("--on", "COL[=THEIRS]", "the column of patient numbers"),
        ("--join-within", "5y|6m|30d|ever", "how old a joined reading may be; 5y by default"),
        ("--join-date", "COL", "the date of the joined results; leave it empty for none"),
        ("--join-value", "COL", "the joined results, if several columns could be those"),
    ):
        group.add_argument(option, action="append", default=[], metavar=metavar, help=explanation)
    group = parser.add_argument_group("groups of diagnoses and drugs")
    for option, metavar, explanation in (
        ("--group", "NAME=ITEM,..", "codes, prefixes, words or other groups; or one test's names"),
        (
            "--regroup",
            "TERM=GROUP,..",
            "all the groups that a code or phrase is in; empty for none",
        ),
    ):
        group.add_argument(option, action="append", default=[], metavar=metavar, help=explanation)


def with_cohort(plan: Plan, table: Table, args: Namespace) -> Plan:
    """Return the plan with the conditions, the visit, and any joins and groups of the options."""
    conditions = (parse_condition(text, table.names) for text in args.where)
    return replace(
        plan,
        joins=joins_from(args, table, plan.joins),
        grouping=grouping_from(args, plan.grouping),
        conditions=tuple(dict.fromkeys((*plan.conditions, *conditions))),
        visit=Visit(args.visit or plan.visit),
    )


def open_folder(args: Namespace) -> None:
    """Take a folder of plain tables as its table of patients, with the others joined to it."""
    if args.table.is_dir():
        from hfsdr_core.tables.several_files import table_and_joins  # few commands need it

        args.table, joins = table_and_joins([args.table], Progress())
        args.join = [*(join.path for join in joins), *args.join]


def joins_from(
    args: Namespace, table: Table | TableStream, usual: Sequence[Join] = ()
) -> tuple[Join, ...]:
    """Return the joins that the options name for a table, or else the `usual` ones."""
    joins = [join_named(text, table.path, table.sheets) for text in args.join] or list(usual)
    if (
        args.join and len(joins) == len(usual) and not table.standard
    ):  # newer files, in place of the usual ones
        joins = [
            replace(new, within_days=old.within_days, whole_history=old.whole_history)
            for new, old in zip(joins, usual, strict=True)
        ]
    joins = list(with_own_records(joins, table))
    for place, text in _for_each(args.on, "--on", joins):
        on, _, key = text.partition("=")
        joins[place] = replace(joins[place], on=on, key=key or None)
    for place, text in _for_each(args.join_within, "--join-within", joins) if joins else ():
        joins[place] = replace(joins[place], within_days=_days(text))
    for place, text in _for_each(args.join_date, "--join-date", joins):
        joins[place] = replace(joins[place], date=text)
    for place, text in _for_each(args.join_value, "--join-value", joins):
        joins[place] = replace(joins[place], value=text)
    return tuple(dict.fromkeys(joins))


def reading_age_from(args: Namespace) -> float | None:
    """Return how old any reading may be, if that is said once for all."""
    general = [text for text in args.join_within if ":" not in text]
    return _days(general[0]) if len(general) == 1 else None


def _days(text: str) -> float:
    return ANY_AGE if text.strip().lower() == EVER else parse_duration(text)


def grouping_from(args: Namespace, grouping: Grouping) -> Grouping:
    """Return the grouping with the groups and corrections that the options give."""
    for text in args.group:
        name, _, items = (part.strip() for part in text.partition("="))
        if not name or not (listed := _items(items)):
            cause = tr("--group {text} is not understood.", text=shortened(text))
            raise InputError(cause, tr("Write NAME=ITEM,ITEM, as in cvd=I21,I63."))
        grouping = grouping.with_group(name, listed)
    for text in args.regroup:
        term, equals, groups = text.rpartition("=")
        unknown = [name for name in _items(groups) if name not in grouping.names]
        if unknown or not (equals and term.strip()):
            cause = tr("--regroup {text} is not understood.", text=shortened(text))
            remedy = tr(
                "Write TERM=GROUP,GROUP with any of {names}.", names=", ".join(grouping.names)
            )
            raise InputError(cause, remedy)
        grouping = grouping.corrected(Term.of(term).key, _items(groups))
    return grouping


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _for_each(texts: list[str], option: str, joins: Sequence[Join]) -> list[tuple[int, str]]:
    """Return what an option says of each join: by the join's name, once for all, or in turn."""
    named = [
        (place, text.removeprefix(f"{join.name}:"))
        for text in texts
        for place, join in enumerate(joins)
        if text.startswith(f"{join.name}:")
    ]
    rest = [text for text in texts if not text.startswith(tuple(f"{each.name}:" for each in joins))]
    if rest and (not joins or len(rest) not in (1, len(joins))):
        raise InputError(
            tr("{option} does not match the tables that are joined.", option=option),
            tr("Give it once for all of them, or once for each --join."),
        )
    return [*enumerate(rest * len(joins) if len(rest) == 1 else rest), *named]
