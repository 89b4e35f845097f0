"""What a published equation adds to a scored list. Each phrase is made once, however many rows."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from hfsdr_core.arrays import Integers
from hfsdr_core.model.equations.eligibility import Screening
from hfsdr_core.scoring.scores import DECIMALS, Scores, Status

EQUATION_COLUMNS = ("risk_band", "risk_equation")


def screening_notes(scores: Scores, screening: Screening) -> pa.DictionaryArray:
    """Return why each patient got no risk, or else the equation's cautions and assumptions."""
    refused = scores.statuses == Status.NOT_SCORED.value
    reasons = screening.barred.astype(np.int64) << 8 | screening.alternatives + 1
    remarks = screening.assumed.astype(np.int64) << 32 | screening.remarked

    def sentences(row: int) -> str:
        if refused[row]:
            return " ".join(screening.refusals(row))
        return " ".join([*screening.remarks(row), screening.assumption(row)]).strip()

    return _worded(np.where(refused, ~reasons, remarks), sentences)


def equation_columns(scores: Scores) -> tuple[pa.DictionaryArray, ...]:
    """Return the cells of EQUATION_COLUMNS for the scores of a published equation."""
    assert scores.screening
    return _band_cells(scores, scores.screening), _equation_cells(scores, scores.screening)


def _band_cells(scores: Scores, screening: Screening) -> pa.DictionaryArray:
    """Return each patient's band with its guideline, or nothing for a patient without one."""
    first, last = np.zeros((2, len(scores.risks)), np.int8)
    low, high = scores.low.round(DECIMALS), scores.high.round(DECIMALS)
    for place, bands in enumerate(screening.equation.bands):
        if (own := screening.bands == place).any():
            first += own * bands.places(low)
            last += own * bands.places(high)
    banded = (screening.bands >= 0) & ~np.isnan(low) & ~scores.unfounded

    def words(row: int) -> str:
        bands = screening.own_bands(row)
        return bands.words(first[row], last[row]) if bands and banded[row] else ""

    codes = (screening.bands.astype(np.int32) + 1) << 16 | first.astype(np.int32) << 8 | last
    return _worded(codes * banded, words)


def _equation_cells(scores: Scores, screening: Screening) -> pa.DictionaryArray:
    """Return the formula that gave each risk, with its outcome and horizon."""
    equation, scored = screening.equation, scores.statuses != Status.NOT_SCORED.value
    region = f" ({equation.regions[equation.region]})" if equation.region else ""
    gives = f"{equation.outcome_code} in {equation.years} years"
    phrases = ["", *(f"{each.name}{region}: {gives}" for each in equation.formulas)]
    return pa.DictionaryArray.from_arrays((screening.formulas + 1) * scored, phrases)


def _worded(codes: Integers, words: Callable[[int], str]) -> pa.DictionaryArray:
    """Return each row's words, which `words` is asked for one row of each code."""
    encoded = pa.array(codes).dictionary_encode()
    rows = np.empty(len(encoded.dictionary), int)
    rows[encoded.indices.to_numpy()] = np.arange(len(codes))
    phrases = pa.array(map(words, rows.tolist()), pa.string())
    return pa.DictionaryArray.from_arrays(encoded.indices, phrases)
