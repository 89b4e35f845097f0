"""`hfsdr score`: a file of patients in, the same file with risks out."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from app.commands.accept_option import add_accept_option
from app.commands.cohort_options import (
    add_join_options,
    grouping_from,
    joins_from,
    open_folder,
    reading_age_from,
)
from app.commands.model_options import (
    add_file_options,
    add_model_options,
    matches_from,
    warn_about,
)
from app.console import print_questions
from hfsdr_core.errors import InputError
from hfsdr_core.files import FileKind, check_destination
from hfsdr_core.language import any_of, listed, marked, quoted, shortened, tr
from hfsdr_core.model.file import load_model
from hfsdr_core.model.model import Model
from hfsdr_core.progress import Progress
from hfsdr_core.questions import Severity, Topic, Unanswered
from hfsdr_core.schema.date_order import DateOrder
from hfsdr_core.schema.spelling import find_name
from hfsdr_core.scoring.lists.batch import BatchScorer
from hfsdr_core.scoring.lists.naming import naming_columns
from hfsdr_core.scoring.lists.open_list import open_list
from hfsdr_core.scoring.lists.other_columns import in_local_units
from hfsdr_core.scoring.lists.overview import Overview, Survey
from hfsdr_core.scoring.lists.phrases import what_was_counted
from hfsdr_core.scoring.lists.work_lists import WorkList
from hfsdr_core.scoring.matching.answers import with_date_order
from hfsdr_core.scoring.matching.match import Match
from hfsdr_core.scoring.matching.missing_columns import missing_columns
from hfsdr_core.scoring.patient.wording import outcome_words
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.reading.stream import TableStream

_PRINTED = {each.word: each for each in WorkList if each is not WorkList.GONE}
LIST_COLUMNS = Topic("list-columns", Severity.NOTE, marked("The columns are {names}."))


def configure(parser: ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument(
        "table",
        type=Path,
        metavar="TABLE",
        help="the patients, one a row; or a folder of tables, or of FHIR, OMOP or Synthea",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help=".csv or .xlsx")
    add_file_options(parser)
    parser.add_argument(
        "--date-order",
        type=lambda text: text.rpartition("=")[2],  # other commands take COL=ORDER
        choices=[str(order) for order in DateOrder],
        help="how the list's dates are written, if they do not show it",
    )
    parser.add_argument(
        "--start",
        metavar="COL|DATE",
        help="the date of prediction; by default the visit, or else today",
    )
    parser.add_argument(
        "--work-list",
        action="append",
        default=[],
        metavar="NAME=FILE.pdf",
        help=f"also print one of the lists: {', '.join(_PRINTED)}",
    )
    add_join_options(parser)
    add_accept_option(parser)


def run(args: Namespace) -> None:
    inputs = [args.model, args.table]
    check_destination(args.out, inputs)
    wanted = [_work_list(text, inputs) for text in args.work_list]
    model = load_model(args.model)
    with open_scorer(model, args, inputs) as scorer:
        survey = Survey(scorer) if wanted else None
        tally = scorer.save(args.out, Progress(), inputs, survey.add if survey else None)
    print(f"Wrote {args.out}, with the risk of {outcome_words(model)}. {tally}", file=sys.stderr)
    if survey:
        _print_lists(scorer, survey.overview(), wanted, inputs)
    warn_about(model)


def _work_list(text: str, inputs: Sequence[Path]) -> tuple[WorkList, Path]:
    name, _, file = text.partition("=")
    if name not in _PRINTED or not file.lower().endswith(".pdf"):
        raise InputError(
            tr("--work-list {text} is not understood.", text=shortened(text)),
            tr("Write NAME=FILE.pdf, where NAME is {names}.", names=any_of(_PRINTED)),
        )
    check_destination(Path(file), inputs, FileKind.PDF)
    return _PRINTED[name], Path(file)


def _print_lists(
    scorer: BatchScorer,
    overview: Overview,
    wanted: Sequence[tuple[WorkList, Path]],
    inputs: Sequence[Path],
) -> None:
    from ui.application import ensure_application  # Qt is slow to load
    from ui.reports.batch import list_printout
    from ui.reports.pages import font_warning, save_pdf

    ensure_application()
    naming = naming_columns(scorer.model, scorer.stream.names, scorer.matches)
    for which, path in wanted:
        printout = list_printout(scorer.stream, overview, which, naming)
        if warning := font_warning(printout):
            print(warning, file=sys.stderr)
        save_pdf(printout, path, inputs)
        facts = {"file": path, "title": printout.title, "count": overview.counts[which]}
        print(tr("Wrote {file}. {title}: {count}.", **facts), file=sys.stderr)


@contextmanager
def open_scorer(
    model: Model, args: Namespace, inputs: list[Path], progress: Progress | None = None
) -> Iterator[BatchScorer]:
    """Open and match the list, and say how afterwards. Any joined file is added to `inputs`."""

    open_folder(args)
    order = DateOrder(args.date_order) if args.date_order else None

    def choose(stream: TableStream, usual: Plan) -> Plan:
        joins = joins_from(args, stream, usual.joins)
        inputs.extend(Path(join.path) for join in joins if join.path)
        return Plan(
            joins=joins,
            start=args.start,
            reading_age=reading_age_from(args),
            grouping=grouping_from(args, usual.grouping),
            accepted=tuple(args.accept),
        )

    with open_list(
        model,
        args.table,
        sheet=args.sheet,
        encoding=args.encoding,
        choose=choose,
        date_order=order,
        progress=progress,
    ) as opened:
        if question := opened.start_question():
            raise Unanswered(question)
        table, finder = opened.stream, opened.finder
        wider, own = finder.with_review(), len(model.measurements)
        matches = in_local_units(model, matches_from(wider, args), table.column)
        if order:
            matches = with_date_order(wider.model, matches, order)
        if missing := missing_columns(finder, matches[:own]):
            raise Unanswered(*missing, LIST_COLUMNS.ask(names=listed(table.names, 30)))
        scorer = BatchScorer(opened, matches, order)
        yield scorer
    print_questions(scorer.cautions)
    read = *_what_was_read(wider.model, table, matches), *scorer.facts.sentences()
    for line in (*table.notes, *read, *what_was_counted(scorer.all_matches, table.column)):
        print(line, file=sys.stderr)


def _what_was_read(model: Model, table: TableStream, matches: Sequence[Match]) -> list[str]:
    """Return a line on the inputs that were not found by their own names, if there are any."""
    taken = [
        f"{measurement.name} from {listed(map(quoted, headers))}"
        for measurement, match in zip(model.measurements, matches, strict=True)
        if (headers := match.headers(table.names))
        and (match.derivation or find_name(measurement.name, headers) is None)
    ]
    return [f"Took {'; '.join(taken[:30])}."] * bool(taken)
