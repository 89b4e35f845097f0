"""Follow-up, losses and the incidence by risk group, for the window and the report."""

from itertools import pairwise

from hfsdr_core.evaluation.evidence import Evidence
from hfsdr_core.evaluation.incidence import FollowUpSummary
from hfsdr_core.evaluation.summary import percent, share_text, threshold_text
from hfsdr_core.language import tr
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
        tr("Censored: followed for less time"): follow_up.censored,
        tr("Followed to the end, with no event"): follow_up.followed,
    }
    return [Row((name, f"{n:,}", percent(n / follow_up.rows))) for name, n in counts.items()]


def account(outcome: Outcome, follow_up: FollowUpSummary) -> list[str]:
    """Return paragraphs on how follow-up was measured, and on what was done about losses."""
    within, timing = duration_words(follow_up.within_days), outcome.timing
    estimate = "Aalen-Johansen" if follow_up.competing else "Kaplan-Meier"
    first = [timing_words(timing)] if timing else []
    if follow_up.median_days is not None:
        length = _length(follow_up.median_days)
        first.append(tr("Median follow-up is {length} (reverse Kaplan-Meier).", length=length))
    first.append(
        tr(
            "The risk within {within} is {risk:.1%} ({estimate}).",
            within=within,
            risk=follow_up.observed_risk,
            estimate=estimate,
        )
    )
    if timing and timing.competing:
        first.append(
            tr(
                "Death from another cause, recorded in {column:quoted}, is a competing risk: a "
                "patient who died first counts as not having the event.",
                column=timing.competing,
            )
        )
    if not follow_up.censored:
        return [" ".join(first)]
    second = [
        tr(
            "Censoring is handled by inverse probability weights. Each patient whose outcome at "
            "{within} is known also stands for similar patients who were censored earlier.",
            within=within,
        ),
        tr(
            "Censoring depends on {columns:quoted}, so the weights come from a Kaplan-Meier curve "
            "within each group. That puts the risk at {risk:.1%}.",
            columns=follow_up.grouped_by,
            risk=follow_up.weighted_risk,
        )
        if follow_up.grouped_by
        else tr("The weights come from one Kaplan-Meier curve of censoring."),
        tr(
            "Selection, fitting, the measures and their intervals all use them. The weights for "
            "fitting come from the training rows alone."
        ),
    ]
    return [" ".join(first), " ".join(second)]


def limits(card: ModelCard) -> list[str]:
    """Return what a reader should doubt about the model's follow-up."""
    outcome, follow_up = card.outcome, card.evidence.characteristics.follow_up
    if follow_up is None:
        ever = tr(
            "Its risks are of an event {period}, and the length of follow-up differed between "
            "patients. So they are for no fixed time, and hold only where follow-up is as long.",
            period=AT_ANY_TIME,
        )
        return [ever] if outcome.timing else []
    found = []
    if (lost := follow_up.censored / follow_up.rows) >= _HEAVY_LOSS:
        found.append(
            tr(
                "{share} of the patients were followed for less than {within}. The risks assume "
                "that they fared like those who stayed. If the sicker ones left, the risks are too "
                "low.",
                share=percent(lost),
                within=duration_words(follow_up.within_days),
            )
        )
    if not follow_up.competing:
        found.append(
            tr(
                "No death from another cause was recorded. If patients who died were counted as "
                "censored, the risks are too high, especially in older patients."
            )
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
