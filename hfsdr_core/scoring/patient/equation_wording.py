"""What a published equation adds to a patient's result: its band, and what it assumed."""

import numpy as np

from hfsdr_core.model.equations.rules import Bands
from hfsdr_core.scoring.patient.result import Result
from hfsdr_core.scoring.scores import DECIMALS

NO_BANDS = "No guideline band"


def band_words(result: Result) -> str:
    """Return a scored patient's band with its guideline, such as "high (ESC 2021)"."""
    return result.bands.words(*_places(result.bands, result)) if result.bands else ""


def equation_remarks(result: Result) -> tuple[str, ...]:
    """Return which formula was used, each guideline's band in full, and what was assumed."""
    screening = result.screening
    if screening is None:
        return ()
    equation, sentences = screening.equation, []
    if (formula := equation.formulas[screening.formulas[0]].name) != equation.formulas[-1].name:
        sentences.append(f"Worked out by {formula}.")
    if result.model.is_published and not result.unfounded:
        columns = equation.filled(equation.columns(result.values[None]), equation.required)
        sentences += [_band_sentence(b, result) for b in equation.bands if b.applies(columns)[0]]
    return tuple(filter(None, [*sentences, screening.assumption(0)]))


def _places(bands: Bands, result: Result) -> tuple[int, int]:
    first, last = bands.places(np.round([result.low, result.high], DECIMALS)).tolist()
    return first, last


def _band_sentence(bands: Bands, result: Result) -> str:
    first, last = _places(bands, result)
    if first != last:
        return f"{bands.guideline}: the blanks leave the band open."
    extent = bands.extent(first, last)
    band = f"{bands.names[first]} risk ({extent})" if bands.names else f"the band of {extent}"
    return f"{bands.guideline}: {band}."
