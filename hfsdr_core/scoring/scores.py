"""Values to risks, predictions and reviews: the one path of the form, `predict` and lists."""

from dataclasses import dataclass

import numpy as np

from hfsdr_core.arrays import Flags, Floats, Integers
from hfsdr_core.model.equations.eligibility import NONE_OFFERED
from hfsdr_core.model.model import Model
from hfsdr_core.progress import Progress
from hfsdr_core.scoring.estimates import DECIMALS, Estimates, Status, estimate
from hfsdr_core.scoring.review.decide import review
from hfsdr_core.scoring.review.facts import NO_FACTS, Facts, completed
from hfsdr_core.scoring.review.reasons import Review, Reviews

__all__ = ["DECIMALS", "NO_VERDICT", "Scores", "Status", "score_values"]

NO_VERDICT = -1


@dataclass(frozen=True, eq=False)
class Scores(Estimates):
    """What a model makes of some patients, and what should happen next for each."""

    reviews: Reviews
    predictions: Integers  # 1, 0 or NO_VERDICT
    to_measure: Integers  # the blank input that would best settle an open verdict, or -1
    unfounded: Flags  # without a verdict, as a value is far outside the model's patients
    no_threshold: Flags  # scored, but no guideline has a threshold or a rule for this patient


def score_values(
    model: Model,
    values: Floats,
    states: Integers,
    progress: Progress | None = None,
    facts: Facts = NO_FACTS,
) -> Scores:
    """Score (rows, inputs) values, given their states and whatever else is known of each row."""
    progress = progress or Progress()
    values, states = completed(model, values, states, facts)
    found = estimate(model, values, states, progress, withheld=facts.withheld)
    reviews = review(model, values, found, facts, progress)

    scored = found.statuses != Status.NOT_SCORED.value
    above, is_open, to_measure = found.surely, found.possibly, found.widest
    if found.screening:  # An equation speaks for its guideline. A trained model speaks for itself.
        pressing = reviews.levels <= Review.HIGH.value
        has_verdicts = bool(found.screening.equation.bands) or not model.is_published
        above, to_measure = pressing & scored & has_verdicts, reviews.to_measure
        is_open = reviews.levels == Review.CHECK.value
        found.screening.alternatives[pressing] = NONE_OFFERED  # it could only reassure
    # Nothing in the data bears out a low risk for a patient unlike any in it.
    unfounded = found.far_outside & ~above
    no_threshold = np.isnan(found.thresholds) & scored & ~above & ~unfounded
    below = scored & ~(above | is_open | unfounded | no_threshold)
    return Scores(
        **vars(found),
        reviews=reviews,
        predictions=2 * above.view(np.int8) + below + np.int8(NO_VERDICT),
        to_measure=np.where(is_open & scored & ~above & ~unfounded, to_measure, -1),
        unfounded=unfounded,
        no_threshold=no_threshold,
    )
