"""The UCI heart disease layout: fourteen columns with no header, and what their codes mean."""

from collections.abc import Sequence

import numpy as np

from hfsdr_core.language import marked
from hfsdr_core.schema.spelling import parse_number

_NO_YES = {"0": marked("no"), "1": marked("yes")}
UCI_LABELS = {
    "sex": {"0": marked("female"), "1": marked("male")},
    "cp": {
        "1": marked("typical angina"),
        "2": marked("atypical angina"),
        "3": marked("non-anginal pain"),
        "4": marked("asymptomatic"),
    },
    "fbs": _NO_YES,
    "restecg": {
        "0": marked("normal"),
        "1": marked("ST-T abnormality"),
        "2": marked("left ventricular hypertrophy"),
    },
    "exang": _NO_YES,
    "slope": {"1": marked("upsloping"), "2": marked("flat"), "3": marked("downsloping")},
    "thal": {"3": marked("normal"), "6": marked("fixed defect"), "7": marked("reversible defect")},
}
_SPANS = {
    "age": (18, 100),
    "sex": (0, 1),
    "cp": (1, 4),
    "trestbps": (70, 250),
    "chol": (0, 700),
    "fbs": (0, 1),
    "restecg": (0, 2),
    "thalach": (50, 220),
    "exang": (0, 1),
    "oldpeak": (-3, 7),
    "slope": (1, 3),
    "ca": (0, 3),
    "thal": (3, 7),
    "num": (0, 4),
}
UCI_NAMES = tuple(_SPANS)


def fits_uci(rows: Sequence[Sequence[str]]) -> bool:
    """Tell whether rows without a header are in this layout. Copies with other codes are not."""
    whole = [row for row in rows if len(row) == len(_SPANS)]
    if 2 * len(whole) <= len(rows):
        return False
    values = np.array([[parse_number(cell) for cell in row] for row in whole])
    values[values == -9] = np.nan
    low, high = np.array(list(_SPANS.values())).T
    strays = ((values < low) | (values > high)).mean(axis=0)
    return bool(strays.max() <= 0.03 and np.isfinite(values[:, :3]).mean() > 0.9)
