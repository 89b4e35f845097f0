"""What training and validation both say of a table as a whole."""

from hfsdr_core.language import marked_plural
from hfsdr_core.questions import Question, Severity, Step, Topic
from hfsdr_core.tables.cohort import Flow
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.steps_taken import Narrowing

FILE_NOTE = Topic("file-note", Severity.NOTE, "{note}", step=Step.FILES)
ROWS_CHOSEN = Topic("rows-chosen", Severity.NOTE, "{note}", step=Step.PATIENTS)
WITHOUT_OUTCOME = Topic(
    "without-outcome",
    Severity.NOTE,
    marked_plural(
        "Left out {count} row without an outcome.", "Left out {count} rows without an outcome."
    ),
    step=Step.OUTCOME,
)


def notes_on_file(table: Table) -> list[Question]:
    """Return what the reader said of the file's layout."""
    return [FILE_NOTE.ask(note=note) for note in table.notes]


def rows_chosen(step: Narrowing) -> Question:
    return ROWS_CHOSEN.ask(note=step.sentence)


def without_outcome(target: str | None, flow: Flow, told: int = 0) -> list[Question]:
    """Say how many rows lack an outcome, beside those of which another finding has `told`."""
    count = flow.without_outcome - told
    severity = Severity.of_losing(count, flow.rows_chosen)
    return [WITHOUT_OUTCOME.ask(target, (), severity, count=count)] if count else []
