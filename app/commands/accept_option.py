"""The option that answers a question with "yes, that is right"."""

from argparse import _ActionsContainer


def add_accept_option(parser: _ActionsContainer) -> None:
    parser.add_argument(
        "--accept",
        action="append",
        default=[],
        type=_code_and_column,
        metavar="CODE[=COL]",
        help="say that what a question asks about is right; each question prints its own code",
    )


def _code_and_column(text: str) -> tuple[str, str]:
    code, _, column = text.partition("=")
    return code.strip(), column
