"""The range of risk that blank measurements leave open."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hfsdr_core.arrays import Floats, Integers
from hfsdr_core.model.card import Input
from hfsdr_core.model.model import Model
from hfsdr_core.progress import Progress

_MOST_TRIALS = 7  # values tried for a blank number
_CELLS_AT_ONCE = 500_000


@dataclass(frozen=True, eq=False)
class OpenRange:
    low: Floats  # (rows,)
    high: Floats  # (rows,)
    widest: Integers  # (rows,) the blank input that moves the risk most; -1 without blanks


def plausible_values(needed: Input) -> Floats:
    """Every category, or a number's quantiles across the middle 95% of the training patients."""
    if needed.measurement.levels:
        return np.arange(len(needed.measurement.levels), dtype=float)
    picks = np.linspace(0, len(needed.quantiles) - 1, _MOST_TRIALS).round().astype(int)
    # A set, as np.unique would import numpy.ma and slow every start.
    return np.array(sorted({needed.quantiles[pick] for pick in picks}))


def risks_over(model: Model, values: Floats, column: int, trials: Floats) -> Floats:
    """(rows, trials): each row's risk with `column` set to each trial value in turn."""
    varied = np.repeat(values, len(trials), axis=0)
    varied[:, column] = np.tile(trials, len(values))
    return model.risks(varied).reshape(len(values), len(trials))


def open_range(model: Model, values: Floats, risks: Floats, progress: Progress) -> OpenRange:
    """Vary each blank alone, then set a row's blanks to their best and their worst together.

    That finds the true extremes wherever the direction of one measurement's effect does not
    depend on another blank, at a cost that is linear in the number of blanks.
    """
    blank = np.isnan(values)
    best, worst = values.copy(), values.copy()
    low, high = risks.copy(), risks.copy()
    widest, widest_span = np.full(len(values), -1), np.full(len(values), -1.0)
    step = rows_at_once(model)

    for column in np.flatnonzero(blank.any(axis=0)).tolist():
        trials = plausible_values(model.card.inputs[column])
        for rows in pieces(np.flatnonzero(blank[:, column]), step // len(trials), progress):
            tried = risks_over(model, values[rows], column, trials)
            least, most = tried.argmin(axis=1), tried.argmax(axis=1)
            lowest, highest = tried[np.arange(len(rows)), [least, most]]
            best[rows, column], worst[rows, column] = trials[least], trials[most]
            low[rows], high[rows] = np.minimum(low[rows], lowest), np.maximum(high[rows], highest)
            wider = highest - lowest > widest_span[rows]
            widest[rows[wider]], widest_span[rows[wider]] = column, (highest - lowest)[wider]

    for rows in pieces(np.flatnonzero(blank.sum(axis=1) > 1), step, progress):
        low[rows] = np.minimum(low[rows], model.risks(best[rows]))
        high[rows] = np.maximum(high[rows], model.risks(worst[rows]))
    return OpenRange(low, high, widest)


def rows_at_once(model: Model) -> int:
    """As many rows as take little memory, and little enough time for Cancel to be prompt."""
    return int(min(_CELLS_AT_ONCE / len(model.measurements), 0.1 / model.predictor.cost))


def pieces(rows: Integers, size: int, progress: Progress) -> Iterator[Integers]:
    size = max(size, 1)
    for start in range(0, len(rows), size):
        progress.check()
        yield rows[start : start + size]
