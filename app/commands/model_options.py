"""What the commands that apply a model share: which column holds each input, in what unit."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from app.commands.word_pairs import word_pairs
from hfsdr_core.errors import InputError
from hfsdr_core.evaluation.evidence import Evidence
from hfsdr_core.evaluation.summary import chance_warning
from hfsdr_core.language import listed, quoted
from hfsdr_core.model.model import Model
from hfsdr_core.model.wording import model_warning
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.spec import ColumnSpec, State
from hfsdr_core.schema.spelling import find_name
from hfsdr_core.scoring.matching.answers import confirm_unit
from hfsdr_core.scoring.matching.column_finder import ColumnFinder
from hfsdr_core.scoring.matching.match import (
    Match,
    all_parts,
    check_distinct,
    rematched,
    training_columns,
)


def add_model_options(parser: ArgumentParser, one_unit_each: bool = False) -> None:
    """Add the options that choose a model and describe its inputs.

    With `one_unit_each`, --unit is repeated, so that it cannot swallow a COL=VALUE.
    """
    parser.add_argument("model", type=Path, metavar="MODEL", help="a .hfsdr file, or eq:NAME")
    parser.add_argument(
        "--unit",
        action="extend",
        nargs=1 if one_unit_each else "+",
        default=[],
        metavar="COL=UNIT",
        help="the unit that a column is in, such as cholesterol=mmol/L or age=years",
    )


def add_file_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="INPUT=HEADER",
        help="take an input from a column of another name; with no HEADER, leave it blank",
    )
    parser.add_argument(
        "--map",
        action="append",
        default=[],
        metavar="INPUT=THEIRS:OURS,..",
        help="what the table's words mean to the model; an empty OURS is not measured",
    )
    parser.add_argument("--sheet", help="the workbook's sheet")
    parser.add_argument("--encoding", help="of a text file, such as cp1250")


def warn_if_useless(evidence: Evidence | None) -> None:
    if warning := chance_warning(evidence):
        print(warning, file=sys.stderr)


def warn_about(model: Model) -> None:
    """Print what must be said wherever the model is used."""
    if warning := model_warning(model.card):
        print(warning, file=sys.stderr)


def split_pair(pair: str, names: Sequence[str]) -> tuple[str, str]:
    """Split COL=VALUE into its two sides, either of which may hold an equals sign."""
    splits = [(pair[:at], pair[at + 1 :]) for at, sign in enumerate(pair) if sign == "="]
    if not splits:
        raise InputError(f"{quoted(pair)} has no equals sign.", "Write it as COL=VALUE.")
    return next((split for split in splits if find_name(split[0], names) is not None), splits[0])


def no_such_input(model: Model, name: str) -> InputError:
    inputs = listed((each.name for each in model.measurements), most=30)
    return InputError(f"The model has no input {quoted(name)}.", f"Its inputs are {inputs}.")


def matches_from(finder: ColumnFinder, args: Namespace) -> list[Match]:
    """Return the finder's matches, changed by each --column, --unit and --map."""
    matches = with_units(finder, _with_columns(finder, args.column), args.unit)
    for pair in args.map:
        found, text = _part_named(finder, matches, pair)
        if found:
            matches = rematched(finder.model, matches, found[0], _mapped(*found, text))
    return matches


def with_units(finder: ColumnFinder, matches: list[Match], pairs: Sequence[str]) -> list[Match]:
    """Apply each --unit, whose COL is the model's name for an input or a source, or the file's."""
    for pair in pairs:
        found, unit = _part_named(finder, matches, pair)
        if found:
            matches = rematched(finder.model, matches, found[0], confirm_unit(*found, unit))
    return matches


def _with_columns(finder: ColumnFinder, pairs: Sequence[str]) -> list[Match]:
    model, names, matches = finder.model, finder.names, finder.matches()
    if not pairs:
        return matches
    # An input that was not found may be worked out, once its sources are named.
    matches = [
        (match.column is None and finder.from_sources(measurement)) or match
        for measurement, match in zip(model.measurements, matches, strict=True)
    ]
    for pair in pairs:
        parts = list(all_parts(model, matches))
        name, header = split_pair(pair, [part.name for part in parts])
        part, column = _first_named(name, parts), find_name(header, names) if header else None
        if part is None:
            raise no_such_input(model, name)
        if header and column is None:
            columns = f"Its columns are {listed(names, most=30)}."
            raise InputError(f"The table has no column {quoted(header)}.", columns)
        match = Match(None, confirmed=True) if column is None else finder.to_column(part, column)
        matches = rematched(model, matches, part, match)
    check_distinct(model, matches)
    return matches


def _part_named(
    finder: ColumnFinder, matches: Sequence[Match], pair: str
) -> tuple[tuple[Measurement, Match] | None, str]:
    """Return the input or source that COL=VALUE names, with its match, and the value."""
    model, parts = finder.model, all_parts(finder.model, matches)
    known = [*(part.name for part in parts), *finder.names, *training_columns(model)]
    name, value = split_pair(pair, known)
    at = find_name(name, finder.names)
    given = (part for part, match in parts.items() if match.column == at and not match.derivation)
    # An input that is worked out may have a source of its own name, which is what is meant.
    plain = [part for part, match in parts.items() if not match.derivation]
    named = _first_named(name, plain) or _first_named(name, list(parts))
    part = named or (None if at is None else next(given, None))
    # A column that this model does without is no mistake: one script may serve many models.
    if part is None and find_name(name, list(set(known))) is None:
        raise no_such_input(model, name)
    return (part, parts[part]) if part else None, value


def _first_named(name: str, parts: Sequence[Measurement]) -> Measurement | None:
    named = {part.name: part for part in reversed(parts)}
    place = find_name(name, list(named))
    return None if place is None else list(named.values())[place]


def _mapped(measurement: Measurement, match: Match, text: str) -> Match:
    if not text.strip():
        return replace(match, loss_accepted=True)
    if match.derivation:
        sources = listed(quoted(source.name) for source in match.derivation.sources)
        raise InputError(f"{quoted(measurement.name)} is worked out from {sources}.", "Map that.")
    words = word_pairs(text, "--map")
    for _, ours in words if measurement.kind in (Kind.NUMBER, Kind.CATEGORY) else ():
        if ColumnSpec(measurement).read(ours)[1] > State.MISSING:
            known = listed((level.value for level in measurement.levels), 30)
            raise InputError(
                f"In --map, {quoted(ours)} is no value of {quoted(measurement.name)}.",
                f"After a colon give {f'one of {known}' if known else 'a number'}, or nothing.",
            )
    return match.with_words(words)
