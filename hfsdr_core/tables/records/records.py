"""Dated facts, thinned as they stream past to those that any date of prediction can see.

Of one patient's records of one thing between two dates of prediction, only the latest reading can
matter, and only the first and last mention. So memory follows the patients, and not the rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hfsdr_core.arrays import Integers
from hfsdr_core.errors import InputError
from hfsdr_core.formats import limits
from hfsdr_core.language import tr
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.records.times import EARLIEST, Moments

_FEWEST_TO_THIN = 1_000_000
_FEW_SLOTS = 8_000_000  # a time for each takes 64 MB
_DENSE = 4  # keys that span no more than this many times their number need no hash table


class Entry(NamedTuple):
    """What some records have in common. A table has few entries, and each is examined once."""

    code: str = ""
    words: str = ""
    system: str = ""
    unit: str = ""
    specimen: str = ""
    form: int = 0  # of a reading's value, or how sure a mention is


class Entries:
    """The entries that have been met, numbered in that order."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._numbers: dict[Entry, int] = {}
        self.all: list[Entry] = []

    def number(self, **columns: Column) -> Integers:
        """Return each row's entry, given columns that are named as an entry's fields."""
        codes: Integers = np.zeros(1, np.int64)
        size = 1
        for column in columns.values():
            codes, size = codes * len(column.texts) + column.codes, size * len(column.texts)
            if size > len(codes):
                codes, size = _renumbered(codes)
        rows = np.full(size, -1)
        rows[codes] = np.arange(len(codes))
        met = rows[rows >= 0]
        cells = [column.texts.take(column.codes[met]).to_pylist() for column in columns.values()]
        entries = (
            Entry(**dict(zip(columns, row, strict=True))) for row in zip(*cells, strict=True)
        )
        rows[rows >= 0] = [self._number(entry) for entry in entries]
        return rows[codes]

    def in_form(self, entries: Integers, forms: Integers) -> Integers:
        """Return the entries that differ from these in their `form`."""
        if not forms.any():
            return entries
        kinds = int(forms.max()) + 1
        pairs, numbers = entries * kinds + forms, np.zeros(len(self.all) * kinds, np.int64)
        for pair in np.flatnonzero(np.bincount(pairs)).tolist():
            numbers[pair] = self._number(self.all[pair // kinds]._replace(form=pair % kinds))
        return numbers[pairs]

    def _number(self, entry: Entry) -> int:
        if (number := self._numbers.setdefault(entry, len(self.all))) == len(self.all):
            self.all.append(entry)
            if number == limits.MOST_TERMS:
                cause = tr(
                    "{column:quoted} is past the limit of {limit} different codes and phrases.",
                    column=self._name,
                    limit=limits.MOST_TERMS,
                )
                raise InputError(cause, tr("Export the records without their free text."))
        return number


@dataclass(frozen=True, eq=False)
class Facts:
    """Some records, as one array for each of their fields."""

    patients: Integers
    entries: Integers
    times: Integers
    values: Integers | None = None  # of readings: the place in a list of texts
    copies: Integers | None = None  # of readings: how many equal records it stands for
    last: Integers | None = None  # of mentions: the latest of those that it stands for
    until: Integers | None = None  # of mentions: up to when a drug is current

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, rows: np.ndarray) -> "Facts":
        return Facts(*(None if each is None else each[rows] for each in vars(self).values()))  # type: ignore[arg-type]

    @staticmethod
    def stacked(parts: Sequence["Facts"]) -> "Facts":
        fields = zip(*(vars(part).values() for part in parts), strict=True)
        return Facts(*(None if each[0] is None else np.concatenate(each) for each in fields))  # type: ignore[arg-type]


class Records:
    """The facts of one column of a table, as far as they can matter at some moments."""

    def __init__(self, column: Column, moments: Moments) -> None:
        self.column, self.moments = column, moments  # the column's first rows show its format
        self.entries = Entries(column.name)
        # For each entry, however many of its records are kept: their number, first and last time.
        self.counts, self.first, self.last = np.zeros((3, 0), np.int64)
        self._parts: list[Facts] = []
        self._texts: list[pa.StringArray] = []
        self._kept = self._added = 0
        self._newest = np.zeros(0, np.int64)  # the time of the latest reading so far, by slot

    def add(self, facts: Facts, texts: pa.StringArray | None = None) -> None:
        """Take in some records. Readings come with the `texts` that their values point to."""
        more = (0, len(self.entries.all) - len(self.counts))
        self.counts = np.pad(self.counts, more) + np.bincount(
            facts.entries, minlength=len(self.entries.all)
        )
        self.first = np.pad(self.first, more, constant_values=-EARLIEST)
        self.last = np.pad(self.last, more, constant_values=EARLIEST)
        np.minimum.at(self.first, facts.entries, facts.times)
        np.maximum.at(self.last, facts.entries, facts.times)
        if texts is not None and facts.values is not None:
            facts = self._unless_outdated(facts)
            assert facts.values is not None
            facts = replace(facts, values=facts.values + sum(map(len, self._texts)))
            self._texts.append(texts)
        self._parts.append(facts)
        self._added += len(facts)
        if self._added > max(self._kept, _FEWEST_TO_THIN):
            self._thin()

    @property
    def facts(self) -> Facts:
        """Return the records that are kept, in no order."""
        if self._added or len(self._parts) > 1:
            self._thin()
        return self._parts[0]

    @property
    def values(self) -> Column:
        """Return the value of each of the `facts`, if they are readings."""
        codes = self.facts.values
        assert codes is not None
        return replace(self.column, texts=self._texts[0], codes=codes)

    def _slots(self, facts: Facts) -> tuple[Integers, int]:
        """Return a number that records of one entry and interval share, and the count of those."""
        intervals = self.moments.intervals
        slots = self.moments.interval_of(facts.patients, facts.times)
        return slots + facts.entries.astype(np.int64) * intervals, len(self.entries.all) * intervals

    def _unless_outdated(self, facts: Facts) -> Facts:
        """Drop at once the readings that a later one has replaced, where the slots are few."""
        if not self._parts or len(self.entries.all) * self.moments.intervals > _FEW_SLOTS:
            return facts
        slots, size = self._slots(facts)
        if size > len(self._newest):
            self._newest = np.pad(
                self._newest, (0, size - len(self._newest)), constant_values=EARLIEST
            )
        np.maximum.at(self._newest, slots, facts.times)
        return facts[np.flatnonzero(facts.times == self._newest[slots])]

    def _thin(self) -> None:
        facts = Facts.stacked(self._parts)
        self._parts.clear()
        slots, size = self._slots(facts)
        if size > _DENSE * len(facts):
            slots, size = _renumbered(slots)
        thinned = self._latest if self._texts else _summed_up
        self._parts.append(thinned(facts, slots, size))
        self._kept, self._added = len(self._parts[0]), 0

    def _latest(self, facts: Facts, slots: Integers, size: int) -> Facts:
        """Keep the latest readings of each slot, and of equal ones only their number."""
        rows = np.flatnonzero(facts.times == _extreme(np.maximum, facts.times, slots, size)[slots])
        facts, slots = facts[rows], slots[rows]
        assert facts.values is not None and facts.copies is not None
        spelled = pc.dictionary_encode(pa.concat_arrays(self._texts))
        codes = spelled.indices.to_numpy()[facts.values]
        values = Column("", spelled.dictionary, codes, "").take(np.arange(len(codes)))
        self._texts = [values.texts]
        copies = facts.copies
        facts = replace(facts, values=values.codes)
        tied = np.flatnonzero(np.bincount(slots, minlength=size)[slots] > 1)
        if not len(tied):
            return facts
        pairs = slots[tied].astype(np.int64) * len(values.texts) + values.codes[tied]
        _, firsts, places = np.unique(pairs, return_index=True, return_inverse=True)
        totals = np.bincount(places, copies[tied])
        copies[tied] = 0
        copies[tied[firsts]] = totals
        return facts[np.flatnonzero(copies)]


def _summed_up(facts: Facts, slots: Integers, size: int) -> Facts:
    """Make one mention of those in each slot."""
    assert facts.last is not None and facts.until is not None
    rows = np.full(size, -1)
    rows[slots] = np.arange(len(slots))
    used = np.flatnonzero(rows >= 0)
    return Facts(
        facts.patients[rows[used]],
        facts.entries[rows[used]],
        _extreme(np.minimum, facts.times, slots, size)[used],
        last=_extreme(np.maximum, facts.last, slots, size)[used],
        until=_extreme(np.maximum, facts.until, slots, size)[used],
    )


def _extreme(which: np.ufunc, times: Integers, slots: Integers, size: int) -> Integers:
    found = np.full(size, EARLIEST if which is np.maximum else -EARLIEST)
    which.at(found, slots, times)
    return found


def _renumbered(keys: Integers) -> tuple[Integers, int]:
    """Return the keys as numbers from 0 with no gaps, and how many different ones there are."""
    encoded = pc.dictionary_encode(pa.array(keys))
    return encoded.indices.to_numpy().astype(np.int64), len(encoded.dictionary)
