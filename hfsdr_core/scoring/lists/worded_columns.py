"""A scored list's columns of words. Each phrase is made once, however many rows."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from hfsdr_core.arrays import Integers
from hfsdr_core.model.equations.eligibility import NONE_OFFERED, Screening
from hfsdr_core.scoring.review.bands import band_words
from hfsdr_core.scoring.review.reasons import Review
from hfsdr_core.scoring.scores import DECIMALS, Scores, Status

EQUATION_COLUMNS = ("risk_band", "risk_equation")


def short_reasons(scores: Scores) -> pa.DictionaryArray:
    """Return the one reason for each patient's review that a printed line has room for."""
    leading = scores.reviews.leading()
    # What is to be checked makes no sense without its advice.
    phrases = (r.sentences if r.review is Review.CHECK else r.short for r in leading.reasons)
    return pa.DictionaryArray.from_arrays(leading.places, ["", *phrases])


def finding_notes(scores: Scores) -> pa.DictionaryArray:
    """Return the gravest thing that holds of each patient whatever the score, and then a space."""
    leading = scores.reviews.leading(of_score=False)
    phrases = (f"{r.short} " * (r.review is not Review.NONE) for r in leading.reasons)
    return pa.DictionaryArray.from_arrays(leading.places, ["", *phrases])


def screening_notes(scores: Scores) -> pa.DictionaryArray:
    """Return why an equation gave no risk, or else its cautions and assumptions."""
    if (screening := scores.screening) is None:
        return pa.DictionaryArray.from_arrays(np.zeros(len(scores.risks), np.int8), [""])
    refused = scores.statuses == Status.NOT_SCORED.value

    def sentences(row: int) -> str:
        said = [*screening.remarks(row), screening.assumption(row)]
        said = screening.refusals(row) if refused[row] else said
        return "".join(f"{each} " for each in (*said, screening.offer(row)) if each)

    remarks = screening.assumed.astype(np.int64) << 16 | screening.remarked
    codes = (
        np.where(refused, ~screening.barred, remarks) << 8 | screening.alternatives - NONE_OFFERED
    )
    return _worded(codes, sentences)


def equation_columns(scores: Scores) -> tuple[pa.DictionaryArray, ...]:
    """Return the cells of EQUATION_COLUMNS for the scores of a published equation."""
    assert scores.screening
    return _band_cells(scores, scores.screening), _equation_cells(scores, scores.screening)


def _band_cells(scores: Scores, screening: Screening) -> pa.DictionaryArray:
    """Return each patient's band with its guideline, or nothing for a patient without one."""
    reviews, equation = scores.reviews, screening.equation
    if not equation.bands:
        return pa.DictionaryArray.from_arrays(np.zeros(len(scores.risks), np.int8), [""])
    last = np.zeros(len(scores.risks), np.int8)  # of the bands that blanks leave open
    if len(rows := np.flatnonzero(scores.statuses == Status.IMPUTED.value)):
        high = scores.high[rows].round(DECIMALS)
        for place, bands in enumerate(equation.bands):
            last[rows] += (screening.bands[rows] == place) * (bands.places(high) + 1)

    def words(row: int) -> str:
        return band_words(screening.own_bands(row), scores.low[row], scores.high[row], reviews, row)

    codes = reviews.overrulers.places.astype(np.int32) << 16
    codes |= (screening.bands.astype(np.int16) + 1) << 8 | reviews.score_grades << 3 | last
    has_band = (scores.statuses != Status.NOT_SCORED.value) & (reviews.levels != Review.CHECK.value)
    return _worded((codes + 1) * has_band, words)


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
