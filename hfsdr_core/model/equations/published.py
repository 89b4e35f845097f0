"""A published equation as a model like any other."""

from dataclasses import replace
from functools import cache
from math import nan
from statistics import NormalDist

import numpy as np

from hfsdr_core import __version__
from hfsdr_core.catalogues import ENGLISH
from hfsdr_core.language import speaking
from hfsdr_core.learning.steps import Calibration
from hfsdr_core.model.card import QUANTILE_RANKS, Input, ModelCard, Purpose
from hfsdr_core.model.equations.catalogue import equations, find_equation, over_each_horizon
from hfsdr_core.model.equations.countries import find_country
from hfsdr_core.model.equations.eligibility import scope_words
from hfsdr_core.model.equations.equation import PREFIX
from hfsdr_core.model.equations.inputs import EquationInput
from hfsdr_core.model.equations.rules import Span
from hfsdr_core.model.equations.step import EquationStep
from hfsdr_core.model.model import Model
from hfsdr_core.model.predictor import Predictor
from hfsdr_core.model.provenance import Published
from hfsdr_core.schema.outcome import Outcome

_DEVIATES = np.array([NormalDist().inv_cdf(rank) for rank in QUANTILE_RANKS])


def published_model(address: str) -> Model:
    """Return the model at an address such as `eq:pce` or `eq:score2:Germany`."""
    model, country = _model(find_equation(address).address), address.split(":", 2)[2:]
    found = find_country(country[0]) if country else None
    return _in_country(model, found.code) if found else model


def published_models(country: str = "") -> list[Model]:
    """Return every equation, each in the country's region, with the country's own first."""
    found, listed = find_country(country), list(equations().values())
    if found:
        listed = sorted(map(found.localised, listed), key=lambda each: each.name != found.equation)
    return [_model(each.address) for each in listed]


def other_horizons(model: Model) -> list[Model]:
    """Return the published equations that take the same values, and differ only in horizon."""
    equation = model.equation
    if equation is None or not model.is_published:
        return []
    others = (each for each in over_each_horizon(equation) if each.name != equation.name)
    return [_model(each.address) for each in others]


@cache
def _in_country(model: Model, code: str) -> Model:
    return replace(model, country=code)


@cache
@speaking(ENGLISH)  # A recalibrated model stores these words.
def _model(address: str) -> Model:
    equation = find_equation(address)
    thresholds = {each.threshold for each in equation.bands}
    card = ModelCard(
        purpose=Purpose(
            name=equation.full_title,
            outcome=equation.outcome_and_horizon,
            population=scope_words(equation),
        ),
        created="",
        app_version=__version__,
        provenance=Published(address.removeprefix(PREFIX)),
        outcome=Outcome("", (), (), within_days=equation.days),
        inputs=tuple(
            nominal_input(each, name in equation.optional, equation.limits.get(name))
            for name, each in equation.inputs.items()
        ),
        # Where it depends on the patient, or no guideline has one, only the scores can say.
        threshold=thresholds.pop() if len(thresholds) == 1 else nan,
    )
    return Model(card, Predictor((EquationStep.of(equation), Calibration(np.array([0.0, 1.0])))))


def nominal_input(described: EquationInput, optional: bool, limits: Span | None = None) -> Input:
    """Return an input whose spread is that of typical adults."""
    if not described.spread:
        return Input(
            described.measurement, shares=described.shares, optional=optional, nominal=True
        )
    # Neither a blank nor an explanation may take the equation outside its own range.
    spread = np.clip(described.spread, *(limits or Span()).ends)
    logs = np.interp(_DEVIATES, [_DEVIATES[0], 0, _DEVIATES[-1]], np.log(spread))
    return Input(
        described.measurement,
        trained=described.usual,
        quantiles=tuple(float(f"{value:.3g}") for value in np.exp(logs)),
        optional=optional,
        nominal=True,
    )
