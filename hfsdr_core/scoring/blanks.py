"""The range of risk that blank measurements leave open."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.logistic import logit
from hfsdr_core.model.card import Input
from hfsdr_core.model.model import Model
from hfsdr_core.progress import Progress
from hfsdr_core.scoring.per_model import once_per_model

_MOST_TRIALS = 7  # values tried for a blank number
_MOST_BLANKS_TRIED = 20
_NEARLY = 0.25  # of a range's width
_REFERENCES = 4
_CELLS_AT_ONCE = 500_000


@dataclass(frozen=True, eq=False)
class OpenRange:
    """The lowest and the highest risk that each row's blanks allow."""

    low: Floats  # (rows,)
    high: Floats  # (rows,)
    widest: Integers  # (rows,) the blank input that moves the risk most


def plausible_values(needed: Input) -> Floats:
    """Return every category, or a number's quantiles across the middle 95% of training patients."""
    if needed.measurement.levels:
        return np.arange(len(needed.measurement.levels), dtype=float)
    picks = np.linspace(0, len(needed.quantiles) - 1, _MOST_TRIALS).round().astype(int)
    # A set, as np.unique would import numpy.ma and slow every start.
    return np.array(sorted({needed.quantiles[pick] for pick in picks}))


def open_range(
    model: Model, values: Floats, blank: Flags, risks: Floats, progress: Progress
) -> OpenRange:
    """Return the risks with each row's `blank` cells all at their best, and all at their worst.

    Which value is best is tried on the patient, at a cost that grows with blanks times inputs. It
    is taken from the model as a whole where that is the same thing, as the model is additive, or
    where a row has so many blanks that no one of them matters much.
    """
    counts = blank.sum(axis=1)
    in_general = counts > (0 if _tells_contributions(model) else _MOST_BLANKS_TRIED)
    found = OpenRange(risks.copy(), risks.copy(), np.zeros(len(risks), int))
    for rows, method in ((in_general, _by_general_effects), (~in_general, range_by_trial)):
        if rows.any():
            part = method(model, values[rows], blank[rows], risks[rows], progress)
            found.low[rows], found.high[rows], found.widest[rows] = part.low, part.high, part.widest
    for rows, answered, unknown in _brought_in(model, values, blank):
        if unknown.any():
            part = range_by_trial(model, answered, unknown, model.risks(answered), progress)
            found.high[rows] = np.maximum(found.high[rows], part.high)
    return found


def _brought_in(
    model: Model, values: Floats, blank: Flags
) -> Iterator[tuple[Integers, Floats, Flags]]:
    """Yield the rows in which a yes for a blank would call for more, with its values and blanks.

    With SCORE2, a yes for diabetes brings in HbA1c, eGFR and the age at diagnosis.
    """
    names = [each.name for each in model.measurements]
    for formula in model.equation.formulas if model.equation else ():
        for place in (names.index(name) for name in formula.when if formula.needs):
            if len(rows := np.flatnonzero(blank[:, place])):
                answered, unknown = values[rows], blank[rows]
                answered[:, place], unknown[:, place] = 1, False
                yield rows, answered, unknown | (np.isin(names, formula.needs) & np.isnan(answered))


def prepare_ranges(model: Model) -> None:
    """Work out now what the first patient with many blanks would otherwise wait for."""
    if len(model.measurements) > _MOST_BLANKS_TRIED:
        _general_effects(model)


def _by_general_effects(
    model: Model, values: Floats, blank: Flags, risks: Floats, progress: Progress
) -> OpenRange:
    best, worst, spread = _general_effects(model)
    spreads = np.where(blank, spread, -1)
    low, high = (model.risks(np.where(blank, ends, values), progress) for ends in (best, worst))
    low, high = np.minimum(low, risks), np.maximum(high, risks)
    if _tells_contributions(model):
        return OpenRange(low, high, spreads.argmax(axis=1))

    # Where a little more range would open the verdict, the weightiest blanks are tried after all.
    margin, threshold = _NEARLY * (logit(high) - logit(low)), logit(np.array(model.card.threshold))
    for ends, end, gap, wider in (
        (best, low, logit(low) - threshold, np.minimum),
        (worst, high, threshold - logit(high), np.maximum),
    ):
        if len(rows := np.flatnonzero((gap >= 0) & (gap < margin))):
            tried = (
                spreads[rows].argsort(axis=1).argsort(axis=1) >= len(spread) - _MOST_BLANKS_TRIED
            )
            others = np.where(blank[rows] & ~tried, ends, values[rows])
            found = range_by_trial(model, others, tried, end[rows], progress)
            end[rows] = wider(found.low, found.high)
    return OpenRange(low, high, spreads.argmax(axis=1))


@once_per_model
def _general_effects(model: Model) -> tuple[Floats, Floats, Floats]:
    """Return each input's best and worst plausible value, and the log-odds between the two."""
    inputs = len(model.measurements)
    table = _trial_table(model, np.ones((1, inputs), bool))
    added = model.predictor.contributions(table.T)
    effects = np.where(
        np.isnan(table), np.nan, _varied_alone(model, table) if added is None else added.T
    )
    places = np.arange(inputs)
    best, worst = (table[places, pick(effects, axis=1)] for pick in (np.nanargmin, np.nanargmax))
    return best, worst, np.nanmax(effects, axis=1) - np.nanmin(effects, axis=1)


def _varied_alone(model: Model, table: Floats) -> Floats:
    """Return the mean log-odds of a few made-up patients who have each value in turn.

    One patient would not do, as a tree may use an input only for some.
    """
    effects, known = np.zeros(table.shape), ~np.isnan(table)
    inputs, trials = np.nonzero(known)
    picks = np.random.default_rng(0).integers(known.sum(axis=1), size=(_REFERENCES, len(table)))
    for patient in table[np.arange(len(table)), picks]:
        for part in Progress().slices(len(inputs), _CELLS_AT_ONCE // len(table)):
            varied = np.tile(patient, (len(inputs[part]), 1))
            varied[np.arange(len(varied)), inputs[part]] = table[inputs[part], trials[part]]
            effects[inputs[part], trials[part]] += logit(model.risks(varied)) / _REFERENCES
    return effects


def _tells_contributions(model: Model) -> bool:
    return model.predictor.contributions(np.empty((0, len(model.measurements)))) is not None


def range_by_trial(
    model: Model, values: Floats, blank: Flags, risks: Floats, progress: Progress
) -> OpenRange:
    """Vary each blank of a row alone, and then set them all to their best and their worst.

    That finds the true extremes wherever the direction of one measurement's effect does not
    depend on another blank.
    """
    table = _trial_table(model, blank)
    best, worst = values.copy(), values.copy()
    lowest = np.repeat(risks[:, None], values.shape[1], axis=1)
    highest = lowest.copy()

    blanks = np.flatnonzero(blank)
    for part in progress.slices(len(blanks), _CELLS_AT_ONCE // table.size):
        cells = blanks[part]
        rows, columns = np.divmod(cells, values.shape[1])
        trials = table[columns]
        cell, trial = np.nonzero(~np.isnan(trials))
        varied = values.take(rows[cell], axis=0)
        varied[np.arange(len(cell)), columns[cell]] = trials[cell, trial]
        tried = np.full(trials.shape, np.nan)
        tried[cell, trial] = model.risks(varied, progress)
        for pick, chosen, ends in ((np.nanargmin, best, lowest), (np.nanargmax, worst, highest)):
            extreme = np.arange(len(cells)), pick(tried, axis=1)
            chosen[rows, columns], ends[rows, columns] = trials[extreme], tried[extreme]

    low, high = np.minimum(risks, lowest.min(axis=1)), np.maximum(risks, highest.max(axis=1))
    several = np.flatnonzero(blank.sum(axis=1) > 1)
    low[several] = np.minimum(low[several], model.risks(best[several], progress))
    high[several] = np.maximum(high[several], model.risks(worst[several], progress))
    return OpenRange(low, high, np.where(blank, highest - lowest, -1).argmax(axis=1))


def _trial_table(model: Model, blank: Flags) -> Floats:
    """Return (inputs, trials) plausible values of each input with a blank, padded with NaN."""
    wanted = np.flatnonzero(blank.any(axis=0))
    trials = {at: plausible_values(model.card.inputs[at]) for at in wanted}
    table = np.full((blank.shape[1], max(map(len, trials.values()))), np.nan)
    for at, values in trials.items():
        table[at, : len(values)] = values
    return table
