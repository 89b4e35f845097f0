"""The rows and columns that a selector works on."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.blanks import with_drawn_readings
from hfsdr_core.evaluation.outcomes import Outcomes

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Sample:
    """Standardised columns, in groups of one measurement each, numbered from 0 without gaps."""

    values: Floats  # (rows, columns); the columns of a group are adjacent
    outcomes: Outcomes  # no row has a weight of 0
    widths: Integers  # (groups,) columns in each group
    origins: Integers  # (groups,) the caller's number for each group
    readings: Floats | None = None  # the caller's own columns, with their blanks
    # The same columns and the outcomes, with any rows that were lost to follow-up.
    with_lost: tuple[Floats, Outcomes] | None = None
    # What this or another selector has measured on the same sample, by the measuring function.
    measured: dict[Callable, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, values: Floats, outcomes: Outcomes, groups: Integers) -> "Sample":
        """Standardise the columns, and leave out the constant ones unless all are.

        Groups keep the order in which their columns come, whatever the caller's numbers.
        """
        by_column = np.ascontiguousarray(with_drawn_readings(values).T, dtype=float)
        _, firsts, places = np.unique(groups, return_index=True, return_inverse=True)
        firsts = firsts[places]
        varying = np.flatnonzero(np.ptp(by_column, axis=1) > 0)
        columns = varying[np.argsort(firsts[varying], kind="stable")] if len(varying) else [0]
        by_column = by_column[columns]
        by_column -= np.average(by_column, axis=1, weights=outcomes.weights, keepdims=True)
        spread = np.sqrt(np.average(by_column**2, axis=1, weights=outcomes.weights))
        by_column /= np.where(spread > 0, spread, 1.0)[:, None]
        starts, widths = np.unique(firsts[columns], return_counts=True)
        return cls(by_column.T, outcomes, widths, groups[starts], values)

    @property
    def rows(self) -> int:
        return len(self.outcomes)

    @cached_property
    def total_weight(self) -> float:
        """Return how many rows the sample stands for."""
        return float(self.outcomes.row_weights.sum())

    @property
    def count(self) -> int:
        """Return how many groups there are."""
        return len(self.widths)

    @cached_property
    def starts(self) -> Integers:
        return np.cumsum(self.widths) - self.widths

    @cached_property
    def groups(self) -> Integers:
        """Return the group of each column."""
        return np.repeat(np.arange(self.count), self.widths)

    @cached_property
    def correlations(self) -> Floats:
        """Return Pearson's correlations, (columns, columns)."""
        return self.second_moments(self.values)

    def once(self, measure: Callable[..., T], *arguments: object) -> T:
        """Return `measure` of this sample, unless a selector has worked it out already."""
        if measure not in self.measured:
            self.measured[measure] = measure(self, *arguments)
        return self.measured[measure]

    def second_moments(self, columns: Floats) -> Floats:
        """Return the weighted mean product of each two of these (rows, columns) values."""
        weights = self.outcomes.weights
        scaled = columns if weights is None else columns * np.sqrt(weights)[:, None]
        return scaled.T @ scaled / self.total_weight

    def blocks(self) -> list[slice]:
        """Return the columns of each group."""
        return [slice(at, at + width) for at, width in zip(self.starts, self.widths, strict=True)]

    def total(self, per_column: Floats) -> Floats:
        """Add up the last axis within each group."""
        return np.add.reduceat(per_column, self.starts, axis=-1)

    def only(self, kept: Integers) -> "Sample":
        """Return the groups in `kept`, which is sorted, numbered afresh."""
        if len(kept) == self.count:
            return self
        columns = np.isin(self.groups, kept)
        return Sample(
            self.values.T[columns].T, self.outcomes, self.widths[kept], self.origins[kept]
        )

    def on_rows(self, rows: Integers) -> "Sample":
        return Sample(self.values[rows], self.outcomes[rows], self.widths, self.origins)

    def variance_added(self, weights: Floats) -> Floats:
        """Return the variance that each group adds to a linear score with these weights.

        Unlike a sum of weights, this does not depend on how a category is coded.
        """
        same_group = self.groups[:, None] == self.groups
        return self.total(weights * ((self.correlations * same_group) @ weights))


def counted_rows(values: Floats, outcomes: Outcomes) -> tuple[Floats, Outcomes]:
    """Return the rows that have a weight, without the patients who were lost to follow-up."""
    if outcomes.weights is None or outcomes.weights.all():
        return values, outcomes
    counted = outcomes.weights > 0
    return values[counted], outcomes[counted]


def to_unit_range(values: Floats) -> Floats:
    """Scale along the first axis to 0-1. What does not vary becomes 0."""
    span = np.ptp(values, axis=0)
    return (values - values.min(axis=0)) / np.where(span > 0, span, 1.0)


def best_first(scores: Floats) -> Integers:
    return np.argsort(-scores, kind="stable")
