"""The command line. Each command is a module of `app.commands`, imported only when called."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from hfsdr_core import __version__
from hfsdr_core.errors import InputError

COMMANDS = {
    "demo": "run the default study on the sample table",
    "inspect": "describe a table's columns and what is wrong with them",
    "train": "turn a table into a model",
    "score": "give a risk for every row of a table",
    "predict": "give one patient's risk",
    "validate": "measure a model on other patients",
    "report": "write a model's report as a PDF",
    "compare": "compare selectors and classifiers on the same folds",
    "equations": "list the published equations, which need no table",
    "self-test": "check this installation",
}

BAD_INPUT, INTERRUPTED = 2, 130


class Parser(argparse.ArgumentParser):
    """A parser whose complaints are the product's one kind of error."""

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}.", f"See '{self.prog} --help'.")


def run(argv: Sequence[str]) -> int:
    """Run one command and return its exit status."""
    try:
        _dispatch(argv)
    except InputError as error:
        print(f"hfsdr: {error}", file=sys.stderr)
        return BAD_INPUT
    except MemoryError:
        print("hfsdr: The computer ran out of memory. Use a smaller table.", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("hfsdr: interrupted.", file=sys.stderr)
        return INTERRUPTED
    except SystemExit as request:
        return int(request.code or 0)
    return 0


def _dispatch(argv: Sequence[str]) -> None:
    if argv and argv[0] in COMMANDS:
        name, *arguments = argv
        parser = Parser(prog=f"hfsdr {name}", description=COMMANDS[name], allow_abbrev=False)
    else:
        name, arguments, parser = "window", list(argv), _main_parser()
    command = import_module(f"app.commands.{name.replace('-', '_')}")
    command.configure(parser)
    command.run(parser.parse_intermixed_args(arguments))


def _main_parser() -> Parser:
    listing = "\n".join(f"  {name:<12}{summary}" for name, summary in COMMANDS.items())
    parser = Parser(
        prog="hfsdr",
        usage="hfsdr [FILE]\n       hfsdr COMMAND ...",
        description="Cardiovascular risk models from a clinic's own table, offline.\n"
        "Without a command, the window opens.",
        epilog=f"commands:\n{listing}\n\n'hfsdr COMMAND --help' lists a command's options.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"HFSDR {__version__}")
    return parser
