"""A model's formula as a reader works it out: each input gives a term, and the terms are added."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hfsdr_core.arrays import Floats
from hfsdr_core.evaluation.characteristics import in_everyday_unit
from hfsdr_core.language import tr, with_minus
from hfsdr_core.learning.formula import Term
from hfsdr_core.model.model import Model
from hfsdr_core.schema.columns import Measurement
from hfsdr_core.schema.levels import level_words, plain_name

_MOST_TERMS = 60
_UNNOTICED = 0.002  # in log-odds, which is a twentieth of a percentage point of risk at most
_STEPS_IN_A_RANGE = 300  # a curve's values are printed at least this finely


@dataclass(frozen=True)
class InputTerm:
    """One input's term: a table to look it up in, or else a rule."""

    name: str
    table: Sequence[tuple[str, str]] = ()  # (value, term)
    rule: str = ""
    is_curve: bool = False


@dataclass(frozen=True)
class WrittenFormula:
    """The log-odds are the constant, plus every input's term, plus every interaction."""

    constant: str
    inputs: list[InputTerm]
    interactions: list[tuple[str, ...]]  # two inputs, and the factor for the product of their terms


def written_formula(model: Model) -> WrittenFormula | None:
    """Return the formula, in which a missing value's term is 0, unless it is too long to print."""
    formula = model.predictor.formula()
    if formula is None or len(formula.terms) > _MOST_TERMS:
        return None
    weighted = list(zip(formula.terms, formula.weights[:, 0].tolist(), strict=True))
    inputs = [
        _input_term(measurement, [pair for pair in weighted if pair[0].source == at])
        for at, measurement in enumerate(model.measurements)
    ]
    constant = formula.constants[0] + sum(weight * term.fill for term, weight in weighted)
    interactions = [
        (*(inputs[at].name for at in each.sources), _significant(each.weight, 4))
        for each in formula.products
    ]
    return WrittenFormula(_fixed(constant, 4), inputs, interactions)


def _input_term(measurement: Measurement, weighted: list[tuple[Term, float]]) -> InputTerm:
    if measurement.levels:
        heights = (
            sum(weight * ((term.level == level) - term.fill) for term, weight in weighted)
            for level in range(len(measurement.levels))
        )
        texts = (_fixed(height, 4) for height in heights)
        table = list(zip(level_words(measurement), texts, strict=True))
        return InputTerm(plain_name(measurement), table)
    ((term, weight),) = weighted
    if not term.curve:
        return InputTerm(_named(measurement, measurement.unit), rule=_rule(term, weight))
    readings, heights = np.array(term.curve).T
    readings, unit = in_everyday_unit(measurement, readings)
    return InputTerm(_named(measurement, unit), _curve(readings, weight * heights), is_curve=True)


def _named(measurement: Measurement, unit: str | None) -> str:
    shown = measurement.shown
    return f"{shown} ({unit})" if unit and unit not in shown else shown


def _rule(term: Term, weight: float) -> str:
    centre = f"{'+' if term.fill < 0 else '−'} {_significant(abs(term.fill))}"
    sentences = [tr("{slope} × (value {centre}).", slope=_significant(weight), centre=centre)]
    if term.low is not None:
        sentences.append(tr("Take any value below {low} as {low}.", low=_significant(term.low)))
    if term.high is not None:
        sentences.append(tr("Take any value above {high} as {high}.", high=_significant(term.high)))
    return " ".join(sentences)


def _curve(readings: Floats, heights: Floats) -> list[tuple[str, str]]:
    """Return a curve's corners at rounded values, without those that a straight line passes."""
    decimals = max(math.ceil(-math.log10((np.ptp(readings) or 1) / _STEPS_IN_A_RANGE)), 0)
    values = np.unique(readings.round(decimals))
    heights = np.interp(values, readings, heights)
    kept = list(range(len(values)))
    for corner in kept[1:-1]:
        fewer = [at for at in kept if at != corner]
        if np.abs(np.interp(values, values[fewer], heights[fewer]) - heights).max() < _UNNOTICED:
            kept = fewer
    return [(_significant(values[at], 12), _fixed(heights[at], 3)) for at in kept]


def _fixed(value: float, decimals: int) -> str:
    return with_minus(f"{value:z.{decimals}f}")


def _significant(value: float, digits: int = 6) -> str:
    text = np.format_float_positional(value + 0.0, digits, fractional=False, trim="-")
    return with_minus(text)
