"""A model against a score that a clinic already has, on the same unseen patients."""

from dataclasses import dataclass, replace

import numpy as np

from hfsdr_core.arrays import Flags, Floats
from hfsdr_core.evaluation.calibration import calibration_slope
from hfsdr_core.evaluation.disclosure import SMALLEST_GROUP
from hfsdr_core.evaluation.intervals import Measure, event_rate, normal
from hfsdr_core.evaluation.predictions import Predictions
from hfsdr_core.evaluation.ranking import auc_measure, dense_ranks, paired_error, placements

_NEAREST_TO_CERTAIN = 1e-4
_CURVE_POINTS = 24


@dataclass(frozen=True)
class Side:
    """How the model, or the score, did on the patients whom both could judge."""

    auc: Measure
    net_benefit: float  # at the model's threshold
    # Those whom it alone flags, and how many of them had the outcome. None if too few to disclose.
    flagged_alone: int | None
    cases_alone: int | None
    # A score in points is no risk, and has none of these.
    predicted: float | None = None
    slope: Measure | None = None
    decision_curve: tuple[float, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Rival:
    """A score or an equation, measured beside the model."""

    name: str  # a column, or the address of a published equation
    label: str
    is_equation: bool
    inverted: bool  # whether a lower score means a higher risk
    rows: int
    patients: int
    observed: Measure
    threshold: float
    thresholds: tuple[float, ...]  # of the decision curves
    ours: Side
    theirs: Side
    difference: Measure  # in AUC: ours less theirs
    benefit_difference: Measure

    @property
    def is_beaten(self) -> bool:
        """Return whether the model clearly ranks patients better."""
        return self.difference.low > 0


def judge_rival(
    ours: Predictions,
    scores: Floats,
    threshold: float,
    *,
    name: str,
    label: str,
    are_risks: bool,
    is_equation: bool = False,
    inverted: bool = False,
) -> Rival | None:
    """Compare on the rows that have a score, or return None if too few of a class do.

    `scores` rise with risk. Risks flag from `threshold`; points flag as many as the model does.
    """
    rows = np.flatnonzero(~np.isnan(scores))
    ours, scores = ours[rows], scores[rows]
    outcomes = ours.outcomes
    if min(outcomes.class_sizes) < SMALLEST_GROUP:
        return None
    theirs = Predictions(outcomes, scores[None])
    our_flags = ours.risks >= threshold
    their_flags = theirs.risks >= threshold if are_risks else _as_many(scores, our_flags.mean())
    top = min(max(2.5 * threshold, 2.5 * outcomes.prevalence), 0.9)
    thresholds = np.linspace(0, top, _CURVE_POINTS + 1)[1:].round(4)

    def side(own: Predictions, flags: Flags, other_flags: Flags, as_risks: bool) -> Side:
        alone = (flags & ~other_flags).mean(axis=0)
        found = Side(
            auc_measure(own, dense_ranks(own.risks)),
            _net_benefit(own, flags, threshold),
            *_count_flagged(own, alone),
        )
        if not as_risks:
            return found
        own = replace(own, risks=own.risks.clip(_NEAREST_TO_CERTAIN, 1 - _NEAREST_TO_CERTAIN))
        curve = (round(_net_benefit(own, own.risks >= at, at), 4) for at in thresholds)
        return replace(
            found,
            predicted=own.mean_risk,
            slope=calibration_slope(own),
            decision_curve=tuple(curve),
        )

    our_side = side(ours, our_flags, their_flags, True)
    their_side = side(theirs, their_flags, our_flags, are_risks)
    lead = placements(outcomes, ours.risks).mean(axis=0) - placements(outcomes, scores)
    gains = _benefits(ours, our_flags, threshold) - _benefits(theirs, their_flags, threshold)
    gain = our_side.net_benefit - their_side.net_benefit
    pull = outcomes.sum_by_patient((gains - gain) * outcomes.row_weights)
    return Rival(
        name=name,
        label=label,
        is_equation=is_equation,
        inverted=inverted,
        rows=len(outcomes),
        patients=outcomes.reported.count_patients(),
        observed=event_rate(theirs),
        threshold=threshold,
        thresholds=tuple(thresholds.tolist()),
        ours=our_side,
        theirs=their_side,
        difference=normal(
            our_side.auc.value - their_side.auc.value,
            ours.inflation * paired_error(outcomes, lead) ** 2,
        ),
        benefit_difference=normal(
            gain, ours.inflation * float(pull @ pull) / sum(outcomes.class_weights) ** 2
        ),
    )


def _as_many(scores: Floats, share: float) -> Flags:
    """Flag the highest scores, from the cut that comes nearest to flagging this share."""
    cuts, counts = np.unique(scores, return_counts=True)
    reached = 1 - (np.cumsum(counts) - counts) / len(scores)
    return scores[None] >= cuts[np.abs(reached - share).argmin()]


def _benefits(predictions: Predictions, flags: Flags, threshold: float) -> Floats:
    """Return each row's part in the net benefit of acting on (draws, rows) flags."""
    worth = np.where(predictions.outcomes.events, 1, -threshold / (1 - threshold))
    return flags.mean(axis=0) * worth


def _net_benefit(predictions: Predictions, flags: Flags, threshold: float) -> float:
    weights = predictions.outcomes.weights
    return float(np.average(_benefits(predictions, flags, threshold), weights=weights))


def _count_flagged(predictions: Predictions, flagged: Floats) -> tuple[int | None, int | None]:
    """Count the patients who are flagged, given how often each row is, and their outcomes."""
    outcomes = predictions.outcomes
    visits = outcomes.sum_by_patient(np.ones(len(outcomes)))[outcomes.patient_numbers]
    patients = round(float(np.sum(flagged / visits)))
    weights = flagged * outcomes.row_weights
    if patients < SMALLEST_GROUP or not weights.any():
        return None if patients else 0, None
    cases = round(patients * float(np.average(outcomes.events, weights=weights)))
    return patients, cases if min(cases, patients - cases) >= SMALLEST_GROUP else None
