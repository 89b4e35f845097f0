"""The one band that a patient is shown: their score's, or a graver one that a finding gives."""

import numpy as np

from hfsdr_core.language import marked, tr
from hfsdr_core.model.equations.rules import Bands, Grade
from hfsdr_core.scoring.estimates import DECIMALS
from hfsdr_core.scoring.review.reasons import Review, Reviews

_NAMES = {
    Grade.MODERATE: marked("moderate"),
    Grade.RAISED: marked("at or above the threshold"),
    Grade.TREATED: marked("treatment advised"),
    Grade.HIGH: marked("high"),
    Grade.VERY_HIGH: marked("very high"),
}


def band_words(bands: Bands | None, low: float, high: float, reviews: Reviews, row: int) -> str:
    """Return a band with its guideline, such as "high (ESC 2021)". An open verdict has none."""
    if np.isnan(low) or reviews.levels[row] == Review.CHECK:
        return ""
    if reason := reviews.overruling(row):
        name = tr(_NAMES[reason.grade])
        return f"{name} ({reason.source})" if reason.source else tr("high, whatever the score")
    return bands.words(*bands.places(np.round([low, high], DECIMALS)).tolist()) if bands else ""
