"""What commands print: progress on stderr, and tables and JSON on stdout."""

import json
import sys
import threading
from collections.abc import Sequence

from hfsdr_core.language import marked, tr, trn
from hfsdr_core.progress import Progress, Update
from hfsdr_core.questions import Question, Severity

_MOST_NOTES = 25
_HEADED = {
    Severity.STOP: marked("Stop: {question}"),
    Severity.CAUTION: marked("Caution: {question}"),
    Severity.NOTE: marked("Note: {question}"),
}


def console_progress() -> Progress:
    """Return a `Progress` that prints a line as each stage begins."""
    seen: set[str] = set()
    lock = threading.Lock()

    def announce(update: Update) -> None:
        with lock:
            if update.stage not in seen:
                seen.add(update.stage)
                print(f"[{update.fraction:4.0%}] {update.stage}", file=sys.stderr, flush=True)

    return Progress(announce)


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Return a line for each row, with the cells padded into columns."""
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, cells, widths)).rstrip() for cells in rows]


def question_text(question: Question) -> str:
    """Return a question with its options, headed by how grave it is."""
    return tr(_HEADED[question.severity], question=question.with_options)


def print_questions(questions: Sequence[Question]) -> None:
    """Print every caution and the first notes on stderr. They come with the gravest first."""
    for place, question in enumerate(questions):
        if place >= _MOST_NOTES and question.severity is Severity.NOTE:
            rest = len(questions) - place
            more = trn(
                "Note: {count} more is not shown.", "Note: {count} more are not shown.", rest
            )
            print(more, file=sys.stderr)
            break
        print(question_text(question), file=sys.stderr)


def print_json(content: object) -> None:
    """Print one object, in ASCII so that any console and any reader can take it."""
    print(json.dumps(content, indent=2, allow_nan=False))
