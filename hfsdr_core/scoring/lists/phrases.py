"""The phrases in a list's problems and drugs: which were counted, and a nurse's corrections.

A correction holds for every later list on this computer. It is kept under a digest, so the file
has no words, and not at all if someone who guessed the words would learn of a patient.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.folders import data_folder
from hfsdr_core.language import tr
from hfsdr_core.schema.coding.groups import Grouping, Term
from hfsdr_core.schema.coding.words import key_of
from hfsdr_core.schema.columns import Kind
from hfsdr_core.schema.derivation import Derivation, Formula
from hfsdr_core.scoring.matching.match import Match
from hfsdr_core.scoring.matching.remembered import keep
from hfsdr_core.scoring.matching.working_out import ColumnAt
from hfsdr_core.tables.derived.groups import Listing, rows_by_term
from hfsdr_core.tables.records.mentions import Says, Subject, mentions_in, verdict

Corrections = Mapping[str, tuple[str, ...]]  # as a `Grouping` has them

_YEAR = re.compile(r"(19|20)\d\d")
_MOST_DIGITS = 3  # as in a dose or a stage; more could be a patient's number or a date


def reads_a_group(match: Match) -> bool:
    """Tell whether a match takes its answer from a list of problems or drugs."""
    way = match.derivation
    return bool(match.column is not None and way and way.formula is Formula.GROUP)


def in_doubt(match: Match, values: Floats, column_at: ColumnAt) -> Flags | None:
    """Flag the rows whose value is not known because of a phrase, if there are any."""
    if not (reads_a_group(match) and (unknown := np.isnan(values)).any()):
        return None
    return unknown & (_said(match, column_at) != Says.NO)


def phrases_in(matches: Iterable[Match], batches: Iterable[ColumnAt]) -> dict[Term, int]:
    """Count the rows that have each phrase of the lists that are read, the commonest first."""
    places, counts = sorted(_places(matches)), Counter[Term]()
    for column_at in batches:
        for at in places:
            counts.update(rows_by_term(column_at(at)))
    return dict(counts.most_common())


def what_was_counted(matches: Iterable[Match], column_at: ColumnAt) -> Iterator[str]:
    """Yield a sentence on each group's commonest phrases, and one on those that are in doubt."""
    unclear: dict[str, None] = {}
    for match in filter(reads_a_group, matches):
        counted, of_rows = dict[str, None](), _said(match, column_at)
        # A hint, such as metformin, is no trouble where the diagnosis is there too.
        doubted = np.flatnonzero((of_rows != Says.NO) & (of_rows != Says.YES))
        for way, at, subject in _lists(match):
            column = column_at(at)
            for terms, found in ((counted, column), (unclear, column.take(doubted))):
                for term in rows_by_term(found) if len(found.codes) else ():
                    said = verdict(term, way.item, way.grouping, subject)
                    if said is Says.YES if terms is counted else said is not Says.NO:
                        terms[term.shown] = None
        if counted:
            group = way.grouping.shown(way.item)
            yield tr("Counted as {group}: {phrases:quoted}.", group=group, phrases=list(counted))
    if unclear:
        yield tr(
            "Left in doubt by {phrases:quoted}. To say what one means, use {option}.",
            phrases=list(unclear),
            option='--regroup "PHRASE=GROUP,.."',
        )


def corrected(matches: Iterable[Match], corrections: Corrections) -> list[Match]:
    """Return the matches with these corrections in each that reads a group."""
    own = Grouping(corrections=corrections)
    return [
        replace(match, derivation=replace(way, grouping=way.grouping | own))
        if corrections and (way := match.derivation) and reads_a_group(match)
        else match
        for match in matches
    ]


def recall_corrections() -> Corrections:
    """Return what was corrected in earlier lists."""
    try:
        return msgspec.json.decode(_path().read_bytes(), type=dict[str, tuple[str, ...]])
    except (OSError, ValueError):
        return {}


def remember_corrections(
    corrections: Mapping[Term, tuple[str, ...]],
    matches: Sequence[Match],
    naming: Sequence[int],
    batches: Sequence[ColumnAt],
) -> list[Term]:
    """Keep these corrections, and return the phrases that were too personal for that."""
    personal = [
        term
        for term in corrections
        if _has_a_long_number(term) or _names_its_patient(term, matches, naming, batches)
    ]
    kept = {term.digest: groups for term, groups in corrections.items() if term not in personal}
    keep(_path(), {**recall_corrections(), **kept})
    return personal


def _has_a_long_number(term: Term) -> bool:
    numbers = (word for word in term.key.split() if word.isdigit() and not _YEAR.fullmatch(word))
    return term.system is None and sum(map(len, numbers)) > _MOST_DIGITS


def _names_its_patient(
    term: Term, matches: Sequence[Match], naming: Sequence[int], batches: Sequence[ColumnAt]
) -> bool:
    """Tell whether a phrase has a word from the name or number of a patient who has it."""
    words = {word for word in key_of(term.key) if len(word) > 2}
    for column_at in batches:
        for column in map(column_at, _places(matches)):
            mentions = mentions_in(column)
            said = mentions.saying(
                [Says.YES if each == term else Says.NO for each in mentions.terms]
            )
            rows = np.flatnonzero(said.take(column.codes))
            cells = (cell for at in naming for cell in column_at(at).take(rows).texts.to_pylist())
            if any(words.intersection(key_of(cell)) for cell in cells):
                return True
    return False


def _lists(match: Match) -> Iterator[tuple[Derivation, int, Subject | None]]:
    """Yield the lists from which a match reads a group, each with what it is a list of."""
    if (way := match.derivation) and reads_a_group(match):
        for source, own, subject in zip(way.sources, match.sources, way.subjects, strict=True):
            if source.kind is Kind.TEXT and own.column is not None:
                yield way, own.column, Subject(subject) if subject else None


def _said(match: Match, column_at: ColumnAt) -> Integers:
    """Return the most that any of a match's lists says of each row."""
    lists = ((way, Listing(column_at(at), subject)) for way, at, subject in _lists(match))
    return np.max([each.says(way.item, way.grouping) for way, each in lists], axis=0)


def _places(matches: Iterable[Match]) -> set[int]:
    return {at for match in matches for _, at, _ in _lists(match)}


def _path() -> Path:
    return data_folder() / "lists" / "phrases.json"
