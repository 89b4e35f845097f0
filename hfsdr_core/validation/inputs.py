"""A model's inputs among past patients. They are read as a list's are, but a bad cell is blank."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.language import marked, marked_plural, tr
from hfsdr_core.model.card import Input
from hfsdr_core.model.model import Model
from hfsdr_core.progress import Progress
from hfsdr_core.questions import Question, Severity, Topic, stop_at_all
from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.ranges import impossible_cells
from hfsdr_core.schema.spec import State
from hfsdr_core.schema.spelling import category_key, number_text
from hfsdr_core.schema.uci import UCI_LABELS
from hfsdr_core.scoring.matching.answers import SAME, unit_answer, unread_answer, words_answer
from hfsdr_core.scoring.matching.losses import OTHER_CODES, LossGuard
from hfsdr_core.scoring.matching.match import Match, matching_topic
from hfsdr_core.scoring.matching.unit_guard import OTHER_UNIT, UnitGuard, units_in_doubt
from hfsdr_core.scoring.matching.working_out import read_input
from hfsdr_core.tables.meaning.specs import spec_of
from hfsdr_core.tables.plan import Plan
from hfsdr_core.tables.reader import Table

CONVERTED = matching_topic("validation-converted", "{question}", marked("It was converted."))
NOT_READ = matching_topic(
    "validation-not-read",
    "{question}",
    marked("For now, those cells are taken as not measured."),
)
NOT_USED = matching_topic(
    "validation-not-used",
    "{question}",
    marked("For now, the whole column is taken as not measured."),
)
MAY_BE_CODES = matching_topic(
    "validation-may-be-codes",
    marked("In {column:quoted}, {codes} may stand for “not measured”, but was taken as a reading."),
)
BAD_CELLS = Topic(
    "validation-bad-cells",
    Severity.NOTE,
    marked_plural(
        "{name} has {count} value that is unreadable or impossible. It is taken as not measured.",
        "{name} has {count} values that are unreadable or impossible. They are taken as not "
        "measured.",
    ),
    accept=None,
)


def read_inputs(
    model: Model, table: Table, matches: Sequence[Match], rows: Integers, progress: Progress
) -> tuple[Floats, list[Question]]:
    """Return these rows' values in the model's units, with NaN for any that cannot be used."""
    stop_at_all(units_in_doubt(model, matches, table.names, lambda at: table.columns[at].sample))
    values = np.full((len(rows), len(matches)), np.nan, order="F")
    states = np.full(values.shape, State.MISSING, np.int8, order="F")

    def read(place: int, match: Match) -> None:
        progress.check()
        if match.column is not None:
            values[:, place], states[:, place] = _read(model.card.inputs[place], match, table, rows)

    for place, match in enumerate(matches):
        read(place, match)
    units, found = UnitGuard(model, matches, table.names), []
    units.add(values)
    for place, asked in units.questions().items():
        # A whole cohort shows its unit plainly, unless the file itself states another.
        if asked.topic is OTHER_UNIT and matches[place].unit is None:
            read(place, replace(matches[place], unit=asked.facts["unit"]))
            asked = CONVERTED.ask(
                asked.column, asked.answers, Severity.CAUTION, question=asked.cause
            )
        found.append(asked)
    stop_at_all(found)

    losses = LossGuard(model, matches, table.names)
    losses.add(values, states, np.zeros(len(rows), bool), lambda at: table.columns[at].take(rows))
    for place, asked in losses.questions().items():
        if asked.topic is OTHER_CODES:
            values[:, place] = np.nan
        found.append(_taken_as_blank(model, place, asked))
        states[:, place] = State.FINE  # It has been said.
    bad = impossible_cells(model.measurements, values) | (states > State.MISSING.value)
    values[bad] = np.nan
    for part, count in zip(model.measurements, bad.sum(axis=0).tolist(), strict=True):
        if count:
            severity = Severity.of_losing(count, len(rows))
            found.append(BAD_CELLS.ask(part.name, (), severity, name=part.shown, count=count))
    return values, [*found, *_suspected_codes(model, table, matches)]


def _read(needed: Input, match: Match, table: Table, rows: Integers) -> tuple[Floats, Integers]:
    column, cells = read_input(needed, match, table.columns.__getitem__, past=True)
    values, states = cells.values, cells.states
    if table.uci and needed.measurement.levels and (labels := UCI_LABELS.get(column.name)):
        # UCI's codes have known meanings, so they fit a model that was trained on words.
        words = [labels.get(category_key(text), text) for text in column.texts.to_pylist()]
        in_words = replace(column, texts=pa.array(words))
        worded = read_input(needed, Match(0), lambda _: in_words)[1]
        unknown = states == State.UNKNOWN
        values = np.where(unknown, worded.values, values)
        states = np.where(unknown, worded.states, states)
    return values[column.codes[rows]], states[column.codes[rows]]


def _taken_as_blank(model: Model, place: int, asked: Question) -> Question:
    """Return a list's question about unread cells, as it stands where no row goes unscored."""
    if asked.topic is OTHER_CODES:
        return NOT_USED.ask(asked.column, asked.answers, Severity.CAUTION, question=asked.message)
    unread = unread_answer(model, model.measurements[place], tr("Leave it so"))
    answers = (*(each for each in asked.answers if each.option != unread.option), unread)
    return NOT_READ.ask(asked.column, answers, Severity.CAUTION, question=asked.message)


def _suspected_codes(model: Model, table: Table, matches: Sequence[Match]) -> Iterator[Question]:
    """Ask about numbers that this clinic may use for "not measured", and the model's did not."""
    for needed, match in zip(model.card.inputs, matches, strict=True):
        part = needed.measurement
        if match.column is None or match.derivation or match.confirmed or not needed.trained:
            continue
        column = table.columns[match.column]
        theirs = spec_of(column, Plan(), kind=Kind.NUMBER).measurement.missing_codes
        if not (places := np.flatnonzero(np.isin(column.numbers, theirs))).size:
            continue
        readings = read_input(needed, match, table.columns.__getitem__)[1].usable[places]
        strange = (readings < needed.trained[0]) | (readings > needed.trained[1])
        if codes := sorted(set(map(number_text, column.numbers[places[strange]]))):
            answers = (
                words_answer(model, part, tr("It means not measured"), [(c, "") for c in codes]),
                unit_answer(model, part, tr("It is a reading"), match.unit or SAME),
            )
            yield MAY_BE_CODES.ask(column.name, answers, Severity.CAUTION, codes=codes)
