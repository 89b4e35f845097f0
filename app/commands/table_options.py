"""The options that say how to read a table, shared by the commands that take one."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from app.commands.accept_option import add_accept_option
from app.commands.cohort_options import add_cohort_options, open_folder, with_cohort
from app.commands.derive_options import add_derive_options, with_derivations
from app.commands.time_options import add_time_options, with_time
from app.console import print_questions
from hfsdr_core.errors import InputError
from hfsdr_core.language import listed, quoted
from hfsdr_core.model.equations.equation import PREFIX
from hfsdr_core.progress import Progress
from hfsdr_core.questions import stop_at_first
from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.dates import DateOrder
from hfsdr_core.schema.ranges import typed_codes, typed_range
from hfsdr_core.schema.spelling import find_name
from hfsdr_core.study.saved import is_study_file
from hfsdr_core.tables.audit import Audit, audit_table
from hfsdr_core.tables.cohort import Cohort
from hfsdr_core.tables.plan import Plan, Repeats, Use
from hfsdr_core.tables.reader import Table, read_table

_MARKS = {"point": ".", "comma": ",", ".": ".", ",": ","}


def add_table_options(parser: ArgumentParser, *, needs_target: bool = True) -> None:
    parser.add_argument(
        "table",
        type=Path,
        metavar="TABLE",
        help="CSV, text, workbook, SPSS, Stata, SAS or ARFF; a folder of records; or a study",
    )
    parser.add_argument("--target", metavar="COL", help="the outcome")
    parser.set_defaults(needs_target=needs_target, against=[], check_by=None, subgroups=[])
    add_outcome_values(parser)
    add_time_options(parser)
    add_cohort_options(parser)
    add_derive_options(parser)
    add = parser.add_argument_group("running a saved study on a new export").add_argument
    add("--table", dest="new_table", type=Path, metavar="NEW", help="in place of the study's own")
    add(
        "--column",
        action="append",
        default=[],
        metavar="OLD=NEW",
        help="a column's new name; leave NEW empty if it has gone",
    )
    add(
        "--forget",
        action="append",
        default=[],
        metavar="COL",
        help="drop its stated unit, values and conditions, if it has changed",
    )
    group = parser.add_argument_group("overriding what the audit decides")
    for option, metavar, explanation in (
        ("--exclude", "COL,..", "keep these columns out"),
        ("--include", "COL,..", "keep these in every model, whatever the audit says"),
        ("--allow", "COL,..", "let the study choose these, whatever the audit says"),
        ("--kind", "COL=KIND", f"one of {', '.join(Kind)}"),
        ("--unit", "COL=UNIT", "the unit that a column is in; leave UNIT empty for none"),
        ("--missing", "COL=N,..", "the numbers that stand for no reading; leave empty for none"),
        ("--range", "COL=LOW:HIGH", "the readings that are possible; others are missing"),
        ("--decimal", "COL=MARK", "a column's decimal mark: point or comma"),
        ("--date-order", "COL=ORDER", "how a column's dates are written: dmy, mdy or ymd"),
        ("--words", "COL=CODE:WORD,..", "what a category's codes mean"),
    ):
        group.add_argument(option, action="append", default=[], metavar=metavar, help=explanation)
    add_accept_option(group)
    group.add_argument("--patient", metavar="COL", help="the column that says who each row is")
    group.add_argument(
        "--repeats", choices=[str(rule) for rule in Repeats], help="what to do with equal rows"
    )
    group.add_argument("--sheet", metavar="NAME", help="the workbook's sheet")
    group.add_argument("--encoding", metavar="NAME", help="a text file's encoding, such as cp1250")


def add_outcome_values(parser: ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add("--positive", type=_values, metavar="V,..", help="the outcome's values that mean disease")
    add("--negative", type=_values, metavar="V,..", help="or those that mean no disease")


def audit_from(
    args: Namespace, *, remove_all_repeats: bool = False, progress: Progress | None = None
) -> Audit:
    progress = progress or Progress()
    plan_of = partial(plan_from, args, remove_all_repeats=remove_all_repeats)
    if is_study_file(args.table):
        from app.commands.study_options import audit_study

        return audit_study(args, plan_of, progress)
    if args.new_table or args.column or args.forget:
        raise InputError(
            "--table, --column and --forget are for a saved study.", "Give one as TABLE."
        )
    if args.needs_target and args.target is None:
        raise InputError("No outcome is named.", "Name its column with --target.")
    open_folder(args)
    table = read_table(
        args.table,
        sheet=args.sheet,
        encoding=args.encoding,
        wanted=[args.target] if args.target else [],
        joined=args.join,
        progress=progress.part(0, 0.5),
    )
    return audit_table(table, plan_of(Plan(), table), progress.part(0.5, 1))


def plan_from(
    args: Namespace, plan: Plan, table: Table, *, remove_all_repeats: bool = False
) -> Plan:
    """Return the plan with what the options say of a table."""
    repeats = Repeats(args.repeats or (Repeats.REMOVE if remove_all_repeats else Repeats.AUTO))
    plan = replace(
        plan,
        target=args.target,
        positive=args.positive,
        negative=args.negative,
        repeats=repeats,
    )
    plan = with_cohort(with_time(plan, table.names, args), table, args)
    return _with_choices(replace(plan, accepted=tuple(args.accept)), table, args)


def cohort_from(
    args: Namespace, *, remove_all_repeats: bool = False, progress: Progress | None = None
) -> Cohort:
    return reported(audit_from(args, remove_all_repeats=remove_all_repeats, progress=progress))


def reported(audit: Audit) -> Cohort:
    """Return an audit's cohort. The findings go to stderr, unless one stops the command."""
    stop_at_first(audit.findings)
    print_questions(audit.findings)
    return audit.cohort()


def _values(text: str) -> tuple[str, ...]:
    return tuple(text.split(","))


def _with_choices(plan: Plan, table: Table, args: Namespace) -> Plan:
    uses = {
        Use.OUT: args.exclude,
        Use.FORCE: args.include,
        Use.OFFER: args.allow,
        Use.PATIENT: [args.patient] if args.patient else [],
        Use.SCORE: [each for each in args.against if not _is_equation(each)],
        Use.GROUP: args.subgroups,
        Use.CHECK: [args.check_by] if args.check_by else [],
    }
    plan = replace(plan, against=tuple(filter(_is_equation, args.against)))
    target = None if plan.target is None else _spelled(table, plan.target)
    for use, lists in uses.items():
        for name in (name for text in lists for name in _columns(table, text)):
            if name == target or plan.choice(name).use not in (None, use):
                raise InputError(
                    f"{quoted(name)} is given two different roles.",
                    "Name it in only one option, of --target, --exclude, --include and the like.",
                )
            plan = plan.choosing(name, use=use)
    for name, kind in _settings(table, "--kind", args.kind, tuple(Kind)):
        plan = plan.choosing(name, kind=Kind(kind))
    for name, mark in _settings(table, "--decimal", args.decimal, tuple(_MARKS)):
        plan = plan.choosing(name, decimal=_MARKS[mark])
    for name, order in _settings(table, "--date-order", args.date_order, tuple(DateOrder)):
        plan = plan.choosing(name, date_order=DateOrder(order))
    for name, unit in _settings(table, "--unit", args.unit):
        plan = plan.choosing(name, unit=unit)
    for name, codes in _settings(table, "--missing", args.missing):
        plan = plan.choosing(name, missing=typed_codes(codes))
    for name, limits in _settings(table, "--range", args.range):
        plan = plan.choosing(name, possible=typed_range(limits))
    for name, words in _settings(table, "--words", args.words):
        pairs = (pair.partition(":") for pair in words.split(","))
        plan = plan.choosing(name, words={code.strip(): word.strip() for code, _, word in pairs})
    return with_derivations(plan, args, partial(_columns, table))


def _is_equation(name: str) -> bool:
    return name.lower().startswith(PREFIX)


def _spelled(table: Table, name: str) -> str:
    """Return a column's own spelling. An unknown name may be that of a joined or derived one."""
    place = find_name(name, table.names)
    return name if place is None else table.names[place]


def _columns(table: Table, text: str) -> Iterator[str]:
    """Yield the columns in a list with commas, though a header may hold commas too."""
    parts = text.split(",")
    while parts:
        spans = range(len(parts), 0, -1)
        end = next((n for n in spans if ",".join(parts[:n]).strip() in table.names), 1)
        name, parts = ",".join(parts[:end]).strip(), parts[end:]
        if name:
            yield _spelled(table, name)


def _settings(
    table: Table, option: str, texts: list[str], allowed: tuple[str, ...] = ()
) -> Iterator[tuple[str, str]]:
    for text in texts:
        name, equals, value = text.rpartition("=")
        if not equals or (allowed and value not in allowed):
            values = f", where the value is one of {listed(allowed)}" if allowed else ""
            raise InputError(f"{option} {text} is not understood.", f"Write COLUMN=value{values}.")
        yield _spelled(table, name), value
