"""From measurements to complete numeric columns."""

from dataclasses import dataclass, fields

import numpy as np

from hfsdr_core.arrays import Floats, Integers

NUMBER = -1


@dataclass(frozen=True, eq=False)
class Encoding:
    """One entry for each column that is made."""

    source: Integers  # the measurement that it comes from
    level: Integers  # the category that it marks, or NUMBER
    low: Floats  # a number is pulled in to these fences
    high: Floats
    fill: Floats  # what stands for a missing value

    def apply(self, values: Floats) -> Floats:
        """(rows, measurements) -> (rows, columns)."""
        columns = np.empty((len(self.source), len(values)))
        for at, column in enumerate(columns):
            readings = values[:, self.source[at]]
            if self.level[at] == NUMBER:
                readings.clip(self.low[at], self.high[at], out=column)
            else:
                column[:] = readings == self.level[at]
            column[np.isnan(readings)] = self.fill[at]
        return columns.T

    def only(self, columns: Integers) -> "Encoding":
        """The encoding of these columns, from just the measurements that they need."""
        kept = {field.name: getattr(self, field.name)[columns] for field in fields(self)}
        kept["source"] = np.unique(kept["source"], return_inverse=True)[1]
        return Encoding(**kept)
