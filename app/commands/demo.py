"""`hfsdr demo`: the default study on the bundled sample."""

import argparse

from app.console import console_progress
from app.desktop import has_display, show_window
from resources.bundled import SAMPLE, SAMPLE_CREDIT, SAMPLE_TARGET


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--print", action="store_true", help="print it even if there is a display")


def run(args: argparse.Namespace) -> None:
    if has_display() and not args.print:
        show_window(lambda workspace: workspace.open_sample())
        return

    from app.commands.train import describe
    from hfsdr_core.study.run import run_study
    from hfsdr_core.tables.audit import audit_table
    from hfsdr_core.tables.plan import Plan
    from hfsdr_core.tables.reader import read_table

    cohort = audit_table(read_table(SAMPLE), Plan(SAMPLE_TARGET)).cohort()
    study = run_study(cohort, progress=console_progress())
    print(f"{SAMPLE_CREDIT}\n\n{describe(study.recommended.card)}")
