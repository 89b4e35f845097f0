"""What nobody is asked about a list: its local units, and the columns that no match has."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from hfsdr_core.arrays import Flags
from hfsdr_core.model.card import Input
from hfsdr_core.model.equations.inputs import INPUTS
from hfsdr_core.model.equations.published import nominal_input
from hfsdr_core.model.model import Model
from hfsdr_core.schema.coding.groups import Grouping, Term
from hfsdr_core.schema.spelling import YES
from hfsdr_core.schema.terms import header_words, means, says, without
from hfsdr_core.scoring.lists.open_list import OpenList
from hfsdr_core.scoring.matching.local_units import with_local_units
from hfsdr_core.scoring.matching.match import Match
from hfsdr_core.scoring.matching.working_out import ColumnAt
from hfsdr_core.scoring.review.facts import PRESSURES, asked_for, read_by_rules
from hfsdr_core.tables.derived.groups import Listing
from hfsdr_core.tables.patients.start_date import is_dated
from hfsdr_core.tables.reading.column import Column
from hfsdr_core.tables.reading.stream import TableStream
from hfsdr_core.tables.records.mentions import Says, Subject, holds_answers, mentions_in

_DISEASES = {"known_cvd", "diabetes", "kidney_disease", "familial_hypercholesterolaemia"}
_NOT_OF_TODAYS_HEALTH = (
    "identifier",
    "relative",
    "not_own_list",
    "event",
    "later",
    "over_time",
    "date",
)
_CELLS_TO_TELL = 300  # the commonest, as each is slow to read
_LONGEST_INITIALS = 3  # under an unknown header, MI may be Michigan


def in_local_units(
    model: Model, matches: Sequence[Match], column_at: ColumnAt, country: str = ""
) -> list[Match]:
    """Return a match for each of `asked_for`, with the units that a list's first rows are in."""

    def middle_of(at: int) -> float:
        numbers = np.sort(column_at(at).sample)
        numbers = numbers[numbers > 0]
        return float(numbers[len(numbers) // 2]) if len(numbers) else np.nan

    return with_local_units(model, matches, middle_of, country)


def other_readings(opened: OpenList, matches: Sequence[Match]) -> Iterator[tuple[Input, Match]]:
    """Yield every further pressure, and each column of a test for which none was chosen."""
    model, finder = opened.finder.model, opened.finder
    asked = list(zip(asked_for(model), matches, strict=False))
    paired = [each.column for each in matches if each.is_pressure and each.column is not None]
    for name, quantity in PRESSURES.items():
        needed = nominal_input(INPUTS[name], True)
        own = [pair for pair in asked if pair[0].measurement.quantity == quantity]
        read = {match.column for each, match in own if not each.measurement.levels}
        if not any(match.confirmed and match.column is None for _, match in own):
            others = finder.readings_of(needed.measurement, paired)
            yield from ((needed, each) for each in others if each.column not in read)
    tests = read_by_rules(model) - PRESSURES.keys()
    for place, (needed, match) in enumerate(asked):
        measurement, is_open = needed.measurement, match.column is None and not match.confirmed
        if is_open and measurement.name in tests and not measurement.levels:
            for other in finder.readings_of(measurement, ()):
                alone = [other if at == place else Match(None) for at in range(len(asked))]
                yield needed, in_local_units(model, alone, opened.stream.column)[place]


def disease_dates(stream: TableStream) -> list[int]:
    """Return the columns that date a patient's own cardiovascular disease, as `Date of MI` does."""
    return [
        at
        for at, name in enumerate(stream.names)
        if says("date", name)
        and means("own_disease", without(name, "when_taken", "entry"))
        and is_dated(stream.column(at))
    ]


def stray_diseases(opened: OpenList, taken: Collection[int | None]) -> Iterator[tuple[int, str]]:
    """Yield each column beyond those `taken` that speaks of a disease, and that disease's name."""
    for at, header in enumerate(opened.stream.names):
        if at in taken or any(says(term, header) for term in _NOT_OF_TODAYS_HEALTH):
            continue
        column = opened.stream.column(at)
        if holds_answers(column):
            terms = [Term(words=header_words(header))]
        elif column.all_plain:
            continue
        else:
            common = column.texts.take(column.commonest_first[:_CELLS_TO_TELL])
            found = mentions_in(Column(header, common, np.arange(len(common)), "")).terms
            terms = [
                Term(words=each.words) for each in found if len(each.words) > _LONGEST_INITIALS
            ]
        named = {name for term in terms for name in opened.plan.grouping.classify(term).groups}
        yield from ((at, name) for name in sorted(named & _DISEASES))


def may_have(disease: str, column: Column, grouping: Grouping) -> Flags:
    """Flag the rows in which one of the `stray_diseases` columns says yes, or names the disease."""
    if disease in grouping.classify(Term(words=header_words(column.name))).groups:
        keys = map(column.key, range(len(column.texts)))
        return np.array([key in ("1", *YES) for key in keys], bool).take(column.codes)
    said = Listing(column, Subject.DIAGNOSES).says(disease, grouping)
    return (said == Says.YES) | (said == Says.PERHAPS)
