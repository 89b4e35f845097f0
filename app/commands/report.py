"""`hfsdr report`: a model's report as a PDF, with or without a display."""

import argparse
from pathlib import Path

from app.commands.model_options import warn_if_useless
from hfsdr_core.errors import InputError
from hfsdr_core.evaluation.characteristics import Characteristics
from hfsdr_core.file_kinds import FileKind
from hfsdr_core.files import check_destination
from hfsdr_core.language import tr
from hfsdr_core.model.file import load_model


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a .hfsdr file, or eq:NAME")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE")
    only = parser.add_mutually_exclusive_group().add_argument
    only("--points-chart", action="store_true", help="only the one-page chart")
    only("--table-1", action="store_true", help="only Table 1, as .csv or .xlsx")


def run(args: argparse.Namespace) -> None:
    model = load_model(args.model)
    if args.table_1:
        _save_table_1(model.card.evidence.characteristics, args.out, args.model)
        return
    check_destination(args.out, [args.model], FileKind.PDF)
    if args.out.suffix.lower() != ".pdf":
        raise InputError(f"{args.out.name} is not named as a PDF.", "End its name with .pdf.")

    # Qt is slow to load, so bad input is refused first.
    from ui.application import ensure_application
    from ui.reports.model_report import figure_makers, model_report
    from ui.reports.pages import save_pdf
    from ui.reports.points_chart import chart_printout

    ensure_application()
    if args.points_chart:
        printout = chart_printout(model)
    else:
        printout = model_report(
            model, {name: make() for name, make in figure_makers(model).items()}
        )
    save_pdf(printout, args.out, [args.model])
    warn_if_useless(model.card.own_evidence)
    print(f"Saved the {'points chart' if args.points_chart else 'report'} as {args.out}.")


def _save_table_1(described: Characteristics, path: Path, model: Path) -> None:
    from hfsdr_core.formats.writer import write_table
    from hfsdr_core.report import tables

    with write_table(path, tables.characteristic_headings(described), inputs=[model]) as write:
        write(list(zip(*tables.characteristic_cells(described), strict=True)))
    print(tr("Saved Table 1 as {file}.", file=path), tables.characteristic_legend())
