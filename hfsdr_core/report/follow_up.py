"""Follow-up, losses and the incidence by risk group, for the window and the report."""

from itertools import pairwise

from hfsdr_core.evaluation.evidence import Evidence
from hfsdr_core.evaluation.incidence import FollowUpSummary
from hfsdr_core.evaluation.summary import percent, share_text, threshold_text
from hfsdr_core.language import listed, quoted
from hfsdr_core.model.card import ModelCard
from hfsdr_core.report.tables import Row
from hfsdr_core.schema.durations import DAYS_IN, duration_words
from hfsdr_core.schema.outcome import Outcome
from hfsdr_core.schema.outcome_words import AT_ANY_TIME, timing_words

GROUP_HEADINGS = ("Risk group", "Patients", "Predicted", "Observed")
_HEAVY_LOSS = 0.3


def endings(follow_up: FollowUpSummary) -> list[Row]:
    """Return how many rows had come to each end by the horizon."""
    counts = {
        "Had the event": follow_up.events,
        "Died first of another cause": follow_up.competing,
        "Lost, or not yet followed that long": follow_up.censored,
        "Followed to the end, free of it": follow_up.followed,
    }
    return [Row((name, f"{n:,}", percent(n / follow_up.rows))) for name, n in counts.items()]


def account(outcome: Outcome, follow_up: FollowUpSummary) -> list[str]:
    """Return paragraphs on how follow-up was measured, and on what was done about losses."""
    within, timing = duration_words(follow_up.within_days), outcome.timing
    estimate = "Aalen-Johansen" if follow_up.competing else "Kaplan-Meier"
    first = [timing_words(timing)] if timing else []
    if follow_up.median_days is not None:
        first.append(f"Its median is {_length(follow_up.median_days)} (reverse Kaplan-Meier).")
    first.append(f"The risk within {within} is {follow_up.observed_risk:.1%} ({estimate}).")
    if timing and timing.competing:
        first.append(
            f"A patient who died first, by {quoted(timing.competing)}, counts as not having the "
            "event, so the risks are those of real life, where people die of other causes."
        )
    if not follow_up.censored:
        return [" ".join(first)]
    curves = "one Kaplan-Meier curve of losses"
    if follow_up.grouped_by:
        by = listed(map(quoted, follow_up.grouped_by))
        curves = f"Kaplan-Meier curves of losses in groups by {by}, on which losses depend"
        curves += f" (which puts the risk at {follow_up.weighted_risk:.1%})"
    return [
        " ".join(first),
        f"Each patient whose state at {within} is known is weighted by the inverse of their chance "
        f"of having stayed under observation, from {curves}. Selection, fitting and every measure "
        "use these weights; those for fitting come from the training rows alone. The intervals "
        "allow for the weights.",
    ]


def limits(card: ModelCard) -> list[str]:
    """Return what a reader should doubt about the model's follow-up."""
    outcome, follow_up = card.outcome, card.evidence.characteristics.follow_up
    if follow_up is None:
        ever = (
            f"Its risks are of an event {AT_ANY_TIME}, which differed between patients. They are "
            "for no stated time, and hold only for patients who are followed as long."
        )
        return [ever] if outcome.timing else []
    found = []
    if (lost := follow_up.censored / follow_up.rows) >= _HEAVY_LOSS:
        found.append(
            f"{percent(lost)} of the patients were followed for less than "
            f"{duration_words(follow_up.within_days)}. The risks assume that they fared as those "
            "did who stayed; if the sicker ones left, the risks are too low."
        )
    if not follow_up.competing:
        found.append(
            "No death from another cause was recorded. If patients who died were counted as lost, "
            "the risks are too high, most of all in the old."
        )
    return found


def group_names(evidence: Evidence) -> list[str]:
    """Return each risk group's range of predicted risk."""
    cuts = [threshold_text(group.lowest) for group in evidence.risk_groups[1:]]
    between = (f"{low[:-1]} to {high}" for low, high in pairwise(cuts))
    return [f"Under {cuts[0]}", *between, f"{cuts[-1]} or more"] if cuts else []


def group_rows(evidence: Evidence) -> list[Row]:
    """Return each risk group's predicted and observed risk, under `GROUP_HEADINGS`."""
    return [
        Row((name, f"{group.rows:,}", percent(group.predicted), share_text(group.observed)))
        for name, group in zip(group_names(evidence), evidence.risk_groups, strict=True)
    ]


def _length(days: int) -> str:
    if days >= 2 * DAYS_IN["years"]:
        return f"{days / DAYS_IN['years']:.1f} years"
    return f"{days / DAYS_IN['months']:.0f} months" if days >= 180 else duration_words(days)
