"""`hfsdr score`: a file of patients in, the same file with risks out."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from app.commands.cohort_options import add_join_options, joins_from
from app.commands.model_options import (
    add_file_options,
    add_model_options,
    matches_from,
    warn_about,
)
from hfsdr_core.errors import InputError
from hfsdr_core.files import check_destination
from hfsdr_core.language import listed, quoted
from hfsdr_core.model.equations.inputs import REGION
from hfsdr_core.model.file import load_model
from hfsdr_core.model.model import Model
from hfsdr_core.progress import Progress
from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.date_order import DateOrder
from hfsdr_core.schema.spelling import find_name
from hfsdr_core.scoring.lists.batch import BatchScorer
from hfsdr_core.scoring.lists.open_list import finder_for, open_list, trained_joins
from hfsdr_core.scoring.matching.column_finder import ColumnFinder
from hfsdr_core.scoring.matching.match import Match, all_parts, rematched, unmatched
from hfsdr_core.scoring.matching.ticked_columns import ticked_columns
from hfsdr_core.scoring.patient.wording import outcome_words
from hfsdr_core.tables.plan import Join
from hfsdr_core.tables.reading.stream import TableStream

_MOST_HINTS = 10


def configure(parser: ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument("table", type=Path, metavar="TABLE", help="the patients, one a row")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help=".csv or .xlsx")
    add_file_options(parser)
    parser.add_argument(
        "--date-order",
        type=lambda text: text.rpartition("=")[2],  # other commands take COL=ORDER
        choices=[str(order) for order in DateOrder],
        help="how the list's dates are written, if they do not show it",
    )
    add_join_options(parser)


def run(args: Namespace) -> None:
    inputs = [args.model, args.table]
    check_destination(args.out, inputs)
    model = load_model(args.model)
    with open_scorer(model, args, inputs) as scorer:
        tally = scorer.save(args.out, Progress(), inputs)
    print(f"Wrote {args.out}, with the risk of {outcome_words(model)}. {tally}", file=sys.stderr)
    warn_about(model)


@contextmanager
def open_scorer(model: Model, args: Namespace, inputs: list[Path]) -> Iterator[BatchScorer]:
    """Open and match the list, and say how afterwards. Any joined file is added to `inputs`."""

    def joins(sheets: Sequence[str], usual: Sequence[Join]) -> tuple[Join, ...]:
        chosen = joins_from(args, args.table, sheets, usual)
        inputs.extend(Path(join.path) for join in chosen if join.path)
        return chosen

    with open_list(
        model, args.table, sheet=args.sheet, encoding=args.encoding, joins=joins
    ) as table:
        finder = finder_for(model, table)
        matches = _with_date_order(model, matches_from(finder, args), args.date_order)
        _check_found(finder, table, matches)
        yield BatchScorer(model, table, matches)
    blanks = [
        f'{each} If it means no, add --map "{each.measurement.name}=:{each.no}".'
        for each in ticked_columns(model, matches, table)[:_MOST_HINTS]
    ]
    for line in (*table.notes, *_what_was_read(model, table, matches), *blanks):
        print(line, file=sys.stderr)


def _with_date_order(model: Model, matches: list[Match], order: str | None) -> list[Match]:
    for part, match in all_parts(model, matches).items() if order else ():
        if part.kind is Kind.DATE:
            matches = rematched(model, matches, part, replace(match, order=DateOrder(order or "")))
    return matches


def _what_was_read(model: Model, table: TableStream, matches: Sequence[Match]) -> list[str]:
    """Return a line on the inputs that were not found by their own names, if there are any."""
    taken = [
        f"{measurement.name} from {listed(map(quoted, headers))}"
        for measurement, match in zip(model.measurements, matches, strict=True)
        if (headers := match.headers(table.names))
        and (match.derivation or find_name(measurement.name, headers) is None)
    ]
    return [f"Took {'; '.join(taken[:30])}."] * bool(taken)


def _check_found(finder: ColumnFinder, table: TableStream, matches: Sequence[Match]) -> None:
    missing = unmatched(finder.model, matches)
    repeated = [each for each in missing if table.header.count(each.name) > 1]
    if not (missing := repeated or missing):
        return
    equation = finder.model.equation
    if equation and not repeated and [each.name for each in missing] == [REGION]:
        raise InputError(
            f"{equation.title} needs a region, and {table.path.name} has no column for it.",
            f"Name a region or a country for every patient, as in {equation.address}:France.",
        )
    derived = (finder.from_sources(each) for each in missing[:3])
    others = [
        f"{way.makes} can also be worked out from {listed(each.name for each in way.answers)}. "
        for match in derived
        if match and (way := match.derivation) and not repeated
    ]
    for join in trained_joins(finder.model):
        if {each.name for each in join.columns} & {each.name for each in missing} and not repeated:
            others.append(f"In training, {quoted(join.name)} was joined: --join FILE. ")
    raise InputError(
        f"{table.path.name} has {'more than one' if repeated else 'no'} column "
        f"{listed((quoted(each.name) for each in missing), 30)}, which the model needs.",
        f'Mend the header, or say which it is with --column "{missing[0].name}=HEADER"; with no '
        f"HEADER it is left blank. {''.join(others)}The columns are {listed(table.names, 30)}.",
    )
