"""`hfsdr equations`: the published equations that stand wherever a model is named."""

import textwrap
from argparse import ArgumentParser, Namespace

from app.console import print_json
from hfsdr_core.language import any_of
from hfsdr_core.model.equations.catalogue import equations
from hfsdr_core.model.equations.eligibility import exclusion_words, scope_words
from hfsdr_core.model.equations.equation import Equation
from hfsdr_core.model.equations.published import published_model
from hfsdr_core.scoring.review.facts import asked_beside

_USE = (
    "Write a name in place of a model's file, as in: hfsdr predict eq:pce age=55 sex=male ... "
    "Add one region or country for every patient, as in eq:score2:low or eq:who-lab:Kenya. "
    "The outcomes differ, so the risks of two equations cannot be compared."
)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: Namespace) -> None:
    if args.json:
        print_json({"equations": [_as_json(each) for each in equations().values()]})
        return
    for equation in equations().values():
        print(f"{equation.address}  {equation.title}")
        for heading, text in _facts(equation).items():
            if text:
                indent = f"  {heading:<11}"
                print(textwrap.fill(text, 100, initial_indent=indent, subsequent_indent=" " * 13))
        print()
    print(textwrap.fill(_USE, 100))


def _facts(equation: Equation) -> dict[str, str]:
    def with_units(names: tuple[str, ...]) -> str:
        units = {name: equation.inputs[name].measurement.unit for name in names}
        return ", ".join(f"{name} ({unit})" if unit else name for name, unit in units.items())

    return {
        "Risk of": f"{any_of(equation.events)} within {equation.years} years",
        "For": scope_words(equation),
        "Not for": exclusion_words(equation) if equation.exclusions[1:] else "",
        "Needs": with_units(equation.required),
        "Optional": with_units(equation.optional),
        "Regions": ", ".join(equation.regions),
        "Bands": "; ".join(dict.fromkeys(each.guideline for each in equation.bands)) or "none",
        "Follows": "; ".join(equation.guideline_titles),
        "Also takes": ", ".join(
            each.measurement.name for each in asked_beside(published_model(equation.address))
        ),
    }


def _as_json(equation: Equation) -> dict[str, object]:
    inputs = [
        {
            "name": name,
            "label": each.measurement.shown,
            "required": name in equation.required,
            "unit": each.measurement.unit,
            "levels": [level.value for level in each.measurement.levels],
            "range": equation.limits[name].words if name in equation.limits else None,
        }
        for name, each in equation.inputs.items()
    ]
    return {
        "name": equation.name,
        "model": equation.address,
        "title": equation.title,
        "outcome": any_of(equation.events),
        "years": equation.years,
        "inputs": inputs,
        "not_for": exclusion_words(equation).split("; "),
        "guidelines": equation.guideline_titles,
        "citation": equation.citation,
    }
