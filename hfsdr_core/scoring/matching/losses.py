"""Notices a column whose words or cells would leave much of a list without a risk."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hfsdr_core.arrays import Flags, Integers
from hfsdr_core.errors import InputError
from hfsdr_core.language import listed, quoted, shortened
from hfsdr_core.model.model import Model
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.dates import read_dates
from hfsdr_core.schema.spelling import category_key, code_of, counted, tidy
from hfsdr_core.scoring.faults import Fault
from hfsdr_core.scoring.matching.likely_level import likely_level
from hfsdr_core.scoring.matching.match import Match
from hfsdr_core.scoring.matching.working_out import ColumnAt, matched_cells
from hfsdr_core.tables.reading.column import Column

_MOST_LOST, _FEWEST_ROWS = 0.1, 20
_MOST_WORDS = 12
_SHIFTED = 0.25  # of the rows


@dataclass(frozen=True)
class Loss:
    """The rows in which one input cannot be read."""

    measurement: Measurement
    headers: tuple[str, ...]  # of the file's columns that it is taken from
    rows: int
    among: int
    words: tuple[tuple[str, int], ...] = ()  # the commonest cells, with their rows
    # The source whose day and month could be swapped, and a cell that shows it.
    two_way: tuple[Measurement, str] | None = None
    accepted: bool = False
    # Where a category's unknown words are codes: its known codes, which may be shifted too.
    codes: tuple[tuple[str, int], ...] = ()

    @property
    def stops(self) -> bool:
        """Return whether the user must be asked before the list is scored."""
        heavy = self.among >= _FEWEST_ROWS and self.rows > _MOST_LOST * self.among
        return not self.accepted and (heavy or self.two_way is not None or self.looks_shifted)

    @property
    def looks_shifted(self) -> bool:
        """Return whether a code just past the model's is common, and its far end is absent."""
        if not self.codes or self.rows < max(2, _SHIFTED * self.among):
            return False
        ours = [code_of(level.value) for level in self.measurement.levels]
        theirs = {code_of(word) for word, _ in (*self.words, *self.codes)}
        ends = (min(ours) - 1, max(ours)), (max(ours) + 1, min(ours))
        return any(past in theirs and far not in theirs for past, far in ends)

    def __str__(self) -> str:
        column, shown = listed(map(quoted, self.headers)), self.measurement.shown
        lost = f"{self.rows:,} of {counted(self.among, 'row')} would not be scored"
        if self.two_way:
            return (
                f"In {column}, {quoted(self.two_way[1])} could have the day or the month first. "
                f"That changes the age, so {lost}."
            )
        if not self.words:
            return f"{shown} cannot always be worked out from {column}, so {lost}."
        words = listed((quoted(word) for word, _ in self.words), 4)
        what = "the model does not know" if self.measurement.levels else "no number can be read in"
        doubt = " Its other codes may be shifted too." * self.looks_shifted
        return f"In {column}, {what} {words}, so {lost}.{doubt}"


class RowsLost(InputError):
    def __init__(self, losses: Sequence[Loss]) -> None:
        super().__init__(" ".join(map(str, losses[:3])), " ".join(map(_remedy, losses[:3])))
        self.losses = tuple(losses)


class LossGuard:
    """Counts, over a stream of rows, the cells of each input that cannot be read."""

    def __init__(self, model: Model, matches: Sequence[Match], names: Sequence[str]) -> None:
        self._measurements, self._matches, self._names = model.measurements, matches, names
        self._rows, self._lost = 0, Counter[int]()
        self._words, self._codes = (defaultdict[int, Counter[str]](Counter) for _ in range(2))
        self._two_way: dict[int, tuple[Measurement, str]] = {}

    def add(self, faults: Integers, damaged: Flags, column_at: ColumnAt) -> None:
        self._rows += int(np.count_nonzero(~damaged))
        lost = (faults == Fault.UNREADABLE.value) | (faults == Fault.UNKNOWN.value)
        lost[damaged] = False
        for place in np.flatnonzero(lost.any(axis=0)).tolist():
            measurement, match, rows = (
                self._measurements[place],
                self._matches[place],
                lost[:, place],
            )
            self._lost[place] += int(rows.sum())
            if match.derivation:
                self._look_at_dates(place, rows, column_at)
                continue
            column = matched_cells(measurement, match, column_at).column
            self._words[place] += _commonest(column, rows)
            if measurement.levels and column.all_plain:
                self._codes[place] += _commonest(column, ~rows & ~damaged & column.is_filled)

    def losses(self) -> list[Loss]:
        """Return a loss for each input that has any, the heaviest first."""
        return [self._loss(place, rows) for place, rows in self._lost.most_common()]

    def check(self) -> None:
        if heavy := [loss for loss in self.losses() if loss.stops]:
            raise RowsLost(heavy)

    def _look_at_dates(self, place: int, rows: Flags, column_at: ColumnAt) -> None:
        for source, match in self._matches[place].parts(self._measurements[place]):
            if source.kind is Kind.DATE and match.column is not None and match.order is None:
                column = column_at(match.column)
                lost = column.take(np.flatnonzero(rows))
                if read_dates(column.texts).two_way and (cell := read_dates(lost.texts).two_way):
                    self._two_way[place] = source, cell

    def _loss(self, place: int, rows: int) -> Loss:
        measurement, match = self._measurements[place], self._matches[place]
        spellings: dict[str, str] = {}
        words = Counter[str]()
        for word, count in self._words[place].most_common():
            words[spellings.setdefault(category_key(word), word)] += count
        return Loss(
            measurement=measurement,
            headers=match.headers(self._names),
            rows=rows,
            among=self._rows,
            words=tuple(words.most_common(_MOST_WORDS)),
            codes=tuple(sorted(self._codes[place].items())[:_MOST_WORDS]),
            two_way=self._two_way.get(place),
            # To confirm a category's codes is to know that some are not the model's.
            accepted=match.loss_accepted or (match.confirmed and bool(measurement.levels)),
        )


def _commonest(column: Column, rows: Flags) -> Counter[str]:
    counts = np.bincount(column.codes[rows], minlength=len(column.texts))
    found = Counter[str]()
    for at in np.argsort(-counts, kind="stable")[: min(2 * _MOST_WORDS, np.count_nonzero(counts))]:
        found[tidy(column.text(at))] += int(counts[at])
    return found


def _remedy(loss: Loss) -> str:
    measurement = loss.measurement
    if loss.two_way:
        return "Say which with --date-order dmy or --date-order mdy."
    leave = f'--map "{measurement.name}=" leaves those rows unscored'
    if not loss.words:
        return f"Mend the cells; or {leave}."

    def ours(word: str) -> str:
        level = None if loss.looks_shifted else likely_level(word, measurement)
        return level.value if level else "?" if measurement.levels else ""

    pairs = ",".join(
        f"{shortened(word)}:{ours(word)}" for word, _ in (*loss.words[:6], *loss.codes)
    )
    known = listed((level.value for level in measurement.levels), 12)
    return (
        f'Say what each means, as in --map "{measurement.name}={pairs}". After a colon goes '
        f"{f'one of {known}' if known else 'a number'}, or nothing for not measured; {leave}."
    )
