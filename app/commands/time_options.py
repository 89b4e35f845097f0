"""The options that give an outcome its time."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace

from hfsdr_core.errors import InputError
from hfsdr_core.evaluation.evidence import Evidence
from hfsdr_core.schema.durations import parse_duration
from hfsdr_core.schema.spelling import find_name
from hfsdr_core.tables.patients.start_date import day_of
from hfsdr_core.tables.plan import EVER, Plan

_NONE = "none"


def add_time_options(parser: ArgumentParser) -> None:
    """Add the horizon, and the columns that say how long each patient was followed."""
    group = parser.add_argument_group("risk within a time")
    for option, metavar, explanation in (
        ("--within", "10y|6m|30d|ever", "the horizon; ever is the plain yes/no outcome"),
        ("--time", "COL", "follow-up beside a yes/no target; its unit from the header or --unit"),
        ("--start", "COL|DATE", "the date of prediction; a date such as 2015-01-31 is everyone's"),
        ("--until", "DATE", "the records end that day; without a last contact, follow-up does too"),
        ("--last-seen", "COL", "the last contact, with a target that is a date"),
        (
            "--competing",
            "COL[=V,..]",
            "death from another cause: yes/no, a date, a status; or none",
        ),
    ):
        group.add_argument(option, metavar=metavar, help=explanation)


def with_time(plan: Plan, names: Sequence[str], args: Namespace) -> Plan:
    """Return the plan with whatever the options say of time. `names` are the table's headers."""
    if args.time and args.last_seen:
        raise InputError(
            "--time and --last-seen are two ways to give the follow-up.", "Use only one of them."
        )
    if args.within is not None:
        within = args.within.strip().lower()
        if within != EVER:
            parse_duration(within)
        plan = replace(plan, within=within)
    if args.time is not None or args.last_seen is not None:
        plan = replace(
            plan, time=_column(args.time, names), last_seen=_column(args.last_seen, names)
        )
    if args.start is not None:
        plan = replace(plan, start=_column(args.start, names))
    if args.until is not None:
        day_of(args.until)
        plan = replace(plan, until=args.until)
    if (text := args.competing) is not None:
        whole = find_name(text, names) is not None or "=" not in text
        column, _, values = (text, "", "") if whole else text.rpartition("=")
        stated = tuple(values.split(",")) if values else None
        plan = replace(plan, competing=_column(column, names), competing_values=stated)
    return plan


def follow_up_json(evidence: Evidence) -> dict[str, float] | None:
    """Return the `follow_up` that the commands print, or None if there is no horizon."""
    follow_up = evidence.characteristics.follow_up
    keys = ("within_days", "events", "competing", "censored", "followed", "observed_risk")
    return {key: getattr(follow_up, key) for key in keys} if follow_up else None


def _column(text: str | None, names: Sequence[str]) -> str | None:
    """Return the column that is named, or an empty name for the word "none"."""
    return "" if text and text.lower() == _NONE and find_name(text, names) is None else text
