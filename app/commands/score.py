"""`hfsdr score`: a file of patients in, the same file with risks out."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from app.commands.model_options import (
    add_model_options,
    no_such_input,
    split_pair,
    warn_if_useless,
    with_units,
)
from hfsdr_core.errors import InputError
from hfsdr_core.files import check_destination
from hfsdr_core.model.file import load_model
from hfsdr_core.model.model import Model
from hfsdr_core.progress import Progress
from hfsdr_core.schema.spelling import find_name, listed, quoted
from hfsdr_core.scoring.batch import BatchScorer
from hfsdr_core.scoring.matching import Match, check_distinct, match_columns
from hfsdr_core.tables.stream import TableStream, open_table


def configure(parser: ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument("table", type=Path, metavar="TABLE", help="the patients, one a row")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help=".csv or .xlsx")
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="INPUT=HEADER",
        help="take an input from a column of another name; with no HEADER, leave it blank",
    )
    parser.add_argument("--sheet", help="the workbook's sheet")
    parser.add_argument("--encoding", help="of a text file, such as cp1250")


def run(args: Namespace) -> None:
    check_destination(args.out, [args.model, args.table])
    model = load_model(args.model)
    with open_table(args.table, sheet=args.sheet, encoding=args.encoding) as stream:
        matches = with_units(model, _matches(model, stream, args.column), stream.names, args.unit)
        tally = BatchScorer(model, stream, matches).save(args.out, Progress(), [args.model])
    for line in (*stream.notes, f"Wrote {args.out}. {tally}"):
        print(line, file=sys.stderr)
    warn_if_useless(model)


def _matches(model: Model, stream: TableStream, by_hand: Sequence[str]) -> list[Match]:
    inputs = [each.name for each in model.measurements]
    matches = match_columns(model, stream.names, stream.header)
    missing = {place for place, match in enumerate(matches) if match.column is None}
    for pair in by_hand:
        name, header = split_pair(pair, inputs)
        place, column = find_name(name, inputs), find_name(header, stream.names)
        if place is None:
            raise no_such_input(model, name)
        if header and column is None:
            raise _lacking(stream, [header], "Check the name after --column.")
        matches[place] = Match(column if header else None)
        missing.discard(place)
    if missing:
        names = [inputs[place] for place in sorted(missing)]
        option = f'--column "{names[0]}=HEADER"'
        raise _lacking(stream, names, f"The model needs it: add it, or point to it with {option}.")
    check_distinct(model, matches)
    return matches


def _lacking(stream: TableStream, names: Sequence[str], remedy: str) -> InputError:
    repeated = [name for name in names if stream.header.count(name) > 1]
    fault = "more than one column" if repeated else "no column"
    return InputError(
        f"{stream.path.name} has {fault} {listed(map(quoted, repeated or names), 30)}.",
        f"{remedy} The file's columns are {listed(stream.names, 30)}.",
    )
