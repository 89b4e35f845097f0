"""Asks what a list's blanks mean, where a whole column could be read two ways."""

from collections.abc import Sequence

import numpy as np

from hfsdr_core.language import marked, tr
from hfsdr_core.model.model import Model
from hfsdr_core.questions import Question, Severity
from hfsdr_core.schema.levels import is_yes_no, level_meanings
from hfsdr_core.schema.spec import ColumnSpec, State
from hfsdr_core.scoring.matching.answers import unit_answer, words_answer
from hfsdr_core.scoring.matching.match import Match, all_parts, matching_topic
from hfsdr_core.scoring.matching.working_out import ColumnAt, matched_cells
from hfsdr_core.tables.reading.cells import read_cells

_FEWEST_BLANKS = 3  # fewer are as likely to be answers that were forgotten
_FEWEST_WITHOUT_ITEMS = 20  # a shorter list may well have nobody with a diagnosis

ONLY_YES = matching_topic(
    "list-only-yes",
    marked("{column:quoted} has only yeses and blanks. A blank is read as not known."),
)
NO_ITEMS = matching_topic(
    "list-no-items",
    marked("{column:quoted} is empty in every row, which would mean that nobody has any of them."),
    marked("If the export failed, make it again."),
)


def only_yeses(model: Model, matches: Sequence[Match], column_at: ColumnAt) -> list[Question]:
    """Ask whether a blank is a no, in each column that says only yes, as a register does."""
    found = []
    for part, match in all_parts(model, matches).items():
        if match.column is None or match.derivation or "" in dict(match.words):
            continue
        if not (part.levels and is_yes_no(part)):
            continue
        column, no = matched_cells(part, match, column_at).column, level_meanings(part).index("no")
        cells = read_cells(column, ColumnSpec(part, column.decimal))
        values = cells.values[column.codes]
        blanks = np.count_nonzero(cells.states[column.codes] == State.MISSING)
        if blanks >= _FEWEST_BLANKS and (values == 1 - no).any() and not (values == no).any():
            answers = (
                words_answer(model, part, tr("A blank means no"), [("", part.levels[no].value)]),
                words_answer(model, part, tr("It is not known"), [("", "")]),
            )
            found.append(ONLY_YES.ask(column.name, answers, Severity.CAUTION))
    return found


def empty_lists(model: Model, matches: Sequence[Match], column_at: ColumnAt) -> list[Question]:
    """Ask about the lists of diagnoses or drugs that a whole file lacks."""
    lists = {
        match.derivation.sources[0]: column_at(match.column)
        for match in matches
        if match.column is not None and match.derivation and match.derivation.item
        if not match.sources[0].confirmed
    }
    return [
        NO_ITEMS.ask(column.name, [unit_answer(model, source, tr("That is right: nobody has"))])
        for source, column in lists.items()
        # Records that were joined cannot have failed to be exported without a word.
        if not (column.filled or column.glossary) and len(column.codes) >= _FEWEST_WITHOUT_ITEMS
    ]
