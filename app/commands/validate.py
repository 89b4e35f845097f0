"""`hfsdr validate`: a model's figures on other patients, and its recalibration to them."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from app.commands.accept_option import add_accept_option
from app.commands.cohort_options import add_cohort_options, open_folder, with_cohort
from app.commands.model_options import (
    add_file_options,
    add_model_options,
    matches_from,
    split_pair,
    warn_if_useless,
)
from app.commands.table_options import add_outcome_values
from app.commands.time_options import add_time_options, follow_up_json, with_time
from app.console import console_progress, print_json, print_questions
from hfsdr_core.errors import InputError
from hfsdr_core.evaluation import summary
from hfsdr_core.file_kinds import FileKind
from hfsdr_core.files import check_destination
from hfsdr_core.language import listed, quoted
from hfsdr_core.model.file import load_model, save_model
from hfsdr_core.model.model import Model
from hfsdr_core.questions import Unanswered, still_open
from hfsdr_core.schema.dates import DateOrder
from hfsdr_core.schema.spelling import find_name
from hfsdr_core.scoring.lists.open_list import joined_sheets
from hfsdr_core.scoring.matching.answers import with_date_order
from hfsdr_core.tables.outcome.timed_outcome import TimedOutcome
from hfsdr_core.tables.plan import Plan, Use
from hfsdr_core.tables.prepare import Prepared
from hfsdr_core.tables.reader import Table, read_table
from hfsdr_core.validation.independence import read_earlier
from hfsdr_core.validation.outcome import propose_outcome
from hfsdr_core.validation.patients import table_finder
from hfsdr_core.validation.shift import ShiftKind
from hfsdr_core.validation.table import choose_patients, preparation_notes
from hfsdr_core.validation.validate import Validation, recalibrate, validate, validate_except


def configure(parser: ArgumentParser) -> None:
    add_model_options(parser)
    add = parser.add_argument
    add("table", type=Path, metavar="TABLE", help="other patients, with their outcomes")
    add("--target", metavar="COL", help="the outcome, if it is not named as it was in training")
    add_outcome_values(parser)
    add_time_options(parser)
    add_cohort_options(parser)
    add_file_options(parser)
    add("--patient", metavar="COL", help="the column that says who each row is, for --visit")
    add("--date-order", action="append", default=[], metavar="[COL=]ORDER", help="dmy, mdy or ymd")
    add(
        "--except",
        dest="earlier",
        action="append",
        default=[],
        type=Path,
        metavar="TABLE",
        help="leave out its patients; repeat it for more",
    )
    add_accept_option(parser)
    add("--record", type=Path, metavar="NEW_MODEL", help="save a copy that keeps this validation")
    add("--recalibrate", type=Path, metavar="NEW_MODEL", help="also save a recalibrated model")
    add("--json", action="store_true", help="print the result as one JSON object")


def run(args: Namespace) -> None:
    inputs = [args.model, args.table, *args.earlier]
    outputs = list(filter(None, [args.record, args.recalibrate]))
    for at, path in enumerate(outputs):
        check_destination(path, [*inputs, *outputs[:at]], FileKind.MODEL)
    model = load_model(args.model)
    open_folder(args)
    table = read_table(
        args.table,
        sheet=args.sheet,
        encoding=args.encoding,
        wanted=[args.target or model.card.outcome.column],
        joined=[*args.join, *joined_sheets(model)],
    )
    prepared = choose_patients(model, table, _plan(table, args))
    for path in outputs:
        check_destination(path, prepared.paths)
    table, outcome = prepared.table, _outcome(model, prepared)
    matches = matches_from(table_finder(model, table), args)
    for order in (text for text in args.date_order if text in tuple(DateOrder)):
        matches = with_date_order(model, matches, DateOrder(order))
    if args.earlier:
        earlier = [read_earlier(path, table) for path in args.earlier]
        validation = validate_except(
            model, table, prepared.plan, matches, earlier, console_progress()
        )
    else:
        progress = console_progress()
        validation = validate(model, table, outcome, matches, progress, plan=prepared.plan)
    new = recalibrate(validation) if args.recalibrate else None
    # Any rows that these hold are those that the original was saved with.
    if args.record:
        save_model(validation.validated_model, args.record, inputs=inputs, allow_rows=True)
    if new:
        save_model(new, args.recalibrate, inputs=inputs, allow_rows=True)

    print_questions(
        still_open((*validation.findings, *preparation_notes(prepared)), prepared.plan.accepted)
    )
    if args.json:
        warn_if_useless(validation.evidence)
        print_json(_as_json(validation, new))
        return
    print(_describe(validation))
    if new:
        print(f"\nSaved {args.recalibrate}. {summary.calibration_words(new.card.evidence)}")


def _plan(table: Table, args: Namespace) -> Plan:
    plan = with_time(
        Plan(args.target, args.positive, args.negative, accepted=tuple(args.accept)),
        table.names,
        args,
    )
    for name, unit in (split_pair(pair, table.names) for pair in args.unit):
        plan = plan.choosing(name, unit=unit)
    pairs = (text for text in args.date_order if text not in tuple(DateOrder))
    for name, order in (split_pair(pair, table.names) for pair in pairs):
        if order not in tuple(DateOrder):
            raise InputError(f"--date-order {order} is not understood.", "Write dmy, mdy or ymd.")
        plan = plan.choosing(table.column(name).name, date_order=DateOrder(order))
    if args.patient:
        plan = plan.choosing(table.column(args.patient).name, use=Use.PATIENT)
    return with_cohort(plan, table, args)


def _outcome(model: Model, prepared: Prepared) -> TimedOutcome:
    table, trained = prepared.table, model.card.outcome.column
    if prepared.asked.target is None and find_name(trained, table.names) is None:
        raise InputError(
            f"{table.path.name} has no column {quoted(trained)}, the model's outcome."
            if trained
            else "An equation does not know which column is the outcome.",
            f"Name the outcome with --target. The columns are {listed(table.names, 30)}.",
        )
    if prepared.asked.target:
        table.column(prepared.asked.target)
    outcome = propose_outcome(model, table, prepared.plan)
    if outcome.outcome is None:
        raise Unanswered(outcome.findings[0])
    return outcome


def _describe(validation: Validation) -> str:
    own, evidence = validation.model.card.own_evidence, validation.evidence
    here = summary.figures(evidence, evidence.threshold)
    before = [each.value for each in summary.figures(own, evidence.threshold)] if own else []
    lines = [*summary.plain_summary(evidence, evidence.threshold), ""]
    lines.append(f"{'':<28}{'Here':>8}  {'95% interval':<20}{'Before' if own else '':>8}".rstrip())
    for now, then in zip(here, before or [""] * len(here), strict=True):
        lines.append(f"{now.name:<28}{now.value:>8}  {now.interval:<20}{then:>8}".rstrip())
    if validation.model.equation:
        return "\n".join(lines)
    changed = [shift for shift in validation.shifts if shift.change is not ShiftKind.SIMILAR]
    lines.append("\nInputs that differ from training" if changed else "\nNo input has shifted.")
    for shift in changed:
        moved = f". Here {shift.after}; before {shift.before}" if shift.after else ""
        lines.append(f"  {shift.label}: {shift.change}{moved}")
    return "\n".join(lines)


def _as_json(validation: Validation, new: Model | None) -> dict[str, object]:
    evidence, flow = validation.evidence, validation.cohort.flow
    result: dict[str, object] = {
        "rows": evidence.rows,
        "without_outcome": flow.without_outcome,
        "duplicates_removed": flow.duplicates_removed,
        "ineligible": validation.ineligible,
        "follow_up": follow_up_json(evidence),
        "same_table": not evidence.unseen,
        "independence": evidence.design.independence,
        "estimate": summary.estimate_json(evidence, evidence.threshold),
        "shifts": [asdict(shift) for shift in validation.shifts],
        "findings": [
            {"code": f.code, "column": f.column, "message": f.message} for f in validation.findings
        ],
    }
    if new:
        estimate = summary.estimate_json(new.card.evidence, new.card.threshold)
        result["recalibrated"] = {"version": new.version, "estimate": estimate}
    return result
