"""A column summed up by its different cells, so that each is examined once however long it is."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.formats.batches import NO_LABELS, Labels
from hfsdr_core.formats.text_arrays import holds_any, lowered, matches
from hfsdr_core.schema.coding.groups import Term
from hfsdr_core.schema.dates import DateOrder, Dates, read_dates
from hfsdr_core.schema.derivation import Derivation
from hfsdr_core.schema.spelling import BLANKS, LIMIT_SIGNS, category_key, split_number, synonyms
from hfsdr_core.tables.reading.numbers import plain_numbers

# Past this many different words a column is no category, and its spellings are not compared.
_MOST_SPELLINGS = 2000
_SAMPLE_ROWS, _FIRST_DATES = 10_000, 500
# What might be a number in an unusual form. It spares names and dates the slow look.
_NUMBER_LIKE = (
    r"^[^\pL\pN]{0,5}\pN[\pN.,'’\pZ]*([eE][+-]?\d+)?[\pZ\s]*((/?\pL|[%°£$€])\S{0,14}( Hg)?)?"
    r"[*↑↓+\s]*$"
)
_THREE_PARTS = r"^\d+[-/]\d+[-/]\d"  # a date, told far sooner than by the pattern above


@dataclass(frozen=True, eq=False)
class Glossary:
    """What the items of a list that was joined from records stand for."""

    terms: Mapping[str, Term]
    subject: str  # diagnoses or drugs
    dated: bool  # whether it is known to hold only what came before the prediction


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    texts: pa.StringArray  # the different cells
    codes: Integers  # (rows,) each row's place in `texts`
    decimal: str  # the marks that are decimal; empty if that cannot be told
    two_way: str | None = None  # a cell such as 1,234, if nothing in the column says how to read it
    stated_unit: str = ""  # from a row of units under the header
    labels: Labels = NO_LABELS  # from a statistics package's file
    derivation: Derivation | None = None  # None for a column as the table has it
    superseded: bool = False  # whether derived columns stand in its place
    glossary: Glossary | None = None
    first: "Column | None" = None  # its first batch, if these rows are a later one

    @cached_property
    def counts(self) -> Integers:
        return np.bincount(self.codes, minlength=len(self.texts))

    @cached_property
    def blank(self) -> Flags:
        words = lowered(self.texts)
        # Beside + or 2+, a dash is a negative test.
        signs = holds_any(words, "+") and matches(words, r"^[1-4]?\++$").any()
        return pc.is_in(words, _BLANKS_BUT_DASH if signs else _BLANKS).to_numpy(False)

    @property
    def numbers(self) -> Floats:
        """Return the number in each text, or NaN."""
        return self._parsed[0]

    @cached_property
    def frequencies(self) -> tuple[Floats, Integers]:
        """Return its different numbers in ascending order, and how many rows have each."""
        known = ~np.isnan(self.numbers)
        values, places = np.unique(self.numbers[known], return_inverse=True)
        return values, np.bincount(places, self.counts[known], len(values)).astype(int)

    @property
    def typed_units(self) -> Counter[str]:
        """Count the rows by what follows the number in cells such as `70 kg`."""
        return self._parsed[1]

    def dates(self, order: DateOrder | None = None, *, births: bool = False) -> Dates:
        """Return its texts as dates, which they are known to be. Each way is read only once."""
        if (order, births) not in self._dates:
            found = read_dates(self.texts, order, numbers=True, rows=self.counts, births=births)
            self._dates[order, births] = self._dates[found.order, births] = found
            if order and not found.unreadable.any() and order is self.date_format.order:
                self._dates[None, births] = found  # as its cells would have shown unaided
        return self._dates[order, births]

    @cached_property
    def _dates(self) -> dict[tuple[DateOrder | None, bool], Dates]:
        return {}

    @cached_property
    def date_format(self) -> Dates:
        """Return as many of its dates as it takes to show their order of day and month."""
        first = read_dates(self.texts[:_FIRST_DATES])
        return self.dates() if first.two_way and len(self.texts) > _FIRST_DATES else first

    @property
    def sample_codes(self) -> Integers:
        """Return the codes of all rows or, in a large table, of rows spread evenly through it."""
        return self.codes[:: len(self.codes) // _SAMPLE_ROWS + 1]

    @property
    def sample(self) -> Floats:
        return self.numbers[self.sample_codes]

    @cached_property
    def filled(self) -> int:
        return int(self.counts[~self.blank].sum())

    @property
    def is_filled(self) -> Flags:
        """Flag the rows whose cell is not blank."""
        return ~self.blank[self.codes]

    @property
    def readings(self) -> Floats:
        """Return the number in each row, or NaN."""
        return self.numbers[self.codes]

    @property
    def commonest_first(self) -> Integers:
        """Return the places in `texts`, from the one that most rows have."""
        return np.argsort(-self.counts, kind="stable")

    def spellings(self, identities: Integers | None = None) -> dict[int, int]:
        """Map each identity, in ascending order, to the place of its commonest spelling."""
        identities = self.identities if identities is None else identities
        order = self.commonest_first
        different, firsts = np.unique(identities[order], return_index=True)
        return dict(zip(different.tolist(), order[firsts].tolist(), strict=True))

    def text(self, place: int) -> str:
        return self.texts[place].as_py()

    def take(self, rows: Integers) -> "Column":
        """Return the column of these rows, with an empty cell wherever the row is -1."""
        texts, codes = self.texts, self.codes[rows]
        if (rows < 0).any():
            if (empty := pc.index(texts, "").as_py()) < 0:
                texts, empty = pa.concat_arrays([texts, pa.array([""])]), len(texts)
            codes[rows < 0] = empty
        present = np.bincount(codes, minlength=len(texts)) > 0
        places = np.cumsum(present, dtype=np.int32) - 1
        return replace(self, texts=texts.filter(present), codes=places[codes])

    def with_cells(self, cells: pa.StringArray) -> "Column":
        """Return a column of this name and format that holds these cells, one a row."""
        encoded = pc.dictionary_encode(cells)
        return replace(self, texts=encoded.dictionary, codes=encoded.indices.to_numpy())

    def with_texts(self, texts: pa.StringArray) -> "Column":
        """Return the column with each text replaced. Those that are now equal become one."""
        merged = self.with_cells(texts)
        return replace(merged, codes=merged.codes[self.codes])

    def key(self, place: int) -> str:
        """Return what a text means as a category, which its spellings and synonyms share."""
        key = category_key(self.text(place))
        return self._synonyms.get(key, key)

    @cached_property
    def _first_keys(self) -> list[str]:
        return list(map(category_key, self.texts[:_MOST_SPELLINGS].to_pylist()))

    @cached_property
    def _synonyms(self) -> dict[str, str]:
        return synonyms(set(self._first_keys))

    @cached_property
    def identities(self) -> Integers:
        """Return for each text a number from 1 that its other spellings share; 0 for a blank."""
        if len(self.texts) <= _MOST_SPELLINGS and not self.all_plain:
            keys = np.array([self._synonyms.get(key, key) for key in self._first_keys], object)
            places = np.unique(keys, return_inverse=True)[1]
        else:
            words = lowered(self.texts)
            # Long numbers lose digits as floats, and then only their text tells them apart.
            exact = (np.abs(self.numbers) < 1e15) & (not self.typed_units)
            places = np.zeros(len(words), int)
            places[exact] = np.unique(self.numbers[exact], return_inverse=True)[1]
            others = pc.dictionary_encode(words.filter(~exact)).indices.to_numpy()
            places[~exact] = others + len(words)
        return np.where(self.blank, 0, places + 1)

    @cached_property
    def different(self) -> int:
        """Count its different values, blanks aside."""
        return int(np.count_nonzero(np.bincount(self.identities)[1:]))

    @cached_property
    def all_plain(self) -> bool:
        """Tell whether the numbers say all there is to say: <5 is not 5, nor 2a 2b."""
        words = np.isnan(self.numbers[~self.blank]).any()
        return not (words or self.typed_units or holds_any(self.texts, LIMIT_SIGNS))

    @cached_property
    def _parsed(self) -> tuple[Floats, Counter[str]]:
        decimal = self.decimal or ".,"
        numbers, units = plain_numbers(self.texts, decimal), Counter[str]()
        rest = np.flatnonzero(np.isnan(numbers) & ~self.blank)
        if len(rest) > _MOST_SPELLINGS:
            rest = rest[~matches(self.texts.take(rest), _THREE_PARTS)]
        if len(rest) > _MOST_SPELLINGS:
            rest = rest[matches(self.texts.take(rest), _NUMBER_LIKE)]
        for place, text in zip(rest, self.texts.take(rest).to_pylist(), strict=True):
            if found := split_number(text, decimal):
                numbers[place] = found[0]
                if found[1]:
                    units[found[1]] += int(self.counts[place])
        return numbers, units


_BLANKS = pa.array(sorted(BLANKS))
_BLANKS_BUT_DASH = pa.array(sorted(BLANKS - {"-", "–"}))
