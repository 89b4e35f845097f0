"""`hfsdr [FILE]`: the window."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from app.desktop import show_window
from hfsdr_core.errors import InputError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a table or a model")


def run(args: Namespace) -> None:
    if args.file is None:
        show_window()
    # The windowed program has no stderr, so it leaves the complaint to a dialog.
    elif args.file.exists() or sys.stderr is None:
        show_window(lambda workspace: workspace.open_path(args.file))
    else:
        raise InputError(
            f"There is no file or command called {args.file}.",
            "Check the spelling, or see 'hfsdr --help'.",
        )
