"""What became, over time, of the patients to whom a model gave lower and higher risks."""

from dataclasses import dataclass

import numpy as np

from hfsdr_core.evaluation.disclosure import SMALLEST_GROUP
from hfsdr_core.evaluation.incidence import Incidence, incidence_curve
from hfsdr_core.evaluation.intervals import Measure, event_rate
from hfsdr_core.evaluation.predictions import Predictions

_MOST_GROUPS, _SMALLEST = 4, 10 * SMALLEST_GROUP


@dataclass(frozen=True)
class RiskGroup:
    """Patients whose predicted risks are next to each other."""

    lowest: float  # the risk at which the group starts
    rows: int
    predicted: float  # the mean risk
    observed: Measure  # the incidence by the horizon
    incidence: Incidence


def risk_groups(predictions: Predictions) -> tuple[RiskGroup, ...]:
    """Cut the patients into up to four groups by risk, if their outcome has a horizon."""
    outcomes = predictions.outcomes
    count = min(_MOST_GROUPS, outcomes.count_patients() // _SMALLEST)
    if outcomes.censoring is None or count < 2:
        return ()
    risks = predictions.risks.mean(axis=0)
    cuts = np.unique(
        [float(f"{cut:.2g}") for cut in np.quantile(risks, np.arange(1, count) / count)]
    )
    places, groups = np.searchsorted(cuts, risks, "right"), []
    for place, lowest in enumerate((0.0, *cuts)):
        part = predictions.group(np.flatnonzero(places == place))
        if part.outcomes.count_patients() >= _SMALLEST // 2:
            groups.append(_group(float(lowest), part))
    return tuple(groups) if len(groups) > 1 else ()


def _group(lowest: float, part: Predictions) -> RiskGroup:
    """Estimate the group's incidence from its own follow-up, as a Kaplan-Meier plot would."""
    censoring = part.outcomes.censoring
    assert censoring is not None
    curve, observed = incidence_curve(censoring, part.outcomes.patients), event_rate(part)
    if not censoring.is_complete:
        observed = Measure(curve.events[-1], 0.0, 1.0)
    return RiskGroup(lowest, len(part.outcomes), part.mean_risk, observed, curve)
