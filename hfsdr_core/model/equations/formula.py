"""The arithmetic of the published equations: a sum of terms, and a link from it to a risk.

There are two links. A logistic sum is the log-odds. A survival sum gives a cumulative hazard,
which a region's two scales may recalibrate; where there are several endpoints, their hazards add.
"""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from math import inf, log
from typing import Literal

import numpy as np
from msgspec import Struct

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.model.equations.inputs import INPUTS, REGION, Columns
from hfsdr_core.schema.units import from_model_unit
from resources.bundled import EQUATIONS

Link = Literal["logistic", "survival"]

_STRATA = ("sex", "race")  # inputs whose levels may have coefficients of their own
_CONSTANTS = ("baseline_survival", "mean_lp", "scale1", "scale2")
_LARGEST_LOG_HAZARD = 5.0  # certainty, for any purpose; more would overflow


class EquationTerm(Struct, frozen=True, forbid_unknown_fields=True):
    """An input as a formula takes it, made in the order of the fields. With no input it is 1."""

    input: str = ""
    less: str = ""  # another input to subtract
    unit: str | None = None
    floor: float = -inf
    ceiling: float = inf
    ln: bool = False
    centre: float = 0.0
    scale: float = 1.0

    def values(self, columns: Columns) -> Floats | float:
        if not self.input:
            return 1.0
        values = columns[self.input] - columns[self.less] if self.less else columns[self.input]
        values = from_model_unit(INPUTS[self.input].measurement, values, self.unit)
        if (self.floor, self.ceiling) != (-inf, inf):
            values = values.clip(self.floor, self.ceiling)
        if self.ln:
            values = np.log(values)
        if (self.centre, self.scale) != (0, 1):
            values = (values - self.centre) * (1 / self.scale)
        return values


@dataclass(frozen=True, eq=False)
class Coefficients:
    """One formula's numbers. A stratum is a sex, or a sex and a race."""

    link: Link
    terms: Mapping[str, EquationTerm]
    products: tuple[tuple[str, ...], ...]  # of terms; each has a weight
    stratified_by: tuple[str, ...]
    weights: Floats  # (endpoints, strata, products)
    # (endpoints, strata, regions): the log of the hazard is the intercept plus slope times the sum.
    intercepts: Floats
    slopes: Floats

    @property
    def inputs(self) -> set[str]:
        """Return the names of the inputs that it may read."""
        read = (name for term in self.terms.values() for name in (term.input, term.less))
        return {*read, *self.stratified_by, REGION}

    def log_odds(self, columns: Columns) -> Floats:
        """Return the log-odds of patients who have every input that the terms use."""
        rows = len(columns["age"])
        terms = {name: term.values(columns) for name, term in self.terms.items()}
        design = np.empty((len(self.products), rows))
        for row, (first, *others) in zip(design, self.products, strict=True):
            row[:] = terms[first]
            for other in others:
                row *= terms[other]
        strata = self._strata(columns)
        # Not by BLAS, whose threads would spin on the cores that are reading and writing a list.
        sums = np.einsum("esp,pr->esr", self.weights, design).reshape(len(self.weights), -1)
        sums = sums.take(strata * rows + np.arange(rows), axis=1)
        if self.link == "logistic":
            return sums[0]
        regions = self.slopes.shape[2]
        cells = strata * regions + columns[REGION].astype(int) if regions > 1 else strata
        hazards = 0.0
        for total, intercepts, slopes in zip(sums, self.intercepts, self.slopes, strict=True):
            log_hazards = intercepts.take(cells) + slopes.take(cells) * total
            hazards += np.exp(np.minimum(log_hazards, _LARGEST_LOG_HAZARD))
        return np.log(np.expm1(hazards))

    def _strata(self, columns: Columns) -> Integers:
        strata = columns[self.stratified_by[0]]
        for name in self.stratified_by[1:]:
            strata = strata * len(INPUTS[name].shares) + columns[name]
        return strata.astype(int)


def read_coefficients(
    table: str,
    wanted: Mapping[str, str],
    *,
    link: Link,
    terms: Mapping[str, EquationTerm],
    regions: Sequence[str],
) -> Coefficients:
    """Return the formula in those rows of a table whose cells are as `wanted`.

    A term that is not among `terms` is the input of that name, as it stands.
    """
    rows = [row for row in read_rows(table) if wanted.items() <= row.items()]
    stratified_by = tuple(name for name in _STRATA if name in rows[0])
    levels = ([level.value for level in INPUTS[name].measurement.levels] for name in stratified_by)
    strata = [dict(zip(stratified_by, each, strict=True)) for each in product(*levels)]
    endpoints = dict.fromkeys(row.get("endpoint", "") for row in rows)
    names = list(dict.fromkeys(row["term"] for row in rows if row["term"] not in _CONSTANTS))

    weights = np.zeros((len(endpoints), len(strata), len(names)))
    intercepts, slopes = np.zeros((2, len(endpoints), len(strata), len(regions) or 1))
    for (i, endpoint), (j, stratum) in product(enumerate(endpoints), enumerate(strata)):
        own = _applying(rows, endpoint=endpoint, **stratum)
        numbers = {(row["term"], row.get(REGION, "")): float(row["value"]) for row in own}
        weights[i, j] = [numbers.get((name, ""), 0.0) for name in names]
        if link == "survival":
            base = log(-log(numbers["baseline_survival", ""])) - numbers.get(("mean_lp", ""), 0.0)
            scales = [(numbers["scale1", each], numbers["scale2", each]) for each in regions]
            shifts, slopes[i, j] = np.transpose(scales or [(0.0, 1.0)])
            intercepts[i, j] = shifts + slopes[i, j] * base
    products = tuple(tuple(name.split("*")) for name in names)
    used = {name: terms.get(name, EquationTerm(name)) for factors in products for name in factors}
    return Coefficients(link, used, products, stratified_by, weights, intercepts, slopes)


@cache
def read_rows(table: str) -> list[dict[str, str]]:
    """Return the rows of one of the bundled tables."""
    with (EQUATIONS / f"{table}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _applying(rows: list[dict[str, str]], **levels: str) -> list[dict[str, str]]:
    """Return the rows for these levels. A cell may list several, and a blank one means all."""
    return [
        row
        for row in rows
        if all(not row.get(key) or level in row[key].split() for key, level in levels.items())
    ]
