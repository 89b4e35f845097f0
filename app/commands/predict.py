"""`hfsdr predict`: one patient's risk, and each measurement's share of it."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from app.commands.model_options import (
    add_model_options,
    no_such_input,
    split_pair,
    warn_about,
    with_units,
)
from app.console import print_json
from hfsdr_core.catalogues import LANGUAGES
from hfsdr_core.errors import InputError
from hfsdr_core.evaluation.summary import chance_warning
from hfsdr_core.language import formatted, language, marked, speaking, tr
from hfsdr_core.model.card import Input
from hfsdr_core.model.equations.guidelines import guidelines
from hfsdr_core.model.equations.inputs import INPUTS
from hfsdr_core.model.file import load_model
from hfsdr_core.model.model import Model
from hfsdr_core.schema.columns import Kind, Measurement
from hfsdr_core.schema.derivation import TAKES, Formula
from hfsdr_core.schema.spec import ColumnSpec
from hfsdr_core.schema.spelling import find_name, parse_number
from hfsdr_core.scoring.explanation.shapley import Explanation, explain
from hfsdr_core.scoring.explanation.shares import baseline_words, largest_shares
from hfsdr_core.scoring.faults import Fault
from hfsdr_core.scoring.matching.column_finder import ColumnFinder
from hfsdr_core.scoring.matching.local_units import with_local_units
from hfsdr_core.scoring.matching.match import Match, all_parts, training_columns
from hfsdr_core.scoring.patient import wording
from hfsdr_core.scoring.patient.note import as_note, what_if_lines
from hfsdr_core.scoring.patient.result import (
    Answer,
    Result,
    read_alone,
    score_patient,
)
from hfsdr_core.scoring.patient.verdict import band_of, verdict
from hfsdr_core.scoring.patient.what_if import (
    NO_CHANGE,
    Change,
    Statin,
    WhatIf,
    benefit,
    why_no_benefit,
)

_SHARES_PRINTED = 15


def configure(parser: ArgumentParser) -> None:
    add_model_options(parser, one_unit_each=True)
    parser.add_argument(
        "values",
        nargs="+",
        metavar="COL=VALUE",
        help="as in the training table, or with a unit: age=54years. One left out is blank",
    )
    parser.add_argument(
        "--if",
        dest="changes",
        action="append",
        default=[],
        metavar="CHANGE",
        help="also give the risk after statin=moderate, statin=high, sbp=N or smoker=no",
    )
    parser.add_argument("--handout", type=Path, metavar="FILE.pdf", help="a page for the patient")
    parser.add_argument("--notes", type=Path, metavar="FILE.pdf", help="a page for their notes")
    parser.add_argument("--language", choices=LANGUAGES, help="of the sentences and the pages")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: Namespace) -> None:
    with speaking(args.language or language()):
        _predict(args)


def _predict(args: Namespace) -> None:
    model, what_if = load_model(args.model), _what_if(args.changes)
    result = score_patient(model, _answers(model, args.values, args.unit))
    for reading in (*result.readings, *result.beside):
        if unit := reading.likelier_unit:
            name = reading.needed.measurement.name
            hint = marked('If {name} is in {unit}, add --unit "{name}={unit}".')
            print(tr(hint, name=name, unit=unit), file=sys.stderr)
    if args.handout or args.notes:
        _write_pages(result, what_if, args)
    explanation = explain(model, result.values) if result.is_scored else None
    if args.json:
        warn_about(model)
        print_json(_as_json(result, explanation) | _treated_json(result, what_if))
        return
    print(as_note(result, datetime.now(), changes=what_if))
    if explanation and not (result.is_range or result.unfounded or result.is_overruled):
        print(f"\n{baseline_words(result)}")
        for share in largest_shares(result, explanation, _SHARES_PRINTED):
            print(f"{formatted(share.points, '+z.1f'):>7}  {share.words}")


def _what_if(pairs: Sequence[str]) -> WhatIf:
    chosen = NO_CHANGE
    for pair in pairs:
        name, _, text = (part.strip() for part in pair.casefold().partition("="))
        pressure = read_alone(Input(INPUTS["sbp"].measurement), Answer(text))
        if name == Change.STATIN and text in tuple(Statin):
            chosen = replace(chosen, statin=Statin(text))
        elif name == Change.PRESSURE and not pressure.fault:
            chosen = replace(chosen, sbp=pressure.value)
        elif name != Change.SMOKING or ColumnSpec(INPUTS[name].measurement).read(text)[0] != 0:
            raise InputError(
                tr("{change:quoted} is no change that --if knows.", change=pair),
                tr("Give statin=moderate, statin=high, smoker=no, or a pressure as in sbp=130."),
            )
        if name in chosen.changes:
            raise InputError(
                tr("{name:quoted} is given twice.", name=name), tr("Give each change once.")
            )
        chosen = replace(chosen, changes=chosen.changes | {Change(name)})
    return chosen


def _write_pages(result: Result, what_if: WhatIf, args: Namespace) -> None:
    # Qt is slow to import, and nothing else here needs it.
    from ui.application import ensure_application
    from ui.reports.pages import save_pdf
    from ui.reports.patient import Consultation, handout, notes_copy

    pages = [(p, make) for p, make in ((args.handout, handout), (args.notes, notes_copy)) if p]
    for path, _ in pages:
        if path.suffix.lower() != ".pdf" or args.handout == args.notes:
            raise InputError(
                tr("A page cannot be written to {name:quoted}.", name=path.name),
                tr("Give each page a name of its own that ends in .pdf."),
            )
    ensure_application()
    for path, make in pages:
        save_pdf(make(Consultation([result], what_if=what_if)), path, [args.model])
        print(tr("Wrote {file}.", file=path), file=sys.stderr)


def _answers(model: Model, pairs: Sequence[str], units: Sequence[str]) -> list[Answer]:
    """Return an answer for each input, passing over training columns that the model lacks."""
    known = list(dict.fromkeys([*training_columns(model), *TAKES[Formula.BMI]]))
    names, texts = zip(*(split_pair(pair, known) for pair in pairs), strict=True)
    finder = ColumnFinder(model, names).with_review()
    matches = with_units(finder, finder.matches(), units)
    matches = with_local_units(model, matches, lambda at: parse_number(texts[at]))
    parts = all_parts(finder.model, matches)
    used = {match.column for match in parts.values()}
    for place, name in enumerate(names):
        if sum(other.casefold() == name.casefold() for other in names) > 1:
            raise InputError(
                tr("{name:quoted} is given twice.", name=name), tr("Give each measurement once.")
            )
        if place not in used and find_name(name, known) is None:
            raise no_such_input(model, name)
    return [
        _answer(measurement, match, texts)
        for measurement, match in zip(finder.model.measurements, matches, strict=True)
    ]


def _answer(measurement: Measurement, match: Match, texts: Sequence[str]) -> Answer:
    if match.column is None:
        return Answer()
    if not (match.derivation or match.words):
        return Answer(texts[match.column], match.unit)
    # These bring in Arrow, which plain values do without.
    from hfsdr_core.scoring.patient.worked_out import answer_in
    from hfsdr_core.tables.derived.reader import column_of

    for source, own in list(match.parts(measurement))[1:]:
        if source.kind is Kind.NUMBER:
            reading = read_alone(Input(source), _answer(source, own, texts))
            if reading.blocks:
                raise InputError(reading.remark(), tr("Correct it."))
    answer = answer_in(Input(measurement), match, lambda at: column_of([texts[at]]))
    is_age = match.derivation and match.derivation.formula is Formula.AGE
    if is_age and read_alone(Input(measurement), answer).fault is Fault.UNREADABLE:
        raise InputError(
            tr("The age cannot be worked out from these dates."),
            tr("Check them, and write each with the year first, as in 1960-05-24."),
        )
    return answer


def _as_json(result: Result, explanation: Explanation | None) -> dict[str, object]:
    model = result.model
    names = [each.name for each in model.measurements]
    shares = dict(zip(names, explanation.shares.tolist(), strict=True)) if explanation else {}
    said, interval = verdict(result), result.interval or (None, None)
    notes = [tr("The risk could be {range}.", range=said.figure)] * result.is_range
    notes += [*said.reasons, *said.cautions, *said.remarks]
    notes += [result.screening.offer(0)] if result.screening else []
    return {
        "risk": result.risk if explanation else None,
        "prediction": result.prediction,
        "status": result.status.word,
        "review": result.review.word,
        "reasons": said.reasons,
        "risk_low": interval[0],
        "risk_high": interval[1],
        "baseline": explanation.baseline if explanation else None,
        "contributions": shares,
        "low": result.low if explanation else None,
        "high": result.high if explanation else None,
        "notes": " ".join(filter(None, notes)),
        "threshold": result.threshold,
        "outcome": wording.outcome_words(model),
        "model": {"name": model.name, "version": model.version},
        "no_better_than_chance": bool(chance_warning(model.card.own_evidence)),
    } | _equation_json(result)


def _treated_json(result: Result, what_if: WhatIf) -> dict[str, object]:
    if not what_if.changes:
        return {}
    found = None if why_no_benefit(result) else benefit(result, what_if)
    return {
        "treated_risk": found and found.after,
        "treated_low": found and found.best,
        "treated_high": found and found.worst,
        "treated_notes": what_if_lines(result, what_if)[1:],
    }


def _equation_json(result: Result) -> dict[str, object]:
    if result.screening is None:
        return {}
    equation, band, other = result.screening.equation, band_of(result), result.alternative
    sources = {each.source: each.title for each in guidelines().values()}
    overruling, own = result.reviews.overruling(0), result.bands and result.bands.guideline
    guideline = sources.get(overruling.source) if overruling else own
    return {
        "equation": equation.address,
        "formula": equation.formulas[result.screening.formulas[0]].name,
        "band": band or None,
        "guideline": guideline if band and guideline else None,
        "alternative": other.address if other else None,
    }
