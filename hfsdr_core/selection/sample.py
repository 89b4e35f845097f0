"""The rows and columns that a selector works on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers


@dataclass(frozen=True, eq=False)
class Sample:
    """Standardised columns, in groups of one measurement each, numbered from 0 without gaps."""

    values: Floats  # (rows, columns); the columns of a group are adjacent
    events: Flags  # (rows,)
    widths: Integers  # (groups,) columns in each group
    origins: Integers  # (groups,) the caller's number for each group

    @classmethod
    def of(cls, values: Floats, events: Flags, groups: Integers) -> "Sample":
        """Leaves out constant columns, unless all are."""
        by_column = np.ascontiguousarray(values.T, dtype=float)
        varying = np.flatnonzero(np.ptp(by_column, axis=1) > 0)
        columns = varying[np.argsort(groups[varying], kind="stable")] if len(varying) else [0]
        by_column = by_column[columns]
        by_column -= by_column.mean(axis=1, keepdims=True)
        spread = np.sqrt(np.einsum("cr,cr->c", by_column, by_column) / len(events))
        by_column /= np.where(spread > 0, spread, 1.0)[:, None]
        origins, widths = np.unique(groups[columns], return_counts=True)
        return cls(by_column.T, events, widths, origins)

    @property
    def rows(self) -> int:
        return len(self.events)

    @property
    def count(self) -> int:
        """How many groups there are."""
        return len(self.widths)

    @cached_property
    def starts(self) -> Integers:
        return np.cumsum(self.widths) - self.widths

    @cached_property
    def groups(self) -> Integers:
        """The group of each column."""
        return np.repeat(np.arange(self.count), self.widths)

    @cached_property
    def correlations(self) -> Floats:
        """Pearson's, (columns, columns)."""
        return self.values.T @ self.values / self.rows

    def blocks(self) -> list[slice]:
        """The columns of each group."""
        return [slice(at, at + width) for at, width in zip(self.starts, self.widths, strict=True)]

    def total(self, per_column: Floats) -> Floats:
        """Add up the last axis within each group."""
        return np.add.reduceat(per_column, self.starts, axis=-1)

    def only(self, kept: Integers) -> "Sample":
        """The groups in `kept`, which is sorted, numbered afresh."""
        if len(kept) == self.count:
            return self
        columns = np.isin(self.groups, kept)
        return Sample(self.values.T[columns].T, self.events, self.widths[kept], self.origins[kept])

    def on_rows(self, rows: Integers) -> "Sample":
        return Sample(self.values[rows], self.events[rows], self.widths, self.origins)

    def variance_added(self, weights: Floats) -> Floats:
        """The variance that each group adds to a linear score: for one column, its weight squared.

        Unlike a sum of weights, this does not depend on how a category is coded.
        """
        same_group = self.groups[:, None] == self.groups
        return self.total(weights * ((self.correlations * same_group) @ weights))


def to_unit_range(values: Floats) -> Floats:
    """Scale along the first axis to 0-1. What does not vary becomes 0."""
    span = np.ptp(values, axis=0)
    return (values - values.min(axis=0)) / np.where(span > 0, span, 1.0)


def best_first(scores: Floats) -> Integers:
    return np.argsort(-scores, kind="stable")
