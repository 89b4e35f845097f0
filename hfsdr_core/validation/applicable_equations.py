"""The published equations that a table has the inputs for, and their risks for its rows."""

from collections.abc import Sequence

import numpy as np

from hfsdr_core.arrays import Floats
from hfsdr_core.errors import InputError
from hfsdr_core.language import listed, quoted
from hfsdr_core.model.appraisal import Omission, WhyOmitted
from hfsdr_core.model.equations.eligibility import screen
from hfsdr_core.model.equations.inputs import REGION
from hfsdr_core.model.equations.published import published_models
from hfsdr_core.model.model import Model
from hfsdr_core.progress import Progress
from hfsdr_core.scoring.matching.match import Match
from hfsdr_core.tables.reader import Table
from hfsdr_core.validation.inputs import read_inputs
from hfsdr_core.validation.patients import propose_matches

_ALL_NEED = ("age", "sbp")
_LEAST_READ = 0.8  # of a column's filled cells


def fitting_equations(table: Table, country: str = "") -> tuple[list[Model], list[Omission]]:
    """Return the ten-year equations that the table can serve, and why each other family fails.

    The country's own comes first. Where two of a family predict the same events, only the one
    that uses more is returned, unless a column that it needs is blank for most rows.
    """
    found: dict[tuple[str, tuple[str, ...]], Model] = {}
    failures: dict[str, list[Omission]] = {}
    for model in published_models(country):
        equation = model.equation
        assert equation
        kind = equation.family, equation.events
        if equation.years == 10 and kind not in found:
            matches = propose_matches(model, table)
            if basics := [name for name in _missing(model, matches) if name in _ALL_NEED]:
                return [], [Omission("", WhyOmitted.NO_COLUMN, _labels(model, basics))]
            if omission := _omission(model, matches, table):
                failures.setdefault(equation.family, []).append(omission)
            else:
                found[kind] = model
    served = {family for family, _ in found}
    unserved = (own for family, own in failures.items() if family not in served)
    return list(found.values()), [min(own, key=lambda each: len(each.inputs)) for own in unserved]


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


def _omission(model: Model, matches: Sequence[Match], table: Table) -> Omission | None:
    missing = _missing(model, matches)
    if absent := [name for name in missing if name != REGION]:
        return Omission(model.name, WhyOmitted.NO_COLUMN, _labels(model, absent))
    if blank := [
        needed.measurement.name
        for needed, match in zip(model.card.inputs, matches, strict=True)
        if not needed.optional and match.column is not None
        if 2 * table.columns[match.column].filled < table.rows
    ]:
        return Omission(model.name, WhyOmitted.MOSTLY_BLANK, _labels(model, blank))
    return Omission(model.name, WhyOmitted.NO_COUNTRY) if missing else None


def _labels(model: Model, names: Sequence[str]) -> tuple[str, ...]:
    return tuple(model.card.measurements_by_name[name].shown for name in names)


def _missing(model: Model, matches: Sequence[Match]) -> list[str]:
    pairs = zip(model.card.inputs, matches, strict=True)
    return [n.measurement.name for n, match in pairs if match.column is None and not n.optional]
