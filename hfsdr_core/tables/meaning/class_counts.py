"""How many patients with and without the outcome have each of a column's values."""

from dataclasses import dataclass

import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers


@dataclass(frozen=True, eq=False)
class ClassCounts:
    """Patients of each class by value."""

    values: Floats  # (values,) ascending
    counts: Integers  # (values, 2): without the outcome, and with it
    missing: Integers  # (2,)


def count_classes(values: Floats, codes: Integers, events: Flags) -> ClassCounts:
    """Count patients by class and value. `codes` points each row to its entry in `values`."""
    by_text = np.bincount(2 * codes + events, minlength=2 * len(values)).reshape(-1, 2)
    known = ~np.isnan(values)
    different, places = np.unique(values[known], return_inverse=True)
    counts = [np.bincount(places, by_text[known, side], len(different)) for side in (0, 1)]
    return ClassCounts(different, np.column_stack(counts).astype(int), by_text[~known].sum(axis=0))
