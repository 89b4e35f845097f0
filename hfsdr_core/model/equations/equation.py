"""A published equation: its inputs, its formulas, and the choice of one for each patient."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from hfsdr_core.arrays import Flags, Floats
from hfsdr_core.language import any_of, marked, tr, translated
from hfsdr_core.model.equations.formula import Coefficients, EquationTerm, Link, read_coefficients
from hfsdr_core.model.equations.guidelines import guidelines
from hfsdr_core.model.equations.inputs import (
    INPUTS,
    REGION,
    Columns,
    EquationInput,
    category,
)
from hfsdr_core.model.equations.rules import (
    Bands,
    Conditional,
    ExclusionRule,
    Remark,
    Span,
    first_applying,
)

PREFIX = "eq:"


class CoefficientSet(Conditional, frozen=True):
    """One set of coefficients. A patient takes the first of an equation's that applies."""

    name: str
    rows: dict[str, str] = field(default_factory=dict)  # cells that pick its rows of the table
    terms: dict[str, EquationTerm] = field(default_factory=dict)  # that differ from the equation's
    needs: tuple[str, ...] = ()  # optional inputs that its patients must give


class Equation(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True, dict=True, eq=False):
    """An equation as its file in `resources/equations` describes it."""

    name: str  # as the command line knows it
    table: str  # the name of its files, and of its regions' column among the countries
    family: str
    title: str
    citation: str
    made_for: str
    events: tuple[str, ...]  # the first of any of these is its outcome
    outcome_name: str = ""  # for a list of events that is too long for a heading
    outcome_code: str  # the outcome in brief, for a cell of a table
    years: int
    required: tuple[str, ...]
    optional: tuple[str, ...]
    link: Link
    formulas: tuple[CoefficientSet, ...]
    terms: dict[str, EquationTerm]
    limits: dict[str, Span]
    exclusions: tuple[ExclusionRule, ...]  # known disease comes first
    follows: tuple[str, ...]  # the guidelines whose rules hold beside its score
    aggravating: tuple[str, ...] = ()  # inputs without which a patient's review is never graver
    without_bloods: str = ""  # the name of its twin that needs no laboratory
    rows: dict[str, str] = field(default_factory=dict)
    remarks: tuple[Remark, ...] = ()
    bands: tuple[Bands, ...] = ()  # a patient's own are the first that apply
    regions: dict[str, str] = field(default_factory=dict)  # each one's words
    region: str = ""  # if set, it is every patient's, and no input

    @property
    def address(self) -> str:
        """Return what stands for it wherever a model's file is named: `eq:score2:low`."""
        return PREFIX + ":".join(filter(None, [self.name, self.region]))

    @property
    def outcome(self) -> str:
        return translated(self.outcome_name) or any_of(map(translated, self.events))

    @property
    def days(self) -> int:
        return int(365.25 * self.years)

    @property
    def outcome_and_horizon(self) -> str:
        return tr("{outcome} within {years} years", outcome=self.outcome, years=self.years)

    @property
    def full_title(self) -> str:
        title = translated(self.title)
        return f"{title} ({translated(self.regions[self.region])})" if self.region else title

    @property
    def guideline_titles(self) -> list[str]:
        """Return the guidelines whose bands it shows, and then the others that it follows."""
        titles = [each.guideline for each in self.bands]
        titles += [guidelines()[name].title for name in self.follows if self.bands]
        return [translated(each) for each in dict.fromkeys(titles)]

    @property
    def is_of_arteries(self) -> bool:
        """Tell whether it answers the usual question, and not that of heart failure alone."""
        return "stroke" in self.events

    @cached_property
    def inputs(self) -> dict[str, EquationInput]:
        """Return its inputs by name, in the order of the columns of values."""
        known = dict(INPUTS)
        if self.regions and not self.region:
            even = (1 / len(self.regions),) * len(self.regions)
            known[REGION] = category(REGION, marked("Region"), self.regions, even, None)
        return {name: known[name] for name in (*self.required, *self.optional) if name in known}

    @cached_property
    def coefficients(self) -> tuple[Coefficients, ...]:
        return tuple(
            read_coefficients(
                self.table,
                self.rows | formula.rows,
                link=self.link,
                terms=self.terms | formula.terms,
                regions=[self.region] if self.region else list(self.regions),
            )
            for formula in self.formulas
        )

    def in_region(self, region: str) -> "Equation":
        return replace(self, region=region)

    def columns(self, values: Floats) -> dict[str, Floats]:
        """Return (rows, inputs) values as a column for each input."""
        return dict(zip(self.inputs, values.T, strict=True))

    def filled(self, columns: Columns, names: Iterable[str]) -> dict[str, Floats]:
        """Return the columns with a typical value for each blank of the named inputs."""
        filled = dict(columns)
        for name in self.inputs.keys() & names:
            if (blank := np.isnan(columns[name])).any():
                filled[name] = np.where(blank, self.inputs[name].stand_in, columns[name])
        return filled

    def risk_factors(self, patient: Floats) -> Flags:
        """Return which inputs are this patient's risk factors, and so have a share of the risk."""
        read = set().union(*(each.inputs for each in self.coefficients)) - {REGION}
        needed = np.array([name in self.required for name in self.inputs])
        return np.array([name in read for name in self.inputs]) & (needed | ~np.isnan(patient))

    def log_odds(self, values: Floats) -> Floats:
        """Return the log-odds for (rows, inputs) values, be they eligible or not."""
        columns = self.filled(self.columns(values), self.required)
        if len(self.formulas) == 1:
            return self.coefficients[0].log_odds(columns)
        chosen, log_odds = first_applying(self.formulas, columns), np.empty(len(values))
        for place, formula in enumerate(self.formulas):
            rows = np.flatnonzero(chosen == place)
            if len(rows) == len(values):
                return self.coefficients[place].log_odds(self.filled(columns, formula.needs))
            if len(rows):
                coefficients = self.coefficients[place]
                used = columns.keys() & coefficients.inputs
                own = self.filled({name: columns[name].take(rows) for name in used}, formula.needs)
                log_odds[rows] = coefficients.log_odds(own)
        return log_odds
