"""Each patient's diagnoses and drugs up to the moment of prediction, and the first after it."""

import re
from collections.abc import Callable
from enum import IntEnum
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.errors import InputError
from hfsdr_core.formats import limits
from hfsdr_core.language import tr
from hfsdr_core.schema.coding.groups import Term
from hfsdr_core.schema.coding.systems import (
    System,
    built_in_marks,
    code_and_words,
    system_named,
    systems_of,
)
from hfsdr_core.schema.dates import today
from hfsdr_core.schema.spelling import is_blank, tidy
from hfsdr_core.tables.reading.column import Column, Glossary
from hfsdr_core.tables.records.mentions import UNSURE, Subject, mentions_in, parts_of, spread
from hfsdr_core.tables.records.records import Entry, Facts, Records
from hfsdr_core.tables.records.shape import Field
from hfsdr_core.tables.records.times import DAY, stamps_of

_LONGEST_ITEM = 200  # characters that are shown; the term itself is kept whole


class Sureness(IntEnum):
    SURE = 0
    UNDATED = 1  # it holds today, but it is not known since when
    UNSURE = 2


class History:
    """The diagnoses or drugs in some `Records`. An entry may name several, as a list does."""

    def __init__(self, records: Records, field: Field, dated: bool) -> None:
        assert field.subject
        self.records, self.subject, self.dated = records, field.subject, dated
        self.terms, entries, terms = _terms_of(records.entries.all, field)
        facts = records.facts
        rows, places = parts_of(facts.entries, entries, len(records.entries.all))
        order = np.argsort(stamps_of(facts.patients[rows], facts.times[rows]), kind="stable")
        self._facts: Facts = facts[rows[order]]
        self._terms = terms[places[order]]
        forms = np.array([entry.form for entry in records.entries.all], int)
        self._sureness = forms[self._facts.entries]
        self._stamps = stamps_of(self._facts.patients, self._facts.times)
        self._listed: dict[tuple[bool, float | None], Column] = {}

    def as_list(self, whole: bool, within_days: float | None) -> Column:
        """Return a list for each row: the diagnoses so far, or the drugs that are current.

        The `whole` history has every drug too, but nothing older than `within_days`.
        """
        if (whole, within_days) not in self._listed:
            self._listed[whole, within_days] = self._list(whole, within_days)
        return self._listed[whole, within_days]

    def first_after(self, wanted: Callable[[Term], bool], *, sure: bool = True) -> Floats:
        """Return the day of each row's first such record after its moment, or NaN."""
        chosen = np.array(list(map(wanted, self.terms)), bool)[self._terms]
        among = np.flatnonzero(chosen & ((self._sureness == Sureness.SURE) == sure))
        moments = self.records.moments
        following = moments.known_by(self._stamps[among])[1]
        patients = np.append(self._facts.patients[among], -2)[following]
        days = np.append(self._facts.times[among] // DAY, 0)[following]
        return np.where(patients == moments.patients, days, np.nan)

    @cached_property
    def patients_by_term(self) -> dict[Term, int]:
        """Count the patients who have each term, at any time."""
        pairs = np.unique(self._facts.patients.astype(np.int64) * len(self.terms) + self._terms)
        counts = np.bincount(pairs % max(len(self.terms), 1), minlength=len(self.terms)).tolist()
        return {term: count for term, count in zip(self.terms, counts, strict=True) if count}

    def _list(self, whole: bool, within_days: float | None) -> Column:
        moments, facts = self.records.moments, self._facts
        assert facts.last is not None and facts.until is not None
        begins, ends = moments.known_by(self._stamps)
        if (ends - begins).sum() > limits.MOST_JOINED_ITEMS:
            cause = tr(
                "Joining {column:quoted} is past the limit of {limit} diagnoses or drugs over all "
                "rows.",
                column=self.records.column.name,
                limit=limits.MOST_JOINED_ITEMS,
            )
            raise InputError(cause, tr("Take fewer patients, or fewer visits of each."))
        rows, places = spread(begins, ends - begins)
        holds = np.ones(len(rows), bool)
        if whole and within_days is not None and self.dated:
            holds = moments.are_within(facts.last[places], within_days, rows)
        elif not whole and self.subject is Subject.DRUGS:
            holds = facts.until[places] >= moments.times[rows]
        rows, places = rows[holds], places[holds]
        is_past, sureness = moments.times[rows] < today() * DAY, self._sureness[places]
        unsure = (sureness == Sureness.UNSURE) | ((sureness == Sureness.UNDATED) & is_past)
        glossary = _glossary(self.terms)
        texts = pa.array([*glossary, *(UNSURE + text for text in glossary)], pa.string())
        # Each item once, and in an order that the order of the rows does not change.
        size = max(len(texts), 1)
        pairs = np.unique(rows * size + self._terms[places] + unsure * len(glossary))
        offsets = np.searchsorted(pairs, np.arange(len(begins) + 1) * size)
        items = pa.LargeListArray.from_arrays(offsets, texts.take(pairs % size))
        cells = pc.binary_join(items, "; ")
        # Without a patient's number or date nothing is known, which is not to have nothing.
        cells = pc.if_else(moments.known, cells, UNSURE.strip())
        listed = Glossary(glossary, self.subject, self.dated)
        # It is superseded, as a model sees only its groups and items.
        column = Column(self.records.column.name, texts, rows, "", superseded=True, glossary=listed)
        return column.with_cells(cells)


def _terms_of(entries: list[Entry], field: Field) -> tuple[list[Term], Integers, Integers]:
    """Return the different terms in order, and each entry that has one beside that term's place."""
    if field.code or field.system:
        coded = [_coded(entry) for entry in entries]
        guessed = systems_of((code for code, _, system in coded if not system), field.code or "")
        pairs = [
            (
                place,
                Term(code, words, system)
                if system
                else Term.of(code or words, guessed, words * bool(code)),
            )
            for place, (code, words, system) in enumerate(coded)
            if code or words
        ]
    else:
        cells = pa.array([entry.words for entry in entries], pa.string())
        listed = mentions_in(Column(field.name, cells, np.arange(len(cells)), ""))
        terms = (listed.terms[place] for place in listed.mentioned.tolist())
        pairs = sorted(zip(listed.cells.tolist(), terms, strict=True), key=lambda pair: pair[0])
    different = sorted(
        {term for _, term in pairs}, key=lambda term: (term.code, term.words, term.system or "")
    )
    places = {term: place for place, term in enumerate(different)}
    owners = np.array([entry for entry, _ in pairs], int)
    return different, owners, np.array([places[term] for _, term in pairs], int)


def _coded(entry: Entry) -> tuple[str, str, System | None]:
    code, words = ("" if is_blank(text) else tidy(text) for text in entry[:2])
    system = system_named(entry.system)
    # Without OMOP's vocabulary, the source's own code or words may say more than a concept's id.
    if not code or (system is System.OMOP and words and not built_in_marks(code, system)):
        code, words = code_and_words(words)
        return code, words, None if system is System.OMOP or not code else system
    return code, "" if code_and_words(words) == (words, "") else words, system


def _glossary(terms: list[Term]) -> dict[str, Term]:
    """Return each term under a text of its own, which a person can read in a list."""
    glossary: dict[str, Term] = {}
    for term in terms:
        text = re.sub(r"[;\s]+", " ", f"{term.code} {term.words}").strip(" ?")[:_LONGEST_ITEM]
        glossary[f"{text} #{len(glossary)}" if text in glossary or not text else text] = term
    return glossary
