"""Answers to the questions about a list, each of which is a change to its matches."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from hfsdr_core.language import tr
from hfsdr_core.model.model import Model
from hfsdr_core.questions import Answer, typed
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.date_order import DateOrder
from hfsdr_core.schema.units import unit_named
from hfsdr_core.scoring.matching.match import Match, all_parts, rematched

SAME = "same"  # stated in place of a unit: the values are on the scale of the training table

Words = Sequence[tuple[str, str]]  # (theirs, ours)


def confirm_unit(measurement: Measurement, match: Match, text: str) -> Match:
    """Return the match with the unit that the user stated, which may be SAME."""
    unit = None if text.strip().casefold() == SAME else unit_named(measurement, text)
    return replace(match, unit=unit, confirmed=True, recalled=False)


def with_date_order(model: Model, matches: Sequence[Match], order: DateOrder) -> list[Match]:
    """Return the matches with this order for every date of the list."""
    for part, match in all_parts(model, matches).items():
        if part.kind is Kind.DATE:
            matches = rematched(model, matches, part, replace(match, order=order))
    return list(matches)


def unit_answer(model: Model, part: Measurement, words: str, unit: str = SAME) -> Answer:
    return _answer(model, part, words, "--unit", unit, lambda own: confirm_unit(part, own, unit))


def words_answer(model: Model, part: Measurement, words: str, pairs: Words) -> Answer:
    text = ",".join(map(":".join, pairs))
    return _answer(model, part, words, "--map", text, lambda own: own.with_words(pairs))


def unread_answer(model: Model, part: Measurement, words: str) -> Answer:
    """Return the answer that goes on although some of an input's cells cannot be read."""
    return _answer(model, part, words, "--map", "", lambda own: replace(own, loss_accepted=True))


def column_answer(model: Model, part: Measurement, header: str, match: Match) -> Answer:
    words = tr("It is {header:quoted}", header=header)
    return _answer(model, part, words, "--column", header, lambda _: match)


def blank_answer(model: Model, parts: Sequence[Measurement], words: str) -> Answer:
    """Return the answer that leaves these inputs blank for every patient."""

    def change(matches: Sequence[Match]) -> Sequence[Match]:
        for part in parts:
            matches = rematched(model, matches, part, Match(None, confirmed=True))
        return matches

    options = (word for part in parts for word in ("--column", f"{part.name}="))
    return Answer(words, typed(options), change)


def order_answer(model: Model, words: str, order: DateOrder) -> Answer:
    option = typed(["--date-order", order])
    return Answer(words, option, lambda matches: with_date_order(model, matches, order))


def _answer(
    model: Model,
    part: Measurement,
    words: str,
    option: str,
    value: str,
    change: Callable[[Match], Match],
) -> Answer:
    def changed(matches: Sequence[Match]) -> list[Match]:
        return rematched(model, matches, part, change(all_parts(model, matches)[part]))

    return Answer(words, typed([option, f"{part.name}={value}"]), changed)
