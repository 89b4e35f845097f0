"""Which groups of diagnoses and drugs a table's lists give, and from which of those lists."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hfsdr_core.schema.coding.groups import Grouping, Term
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.derivation import Derivation, Formula
from hfsdr_core.schema.terms import says, without
from hfsdr_core.tables.derived.clues import is_item_list
from hfsdr_core.tables.meaning.dates import holds_dates
from hfsdr_core.tables.meaning.measurement import may_be_stored
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.records.mentions import (
    Says,
    Subject,
    holds_answers,
    mentions_in,
    subject_named,
    subject_of,
    subject_of_group,
    verdict,
)


@dataclass(frozen=True, eq=False)
class Listing:
    """A column that lists the patient's own diagnoses or drugs."""

    column: Column
    subject: Subject | None  # None if only the analyst's own groups know its terms

    def says(self, name: str, grouping: Grouping) -> np.ndarray:
        """Return what each row says of a group."""
        return mentions_in(self.column).in_group(name, grouping, self.subject)[self.column.codes]

    def has_unknown_codes(self, grouping: Grouping) -> bool:
        """Tell whether most rows that list anything have a code that is not understood."""
        unread = self.says(self.telltale, grouping) == Says.UNREADABLE
        return bool(2 * np.count_nonzero(unread) > self.column.filled)

    @property
    def telltale(self) -> str:
        """Return a group that any unknown code in this list leaves in doubt."""
        return "statin" if self.subject is Subject.DRUGS else "known_cvd"


def is_whole_list(column: Column) -> bool:
    """Tell whether a column lists all of a patient's diagnoses or drugs, however few rows it has.

    `Active problems` does. `Diabetes diagnosis` and `Number of drugs` do not.
    """
    if column.glossary or not subject_named(column.name) or says("no_item", column.name):
        return bool(column.glossary)
    if column.filled and (holds_answers(column) or holds_dates(column)):
        return False
    if column.filled and column.all_plain:
        return any(term.system for term in mentions_in(column).terms)
    return not without(column.name, "diagnoses", "drugs", "about_a_list") or is_item_list(column)


def as_listing(column: Column) -> Listing | None:
    """Return a list with what it is of, unless it is of allergies, relatives or the like."""
    if column.glossary:
        return Listing(column, Subject(column.glossary.subject))
    if says("not_own_list", column.name):
        return None
    return Listing(column, subject_named(column.name) or subject_of([column]))


def sources_of(name: str, listings: Sequence[Listing], grouping: Grouping) -> list[Listing]:
    """Return the lists that bear on a group, or none if no list could rule anyone out of it.

    The first is one that can. A list of drugs can still put a diagnosis in doubt.
    """

    def has(listing: Listing, *said: Says) -> bool:
        terms = mentions_in(listing.column).terms
        return any(verdict(term, name, grouping, listing.subject) in said for term in terms)

    subjects = {subject_of_group(name)} - {None}
    subjects = subjects or {each.subject for each in listings if has(each, Says.YES)}
    telling = [each for each in listings if each.subject in subjects]
    hinting = [
        each for each in listings if each not in telling and has(each, Says.YES, Says.PERHAPS)
    ]
    return [*telling, *hinting] if telling else []


def group_derivation(
    name: str, makes: str, listings: Sequence[Listing], grouping: Grouping
) -> Derivation:
    """Return how a group is made from some lists."""
    sources = tuple(Measurement(each.column.name, Kind.TEXT) for each in listings)
    subjects = tuple(each.subject or "" for each in listings)
    return Derivation(Formula.GROUP, makes, sources, name, subjects=subjects, grouping=grouping)


def rows_by_term(column: Column) -> dict[Term, int]:
    """Count the rows that have each term of a list, the commonest first."""
    mentions = mentions_in(column)
    counts = zip(mentions.terms, mentions.rows_by_term(column.counts).tolist(), strict=True)
    return dict(sorted(counts, key=lambda each: (-each[1], each[0].code, each[0].words)))


def storable(grouping: Grouping, columns: Iterable[Column]) -> Grouping:
    """Return the grouping without its corrections of phrases that could point to a patient."""
    if not grouping.corrections:
        return grouping
    rows: dict[str, int] = {}
    for term, count in (pair for column in columns for pair in rows_by_term(column).items()):
        rows[term.key] = rows.get(term.key, 0) + count
    kept: Mapping[str, tuple[str, ...]] = {
        key: groups
        for key, groups in grouping.corrections.items()
        if Term.is_code_key(key) or may_be_stored(key, rows.get(key, 0))
    }
    return replace(grouping, corrections=kept)
