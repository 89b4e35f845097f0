"""`hfsdr predict`: one patient's risk, and each measurement's share of it."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from datetime import datetime

from app.commands.model_options import (
    add_model_options,
    no_such_input,
    split_pair,
    warn_about,
    with_units,
)
from app.console import print_json
from hfsdr_core.errors import InputError
from hfsdr_core.evaluation.summary import chance_warning
from hfsdr_core.language import quoted
from hfsdr_core.model.card import Input
from hfsdr_core.model.file import load_model
from hfsdr_core.model.model import Model
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.derivation import TAKES, Formula
from hfsdr_core.schema.spelling import find_name
from hfsdr_core.scoring.explanation.shapley import Explanation, explain
from hfsdr_core.scoring.explanation.shares import baseline_words, largest_shares
from hfsdr_core.scoring.faults import Fault
from hfsdr_core.scoring.matching.column_finder import ColumnFinder
from hfsdr_core.scoring.matching.match import Match, all_parts, training_columns
from hfsdr_core.scoring.patient import wording
from hfsdr_core.scoring.patient.equation_wording import band_words
from hfsdr_core.scoring.patient.result import (
    Answer,
    Result,
    read_alone,
    score_patient,
)
from hfsdr_core.scoring.scores import Status

_SHARES_PRINTED = 15


def configure(parser: ArgumentParser) -> None:
    add_model_options(parser, one_unit_each=True)
    parser.add_argument(
        "values",
        nargs="+",
        metavar="COL=VALUE",
        help="as in the training table, or with a unit: age=54years. One left out is blank",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: Namespace) -> None:
    model = load_model(args.model)
    result = score_patient(model, _answers(model, args.values, args.unit))
    for reading in result.readings:
        if unit := reading.likelier_unit:
            name = reading.needed.measurement.name
            print(f'If {name} is in {unit}, add --unit "{name}={unit}".', file=sys.stderr)
    scored = result.status is not Status.NOT_SCORED
    explanation = explain(model, result.values) if scored else None
    if args.json:
        warn_about(model)
        print_json(_as_json(result, explanation))
        return
    print(wording.as_note(result, datetime.now()))
    if explanation and not (result.to_measure or result.unfounded):
        print(f"\n{baseline_words(explanation)}")
        for share in largest_shares(result, explanation, _SHARES_PRINTED):
            print(f"{share.points:+z7.1f}  {share.words}")


def _answers(model: Model, pairs: Sequence[str], units: Sequence[str]) -> list[Answer]:
    """Return an answer for each input, passing over training columns that the model lacks."""
    known = list(dict.fromkeys([*training_columns(model), *TAKES[Formula.BMI]]))
    names, texts = zip(*(split_pair(pair, known) for pair in pairs), strict=True)
    finder = ColumnFinder(model, names)
    matches = with_units(finder, finder.matches(), units)
    parts = all_parts(model, matches)
    used = {match.column for match in parts.values()}
    for place, name in enumerate(names):
        if sum(other.casefold() == name.casefold() for other in names) > 1:
            raise InputError(f"{quoted(name)} is given twice.", "Give each measurement once.")
        if place not in used and find_name(name, known) is None:
            raise no_such_input(model, name)
    return [
        _answer(measurement, match, texts)
        for measurement, match in zip(model.measurements, matches, strict=True)
    ]


def _answer(measurement: Measurement, match: Match, texts: Sequence[str]) -> Answer:
    if match.column is None:
        return Answer()
    if not (match.derivation or match.words):
        return Answer(texts[match.column], match.unit)
    # These bring in Arrow, which plain values do without.
    from hfsdr_core.scoring.matching.working_out import answer_in
    from hfsdr_core.tables.derived.reader import column_of

    for source, own in list(match.parts(measurement))[1:]:
        if source.kind is Kind.NUMBER:
            reading = read_alone(Input(source), _answer(source, own, texts))
            if reading.blocks:
                raise InputError(f"{source.shown} {reading.problem}.", "Correct it.")
    answer = answer_in(Input(measurement), match, lambda at: column_of([texts[at]]))
    is_age = match.derivation and match.derivation.formula is Formula.AGE
    if is_age and read_alone(Input(measurement), answer).fault is Fault.UNREADABLE:
        raise InputError(
            f"{measurement.shown} cannot be worked out from these dates.",
            "Check them, and write each with the year first, as in 1960-05-24.",
        )
    return answer


def _as_json(result: Result, explanation: Explanation | None) -> dict[str, object]:
    model = result.model
    names = [each.name for each in model.measurements]
    shares = dict(zip(names, explanation.shares.tolist(), strict=True)) if explanation else {}
    notes = wording.refusals(result)
    if explanation:
        said = wording.verdict(result)
        notes = [f"The risk could be {said.figure}."] * bool(result.to_measure)
        notes += [*said.cautions, *said.remarks]
    return {
        "risk": result.risk if explanation else None,
        "prediction": result.prediction,
        "status": result.status.word,
        "baseline": explanation.baseline if explanation else None,
        "contributions": shares,
        "low": result.low if explanation else None,
        "high": result.high if explanation else None,
        "notes": " ".join(notes),
        "threshold": result.threshold,
        "outcome": wording.outcome_words(model),
        "model": {"name": model.name, "version": model.version},
        "no_better_than_chance": bool(chance_warning(model.card.own_evidence)),
    } | _equation_json(result)


def _equation_json(result: Result) -> dict[str, object]:
    if result.screening is None:
        return {}
    equation, bands, other = result.screening.equation, result.bands, result.alternative
    banded = bands and result.status is not Status.NOT_SCORED and not result.unfounded
    return {
        "equation": equation.address,
        "formula": equation.formulas[result.screening.formulas[0]].name,
        "band": band_words(result) if banded else None,
        "guideline": bands.guideline if bands and banded else None,
        "alternative": other.address if other else None,
    }
