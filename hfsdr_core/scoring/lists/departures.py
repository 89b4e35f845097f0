"""Who on a list has died or left the practice."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import lru_cache

import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.language import marked
from hfsdr_core.model.model import Model
from hfsdr_core.schema.spelling import NO, YES, NameIndex, category_key, is_blank
from hfsdr_core.schema.terms import meaning, means, says, without
from hfsdr_core.schema.vocabulary import recognise
from hfsdr_core.scoring.lists.list_dates import Calendar
from hfsdr_core.scoring.matching.match import training_columns
from hfsdr_core.scoring.matching.working_out import ColumnAt
from hfsdr_core.scoring.review.reasons import DEAD, LEFT, Reason, Review, unreadable
from hfsdr_core.tables.outcome.deaths import names_death
from hfsdr_core.tables.reading.stream import TableStream

# They keep their risk, as a past cohort needs, and yet nobody should try to reach them.
GONE_SINCE = Reason(Review.NONE, marked("Has since died or left."))
_OF_A_DEATH = ("cause_of_death", "vital_status", "death", "alive")
_OF_A_REGISTER = ("name", "phone", "birth")
_MOST_WORDS = 200  # a column with more different words than these is no status


class _Says(IntEnum):
    HERE = 0
    DEAD = auto()
    LEFT = auto()
    UNCLEAR = auto()


# What a yes, a no and any other word mean under each kind of header.
_MEANINGS = {
    "cause_of_death": (_Says.DEAD, _Says.HERE, _Says.DEAD),
    "vital_status": (_Says.UNCLEAR, _Says.UNCLEAR, _Says.UNCLEAR),  # 1 is as often alive as dead
    "death": (_Says.DEAD, _Says.HERE, _Says.UNCLEAR),
    "alive": (_Says.HERE, _Says.DEAD, _Says.UNCLEAR),
    "left": (_Says.LEFT, _Says.HERE, _Says.UNCLEAR),
    "reason_for_leaving": (_Says.LEFT, _Says.HERE, _Says.LEFT),
    "registered": (_Says.HERE, _Says.LEFT, _Says.HERE),
    "status": (_Says.HERE, _Says.HERE, _Says.HERE),
}


@dataclass(frozen=True)
class _Source:
    at: int
    kind: str  # a key of _MEANINGS
    is_outcome: bool  # one of the model's own outcome columns


class Departures:
    """Reads the columns of death and registration, unless the model has `taken` them as inputs."""

    def __init__(
        self, model: Model, stream: TableStream, taken: Collection[int], calendar: Calendar
    ) -> None:
        self._calendar, self._sources = calendar, list[_Source]()
        self.read: list[str] = []
        self.unread: list[str] = []  # headers over cells that are mostly not understood
        outcomes = {*map(NameIndex(stream.names).find, model.card.outcome.columns)}
        is_register = any(says(term, name) for name in stream.names for term in _OF_A_REGISTER)
        for at, name in enumerate(stream.names):
            if at in taken or not (kind := _kind_of(name)):
                continue
            # "Active" is as often of exercise, and then a no must not hide the patient.
            if kind == "registered" and recognise(name):
                kind = kind if is_register and name not in training_columns(model) else "status"
            source, column = _Source(at, kind, at in outcomes), stream.column(at)
            said = self._said(source, stream.column)[0]
            if 2 * column.counts[said == _Says.UNCLEAR].sum() > len(column.codes):
                self.unread += [name] * (not source.is_outcome)
            else:
                self._sources.append(source)
                self.read += [name] * bool(
                    not source.is_outcome and (kind != "status" or said.any())
                )

    def reasons(self, column_at: ColumnAt) -> dict[Reason, Flags]:
        """Return who was gone on the date of prediction, who has gone since, and who may have."""
        found: dict[Reason, Flags] = {}
        dated: dict[Reason, tuple[Flags, Flags]] = {}

        def add(reason: Reason, flags: Flags) -> None:
            found[reason] = found.get(reason, False) | flags

        for source in self._sources:
            said, days = self._said(source, column_at)
            if not said.any():
                continue
            column = column_at(source.at)
            said, days = said.take(column.codes), days.take(column.codes)
            if source.is_outcome:
                add(GONE_SINCE, (said == _Says.DEAD) | (said == _Says.LEFT))
                continue
            add(unreadable(column.name), said == _Says.UNCLEAR)
            later = days > self._calendar.of_prediction(column_at)
            for reason, own in ((DEAD, said == _Says.DEAD), (LEFT, said == _Says.LEFT)):
                gone, after = dated.get(reason, (False, False))
                dated[reason] = gone | own, after | (own & later)
        for reason, (gone, after) in dated.items():
            add(reason, gone & ~after)  # A date tells more than a status beside it.
            add(GONE_SINCE, after)
        if LEFT in found:  # The dead are taken off the register too.
            found[LEFT] &= ~dated[DEAD][0]
        return found

    def _said(self, source: _Source, column_at: ColumnAt) -> tuple[Integers, Floats]:
        """Return what each of a column's different texts says, and on which day if it tells."""
        column, (yes, _, other) = column_at(source.at), _MEANINGS[source.kind]
        days = np.full(len(column.texts), np.nan)
        words = ~column.blank
        if source.kind in ("death", "left") and (says("date", column.name) or not column.all_plain):
            days = self._calendar.days(source.at, column_at)
            ticks = column.numbers == 1
            words &= np.isnan(days) & (column.dates().unreadable | ticks)
        said = np.where(np.isnan(days), _Says.HERE, yes).astype(np.int8)
        places = np.flatnonzero(words)
        places = places[np.argsort(-column.counts[places], kind="stable")]
        said[places] = other
        places = places[:_MOST_WORDS]
        said[places] = [_read(text, source.kind) for text in column.texts.take(places).to_pylist()]
        return said, days


def _kind_of(header: str) -> str | None:
    """Return the kind of a header that speaks of life, death or registration, and of no more."""
    for terms in (_OF_A_DEATH, ("left",)):
        kind = next((term for term in terms if says(term, header)), None)
        if kind and not without(header, *terms, "about_a_death"):
            return kind
    if means("reason_for_leaving", header):
        return "reason_for_leaving"
    if meaning(header, ("registration", "bare_status")):
        return "status" if says("record_status", header) else "registered"
    return None


@lru_cache(maxsize=4096)
def _read(text: str, kind: str) -> _Says:
    (yes, no, other), key = _MEANINGS[kind], category_key(text)
    if key in ("1", "x", *YES):
        return yes
    if key in ("0", *NO):
        return no
    if is_blank(text) or meaning(text, ("unknown", "no_date", "well", "active_patient")):
        return _Says.HERE
    if names_death(text) or text.strip().upper() in ("†", "✝", "RIP"):
        return _Says.DEAD
    is_gone = says("gone", text) if kind in ("status", "registered") else means("gone", text)
    return _Says.LEFT if is_gone else other
