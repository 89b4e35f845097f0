"""Asks about the words, codes and dates of a list that would leave rows without a risk."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations

import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.language import listed, marked, marked_plural, tr, translated
from hfsdr_core.model.model import Model
from hfsdr_core.questions import Answer, Question, Severity, Topic
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.date_order import DateOrder
from hfsdr_core.schema.dates import read_dates
from hfsdr_core.schema.levels import level_words, plain_name
from hfsdr_core.schema.spec import State
from hfsdr_core.schema.spelling import category_key, code_of, tidy
from hfsdr_core.scoring.matching import answers
from hfsdr_core.scoring.matching.likely_level import likely_level
from hfsdr_core.scoring.matching.match import Match, matching_topic
from hfsdr_core.scoring.matching.working_out import ColumnAt, matched_cells
from hfsdr_core.tables.meaning.dates import ORDER_WORDS
from hfsdr_core.tables.reading.column import Column

# A row that cannot be read gets no risk, which harms nobody. Past this share of a list that is
# long enough to show it, the fault is the column's and not the rows'.
_MOST_LOST, _FEWEST_ROWS = 0.1, 20
_MOST_WORDS = 12

UNKNOWN_WORDS = matching_topic(
    "list-unknown-words",
    marked_plural(
        "In {column:quoted}, the model does not know {words:quoted}, in {count} row of {among}.",
        "In {column:quoted}, the model does not know {words:quoted}, in {count} rows of {among}.",
    ),
    marked("What does {word:quoted} mean?"),
    '--map "{input}=THEIRS:OURS,.."',
)
LIKELY_WORDS = matching_topic(
    "list-likely-words",
    UNKNOWN_WORDS.cause,
    marked("Most likely, {meanings}."),
    UNKNOWN_WORDS.option,
)
OTHER_CODES = matching_topic(
    "list-other-codes",
    marked(
        "{column:quoted} seems to be coded differently: it has the codes {theirs}, and the model "
        "knows {ours}. A code that both have may mean something else here."
    ),
    marked("Say what each code means."),
    UNKNOWN_WORDS.option,
)
NO_NUMBER = matching_topic(
    "list-no-number",
    marked_plural(
        "In {column:quoted}, {count} row of {among} has no number, but {words:quoted}.",
        "In {column:quoted}, {count} rows of {among} have no number, but {words:quoted}.",
    ),
    option=UNKNOWN_WORDS.option,
)
NOT_WORKED_OUT = matching_topic(
    "list-not-worked-out",
    marked_plural(
        "{name} cannot be worked out from {headers:quoted} in {count} row of {among}.",
        "{name} cannot be worked out from {headers:quoted} in {count} rows of {among}.",
    ),
    marked("Correct those cells in the file."),
)
DATE_ORDER = matching_topic(
    "list-date-order",
    marked(
        "In {column:quoted}, {cell:quoted} could have the day or the month first. That changes "
        "the patient's age."
    ),
)


class LossGuard:
    """Counts, over a stream of rows, the cells of each input that cannot be read."""

    def __init__(self, model: Model, matches: Sequence[Match], names: Sequence[str]) -> None:
        self._model, self._matches, self._names = model, matches, names
        self._rows, self._lost = 0, Counter[int]()
        self._words, self._codes = (defaultdict[int, Counter[str]](Counter) for _ in range(2))
        self._two_way: dict[int, tuple[str, str]] = {}
        # Of each category that has codes for levels, the lowest and highest that no row has had.
        self._unseen = {
            place: {int(np.argmin(codes)), int(np.argmax(codes))}
            for place, part in enumerate(model.measurements)
            if (codes := _codes_of(part)) and not matches[place].derivation
        }

    def add(self, values: Floats, states: Integers, damaged: Flags, column_at: ColumnAt) -> None:
        """Take in some (rows, inputs) values, with the `State` or `Fault` of each."""
        self._rows += int(np.count_nonzero(~damaged))
        for place, ends in self._unseen.items():
            ends -= {end for end in ends if (values[:, place] == end).any()}
        lost = (states == State.UNREADABLE.value) | (states == State.UNKNOWN.value)
        lost[damaged] = False
        for place in np.flatnonzero(lost.any(axis=0)).tolist():
            part, match = self._model.measurements[place], self._matches[place]
            rows = lost[:, place]
            self._lost[place] += int(rows.sum())
            if match.derivation:
                self._look_at_dates(place, rows, column_at)
                continue
            column = matched_cells(part, match, column_at).column
            self._words[place] += _commonest(column, rows)
            if place in self._unseen:
                self._codes[place] += _commonest(column, ~np.isnan(values[:, place]))

    def questions(self) -> dict[int, Question]:
        """Return a question about each input that needs one, by its place, the heaviest first."""
        asked = {place: self._question(place, rows) for place, rows in self._lost.most_common()}
        return {place: question for place, question in asked.items() if question}

    def _look_at_dates(self, place: int, rows: Flags, column_at: ColumnAt) -> None:
        for source, match in self._matches[place].parts(self._model.measurements[place]):
            if source.kind is Kind.DATE and match.column is not None and match.order is None:
                column = column_at(match.column)
                lost = column.take(np.flatnonzero(rows))
                if read_dates(column.texts).two_way and (cell := read_dates(lost.texts).two_way):
                    self._two_way[place] = column.name, cell

    def _question(self, place: int, rows: int) -> Question | None:
        model, part, match = self._model, self._model.measurements[place], self._matches[place]
        # To confirm a category's codes is to know that some are not the model's.
        if match.loss_accepted or (match.confirmed and part.levels):
            return None
        if place in self._two_way:
            header, cell = self._two_way[place]
            orders = DateOrder.DAY_FIRST, DateOrder.MONTH_FIRST
            ways = (answers.order_answer(model, tr(ORDER_WORDS[each]), each) for each in orders)
            return DATE_ORDER.ask(header, ways, cell=cell)
        is_heavy = self._rows >= _FEWEST_ROWS and rows > _MOST_LOST * self._rows
        headers = match.headers(self._names)
        unscored = answers.unread_answer(model, part, tr("Leave those rows without a risk"))
        spellings = {category_key(w): w for w, _ in reversed(self._words[place].most_common())}
        words = tuple(sorted(spellings.values(), key=self._words[place].__getitem__, reverse=True))
        facts = {"input": part.name, "count": rows, "among": self._rows, "words": words}
        if self._is_coded_otherwise(place, words, is_heavy):
            theirs = sorted({*words, *self._codes[place]}, key=code_of)
            ours = [level.value for level in part.levels]
            same = replace(
                unscored, words=tr("The codes are the model's, and the others are mistakes")
            )
            offered = (*_recodings(model, part, theirs), same)
            return OTHER_CODES.ask(headers[0], offered, theirs=theirs, ours=ours, input=part.name)
        if part.levels and words:
            topic, meant, said = _meanings(model, part, words)
            severity = Severity.STOP if is_heavy else Severity.CAUTION
            return topic.ask(headers[0], (*meant, unscored), severity, **facts, **said)
        if not is_heavy:  # Each row's own note says what is wrong with it.
            return None
        if not words:
            name = translated(plain_name(part))
            return NOT_WORKED_OUT.ask(
                headers[0], [unscored], None, **facts, name=name, headers=headers
            )
        offered = tuple(_not_measured(model, part, word) for word in words[:3])
        return NO_NUMBER.ask(headers[0], (*offered, unscored), None, **facts)

    def _is_coded_otherwise(self, place: int, words: Sequence[str], is_heavy: bool) -> bool:
        """Tell whether an unknown code seems to stand in for an end of the model's codes."""
        unknown = [code_of(word) for word in words]
        if not (self._unseen.get(place) and self._codes[place]) or np.isnan(unknown).any():
            return False
        ours = _codes_of(self._model.measurements[place])
        beyond = {min(ours): max(ours) + 1, max(ours): min(ours) - 1}
        return is_heavy or any(beyond[ours[end]] in unknown for end in self._unseen[place])


def _codes_of(part: Measurement) -> list[float]:
    codes = [code_of(level.value) for level in part.levels]
    return [] if np.isnan(codes).any() else codes


def _commonest(column: Column, rows: Flags) -> Counter[str]:
    counts = np.bincount(column.codes[rows], minlength=len(column.texts))
    found = Counter[str]()
    for at in np.argsort(-counts, kind="stable")[: min(_MOST_WORDS, np.count_nonzero(counts))]:
        found[tidy(column.text(at))] += int(counts[at])
    return found


def _meanings(
    model: Model, part: Measurement, words: Sequence[str]
) -> tuple[Topic, list[Answer], dict[str, object]]:
    """Return the topic, answers and facts that propose what words mean, or ask of the first."""
    likely = [(word, level.value) for word in words if (level := likely_level(word, part))]
    if likely:
        agreed = answers.words_answer(model, part, tr("Yes, that is right"), likely)
        return LIKELY_WORDS, [agreed], {"meanings": _said(part, likely)}
    ways = ([(words[0], level.value)] for level in part.levels)
    each = [answers.words_answer(model, part, _said(part, way)[0], way) for way in ways]
    return UNKNOWN_WORDS, [*each, _not_measured(model, part, words[0])], {"word": words[0]}


def _recodings(model: Model, part: Measurement, theirs: Sequence[str]) -> list[Answer]:
    """Return answers that give every code a meaning: of two, either way; of more, in order."""
    ours = sorted((level.value for level in part.levels), key=code_of)
    if len(theirs) != len(ours):
        return []
    orders = permutations(ours) if len(ours) == 2 else [tuple(ours)]
    ways = (list(zip(theirs, order, strict=True)) for order in orders)
    return [answers.words_answer(model, part, listed(_said(part, way)), way) for way in ways]


def _not_measured(model: Model, part: Measurement, word: str) -> Answer:
    words = tr("{word:quoted} means that it is not known", word=word)
    return answers.words_answer(model, part, words, [(word, "")])


def _said(part: Measurement, pairs: answers.Words) -> list[str]:
    shown = dict(zip((level.value for level in part.levels), level_words(part), strict=True))
    return [
        tr("{word:quoted} means {meant}", word=word, meant=translated(shown[ours]))
        for word, ours in pairs
    ]
