"""The published equations that a table has the inputs for, and their risks for its rows."""

from collections.abc import Sequence

import numpy as np

from hfsdr_core.arrays import Floats
from hfsdr_core.errors import InputError
from hfsdr_core.language import listed, quoted
from hfsdr_core.model.equations.eligibility import screen
from hfsdr_core.model.equations.inputs import REGION
from hfsdr_core.model.equations.published import published_models
from hfsdr_core.model.model import Model
from hfsdr_core.progress import Progress
from hfsdr_core.scoring.matching.match import Match
from hfsdr_core.tables.reader import Table
from hfsdr_core.validation.inputs import read_inputs
from hfsdr_core.validation.patients import propose_matches

_LEAST_READ = 0.8  # of a column's filled cells


def fitting_equations(table: Table, country: str = "") -> list[Model]:
    """Return the ten-year equations whose required inputs the table has, the country's first.

    Where two of a family predict the same events, only the one that uses more is returned. A
    column that is blank for most rows does not count, so a simpler equation may take its place.
    """
    found: dict[tuple[str, tuple[str, ...]], Model] = {}
    for model in published_models(country):
        equation = model.equation
        assert equation
        kind = equation.family, equation.events
        if equation.years == 10 and kind not in found:
            matches = propose_matches(model, table)
            missing = _missing(model, matches)
            if "age" in missing or "sbp" in missing:  # which every equation needs
                break
            if not missing and _mostly_filled(model, matches, table):
                found[kind] = model
    return list(found.values())


def equation_risks(model: Model, table: Table, progress: Progress | None = None) -> Floats:
    """Return each row's risk, or NaN where the equation is not for it or it lacks an input."""
    equation, progress = model.equation, progress or Progress()
    assert equation
    matches = propose_matches(model, table)
    if missing := _missing(model, matches):
        raise InputError(
            f"{model.name} needs {listed(missing, 12)}, which {table.title} does not have.",
            f"Name a region or a country, as in {equation.address}:France."
            if missing == [REGION]
            else "Give the table columns of those names, or choose another equation.",
        )
    values, _ = read_inputs(model, table, matches, np.arange(table.rows), progress)
    _check_words(model, matches, table, values)
    screening = screen(equation, values)
    whole = screening.eligible
    for name, column in equation.columns(values).items():
        whole &= ~(np.isnan(column) & screening.needed(name))
    risks = np.full(table.rows, np.nan)
    risks[whole] = model.risks(values[whole], progress)
    return risks


def _check_words(model: Model, matches: Sequence[Match], table: Table, values: Floats) -> None:
    """Refuse a category that is unread for many, as the others would be all that is compared."""
    for needed, match, read in zip(model.card.inputs, matches, values.T, strict=True):
        levels = needed.measurement.levels
        if levels and not needed.optional and match.column is not None:
            column = table.columns[match.column]
            if np.count_nonzero(~np.isnan(read)) < _LEAST_READ * column.filled:
                raise InputError(
                    f"{model.name} cannot read many of the values in {quoted(column.name)}.",
                    f"Rename them to {listed(level.value for level in levels)}, on the Data page "
                    "or with --recode.",
                )


def _mostly_filled(model: Model, matches: Sequence[Match], table: Table) -> bool:
    pairs = zip(model.card.inputs, matches, strict=True)
    places = (match.column for needed, match in pairs if not needed.optional)
    return all(2 * table.columns[place or 0].filled >= table.rows for place in places)


def _missing(model: Model, matches: Sequence[Match]) -> list[str]:
    pairs = zip(model.card.inputs, matches, strict=True)
    return [n.measurement.name for n, match in pairs if match.column is None and not n.optional]
